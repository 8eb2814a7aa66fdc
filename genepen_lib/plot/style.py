"""The colours and the look that all figures share."""

import warnings
from typing import Any
from zlib import crc32

import matplotlib
from cycler import cycler
from matplotlib.axes import Axes

from ..methods import COVARIATES_ONLY, METHODS, PALETTE

UP, DOWN = "#C0392B", "#2166AC"
CASE, CONTROL = "#D55E00", "#0072B2"
INK, MUTED, FAINT = "#1F2933", "#7B8794", "#E4E7EB"
DIVERGING = "RdBu_r"
WIDTH = 9.0  # Inches that fill the report's column

METHOD_COLORS = {key.lower(): it.colour for key, it in METHODS.items()} | {COVARIATES_ONLY: MUTED}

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
    matplotlib.rcParams.update(STYLE)
    # Labels stay text in the SVG, so the reader's own fonts draw what matplotlib's lack.
    warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from font", UserWarning)


def method_color(method: str) -> str:
    """The colour of a method, the same in every figure."""
    key = method.lower().replace(" ", "_").replace("-", "_")
    return METHOD_COLORS.get(key, PALETTE[crc32(key.encode()) % len(PALETTE)])


def plain(text: object) -> str:
    """A label that matplotlib draws as it is written, never as a formula."""
    return str(text).replace("$", r"\$")


def axes_or_new(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """``ax``, or the axes of a new figure of ``size`` inches."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=size, layout="constrained")[1]
