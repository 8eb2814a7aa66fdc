"""Our measurements beside the papers' figures."""

import pandas as pd
from matplotlib.figure import Figure

from ..methods import method_label
from ..studies.replication import published
from ..studies.replication.mlda import MldaReplication
from .cross_validation import share_axis
from .style import INK, PALETTE, WIDTH, legend_below, method_color, panels, plain


def connectivity_figure(by_size: pd.DataFrame) -> Figure:
    """The largest component's share along the path on each data set, and the paper's two points."""
    count = by_size["data_set"].nunique()
    figure, axes = panels(count, 3.7, min(WIDTH, 5 + 2 * count), sharey=True)
    connected, selected = published.GENEPEN_CONNECTED, published.GENEPEN_SELECTED
    points = {"genepen": connected / selected, "graph_pen": published.GRAPH_PEN_SHARE}
    for ax, (name, rows) in zip(axes, by_size.groupby("data_set", sort=False), strict=True):
        for method, line in rows.groupby("method", sort=False):
            ours = method == "connected_genepen"
            label = method_label(method) + " (our extension)" * ours
            style: dict = {"color": method_color(method), "linestyle": "--" if ours else "-"}
            if method == "genepen":  # The lines nearly coincide, and this one must show.
                style |= {"marker": "o", "markersize": 4, "zorder": 3}
            ax.plot(line["n_genes"], line["lcc_share"], label=label, **style)
        for method, share in points.items():
            label = f"{method_label(method)}, as published"
            ax.scatter(selected, share, 130, method_color(method), marker="*", label=label)
        ax.set(title=plain(name), xlabel="Genes selected", xlim=(0, 105))
        share_axis(ax)
    axes[0].set_ylabel("Genes in the largest component")
    return legend_below(figure, axes[0])


def published_errors_figure(replication: MldaReplication) -> Figure:
    """Each method's mean error with seeds by t, ours and the published, on each data set."""
    rates = replication.error_rates.query("statistic == 't'").dropna(subset="published")
    count = rates["data_set"].nunique()
    figure, axes = panels(count, 3.7, min(WIDTH, 5 + 2 * count), sharey=True)
    for ax, (name, rows) in zip(axes, rates.groupby("data_set", sort=False), strict=True):
        means = rows.groupby("method", sort=False)[["error", "published"]].mean()
        ax.hlines(means.index, means["error"], means["published"], "#CBD2D9", zorder=0)
        ax.scatter(means["error"], means.index, color=PALETTE[0], label="Measured here")
        hollow: dict = {"facecolors": "white", "edgecolors": INK, "zorder": 0.5}
        ax.scatter(means["published"], means.index, 60, label="Published", **hollow)
        kind = "the paper's set" if name in replication.own_sets else "stand-in"
        ax.set(title=f"{name} ({kind})", xlabel="Mean error")
        ax.set_xlim(0, 1.1 * means.max(axis=None))
    return legend_below(figure, axes[0])
