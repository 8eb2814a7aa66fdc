"""A study's one signature: the model that every report is about."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from os import PathLike
from pathlib import Path
from typing import Any, Self

import networkx as nx
import pandas as pd

import genepen_lib as gp

from ..data.io.writing import write_text
from ..data.samples.copies import copies_between
from ..data.study import Study
from ..errors import InputError, examples
from ..methods import CONNECTED, find_method
from ..models.saved.format import parse_model
from ..models.saved.saved_model import Prediction, SavedModel
from ..models.saved.saving import as_saved_model
from ..summary import Summarized, Summary
from ..wording import EFFECT_LABELS, counted
from .fitting import check_settings, fit_on, make_estimator, settings_of
from .gene_tables import MOST_GENES_DRAWN, gene_rows, subnetwork_graph
from .selections import link_columns, selection_of

MODEL_FILE, RECIPE_FILE = "model.json", "recipe.json"
LEARNT = ("network_weight", "variance_power", "correlation")


@dataclass(frozen=True, eq=False, repr=False)
class Signature(Summarized):
    """A gene list with its weights. See ``find_signature``.

    Attributes
    ----------
    study : what it was fitted to, cut to the genes that it could use.
    method, settings : a key of ``METHODS``, and what that was given, the seed included.
    model : the calibrated model, as ``load_model`` gives one.
    links : the genes that only join others. They have no weight, and need not be measured.
    learnt : for the default method, how much the data let the network, a gene's variance and the
        leading genes count.
    """

    study: Study
    method: str
    settings: dict[str, Any]
    model: SavedModel
    links: pd.Index
    learnt: dict[str, float]

    def __repr__(self) -> str:
        genes = f"{len(self.genes)} genes and {len(self.links)} links"
        return f"Signature({self.method}, {genes}: {examples(self.genes)})"

    def _summary(self) -> Summary:
        study, links = self.study, counted(len(self.links), "link")
        joined = f"{self.joined_share:.0%} of the genes, with {links}"
        facts: dict[str, object] = {
            "Method": gp.method_label(self.method),
            "Chosen from": f"{study.X.shape[1]:,} genes in {len(study.X):,} samples",
            "A high score points to": study.outcome.kind != "multiclass" and study.case,
            "Joined in the network": study.network and len(self.genes) > 1 and joined,
        }
        shown = self.table[~self.table["link"]].filter(
            ["gene", "class", "weight", *EFFECT_LABELS, "fdr"]
        )
        return Summary(f"Signature of {counted(len(self.genes), 'gene')}", facts, shown)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each gene and link, the weightiest first, as in ``gene_table``."""
        selection: Any = selection_of(self, self.study.X)
        return gene_rows(self.study, *selection)

    @property
    def weights(self) -> pd.Series:
        """As the model's: the score per unit of each gene's expression."""
        return self.model.weights

    @property
    def genes(self) -> pd.Index:
        """The genes with a weight, the weightiest first."""
        return pd.Index(self.table.loc[~self.table["link"], "gene"])

    @property
    def joined_share(self) -> float:
        """The share of the genes in one component, links allowed; NaN without genes."""
        return self.table.loc[~self.table["link"], "component"].value_counts(normalize=True).max()

    @property
    def graph(self) -> nx.Graph:
        """The genes and links, with the table's columns, and the edges among them."""
        return subnetwork_graph(self.table, self.study.network)

    def estimator(self, **changes: Any) -> Any:
        """An unfitted estimator that finds the signature again."""
        return make_estimator(self.method, self.study, **self.settings | changes)

    def predict(self, X: pd.DataFrame, *arguments: Any, **options: Any) -> Prediction:
        """Score samples × genes, as ``SavedModel.predict`` does. Only ``genes`` are needed."""
        return self.model.predict(X, *arguments, **options)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model, for ``load_model`` and ``genepen predict``."""
        self.model.save(path)

    def plot(self) -> Any:
        """The subnetwork's figure. A very large signature shows its largest weights."""
        cut = f"The {MOST_GENES_DRAWN} largest weights" * (len(self.table) > MOST_GENES_DRAWN)
        return gp.plot.subnetwork_figure({cut or gp.method_label(self.method): self})

    def save_recipe(self, path: str | PathLike[str]) -> None:
        """Write what ``from_folder`` needs beside the model."""
        recipe = {"method": self.method, "settings": self.settings, "learnt": self.learnt}
        names = {"links": [*map(str, self.links)], "genes": [*map(str, self.study.X.columns)]}
        write_text(json.dumps(recipe | names, ensure_ascii=False) + "\n", path)

    @classmethod
    def from_folder(cls, folder: str | PathLike[str], study: Study) -> Self:
        """The signature in a run's ``signature`` folder, which was fitted to this study."""
        model, recipe = (Path(folder, it).read_text("utf-8") for it in (MODEL_FILE, RECIPE_FILE))
        fields, names = json.loads(recipe), study.X.columns.astype(str)
        genes, links = (names.isin(fields.pop(key)) for key in ("genes", "links"))
        saved = SavedModel(parse_model(model, MODEL_FILE))
        if len(unknown := saved.genes.index.difference(names)):
            raise InputError(f"{folder} is of another study: this one lacks {examples(unknown)}.")
        part = study if genes.all() else study.subset(genes=genes)
        return cls(part, model=saved, links=study.X.columns[links], **fields)


def find_signature(
    study: Study,
    method: str = "auto",
    n_genes: int | None = None,
    seed: int = 0,
    *,
    cohort: Study | Mapping[str, Study] | None = None,
    **settings: Any,
) -> Signature:
    """Fit one short gene list to the whole study. It says nothing yet of how well that predicts.

    Parameters
    ----------
    method : a linear method of ``METHODS``. ``"auto"`` is Connected GenePEN, which also runs
        without a network.
    n_genes : how many genes get a weight; by default the method decides.
    seed : fixes the folds that tune and calibrate the model.
    cohort : a study to validate on later, or several by name. Only genes that all measure are used.
    settings : further parameters of the method, such as ``max_genes`` or ``class_weight``.
    """
    entry = find_method(CONNECTED if method == "auto" else method)
    study = study if cohort is None else study.subset(genes=shared_genes(study, cohort))
    settings = {k: it for k, it in (settings | {"n_genes": n_genes}).items() if it is not None}
    if isinstance(settings.get("cv"), int):
        settings["cv"] = max(min(settings["cv"], study.outcome.most_folds), 2)
    estimator = make_estimator(entry, study, seed=seed, **settings)
    if n_genes is not None and "n_genes" not in settings_of(estimator):
        raise InputError(f"{entry.label} cannot be held to a number of genes. Leave n_genes out.")
    check_settings(settings, [estimator])
    model = fit_on(estimator, study)
    if not hasattr(model, "coef_"):
        raise InputError(f"A signature needs gene weights, and {entry.label} is not linear.")
    links = study.X.columns[link_columns(model, study.X.columns)]
    learnt = {
        key: round(float(getattr(model, f"{key}_")), 2)
        for key in LEARNT
        if hasattr(model, f"{key}_")
    }
    saved = as_saved_model(model, study)
    return Signature(study, entry.key, settings | {"seed": seed}, saved, links, learnt)


def shared_genes(study: Study, cohort: Study | Mapping[str, Study]) -> pd.Index:
    """The genes that all further cohorts measure too. One that repeats a sample is refused."""
    others = [cohort] if isinstance(cohort, Study) else cohort.values()
    shared = reduce(pd.Index.intersection, (_shared_with(study, other) for other in others))
    if shared.empty:
        raise InputError("No gene is measured in all of the cohorts.")
    return shared


def _shared_with(study: Study, cohort: Study) -> pd.Index:
    shared = study.X.columns[study.X.columns.isin(cohort.X.columns)]
    if shared.empty:
        raise InputError(
            f"The two cohorts share no gene: one has {examples(study.X.columns, 3)}, the other "
            f"{examples(cohort.X.columns, 3)}. Give each its `probes`, or map them with `hgnc`."
        )
    parts = [slice(None)] if study.cohorts is None else study.cohort_rows.values()
    own = (study.X.iloc[rows].dropna(axis="columns", how="all") for rows in parts)
    if copies := [pair for X in own for pair in copies_between(cohort.X, X)]:
        repeated = examples(dict(copies))
        raise InputError(f"The second cohort repeats training samples: {repeated}. `exclude` them.")
    return shared
