"""A model, and its genes, in several cohorts."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..stats.meta_analysis import AcrossCohorts
from ..studies.cohorts import LeftOutCohorts, MetaAnalysis
from .style import CHANCE, DIVERGING, INK, MUTED, PALETTE, WIDTH, axes_or_new, plain

MOST_NUMBERED = 12  # With more columns, a cell has no room for its number.


def forest(accuracy: AcrossCohorts, ax: Axes | None = None) -> Axes:
    """Each cohort's estimate and 95% interval, over a diamond for their random-effects summary."""
    table, overall, metric = accuracy.table, accuracy.overall, accuracy.metric
    ax, last = axes_or_new(ax, (WIDTH, 1.4 + 0.32 * len(table))), len(table) + 0.4
    bounds = table[metric.columns].to_numpy()
    ax.hlines(range(len(table)), bounds[:, 1], bounds[:, 2], PALETTE[0], linewidth=1.6)
    areas = 25 + 110 * table["samples"] / table["samples"].max()
    ax.scatter(bounds[:, 0], range(len(table)), areas, PALETTE[0], marker="s", zorder=3)
    corners = [overall.low, overall.value, overall.high, overall.value]
    ax.fill(corners, last + np.array([0, 0.32, 0, -0.32]), color=PALETTE[1], zorder=3)
    ax.axvline(metric.by_chance, **CHANCE)

    places = [*range(len(table)), last]
    names = [f"{plain(name)} (n = {size:,})" for name, size in table["samples"].items()]
    ax.set_yticks(places, [*names, "All cohorts"])
    ax.set(ylim=(last + 0.7, -0.7), xlabel=metric.axis_label)
    ax.set_xlim(min(ax.get_xlim()[0], metric.by_chance - 0.05), 1.01)
    figures = ax.secondary_yaxis("right")
    estimates = [*bounds, overall[:3]]
    figures.set_yticks(places, ["{:z.2f} ({:z.2f} to {:z.2f})".format(*it) for it in estimates])
    for side in ax, figures:
        side.tick_params(axis="y", length=0)
        side.spines[["left", "right"]].set_visible(False)
    ax.grid(axis="x")
    return ax


def cohort_pairs(result: LeftOutCohorts, ax: Axes | None = None) -> Axes:
    """Each cohort's own model on every other."""
    pairs, metric = result.pairs, result.accuracy.metric
    side = min(2.2 + 0.6 * len(pairs), WIDTH - 1.5)
    ax = axes_or_new(ax, (side + 1.5, side))
    _cells(ax, pairs, metric.lowest, 1, metric.axis_label, "PuOr")
    ax.set(xlabel="Tested on", ylabel="Trained on")
    return ax


def gene_effects(meta: MetaAnalysis, genes: pd.Index, ax: Axes | None = None) -> Axes:
    """These genes' effects in each cohort and pooled, from the highest to the lowest."""
    pooled = meta.table.loc[genes, "effect"].sort_values(ascending=False, kind="stable")
    table = pd.concat([meta.effects.loc[pooled.index], pooled.rename("Pooled")], axis="columns")
    ax = axes_or_new(ax, (min(3 + 0.7 * table.shape[1], WIDTH), 1.6 + 0.2 * len(table)))
    limit = max(table.abs().quantile(0.95).max(), 0.2) if table.count().any() else 1
    _cells(ax, table, -limit, limit, f"Effect ({meta.unit})", DIVERGING)
    ax.axvline(table.shape[1] - 1, color="white", linewidth=4)
    return ax


def _cells(ax: Axes, table: pd.DataFrame, low: float, high: float, label: str, cmap: str) -> None:
    """A heat map whose unknown cells are hatched."""
    values = table.to_numpy(float)
    ax.patch.set(hatch="///", edgecolor=MUTED)
    mesh = ax.pcolormesh(values, cmap=cmap, vmin=low, vmax=high, edgecolors="white", linewidth=0.5)
    ax.figure.colorbar(mesh, ax=ax, label=label, shrink=min(1, 12 / max(len(table), 1)), aspect=15)
    for (row, column), value in np.ndenumerate(values):
        if table.shape[1] <= MOST_NUMBERED and not np.isnan(value):
            is_dark = abs(value - (low + high) / 2) > 0.3 * (high - low)
            look: dict = {"color": "white" if is_dark else INK, "ha": "center", "va": "center"}
            ax.text(column + 0.5, row + 0.5, f"{value:z.2f}", size=8, **look)
    names = [*map(plain, table.columns)]
    ax.set_xticks(
        np.arange(len(names)) + 0.5, names, rotation=35, ha="right", rotation_mode="anchor"
    )
    ax.set_yticks(np.arange(len(table)) + 0.5, [*map(plain, table.index)], size=9)
    ax.invert_yaxis()
    ax.tick_params(length=0, color=MUTED)
    ax.spines[:].set_visible(False)
