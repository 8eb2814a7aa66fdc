from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.neighbors import KNeighborsClassifier

import genepen_lib as gp
from genepen_lib.data.samples.batches import without_batches


def batched(case_shares, shift=3.0, **truth):
    """A study whose batches differ in every gene's level, and in their share of cases."""
    study = gp.simulate_study(n_samples=120, n_genes=300, n_true_genes=15, **truth)
    rng, shares = np.random.default_rng(0), np.array(case_shares)
    batch = [
        rng.choice(len(shares), p=(p := shares if y else 1 - shares) / p.sum()) for y in study.y
    ]
    levels = rng.normal(0, shift, (len(shares), 300))
    return replace(study, X=study.X + levels[batch], batch=pd.Series(batch, study.y.index))


def aucs(study):
    methods, own = ["genepen", "connected_genepen"], {"knn": KNeighborsClassifier(15)}
    return gp.nested_cross_validation(study, methods, own, inner_folds=3).summary["auc"]


@pytest.mark.parametrize("case_shares", [(0.15, 0.85), (0, 0.5, 1)])
def test_genes_get_no_credit_for_what_the_batch_predicts(case_shares):
    study = batched(case_shares, signal="none")
    assert aucs(replace(study, batch=None)).min() > 0.75
    assert aucs(study).mean() == pytest.approx(0.5, abs=0.1)
    errors = gp.compare_module_classifiers(study, [5], ["t"], 5, 1).summary["error"]
    assert errors.mean() > 0.42
    assert gp.did_network_help(study, 15, rewirings=2, random_sets=0).verdict == "no_signal"


def test_batch_effects_of_any_size_change_no_result():
    small, large = (batched((0.3, 0.5, 0.7), shift, effect=0.9) for shift in (0, 5))
    comparisons = [gp.nested_cross_validation(study, ["lasso"]) for study in (small, large)]
    pd.testing.assert_frame_equal(*(it.summary for it in comparisons))
    assert comparisons[1].summary["auc"][0] > 0.85
    genes = gp.gene_table(large, comparisons[1].models)
    assert (genes.loc[genes["planted"], "fdr"] < 0.05).mean() > 0.8


def test_a_batch_of_one_class_does_not_move_the_intercept():
    study = batched((0.5, 0.5, 1), effect=0.9)
    model = gp.LogisticLasso(0.05).fit(study.X, study.y, batch=study.batch)
    scores = model.decision_function(without_batches(study.X, study.batch))
    mixed = study.batch < 2
    assert expit(scores[mixed]).mean() == pytest.approx(study.y[mixed].mean(), abs=0.03)


def test_a_batch_that_is_the_class_leaves_no_gene():
    study = batched((0, 1))
    with pytest.warns(gp.SeparationWarning, match="batches"):
        model = gp.GenePENCV(study.network).fit(study.X, study.y, batch=study.batch)
    assert model.selected_genes_.empty


def test_a_saved_model_needs_no_batch_and_notices_a_shifted_one(tmp_path):
    study = batched((0.4, 0.6), effect=0.9)
    model = gp.ModuleLDA(5).fit(study.X, study.y, batch=study.batch)
    saved = gp.save_model(model, study, tmp_path / "model.json")
    assert not saved.predict(without_batches(study.X, study.batch)).restandardized
    assert saved.predict(study.X[study.batch == 0]).restandardized
