"""Figures that compare methods, from nested cross-validation."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..methods import method_label
from ..stats.metrics import ACCURACIES
from ..studies.comparison import Comparison
from . import style
from .style import CHANCE, INK, MUTED, method_color, plain


def accuracy_figure(comparison: Comparison) -> Figure:
    """Each method's AUC over a tick for each fold, and its paired difference from the first."""
    methods, pairs = list(comparison.results), comparison.differences
    metric, height, gap = comparison.metric, 1.1 + 0.32 * len(methods), {"wspace": 0.06}
    figure, axes = style.panels(min(2, len(methods)), height, sharey=True, gridspec_kw=gap)

    def interval(ax: Axes, method: str, mean: float, low: float, high: float) -> None:
        row, colour = methods.index(method), method_color(method)
        ax.hlines(row, low, high, colour, linewidth=2.2)
        ax.plot(mean, row, "o", color=colour, markersize=8, markeredgecolor="white")

    for row, (method, *estimate) in enumerate(
        comparison.summary[["method", *metric.columns]].values
    ):
        aucs = comparison.aucs[method]
        axes[0].plot(aucs, [row] * len(aucs), "|", color=MUTED, alpha=0.55, markersize=10)
        interval(axes[0], method, *estimate)
    for method, reference, *estimate in pairs.iloc[:, :5].values:
        if reference == methods[0]:
            interval(axes[1], method, *estimate)
    for ax, chance in zip(axes, (metric.by_chance, 0), strict=False):
        ax.axvline(chance, **CHANCE)
        style.label_rows(ax, methods)
    axes[0].set_xlim(right=1.015)
    axes[0].set(title="Accuracy on held-out samples", xlabel=metric.axis_label)
    for ax in axes[1:]:
        reach = np.abs(ax.get_xlim()).max()
        ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
        ax.set(xlim=(-reach, reach), xlabel=f"Difference in {metric.label} (right is better)")
        ax.set_title(f"Against {plain(method_label(methods[0]))}, fold by fold")
    return figure


def size_figure(comparison: Comparison) -> Figure:
    """AUC, connectivity and stability against the number of genes. Cut models have hollow marks."""
    titles = {comparison.metric.name: f"Held-out {comparison.metric.label}"}
    titles |= {"lcc_share": "Largest component", "stability": "Stability"}
    if comparison.study.network is None:
        del titles["lcc_share"]
    figure, axes = style.panels(len(titles), 3.7)
    for (column, title), ax in zip(titles.items(), axes, strict=True):
        for rank, (method, rows) in enumerate(comparison.by_size.groupby("method", sort=False)):
            look = _line(method, rank) | {"marker": style.MARKERS.get(method, "*"), "ms": 5}
            ax.plot("n_genes", column, data=rows, label=plain(method_label(method)), **look)
            ax.plot("n_genes", column, data=rows[rows["cut"]], label="", ls="", mfc="white", **look)
        ax.set(xscale="log", xlabel="Number of genes", title=title)
        _plain_log_ticks(ax, [2, 5, 10, 20, 50, 100, 200])
        ax.grid(axis="y")
    # A narrow range would make noise look like a ranking.
    axes[0].set_ylim(min(axes[0].get_ylim()[0], 0.8), 1.008)
    axes[0].locator_params(axis="y", steps=[1, 5, 10])
    axes[-1].set_ylim(min(0, axes[-1].get_ylim()[0]), 1.04)
    if "lcc_share" in titles:
        axes[1].plot(comparison.random_lcc_share, label="Random genes", **CHANCE)
        share_axis(axes[1])
    return style.legend_below(figure, axes[1])


def path_figure(path: pd.DataFrame) -> Figure:
    """Tuning AUC, number of genes and connectivity against α, from ``Comparison.along_path``."""
    metric = next(it for it in ACCURACIES.values() if it.name in path)
    name = metric.name
    titles = {name: f"Tuning folds' {metric.label}", "n_genes": "Selected genes"}
    if path["lcc_share"].notna().any():
        titles["lcc_share"] = "Largest component"
    figure, axes = style.panels(len(titles), 2.8, sharex=True)
    alphas, colour = path["alpha"], method_color(path["method"].iloc[0])
    for (column, title), ax in zip(titles.items(), axes, strict=True):
        ax.plot(alphas, path[column], color=colour)
        ax.axvline(alphas[path["chosen"]].iloc[0], color=INK, linewidth=1)
        ax.set(xscale="log", xlabel="Penalty α", title=title)
        ax.grid(axis="y")
    low, high = (
        np.clip(path[name] + side * path[f"{name}_se"], metric.lowest, 1) for side in (-1, 1)
    )
    axes[0].fill_between(alphas, low, high, color=colour, alpha=0.15, linewidth=0)
    axes[0].set_ylim(min(axes[0].get_ylim()[0], metric.by_chance), 1.02)
    axes[0].invert_xaxis()
    axes[1].set_ylim(0, 1.05 * path["n_genes"].max() + 1)
    axes[1].locator_params(axis="y", integer=True)
    if "lcc_share" in titles:
        share_axis(axes[2])
    return figure


def roc_curves(comparison: Comparison, ax: Axes | None = None) -> Axes:
    """Each method's ROC curve on held-out samples, averaged over the folds."""
    ax, aucs = style.axes_or_new(ax, (6.4, 3.8)), comparison.aucs.mean()
    for rank, (method, curve) in enumerate(comparison.roc.items()):
        label = f"{plain(method_label(method))} ({aucs[method]:.2f})"
        ax.plot([0, *curve.index], [0, *curve], label=label, **_line(method, rank))
    ax.plot([0, 1], [0, 1], **CHANCE)
    ax.set(xlim=(-0.02, 1), ylim=(0, 1.02))
    ax.set(xlabel="False positive rate (1 − specificity)", ylabel="Sensitivity")
    ax.legend(title="Method (AUC)", loc="center left", bbox_to_anchor=(1.03, 0.5), alignment="left")
    return ax


def gene_degrees(genes: pd.DataFrame, degrees: pd.Series, ax: Axes | None = None) -> Axes:
    """The degrees of each method's genes in a ``gene_table``, under the network's ``degrees``."""
    groups = {"All genes": degrees, **dict(list(genes.groupby("method", sort=False)["degree"]))}
    ax = style.axes_or_new(ax, (style.WIDTH, 1 + 0.34 * len(groups)))
    for row, (method, values) in enumerate(groups.items()):
        colour = method_color(method) if row else MUTED
        low, lower, median, upper, high = np.percentile(values, [5, 25, 50, 75, 95])
        ax.barh(row, upper - lower, 0.62, lower, color=colour, alpha=0.25, linewidth=0)
        ax.hlines(row, low, high, colour, linewidth=1)
        ax.vlines(median, row - 0.31, row + 0.31, INK, zorder=3)
        if row:
            heights, size = style.jitter(row, len(values)), 6 if len(values) <= 200 else 2
            ax.plot(values, heights, ".", color=colour, markersize=size, alpha=0.6, mew=0)
    ax.axvline(degrees.median(), **CHANCE)
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.set_xlim(0.85 * degrees.min() - 0.3, 1.2 * degrees.max())
    ax.set_xlabel("Degree: partners among the measured genes")
    _plain_log_ticks(ax, [0, 1, 3, 10, 30, 100, 300, 1000, 3000])
    style.label_rows(ax, groups)
    return ax


def _line(method: str, rank: int) -> dict[str, Any]:
    """The first methods are bolder, and on top."""
    width = 2.1 if rank < 2 else 1.2
    return {"color": method_color(method), "lw": width, "zorder": 2 + 1 / (1 + rank)}


def share_axis(ax: Axes) -> None:
    """Make y run from 0% to 100%."""
    ax.set_ylim(0, 1.04)
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def _plain_log_ticks(ax: Axes, ticks: list[int]) -> None:
    low, high = ax.get_xlim()
    shown = [tick for tick in ticks if low <= tick <= high]
    ax.set_xticks(shown, [f"{tick:,}" for tick in shown])
    ax.minorticks_off()
