"""What the columns of a sample table mean: the outcome, the patients and what to adjust for."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from ...checks import check_choice
from ...errors import InputError, OneClassError, examples, suggestion
from ..io.numbers import looks_numeric
from ..io.tables import get_column, match_column
from ..outcome import Kind
from .events import read_events
from .traits import (
    MAX_CLASSES,
    MISSING_KEYS,
    NO_LABELS,
    PLAIN_PAIRS,
    Classes,
    as_categories,
    as_numbers,
    class_sizes,
    describe_classes,
    extract,
    find_covariates,
    label_candidates,
    label_key,
    label_keys,
)

# The settings that each outcome reads
_SETTINGS = {
    "survival": ("time", "event", "case", "control"),
    "multiclass": ("classes", "label", "label_pattern"),
    "continuous": ("label", "label_pattern"),
    "binary": ("label", "label_pattern", "case", "control"),
}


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
    outcome: Kind | Literal["auto"]
    time: str | None
    event: str | None
    classes: Classes | None

    def __post_init__(self) -> None:
        check_choice("outcome", self.outcome, ("auto", *get_args(Kind)))
        settings = {name for names in _SETTINGS.values() for name in names}
        for name in sorted(settings.difference(_SETTINGS[self.kind])):
            if getattr(self, name) is not None:
                raise InputError(f"`{name}` is no setting of a {self.kind} outcome. Leave it out.")
        if self.kind == "survival" and not (self.time and self.event):
            raise InputError("Survival needs both `time` and `event`, each the name of a column.")

    @property
    def kind(self) -> str:
        if self.outcome != "auto":
            return self.outcome
        return "survival" if self.time or self.event else "multiclass" if self.classes else "binary"

    @property
    def names(self) -> list[str]:
        """The columns that are used, the outcome's first."""
        return [*self._outcome_columns, *filter(None, [self.groups, self.batch]), *self._covariates]

    @property
    def _outcome_columns(self) -> list[str]:
        return [self.time, self.event] if self.time and self.event else [self.label or "label"]

    @property
    def _covariates(self) -> list[str]:
        names = self.covariates
        return [names] if isinstance(names, str) else list(names or [])

    def read_outcome(
        self, traits: pd.DataFrame, where: str, decimal: str | None, notes: list[str]
    ) -> dict[str, Any]:
        """A ``Study``'s ``y``, ``case`` and ``control``, for the samples with an outcome."""
        for name in self._outcome_columns:
            if match_column(self._covariates, name):
                raise InputError(
                    f"{name!r} holds the classes or outcome, so it cannot be a covariate."
                )
        if self.kind == "survival":
            time, event = (get_column(traits, name, where) for name in self._outcome_columns)
            events = read_events(event, self.case, self.control, notes)
            y = pd.DataFrame({"time": as_numbers(time, where, decimal), "event": events})
            return {"y": _complete(y, self._outcome_columns, where, notes)}
        from_names = self.label_pattern and not (
            self.label or match_column(traits.columns, "label")
        )
        column = _names(traits, "label") if from_names else _label_column(traits, self.label, where)
        labels = extract(column, self.label_pattern, "label_pattern")
        if self.kind == "continuous":
            y = _complete(as_numbers(labels, where, decimal), [labels.name], where, notes)
            if y.nunique() == 2:
                raise InputError(f"{y.name!r} has only two values: set `case`, and not `outcome`.")
            return {"y": y}
        if self.kind == "multiclass":
            return {"y": _several_classes(labels, self.classes, notes)}
        return self._two_classes(labels, traits, notes)

    def _two_classes(
        self, labels: pd.Series, traits: pd.DataFrame, notes: list[str]
    ) -> dict[str, Any]:
        keys, sizes = label_keys(labels), class_sizes(labels)
        spelling = {label_key(name): name for name in sizes}
        has = _classes_text(labels)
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
            raise InputError(f"Set `case` to the class of the cases. {has}{_other_kinds(labels)}")
        if control is None:
            controls = [key for key in spelling if key not in cases]
            if len(controls) > 1:
                raise InputError(f"{has} Set `control` to the class, or classes, to compare with.")
        if not controls or set(cases) & set(controls):
            raise InputError(f"Cases and controls must be different classes. {has}")

        kept = keys.isin(cases + controls)
        _note_left_out(labels[~kept], notes)
        case_name, control_name = (
            " + ".join(spelling.get(key, key) for key in side) for side in (cases, controls)
        )
        y = keys[kept].isin(cases).astype(int).rename(labels.name)
        return {"y": y, "case": case_name, "control": control_name}

    def design(self, traits: pd.DataFrame, where: str, decimal: str | None) -> dict[str, Any]:
        """A ``Study``'s ``groups``, ``covariates`` and ``batch``."""
        groups = None
        if self.groups or self.groups_pattern:
            column = (
                get_column(traits, self.groups, where) if self.groups else _names(traits, "patient")
            )
            groups = as_categories(extract(column, self.groups_pattern, "groups_pattern"))
            if len(lacking := groups.index[groups.isna()]):
                raise InputError(f"{where} gives no {column.name!r} for {examples(lacking)}.")
        return {
            "groups": groups,
            "covariates": find_covariates(traits, self._covariates, where, decimal),
            "batch": as_categories(get_column(traits, self.batch, where)) if self.batch else None,
        }


def _names(traits: pd.DataFrame, title: str) -> pd.Series:
    return traits.index.to_series(name=title)


def _several_classes(labels: pd.Series, classes: Classes | None, notes: list[str]) -> pd.Series:
    keys, has = label_keys(labels), _classes_text(labels)
    spelling = {label_key(name): name for name in class_sizes(labels)}
    listed = sorted(spelling.values()) if classes is None else np.ravel(np.array(classes, object))
    names = {label_key(name): spelling.get(label_key(name), str(name)) for name in listed}
    if not names.keys() >= spelling.keys():  # With every sample placed, it may name absent classes.
        _find_classes(list(listed), "classes", set(keys), has)
    if len(spelling) == 1:
        raise OneClassError(f"Several classes are needed. {has}")
    if not 3 <= len(names) <= MAX_CLASSES:
        raise InputError(f"`classes` must list 3 to {MAX_CLASSES}; for two, set `case`. {has}")
    kept = keys.isin(list(names))
    _note_left_out(labels[~kept], notes)
    return keys[kept].map(names).astype(pd.CategoricalDtype(list(names.values())))


def _complete(y: Any, columns: list[Any], where: str, notes: list[str]) -> Any:
    if y.dropna().empty:
        is_empty = np.ravel(y.isna().all())
        blamed = np.array(columns)[is_empty if is_empty.any() else ~is_empty].tolist()
        raise InputError(f"No sample of {where} has a value in {' and '.join(map(repr, blamed))}.")
    if len(unknown := y.index.difference(y.dropna().index, sort=False)):
        notes.append(f"Left out for want of an outcome: {examples(unknown)}.")
    return y.dropna()


def _note_left_out(labels: pd.Series, notes: list[str]) -> None:
    if others := class_sizes(labels):
        notes.append(f"Left out the samples of other classes: {describe_classes(others)}.")
    if (unlabelled := label_keys(labels).isin(MISSING_KEYS)).any():
        notes.append(f"Left out for want of a label: {examples(labels.index[unlabelled])}.")


def _classes_text(labels: pd.Series) -> str:
    sizes = describe_classes(class_sizes(labels))
    return f"The classes in {labels.name!r} are {sizes or 'all missing'}."


def _other_kinds(labels: pd.Series) -> str:
    """How to ask for the outcome that the column seems to hold, if that is not two classes."""
    values = list(class_sizes(labels))
    if len(values) > 2 and all(map(looks_numeric, values)):
        return " To predict the number itself, set `outcome` to continuous."
    return " To tell three or more apart, list them in `classes`." * (len(values) > 2)


def _label_column(traits: pd.DataFrame, label: str | None, where: str) -> pd.Series:
    """The named column, or else the one called ``label``."""
    if match_column(traits.columns, label or "label") is not None:
        return get_column(traits, label or "label", where)
    if traits.columns.empty:
        raise InputError(f"{where} has no labels. {NO_LABELS}")
    problem = (
        f"{where} has no column {label!r}. {suggestion(label, traits.columns)}"
        if label
        else f"Set `label` to the column of {where} that holds the classes or, for survival, "
        "`time` and `event`."
    )
    raise InputError(f"{problem} {_candidates_text(traits)}")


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
