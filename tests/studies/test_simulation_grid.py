import numpy as np
import pandas as pd
import pytest
from scipy import stats

from genepen_lib import METHODS, InputError, simulate_study
from genepen_lib.studies.simulation_grid import (
    METRICS,
    run_simulation_grid,
    summarize_runs,
)

SMALL = {"n_genes": 150, "n_true_genes": 8, "n_samples": 60, "test_samples": 200}


def test_every_method_finds_a_strong_signal_and_none_predicts_noise():
    runs = run_simulation_grid({"signal": ["near_hubs", "none"]}, replicates=1, effect=2, **SMALL)
    strong, nothing = (rows.set_index("method") for _, rows in runs.groupby("signal"))
    assert tuple(strong.index) == tuple(METHODS)
    assert (strong["test_auc"] > 0.75).all()
    assert (strong["recall_at_size"].drop(["MLDA", "MPCLR"]) >= 0.75).all()
    assert strong.loc["DLDA", ["precision", "recall", "f1", "lcc_share"]].eq(1).all()
    assert np.allclose(strong["f1"], stats.hmean(strong[["precision", "recall"]], axis=1))
    assert np.allclose(nothing["test_auc"], 0.5, atol=0.15)
    assert nothing["recall"].isna().all()


def test_recall_is_that_of_the_top_genes_by_t():
    runs = run_simulation_grid({"effect": [0.6]}, ["DLDA"], replicates=1, seed=3, **SMALL)
    seed = int(np.random.SeedSequence(3).generate_state(1)[0])
    study = simulate_study(n_genes=150, n_true_genes=8, n_samples=60, effect=0.6, seed=seed)
    t = stats.ttest_ind(study.X[study.y == 1], study.X[study.y == 0]).statistic
    top = study.X.columns[np.argsort(-np.abs(t))[:8]]
    assert 0 < runs.loc[0, "recall"] == top.isin(study.true_genes).mean() < 1


def test_intervals_count_replicates_and_differences_are_paired():
    runs = run_simulation_grid({"effect": [0.4, 0.7]}, ["1NN", "DLDA"], replicates=5, **SMALL)
    aucs = runs.pivot_table("test_auc", "replicate", "method")
    for versus, values in {None: aucs["1NN"], "DLDA": aucs["1NN"] - aucs["DLDA"]}.items():
        row = summarize_runs(runs, versus=versus).iloc[0]
        expected = stats.ttest_1samp(values, 0).confidence_interval()
        assert row[["test_auc_low", "test_auc_high"]].tolist() == pytest.approx(list(expected))


def test_any_setting_can_vary_and_results_repeat():
    grid = {"network": ["scale_free", "modular"], "false_edges": [0, 0.2]}
    first, second = (run_simulation_grid(grid, ["lasso"], replicates=1, **SMALL) for _ in range(2))
    assert list(first.columns) == [*grid, "replicate", "method", *METRICS]
    assert len(first) == 4
    pd.testing.assert_frame_equal(first.iloc[:, :-1], second.iloc[:, :-1])


def test_bad_settings_are_named():
    with pytest.raises(InputError, match="Did you mean 'genepen'"):
        run_simulation_grid({"effect": [1]}, ["genpen"])
    with pytest.raises(InputError, match="one value of each"):
        run_simulation_grid({"effect": []})
