from typing import get_args

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import genepen_lib as gp
from genepen_lib.parameter_types import MethodName
from genepen_lib.studies.methods import METHODS, fit_on, make_estimator, with_tuned_settings
from genepen_lib.studies.selections import models_by_size, selected_columns

TRAIN, TEST = np.arange(0, 60, 2), np.arange(1, 60, 2)


@pytest.fixture(scope="module")
def study():
    return gp.simulate_study(n_samples=60, n_genes=200, n_true_genes=10, effect=1.0)


def test_parameter_files_accept_exactly_the_known_methods():
    assert set(get_args(MethodName)) == set(METHODS)


@pytest.mark.parametrize("method", METHODS)
def test_the_tuned_settings_give_the_tuned_model_again(study, method):
    tuned = fit_on(make_estimator(method, study, cv=2, class_weight="balanced"), study)
    again = fit_on(with_tuned_settings(tuned), study)
    assert len(again.cv_results_) == 1
    assert again.coef_ == pytest.approx(tuned.coef_ / tuned.calibration_factor_, abs=2e-3)


def test_stability_selection_does_not_tune_a_subclass_again(study):
    class Strict(gp.LogisticLassoCV):
        def __init__(self):
            super().__init__(rule="1se")

    own = Strict().fit(study.X, study.y)
    plain = gp.LogisticLasso(own.alpha_).fit(study.X, study.y)
    frequencies = gp.stability_selection(study, {"own": own, "plain": plain}, 10)
    assert frequencies["own"].any()
    assert frequencies["own"].equals(frequencies["plain"])


def test_a_method_that_cannot_get_small_is_cut_to_its_largest_weights_and_marked(study):
    model = fit_on(make_estimator("correlation_pen", study, cv=2), study, TRAIN)
    (small,) = models_by_size(model, study, TRAIN, TEST, [5, 201])
    coef = model.path_.coefs[model.path_.n_genes.argmin()]
    assert small.is_cut
    assert set(small.genes) == set(np.argsort(-np.abs(coef * model.gene_scales_))[:5])
    from_five_genes = study.X.to_numpy()[TEST][:, small.genes] @ coef[small.genes]
    assert np.ptp(small.scores - from_five_genes) == pytest.approx(0, abs=1e-10)


def test_a_classifier_on_mixtures_of_genes_uses_them_all(study):
    model = fit_on(make_pipeline(PCA(3), LogisticRegression()), study)
    assert len(selected_columns(model, study.X.columns)) == 200
