from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score

import genepen_lib as gp
from genepen_lib.report.narratives import validation as narrative
from genepen_lib.studies.validation import fit_for_cohort, validate

FIRST, SECOND = gp.demo_study(), gp.demo_study(cohort=1)


@pytest.fixture(scope="module")
def model():
    return fit_for_cohort(FIRST, SECOND, "dlda", n_seeds=20)


def test_the_measures_equal_scikit_learns(model):
    fitted = gp.DiagonalLDA(20).fit(FIRST.X, FIRST.y)
    result = validate(model, SECOND)
    probabilities, row = result.samples["probability"], result.summary.iloc[0]
    assert row["auc"] == pytest.approx(roc_auc_score(SECOND.y, fitted.decision_function(SECOND.X)))
    assert row["auc_low"] < row["auc"] < row["auc_high"]
    assert row["brier"] == pytest.approx(brier_score_loss(SECOND.y, probabilities))
    recalls = recall_score(SECOND.y, probabilities > 0.5, average=None)
    assert [row["specificity"], row["sensitivity"]] == pytest.approx(recalls)
    assert not row["restandardized"]
    assert (result.verdict, result.beats_case_share) == ("confirmed", True)


def test_no_label_bears_on_the_predictions_for_a_restandardised_cohort(model):
    moved = replace(SECOND, X=3 * SECOND.X + 1)
    relabelled = replace(moved, y=pd.Series(np.arange(80) < 10, SECOND.y.index).astype(int))
    first, second = validate(model, moved), validate(model, relabelled)
    pd.testing.assert_frame_equal(*(it.samples.drop(columns="label") for it in (first, second)))
    np.testing.assert_allclose(first.samples["probability"], expit(first.samples["score"]))
    assert first.assumed_case_share == FIRST.y.mean()
    expected = validate(model, moved, case_share=0.1).samples["probability"]
    assert expected.mean() < first.samples["probability"].mean() - 0.1
    assert "another scale" in narrative.notices(first)[0]


def test_repeated_samples_of_a_patient_do_not_narrow_the_interval(model):
    X, y = (pd.concat([part] * 2, ignore_index=True) for part in (SECOND.X, SECOND.y))
    doubled = gp.Study(X, y, groups=pd.Series([*range(80)] * 2))
    once, twice = (validate(model, cohort).summary.iloc[0] for cohort in (SECOND, doubled))
    assert twice["auc_low"] == pytest.approx(once["auc_low"])
    assert twice["sensitivity_low"] == pytest.approx(once["sensitivity_low"])


def test_missing_genes_are_listed_or_avoided(model):
    lacking = replace(SECOND, X=SECOND.X.drop(columns=model.genes.index[:3]))
    result = validate(model, lacking)
    assert set(result.genes.query("not measured").index) == set(model.genes.index[:3])
    assert "3 of the model's 20 genes" in narrative.findings(result)[2]
    assert validate(fit_for_cohort(FIRST, lacking, "dlda"), lacking).genes["measured"].all()


def test_swapped_classes_are_pointed_out(model):
    result = validate(model, replace(SECOND, y=1 - SECOND.y))
    assert result.verdict == "reversed" and not result.beats_case_share
    assert "worse than chance" in narrative.findings(result)[0]


def test_refuses_training_samples(model):
    with pytest.raises(gp.InputError, match="own training set"):
        validate(model, FIRST)
    with pytest.raises(gp.InputError, match="repeats training samples: 'C1S001'"):
        X = pd.concat([FIRST.X[:1], SECOND.X[1:]]).set_axis(SECOND.X.index)
        fit_for_cohort(FIRST, replace(SECOND, X=X), "dlda")


def test_a_class_that_cannot_be_scored_is_refused_with_the_reason(model):
    X = SECOND.X.copy()
    X.loc[SECOND.y == 1, model.genes.index] = np.nan
    with pytest.raises(gp.InputError, match=r"Only one class.*too few of the model's genes"):
        validate(model, replace(SECOND, X=X))


def test_unrelated_labels_confirm_nothing_and_separated_ones_have_no_slope(model):
    unrelated = validate(model, replace(SECOND, y=np.arange(80) % 2))
    assert (unrelated.verdict, unrelated.calibration_verdict) == ("inconclusive", "too_bold")
    separated = validate(model, replace(SECOND, y=unrelated.samples["score"] > 0))
    assert separated.calibration_verdict == "undefined"
