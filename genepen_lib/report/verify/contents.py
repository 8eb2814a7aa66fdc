"""What notebooks, pages and other files say, without what two honest runs may differ in."""

import ast
import html
import json
import re
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

FIGURE_ENDINGS = (".svg", ".png", ".jpg", ".jpeg", ".pdf")
# The study's name, the date and the versions, which a report that --only kept has of its own run.
STAMP = re.compile(
    r'(?<= · )[^<·]*(?=</title>)|(?<=<span class="study">)[^<]*'
    r"|\d{4}-\d\d-\d\d(?=</span>\n</header>)|(?<=<footer>)([\w-]+ \d[\w.+!]*( · )?)+"
)


def open_notebook(path: Path) -> NotebookNode | None:
    """The notebook, or None if the file is not a valid one."""
    try:
        content = json.loads(path.read_bytes())
        is_valid = content["nbformat"] == 4 and nbformat.validator.isvalid(content)
    except (OSError, ValueError, KeyError, TypeError, nbformat.ValidationError):
        return None
    return nbformat.v4.to_notebook_json(content) if is_valid else None


def file_text(path: Path) -> str:
    """Any file as text. A figure is without its date and the hashes that name its parts."""
    text = path.read_text(encoding="utf-8", errors="surrogateescape")
    if path.suffix in FIGURE_ENDINGS:
        return re.sub(r'(?<=["#])\w+[0-9a-f]{10}\b|<dc:date>[\d:T.-]+|Date \(D:\d+', "", text)
    return text


def page_text(page: str) -> str:
    """A report without the colours of its code, which vary with Pygments."""
    page = re.sub(r"(?m)^\.code \.\w+ \{[^{}]*\} /\* [\w.]+ \*/\n", "", page)
    return re.sub(
        r'(?s)(?<=<div class="code">).*?(?=</div>)',
        lambda code: html.unescape(re.sub(r'</?span( class="\w+")?>', "", code[0])),
        page,
    )


def prose_of(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type != "code"]


def warnings_of(notebook: NotebookNode) -> set[str]:
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return {line for it in outputs if it.get("name") == "stderr" for line in it.text.splitlines()}


def results_of(notebook: NotebookNode, folder: Path, files: Iterable[str], images: bool) -> str:
    """The code and what it showed. A figure that is also a file is given by that file's name."""
    pieces = []
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.source and not _is_injected(cell):
            pieces.append(f"{cell.source}\n")
        for output in cell.get("outputs", ()):
            if output.get("name") != "stderr":
                pieces.append(_output_text(output, images))
    text = "".join(pieces)
    for path in (folder / it for it in files if it.endswith(".svg") and (folder / it).is_file()):
        text = text.replace(f'base64,{b64encode(path.read_bytes()).decode()}"', f'{path.name}"')
    return re.sub(r"(?s)<table\b.*?</table>", _without_timings, text)


def shows_arguments(notebook: NotebookNode, arguments: dict[str, Any]) -> bool:
    """Whether these are the values that were injected, apart from folders and workers."""

    def gist(values: dict[str, Any]) -> str:
        kept = {name: it for name, it in values.items() if name not in ("workers", "scheduler")}
        return re.sub(r'"[^"]*/', '"', json.dumps(kept, sort_keys=True))

    source = "\n".join(cell.source for cell in notebook.cells if _is_injected(cell))
    try:
        lines: list[Any] = ast.parse(source).body
        shown = {line.targets[0].id: ast.literal_eval(line.value) for line in lines}
        return gist(shown) == gist(arguments)
    except (SyntaxError, ValueError, TypeError, AttributeError):
        return False


def _is_injected(cell: NotebookNode) -> bool:
    return "injected-parameters" in cell.metadata.get("tags", ())


def _output_text(output: NotebookNode, with_images: bool) -> str:
    data = sorted(output.get("data", {}).items())
    shown = [it for kind, it in data if with_images or not kind.startswith("image/")]
    shown += [output[key] for key in ("evalue", "traceback") if key in output]
    text = output.get("text", "") + "".join(f"{it}\n" for it in shown)
    return re.sub(r" at 0x[0-9a-fA-F]+>", ">", text)  # An object's address in memory


def _without_timings(table: re.Match[str]) -> str:
    head, body_tag, body = table[0].partition("<tbody>")
    columns = re.findall(r"<th\b[^>]*>(.*?)</th>", head)
    timed = [position for position, name in enumerate(columns) if "seconds" in name.lower()]
    rows = []
    for row in body.split("</tr>"):
        cells = re.split(r"(?=</t[dh]>)", row)
        for position in timed:
            if position < len(cells):
                cells[position] = re.sub(r"[\d.e+-]+$", "", cells[position])
        rows.append("".join(cells))
    return head + body_tag + "</tr>".join(rows)
