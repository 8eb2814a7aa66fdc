"""Per-gene statistics of cases against controls: the pooled t statistic and SAM's d."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..solvers.compiled import entry_point

# A variance is at least this share of the gene's total variance, so that a gene which is
# constant within the classes gets a large but finite score.
VARIANCE_FLOOR = 1e-9
# A spread below this share of the mean is rounding error.
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class ClassMoments:
    """Counts, means and centred sums of squares: row 0 for controls, row 1 for cases."""

    counts: NDArray[np.float64]
    means: NDArray[np.float64]
    squares: NDArray[np.float64]

    @cached_property
    def difference(self) -> NDArray[np.float64]:
        """Cases minus controls; zero for a gene that does not vary."""
        return np.where(self.total_squares > 0, self.means[1] - self.means[0], 0.0)

    @cached_property
    def total_squares(self) -> NDArray[np.float64]:
        """Squares about the overall mean; zero for a gene that is constant or lacks a class."""
        controls, cases = self.counts
        n = np.maximum(controls + cases, 1)
        between = controls * cases / n * (self.means[1] - self.means[0]) ** 2
        total = self.squares[0] + self.squares[1] + between
        varies = (total > n * (ROUNDING * self.means[0]) ** 2) & (controls * cases > 0)
        return np.where(varies, total, 0.0)

    @cached_property
    def pooled_variance(self) -> NDArray[np.float64]:
        """The variance within classes. Always positive: 1 for a gene that does not vary."""
        return self._variance(self.squares.sum(axis=0), self.counts.sum(axis=0) - 2)

    @cached_property
    def class_variances(self) -> NDArray[np.float64]:
        """Each class's own variance, positive like ``pooled_variance``."""
        return self._variance(self.squares, self.counts - 1)

    @cached_property
    def standard_error(self) -> NDArray[np.float64]:
        """The standard error of ``difference``."""
        return np.sqrt(self.pooled_variance * (1 / np.maximum(self.counts, 1)).sum(axis=0))

    def t(self) -> NDArray[np.float64]:
        return self.difference / self.standard_error

    def sam(self) -> NDArray[np.float64]:
        varies = self.total_squares > 0
        s0 = sam_fudge_factor(self.difference[varies], self.standard_error[varies])
        return self.difference / (self.standard_error + s0)

    def _variance(self, squares: NDArray, freedom: NDArray) -> NDArray[np.float64]:
        floored = np.maximum(squares, VARIANCE_FLOOR * self.total_squares)
        return np.where(self.total_squares > 0, floored / np.maximum(freedom, 1), 1.0)


def class_moments(X: ArrayLike, y: ArrayLike) -> ClassMoments:
    """The moments of samples × genes, leaving NaN out. ``y`` is 1 for a case, 0 for a control."""
    values, labels = np.ascontiguousarray(X, dtype=np.float64), np.asarray(y)
    is_case = labels == 1
    if values.ndim != 2 or labels.shape != values.shape[:1] or not (is_case | (labels == 0)).all():
        raise InputError("y must hold one label for each row of X: 1 for a case, 0 for a control.")
    return ClassMoments(*_accumulate(values, is_case))


def sam_fudge_factor(difference: NDArray, standard_error: NDArray) -> float:
    """SAM's s0, chosen as the R package samr does.

    Genes are binned by percentile of their standard error. Of every fifth percentile, s0 is the
    one that makes the spread of d most even across the bins. Under 500 genes, too few to
    fill the bins, it is the fifth percentile.
    """
    if len(difference) < 500:
        return float(np.quantile(standard_error, 0.05)) if len(difference) else 0.0
    order = np.argsort(standard_error)
    differences, errors = difference[order], standard_error[order]
    percentiles = np.quantile(errors, np.linspace(0, 1, 101))
    ends = np.unique(np.searchsorted(errors, percentiles[1:], side="right"))
    candidates = percentiles[::5]
    trials = np.append(0.0, candidates[1:])[:, None]  # samr tries 0 for the lowest percentile.

    # Bins differ little in size, so all of one size go through NumPy together.
    sizes = np.diff(ends, prepend=0)
    spreads = []
    for size in np.unique(sizes):
        members = ends[sizes == size, None] - size + np.arange(size)
        d = differences[members] / (errors[members] + trials[:, None])
        d -= _sort_for_median(d)[..., None]
        spreads.append(_sort_for_median(np.abs(d, out=d)))
    spread = np.hstack(spreads)
    unevenness = spread.std(axis=1) / np.maximum(spread.mean(axis=1), np.finfo(float).tiny)
    return float(candidates[np.argmin(unevenness)])


def _sort_for_median(values: NDArray) -> NDArray:
    """Sort in place along the last axis, which is several times faster than ``np.median``."""
    values.sort()
    size = values.shape[-1]
    return (values[..., (size - 1) // 2] + values[..., size // 2]) / 2


@entry_point
def _accumulate(X: NDArray, is_case: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Welford's update: one pass, and exactly zero squares for a constant gene."""
    shape = (2, X.shape[1])
    counts, means, squares = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    for i in range(X.shape[0]):
        k = 1 if is_case[i] else 0
        row, count, mean, square = X[i], counts[k], means[k], squares[k]
        for j in range(len(row)):
            present = row[j] == row[j]
            n = count[j] + (1.0 if present else 0.0)
            deviation = row[j] - mean[j] if present else 0.0
            step = deviation / (n if n > 0.0 else 1.0)
            count[j] = n
            mean[j] += step
            square[j] += deviation * (deviation - step)
    return counts, means, squares
