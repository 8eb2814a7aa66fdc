import numpy as np
import pytest
from scipy import stats

from genepen_lib import Outcome
from genepen_lib.stats.auc import auc
from genepen_lib.stats.metrics import AUC
from genepen_lib.stats.performance import (
    auc_interval,
    corrected_t,
    score_of_picking_best,
)


def test_corrected_t_is_the_paired_t_shrunk_by_the_overlap_factor():
    differences = np.random.default_rng(0).normal(0.03, 0.05, 15)
    shrunk = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 15 / 4)
    estimate = corrected_t(differences, test_ratio=1 / 4)
    assert estimate.p_value == pytest.approx(2 * stats.t.sf(abs(shrunk), 14))
    margin = stats.t.ppf(0.975, 14) * estimate.mean / shrunk
    assert (estimate.low, estimate.high) == pytest.approx(estimate.mean + np.r_[-margin, margin])


def test_folds_that_agree_exactly_prove_nothing_once_the_error_has_a_floor():
    assert corrected_t([0.0] * 5, 1 / 4).p_value == 1
    estimate = corrected_t([0.01] * 5, 1 / 4, min_error=0.02)
    assert estimate.low < 0 < estimate.high
    assert estimate.p_value > 0.5


@pytest.mark.parametrize("shift", [0.0, 1.0, 2.5])
def test_auc_interval_covers_the_true_auc(shift):
    rng, y = np.random.default_rng(1), np.repeat([1, 0], [12, 25])
    truth = stats.norm.cdf(shift / np.sqrt(2))
    bounds = [auc_interval(auc(y, rng.normal(shift * y)), 12, 25) for _ in range(400)]
    assert 0.92 <= np.mean([low <= truth <= high for low, high in bounds]) <= 0.99


def test_perfect_folds_leave_more_doubt_in_a_smaller_study():
    small, top = AUC.cross_validated_interval(Outcome.of([0, 1] * 6), [1.0] * 5, 1 / 4)
    large, _ = AUC.cross_validated_interval(Outcome.of([0, 1] * 100), [1.0] * 5, 1 / 4)
    assert top == 1
    assert small < 0.7 < 0.95 < large < 1


def test_picking_the_best_of_equal_methods_gains_nothing():
    draws = np.random.default_rng(2).normal(0.7, 0.1, (300, 10, 7))
    assert draws.mean(axis=1).max(axis=1).mean() > 0.73
    assert np.mean([score_of_picking_best(d, 5) for d in draws]) == pytest.approx(0.7, abs=0.01)
    assert score_of_picking_best(np.tile([0.6, 0.9], (5, 1)), 5) == pytest.approx(0.9)
