import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from genepen_lib.errors import InputError
from genepen_lib.stats.differential import differential_expression

LIMMA = json.loads((Path(__file__).parents[1] / "reference" / "limma.json").read_text())
Y = np.array(LIMMA["y"])
COVARIATES = pd.DataFrame({"age": LIMMA["age"], "batch": LIMMA["batch"]})
DESIGNS = {
    "plain": {},
    "covariates": {"covariates": COVARIATES},
    "paired": {"groups": LIMMA["patient"]},
    "both": {"covariates": COVARIATES[["age"]], "groups": LIMMA["patient"]},
}


def matrix(name="complete"):
    return pd.DataFrame(np.array(LIMMA["matrices"][name], dtype=float).T)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("name", LIMMA["matrices"])
def test_matches_limma(name, design):
    table = differential_expression(matrix(name), Y, **DESIGNS[design])
    for column, expected in LIMMA["answers"][name][design].items():
        np.testing.assert_allclose(table[column], np.array(expected, float), rtol=1e-7, atol=1e-11)
    assert table.attrs["paired"] == ("groups" in DESIGNS[design])


def test_samples_are_matched_by_name():
    names = [f"s{i}" for i in range(len(Y))]
    X, y = matrix().set_axis(names), pd.Series(Y, names)
    covariates = COVARIATES.set_axis(names)
    pd.testing.assert_frame_equal(
        differential_expression(X, y[::-1], covariates[::-1]),
        differential_expression(X, y, covariates),
    )
    with pytest.raises(InputError, match="does not name the samples"):
        differential_expression(X, y.rename(str.upper))


def test_repeated_samples_of_a_patient_add_no_evidence():
    twice = np.repeat(np.arange(len(Y)), 2)
    repeated = differential_expression(matrix().to_numpy()[twice], Y[twice], groups=twice)
    pd.testing.assert_frame_equal(repeated, differential_expression(matrix(), Y))


def test_one_pair_does_not_discard_the_other_samples():
    table = differential_expression(matrix(), Y, groups=[0, *range(len(Y) - 1)])
    pd.testing.assert_frame_equal(table, differential_expression(matrix(), Y))


def test_mostly_constant_genes_are_not_significant():
    X = matrix()
    X.iloc[:, 10:] = 0.1
    table = differential_expression(X, Y)
    assert (table["p_value"].iloc[10:] == 1).all()
    assert table["fdr"].iloc[:8].min() < 0.05


def test_missing_covariates_lose_no_gene():
    covariates = COVARIATES.assign(site=1.0, unknown=np.nan)
    covariates.loc[0, ["age", "batch"]] = np.nan
    assert differential_expression(matrix(), Y, covariates).notna().all(axis=None)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"y": np.where(Y, "tumor", "normal")}, "1 for a case"),
        ({"y": Y[1:]}, "11 rows"),
        ({"covariates": pd.DataFrame({"site": np.where(Y, "a", "b")})}, "determine the class"),
        ({"groups": [None, *LIMMA["patient"][1:]]}, "one patient for each"),
        ({"X": matrix()[:2], "y": Y[:2]}, "too few"),
        ({"X": matrix() * np.inf}, "infinite"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        differential_expression(**{"X": matrix(), "y": Y} | changes)
