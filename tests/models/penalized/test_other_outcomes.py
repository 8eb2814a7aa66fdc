import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import genepen_lib as gp
from genepen_lib.stats.hazards import hazard_ratios
from genepen_lib.stats.metrics import ACCURACIES
from tests.reference.outcomes import make_input

R = json.loads((Path(__file__).parents[2] / "reference" / "outcomes.json").read_text())
GIVEN = make_input()
X = pd.DataFrame(GIVEN["X"][:, :30]).add_prefix("G")
SURVIVAL = pd.DataFrame({"time": GIVEN["time"], "event": GIVEN["event"]})


def simulated(outcome, **settings):
    sizes = {"n_samples": 120, "n_genes": 200, "n_true_genes": 18, "effect": 0.9}
    return gp.simulate_study(outcome=outcome, **sizes | settings)


@pytest.mark.parametrize(
    "answer", R["paths"], ids=lambda a: "{family}-{l1_ratio}-{extra}".format(**a)
)
def test_lasso_and_elastic_net_equal_glmnet(answer):
    extra, is_cox = answer["extra"], answer["family"] == "cox"
    assert SURVIVAL.query("event == 1")["time"].duplicated().sum() > 15
    covariates = ["age", "batch"] if extra in ("covariates", "both") else []
    model = (gp.PenalizedCox if is_cox else gp.PenalizedRegressor)(
        "elastic_net",
        l1_ratio=answer["l1_ratio"],
        covariates=covariates,
        standardize=extra != "raw",
        tol=1e-11,
    )
    path = model.path(
        X.assign(**{name: GIVEN[name] for name in covariates}),
        SURVIVAL if is_cox else GIVEN["value"],
        GIVEN["weights"] if extra in ("weights", "both") else None,
        n_alphas=4,
        alpha_min_ratio=0.05,
    )
    np.testing.assert_allclose(path.alphas, answer["alphas"], rtol=1e-6)
    np.testing.assert_allclose(np.c_[path.coefs, path.covariate_coefs], answer["coefs"], atol=2e-5)
    if not is_cox:
        np.testing.assert_allclose(path.intercepts, answer["intercepts"], atol=2e-4)


def test_batches_are_the_strata_of_coxph():
    model = gp.PenalizedCox(alpha=1e-10, covariates=["age"])
    model.fit(X.iloc[:, :3].assign(age=GIVEN["age"]), SURVIVAL, batch=GIVEN["batch"])
    np.testing.assert_allclose([*model.coef_, *model.covariate_coef_], R["stratified"], atol=1e-5)


def test_each_genes_effect_equals_coxph_and_limma():
    effects, variances = hazard_ratios(X, gp.Outcome.of(SURVIVAL), None, None)
    np.testing.assert_allclose([effects, variances**0.5], R["by_gene"], atol=1e-5)
    np.testing.assert_allclose(gp.differential_expression(X, SURVIVAL)["log_hazard_ratio"], effects)
    slopes = gp.differential_expression(X, GIVEN["value"], pd.DataFrame({"age": GIVEN["age"]}))
    np.testing.assert_allclose(
        slopes[["slope", "p_value"]].T, [R["slopes"], R["slope_p_values"]], 1e-6
    )


def test_the_survival_measures_equal_those_of_r():
    score = np.round(X["G0"] - X["G0"].median() + 0.3).to_numpy()
    outcome, c_index = gp.Outcome.of(SURVIVAL), ACCURACIES["survival"].score
    within = gp.Outcome.of(SURVIVAL, strata=GIVEN["batch"])
    assert c_index(outcome, score)[0] == pytest.approx(R["c_index"])
    assert c_index(within, score, GIVEN["weights"])[0] == pytest.approx(R["c_within"])
    performance = gp.Performance(outcome, score, score, pd.DataFrame({"age": GIVEN["age"]}))
    for name in "hazard_ratio", "adjusted_hazard_ratio":
        np.testing.assert_allclose(performance.measures.loc[name], R[name], rtol=1e-5)
    assert performance.measures["p_value"]["group_hazard_ratio"] == pytest.approx(R["log_rank"])
    curve = performance.survival_curves.query("group == 'higher risk' and time > 0")
    np.testing.assert_allclose(curve[list(R["curve"])].T, list(R["curve"].values()), atol=1e-9)


@pytest.mark.filterwarnings("ignore::genepen_lib.errors.FewerFoldsWarning")
@parametrize_with_checks([gp.PenalizedRegressor(), gp.PenalizedRegressorCV(n_alphas=8, cv=3)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_cox_takes_the_usual_forms_of_y_and_works_in_scikit_learn():
    model = gp.PenalizedCox(alpha=0.1)
    records = SURVIVAL.astype({"event": bool})[["event", "time"]].set_axis(["dead", "days"], axis=1)
    for y in SURVIVAL.iloc[:, ::-1], SURVIVAL.to_numpy(), records.to_records(index=False):
        np.testing.assert_array_equal(clone(model).fit(X, y).coef_, model.fit(X, SURVIVAL).coef_)
    assert cross_val_score(model, X, SURVIVAL).mean() > 0.6


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (gp.PenalizedCox(), SURVIVAL.assign(event=SURVIVAL["event"] + 1), "1/2 coding"),
        (gp.PenalizedCox(), SURVIVAL.assign(time=SURVIVAL["time"] - 2), "negative"),
        (gp.PenalizedCox(), SURVIVAL.assign(event=0), "too few events"),
        (gp.PenalizedCox(), SURVIVAL["time"], "columns time and event"),
        (gp.PenalizedCox("genepen"), SURVIVAL, "needs a `network`"),
        (gp.PenalizedRegressorCV("laso"), GIVEN["value"], "Did you mean 'lasso'"),
        (gp.PenalizedRegressor(), np.ones(50), "one value"),
    ],
)
def test_bad_input_is_named(model, y, message):
    with pytest.raises(gp.InputError, match=message):
        model.fit(X, y)


@pytest.mark.parametrize("method", ["elastic_net", "genepen", "connected_genepen"])
def test_the_units_of_y_change_no_gene(method):
    study = simulated("continuous")
    years = gp.fit_method(study, method)
    days = gp.fit_method(gp.Study(study.X, 365 * study.y + 1e4, study.network), method)
    np.testing.assert_allclose(days.coef_ / 365, years.coef_, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("method", ["lasso", "connected_genepen"])
def test_tuned_models_are_calibrated_in_new_samples(method):
    def scores(outcome, seed=0):
        new = simulated(outcome, n_samples=1500, cohort=1, seed=seed)
        return gp.fit_method(simulated(outcome, seed=seed), method), new

    model, new = scores("continuous")
    assert np.polyfit(model.predict(new.X), new.y, 1)[0] == pytest.approx(1, abs=0.25)
    assert model.score(new.X, new.y) > 0.55
    slopes = [
        gp.PenalizedCox(alpha=1e-9).fit(model.predict(new.X)[:, None], new.y).coef_[0]
        for model, new in (scores("survival", seed) for seed in range(9))
    ]
    assert np.median(slopes) == pytest.approx(1, abs=0.35)
    model, new = scores("multiclass")
    probabilities = model.predict_proba(new.X)
    assert probabilities.max(axis=1).mean() == pytest.approx(model.score(new.X, new.y), abs=0.08)
    assert log_loss(new.y, probabilities) < 0.7


@pytest.mark.parametrize("method", ["lasso", "connected_genepen"])
def test_several_classes_share_one_number_of_genes(method):
    study = simulated("multiclass", n_classes=4)
    assert len(gp.fit_method(study, method, n_genes=10).selected_genes_) == 10
    assert len(gp.fit_method(study, method, max_genes=9).selected_genes_) <= 9
