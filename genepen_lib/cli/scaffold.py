"""A new study folder: copies of the notebooks, and a commented parameter file."""

import json
import textwrap
from pathlib import Path

from ..data.io.writing import write_text
from ..errors import InputError
from ..report.params.schema import TOP_LEVEL, Notebook, Parameter, find_notebooks, read_notebook
from ..report.run.folder import PARAMS_FILE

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


def start_study(folder: Path, source: str | None = None) -> tuple[list[Path], list[Path]]:
    """Fill ``folder``, drafting ``data`` from a file or accession. Nothing is overwritten.

    Returns the files written, and those that were there already and are left as they were.
    """
    parameter_file, notebooks = folder / PARAMS_FILE, find_notebooks()
    if source and parameter_file.exists():
        raise InputError(f"{parameter_file} exists and was left alone. Choose another folder.")
    text = "\n".join(
        [
            INTRODUCTION,
            "".join(_setting(name, it) for name, it in TOP_LEVEL.items() if name != "data"),
            _drafted_data(source, folder) if source else SIMULATED_DATA,
            '# Each notebook with a section runs. To add one, remove the "# " before its name.\n',
            *(
                _section(name, notebook)
                for name in sorted(notebooks, key=lambda name: name != FIRST_NOTEBOOK)
                if "output_dir" in (notebook := read_notebook(notebooks[name])).parameters
            ),
        ]
    )
    copies = {folder / "notebooks" / path.name: path for path in notebooks.values()}
    kept = [path for path in [parameter_file, *copies] if path.exists()]
    written = [path for path in [parameter_file, *copies] if path not in kept]
    (folder / "notebooks").mkdir(parents=True, exist_ok=True)
    for path in written:
        write_text(copies[path].read_text(encoding="utf-8") if path in copies else text, path)
    return written, kept


def _drafted_data(source: str, folder: Path) -> str:
    from .drafting import draft_data_section

    return draft_data_section(source, folder)


def _section(name: str, notebook: Notebook) -> str:
    settings = "".join(_setting(key, it) for key, it in notebook.own_parameters.items())
    section = f"{name}:  # {notebook.title}\n" + textwrap.indent(settings, "  ")
    return section if name == FIRST_NOTEBOOK else textwrap.indent(section, "# ")


def _setting(name: str, parameter: Parameter) -> str:
    comment = f"  # {parameter.comment}" if parameter.comment else ""
    return f"# {name}: {json.dumps(parameter.default, ensure_ascii=False)}{comment}\n"
