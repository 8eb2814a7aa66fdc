"""Classes, patients and covariates, from the text of a sample table."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError, OneClassError, examples, suggestion
from ..io.numbers import looks_numeric
from ..io.tables import get_column, match_column, to_numbers

Label = str | bool | int | float
Classes = Label | list[Label]

MISSING_KEYS = ("", "na", "n/a", "nan", "null", "#n/a", "<na>")
# Pairs of labels that say which is the case.
PLAIN_PAIRS = (("case", "control"), ("1", "0"), ("1", "-1"), ("yes", "no"), ("true", "false"))
MAX_CLASSES = 12


@dataclass(frozen=True, eq=False)
class TraitColumns:
    """The arguments of ``load_study`` that say what the columns of the sample table mean."""

    label: str | None
    case: Classes | None
    control: Classes | None
    label_pattern: str | None
    groups: str | None
    groups_pattern: str | None
    covariates: str | list[str] | None
    batch: str | None

    @property
    def names(self) -> list[str]:
        """The columns that are used, the label first."""
        return [self.label or "label", *filter(None, [self.groups, self.batch]), *self._covariates]

    @property
    def _covariates(self) -> list[str]:
        names = self.covariates
        return [names] if isinstance(names, str) else list(names or [])

    def outcome(self, traits: pd.DataFrame, where: str, notes: list[str]) -> dict[str, Any]:
        """A ``Study``'s ``y``, ``case`` and ``control``, for the samples of either class."""
        column = _label_column(traits, self.label, where)
        if match_column(self._covariates, str(column.name)):
            raise InputError(f"{column.name!r} holds the classes, so it cannot be a covariate.")
        labels = extract(column, self.label_pattern, "label_pattern")
        keys, sizes = label_keys(labels), class_sizes(labels)
        spelling = {label_key(name): name for name in sizes}
        has = f"The classes in {labels.name!r} are {describe_classes(sizes) or 'all missing'}."
        if len(sizes) > MAX_CLASSES or max(sizes.values(), default=0) < 2:
            has += f" {_candidates_text(traits)}"

        case, control = self.case, self.control
        named = {label_key(it) for side in (case, control) for it in np.ravel(side or [])}
        if len(spelling.keys() | named.intersection(keys)) == 1:
            raise OneClassError(f"Two classes are needed. {has}")
        if named >= spelling.keys():  # With every sample placed, a list may name absent classes.
            case, control = (_present(side, spelling) for side in (case, control))
        controls = [] if control is None else _find_classes(control, "control", set(keys), has)
        if case is not None:
            cases = _find_classes(case, "case", set(keys), has)
        elif controls and len(spelling.keys() - controls) == 1:
            cases = list(spelling.keys() - controls)
        elif not (cases := [pair[0] for pair in PLAIN_PAIRS if set(pair) == set(spelling)]):
            raise InputError(f"Set `case` to the class of the cases. {has}")
        if control is None:
            controls = [key for key in spelling if key not in cases]
            if len(controls) > 1:
                raise InputError(f"{has} Set `control` to the class, or classes, to compare with.")
        if not controls or set(cases) & set(controls):
            raise InputError(f"Cases and controls must be different classes. {has}")

        kept = keys.isin(cases + controls)
        if others := class_sizes(labels[~kept]):
            notes.append(f"Left out the samples of other classes: {describe_classes(others)}.")
        if (unlabelled := ~kept & keys.isin(MISSING_KEYS)).any():
            notes.append(f"Left out for want of a label: {examples(labels.index[unlabelled])}.")
        case_name, control_name = (
            " + ".join(spelling.get(key, key) for key in side) for side in (cases, controls)
        )
        y = keys[kept].isin(cases).astype(int).rename(labels.name)
        return {"y": y, "case": case_name, "control": control_name}

    def design(self, traits: pd.DataFrame, where: str, decimal: str | None) -> dict[str, Any]:
        """A ``Study``'s ``groups``, ``covariates`` and ``batch``."""
        groups = None
        if self.groups:
            column = get_column(traits, self.groups, where)
            groups = as_categories(extract(column, self.groups_pattern, "groups_pattern"))
            if len(lacking := groups.index[groups.isna()]):
                raise InputError(f"{where} gives no {self.groups!r} for {examples(lacking)}.")
        return {
            "groups": groups,
            "covariates": find_covariates(traits, self._covariates, where, decimal),
            "batch": as_categories(get_column(traits, self.batch, where)) if self.batch else None,
        }


def label_key(label: object) -> str:
    """A label without letter case, extra spaces, curly quotes or a closing ``.0``."""
    text = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split())
    return re.sub(r"^\+?(-?\d+)([.,]0+)?$", r"\1", text.replace("’", "'"))


def label_keys(labels: pd.Series) -> pd.Series:
    return labels.map(label_key)


def class_sizes(labels: pd.Series) -> dict[str, int]:
    """Each class, as it is most often spelt, and its size."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label in labels:
        if (key := label_key(label)) not in MISSING_KEYS:
            spellings[key][label] += 1
    return {counts.most_common(1)[0][0]: counts.total() for counts in spellings.values()}


def label_candidates(traits: pd.DataFrame) -> dict[str, dict[str, int]]:
    """The columns that could hold the classes, with their classes' sizes."""
    sizes = {name: class_sizes(traits[name]) for name in traits}
    return {
        name: classes
        for name, classes in sizes.items()
        if 2 <= len(classes) <= MAX_CLASSES and sorted(classes.values())[-2] > 1
    }


def describe_classes(sizes: dict[str, int]) -> str:
    short = (name if len(name) <= 60 else f"{name[:25]}…{name[-34:]}" for name in sizes)
    listed = [f"{name!r} ({size})" for name, size in zip(short, sizes.values(), strict=True)]
    return ", ".join(listed[:MAX_CLASSES]) + (", …" if len(listed) > MAX_CLASSES else "")


def extract(values: pd.Series, pattern: str | None, setting: str) -> pd.Series:
    """What a regular expression, or its first group, finds in each value; empty if nothing."""
    if pattern is None:
        return values
    try:
        compiled = re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise InputError(f"`{setting}` is not a regular expression: {error}.") from None
    matches = [compiled.search(value) for value in values]
    if not any(matches):
        raise InputError(f"`{setting}` {pattern!r} matches none of {examples(values.unique())}.")
    found = [next(filter(None, match.groups()), match[0]) if match else "" for match in matches]
    return pd.Series(found, index=values.index, name=values.name)


def find_covariates(
    traits: pd.DataFrame, names: Sequence[str], where: str, decimal: str | None
) -> pd.DataFrame | None:
    """Columns of numbers where most cells are numbers, and of categories otherwise."""
    covariates = {}
    for name in names:
        column = get_column(traits, name, where)
        values = as_categories(column)
        if values.isna().all():
            raise InputError(f"{where}: the covariate {name!r} has no values.")
        if values.dropna().map(looks_numeric).mean() > 0.5:
            values = pd.Series(to_numbers(column, where, decimal), index=column.index)
            if np.isinf(values).any():
                raise InputError(f"{where}: {name!r} is infinite for {values.abs().idxmax()!r}.")
        covariates[name] = values
    return pd.DataFrame(covariates) if covariates else None


def _label_column(traits: pd.DataFrame, label: str | None, where: str) -> pd.Series:
    """The named column, or else the one called ``label``."""
    if match_column(traits.columns, label or "label") is not None:
        return get_column(traits, label or "label", where)
    if traits.columns.empty:
        raise InputError(f"{where} has no labels. Give the table of samples as `samples`.")
    problem = (
        f"{where} has no column {label!r}. {suggestion(label, traits.columns)}"
        if label
        else f"Set `label` to the column of {where} that holds the classes."
    )
    raise InputError(f"{problem} {_candidates_text(traits)}")


def as_categories(values: pd.Series) -> pd.Series:
    """One spelling for each category, and NaN where it is missing."""
    return label_keys(values).map({label_key(name): name for name in class_sizes(values)})


def _present(classes: Classes | None, keys: Collection[str]) -> Classes | None:
    if not isinstance(classes, list | tuple):
        return classes
    return [name for name in classes if label_key(name) in keys] or classes


def _find_classes(wanted: Classes, setting: str, keys: set[str], has: str) -> list[str]:
    found = []
    for name in wanted if isinstance(wanted, list | tuple) else [wanted]:
        # A YAML reader turns yes and no into True and False.
        synonyms = (["yes", "1"] if name else ["no", "0"]) if isinstance(name, bool) else []
        matching = [key for key in (label_key(name), *synonyms) if key in keys]
        if not matching:
            raise InputError(f"`{setting}` is {name!r}, which labels no sample. {has}")
        found.append(matching[0])
    return found


def _candidates_text(traits: pd.DataFrame) -> str:
    candidates = label_candidates(traits)
    listed = "; ".join(f"{name!r}: {describe_classes(sizes)}" for name, sizes in candidates.items())
    text = f"Candidates for `label`: {listed}." if listed else "No column holds plain classes."
    if "title" in traits:
        ends = traits["title"].iloc[[0, -1]]
        text += f" `label_pattern` can take the class from text such as 'title': {examples(ends)}."
    return text
