import bz2
import gzip
import lzma
import sys
import zipfile

import pytest

from genepen_lib import InputError, load_study
from genepen_lib.data.io import files
from genepen_lib.data.io.tables import open_text


@pytest.mark.parametrize(("suffix", "module"), [("GZ", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_text_whole_and_cut(write, suffix, module):
    packed = module.compress(b"a\r\nb\n")
    assert open_text(write(f"t.{suffix}", packed)).read() == "a\nb\n"
    with pytest.raises(InputError, match="cut short"):
        open_text(write(f"t.{suffix}", packed[:-9]))


def test_a_zip_must_hold_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("a.txt", "a")
        archive.writestr("__MACOSX/._a.txt", "")
    assert open_text(tmp_path / "t.zip").read() == "a"
    with zipfile.ZipFile(tmp_path / "t.zip", "a") as archive:
        archive.writestr("b.txt", "b")
    with pytest.raises(InputError, match="holds 2 files"):
        open_text(tmp_path / "t.zip")


def test_a_missing_file_gets_the_nearest_name(write):
    with pytest.raises(InputError, match=r"Did you mean 'samples\.tsv'"):
        open_text(write("samples.tsv", "a").with_name("sample.tsv"))


def test_a_huge_compressed_file_is_refused_from_its_beginning(write):
    path = write("huge.gz", gzip.compress(b"0\t0\n" * 2**20) * 5000)  # 20 GiB in 20 MB
    unpacked = 0
    with pytest.raises(InputError, match=r"limit of (8 GiB|250 times)"):
        for chunk in files.read_chunks(path):
            unpacked += len(chunk)
    assert unpacked <= files.TRIAL_BYTES


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("MAX_VALUES", 100, "100 values"), ("MAX_FILE_BYTES", 100, "past the limit")],
)
def test_other_limits(monkeypatch, write, log_matrix, sample_table, limit, value, cause):
    monkeypatch.setattr(files, limit, value)
    with pytest.raises(InputError, match=cause):
        load_study(write("e.tsv", log_matrix), sample_table)


def test_an_endless_line_is_refused(write):
    with pytest.raises(InputError, match="line past the limit"):
        open_text(write("zeros.gz", gzip.compress(b"0" * 2**20) * 80))


@pytest.mark.parametrize(("name", "package"), [("e.xlsx", "openpyxl"), ("e.h5ad", "anndata")])
def test_a_missing_extra_names_its_install_command(monkeypatch, write, name, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match=f"pip install {package}"):
        load_study(write(name, b"PK\x03\x04"))
