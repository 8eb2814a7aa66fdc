import numpy as np
import pandas as pd
import pytest
from scipy.stats import contingency, fisher_exact, spearmanr

from genepen_lib.stats.overview import class_associations, principal_components


@pytest.mark.parametrize("shape", [(12, 40), (40, 5)])
def test_components_are_exact(shape):
    X = pd.DataFrame(np.random.default_rng(0).normal(5, 1, shape))
    scores, explained = principal_components(X)
    left, values, _ = np.linalg.svd(X - X.mean(), full_matrices=False)
    np.testing.assert_allclose(scores.abs(), np.abs(left * values)[:, :2], atol=1e-9)
    np.testing.assert_allclose(explained, values[:2] ** 2 / (values @ values))


@pytest.mark.parametrize(
    "columns",
    [{"a": [1, 2, np.nan], "b": np.nan}, {"a": [1.0, 1, 1]}, dict.fromkeys("abc", (0.1,) * 7)],
)
def test_components_of_degenerate_matrices_are_finite(columns):
    scores, explained = principal_components(pd.DataFrame(columns))
    assert np.isfinite(scores).all(axis=None)
    assert np.isfinite(explained).all()


def test_associations_equal_scipys():
    y = pd.Series([1] * 20 + [0] * 20)
    site = pd.Series(list("a" * 14 + "b" * 6 + "a" * 7 + "b" * 13))
    age = np.random.default_rng(0).normal(60 + 5 * y, 5)
    found = class_associations(y, pd.DataFrame({"site": site, "age": age}))
    table = pd.crosstab(site, y)
    assert found.loc["site", "association"] == pytest.approx(contingency.association(table))
    assert found.loc["site", "p_value"] == pytest.approx(fisher_exact(table).pvalue, abs=0.015)
    assert found.loc["age", "association"] == pytest.approx(abs(spearmanr(age, y).statistic))


def test_only_imbalance_counts_as_confounding():
    factors = {"whole": "aaabbb", "balanced": "abcabc", "own_level": "abcdef", "constant": "aaaaaa"}
    frame = pd.DataFrame({name: list(levels) for name, levels in factors.items()})
    found = class_associations(pd.Series([1, 1, 1, 0, 0, 0]), frame.assign(unknown=np.nan))
    assert found.index[found["confounded"]].tolist() == ["whole"]
