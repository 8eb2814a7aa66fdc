"""Several cohorts as one study. The rules are our own; docs/cohorts.md gives their reasons."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, OneClassError, examples
from ..wording import counted, listed
from .networks.alignment import MIN_SHARED_GENES
from .networks.network import Network
from .preprocessing import record_of_cohorts
from .samples.batches import without_batches
from .samples.copies import copy_sets_of_cohorts, merge_sets
from .samples.levels import level_agreement, level_fault
from .samples.screening import Screening, describe_copies
from .samples.traits import as_categories, label_key
from .study import Study

_INVERTED = -0.3  # A correlation of genes' levels that no change of platform gives


def combine(cohorts: Mapping[str, Study], cautions: Sequence[str] = ()) -> Study:
    """One study of several, whose ``cohorts`` says where each sample came from.

    Each cohort is brought to a common scale by its own values alone: its genes are centred, and
    divided by the SD of its median gene. Genes that it lacks are missing values. Every model and
    gene test then uses differences within cohorts only. A sample that two cohorts hold stays in
    the first.

    Parameters
    ----------
    cohorts : the studies by name. Their networks are merged.
    cautions : sentences to add to the study's ``cautions``.
    """
    if not isinstance(cohorts, Mapping) or not all(isinstance(s, Study) for s in cohorts.values()):
        raise InputError("Give the cohorts by name: {'first': study, 'second': another}.")
    parts, said = {str(name): study for name, study in cohorts.items()}, list(cautions)
    if nested := [name for name, study in parts.items() if study.cohorts is not None]:
        raise InputError(f"{examples(nested)} is already combined. Combine all cohorts at once.")
    parts = without_repeats(_with_one_outcome(parts), said) if len(parts) > 1 else parts
    if len(parts) < 2:
        raise InputError(" ".join([*said, f"Combining takes 2 or more cohorts, not {len(parts)}."]))
    said += _check_genes(parts)

    genes = reduce(pd.Index.union, (study.X.columns for study in parts.values()))
    names = _sample_names(parts)
    samples = pd.Index([it for own in names.values() for it in own.values()], name="sample")
    sizes = [len(study.X) for study in parts.values()]
    values = np.full((len(samples), len(genes)), np.nan)
    units = []
    for block, study in zip(np.split(values, np.cumsum(sizes)[:-1]), parts.values(), strict=True):
        block[:, genes.get_indexer(study.X.columns)], unit = _on_common_scale(study)
        units.append(unit)
    X = pd.DataFrame(values, samples, genes, copy=False)

    origin = pd.Series(np.repeat(list(parts), sizes), samples, dtype=object, name="cohort")
    batch = _within_cohorts(parts, "batch", samples)
    batch = origin if batch is None else batch.fillna(origin).rename("cohort and batch")
    groups = _within_cohorts(parts, "groups", samples)
    copies = [[*map(names[name].get, same)] for name, it in parts.items() for same in it.copies]
    outliers = {names[name][s]: r for name, it in parts.items() for s, r in it.outliers.items()}
    first = next(iter(parts.values()))
    y = pd.concat([study.y for study in parts.values()]).set_axis(samples)
    lost = {name: it.identifiers for name, it in parts.items() if it.identifiers is not None}
    return Study(
        X=X,
        y=y if y.ndim > 1 else y.rename(first.y.name),
        network=_merged_network(parts, genes),
        groups=None if groups is None else groups.fillna(samples.to_series()),
        covariates=_covariates(parts, samples, said),
        case=first.case,
        control=first.control,
        notes=(*_notes(parts, genes), *_patient_notes(parts)),
        true_genes=first.true_genes,
        batch=batch,
        preprocessing=record_of_cohorts([*map(str, genes)]),
        counts={
            "samples_read": sum(s.counts.get("samples_read", len(s.X)) for s in parts.values())
        },
        identifiers=_identifiers(lost) if lost else None,
        cohorts=origin,
        cautions=tuple(said),
        unit=float(np.average(units, weights=sizes)),
        _screening=Screening(X, batch, tuple(map(tuple, copies)), outliers),
    )


def describe_cohorts(study: Study) -> pd.DataFrame:
    """A row for each cohort: its samples by outcome, and the genes that it measures."""
    rows = {
        name: {
            "samples": len(members),
            **study.outcome[members].counts,
            "genes": int(measured_genes(study, members).sum()),
        }
        for name, members in study.cohort_rows.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("cohort")


def measured_genes(study: Study, rows: np.ndarray) -> np.ndarray:
    """Whether any of these samples has a value for each gene."""
    values = study.X.to_numpy()
    return ~reduce(np.logical_and, (np.isnan(values[row]) for row in rows))


def _on_common_scale(study: Study) -> tuple[np.ndarray, float]:
    X = without_batches(study.X, study.batch)
    spreads = X.std(ddof=0)[study.X.max() > study.X.min()]
    unit = spreads.median() if len(spreads) else 1.0
    return (X - X.mean()).to_numpy(float) / unit, unit


def without_repeats(parts: dict[str, Study], said: list[str]) -> dict[str, Study]:
    """The cohorts, less the samples that an earlier one has or that two label differently."""
    table = pd.concat(
        pd.DataFrame({"cohort": name, "sample": it.X.index, "label": it.outcome.keys})
        for name, it in parts.items()
    ).reset_index(drop=True)
    is_accession = table["sample"].map(lambda name: bool(re.fullmatch(r"GSM\d+", str(name))))
    by_name = pd.factorize(table["sample"].where(is_accession, table.index.to_series()))[0]
    sets = merge_sets(copy_sets_of_cohorts([study.X for study in parts.values()]), by_name)
    members = table.groupby(sets)
    is_shared = members["cohort"].transform("nunique") > 1
    disagrees = is_shared & (members["label"].transform("nunique") > 1)
    dropped = disagrees | (table["cohort"] != members["cohort"].transform("first"))
    full_names = table["sample"].astype(str) + " (" + table["cohort"] + ")"
    for rows, fate in (
        (is_shared & ~disagrees, "Each counts once, in the first of its cohorts."),
        (disagrees, "Their labels disagree, so they are left out."),
    ):
        if repeats := tuple(tuple(it) for _, it in full_names[rows].groupby(sets[rows])):
            said.append(f"Some samples are in two cohorts: {describe_copies(repeats)}. {fate}")
    kept = {}
    for name, study in parts.items():
        rows = ~dropped[table["cohort"] == name].to_numpy()
        if not rows.any():
            said.append(f"The cohort {name!r} is left out: all its samples are in others too.")
            continue
        try:
            kept[name] = study if rows.all() else study.subset(rows)
        except OneClassError:
            said.append(
                f"The cohort {name!r} is left out: without them, its outcome hardly varies."
            )
    return kept


def _with_one_outcome(parts: dict[str, Study]) -> dict[str, Study]:
    """Checked to be of one kind, and with several classes listed alike in all."""
    kinds = {study.outcome.kind: name for name, study in parts.items()}
    if len(kinds) > 1:
        found = listed(f"{kind} in {name!r}" for kind, name in kinds.items())
        raise InputError(f"The cohorts must have one kind of outcome, but it is {found}.")
    if "multiclass" in kinds:
        names: dict[str, str] = {}
        for name, study in parts.items():
            own = {label_key(it): it for it in study.outcome.names}
            if names and not own.keys() & names.keys():
                raise InputError(
                    f"The classes of {name!r}, {examples(own.values())}, are none of the others', "
                    f"{examples(names.values())}. Name them alike."
                )
            names = names | {key: it for key, it in own.items() if key not in names}
        return {name: with_classes(it, [*names.values()]) for name, it in parts.items()}
    cases = {label_key(study.case): name for name, study in parts.items()}
    for name, study in parts.items():
        if other := cases.get(label_key(study.control)):
            raise InputError(
                f"{study.control!r} names the controls of {name!r}, but the cases of {other!r}. "
                "Set `case` alike in both or, if that is meant, rename the classes."
            )
    return parts


def with_classes(study: Study, names: Sequence[str]) -> Study:
    """A study of several classes, with them spelt and ordered as in ``names``."""
    positions = pd.Index([*map(label_key, names)]).get_indexer(
        [*map(label_key, study.outcome.names)]
    )
    values = positions[study.outcome.values]
    if (values < 0).any():
        unknown = examples(study.y[values < 0].unique())
        raise InputError(f"The classes are {examples(names, 12)}, but this cohort has {unknown}.")
    return study.with_outcome(replace(study.outcome, values=values, names=tuple(names)))


def _check_genes(parts: dict[str, Study]) -> list[str]:
    """Refuse a cohort whose genes or scale fit no other's, and name one whose levels do not."""
    said, levels = [], {name: (it.X.mean(), it.X.std()) for name, it in parts.items()}
    for name, study in parts.items():
        genes, others = study.X.columns, [other for other in parts if other != name]
        shared = {other: genes.intersection(parts[other].X.columns) for other in others}
        nearest = max(others, key=lambda other: len(shared[other]))
        if len(shared[nearest]) < MIN_SHARED_GENES * min(len(genes), parts[nearest].X.shape[1]):
            raise InputError(
                f"The cohort {name!r} shares {counted(len(shared[nearest]), 'gene')} with "
                f"{nearest!r}: it has {examples(genes, 3)}, and the other "
                f"{examples(parts[nearest].X.columns, 3)}. Give each its `probes`, or set `hgnc`."
            )
        pairs = [[it[shared[o]].to_numpy() for it in (*levels[name], *levels[o])] for o in others]
        if all(faults := [level_fault(*pair) for pair in pairs]):
            fault = f"In the cohort {name!r}, against {others[0]!r}: {faults[0]}"
            if not any(level_agreement(*pair) > _INVERTED for pair in pairs):
                raise InputError(fault)
            said.append(fault)
    return said


def _sample_names(parts: dict[str, Study]) -> dict[str, dict[Hashable, Hashable]]:
    """Each cohort's samples keep their names, unless another cohort uses one of them too."""
    counts = Counter(sample for study in parts.values() for sample in study.X.index)
    names: dict[str, dict[Hashable, Hashable]] = {}
    for name, study in parts.items():
        clashes = any(counts[sample] > 1 for sample in study.X.index)
        names[name] = {it: f"{name}/{it}" if clashes else it for it in study.X.index}
    return names


def _within_cohorts(parts: dict[str, Study], field: str, samples: pd.Index) -> pd.Series | None:
    """The batches or patients, each under its cohort's name; NaN where a cohort gives none."""
    columns = {name: getattr(study, field) for name, study in parts.items()}
    if all(column is None for column in columns.values()):
        return None
    named = [
        [None] * len(parts[name].X) if column is None else [f"{name}/{it}" for it in column]
        for name, column in columns.items()
    ]
    return pd.Series([it for own in named for it in own], samples, dtype=object, name=field)


def _covariates(parts: dict[str, Study], samples: pd.Index, said: list[str]) -> pd.DataFrame | None:
    tables = {name: pd.DataFrame(it.covariates, it.X.index) for name, it in parts.items()}
    joined = {}
    for covariate in dict.fromkeys(name for table in tables.values() for name in table):
        given = {name: it[covariate] for name, it in tables.items() if covariate in it}
        numeric = [name for name, it in given.items() if pd.api.types.is_numeric_dtype(it)]
        if 0 < len(numeric) < len(given):
            raise InputError(
                f"The covariate {covariate!r} is a number in {examples(numeric)}, but a category "
                f"in {examples(name for name in given if name not in numeric)}."
            )
        if lacking := [name for name in tables if name not in given]:
            said.append(
                f"{covariate!r} is not known in {examples(lacking)}, so not adjusted there."
            )
        cells = [it.reindex(columns=[covariate]).to_numpy(object) for it in tables.values()]
        column = pd.Series(np.vstack(cells).ravel(), samples)
        joined[covariate] = pd.to_numeric(column) if numeric else as_categories(column)
    return pd.DataFrame(joined) if joined else None


def _merged_network(parts: dict[str, Study], genes: pd.Index) -> Network | None:
    networks = (it.network.restrict(genes) for it in parts.values() if it.network is not None)
    merged: Any = None
    for network in networks:
        merged = network.adjacency if merged is None else merged.maximum(network.adjacency)
    return None if merged is None else Network(genes, merged, in_column_order=True)


def _identifiers(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    named = [it.assign(source=it["source"] + f" of {name}") for name, it in tables.items()]
    return pd.concat([it for it in named if len(it)] or named, ignore_index=True)


def _notes(parts: dict[str, Study], genes: pd.Index) -> list[str]:
    n_shared = len(reduce(pd.Index.intersection, (study.X.columns for study in parts.values())))
    notes = [
        f"Of {len(genes):,} genes, {n_shared:,} are measured in all {len(parts)} cohorts."
        + " The others count in the cohorts that have them." * (n_shared < len(genes))
    ]
    first = next(iter(parts.values()))
    for name, study in parts.items():
        own = [note for note in study.notes if any(note not in it.notes for it in parts.values())]
        if study.outcome.kind == "binary" and study.outcome.names != first.outcome.names:
            own.append(f"{study.case!r} is taken for {first.case!r}, against {study.control!r}.")
        notes += [f"{name}: {' '.join(own)}"] * bool(own)
    common = [note for note in first.notes if all(note in it.notes for it in parts.values())]
    return notes + [f"All cohorts: {' '.join(common)}"] * bool(common)


def _patient_notes(parts: dict[str, Study]) -> list[str]:
    counts = Counter(p for it in parts.values() if it.groups is not None for p in set(it.groups))
    if not (repeated := sorted(str(patient) for patient, count in counts.items() if count > 1)):
        return []
    return [
        f"Two cohorts use the patient ids {examples(repeated, 3)}. They are taken for different "
        "people: `exclude` any who are the same."
    ]
