import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from genepen_lib import Outcome
from genepen_lib.stats.calibration import calibration_bins, calibration_slope


def outcomes(n):
    rng = np.random.default_rng(0)
    log_odds = rng.normal(0, 2, n)
    return (rng.random(n) < expit(log_odds)).astype(int), log_odds


def test_the_slope_and_its_interval_equal_statsmodels():
    y, log_odds = outcomes(80)
    fit = sm.Logit(y, sm.add_constant(3 * log_odds)).fit(disp=False)
    expected = [fit.params[1], *fit.conf_int()[1]]
    assert calibration_slope(y, 3 * log_odds) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("log_odds", [[0, 1, 2, 3], [3, 2, 1, 0], [1, 1, 1, 1]])
def test_separated_or_equal_scores_have_no_slope(log_odds):
    assert np.isnan(calibration_slope(np.array([0, 0, 1, 1]), np.array(log_odds, float))).all()


def test_true_probabilities_lie_on_the_diagonal():
    y, log_odds = outcomes(5000)
    bins = calibration_bins(Outcome.of(y), log_odds)
    assert bins["samples"].tolist() == [1000] * 5
    np.testing.assert_allclose(bins["observed"], bins["predicted"], atol=0.04)
