import numpy as np
import pandas as pd
import pytest

from genepen_lib.data.simulate.studies import demo_study, simulate_study
from genepen_lib.errors import InputError
from genepen_lib.solvers.graph.edge_lists import edge_list
from genepen_lib.stats.connectivity import component_labels


def mean_differences(study):
    return study.X[study.y == 1].mean() - study.X[study.y == 0].mean()


def module_sizes(study):
    planted = study.X.columns.get_indexer(study.true_genes)
    return np.bincount(component_labels(study.network.adjacency, planted)).tolist()


def edge_set(study):
    return set(zip(*edge_list(study.network.adjacency)[:2], strict=True))


@pytest.mark.parametrize("network", ["scale_free", "modular"])
@pytest.mark.parametrize("signal", ["near_hubs", "away_from_hubs"])
def test_modules_are_connected_and_apart(network, signal):
    assert module_sizes(simulate_study(network, signal=signal, n_samples=4)) == [50]
    several = simulate_study(network, signal=signal, n_modules=3, n_samples=4)
    assert module_sizes(several) == [17, 17, 16]


@pytest.mark.parametrize("network", ["scale_free", "modular"])
def test_random_networks_are_simple_graphs(network):
    adjacency = simulate_study(network, n_samples=4).network.adjacency
    assert (adjacency != adjacency.T).nnz == 0
    assert not adjacency.diagonal().any()
    assert set(adjacency.data) == {1.0}


def test_signals_differ_in_degree():
    def true_degrees(signal):
        study = simulate_study(signal=signal, n_samples=4)
        return study.network.degrees[study.true_genes]

    threshold = simulate_study(n_samples=4).network.degrees.quantile(0.9)
    assert true_degrees("away_from_hubs").max() <= threshold <= true_degrees("hubs_only").min()
    assert true_degrees("near_hubs").mean() > 2 * true_degrees("scattered").mean()
    assert true_degrees("none").empty


def test_only_true_genes_shift_and_with_mixed_signs():
    study = simulate_study(n_samples=4000, n_genes=200, effect=0.8, down_share=0.2, case_share=0.4)
    differences = mean_differences(study)
    assert study.y.sum() == 1600
    assert np.allclose(differences[study.true_genes].abs(), 0.8, atol=0.13)
    assert (differences[study.true_genes] < 0).sum() == 10
    assert differences.drop(study.true_genes).abs().max() < 0.13


@pytest.mark.parametrize("noise", [{"neighbour_noise": 0.8}, {"coexpression": 0.5}])
def test_correlated_noise_follows_edges_at_unit_variance(noise):
    study = simulate_study(n_samples=2000, n_genes=400, signal="none", **noise)
    correlations = np.corrcoef(study.X.to_numpy(), rowvar=False)
    linked = study.network.adjacency.toarray() > 0
    assert np.allclose(study.X.std(), 1, atol=0.08)
    assert correlations[linked].mean() > 2 * correlations[~linked].mean() > 0


def test_wrong_edges_change_the_network_alone():
    clean = simulate_study(n_samples=4)
    noisy = simulate_study(n_samples=4, missing_edges=0.2, false_edges=0.1)
    true, seen = edge_set(clean), edge_set(noisy)
    assert len(true - seen) == round(0.2 * len(true))
    assert len(seen - true) == round(0.1 * len(true))
    pd.testing.assert_frame_equal(clean.X, noisy.X)


def test_own_network_with_isolated_genes_keeps_its_names():
    network = demo_study().network
    network = network.restrict([*network.genes[:900], "LONELY"])
    study = simulate_study(network, n_samples=10, neighbour_noise=0.3, coexpression=0.3)
    assert study.X.columns.equals(network.genes)
    assert np.isfinite(study.X.to_numpy()).all()
    assert module_sizes(study) == [50]


def test_demo_cohorts_share_the_truth_and_no_samples():
    first, second = demo_study(), demo_study(cohort=1)
    pd.testing.assert_frame_equal(first.X, demo_study().X)
    assert first.X.shape == (80, 1500)
    assert first.X.columns.is_unique
    assert first.network.genes.equals(first.X.columns)
    assert first.true_genes.equals(second.true_genes)
    assert not first.true_genes.equals(demo_study(seed=1).true_genes)
    assert first.X.index.intersection(second.X.index).empty
    one, other = mean_differences(first), mean_differences(second)
    assert one[first.true_genes].corr(other) > 0.7
    assert abs(one.drop(first.true_genes).corr(other)) < 0.3


def test_demo_names_are_not_human_genes(public_data):
    hgnc = pd.read_csv(public_data / "genes" / "hgnc_complete_set.tsv.gz", sep="\t", dtype=str)
    assert demo_study().X.columns.intersection(hgnc["symbol"]).empty


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"signal": "near_hub"}, "Did you mean 'near_hubs'"),
        ({"network": "scalefree"}, "Did you mean 'scale_free'"),
        ({"false_edges": 20}, "false_edges must be between 0 and 1"),
        ({"effect": float("nan")}, "effect must be at least 0"),
        ({"n_genes": 20}, "Cannot plant 50"),
        ({"n_genes": 60, "n_modules": 2}, "no room"),
        ({"n_samples": 1}, "class empty"),
        ({"neighbour_noise": 0.6, "coexpression": 0.6}, "add up to"),
        ({"n_genes": 4, "signal": "none", "false_edges": 1}, "too dense"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        simulate_study(**settings)
