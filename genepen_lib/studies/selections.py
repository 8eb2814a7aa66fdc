"""Which genes a fitted classifier uses, as it is and when held to a given number of genes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from ..data.study import Study
from ..models.base import imputed
from .methods import (
    Rows,
    case_scores,
    fit_on,
    largest_weights,
    model_input,
    path_row_for_size,
    with_tuned_settings,
)

# A path adds a few genes per step. Past this factor, the method cannot reach the size by itself.
CUT_FACTOR = 1.5


@dataclass(frozen=True)
class SizedModel:
    """A model of exactly ``len(genes)`` genes, and its scores for held-out samples."""

    genes: NDArray[np.intp]
    scores: NDArray[np.float64]
    is_cut: bool


def selected_columns(model: Any, genes: pd.Index) -> NDArray[np.intp]:
    """The positions of the genes that a fitted classifier uses; all of them if it does not say."""
    model = getattr(model, "best_estimator_", model)
    names = genes
    if isinstance(model, Pipeline):
        names, model = _names_after(model, genes), model[-1]
        if names is None:
            return np.arange(len(genes))
    if hasattr(model, "selected_genes_"):
        names = names[model.genes_.get_indexer(model.selected_genes_)]
    elif np.size(getattr(model, "coef_", ())) == len(names):
        names = names[np.flatnonzero(model.coef_)]
    return np.sort(genes.get_indexer(names))


def _names_after(pipeline: Pipeline, genes: pd.Index) -> pd.Index | None:
    """The genes that reach a pipeline's last step; None if its features are no longer genes."""
    try:
        names = pd.Index(pipeline[:-1].get_feature_names_out(genes))
    except (AttributeError, ValueError):  # A step does not name its output.
        return None
    return names if names.isin(genes).all() else None


def models_by_size(
    model: Any, study: Study, train: Rows, test: Rows, sizes: Iterable[int]
) -> Iterator[SizedModel]:
    """The method at each of these numbers of genes that it can reach, from ``train`` alone.

    A method with a path gives its nearest larger model, cut to the largest standardised weights.
    One that takes ``n_genes`` is fitted again. Other classifiers give nothing.
    """
    if hasattr(model, "path_"):
        yield from _along_path(model, study, train, test, sizes)
        return
    if not hasattr(with_tuned_settings(model), "n_genes"):
        return
    for size in sizes:
        refitted = with_tuned_settings(model)
        refitted.n_genes = size
        fit_on(refitted, study, train)
        genes = selected_columns(refitted, study.X.columns)
        if len(genes) == size:
            yield SizedModel(genes, case_scores(refitted, study, test, train), is_cut=False)


def _along_path(
    model: Any, study: Study, train: Rows, test: Rows, sizes: Iterable[int]
) -> Iterator[SizedModel]:
    path, X = model.path_, model_input(model, study, test, train)
    values, scores = X.iloc[:, : len(path.genes)].to_numpy(dtype=float), path.decision_function(X)
    for size in sizes:
        row = path_row_for_size(path.n_genes, size)
        if path.n_genes[row] < size:
            continue
        coef = path.sparse_coefs[[row]].toarray()[0]
        kept = largest_weights(coef * model.gene_scales_, size)
        dropped = np.setdiff1d(np.flatnonzero(coef), kept)
        # The dropped genes' part of the score is taken back out.
        centred = imputed(values, dropped, model.gene_means_) - model.gene_means_[dropped]
        is_cut = bool(path.n_genes[row] > max(CUT_FACTOR * size, size + 3))
        yield SizedModel(kept, scores[:, row] - centred @ coef[dropped], is_cut)
