"""How often the module report claims something in pure noise: python benchmarks/module_coverage.py

Each study has 300 independent Gaussian genes and two classes of equal size, so every method's true
error is 0.5. The methods are compared at 5, 15 and 40 seeds by t, in 2 × 10 folds.
"""

from functools import partial

import numpy as np
import pandas as pd
from harness import print_table

from genepen_lib.data.study import Study
from genepen_lib.parallel import run_tasks
from genepen_lib.studies.modules import compare_module_classifiers

SEEDS = range(100, 160)


def claims(n_samples: int, seed: int) -> list[bool]:
    X = np.random.default_rng(seed).normal(size=(n_samples, 300))
    study = Study(pd.DataFrame(X), pd.Series(np.arange(n_samples) % 2))
    summary = compare_module_classifiers(study, [5, 15, 40], ["t"], 10, 2, seed=seed).summary
    mlda = summary.set_index("method").loc["MLDA"]
    differs = (summary["versus_mlda_low"] > 0) | (summary["versus_mlda_high"] < 0)
    return [mlda["error_low"] <= 0.5 <= mlda["error_high"], mlda["error_high"] < 0.5, differs.any()]


def row(n_samples: int) -> list[object]:
    shares = np.mean(run_tasks(partial(claims, n_samples), SEEDS), axis=0)
    return [n_samples, *(f"{share:.0%}" for share in shares)]


if __name__ == "__main__":
    print_table(
        ["Samples", "MLDA's interval holds 0.5", "MLDA beats guessing", "A method differs from it"],
        map(row, (30, 80)),
    )
