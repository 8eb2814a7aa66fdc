"""Numbers and lists as the reports and figures write them."""

import re
from collections.abc import Iterable
from typing import Any

# By the kind of outcome, the column of a gene's effect; and that column's heading
EFFECTS = {
    "binary": "log_fold_change",
    "multiclass": "log_fold_change",
    "survival": "log_hazard_ratio",
    "continuous": "slope",
}
EFFECT_LABELS = {
    "log_fold_change": "log₂ fold change",
    "log_hazard_ratio": "log hazard ratio per SD",
    "slope": "expression per unit of the outcome",
    "model_weight": "weight in the model",
}
STATISTIC_NAMES = {"t": "t", "sam": "SAM"}
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def effect_column(columns: Iterable[object]) -> str:
    """Which of a table's columns holds the genes' effects."""
    return next((str(name) for name in columns if name in EFFECT_LABELS), EFFECTS["binary"])


def counted(number: int, noun: str) -> str:
    """``no genes``, ``1 gene`` or ``1,200 genes``."""
    return f"{f'{number:,}' if number else 'no'} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """With the characters that no SVG or GraphML file may hold spelt out, as in ``\\x01``."""
    return _UNPRINTABLE.sub(lambda it: ascii(it[0])[1:-1], text)


def listed(items: Iterable[object]) -> str:
    """``a``, ``a and b`` or ``a, b and c``."""
    names = [str(item) for item in items]
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 2 else names)


def p_text(p_value: float) -> str:
    """``p = 0.03`` or ``p < 0.001``, kept on one line."""
    text = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def with_interval(values: Any, form: str) -> Any:
    """A DataFrame of estimates, lower and upper bounds as a Series of ``0.90 (0.80 to 0.95)``."""
    mean, low, high = (values[name].map(f"{{:{form}}}".format).astype(object) for name in values)
    return mean + " (" + low + " to " + high + ")"


def without_covariates(label: str) -> str:
    """The notice for a method that takes none."""
    return f"{label} uses expression alone: the covariates are not adjusted for."
