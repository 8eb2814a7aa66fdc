import json

import numpy as np
import pytest
from scipy.special import expit

from genepen_lib.models.modules import seed_rules
from genepen_lib.models.modules.baselines import ClassificationTree, LinearSVM, NearestNeighbor
from genepen_lib.stats.seed_modules import SeedSearch
from tests.reference.make_modules import ANSWERS, CLASSIFIER_SHAPES, train_and_test


@pytest.fixture(params=range(len(CLASSIFIER_SHAPES)), ids=map(str, CLASSIFIER_SHAPES))
def case(request):
    answers = json.loads(ANSWERS.read_text())["classifiers"][request.param]
    return *train_and_test(*CLASSIFIER_SHAPES[request.param]), answers


def test_svm_equals_e1071(case, monkeypatch):
    X, y, new, answers = case
    np.testing.assert_array_equal(LinearSVM().fit(X, y).predict(new), np.sign(answers["svm"]) > 0)
    # At the default tolerance, margins depend on the order of the samples in the second decimal.
    monkeypatch.setattr(seed_rules, "E1071_TOLERANCE", 1e-8)
    margins = LinearSVM().fit(X, y).decision_function(new)
    np.testing.assert_allclose(margins, answers["converged_svm"], atol=1e-4)


def test_nearest_neighbor_equals_knn1(case):
    X, y, new, answers = case
    np.testing.assert_array_equal(NearestNeighbor().fit(X, y).predict(new), answers["nearest"])


def test_tree_equals_rpart_up_to_ties_between_genes(case):
    X, y, new, answers = case
    random = np.random.default_rng(0)
    orders = [random.permutation(X.shape[1]) for _ in range(10)]  # The order breaks ties.
    trees = [seed_rules.TreeRule(SeedSearch(X, y), genes) for genes in orders]
    assert min(np.abs(expit(tree.scores(new)) - answers["tree"]).max() for tree in trees) < 1e-8
    labels = ClassificationTree().fit(X, y).predict(new)
    assert np.mean(labels == (np.array(answers["tree"]) > 0.5)) > 0.9


def test_margins_are_not_offered_as_probabilities():
    assert not hasattr(LinearSVM(), "predict_proba")
    assert not hasattr(NearestNeighbor(), "predict_log_proba")
