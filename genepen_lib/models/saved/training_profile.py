"""Whether new samples were measured as the training samples were, and what to do if not.

All of it is our own design. Samples are compared with the closest *mixture* of the training
classes, so that a set of cases alone, or of controls alone, does not look like a batch effect.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import nnls

from ...arrays import Floats, Indices
from ...data.samples.levels import level_agreement, level_fault, pattern_fault
from ...errors import InputError
from .format import ModelFile, Training

TOLERATED_SHIFT = 1 / 3  # In standard deviations, of a gene or of the score within a class
MIN_COHORT = 10  # With fewer samples, a gene's mean is less certain than the tolerated shift
MIN_PROFILE = 50  # Genes that show a sample's level and spread
LARGEST_Z = 5  # So that a few wild genes do not decide a distance
LARGEST_LIMIT = 4  # Under LARGEST_Z, so that even a tiny training set's limit can be passed
SAMPLE_MARGIN = 0.5  # For a sample more unusual than training's; it averages out in a group
PRIOR_DEGREES = 4  # The weight, in samples, of all genes' common change in variance


def class_means(X: pd.DataFrame, sides: Indices, n_sides: int) -> Floats:
    """Classes × genes. A class without a value takes the gene's mean."""
    means = X.groupby(sides).mean().reindex(range(n_sides))
    return np.nan_to_num(np.where(means.isna(), X.mean(), means))


def summarise_training(X: pd.DataFrame, sides: Indices, scores: Floats) -> Training:
    """How far each tenth of the training samples lies from the other nine."""
    tenth = np.argsort(np.argsort(sides, kind="stable")) % 10
    found = []
    for held_out in (tenth == part for part in np.unique(tenth)):
        means = class_means(X[~held_out], sides[~held_out], sides.max() + 1)
        rest = _Genes(means, X[~held_out].std().fillna(0.0).to_numpy())
        found += [rest.departure(sample)[:2] for sample in X[held_out].to_numpy(dtype=float)]
    distances, levels = np.transpose(found)
    table, n_controls = pd.DataFrame(scores), int((sides == sides.min()).sum())
    return Training(
        n_cases=len(sides) - n_controls,
        n_controls=n_controls,
        score_sd=float((table - table.groupby(sides).transform("mean")).to_numpy().std()),
        distance_low=float(np.quantile(distances, 0.05)),
        distance_high=float(np.quantile(distances, 0.95)),
        level_sd=float(np.sqrt(np.mean(levels**2))),
    )


@dataclass(frozen=True)
class _Genes:
    means: Floats  # Classes × genes
    sd: Floats

    def between(self, shares: Floats) -> Floats:
        """The variance that a mixture of the classes adds to that within them."""
        return shares @ (self.means - shares @ self.means) ** 2

    def departure(self, values: Floats) -> tuple[float, float, int]:
        """Distance from the closest mixture (RMS, in SDs), median offset, and genes compared."""
        seen = ~np.isnan(values) & (self.sd > 0)
        if not seen.any():
            return 0.0, 0.0, 0
        sd = self.sd[seen]
        offsets = (values - self.means)[:, seen] / sd
        # The shortest mixture of the offsets is a multiple of this fit (Lawson & Hanson 1974).
        target = np.append(np.zeros(len(sd)), 1)
        scaled = offsets.T / (np.abs(offsets).max() or 1)
        shares = nnls(np.vstack([scaled, np.ones(len(offsets))]), target)[0]
        z = shares @ offsets / shares.sum()
        distance = np.sqrt(np.mean(np.minimum(z**2, LARGEST_Z**2)))
        return float(distance), float(np.median(z * sd)), len(z)


class TrainingProfile:
    """The stored summaries of a model's genes and its reference genes, whose weight is 0.

    Arrays of new values are samples × those genes, with NaN for what was not measured.
    """

    def __init__(self, summary: pd.DataFrame, record: ModelFile) -> None:
        training = self._training = record.training
        sizes = [it.n_samples for it in record.classes] or [training.n_controls, training.n_cases]
        means = [it.means for it in record.classes] or summary[["control_mean", "case_mean"]].T
        self._names, self._genes = summary.index, _Genes(np.array(means), summary["sd"].to_numpy())
        self._weights = summary["weight"].to_numpy(dtype=float)
        self._n_training, self.shares = sum(sizes), np.divide(sizes, sum(sizes))
        self.levels = self.shares @ self._genes.means
        shape = len(record.patterns), len(record.reference_genes)
        self._patterns = np.reshape(record.patterns, shape).T
        self._lower, self._upper = self._genes.means.min(axis=0), self._genes.means.max(axis=0)
        seen = np.maximum(self._lower - summary["min"], summary["max"] - self._upper)
        self._reach = np.maximum(LARGEST_Z * self._genes.sd, seen.to_numpy(dtype=float))

    def compare(self, values: Floats) -> tuple[str, list[str]]:
        """What sets the cohort as a whole apart from training, and each sample; "" for nothing."""
        samples = [self._difference(sample[None]) for sample in values]
        alike = np.array([not difference for difference in samples])
        # A few odd samples leave the others usable; a few that pass by chance prove nothing.
        if alike.mean() >= 0.5 or alike.sum() >= MIN_COHORT:
            cohort = self._difference(values[alike]) or self._narrowness(values[alike])
        else:
            cohort = self._difference(values) or next(filter(None, samples))
        return cohort, samples

    def _difference(self, values: Floats) -> str:
        """How these samples' mean is further from training than chance and tolerance allow."""
        means, counts = _means(values)
        distance, level, n_genes = self._genes.departure(means)
        if n_genes == 0:
            return ""
        chance = np.sqrt(1 / np.maximum(counts, 1) + 1 / self._n_training)
        typical_chance = float(np.median(chance[counts > 0]))
        margin = 1 + SAMPLE_MARGIN / np.sqrt(len(values)) + 2 / np.sqrt(n_genes)
        limit = np.hypot(TOLERATED_SHIFT, margin * self._training.distance_high * typical_chance)
        limit = min(limit, LARGEST_LIMIT)
        if distance > limit:
            amount = f"{distance:.2f} SD" + " or more" * bool(distance > LARGEST_LIMIT)
            return f"the typical gene lies {amount} from its training mean (limit {limit:.2f})"

        tolerance = TOLERATED_SHIFT * self._training.score_sd
        typical_sd = np.median(self._genes.sd[counts > 0])
        n_witnesses = n_genes if n_genes >= MIN_PROFILE else 1  # A panel's genes move together.
        level_error = np.hypot(self._training.level_sd, typical_sd / np.sqrt(n_witnesses))
        moves_score = abs(level * self._weights[counts > 0].sum()) > tolerance
        matters = moves_score or abs(level) > TOLERATED_SHIFT * typical_sd
        if matters and abs(level) > 4 * level_error * typical_chance:
            return f"all genes are shifted by {level:+.2g}"

        slack = TOLERATED_SHIFT * self._genes.sd + self._reach * chance
        excess = np.fmax(np.maximum(self._lower - means, means - self._upper) - slack, 0)
        effects = excess * np.abs(self._weights)
        if effects.sum() > tolerance:
            return f"{self._names[effects.argmax()]} lies far outside its training values"
        return ""

    def _narrowness(self, values: Floats) -> str:
        """A compressed scale leaves centred genes where they were, but too close to their means."""
        distances, _, n_genes = np.transpose([self._genes.departure(row) for row in values])
        if (
            np.median(n_genes) >= MIN_PROFILE
            and np.median(distances) < self._training.distance_low / 2
        ):
            return "the genes vary less than half as much as in training"
        return ""

    def restandardize(
        self, values: Floats, anchors: NDArray[np.bool_], case_share: float | None
    ) -> Floats:
        """Move each gene so that the anchors get the mean and SD they would have had in training.

        Those depend on the anchors' share of cases. If it is not known, training's stands in, and
        only the order of the scores holds. A gene that cannot be moved becomes NaN.
        """
        means, counts = _means(values[anchors])
        squares = np.nansum((values[anchors] - means) ** 2, axis=0)
        varies = np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)
        usable = (counts >= MIN_COHORT / 2) & varies & (self._genes.sd > 0)
        shares = self.shares if case_share is None else np.array([1 - case_share, case_share])
        mixing = self._genes.between(shares) - self._genes.between(self.shares)
        variances = self._genes.sd**2
        wanted = np.maximum(variances + mixing, variances / 100)[usable]
        centres = (shares @ self._genes.means)[usable]
        ratios, degrees = squares[usable] / wanted, counts[usable] - 1
        moved = np.full(values.shape, np.nan)
        if ratios.any():
            levels = means[usable], np.sqrt(squares[usable] / degrees)
            self._check_same_genes(values, *levels, centres, self._genes.sd[usable])
            common = np.median((ratios / degrees)[ratios > 0])
            gains = np.sqrt((degrees + PRIOR_DEGREES) / (ratios + PRIOR_DEGREES * common))
            moved[:, usable] = centres + (values - means)[:, usable] * gains
        return moved

    def _check_same_genes(self, values: Floats, *levels: Floats) -> None:
        """By their levels or, for log ratios, by which genes move together."""
        fault = level_fault(*levels)
        if not fault and np.isnan(level_agreement(*levels)):
            fault = pattern_fault(
                values[:, values.shape[1] - len(self._patterns) :], self._patterns
            )
        if fault:
            raise InputError(f"These samples do not fit the training data. {fault}")


def far_from_cohort(values: Floats) -> NDArray[np.bool_]:
    """Samples so far from their own cohort that they would set its means and SDs alone."""
    table = pd.DataFrame(values).dropna(axis="columns", how="all")
    distances = np.sqrt(((table - table.median()) ** 2).mean(axis="columns"))
    return (distances > 5 * distances.median()).to_numpy()


def _means(values: Floats) -> tuple[Floats, Indices]:
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    return np.nansum(values, axis=0) / np.where(counts, counts, np.nan), counts
