"""Whether each patient's time ended in an event, from the words that clinical tables use."""

import re

import numpy as np
import pandas as pd

from ...errors import InputError, examples
from .traits import MISSING_KEYS, Classes, class_sizes, describe_classes, label_key, label_keys

# These answer the column's own question, so under a heading such as "censored" they turn round.
_ANSWERS = {"1": 1, "true": 1, "yes": 1, "0": 0, "false": 0, "no": 0}
_EVENTS = (
    "dead deceased died death event relapse relapsed recurrence recurred progressed progression"
)
_WORDS = dict.fromkeys(_EVENTS.split(), 1) | dict.fromkeys(("alive", "living", "censored"), 0)
_TURNED = re.compile(r"cens|alive|living|survived|surviving", re.IGNORECASE)


def read_events(
    column: pd.Series, case: Classes | None, control: Classes | None, notes: list[str]
) -> pd.Series:
    """1 for an event, 0 if censored and NaN if unknown. ``case`` and ``control`` name them."""
    keys, sizes = label_keys(column), class_sizes(column)
    found, has = (
        {label_key(name) for name in sizes},
        f"{column.name!r} has {describe_classes(sizes)}",
    )
    meanings: dict[str, float]
    if case is None and control is None:
        meanings = {key: _meaning(key) for key in found}
        if found == {"1", "2"}:
            raise InputError(
                f"{has}. In 1/2 coding either may be the event: set `case` to the one that is "
                "(R's survival package uses 2)."
            )
        if np.isnan([*meanings.values()]).any():
            raise InputError(f"{has}. Set `case` to the value, or values, that mark an event.")
        if found <= _ANSWERS.keys() and _TURNED.search(str(column.name)):
            raise InputError(
                f"{has}, but its name suggests that a yes is no event. Set `case` to the value "
                "that marks an event."
            )
    else:
        events, censored = (_named(side, found) for side in (case, control))
        if case is not None and not events:
            raise InputError(f"`case` is {case!r}, which marks no sample. {has}.")
        rest = 0 if control is None else 1 if case is None else np.nan
        meanings = {key: 1 if key in events else 0 if key in censored else rest for key in found}
    marks = [name for name in sizes if meanings[label_key(name)] == 1]
    notes.append(f"In {column.name!r}, an event is {examples(marks) or 'never recorded'}.")
    return keys.map(meanings).mask(keys.isin(MISSING_KEYS)).astype(float)


def _meaning(key: str) -> float:
    """cBioPortal writes its code before the word, as in ``1:DECEASED``."""
    code, colon, _ = key.partition(":")
    return int(code) if colon and code in ("0", "1") else (_ANSWERS | _WORDS).get(key, np.nan)


def _named(side: Classes | None, found: set[str]) -> set[str]:
    listed = [] if side is None else side if isinstance(side, list | tuple) else [side]
    return found.intersection(map(label_key, listed))
