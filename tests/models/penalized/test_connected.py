import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.estimator_checks import parametrize_with_checks

import genepen_lib as gp
from genepen_lib.errors import SeparationWarning

CHAIN = gp.as_network(
    nx.path_graph(40)
)  # Numbered genes match an array's columns, however many there are.


def simulated(**settings):
    defaults = {"n_genes": 800, "n_true_genes": 25, "effect": 0.7, "signal": "away_from_hubs"}
    return gp.simulate_study(**defaults | settings)


def joined_share(network, model, n_components=1):
    graph = network.restrict([*model.selected_genes_, *model.link_genes_]).to_networkx()
    sizes = sorted(model.selected_genes_.isin(it).sum() for it in nx.connected_components(graph))
    return sum(sizes[-n_components:]) / len(model.selected_genes_)


@pytest.fixture(scope="module")
def study():
    return simulated()


@pytest.mark.filterwarnings("ignore::genepen_lib.errors.FewerFoldsWarning")
@parametrize_with_checks(
    [
        gp.ConnectedGenePEN(CHAIN),
        gp.ConnectedGenePENCV(CHAIN, 50, n_components=1, alphas=(1, 0.1), cv=3),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_genes", [1, 2, 25, 120])
@pytest.mark.parametrize("n_components", [1, 3])
def test_size_and_components_are_as_asked(study, n_genes, n_components):
    model = gp.ConnectedGenePEN(study.network, n_genes, n_components=n_components)
    model.fit(study.X, study.y)
    assert len(model.selected_genes_) == n_genes
    assert len(model.link_genes_) <= n_genes // 2
    assert joined_share(study.network, model, n_components) >= (0.8 if n_genes > 2 else 0.5)
    assert model.genes_[model.coef_[0] != 0].equals(model.selected_genes_)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"signal": "near_hubs"},
        {"coexpression": 0.6},
        {"missing_edges": 0.2, "false_edges": 0.2},
    ],
)
def test_finds_more_planted_genes_than_the_t_test(settings):
    found = np.zeros(2)
    for seed in range(4):
        study = simulated(n_genes=3000, n_true_genes=50, effect=0.5, seed=seed, **settings)
        by_t = gp.differential_expression(study.X, study.y)["p_value"].nsmallest(50).index
        ours = gp.ConnectedGenePEN(study.network).fit(study.X, study.y).selected_genes_
        found += [genes.isin(study.true_genes).sum() for genes in (ours, by_t)]
    assert found[0] > 1.2 * found[1]


def test_weights_meet_the_stated_objective(study):
    model = gp.ConnectedGenePEN(study.network, 25, alpha=0.3).fit(study.X, study.y)
    chosen = model.genes_.isin(model.selected_genes_)
    standardized = ((study.X - model.gene_means_) / model.gene_scales_).to_numpy()[:, chosen]
    errors = expit(model.decision_function(study.X)) - study.y.to_numpy()
    weights = (model.coef_[0] * model.gene_scales_)[chosen]
    variances = model.inclusion_probabilities_[chosen].round(2) + 0.05
    shrinkage = 0.3 * weights * variances.max() / variances
    np.testing.assert_allclose(errors @ standardized / len(errors), -shrinkage, atol=1e-4)
    assert model.dual_gap_ <= model.tol


def test_one_outstanding_gene_is_not_drowned_by_the_rest():
    settings = {"n_true_genes": 1, "effect": 2, "signal": "hubs_only"}
    study, new = simulated(**settings), simulated(**settings, cohort=1, n_samples=400)
    scores = gp.ConnectedGenePENCV(study.network).fit(study.X, study.y).decision_function(new.X)
    assert np.corrcoef(scores, new.X[study.true_genes[0]])[0, 1] ** 2 > 0.75


def test_path_passes_through_the_fit(study):
    model = gp.ConnectedGenePEN(study.network, 25).fit(study.X, study.y)
    path = model.path(study.X, study.y, alphas=[1, model.alpha])
    np.testing.assert_allclose(path.coefs[1], model.coef_[0], atol=1e-4)
    assert (model.path(study.X, study.y, n_alphas=5).n_genes == 25).all()


@pytest.mark.parametrize("filler", [1.0, np.nan])
def test_a_silent_gene_between_two_strong_ones_is_a_link(filler):
    y = np.arange(60) % 2
    X = np.random.default_rng(0).normal(size=(60, 40))
    X[:, [10, 11, 13, 14]] += 2 * y[:, None]
    X[:, 12] = filler
    model = gp.ConnectedGenePEN(CHAIN, 4).fit(X, y)
    assert model.selected_genes_.tolist() == [10, 11, 13, 14]
    assert model.link_genes_.tolist() == [12]
    assert model.coef_[0, 12] == 0
    free = gp.ConnectedGenePEN(CHAIN, 4, n_components=None).fit(X, y)
    assert free.selected_genes_.tolist() == [10, 11, 13, 14]
    assert free.link_genes_.empty


def test_strong_genes_are_not_lost_for_want_of_an_edge(study):
    isolated = [f"LONE{number}" for number in range(14)]
    rng = np.random.default_rng(0)
    lone = pd.DataFrame(
        rng.normal(size=(100, 14)) + 1.5 * study.y.values[:, None], study.X.index, isolated
    )
    model = gp.ConnectedGenePEN(study.network, 20).fit(study.X.join(lone), study.y)
    assert set(isolated) <= set(model.selected_genes_)


def test_the_data_decide_how_much_the_network_counts():
    weights = {
        signal: np.median(
            [
                gp.ConnectedGenePEN(it.network).fit(it.X, it.y).network_weight_
                for it in (
                    simulated(signal=signal, n_genes=3000, n_true_genes=50, seed=seed)
                    for seed in range(3)
                )
            ]
        )
        for signal in ("away_from_hubs", "scattered", "none")
    }
    assert weights["away_from_hubs"] > 0.7
    assert max(weights["scattered"], weights["none"]) < 0.2


def test_the_data_decide_how_much_a_genes_variance_counts():
    study = simulated(n_genes=3000, n_true_genes=100, signal="scattered")
    scales = np.exp(np.random.default_rng(0).normal(0, 0.5, 3000))
    larger = scales * np.where(study.X.columns.isin(study.true_genes), 2, 1)
    unrelated, related = (
        gp.ConnectedGenePEN().fit(study.X * it, study.y) for it in (scales, larger)
    )
    assert unrelated.variance_power_ < 0.3 and related.variance_power_ > 0.7
    assert unrelated.selected_genes_.isin(study.true_genes).mean() > 0.85


def test_directions_are_balanced_only_where_genes_are_correlated():
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    X = rng.normal(size=(120, 1500)) + np.outer(y, np.repeat([1.5, -1.0, 0], [100, 30, 1370]))
    shared = X + np.outer(rng.normal(size=120), np.arange(1500) < 100) * 0.6
    ups = [(gp.ConnectedGenePEN(None, 20).fit(it, y).coef_ > 0).sum() for it in (X, shared)]
    assert ups[0] >= 18 and ups[1] <= ups[0] - 5


def test_pairs_are_scored_within_patients():
    rng, y, patients = np.random.default_rng(0), np.arange(40) % 2, np.arange(40) // 2
    X = rng.normal(0, 0.3, (40, 1000)) + rng.normal(0, 2, (20, 1000))[patients]
    X[:, :10] += 0.8 * y[:, None]
    X[:, 500:] = rng.normal(0, 2, (40, 500))
    paired, unpaired = (
        (gp.ConnectedGenePEN(None, 10).fit(X, y, groups=groups).selected_genes_ < 10).sum()
        for groups in (patients, None)
    )
    assert paired == 10 and unpaired < 3


def test_few_true_genes_give_a_short_list():
    study = simulated(signal="scattered", n_true_genes=4, effect=1.6)
    genes = gp.ConnectedGenePENCV(study.network).fit(study.X, study.y).selected_genes_
    assert set(study.true_genes) <= set(genes) and len(genes) < 8


@pytest.mark.parametrize("n_measured", [5, 19, 20, 29, 30, 60, 200])
def test_a_small_correlated_panel_keeps_its_signal(n_measured):
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    X = rng.normal(size=(200, n_measured)) + rng.normal(size=(200, 1))
    X[:, :3] += 1.5 * y[:, None]
    model = gp.ConnectedGenePENCV().fit(X, y)
    assert {0, 1, 2} <= set(model.selected_genes_) and model.cv_results_["auc"].min() > 0.7


def test_weights_are_fitted_together_only_when_that_clearly_pays():
    rng, y = np.random.default_rng(0), np.arange(600) % 2
    X = rng.normal(size=(600, 20))
    X += np.outer(y, np.linspace(0.2, 1.5, 20)) + 3 * rng.normal(size=(600, 1))
    assert gp.ConnectedGenePENCV(n_genes=20).fit(X, y).alpha_ < 1
    assert gp.ConnectedGenePENCV().fit(X[:16, :3] + 9 * y[:16, None], y[:16]).alpha_ == 10


def test_genes_are_matched_by_name_and_a_common_unit_does_not_matter(study):
    model = gp.ConnectedGenePEN(study.network, 20)
    expected = model.fit(study.X, study.y).decision_function(study.X)
    changed = 1e4 + 7 * study.X.iloc[:, ::-1]
    scores = model.fit(changed, study.y).decision_function(changed)
    np.testing.assert_allclose(scores, expected, atol=0.05)


def test_genes_that_follow_a_confounder_are_not_chosen(study):
    rng = np.random.default_rng(0)
    batch = np.where(rng.random(100) < 0.8, study.y, 1 - study.y)
    others = study.X.columns.difference(study.true_genes)
    X = study.X.assign(batch=np.array(["a", "b"])[batch])
    X[others[:100]] += 3.0 * batch[:, None]
    model = gp.ConnectedGenePEN(study.network, 20, covariates=["batch"]).fit(X, study.y)
    assert model.selected_genes_.isin(study.true_genes).mean() > 0.5
    assert model.covariate_coef_["batch=b"] > 0


def test_covariates_that_separate_leave_no_genes(study):
    model = gp.ConnectedGenePEN(study.network, covariates=["copy"])
    with pytest.warns(SeparationWarning):
        model.fit(study.X.assign(copy=study.y), study.y)
    assert model.selected_genes_.empty and model.link_genes_.empty


def test_samples_without_weight_are_unseen(study):
    kept = np.arange(100) < 70
    X = study.X.mask(np.random.default_rng(0).random(study.X.shape) < 0.02)
    weighted = gp.ConnectedGenePEN(study.network).fit(X, study.y, 3.0 * kept)
    dropped = gp.ConnectedGenePEN(study.network).fit(X[kept], study.y[kept])
    np.testing.assert_allclose(weighted.coef_, dropped.coef_, atol=1e-5)


@pytest.mark.parametrize("model", [gp.ConnectedGenePEN, gp.ConnectedGenePENCV])
def test_max_genes_caps_the_size(study, model):
    assert len(model(study.network, max_genes=7).fit(study.X, study.y).selected_genes_) == 7


@pytest.mark.parametrize("model", [gp.ConnectedGenePEN, gp.ConnectedGenePENCV])
@pytest.mark.parametrize("name", ["n_genes", "n_components"])
@pytest.mark.parametrize("value", [0, 2.5, "many", []])
def test_bad_settings_are_named(study, model, name, value):
    with pytest.raises(gp.InputError, match=name):
        model(study.network, **{name: value}).fit(study.X, study.y)


def test_twin_stays_connected_on_a_module_and_equals_the_plain_model(study):
    twin = gp.ConnectedGenePENCV(study.network).fit(study.X, study.y)
    assert twin.n_components_ == 1
    plain = gp.ConnectedGenePEN(study.network, twin.n_genes_, alpha=twin.alpha_)
    np.testing.assert_allclose(
        plain.fit(study.X, study.y).coef_ * twin.calibration_factor_, twin.coef_
    )
    in_threads = gp.ConnectedGenePENCV(study.network, n_jobs=2).fit(study.X, study.y)
    pd.testing.assert_frame_equal(in_threads.cv_results_, twin.cv_results_)
    best, smaller = (
        gp.ConnectedGenePENCV(study.network, (5, 15, 25, 50), rule=rule).fit(study.X, study.y)
        for rule in ("best", "1se")
    )
    assert smaller.n_genes_ <= best.n_genes_


def test_twin_ignores_a_network_that_cannot_reach_the_signal():
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 600))
    X[:, ::50] += 0.8 * y[:, None]
    twin = gp.ConnectedGenePENCV(nx.path_graph(600)).fit(X, y)
    assert twin.selected_genes_.isin(range(0, 600, 50)).sum() == 12


def test_twin_scores_equal_refits_on_each_training_fold(study, monkeypatch):
    monkeypatch.setattr("genepen_lib.models.penalized.connected._TUNING_SWEEPS", 10)
    folds = list(StratifiedKFold(3).split(study.X, study.y))
    twin = gp.ConnectedGenePENCV(study.network, 10, alphas=1, cv=folds)
    aucs = []
    for train, test in folds:
        model = gp.ConnectedGenePEN(study.network, 10).fit(study.X.iloc[train], study.y.iloc[train])
        aucs.append(roc_auc_score(study.y.iloc[test], model.decision_function(study.X.iloc[test])))
    assert twin.fit(study.X, study.y).cv_results_["auc"].item() == pytest.approx(np.mean(aucs))


def test_twin_keeps_a_patient_in_one_fold():
    study = simulated(signal="none", n_samples=120)
    X, y, patients = pd.concat([study.X] * 2), np.tile(study.y, 2), np.tile(np.arange(120), 2)
    twin = gp.ConnectedGenePENCV(study.network, 50, n_components=1)
    assert twin.fit(X, y).cv_results_["auc"].max() > 0.75  # Copies leak across the folds.
    assert twin.fit(X, y, groups=patients).cv_results_["auc"].max() < 0.65
