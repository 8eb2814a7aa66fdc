"""Checks of single settings, each raising an ``InputError`` that names the setting."""

import math
from collections.abc import Collection
from numbers import Integral, Real

from .errors import InputError, suggestion


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise InputError(f"{name} cannot be {value!r}. {suggestion(value, choices)}")


def check_count(name: str, value: object) -> None:
    if not (isinstance(value, Integral) and int(value) >= 1):
        raise InputError(f"{name} must be a whole number, 1 or more, not {value!r}.")


def check_positive(name: str, value: object, at_most: float = math.inf) -> None:
    if not (isinstance(value, Real) and 0 < float(value) <= at_most and math.isfinite(value)):
        limit = f" and at most {at_most:g}" if at_most < math.inf else ""
        raise InputError(f"{name} must be a number above 0{limit}, not {value!r}.")
