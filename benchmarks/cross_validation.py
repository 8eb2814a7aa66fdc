"""Nested AUC and connectivity of every method on the public case/control sets.

Each set is loaded with the defaults and the Menche 2015 network, and cross-validated as the report
does by default (2 × 5 folds, seed 0). Name sets to run only those. With ``--time``, the script
instead times whole reports on prostate_singh, from the command line, on all cores.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml
from harness import DATA, median_seconds, print_table

import genepen_lib as gp
from genepen_lib.methods import METHODS

SETS: dict[str, dict[str, str]] = {
    "prostate_singh": {"case": "tumor"},
    "parkinson_gse7621": {"case": "PD"},
    "colorectal_gse50760_rnaseq": {"case": "tumor", "control": "normal", "groups": "patient"},
}
SIX = [key for key, it in METHODS.items() if not it.size and key != "connected_genepen"]
REPORTS = {"Six methods, no nulls": {"methods": SIX, "rewirings": 0}, "Default, with nulls": {}}


def data_section(name: str) -> dict[str, str]:
    files = {path.name.split(".")[0]: str(path) for path in (DATA / "expression" / name).iterdir()}
    network = str(DATA / "networks" / "menche2015.tsv.gz")
    return {**files, "network": network, "label": "label", **SETS[name]}


def accuracy_rows(name: str) -> Iterator[list[object]]:
    result = gp.nested_cross_validation(gp.load_study(**data_section(name)), repeats=2, n_jobs=-1)
    for row in result.summary.merge(
        result.equal_size, on="method", suffixes=("", "_equal")
    ).itertuples():
        yield [
            METHODS[row.method].label,
            f"{row.auc:.2f} ({row.auc_low:.2f} to {row.auc_high:.2f})",
            row.final_n_genes,
            round(row.final_lcc_share * row.final_n_genes) if row.final_n_genes else 0,
            f"{row.lcc_share_equal:.0%} of {row.n_genes_equal}" + " (cut)" * row.cut,
            f"{row.stability:.2f}",
        ]


def report_seconds(settings: dict[str, object]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "study.yaml")
        file.write_text(
            yaml.safe_dump({"data": data_section("prostate_singh"), "cross_validation": settings})
        )
        command = [
            Path(sys.executable).with_name("genepen"),
            "run",
            file,
            "-o",
            Path(folder, "out"),
        ]
        return median_seconds(
            lambda: subprocess.run(command, check=True, capture_output=True), 1, False
        )


if __name__ == "__main__":
    if "--time" in sys.argv:
        rows = ([name, f"{report_seconds(settings):.0f}"] for name, settings in REPORTS.items())
        print_table(["Report on prostate_singh", "Seconds"], rows)
    else:
        for name in sys.argv[1:] or SETS:
            print(f"\n{name}\n")
            header = ["Method", "AUC", "Final genes", "Connected", "At equal size", "Stability"]
            print_table(header, accuracy_rows(name))
