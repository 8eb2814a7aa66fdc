"""Figures of a simulation grid, from the tables of ``summarize_runs``."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..methods import METHODS, method_label
from ..studies.simulation_grid import TOP_BY_T, interval_columns
from .cross_validation import MARKERS
from .style import INK, MUTED, PALETTE, WIDTH, axes_or_new, method_color

SIGNALS = {
    "near_hubs": "Module near hubs",
    "away_from_hubs": "Module away from hubs",
    "scattered": "Scattered genes",
    "hubs_only": "Random hubs",
    "none": "No signal",
}
TITLES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "test_auc": "Test AUC",
    "lcc_share": "Largest component",
    "fit_seconds": "CPU seconds",
    "recall_at_size": "Share of true genes found",
}
_UNPENALISED: dict[str, dict[str, Any]] = {
    TOP_BY_T: {"color": INK, "linestyle": "--", "label": "DLDA (top genes by t)"},
    "MLDA": {"color": MUTED, "linestyle": ":"},
}


def methods_figure(summary: pd.DataFrame, metrics: list[str]) -> Figure:
    """A panel for each metric, from a summary by ``signal``."""
    row_height = 0.16 + 0.05 * summary["signal"].nunique()
    size = WIDTH, 1.1 + row_height * summary["method"].nunique()
    figure, axes = plt.subplots(
        1, len(metrics), figsize=size, sharey=True, squeeze=False, layout="constrained"
    )
    for metric, ax in zip(metrics, axes[0], strict=True):
        plot_methods(summary, metric, ax)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def plot_methods(summary: pd.DataFrame, metric: str, ax: Axes | None = None) -> Axes:
    """A row for each method and, in it, a mean with its interval for each signal."""
    ax = axes_or_new(ax)
    methods, signals = pd.Index(summary["method"].unique()), summary.groupby("signal", sort=False)
    for offset, (signal, rows) in zip(_offsets(len(signals), 0.8), signals, strict=True):
        style = list(SIGNALS).index(signal)
        heights = methods.get_indexer(rows["method"]) + offset
        low, high = (rows[end] for end in interval_columns(metric))
        ax.hlines(heights, low, high, PALETTE[style], lw=1.2)
        ax.plot(
            rows[metric],
            heights,
            "osD^v"[style],
            color=PALETTE[style],
            markersize=4,
            label=SIGNALS[signal],
        )
    for row in range(0, len(methods), 2):
        ax.axhspan(row - 0.5, row + 0.5, color=MUTED, alpha=0.07, linewidth=0)
    ax.set_yticks(range(len(methods)), map(method_label, methods))
    ax.set(ylim=(len(methods) - 0.5, -0.5), title=TITLES.get(metric, metric))
    if metric in ("precision", "recall", "f1", "lcc_share"):
        ax.set_xlim(-0.03, 1.03)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x")
    return ax


def grid_figure(cells: pd.DataFrame, metric: str) -> Figure:
    """A metric against the effect size, with a panel for each signal and number of samples."""
    signals, sizes = cells["signal"].unique(), sorted(cells["n_samples"].unique())
    figure, axes = plt.subplots(
        len(sizes),
        len(signals),
        figsize=(WIDTH, 1.2 + 2.1 * len(sizes)),
        sharex=True,
        sharey=True,
        squeeze=False,
        layout="constrained",
    )
    for (row, column), ax in np.ndenumerate(axes):
        shown = (cells["signal"] == signals[column]) & (cells["n_samples"] == sizes[row])
        plot_by_effect(cells[shown], metric, ax)
        ax.set_title(f"{SIGNALS[signals[column]]}\n" * (row == 0) + f"{sizes[row]} samples")
        ax.label_outer()
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def plot_by_effect(cells: pd.DataFrame, metric: str, ax: Axes | None = None) -> Axes:
    """A line for each penalised method, DLDA and MLDA; failing those, for the others."""
    ax = axes_or_new(ax)
    leading = cells["method"].isin(
        [*(key for key, it in METHODS.items() if not it.size), *_UNPENALISED]
    )
    methods = (cells[leading] if leading.any() else cells).groupby("method", sort=False)
    effects = np.sort(cells["effect"].unique())
    gap = np.diff(effects).min() if len(effects) > 1 else 1
    for offset, (method, rows) in zip(_offsets(len(methods), 0.06 * gap), methods, strict=True):
        rows = rows.sort_values("effect")
        style = {
            "color": method_color(method),
            "marker": MARKERS.get(method, "."),
            "label": method_label(method),
            **_UNPENALISED.get(method, {}),
        }
        if rows[metric].notna().any():
            low, high = (rows[end] for end in interval_columns(metric))
            ax.vlines(rows["effect"] + offset, low, high, style["color"], lw=0.8, alpha=0.5)
            ax.plot(rows["effect"] + offset, rows[metric], lw=1.2, markersize=4, **style)
    ax.set_xticks(effects)
    ax.set(xlabel="Effect, in SDs", ylabel=TITLES.get(metric, metric))
    ax.grid(axis="y")
    return ax


def _offsets(count: int, span: float) -> np.ndarray:
    """Evenly spaced about zero, so that marks at one position do not hide each other."""
    return (np.arange(count) - (count - 1) / 2) * span / count
