"""One file from a server, whole or not at all."""

import gzip
import os
import re
import zipfile
import zlib
from functools import partial
from pathlib import Path
from typing import IO, Any

import requests
from tqdm import tqdm

from ...errors import InputError, NotOnServer
from ...running import progress_stream
from .retrying import PassingFault, check_passing, patiently

MAX_DOWNLOAD_BYTES = 4 * 2**30
_CUT_SHORT = "it was cut short or damaged"
_HAS_TABLE = re.compile(r"_series_matrix\.|\.annot\.gz$")


def download(url: str, target: Path) -> None:
    """Save it as ``target``, packed if that is a ``.gz`` and the address gives plain text."""
    try:
        patiently(partial(_download, url, target))
    except (PassingFault, requests.RequestException) as error:
        raise InputError(
            f"Could not download {url}: {error}. Try again later, or fetch it and give its path."
        ) from None


def listing(url: str) -> str:
    """The page of a server's folder; empty if there is none."""

    def ask() -> str:
        with _get(url) as response:
            return response.text * response.ok

    try:
        return patiently(ask)
    except (PassingFault, requests.RequestException):
        return ""


def _get(url: str) -> requests.Response:
    timeout = float(os.environ.get("GENEPEN_TIMEOUT", 60))
    response = requests.get(
        url, headers={"Accept-Encoding": "identity"}, timeout=timeout, stream=True
    )
    try:
        check_passing(response)
    except PassingFault:
        response.close()
        raise
    return response


def _download(url: str, target: Path) -> None:
    packs = target.suffix == ".gz" and not url.endswith(".gz")
    opener: Any = partial(gzip.GzipFile, compresslevel=1, mtime=0) if packs else open
    try:
        with _get(url) as response, opener(target, "wb") as file:
            _check_headers(response, target)
            _copy(response, file, target.name)
        _check_end(target)
    except (requests.exceptions.ChunkedEncodingError, EOFError, zlib.error, zipfile.BadZipFile):
        raise PassingFault(_CUT_SHORT) from None
    except gzip.BadGzipFile:
        raise PassingFault("it answered with something other than the file") from None


def _copy(response: requests.Response, file: IO[bytes], name: str) -> None:
    size = int(response.headers.get("Content-Length", 0))
    with tqdm(desc=name, total=size, unit="B", unit_scale=True, file=progress_stream()) as progress:
        for chunk in response.iter_content(2**16):
            progress.update(file.write(chunk))
            _check_length(response.url, progress.n)


def _check_length(url: str, n_bytes: float) -> None:
    if n_bytes > MAX_DOWNLOAD_BYTES:
        raise InputError(f"{url} is past the limit of {MAX_DOWNLOAD_BYTES >> 30} GiB.")


def _check_headers(response: requests.Response, target: Path) -> None:
    """Refuse an answer that cannot be the whole file before any of it is saved."""
    url, headers = response.url, response.headers
    delimited = "Content-Length" in headers or "chunked" in headers.get("Transfer-Encoding", "")
    if response.status_code == 404:
        raise NotOnServer(f"There is no file at {url}.")
    if not response.ok:
        raise InputError(f"{url} answered {response.status_code} {response.reason}.")
    if "html" in headers.get("Content-Type", ""):
        raise PassingFault(
            "it answered with a web page, such as a robot check, instead of the file"
        )
    _check_length(url, int(headers.get("Content-Length", 0)))
    if not delimited and target.suffix not in (".gz", ".zip"):
        raise InputError(f"{url} came without its length, so it may have been cut short.")


def _check_end(path: Path) -> None:
    """An archive and a GEO table mark their own ends, which shows a cut whatever the length."""
    if path.suffix == ".zip":
        zipfile.ZipFile(path).close()
    elif path.suffix == ".gz":
        with gzip.open(path) as stream:
            tail = b""
            while block := stream.read(2**22):
                tail = tail[-100:] + block
        if _HAS_TABLE.search(path.name) and b"_table_end" not in tail:
            if tail.startswith(b"^PLATFORM") and b"_table_begin" not in tail:
                raise NotOnServer(f"{path.name.partition('.')[0]} has no table of probes.")
            raise EOFError
    if path.stat().st_size == 0:
        raise EOFError
