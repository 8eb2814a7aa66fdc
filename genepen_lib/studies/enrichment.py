"""Differential genes and gene sets in a selection, as the enrichment report's tables."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..data.genes.annotation_names import in_study_names
from ..data.genes.gene_sets import GeneSets, read_gmt
from ..data.genes.identifiers import GeneNames
from ..data.io.tables import unique_names
from ..data.simulate.annotations import simulate_gene_sets
from ..data.study import Study
from ..errors import InputError
from ..parameter_types import InputFile
from ..stats.any_difference import any_difference_p_value
from ..stats.enrichment import enrich, group_terms, over_representation, set_membership
from ..stats.set_differences import gene_set_test
from ..stats.significance import false_discovery_rates
from ..wording import effect_column
from .chosen_genes import ChosenGenes
from .gene_tables import gene_tests
from .literature import Evidence, as_files, literature_tests
from .tables import stacked

THIS_COHORT, SECOND_COHORT = "this cohort", "second cohort"
WHOLE = "Whole selection"
SIMULATED_SETS = "Simulated gene sets"
NOMINAL_LEVEL = 0.05


@dataclass(frozen=True)
class SetTests:
    """The tests of gene sets.

    Attributes
    ----------
    any_difference : the p-value that the classes differ in any gene or set. No rate that a finding
        uses is below it, so together they err on noise no more often than this one test.
    on_all_genes : each collection's ``gene_set_test``, with one ``fdr`` over all collections.
    terms : the enrichment of each (collection, part) of the selection.
    """

    any_difference: float
    on_all_genes: Mapping[str, pd.DataFrame]
    terms: Mapping[tuple[str, str], pd.DataFrame]

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """All of ``terms`` as one table, and all of ``on_all_genes``, the smallest p first."""
        differences = stacked(self.on_all_genes, "collection").sort_values("p_value", kind="stable")
        return stacked(self.terms, "collection", "part"), differences


@dataclass(frozen=True, eq=False, repr=False)
class Enrichment:
    """What ``interpret_genes`` found. Start with ``findings``.

    Attributes
    ----------
    study, chosen, evidence, set_sizes, fdr : as given.
    differential : the moderated t-tests of "this cohort" and of any "second cohort".
    overlaps : the selection's overlap with each cohort's differential genes. It only describes.
    sets : the tests of gene sets.
    literature : a row for each source of ``evidence``: its two tests, and their ``fdr``.
    findings : each claim's ``kind``, ``subject``, ``count``, ``fdr``, and whether it is ``found``.
    """

    study: Study
    chosen: ChosenGenes
    evidence: Sequence[Evidence]
    set_sizes: tuple[int, int]
    fdr: float
    differential: dict[str, pd.DataFrame]
    overlaps: pd.DataFrame
    sets: SetTests
    literature: pd.DataFrame
    findings: pd.DataFrame

    @property
    def classes_differ(self) -> bool:
        """Whether any gene or set differs beyond shuffled labels. If not, nothing is found."""
        return self.sets.any_difference < self.fdr

    @property
    def genes(self) -> pd.DataFrame:
        """The selected genes' tests in each cohort, the smallest p first."""
        first, *second = (it.drop(columns="t") for it in self.differential.values())
        table = pd.concat([first, *(it.add_suffix("_second") for it in second)], axis="columns")
        return table.loc[self.chosen.genes].sort_values("p_value", kind="stable")

    @property
    def summary(self) -> pd.DataFrame:
        """One row of counts, for comparing the runs of a sweep."""
        counts = self.findings.groupby("kind")["count"].sum()
        kinds = "differential genes", "enriched sets", "differential sets"
        row = {"n_genes": len(self.chosen.genes), "n_background": len(self.chosen.background)}
        row |= {kind.replace(" ", "_"): counts.get(kind, 0) for kind in kinds}
        return pd.DataFrame([row]).assign(any_difference_p_value=self.sets.any_difference)


def interpret_genes(
    study: Study,
    chosen: ChosenGenes,
    gene_sets: InputFile | Iterable[InputFile] | GeneSets | Mapping[str, GeneSets] | None = None,
    evidence: Sequence[Evidence] = (),
    second_cohort: Study | None = None,
    *,
    set_sizes: tuple[int, int] = (5, 500),
    fdr: float = 0.05,
    hgnc: GeneNames | None = None,
    seed: int = 0,
) -> Enrichment:
    """Test a selection from ``choose_genes`` for differential genes, gene sets and literature.

    ``gene_sets`` is GMT files, what ``read_gmt`` gave, or several of those by name; a simulated
    study without any gets simulated sets. A set is tested if its genes in the background are
    within ``set_sizes``. ``evidence`` is from ``literature.literature_evidence``.
    """
    differential = differential_tables(study, second_cohort, hgnc)
    first, overlaps = differential[THIS_COHORT], differential_overlaps(differential, chosen, fdr)
    sets = set_tests(study, chosen, _collections(study, gene_sets, seed), *set_sizes, hgnc, seed)
    literature = literature_tests(evidence, first, sets.any_difference)
    replication = replication_p_value(second_cohort, first, chosen, hgnc) if second_cohort else None
    found = findings_table(chosen, first, sets, literature, replication, fdr)
    return Enrichment(
        study, chosen, evidence, set_sizes, fdr, differential, overlaps, sets, literature, found
    )


def differential_tables(
    study: Study, second: Study | None = None, hgnc: GeneNames | None = None
) -> dict[str, pd.DataFrame]:
    """The moderated t-tests of each cohort, for the genes of ``study``."""
    if second and second.outcome.kind != study.outcome.kind:
        raise InputError(f"The second cohort's outcome must be {study.outcome.kind} too.")
    tables = {
        name: gene_tests(it)
        for name, it in {THIS_COHORT: study, SECOND_COHORT: second}.items()
        if it
    }
    if (table := tables.get(SECOND_COHORT)) is not None:
        tables[SECOND_COHORT] = in_study_names(table, study.X.columns, "the second cohort", hgnc)
    return tables


def differential_overlaps(
    tables: Mapping[str, pd.DataFrame], chosen: ChosenGenes, fdr: float = 0.05
) -> pd.DataFrame:
    """The selection's over-representation in each cohort's differential genes.

    This is the GenePEN paper's test. It describes, and no finding rests on it: genes pass it if
    these samples chose them, and it takes correlated genes for independent ones.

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
            row: dict = {"cohort": cohort, "differential": rule}
            row |= over_representation(flagged, chosen.genes)
            if cohort != THIS_COHORT:
                first, effect = tables[THIS_COHORT], effect_column(table)
                products = table[effect] * first[effect]
                if "class" in table:
                    products *= table["class"] == first["class"]
                row["same_direction"] = (products[chosen.genes] > 0).sum()
            rows.append(row)
    overlaps = pd.DataFrame(rows).rename(columns={"set_size": "n_differential"})
    return overlaps.astype(dict.fromkeys(overlaps.filter(["same_direction"]), "Int64"))


def replication_p_value(
    second: Study, first: pd.DataFrame, chosen: ChosenGenes, hgnc: GeneNames | None = None
) -> float:
    """One-sided fry: do the genes change in ``second`` as in the ``first`` cohort's t-tests?"""
    values = in_study_names(second.X.T, first.index, "the second cohort", hgnc)
    signed = values.mul(np.sign(first[effect_column(first)]), axis="index").loc[chosen.genes].T
    p_values = []
    for name, part in second.outcome.parts.items():  # Each of several classes has its own genes.
        genes = chosen.genes[first.loc[chosen.genes, "class"] == name] if name else chosen.genes
        with suppress(InputError):  # None of the genes varies there.
            test = gene_set_test(signed, part, {WHOLE: genes}, second.factors, second.groups)
            half = test.loc[0, "fry_p_value"] / 2
            p_values.append(half if test.loc[0, "t"] > 0 else 1 - half)
    return min(1.0, len(p_values) * min(p_values)) if p_values else np.nan


def _collections(study: Study, given: Any, seed: int) -> Mapping[str, GeneSets]:
    if isinstance(given, Mapping):
        return {"Gene sets": given} if isinstance(given, GeneSets) else given
    files = as_files(given)
    if not files and study.true_genes is not None:
        return {SIMULATED_SETS: simulate_gene_sets(study, seed=seed)}
    names = unique_names(Path(file).name.partition(".gmt")[0] for file in files)
    return {name: read_gmt(file) for name, file in zip(names, files, strict=True)}


def set_tests(
    study: Study,
    chosen: ChosenGenes,
    collections: Mapping[str, GeneSets],
    min_size: int = 5,
    max_size: int | None = 500,
    hgnc: GeneNames | None = None,
    seed: int = 0,
) -> SetTests:
    """Test each set on all its genes, and for enrichment in the selection and in each part.

    Connected or co-expressed genes fill sets even when noise chose them. So an enriched set must
    also differ between the classes, and its ``p_value`` is the larger of the two tests'.
    """
    parts = {WHOLE: chosen.genes, **chosen.parts}
    differences, overlaps, membership = {}, {}, sparse.csr_array((0, study.X.shape[1]))
    for collection, sets in collections.items():
        try:
            for part, genes in parts.items():
                overlaps[collection, part] = enrich(
                    genes, sets, chosen.background, min_size=min_size, max_size=max_size, hgnc=hgnc
                )
            table = gene_set_test(
                study.X, study.outcome, sets, study.factors, study.groups, hgnc=hgnc
            )
        except InputError as error:
            raise InputError(f"{collection}: {error}") from None
        tested = overlaps[collection, WHOLE]["gene_set"]
        differences[collection] = table[table["gene_set"].isin(tested)]
        rows = set_membership(sets, study.X.columns, hgnc)[sets.names.isin(tested)]
        membership = sparse.vstack([membership, rows], format="csr")
    any_difference = any_difference_p_value(
        study.X, study.outcome, membership, study.factors, study.groups, seed
    )

    terms = {}
    for part in parts:
        n_tried = 1 if part == WHOLE else len(chosen.parts)
        tables = {
            name: _joined(overlaps[name, part], differences[name], n_tried) for name in collections
        }
        for collection, table in _with_joint_fdr(tables, any_difference).items():
            terms[collection, part] = group_terms(table)
    on_all_genes = _with_joint_fdr(differences, any_difference)
    return SetTests(any_difference, on_all_genes, {key: terms[key] for key in overlaps})


def _joined(overlaps: pd.DataFrame, differences: pd.DataFrame, n_parts: int) -> pd.DataFrame:
    """``enrich``'s table with the p-value of both tests. Fisher's pays for the parts tried."""
    difference = overlaps["gene_set"].map(differences.set_index("gene_set")["p_value"]).fillna(1)
    table = overlaps.assign(
        p_value=np.maximum(n_parts * overlaps["p_value"], difference).clip(upper=1),
        overlap_p_value=overlaps["p_value"],
        difference_p_value=difference,
    )
    return table.sort_values("p_value", kind="stable", ignore_index=True)


def _with_joint_fdr(
    tables: Mapping[str, pd.DataFrame], least: float = 0
) -> dict[str, pd.DataFrame]:
    """The tables with one ``fdr`` over all their rows, raised to ``least``."""
    p_values = np.concatenate([[], *(table["p_value"] for table in tables.values())])
    rates = np.maximum(false_discovery_rates(p_values), least)
    pieces = np.split(rates, np.cumsum([len(table) for table in tables.values()]))
    return {name: tables[name].assign(fdr=pieces[i]) for i, name in enumerate(tables)}


def findings_table(
    chosen: ChosenGenes,
    differential: pd.DataFrame,
    sets: SetTests,
    literature: pd.DataFrame,
    replication: float | None = None,
    fdr: float = 0.05,
) -> pd.DataFrame:
    """Each claim of the report, by ``kind`` and ``subject``, and whether it is ``found``.

    ``fdr`` is the claim's smallest rate, and ``count`` its genes, sets or tests below the level.
    ``literature`` is from ``literature_tests``, and ``replication`` from ``replication_p_value``.
    """
    claims = [("differential genes", THIS_COHORT, differential.loc[chosen.genes, "fdr"])]
    if replication is not None:
        claims.append(("replication", SECOND_COHORT, replication))
    for collection, table in sets.on_all_genes.items():
        claims.append(("differential sets", collection, table["fdr"]))
    for (collection, part), table in sets.terms.items():
        kind = "enriched sets" if part == WHOLE else f"enriched sets in {part}"
        claims.append((kind, collection, table["fdr"]))
    claims += [("literature", row.source, row.fdr) for row in literature.itertuples()]
    rows = []
    for kind, subject, own_rates in claims:
        rates = pd.Series(own_rates).clip(lower=sets.any_difference)
        rows.append((kind, subject, (rates < fdr).sum(), rates.min(), rates.min() < fdr))
    return pd.DataFrame(rows, columns=["kind", "subject", "count", "fdr", "found"])
