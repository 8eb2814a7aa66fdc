"""Differential genes and gene sets in a selection, as the enrichment report's tables."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.annotation_names import in_study_names
from ..data.gene_sets import GeneSets, read_gmt
from ..data.identifiers import GeneNames, read_hgnc
from ..data.simulated_annotations import simulate_gene_sets
from ..data.study import Study
from ..data.tables import unique_names
from ..errors import InputError
from ..parameter_types import InputFile
from ..stats.differential import differential_expression
from ..stats.enrichment import enrich, group_terms, over_representation
from .chosen_genes import ChosenGenes

THIS_COHORT, SECOND_COHORT = "this cohort", "second cohort"
WHOLE = "Whole selection"
SIMULATED_SETS = "Simulated gene sets"
NOMINAL_LEVEL = 0.05


def gene_names(hgnc: InputFile | None, data: Mapping[str, Any] | str) -> GeneNames | None:
    """HGNC's names from ``hgnc``, or else from the arguments that the study was loaded with."""
    source = hgnc or (data.get("hgnc") if isinstance(data, Mapping) else None)
    return read_hgnc(source) if source else None


def differential_tables(
    study: Study, second: Study | None = None, hgnc: GeneNames | None = None
) -> dict[str, pd.DataFrame]:
    """The moderated t-tests of each cohort, for the genes of ``study``."""
    tables = {THIS_COHORT: _differential(study)}
    if second is not None:
        table = _differential(second)
        tables[SECOND_COHORT] = in_study_names(table, study.X.columns, "the second cohort", hgnc)
    return tables


def _differential(study: Study) -> pd.DataFrame:
    return differential_expression(study.X, study.y, study.covariates, study.groups)


def differential_overlaps(
    tables: Mapping[str, pd.DataFrame], chosen: ChosenGenes, fdr: float = 0.05
) -> pd.DataFrame:
    """The selection's over-representation in each cohort's differential genes.

    Small cohorts often have no gene below the FDR, so unadjusted p < 0.05 gets a row too. In a
    second cohort, ``same_direction`` counts the selected genes that change as in the first.
    """
    rows = []
    for cohort, table in tables.items():
        tested = table.loc[chosen.background].dropna()
        flags = {
            f"FDR < {fdr:g}": tested["fdr"] < fdr,
            f"p < {NOMINAL_LEVEL:g}": tested["p_value"] < NOMINAL_LEVEL,
        }
        for rule, flagged in flags.items():
            row = {
                "cohort": cohort,
                "differential": rule,
                **over_representation(flagged, chosen.genes),
            }
            if cohort != THIS_COHORT:
                products = table["log_fold_change"] * tables[THIS_COHORT]["log_fold_change"]
                row["same_direction"] = (products[chosen.genes] > 0).sum()
            rows.append(row)
    overlaps = pd.DataFrame(rows).rename(columns={"set_size": "n_differential"})
    return overlaps.astype(dict.fromkeys(overlaps.filter(["same_direction"]), "Int64"))


def as_files(sources: InputFile | Iterable[InputFile] | None) -> list[InputFile]:
    """A parameter that names one file, several or none."""
    return [sources] if isinstance(sources, str | PathLike) else list(sources or ())


def gene_set_collections(
    study: Study, sources: InputFile | Iterable[InputFile] | None, seed: int = 0
) -> dict[str, GeneSets]:
    """The gene sets of each GMT file. A simulated study without any gets simulated sets."""
    files = as_files(sources)
    if not files and study.true_genes is not None:
        return {SIMULATED_SETS: simulate_gene_sets(study, seed=seed)}
    names = unique_names(Path(file).name.partition(".gmt")[0] for file in files)
    return {name: read_gmt(file) for name, file in zip(names, files, strict=True)}


def enriched_terms(
    chosen: ChosenGenes,
    collections: Mapping[str, GeneSets],
    min_size: int = 5,
    max_size: int | None = 500,
    hgnc: GeneNames | None = None,
) -> dict[tuple[str, str], pd.DataFrame]:
    """``enrich`` and ``group_terms`` for each collection, on the whole selection and each part."""
    tables = {}
    for collection, sets in collections.items():
        for part, genes in {WHOLE: chosen.genes, **chosen.parts}.items():
            try:
                table = enrich(
                    genes, sets, chosen.background, min_size=min_size, max_size=max_size, hgnc=hgnc
                )
            except InputError as error:
                raise InputError(f"{collection}: {error}") from None
            tables[collection, part] = group_terms(table)
    return tables


def summary_table(
    chosen: ChosenGenes,
    differential: Mapping[str, pd.DataFrame],
    terms: Mapping[tuple[str, str], pd.DataFrame],
    fdr: float = 0.05,
) -> pd.DataFrame:
    """One row of counts, for comparing the runs of a sweep."""
    row = {
        "n_genes": len(chosen.genes),
        "n_background": len(chosen.background),
        "differential_genes": (differential[THIS_COHORT].loc[chosen.genes, "fdr"] < fdr).sum(),
        "enriched_sets": sum(
            (table["fdr"] < fdr).sum() for (_, part), table in terms.items() if part == WHOLE
        ),
    }
    return pd.DataFrame([row])
