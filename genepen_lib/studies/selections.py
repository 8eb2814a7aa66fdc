"""Which genes a fitted classifier uses, as it is and when held to a given number of genes."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from ..data.study import Study
from ..errors import InputError, examples
from ..models.saved.saved_model import SavedModel
from .fitting import ALL_ROWS, Rows, fit_on, model_scores


def at_size(model: Any, n_genes: int, study: Study, train: Rows = ALL_ROWS) -> Any:
    """A model that was fitted on ``train``, as near to ``n_genes`` genes as it can get, or None."""
    resize = getattr(model, "at_size", None)
    return resize and resize(n_genes, partial(fit_on, study=study, rows=train))


def by_name(models: Any) -> Mapping[str, Any]:
    """Several models as they are, and a single one under the name of its class."""
    return models if isinstance(models, Mapping) else {type(models).__name__: models}


def selection_of(model: Any, X: pd.DataFrame) -> tuple[Any, NDArray[np.float64], Any] | None:
    """The columns of a model's genes, their weights, and the columns of its links.

    It may be fitted, saved or a signature. None if it neither is linear nor selects genes.
    """
    if isinstance(saved := getattr(model, "model", model), SavedModel):
        names, weights = X.columns.astype(str), saved.weights_by_score
        if len(unknown := weights.index.difference(names)):
            raise InputError(f"The study lacks the model's genes {examples(unknown)}.")
        links = X.columns.get_indexer(getattr(model, "links", []))
        return names.get_indexer(weights.index), weights.to_numpy(), links[links >= 0]
    columns, found = selected_columns(model, X.columns), linear_weights(model, X)
    if found is None and not hasattr(model, "selected_genes_"):
        return None
    found = np.full(len(columns), np.nan) if found is None else found
    return columns, found, link_columns(model, X.columns)


def selected_columns(model: Any, genes: pd.Index) -> NDArray[np.intp]:
    """The positions of the genes that a fitted classifier uses; all of them if it does not say."""
    model = getattr(model, "best_estimator_", model)
    names = genes
    if isinstance(model, Pipeline):
        names, model = _names_after(model, genes), model[-1]
        if names is None:
            return np.arange(len(genes))
    if hasattr(model, "selected_genes_"):
        names = _own_names(model, names)[model.genes_.get_indexer(model.selected_genes_)]
    elif np.shape(getattr(model, "coef_", ()))[-1] == len(names):
        names = names[np.atleast_2d(model.coef_).any(axis=0)]
    if (columns := genes.get_indexer(names)).min(initial=0) < 0:
        raise InputError(f"The study lacks the model's genes {examples(names[columns < 0])}.")
    return np.sort(columns)


def link_columns(model: Any, genes: pd.Index) -> NDArray[np.intp]:
    """The positions of the genes that only join a model's genes."""
    if not hasattr(model, "link_genes_"):
        return np.empty(0, np.intp)
    return genes.get_indexer(_own_names(model, genes)[model.genes_.get_indexer(model.link_genes_)])


def _own_names(model: Any, offered: pd.Index) -> pd.Index:
    """The genes that the model was fitted to: by their names if it saw any, or else all offered."""
    own = getattr(model, "genes_", offered)
    return offered if own.inferred_type == "integer" else own


def _names_after(pipeline: Pipeline, genes: pd.Index) -> pd.Index | None:
    """The genes that reach a pipeline's last step; None if its features are no longer genes."""
    try:
        names = pd.Index(pipeline[:-1].get_feature_names_out(genes))
    except (AttributeError, ValueError):  # A step does not name its output.
        return None
    return names if names.isin(genes).all() else None


def linear_weights(model: Any, X: pd.DataFrame) -> NDArray[np.float64] | None:
    """The score per unit of each of ``selected_columns``; None unless the model is linear.

    With several classes, each gene has a row of weights.
    """
    model, columns = getattr(model, "best_estimator_", model), selected_columns(model, X.columns)
    is_pipeline = isinstance(model, Pipeline)
    if not hasattr(model[-1] if is_pipeline else model, "coef_"):
        return None
    if not is_pipeline:
        own = _own_names(model, X.columns).get_indexer(X.columns[columns])
        rows = np.atleast_2d(model.coef_).T[own]
        return rows if rows.shape[1] > 1 else rows[:, 0]
    # Earlier steps may rescale the genes, so each is moved by one unit to see.
    centre, weights = X.mean().fillna(0).to_numpy(), []
    for block in np.array_split(columns, len(columns) // 500 + 1):
        probes = np.tile(centre, (len(block) + 1, 1))
        probes[np.arange(len(block)), block] += 1
        scores = model_scores(model, pd.DataFrame(probes, columns=X.columns))
        weights.append(scores[:-1] - scores[-1])
    return np.concatenate(weights)
