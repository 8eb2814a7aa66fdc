"""What the static figure and the interactive view of a subnetwork share: places and colours."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.font_manager import FontProperties, findfont, get_font
from numpy.typing import NDArray
from scipy import sparse

from ...errors import InputError
from ...wording import EFFECT_LABELS, effect_column, listed, printable
from ..style import DOWN, INK, MUTED, UP
from .layout import Layout, arrange

FONT_SIZE = 8.0
BOX_HEIGHT = 14.0
DIAL_RADIUS = 4.0
DIAL_ROOM = 10.0
LONGEST_LABEL = 24
FDR_LEVEL = 0.05
OUTLINE, EDGE = "#b4b9bf", MUTED
FOLD_CHANGE_COLOURS = LinearSegmentedColormap.from_list(
    "fold_change", [DOWN, "#92c5de", "#f7f7f7", "#f4a582", UP]
)
OPTIONAL_ATTRIBUTES = {"fdr": 1.0, "frequency": np.nan, "link": 0}


@dataclass(frozen=True)
class GeneDrawing:
    """One row of ``genes`` per box of ``layout``; ``edges`` holds pairs of row numbers."""

    genes: pd.DataFrame
    edges: NDArray[np.intp]
    layout: Layout

    @property
    def n_isolated(self) -> int:
        return len(self.genes) - len(np.unique(self.edges))

    @property
    def isolated_heading(self) -> str:
        if not len(self.edges):
            return "In order of effect"
        return f"No edge to another selected gene ({self.n_isolated})"


def effect_of(graphs: Iterable[nx.Graph]) -> str:
    """The nodes' attribute that gives their colour."""
    keys = {key for graph in graphs for _, it in graph.nodes(data=True) for key in it}
    if len(effects := sorted(keys & EFFECT_LABELS.keys())) > 1:
        raise InputError(
            f"One colour scale cannot show {listed(map(EFFECT_LABELS.get, effects))}. For a "
            "model's fold changes, draw subnetwork_graph(gene_table(study, model), study.network)."
        )
    return effect_column(effects)


def colour_limit(graphs: Collection[nx.Graph]) -> float:
    """The effect of the darkest colour, set so that one outlier does not pale the rest."""
    effect = effect_of(graphs)
    changes = [c for graph in graphs for _, c in graph.nodes(data=effect, default=0)]
    size = np.quantile(np.abs(np.nan_to_num([0.0, *changes])), 0.95)
    if effect == "log_fold_change":
        return max(0.5, float(np.ceil(2 * size) / 2))
    return float(f"{size:.1g}") or 1.0


def draw_genes(graph: nx.Graph, width: float, limit: float) -> GeneDrawing:
    """Lay the graph out in ``width`` points, and colour it by its nodes' optional attributes."""
    effect = effect_of([graph])
    columns = {
        name: pd.Series(dict(graph.nodes(data=name)), dtype=float).fillna(default)
        for name, default in (OPTIONAL_ATTRIBUTES | {effect: 0.0}).items()
    }
    genes = pd.DataFrame(columns).rename(columns={effect: "effect"}).astype({"link": bool})
    genes = genes.sort_values("effect", ascending=False, kind="stable")

    shade = genes["effect"].mask(genes["link"], 0).to_numpy(dtype=float) / limit
    genes["fill"] = [to_hex(colour) for colour in FOLD_CHANGE_COLOURS((shade + 1) / 2)]
    genes["ink"] = np.where(np.abs(shade) > 0.74, "#ffffff", INK)
    significant = (genes["fdr"] < FDR_LEVEL) & ~genes["link"]
    genes["border"] = np.where(significant, INK, np.where(genes["link"], EDGE, OUTLINE))
    genes["border_width"] = np.where(significant, 1.5, np.where(genes["link"], 0.9, 0.5))
    genes["label"] = [_shortened(printable(str(gene))) for gene in genes.index]
    genes["dial_room"] = DIAL_ROOM * genes["frequency"].notna()

    widths = _text_widths(genes["label"]) + genes["dial_room"].to_numpy() + 9
    sizes = np.column_stack([widths, np.full(len(genes), BOX_HEIGHT)])
    row_of = {gene: row for row, gene in enumerate(genes.index)}
    pairs = [(row_of[one], row_of[other]) for one, other in graph.edges() if one != other]
    edges = np.array(pairs, dtype=np.intp).reshape(-1, 2)
    one_way = sparse.csr_array((np.ones(len(edges)), edges.T), shape=(len(genes),) * 2)
    return GeneDrawing(genes, edges, arrange(one_way + one_way.T, sizes, width))


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…"


def _text_widths(labels: Iterable[str]) -> NDArray[np.float64]:
    font = get_font(findfont(FontProperties()))
    font.set_size(10 * FONT_SIZE, 72)  # Measured large, so that hinting does not round it.
    widths = []
    for label in labels:
        font.set_text(label)
        widths.append(font.get_width_height()[0] / 640)
    return np.array(widths)
