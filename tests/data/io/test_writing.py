import os
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest

from genepen_lib import load_model
from genepen_lib.data.genes.gene_sets import write_gmt
from genepen_lib.data.io.tables import read_table, write_table
from genepen_lib.data.io.writing import write_text

resource = pytest.importorskip("resource")
MODEL = Path(__file__).parents[2] / "reference/model_version_1.json"
GENES = [f"G{number}" for number in range(100)]


@contextmanager
def room_for(n_bytes):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    "save",
    [
        lambda path: write_table(pd.DataFrame({"gene": GENES}), path),
        lambda path: write_gmt({"set": GENES}, path),
        lambda path: load_model(MODEL).save(path),
    ],
)
def test_a_failed_write_leaves_the_earlier_file(write, save):
    path = write("result", "earlier")
    save(path.with_name("whole"))
    with pytest.raises(OSError, match="result"), room_for(100):
        save(path)
    assert path.read_text() == "earlier"
    assert {file.name for file in path.parent.iterdir()} == {"result", "whole"}


def test_links_permissions_and_compression_are_kept(write, tmp_path):
    target, link = write("target", "earlier"), tmp_path / "link.csv.gz"
    target.chmod(0o640)
    link.symlink_to(target)
    write_table(pd.DataFrame({"gene": GENES}), link)
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o640
    assert list(read_table(link)["gene"]) == GENES


def test_pipes_and_standard_output_are_written_directly(tmp_path, capfd):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text("piped", pipe)
        assert reader.read() == "piped"
    write_text("shown", "/dev/stdout")
    assert capfd.readouterr().out == "shown"
