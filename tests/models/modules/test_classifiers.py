import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from genepen_lib.errors import InputError, SeparationWarning
from genepen_lib.models.modules.baselines import DiagonalLDA
from genepen_lib.models.modules.classifiers import (
    ModuleFeatures,
    ModuleLDA,
    ModulePCLogistic,
)
from tests.reference.make_modules import ANSWERS, CLASSIFIER_SHAPES, generate, train_and_test

FORMS = ["full", "shared_correlation"]


def pooled_covariance(X, y):
    return sum(np.cov(X[y == k].T) * ((y == k).sum() - 1) for k in (0, 1)) / (len(y) - 2)


def mean_difference(X, y):
    return X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)


def test_one_module_of_all_genes_is_lda():
    X, y, new = train_and_test(50, 8)
    prior = np.log(y.mean() / (1 - y.mean()))
    lda = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).decision_function(new)
    expected = (lda - prior) * 48 / 50 + prior  # This solver divides by n, the paper by n − 2.
    model = ModuleLDA(modules=[range(8)]).fit(X, y)
    np.testing.assert_allclose(model.decision_function(new), expected)


@pytest.mark.parametrize("covariance", FORMS)
def test_single_gene_modules_are_dlda_at_equal_priors(covariance):
    X, y = generate(40, 15)[0], np.arange(40) % 2
    model = ModuleLDA(modules=[[gene] for gene in range(15)], covariance=covariance).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X), DiagonalLDA().fit(X, y).predict_proba(X))


@given(st.integers(5, 30), st.integers(2, 60), st.booleans())
def test_any_block_takes_the_pseudo_inverse(n_samples, n_genes, duplicate):
    X, y = generate(n_samples, n_genes)
    if duplicate:
        X[:, 1] = X[:, 0]
    inverse = np.linalg.pinv(pooled_covariance(X, y), rtol=1e-12, hermitian=True)
    model = ModuleLDA(modules=[range(n_genes)]).fit(X, y)
    np.testing.assert_allclose(model.coef_[0], inverse @ mean_difference(X, y), rtol=1e-5)


@pytest.mark.parametrize("shape", [(30, 6), (10, 40)])
def test_shared_correlation_is_the_mean_of_the_pairs(shape):
    X, y = generate(*shape)
    covariance = pooled_covariance(X, y)
    scales = np.sqrt(np.outer(*[covariance.diagonal()] * 2))
    off_diagonal = ~np.eye(len(covariance), dtype=bool)
    block = scales * np.where(off_diagonal, (covariance / scales)[off_diagonal].mean(), 1)
    model = ModuleLDA(modules=[range(shape[1])], covariance="shared_correlation").fit(X, y)
    np.testing.assert_allclose(model.coef_[0], np.linalg.solve(block, mean_difference(X, y)))


@pytest.mark.parametrize("covariance", FORMS)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_duplicate_within_a_module_adds_nothing(covariance, sign):
    X, y = generate(30, 1)
    doubled = np.hstack([X, sign * X])
    model = ModuleLDA(n_seeds=1, covariance=covariance).fit(doubled, y)
    assert len(model.selected_genes_) == 2
    np.testing.assert_allclose(
        model.decision_function(doubled), ModuleLDA().fit(X, y).decision_function(X)
    )


def test_a_gene_in_two_modules_counts_twice():
    X, y = generate(30, 3)
    first, second, both = (
        ModuleLDA(modules=modules).fit(X, y).coef_
        for modules in ([[0, 1]], [[1, 2]], [[0, 1], [1, 2]])
    )
    np.testing.assert_allclose(both, first + second)


@pytest.mark.parametrize("case", range(len(CLASSIFIER_SHAPES)))
def test_mpclr_equals_prcomp_and_glm_even_with_a_repeated_module(case):
    X, y, new = train_and_test(*CLASSIFIER_SHAPES[case])
    expected = json.loads(ANSWERS.read_text())["classifiers"][case]["mpclr"]
    model = ModulePCLogistic(modules=[[0, 1], [2, 3, 4], [1, 0]]).fit(X, y)
    np.testing.assert_allclose(model.decision_function(new), expected, atol=1e-6)
    assert not model.separated_


@pytest.mark.parametrize("n_samples", [8, 56])
def test_mpclr_stays_finite_under_separation_and_says_so(n_samples):
    X, y = generate(n_samples, 300)
    with pytest.warns(SeparationWarning):
        model = ModulePCLogistic(n_seeds=50).fit(X, y)
    assert model.separated_ and np.isfinite(model.coef_).all()
    np.testing.assert_array_equal(model.predict(X), y)


def test_mpclr_notices_separation_with_ties_on_the_boundary():
    X, y = np.array([[0.0], [0], [0], [0], [1], [2]]), [0, 0, 1, 1, 1, 1]
    with pytest.warns(SeparationWarning):
        model = ModulePCLogistic().fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], [0.5] * 4 + [1, 1], atol=1e-6)


def test_features_are_first_components_that_rise_with_the_seed():
    X, y, new = train_and_test(20, 200)
    features = ModuleFeatures(n_seeds=4).fit(X, y)
    for column, genes in zip(features.transform(new).T, features.modules_.values(), strict=True):
        pca = PCA(1).fit(X[:, genes])
        expected = pca.transform(new[:, genes])[:, 0] * np.sign(pca.components_[0, 0])
        np.testing.assert_allclose(column, expected)


def test_discriminant_features_add_up_to_mlda():
    X, y = generate(20, 200)
    total = ModuleFeatures(summary="discriminant").fit_transform(X, y).sum(axis=1)
    assert np.ptp(total - ModuleLDA().fit(X, y).decision_function(X)) < 1e-9


def test_features_carry_module_names_through_a_pipeline():
    X, y = generate(40, 30)
    frame = pd.DataFrame(X).add_prefix("G")
    pipeline = make_pipeline(ModuleFeatures(3), LogisticRegression()).set_output(transform="pandas")
    pipeline.fit(frame, y)
    seeds = DiagonalLDA(3).fit(frame, y).selected_genes_
    names = [f"M{rank}_{seed}" for rank, seed in enumerate(seeds, start=1)]
    assert pipeline[-1].feature_names_in_.tolist() == names


def test_a_network_is_matched_by_name():
    X, y = generate(40, 5)
    X[:, 0] += 5 * y
    frame = pd.DataFrame(X, columns=list("ABCDE"))
    network = nx.Graph([("E", "B"), ("D", "A"), ("Z", "B")])
    model = ModuleLDA(1, similarity="network_overlap", network=network).fit(frame, y)
    assert model.modules_ == {"M1_A": ["A", "D"]}


def test_given_modules_are_cut_to_the_columns():
    X, y = generate(20, 3)
    given_modules = {"first": {"C", "A", "Z"}, "absent": {"Z"}}
    model = ModuleLDA(modules=given_modules).fit(pd.DataFrame(X, columns=list("ABC")), y)
    assert model.modules_ == {"first": ["A", "C"]}


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ModuleLDA(statistic="SAM"), "statistic cannot be"),
        (ModuleLDA(covariance="ful"), "Did you mean 'full'"),
        (ModuleLDA(similarity="tom"), "similarity cannot be"),
        (ModuleLDA(similarity="network_overlap"), "needs a network"),
        (ModuleLDA(network=nx.path_graph(5)), "needs a network"),
        (ModuleLDA(modules=[["TP53"]]), "No gene of the modules"),
        (ModuleLDA(modules=["TP53", "EGFR"]), "list of genes"),
        (ModuleFeatures(summary="mean"), "summary cannot be"),
    ],
)
def test_bad_settings_are_named(model, message):
    with pytest.raises(InputError, match=message):
        model.fit(*generate(20, 5))
