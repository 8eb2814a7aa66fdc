import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from genepen_lib.errors import InputError
from genepen_lib.models.modules.baselines import (
    ClassificationTree,
    DiagonalLDA,
    DiagonalQDA,
    LinearSVM,
    NearestNeighbor,
)
from genepen_lib.models.modules.classifiers import ModuleFeatures, ModuleLDA, ModulePCLogistic
from tests.reference.make_modules import generate

pytestmark = pytest.mark.filterwarnings("ignore:The modules separate")

CLASSIFIERS = [
    DiagonalLDA,
    DiagonalQDA,
    NearestNeighbor,
    LinearSVM,
    ClassificationTree,
    ModuleLDA,
    ModulePCLogistic,
]


@parametrize_with_checks([kind() for kind in (*CLASSIFIERS, ModuleFeatures)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_missing_values_take_the_training_mean(kind):
    X, y = generate(60, 20)
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    filled = np.where(np.isnan(X), np.nanmean(X[:40], axis=0), X)
    before = X.copy()
    np.testing.assert_allclose(
        kind(4).fit(X[:40], y[:40]).decision_function(X[40:]),
        kind(4).fit(filled[:40], y[:40]).decision_function(filled[40:]),
    )
    np.testing.assert_array_equal(X, before)


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_perfect_gene_wins_among_duplicate_constant_and_empty_ones(kind):
    X, y = generate(60, 8)
    X[:, 0], X[:, 1], X[:, 2], X[:, 3], X[:, 4] = 20 * y, X[:, 5], 0.1, np.nan, 20 * y
    model = kind(8).fit(X[:40], y[:40])
    assert np.isfinite(model.decision_function(X[40:])).all()
    np.testing.assert_array_equal(model.predict(X[40:]), y[40:])


@pytest.mark.parametrize("kind", sorted(set(CLASSIFIERS) - {NearestNeighbor}, key=str))
def test_a_gene_that_was_constant_in_training_has_no_say(kind):
    X, y = generate(40, 5)
    X[:, 0], X[3, 0] = 0.1, np.nan
    model = kind(5).fit(X, y)
    moved = X + np.array([100, 0, 0, 0, 0])
    np.testing.assert_allclose(model.decision_function(moved), model.decision_function(X))


@pytest.mark.parametrize("kind", [DiagonalLDA, ModuleLDA])
@pytest.mark.parametrize("size", [0, -1, 2.5, "10"])
def test_sizes_must_be_counts(kind, size):
    with pytest.raises(InputError, match="whole number"):
        kind(size).fit(*generate(20, 5))
