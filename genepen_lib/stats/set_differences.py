"""Whether each gene set differs between the classes, allowing for its genes' correlation."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse, special

from ..data.genes.identifiers import GeneNames
from ..data.outcome import Outcome
from ..errors import InputError
from ..parameter_types import InputFile
from .class_design import Floats, by_class, outcome_for, unit_profiles
from .enrichment import as_gene_sets, set_membership, sets_of_size
from .significance import false_discovery_rates, quadratic_p_values


def gene_set_test(
    X: pd.DataFrame,
    y: Any,
    gene_sets: Mapping[str, Iterable[object]],
    covariates: pd.DataFrame | None = None,
    groups: ArrayLike | None = None,
    *,
    min_size: int = 1,
    max_size: int | None = None,
    hgnc: InputFile | GeneNames | None = None,
) -> pd.DataFrame:
    """Test every gene set, on all of its genes, for a tie to the outcome.

    Genes are adjusted for the covariates and scaled to one variance. limma's ``fry`` then tests
    for a shift in one direction, and a sum of squares for changes in both.

    Parameters
    ----------
    X, y, covariates, groups : as for ``differential_expression``. A missing value adds nothing to
        its sets, and a gene that does not vary is left out.
    gene_sets, min_size, max_size, hgnc : as for ``enrich``, with the genes of ``X`` as background.

    Returns
    -------
    One row per tested set, the smallest p first: ``gene_set``, ``set_size``, ``shift`` (the sum of
    its genes' correlations with the outcome, over the root of their number), fry's ``t`` (both
    positive if higher in cases), ``fry_p_value``, ``mixed_p_value``, ``p_value`` (twice the smaller
    of the two) and its ``fdr``. For several classes, each set has its clearest ``class`` against
    the rest.
    """
    sets, genes = as_gene_sets(gene_sets), pd.DataFrame(X).columns
    if not genes.is_unique:
        raise InputError(f"X has several columns named {genes[genes.duplicated()][0]}.")
    whole, frame = set_membership(sets, genes, hgnc), pd.DataFrame(X)
    used = np.union1d(whole.indices, [0])  # With no gene in a set, the design is still checked.

    def test(outcome: Outcome) -> pd.DataFrame:
        found = unit_profiles(frame, outcome, covariates, groups, columns=used)
        profiles, contrast, n_dimensions = found[:3]
        varies = np.ones(len(genes), bool)
        varies[used] = profiles.any(axis=1)
        rows = sets_of_size(whole[:, varies], min_size, max_size)
        membership = sparse.csr_array(whole[rows][:, used].multiply(varies[used]), dtype=float)
        membership.eliminate_zeros()
        return _tests(sets.names[rows], membership, profiles, contrast, n_dimensions)

    return by_class(outcome_for(X, y), test).sort_values(
        "p_value", kind="stable", ignore_index=True
    )


def _tests(
    names: Any, membership: sparse.csr_array, profiles: Floats, contrast: Floats, n_dimensions: int
) -> pd.DataFrame:
    sums = membership @ profiles
    shift = sums @ contrast
    variance = np.square(sums - np.outer(shift, contrast)).sum(axis=1) / (n_dimensions - 1)
    t = shift / np.sqrt(np.maximum(variance, 1e-20))
    fry = 2 * special.stdtr(n_dimensions - 1, -np.abs(t))

    members = np.split(membership.indices, membership.indptr[1:-1])
    eigenvalues = [_eigenvalues(profiles[columns])[-n_dimensions:] for columns in members]
    mixed = quadratic_p_values(membership @ (profiles @ contrast) ** 2, eigenvalues, n_dimensions)

    p_values = np.minimum(2 * np.minimum(fry, mixed), 1)
    return pd.DataFrame(
        {
            "gene_set": names,
            "set_size": np.diff(membership.indptr),
            "shift": shift / np.sqrt(np.diff(membership.indptr)),
            "t": t,
            "fry_p_value": fry,
            "mixed_p_value": mixed,
            "p_value": p_values,
            "fdr": false_discovery_rates(p_values),
        }
    )


def _eigenvalues(profiles: Floats) -> np.ndarray:
    """Those of a set's correlation matrix, ascending, from the smaller of the two products."""
    narrow = profiles if len(profiles) <= profiles.shape[1] else profiles.T
    return np.linalg.eigvalsh(narrow @ narrow.T)
