"""The files that a report links to, put inside its page so that it can be sent alone."""

import re
from base64 import b64decode, b64encode
from pathlib import Path
from urllib.parse import unquote

LARGEST_ATTACHMENT = 20_000_000  # Bytes
_TYPES = {".csv": "text/csv", ".svg": "image/svg+xml", ".json": "application/json"}
_LINK = re.compile(r'<a class="gp-download" href="([^"]*)">([^<]*)</a>')
_ATTACHED = re.compile(
    r'<a class="gp-download" data-path="([^"]*)" download="([^"]*)" '
    r'href="data:(?:text/csv|image/svg\+xml|application/(?:json|octet-stream));'
    r'base64,([A-Za-z0-9+/]*=?=?)">\2</a>'
)
_APART = " <span>(in the run's folder only)</span>"


def attach(page: str, folder: Path) -> str:
    """Each link holds its file, or says that it needs the folder."""

    def attached(link: re.Match[str]) -> str:
        path = folder / unquote(link[1])
        if not path.is_file() or path.stat().st_size > LARGEST_ATTACHMENT:
            return link[0] + _APART
        kind = _TYPES.get(path.suffix, "application/octet-stream")
        return (
            f'<a class="gp-download" data-path="{link[1]}" download="{link[2]}" '
            f'href="data:{kind};base64,{b64encode(path.read_bytes()).decode()}">{link[2]}</a>'
        )

    return _LINK.sub(attached, page)


def detach(page: str) -> tuple[str, list[tuple[str, bytes]]]:
    """The page as it was before ``attach``, and the path and content of each file in it."""
    files = []

    def detached(link: re.Match[str]) -> str:
        if len(link[3]) % 4:
            return link[0]
        files.append((unquote(link[1]), b64decode(link[3])))
        return f'<a class="gp-download" href="{link[1]}">{link[2]}</a>'

    return _ATTACHED.sub(detached, page).replace(f"</a>{_APART}", "</a>"), files
