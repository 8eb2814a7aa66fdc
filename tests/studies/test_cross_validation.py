from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import genepen_lib as gp
from genepen_lib import FewerFoldsWarning
from genepen_lib.methods import METHODS
from genepen_lib.models.resampling import Resampling
from genepen_lib.studies import cross_validation as nested
from genepen_lib.studies import fitting as methods
from genepen_lib.studies.cross_validation import nested_cross_validation

QUICK = {"folds": 3, "inner_folds": 2}


@pytest.fixture(autouse=True)
def few_sizes(monkeypatch):
    monkeypatch.setattr(nested, "SIZES", (5, 10))


@pytest.fixture(scope="module")
def study():
    """Some signal, missing values, and a numeric and a categorical covariate."""
    study = gp.simulate_study(n_samples=36, n_genes=120, n_true_genes=10, effect=1.0)
    rng = np.random.default_rng(0)
    covariates = {"age": rng.normal(60, 8, 36), "sex": rng.choice(["f", "m"], 36)}
    return replace(
        study,
        X=study.X.mask(rng.random(study.X.shape) < 0.1),
        covariates=pd.DataFrame(covariates, index=study.X.index),
    )


def top_genes(k=10):
    return make_pipeline(SelectKBest(k=k), LogisticRegression())


def mean_auc_on_noise(names, n_studies):
    studies = [
        gp.simulate_study(n_samples=40, n_genes=300, signal="none", seed=s)
        for s in range(n_studies)
    ]
    return pd.concat(nested_cross_validation(s, names, **QUICK).aucs for s in studies).mean()


def test_auc_on_pure_noise_is_one_half():
    # One study's AUC has a standard deviation of about 0.11, so the mean of 12 has 0.032.
    aucs = mean_auc_on_noise(["genepen", "connected_genepen", "elastic_net"], 12)
    assert aucs.to_numpy() == pytest.approx(0.5, abs=0.1)


def test_the_noise_check_catches_genes_chosen_on_all_samples(monkeypatch):
    def fit_after_filtering(estimator, study, rows=methods.ALL_ROWS):
        kept = SelectKBest(k=10).fit(study.X, study.y).get_support()
        return methods.fit_on(estimator, replace(study, X=study.X * kept), rows)

    monkeypatch.setattr(nested, "fit_on", fit_after_filtering)
    assert mean_auc_on_noise(["genepen"], 3)["genepen"] > 0.7


def methods_moved_by_held_out_samples(study, names, monkeypatch):
    """Change all but one held-out sample, and every held-out label; see whose fit notices."""
    splits = Resampling.of(study.outcome, 3).splits
    test = splits[0][1]
    X, y, covariates = study.X.copy(), study.y.copy(), study.covariates.copy()
    X.iloc[test[1:]] = np.random.default_rng(1).normal(3, 5, (len(test) - 1, X.shape[1]))
    covariates.iloc[test[1:]] = 20.0, "other"
    y.iloc[test] = 1 - y.iloc[test]
    before, after = (
        nested_cross_validation(
            version, names, {"own": top_genes()}, **QUICK | {"folds": splits}
        ).results
        for version in (study, replace(study, X=X, y=y, covariates=covariates))
    )

    def outcome(fit):
        return [(list(m.genes), m.scores[0].round(10)) for m in (fit, *fit.by_size.values())]

    return {name for name in before if outcome(before[name][0]) != outcome(after[name][0])}


@pytest.mark.filterwarnings("ignore::genepen_lib.SeparationWarning")
def test_nothing_is_fitted_outside_the_training_fold(study, monkeypatch):
    assert methods_moved_by_held_out_samples(study, list(METHODS), monkeypatch) == set()


@pytest.mark.parametrize("leak", [lambda X: X.fillna(X.mean()), lambda X: X / X.std()])
def test_that_check_catches_a_mean_or_scale_taken_from_all_samples(study, monkeypatch, leak):
    def leaky_fit(estimator, study, rows=methods.ALL_ROWS):
        return methods.fit_on(estimator, replace(study, X=leak(study.X)), rows)

    monkeypatch.setattr(nested, "fit_on", leaky_fit)
    assert methods_moved_by_held_out_samples(study, ["genepen"], monkeypatch) == {"genepen", "own"}


def test_a_patients_samples_never_predict_each_other():
    noise = gp.simulate_study(n_samples=30, n_genes=200, signal="none")
    rows, names = np.repeat(np.arange(30), 3), pd.RangeIndex(90)
    triplicates = replace(
        noise, X=noise.X.iloc[rows].set_axis(names), y=noise.y.iloc[rows].set_axis(names)
    )
    assert nested_cross_validation(triplicates, ["lasso"], **QUICK).aucs["lasso"].mean() < 0.7

    grouped = nested_cross_validation(
        replace(triplicates, groups=pd.Series(rows)), ["lasso"], **QUICK
    )
    assert all(set(rows[train]).isdisjoint(rows[test]) for train, test in grouped.resampling.splits)
    assert grouped.aucs["lasso"].mean() < 0.7
    assert grouped.models["lasso"].cv_results_["auc"].max() < 0.85, (
        "the inner folds are grouped too"
    )


def test_any_classifier_joins_and_scores_as_in_scikit_learn(study):
    study = replace(study, X=study.X.fillna(0), covariates=None)
    result = nested_cross_validation(study, [], {"top 7": top_genes(7)}, repeats=2, **QUICK)
    expected = cross_val_score(
        top_genes(7), study.X, study.y, cv=result.resampling.splits, scoring="roc_auc"
    )
    assert result.aucs["top 7"].to_numpy() == pytest.approx(expected)
    assert result.summary.loc[0, ["n_genes", "final_n_genes"]].tolist() == [7, 7]
    assert result.differences.empty and result.equal_size.empty


def test_results_do_not_depend_on_the_workers(study):
    def run(n_jobs):
        unseeded = {"forest": RandomForestClassifier(5)}
        names = ["genepen", "connected_genepen"]
        with parallel_config(backend="threading"):
            return nested_cross_validation(study, names, unseeded, n_jobs=n_jobs, **QUICK)

    one, three = run(1), run(3)
    for table in ("predictions", "summary", "by_size"):
        pd.testing.assert_frame_equal(getattr(one, table), getattr(three, table), check_exact=True)


def test_tables_agree_with_the_predictions_and_the_graph(study):
    import networkx as nx

    result = nested_cross_validation(study, ["genepen", "lasso"], repeats=2, equal_genes=7, **QUICK)
    by_fold = result.predictions.groupby(["method", "repeat", "fold"])[["is_case", "score"]]
    aucs = (
        by_fold.apply(lambda fold: roc_auc_score(fold["is_case"], fold["score"]))
        .groupby("method")
        .mean()
    )
    summary = result.summary.set_index("method")
    assert summary["auc"].to_dict() == pytest.approx(aucs.to_dict())
    assert np.trapezoid(result.roc["lasso"], result.roc.index) == pytest.approx(
        aucs["lasso"], abs=0.01
    )
    pair = result.differences.iloc[0]
    assert (pair["method"], pair["reference"]) == ("lasso", "genepen")
    assert pair["auc_difference"] == pytest.approx(aucs["lasso"] - aucs["genepen"])

    chosen = study.network.to_networkx().subgraph(result.models["genepen"].selected_genes_)
    largest = max(map(len, nx.connected_components(chosen)))
    assert summary.loc["genepen", "final_lcc_share"] == pytest.approx(largest / len(chosen))
    assert result.equal_size["n_genes"].tolist() == [7, 7]


def test_the_baseline_sees_covariates_and_no_genes(study):
    age = 60 + 10 * study.y + np.random.default_rng(0).normal(0, 7, len(study.y))
    result = nested_cross_validation(
        replace(study, covariates=age.to_frame("age")), [], {"own": top_genes()}, **QUICK
    )
    expected = [
        roc_auc_score(study.y.iloc[test], age.iloc[test]) for _, test in result.resampling.splits
    ]
    assert result.aucs["covariates_only"].tolist() == pytest.approx(expected)
    assert result.summary.set_index("method").loc["covariates_only", "n_genes"] == 0


def test_without_a_network_the_other_methods_still_run(study):
    plain = replace(study, network=None, covariates=None)
    summary = nested_cross_validation(plain, **QUICK).summary
    assert summary["method"].tolist() == [
        "connected_genepen",
        "elastic_net",
        "lasso",
        "correlation_pen",
    ]
    assert summary["lcc_share"].isna().all()
    with pytest.raises(gp.InputError, match="needs a network"):
        nested_cross_validation(plain, ["genepen"])


def test_a_tiny_class_gets_fewer_folds_or_a_refusal(study):
    def with_cases(count):
        rows = [*np.flatnonzero(study.y == 1)[:count], *np.flatnonzero(study.y == 0)]
        return replace(study, X=study.X.iloc[rows], y=study.y.iloc[rows], covariates=None)

    with pytest.warns(FewerFoldsWarning, match="3 folds"):
        result = nested_cross_validation(with_cases(3), ["genepen", "connected_genepen"])
    assert result.summary[["auc", "auc_low", "auc_high"]].notna().all(axis=None)
    with pytest.raises(gp.InputError, match="2 samples in the smaller class"):
        nested_cross_validation(with_cases(2))


def test_a_misspelt_method_is_refused_with_the_nearest_name(study):
    with pytest.raises(gp.InputError, match="Did you mean 'lasso'"):
        nested_cross_validation(study, ["laso"])


def test_a_default_method_that_cannot_meet_the_cap_is_left_out_and_a_named_one_refused(study):
    plain = replace(study, network=None)
    result = nested_cross_validation(plain, max_genes=5, **QUICK)
    assert result.gene_methods == ["connected_genepen", "elastic_net", "lasso"]
    assert "max_genes=5" in result.left_out["correlation_pen"]
    assert result.folds["n_genes"].max() <= 5
    with pytest.raises(gp.InputError, match="max_genes=5"):
        nested_cross_validation(plain, ["lasso", "correlation_pen"], max_genes=5, **QUICK)


def test_correlation_pen_runs_on_a_large_study_only_when_named(study, monkeypatch):
    monkeypatch.setattr(nested, "MOST_CORRELATION_WORK", 36**2 * 120 - 1)
    plain = replace(study, network=None, covariates=None)
    result = nested_cross_validation(plain, **QUICK)
    assert result.gene_methods == ["connected_genepen", "elastic_net", "lasso"]
    assert "name it in methods" in result.left_out["correlation_pen"]
    assert nested_cross_validation(plain, ["correlation_pen"], **QUICK).left_out == {}
