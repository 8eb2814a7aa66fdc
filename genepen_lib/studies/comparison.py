"""The result of nested cross-validation, as tables."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

import genepen_lib as gp

from ..data.study import Study
from ..methods import COVARIATES_ONLY, method_label
from ..models.linear import LinearGeneModel
from ..models.resampling import Resampling
from ..stats.connectivity import largest_component_share
from ..stats.error_rates import CROSS_VALIDATED
from ..stats.metrics import ACCURACIES, Accuracy
from ..stats.performance import corrected_t, score_of_picking_best
from ..stats.predictions import Performance
from ..stats.stability import stability_index
from ..summary import Summarized, Summary
from ..wording import with_interval
from .selections import link_columns, selected_columns
from .tables import score_table, stacked

RANDOM_DRAWS = 50


class SizedModel(NamedTuple):
    """A model of exactly ``len(genes)`` genes, and its scores for held-out samples."""

    genes: NDArray[np.intp]
    links: NDArray[np.intp]
    scores: NDArray[np.float64]
    is_cut: bool


@dataclass(frozen=True)
class FoldResult:
    """What one method, fitted on one training fold, gave for the held-out samples."""

    scores: NDArray[np.float64]
    genes: NDArray[np.intp]
    links: NDArray[np.intp]
    by_size: dict[int, SizedModel]
    dual_gap: float
    seconds: float
    gene_scores: Any = None  # For survival: about the training median, in training SDs


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Summarized):
    """Several methods on the same folds. Start with ``summary`` and ``differences``.

    Every score comes from the folds. Intervals are 95%. For outcomes other than two classes, the
    ``metric`` takes the place of the AUC, in the tables' columns too.

    Attributes
    ----------
    study, resampling : the study, and its outer folds.
    inner_folds, equal_genes, seed : as run.
    results : what each method gave in each fold.
    models : each method's final model, tuned and fitted on all samples.
    left_out : why a default method was not fitted.
    has_signature : whether the first method is the study's signature.
    """

    study: Study
    resampling: Resampling
    inner_folds: int
    equal_genes: int
    seed: int
    results: dict[str, list[FoldResult]]
    models: dict[str, Any]
    left_out: dict[str, str]
    has_signature: bool = False

    def __repr__(self) -> str:
        folds = f"{self.resampling.repeats} × {self.resampling.n_folds} folds"
        return f"Comparison({', '.join(self.results)}; {folds})"

    def _summary(self) -> Summary:
        summary, first = self.summary, method_label(self.gene_methods[0])
        columns = {
            "method": summary["method"].map(method_label),
            f"{self.metric.label} (95% interval)": with_interval(
                summary[self.metric.columns], "z.2f"
            ),
            "genes": summary["final_n_genes"],
        }
        facts: dict[str, object] = {
            "Folds": f"{self.resampling.repeats} × {self.resampling.n_folds}",
            f"{first}'s genes": "predict" if self.genes_predict else "are not shown to predict",
            "Clear differences between methods": len(self.clear_differences) or "none",
        }
        return Summary("Nested cross-validation", facts, pd.DataFrame(columns))

    def plot(self) -> Any:
        """The figure of each method's accuracy."""
        return gp.plot.accuracy_figure(self)

    @property
    def metric(self) -> Accuracy:
        """The measure that suits the outcome."""
        return ACCURACIES[self.study.outcome.kind]

    @cached_property
    def performance(self) -> Performance:
        """The reference method's held-out scores of the first repeat, in the outcome's measures."""
        return self._performance(self.gene_methods[0])

    def _performance(self, method: str) -> Performance:
        once = Resampling(self.study.outcome, self.resampling.splits[: self.resampling.n_folds])
        fits = self.results[method][: len(once.splits)]
        scores = once.held_out([fit.scores for fit in fits])[0]
        of_genes = (
            None
            if fits[0].gene_scores is None
            else once.held_out([it.gene_scores for it in fits])[0]
        )
        return Performance(once.outcome, scores, of_genes, self.study.covariates, CROSS_VALIDATED)

    @property
    def gene_methods(self) -> list[str]:
        """The methods but the covariates-only baseline. The first is the reference."""
        return [method for method in self.results if method != COVARIATES_ONLY]

    @property
    def featured_methods(self) -> list[str]:
        """The reference and a GenePEN: those of the main figure, whatever the results."""
        first, *others = self.gene_methods
        return [first, *[m for m in others if m in ("genepen", "connected_genepen")][:1]]

    @property
    def linear_methods(self) -> list[str]:
        """Those whose final models have gene weights, and can be saved."""
        return [m for m in self.gene_methods if isinstance(self.models[m], LinearGeneModel)]

    @property
    def beats_chance(self) -> pd.Series:
        """By method, whether its interval lies above chance."""
        return self.summary.set_index("method")[self.metric.columns[1]] > self.metric.by_chance

    @cached_property
    def beats_covariates(self) -> pd.Series:
        """By method, whether it clearly beats the covariates alone; empty without covariates.

        For survival, that is by its adjusted hazard ratio, a far keener test than the gain in C.
        """
        pairs = self.differences.set_index("reference")
        beats = pairs.loc[pairs["method"] == COVARIATES_ONLY, "high"] < 0
        if self.study.outcome.kind != "survival":
            return beats
        measures = (self._performance(method).measures for method in beats.index)
        lows = [table.loc["adjusted_hazard_ratio", "low"] for table in measures]
        return pd.Series(lows, beats.index, float) > 1

    @property
    def genes_predict(self) -> bool:
        """Whether the reference clearly beats chance and, if there are any, the covariates."""
        first = self.gene_methods[0]
        return bool(self.beats_chance[first] and self.beats_covariates.get(first, True))

    @property
    def clear_differences(self) -> pd.DataFrame:
        """The ``differences`` between methods that hold at 0.05 after Holm's adjustment."""
        pairs = self.differences
        return pairs[(pairs["p_holm"] < 0.05) & (pairs["method"] != COVARIATES_ONLY)]

    @cached_property
    def folds(self) -> pd.DataFrame:
        """One row per method and outer fold."""
        return pd.DataFrame(
            {
                "method": method,
                "repeat": number // self.resampling.n_folds + 1,
                "fold": number % self.resampling.n_folds + 1,
                self.metric.name: self._auc(number, fit.scores),
                "n_genes": len(fit.genes),
                "lcc_share": self._lcc_share(fit.genes, fit.links),
                "seconds": fit.seconds,
            }
            for method, fits in self.results.items()
            for number, fit in enumerate(fits)
        )

    @cached_property
    def aucs(self) -> pd.DataFrame:
        """The AUC of every fold (rows) and method (columns)."""
        table = self.folds.pivot(
            index=["repeat", "fold"], columns="method", values=self.metric.name
        )
        return table[list(self.results)]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row per method: means over the folds, and the size of the final model."""
        name, lower, upper = self.metric.columns
        means = self.folds.groupby("method", sort=False)[[name, "n_genes", "lcc_share"]].mean()
        outcome, ratio = self.study.outcome, self.resampling.test_ratio
        bounds = [
            self.metric.cross_validated_interval(outcome, self.aucs[m], ratio) for m in means.index
        ]
        final = [selected_columns(self.models[m], self.study.X.columns) for m in means.index]
        links = [link_columns(self.models[m], self.study.X.columns) for m in means.index]
        means.insert(1, lower, [low for low, _ in bounds])
        means.insert(2, upper, [high for _, high in bounds])
        means["final_n_genes"] = [len(genes) for genes in final]
        means["final_lcc_share"] = [*map(self._lcc_share, final, links)]
        return means.reset_index()

    @cached_property
    def differences(self) -> pd.DataFrame:
        """``method``'s AUC minus ``reference``'s for every pair, by the corrected resampled t.

        ``p_holm`` allows for all the pairs, so it holds for one picked after seeing the results.
        """
        from statsmodels.stats.multitest import multipletests

        # Folds can agree exactly just because they are small. The error is never taken as less
        # than the effect of one sample of the smaller class falling from the top to the middle.
        floor = 0.5 / self.study.outcome.informative_size
        rows = []
        for reference, method in combinations(self.results, 2):
            gaps = self.aucs[method] - self.aucs[reference]
            rows.append((method, reference, *corrected_t(gaps, self.resampling.test_ratio, floor)))
        columns = [
            "method",
            "reference",
            f"{self.metric.name}_difference",
            "low",
            "high",
            "p_value",
        ]
        table = pd.DataFrame(rows, columns=columns)
        table["p_holm"] = multipletests(table["p_value"], method="holm")[1] if rows else []
        return table

    @property
    def auc_of_picking_best(self) -> float:
        """What to expect from using whichever method scores best."""
        return score_of_picking_best(self.aucs[self.gene_methods], self.resampling.n_folds)

    @cached_property
    def by_size(self) -> pd.DataFrame:
        """Each method held to equal numbers of genes, at the sizes that it reaches in every fold.

        ``cut`` marks a method that cannot get so small and was cut to its largest weights.
        """
        rows, network = [], self.study.network
        for method, fits in self.results.items():
            for size in sorted(set.intersection(*(set(fit.by_size) for fit in fits))):
                sized = [fit.by_size[size] for fit in fits]
                genes = [model.genes for model in sized]
                auc = np.mean([self._auc(n, model.scores) for n, model in enumerate(sized)])
                share = np.mean([self._lcc_share(model.genes, model.links) for model in sized])
                degree = network.degrees.iloc[np.hstack(genes)].median() if network else np.nan
                stability = stability_index(genes, self.study.X.shape[1])
                is_cut = any(model.is_cut for model in sized)
                rows.append((method, size, auc, share, degree, stability, is_cut))
        columns = [
            "method",
            "n_genes",
            self.metric.name,
            "lcc_share",
            "median_degree",
            "stability",
            "cut",
        ]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def along_path(self) -> pd.DataFrame | None:
        """Each α of the first final model that has a path; None if none has.

        ``auc`` and ``auc_se`` come from the folds that tuned α, and ``chosen`` marks their choice.
        """
        for method, model in self.models.items():
            if hasattr(model, "path_"):
                coefs, name = model.path_.sparse_coefs, self.metric.name
                selections = np.split(coefs.indices, coefs.indptr[1:-1])
                table = model.cv_results_[["alpha", "n_genes", name, f"{name}_se"]].assign(
                    lcc_share=[self._lcc_share(genes) for genes in selections],
                    chosen=model.alphas_ == model.alpha_,
                )
                table.insert(0, "method", method)
                return table
        return None

    @cached_property
    def equal_size(self) -> pd.DataFrame:
        """The rows of ``by_size`` at ``equal_genes``, or at the nearest size that most reach."""
        table = self.by_size[self.by_size["n_genes"] <= self.equal_genes]
        reached = table["n_genes"].value_counts()
        size = reached.index[reached == reached.max()].max()
        return table[table["n_genes"] == size].reset_index(drop=True)

    @cached_property
    def random_lcc_share(self) -> pd.Series:
        """The largest component's mean share among random genes, by their number."""
        rng, n_genes = np.random.default_rng(self.seed), self.study.X.shape[1]
        sizes = np.unique(self.by_size["n_genes"]).repeat(RANDOM_DRAWS)
        shares = [self._lcc_share(rng.choice(n_genes, size, replace=False)) for size in sizes]
        return pd.Series(shares, pd.Index(sizes, name="n_genes"), float).groupby(level=0).mean()

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Every held-out score. Scores of different folds come from different models."""
        outcome, samples = self.study.outcome, self.study.X.index
        by_fold = {
            (method, *self.aucs.index[n]): score_table(samples[test], outcome[test], fits[n].scores)
            for method, fits in self.results.items()
            for n, (_, test) in enumerate(self.resampling.splits)
        }
        return stacked(by_fold, "method", "repeat", "fold")

    @cached_property
    def roc(self) -> pd.DataFrame:
        """Each method's sensitivity by false positive rate, averaged over the folds as AUC is."""
        self.study.require_two_classes("A ROC curve")
        rates, curves = pd.Index(np.linspace(0, 1, 201), name="false_positive_rate"), {}
        for key, rows in self.predictions.groupby(["method", "repeat", "fold"], sort=False):
            curves[key] = np.interp(rates, *roc_curve(rows["is_case"], rows["score"])[:2])
        return pd.DataFrame(curves, rates).T.groupby(level=0, sort=False).mean().T

    def _auc(self, number: int, scores: NDArray[np.float64]) -> float:
        return self.metric.score(self.study.outcome[self.resampling.splits[number][1]], scores)[0]

    def _lcc_share(self, *genes: NDArray[np.intp]) -> float:
        network = self.study.network
        return np.nan if network is None else largest_component_share(network.adjacency, *genes)
