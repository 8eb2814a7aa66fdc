import numpy as np
import pandas as pd
import pytest
from scipy import stats

import genepen_lib as gp
from genepen_lib.stats.significance import quadratic_p_values
from tests.stats.test_differential import DESIGNS, LIMMA, Y, matrix

SETS = {name: np.array(rows) - 1 for name, rows in LIMMA["sets"].items()}


def by_set(*arguments, **options):
    return gp.gene_set_test(*arguments, **options).set_index("gene_set").sort_index()


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("name", LIMMA["fry"])
def test_matches_limmas_fry(name, design):
    table = by_set(matrix(name), Y, SETS, **DESIGNS[design]).loc[list(SETS)]
    expected = LIMMA["fry"][name][design]
    np.testing.assert_allclose(table["fry_p_value"], expected["p_value"], rtol=1e-7)
    assert (table["t"] > 0).tolist() == expected["up"]


@pytest.mark.parametrize(("rank", "n_dimensions"), [(1, 10), (1, 200), (5, 20), (40, 100)])
def test_the_saddlepoint_follows_the_exact_tail(rank, n_dimensions):
    exact = np.array([0.9, 0.5, 0.05, 1e-3, 1e-6, 1e-10])
    observed = stats.beta.isf(exact, rank / 2, (n_dimensions - rank) / 2)
    found = quadratic_p_values(observed, [np.ones(rank)] * len(exact), n_dimensions)
    np.testing.assert_allclose(found, exact, rtol=0.2)


def test_the_mixed_test_agrees_with_random_rotations():
    X = matrix().iloc[:, 8:]
    X[9] += 2 * X[8]
    profiles = (X - X.mean()) / np.linalg.norm(X - X.mean(), axis=0)
    draws = np.vstack([Y, np.random.default_rng(0).normal(size=(40_000, len(Y)))])
    squares = (stats.zscore(draws, axis=1) @ profiles) ** 2
    sets = {"few": [8, 9, 10], "more than samples": list(X)}
    for name, found in by_set(X, Y, sets)["mixed_p_value"].items():
        sums = squares[sets[name]].sum(axis=1)
        assert found == pytest.approx((sums >= sums[0]).mean(), rel=0.1)


def test_correlated_noise_is_not_significant_and_opposite_changes_are():
    rng = np.random.default_rng(0)
    y = np.arange(30) % 2
    X = rng.normal(size=(30, 10_000)) + np.repeat(rng.normal(size=(30, 1000)), 10, axis=1)
    X[:, :10] += np.outer(y, [2, -2] * 5)
    table = by_set(pd.DataFrame(X), y, {i: range(10 * i, 10 * i + 10) for i in range(1000)})
    assert table.index[table["fdr"] < 0.05].tolist() == [0]
    assert table.loc[0, "fry_p_value"] > 0.05
    assert (table[["fry_p_value", "mixed_p_value"]] < 0.05).mean().between(0.03, 0.07).all()


def test_the_order_of_samples_and_their_copies_change_nothing():
    rows = np.random.default_rng(0).permutation(np.repeat(np.arange(len(Y)), 2))
    copied = by_set(matrix().iloc[rows], Y[rows], SETS, groups=rows)
    pd.testing.assert_frame_equal(copied, by_set(matrix(), Y, SETS))


def test_degenerate_genes():
    X = pd.DataFrame({"class": Y * 1.0, "unrelated": np.arange(len(Y)) // 2, "constant": 0.1})
    X = X.assign(opposite=-X["unrelated"], unmeasured=np.nan)
    table = by_set(X, Y, {name: [name] for name in X} | {"both": ["unrelated", "opposite"]})
    assert table.index.tolist() == ["both", "class", "opposite", "unrelated"]
    p_values = table.filter(like="p_value")
    assert (p_values.loc["class"] < 1e-10).all() and (p_values.drop("class") > 0.99).all(axis=None)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"covariates": pd.DataFrame({"site": np.where(Y, "a", "b")})}, "covariates determine"),
        ({"X": matrix()[:2], "y": Y[:2]}, "too few"),
        ({"X": matrix().rename(columns={1: 0})}, "several columns"),
        ({"gene_sets": "sets.gmt"}, "read_gmt"),
        ({"min_size": 39}, "No gene set has"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(gp.InputError, match=message):
        gp.gene_set_test(**{"X": matrix(), "y": Y, "gene_sets": SETS} | changes)
