"""A z-score for each gene's tie to the outcome, plain and cleared of noise that it shares.

Co-expressed genes drift together by chance, and when they are also neighbours the drift looks like
a module. So the cleared score is corrected for the strong factors of the whole matrix, and
then for the mean of its neighbours. A shared shift too large for chance is signal, and stays.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.special import expit
from sklearn.utils.extmath import randomized_svd

from ..arrays import Floats, Indices, column_blocks
from ..data.outcome import Outcome
from ..solvers.compiled import entry_point, kernel
from ..solvers.glm.design import LARGEST_CODE, Design
from ..solvers.graph.wiring import Wiring

Singles = NDArray[np.float32]

LEADERS = 100  # The genes that show what a study's signal is like
_MAX_FACTORS = 10
_MOST_SAMPLES_FOR_EIGH = 400  # Beyond this, a randomised decomposition is cheaper.
# The t statistic at which a shared shift is as likely signal as chance. Neighbourhoods are many.
_FACTOR_LIMIT, _NEIGHBOURHOOD_LIMIT = 3.0, 4.0
_RESIDUAL_FLOOR = 1e-4  # Of a gene's variance, so that a perfect separator has a finite score.


@dataclass(frozen=True, eq=False)
class GeneScores:
    """Each gene's class difference, and what is left of it, in units of that remainder's length."""

    effects: Floats
    residuals: Singles  # Genes × samples
    freedom: float
    consistency: Floats | float = 1.0  # Under 1 for a gene whose effect differs between batches

    def z(self, effects: Floats, lost: float = 0) -> Floats:
        """About standard normal without a class difference, and positive if higher in cases."""
        # Wallace's (1959) approximation of the normal deviate with the same tail as t.
        return np.sign(effects) * np.sqrt((self.freedom - lost - 0.5) * np.log1p(effects**2))

    def cleared_z(self, wiring: Wiring | None = None) -> Floats:
        """Without the noise of strong factors and of neighbours. It uses up the ``residuals``."""
        residuals, effects = self.residuals, self.effects.copy()
        lost = _remove_factors(residuals, effects, self.freedom)
        variances = np.maximum(_row_products(residuals, residuals), _RESIDUAL_FLOOR)
        if wiring is not None:
            _remove_neighbours(residuals, effects, variances, wiring, self.freedom - lost)
        return self.z(effects / np.sqrt(variances), lost)


def score_genes(design: Design, outcome: Outcome, n_samples: float | None = None) -> GeneScores:
    """Adjusted for the design's covariates, and within the patients who have both classes.

    ``outcome`` is that of the design's samples, and ``n_samples`` their ``effective_sample_size``,
    by default that of relative weights. The design's ``codes`` are freed.
    """
    weights = design.loss.weights
    root = np.sqrt(weights / weights.mean())
    pairs = outcome.paired_patients[:, None] == outcome.patients
    terms = np.vstack(
        [design.unpenalized, pairs, np.unique(outcome.strata)[:, None] == outcome.strata]
    )
    nuisance = linalg.orth((terms * root).T, rcond=1e-9)
    contrast = root * outcome.contrast
    contrast -= nuisance @ (nuisance.T @ contrast)
    if contrast @ contrast < 1e-10:  # The covariates determine the class.
        return GeneScores(np.zeros(len(design.means)), np.zeros_like(design.codes, np.float32), 1.0)
    basis = np.c_[contrast / np.linalg.norm(contrast), nuisance].astype(np.float32)
    freedom = max((n_samples or 1 / (weights @ weights)) - basis.shape[1], 1.0)

    residuals = design.codes * root.astype(np.float32)
    design.codes.resize((0, len(root)), refcheck=False)  # Nothing holds a view of them.
    fitted = residuals @ basis
    _subtract_product(residuals, fitted, basis.T)
    effects = fitted[:, 0].astype(np.float64)
    squares = _row_products(residuals, residuals)
    # A gene that the covariates explain leaves only its codes' rounding, of 1/12 a sample.
    scales = np.sqrt(squares + _RESIDUAL_FLOOR * effects**2 + len(root))
    effects /= scales
    residuals /= scales[:, None].astype(np.float32)
    consistency = _consistency(effects, residuals, basis, outcome.strata, freedom)
    return GeneScores(effects, residuals, freedom, consistency)


def _consistency(
    effects: Floats, residuals: Singles, basis: Singles, strata: Indices, freedom: float
) -> Floats | float:
    """1 / √(Cochran's Q per degree of freedom), at most 1, from a gene's effect in each batch.

    It counts only as far as the leading genes differ between batches by more than chance.
    """
    by_batch = basis[:, :1].astype(float) * (strata[:, None] == np.unique(strata))
    vectors, sizes, _ = linalg.svd(by_batch - basis @ (basis.T @ by_batch), full_matrices=False)
    if not (count := np.count_nonzero(sizes > 1e-3)):
        return 1.0
    spread = np.square(residuals @ vectors[:, :count].astype(np.float32)).sum(axis=1, dtype=float)
    spread *= freedom / count
    excess = spread[np.argsort(-np.abs(effects))[:LEADERS]].mean() - 1
    return np.maximum(spread, 1) ** (-np.clip(excess, 0, 1) / 2)


def _subtract_product(values: Singles, left: Singles, right: Singles) -> None:
    for rows in column_blocks(values.shape[1], np.arange(len(values))):
        values[rows[0] : rows[-1] + 1] -= left[rows] @ right


def effective_sample_size(weights: Floats, y: NDArray) -> float:
    """Kish's size, except that whole-number weights stand for repeats, as in scikit-learn.

    Weights that are the same throughout each class are class weights, and add no evidence.
    """
    varies = any(
        np.ptp(weights[(y == label) & (weights > 0)]) for label in np.unique(y[weights > 0])
    )
    if varies and (weights == np.round(weights)).all():
        return float(weights.sum())
    return float(weights.sum() ** 2 / (weights @ weights))


def _row_products(first: Singles, second: Singles) -> Floats:
    return np.einsum("ij,ij->i", first, second).astype(np.float64)


def _chance_share(t: Floats, limit: float) -> Floats:
    """Near 1 for a shift that chance explains, and near 0 beyond ``limit``."""
    return expit((limit**2 - t**2) / 2)


def _leading_components(residuals: Singles, count: int) -> tuple[Singles, Singles]:
    """The largest eigenvalues of the samples' cross products, and their vectors as columns."""
    if residuals.shape[1] <= _MOST_SAMPLES_FOR_EIGH:
        eigenvalues, vectors = np.linalg.eigh(residuals.T @ residuals)
        return eigenvalues[-count:], vectors[:, -count:]
    _, values, vectors = randomized_svd(residuals, count, n_iter=2, transpose=False, random_state=0)
    return values**2, vectors.T


def _remove_factors(residuals: Singles, effects: Floats, freedom: float) -> float:
    """Take the strong principal components out, in place. Returns the degrees of freedom used."""
    n_genes = len(residuals)
    # Few genes cannot tell a factor's shift from their own, nor few samples find the factor.
    most = min(_MAX_FACTORS, int(freedom) // 8, n_genes // 200)
    if most == 0:
        return 0.0
    eigenvalues, vectors = _leading_components(residuals, most)
    noise_edge = (1 + np.sqrt(n_genes / freedom)) ** 2  # Marchenko and Pastur's.
    strong = np.flatnonzero(eigenvalues > 1.2 * noise_edge)
    if len(strong) == 0:
        return 0.0
    loadings = residuals @ vectors[:, strong]
    shifts = effects @ loadings / eigenvalues[strong]
    shares = _chance_share(shifts * np.sqrt(freedom), _FACTOR_LIMIT)
    effects -= loadings @ (shares * shifts)
    _subtract_product(residuals, loadings, (shares * vectors[:, strong]).T.astype(np.float32))
    return float(shares.sum())


def _remove_neighbours(
    residuals: Singles,
    effects: Floats,
    variances: Floats,
    wiring: Wiring,
    freedom: float,
) -> None:
    """Regress each gene on its neighbours' sum within the classes, and correct it in place."""
    edges, scales = (wiring.indptr, wiring.indices, wiring.weights), wiring.degrees**-0.5
    codes = residuals.reshape(-1).view(np.int16)[: residuals.size].reshape(residuals.shape)
    norms, products, sums = _pool(*edges, scales.astype(np.float32), residuals, codes, effects)
    correlations, shifts = products / (norms * np.sqrt(variances)), sums / norms
    # Correlations within sampling error of zero are left alone.
    shares = np.maximum(1 - 2 / (freedom * correlations**2 + 1e-12), 0)
    shares *= _chance_share(shifts * np.sqrt(freedom), _NEIGHBOURHOOD_LIMIT)
    effects -= shares * correlations * np.sqrt(variances) * shifts
    variances *= np.maximum(1 - shares * (2 - shares) * correlations**2, _RESIDUAL_FLOOR)


@entry_point
def _pool(
    indptr: NDArray,
    indices: NDArray,
    weights: Singles,
    scales: Singles,
    residuals: Singles,
    codes: NDArray[np.int16],
    effects: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Sum each gene's neighbours. Returns the sum's norm, product with the gene, and effect.

    No row of ``residuals`` is longer than 1. They are rounded into ``codes``, which may share
    their memory.
    """
    n_genes, n_samples = residuals.shape
    norms, products, sums = np.empty(n_genes), np.empty(n_genes), np.empty(n_genes)
    pooled, quantum = np.empty(n_samples, np.float32), np.float32(1 / (LARGEST_CODE - 1))
    for gene in range(n_genes):  # Every edge reads a row, so 16 bits nearly halve the time.
        for i in range(n_samples):
            codes[gene, i] = np.int32(np.rint(residuals[gene, i] * np.float32(LARGEST_CODE - 1)))
    for gene in range(n_genes):
        for i in range(n_samples):
            pooled[i] = 0
        last, total = int(indptr[gene + 1]) - 1, 0.0
        for edge in range(int(indptr[gene]), last + 1, 4):  # Four at a time, padded with zeros
            a, u = _neighbour(indices, weights, scales, edge, last)
            b, v = _neighbour(indices, weights, scales, edge + 1, last)
            c, w = _neighbour(indices, weights, scales, edge + 2, last)
            d, x = _neighbour(indices, weights, scales, edge + 3, last)
            total += u * effects[a] + v * effects[b] + w * effects[c] + x * effects[d]
            for i in range(n_samples):
                pooled[i] += (
                    u * np.float32(codes[a, i])
                    + v * np.float32(codes[b, i])
                    + w * np.float32(codes[c, i])
                    + x * np.float32(codes[d, i])
                )
        square = product = np.float32(0)
        for i in range(n_samples):
            pooled[i] *= quantum
            square += pooled[i] * pooled[i]
            product += pooled[i] * np.float32(codes[gene, i]) * quantum
        norms[gene], products[gene], sums[gene] = np.sqrt(square + 1e-12), product, total
    return norms, products, sums


@kernel
def _neighbour(
    indices: NDArray, weights: Singles, scales: Singles, edge: int, last: int
) -> tuple[int, np.float32]:
    at = np.uint64(min(edge, last))
    return indices[at], weights[at] * scales[indices[at]] * np.float32(edge <= last)
