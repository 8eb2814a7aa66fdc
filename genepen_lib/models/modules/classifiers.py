"""Estimators on gene modules: MLDA and MPCLR (Hu, Bull & Jiang 2012), and module features."""

import warnings
from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from ...checks import check_choice, check_count
from ...data.missing import imputed, observed_means
from ...data.networks.alignment import aligned_adjacency
from ...errors import InputError, SeparationWarning, examples
from ...stats.seed_modules import Module, SeedSearch, Similarity, Statistic
from ..base import Floats, GeneEstimator
from ..linear import LinearGeneClassifier
from .module_rules import Covariance, ModuleRules
from .top_genes import adopt_linear_rule

GivenModules = Mapping[str, Collection[Any]] | Collection[Collection[Any]]
Summary = Literal["component", "discriminant"]


class _ModuleEstimator(GeneEstimator):
    """An estimator on modules that grow around seed genes.

    Parameters
    ----------
    n_seeds : the number of seed genes, and so of modules.
    statistic : ``"t"`` or ``"sam"``, by which genes are ranked and modules are scored.
    similarity : what ties a gene to a seed: ``"correlation"``, as in the paper, or topological
        overlap on the co-expression graph (``"coexpression_overlap"``) or on ``network``
        (``"network_overlap"``).
    network : for ``"network_overlap"`` only.
    modules : gene lists, or a mapping from names to them, to use instead of a search. Genes that
        X lacks are left out. For an array, genes are column numbers.

    Attributes
    ----------
    modules_ : the genes of each module, seed first, under names such as ``M1_TP53``.
    thresholds_ : the similarity that each module's genes reach; NaN for a lone seed.
    scores_ : every gene's statistic.
    """

    n_seeds: int = 10
    _: KW_ONLY
    statistic: Statistic = "t"
    similarity: Similarity = "correlation"
    network: Any = None
    modules: GivenModules | None = None

    def _fit_modules(
        self, X: Any, y: ArrayLike, batch: ArrayLike | None
    ) -> tuple[SeedSearch, list[Module]]:
        check_count("n_seeds", self.n_seeds)
        data = self._training_data(X, y, batch=batch)
        adjacency = None
        if self.network is not None:
            adjacency = aligned_adjacency(self.network, data.names, len(self.genes_))
        self.gene_means_ = observed_means(data.X)
        values = imputed(data.X, self.gene_means_)
        training = SeedSearch(values, data.y, self.similarity, adjacency)
        if self.modules is None:
            found = enumerate(training.modules(self.statistic, self.n_seeds), start=1)
            modules = {f"M{rank}_{self.genes_[m.genes[0]]}": m for rank, m in found}
        else:
            modules = _locate(self.modules, self.genes_)
        self.scores_ = training.scores(self.statistic)
        self.modules_ = {name: self.genes_[m.genes].tolist() for name, m in modules.items()}
        self.thresholds_ = {name: module.threshold for name, module in modules.items()}
        self.selected_genes_ = self.genes_[np.hstack([m.genes for m in modules.values()])].unique()
        return training, list(modules.values())


class ModuleLDA(LinearGeneClassifier, _ModuleEstimator):
    """MLDA: a linear discriminant within each module, summed over the modules.

    A gene in several modules counts in each, so the probabilities are bolder than the evidence.
    ``save_model`` calibrates them.

    Parameters
    ----------
    covariance : ``"full"`` for each module's pooled covariance, with the pseudo-inverse if it is
        singular; ``"shared_correlation"`` for one correlation between all of a module's genes.
    """

    _: KW_ONLY
    covariance: Covariance = "full"

    def fit(self, X: Any, y: ArrayLike, batch: ArrayLike | None = None) -> Self:
        """Find the modules and their discriminants."""
        training, modules = self._fit_modules(X, y, batch)
        adopt_linear_rule(self, ModuleRules(training, self.covariance).lda(modules))
        return self


class ModulePCLogistic(LinearGeneClassifier, _ModuleEstimator):
    """MPCLR: unpenalised logistic regression on each module's first principal component.

    If the components separate the training classes, the fit stops where R's ``glm`` would, with
    finite weights, and raises a ``SeparationWarning``.

    Attributes
    ----------
    separated_ : whether that happened.
    """

    def fit(self, X: Any, y: ArrayLike, batch: ArrayLike | None = None) -> Self:
        """Find the modules and regress on their components."""
        training, modules = self._fit_modules(X, y, batch)
        rule, self.separated_ = ModuleRules(training).pc_logistic(modules)
        adopt_linear_rule(self, rule)
        if self.separated_:
            warnings.warn(
                "The modules separate the training classes, so the weights' size is arbitrary and "
                "the probabilities are too bold. Use fewer seeds, or ModuleFeatures with a "
                "penalised classifier.",
                SeparationWarning,
                stacklevel=2,
            )
        return self


class ModuleFeatures(TransformerMixin, _ModuleEstimator):
    """One feature for each module, for any classifier. It needs labels, so use it in a Pipeline.

    Parameters
    ----------
    summary : ``"component"`` for the first principal component, as in MPCLR, or
        ``"discriminant"`` for the module's term in MLDA.

    Attributes
    ----------
    components_ : a sparse matrix. The features are ``(X - gene_means_) @ components_.T``.
    """

    _: KW_ONLY
    summary: Summary = "component"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags = ClassifierTags(multi_class=False)  # Says that y has two classes.
        return tags

    def fit(self, X: Any, y: ArrayLike, batch: ArrayLike | None = None) -> Self:
        """Find the modules and the weights of their genes."""
        check_choice("summary", self.summary, get_args(Summary))
        training, modules = self._fit_modules(X, y, batch)
        rules, genes = ModuleRules(training), [module.genes for module in modules]
        if self.summary == "component":
            weights = [rules.component(members)[0] for members in genes]
        else:
            weights = [rules.discriminant(members) for members in genes]
        self.components_ = sparse.csr_array(
            (np.hstack(weights), np.hstack(genes), np.cumsum([0, *map(len, genes)])),
            shape=(len(modules), len(self.genes_)),
        )
        return self

    def transform(self, X: Any) -> Floats:
        """Samples × modules."""
        values, _ = self._new_data(X)
        return (imputed(values, self.gene_means_) - self.gene_means_) @ self.components_.T

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray:
        """The names of the modules."""
        check_is_fitted(self, "modules_")
        _check_feature_names_in(self, input_features, generate_names=False)
        return np.array(list(self.modules_), dtype=object)


def _locate(given: GivenModules, genes: pd.Index) -> dict[str, Module]:
    """The given modules that have a gene among the columns."""
    if not isinstance(given, Mapping):
        given = {f"M{number}": members for number, members in enumerate(given, start=1)}
    modules = {}
    for name, members in given.items():
        if isinstance(members, str) or not isinstance(members, Collection):
            raise InputError(f"Each module must be a list of genes, not {members!r}.")
        columns = np.unique(genes.get_indexer(list(members)))
        if (columns >= 0).any():
            modules[str(name)] = Module(columns[columns >= 0])
    if not modules:
        raise InputError(f"No gene of the modules is a column of X, which has {examples(genes)}.")
    return modules
