import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepen_lib import InputError
from genepen_lib.data.networks.edges import network_from_edges, network_from_positions

names = st.sampled_from("ABCDEF")


@given(st.lists(st.tuples(names, names, st.integers(0, 999)), min_size=1, max_size=40))
def test_each_pair_keeps_its_largest_weight(edges):
    expected = {}
    for first, second, weight in edges:
        if first != second and weight:
            pair = frozenset((first, second))
            expected[pair] = max(weight, expected.get(pair, 0))
    network = network_from_edges(*zip(*edges, strict=True))
    found = {frozenset((a, b)): w for a, b, w in network.to_networkx().edges(data="weight")}
    top = max(expected.values(), default=1)
    assert found == pytest.approx({pair: weight / top for pair, weight in expected.items()})
    assert network.adjacency.has_canonical_format
    assert (network.adjacency != network.adjacency.T).nnz == 0


def test_more_genes_and_edges_than_fit_one_sort_key():
    genes, first = pd.RangeIndex(2**22), np.tile([2**22 - 1, 0], 2**17)
    network = network_from_positions(genes, first, first[::-1], np.linspace(0.1, 0.5, len(first)))
    assert (network.n_edges, network.adjacency[0, 2**22 - 1]) == (1, 0.5)


def test_weights_up_to_one_are_left_alone():
    assert network_from_edges(["A"], ["B"], [0.25]).adjacency[0, 1] == 0.25


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_a_bad_weight_names_its_edge(weight):
    with pytest.raises(InputError, match="B – C"):
        network_from_edges(["A", "B"], ["B", "C"], [1, weight])


def test_an_edge_needs_both_names():
    with pytest.raises(InputError, match="Edge 2"):
        network_from_edges(["A", "B"], ["B", None])
