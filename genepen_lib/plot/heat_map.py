"""Genes × samples as an image of z-scores."""

from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from ..arrays import Floats
from .style import DIVERGING, INK, plain

LARGEST_Z = 2.5


def draw_heat_map(ax: Axes, z: Floats, genes: Iterable[object], sizes: Mapping[str, int]) -> None:
    """``z`` is samples × genes, with the samples in groups of these names and ``sizes``."""
    colours = colormaps[DIVERGING].with_extremes(bad="#BBBBBB")
    image = ax.imshow(z.T, colours, aspect="auto", interpolation="none")
    image.set_clim(-LARGEST_Z, LARGEST_Z)
    two_inches = min(1.0, 2 * ax.figure.dpi / ax.bbox.height)
    ax.figure.colorbar(image, ax=ax, label="z-score", extend="both", shrink=two_inches, pad=0.02)
    ax.set_yticks(range(z.shape[1]), map(plain, genes), fontsize=7.5)
    counts = np.array([*sizes.values()])
    for end in counts.cumsum()[:-1]:
        ax.axvline(end - 0.5, color=INK, lw=1.2)
    names = [f"{plain(name)} ({count})" for name, count in sizes.items()]
    ax.set_xticks(counts.cumsum() - (counts + 1) / 2, names, fontweight="bold")
    # A name must fit over its group, where a character takes about a hundredth of the width.
    if any(len(name) > 80 * n / len(z) + 8 for name, n in zip(names, counts, strict=True)):
        ax.set_xticks(ax.get_xticks(), names, rotation=30, ha="left", rotation_mode="anchor")
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
