"""The module study: its errors, and modules as a heat map, a graph, and by recurrence."""

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..data.study import Study
from ..studies.module_description import ModuleDescription
from ..studies.modules import ModuleComparison
from ..wording import STATISTIC_NAMES
from . import style
from .heat_map import draw_heat_map
from .network.figure import subnetwork_figure
from .style import CASE, CONTROL, INK, WIDTH, plain

MOST_GENES = 90  # What a figure can label.


def error_rates_figure(comparison: ModuleComparison) -> Figure:
    """Errors by the number of seeds, with MLDA's 95% interval. A panel for each statistic."""
    by_statistic = comparison.error_rates.groupby("statistic", sort=False)
    figure, axes = style.panels(len(by_statistic), 4, sharey=True)
    for ax, (statistic, rates) in zip(axes, by_statistic, strict=True):
        by_method = rates.groupby("method", sort=False)
        for (method, rows), marker in zip(by_method, "sD^vPXo", strict=True):
            look = {"color": style.method_color(method), "data": rows, "label": method}
            width = 2.6 if method == "MLDA" else 1.2
            ax.plot("n_seeds", "error", marker=marker, ms=4.5, lw=width, **look)
        band = {"color": style.method_color("MLDA"), "data": by_method.get_group("MLDA"), "lw": 0}
        ax.fill_between("n_seeds", "error_low", "error_high", alpha=0.1, **band)
        ax.axhline(comparison.guess_error, label="Guessing the larger class", **style.CHANCE)
        ax.set(xlabel="Seed genes", xticks=rates["n_seeds"].unique())
        ax.set_title(f"Seeds by {STATISTIC_NAMES[statistic]}")
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.grid(axis="y")
    axes[0].set(ylim=(0, None), ylabel="Error on held-out samples")
    return style.legend_below(figure, axes[0], ncols=8, columnspacing=1)


def shown_members(members: pd.DataFrame) -> pd.DataFrame:
    """The members, with the largest modules cut to their seeds' nearest genes to fit a figure."""
    place = members.groupby("module").cumcount()
    return members[place < max(2, (place.value_counts().sort_index().cumsum() <= MOST_GENES).sum())]


def module_heat_map(modules: ModuleDescription, study: Study, ax: Axes | None = None) -> Axes:
    """Z-scores of each module's genes. Within a class, samples go from control- to case-like."""
    shown = shown_members(modules.members)
    ax = style.axes_or_new(ax, (WIDTH, 1.2 + 0.135 * len(shown)))
    z = modules.expression[shown["gene"]].to_numpy()
    order = np.lexsort((np.nan_to_num(z) @ np.sign(shown["score"]), study.y))
    sizes = {study.control: int((study.y == 0).sum()), study.case: int(study.y.sum())}
    draw_heat_map(ax, z[order], shown["gene"], sizes)
    for label, is_seed in zip(ax.get_yticklabels(), shown["is_seed"], strict=True):
        label.set_fontweight("bold" if is_seed else "normal")
    counts = shown.groupby("module", sort=False).size()
    totals = modules.members.groupby("module", sort=False).size()
    for number, (end, count, total) in enumerate(zip(counts.cumsum(), counts, totals, strict=True)):
        ax.axhline(end - 0.5, color="white", lw=2.5)
        text = f"M{number + 1}" + (f" ({count} of {total})" if count < total else "")
        middle = end - (count + 1) / 2
        ax.text(1.01, middle, text, transform=ax.get_yaxis_transform(), va="center", size=8)

    for label, colour in zip(ax.get_xticklabels(), (CONTROL, CASE), strict=True):
        label.set_color(colour)
    return ax


def module_graph_figure(modules: ModuleDescription, statistic: str = "t") -> Figure:
    """Seeds, which carry their module's number, joined to their members and coloured by score."""
    graph, shown = modules.graph.copy(), set(shown_members(modules.members)["gene"])
    graph.remove_nodes_from(graph.nodes - shown)
    nx.set_node_attributes(graph, dict(graph.nodes(data="score")), "log_fold_change")
    seeds = enumerate(modules.summary["seed"], start=1)
    graph = nx.relabel_nodes(graph, {seed: f"M{number}: {seed}" for number, seed in seeds})
    limit = float(np.ceil(modules.summary["seed_score"].abs().median() * 1.3)) or 1.0
    return subnetwork_figure({"": graph}, WIDTH, limit, f"{STATISTIC_NAMES[statistic]} statistic")


def overlap_and_recurrence_figure(modules: ModuleDescription) -> Figure:
    """The genes that two modules share, and the share of folds that find each module again."""
    import seaborn as sns

    summary, count = modules.summary, len(modules.summary)
    figure, (left, right) = style.panels(2, 1.1 + 0.28 * min(count, 25) + 0.06 * count)
    membership = pd.crosstab(modules.members["module"], modules.members["gene"])
    membership = membership.loc[summary["module"]].to_numpy()
    shared, size = membership @ membership.T, float(np.clip(130 / count, 4, 9))
    shades = {"cmap": "Blues", "vmin": 0, "vmax": 1.25, "cbar": False, "mask": shared == 0}
    counts = {"annot": shared, "fmt": "d", "annot_kws": {"size": size}}
    sns.heatmap(shared / shared.diagonal()[:, None], ax=left, **shades, **counts)
    rows, numbers = np.arange(count) + 0.5, [f"M{number + 1}" for number in range(count)]
    left.set_xticks(rows, numbers, size=size, rotation=90 * (count > 10))
    left.set_yticks(rows, map(plain, summary["module"]), size=max(size, 7), rotation=0)
    left.set_title("Shared genes")
    left.tick_params(length=0)

    right.barh(rows, summary["recurrence"], 0.65, color=style.PALETTE[5], label="Similar module")
    right.plot(summary["seed_recurrence"], rows, "o", c=INK, ms=5, clip_on=False, label="Same seed")
    right.set(xlim=(0, 1), ylim=(count, 0), yticks=[], title="Recurrence")
    right.xaxis.set_major_formatter(PercentFormatter(1))
    right.grid(axis="x")
    right.legend(loc="lower right", bbox_to_anchor=(1.02, 1), ncols=2, borderpad=0)
    return figure
