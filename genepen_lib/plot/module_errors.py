"""Error rates of the module study."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .style import MUTED, WIDTH, axes_or_new, method_color

STATISTIC_NAMES = {"t": "t", "sam": "SAM"}
MARKERS = "sD^vPXo"


def plot_error_rates(
    error_rates: pd.DataFrame, statistic: str = "t", ax: Axes | None = None
) -> Axes:
    """Each method's error against the number of seeds, with MLDA's 95% interval as a band."""
    ax = axes_or_new(ax)
    chosen = error_rates[error_rates["statistic"] == statistic]
    for (method, rows), marker in zip(chosen.groupby("method", sort=False), MARKERS, strict=False):
        sizes, color = rows["n_seeds"], method_color(method)
        width = 2.6 if method == "MLDA" else 1.2
        ax.plot(sizes, rows["error"], color=color, marker=marker, ms=4.5, lw=width, label=method)
        if method == "MLDA":
            ax.fill_between(
                sizes, rows["error_low"], rows["error_high"], color=color, alpha=0.1, lw=0
            )
    ax.set(xlabel="Seed genes", ylabel="Error on held-out samples")
    ax.set_xticks(chosen["n_seeds"].unique())
    ax.set_title(f"Seeds by {STATISTIC_NAMES[statistic]}")
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.grid(axis="y")
    return ax


def error_rates_figure(error_rates: pd.DataFrame, guess_error: float) -> Figure:
    """A panel for each statistic. A dashed line marks the error of guessing the larger class."""
    statistics = error_rates["statistic"].unique()
    figure, axes = plt.subplots(
        1, len(statistics), figsize=(WIDTH, 4), sharey=True, squeeze=False, layout="constrained"
    )
    for ax, statistic in zip(axes[0], statistics, strict=True):
        plot_error_rates(error_rates, statistic, ax)
        ax.axhline(guess_error, color=MUTED, ls="--", lw=1, label="Guessing the larger class")
        ax.label_outer()
    axes[0, 0].set_ylim(bottom=0)
    handles, labels = axes[0, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), columnspacing=1)
    return figure
