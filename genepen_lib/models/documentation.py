"""Let ``help()`` on an estimator show the parameters and attributes that its bases describe."""

import inspect
import re

_HEADING = re.compile(r"\n+(Parameters|Attributes)\n-+\n")


def with_inherited_entries(cls: type) -> str:
    """The class's docstring, with each ``name : meaning`` of its bases that it lacks."""
    sections: dict[str, dict[str, str]] = {"Parameters": {}, "Attributes": {}}
    for base in cls.__mro__:
        if base.__module__.startswith("genepen_lib") and base.__doc__:
            parts = _HEADING.split(inspect.cleandoc(base.__doc__))
            for heading, body in zip(parts[1::2], parts[2::2], strict=True):
                for entry in re.split(r"\n+(?=\S)", body):
                    sections[heading].setdefault(entry.partition(" : ")[0], entry)
    summary = _HEADING.split(inspect.cleandoc(cls.__doc__ or ""))[0]
    return summary + "".join(
        f"\n\n{heading}\n----------\n" + "\n".join(entries.values())
        for heading, entries in sections.items()
        if entries
    )
