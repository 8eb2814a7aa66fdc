import json

import numpy as np
import pytest
from scipy import stats

from genepen_lib.errors import InputError
from genepen_lib.stats.two_sample import (
    class_moments,
    sam_fudge_factor,
)
from tests.reference.make_modules import ANSWERS, SAM_SHAPES, generate


def t_statistics(X, y):
    return class_moments(X, y).t()


def sam_statistics(X, y):
    return class_moments(X, y).sam()


def test_t_equals_scipy_with_missing_values_and_a_large_offset():
    X, y = generate(30, 40)
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    expected = stats.ttest_ind(X[y == 1], X[y == 0], nan_policy="omit").statistic
    np.testing.assert_allclose(t_statistics(X, y), expected, rtol=1e-10)
    np.testing.assert_allclose(t_statistics(X + 1e8, y), expected, atol=1e-5)


@pytest.mark.parametrize("case", range(len(SAM_SHAPES)))
def test_sam_equals_samr(case):
    X, y = generate(*SAM_SHAPES[case])
    samr = json.loads(ANSWERS.read_text())["sam"][case]
    moments = class_moments(X, y)
    assert sam_fudge_factor(moments.difference, moments.standard_error) == pytest.approx(samr["s0"])
    np.testing.assert_allclose(sam_statistics(X, y)[:50], samr["d"], rtol=1e-8)


@pytest.mark.parametrize("statistic", [t_statistics, sam_statistics])
def test_uninformative_genes_score_zero_and_a_perfect_one_ranks_first(statistic):
    X, y = generate(20, 600)
    X[:, 0], X[:, 1], X[:, 3] = 0.1, np.nan, 10 * y
    X[y == 1, 2] = np.nan
    scores = statistic(X, y)
    assert scores[:3].tolist() == [0, 0, 0]
    assert np.isfinite(scores).all() and scores.argmax() == 3
    assert not statistic(np.ones((20, 3)), y).any()


def test_sam_copes_with_genes_that_share_one_standard_error():
    X, y = generate(20, 1)
    np.testing.assert_allclose(sam_statistics(np.tile(X, 600), y), t_statistics(X, y)[0] / 2)


@pytest.mark.parametrize("y", [[1, 2, 1, 2], [0, 1]])
def test_labels_must_be_zero_or_one_for_each_row(y):
    with pytest.raises(InputError, match="one label for each row"):
        t_statistics(np.eye(4), y)
