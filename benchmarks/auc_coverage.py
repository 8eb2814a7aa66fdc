"""How often the report's 95% intervals hold the truth, on simulated studies.

Each study has 200 genes, 10 of them shifted. GenePEN and the lasso are cross-validated with 2 × 5
folds. The truth is what the estimate aims at: the AUC on 2,000 new samples of the models fitted on
the training folds, averaged over those folds. The plain t-interval is shown for comparison.
"""

from functools import partial

import numpy as np
from harness import print_table
from scipy import stats
from sklearn.base import clone

import genepen_lib as gp
from genepen_lib.parallel import run_tasks
from genepen_lib.stats.auc import auc
from genepen_lib.studies.fitting import fit_on, make_estimator, model_scores

SEEDS = range(100, 160)
METHODS = ["genepen", "lasso"]


def one_study(n_samples: int, effect: float, seed: int) -> list[float]:
    design = {"n_genes": 200, "n_true_genes": 10, "effect": effect, "seed": seed}
    study = gp.simulate_study(n_samples=n_samples, **design)
    cohort = gp.simulate_study(n_samples=2000, cohort=1, **design)
    result = gp.nested_cross_validation(study, METHODS, repeats=2, n_alphas=20)
    truth = []
    for method in METHODS:
        estimator = make_estimator(method, study, n_alphas=20)
        models = [fit_on(clone(estimator), study, train) for train, _ in result.resampling.splits]
        truth.append(np.mean([auc(cohort.y, model_scores(model, cohort.X)) for model in models]))
    ours, gap, aucs = result.summary.iloc[0], result.differences.iloc[0], result.aucs["genepen"]
    margin = stats.t.ppf(0.975, len(aucs) - 1) * aucs.sem()
    return [
        truth[0],
        ours["auc"],
        ours["auc_low"] <= truth[0] <= ours["auc_high"],
        abs(ours["auc"] - truth[0]) <= margin,
        gap["low"] <= truth[1] - truth[0] <= gap["high"],
    ]


def row(n_samples: int, effect: float) -> list[object]:
    studies = run_tasks(partial(one_study, n_samples, effect), SEEDS, n_jobs=-1)
    truth, estimate, *held = np.mean(studies, axis=0)
    return [n_samples, effect, f"{truth:.2f}", f"{estimate:.2f}", *(f"{h:.0%}" for h in held)]


if __name__ == "__main__":
    print_table(
        ["Samples", "Shift", "True AUC", "Estimate", "AUC interval", "Plain t", "Difference"],
        (row(*case) for case in [(30, 0.0), (30, 1.5), (100, 0.6)]),
    )
