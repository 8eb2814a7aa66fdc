"""Survival, a number and several classes, through every report."""

import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import genepen_lib as gp
from tests.report.cells import run_cells

SETTINGS = {
    "survival": {"time": "time", "event": "event"},
    "continuous": {"outcome": "continuous"},
    "multiclass": {"classes": ["class 1", "class 2", "class 3"]},
}
LANGUAGE = {
    "survival": ["hazard ratio per SD", "log-rank", "Adjusted for age"],
    "continuous": ["R²"],
    "multiclass": ["Balanced accuracy", "for class 2"],
}
each_outcome = pytest.mark.parametrize("kind", SETTINGS)


def simulated(kind, cohort=0, **settings):
    sizes = {"n_samples": 75, "n_genes": 150, "n_true_genes": 18, "effect": 1.3}
    study = gp.simulate_study(outcome=kind, cohort=cohort, **sizes | settings)
    levels = np.random.default_rng(0).normal(8, 2, study.X.shape[1])
    return replace(study, X=study.X + levels)


def section(kind, cohort=0, gain=1):
    study = simulated(kind, cohort)
    age = np.random.default_rng(cohort).normal(60, 8, len(study.X))
    samples = pd.DataFrame(study.y).assign(age=age)
    return {"expression": gain * study.X, "samples": samples, "covariates": "age", **SETTINGS[kind]}


def data(kind):
    return section(kind) | {"network": simulated(kind).network}


@each_outcome
def test_cross_validation_speaks_the_outcomes_language(kind, tmp_path):
    sizes = {"repeats": 1, "inner_folds": 3, "subsamples": 2, "rewirings": 2, "random_sets": 2}
    names, findings = run_cells(
        "cross_validation", tmp_path, data=data(kind), workers=1, permutations=1, **sizes
    )
    comparison = names["comparison"]
    assert comparison.genes_predict and len(comparison.gene_methods) == 7
    assert comparison.aucs[comparison.gene_methods].mean().min() > 0.6 and len(
        comparison.equal_size
    )
    assert all(phrase in findings for phrase in LANGUAGE[kind]) and "case" not in findings
    assert names["nulls"].auc_interval[0] > comparison.metric.by_chance
    assert names["genes"]["frequency"].max() == 1


@each_outcome
@pytest.mark.parametrize("gain", [1, 2])
def test_validation_on_the_same_and_on_another_scale(kind, gain, tmp_path):
    names, findings = run_cells(
        "validation", tmp_path, data=data(kind), cohort=section(kind, 1, gain)
    )
    validation = names["validation"]
    assert validation.verdict == "confirmed" and validation.prediction.restandardized == (gain > 1)
    assert all(phrase in findings for phrase in LANGUAGE[kind])
    assert validation.genes["same_direction"].mean() > 0.7


@each_outcome
def test_enrichment_finds_the_planted_sets_and_little_in_noise(kind, tmp_path):
    study = simulated(kind)
    gp.write_gmt(gp.simulate.simulate_gene_sets(study, 20), sets := tmp_path / "sets.gmt")
    given = {"data": data(kind), "gene_sets": sets, "second_cohort": section(kind, 1)}
    found = run_cells("enrichment", tmp_path / "report", **given)[0]["result"].findings
    assert found.set_index("kind")["found"][["replication", "enriched sets"]].all()
    false = 0
    for seed in range(10):
        noise = study.with_outcome(study.outcome.permuted(np.random.default_rng(seed)))
        chosen = gp.choose_genes(noise, gp.find_signature(noise))
        false += gp.interpret_genes(noise, chosen, sets).findings["found"].any()
    assert false <= 2


@each_outcome
def test_cohorts_are_left_out(kind, tmp_path):
    cohorts = {name: section(kind, k, 1 + k) for k, name in enumerate("abc")}
    if kind != "multiclass":  # In other units of time, or at another level
        cohorts["c"]["samples"].iloc[:, 0] += 500
    else:
        cohorts["c"]["samples"] = cohorts["c"]["samples"].query("label != 'class 3'")
    given = {"cohorts": cohorts, "network": simulated(kind).network}
    names, findings = run_cells("cohorts", tmp_path, data=given, rewirings=2, workers=1)
    assert findings.startswith("The signature held in the 3") and LANGUAGE[kind][0] in findings
    best = names["meta"].table["p_value"].nsmallest(10).index
    assert best.isin(simulated(kind).true_genes).all()


@each_outcome
def test_a_saved_model_scores_as_the_fitted_one(kind, tmp_path):
    study, new = gp.load_study(**data(kind)), gp.load_study(**section(kind, 1))
    model = gp.fit_method(study, "connected_genepen")
    gp.save_model(model, study, tmp_path / "model.json")
    assert json.loads((tmp_path / "model.json").read_text())["format_version"] == 2
    saved = gp.load_model(tmp_path / "model.json")
    expected = getattr(model, "predict_log_proba", model.predict)(new.X.join(new.covariates))
    np.testing.assert_allclose(saved.predict(new.X, new.covariates).scores, expected, atol=1e-9)
    np.testing.assert_allclose(
        saved.predict(new.X[:1], new.covariates).scores, expected[:1], atol=1e-9
    )
    with pytest.raises(gp.InputError, match="no cases and controls"):
        saved.predict(new.X, new.covariates, case_share=0.5)
    with pytest.raises(gp.InputError, match="this cohort's is binary"):
        gp.validate(saved, gp.demo_study())


def test_samples_of_one_class_are_no_batch_effect():
    signature, new = gp.find_signature(simulated("multiclass")), simulated("multiclass", 1)
    table = signature.predict(new.X[new.y == "class 3"]).table
    assert (table["predicted"] == "class 3").mean() > 0.8
    np.testing.assert_allclose(table.filter(like="probability_").sum(axis=1), 1)
    marked = signature.table.query("planted and not link")
    means = signature.study.X[marked["gene"]].groupby(signature.study.y, observed=True).mean()
    assert np.mean((means - means.median()).abs().idxmax().to_numpy() == marked["class"]) > 0.9


@each_outcome
def test_the_command_runs_and_predicts(kind, workspace):
    study, new = simulated(kind), simulated(kind, 1)
    study.X.to_csv("X.csv"), study.y.to_csv("y.csv"), (2 * new.X).to_csv("new.csv")
    nx.to_pandas_edgelist(study.network.to_networkx()).to_csv("edges.csv", index=False)
    files = {"expression": "X.csv", "samples": "y.csv", "network": "edges.csv"}
    result = workspace.run(json.dumps({"data": files | SETTINGS[kind], "signature": {}}))
    assert result.exit_code == 0, result.output
    predict = (
        "predict",
        workspace.out / "signature/model.json",
        "new.csv",
        "--force",
        "-o",
        "out.csv",
    )
    assert "--like-training" in workspace.command(*predict).stderr
    assert pd.read_csv("out.csv")["predicted"].isna().all()
    workspace.command(*predict, "--like-training")
    assert pd.read_csv("out.csv")["predicted"].notna().all()


def test_noise_gives_a_c_of_a_half_and_seldom_a_significant_log_rank_test():
    c_indices, p_values = [], []
    for seed in range(40):
        study = simulated("survival", signal="none", seed=seed, n_samples=50, n_genes=100)
        comparison = gp.nested_cross_validation(study, ["lasso"], inner_folds=2, n_alphas=10)
        c_indices.append(comparison.summary.loc[0, "c_index"])
        p_values.append(comparison.performance.measures["p_value"]["group_hazard_ratio"])
    assert np.mean(c_indices) == pytest.approx(0.5, abs=0.04)
    assert np.less(p_values, 0.05).sum() <= 3


@each_outcome
def test_the_simulation_grid_runs(kind):
    runs = gp.simulate.run_simulation_grid(
        {"effect": [1.5]}, ["lasso"], replicates=1, n_genes=100, n_true_genes=12, outcome=kind
    )
    assert runs.loc[0, "recall_at_size"] > 0.5 and runs.loc[0, "test_auc"] > 0.7


@pytest.mark.parametrize(
    "analyse",
    [
        gp.compare_module_classifiers,
        lambda study: gp.find_signature(study, "MLDA"),
        lambda study: gp.replicate_mlda({"colon": study}),
        lambda study: gp.replicate_genepen({"parkinson": study}),
    ],
)
def test_the_papers_own_analyses_are_for_two_classes(analyse):
    with pytest.raises(gp.InputError, match="two classes only, and this outcome is survival"):
        analyse(simulated("survival"))
