import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import genepen_lib as gp
from genepen_lib.cli.main import main


def run(*arguments):
    return CliRunner().invoke(main, ["predict", *map(str, arguments)], catch_exceptions=False)


def printed(result):
    assert result.exit_code == 0, result.output
    return pd.read_csv(io.StringIO(result.stdout), index_col="sample")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model file from linear probe values, those values, and the model's own scores."""
    simulated = gp.demo_study()
    genes = simulated.true_genes.union(simulated.X.columns[:100])
    linear = (2 ** simulated.X[genes]).add_suffix("_at")
    probes = pd.Series(genes, linear.columns, name="symbol")
    study = gp.load_study(linear, simulated.y, case="1", probes=probes)
    model = gp.ModuleLDA(3).fit(study.X, study.y)
    path = tmp_path_factory.mktemp("model") / "model.json"
    gp.save_model(model, study, path, calibrate=False)
    return path, linear, pd.Series(model.decision_function(study.X), study.X.index)


@pytest.mark.parametrize("saved_as", [lambda X: X.T, lambda X: X, lambda X: np.log2(X).T])
def test_one_sample_gets_the_models_score_on_either_scale(trained, saved_as, tmp_path):
    model, linear, scores = trained
    saved_as(linear[:1]).to_csv(tmp_path / "one.csv")
    table = printed(run(model, tmp_path / "one.csv"))
    assert table["score"].to_dict() == pytest.approx(scores[:1].to_dict(), abs=1e-5)


def test_another_scale_is_ranked_anchored_or_refused(trained, tmp_path):
    model, linear, scores = trained
    cohort, one, controls = tmp_path / "cohort.csv", tmp_path / "one.csv", tmp_path / "controls.txt"
    np.log10(linear).T.to_csv(cohort)
    np.log10(linear[:1]).T.to_csv(one)
    controls.write_text("\r\n".join(linear.index[gp.demo_study().y == 0]) + "\r\n\r\n")
    ranked = run(model, cohort)
    assert printed(ranked)["probability"].isna().all()
    assert "--case-share" in ranked.stderr
    for option in (["--case-share", 0.5], ["--controls", controls]):
        assert (printed(run(model, cohort, *option))["score"] > 0).eq(scores > 0).mean() > 0.95
    refused = run(model, one, "-o", tmp_path / "out.csv")
    assert refused.exit_code == 1
    assert "differ from the training data" in refused.stderr
    assert not (tmp_path / "out.csv").exists()


def test_never_overwrites_an_input_and_other_files_only_by_force(trained, tmp_path):
    model, linear, _ = trained
    new, link, output = tmp_path / "new.csv", tmp_path / "link.csv", tmp_path / "out.csv"
    linear[:2].set_axis(["=1+1", "b"]).T.to_csv(new)
    link.hardlink_to(new)
    before = model.read_bytes(), new.read_bytes()
    for target in (model, new, link):
        assert "one of the inputs" in run(model, new, "-o", target, "--force").stderr
    assert (model.read_bytes(), new.read_bytes()) == before
    output.write_text("mine")
    assert run(model, new, "-o", output).exit_code == 1
    assert output.read_text() == "mine"
    assert run(model, new, "-o", output, "--force").exit_code == 0
    assert "'=1+1" in output.read_text()


def test_a_version_1_file_still_prepares_samples_and_covariates(tmp_path):
    model = Path(__file__).parents[1] / "reference" / "model_version_1.json"
    content = json.loads(model.read_text())
    genes = pd.DataFrame(content["genes"]).set_index("name")
    (2 ** genes["case_mean"]).rename("new").to_csv(tmp_path / "new.csv")
    (tmp_path / "samples.csv").write_text("sample,age,sex\nnew,70,F\n")
    expected = content["intercept"] + genes["case_mean"] @ genes["weight"]
    expected += 70 * content["covariates"]["weights"]["age"]
    table = printed(run(model, tmp_path / "new.csv", "--samples", tmp_path / "samples.csv"))
    assert table.loc["new", "score"] == pytest.approx(expected, abs=1e-5)
    assert "age" in run(model, tmp_path / "new.csv").stderr
