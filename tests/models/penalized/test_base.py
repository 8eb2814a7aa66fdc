import json
import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import genepen_lib as gp
from genepen_lib.errors import SeparationWarning
from genepen_lib.models.penalized.tuning import choose
from tests.reference.glmnet import make_input

GLMNET = json.loads((Path(__file__).parents[2] / "reference" / "glmnet.json").read_text())
# Numbered genes match an array's columns, however many there are.
CHAIN = gp.as_network(nx.path_graph(40))


class Identity:
    def __call__(self, genes):
        return sparse.eye_array(len(genes))

    def __repr__(self):  # Test names must be the same in every worker process.
        return "Identity()"


ARGUMENTS = {
    "GenePEN": [CHAIN],
    "GraphPEN": [CHAIN],
    "NetworkLasso": [CHAIN],
    "LogisticLasso": [],
    "LogisticElasticNet": [],
    "CorrelationPEN": [],
    "PairwiseElasticNet": [Identity()],
}


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    genes = [f"G{number}" for number in range(120)]
    y = pd.Series(np.arange(60) % 2)
    X = pd.DataFrame(rng.normal(8, 2, (60, 120)), columns=genes)
    X.iloc[:, :6] += 1.5 * y.to_numpy()[:, None]
    graph = nx.relabel_nodes(nx.barabasi_albert_graph(120, 2, seed=0), dict(enumerate(genes)))
    return gp.Study(X, y, gp.as_network(graph).restrict(genes))


@pytest.mark.filterwarnings("ignore::genepen_lib.errors.FewerFoldsWarning")
@parametrize_with_checks(
    [getattr(gp, name)(*arguments) for name, arguments in ARGUMENTS.items()]
    + [getattr(gp, f"{name}CV")(*given, n_alphas=8, cv=3) for name, given in ARGUMENTS.items()]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("answer", GLMNET["answers"], ids=lambda a: f"{a['l1_ratio']}-{a['extra']}")
def test_lasso_and_elastic_net_equal_glmnet(answer):
    given, extra = make_input(), answer["extra"]
    X, covariates = pd.DataFrame(given["X"]).add_prefix("G"), None
    if extra in ("covariates", "both"):
        X, covariates = X.assign(age=given["age"], batch=given["batch"]), ["age", "batch"]
    path = gp.elastic_net_path(
        X,
        given["y"],
        l1_ratio=answer["l1_ratio"],
        n_alphas=6,
        covariates=covariates,
        standardize=extra != "raw",
        sample_weight=given["weights"] if extra in ("weights", "both") else None,
    )
    np.testing.assert_allclose(path.alphas, answer["alphas"], rtol=1e-7)
    coefs = np.hstack([path.coefs, path.covariate_coefs])
    np.testing.assert_allclose(coefs, answer["coefs"], atol=2e-6)
    np.testing.assert_allclose(path.intercepts, answer["intercepts"], atol=2e-5)
    assert path.n_genes[0] == 0
    np.testing.assert_array_equal(coefs[1:] != 0, np.array(answer["coefs"])[1:] != 0)


def test_genes_are_matched_by_name_in_every_form_of_network(study):
    expected = gp.GenePEN(study.network, 1e-3).fit(study.X, study.y)
    graph = study.network.to_networkx()
    graph.add_edge("G1", "not measured", weight=1)
    shuffled = study.X.sample(frac=1, axis=1, random_state=0)
    for network in (
        study.network,
        graph,
        nx.to_pandas_edgelist(graph),
        nx.to_pandas_adjacency(graph),
    ):
        model = gp.GenePEN(network, 1e-3).fit(shuffled, study.y)
        assert set(model.selected_genes_) == set(expected.selected_genes_)
        weights = pd.Series(model.coef_[0], model.feature_names_in_)[study.X.columns]
        np.testing.assert_allclose(weights, expected.coef_[0], atol=1e-7)


def test_a_network_that_cannot_be_matched_is_refused(study):
    graph = study.network.to_networkx()
    with pytest.raises(gp.InputError, match="columns of X do not"):
        gp.GenePEN(graph).fit(study.X.to_numpy(), study.y)
    with pytest.raises(gp.InputError, match=r"X has 'g0'.*network has 'G0'"):
        gp.GenePEN(graph).fit(study.X.rename(columns=str.lower), study.y)
    with pytest.raises(gp.InputError, match="no edge"):
        gp.GenePEN(nx.create_empty_copy(graph)).fit(study.X, study.y)
    with pytest.raises(gp.InputError, match="no names"):
        gp.GenePEN(study.network.adjacency).fit(study.X.iloc[:, :50], study.y)


def test_raw_scores_loops_and_one_sided_matrices_are_cleaned(study):
    expected = gp.GenePEN(study.network, 1e-3).fit(study.X, study.y).coef_
    messy = 900 * sparse.triu(study.network.adjacency) + 999 * sparse.eye_array(120)
    np.testing.assert_allclose(gp.GenePEN(messy, 1e-3).fit(study.X, study.y).coef_, expected)


def test_pipeline_and_grid_search(study):
    direct = gp.GenePEN(study.network, 1e-3).fit(study.X, study.y)
    for output in ("default", "pandas"):
        pipeline = make_pipeline(StandardScaler(), gp.GenePEN(study.network, standardize=False))
        search = GridSearchCV(
            pipeline.set_output(transform=output),
            {"genepen__alpha": [1e3, 1e-3]},
            scoring="neg_log_loss",
        ).fit(study.X, study.y)
        np.testing.assert_allclose(
            search.predict_proba(study.X), direct.predict_proba(study.X), 1e-6
        )
    assert search.best_estimator_[-1].selected_genes_.equals(direct.selected_genes_)


def test_missing_values_take_the_training_mean(study):
    X = study.X.mask(np.random.default_rng(1).random(study.X.shape) < 0.1)
    X["G7"] = np.nan
    train, test = X[:40], X[40:]
    model = gp.GenePEN(study.network, 1e-3).fit(train, study.y[:40])
    imputer = SimpleImputer(keep_empty_features=True)
    explicit = make_pipeline(imputer, clone(model)).fit(train, study.y[:40])
    np.testing.assert_allclose(
        model.decision_function(test), explicit.decision_function(test), 1e-6
    )


def test_memory_layout_does_not_matter(study):
    X = study.X.to_numpy()
    layouts = np.ascontiguousarray(X), np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2]
    first, *others = (gp.lasso_path(values, study.y).coefs for values in layouts)
    for coefs in others:
        np.testing.assert_array_equal(coefs, first)


def test_class_weights_are_sample_weights(study):
    X, y = study.X[:41], study.y[:41].map({0: "control", 1: "tumor"})
    balanced = gp.GenePEN(study.network, 1e-3, class_weight="balanced").fit(X, y)
    weighted = gp.GenePEN(study.network, 1e-3).fit(X, y, 1 / y.map(y.value_counts()))
    np.testing.assert_allclose(balanced.coef_, weighted.coef_, atol=1e-7)


def test_a_warm_start_gives_the_same_answer_in_fewer_steps(study):
    warm = gp.GenePEN(study.network, 1.1e-4, warm_start=True).fit(study.X, study.y)
    warm.set_params(alpha=1e-4).fit(study.X, study.y)
    cold = clone(warm).fit(study.X, study.y)
    np.testing.assert_allclose(warm.coef_, cold.coef_, atol=1e-6)
    assert warm.n_iter_ < cold.n_iter_ / 2
    assert warm.fit(study.X.iloc[:, :50], study.y).coef_.shape == (1, 50)


def test_max_genes_stops_at_the_last_alpha_within_the_cap(study):
    whole = gp.lasso_path(study.X, study.y)
    last = np.argmax(whole.n_genes > 10) - 1
    assert gp.LogisticLasso(max_genes=10).fit(study.X, study.y).alpha_ == whole.alphas[last]
    assert (
        gp.LogisticLasso(whole.alphas[3], max_genes=10).fit(study.X, study.y).alpha_
        == whole.alphas[3]
    )
    twin = gp.LogisticLassoCV(max_genes=10, standardize=True)
    assert twin.fit(study.X, study.y).alphas_[-1] == whole.alphas[last]
    with pytest.raises(gp.InputError, match="more than max_genes=1"):
        gp.GraphPEN(study.network, max_genes=1).fit(study.X, study.y)


def test_covariates_absorb_a_confounder_and_unseen_levels_do_no_harm(study):
    rng = np.random.default_rng(2)
    in_batch_b = (study.y == 1) ^ (rng.random(60) < 0.1)
    X = study.X.assign(G100=in_batch_b + rng.normal(0, 0.01, 60))
    assert "G100" in gp.LogisticLasso(0.05).fit(X, study.y).selected_genes_
    X["batch"] = np.where(in_batch_b, "b", "a")
    model = gp.LogisticLasso(0.05, covariates=["batch"]).fit(X, study.y)
    assert "G100" not in model.selected_genes_
    assert model.covariate_coef_["batch=b"] > 2
    low, unseen, high = (model.decision_function(X.assign(batch=level)) for level in "azb")
    assert ((low < unseen) & (unseen < high)).all()


def test_a_batch_of_cases_only_leaves_the_genes_to_the_other_samples(study):
    alone = (study.y == 1) & (study.X.index < 12)
    X = study.X.assign(batch=np.where(alone, "z", "a"))
    model = gp.GenePEN(study.network, 1e-3, covariates=["batch"], standardize=False).fit(X, study.y)
    rest = gp.GenePEN(study.network, 1e-3 / (~alone).mean(), standardize=False)
    np.testing.assert_allclose(
        model.coef_, rest.fit(study.X[~alone], study.y[~alone]).coef_, atol=1e-6
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_gene_that_repeats_a_covariate_gets_no_weight_even_at_no_price(study, seed):
    X = study.X.sample(20, axis=1, random_state=seed)
    X = X.assign(age=3 * X.iloc[:, 0] + 40)
    ridge = gp.PairwiseElasticNet(Identity(), 0.05, covariates=["age"]).fit(X, study.y)
    assert ridge.dual_gap_ <= 1e-8
    assert abs(ridge.coef_[0, 0]) < 1e-8


def test_covariates_that_separate_the_classes_are_reported(study):
    X = study.X.assign(score=study.y + np.linspace(0, 0.95, 60))
    with pytest.warns(SeparationWarning):
        model = gp.GenePENCV(study.network, covariates=["score"]).fit(X, study.y)
    assert len(model.selected_genes_) == 0
    assert model.score(X, study.y) == 1


@pytest.mark.parametrize("name", ["GenePEN", "CorrelationPEN"])
def test_the_twin_scores_separate_fits_on_each_training_fold(study, name):
    arguments = [study.network] if name == "GenePEN" else []
    folds = StratifiedKFold(3)
    twin = getattr(gp, f"{name}CV")(*arguments, n_alphas=5, cv=folds, standardize=True).fit(
        study.X, study.y
    )
    for row in twin.cv_results_.itertuples():
        scores = []
        for train, test in folds.split(study.X, study.y):
            model = getattr(gp, name)(*arguments, row.alpha).fit(
                study.X.iloc[train], study.y[train]
            )
            risk = model.predict_proba(study.X.iloc[test])[:, 1]
            scores.append([roc_auc_score(study.y[test], risk), 2 * log_loss(study.y[test], risk)])
        np.testing.assert_allclose([row.auc, row.deviance], np.mean(scores, axis=0), rtol=1e-5)
    refitted = getattr(gp, name)(*arguments, twin.alpha_).fit(study.X, study.y)
    np.testing.assert_allclose(twin.coef_ / twin.calibration_factor_, refitted.coef_, atol=1e-5)


def test_workers_and_pickling_do_not_change_the_result(study):
    one, two = (gp.GenePENCV(study.network, n_jobs=n).fit(study.X, study.y) for n in (1, 2))
    pd.testing.assert_frame_equal(one.cv_results_, two.cv_results_, check_exact=True)
    copy = pickle.loads(pickle.dumps(one))
    np.testing.assert_array_equal(
        copy.path_.decision_function(study.X), one.path_.decision_function(study.X)
    )


def test_groups_keep_a_patients_copies_out_of_the_test_fold():
    rng = np.random.default_rng(3)
    X, y = np.repeat(rng.standard_normal((30, 200)), 3, axis=0), np.repeat(np.arange(30) % 2, 3)
    leaky, grouped = (gp.LogisticLassoCV().fit(X, y, groups=g) for g in (None, np.arange(90) // 3))
    assert leaky.cv_results_.auc.iloc[-1] > 0.95
    assert grouped.cv_results_.auc.iloc[-1] < 0.8


def test_choice_rules():
    summary = {
        "auc": np.array([0.6, 0.86, 0.9, 0.9, 0.8]),
        "auc_se": np.full(5, 0.05),
        "deviance": np.array([1.3, 1.0, 0.9, 0.8, 0.7]),
        "deviance_se": np.full(5, 0.25),
    }
    assert [choose(summary, "auc", rule) for rule in ("best", "1se")] == [3, 1]
    assert [choose(summary, "deviance", rule) for rule in ("best", "1se")] == [4, 2]


@pytest.mark.parametrize("p", [10, 120])
def test_a_penalty_that_is_not_convex_is_refused(study, p):
    X, chain = study.X.iloc[:, :p], nx.to_scipy_sparse_array(nx.path_graph(p))
    eye = sparse.eye_array(p)
    for matrix, cause in [
        (3 * eye - chain, "negative entry"),
        (eye + chain, "negative eigenvalue"),
        (3 * eye + sparse.triu(chain), "not symmetric"),
        (0 * eye, "zero on its diagonal"),
    ]:
        with pytest.raises(gp.InputError, match=cause):
            gp.PairwiseElasticNet(matrix).fit(X, study.y)


def test_a_constant_can_make_a_penalty_convex(study):
    X, matrix = study.X.iloc[:, :10], np.eye(10) - 0.5  # One eigenvalue is -4.
    split = gp.PairwiseElasticNet(matrix, 0.1, constant=0.6).fit(X, study.y)
    whole = gp.PairwiseElasticNet(matrix + 0.6, 0.1).fit(X, study.y)
    np.testing.assert_allclose(split.coef_, whole.coef_, atol=1e-6)


def test_own_penalty_reproduces_genepen_by_name_or_with_a_constant(study):
    laplacian = sparse.csgraph.laplacian(study.network.adjacency)
    squared, constant = laplacian @ laplacian, 2 * laplacian.max()
    named = pd.DataFrame(squared.toarray() + constant, study.X.columns, study.X.columns)[::-1]
    expected = gp.GenePEN(study.network, 1e-3).fit(study.X, study.y).coef_
    for model in gp.PairwiseElasticNet(named), gp.PairwiseElasticNet(squared, constant=constant):
        np.testing.assert_allclose(
            model.set_params(alpha=1e-3).fit(study.X, study.y).coef_, expected, atol=1e-6
        )


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (gp.LogisticLasso(0), "alpha must be"),
        (gp.LogisticLasso("1e-3"), "alpha must be"),
        (gp.LogisticElasticNet(l1_ratio=0), "l1_ratio must be"),
        (gp.LogisticLassoCV(alphas=[1, -1]), "alphas must be"),
        (gp.LogisticLassoCV(rule="1SE"), "rule cannot be"),
        (gp.LogisticLasso(covariates=["G1x"]), "Did you mean 'G1'"),
        (gp.GenePEN("ppi.tsv"), "use read_network"),
    ],
)
def test_bad_settings_name_their_cause(study, model, cause):
    with pytest.raises(gp.InputError, match=cause):
        model.fit(study.X, study.y)


def test_columns_go_by_name_and_samples_in_another_order_are_refused(study):
    model = gp.LogisticLasso().fit(study.X, study.y)
    assert (model.predict(study.X.iloc[:, ::-1]) == model.predict(study.X)).all()
    with pytest.raises(gp.InputError, match="different orders"):
        model.fit(study.X.rename(index=str), study.y.rename(index=str)[::-1])
