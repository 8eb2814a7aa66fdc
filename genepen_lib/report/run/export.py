"""An executed notebook as one HTML page that needs nothing else."""

import re
from base64 import b64encode
from itertools import count

import mistune
from markupsafe import Markup
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from ..page.markup import render
from .record import RunRecord


def findings_of(notebook: NotebookNode) -> list[str]:
    """The sentences that the notebook gave to ``Report.findings``."""
    return [
        sentence
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        for sentence in output.get("metadata", {}).get("genepen", {}).get("findings", ())
    ]


def report_page(notebook: NotebookNode, name: str, record: RunRecord) -> str:
    """The prose and the outputs, with a list of contents; the code shows on request."""
    contents: list[Markup] = []
    numbers = count(1)

    def anchor(heading: re.Match[str]) -> str:
        contents.append(Markup(heading[1]))
        return f'<h2 id="section-{next(numbers)}">{heading[1]}</h2>'

    body = re.sub("<h2>(.*?)</h2>", anchor, "\n".join(map(_cell_html, notebook.cells)))
    return render(
        "report.html",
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
