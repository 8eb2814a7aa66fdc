"""Discriminant analysis with independent genes (Dudoit, Fridlyand & Speed 2002)."""

from ..base import LinearGeneClassifier
from .seed_rules import QuadraticRule, diagonal_lda
from .top_genes import TopGenesClassifier


class DiagonalLDA(LinearGeneClassifier, TopGenesClassifier):
    """DLDA: one pooled variance for each gene, and no class priors.

    Parameters
    ----------
    n_genes : how many of the best genes to use; None for all.
    statistic : ``"t"`` or ``"sam"``, by which the genes are ranked.

    Attributes
    ----------
    coef_, intercept_ : the log odds of ``classes_[1]``, on the input's scale.
    selected_genes_ : the genes used, best first.
    scores_ : every gene's statistic.
    gene_means_ : the training means, which stand in for missing values.
    """

    _fit_rule = staticmethod(diagonal_lda)


class DiagonalQDA(TopGenesClassifier):
    """DQDA: a variance for each gene in each class, and no class priors.

    The parameters and attributes are those of ``DiagonalLDA``, less ``coef_`` and ``intercept_``.
    """

    _fit_rule = staticmethod(QuadraticRule)
