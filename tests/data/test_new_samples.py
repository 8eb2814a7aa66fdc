from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from genepen_lib import InputError, load_cohort, load_study
from genepen_lib.data.new_samples import load_samples
from genepen_lib.data.preprocessing import cut_preprocessing


@pytest.fixture
def probes(log_matrix):
    return pd.Series([f"P{number // 2}" for number in range(60)], index=log_matrix.index)


@pytest.mark.parametrize("make", [lambda m: m, lambda m: 2**m - 50, lambda m: (2**m).round()])
@pytest.mark.parametrize(
    "options", [{}, {"normalize": "quantile"}, {"collapse": "highest", "standardize_samples": True}]
)
def test_one_sample_is_prepared_as_in_its_study(
    write, log_matrix, sample_table, probes, make, options
):
    study = load_study(make(log_matrix), sample_table, probes=probes, **options)
    record = cut_preprocessing(study.preprocessing, ["P3", "P7"])
    for alone in (make(log_matrix)[["S2"]][::-1], make(log_matrix)[["S2"]].T):
        X = load_samples(write("new.tsv", alone), record).X
        pd.testing.assert_frame_equal(X[["P3", "P7"]], study.X.loc[["S2"], ["P3", "P7"]])


def test_new_samples_on_another_scale_are_logged_once(log_matrix, sample_table):
    for studied, new in [(log_matrix, 2**log_matrix), (2**log_matrix, log_matrix)]:
        record = load_study(studied, sample_table).preprocessing
        np.testing.assert_allclose(load_samples(new, record).X, log_matrix.T)


def test_another_platform_that_reuses_the_ids(log_matrix, sample_table, probes):
    record = load_study(log_matrix, sample_table, probes=probes).preprocessing
    new = load_samples(log_matrix, record, probes=probes[::-1].set_axis(probes.index))
    np.testing.assert_allclose(new.X["P0"], np.log2((2 ** log_matrix[-2:]).mean()))
    assert "other rows or probes" in new.notes[0]


def test_a_gene_is_not_rebuilt_from_half_of_its_probes(log_matrix, sample_table, probes):
    record = load_study(log_matrix, sample_table, probes=probes).preprocessing
    assert load_samples(log_matrix[1:], record).X.columns[0] == "P1"


@pytest.mark.parametrize(
    ("studied", "new", "cause"),
    [
        (lambda m: (2**m).round(), lambda m: (2**m).round()[:9], "whole profile"),
        (lambda m: 2**m, lambda m: m[:9], "too few to tell"),
        (lambda m: m, lambda m: m.rename(str.lower), "none of the study's genes"),
    ],
)
def test_samples_that_cannot_be_prepared(log_matrix, sample_table, studied, new, cause):
    record = load_study(studied(log_matrix), sample_table).preprocessing
    with pytest.raises(InputError, match=cause):
        load_samples(new(log_matrix), record)


def test_covariates_and_a_labelled_cohort(log_matrix, sample_table):
    study = load_study(log_matrix, sample_table, normalize="quantile")
    table = sample_table.assign(age=range(8))[::-1]
    new = load_samples(log_matrix, study.preprocessing, samples=table, covariates=["age"])
    assert new.covariates["age"].tolist() == list(range(8))
    cohort = load_cohort(study.preprocessing, expression=log_matrix + 3, samples=table[:4])
    pd.testing.assert_frame_equal(cohort.X, study.X[4:])
    assert cohort.y.equals(study.y[4:])


def test_a_cohort_is_read_once(monkeypatch, write, log_matrix, sample_table, probes):
    files = {"expression": 2**log_matrix, "samples": sample_table, "probes": probes}
    files = {name: write(f"{name}.tsv", table) for name, table in files.items()}
    opened, open_path = [], Path.open
    monkeypatch.setattr(
        Path, "open", lambda path, *how: opened.append(path) or open_path(path, *how)
    )
    study = load_study(**files)
    for_a_study = opened.copy()
    assert load_cohort(study.preprocessing, **files).X.equals(study.X)
    assert opened == 2 * for_a_study


def test_a_cohorts_label_is_not_normalised_with_its_genes(log_matrix):
    table = (2**log_matrix).round().T.assign(status=[1, 0] * 4)
    study = load_study(table, label="status")
    assert load_cohort(study.preprocessing, expression=table, label="status").X.equals(study.X)
