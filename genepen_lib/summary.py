"""What an object shows as the result of a notebook's cell."""

from html import escape
from typing import Any, NamedTuple

import pandas as pd

SHOWN_ROWS = 10


class Summary(NamedTuple):
    """A title, a few facts by their names, and the top of a table."""

    title: str
    facts: dict[str, object]
    table: pd.DataFrame | None = None

    def html(self) -> str:
        """Without colours of its own, so that it suits any theme."""
        lines = [f"<b>{escape(self.title)}</b>"]
        lines += [
            f'<span style="opacity:0.7">{escape(name)}:</span> {escape(str(fact))}'
            for name, fact in self.facts.items()
            if fact
        ]
        table = ""
        if self.table is not None and len(self.table):
            table = self.table.head(SHOWN_ROWS).to_html(
                index=False, border=0, na_rep="–", float_format="{:.3g}".format
            )
            if len(self.table) > SHOWN_ROWS:
                table += f"<p>The first {SHOWN_ROWS} of {len(self.table):,} rows.</p>"
        table = table.replace("<table ", '<table style="margin:0.6em 0" ')
        return f'<div class="tex2jax_ignore mathjax_ignore">{"<br>".join(lines)}{table}</div>'


class Summarized:
    """Shows its ``_summary`` in Jupyter."""

    def _summary(self) -> Summary:
        raise NotImplementedError

    def _repr_html_(self) -> Any:
        return self._summary().html()
