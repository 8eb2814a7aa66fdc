"""From CEL files and their chip's CDF to log₂ expression."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...arrays import Floats, Indices, column_blocks
from ...errors import InputError, examples
from ...parallel import one_thread
from ...parameter_types import InputFile
from ..io.blocks import on_threads
from ..io.files import check_values
from ..io.matrix import Matrix, names_only
from .cdf import Layout, read_cdf
from .cel import Scan, read_cel
from .collection import CelFiles
from .summaries import doubled_ranks, log_values_by_rank, median_polish, without_background

_WITHOUT_CDF = re.compile(r"-st(-|$)|^[HMR]TA-|^Clariom", re.IGNORECASE)
_REVISION = re.compile(r"(?<=\d[a-z])v\d")  # HG_U95Av2 has the size of HG_U95A, and other probes.
_LEAST_COHERENCE = 1.5  # The variance between sets over that within them, which chance makes 1


def rma(cel_files: InputFile | Iterable[InputFile], cdf: InputFile | None) -> pd.DataFrame:
    """Samples × probe sets on a log₂ scale, as ``rma()`` of R's affy gives by default.

    Parameters
    ----------
    cel_files : CEL files, or a folder or archive of them such as GEO's ``_RAW.tar``. They may be
        gzipped. A sample is named by its file's GSM id, or else by the file without its ending.
    cdf : the chip's CDF file, as text or binary.
    """
    files = CelFiles(cel_files)
    return _summarized(files, range(len(files.samples)), cdf)


def filled(chosen: Matrix, files: CelFiles, cdf: InputFile | None, notes: list[str]) -> Matrix:
    """What is left of ``files.listing()``, with its expression."""
    table = _summarized(files, chosen.values[:, 0].astype(int).tolist(), cdf)
    notes.append(
        f"The {len(table):,} raw arrays were prepared together by RMA: background correction, "
        "quantile normalisation and median polish."
    )
    return replace(chosen, values=np.array(table), columns=names_only(table.columns))


@one_thread
def _summarized(files: CelFiles, positions: Sequence[int], cdf: InputFile | None) -> pd.DataFrame:
    _, name, content = next(files.contents(positions))
    first = read_cel(content, name)
    layout = _layout_for(first, name, cdf)
    check_values(files.name, len(positions) * len(layout.cells))
    row_of = {position: row for row, position in enumerate(positions)}
    # Normalising keeps only the order of an array's probes, in half the memory of their values.
    ranks = np.empty((len(positions), len(layout.cells)), np.int32)

    def correct(position: int, file: str, content: bytes) -> Floats:
        scan = read_cel(content, file)
        if scan[1:3] != first[1:3] or scan.chip.lower() != first.chip.lower():
            raise InputError(
                f"The arrays are of different chips: {name} is {_chip_text(first)}, and {file} is "
                f"{_chip_text(scan)}. Give one chip's arrays at a time."
            )
        return _rank(scan.intensities[layout.cells], file, ranks[row_of[position]])

    total = sum(on_threads(correct, files.contents(positions)), np.zeros(len(layout.cells)))
    by_rank = log_values_by_rank(total / len(positions))
    sizes = layout.sizes.to_numpy()
    starts, values = sizes.cumsum() - sizes, np.empty((len(positions), len(sizes)))

    def polish(sets: Indices, size: int) -> None:
        probes = ranks[:, starts[sets, None] + np.arange(size)]
        values[:, sets] = median_polish(by_rank[probes.swapaxes(0, 1)]).T

    batches = (
        (sets, size)
        for size in np.unique(sizes)
        for sets in column_blocks(16 * size * len(ranks), np.flatnonzero(sizes == size))
    )
    list(on_threads(polish, batches))
    return pd.DataFrame(values, files.samples[list(positions)], layout.sizes.index, copy=False)


def _rank(intensities: NDArray, file: str, ranks: NDArray[np.int32]) -> Floats:
    """Fill in the probes' ``ranks``, and return their corrected values in rising order."""
    values = intensities.astype(float)
    if not np.isfinite(values).all():
        raise InputError(f"{file} has cells without an intensity. Leave this array out.")
    order = np.argsort(values)
    ranks[order] = doubled_ranks(values := values[order])
    try:
        return without_background(values)
    except FloatingPointError:
        raise InputError(
            f"{file} has too few different intensities to tell its background. If it is blank, "
            "leave it out."
        ) from None


def _layout_for(scan: Scan, name: str, cdf: InputFile | None) -> Layout:
    layout = None if cdf is None else read_cdf(cdf)
    if layout is not None and _fits(scan, layout):
        return layout
    if _WITHOUT_CDF.search(scan.chip):
        raise InputError(
            f"{name} is {_chip_text(scan)}, which PGF and CLF files describe instead of a CDF. "
            "Use GEO's series matrix, or the table from R's oligo package."
        )
    if layout is None:
        raise InputError(f"{name} is {_chip_text(scan)}. Set `cdf` to that chip's CDF file.")
    raise InputError(
        f"{name} is {_chip_text(scan)}, but {layout.file} is for another chip: "
        f"{_chip_text(layout)}."
    )


def _fits(scan: Scan, layout: Layout) -> bool:
    """By size and name. The sets of a binary CDF with another file name must show in the scan."""
    if (scan.columns, scan.rows) != (layout.columns, layout.rows):
        return False
    if _key(scan.chip) in _key(name := layout.chip or layout.file):
        revisions = [_REVISION.findall(it.lower()) for it in (scan.chip, name)]
        return not scan.chip or revisions[0] == revisions[1]
    if layout.chip:
        return False
    sizes = layout.sizes.to_numpy()
    logs = np.log(np.fmax(scan.intensities[layout.cells], 1), dtype=float)
    means = np.add.reduceat(logs, sizes.cumsum() - sizes) / sizes
    between = sizes @ (means - logs.mean()) ** 2 / len(sizes)
    return len(sizes) < 100 or between > _LEAST_COHERENCE * np.var(logs - means.repeat(sizes))


def _key(chip: str) -> str:
    """As custom CDFs spell it: ``hugene10st`` for HuGene-1_0-st-v1."""
    return re.sub(r"(?<=-st)-v\d$|[\W_]", "", _REVISION.sub("", chip.lower()))


def _chip_text(it: Scan | Layout) -> str:
    return f"{examples([it.chip]) if it.chip else 'one'} of {it.columns} × {it.rows} cells"
