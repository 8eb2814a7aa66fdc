"""The model with the real network, against its rivals without it."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..methods import CONNECTED
from ..stats.metrics import ACCURACIES
from .style import INK, MUTED, axes_or_new, jitter, label_rows, method_color, panels

KINDS = {
    "real": "Real network",
    "no_network": "No network",
    "rewired": "Rewired networks",
    "random_genes": "Random genes",
    "permuted_labels": "Permuted labels",
}


def nulls_figure(fits: pd.DataFrame) -> Figure:
    """Separation and accuracy of ``NetworkNulls.fits``, side by side."""
    figure, axes = panels(2, 1.1 + 0.42 * fits["kind"].nunique(), sharey=True)
    for column, ax in zip(fits.columns[1:3], axes, strict=True):
        plot_nulls(fits, column, ax)
    return figure


def plot_nulls(fits: pd.DataFrame, column: str = "separation", ax: Axes | None = None) -> Axes:
    """A row for each kind of fit and a dot for each fit, with a line at the real network's."""
    ax, labels = axes_or_new(ax), []
    for row, (kind, values) in enumerate(fits.groupby("kind", sort=False)[column]):
        colour = method_color(CONNECTED) if kind == "real" else INK
        if len(values) == 1:
            ax.plot(values, row, "o", color=colour, markersize=9, markeredgecolor="white")
        else:
            ax.plot(
                values, jitter(row, len(values)), "o", color=MUTED, markersize=4, alpha=0.5, mew=0
            )
            ax.plot([values.mean()] * 2, [row - 0.35, row + 0.35], color=colour)
        if kind == "real":
            ax.axvline(values.iloc[0], color=colour, linewidth=1.2, zorder=1)
        labels.append(KINDS[kind] + (f" ({len(values)})" if len(values) > 1 else ""))
    label_rows(ax, labels)
    if metric := next((it for it in ACCURACIES.values() if it.name == column), None):
        ax.set(title=f"Held-out {metric.label}", xlabel=metric.axis_label)
    else:
        ax.set(title="Separation of held-out samples", xlabel="Gap between the outcomes, in SDs")
    return ax
