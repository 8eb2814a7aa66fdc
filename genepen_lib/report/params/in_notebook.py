"""The parameters of a notebook that is run by hand, checked as ``genepen run`` checks them."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .checking import Checker
from .inputs import replace_inputs
from .plan import check_workers
from .schema import TOP_LEVEL, find_notebooks, read_notebook
from .yaml_text import Unquoted


def checked_parameters(notebook: str, variables: Mapping[str, Any]) -> dict[str, Any]:
    """The values of a packaged notebook's parameters, or an ``InputError`` that names a wrong one.

    ``variables`` are those of the notebook or of a copy, whose own annotations count. A value that
    no parameter file could hold, such as a DataFrame, is left to the function that takes it.
    """
    declared = read_notebook(find_notebooks()[notebook]).parameters
    for name, annotation in variables.get("__annotations__", {}).items():
        if name in declared:
            declared[name] = replace(declared[name], annotation=annotation)
    schema = {
        name: TOP_LEVEL.get(name, parameter)
        for name, parameter in declared.items()
        if name in variables and _is_plain(variables[name])
    }
    values = Checker(None).section({name: _as_typed(variables[name]) for name in schema}, schema)
    check_workers(values.get("workers"))
    # A section stays as it was given, without the defaults of its other settings.
    converted = {name: it for name, it in values.items() if not isinstance(it, dict)}
    return replace_inputs(converted, lambda item: item.source)


def _as_typed(value: Any) -> Any:
    """As a parameter file would hold it, where a bare 1 may also be the name of a class."""
    if isinstance(value, dict):
        return {name: _as_typed(it) for name, it in value.items()}
    if isinstance(value, list):
        return [*map(_as_typed, value)]
    return Unquoted(json.dumps(value)) if isinstance(value, int | float) else value


def _is_plain(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or type(value) in (bool, int, float, str)
