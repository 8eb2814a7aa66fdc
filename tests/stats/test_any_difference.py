import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from genepen_lib.stats.any_difference import any_difference_p_value
from genepen_lib.stats.differential import differential_expression

SETS = sparse.csr_array(np.repeat(np.eye(10), 20, axis=1))
Y = np.arange(40) % 2


def noise(seed):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(len(Y), SETS.shape[1])))


def test_skewed_genes_and_a_small_class_fool_only_the_t_tests():
    y = np.arange(len(Y)) < 3
    studies = [np.exp(noise(seed)) for seed in range(40)]
    assert sum(differential_expression(X, y)["fdr"].min() < 0.05 for X in studies) > 20
    assert sum(any_difference_p_value(X, y, SETS) < 0.05 for X in studies) <= 5


@pytest.mark.parametrize("effects", [[3], [0.4] * 20, [0.7, -0.7] * 10])
def test_one_strong_gene_or_a_set_of_weak_ones_is_enough(effects):
    X = noise(0)
    X.iloc[:, : len(effects)] += np.outer(Y, effects)
    assert any_difference_p_value(X, Y, SETS) < 0.05


def test_a_batch_that_follows_the_class_is_no_difference():
    batch = pd.DataFrame({"batch": np.where(np.arange(len(Y)) < 10, 1 - Y, Y)})
    studies = [noise(seed) + 2 * batch.to_numpy() for seed in range(20)]
    assert any_difference_p_value(studies[0], Y, SETS) < 0.05
    assert sum(any_difference_p_value(X, Y, SETS, batch) < 0.05 for X in studies) <= 3


@pytest.mark.parametrize(("groups", "least"), [(None, 2 / 20), ([0, 0, 1, 1, 2, 2], 2 / 8)])
def test_few_samples_allow_few_shuffles(groups, least):
    X = noise(0)[:6] + 9 * Y[:6, None]
    found = any_difference_p_value(X, Y[:6], SETS[:0], groups=groups)
    assert found == pytest.approx(least, abs=0.03)
