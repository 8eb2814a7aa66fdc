from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genepen_lib.data.simulate.studies import simulate_study
from genepen_lib.report.page.report import Report
from genepen_lib.stats.overview import Overview


@pytest.fixture
def study():
    return simulate_study(n_samples=30, n_genes=100, n_true_genes=5, case_share=0.4)


def shown(study, folder):
    blocks = []
    report = Report(folder, workers=1)
    report.html = blocks.append
    report.describe(Overview(study))
    return "\n".join(blocks)


def test_says_what_was_kept_and_lost(study, tmp_path):
    X = study.X.copy()
    X.iloc[0, :3] = np.nan
    counts = {"samples_read": 33, "rows_read": 140}
    counts |= {"network_genes": 900, "network_edges": 5000, "shared_genes": 100}
    identifiers = pd.DataFrame(
        {"source": "matrix", "identifier": ["A", "B"], "status": "ambiguous", "detail": ""}
    )
    study = replace(study, X=X, counts=counts, identifiers=identifiers, notes=("<i> (`scale`).",))
    page = shown(replace(study, batch=pd.Series([1, 2, None] * 10, X.index)), tmp_path)
    for fact in (
        "30 of 33 read: 12 cases, 18 controls",
        "&lt;i&gt; (<code>scale</code>).",
        "100, from 140 rows",
        "3 (0.1%), in 3 genes and 1 samples",
        f"{study.network.n_edges} of its 5,000 edges",
        "matrix (ambiguous: 2)",
    ):
        assert fact in page
    assert (tmp_path / "figures" / "data_pca.svg").exists()
    assert "gp-notice" not in page


def test_warns_of_a_confounded_batch_and_keeps_text_as_text(study, tmp_path):
    batch = study.y.map({1: r"<b>$\x$", 0: "_late"}).rename("scan")
    balanced = pd.DataFrame({"sex": study.y.groupby(study.y).cumcount() % 2})
    page = shown(replace(study, batch=batch, covariates=balanced), tmp_path)
    assert page.count("is confounded") == 1
    assert "holds 12 of 12 case and 0 of 18 control" in page
    assert "<b>" not in page
    assert "_late" in (tmp_path / "figures" / "data_pca.svg").read_text()


def test_warns_of_a_confounded_numeric_covariate(study, tmp_path):
    age = pd.DataFrame({"age": 50 + 20 * study.y + np.arange(30)}).mask(lambda a: a == 50)
    assert "median" in shown(replace(study, covariates=age), tmp_path).split("is confounded")[1]


def test_a_balanced_batch_is_adjusted_for_and_not_called_harmless(study, tmp_path):
    page = shown(replace(study, batch=study.y.groupby(study.y).cumcount() % 2), tmp_path)
    assert "are adjusted for it" in page and "may be large either way" in page
    assert "confounded" not in page


def test_copies_and_outliers_end_the_findings(study, tmp_path):
    X = study.X.copy()
    first, second = X.index[study.y == 1][:2]
    far = X.index[study.y == 0][0]
    X.loc[second], X.loc[far] = X.loc[first], 5 * X.loc[far]
    report = Report(tmp_path, workers=1)
    for name in ("data", "cohort"):
        report.describe(Overview(replace(study, X=X)), name)
    copies, outliers, *of_cohort = report.data_findings
    assert f"'{first}' = '{second}'" in copies and f"'{far}'" in outliers
    assert of_cohort == [f"In the cohort: {copies}", f"In the cohort: {outliers}"]
    assert pd.read_csv(tmp_path / "tables" / "data_samples.csv")["sample"].tolist() == [far, second]
