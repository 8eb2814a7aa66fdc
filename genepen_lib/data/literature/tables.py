"""Tables of literature evidence: document counts, ready scores and publications per gene."""

import re
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd

from ...errors import InputError, examples, suggestion
from ...parameter_types import InputFile
from ..io.tables import get_column, match_column, read_table, to_numbers

COUNT_COLUMNS = ["n_gene", "n_both", "n_disease", "n_documents"]
GENE_COLUMNS = ("gene", "symbol", "gene_symbol", "genes", "gene_name", "gene_id")
_PUBLICATION_COLUMNS = ("publications", "n_pubmed", "n_publications", "count")


def count_table(
    n_gene: Mapping[str, int | None],
    n_both: Mapping[str, int | None],
    n_disease: int,
    n_documents: int,
) -> pd.DataFrame:
    """Documents with each gene, with it and the disease, with the disease, and in all."""
    table = pd.DataFrame({"n_gene": n_gene, "n_both": n_both}).astype("Int64")
    return table.assign(n_disease=n_disease, n_documents=n_documents).rename_axis("gene")


def disease_terms(disease: str | Iterable[str]) -> list[str]:
    """One term, or a term and its synonyms, as a list."""
    return [disease] if isinstance(disease, str) else list(disease)


def disease_pattern(disease: str | Iterable[str]) -> re.Pattern[str]:
    """Matches any term as whole words, whatever its possessives, hyphens and plural.

    Letter case counts only in short abbreviations, so that ALL is not "all".
    """
    possessive, options = r"(?:['’]s?|s)?", []
    for term in disease_terms(disease):
        words = re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", term))
        if not words:
            raise InputError(f"The disease term {term!r} holds no word.")
        phrase = rf"{possessive}[^\w.;]+".join(words)
        options.append(phrase if term.isupper() and len(term) <= 5 else f"(?i:{phrase})")
    if not options:
        raise InputError("Name the `disease`, with any synonyms.")
    return re.compile(rf"\b(?:{'|'.join(options)}){possessive}(?!\w)")


def read_literature_counts(source: InputFile) -> pd.DataFrame:
    """Read ``source``, with the columns gene, n_gene, n_both, n_disease and n_documents."""
    table = _read(source, expect=COUNT_COLUMNS)
    counts = pd.DataFrame(
        {name: _counts(table, name, source) for name in COUNT_COLUMNS}, table.index
    )
    counts = _by_gene(counts, table, source)
    n_gene, n_both, n_disease, n_documents = (counts[name] for name in COUNT_COLUMNS)
    impossible = (
        (n_both > n_gene) | (n_both > n_disease) | (n_gene + n_disease - n_both > n_documents)
    )
    if impossible.any():
        raise InputError(
            f"{source}: the counts of {examples(counts.index[impossible])} are impossible. n_both "
            "cannot pass n_gene or n_disease, and all of these documents must fit in n_documents."
        )
    return counts.astype("Int64")


def read_publication_counts(source: InputFile) -> pd.Series:
    """Read each gene's publications on any topic from ``source``: columns gene and publications."""
    table = _read(source, expect=(*GENE_COLUMNS, *_PUBLICATION_COLUMNS))
    name = match_column(table.columns, *_PUBLICATION_COLUMNS) or "publications"
    counts = pd.Series(_counts(table, name, source), table.index, name="publications")
    return _largest_by_gene(counts, gene_column(table, source))


def read_literature_scores(source: InputFile, disease: str | Iterable[str] = ()) -> pd.Series:
    """Read each gene's highest ready-made score for ``disease``, named in full or by its DOID.

    ``source`` is a DISEASES channel (text mining gives its z-score, the others their confidence),
    or has the columns gene, score and optionally disease.
    """
    table = _read(source, header=False)
    if table.shape[1] >= 5 and table[2].str.startswith("DOID:").any():
        score = table[4 if table[4].str.match(r"[-\d]").mean() >= 0.5 else table.columns[-1]]
        genes, labels = table[1], [table[3], table[2]]
    else:
        table = _read(source, expect=(*GENE_COLUMNS, "score"))
        genes, score = gene_column(table, source), get_column(table, "score", str(source))
        labels = [table[name] for name in [match_column(table.columns, "disease")] if name]
    rows = _rows_of_disease(labels, disease_terms(disease), source) if labels else genes.notna()
    scores = pd.Series(to_numbers(score[rows], str(source)), score.index[rows], name="score")
    return _largest_by_gene(scores, genes[rows])


def gene_column(table: pd.DataFrame, source: InputFile) -> pd.Series:
    """The column that names the genes."""
    return get_column(table, match_column(table.columns, *GENE_COLUMNS) or "gene", str(source))


def _read(source: InputFile, header: bool = True, expect: Collection[str] = ()) -> pd.DataFrame:
    """A table indexed by the file's line numbers, which messages then cite."""
    table = read_table(source, header=header, expect=expect)
    if table.empty:
        raise InputError(f"{source} has no rows below its header.")
    return table.set_axis(list(table.attrs["lines"]))


def _rows_of_disease(labels: list[pd.Series], terms: list[str], source: InputFile) -> pd.Series:
    if not terms and labels[0].nunique() == 1:
        return labels[0].notna()
    pattern = disease_pattern(terms)
    for column in labels:
        if wanted := [name for name in column.unique() if pattern.fullmatch(name.strip("."))]:
            return column.isin(wanted)
    advice = suggestion(terms[0], labels[0].unique())
    raise InputError(f"{source} has no disease called {examples(terms)}. {advice}")


def _counts(table: pd.DataFrame, name: str, source: InputFile) -> np.ndarray:
    column = get_column(table, name, str(source))
    # Counts are whole, so a mark before exactly three digits groups thousands.
    grouped = column.str.fullmatch(r"[1-9]\d{0,2}([,.]\d{3})+")
    numbers = to_numbers(
        column.mask(grouped, column.str.replace("[,.]", "", regex=True)), str(source)
    )
    wrong = np.isinf(numbers) | (numbers < 0) | (numbers > np.floor(numbers))
    if wrong.any():
        raise InputError(f"{source}: {name} holds {examples(column[wrong])}, which is no count.")
    return numbers


def _by_gene(counts: pd.DataFrame, table: pd.DataFrame, source: InputFile) -> pd.DataFrame:
    counts = counts.assign(gene=gene_column(table, source)).drop_duplicates().set_index("gene")
    counts = counts.drop("", errors="ignore").dropna(how="all")
    if counts.index.has_duplicates:
        repeated = counts.index[counts.index.duplicated()].unique()
        raise InputError(
            f"{source} gives different counts for the same gene: {examples(repeated)}."
        )
    return counts


def _largest_by_gene(values: pd.Series, genes: pd.Series) -> pd.Series:
    return values.groupby(genes.rename("gene")).max().dropna().drop("", errors="ignore")
