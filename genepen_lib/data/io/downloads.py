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
from ...running import progress_stream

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
_GEO_FILES = {
    "GSE": "series/{}/matrix/{}_series_matrix.txt.gz",
    "GDS": "datasets/{}/soft/{}.soft.gz",
    "GPL": "platforms/{}/annot/{}.annot.gz",
}
_ADVICE = {
    "GSE": " If the series has several platforms, name one, as in {}-GPL570.",
    "GPL": " Not every platform has an annotation file: give its table of probes as `probes`.",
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


def local_path(source: InputFile) -> Path:
    """Where a path points, or where a download is kept. Nothing is fetched."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"A file is needed here, not a value of type {type(source).__name__}. Where data can "
            "be given from memory, give a pandas table that carries the names."
        )
    if not is_download_name(source):
        return Path(source).expanduser()
    return _cached(_addresses(str(source))[-1])


def resolve(source: InputFile) -> Path:
    """The local file for a path or for the name of a download, which is fetched if need be."""
    for url in _addresses(str(source)) if is_download_name(source) else ():
        try:
            _fetch(url)
        except InputError as error:  # The message may go into a report: drop a mirror's password.
            message = re.sub(r"(?<=://)[^/\s]*@", "", str(error))
            if isinstance(error, NotOnServer):
                name = str(source).upper()
                message += _ADVICE.get(name[:3], "").format(name.split("-")[0])
            raise type(error)(message) from None
    return local_path(source)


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


def _addresses(name: str) -> list[str]:
    """The files of a download. The last is the one that its name stands for."""
    if name.lower() in SINGLE_FILES:
        service, paths = name.upper(), [SINGLE_FILES[name.lower()]]
    elif ":" in name:
        kind, organism = name.lower().split(":")
        # The network reader finds the names beside the links.
        contents = "info", "links" if kind == "string" else "physical.links"
        stems = [f"protein.{content}.{STRING_VERSION}" for content in contents]
        service, paths = "STRING", [f"{stem}/{organism}.{stem}.txt.gz" for stem in stems]
    else:
        accession = name.upper().split("-")[0]
        folder = f"{accession[:3]}{accession[3:-3]}nnn/{accession}"
        service, paths = "GEO", [_GEO_FILES[accession[:3]].format(folder, name.upper())]
    base = os.environ.get(f"GENEPEN_{service}_URL", SERVICES[service]).rstrip("/")
    return [f"{base}/{path}" for path in paths]


def _cached(url: str) -> Path:
    return cache_folder() / url.rpartition("/")[2]


def _fetch(url: str) -> None:
    """Download a file, unless it is in the cache with the checksum recorded for it."""
    path = _cached(url)
    record = path.with_name(f"{path.name}.sha256")
    if path.is_file() and record.is_file() and record.read_text().split()[:1] == [checksum(path)]:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with _pooch().utils.temporary_file(path=str(path.parent)) as partial:
        _download(url, Path(partial))
        record.write_text(f"{checksum(Path(partial))}  {path.name}\n")
        Path(partial).replace(path)


def _download(url: str, target: Path) -> None:
    import requests
    from tqdm import tqdm

    # pooch sets the total; it takes a bar without one for no bar.
    progress = tqdm(
        desc=url.rpartition("/")[2], total=1, unit="B", unit_scale=True, file=progress_stream()
    )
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
