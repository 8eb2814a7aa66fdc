"""The model with the real network, against its rivals without it."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .style import INK, MUTED, WIDTH, axes_or_new, method_color

KINDS = {
    "real": "Real network",
    "no_network": "No network",
    "rewired": "Rewired networks",
    "random_genes": "Random genes",
    "permuted_labels": "Permuted labels",
}
_AXIS_TEXT = {
    "separation": ("Separation of held-out samples", "Gap between the classes, in SDs"),
    "auc": ("Held-out AUC", "AUC (0.5 is chance)"),
}


def nulls_figure(fits: pd.DataFrame) -> Figure:
    """Separation and AUC of ``NetworkNulls.fits``, side by side."""
    size = WIDTH, 1.1 + 0.42 * fits["kind"].nunique()
    figure, axes = plt.subplots(1, 2, figsize=size, sharey=True, layout="constrained")
    for column, ax in zip(_AXIS_TEXT, axes, strict=True):
        plot_nulls(fits, column, ax)
    return figure


def plot_nulls(fits: pd.DataFrame, column: str = "separation", ax: Axes | None = None) -> Axes:
    """A row for each kind of fit and a dot for each fit, with a line at the real network's."""
    ax = axes_or_new(ax)
    rng, labels = np.random.default_rng(0), []
    for row, (kind, values) in enumerate(fits.groupby("kind", sort=False)[column]):
        colour = method_color("connected_genepen") if kind == "real" else INK
        if len(values) == 1:
            ax.plot(values, row, "o", color=colour, markersize=9, markeredgecolor="white")
        else:
            heights = row + rng.uniform(-0.27, 0.27, len(values))
            ax.plot(values, heights, "o", color=MUTED, markersize=4, alpha=0.5, mew=0)
            ax.plot([values.mean()] * 2, [row - 0.35, row + 0.35], color=colour)
        if kind == "real":
            ax.axvline(values.iloc[0], color=colour, linewidth=1.2, zorder=1)
        labels.append(KINDS[kind] + (f" ({len(values)})" if len(values) > 1 else ""))
    ax.set_yticks(range(len(labels)), labels)
    title, xlabel = _AXIS_TEXT[column]
    ax.set(ylim=(len(labels) - 0.4, -0.6), title=title, xlabel=xlabel)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x")
    return ax
