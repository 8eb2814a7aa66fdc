"""The penalties, each written in the solver's one form."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from ...arrays import Floats
from ...errors import InputError
from .design import Design
from .quadratic import Penalty

# 1 + τ is found iteratively in single precision, then rounded up to a power of this number. The
# penalty is thus safely convex, and the same whatever the rounding errors were.
_EIGENVALUE_STEP = 1.001


def genepen_penalty(adjacency: sparse.csr_array) -> Penalty:
    """|w|ᵀ(L² + 2Δ11ᵀ)|w|."""
    degrees = _degrees(adjacency)
    return _penalty(degrees, adjacency, link=-1, squared=True, constant=2 * degrees.max())


def graph_pen_penalty(adjacency: sparse.csr_array) -> Penalty:
    """|w|ᵀ(L + 11ᵀ)|w|."""
    return _penalty(_degrees(adjacency), adjacency, link=-1, constant=1)


def elastic_net_penalty(n_genes: int, l1_ratio: float) -> Penalty:
    """l1_ratio · Σ|w| + (1 − l1_ratio)/2 · wᵀw."""
    return _penalty(np.full(n_genes, (1 - l1_ratio) / 2), l1=l1_ratio)


def network_lasso_penalty(adjacency: sparse.csr_array, l1_ratio: float) -> Penalty:
    """l1_ratio · Σ|w| + (1 − l1_ratio)/2 · wᵀL̃w, with the normalised Laplacian L̃."""
    degrees = _degrees(adjacency)
    linked = degrees > 0
    scales = np.where(linked, degrees, 1) ** -0.5
    data = adjacency.data * np.repeat(scales, np.diff(adjacency.indptr)) * scales[adjacency.indices]
    normalized = sparse.csr_array((data, adjacency.indices, adjacency.indptr), adjacency.shape)
    half = (1 - l1_ratio) / 2
    return _penalty(np.where(linked, half, 0.0), normalized, link=-half, l1=l1_ratio)


def correlation_pen_penalty(design: Design) -> Penalty:
    """|w|ᵀ(θI + (1 − θ)(I + 11ᵀ − R))|w|, with the smallest θ that makes it convex."""
    n_genes = len(design.lengths)
    varies = design.deviations > 0
    scales = np.divide(design.quanta, design.deviations, where=varies, out=np.zeros(n_genes))
    rows = design.codes * np.sqrt(design.loss.weights, dtype=np.float32)
    rows *= scales[:, None].astype(np.float32)

    def excess(vector: Floats) -> Floats:
        """(R − 11ᵀ)v, through a samples × samples matrix."""
        pieces = [slice(first, first + 2048) for first in range(0, n_genes, 2048)]
        single = vector.astype(np.float32)
        moments = sum((rows[piece].T * single[piece]) @ rows[piece] for piece in pieces)
        products = [np.einsum("ij,ij->i", rows[piece] @ moments, rows[piece]) for piece in pieces]
        return np.concatenate(products) - vector.sum()

    largest = _largest_eigenvalue(excess, n_genes, tol=1e-4)
    power = np.ceil(np.log(max(largest, 0.5)) / np.log(_EIGENVALUE_STEP) + 0.5)
    share = min(1.0, _EIGENVALUE_STEP**-power)  # 1 − θ = 1 / (1 + τ).
    return _penalty(np.ones(n_genes), constant=share, correlation=share)


def pairwise_penalty(matrix: sparse.csr_array, constant: float) -> Penalty:
    """|w|ᵀ(matrix + constant · 11ᵀ)|w|, refused unless it is convex and penalises every gene."""
    if not np.isfinite(matrix.data).all():
        raise InputError("The penalty matrix holds a missing or infinite value.")
    if abs(matrix - matrix.T).max() > 1e-12 * abs(matrix).max():
        raise InputError("The penalty matrix is not symmetric.")
    lowest = matrix.min() + constant
    if lowest < -1e-12 * constant:
        raise InputError(f"The penalty is not convex: P has a negative entry, {lowest:.3g}.")
    diagonal = matrix.diagonal()
    if (diagonal + constant).min() <= 0:
        raise InputError(
            "P has a zero on its diagonal, so a gene has no penalty. Name it in `covariates`."
        )
    links = sparse.csr_array(matrix - sparse.diags_array(diagonal))
    dominant = (diagonal * (1 + 1e-12) >= abs(links).sum(axis=1)).all()  # Gershgorin's proof.
    if not (dominant or _is_semidefinite(matrix, constant)):
        raise InputError("The penalty is not convex: P has a negative eigenvalue.")
    return _penalty(diagonal, links, link=1, constant=constant)


def _is_semidefinite(matrix: sparse.csr_array, constant: float) -> bool:
    """By the signs of the pivots, which are those of the eigenvalues (Sylvester's law)."""
    size = matrix.shape[0]
    shifted = matrix + 1e-12 * abs(matrix).max() * sparse.eye_array(size)  # Allows for rounding.
    factor = splu(shifted.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    if not np.array_equal(factor.perm_r, factor.perm_c):
        return False
    negative = np.count_nonzero(factor.U.diagonal() < 0)
    # The constant can lift one eigenvalue. It does so if it turns the determinant's sign.
    return negative == 0 or (negative == 1 and constant * factor.solve(np.ones(size)).sum() <= -1)


def _degrees(adjacency: sparse.csr_array) -> Floats:
    return adjacency @ np.ones(adjacency.shape[1])


def _largest_eigenvalue(multiply: Callable[[Floats], Floats], size: int, tol: float) -> float:
    """By Lanczos's method. ARPACK's restarts would take up to four times as many products."""
    vector = np.random.default_rng(0).standard_normal(size)
    vector, previous = vector / np.linalg.norm(vector), np.zeros(size)
    diagonal, beside = [], [0.0]
    while True:
        image = multiply(vector) - beside[-1] * previous
        diagonal.append(image @ vector)
        image -= diagonal[-1] * vector
        values, vectors = linalg.eigh_tridiagonal(diagonal, beside[1:])
        beside.append(float(np.linalg.norm(image)))
        if not beside[-1] * abs(vectors[-1, -1]) > tol * max(values[-1], 0.5):
            return float(values[-1])
        vector, previous = image / beside[-1], vector


def _penalty(
    diagonal: Floats,
    links: sparse.csr_array | None = None,
    *,
    link: float = 0,
    l1: float = 0,
    squared: bool = False,
    constant: float = 0,
    correlation: float = 0,
) -> Penalty:
    """Fix the types, so that one compiled solver serves every penalty."""
    if links is None:
        links = sparse.csr_array((len(diagonal), len(diagonal)))
    return Penalty(
        l1=float(l1),
        diagonal=np.array(diagonal, dtype=np.float64),
        link=float(link),
        indptr=np.require(links.indptr, np.int32, ["C", "W"]),
        indices=np.require(links.indices, np.int32, ["C", "W"]),
        data=np.require(links.data, np.float64, ["C", "W"]),
        squared=squared,
        constant=float(constant),
        correlation=float(correlation),
    )
