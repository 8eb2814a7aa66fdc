"""YAML whose values stay text until a parameter's type says what they are.

PyYAML's own guesses turn the class ``no`` into False and the patient ``007`` into 7, and leave
``1e-3`` as text.
"""

import json
from pathlib import Path
from typing import Any

import yaml

from ...errors import InputError


class Unquoted(str):
    """A value written without quotes, which may therefore be a number or a Boolean."""


class _Loader(yaml.SafeLoader):
    def construct_text(self, node: yaml.ScalarNode) -> str:
        return node.value if node.style else Unquoted(node.value)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in seen:
                problem = f"{key.value!r} is given twice" if key.id == "scalar" else "not a name"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return node


for _tag in ("str", "bool", "int", "float", "timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_text)


def parse_yaml(text: str | bytes, source: object) -> Any:
    """Dicts, lists, None and text. ``source`` names the origin in an error."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        mark: Any = error.problem_mark
        line = (mark.buffer.rstrip("\0").splitlines() or [""])[: mark.line + 1][-1]
        raise InputError(
            f"{source}, line {mark.line + 1} ({line[:80]!r}), is not valid YAML: {error.problem}."
        ) from error
    except yaml.YAMLError as error:
        raise InputError(f"{source} is not YAML text in UTF-8.") from error


def as_json(value: Any) -> Any:
    """A value by JSON's rules: ``1e-3`` and ``true`` convert, ``no`` and ``007`` do not."""
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    try:
        return json.loads(value, parse_constant=str) if isinstance(value, Unquoted) else value
    except ValueError:
        return str(value)


def read_parameter_file(path: Path) -> dict[str, Any]:
    """The sections of a parameter file, unchecked."""
    document = parse_yaml(path.read_bytes(), path)
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a parameter file: it has no 'name: value' lines.")
    return document


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        # PyYAML leaves the text "1e-3" bare, which would be read back as a number.
        quotes = "'" if text.lstrip("-")[:1].isdigit() else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, quotes)

    def represent_values(self, values: list[Any]) -> yaml.SequenceNode:
        on_one_line = not any(isinstance(value, dict) for value in values)
        return self.represent_sequence("tag:yaml.org,2002:seq", values, on_one_line)

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(list, _Dumper.represent_values)


def format_yaml(document: dict[str, Any]) -> str:
    """YAML that reads back as ``document``, in its order."""
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
