"""Join chosen genes in a network, through few links and few exchanges.

The best answer is a Steiner tree, which is NP-hard to find. This greedy search adds the links that
join most genes, and when they run out, exchanges a weak gene outside for a neighbour of like merit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from ...arrays import Floats, Indices
from ..compiled import entry_point, kernel

_OUT, _MEMBER, _LINK = 0, 1, 2
_LONGEST_PATH = 3  # Links that may lead to one gene
_JOINED_SHARE = 0.9  # Exchanges stop at this share of the genes.
_LEAST_MERIT = 0.6  # Of the gene that is replaced


class Candidates(NamedTuple):
    """By gene. One replaces another only if it has the same sign, and is strong if that was."""

    merits: Floats
    signs: NDArray[np.int8]
    strong: NDArray[np.bool_]


class _Pieces(NamedTuple):
    """The components of the members and links. The *core* is the few with most members."""

    genes: Indices  # Piece by piece
    piece: Indices  # Of each of those
    sizes: Indices  # Members in each piece
    in_core: NDArray[np.bool_]  # By piece


def link_genes(
    adjacency: sparse.csr_array, candidates: Candidates, chosen: Indices, n_components: int = 1
) -> tuple[Indices, Indices]:
    """As many genes as were ``chosen``, and at most half as many links, both sorted.

    The best third of the genes stay, joined or not.
    """
    roles, joined = _join(adjacency, candidates, chosen, n_components)
    if 2 * joined < len(chosen):  # The core may have begun on an island of the network.
        labels = csgraph.connected_components(adjacency, directed=False)[1]
        fullest = np.argsort(-np.bincount(labels[chosen]), kind="stable")[:n_components]
        mainland = sparse.diags_array(np.isin(labels, fullest).astype(float)).tocsr() @ adjacency
        again, more = _join(mainland, candidates, chosen, n_components)
        roles = again if more > joined else roles
    return np.flatnonzero(roles == _MEMBER), np.flatnonzero(roles == _LINK)


def _join(
    adjacency: sparse.csr_array, candidates: Candidates, chosen: Indices, n_components: int
) -> tuple[NDArray[np.int8], int]:
    """Each gene's role, and the number of members in the core."""
    roles = np.zeros(len(candidates.merits), np.int8)
    roles[chosen] = _MEMBER
    ranked = chosen[np.argsort(-candidates.merits[chosen], kind="stable")]
    spare = np.zeros(len(roles), bool)
    spare[ranked[-(-len(ranked) // 3) :]] = True
    indptr, indices = (
        a.astype(np.int32, copy=False) for a in (adjacency.indptr, adjacency.indices)
    )
    return roles, _search(indptr, indices, candidates, roles, spare, n_components)


@entry_point
def _search(
    indptr: NDArray,
    indices: NDArray,
    candidates: Candidates,
    roles: NDArray,
    spare: NDArray,
    n_components: int,
) -> int:
    """Each step joins more members, or drops a link that joins none, so the search ends."""
    n_members = (roles == _MEMBER).sum()
    while True:
        pieces = _find_pieces(indptr, indices, roles, n_components)
        joined, room = _joined(pieces), n_members // 2 - (len(pieces.genes) - n_members)
        steps, gains = _survey(indptr, indices, roles, pieces)
        if _add_links(indptr, indices, candidates.merits, roles, pieces, steps, gains, room):
            continue
        if _drop_idle_link(indptr, indices, roles, joined, n_components):
            continue
        is_enough = joined >= _JOINED_SHARE * n_members
        if is_enough or not _exchange(candidates, roles, spare, pieces, steps):
            return joined


@kernel
def _find_pieces(indptr: NDArray, indices: NDArray, roles: NDArray, n_components: int) -> _Pieces:
    inside = np.flatnonzero(roles)
    genes, piece, sizes = np.empty_like(inside), np.empty_like(inside), np.zeros_like(inside)
    rank, seen = np.zeros(len(inside)), np.zeros(len(roles), np.bool_)
    head = tail = count = 0
    for root in inside:
        if not seen[root]:
            seen[root], genes[tail], tail = True, root, tail + 1
            while head < tail:
                gene, piece[head], head = genes[head], count, head + 1
                sizes[count] += roles[gene] == _MEMBER
                rank[count] += (indptr[gene + 1] - indptr[gene]) / (len(indices) + 1)  # For ties
                for other in indices[indptr[gene] : indptr[gene + 1]]:
                    if roles[other] and not seen[other]:
                        seen[other], genes[tail], tail = True, other, tail + 1
            rank[count] += sizes[count]
            count += 1
    in_core = np.zeros(count, np.bool_)
    for _ in range(min(n_components, count)):
        best = np.argmax(rank[:count])
        in_core[best], rank[best] = True, -1
    return _Pieces(genes, piece, sizes[:count], in_core)


@kernel
def _joined(pieces: _Pieces) -> int:
    joined = 0
    for piece, size in enumerate(pieces.sizes):
        joined += size * pieces.in_core[piece]
    return joined


@kernel
def _survey(
    indptr: NDArray, indices: NDArray, roles: NDArray, pieces: _Pieces
) -> tuple[NDArray, NDArray]:
    """By gene outside: 1 if it touches the core, and the members outside that it touches."""
    steps, gains = np.zeros(len(roles), np.int8), np.zeros(len(roles), np.int32)
    last_piece = np.full(len(roles), -1, np.int32)
    for at, gene in enumerate(pieces.genes):
        piece = pieces.piece[at]
        for other in indices[indptr[gene] : indptr[gene + 1]]:
            if not roles[other] and last_piece[other] != piece:
                last_piece[other] = piece
                if pieces.in_core[piece]:
                    steps[other] = 1
                else:
                    gains[other] += pieces.sizes[piece]
    return steps, gains


@kernel
def _add_links(
    indptr: NDArray,
    indices: NDArray,
    merits: Floats,
    roles: NDArray,
    pieces: _Pieces,
    steps: NDArray,
    gains: NDArray,
    room: int,
) -> bool:
    """Add the shortest path from the core that joins most members, or a link that makes a better
    core. Of equal ones, the gene of most merit. ``steps`` grows to the distances searched."""
    smallest = len(roles)
    for piece, size in enumerate(pieces.sizes):
        smallest = min(smallest, size) if pieces.in_core[piece] else smallest
    previous = np.full(len(roles), -1, np.int32)
    gainers = np.flatnonzero(gains)
    for length in range(1, min(room, _LONGEST_PATH) + 1):
        best, most = -1, 0
        for gene in gainers:
            if length > 1 and not steps[gene]:
                for other in indices[indptr[gene] : indptr[gene + (length > 2)]]:
                    _reach(indptr, indices, merits, roles, steps, previous, int(other), length - 1)
                _reach(indptr, indices, merits, roles, steps, previous, int(gene), length)
            gain = gains[gene] if steps[gene] == length else gains[gene] - smallest
            if gain > most or (0 < gain == most and merits[gene] > merits[best]):
                best, most = int(gene), gain
        while best >= 0:
            roles[best], best = _LINK, previous[best]
        if most:
            return True
    return False


@kernel
def _reach(
    indptr: NDArray,
    indices: NDArray,
    merits: Floats,
    roles: NDArray,
    steps: NDArray,
    previous: NDArray,
    gene: int,
    length: int,
) -> None:
    """Reach a gene outside in so many steps if it can be, through the neighbour of most merit."""
    if not (roles[gene] or steps[gene]):
        for entry in range(indptr[gene], indptr[gene + 1]):
            other = indices[entry]
            if steps[other] == length - 1 and (
                not steps[gene] or merits[other] > merits[previous[gene]]
            ):
                steps[gene], previous[gene] = length, other


@kernel
def _drop_idle_link(
    indptr: NDArray, indices: NDArray, roles: NDArray, joined: int, n_components: int
) -> bool:
    for link in np.flatnonzero(roles == _LINK):
        roles[link] = _OUT
        if _joined(_find_pieces(indptr, indices, roles, n_components)) == joined:
            return True
        roles[link] = _LINK
    return False


@kernel
def _exchange(
    candidates: Candidates, roles: NDArray, spare: NDArray, pieces: _Pieces, steps: NDArray
) -> bool:
    """Replace a member outside the core by the link or neighbour that loses least merit."""
    merits, signs, strong = candidates
    near = np.flatnonzero((steps == 1) | (roles == _LINK))
    old, new, best = -1, -1, _LEAST_MERIT
    for at, gene in enumerate(pieces.genes):
        for other in near[: len(near) * (spare[gene] > pieces.in_core[pieces.piece[at]])]:
            alike = signs[other] == signs[gene] and strong[other] >= strong[gene]
            if alike and merits[other] > best * merits[gene]:
                old, new, best = gene, other, merits[other] / merits[gene]
    if old >= 0:
        roles[old], roles[new], spare[old] = _OUT, _MEMBER, False
    return old >= 0
