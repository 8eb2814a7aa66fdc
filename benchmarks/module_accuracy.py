"""The module study on prostate and lung sets: python benchmarks/module_accuracy.py

Each cell is the error over the seven numbers of seeds, by t, in one 10-fold cross-validation
with seed 0. The sets are loaded with the defaults, and each sample is standardised.
"""

from harness import DATA, print_table

from genepen_lib.data.io.network_files import read_network
from genepen_lib.data.loading import load_study
from genepen_lib.studies.modules import METHODS, compare_module_classifiers

CASES = {"prostate_singh": "tumor", "prostate_gds2545": "primary", "lung_gordon": "mesothelioma"}
VARIANTS = {
    "MLDA, shared correlation": {"covariance": "shared_correlation"},
    "MLDA, co-expression overlap": {"similarity": "coexpression_overlap"},
    "MLDA, STRING overlap": {"similarity": "network_overlap"},
}


def measure(name: str, case: str, network: object) -> list[str]:
    folder = DATA / "expression" / name
    study = load_study(
        folder / "expression.tsv.gz",
        folder / "samples.tsv",
        case=case,
        probes=folder / "probes.tsv",
        network=network,
        standardize_samples=True,
    )
    plain, *variants = (
        compare_module_classifiers(study, statistics=["t"], repeats=1, **settings)
        for settings in ({}, *VARIANTS.values())
    )
    errors = [*plain.table().mean(), *(other.table()["MLDA"].mean() for other in variants)]
    return ["{} × {:,}".format(*study.X.shape), *(f"{e:.3f}" for e in (*errors, plain.guess_error))]


if __name__ == "__main__":
    string = read_network(DATA / "networks" / "string.tsv.gz")
    columns = [measure(name, case, string) for name, case in CASES.items()]
    rows = ["Samples × genes", *METHODS, *VARIANTS, "Guessing the larger class"]
    print_table(["", *CASES], zip(rows, *columns, strict=True))
