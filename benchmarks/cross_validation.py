"""Nested AUC and connectivity of every method on the public case/control sets.

Each set is loaded with the defaults and the Menche 2015 network, and cross-validated as the report
does by default (2 × 5 folds, seed 0). Name sets to run only those. With ``--time``, the script
instead times whole runs on prostate_singh, from the command line, on all cores, and R's nested
lasso and elastic net alone (see peers.py). It gives the faster of two rounds.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import peers
import yaml
from harness import DATA, median_seconds, print_table
from sklearn.model_selection import RepeatedStratifiedKFold

import genepen_lib as gp
from genepen_lib.methods import METHODS

SETS: dict[str, dict[str, str]] = {
    "prostate_singh": {"case": "tumor"},
    "parkinson_gse7621": {"case": "PD"},
    "colorectal_gse50760_rnaseq": {"case": "tumor", "control": "normal", "groups": "patient"},
}
SIX = [key for key, it in METHODS.items() if not it.size and key != "correlation_pen"]
GO = {"gene_sets": str(DATA / "genesets" / "GO_Biological_Process_2025.gmt")}
# Name, folder and parameters. The last run finds the one before it in its folder.
RUNS = [
    ("Cross-validation: all seven methods and the nulls", "all", {"cross_validation": {}}),
    ("The same without the correlation PEN", "six", {"cross_validation": {"methods": SIX}}),
    ("Cross-validation and enrichment", "both", {"cross_validation": {}, "enrichment": GO}),
    (
        "Again, with another `enrichment.fdr`",
        "both",
        {"cross_validation": {}, "enrichment": GO | {"fdr": 0.1}},
    ),
]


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


def run_seconds(output: Path, sections: dict[str, object]) -> float:
    file = output.with_suffix(".yaml")
    file.write_text(yaml.safe_dump({"data": data_section("prostate_singh"), **sections}))
    command = [Path(sys.executable).with_name("genepen"), "run", file, "-o", output]
    return median_seconds(
        lambda: subprocess.run(command, check=True, capture_output=True), 1, False
    )


def glmnet_seconds() -> float:
    study = gp.load_study(**data_section("prostate_singh"))
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0).split(study.X, study.y)
    return sum(
        peers.glmnet(study.X.iloc[rows], study.y.iloc[rows], l1_ratio, 5, 1).seconds
        for rows in [*(training for training, _ in folds), slice(None)]
        for l1_ratio in (1, 0.5)
    )


def all_seconds() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        times = {name: run_seconds(Path(scratch, at), sections) for name, at, sections in RUNS}
    return times | {"22 calls of `cv.glmnet`": glmnet_seconds()}


if __name__ == "__main__":
    if "--time" in sys.argv:
        rounds = [all_seconds() for _ in range(2)]
        times = {name: min(it[name] for it in rounds) for name in rounds[0]}
        print_table(["On prostate_singh", "Seconds"], ([k, f"{v:.1f}"] for k, v in times.items()))
    else:
        for name in sys.argv[1:] or SETS:
            print(f"\n{name}\n")
            header = ["Method", "AUC", "Final genes", "Connected", "At equal size", "Stability"]
            print_table(header, accuracy_rows(name))
