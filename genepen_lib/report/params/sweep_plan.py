"""The ``sweep`` section: one plan for each combination of the values that it lists."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from ...errors import InputError
from .checking import Checker
from .plan import Plan, make_plan, with_values

MOST_PARTS = 10_000


@dataclass(frozen=True)
class Part:
    """One run of a sweep, with the label of its value for each swept parameter."""

    settings: dict[str, str]
    plan: Plan


def plan_sweep(
    document: dict[str, Any],
    overrides: dict[str, Any],
    checker: Checker,
    available: dict[str, Path],
    only: Sequence[str] = (),
) -> dict[str, Part]:
    """The checked parts by folder name. An override holds for all, even of a swept parameter."""
    base = {name: value for name, value in document.items() if name != "sweep"}
    if not isinstance(document["sweep"], dict) or not document["sweep"]:
        raise InputError("sweep must list values by parameter, as in 'seed: [0, 1, 2]'.")
    axes = {
        str(name): _labelled(name, values)
        for name, values in document["sweep"].items()
        if name not in overrides
    }
    if (size := prod(map(len, axes.values()))) > MOST_PARTS:
        raise InputError(f"The sweep has {size:,} parts, past the limit of {MOST_PARTS:,}.")
    parts: dict[str, Part] = {}
    for labels in product(*axes.values()):
        settings = dict(zip(axes, labels, strict=True))
        name = part_name(settings)
        if name in parts:
            raise InputError(f"Two parts of the sweep would share the folder {name!r}: rename one.")
        # The general before the particular, so that data.network is not undone by data.
        values = {key: axes[key][settings[key]] for key in sorted(axes, key=len)}
        try:
            part = with_values(with_values(base, values), overrides)
            parts[name] = Part(settings, make_plan(name, part, checker, available, only))
        except InputError as error:
            raise InputError(f"In the sweep's part {name}: {error}") from error
    return parts


def part_name(settings: dict[str, str]) -> str:
    """The folder of the part with these labels."""
    return "_".join(_folder_name(*setting) for setting in settings.items()) or "part"


def _labelled(name: str, values: Any) -> dict[str, Any]:
    """Values by label: their own names, or else their text or their file's name."""
    if not values or not isinstance(values, dict | list):
        raise InputError(f"sweep.{name} must be a list of values, or 'label: value' lines.")
    if isinstance(values, dict):
        return {str(label): value for label, value in values.items()}
    for label_of in (_short_label, _full_label):
        labelled = {label_of(value): value for value in values}
        if len(labelled) == len(values) and all(labelled):
            return labelled
    raise InputError(f"The values of sweep.{name} need distinct names: write 'label: value' lines.")


def _full_label(value: Any) -> str:
    if isinstance(value, list):
        return "+".join(map(_short_label, value))
    return "" if isinstance(value, dict) else "none" if value is None else str(value)


def _short_label(value: Any) -> str:
    return re.sub(r"^.*/|(\.[a-z]\w*)+$", "", _full_label(value))


def _folder_name(parameter: str, label: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", f"{parameter.rpartition('.')[2]}-{label}").lower()
