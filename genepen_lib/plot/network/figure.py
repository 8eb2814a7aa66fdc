"""The selected subnetwork, after Figure 1 of Vlassis & Glaab (2015).

Nodes may carry an effect such as ``log_fold_change`` (fill), ``fdr`` (a dark border under 0.05),
``frequency`` (a dial) and ``link`` (a dashed border).
"""

from collections.abc import Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyBboxPatch, Patch, Wedge
from matplotlib.transforms import Affine2D, ScaledTranslation

from ...studies.gene_tables import as_graph
from ...wording import EFFECT_LABELS, counted
from ..style import INK, WIDTH, new_figure
from .drawing import (
    DIAL_RADIUS,
    EDGE,
    FDR_LEVEL,
    FOLD_CHANGE_COLOURS,
    FONT_SIZE,
    OUTLINE,
    GeneDrawing,
    colour_limit,
    draw_genes,
    effect_of,
)

MARGIN, GUTTER, TITLE_HEIGHT, KEY_HEIGHT = 6.0, 26.0, 42.0, 52.0
MOST_BESIDE_ANOTHER = 75  # Genes in a panel; an isolated one takes half the room


def plot_subnetwork(graph: Any, ax: Axes | None = None, limit: float | None = None) -> Axes:
    """Draw one subnetwork, shrunk if ``ax`` is too small; without ``ax``, in a figure that fits.

    ``graph`` is a NetworkX graph, a signature or a fitted model, whose genes are then coloured by
    their weights. ``limit`` is the effect, such as the log fold change, of the darkest colour.
    """
    graph = as_graph(graph)
    if ax is None:
        return subnetwork_figure({"": graph}, width=7.0, limit=limit).axes[0]
    width, height = np.array([ax.bbox.width, ax.bbox.height]) * 72 / ax.figure.dpi
    drawing = draw_genes(graph, width, limit or colour_limit([graph]))
    _paint(drawing, ax, width, scale=min(1.0, height / max(drawing.layout.height, 1)))
    return ax


def subnetwork_figure(
    graphs: Mapping[str, Any],
    width: float = WIDTH,
    limit: float | None = None,
    quantity: str | None = None,
) -> Figure:
    """Titled subnetworks on one colour scale, with a key, in a figure as tall as they need.

    They stand side by side in ``width`` inches or, when large, one above the other. Labels keep
    their size whatever the number of genes. ``quantity`` names the colour scale.
    """
    graphs = {title: as_graph(graph) for title, graph in graphs.items()}
    limit = limit or colour_limit(graphs.values())
    room = 72 * width - 2 * MARGIN
    loads = np.array([sum(1 if edges else 0.5 for _, edges in g.degree) for g in graphs.values()])
    stacked = loads.max() > MOST_BESIDE_ANOTHER
    demand = np.sqrt(5 + loads)
    shares = np.maximum(demand / demand.max(), 0.55)
    widths = (room - GUTTER * (len(graphs) - 1)) * shares / shares.sum()
    if stacked:
        widths[:] = room
    drawings = [draw_genes(g, w, limit) for g, w in zip(graphs.values(), widths, strict=True)]
    heights = np.array([max(drawing.layout.height, 20) for drawing in drawings])
    steps = heights + TITLE_HEIGHT + 16
    total = KEY_HEIGHT + (steps.sum() if stacked else steps.max())

    figure = new_figure((width, total / 72), by_hand=True)
    left, top = MARGIN, 0.0
    for index, (title, graph) in enumerate(graphs.items()):
        box = left, total - top - TITLE_HEIGHT - heights[index], widths[index], heights[index]
        ax = _add_axes(figure, *box)
        _paint(drawings[index], ax, widths[index])
        _add_title(ax, title, graph, widths[index])
        if stacked:
            top += steps[index]
        else:
            left += widths[index] + GUTTER
    _add_key(figure, drawings, limit, quantity or EFFECT_LABELS[effect_of(graphs.values())])
    return figure


def describe_connectivity(graph: nx.Graph) -> str:
    """A subtitle such as ``51 genes, 34 (67%) in the largest component``."""
    links = {gene for gene, is_link in graph.nodes(data="link") if is_link}
    size = len(graph) - len(links)
    genes = counted(size, "gene") + f" and {counted(len(links), 'link')}" * bool(links)
    if graph.number_of_edges() == 0:
        # A study without a network gives its genes no degree, and nothing to say about edges.
        has_network = bool(nx.get_node_attributes(graph, "degree"))
        return f"{genes}, no two connected" if has_network and len(graph) > 1 else genes
    largest = max(len(piece - links) for piece in nx.connected_components(graph))
    return f"{genes}, {largest} ({largest / size:.0%}) in the largest component"


def _add_axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Axes at a place given in points."""
    across, up = figure.get_size_inches() * 72
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def _in_points(ax: Axes, scale: float = 1.0, across: float = 0.0) -> dict[str, Any]:
    """Artist options to draw in points, y down, so that boxes always fit their text."""
    in_inches = Affine2D().translate(-across / 2, 0).scale(scale / 72, -scale / 72)
    anchor = ScaledTranslation(0.5 if across else 0, 1, ax.transAxes)  # type: ignore[arg-type]
    return {"transform": in_inches + ax.figure.dpi_scale_trans + anchor, "clip_on": False}


def _box(centre: Sequence[float], size: Sequence[float], **style: Any) -> Patch:
    corner = centre[0] - size[0] / 2, centre[1] - size[1] / 2
    return FancyBboxPatch(corner, size[0], size[1], boxstyle="round,pad=0,rounding_size=4", **style)


def _dial(centre: tuple[float, float], share: float) -> list[Patch]:
    """A clock face filled clockwise from the top (y points down)."""
    return [
        Circle(centre, DIAL_RADIUS, facecolor="white", edgecolor=INK, linewidth=0.4),
        Wedge(centre, DIAL_RADIUS, -90, -90 + 360 * share, facecolor=INK, linewidth=0),
    ]


def _paint(drawing: GeneDrawing, ax: Axes, width: float, scale: float = 1.0) -> None:
    ax.set_axis_off()
    layout, shared = drawing.layout, _in_points(ax, scale, width)
    crowded = len(drawing.edges) > 2 * len(drawing.genes)
    lines = LineCollection(
        list(layout.centres[drawing.edges]),
        colors=EDGE,
        linewidths=(0.5 if crowded else 0.9) * scale,
        alpha=0.8 if crowded else 1,
        zorder=1,
        **shared,
    )
    ax.add_collection(lines, autolim=False)
    patches = []
    for gene, (x, y), size in zip(
        drawing.genes.itertuples(), layout.centres, layout.sizes, strict=True
    ):
        patches.append(
            _box(
                (x, y),
                size,
                facecolor=gene.fill,
                edgecolor=gene.border,
                linewidth=gene.border_width * scale,
                linestyle=(0, (2.2, 1.4)) if gene.link else "-",
            )
        )
        if gene.dial_room:
            patches += _dial((x + size[0] / 2 - DIAL_RADIUS - 3, y), gene.frequency)
        ax.text(
            x - gene.dial_room / 2,
            y + 0.36 * FONT_SIZE,
            gene.label,
            color=gene.ink,
            fontsize=FONT_SIZE * scale,
            ha="center",
            parse_math=False,
            in_layout=False,
            **shared,
        )
    ax.add_collection(PatchCollection(patches, match_original=True, zorder=2, **shared), False)
    if drawing.n_isolated:
        top, size = layout.isolated_top + 13, FONT_SIZE * scale
        ax.text(0, top, drawing.isolated_heading, color="#555c64", fontsize=size, **shared)


def _add_title(ax: Axes, title: str, graph: nx.Graph, width: float) -> None:
    shared = _in_points(ax)
    ax.text(0, -28, title, fontsize=11, fontweight="bold", color=INK, parse_math=False, **shared)
    ax.text(0, -15, describe_connectivity(graph), fontsize=9, color="#555c64", **shared)
    ax.plot([0, width], [-9, -9], color=OUTLINE, linewidth=0.6, **shared)


def _add_key(figure: Figure, drawings: Sequence[GeneDrawing], limit: float, quantity: str) -> None:
    """The colour bar, and only those marks that the figure uses."""
    columns = [drawing.genes for drawing in drawings]
    left = MARGIN + 16
    if any(genes["effect"].any() for genes in columns):
        scale = ScalarMappable(Normalize(-limit, limit), FOLD_CHANGE_COLOURS)
        cax = _add_axes(figure, left, 20, 150, 8)
        bar = figure.colorbar(scale, cax, orientation="horizontal", extend="both")
        bar.set_ticks([-limit, 0, limit], labels=[f"−{limit:g} down", "0", f"+{limit:g} up"])
        bar.outline.set_visible(False)
        cax.tick_params(labelsize=FONT_SIZE, length=2)
        cax.set_title(quantity, size=FONT_SIZE, weight="normal", loc="center", pad=4)
        left += 184

    ax = _add_axes(figure, left, 0, 10, 25)
    ax.set_axis_off()
    shared, x = _in_points(ax), 0.0
    marks: list[tuple[str, list[Patch]]] = []
    plain: dict[str, Any] = {"centre": (8, 0), "size": (16, 11), "facecolor": "white"}
    if any((genes["fdr"] < 1).any() for genes in columns):
        marks.append((f"FDR < {FDR_LEVEL}", [_box(**plain, edgecolor=INK, linewidth=1.5)]))
    if any(genes["link"].any() for genes in columns):
        marks.append(("link only", [_box(**plain, edgecolor=EDGE, linestyle=(0, (2.2, 1.4)))]))
    if any(genes["dial_room"].any() for genes in columns):
        marks.append(("selection frequency", _dial((12, 0), 0.7)))
    for label, patches in marks:
        moved = Affine2D().translate(x, 0) + shared["transform"]
        mark = PatchCollection(patches, match_original=True, transform=moved, clip_on=False)
        ax.add_collection(mark, autolim=False)
        ax.text(x + 21, 0.36 * FONT_SIZE, label, fontsize=FONT_SIZE, **shared)
        x += 40 + 4.6 * len(label)
