"""The colours and the look that all figures share."""

import warnings
from collections.abc import Iterable
from typing import Any
from zlib import crc32

import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import PlaceHolderLayoutEngine

from ..methods import COVARIATES_ONLY, METHODS, PALETTE, method_label
from ..wording import printable

UP, DOWN = "#C0392B", "#2166AC"
CASE, CONTROL = "#D55E00", "#0072B2"
INK, MUTED, FAINT = "#1F2933", "#7B8794", "#E4E7EB"
DIVERGING = "RdBu_r"
WIDTH = 9.0  # Inches that fill the report's column

CHANCE: dict[str, Any] = {"color": MUTED, "linestyle": (0, (3, 3)), "linewidth": 1, "zorder": 0}
MARKERS = dict(zip(METHODS, "osD^vPX", strict=False))

STYLE: dict[Any, Any] = {
    "figure.figsize": (6.4, 4.0),
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": INK,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.8,
    "svg.fonttype": "none",  # Labels stay editable text
    "svg.hashsalt": "genepen",  # The same figure gives the same file
}


def use_style() -> None:
    """Give the figures of this process the report's look."""
    plt.rcParams.update(STYLE)
    # Labels stay text in the SVG, so the reader's own fonts draw what matplotlib's lack.
    warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from font", UserWarning)


def method_color(method: str) -> str:
    """The colour of a method, the same in every figure."""
    colours = {it.label: it.colour for it in METHODS.values()}
    other = MUTED if method == COVARIATES_ONLY else PALETTE[crc32(method.encode()) % len(PALETTE)]
    return colours.get(method_label(method), other)


def plain(text: object) -> str:
    """A label that matplotlib draws as it is written, never as a formula."""
    return printable(str(text)).replace("$", r"\$")


class _ShownOnce(Figure):
    """As a cell's result it leaves pyplot, or Jupyter would show it again when the cell ends."""

    def _repr_html_(self) -> None:
        plt.close(self)


def new_figure(size: tuple[float, float] | None, by_hand: bool = False) -> Figure:
    """An empty figure of ``size`` inches. Its axes arrange themselves, unless ``by_hand``."""
    layout: Any = PlaceHolderLayoutEngine(True, False) if by_hand else "constrained"
    return plt.figure(figsize=size, layout=layout, FigureClass=_ShownOnce)


def axes_or_new(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """``ax``, or the axes of a new figure of ``size`` inches."""
    return ax or new_figure(size).add_subplot()


def panels(count: int, height: float, width: float = WIDTH, **options: Any) -> tuple[Figure, Any]:
    """A figure, and its ``count`` axes side by side."""
    figure = new_figure((width, height))
    return figure, figure.subplots(1, count, squeeze=False, **options)[0]


def legend_below(figure: Figure, ax: Axes, ncols: int = 4, **options: Any) -> Figure:
    """Give the figure one key, that of ``ax``."""
    handles, labels = ax.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=ncols, **options)
    return figure


def label_rows(ax: Axes, names: Iterable[str]) -> None:
    """Name the rows 0, 1, … from the top. A method's key becomes its label."""
    labels = [plain(method_label(name)) for name in names]
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x")


def jitter(place: float, count: int) -> np.ndarray:
    """Positions about ``place``, the same in every run, for dots that would hide each other."""
    return place + np.random.default_rng(0).uniform(-0.24, 0.24, count)
