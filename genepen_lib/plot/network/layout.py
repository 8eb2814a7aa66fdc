"""Places a graph's genes as labelled boxes that never overlap. Lengths are in points, y down."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from ...arrays import Floats, Indices
from ...stats.connectivity import component_labels

GAP = np.array([7.0, 6.0])  # Least space between two boxes: enough to see an edge.
STRIDE = np.array([50.0, 34.0])  # A typical distance between neighbouring boxes.
AREA_PER_BOX = 2.6
COMPONENT_GAP = 16.0
HEADING_HEIGHT = 20.0


@dataclass(frozen=True)
class Layout:
    """Box centres and sizes, the height used, and where the grid of isolated genes starts."""

    centres: Floats
    sizes: Floats
    height: float
    isolated_top: float


def arrange(adjacency: sparse.csr_array, sizes: Floats, width: float) -> Layout:
    """Components in rows, largest first, and under them the isolated genes in the order given."""
    labels = component_labels(adjacency, np.arange(len(sizes)))
    counts = np.bincount(labels)
    centres, sizes = np.zeros_like(sizes), sizes.copy()
    rows: list[list[tuple[Indices, Floats]]] = []
    for label in np.flatnonzero(counts > 1):
        members = np.flatnonzero(labels == label)
        placed = _place_component(adjacency[members][:, members], sizes[members], width)
        centres[members] = placed - (placed - sizes[members] / 2).min(axis=0)
        extent = (centres[members] + sizes[members] / 2).max(axis=0)
        if not rows or sum(e[0] + COMPONENT_GAP for _, e in rows[-1]) + extent[0] > width:
            rows.append([])
        rows[-1].append((members, extent))

    top = 0.0
    for row in rows:
        extents = np.array([extent for _, extent in row])
        space = (width - extents[:, 0].sum()) / len(row)
        left, row_height = space / 2, extents[:, 1].max()
        for members, extent in row:
            centres[members] += left, top + (row_height - extent[1]) / 2
            left += extent[0] + space
        top += row_height + COMPONENT_GAP

    isolated = np.flatnonzero(counts[labels] == 1)
    if len(isolated):
        cell = sizes[isolated].max(axis=0) + 4
        columns = max(1, int((width + 4) // cell[0]))
        cell[0] = (width + 4) / columns
        row_of, column_of = np.divmod(np.arange(len(isolated)), columns)
        sizes[isolated] = cell - 4
        corners = np.column_stack([column_of, row_of]) * cell + (0, top + HEADING_HEIGHT)
        centres[isolated] = corners + sizes[isolated] / 2
    return Layout(centres, sizes, float((centres + sizes / 2)[:, 1].max(initial=0)), top)


def _place_component(adjacency: sparse.csr_array, sizes: Floats, width: float) -> Floats:
    """Centres for one connected component, at most ``width`` across."""
    if len(sizes) == 2:
        return np.array([[0, 0], [0, 2.2 * sizes[0, 1]]])
    # Edges between well-connected genes are longer, which opens up a dense core.
    edges = np.argwhere(np.triu(adjacency.toarray()))
    degrees = np.bincount(edges.ravel())[edges]
    lengths = 0.6 * degrees.min(axis=1) ** 0.5 + 0.4 * degrees.max(axis=1) ** 0.3
    distances = shortest_path(sparse.csr_array((lengths, edges.T), adjacency.shape), directed=False)
    shape = _stress_layout(distances)

    area = AREA_PER_BOX * np.prod(sizes + GAP, axis=1).sum()
    room = max(width - sizes[:, 0].max(), 1.0)
    if area > 0.7 * room**2:
        shape = shape[:, ::-1]
    span = np.maximum(np.ptp(shape, axis=0), 0.1)
    shape = (shape - shape.min(axis=0)) / span
    if len(sizes) <= 8:
        frame = span / np.mean(lengths) * (sizes[:, 0].mean() + 14, 32)
    else:
        shape = (shape + shape.argsort(axis=0).argsort(axis=0) / (len(shape) - 1)) / 2
        frame = span * np.sqrt(area / span.prod()) * (1.3, 1 / 1.3)
    if frame[0] > room:
        frame = np.array([room, area / room])
    wanted = shape * frame + (sizes[:, 0].max() / 2, 0)
    centres = _nearest_free_places(wanted, sizes, width, np.argsort(distances.sum(axis=1)))
    return _untangle(centres, wanted, sizes, width, edges)


def _stress_layout(distances: Floats) -> Floats:
    """Points whose apart are close to ``distances`` (stress majorisation), long axis across."""
    n = len(distances)
    centring = np.eye(n) - 1 / n
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    points = vectors[:, -2:] * np.sqrt(np.maximum(values[-2:], 0))
    points += np.random.default_rng(0).normal(scale=0.05, size=points.shape)
    weights = 1 / (distances + np.eye(n)) ** 2 - np.eye(n)
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / n)
    for _ in range(100):
        apart = np.linalg.norm(points[:, None] - points, axis=2)
        pull = weights * distances / np.maximum(apart, 1e-9)
        points = inverse @ (pull.sum(axis=1)[:, None] * points - pull @ points)
    return points @ np.linalg.svd(points, full_matrices=False)[2].T


def _is_free(spots: Floats, size: Floats, centres: Floats, sizes: Floats, width: float) -> NDArray:
    """Whether a box at each spot is inside the panel and clear of the other boxes."""
    reach = (sizes + size) / 2 + GAP
    clash = (np.abs(spots[:, :1] - centres[:, 0]) < reach[:, 0]) & (
        np.abs(spots[:, 1:] - centres[:, 1]) < reach[:, 1]
    )
    inside = np.abs(spots[:, 0] - width / 2) <= max((width - size[0]) / 2, 10)
    return inside & ~clash.any(axis=1)


def _nearest_free_places(wanted: Floats, sizes: Floats, width: float, order: NDArray) -> Floats:
    """Put the boxes down in ``order``, each at the first free spot on a spiral from its place."""
    centres = wanted.copy()
    for count, gene in enumerate(order):
        placed, turns = order[:count], np.arange(200)
        while True:
            spiral = 3 * np.sqrt(turns) * np.exp(2.39996j * turns)
            spots = wanted[gene] + np.column_stack([spiral.real, spiral.imag])
            free = _is_free(spots, sizes[gene], centres[placed], sizes[placed], width)
            if free.any():
                break
            turns = turns + 200
        centres[gene] = spots[free.argmax()]
    return centres


def _untangle(
    centres: Floats, wanted: Floats, sizes: Floats, width: float, edges: Indices
) -> Floats:
    """Move one box at a time to a free spot near its place with fewer edges behind boxes.

    An edge that passes behind a box reads as two edges of that gene, so it costs the most.
    """
    rng, reach = np.random.default_rng(0), sizes / 2 + 3
    for radius in np.geomspace(1.0, 0.2, int(np.clip(2500 // len(edges), 2, 12))):
        for gene in rng.permutation(len(centres)):
            others = np.flatnonzero(np.arange(len(centres)) != gene)
            spots = centres[gene] + rng.normal(size=(60, 2)) * STRIDE * radius
            spots = spots[_is_free(spots, sizes[gene], centres[others], sizes[others], width)]
            spots = np.vstack([centres[gene], spots[:24]])
            own = (edges == gene).any(axis=1)
            offsets = centres[others] - spots[:, None]
            to_partners = offsets[:, np.isin(others, edges[own])]
            starts, ends = centres[edges[~own, 0]], centres[edges[~own, 1]]

            hidden = _crosses(starts - spots[:, None], ends - starts, reach[gene]).sum(axis=1)
            hidden += _crosses(-offsets[:, None], to_partners[:, :, None], reach[others]).sum(
                (1, 2)
            )
            clearance = (np.abs(offsets) - (sizes[others] + sizes[gene]) / 2).max(axis=2)
            crowding = np.maximum(1 - clearance / 18, 0) ** 2
            drift = (((spots - wanted[gene]) / STRIDE) ** 2).sum(axis=1)
            length = np.linalg.norm(to_partners / STRIDE, axis=2).mean(axis=1)
            cost = 2 * hidden + crowding.sum(axis=1) + 0.6 * drift + 0.2 * length
            centres[gene] = spots[cost.argmin()]
    return centres


def _crosses(starts: Floats, directions: Floats, reach: Floats) -> NDArray[np.bool_]:
    """Whether segments cross a box of half-size ``reach`` at the origin (separating axes)."""
    x, y, dx, dy = starts[..., 0], starts[..., 1], directions[..., 0], directions[..., 1]
    half_width, half_height = reach[..., 0], reach[..., 1]
    return (
        (np.abs(x + dx / 2) < half_width + np.abs(dx) / 2)
        & (np.abs(y + dy / 2) < half_height + np.abs(dy) / 2)
        & (np.abs(x * dy - y * dx) < half_width * np.abs(dy) + half_height * np.abs(dx))
    )
