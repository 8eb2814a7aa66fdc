"""Figures that compare methods, from the tables of nested cross-validation."""

from collections.abc import Iterable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import PercentFormatter

from ..methods import METHODS, method_label
from ..studies.comparison import Comparison
from .style import INK, MUTED, WIDTH, axes_or_new, method_color, plain

MARKERS = dict(zip(METHODS, "osD^vPX", strict=False))
CHANCE: dict[str, Any] = {"color": MUTED, "linestyle": (0, (3, 3)), "linewidth": 1, "zorder": 0}


def accuracy_figure(comparison: Comparison) -> Figure:
    """Each method's AUC and, beside it, its paired difference from the first method."""
    methods = list(comparison.results)
    size = (WIDTH, 1.1 + 0.32 * len(methods))
    figure, axes = plt.subplots(
        1,
        min(2, len(methods)),
        figsize=size,
        sharey=True,
        squeeze=False,
        layout=ConstrainedLayoutEngine(wspace=0.06),
    )
    plot_aucs(comparison.summary, comparison.folds, axes[0, 0])
    if len(methods) > 1:
        plot_differences(comparison.differences, methods, axes[0, 1])
    return figure


def size_figure(comparison: Comparison) -> Figure:
    """AUC, connectivity and stability against the number of genes, with one key."""
    has_network = comparison.study.network is not None
    columns = ["auc", "lcc_share", "stability"] if has_network else ["auc", "stability"]
    figure, axes = plt.subplots(1, len(columns), figsize=(WIDTH, 3.7), layout="constrained")
    for column, ax in zip(columns, axes, strict=True):
        plot_by_size(comparison.by_size, column, ax)
    if has_network:
        axes[1].plot(comparison.random_lcc_share, label="Random genes", **CHANCE)
    handles, labels = axes[1].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=4)
    return figure


def path_figure(path: pd.DataFrame) -> Figure:
    """Tuning AUC, number of genes and connectivity against α, from ``Comparison.along_path``."""
    titles = {"auc": "AUC in the tuning folds", "n_genes": "Selected genes"}
    if path["lcc_share"].notna().any():
        titles["lcc_share"] = "Largest component"
    figure, axes = plt.subplots(
        1, len(titles), figsize=(WIDTH, 2.8), sharex=True, layout="constrained"
    )
    alphas, colour = path["alpha"], method_color(path["method"].iloc[0])
    for (column, title), ax in zip(titles.items(), axes, strict=True):
        ax.plot(alphas, path[column], color=colour)
        ax.axvline(alphas[path["chosen"]].iloc[0], color=INK, linewidth=1)
        ax.set(xscale="log", xlabel="Penalty α", title=title)
        ax.grid(axis="y")
    low, high = (np.clip(path["auc"] + side * path["auc_se"], 0, 1) for side in (-1, 1))
    axes[0].fill_between(alphas, low, high, color=colour, alpha=0.15, linewidth=0)
    axes[0].set_ylim(min(axes[0].get_ylim()[0], 0.5), 1.02)
    axes[0].invert_xaxis()
    axes[1].set_ylim(0, 1.05 * path["n_genes"].max() + 1)
    axes[1].locator_params(axis="y", integer=True)
    if "lcc_share" in titles:
        _share_axis(axes[2])
    return figure


def plot_aucs(summary: pd.DataFrame, folds: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Mean AUCs with their intervals, over a tick for each fold."""
    ax = axes_or_new(ax)
    for row, method in enumerate(summary.itertuples()):
        aucs = folds.loc[folds["method"] == method.method, "auc"]
        ax.plot(aucs, np.full(len(aucs), row), "|", color=MUTED, alpha=0.55, markersize=10)
        _interval(ax, row, method.method, method.auc, method.auc_low, method.auc_high)
    ax.axvline(0.5, **CHANCE)
    _label_rows(ax, summary["method"])
    ax.set_xlim(right=1.015)
    ax.set(title="Accuracy on held-out samples", xlabel="AUC (0.5 is chance)")
    return ax


def plot_differences(differences: pd.DataFrame, methods: list[str], ax: Axes | None = None) -> Axes:
    """Each method's paired difference in AUC from ``methods[0]``."""
    ax = axes_or_new(ax)
    for pair in differences[differences["reference"] == methods[0]].itertuples():
        row = methods.index(pair.method)
        _interval(ax, row, pair.method, pair.auc_difference, pair.low, pair.high)
    ax.axvline(0, **CHANCE)
    _label_rows(ax, methods)
    reach = np.abs(ax.get_xlim()).max()
    ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
    ax.set(xlim=(-reach, reach), xlabel="Difference in AUC (right is better)")
    ax.set_title(f"Against {plain(method_label(methods[0]))}, fold by fold")
    return ax


def plot_roc(roc: pd.DataFrame, aucs: Mapping[str, float], ax: Axes | None = None) -> Axes:
    """Mean ROC curves, the first methods on top."""
    ax = axes_or_new(ax, (6.4, 3.8))
    for rank, method in enumerate(roc.columns):
        ax.plot(
            [0, *roc.index],
            [0, *roc[method]],
            color=method_color(method),
            linewidth=2.2 if rank < 2 else 1.2,
            zorder=2 + 1 / (1 + rank),
            label=f"{plain(method_label(method))} ({aucs[method]:.2f})",
        )
    ax.plot([0, 1], [0, 1], **CHANCE)
    ax.set(xlim=(-0.02, 1), ylim=(0, 1.02))
    ax.set(xlabel="False positive rate (1 − specificity)", ylabel="Sensitivity")
    ax.legend(title="Method (AUC)", loc="center left", bbox_to_anchor=(1.03, 0.5), alignment="left")
    return ax


def plot_by_size(by_size: pd.DataFrame, column: str, ax: Axes | None = None) -> Axes:
    """One column of ``Comparison.by_size`` by number of genes. Cut models have hollow marks."""
    ax = axes_or_new(ax)
    for rank, (method, rows) in enumerate(by_size.groupby("method", sort=False)):
        style: dict[str, Any] = {
            "color": method_color(method),
            "marker": MARKERS.get(method, "*"),
            "markersize": 5,
            "zorder": 2 + 1 / (1 + rank),
        }
        label, cut = plain(method_label(method)), rows[rows["cut"]]
        ax.plot(rows["n_genes"], rows[column], lw=2 if rank < 2 else 1.1, label=label, **style)
        ax.plot(cut["n_genes"], cut[column], linestyle="none", markerfacecolor="white", **style)
    titles = {"auc": "Held-out AUC", "lcc_share": "Largest component", "stability": "Stability"}
    ax.set(xscale="log", xlabel="Number of genes", title=titles.get(column, column))
    _plain_log_ticks(ax, [2, 5, 10, 20, 50, 100, 200])
    ax.grid(axis="y")
    if column == "auc":  # A narrow range would make noise look like a ranking.
        ax.set_ylim(min(ax.get_ylim()[0], 0.8), 1.008)
        ax.locator_params(axis="y", steps=[1, 5, 10])
    if column == "lcc_share":
        _share_axis(ax)
    if column == "stability":
        ax.set_ylim(min(0, ax.get_ylim()[0]), 1.04)
    return ax


def plot_degrees(genes: pd.DataFrame, degrees: pd.Series, ax: Axes | None = None) -> Axes:
    """The degrees of each method's genes, under those of all the genes it could have chosen."""
    groups = {"All genes": degrees, **dict(list(genes.groupby("method", sort=False)["degree"]))}
    ax = axes_or_new(ax, (WIDTH, 1 + 0.34 * len(groups)))
    rng = np.random.default_rng(0)
    for row, (method, values) in enumerate(groups.items()):
        colour = method_color(method) if row else MUTED
        low, lower, median, upper, high = np.percentile(values, [5, 25, 50, 75, 95])
        ax.barh(row, upper - lower, 0.62, lower, color=colour, alpha=0.25, linewidth=0)
        ax.plot([low, high], [row, row], color=colour, linewidth=1)
        if row:
            size = 6 if len(values) <= 200 else 2
            heights = row + rng.uniform(-0.24, 0.24, len(values))
            ax.plot(values, heights, ".", color=colour, markersize=size, alpha=0.6, mew=0)
        ax.plot([median] * 2, [row - 0.31, row + 0.31], color=INK, linewidth=1.8)
    ax.axvline(degrees.median(), **CHANCE)
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.set(
        xlim=(0.85 * degrees.min() - 0.3, 1.2 * degrees.max()),
        xlabel="Degree: partners among the measured genes",
    )
    _plain_log_ticks(ax, [0, 1, 3, 10, 30, 100, 300, 1000, 3000])
    _label_rows(ax, groups)
    return ax


def _interval(ax: Axes, row: int, method: str, mean: float, low: float, high: float) -> None:
    colour = method_color(method)
    ax.plot([low, high], [row, row], color=colour, linewidth=2.2, solid_capstyle="butt")
    ax.plot(mean, row, "o", color=colour, markersize=8, markeredgecolor="white")


def _label_rows(ax: Axes, methods: Iterable[str]) -> None:
    labels = [plain(method_label(method)) for method in methods]
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x")


def _share_axis(ax: Axes) -> None:
    ax.set_ylim(0, 1.04)
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def _plain_log_ticks(ax: Axes, ticks: list[int]) -> None:
    low, high = ax.get_xlim()
    shown = [tick for tick in ticks if low <= tick <= high]
    ax.set_xticks(shown, [f"{tick:,}" for tick in shown])
    ax.minorticks_off()
