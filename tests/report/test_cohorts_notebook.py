from dataclasses import replace

import pandas as pd
import pytest

import genepen_lib as gp
from tests.report.cells import run_cells

FILES = "{{expression: {0}/expression.tsv, samples: {0}/samples.tsv}}".format


@pytest.fixture
def files(workspace):
    cohorts = gp.demo_cohorts()
    cohorts["later"] = gp.demo_study(cohort=7)
    for name, study in cohorts.items():
        (workspace.folder / name).mkdir()
        study.X.T.to_csv(f"{name}/expression.tsv", sep="\t")
        study.y.map({1: "tumor", 0: "normal"}).to_csv(f"{name}/samples.tsv", sep="\t")
    return workspace


def test_a_draft_of_several_cohorts_runs_verifies_and_predicts(files):
    sources = [f"--from={name}/expression.tsv" for name in ("array", "sequencing", "two_colour")]
    assert files.command("init", "study", *sources).exit_code == 0
    result = files.command("run", "study/params.yaml", "--only", "cohorts")
    assert result.exit_code == 0, result.output
    assert files.record()["notebooks"]["cohorts"]["findings"][0].startswith("The signature held")
    table = pd.read_csv(files.out / "cohorts/tables/left_out.csv")
    assert table["cohort"].tolist() == ["array", "sequencing", "two_colour"]
    assert files.command("verify", files.out).exit_code == 0

    later = gp.demo_study(cohort=7)
    (2**later.X.T).to_csv("linear.csv")
    files.command("predict", files.out / "signature/model.json", "linear.csv", "-o", "scores.csv")
    assert pd.read_csv("scores.csv", index_col=0)["score"].corr(later.y) > 0.6


@pytest.mark.parametrize("form", ["{{cohorts: {{{}}}, case: tumor}}", "{{{}}}"])
def test_validation_takes_several_cohorts(files, form):
    sections = (f"{name}: {FILES(name)[:-1]}, case: tumor}}" for name in ("two_colour", "later"))
    data = f"{{case: tumor, cohorts: {{a: {FILES('array')}, b: {FILES('sequencing')}}}}}"
    result = files.run(f"data: {data}\nvalidation: {{cohort: {form.format(', '.join(sections))}}}")
    assert result.exit_code == 0, result.output
    summary = pd.read_csv(files.out / "validation/tables/summary.csv")
    assert summary["cohort"].tolist() == ["two_colour", "later"]
    assert (summary["auc_low"] > 0.5).all() and (summary["n_missing_genes"] == 0).all()
    assert "held in 2 further cohorts" in files.record()["notebooks"]["validation"]["findings"][1]


def test_the_findings_say_where_it_did_not_hold(tmp_path):
    cohorts = {f"c{number}": gp.demo_study(cohort=number) for number in range(5)}
    cohorts["c4"] = replace(cohorts["c4"], y=1 - cohorts["c4"].y)
    sections = {name: {"expression": it.X, "samples": it.y} for name, it in cohorts.items()}
    _, findings = run_cells("cohorts", tmp_path, data={"cohorts": sections}, workers=1)
    assert "wrong way round, in c4" in findings and "differ by more than chance" in findings


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("{cohorts: {a: {case: x}}}", "data.cohorts.a.expression must be given"),
        ("{cohorts: {a: {expresion: x}}}", "'data.cohorts.a.expresion'. Did you mean"),
        ("{expression: [a.tsv, b.tsv]}", "list each under `cohorts`"),
    ],
)
def test_a_mistake_is_named_before_the_run(workspace, data, message):
    assert message in workspace.run(f"data: {data}\ncohorts: {{}}").stderr
