import json

import numpy as np
import pandas as pd
import pytest

from genepen_lib import GenePEN, InputError, load_study
from genepen_lib.data.scaling import match_quantiles, quantile_reference


def test_values_are_logged_once(log_matrix, sample_table):
    for matrix, scale in [(log_matrix, "log"), (2**log_matrix, "linear")]:
        study = load_study(matrix, sample_table)
        np.testing.assert_allclose(study.X, log_matrix.T)
        assert study.preprocessing["scale"] == scale
        assert "`scale`" in study.notes[0]


@pytest.mark.parametrize("order", "CF")
def test_the_callers_table_is_left_as_it_was(log_matrix, sample_table, order):
    table = pd.DataFrame(np.array(2**log_matrix, order=order), *log_matrix.axes)
    load_study(table, sample_table)
    pd.testing.assert_frame_equal(table, 2**log_matrix)


def test_the_scale_can_be_set(log_matrix, sample_table):
    study = load_study(log_matrix, sample_table, scale="linear")
    np.testing.assert_allclose(study.X, np.log2(log_matrix.T))


def test_counts_can_be_scaled_by_library_size(log_matrix, sample_table):
    counts = (2**log_matrix).round()
    study = load_study(counts * np.arange(1, 9), sample_table, normalize="library_size")
    np.testing.assert_allclose(study.X, np.log2(1e6 * counts / counts.sum() + 1).T)


def test_logged_sparse_counts_are_not_taken_for_counts(log_matrix, sample_table):
    logged = np.log2(np.random.default_rng(0).poisson(0.7, log_matrix.shape) + 1) + 0 * log_matrix
    assert load_study(logged, sample_table).preprocessing["scale"] == "log"


def test_negative_intensities_are_background(log_matrix, sample_table):
    matrix = 2**log_matrix - 100
    study = load_study(matrix, sample_table)
    np.testing.assert_allclose(study.X, np.log2(matrix.clip(lower=0) + 1).T)
    assert "negative" in study.notes[0]


def test_samples_on_different_scales_are_refused(log_matrix, sample_table):
    with pytest.raises(InputError, match=r"mix scales.*'S3' pass"):
        load_study(log_matrix.assign(S3=2 ** log_matrix["S3"]), sample_table)


def test_by_default_no_array_shapes_another(log_matrix, sample_table):
    probes = pd.Series([f"P{number // 3}" for number in range(60)], index=log_matrix.index)
    changed = log_matrix.assign(S0=log_matrix["S0"].to_numpy()[::-1] + 3)
    before, after = (
        load_study(2**m - 100, sample_table, probes=probes) for m in (log_matrix, changed)
    )
    pd.testing.assert_frame_equal(before.X[1:], after.X[1:])


def test_quantile_normalisation_with_ties_and_gaps():
    values = np.array([[5, 2, 3, 4], [4, 1, 4, 2], [3, 4, 6, 8.0]])
    reference = quantile_reference(values)
    np.testing.assert_allclose(reference, np.array([6, 9, 14, 17]) / 3)
    matched = match_quantiles(np.array([values[1], [9, np.nan, 1, 5]]), reference)
    np.testing.assert_allclose(3 * matched, [[15.5, 6, 15.5, 9], [17, np.nan, 6, 11.5]])


def test_samples_can_be_standardised(log_matrix, sample_table):
    study = load_study(2**log_matrix, sample_table, standardize_samples=True)
    np.testing.assert_allclose(study.X, ((log_matrix - log_matrix.mean()) / log_matrix.std()).T)


def test_unexpressed_genes_are_filtered(log_matrix, sample_table):
    counts = (2**log_matrix).round()
    counts.loc["G0"], counts.loc["G1"] = [0] * 6 + [9] * 2, [0] * 5 + [9] * 3
    assert load_study(counts, sample_table).X.columns[0] == "G1"
    assert load_study(counts, sample_table, min_expression=None).X.columns[0] == "G0"
    study = load_study(2**log_matrix, sample_table, min_expression=4000, min_samples=2)
    assert study.X.columns.equals(log_matrix.index[(2**log_matrix >= 4000).sum(axis=1) >= 2])


def test_missing_and_constant_genes_leave_names_and_graph_aligned(log_matrix, sample_table):
    log_matrix.iloc[0, :5], log_matrix.iloc[1, 0], log_matrix.iloc[2] = np.nan, np.nan, 7.0
    edges = pd.DataFrame({"a": ["G0", "G1", "G2"], "b": ["G1", "G2", "G3"]})
    study = load_study(log_matrix, sample_table, network=edges)
    assert study.identifiers.query("status == 'mostly missing'")["identifier"].tolist() == ["G0"]
    assert study.network.genes.equals(study.X.columns)
    assert study.network.degrees[:4].to_dict() == {"G1": 1, "G2": 2, "G3": 1, "G4": 0}
    assert np.isnan(study.X.loc["S0", "G1"])
    model = GenePEN(study.network, alpha=0.01).fit(study.X, study.y)
    assert np.isfinite(model.predict_proba(study.X)).all()


def test_the_record_is_json(log_matrix, sample_table):
    record = load_study(2**log_matrix, sample_table, normalize="quantile").preprocessing
    assert json.loads(json.dumps(record, allow_nan=False)) == record


def test_whole_intensities_are_not_taken_for_counts(log_matrix, sample_table):
    whole = (2**log_matrix).round()
    for matrix in (whole.add_suffix("_at", axis="index"), whole.clip(lower=100)):
        np.testing.assert_allclose(load_study(matrix, sample_table).X, np.log2(matrix.T))
