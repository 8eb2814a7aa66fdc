"""Modules as a heat map, as a graph, and by overlap and recurrence."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..data.study import Study
from ..studies.module_description import ModuleDescription
from .network.drawing import FOLD_CHANGE_COLOURS, draw_genes
from .network.figure import plot_subnetwork
from .style import CASE, CONTROL, DIVERGING, FAINT, INK, PALETTE, WIDTH, axes_or_new, plain

MOST_GENES = 90  # What a figure can label.
LARGEST_Z = 2.5


def shown_members(members: pd.DataFrame) -> pd.DataFrame:
    """The members, with the largest modules cut to their seeds' nearest genes to fit a figure."""
    place = members.groupby("module").cumcount()
    return members[place < max(2, (place.value_counts().sort_index().cumsum() <= MOST_GENES).sum())]


def plot_module_heat_map(modules: ModuleDescription, study: Study, ax: Axes | None = None) -> Axes:
    """Z-scores of each module's genes. Within a class, samples go from control- to case-like."""
    shown = shown_members(modules.members)
    ax = axes_or_new(ax, (WIDTH, 1.2 + 0.135 * len(shown)))
    z = modules.expression[shown["gene"]].to_numpy()
    order = np.lexsort((np.nan_to_num(z) @ np.sign(shown["score"]), study.y))
    colours = plt.get_cmap(DIVERGING).with_extremes(bad="#BBBBBB")
    image = ax.imshow(
        z[order].T, colours, Normalize(-LARGEST_Z, LARGEST_Z), aspect="auto", interpolation="none"
    )
    ax.figure.colorbar(
        image, ax=ax, label="z-score", extend="both", shrink=_bar_share(ax), pad=0.02
    )

    ax.set_yticks(range(len(shown)), map(plain, shown["gene"]), fontsize=7.5)
    for label, is_seed in zip(ax.get_yticklabels(), shown["is_seed"], strict=True):
        label.set_fontweight("bold" if is_seed else "normal")
    counts = shown.groupby("module", sort=False).size()
    totals = modules.members.groupby("module", sort=False).size()
    for number, (end, count, total) in enumerate(zip(counts.cumsum(), counts, totals, strict=True)):
        ax.axhline(end - 0.5, color="white", lw=2.5)
        text = f"M{number + 1}" + (f" ({count} of {total})" if count < total else "")
        middle = end - (count + 1) / 2
        ax.text(1.01, middle, text, transform=ax.get_yaxis_transform(), va="center", size=8)

    controls, n = int((study.y == 0).sum()), len(order)
    ax.axvline(controls - 0.5, color=INK, lw=1.2)
    names = f"{plain(study.control)} ({controls})", f"{plain(study.case)} ({n - controls})"
    ax.set_xticks([(controls - 1) / 2, (controls + n - 1) / 2], names, fontweight="bold")
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    for label, colour in zip(ax.get_xticklabels(), (CONTROL, CASE), strict=True):
        label.set_color(colour)
    ax.spines[:].set_visible(False)
    return ax


def module_graph_figure(modules: ModuleDescription, score_name: str) -> Figure:
    """Seeds, which carry their module's number, joined to their members and coloured by score."""
    shown = set(shown_members(modules.members)["gene"])
    graph = nx.Graph()
    seeds = modules.summary["seed"]
    labels = {gene: gene for gene in modules.graph if gene in shown}
    labels |= {seed: f"M{number}: {seed}" for number, seed in enumerate(seeds, start=1)}
    for gene, label in labels.items():
        graph.add_node(label, log_fold_change=modules.graph.nodes[gene]["score"])
    graph.add_edges_from((labels[a], labels[b]) for a, b in modules.graph.edges if {a, b} <= shown)

    limit = float(np.ceil(modules.summary["seed_score"].abs().median() * 1.3)) or 1.0
    height = draw_genes(graph, 72 * WIDTH, limit).layout.height / 72 + 0.1
    figure = plt.figure(figsize=(WIDTH, height + 0.7), layout="none")
    below = 0.7 / (height + 0.7)
    plot_subnetwork(graph, figure.add_axes((0, below, 1, 1 - below)), limit)
    figure.colorbar(
        ScalarMappable(Normalize(-limit, limit), FOLD_CHANGE_COLOURS),
        figure.add_axes((0.35, 0.62 * below, 0.3, 0.15 * below)),
        orientation="horizontal",
        extend="both",
        label=f"{score_name} statistic (positive: higher in cases)",
    )
    return figure


def plot_module_overlap(modules: ModuleDescription, ax: Axes | None = None) -> Axes:
    """The number of genes that two modules share, shaded by its share of the row's module."""
    ax = axes_or_new(ax)
    names = modules.summary["module"]
    membership = pd.crosstab(modules.members["module"], modules.members["gene"]).loc[names]
    shared = (membership @ membership.T).to_numpy()
    shares = shared / shared.diagonal()[:, None]
    ax.imshow(shares, "Blues", vmin=0, vmax=1.25, aspect="auto", interpolation="none")
    size = float(np.clip(130 / len(names), 4, 9))
    for row, column in zip(*np.nonzero(shared), strict=True):
        ink = "white" if shares[row, column] > 0.7 else INK
        ax.text(column, row, str(shared[row, column]), ha="center", va="center", c=ink, size=size)
    numbers = [f"M{number + 1}" for number in range(len(names))]
    ax.set_xticks(range(len(names)), numbers, size=size, rotation=90 * (len(names) > 10))
    ax.set_yticks(range(len(names)), map(plain, names), size=max(size, 7))
    ax.set_title("Shared genes")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def plot_module_recurrence(modules: ModuleDescription, ax: Axes | None = None) -> Axes:
    """The share of folds that find each module again, and that choose its seed."""
    ax = axes_or_new(ax)
    summary = modules.summary
    rows = np.arange(len(summary))
    ax.barh(rows, summary["recurrence"], 0.65, color=PALETTE[5], label="Similar module")
    ax.plot(summary["seed_recurrence"], rows, "o", c=INK, ms=5, clip_on=False, label="Same seed")
    ax.set_yticks(rows, map(plain, summary["module"]))
    ax.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5), title="Recurrence")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="x", color=FAINT)
    ax.legend(loc="lower right", bbox_to_anchor=(1.02, 1), ncols=2, borderpad=0, columnspacing=0.8)
    return ax


def overlap_and_recurrence_figure(modules: ModuleDescription) -> Figure:
    """The two side by side, a row for each module."""
    height = 1.1 + 0.28 * min(len(modules.summary), 25) + 0.06 * len(modules.summary)
    figure, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, height), layout="constrained")
    plot_module_overlap(modules, left)
    plot_module_recurrence(modules, right).set_yticks([])
    return figure


def _bar_share(ax: Axes) -> float:
    """The share of the height of ``ax`` that makes a colour bar two inches at most."""
    return min(1.0, 2 * ax.figure.dpi / ax.bbox.height)
