"""What a researcher does with our objects in a notebook."""

import re
import sys
import time
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter

import genepen_lib as gp
from genepen_lib.parallel import run_tasks

KINDS = ["binary", "survival", "continuous", "multiclass"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def simulated(kind="binary"):
    study = gp.simulate_study(outcome=kind, n_samples=60, n_genes=90, n_true_genes=9, effect=1.5)
    rng = np.random.default_rng(0)
    covariates = {"age": rng.normal(60, 8, 60), "sex": rng.choice(["F", "M"], 60)}
    return replace(study, X=study.X + 8, covariates=pd.DataFrame(covariates, study.X.index))


def shown(thing):
    return DisplayFormatter().format(thing)[0]


@pytest.mark.parametrize("kind", KINDS)
def test_each_object_has_a_short_summary_and_a_figure(kind):
    study = simulated(kind)
    model, signature = gp.fit_method(study, "genepen"), gp.find_signature(study)
    comparison = gp.nested_cross_validation(study, ["lasso"], folds=3, repeats=1)
    expected = [
        (study, "60 samples and 90 genes"),
        (model, f"with {len(model.selected_genes_)} genes"),
        (getattr(model, "estimators_", [model])[0].path_, "values of α"),
        (signature, signature.genes[0]),
        (signature.model, "Saved"),
        (comparison, "Lasso"),
    ]
    for thing, words in expected:
        forms = shown(thing)
        assert words in forms["text/html"] and len(forms["text/plain"]) < 400
        assert len(re.sub(r"<.*?>|\s+", " ", forms["text/html"]).split()) < 200
        figure = thing.plot()
        figure.draw_without_rendering()
        assert figure.axes[0].has_data()


def test_a_summary_keeps_names_as_text():
    study = simulated()
    study = replace(study, X=study.X.add_prefix("<img>"), network=None, case="<img>")
    for thing in study, gp.fit_method(study, "lasso"), gp.find_signature(study):
        assert "&lt;img&gt;" in (page := shown(thing)["text/html"]) and "<img" not in page


def test_an_unfitted_model_shows_its_settings_and_cannot_be_drawn():
    assert "l1_ratio" in shown(gp.LogisticElasticNet(l1_ratio=0.3))["text/html"]
    with pytest.raises(ValueError, match="not fitted"):
        gp.LogisticLasso().plot()


def test_a_figure_that_is_a_cells_result_is_not_shown_again():
    figure = simulated().plot()
    assert plt.fignum_exists(figure.number)
    shown(figure)
    assert not plt.fignum_exists(figure.number)


def test_weights_are_a_series_by_gene():
    study = simulated()
    model = gp.fit_method(study, "lasso")
    weights = pd.Series(model.coef_[0], study.X.columns)
    assert model.weights_.to_dict() == weights[weights != 0].to_dict()
    assert model.weights_.abs().is_monotonic_decreasing
    signature = gp.find_signature(study)
    table = signature.table[~signature.table["link"]]
    assert signature.weights.to_dict() == table.set_index("gene")["weight"].to_dict()
    several = gp.fit_method(simulated("multiclass"), "lasso")
    assert several.weights_["class 2"].sum() == pytest.approx(several.coef_[1].sum())


@pytest.mark.parametrize("method", ["genepen", "connected_genepen", "lasso", "MLDA", "1NN", "DQDA"])
def test_one_model_gives_its_table_and_subnetwork_and_predicts_from_its_own_genes(method):
    study = simulated()
    model = gp.fit_method(study, method)
    genes, table = model.selected_genes_, gp.gene_table(study, model)
    assert set(table.loc[~table["link"], "gene"]) == set(genes)
    assert set(genes) <= {text.get_text() for text in gp.plot_subnetwork(model).texts}
    assert model.plot().axes

    covariates = study.covariates if getattr(model, "covariates", None) else study.X[[]]
    whole, panel = study.X.join(covariates), covariates.join(study.X[genes[::-1]]).assign(id="a")
    np.testing.assert_allclose(model.decision_function(panel), model.decision_function(whole))
    with pytest.raises(gp.InputError, match=f"lacks columns .* '{genes[0]}'"):
        model.predict(panel.drop(columns=genes[0]))


def test_a_models_subnetwork_has_its_networks_edges():
    study = simulated()
    model = gp.ConnectedGenePEN(study.network, 12).fit(study.X, study.y)
    own = study.network.restrict([*model.selected_genes_, *model.link_genes_])
    assert len(gp.plot_subnetwork(model).collections[0].get_segments()) == own.n_edges > 0


def test_columns_that_are_only_numbered_are_not_taken_for_names():
    study = simulated()
    X = pd.DataFrame(study.X.to_numpy())
    model = gp.LogisticLasso(0.3).fit(X, study.y.to_numpy())
    with pytest.raises(ValueError, match="features"):
        model.predict(pd.DataFrame(X.to_numpy()[:, 1:]))


def test_a_path_needs_the_genes_of_all_its_steps():
    study = simulated()
    path = gp.lasso_path(study.X, study.y, max_genes=5)
    used = study.X.columns[path.coefs.any(axis=0)]
    assert (path.decision_function(study.X[used]) == path.decision_function(study.X)).all()
    with pytest.raises(gp.InputError, match="lacks"):
        path.decision_function(study.X[used[1:]])


@pytest.mark.parametrize("kind", KINDS)
def test_the_equation_gives_the_models_predictions(kind):
    study = simulated(kind)
    signature = gp.find_signature(study)
    terms = study.X.join(pd.get_dummies(study.covariates, prefix_sep="=", dtype=float))
    scores = []
    for line in signature.model.equations:
        intercept, *products = line.replace("−", "-").partition(" = ")[2].split(" ")
        parts = (product.split("\xa0") for product in products)
        scores.append(float(intercept) + sum(float(s + w) * terms[n] for s, w, _, n in parts))
    predicted = signature.predict(study.X[signature.genes], study.covariates).table
    if kind == "multiclass":
        odds = 1 / (1 + np.exp(-np.transpose(scores)))
        expected = odds / odds.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(predicted.filter(like="probability"), expected, atol=2e-3)
    else:
        np.testing.assert_allclose(predicted["score"], scores[0], atol=1e-3 * scores[0].std())


@pytest.mark.parametrize("kind", KINDS)
def test_the_signatures_figures_show_each_gene(kind):
    signature = gp.find_signature(simulated(kind), n_genes=7)
    ax = gp.plot.signature_heat_map(signature)
    assert ax.images[0].get_array().shape == (7, 60)
    assert {it.get_text() for it in ax.get_yticklabels()} >= set(signature.genes)
    panels = gp.plot.genes_by_outcome_figure(signature).axes
    assert [it.get_title("left") for it in panels] == list(signature.genes)


def test_fold_changes_of_combined_cohorts_are_on_the_log_scale():
    parts = {
        str(n): gp.simulate_study(cohort=n, n_samples=100, n_genes=80, effect=1.5) for n in (0, 1)
    }
    parts = {name: replace(it, X=0.2 * it.X) for name, it in parts.items()}
    table = gp.find_signature(gp.combine(parts)).table.set_index("gene").head(5)
    own = [gp.differential_expression(it.X, it.y)["log_fold_change"] for it in parts.values()]
    np.testing.assert_allclose(table["log_fold_change"], (sum(own) / 2)[table.index], rtol=0.05)


def test_progress_counts_items_and_is_no_error_in_jupyter(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    assert len(run_tasks(lambda _: time.sleep(0.03), range(25), "Nets", per_task=10)) == 25
    printed = capsys.readouterr()
    assert "25/25" in printed.out and not printed.err
