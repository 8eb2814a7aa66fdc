import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

import genepen_lib as gp
from genepen_lib.cli.predict import predict

STUDY, COHORT = gp.demo_study(), gp.demo_study(cohort=1)


@pytest.fixture(scope="module")
def signature():
    return gp.find_signature(STUDY)


def test_links_join_the_genes_and_are_no_part_of_the_model(signature):
    links = signature.table[signature.table["link"]]
    assert len(links) and set(links["gene"]) == set(signature.links) and not links["weight"].any()
    assert set(signature.genes) == set(signature.model.genes.index)
    assert signature.joined_share >= 0.9
    assert set(gp.choose_genes(STUDY, signature).genes) == set(signature.genes)
    assert signature.graph.nodes[signature.links[0]]["link"]
    assert any(
        f"{len(signature.genes)} genes and" in it.get_text()
        for it in signature.plot().axes[0].texts
    )


@pytest.mark.parametrize("method", ["auto", "genepen", "elastic_net", "dlda"])
def test_a_panel_predicts_from_its_own_genes_alone(method, tmp_path):
    panel = gp.find_signature(STUDY, method, n_genes=10)
    panel.save(tmp_path / "model.json")
    scores = panel.predict(COHORT.X[panel.genes]).table["score"]
    assert len(panel.genes) == 10 and roc_auc_score(COHORT.y, scores) > 0.75
    pd.testing.assert_series_equal(
        gp.load_model(tmp_path / "model.json").predict(COHORT.X).table["score"], scores
    )


def test_without_a_network_it_is_unconstrained():
    found = gp.find_signature(replace(STUDY, network=None), n_genes=15)
    assert found.method == "connected_genepen" and len(found.genes) == 15 and found.links.empty


def test_with_a_cohort_it_uses_the_genes_that_both_measure(signature):
    cohort = COHORT.subset(genes=COHORT.X.columns.drop(signature.genes[:5]))
    assert gp.find_signature(STUDY, cohort=cohort).genes.isin(cohort.X.columns).all()


def test_it_comes_back_from_its_folder(signature, tmp_path):
    signature.save(tmp_path / "model.json")
    signature.save_recipe(tmp_path / "recipe.json")
    again = gp.Signature.from_folder(tmp_path, STUDY)
    pd.testing.assert_frame_equal(again.table, signature.table)
    with pytest.raises(gp.InputError, match="another study"):
        gp.Signature.from_folder(tmp_path, gp.simulate_study(n_genes=100))


@pytest.mark.parametrize("method", ["auto", "genepen"])
def test_the_comparison_and_the_network_test_are_about_it(method):
    found = gp.find_signature(STUDY, method, n_genes=12)
    comparison = gp.nested_cross_validation(STUDY, ["lasso", "genepen"], folds=3, signature=found)
    first = comparison.summary.iloc[0]
    assert (first["method"], first["n_genes"]) == (found.method, 12)
    final = comparison.models[found.method]
    np.testing.assert_allclose(final.coef_[final.coef_ != 0], found.model.genes["weight"])
    nulls = gp.did_network_help(STUDY, signature=found, rewirings=2, random_sets=2, folds=3)
    assert (nulls.method, nulls.n_genes) == (found.method, 12)
    assert nulls.summary.loc["real", "auc"] == pytest.approx(first["auc"], abs=0.03)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "tree"}, "not linear"),
        ({"method": "mlda", "n_genes": 10}, "cannot be held"),
        ({"n_genes": 0}, "n_genes"),
        ({"n_gene": 10}, "Did you mean 'n_genes'"),
    ],
)
def test_what_cannot_be_a_signature_is_refused(arguments, message):
    with pytest.raises(gp.InputError, match=message):
        gp.find_signature(STUDY, **arguments)


def test_hepsin_stays_in_the_prostate_signature(public_data):
    files = {
        it.name.split(".")[0]: it for it in (public_data / "expression/prostate_singh").iterdir()
    }
    study = gp.load_study(**files, case="tumor", network=public_data / "networks/menche2015.tsv.gz")
    found = gp.find_signature(study)
    assert "HPN" in found.genes and found.joined_share >= 0.8
    assert found.table.loc[~found.table["link"], "fdr"].max() < 0.05


def test_a_panel_scores_groups_of_its_own_samples_as_they_are():
    study = gp.simulate_study(n_samples=60, n_genes=600, n_true_genes=10, effect=2, down_share=0)
    shared = np.outer(
        np.random.default_rng(0).normal(size=60), study.X.columns.isin(study.true_genes)
    )
    study = replace(study, X=study.X + shared)
    panel = gp.find_signature(study, n_genes=10)
    for seed in range(40):
        X = study.X.sample(3 + seed % 10, random_state=seed)
        assert panel.predict(X[panel.genes]).table["probability"].notna().all()


def test_the_command_reads_a_panel_either_way_round(tmp_path):
    study = gp.demo_study()
    panel = gp.find_signature(study, n_genes=10)
    panel.save(tmp_path / "model.json")
    for table in study.X[panel.genes], study.X[panel.genes].T:
        table.to_csv(tmp_path / "X.csv")
        result = CliRunner().invoke(predict, [f"{tmp_path}/model.json", f"{tmp_path}/X.csv"])
        scores = pd.read_csv(io.StringIO(result.stdout))["score"]
        np.testing.assert_allclose(scores, panel.predict(study.X).table["score"], atol=1e-5)
