import numpy as np
import pytest
from joblib import parallel_config
from sklearn.model_selection import KFold

import genepen_lib as gp


@pytest.fixture(scope="module")
def study():
    return gp.simulate_study(n_samples=700, n_genes=900, n_true_genes=5, seed=1)


@pytest.fixture(scope="module")
def whole(study):
    grid = gp.LogisticLassoCV().path(study.X, study.y).alphas
    return gp.LogisticLassoCV(alphas=grid).fit(study.X, study.y)


def test_the_grid_ends_once_the_loss_has_turned_and_the_model_is_the_same(study, whole):
    model = gp.LogisticLassoCV().fit(study.X, study.y)
    assert len(model.alphas_) < 0.6 * len(whole.alphas_) == 60
    assert model.path_.n_genes.max() >= 200 and model.path_.dual_gaps.max() <= 1e-8
    assert model.alpha_ == whole.alpha_
    np.testing.assert_allclose(model.coef_, whole.coef_, atol=1e-5)
    larger = model.at_size(300, lambda it: it.fit(study.X, study.y))
    assert larger.selected_genes_.equals(whole.at_size(300, None).selected_genes_)


def test_the_grid_goes_on_in_stages_while_more_genes_help():
    dense = gp.simulate_study(n_samples=900, n_genes=600, n_true_genes=400, effect=0.15, seed=1)
    folds = list(KFold(3, shuffle=True, random_state=0).split(dense.X))
    model = gp.LogisticLassoCV(cv=iter(folds)).fit(dense.X, dense.y)
    direct = gp.LogisticLassoCV(alphas=model.alphas_, cv=folds).fit(dense.X, dense.y)
    assert len(model.selected_genes_) > 250
    np.testing.assert_allclose(model.cv_results_.deviance, direct.cv_results_.deviance, rtol=1e-4)
    capped = gp.LogisticLassoCV(max_genes=220).fit(dense.X, dense.y)
    assert 200 <= capped.path_.n_genes.max() <= 220


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_stages_give_the_same_scores_on_workers_even_with_a_repeated_fold(backend):
    dense = gp.simulate_study(n_samples=900, n_genes=600, n_true_genes=400, effect=0.15, seed=1)
    first, second = KFold(2, shuffle=True, random_state=0).split(dense.X)
    model = gp.LogisticLassoCV(cv=[first, first, second], n_alphas=40)
    alone = model.fit(dense.X, dense.y).cv_results_
    with parallel_config(backend):
        together = model.set_params(n_jobs=2).fit(dense.X, dense.y).cv_results_
    np.testing.assert_allclose(together.deviance, alone.deviance, rtol=1e-4)


def test_the_grid_ends_where_the_classes_separate_and_the_size_stays():
    study = gp.simulate_study(n_samples=1500, n_genes=1000, effect=0.5)
    model = gp.LogisticLassoCV().fit(study.X, study.y)
    direct = gp.LogisticLassoCV(
        alphas=gp.LogisticLasso(standardize=False).path(study.X, study.y).alphas
    )
    direct.fit(study.X, study.y)
    assert 200 < direct.path_.n_genes.max() < 2 * len(direct.selected_genes_)
    assert len(model.alphas_) < 85 and model.alpha_ == direct.alpha_
