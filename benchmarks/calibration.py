"""The calibration slope of tuned and saved models in new samples; 1 is right.

Simulated models are scored on 2,000 further samples. Real cohorts of 80 or more samples are split
into halves ten times. Fits with a test AUC under 0.65, or that separate the test classes, have no
slope to speak of and are left out.
"""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import DATA, print_table

import genepen_lib as gp
from genepen_lib.models.resampling import Resampling
from genepen_lib.models.saved.saving import as_saved_model
from genepen_lib.stats.auc import auc
from genepen_lib.stats.calibration import calibration_slope

SIMULATED = [(25, 1.0, 0.64), (40, 0.8, 0.5), (60, 0.8, 0.3), (100, 0.5, 0.5), (200, 0.4, 0.5)]
COHORTS = {
    "breast_er/gse1992": "positive",
    "breast_er/gse3143": "positive",
    "breast_er/vantveer": "positive",
    "breast_grade/gse1992": "grade3",
    "tb_active_vs_latent/gse107992": "active",
}
Pairs = Iterator[tuple[gp.Study, gp.Study]]


def simulated(n_samples: int, effect: float, case_share: float) -> Pairs:
    for seed in range(100, 130):
        truth = {"effect": effect, "case_share": case_share, "coexpression": 0.3, "seed": seed}
        yield tuple(
            gp.simulate_study(n_samples=n, n_genes=1000, n_true_genes=30, cohort=cohort, **truth)
            for cohort, n in enumerate((n_samples, 2000))
        )


def halves() -> Pairs:
    network = gp.read_network(DATA / "networks" / "string.tsv.gz")
    for name, case in COHORTS.items():
        files = (DATA / "cohorts" / name / file for file in ("expression.tsv.gz", "samples.tsv"))
        study = gp.load_study(*files, case=case, network=network)
        for split in Resampling.of(study.outcome, 2, 5).splits:
            yield tuple(map(study.subset, split))


def slopes(pairs: Pairs) -> Iterator[tuple[str, bool, float]]:
    for study, test in pairs:
        for calibrate in False, True:
            for label, model in {
                "GenePENCV": gp.GenePENCV(study.network, calibrate=calibrate),
                "LogisticLassoCV": gp.LogisticLassoCV(calibrate=calibrate),
                "ConnectedGenePENCV": gp.ConnectedGenePENCV(study.network, calibrate=calibrate),
                "ModuleLDA, saved": gp.ModuleLDA(),
            }.items():
                genes = as_saved_model(model.fit(study.X, study.y), study, calibrate).genes
                scores = test.X[genes.index].fillna(genes["imputed"]) @ genes["weight"]
                if auc(test.y, scores) >= 0.65:
                    yield label, calibrate, calibration_slope(test.y.values, scores.values)[0]


def row(name: str, pairs: Pairs) -> list[str]:
    found = pd.DataFrame(slopes(pairs), columns=["model", "calibrate", "slope"]).dropna()
    cells = []
    for _, rows in found.groupby("model", sort=False):
        before, after = (slope for _, slope in rows.groupby("calibrate")["slope"])
        cells.append(
            " → ".join(
                f"{np.median(s):.2f} ({s.between(0.5, 2).mean():.0%})" for s in (before, after)
            )
        )
    return [name, *cells]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rows = {f"n = {n}, effect {e}": simulated(n, e, share) for n, e, share in SIMULATED}
    header = ["Data", "GenePENCV", "LogisticLassoCV", "ConnectedGenePENCV", "ModuleLDA, saved"]
    print_table(header, map(row, [*rows, "Real halves"], [*rows.values(), halves()]))
