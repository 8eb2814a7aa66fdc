import numpy as np
import pytest
from scipy import stats

from genepen_lib.stats.error_rates import difference_interval, error_interval


@pytest.mark.parametrize("wrong", [0, 7, 40])
def test_independent_samples_get_wilsons_interval(wrong):
    errors = (np.arange(40) < wrong).astype(float)
    expected = stats.binomtest(wrong, 40).proportion_ci(method="wilson")
    np.testing.assert_allclose(error_interval(errors, np.arange(40)), expected, atol=1e-4)


def test_copies_of_a_patient_do_not_narrow_the_intervals():
    errors, patients = (np.arange(30) < 6).astype(float), np.arange(30)
    for interval in (error_interval, difference_interval):
        np.testing.assert_allclose(
            interval(errors.repeat(3), patients.repeat(3)), interval(errors, patients)
        )


def test_differences_get_the_paired_t_interval():
    differences = np.random.default_rng(0).normal(size=(2, 3, 25))
    expected = stats.ttest_1samp(differences, 0, axis=-1).confidence_interval()
    np.testing.assert_allclose(difference_interval(differences, np.arange(25)), expected)


def test_doubling_the_variance_counts_half_the_samples():
    errors = (np.arange(40) < 8).astype(float)
    expected = stats.binomtest(4, 20).proportion_ci(method="wilson")
    np.testing.assert_allclose(error_interval(errors, np.arange(40), 2), expected, atol=1e-4)


def test_several_comparisons_share_the_level():
    differences = np.random.default_rng(0).normal(size=25)
    expected = stats.ttest_1samp(differences, 0).confidence_interval(0.99)
    found = difference_interval(differences, np.arange(25), n_comparisons=5)
    np.testing.assert_allclose(found, expected)
