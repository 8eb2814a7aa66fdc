from typing import get_args

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import genepen_lib as gp
from genepen_lib.methods import METHODS
from genepen_lib.parameter_types import MethodName
from genepen_lib.studies.fitting import fit_on, frozen, make_estimator
from genepen_lib.studies.selections import at_size, selected_columns

TRAIN = np.arange(0, 60, 2)


@pytest.fixture(scope="module")
def study():
    return gp.simulate_study(n_samples=60, n_genes=200, n_true_genes=10, effect=1.0)


def test_parameter_files_accept_exactly_the_known_methods():
    assert {name.lower() for name in get_args(MethodName)} == set(map(str.lower, METHODS))


@pytest.mark.parametrize("method", [key for key, it in METHODS.items() if not it.size])
def test_the_tuned_settings_give_the_tuned_model_again(study, method):
    tuned = fit_on(make_estimator(method, study, cv=2, class_weight="balanced"), study)
    again = fit_on(frozen(tuned), study)
    assert len(again.cv_results_) == 1
    assert again.coef_ == pytest.approx(tuned.coef_ / tuned.calibration_factor_, abs=2e-3)


def test_stability_selection_does_not_tune_a_subclass_again(study):
    class Strict(gp.LogisticLassoCV):
        def __init__(self):
            super().__init__(rule="1se")

    own = Strict().fit(study.X, study.y)
    plain = gp.LogisticLasso(own.alpha_, standardize=False).fit(study.X, study.y)
    frequencies = gp.stability_selection(study, {"own": own, "plain": plain}, 10)
    assert frequencies["own"].any()
    assert frequencies["own"].equals(frequencies["plain"])


def test_a_method_that_cannot_get_small_is_cut_to_its_largest_weights_and_marked(study):
    model = fit_on(make_estimator("correlation_pen", study, cv=2, standardize=True), study, TRAIN)
    small = at_size(model, 5, study, TRAIN)
    coef, genes = model.path_.coefs[model.path_.n_genes.argmin()], np.flatnonzero(small.coef_)
    assert small.is_cut_
    assert set(genes) == set(np.argsort(-np.abs(coef * model.gene_scales_))[:5])
    from_five_genes = study.X.to_numpy()[:, genes] @ coef[genes]
    assert np.ptp(small.decision_function(study.X) - from_five_genes) == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("method", ["lasso", "connected_genepen"])
def test_several_classes_are_resized_as_if_fitted_at_that_size(method):
    study = gp.simulate_study(n_samples=700, n_genes=900, outcome="multiclass", n_true_genes=6)
    model, size = gp.fit_method(study, method), 750 if method == "lasso" else 21
    if method == "lasso":  # Each class's path has ended short of its share.
        assert all(it.path_.n_genes.max() < size / 3 for it in model.estimators_.values())
    direct = gp.fit_method(study, method, n_genes=size)
    assert at_size(model, size, study).selected_genes_.equals(direct.selected_genes_)


@pytest.mark.parametrize("outcome", ["binary", "survival", "continuous"])
def test_a_penalty_has_the_same_grid_for_every_outcome(outcome):
    study = gp.simulate_study(n_samples=40, n_genes=100, outcome=outcome)
    sizes = [len(gp.fit_method(study, it).alphas_) for it in ("correlation_pen", "lasso")]
    assert sizes == [6, 100]


def test_a_classifier_on_mixtures_of_genes_uses_them_all(study):
    model = fit_on(make_pipeline(PCA(3), LogisticRegression()), study)
    assert len(selected_columns(model, study.X.columns)) == 200
