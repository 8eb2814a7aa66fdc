import pandas as pd
import pytest

import genepen_lib as gp


def test_a_fitted_model_and_its_saved_file_validate_alike(workspace):
    result = workspace.run("data: simulated\nvalidation: {}\n")
    assert result.exit_code == 0, result.output
    tables = workspace.out / "validation" / "tables"
    fitted = pd.read_csv(tables / "summary.csv").iloc[0]
    assert (fitted["method"], fitted["restandardized"]) == ("GenePEN", False)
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
