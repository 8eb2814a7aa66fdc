"""The sample table: read it, and match it to the matrix by name."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from ...errors import InputError, examples, suggestion
from ...parameter_types import InputFile
from ..samples.traits import NO_LABELS, extract, label_keys
from .delimiters import name_key
from .expression_files import likeliest_way_round, orient
from .files import file_type, find_file
from .geo import is_geo_file, read_geo_samples
from .gsea import ClsLabels, read_cls
from .matrix import Matrix, as_text, text_table
from .sample_names import (
    any_resembles,
    dressed_pairs,
    is_side_column,
    loose,
    n_matched,
    plain_positions,
    rival_pairs,
)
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
    positions = plain_positions(wanted, samples.tolist())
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
    source: Samples,
    label: str,
    notes: list[str],
    sheet: str | None = None,
    bare: bool = False,
    cls_labels: ClsLabels = "auto",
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
        labels, note = read_cls(path, cls_labels)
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
    is_dressed = False
    if scores.max() < 0.5:
        dressed = np.array([_dressed_agreements(names, table[candidates]) for names in axes])
        scores = dressed if (is_dressed := dressed.max() > 2 * scores.max()) else scores
    names = table[candidates[scores.max(axis=0).argmax()]]
    if not scores.any():
        seen = " and ".join(examples(names, 3) for names in axes)
        raise InputError(
            f"No sample of {samples.name} ({examples(names, 3)}) is in {matrix.name}, "
            f"whose names are {seen}. `sample_pattern` can take the names out of longer ones."
        )
    matrix = orient(
        matrix, scores[0].max(), scores[-1].max(), "Both are sample names: set `format`."
    )
    matrix = without_side_columns(matrix, notes, set(loose(names)))
    if len(repeated := names[names.duplicated() & (names != "")]):
        raise InputError(f"{samples.name} lists {examples(repeated.unique())} more than once.")

    for sample in matrix.columns.columns.intersection(names[names != ""]):
        raise InputError(
            f"{matrix.name}: the sample {sample!r} holds text instead of numbers: "
            f"{examples(matrix.columns[sample], 3)}."
        )

    if is_dressed:
        matrix = _undressed(matrix, names.tolist(), samples.name, notes)
    positions = plain_positions(matrix.rows.index, names.tolist())
    unlisted = matrix.rows.index[positions < 0]
    absent = names.drop(names.index[positions[positions >= 0]])
    absent = absent[absent != ""]
    remarks = []
    if len(unlisted):
        remarks.append(f"{examples(unlisted)} of {matrix.name} not in {samples.name}")
    if len(absent):
        remarks.append(f"{examples(absent)} of {samples.name} not in {matrix.name}")
    is_misspelt = any_resembles(unlisted, names) and any_resembles(absent, matrix.rows.index)
    if is_misspelt and not drop_unmatched:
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


def _undressed(matrix: Matrix, listed: list[str], table: str, notes: list[str]) -> Matrix:
    """With the table's names for its samples, if each has only one reading."""
    names = matrix.rows.index.tolist()
    pairs = dressed_pairs(names, listed)
    if rivals := rival_pairs(pairs):
        own, others = (
            [*dict.fromkeys(side[it[k]] for it in rivals)] for k, side in enumerate((names, listed))
        )
        raise InputError(
            f"The sample names have more than one reading: {examples(own)} of {matrix.name} may "
            f"be {examples(others)} of {table}. Set `sample_pattern` to a regular expression that "
            "takes the name out of the right columns, such as 'LFQ intensity (.+)' or "
            "'(TCGA-..-....)-01'."
        )
    shown = examples((f"{names[ours]} = {listed[theirs]}" for ours, theirs in pairs), 3)
    notes.append(f"Sample names were matched by the part that they share: {shown}.")
    for ours, theirs in pairs:
        names[ours] = listed[theirs]
    return matrix.with_row_names(names)


def by_pattern(matrix: Matrix, pattern: str, notes: list[str]) -> Matrix:
    """The samples whose names fit ``sample_pattern``, under the names that it takes out."""
    matrix = orient_by_pattern(matrix, pattern, "sample_pattern")
    names = extract(matrix.rows.index.to_series(), pattern, "sample_pattern")
    if len(others := names.index[names == ""]):
        notes.append(f"Left out, as they do not fit `sample_pattern`: {examples(others)}.")
    return matrix.take_rows((names != "").to_numpy()).with_row_names(names[names != ""])


def orient_by_pattern(matrix: Matrix, pattern: str, setting: str) -> Matrix:
    """The samples lie on the likelier axis, unless far more of the other's names fit."""
    if matrix.oriented:
        return matrix
    matrix = likeliest_way_round(matrix)
    names = pd.Series([*matrix.rows.index, *matrix.columns.index])
    fits = np.split((extract(names, pattern, setting) != "").to_numpy(), [len(matrix.rows)])
    return matrix.transposed() if fits[1].mean() > 3 * fits[0].mean() else matrix


def without_side_columns(matrix: Matrix, notes: list[str], listed: Collection[str] = ()) -> Matrix:
    """Without what is named like no sample, unless it is ``listed``, loosely spelt, as one."""
    names = matrix.rows.index
    is_side = np.array([is_side_column(it) and it not in listed for it in loose(names)], bool)
    if is_side.all() or not is_side.any():
        return matrix
    notes.append(f"Left out as no samples: {examples(names[is_side].unique())} of {matrix.name}.")
    return matrix.take_rows(~is_side)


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


def orient_alone(
    matrix: Matrix,
    label: str,
    known_features: Collection[str] | None,
    label_pattern: str | None = None,
) -> Matrix:
    """Without a sample table, the samples have the labels, and are not the known features."""

    def score(samples: pd.DataFrame, features: pd.DataFrame) -> float:
        if known_features is not None:
            return features.index.isin(known_features).sum() + (len(features) > len(samples)) / 2
        has_label = match_column([*samples.columns, *features.index], label) is not None
        return has_label + (samples.shape[1] > 0 and len(samples) < len(features)) / 2

    scores = score(matrix.rows, matrix.columns), score(matrix.columns, matrix.rows)
    if label_pattern and max(scores) < 1:
        return orient_by_pattern(matrix, label_pattern, "label_pattern")
    if not matrix.oriented and known_features is None and not any(scores):
        raise InputError(f"{matrix.name} has no labels. {NO_LABELS}")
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
    keys = set(loose(names.tolist())) - {""}
    columns = (set(loose(table[name])) for name in table)
    return [len(keys & it) / (len(keys) + len(table) - len(keys & it)) for it in columns]


def _dressed_agreements(names: pd.Index, table: pd.DataFrame) -> list[float]:
    """The same where names may hold each other; 0 unless half of the smaller side then matches."""
    own, scores = [name for name in names.tolist() if not is_side_column(name)], []
    for heading, column in table.items():
        listed = column[column != ""]
        are_names = name_key(heading) in NAME_COLUMNS or not listed.str.fullmatch(r"[\d.]+").any()
        count = (
            n_matched(dressed_pairs(own, listed.tolist())) if are_names and listed.is_unique else 0
        )
        is_enough = count > 1 and 2 * count >= min(len(own), len(listed))
        scores.append(count / (len(names) + len(table) - count) if is_enough else 0.0)
    return scores
