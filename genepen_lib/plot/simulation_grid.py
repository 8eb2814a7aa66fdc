"""Figures of a simulation grid, from the tables of ``summarize_runs``."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..methods import METHODS, method_label
from ..studies.simulation_grid import TOP_BY_T, interval_columns
from .style import (
    INK,
    MARKERS,
    MUTED,
    PALETTE,
    WIDTH,
    label_rows,
    legend_below,
    method_color,
    new_figure,
    panels,
)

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


def methods_figure(summary: pd.DataFrame, metrics: list[str], accuracy: str = "AUC") -> Figure:
    """A panel for each metric: each method's mean and interval, from a summary by ``signal``."""
    methods, signals = pd.Index(summary["method"].unique()), summary.groupby("signal", sort=False)
    height = 1.1 + (0.16 + 0.05 * len(signals)) * len(methods)
    figure, axes = panels(len(metrics), height, sharey=True)
    for metric, ax in zip(metrics, axes, strict=True):
        for offset, (signal, rows) in zip(_offsets(len(signals), 0.8), signals, strict=True):
            heights, kind = methods.get_indexer(rows["method"]) + offset, [*SIGNALS].index(signal)
            colour, marker = PALETTE[kind], "osD^v"[kind]
            ax.hlines(heights, *(rows[end] for end in interval_columns(metric)), colour, lw=1.2)
            ax.plot(rows[metric], heights, marker, color=colour, ms=4, label=SIGNALS[signal])
        for row in range(0, len(methods), 2):
            ax.axhspan(row - 0.5, row + 0.5, color=MUTED, alpha=0.07, linewidth=0)
        label_rows(ax, methods)
        ax.set_title(_title(metric, accuracy))
        if metric in ("precision", "recall", "f1", "lcc_share"):
            ax.set_xlim(-0.03, 1.03)
    return legend_below(figure, axes[0], ncols=5)


def grid_figure(cells: pd.DataFrame, metric: str, accuracy: str = "AUC") -> Figure:
    """A metric against the effect size, with a panel for each signal and number of samples."""
    signals, sizes = cells["signal"].unique(), sorted(cells["n_samples"].unique())
    figure = new_figure((WIDTH, 1.2 + 2.1 * len(sizes)))
    axes = figure.subplots(len(sizes), len(signals), sharex=True, sharey=True, squeeze=False)
    for (row, column), ax in np.ndenumerate(axes):
        shown = (cells["signal"] == signals[column]) & (cells["n_samples"] == sizes[row])
        _by_effect(cells[shown], metric, ax)
        ax.set_title(f"{SIGNALS[signals[column]]}\n" * (row == 0) + f"{sizes[row]} samples")
        ax.set_ylabel(_title(metric, accuracy))
        ax.label_outer()
    return legend_below(figure, axes[0, 0], ncols=5)


def _by_effect(cells: pd.DataFrame, metric: str, ax: Axes) -> None:
    """A line for each penalised method, DLDA and MLDA; failing those, for the others."""
    labels = [*(it.label for it in METHODS.values() if not it.size), *_UNPENALISED]
    leading = cells["method"].map(method_label).isin(labels)
    methods = (cells[leading] if leading.any() else cells).groupby("method", sort=False)
    effects = np.sort(cells["effect"].unique())
    gap = np.diff(effects).min() if len(effects) > 1 else 1
    for offset, (method, rows) in zip(_offsets(len(methods), 0.06 * gap), methods, strict=True):
        rows = rows.sort_values("effect")
        style = {
            "color": method_color(method),
            "marker": MARKERS.get(method, "."),
            "label": method_label(method),
            **_UNPENALISED.get(method_label(method), {}),
        }
        if rows[metric].notna().any():
            low, high = (rows[end] for end in interval_columns(metric))
            ax.vlines(rows["effect"] + offset, low, high, style["color"], lw=0.8, alpha=0.5)
            ax.plot(rows["effect"] + offset, rows[metric], lw=1.2, markersize=4, **style)
    ax.set_xticks(effects)
    ax.set(xlabel="Effect, in SDs")
    ax.grid(axis="y")


def _title(metric: str, accuracy: str) -> str:
    """``accuracy`` names what ``test_auc`` holds."""
    return TITLES.get(metric, metric).replace("AUC", accuracy)


def _offsets(count: int, span: float) -> np.ndarray:
    """Evenly spaced about zero, so that marks at one position do not hide each other."""
    return (np.arange(count) - (count - 1) / 2) * span / count
