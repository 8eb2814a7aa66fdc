"""What a notebook shows its reader and writes to its output folder."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import DisplayHandle, display
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.collections import Collection, QuadMesh
from matplotlib.figure import Figure

from ...data.cohorts import describe_cohorts
from ...data.io.tables import write_table
from ...data.io.writing import write_text
from ...data.study import Study
from ...errors import InputError
from ...plot.nulls import nulls_figure
from ...plot.overview import overview_figure
from ...plot.performance import performance_figure
from ...plot.style import use_style
from ...stats.calibration import calibration_bins
from ...stats.overview import PCA_GENES, Overview
from ...stats.predictions import Performance
from ...studies.nulls import NetworkNulls
from ...studies.signature import Signature, find_signature
from ...wording import printable
from ..narratives import nulls as of_nulls
from ..narratives import outcomes as of_outcomes
from ..narratives import overview as story
from ..narratives import signature as of_signature
from .backend import use_workers
from .compiling import announce_compiling
from .markup import block
from .output_folder import clear_earlier_run, expect_file, note_written_files
from .table_markup import table_html

MOST_VECTOR_MARKS = 3000  # Denser layers are drawn as pixels, to keep the page small


class Report:
    """The page that a notebook builds. Text is always escaped; only ``html`` is not.

    Making one sets the plot style and joblib's default backend, and reserves the box that
    ``findings`` fills, so make it in the first cell after the parameters. It also takes away the
    files that an earlier report wrote to ``output_dir``.

    Parameters
    ----------
    output_dir : the folder for tables, figures and other files.
    seed : the seed of the simulated study.
    workers : tasks that run at once on this machine; -1 for one per core.
    scheduler : the address of a Dask scheduler to run the tasks on instead.

    Attributes
    ----------
    data_findings : what the data sections add to the findings, such as copies and outliers.
    """

    def __init__(
        self,
        output_dir: str | os.PathLike[str],
        seed: int = 0,
        workers: int = -1,
        scheduler: str | None = None,
    ) -> None:
        self.output_dir = Path(output_dir).absolute()
        clear_earlier_run(self.output_dir)
        self.seed = seed
        self.data_findings: list[str] = []
        self._cautions: list[str] = []
        use_style()
        announce_compiling()
        use_workers(workers, scheduler)
        self.html(block("style"))
        self._findings_box = DisplayHandle()
        self._findings_box.display({"text/html": block("findings", sentences=())}, raw=True)

    def load(self, data: dict[str, Any] | str) -> Study:
        """The study of a ``data`` parameter: arguments of ``load_study``, or ``"simulated"``."""
        if data == "simulated":
            from ...data.simulate.studies import demo_study

            return demo_study(self.seed)
        if not isinstance(data, dict):
            raise InputError(f"data must be 'simulated' or load_study's arguments, not {data!r}.")
        from ...data.loading import load_study

        study = load_study(**data)
        self.data_findings += story.sample_findings(study)
        return study

    def study(self, data: dict[str, Any] | str) -> Study:
        """``load`` a study and ``describe`` it, in one step."""
        study = self.load(data)
        self.describe(Overview(study))
        return study

    def signature(self, study: Study, signature: dict[str, Any] | str | Signature) -> Signature:
        """That of a ``signature`` parameter: its folder, or the arguments of ``find_signature``."""
        if isinstance(signature, Signature):  # As when its cell is run again
            found = signature
        elif isinstance(signature, str):
            found = Signature.from_folder(signature, study)
        else:
            found = find_signature(study, **{"seed": self.seed, **signature})
        for notice in of_signature.notices(found, study):
            self.notice(notice)
        return found

    def describe(self, overview: Overview, name: str = "data", heading: str = "Data") -> None:
        """Show a study's sizes, preparation, lost identifiers, odd samples, PCA and confounders.

        ``name`` starts the names of the files, for a report with more than one study.
        """
        study, associations = overview.study, overview.associations
        if heading:
            display({"text/markdown": f"## {heading}"}, raw=True)
        self.table(name, story.describe_study(study), rows=None)
        if study.cohorts is not None:
            self.table(f"{name}_cohorts", describe_cohorts(study), rows=None)
        if notes := str(escape(" ".join(study.notes))):
            self.text(Markup(re.sub(r"`(\w+)`", r"<code>\1</code>", notes)))
        if study.identifiers is not None and len(study.identifiers):
            caption = f"Identifiers in the {story.identifier_counts(study.identifiers)}."
            self.table(f"{name}_identifiers", study.identifiers, caption, rows=0)
        if study.copies or study.outliers:
            self.table(f"{name}_samples", story.odd_samples(study), "Copies and outliers.")
        stage = "before any adjustment" if study.cohorts is None else "with each cohort centred"
        prefix = "" if name == "data" else f"In the {name.replace('_', ' ')}: "
        self.data_findings += [prefix + text for text in story.sample_findings(study)]
        self.figure(
            f"{name}_pca",
            overview_figure(overview),
            f"Samples on the principal components of the {min(PCA_GENES, study.X.shape[1]):,} most "
            f"variable genes, {stage}. Clusters that are not the outcome point to a batch effect.",
        )
        if len(associations):
            self.table(
                f"{name}_confounding",
                associations.rename(columns={"confounded": "unbalanced"}),
                "Each factor's association with the outcome, from 0 (balanced) to 1 (complete). "
                "It says nothing of its effect on expression, which may be large either way.",
                rows=None,
            )
        for warning in story.confounding_warnings(study, associations):
            self.notice(warning)
            self._cautions.append(prefix + warning)

    def performance(self, performance: Performance, suffix: str = "") -> None:
        """Show held-out predictions in their outcome's figure and measures."""
        outcome, caption = performance.outcome, of_outcomes.words(performance.outcome).figure
        self.figure(f"performance{suffix}", performance_figure(performance), caption)
        self.table(
            f"measures{suffix}", of_outcomes.measures(performance), "With 95% intervals.", None
        )
        if outcome.kind == "binary":
            points = calibration_bins(outcome, performance.scores)
            self.table(f"calibration{suffix}", points, "The calibration plot's points.", rows=0)
        elif outcome.kind == "survival":
            self.table(
                f"survival{suffix}", performance.survival_curves, "The curves' points.", rows=0
            )
        elif outcome.kind == "multiclass":
            self.table(f"confusion{suffix}", performance.confusion, "The confusion matrix.", rows=0)

    def network_nulls(self, study: Study, nulls: NetworkNulls) -> None:
        """Show the test of the network: its figure, tables and verdict."""
        caption = "Each dot is one cross-validated model, and a black bar marks their mean."
        self.figure("network_nulls", nulls_figure(nulls.fits), caption)
        table, shown = of_nulls.tables(nulls)
        self.table(
            "network_nulls",
            table,
            "The gain is the real network's separation less the row's. Fits as good separate at "
            "least as well as the real network's. P-values are one-sided.",
            shown=shown,
        )
        self.table("network_null_fits", nulls.fits, "Every fit.", rows=0)
        if context := of_nulls.context(nulls):
            self.text(context)
        self.notice(of_nulls.findings(study, nulls))

    def text(self, text: str) -> None:
        """Show a paragraph."""
        self.html(block("paragraph", text=text, kind="text"))

    def subheading(self, text: str) -> None:
        """Show a heading within a section, unless it is empty."""
        if text:
            self.html(Markup("<h3>{}</h3>").format(text))

    def notice(self, text: str) -> None:
        """Show something that the reader must not miss."""
        self.html(block("paragraph", text=text, kind="notice"))

    def html(self, trusted_html: str) -> None:
        """Show HTML as it is. The caller escapes whatever came from a user."""
        note_written_files()
        display({"text/html": str(trusted_html)}, raw=True)

    def table(
        self,
        name: str,
        frame: pd.DataFrame,
        caption: str | None = None,
        rows: int | None = 15,
        shown: pd.DataFrame | None = None,
        folder: str = "tables",
    ) -> None:
        """Write ``<folder>/<name>.csv`` and show it, to be sorted and searched.

        A long table scrolls, with ``rows`` of it in view: None for all, and 0 for just a link.
        The index becomes a column unless it only numbers the rows. ``shown`` is a form of the
        table for the reader, such as one with fewer columns, to show in place of ``frame``.
        """
        path = self.path(f"{folder}/{name}.csv")
        write_table(_flat(frame), path)
        shown, link = _flat(frame if shown is None else shown), _link(path)
        if rows == 0:
            self.html(block("file", text=caption or "", link=link))
        else:
            self.html(table_html(shown, link, caption, rows))

    def figure(
        self, name: str, figure: Figure | Axes, caption: str | None = None, folder: str = "figures"
    ) -> None:
        """Write ``<folder>/<name>.svg``, show it and close it. Axes stand for their figure."""
        whole: Any = figure.figure
        for layer in whole.findobj(Collection):
            if _count_marks(layer) > MOST_VECTOR_MARKS:
                layer.set_rasterized(True)
        path = self.path(f"{folder}/{name}.svg")
        drawn = StringIO()
        whole.savefig(drawn, format="svg", dpi=300, bbox_inches="tight", metadata={"Date": None})
        plt.close(whole)
        write_text(printable(drawn.getvalue()), path)
        svg = b64encode(path.read_bytes()).decode()
        self.html(block("figure", svg=svg, name=name, link=_link(path), caption=caption))

    def graph(self, name: str, graph: Any, folder: str = "networks") -> None:
        """Write a NetworkX graph as ``<folder>/<name>.graphml`` and link to it."""
        import networkx as nx

        filename, written = f"{folder}/{name}.graphml", BytesIO()
        nx.write_graphml_xml(graph, written, named_key_ids=True)
        write_text(printable(written.getvalue().decode()), self.path(filename))
        self.file(filename, "For Cytoscape:")

    def file(self, filename: str, text: str = "") -> None:
        """Link to a file that was written to ``path(filename)``."""
        self.html(block("file", text=text, link=_link(self.output_dir / filename)))

    def path(self, filename: str) -> Path:
        """Where to write a further file. Its folder is made."""
        path = self.output_dir / filename
        path.parent.mkdir(parents=True, exist_ok=True)
        expect_file(path, self.output_dir)
        return path

    def findings(self, *sentences: str, answers: Mapping[str, Sequence[str]] | None = None) -> None:
        """Fill the box at the top of the page. ``genepen run`` copies it to the front page.

        That page opens with the ``answers``: plain paragraphs about the study's signature, under
        ``"signature"``, ``"accuracy"``, ``"meaning"`` or ``"network"``.
        """
        said = _distinct([*sentences, *self.data_findings])
        topics = {**answers, "cautions": self.data_findings + self._cautions} if answers else {}
        plain = {topic: kept for topic, texts in topics.items() if (kept := _distinct(texts))}
        self._findings_box.update(
            {"text/html": block("findings", sentences=said)},
            raw=True,
            metadata={"genepen": {"findings": said, "answers": plain}},
        )

    def equation(self, lines: Sequence[str]) -> None:
        """Show the lines of a model's equation."""
        self.html(block("paragraph", text="\n".join(lines), kind="equation"))

    def methods(self, paragraph: str) -> None:
        """Show the methods paragraph."""
        self.html(block("paragraph", text=paragraph, kind="methods"))


def _distinct(texts: Sequence[str]) -> list[str]:
    return [*dict.fromkeys(str(text) for text in texts if text)]


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    only_numbers = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    return frame.reset_index(drop=only_numbers or frame.index.name in frame.columns)


def _link(path: Path) -> str:
    """The address of a file from the notebook's folder, where the HTML report also lies."""
    return Path(os.path.relpath(path)).as_posix()


def _count_marks(layer: Collection) -> int:
    if isinstance(layer, QuadMesh):
        return np.size(layer.get_coordinates()) // 2
    return max(len(layer.get_paths()), len(layer.get_offsets()))  # type: ignore[arg-type]
