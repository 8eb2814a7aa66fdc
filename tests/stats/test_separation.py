import numpy as np
import pytest
from scipy import stats

from genepen_lib import Outcome
from genepen_lib.stats.separation import separation, separation_gain

Y = np.repeat([0, 1], [25, 35])


def scores(seed, shifts):
    return np.random.default_rng(seed).normal(size=(len(Y), len(shifts))) + np.outer(Y, shifts)


def test_separation_is_the_pooled_t_without_its_sample_size():
    values = 3 * scores(0, [-1, 0, 8]) + 100
    t = stats.ttest_ind(values[Y == 1], values[Y == 0]).statistic
    assert np.allclose(separation(Outcome.of(Y), values), t * np.sqrt(1 / 25 + 1 / 35))
    assert separation(Outcome.of(Y), np.full((60, 1), 0.3)) == pytest.approx(0, abs=1e-6)


def test_the_interval_covers_the_true_gain_nine_times_in_ten():
    studies = [scores(seed, [2, 1, 1.5]) for seed in range(400)]
    gains = [separation_gain(Outcome.of(Y), values[:, 0], values[:, 1:]) for values in studies]
    assert 0.85 < np.mean([gain.low < 0.75 < gain.high for gain in gains]) < 0.96
    assert all((gain.p_value < 0.05) == (gain.low > 0) for gain in gains)


def test_copies_of_a_patient_add_no_certainty():
    values, rows = scores(0, [2, 1]), np.repeat(np.arange(60), 4)
    once = separation_gain(Outcome.of(Y), values[:, 0], values[:, 1:])
    copied = separation_gain(Outcome.of(Y[rows], rows), values[rows, 0], values[rows, 1:])
    assert copied == pytest.approx(once, rel=0.05)


def test_identical_models_tie():
    values = scores(0, [2])
    assert separation_gain(Outcome.of(Y), values, np.tile(values, 7)).p_value == pytest.approx(0.5)
