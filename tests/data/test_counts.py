"""RNA-seq against stored answers from edgeR and limma, and values that depth could bend."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import genepen_lib as gp

REFERENCE = Path(__file__).parents[1] / "reference"
ANSWERS = json.loads((REFERENCE / "counts.json").read_text())
NAMES = [f"G{n}" for n in range(1, 151)], [f"S{n}" for n in range(1, 11)]
COUNTS = pd.DataFrame(ANSWERS["counts"], *NAMES)
SAMPLES = pd.DataFrame({"label": ANSWERS["y"], "age": ANSWERS["age"]}, NAMES[1])


def load(counts=COUNTS, **settings):
    return gp.load_study(counts, SAMPLES, min_expression=None, **settings)


def test_counts_are_normalised_as_by_edger():
    np.testing.assert_allclose(load().X.T, ANSWERS["expression"], atol=1e-8)


@pytest.mark.parametrize(("design", "covariates"), [("plain", None), ("covariates", "age")])
def test_gene_tests_of_counts_have_limmas_trend(design, covariates):
    study = load(covariates=covariates)
    expected = pd.DataFrame(ANSWERS["answers"][design])
    table = gp.differential_expression(study.X, study.y, study.covariates)
    np.testing.assert_allclose(table[expected.columns], expected, rtol=1e-6)
    in_report = gp.find_signature(study.subset(samples=np.arange(10))).table.set_index("gene")
    np.testing.assert_allclose(in_report["fdr"], table["fdr"][in_report.index])
    flat = gp.differential_expression(study.X, study.y, study.covariates, trend=False)
    assert not np.allclose(flat["t"], table["t"], rtol=0.01)


def test_one_new_sample_gets_the_values_that_it_had_in_the_study(tmp_path):
    study = load()
    gp.find_signature(study).save(tmp_path / "model.json")
    record = gp.load_model(tmp_path / "model.json").record
    new = gp.load_samples(COUNTS[["S4"]].iloc[::-1], record.preprocessing).X
    np.testing.assert_allclose(new, study.X.loc[["S4"], new.columns])
    assert record.format_version == 2


def test_rows_of_other_names_are_scaled_by_library_size():
    probes = pd.Series(COUNTS.index, "row_" + COUNTS.index)
    new = gp.load_samples(COUNTS.add_prefix("row_", axis=0), load().preprocessing, probes=probes)
    np.testing.assert_allclose(new.X, load(normalize="library_size").X)
    assert "library sizes were used" in " ".join(new.notes)


def test_an_earlier_record_keeps_its_steps():
    """Even for values that would now be taken for something else."""
    scaled, intensities = COUNTS**2 * 1.77, (COUNTS + 30 * (COUNTS > 0)) * 10_000
    for values, scale, normalize in (
        (scaled, "linear", "none"),
        (intensities, "counts", "library_size"),
    ):
        record = load(values.where(values > 0, 0.5), scale=scale, normalize=normalize).preprocessing
        record = {
            k: it for k, it in record.items() if k not in ("ratio_reference", "zero_is_missing")
        }
        assert load(values).preprocessing["scale"] != scale
        new = gp.load_samples(values, record | {"detected_scale": scale})
        expected = values if scale == "linear" else values / values.sum() * 1e6
        np.testing.assert_allclose(new.X.T, np.log2(expected + 1))


def with_depth():
    rng = np.random.default_rng(0)
    means = np.outer(2 ** rng.uniform(5, 15, 150), np.where(SAMPLES["label"], 3, 1))
    return pd.DataFrame(rng.poisson(means), *NAMES).astype(float), rng


@pytest.mark.parametrize("kind", ["estimated", "scaled"])
def test_depth_is_not_taken_for_biology(kind):
    counts, rng = with_depth()
    if kind == "estimated":
        counts += (rng.random(counts.shape) < 0.6) * rng.random(counts.shape)
    else:
        counts *= rng.uniform(4, 6, (150, 1))
        counts.iloc[:5] = rng.poisson(1, (5, 10)) * 1.3
    study = load(counts)
    assert abs(gp.differential_expression(study.X, study.y)["log_fold_change"].median()) < 0.05


def test_values_that_may_be_counts_or_intensities_need_a_setting():
    values = with_depth()[0] * 0.3719
    with pytest.raises(gp.InputError, match=r"100% of the genes are higher.*3\.0 times.*`scale`"):
        load(values)
    for setting in {"scale": "counts"}, {"normalize": "median_ratio"}:
        assert np.ptp(load(values, **setting).X.mean(axis=1)) < 0.1
    assert np.ptp(load(values, normalize="none").X.mean(axis=1)) > 1.5


@pytest.mark.parametrize("form", [np.round, lambda it: it / 7e3, lambda it: np.log2(it + 1)])
def test_a_protein_that_was_not_quantified_is_missing(form):
    values = pd.DataFrame(2 ** np.random.default_rng(0).normal(24, 1.5, (150, 10)), *NAMES)
    values.iloc[:20, :2] = 0
    study = load(form(values))
    assert study.preprocessing["scale"] != "counts" and study.X.isna().sum().sum() == 40
    assert gp.load_samples(form(values[["S1"]]), study.preprocessing).X.isna().sum().sum() == 20


def test_rs_own_files():
    pytest.importorskip("rdata")
    saved, expected = REFERENCE / "counts.RData", gp.load_study(COUNTS, SAMPLES)
    for source, name in (REFERENCE / "counts.rds", None), (saved, "table"):
        study = gp.load_study(source, saved, expression_sheet=name, samples_sheet="samples")
        pd.testing.assert_frame_equal(study.X, expected.X)
        assert study.y.tolist() == ANSWERS["y"]
    with pytest.raises(gp.InputError, match=r"'table', 'samples'\. Name one"):
        gp.load_study(saved, SAMPLES)
