from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.model_selection import cross_val_predict

from genepen_lib import FewerFoldsWarning, Outcome
from genepen_lib.data.loading import load_study
from genepen_lib.data.study import Study
from genepen_lib.errors import InputError
from genepen_lib.models.modules.baselines import (
    ClassificationTree,
    DiagonalLDA,
    DiagonalQDA,
    LinearSVM,
    NearestNeighbor,
)
from genepen_lib.models.modules.classifiers import ModuleLDA, ModulePCLogistic
from genepen_lib.models.resampling import Resampling
from genepen_lib.studies.modules import METHODS, compare_module_classifiers
from tests.reference.make_modules import generate

ESTIMATORS = {
    "DQDA": DiagonalQDA,
    "DLDA": DiagonalLDA,
    "1NN": NearestNeighbor,
    "Tree": ClassificationTree,
    "SVM": LinearSVM,
    "MPCLR": ModulePCLogistic,
    "MLDA": ModuleLDA,
}


def study_of(X, y, groups=None):
    return Study(pd.DataFrame(X).add_prefix("G"), pd.Series(y), groups=groups)


@pytest.mark.filterwarnings("ignore:The modules separate")
def test_shared_work_gives_what_the_estimators_give_one_by_one():
    X, y = generate(45, 150)
    X[np.random.default_rng(0).random(X.shape) < 0.05] = np.nan
    result = compare_module_classifiers(study_of(X, y), sizes=[12, 3], folds=3, repeats=2, seed=4)
    splits = Resampling.of(Outcome.of(y), 3, 2, seed=4).splits
    assert len(result.error_rates) == 28
    for row in result.error_rates.itertuples():
        model = ESTIMATORS[row.method](row.n_seeds, statistic=row.statistic)
        right = np.array(
            [cross_val_predict(model, X, y, cv=splits[i : i + 3]) == y for i in (0, 3)]
        )
        assert row.error == pytest.approx(1 - right.mean())
        assert row.sensitivity == pytest.approx(right[:, y == 1].mean())
        assert row.repeat_sd == pytest.approx(right.mean(axis=1).std(ddof=1))
    summary = result.summary.query("statistic == 'sam'").set_index("method")
    means = result.table("sam").mean()
    np.testing.assert_allclose(summary["versus_mlda"], means - means["MLDA"], atol=1e-12)


def test_permuted_labels_give_chance_error():
    X, y = generate(40, 1000)[0], np.arange(40) % 2
    X[:, :20] += 2 * y[:, None]
    random = np.random.default_rng(0)

    def errors(labels):
        result = compare_module_classifiers(study_of(X, labels), [10], ["t"], folds=5, repeats=1)
        return result.table().iloc[0]

    assert errors(y).max() < 0.15
    permuted = np.mean([errors(random.permutation(y)) for _ in range(20)], axis=0)
    np.testing.assert_allclose(permuted, 0.5, atol=0.08)  # Over three standard errors.


def test_a_patients_samples_stay_in_one_fold():
    X, y = generate(30, 500)
    copies = study_of(X[:, 10:].repeat(3, axis=0), y.repeat(3), pd.Series(np.arange(30).repeat(3)))
    grouped, unnamed = (
        compare_module_classifiers(study, [20], ["t"], repeats=1).table().loc[20, "1NN"]
        for study in (copies, replace(copies, groups=None))
    )
    assert min(unnamed, grouped) > 0.3


def test_workers_do_not_change_the_result():
    study = study_of(*generate(30, 60))
    alone = compare_module_classifiers(study, [4], folds=3, repeats=2)
    with parallel_config(backend="threading"):
        together = compare_module_classifiers(study, [4], folds=3, repeats=2, n_jobs=2)
    pd.testing.assert_frame_equal(alone.error_rates, together.error_rates)


def test_a_tiny_study_gets_fewer_folds_and_sizes():
    with pytest.warns(FewerFoldsWarning):
        result = compare_module_classifiers(study_of(*generate(5, 8)), repeats=2)
    assert result.folds == 2 and result.table().index.tolist() == [5, 8]
    assert np.isfinite(result.table()).all(axis=None)


@pytest.mark.parametrize(
    "settings",
    [{"sizes": []}, {"sizes": [0]}, {"statistics": ["z"]}, {"similarity": "network_overlap"}],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        compare_module_classifiers(study_of(*generate(30, 8)), **settings)


def load(public_data, name, case, **more):
    folder = public_data / "expression" / name
    files = {"expression": folder / "expression.tsv.gz", "samples": folder / "samples.tsv"}
    return load_study(**files, label="label", case=case, **more)


def test_colon_errors_are_near_the_papers(public_data):
    study = load(public_data, "colon_alon", "tumor", standardize_samples=True)
    means = compare_module_classifiers(study, statistics=["t"]).table().mean()
    assert means["MLDA"] == pytest.approx(0.118, abs=0.03)
    assert means["DLDA"] == pytest.approx(0.136, abs=0.03)


@pytest.mark.parametrize(
    ("name", "case"), [("prostate_singh", "tumor"), ("lung_gse19188_692genes", "tumor")]
)
def test_prostate_and_lung_sets_are_classified(public_data, name, case):
    table = compare_module_classifiers(load(public_data, name, case), [10], repeats=1).table()
    assert tuple(table.columns) == METHODS and table.max(axis=None) < 0.25


def test_on_pure_noise_few_studies_call_a_method_different_from_mlda():
    claims = 0
    for seed in range(20):
        X = pd.DataFrame(np.random.default_rng(seed).normal(size=(40, 100)))
        study = Study(X, pd.Series(np.arange(40) % 2))
        summary = compare_module_classifiers(study, [5, 15], ["t"], 5, 2).summary
        claims += ((summary["versus_mlda_low"] > 0) | (summary["versus_mlda_high"] < 0)).any()
    assert claims <= 2
