"""Classes, patients and covariates, from the text of a sample table."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...errors import InputError, examples
from ..io.numbers import looks_numeric
from ..io.tables import get_column, to_numbers

Label = str | bool | int | float
Classes = Label | list[Label]

MISSING_KEYS = ("", "na", "n/a", "nan", "null", "#n/a", "<na>")
# Pairs of labels that say which is the case.
PLAIN_PAIRS = (("case", "control"), ("1", "0"), ("1", "-1"), ("yes", "no"), ("true", "false"))
MAX_CLASSES = 12
NO_LABELS = (
    "Give the table of samples as `samples`, or take them from the names by `label_pattern`."
)
_WITH_UNIT = re.compile(r"([-+]?[\d.,]*\d) ?((?:[^\W\d]|[%°])\D*|kg/m2)")
_UNITS = {
    "years": r"y|yo|yrs?|years?( old)?",
    "months": r"mos?|months?( old)?",
    "weeks": r"wks?|weeks?( old)?",
    "days": r"days?( old)?",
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
        if without_unit(values.dropna(), where).map(looks_numeric).mean() > 0.5:
            values = as_numbers(column, where, decimal)
        covariates[name] = values
    return pd.DataFrame(covariates) if covariates else None


def as_numbers(column: pd.Series, where: str, decimal: str | None) -> pd.Series:
    """Finite numbers, and NaN where one is missing."""
    values = pd.Series(
        to_numbers(without_unit(column, where), where, decimal), column.index, name=column.name
    )
    if np.isinf(values).any():
        raise InputError(f"{where}: {column.name!r} is infinite for {values.abs().idxmax()!r}.")
    return values


def without_unit(column: pd.Series, where: str = "") -> pd.Series:
    """``61`` for ``61 years``, if all cells that have a unit have the same."""
    found = [_WITH_UNIT.fullmatch(cell) for cell in column]
    units = {_unit(match[2]) for match in found if match}
    if len(units & _UNITS.keys()) > 1:
        raise InputError(f"{where}: {column.name!r} mixes {examples(sorted(units))}. Use one unit.")
    # A lone letter may be a grade, as in the stages 1, 2a and 3.
    if len(units) != 1 or (len(min(units)) == 1 and any(map(looks_numeric, column))):
        return column
    cells = [match[1] if match else cell for match, cell in zip(found, column, strict=True)]
    return pd.Series(cells, column.index, name=column.name)


def _unit(text: str) -> str:
    text = text.casefold().strip(". ")
    return next((unit for unit, forms in _UNITS.items() if re.fullmatch(forms, text)), text)


def as_categories(values: pd.Series) -> pd.Series:
    """One spelling for each category, and NaN where it is missing."""
    return label_keys(values).map({label_key(name): name for name in class_sizes(values)})
