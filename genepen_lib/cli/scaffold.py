"""The files of a new study: a commented parameter file and, on request, the notebooks."""

import json
import textwrap
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..report.params.schema import (
    SIGNATURE,
    TOP_LEVEL,
    Notebook,
    Parameter,
    find_notebooks,
    read_notebook,
)

FIRST_NOTEBOOK = "cross_validation"

INTRODUCTION = """\
# Run this file with: genepen run params.yaml
# Paths start at this file's folder. Remove the "# " before a line to use it; values are defaults.
"""

SIMULATED_DATA = """\
data: simulated  # A built-in study. For your own, replace this line with those below.
# data:
#   expression: expression.tsv.gz  # Genes or probes by samples, or an accession such as GSE7621
#   samples: samples.tsv  # One row for each sample
#   label: label  # The column that holds the class
#   case: tumor
#   control: normal  # Needed if there are more than two classes
#   groups: patient  # If a patient gave several samples
#   probes: probes.tsv  # If the rows are probes
#   network: string:9606  # A download, or a file of gene pairs
"""


def study_files(folder: Path, sources: Sequence[str], with_notebooks: bool) -> dict[Path, str]:
    """The text of each file for ``folder``, with ``data`` drafted from files or accessions."""
    parameter_file, notebooks, data = folder / "params.yaml", find_notebooks(), SIMULATED_DATA
    running = [FIRST_NOTEBOOK, *["cohorts"] * (len(sources) > 1)]
    if sources:
        if parameter_file.exists():
            raise InputError(f"{parameter_file} exists and was left alone. Choose another folder.")
        from .drafting import draft_data_section  # Late, because it imports pandas

        data = draft_data_section(sources, folder)
    text = "\n".join(
        [
            INTRODUCTION,
            "".join(_setting(name, it) for name, it in TOP_LEVEL.items() if name != "data"),
            data,
            '# Each notebook with a section runs. To add one, remove the "# " before its name.\n',
            *(
                _section(name, notebook, name in running)
                for name in sorted(
                    notebooks, key=lambda name: (name != SIGNATURE, name not in running)
                )
                if "output_dir" in (notebook := read_notebook(notebooks[name])).parameters
            ),
        ]
    )
    copied = notebooks.values() if with_notebooks else ()
    copies = {folder / "notebooks" / it.name: it.read_text(encoding="utf-8") for it in copied}
    return {parameter_file: text, **copies}


def _section(name: str, notebook: Notebook, runs: bool) -> str:
    settings = "".join(_setting(key, it) for key, it in notebook.own_parameters.items())
    section = f"{name}:  # {notebook.title}\n" + textwrap.indent(settings, "  ")
    return section if runs else textwrap.indent(section, "# ")


def _setting(name: str, parameter: Parameter) -> str:
    comment = f"  # {parameter.comment}" if parameter.comment else ""
    return f"# {name}: {json.dumps(parameter.default, ensure_ascii=False)}{comment}\n"
