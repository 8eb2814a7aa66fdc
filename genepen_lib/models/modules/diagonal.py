"""Discriminant analysis with independent genes (Dudoit, Fridlyand & Speed 2002)."""

from ..base import LinearGeneClassifier
from .seed_rules import QuadraticRule, diagonal_lda
from .top_genes import TopGenesClassifier


class DiagonalLDA(LinearGeneClassifier, TopGenesClassifier):
    """DLDA: one pooled variance for each gene, and no class priors."""

    _fit_rule = staticmethod(diagonal_lda)


class DiagonalQDA(TopGenesClassifier):
    """DQDA: a variance for each gene in each class, and no class priors."""

    _fit_rule = staticmethod(QuadraticRule)
