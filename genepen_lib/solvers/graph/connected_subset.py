"""A heuristic for the most valuable set of k genes that forms few connected subnetworks.

The exact problem is NP-hard. The search grows a set along the paths of best mean prize, lets it
overshoot, prunes its poorest branches, and repeats that while the total prize rises.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ...arrays import Floats, Indices
from .induced import induced_subgraph

Mask = NDArray[np.bool_]

_STARTS = 3
_ROUNDS = 4
_OVERSHOOT = 0.3
_LONGEST_PATH = 4  # Genes added in one step: a prize and up to three links to it.
_CANDIDATES_PER_GENE = 30


class _Forest(NamedTuple):
    """A depth-first forest of a set. Each array is indexed by place in the order of visits."""

    genes: Indices
    parent: Indices  # -1 for a root.
    hangs: Mask  # Whether the subtree reaches the rest through its parent alone.


def connected_subset(
    adjacency: sparse.csr_array, prizes: Floats, n_genes: int, n_components: int = 1
) -> Indices:
    """Up to ``n_genes`` sorted indices, of high total prize, in at most ``n_components`` pieces.

    Prizes must be positive. Fewer genes come back only if the network's chosen components hold
    no more.
    """
    ranking = np.argsort(-prizes, kind="stable")
    if n_components >= min(n_genes, len(prizes)):
        return np.sort(ranking[:n_genes])
    # Most prizes are negligible, so the search stays among the leading genes if they can fill it.
    n_candidates = _CANDIDATES_PER_GENE * max(n_genes, 50)
    for candidates in (ranking[:n_candidates], ranking):
        graph = induced_subgraph(adjacency, candidates)
        chosen = _search(graph, prizes[candidates], n_genes, n_components)
        if len(chosen) == n_genes or len(candidates) == len(ranking):
            break
    return np.sort(candidates[chosen])


def _search(graph: sparse.csr_array, prizes: Floats, n_genes: int, n_components: int) -> Indices:
    """The best result of a few starts, on genes in order of falling prize."""
    # A symmetric graph's strong components are its components, and SciPy finds them faster.
    labels = connected_components(graph, connection="strong")[1]
    allowed = np.isin(labels, _richest(labels, prizes, n_genes)[:n_components])
    leaders = np.flatnonzero(allowed)[:n_genes]
    pieces = connected_components(induced_subgraph(graph, leaders), connection="strong")[1]
    by_prize = _richest(pieces, prizes[leaders], n_genes)
    if len(by_prize) <= n_components:
        return leaders
    indptr, indices = graph.indptr.astype(np.intp), graph.indices.astype(np.intp)
    results = []
    for first in range(min(_STARTS, len(by_prize) - n_components + 1)):
        inside = np.zeros(len(prizes), dtype=bool)
        inside[leaders[np.isin(pieces, by_prize[first : first + n_components])]] = True
        results.append(_improve(indptr, indices, prizes, allowed, inside, n_genes, n_components))
    return max(results, key=lambda genes: prizes[genes].sum())


def _richest(labels: Indices, prizes: Floats, n_genes: int) -> Indices:
    """The labels, ordered by the total prize of their first ``n_genes`` members."""
    order = np.argsort(labels, kind="stable")
    place = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    counted = order[place < n_genes]
    return np.argsort(-np.bincount(labels[counted], prizes[counted]), kind="stable")


@njit(cache=True, nogil=True)
def _improve(
    indptr: Indices,
    indices: Indices,
    prizes: Floats,
    allowed: Mask,
    inside: Mask,
    n_genes: int,
    n_components: int,
) -> Indices:
    """Overshoot and prune until that no longer pays."""
    best = np.flatnonzero(inside)
    for _ in range(_ROUNDS):
        for size in (n_genes + _LONGEST_PATH + int(_OVERSHOOT * n_genes), n_genes):
            _grow(indptr, indices, prizes, allowed, inside, size, n_components)
            _prune(indptr, indices, prizes, inside, n_genes, n_components)
        found = np.flatnonzero(inside)
        if len(found) <= len(best) and prizes[found].sum() <= prizes[best].sum():
            break
        best = found
    return best


@njit(cache=True, nogil=True)
def _grow(
    indptr: Indices,
    indices: Indices,
    prizes: Floats,
    allowed: Mask,
    inside: Mask,
    size: int,
    n_components: int,
) -> None:
    """Add the shortest path of best mean prize, or open a spare component, until ``size``."""
    n = len(prizes)
    # For each gene: the richest of the shortest paths from the set, and its last step.
    length, gain, previous = np.full(n, n + _LONGEST_PATH), np.zeros(n), np.full(n, -1)
    queue, queued_at = np.empty(n, np.intp), np.full(n, -1)
    added = np.flatnonzero(inside)
    count = tail = len(added)
    queue[:tail] = added
    length[added] = 0
    while count < size:
        head = 0
        while head < tail:
            gene = queue[head]
            head += 1
            steps = length[gene] + 1
            if steps > _LONGEST_PATH:
                break
            for other in indices[indptr[gene] : indptr[gene + 1]]:
                if steps > length[other]:
                    continue
                if steps < length[other] or gain[gene] + prizes[other] > gain[other]:
                    length[other], previous[other] = steps, gene
                    gain[other] = gain[gene] + prizes[other]
                    if queued_at[other] != count:
                        queued_at[other] = count
                        queue[tail] = other
                        tail += 1

        target, best, first_free, room = -1, -1.0, -1, min(size - count, _LONGEST_PATH)
        for gene in range(n):
            if prizes[gene] <= best:  # The mean of a path that ends no better cannot lead.
                break
            if allowed[gene] and not inside[gene]:
                first_free = gene if first_free < 0 else first_free
                if length[gene] <= room and gain[gene] > best * length[gene]:
                    target, best = gene, gain[gene] / length[gene]
        if n_components > 1 and first_free != target:
            roots = _forest(indptr, indices, inside).parent < 0
            if roots.sum() < n_components:
                target, previous[first_free] = first_free, -1
        if target < 0:
            return
        tail = 0
        while target >= 0 and not inside[target]:
            inside[target], length[target], gain[target] = True, 0, 0.0
            queue[tail] = target
            tail += 1
            target = previous[target]
        count += tail


@njit(cache=True, nogil=True)
def _prune(
    indptr: Indices, indices: Indices, prizes: Floats, inside: Mask, size: int, n_components: int
) -> None:
    """Drop the gene that, with all that hangs on it, has the least mean prize, until ``size``."""
    while inside.sum() > size:
        genes, parent, hangs = _forest(indptr, indices, inside)
        spare = n_components - (parent < 0).sum()
        subtree_prize, subtree_size = prizes[genes], np.ones(len(genes), np.intp)
        branch_prize, branch_size = subtree_prize.copy(), subtree_size.copy()
        pieces = np.where(parent < 0, -1, 0)  # Components gained if the gene alone goes.
        worst, least, alone = -1, np.inf, False
        for at in range(len(genes) - 1, -1, -1):
            can_go_alone = pieces[at] <= spare
            mean = prizes[genes[at]] if can_go_alone else branch_prize[at] / branch_size[at]
            if mean < least and (can_go_alone or branch_size[at] < len(genes) - size // 2):
                worst, least, alone = at, mean, can_go_alone
            up = parent[at]
            if up >= 0:
                subtree_prize[up] += subtree_prize[at]
                subtree_size[up] += subtree_size[at]
                if hangs[at]:
                    branch_prize[up] += subtree_prize[at]
                    branch_size[up] += subtree_size[at]
                    pieces[up] += 1
        inside[genes[worst]] = False
        if not alone:
            for child in np.flatnonzero((parent == worst) & hangs):
                inside[genes[child : child + subtree_size[child]]] = False


@njit(cache=True, nogil=True)
def _forest(indptr: Indices, indices: Indices, inside: Mask) -> _Forest:
    """Tarjan's search for cut vertices, rooted at the first gene of each component."""
    members = np.flatnonzero(inside)
    genes, parent, lowest = np.empty_like(members), np.empty_like(members), np.empty_like(members)
    next_edge, place, count = np.empty_like(members), np.full(len(inside), -1), 0
    for root in members:
        at, gene = -1, root if place[root] < 0 else -1
        while gene >= 0 or at >= 0:
            if gene >= 0:
                place[gene], genes[count], parent[count], lowest[count] = count, gene, at, count
                next_edge[count] = indptr[gene]
                at, gene, count = count, -1, count + 1
            for edge in range(next_edge[at], indptr[genes[at] + 1]):
                other = indices[edge]
                if inside[other]:
                    if place[other] < 0:
                        gene, next_edge[at] = other, edge + 1
                        break
                    lowest[at] = min(lowest[at], place[other])
            if gene < 0:
                if parent[at] >= 0:
                    lowest[parent[at]] = min(lowest[parent[at]], lowest[at])
                at = parent[at]
    return _Forest(genes, parent, lowest >= parent)
