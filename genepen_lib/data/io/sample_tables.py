"""The sample table: read it, and match it to the matrix by name."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from ...errors import InputError, examples, suggestion
from ...parameter_types import InputFile
from ..samples.traits import label_keys
from .delimiters import name_key
from .expression_files import orient
from .files import file_type, find_file
from .geo import is_geo_file, read_geo_samples
from .gsea import read_cls
from .matrix import Matrix, as_text, text_table
from .tables import get_column, match_column, open_text, read_table

Samples: TypeAlias = InputFile | pd.DataFrame | pd.Series

NAME_COLUMNS = ("sample", "sampleid", "samplename", "samples", "geoaccession", "id", "name")


@dataclass(frozen=True, eq=False)
class SampleTable:
    """Text about samples. CLS files and bare labels name no sample, and go ``by_position``."""

    name: str
    table: pd.DataFrame
    by_position: bool = False


def without_samples(matrix: Matrix, exclude: str | list[str], notes: list[str]) -> Matrix:
    """The matrix without the samples in ``exclude``, each of which must exist."""
    samples = matrix.rows.index
    names = [as_text(it) for it in (exclude if pd.api.types.is_list_like(exclude) else [exclude])]
    if not names:
        return matrix
    wanted = pd.Index(names).unique()
    positions = _positions(wanted, samples.tolist())
    for name in wanted[positions < 0]:
        raise InputError(
            f"`exclude` has {name!r}, which is no sample of {matrix.name}. "
            + suggestion(name, samples)
        )
    kept = ~samples.isin(samples[positions])
    if not kept.any():
        raise InputError(f"`exclude` leaves no sample of {matrix.name}.")
    notes.append(f"Left out as asked (`exclude`): {examples(samples[~kept], 20)}.")
    return matrix.take_rows(kept)


def read_samples(
    source: Samples, label: str, notes: list[str], sheet: str | None = None, bare: bool = False
) -> SampleTable:
    """Labels without a heading go in the column ``label``. A ``bare`` file holds only them."""
    if isinstance(source, pd.Series):
        source = source.to_frame(label)
    if isinstance(source, pd.DataFrame):
        table = text_table(source)
        table["(index)"] = table.index
        return SampleTable("The sample table", table.reset_index(drop=True))
    path = find_file(source)
    if file_type(path) == ".cls":
        labels, note = read_cls(path)
        notes.append(note)
    elif bare:
        words = re.findall(r"[^\s,;]+", open_text(path).read())
        # MATLAB saves 1 as 1.0000000e+00.
        labels = [re.sub(r"^\+?(-?\d+)(\.0*(e\+0+)?)?$", r"\1", word) for word in words]
    elif is_geo_file(path):
        return SampleTable(path.name, read_geo_samples(path))
    else:
        return SampleTable(path.name, read_table(path, expect=[label], sheet=sheet))
    return SampleTable(path.name, pd.DataFrame({label: labels}), by_position=True)


def attach_samples(
    matrix: Matrix, samples: SampleTable, column: str | None, drop_unmatched: bool, notes: list[str]
) -> tuple[Matrix, int]:
    """The oriented matrix, cut to the table's samples, and how many samples it had."""
    table = samples.table
    if table.empty:
        raise InputError(f"{samples.name} lists no samples.")
    if samples.by_position:
        matrix = _orient_by_count(matrix, samples)
        return _with_traits(matrix, table), len(table)

    candidates = [get_column(table, column, samples.name).name] if column else _by_likelihood(table)
    axes = [matrix.rows.index] if matrix.oriented else [matrix.rows.index, matrix.columns.index]
    scores = np.array([_agreements(names, table[candidates]) for names in axes])
    names = table[candidates[scores.max(axis=0).argmax()]]
    if not scores.any():
        seen = " and ".join(examples(names, 3) for names in axes)
        raise InputError(
            f"No sample of {samples.name} ({examples(names, 3)}) is in {matrix.name}, "
            f"whose names are {seen}."
        )
    matrix = orient(
        matrix, scores[0].max(), scores[-1].max(), "Both are sample names: set `format`."
    )
    if len(repeated := names[names.duplicated() & (names != "")]):
        raise InputError(f"{samples.name} lists {examples(repeated.unique())} more than once.")

    for sample in matrix.columns.columns.intersection(names[names != ""]):
        raise InputError(
            f"{matrix.name}: the sample {sample!r} holds text instead of numbers: "
            f"{examples(matrix.columns[sample], 3)}."
        )

    positions = _positions(matrix.rows.index, names.tolist())
    unlisted = matrix.rows.index[positions < 0]
    absent = names.drop(names.index[positions[positions >= 0]])
    remarks = []
    if len(unlisted):
        remarks.append(f"{examples(unlisted)} of {matrix.name} not in {samples.name}")
    if len(absent):
        remarks.append(f"{examples(absent)} of {samples.name} not in {matrix.name}")
    if len(remarks) == 2 and not drop_unmatched:
        raise InputError(
            f"Some sample names do not match: {'; '.join(remarks)}. Correct them, or set "
            "`drop_unmatched` to use the samples that are in both."
        )
    notes += [f"Left out as unmatched: {remark}." for remark in remarks]
    found = positions >= 0
    pairs = zip(matrix.rows.index[found], names.iloc[positions[found]], strict=True)
    if respelt := [f"{ours} = {theirs}" for ours, theirs in pairs if ours != theirs]:
        notes.append(f"Sample names matched despite their spelling: {examples(respelt, 3)}.")
    return _with_traits(matrix.take_rows(found), table.iloc[positions[found]]), len(positions)


def separate_traits(matrix: Matrix, traits: list[str], notes: list[str]) -> Matrix:
    """Move numeric traits, such as a 0/1 label, out of the genes, where they would leak."""
    rows, is_trait = matrix.rows.copy(), np.zeros(len(matrix.columns), bool)
    features = matrix.columns.index.str.casefold()
    copies = features.intersection(rows.columns.astype(str).str.casefold())
    # A table that has most of the matrix's columns is the matrix itself.
    copies = copies[: 0 if len(copies) > len(features) / 2 else None]
    for trait in dict.fromkeys([*traits, *copies.difference([t.casefold() for t in traits])]):
        for position in np.flatnonzero(features == trait.casefold()):
            values = text_table(pd.DataFrame({trait: matrix.values[:, position]}))[trait].to_numpy()
            if (known := match_column(rows.columns, trait)) is None:
                rows[trait] = values
            elif not _same_trait(values, rows[known]):
                continue  # A gene that shares the trait's name.
            is_trait[position] = True
            notes.append(f"{trait!r} in {matrix.name} is a trait of the samples, not a gene.")
    return replace(matrix.take_columns(~is_trait), rows=rows)


def _same_trait(values: np.ndarray, trait: pd.Series) -> bool:
    """Whether the values are the trait's, or codes for its classes."""
    codes, classes = pd.factorize(values)
    coded = len(classes) < len(values) and np.array_equal(codes, pd.factorize(trait)[0])
    return coded or label_keys(trait).tolist() == values.tolist()


def _with_traits(matrix: Matrix, table: pd.DataFrame) -> Matrix:
    given = table.drop(columns="(index)", errors="ignore").set_axis(matrix.rows.index)
    own = [name for name in matrix.rows if match_column(given.columns, name) is None]
    return replace(
        matrix, rows=given.assign(**{name: matrix.rows[name].to_numpy() for name in own})
    )


def orient_alone(matrix: Matrix, label: str, known_features: Collection[str] | None) -> Matrix:
    """Without a sample table, the samples have the labels, and are not the known features."""

    def score(samples: pd.DataFrame, features: pd.DataFrame) -> float:
        if known_features is not None:
            return features.index.isin(known_features).sum() + (len(features) > len(samples)) / 2
        has_label = match_column([*samples.columns, *features.index], label) is not None
        return has_label + (samples.shape[1] > 0 and len(samples) < len(features)) / 2

    scores = score(matrix.rows, matrix.columns), score(matrix.columns, matrix.rows)
    if not matrix.oriented and known_features is None and not any(scores):
        raise InputError(f"{matrix.name} has no labels. Give the table of samples as `samples`.")
    return orient(matrix, *scores, "Set `format`.")


def _orient_by_count(matrix: Matrix, samples: SampleTable) -> Matrix:
    n_labels, (n_rows, n_columns) = len(samples.table), matrix.values.shape
    if n_labels != n_rows and (matrix.oriented or n_labels != n_columns):
        raise InputError(
            f"{samples.name} has {n_labels} labels, but {matrix.name} has {n_rows} samples."
        )
    return orient(matrix, n_rows == n_labels, n_columns == n_labels, "It is square: set `format`.")


def _by_likelihood(table: pd.DataFrame) -> list[str]:
    """The columns that may name the samples. Numbers, such as ages, could pass for gene ids."""
    headed = [name for name in table if name_key(name) in NAME_COLUMNS]
    others = table.columns.drop(headed)
    return headed + [name for name in others if not (headed and table[name].str.isdecimal().all())]


def _agreements(names: pd.Index, table: pd.DataFrame) -> list[float]:
    """The Jaccard index of the names with each column."""
    keys = set(_loose(names.tolist())) - {""}
    columns = (set(_loose(table[name])) for name in table)
    return [len(keys & column) / len(keys | column) for column in columns]


def _positions(names: pd.Index, listed: list[str]) -> np.ndarray:
    """Where each name is listed, or -1: exactly, or else loosely if that leaves no doubt."""
    exact = {name: position for position, name in enumerate(listed) if name}
    loose = pd.Series(range(len(listed)), index=_loose(listed))
    loose = loose[~loose.index.duplicated(keep=False) & (loose.index != "")]
    keys = pd.Index(_loose(names))
    return np.array(
        [
            exact.get(name, -1 if doubtful else loose.get(key, -1))
            for name, key, doubtful in zip(names, keys, keys.duplicated(keep=False), strict=True)
        ]
    )


def _loose(names: Iterable[str]) -> list[str]:
    """The names without letter case, or what R changes in a header: ``X1.a`` for ``1-a``."""
    dotted = re.sub(r"[^\w\0]|_", ".", "\0".join(["", *names]).casefold())
    return re.sub(r"\0x(?=\d)", "\0", dotted).split("\0")[1:]
