"""From a list of edges to a clean ``Network``."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from ...errors import InputError
from .network import Network


def network_from_edges(
    gene1: ArrayLike, gene2: ArrayLike, weights: ArrayLike | None = None
) -> Network:
    """The undirected network of these edges, with its genes in order of appearance.

    Loops and edges of weight 0 are dropped, a repeated pair keeps its largest weight, and weights
    above 1 are divided by the largest.
    """
    first, second = pd.Series(gene1), pd.Series(gene2)
    if len(first) != len(second):
        raise InputError(f"The edges have {len(first):,} starts but {len(second):,} ends.")
    codes, genes = pd.factorize(pd.concat([first, second], ignore_index=True))
    if (codes < 0).any():
        raise InputError(f"Edge {np.argmin(codes) % len(first) + 1} lacks a gene name.")
    return network_from_positions(genes, codes[: len(first)], codes[len(first) :], weights)


def network_from_positions(
    genes: Iterable[object],
    first: NDArray[np.integer],
    second: NDArray[np.integer],
    weights: ArrayLike | None = None,
    notes: Iterable[str] = (),
) -> Network:
    """``network_from_edges`` for edges whose ends are positions in ``genes``."""
    names, notes = pd.Index(genes), list(notes)
    values = _checked_weights(weights, names, first, second)
    if loops := np.count_nonzero(first == second):
        notes.append(f"Dropped {loops:,} edge(s) from a gene to itself.")
    if zeros := np.count_nonzero(values == 0):
        notes.append(f"Dropped {zeros:,} edge(s) of weight 0.")
    if loops or zeros:
        kept = (first != second) & (values > 0)
        first, second, values = first[kept], second[kept], values[kept]

    upper = _strongest(first, second, values, len(names))
    if repeats := len(values) - upper.nnz:
        notes.append(f"Merged {repeats:,} repeated or reversed edge(s), keeping the top weight.")
    if (largest := upper.data.max(initial=0)) > 1:
        upper.data /= largest
        notes.append(f"Edge weights were divided by the largest, {largest:g}.")
    return Network(names, (upper + upper.T).tocsr(), tuple(notes))


def _checked_weights(
    weights: ArrayLike | None, names: pd.Index, first: NDArray, second: NDArray
) -> NDArray[np.float64]:
    try:
        values = np.ones(len(first)) if weights is None else np.asarray(weights, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Edge weights must be numbers: {error}.") from None
    if values.shape != first.shape:
        raise InputError(f"There are {len(first):,} edges but {values.size:,} weights.")
    if not (valid := np.isfinite(values) & (values >= 0)).all():
        edge = np.argmin(valid)
        weight = "no weight" if np.isnan(values[edge]) else f"weight {values[edge]:g}"
        raise InputError(
            f"The edge {names[first[edge]]} – {names[second[edge]]} has {weight}. "
            "Edge weights must be finite and not negative."
        )
    return values


def _strongest(first: NDArray, second: NDArray, values: NDArray, size: int) -> sparse.csr_array:
    """The upper triangle with each pair's largest value, where SciPy would add repeats up."""
    if len(values) == 0:
        return sparse.csr_array((size, size))
    bits = size.bit_length()
    cells = np.minimum(first, second).astype(np.int64)
    cells <<= bits
    cells |= np.maximum(first, second)
    values = values[_sort(cells, 2 * bits)]
    starts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1]))
    cells = cells[starts]
    return sparse.csr_array(
        (
            np.maximum.reduceat(values, starts),
            (cells & (2**bits - 1)).astype(np.int32),
            np.searchsorted(cells, np.arange(size + 1) << bits).astype(np.int32),
        ),
        shape=(size, size),
    )


def _sort(keys: NDArray[np.int64], key_bits: int) -> NDArray[np.int64]:
    """Sort the keys in place, and return where each came from."""
    bits = len(keys).bit_length()
    if key_bits + bits > 63:
        order = keys.argsort()
        keys[:] = keys[order]
        return order
    # A plain sort, with the positions in the low bits, is several times faster than argsort.
    order = np.arange(len(keys))
    keys <<= bits
    keys |= order
    keys.sort()
    np.bitwise_and(keys, 2**bits - 1, out=order)
    keys >>= bits
    return order
