"""HTML from the templates beside this file. Every value is escaped unless it is ``Markup``."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...wording import counted, printable

TEMPLATES = Path(__file__).parent / "templates"


def readable(value: object) -> str:
    """A table cell as a reader wants it: three significant digits, and no ``nan``."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None:
        return "–"
    if not isinstance(value, float):
        return printable(str(value))
    if value == 0 or abs(value) >= 99.95:
        return f"{value:.0f}" if abs(value) < 1e9 else f"{value:.2e}"
    return f"{value:#.3g}" if abs(value) >= 1e-3 else f"{value:.1e}"


def with_interval(text: str) -> str:
    """Keep the interval of an estimate, as in ``0.94 (0.88 to 0.98)``, quiet and on one line."""
    parts = re.fullmatch(r"(\S*\d%?) (\(\S*\d.{0,20}\))", text)
    return (
        Markup('{} <span class="gp-interval">{}</span>').format(*parts.groups()) if parts else text
    )


_environment = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(counted=counted)


def render(template: str, **values: object) -> str:
    """A whole page."""
    return _environment.get_template(template).render(values)


def block(macro: str, **values: object) -> str:
    """One of the pieces in ``blocks.html``."""
    return getattr(_environment.get_template("blocks.html").module, macro)(**values)
