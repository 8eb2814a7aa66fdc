"""The module study's classifiers on the top genes. The general ones follow R's defaults."""

from sklearn.utils.metaestimators import available_if

from ..base import GeneClassifier
from ..linear import LinearGeneClassifier
from .seed_rules import NearestRule, QuadraticRule, TreeRule, diagonal_lda, linear_svm
from .top_genes import TopGenesClassifier

_unavailable = available_if(lambda _: False)


class DiagonalLDA(LinearGeneClassifier, TopGenesClassifier):
    """DLDA (Dudoit et al. 2002): one pooled variance for each gene, and no class priors."""

    _fit_rule = staticmethod(diagonal_lda)


class DiagonalQDA(TopGenesClassifier):
    """DQDA: a variance for each gene in each class, and no class priors."""

    _fit_rule = staticmethod(QuadraticRule)


class _MarginClassifier(TopGenesClassifier):
    """Its scores rank samples, but are not log odds."""

    predict_proba = _unavailable(GeneClassifier.predict_proba)
    predict_log_proba = _unavailable(GeneClassifier.predict_log_proba)


class NearestNeighbor(_MarginClassifier):
    """1NN by Euclidean distance on unscaled genes, as R's ``class::knn1``."""

    _fit_rule = staticmethod(NearestRule)


class LinearSVM(LinearGeneClassifier, _MarginClassifier):
    """A linear SVM with cost 1 on standardised genes, as R's ``e1071::svm``."""

    _fit_rule = staticmethod(linear_svm)


class ClassificationTree(TopGenesClassifier):
    """A tree that splits from 20 samples, with leaves of 7 and cp = 0.01, as R's ``rpart``."""

    _fit_rule = staticmethod(TreeRule)
