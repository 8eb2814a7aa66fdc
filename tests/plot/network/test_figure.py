import io
from itertools import combinations

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from matplotlib.colors import to_rgb

from genepen_lib.plot.network.drawing import draw_genes
from genepen_lib.plot.network.figure import plot_subnetwork, subnetwork_figure

SHAPES = {
    "none": nx.empty_graph(0),
    "five isolated": nx.empty_graph(5),
    "star": nx.star_graph(40),
    "chain": nx.path_graph(30),
    "short chain": nx.path_graph(8),
    "clique": nx.complete_graph(15),
    "200, many isolated": nx.gnm_random_graph(200, 70, seed=0),
    "200, connected": nx.barabasi_albert_graph(200, 2, seed=0),
}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def named(shape):
    graph = nx.relabel_nodes(shape, {n: "GENEW"[: 1 + n % 5] + str(n) for n in shape})
    nx.set_node_attributes(graph, 0.5, "frequency")
    return graph


def label_boxes(ax, graph):
    return [text.get_window_extent() for text in ax.texts if text.get_text() in graph]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_label_is_drawn_inside_the_figure_and_clear_of_the_others(shape):
    graphs = {"left": named(nx.path_graph(3)), "right": named(SHAPES[shape])}
    figure = subnetwork_figure(graphs)
    boxes = [
        b for ax, g in zip(figure.axes, graphs.values(), strict=False) for b in label_boxes(ax, g)
    ]
    assert len(boxes) == 3 + len(SHAPES[shape])
    assert all(figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1) for box in boxes)
    corners = np.array([box.extents for box in boxes])
    starts_before_end = (corners[:, None, :2] < corners[None, :, 2:]).all(axis=2)
    assert (starts_before_end & starts_before_end.T).sum() == len(boxes)


def test_a_small_axes_shrinks_boxes_and_labels_together():
    graph = named(nx.star_graph(30))
    ax = plot_subnetwork(graph, plt.subplots(figsize=(3, 2))[1])
    boxes = label_boxes(ax, graph)
    assert all(ax.bbox.y0 - 1 <= box.y0 and box.y1 <= ax.bbox.y1 + 1 for box in boxes)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_up_is_red_down_is_blue_and_only_significant_genes_have_a_heavy_border():
    graph = nx.Graph([("DOWN", "UP")])
    graph.add_node("UP", log_fold_change=2.0, fdr=0.049)
    graph.add_node("DOWN", log_fold_change=-2.0, fdr=0.051)
    graph.add_node("UNKNOWN", log_fold_change=np.nan, fdr=np.nan)
    drawing = draw_genes(graph, 300, limit=2)
    genes = drawing.genes
    assert np.argmax(to_rgb(genes.loc["UP", "fill"])) == 0
    assert np.argmax(to_rgb(genes.loc["DOWN", "fill"])) == 2
    assert list(genes.index[genes["border_width"] > 1]) == ["UP"]
    assert set(genes.index[drawing.edges[0]]) == {"UP", "DOWN"}


def test_names_are_never_read_as_formulas():
    figure, svg = subnetwork_figure({"$a^$": nx.Graph([(r"$\bad$", "B")])}), io.StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg, format="svg")
    assert r">$\bad$<" in svg.getvalue()


def test_the_dial_darkens_all_the_way_from_never_to_always():
    def darkness(frequency):
        graph = nx.Graph()
        graph.add_node("A", frequency=frequency)
        canvas = plot_subnetwork(graph, plt.subplots(figsize=(1, 1), dpi=200)[1]).figure.canvas
        canvas.draw()
        return -np.asarray(canvas.buffer_rgba()).mean()

    assert np.all(np.diff([darkness(share) for share in (0.0, 0.1, 0.5, 0.9, 1.0)]) > 0)
