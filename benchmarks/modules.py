"""The module study against scikit-learn pipelines: python benchmarks/modules.py

genepen makes the whole table: 7 methods × 7 numbers of seeds, with modules and intervals.
scikit-learn makes 3 of its 7 columns (1NN, SVM, tree), each cell by ``cross_val_score`` on a
pipeline of ``SelectKBest`` and the classifier. Both get the same array and folds, one core and
one BLAS thread. The data are simulated with co-expressed genes, so that seeds have modules.
genepen's time is the median of 3 runs, scikit-learn's is of one. The last column checks that
both did the same work: it is the largest difference in error among the 1NN cells.

The last line times ``genepen run`` of the default report on the colon set, on all cores.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import DATA, median_seconds, print_table
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from genepen_lib import Outcome
from genepen_lib.data.simulate.studies import simulate_study
from genepen_lib.models.resampling import Resampling
from genepen_lib.studies.modules import PAPER_SIZES, compare_module_classifiers

SHAPES = [(62, 2_000, 10), (129, 22_215, 10), (600, 50_000, 2)]  # Samples, genes, folds.
CLASSIFIERS = {
    "1NN": [KNeighborsClassifier(1)],
    "SVM": [StandardScaler(), SVC(kernel="linear")],
    "Tree": [DecisionTreeClassifier(min_samples_split=20, min_samples_leaf=7, random_state=0)],
}


def measure(n_samples: int, n_genes: int, folds: int) -> list[str]:
    study = simulate_study(n_samples=n_samples, n_genes=n_genes, effect=0.8, coexpression=0.6)
    X, y = np.ascontiguousarray(study.X), study.y.to_numpy()
    splits = Resampling.of(Outcome.of(y), folds).splits
    accuracies = {}

    def pipelines() -> None:
        for name, steps in CLASSIFIERS.items():
            accuracies[name] = [
                cross_val_score(make_pipeline(SelectKBest(k=size), *steps), X, y, cv=splits)
                for size in PAPER_SIZES
            ]

    def table(*statistics: str):
        return compare_module_classifiers(study, PAPER_SIZES, statistics, folds, repeats=1).table()

    errors = table("t")
    by_t = median_seconds(lambda: table("t"), repeats=3, warm_up=False)
    by_both = median_seconds(lambda: table("t", "sam"), repeats=3, warm_up=False)
    peer = median_seconds(pipelines, repeats=1, warm_up=False)
    peer_errors = 1 - np.average(accuracies["1NN"], 1, [len(test) for _, test in splits])
    return [
        f"{n_samples} × {n_genes:,}",
        str(folds),
        f"{peer:.2f} s",
        f"{by_t:.2f} s ({peer / by_t:.1f}×)",
        f"{by_both:.2f} s ({peer / by_both:.1f}×)",
        f"{np.abs(errors['1NN'] - peer_errors).max():.3f}",
    ]


def colon_report_seconds() -> float:
    colon = DATA.absolute() / "expression" / "colon_alon"
    data = {"expression": colon / "expression.tsv.gz", "samples": colon / "samples.tsv"}
    parameters = {"data": {**data, "case": "tumor", "standardize_samples": True}, "modules": {}}
    with TemporaryDirectory() as folder:
        Path(folder, "colon.yaml").write_text(json.dumps(parameters, default=str))
        command = [sys.executable, "-m", "genepen_lib.cli.main", "run", "colon.yaml"]
        return median_seconds(
            lambda: subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL),
            repeats=1,
            warm_up=False,
        )


if __name__ == "__main__":
    header = ["Samples × genes", "Folds", "scikit-learn, 3 methods, t"]
    header += ["genepen, 7 methods, t", "genepen, 7 methods, t and SAM", "1NN difference"]
    with threadpool_limits(1):
        print_table(header, (measure(*shape) for shape in SHAPES))
    print(f"\nThe colon report: {colon_report_seconds():.1f} s")
