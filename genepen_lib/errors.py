"""The library's own error and warning, and helpers for their messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, table or setting cannot be used. The message names the cause."""


class OneClassError(InputError):
    """One class, one value or too few events: there is nothing to tell apart."""


class SeparationWarning(UserWarning):
    """Unpenalised features separate the training classes, so their weights' size is arbitrary."""


class NotOnServer(InputError):
    """The service answered, and has no such file."""


class FewerFoldsWarning(UserWarning):
    """The smallest class, or the events, cannot fill the number of folds that was asked for."""


def examples(names: Iterable[object], limit: int = 5) -> str:
    """List the first few names for a message: ``'A', 'B' and 7 more``."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest


def suggestion(name: object, choices: Iterable[object]) -> str:
    """A sentence that offers the nearest valid name, or lists the valid ones."""
    valid = [str(choice) for choice in choices]
    nearest = get_close_matches(str(name), valid, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from {examples(valid, 20)}."
