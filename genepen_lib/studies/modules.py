"""The study of Hu, Bull & Jiang (2012): seven classifiers, over numbers of seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn import config_context

from ..data.missing import imputed, observed_means
from ..data.samples.batches import without_batches
from ..data.study import Study
from ..errors import InputError
from ..models.modules import seed_rules
from ..models.modules.module_rules import Covariance, ModuleRules
from ..models.resampling import Resampling, Rows
from ..parallel import LARGE_TASK, jobs_for
from ..stats.error_rates import CROSS_VALIDATED, difference_interval, error_interval
from ..stats.metrics import ERROR
from ..stats.performance import FEWER_OR_MORE, side_of
from ..stats.seed_modules import Module, SeedSearch, Similarity, Statistic

SEED_RULES: dict[str, Callable[[SeedSearch, NDArray], seed_rules.Rule]] = {
    "DQDA": seed_rules.QuadraticRule,
    "DLDA": seed_rules.diagonal_lda,
    "1NN": seed_rules.NearestRule,
    "Tree": seed_rules.TreeRule,
    "SVM": seed_rules.linear_svm,
}
METHODS = (*SEED_RULES, "MPCLR", "MLDA")
PAPER_SIZES = (5, 10, 15, 20, 30, 40, 50)


@dataclass(frozen=True, eq=False)
class ModuleComparison:
    """What ``compare_module_classifiers`` found.

    Attributes
    ----------
    error_rates : a row per ``statistic``, ``n_seeds`` and ``method``: ``error``, its 95% interval
        (``error_low``, ``error_high``), ``repeat_sd``, ``sensitivity``, ``specificity``, and for
        MPCLR the ``separated_share`` of its fits.
    summary : a row per ``statistic`` and ``method``, averaged over the sizes: the same error
        columns, and ``versus_mlda``, the paired difference from MLDA's error, with an interval
        that allows for the six comparisons.
    samples : each sample's share of wrong predictions by each method.
    fold_modules : for each statistic, each training set's modules in the order of their seeds.
    folds, repeats : as run; there are fewer folds than asked for if a class cannot fill them.
    guess_error : the error of always predicting the larger class.
    """

    error_rates: pd.DataFrame
    summary: pd.DataFrame
    samples: pd.DataFrame
    fold_modules: dict[str, list[list[Module]]]
    folds: int
    repeats: int
    guess_error: float

    @property
    def means(self) -> pd.DataFrame:
        """The rows of ``summary`` for the first statistic, by method. The verdicts rest on them."""
        return self.summary.head(len(METHODS)).set_index("method")

    @property
    def beats_guessing(self) -> bool:
        """Whether the interval of MLDA's error lies below ``guess_error``."""
        return bool(self.means.loc["MLDA", "error_high"] < self.guess_error)

    @property
    def against_mlda(self) -> dict[str, str]:
        """Whether each other method makes "fewer" or "more" errors than MLDA, or "unclear"."""
        gaps = self.means.drop(index="MLDA")[["versus_mlda_low", "versus_mlda_high"]]
        return {m: side_of(0, low, high, FEWER_OR_MORE) for m, low, high in gaps.itertuples()}

    def table(self, statistic: Statistic = "t") -> pd.DataFrame:
        """The errors in the paper's layout: a row per number of seeds, a column per method."""
        rows = self.error_rates[self.error_rates["statistic"] == statistic]
        return rows.pivot(index="n_seeds", columns="method", values="error")[list(METHODS)]


def compare_module_classifiers(
    study: Study,
    sizes: Sequence[int] = PAPER_SIZES,
    statistics: Sequence[Statistic] = ("t", "sam"),
    folds: Any = 10,
    repeats: int = 10,
    *,
    similarity: Similarity = "correlation",
    covariance: Covariance = "full",
    n_modules: int = 0,
    seed: int = 0,
    n_jobs: int | None = None,
) -> ModuleComparison:
    """Cross-validate the paper's seven classifiers at each number of seeds in ``sizes``.

    Imputed values, batch means, seeds and modules come from each training set alone, and a
    patient's samples (``study.groups``) stay in one fold. A size beyond the number of genes is cut
    to it. Each fold keeps the modules of its largest size, or ``n_modules`` if that is more.
    ``folds`` may be a scikit-learn splitter that tests every sample equally often.
    """
    study.require_two_classes("The comparison of module classifiers")
    if not len(sizes) or not len(statistics) or min(*sizes, repeats) < 1:
        raise InputError("Give at least one statistic and size; sizes and repeats start at 1.")
    X, y = np.asarray(study.X, dtype=np.float64), study.outcome.values
    X, n_jobs = X if X.nbytes > LARGE_TASK else np.ascontiguousarray(X), jobs_for(X.nbytes, n_jobs)
    sizes = sorted({min(size, X.shape[1]) for size in sizes})
    statistics = list(dict.fromkeys(statistics))
    adjacency = None
    if similarity == "network_overlap" and study.network is not None:
        adjacency = study.network.adjacency
    design = _Design(
        sizes, statistics, similarity, adjacency, covariance, max(n_modules, sizes[-1])
    )

    resampling = Resampling.of(study.outcome, folds, repeats, seed).checked()
    task = partial(_run_fold, X, y, study.batch, np.flatnonzero(np.isnan(X).any(axis=0)), design)
    results = resampling.run(task, description="Module study", n_jobs=n_jobs)
    by_fold, separated, modules = zip(*results, strict=True)

    scores = resampling.held_out(by_fold)
    # In C order, because the order of a sum decides how an error such as 0.1725 is rounded.
    wrong = np.moveaxis(np.array([ERROR.losses(y, repeat) for repeat in scores]), 1, -1).copy("C")
    return ModuleComparison(
        *_tables(wrong, np.mean(separated, axis=0), study, design),
        {name: [fold[name] for fold in modules] for name in statistics},
        resampling.n_folds,
        resampling.repeats,
        ERROR.chance(study.outcome),
    )


@dataclass(frozen=True)
class _Design:
    sizes: Sequence[int]
    statistics: Sequence[Statistic]
    similarity: Similarity
    adjacency: sparse.csr_array | None
    covariance: Covariance
    n_modules: int


def _run_fold(
    X: NDArray,
    y: NDArray,
    batch: pd.Series | None,
    incomplete: NDArray,
    design: _Design,
    *split: Rows,
) -> tuple[NDArray, NDArray, dict]:
    """Scores (samples × statistics × sizes × methods), where MPCLR separated, and the modules."""
    if batch is not None:
        X = without_batches(pd.DataFrame(X, copy=False), batch, split[0]).to_numpy()
    train, test = X[split[0]], X[split[1]]
    means = observed_means(train[:, incomplete])
    for part in (train, test):
        part[:, incomplete] = imputed(part[:, incomplete], means)
    training = SeedSearch(train, y[split[0]], design.similarity, design.adjacency)
    module_rules = ModuleRules(training, design.covariance)
    # One ranking and one set of modules for each statistic serve every size and method.
    modules = {name: training.modules(name, design.n_modules) for name in design.statistics}

    scores, separated = [], []
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for statistic, size in product(design.statistics, design.sizes):
            leading = modules[statistic][:size]
            seeds = np.array([module.genes[0] for module in leading])
            mpclr, is_separated = module_rules.pc_logistic(leading)
            rules = [fit(training, seeds) for fit in SEED_RULES.values()]
            scores.append([r.scores(test) for r in (*rules, mpclr, module_rules.lda(leading))])
            separated.append(is_separated)
    grid = len(design.statistics), len(design.sizes)
    by_sample = np.moveaxis(np.reshape(scores, (*grid, len(METHODS), len(test))), -1, 0)
    return by_sample, np.reshape(separated, grid), modules


def _tables(
    wrong: NDArray, separated: NDArray, study: Study, design: _Design
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """``wrong`` is repeats × statistics × sizes × methods × samples."""
    is_case, patients = study.outcome.values == 1, study.patients

    def table(errors: NDArray, levels: dict[str, Sequence], **more: NDArray) -> pd.DataFrame:
        by_sample, by_repeat = errors.mean(axis=0), errors.mean(axis=-1)
        low, high = error_interval(by_sample, patients, CROSS_VALIDATED)
        columns = {
            "error": by_sample.mean(axis=-1),
            "error_low": low,
            "error_high": high,
            "repeat_sd": by_repeat.std(axis=0, ddof=1) if len(errors) > 1 else low * np.nan,
            "sensitivity": 1 - by_sample[..., is_case].mean(axis=-1),
            "specificity": 1 - by_sample[..., ~is_case].mean(axis=-1),
            **more,
        }
        index = pd.MultiIndex.from_product(levels.values(), names=list(levels))
        frame = pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)
        return frame.reset_index().set_index("method").reset_index()

    error_rates = table(
        wrong,
        {"statistic": design.statistics, "n_seeds": design.sizes, "method": METHODS},
        separated_share=np.where(np.array(METHODS) == "MPCLR", separated[..., None], np.nan),
    )
    errors = wrong.mean(axis=(0, 2))
    differences = errors - errors[:, [METHODS.index("MLDA")]]
    low, high = difference_interval(differences, patients, CROSS_VALIDATED, len(METHODS) - 1)
    summary = table(
        wrong.mean(axis=2),
        {"statistic": design.statistics, "method": METHODS},
        versus_mlda=differences.mean(axis=-1),
        versus_mlda_low=low,
        versus_mlda_high=high,
    )
    samples = pd.DataFrame(errors.mean(axis=0).T, columns=list(METHODS))
    samples.insert(0, "sample", study.X.index)
    samples.insert(1, "label", study.outcome.labels)
    return error_rates, summary, samples
