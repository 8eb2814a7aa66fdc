"""An executed notebook as one HTML page that needs nothing else."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Mapping
from itertools import count
from typing import TYPE_CHECKING

import mistune
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from ..page.markup import block, render
from .record import REPORT_FILE, RunRecord

if TYPE_CHECKING:
    from nbformat import NotebookNode

_BAR = re.compile(r'(?s)<nav class="reports".*?</nav>')


def findings_of(notebook: NotebookNode) -> tuple[list[str], dict[str, list[str]]]:
    """The sentences and the answers that the notebook gave to ``Report.findings``."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    given = [output.get("metadata", {}).get("genepen", {}) for output in outputs]
    sentences = [sentence for it in given for sentence in it.get("findings", ())]
    return sentences, {
        topic: texts for it in given for topic, texts in it.get("answers", {}).items()
    }


def with_bar(page: str, name: str, homes: Mapping[str, str]) -> str:
    """A report with its bar leading to these reports' folders, as seen from the run's."""
    bar = render("bar.html", homes=homes, here=name, up="../")
    return _BAR.sub(lambda _: bar, page, count=1)


def report_page(notebook: NotebookNode, name: str, record: RunRecord) -> str:
    """The prose and the outputs, with a list of contents; the code shows on request."""
    contents: list[Markup] = []
    numbers = count(1)

    def anchor(heading: re.Match[str]) -> str:
        contents.append(Markup(heading[1]))
        return f'<h2 id="section-{next(numbers)}">{heading[1]}</h2>'

    body = re.sub("<h2>(.*?)</h2>", anchor, "\n".join(map(_cell_html, notebook.cells)))
    body = body.replace(block("style"), "")  # The page has it already.
    return render(
        "report.html",
        bar=Markup('<nav class="reports"></nav>'),  # Filled by ``with_bar`` when the run has ended
        place=f"/{name}/{REPORT_FILE}",
        title=record.notebooks[name].title,
        record=record,
        body=Markup(body),
        contents=contents,
        code_style=Markup(HtmlFormatter(style="friendly").get_style_defs(".code")),
    )


def _cell_html(cell: NotebookNode) -> str:
    if cell.cell_type == "markdown":
        return str(mistune.html(cell.source))
    if cell.cell_type != "code":
        return ""
    code = highlight(cell.source, PythonLexer(), HtmlFormatter(cssclass="code"))
    return code + "\n".join(map(_output_html, cell.outputs))


def _output_html(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return data["text/html"]
    if "text/markdown" in data:
        return str(mistune.html(data["text/markdown"]))
    for kind in ("image/svg+xml", "image/png", "image/jpeg"):
        if kind in data:
            image = b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind]
            return Markup('<img src="data:{};base64,{}" alt="Figure">').format(kind, image)
    text = output.get("text") or data.get("text/plain", "")
    if output.get("name") == "stderr":
        warning = '<details class="warning"><summary>Warning</summary><pre>{}</pre></details>'
        return Markup(warning).format(text)
    return Markup("<pre>{}</pre>").format(text) if text else ""
