"""Public files by name, such as ``GSE7621`` or ``string:9606``: fetched once, then cached."""

import hashlib
import os
import re
from pathlib import Path

from platformdirs import user_cache_path

from ...errors import InputError, NotOnServer, examples
from ...parameter_types import InputFile
from .writing import replacing

# The environment variable GENEPEN_<SERVICE>_URL replaces an address, for a mirror.
SERVICES = {
    "GEO": "https://ftp.ncbi.nlm.nih.gov/geo",
    "GEO_SITE": "https://www.ncbi.nlm.nih.gov/geo",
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
NCBI_GENES = "ncbi-genes"  # The symbols of the genes in NCBI's counts
CEL_NAME = re.compile(r"([^.].*)\.cel(\.gz)?$", re.IGNORECASE)
STRING_VERSION = "v12.0"
_NAME = re.compile(
    rf"GSE\d+(-GPL\d+|-counts)?|GDS\d+|GPL\d+|string(-physical)?:\d+|{NCBI_GENES}|"
    + "|".join(SINGLE_FILES),
    re.IGNORECASE | re.ASCII,
)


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
            raise type(error)(re.sub(r"(?<=://)[^/\s]*@", "", str(error))) from None
    return local_path(source)


def cache_folder() -> Path:
    """GENEPEN_CACHE, or else the system's usual place for caches."""
    return Path(os.environ.get("GENEPEN_CACHE") or user_cache_path("genepen")).expanduser()


def files_of(path: Path) -> list[Path]:
    """The file itself or, of a folder, the CEL files: the only ones that are read from one."""
    if not path.is_dir():
        return [path]
    return sorted(it for it in path.iterdir() if CEL_NAME.match(it.name) and it.is_file())


def content_size(path: Path) -> int:
    return sum(file.stat().st_size for file in files_of(path))


def checksum(path: Path) -> str:
    """The SHA-256 of a file, or of the names and checksums of a folder's ``files_of``."""
    if path.is_dir():
        listing = "".join(f"{checksum(it)}  {it.name}\n" for it in files_of(path))
        return hashlib.sha256(listing.encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _base(service: str) -> str:
    """A mirror of GEO's files stands for its site too, unless that has one of its own."""
    mirrors = (os.environ.get(f"GENEPEN_{it}_URL") for it in (service, service.partition("_")[0]))
    return next(filter(None, mirrors), SERVICES[service]).rstrip("/")


def _addresses(name: str) -> list[str]:
    """The files of a download. The last is the one that its name stands for."""
    name, accession = name.lower(), name.upper().split("-")[0]
    if name in SINGLE_FILES:
        return [f"{_base(name.upper())}/{SINGLE_FILES[name]}"]
    if ":" in name:
        kind, organism = name.split(":")
        # The network reader finds the names beside the links.
        contents = "info", "links" if kind == "string" else "physical.links"
        stems = [f"protein.{content}.{STRING_VERSION}" for content in contents]
        return [f"{_base('STRING')}/{stem}/{organism}.{stem}.txt.gz" for stem in stems]
    counts = f"{_base('GEO_SITE')}/download/?type=rnaseq_counts"
    if name == NCBI_GENES:
        return [f"{counts}&format=file&file=Human.GRCh38.p13.annot.tsv.gz"]
    if name.endswith("-counts"):
        file = f"{accession}_raw_counts_GRCh38.p13_NCBI.tsv.gz"
        return [f"{counts}&acc={accession}&format=file&file={file}"]
    folder = f"{accession[:3]}{accession[3:-3]}nnn/{accession}"
    return [f"{_base('GEO')}/{_GEO_FILES[accession[:3]].format(folder, name.upper())}"]


def _cached(url: str) -> Path:
    return cache_folder() / re.split("[/=]", url)[-1]


def _fetch(url: str) -> None:
    """Download a file, unless it is in the cache with the checksum recorded for it."""
    path = _cached(url)
    record = path.with_name(f"{path.name}.sha256")
    if path.is_file() and record.is_file() and record.read_text().split()[:1] == [checksum(path)]:
        return
    from .fetching import download, listing  # requests is slow to import.

    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        try:
            download(url, draft)
        except NotOnServer as error:
            if path.name.startswith("GPL"):  # Many platforms have only their submitter's table.
                query = f"targ=self&acc={path.name.partition('.')[0]}&form=text&view=data"
                download(f"{_base('GEO_SITE')}/query/acc.cgi?{query}", draft)
            elif "_series_matrix" in path.name:
                page = listing(url.removesuffix(path.name))
                choices = sorted(set(re.findall(r"(GSE\d+(?:-GPL\d+)?)_series_matrix", page)))
                advice = f"This series comes as {examples(choices, 30)}: name one."
                raise NotOnServer(
                    f"{error} {advice if choices else 'Is the series public?'}"
                ) from None
            else:
                raise
        record.write_text(f"{checksum(draft)}  {path.name}\n")
