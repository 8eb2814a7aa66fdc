from dataclasses import replace

import numpy as np
import pandas as pd

from genepen_lib.data.study import Study
from genepen_lib.models.modules.classifiers import ModuleLDA
from genepen_lib.report.narratives import modules as narrative
from genepen_lib.studies.module_description import describe_modules
from genepen_lib.studies.modules import compare_module_classifiers


def run(shift):
    """Gene 1 has no signal but shares gene 0's noise, which only a module can exploit."""
    random = np.random.default_rng(0)
    y = np.arange(200) % 2
    X = 0.1 * random.normal(size=(200, 2)) + random.normal(size=(200, 1))
    X[:, 0] += shift * y
    study = Study(pd.DataFrame(X), pd.Series(y))
    comparison = compare_module_classifiers(study, [1], ["t"], folds=3, repeats=1)
    modules = describe_modules(study, ModuleLDA(1).fit(study.X, y), comparison.fold_modules["t"])
    return study, comparison, narrative.findings(study, comparison, modules)


def test_a_real_advantage_is_stated():
    _, comparison, findings = run(shift=1.0)
    assert comparison.beats_guessing and comparison.against_mlda["DLDA"] == "more"
    assert "misclassified 0.0%" in findings[0] and "would misclassify 50.0%" in findings[0]
    assert findings[1].startswith("More errors than MLDA") and "DLDA" in findings[1]
    assert "1 module of 2 genes" in findings[2]
    table = narrative.errors_with_intervals(comparison, "t")
    assert table["MLDA"].to_dict() == {"1": "0.000 (0.00–0.04)", "Mean": "0.000 (0.00–0.04)"}


def test_noise_is_not_called_a_result():
    study, comparison, findings = run(shift=0.0)
    assert not comparison.beats_guessing and set(comparison.against_mlda.values()) == {"unclear"}
    assert "not clearly better than guessing" in findings[0]
    assert [*narrative.notices(study, comparison, folds=3)] == []
    fewer, ignored = [*narrative.notices(replace(study, covariates=study.X), comparison, folds=10)]
    assert "only 3 of the 10 folds" in fewer and "covariates" in ignored


def test_a_study_too_small_for_the_tree_says_so():
    study = Study(
        pd.DataFrame(np.random.default_rng(0).normal(size=(24, 5))), pd.Series([0, 1] * 12)
    )
    small, large = (compare_module_classifiers(study, [2], ["t"], folds, 1) for folds in (2, 12))
    assert small.table()["Tree"].tolist() == [0.5]
    assert "only guesses" in next(narrative.notices(study, small, 2))
    assert [*narrative.notices(study, large, 12)] == []
    shown = narrative.readable_summary(small).set_index("Method")
    assert shown.loc["Tree", "Error (95% interval)"].startswith("0.50 (")
    assert shown["Against MLDA"].isna().tolist() == [False] * 6 + [True]
