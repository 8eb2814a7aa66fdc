import numpy as np
import pandas as pd
from scipy import stats

from genepen_lib.models.modules.baselines import DiagonalLDA, DiagonalQDA
from genepen_lib.stats.two_sample import class_moments
from tests.reference.make_modules import generate, train_and_test


def likelihood_ratio(X, y, new, deviations):
    control, case = (
        stats.norm.logpdf(new, X[y == k].mean(axis=0), deviations[k]).sum(axis=1) for k in (0, 1)
    )
    return case - control


def test_dlda_is_the_gaussian_likelihood_ratio_with_pooled_variances():
    X, y, new = train_and_test(30, 12)
    pooled = np.sqrt(sum(X[y == k].var(axis=0) * (y == k).sum() for k in (0, 1)) / (len(y) - 2))
    model = DiagonalLDA().fit(X, y)
    expected = likelihood_ratio(X, y, new, [pooled, pooled])
    np.testing.assert_allclose(model.decision_function(new), expected)
    np.testing.assert_allclose(new @ model.coef_[0] + model.intercept_, expected)


def test_dqda_is_the_gaussian_likelihood_ratio_with_class_variances():
    X, y, new = train_and_test(30, 12)
    expected = likelihood_ratio(X, y, new, [X[y == k].std(axis=0, ddof=1) for k in (0, 1)])
    np.testing.assert_allclose(DiagonalQDA().fit(X, y).decision_function(new), expected)


def test_the_best_genes_are_named_in_order():
    X, y = generate(30, 600)
    frame = pd.DataFrame(X).add_prefix("G")
    model = DiagonalLDA(n_genes=7, statistic="sam").fit(frame, y)
    best = np.argsort(-np.abs(class_moments(X, y).sam()))[:7]
    assert model.selected_genes_.equals(frame.columns[best])
    assert set(np.flatnonzero(model.coef_)) == set(best)
