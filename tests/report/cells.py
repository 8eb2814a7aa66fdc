"""A notebook's cells, run in this process."""

from unittest.mock import patch

import nbformat
from joblib import parallel_config
from matplotlib import rc_context

import genepen_lib as gp
from genepen_lib.report.params.schema import packaged


def run_cells(name, folder, **parameters):
    """The notebook's variables, and the text of its findings."""
    names = {}
    with rc_context(), parallel_config(), patch.object(gp.report.Report, "findings") as findings:
        for cell in nbformat.read(packaged("notebooks") / f"{name}.ipynb", 4).cells:
            if cell.cell_type == "code":
                exec(cell.source, names)
            if "parameters" in cell.metadata.get("tags", ()):
                names |= parameters | {"output_dir": folder}
    return names, " ".join(filter(None, findings.call_args.args))
