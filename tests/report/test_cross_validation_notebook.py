"""The cross-validation report's sentences, and the notebook itself."""

from dataclasses import replace

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from sklearn.dummy import DummyClassifier

import genepen_lib as gp
from genepen_lib.cli.main import main
from tests.report.cells import run_cells

story = gp.report.cross_validation


def compare(study, methods, **settings):
    result = gp.nested_cross_validation(study, methods, folds=4, inner_folds=2, **settings)
    genes = gp.gene_table(study, result.models)
    return result, genes, " ".join(story.findings(result, genes))


def test_noise_is_called_no_result_even_when_no_gene_is_selected():
    noise = gp.simulate_study(n_samples=24, n_genes=100, signal="none")
    result, genes, text = compare(noise, ["lasso"], alphas=[10.0])
    assert not result.beats_chance["lasso"] and not result.genes_predict
    assert "did not clearly tell" in text
    assert "leads at best" in text
    assert "only 12 samples" in text
    assert len(story.featured_graphs(result, genes)["Lasso"]) == 0
    assert story.readable_genes(genes).empty
    assert story.readable_equal_size(result).empty
    figures = gp.plot.accuracy_figure(result), gp.plot.size_figure(result)
    for figure in *figures, gp.plot.path_figure(result.along_path):
        figure.canvas.draw()  # Empty tables must draw without a warning.
        plt.close(figure)


def test_genes_get_no_credit_for_what_a_covariate_predicts():
    noise = gp.simulate_study(n_samples=80, n_genes=100, signal="none")
    age = 2 * noise.y + np.random.default_rng(0).normal(size=80)
    result, _, text = compare(replace(noise, covariates=age.to_frame("age")), ["lasso"])
    assert result.beats_chance["lasso"] and not result.beats_covariates["lasso"]
    assert not result.genes_predict
    assert "Every model includes age" in text
    assert "together with the covariates, tells" in text
    assert "not shown to add anything" in text
    assert "leads at best" in text
    assert "all but determine the outcome" in story.notices(result, 4)[0]


@pytest.mark.filterwarnings("ignore::genepen_lib.errors.SeparationWarning")
def test_too_many_covariates_for_the_samples_are_pointed_out():
    study = gp.simulate_study(n_samples=28, n_genes=50, n_true_genes=10)
    numbers = pd.DataFrame(
        np.random.default_rng(0).normal(size=(28, 3)), study.X.index, list("abc")
    )
    few, many = (
        compare(replace(study, covariates=numbers[[*c]]), ["lasso"])[0] for c in ("a", "abc")
    )
    assert story.notices(few, 4) == []
    assert "3 unpenalised weights, too many for 14 samples" in story.notices(many, 4)[0]


def test_genes_that_recur_in_noise_are_not_called_stable():
    noise = gp.simulate_study(n_samples=24, n_genes=60, n_true_genes=10, signal="none")
    result, genes, _ = compare(noise, ["genepen"])
    assert "recur even in pure noise" in " ".join(story.findings(result, genes.assign(frequency=1)))


def test_a_perfect_score_on_few_samples_is_neither_denied_nor_believed():
    study = gp.simulate_study(n_samples=8, n_genes=50, n_true_genes=10, effect=10)
    *_, text = compare(study, ["genepen"])
    assert "seems to tell" in text and "AUC 1.00" in text and "leads at best" in text


def test_a_clear_difference_names_the_better_method_first():
    study = gp.simulate_study(n_samples=60, n_genes=100, n_true_genes=10, effect=1.5)
    result, _, text = compare(study, ["genepen"], classifiers={"Guessing": DummyClassifier()})
    assert result.genes_predict and result.clear_differences["method"].tolist() == ["Guessing"]
    assert "very well" in text
    assert "GenePEN over Guessing" in text
    assert "leads at best" not in text


@pytest.mark.parametrize("methods", [["mlda", "1nn", "DLDA", "lasso"], ["MPCLR", "Tree"]])
def test_the_notebook_takes_any_method(methods, tmp_path, monkeypatch):
    study = gp.simulate_study(n_samples=50, n_genes=80, n_true_genes=8, effect=1.5)
    study = replace(study, covariates=pd.DataFrame({"age": np.arange(50) % 7}, study.X.index))
    notices = []
    monkeypatch.setattr(gp.report.Report, "load", lambda *_: study)
    monkeypatch.setattr(gp.report.Report, "notice", lambda _, text: notices.append(text))
    quick = {"folds": 2, "repeats": 1, "subsamples": 2, "rewirings": 0, "workers": 1}
    names, findings = run_cells(
        "cross_validation", tmp_path, methods=methods, signature={"method": methods[0]}, **quick
    )
    methods = [name.replace("mlda", "MLDA") for name in methods]
    linear = {"MLDA", "DLDA", "lasso", "MPCLR"}.intersection(methods)
    assert {path.stem for path in tmp_path.glob("models/*")} == linear
    assert set(names["genes"]["method"]) == set(methods)
    assert set(names["genes"].dropna(subset="weight")["method"]) == linear
    assert sum("is not linear" in it for it in notices) == len(methods) - len(linear)
    assert sum("expression alone" in it for it in notices) == len({*methods} - {"lasso"})
    assert "together with the covariates" not in findings and "Every model but" in findings


@pytest.fixture(scope="module")
def study_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    study = gp.simulate_study(n_samples=40, n_genes=80, n_true_genes=8, effect=1.5)
    (study.X.T + 8).rename_axis("gene").to_csv(folder / "expression.csv")
    labels = study.y.map({1: "ill", 0: "健康"}).rename("label").rename_axis("sample")
    labels.to_csv(folder / "samples.csv")
    edges = nx.to_pandas_edgelist(study.network.to_networkx(), "gene1", "gene2")
    edges[["gene1", "gene2"]].to_csv(folder / "network.csv", index=False)
    return folder, study


def test_the_notebook_writes_tables_graphs_and_models_that_agree(study_files):
    folder, study = study_files
    data = {name: f"{name}.csv" for name in ("expression", "samples", "network")}
    settings = {"methods": ["genepen", "connected_genepen"], "folds": 2, "repeats": 1}
    settings |= {
        "inner_folds": 2,
        "subsamples": 4,
        "null_genes": 8,
        "rewirings": 2,
        "random_sets": 2,
    }
    parameters = {"data": {**data, "label": "label", "case": "ill"}, "cross_validation": settings}
    (folder / "study.yaml").write_text(yaml.safe_dump(parameters))
    run = CliRunner().invoke(main, ["run", str(folder / "study.yaml"), "-o", str(folder / "out")])
    assert run.exit_code == 0, run.output

    out = folder / "out" / "cross_validation"
    summary = pd.read_csv(out / "tables/summary.csv", index_col="method")
    assert (summary["auc"] > 0.9).all()
    assert {"n_genes", "lcc_share"} <= set(summary)
    genes = pd.read_csv(out / "tables/genes.csv")
    for method in settings["methods"]:
        chosen = set(genes.loc[genes["method"] == method, "gene"])
        assert len(chosen) == summary.loc[method, "final_n_genes"]
        assert len(chosen & set(study.true_genes)) >= 4
        assert set(nx.read_graphml(out / f"networks/{method}.graphml")) == chosen
        saved = (out / f"models/{method}.json").read_text()
        assert all(f'"{gene}"' in saved for gene in chosen)
    chosen = pd.read_csv(out / "tables/path.csv").query("chosen")
    final = summary.loc["genepen", ["final_n_genes", "final_lcc_share"]]
    assert chosen[["n_genes", "lcc_share"]].to_numpy().tolist() == [pytest.approx(final.tolist())]
    assert "<summary>Warning" not in (out / "report.html").read_text()
    assert "tells ill from 健康 very well" in (folder / "out/index.html").read_text()
