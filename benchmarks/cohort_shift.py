"""How often a saved model's checks stop good samples, and how often they let foreign ones pass.

A 30-gene elastic net is fitted to four fifths of a public set, five times. The held-out samples
should be scored as they are: alone, together, and one class at a time. Samples from another study
of the tissue, and held-out samples on another scale, should not. Nothing here is timed.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import DATA, print_table

import genepen_lib as gp
from genepen_lib import Outcome
from genepen_lib.data.new_samples import load_like
from genepen_lib.models.resampling import Resampling
from genepen_lib.models.saved.saved_model import SavedModel
from genepen_lib.models.saved.saving import as_saved_model

SETS = {  # Case, control, and another study of the tissue
    "prostate_singh": ("tumor", "normal", "prostate_gds2545"),
    "prostate_gds2545": ("primary", "normal", "prostate_singh"),
    "parkinson_gse7621": ("PD", "control", "parkinson_gse20164"),
    "parkinson_gse20164": ("PD", "control", "parkinson_gse7621"),
    "colorectal_gse4107": ("patient", "control", "colorectal_gse4183"),
    "colorectal_gse4183": ("cancer", "control", "colorectal_gse50760_rnaseq"),
    "colorectal_gse50760_rnaseq": ("tumor", "normal", "colorectal_gse4107"),
    "lung_gordon": ("mesothelioma", "adenocarcinoma", "lung_bhattacharjee_5000"),
    "lung_bhattacharjee_5000": ("Carcinoid", "Normal", "lung_gordon"),
}


def files(name: str) -> dict:
    folder = DATA / "expression" / name
    probes = folder / "probes.tsv"
    return {
        "expression": folder / "expression.tsv.gz",
        "samples": folder / "samples.tsv",
        "probes": probes if probes.exists() else None,
        "case": SETS[name][0],
        "control": SETS[name][1],
    }


def scored_as_it_is(model: SavedModel, X: pd.DataFrame) -> bool:
    try:
        return not model.predict(X).restandardized
    except gp.InputError:
        return False


def row(name: str) -> Iterator[str]:
    study = gp.load_study(**files(name))
    foreign = load_like(study.preprocessing, **files(SETS[name][2])).X
    X, y = study.X[foreign.columns], study.y
    passed, tried = Counter(), Counter()
    for fold, (train, test) in enumerate(Resampling.of(Outcome.of(y)).splits):
        training = study.subset(train, X.columns)
        fitted = gp.LogisticElasticNet(max_genes=30).fit(training.X, training.y)
        model = as_saved_model(fitted, training)
        own, other = (it[model.stored_genes.index] for it in (X.iloc[test], foreign))
        trials = {
            "own": singly(own),
            "own groups": [own, *(part for _, part in own.groupby(y))],
            "foreign": singly(other[fold::5]),
            "foreign cohort": [other],
            "natural log": singly(own * np.log(2)),
            "doubled": singly(own + 1),
        }
        for kind, sets in trials.items():
            passed[kind] += sum(scored_as_it_is(model, samples) for samples in sets)
            tried[kind] += len(sets)
    yield from (name, *(f"{passed[kind]}/{tried[kind]}" for kind in tried))


def singly(X: pd.DataFrame) -> list[pd.DataFrame]:
    return [X.iloc[[position]] for position in range(len(X))]


if __name__ == "__main__":
    header = ["Training set", "Own, alone", "Own, in groups", "Other study, alone"]
    header += ["Other study, whole", "Own × ln 2, alone", "Own + 1, alone"]
    print_table(header, map(row, SETS))
