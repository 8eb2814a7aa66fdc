import gzip
import io
import shutil
import tarfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import genepen_lib as gp
from genepen_lib.cli.drafting import draft_data_section
from genepen_lib.cli.main import main
from genepen_lib.data.affymetrix.cdf import read_cdf
from genepen_lib.data.affymetrix.cel import read_cel
from tests.reference.chip_files import Chip

CHIP = Chip()
CELS = ["text_cel", "binary_cel", "calvin_cel"]
CDFS = ["text_cdf", "binary_cdf"]
AFFY = pd.read_csv(Path(__file__).parents[1] / "reference" / "rma.csv", index_col=0).T


def cel(seed, kind="binary_cel", chip=CHIP, shifted=0):
    return getattr(chip, kind)(chip.scan(seed, shifted))


@pytest.fixture
def cdf(write):
    return write("Toy-1.CDF", CHIP.text_cdf())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "raw").mkdir()
    for seed in range(5):
        (tmp_path / "raw" / f"S{seed}.CEL").write_bytes(cel(seed))
    return tmp_path / "raw"


def tar(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


@pytest.fixture
def geo_study(write, cdf):
    """Twelve arrays as GEO packs them. The first ten sets are raised in the cases."""
    arrays = {
        f"GSM{100 + at}_biopsy.{at}.cel.gz": gzip.compress(cel(at, shifted=10 * (at % 2)))
        for at in range(12)
    }
    labels = pd.Series(["normal", "tumor"] * 6, [f"GSM{100 + at}" for at in range(12)])
    return {
        "expression": write("GSE1_RAW.tar", tar(arrays | {"GSM100.CHP.gz": b"other"})),
        "samples": write("samples.tsv", labels.rename("label").rename_axis("sample")[::-1]),
        "cdf": cdf,
        "case": "tumor",
    }


@pytest.mark.parametrize("cdf_kind", CDFS)
@pytest.mark.parametrize("cel_kind", CELS)
def test_each_format_matches_affy(write, cel_kind, cdf_kind):
    files = [write(f"S{seed}.CEL", cel(seed, cel_kind)) for seed in range(5)]
    table = gp.rma(files, write("Toy-1.cdf", getattr(CHIP, cdf_kind)()))
    tolerance = 1e-8 if cel_kind == "text_cel" else 1e-5  # The others hold single precision.
    pd.testing.assert_frame_equal(table, AFFY, rtol=0, atol=tolerance, check_names=False)


@pytest.mark.parametrize("cdf_kind", ["text", "binary"])
@pytest.mark.parametrize("cel_kind", ["text", "v4", "calvin"])
def test_real_arrays_match_affy(public_data, cel_kind, cdf_kind):
    folder = public_data / "cel_test3"
    expected = pd.read_csv(folder / f"rma_{cel_kind}.tsv", sep="\t", index_col=0).T
    table = gp.rma([folder / it for it in expected.index], folder / f"Test3.{cdf_kind}.CDF")
    assert sorted(table.columns) == sorted(expected.columns)
    np.testing.assert_allclose(table[expected.columns], expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("packing", ["tar", "gztar", "zip"])
def test_archives_and_folders_give_the_files_result(write, folder, cdf, packing):
    expected = gp.rma(sorted(folder.iterdir()), cdf)
    (folder / "._S0.CEL").write_bytes(b"What macOS adds")
    (folder / "notes.txt").write_text("Scanned on a Monday")
    (folder / "S1.CEL.gz").write_bytes(gzip.compress(cel(1)))
    (folder / "S1.CEL").unlink()
    archive = shutil.make_archive(folder.parent / "arrays", packing, folder.parent, "raw")
    packed_cdf = write("Toy-1.cdf.gz", gzip.compress(CHIP.binary_cdf()))
    for source in (folder, archive):
        pd.testing.assert_frame_equal(gp.rma(source, packed_cdf).sort_index(), expected)


def test_a_cel_file_whose_bytes_look_like_a_zips_end_is_still_read(folder, cdf):
    expected = gp.rma(folder, cdf)
    (folder / "S2.CEL").write_bytes(cel(2) + b"PK\5\6" + bytes(18))
    pd.testing.assert_frame_equal(gp.rma(folder, cdf), expected)


def test_an_archive_is_read_without_writing_a_file(write, cdf, tmp_path):
    archive = write("a.tar", tar({"../S0.CEL": cel(0), "deep/er/S1.CEL": cel(1)}))
    assert gp.rma(archive, cdf).index.tolist() == ["S0", "S1"]
    assert sorted(tmp_path.iterdir()) == [cdf, archive]
    assert not (tmp_path.parent / "S0.CEL").exists()


def test_arrays_match_samples_by_their_gsm_ids(geo_study):
    study = gp.load_study(**geo_study)
    assert study.y.to_dict() == {f"GSM{100 + at}": at % 2 for at in range(12)}
    assert any("12 raw arrays" in note for note in study.notes)
    rise = study.X[study.y == 1].mean() - study.X[study.y == 0].mean()
    assert len(rise.nlargest(10).index.intersection(CHIP.names[:10])) >= 8
    table = gp.rma(geo_study["expression"], geo_study["cdf"])
    np.testing.assert_allclose(study.X, table.loc[study.X.index, study.X.columns], atol=1e-6)


def test_an_excluded_array_takes_no_part(folder, cdf):
    labels = pd.Series([0, 1, 0, 1, 0, 1], [f"S{at}" for at in range(6)])
    expected = gp.load_study(folder, labels[:5], cdf=cdf).X
    (folder / "S5.CEL").write_bytes(CHIP.binary_cel(np.full(CHIP.side**2, 20.0)))
    with pytest.raises(gp.InputError, match=r"S5\.CEL has too few different intensities"):
        gp.load_study(folder, labels, cdf=cdf)
    pd.testing.assert_frame_equal(gp.load_study(folder, labels, cdf=cdf, exclude="S5").X, expected)


@pytest.mark.parametrize("other", [Chip("Toy-2"), Chip(side=62)])
def test_arrays_of_another_chip_are_named(folder, cdf, other):
    (folder / "S3.CEL").write_bytes(cel(3, chip=other))
    with pytest.raises(gp.InputError, match=r"different chips: S0\.CEL is .* S3\.CEL is"):
        gp.rma(folder, cdf)
    with pytest.raises(gp.InputError, match=r"Toy-1\.CDF is for another chip"):
        gp.rma(folder / "S3.CEL", cdf)


@pytest.mark.parametrize("kind", CDFS)
def test_a_chips_revisions_differ_and_its_custom_cdfs_fit(write, kind):
    def prepare(scanned, described):
        cdf = write(f"{described}.cdf", getattr(Chip(described), kind)())
        return gp.rma(write("a.CEL", cel(0, chip=Chip(scanned))), cdf)

    assert prepare("HG_U95Av2", "HGU95Av2_Hs_ENTREZG").shape == (1, 150)
    for names in (["HG_U95A", "HG_U95Av2"], ["HG_U95Av2", "HG_U95A"]):
        with pytest.raises(gp.InputError, match="for another chip"):
            prepare(*names)


def test_a_binary_cdf_of_another_name_must_show_in_the_scan(write, folder, cdf):
    renamed = write("library.cdf", CHIP.binary_cdf())
    pd.testing.assert_frame_equal(gp.rma(folder, renamed), gp.rma(folder, cdf))
    other = Chip()
    other.x, other.y = np.random.default_rng(0).permutation(np.c_[other.x, other.y]).T
    with pytest.raises(gp.InputError, match="for another chip"):
        gp.rma(folder, write("library.cdf", other.binary_cdf()))


@pytest.mark.parametrize("name", ["HuGene-1_0-st-v1", "HTA-2_0", "Clariom_S_Human"])
def test_a_chip_that_needs_no_cdf_says_so(write, cdf, name):
    file = write("a.CEL", cel(0, "calvin_cel", Chip(name)))
    for given_cdf in (None, cdf):
        with pytest.raises(gp.InputError, match="PGF and CLF files describe instead of a CDF"):
            gp.rma(file, given_cdf)


def test_what_is_missing_or_misplaced_is_named(write, folder, cdf, log_matrix, sample_table):
    (folder.parent / "empty").mkdir()
    calls = {
        "Toy-1.* Set `cdf`": lambda: gp.rma(folder, None),
        "empty holds no CEL file": lambda: gp.rma(folder.parent / "empty", cdf),
        "rae does not exist": lambda: gp.load_study(folder.parent / "rae", sample_table, cdf=cdf),
        "S0.CEL is not a CDF": lambda: gp.rma(folder, folder / "S0.CEL"),
        "a.CEL is not a CEL": lambda: gp.rma(write("a.CEL", "<html>"), cdf),
        "more than one file for 'S0'": lambda: gp.rma([folder, folder / "S0.CEL"], cdf),
        "e.tsv holds no CEL": lambda: gp.load_study(
            write("e.tsv", log_matrix), sample_table, cdf=cdf
        ),
        "A CDF goes with CEL": lambda: gp.load_study(log_matrix, sample_table, cdf=cdf),
    }
    for message, call in calls.items():
        with pytest.raises(gp.InputError, match=message):
            call()


@pytest.mark.parametrize("kind", CELS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@given(share=st.floats(0, 1))
def test_a_cut_cel_file_is_refused_unless_its_cells_are_whole(kind, pack, share):
    whole = pack(cel(0, kind))
    with pytest.raises(gp.InputError, match=r"a\.CEL is cut short"):
        read_cel(whole[: int(len(whole) * (0.1 + 0.8 * share))], "a.CEL")
    with suppress(gp.InputError):  # Anywhere in the last lines
        scan = read_cel(whole[: -1 - int(160 * share)], "a.CEL")
        np.testing.assert_allclose(scan.intensities, CHIP.scan(0), rtol=1e-6)


@pytest.mark.parametrize("kind", CDFS)
def test_a_cut_cdf_is_refused(write, kind):
    whole = getattr(CHIP, kind)()
    line_ends = np.flatnonzero(np.frombuffer(whole, "S1") == b"\n") + 1
    for end in [*np.linspace(20, len(whole) - 20, 15, dtype=int), *line_ends[-45:-1]]:
        with pytest.raises(gp.InputError, match="cut short"):
            read_cdf(write("a.cdf", whole[:end]))


def test_a_cut_archive_is_refused(write, cdf):
    whole = tar({f"S{seed}.CEL": cel(seed) for seed in range(3)})
    with tarfile.open(fileobj=io.BytesIO(whole)) as archive:
        last = archive.getmembers()[-1].offset
    for end in (100, last, last + 100, last + 5000):
        with pytest.raises(gp.InputError, match=r"a\.tar is cut short"):
            gp.rma(write("a.tar", whole[:end]), cdf)


def test_the_size_limits_hold_inside_an_archive(monkeypatch, geo_study):
    arguments = geo_study["expression"], geo_study["cdf"]
    monkeypatch.setattr("genepen_lib.data.io.files.MAX_VALUES", 10_000)
    with pytest.raises(gp.InputError, match="limit of 10,000 values"):
        gp.rma(*arguments)
    monkeypatch.setattr("genepen_lib.data.affymetrix.binary.MAX_BYTES", 30_000)
    with pytest.raises(gp.InputError, match=r"GSM100.* past the limit"):
        gp.rma(*arguments)


def test_a_saved_model_refuses_raw_arrays_and_takes_their_table(geo_study, tmp_path):
    study, model = gp.load_study(**geo_study), tmp_path / "model.json"
    gp.save_model(gp.ModuleLDA(3).fit(study.X, study.y), study, model)
    result = CliRunner().invoke(main, ["predict", str(model), str(geo_study["expression"])])
    assert result.exit_code and "RMA prepares each array together" in result.output
    table = gp.rma(geo_study["expression"], geo_study["cdf"])
    new = gp.load_samples(table, study.preprocessing)
    np.testing.assert_allclose(new.X.loc[study.X.index, study.X.columns], study.X, atol=1e-6)
    np.testing.assert_allclose(gp.load_cohort(study.preprocessing, **geo_study).X, study.X)


def test_init_drafts_raw_arrays(geo_study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = yaml.safe_load(draft_data_section([geo_study["expression"]], tmp_path))["data"]
    assert (data["expression"], data["cdf"]) == ("GSE1_RAW.tar", "Toy-1.CDF")
    assert gp.load_study(**data).y.sum() == 6
