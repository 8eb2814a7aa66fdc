"""HTML from the templates beside this file. Every value is escaped unless it is ``Markup``."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

TEMPLATES = Path(__file__).parent / "templates"


def readable(value: object) -> str:
    """A table cell as a reader wants it: three significant digits, and no ``nan``."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None:
        return "–"
    if not isinstance(value, float):
        return str(value)
    if value.is_integer() or abs(value) >= 100:
        return f"{value:.0f}" if abs(value) < 1e9 else f"{value:.2e}"
    return f"{value:#.3g}" if abs(value) >= 1e-3 else f"{value:.1e}"


_environment = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters["readable"] = readable


def render(template: str, **values: object) -> str:
    """A whole page."""
    return _environment.get_template(template).render(values)


def block(macro: str, **values: object) -> str:
    """One of the pieces in ``blocks.html``."""
    return getattr(_environment.get_template("blocks.html").module, macro)(**values)
