from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from genepen_lib.data.loading import load_study
from genepen_lib.data.samples.copies import copies_between
from genepen_lib.data.simulate.studies import demo_study, simulate_study
from genepen_lib.data.study import Study
from genepen_lib.errors import InputError
from genepen_lib.studies.cross_validation import nested_cross_validation


def noise(n_samples, n_genes=500, seed=0, prefix="S"):
    values = np.random.default_rng(seed).normal(size=(n_samples, n_genes))
    return pd.DataFrame(values, [f"{prefix}{i}" for i in range(n_samples)]).add_prefix("G")


LEVELS = 8 + 2 * noise(1, seed=9).iloc[0]
X = noise(30) + LEVELS
Y = np.arange(30) % 2
CHANGES = {
    "exact": lambda X, seed: X,
    "replicate": lambda X, seed: X + 0.25 * noise(len(X), seed=seed).to_numpy(),
    "rescaled": lambda X, seed: 1.7 * X - 3,
    "rounded": lambda X, seed: X.round(1),
    "gaps": lambda X, seed: X.mask(noise(len(X), seed=seed).to_numpy() > 0.5),
}


def repeated(X, change, times):
    again = [change(X, seed).add_suffix(f"_{seed}", axis=0) for seed in range(1, times)]
    return pd.concat([X, *again])


@pytest.mark.parametrize("times", [2, 3, 4])
@pytest.mark.parametrize("change", CHANGES)
def test_every_profile_may_be_repeated(change, times):
    study = Study(repeated(X, CHANGES[change], times), np.tile(Y, times))
    assert study.copies == tuple((s, *(f"{s}_{i}" for i in range(1, times))) for s in X.index)
    assert study.groups.tolist() == X.index.tolist() * times


def test_doubled_noise_predicts_nothing():
    study = Study(repeated(noise(40), CHANGES["replicate"], 2), np.arange(80) % 2)
    result = nested_cross_validation(study, ["lasso"], folds=4, inner_folds=3)
    assert result.summary["auc"].iloc[0] < 0.75


def test_copies_join_their_patients():
    both = pd.concat([X, X.loc[["S0"] * 9].set_axis([*"abcdefghi"])])
    patients = [f"p{i // 2}" for i in range(30)] + ["p5"] + ["q"] * 8
    study = Study(both, [*Y, *[0] * 9], groups=patients)
    assert study.copies == (("S0", *"abcdefghi"),)
    assert set(both.index[study.groups == "p0"]) == {"S0", "S1", "S10", "S11", *"abcdefghi"}
    assert study.groups.nunique() == 14


def test_labels_must_agree_but_may_be_shuffled_later():
    both = pd.concat([X, X.loc[["S0"]].set_axis(["again"])])
    for groups in (None, [*range(30), 0]):
        with pytest.raises(InputError, match=r"disagree: 'S0' = 'again'.*`exclude`"):
            Study(both, [*Y, 1], groups=groups)
    study = Study(both, [*Y, 0])
    shuffled = replace(replace(study, y=[*Y, 1]), X=both.iloc[:, :100])
    assert shuffled.copies == study.copies and shuffled.groups.equals(study.groups)


def test_a_patient_before_and_after_is_no_copy():
    pairs = repeated(X, CHANGES["replicate"], 2)
    assert not Study(pairs, np.arange(60) < 30, groups=[*range(30)] * 2).copies


def test_a_sample_in_two_cohorts_or_platforms():
    second = pd.concat([noise(20, seed=1, prefix="T") + LEVELS, X.iloc[:2].add_suffix("b", axis=0)])
    expected = [("S0", "S0b"), ("S1", "S1b")]
    assert copies_between(X, second.iloc[-3:, ::-2]) == expected
    platform = second * np.exp(0.3 * noise(1, seed=2).iloc[0]) + 3 * noise(1, seed=3).iloc[0]
    assert copies_between(X, platform + 0.5 * noise(22, seed=4).to_numpy()) == expected
    assert copies_between(X, platform.iloc[:20]) == copies_between(X, X.add_prefix("other")) == []
    pooled = Study(pd.concat([X, platform]), np.arange(52) % 2, batch=np.arange(52) < 30)
    assert list(pooled.copies) == expected
    assert copies_between(demo_study().X, demo_study(cohort=1).X) == []


@pytest.mark.parametrize(
    "values",
    [
        noise(60) + 20 * np.repeat(noise(12, seed=1).to_numpy(), 5, axis=0),
        noise(60) + np.repeat(noise(30, seed=1).to_numpy(), 2, axis=0),
        noise(60) + 30 * np.outer(np.arange(60) < 2, noise(1, seed=1)),
        noise(1000, 3),
        noise(1000, 12),
        (0.3 * noise(500, 25) + LEVELS[:25]).round(),
        noise(500, 4) @ noise(4, seed=1).to_numpy(),
    ],
    ids=["subtypes", "pairs", "rare", "3 genes", "12 genes", "rounded", "4 factors"],
)
def test_neighbours_are_no_copies(values):
    assert Study(values, np.arange(len(values)) % 2).groups is None


def test_simulated_samples_are_no_copies():
    for n, genes, effect, shared in product((4, 10, 100), (20, 30, 200), (1, 100), (0, 0.9, 1)):
        settings = {"n_genes": genes, "n_true_genes": genes // 2, "coexpression": shared}
        assert not simulate_study(n_samples=n, effect=effect, **settings).copies


@pytest.mark.parametrize(
    "name",
    [
        "expression/colorectal_gse50760_rnaseq",
        "expression/lung_gse19188_692genes",
        "cohorts/tb_active_vs_latent/gse84076",
        "cohorts/tb_progression/gse94438_ethiopia",
    ],
)
def test_real_neighbours_are_no_copies(public_data, name):
    names = pd.read_csv(public_data / name / "samples.tsv", sep="\t")["sample"]
    study = load_study(public_data / name / "expression.tsv.gz", pd.Series(names.index % 2, names))
    assert not study.copies
