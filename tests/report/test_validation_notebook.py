import pandas as pd
import pytest

import genepen_lib as gp
from tests.report.cells import run_cells


def test_a_fitted_model_and_its_saved_file_validate_alike(workspace):
    result = workspace.run("data: simulated\nvalidation: {}\n")
    assert result.exit_code == 0, result.output
    tables = workspace.out / "validation" / "tables"
    fitted = pd.read_csv(tables / "summary.csv").iloc[0]
    assert (fitted["method"], fitted["restandardized"]) == ("ConnectedGenePEN", False)
    assert fitted["auc_low"] > 0.5

    (workspace.out / "validation" / "model.json").rename(workspace.folder / "model.json")
    lacking = gp.load_model(workspace.folder / "model.json").genes["importance"].idxmin()
    second = gp.demo_study(cohort=1)
    (1.5 * second.X.drop(columns=lacking).T).to_csv(workspace.folder / "second.csv")
    second.y.to_csv(workspace.folder / "samples.csv")
    result = workspace.run(
        "data: {expression: second.csv, samples: samples.csv, case: 1}\n"
        "validation: {model: model.json}\n"
    )
    assert result.exit_code == 0, result.output
    saved = pd.read_csv(tables / "summary.csv").iloc[0]
    assert saved["restandardized"]
    assert saved["auc"] == pytest.approx(fitted["auc"], abs=0.03)
    assert pd.read_csv(tables / "missing_genes.csv")["gene"].tolist() == [lacking]


def test_any_linear_method_is_validated_and_others_are_refused(tmp_path):
    names, _ = run_cells("validation", tmp_path, method="SVM")
    assert names["validation"].verdict == "confirmed"
    with pytest.raises(gp.InputError, match="linear"):
        run_cells("validation", tmp_path, method="1nn")


def test_real_data_need_a_second_cohort(tmp_path):
    study = gp.simulate_study(n_samples=10, n_genes=60)
    data = {"expression": study.X, "samples": study.y.to_frame(), "case": "1"}
    with pytest.raises(gp.InputError, match="Name the second cohort"):
        run_cells("validation", tmp_path, data=data)
