"""A signature's genes in the samples that chose them."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..data.outcome import Outcome
from ..data.samples.batches import without_batches
from ..errors import InputError
from ..stats.predictions import Performance
from ..studies.signature import Signature
from . import style
from .heat_map import draw_heat_map
from .style import CASE, CONTROL, INK, PALETTE, WIDTH, plain

MOST_GENES = 60


def signature_heat_map(signature: Signature, ax: Axes | None = None) -> Axes:
    """Z-scores of the weightiest genes. Samples go by class, and then by their score.

    For survival they go by score alone, with a tick under each event; for a number, by its value.
    """
    X, outcome = _expression(signature), signature.study.outcome
    table = signature.table.set_index("gene").loc[X.columns]
    ax = style.axes_or_new(ax, (WIDTH, 1.3 + 0.15 * max(len(table), 6)))
    scores = (X - X.mean()).fillna(0).to_numpy() @ table["weight"].to_numpy()
    groups = {
        "survival": scores > np.median(scores),
        "continuous": outcome.values > np.median(outcome.values),
    }.get(outcome.kind, outcome.values)
    within = {"continuous": outcome.values, "multiclass": 0 * scores}.get(outcome.kind, scores)
    order = np.lexsort((within, groups))
    marks = (
        pd.Index(outcome.names).get_indexer(table["class"])
        if "class" in table
        else 0 * table["weight"]
    )
    genes = table.index[np.lexsort((-table["standardised_weight"], marks))]
    z = ((X - X.mean()) / X.std().replace(0, 1))[genes].to_numpy()
    sizes = zip(outcome.names, np.bincount(groups.astype(int)), strict=False)
    draw_heat_map(ax, z[order], genes, {name: size for name, size in sizes if size})
    if outcome.kind == "survival":
        events = np.flatnonzero(outcome.codes[order])
        ax.vlines(events, len(genes) - 0.2, len(genes) + 0.7, INK, linewidth=0.7)
        ax.set_yticks([*range(len(genes)), len(genes) + 0.3], [*map(plain, genes), "Events"])
        ax.set_ylim(len(genes) + 0.8, -0.5)
    return ax


def genes_by_outcome_figure(signature: Signature) -> Figure:
    """A panel for each of the weightiest genes: its expression by class, against the outcome's
    value, or the survival of the samples above and below its median."""
    X, outcome = _expression(signature), signature.study.outcome
    n_columns = min(6, X.shape[1])
    n_rows = -(-X.shape[1] // n_columns)
    figure = style.new_figure((max(4, WIDTH * n_columns / 6), 0.75 + 1.2 * n_rows), by_hand=True)
    width, height = figure.get_size_inches()
    # Margins are set by hand, because solving a layout of sixty panels takes seconds.
    margins = {
        "left": 0.7 / width,
        "right": 0.99,
        "bottom": 0.55 / height,
        "top": 1 - 0.55 / height,
    }
    grid = figure.add_gridspec(n_rows, n_columns, wspace=0.38, hspace=0.55, **margins)
    draw = {"survival": _by_median, "continuous": _against_value}.get(outcome.kind, _by_class)
    for position, (gene, values) in enumerate(X.items()):
        ax, known = figure.add_subplot(grid[position]), values.notna().to_numpy()
        ax.locator_params(nbins=3)
        ax.tick_params(labelsize=7, length=2, pad=1.5)
        ax.set_title(plain(gene)[:18], size=8.5, pad=3, loc="left")
        labels = draw(ax, values.to_numpy()[known], outcome[known])
    figure.supxlabel(labels[0], size=9)
    figure.supylabel(labels[1], size=9)
    if (key := ax.get_legend_handles_labels())[0]:
        figure.legend(*key, loc="upper center", ncols=6, borderpad=0, markerscale=2)
    return figure


def _expression(signature: Signature) -> pd.DataFrame:
    if signature.genes.empty:
        raise InputError("The signature has no genes to draw.")
    study = signature.study
    return without_batches(study.X[signature.genes[:MOST_GENES]], study.batch)


def _by_class(ax: Axes, values: np.ndarray, outcome: Outcome) -> tuple[str, str]:
    colours = (CONTROL, CASE) if outcome.kind == "binary" else cycle(PALETTE)
    for place, (name, colour) in enumerate(zip(outcome.names, colours, strict=False)):
        own = values[outcome.values == place]
        _dots(ax, style.jitter(place, len(own)), own, colour, len(values), plain(name))
        if len(own):
            ax.plot([place - 0.36, place + 0.36], [np.median(own)] * 2, color=INK, linewidth=1.2)
    ax.set(xlim=(-0.6, len(outcome.names) - 0.4), xticks=[])
    return "", "Expression"


def _against_value(ax: Axes, values: np.ndarray, outcome: Outcome) -> tuple[str, str]:
    _dots(ax, outcome.values, values, PALETTE[0], len(values))
    return plain(
        outcome.names[-1].removeprefix("higher ").replace("values", "Outcome")
    ), "Expression"


def _by_median(ax: Axes, values: np.ndarray, outcome: Outcome) -> tuple[str, str]:
    curves = Performance(outcome, values, values - np.median(values)).survival_curves
    sides = zip(outcome.names, ("Low expression", "High expression"), (CONTROL, CASE), strict=True)
    for group, label, colour in sides:
        curve = curves[curves["group"] == group]
        ax.step(curve["time"], curve["survival"], where="post", color=colour, lw=1.2, label=label)
    ax.set(ylim=(0, 1.03), yticks=[0, 0.5, 1])
    return "Time", "Share without an event"


def _dots(ax: Axes, x: np.ndarray, y: np.ndarray, colour: str, total: int, label: str = "") -> None:
    """Many samples are drawn as pixels, to keep the page small."""
    is_many = total > 200
    size = 1.4 if is_many else 2.6
    ax.plot(x, y, "o", color=colour, ms=size, mew=0, alpha=0.7, label=label, rasterized=is_many)
