"""Public files by name, such as ``GSE7621`` or ``string:9606``: fetched once, then cached."""

from __future__ import annotations

import gzip
import hashlib
import os
import re
import warnings
import zipfile
import zlib
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from ...errors import InputError
from ...parameter_types import InputFile

if TYPE_CHECKING:
    import requests

# The environment variable GENEPEN_<SERVICE>_URL replaces an address, for a mirror.
SERVICES = {
    "GEO": "https://ftp.ncbi.nlm.nih.gov/geo",
    "STRING": "https://stringdb-downloads.org/download",
    "REACTOME": "https://reactome.org/download/current",
    "HGNC": "https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv",
    "DISEASES": "https://download.jensenlab.org",
}
SINGLE_FILES = {
    "reactome": "ReactomePathways.gmt.zip",
    "hgnc": "hgnc_complete_set.txt",
    "diseases": "human_disease_textmining_filtered.tsv",
}
STRING_VERSION = "v12.0"
MAX_DOWNLOAD_BYTES = 4 * 2**30
_NAME = re.compile(
    rf"GSE\d+(-GPL\d+)?|GDS\d+|GPL\d+|string(-physical)?:\d+|{'|'.join(SINGLE_FILES)}",
    re.IGNORECASE | re.ASCII,
)


class NotOnServer(InputError):
    """The service answered, and has no such file."""


def is_download_name(text: object) -> bool:
    """Whether this names a download. A ``Path``, or text such as ``./hgnc``, never does."""
    return isinstance(text, str) and _NAME.fullmatch(text) is not None


def resolve(source: InputFile) -> Path:
    """The local file for a path or for the name of a download."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"A file is needed here, not a value of type {type(source).__name__}. Where data can "
            "be given from memory, give a pandas table that carries the names."
        )
    if not is_download_name(source):
        return Path(source).expanduser()
    name = str(source).lower()
    if name in SINGLE_FILES:
        return _fetch(name.upper(), SINGLE_FILES[name])
    if name.startswith("string"):
        kind, organism = name.split(":")
        _fetch_string("info", organism)  # The network reader finds it beside the links.
        return _fetch_string("links" if kind == "string" else "physical.links", organism)
    return _fetch_geo(name.upper())


def cache_folder() -> Path:
    """GENEPEN_CACHE, or else the system's usual place for caches."""
    return Path(os.environ.get("GENEPEN_CACHE") or _pooch().os_cache("genepen")).expanduser()


def checksum(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _pooch() -> ModuleType:
    with warnings.catch_warnings():
        # In a notebook, the import asks for widgets, which the plain progress bar does not need.
        warnings.filterwarnings("ignore", "IProgress not found")
        import pooch
    return pooch


def _fetch_string(content: str, organism: str) -> Path:
    stem = f"protein.{content}.{STRING_VERSION}"
    return _fetch("STRING", f"{stem}/{organism}.{stem}.txt.gz")


def _fetch_geo(name: str) -> Path:
    accession = name.split("-")[0]
    folder = f"{accession[:3]}{accession[3:-3]}nnn/{accession}"
    if name.startswith("GDS"):
        return _fetch("GEO", f"datasets/{folder}/soft/{name}.soft.gz")
    platform = name.startswith("GPL")
    try:
        if platform:
            return _fetch("GEO", f"platforms/{folder}/annot/{name}.annot.gz")
        return _fetch("GEO", f"series/{folder}/matrix/{name}_series_matrix.txt.gz")
    except NotOnServer as error:
        advice = (
            "Not every platform has an annotation file: give its table of probes as `probes`."
            if platform
            else f"If the series has several platforms, name one, as in {accession}-GPL570."
        )
        raise NotOnServer(f"{error} {advice}") from None


def _fetch(service: str, remote_path: str) -> Path:
    """The cached file, downloaded unless it is there with the checksum recorded for it."""
    url = f"{os.environ.get(f'GENEPEN_{service}_URL', SERVICES[service]).rstrip('/')}/{remote_path}"
    cache = cache_folder()
    path = cache / remote_path.rpartition("/")[2]
    record = path.with_name(f"{path.name}.sha256")
    if path.is_file() and record.is_file() and record.read_text().split()[:1] == [checksum(path)]:
        return path
    cache.mkdir(parents=True, exist_ok=True)
    with _pooch().utils.temporary_file(path=str(cache)) as partial:
        try:
            _download(url, Path(partial))
        except InputError as error:  # The message may go into a report: drop a mirror's password.
            raise type(error)(re.sub(r"(?<=://)[^/\s]*@", "", str(error))) from None
        record.write_text(f"{checksum(Path(partial))}  {path.name}\n")
        Path(partial).replace(path)
    return path


def _download(url: str, target: Path) -> None:
    import requests
    from tqdm import tqdm

    # pooch sets the total; it takes a bar without one for no bar.
    progress = tqdm(desc=url.rpartition("/")[2], total=1, unit="B", unit_scale=True)
    downloader = _pooch().HTTPDownloader(
        progressbar=progress,
        chunk_size=2**16,
        timeout=float(os.environ.get("GENEPEN_TIMEOUT", 60)),
        headers={"Accept-Encoding": "identity"},
        hooks={"response": _check_headers},
    )
    try:
        with progress:
            downloader(url, str(target), None)
        _check_archive(url, target)
    except (requests.exceptions.ChunkedEncodingError, EOFError, zlib.error, zipfile.BadZipFile):
        raise InputError(f"The download of {url} was cut short or damaged. Try again.") from None
    except (requests.RequestException, gzip.BadGzipFile) as error:
        raise InputError(
            f"Could not download {url} ({error}). Try again, or fetch it and give its path."
        ) from None


def _check_headers(response: requests.Response, **_: object) -> None:
    """Refuse an answer that cannot be the whole file before any of it is saved."""
    if response.is_redirect:
        return
    url, headers = response.url, response.headers
    delimited = "Content-Length" in headers or "chunked" in headers.get("Transfer-Encoding", "")
    if response.status_code == 404:
        problem: Exception = NotOnServer(f"There is no file at {url}.")
    elif not response.ok:
        problem = InputError(f"{url} answered {response.status_code} {response.reason}.")
    elif "html" in headers.get("Content-Type", ""):
        problem = InputError(f"{url} answered with a web page instead of the file.")
    elif int(headers.get("Content-Length", 0)) > MAX_DOWNLOAD_BYTES:
        problem = InputError(f"{url} is past the limit of {MAX_DOWNLOAD_BYTES >> 30} GiB.")
    elif not delimited and not url.endswith((".gz", ".zip")):
        problem = InputError(f"{url} came without its length, so it may have been cut short.")
    else:
        return
    response.close()
    raise problem


def _check_archive(url: str, path: Path) -> None:
    """An archive marks its own end, which shows a cut whatever length the server gave."""
    if url.endswith(".zip"):
        zipfile.ZipFile(path).close()
    elif url.endswith(".gz"):
        with gzip.open(path) as stream:
            tail = b""
            while block := stream.read(2**22):
                tail = tail[-100:] + block
        if "_series_matrix" in url and b"!series_matrix_table_end" not in tail:
            raise EOFError
    if path.stat().st_size == 0:
        raise EOFError
