from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import genepen_lib as gp
from genepen_lib.stats.calibration import calibration_slope


def cohorts(seed, n_samples=50):
    truth = {"n_genes": 400, "n_true_genes": 20, "effect": 0.8, "case_share": 0.64, "seed": seed}
    return [
        gp.simulate_study(n_samples=n, cohort=i, **truth) for i, n in enumerate((n_samples, 800))
    ]


@pytest.mark.parametrize(
    "make",
    [
        gp.GenePENCV,
        lambda network: gp.LogisticElasticNetCV(max_genes=5, rule="1se"),
        lambda network: gp.ConnectedGenePENCV(network, (10, 25), n_components=1, alphas=3),
        lambda network: gp.GenePEN(network, alpha=100),
        lambda network: gp.ModuleLDA(30),
        lambda network: gp.LinearSVM(20),
    ],
)
def test_saved_probabilities_hold_in_new_samples(make, tmp_path):
    slopes = []
    for study, new in map(cohorts, range(9)):
        model = make(study.network).fit(study.X, study.y)
        record = gp.save_model(model, study, tmp_path / "model.json").record
        weights = pd.Series({gene.name: gene.weight for gene in record.genes})
        scores = (new.X[weights.index] @ weights + record.intercept).to_numpy()
        slopes.append(calibration_slope(new.y.to_numpy(), scores)[0])
        assert np.corrcoef(scores, model.decision_function(new.X))[0, 1] == pytest.approx(1)
        assert expit(scores).mean() == pytest.approx(0.64, abs=0.12)
        assert 0.1 < np.mean(scores > 0) < 0.95
    assert 0.6 < np.median(slopes) < 1.7


def test_the_papers_rule_stays_available():
    study = cohorts(0)[0]
    tuned, as_printed = (
        gp.GenePENCV(study.network, calibrate=calibrate).fit(study.X, study.y)
        for calibrate in (True, False)
    )
    optimum = gp.GenePEN(study.network, tuned.alpha_, standardize=False).fit(study.X, study.y)
    np.testing.assert_allclose(as_printed.coef_, optimum.coef_, atol=1e-4)
    np.testing.assert_allclose(tuned.coef_, as_printed.coef_ * tuned.calibration_factor_)


def test_a_covariate_keeps_its_own_scale_and_cancels_its_effect_on_the_genes():
    frames = []
    for number, study in enumerate(cohorts(1, n_samples=200)):
        rng = np.random.default_rng(number)
        age, drift = rng.normal(study.y), rng.normal(size=len(study.y))
        frames.append((study.X.add(2 * drift, axis="index").assign(age=age, drift=drift), study.y))
    (X, y), (new, truth) = frames
    model = gp.LogisticElasticNetCV(covariates=["age", "drift"], max_genes=8).fit(X, y)
    assert model.calibration_factor_ > 2
    assert model.covariate_coef_["age"] == pytest.approx(1, abs=0.5)
    assert 0.6 < calibration_slope(truth.to_numpy(), model.decision_function(new))[0] < 1.7


def test_too_few_samples_to_calibrate_are_refused(tmp_path):
    study = cohorts(0)[0]
    study = replace(study, y=pd.Series(np.arange(50) < 2, study.y.index).astype(int))
    with pytest.raises(gp.InputError, match="calibrate=False"):
        gp.save_model(gp.DiagonalLDA(5).fit(study.X, study.y), study, tmp_path / "model.json")


def test_the_parkinson_model_calls_its_controls_controls(public_data):
    folder = public_data / "expression" / "parkinson_gse7621"
    study = gp.load_study(
        folder / "expression.tsv.gz",
        folder / "samples.tsv",
        probes=folder / "probes.tsv",
        case="PD",
        network=public_data / "networks" / "string.tsv.gz",
    )
    called = gp.GenePENCV(study.network).fit(study.X, study.y).predict(study.X)
    assert (called == study.y).groupby(study.y).mean().min() > 0.75
