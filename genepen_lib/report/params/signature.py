"""The ``signature`` section: when it runs, and what it takes from the sections of the reports."""

from collections.abc import Mapping
from typing import Any

from ...methods import find_method
from .schema import SIGNATURE, Notebook

_INHERITED = ("max_genes", "rule", "class_weight", "inner_folds")
_OWN_MODEL = ("genes", "method", "n_genes", "model")


def uses_signature(notebook: Notebook, section: Mapping[str, Any] | None) -> bool:
    """Whether a notebook is about the signature: it takes one, and is given no model of its own."""
    given = section if isinstance(section, Mapping) else {}
    return SIGNATURE in notebook.parameters and all(
        given.get(key) in (None, "auto") for key in _OWN_MODEL
    )


def signature_section(document: Mapping[str, Any]) -> dict[str, Any]:
    """The section, with what it leaves out taken from ``cross_validation`` and ``validation``."""
    own, compared, validation = (
        section if isinstance(section := document.get(name), Mapping) else {}
        for name in (SIGNATURE, "cross_validation", "validation")
    )
    found = {key: compared[key] for key in _INHERITED if key in compared}
    if isinstance(methods := compared.get("methods"), list):
        found["method"] = next(filter(_is_linear, methods), "auto")
    if own.get("n_genes") is not None:
        found.pop("max_genes", None)
    if (
        validation.get("model") is None
        and str(validation.get("shared_genes_only")).lower() != "false"
    ):
        found["cohort"] = validation.get("cohort")
    return found | dict(own)


def _is_linear(method: object) -> bool:
    from ...models.linear import LinearGeneModel  # Slow to load, and most commands need none

    estimator = find_method(str(method)).estimator_class
    return isinstance(estimator, type) and issubclass(estimator, LinearGeneModel)
