from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from genepen_lib import load_cohort
from genepen_lib.cli.predict import predict
from genepen_lib.data.loading import load_study
from genepen_lib.data.new_samples import load_samples
from genepen_lib.data.simulate.studies import demo_study
from genepen_lib.data.study import Study
from genepen_lib.errors import InputError
from genepen_lib.models.modules.baselines import DiagonalLDA
from genepen_lib.models.saved.saving import as_saved_model
from genepen_lib.report.params.checking import Checker
from genepen_lib.report.params.schema import study_schema
from genepen_lib.report.params.yaml_text import Unquoted

RNG = np.random.default_rng(0)
RATES = RNG.lognormal(4, 1.5, (1000, 1)) * RNG.lognormal(0, 0.3, (1000, 24))
COUNTS = pd.DataFrame(RNG.poisson(RATES)).add_prefix("S").add_prefix("G", axis=0)
LABELS = pd.Series(np.arange(24) % 2, COUNTS.columns)
FEW_READS = COUNTS.assign(S3=RNG.multinomial(30, RATES[:, 3] / RATES[:, 3].sum()))
LOGS = np.log2(COUNTS + 1)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (FEW_READS, "only 30 reads"),
        (FEW_READS / FEW_READS.sum() * 1e6, "only .. genes above its lowest value"),
        (np.log2((FEW_READS + 0.5) / FEW_READS.sum()), "only .. genes above its lowest value"),
        (LOGS.assign(S3=0), "the value 0 for every gene"),
        (LOGS[:8].assign(S3=0), "the value 0 for every gene"),
        (LOGS.assign(S3=7.5), "the value 7.5 for every gene"),
        (LOGS.assign(S3=LOGS["S3"][:20]), "values for only 20 of 1,000 genes"),
        (LOGS.assign(S3=np.nan), "no values"),
    ],
)
def test_a_failed_sample_is_refused_until_it_is_excluded(matrix, cause):
    with pytest.raises(InputError, match=rf"'S3' has {cause}.*`exclude`: \['S3'\]"):
        load_study(matrix, LABELS)
    with pytest.raises(InputError, match="'S3' has"):
        Study(matrix.T, LABELS)
    study = load_study(matrix, LABELS, exclude=["S3"], normalize="quantile")
    without = load_study(matrix.drop(columns="S3"), LABELS.drop("S3"), normalize="quantile")
    assert study.X.equals(without.X) and study.preprocessing == without.preprocessing
    assert "(`exclude`): 'S3'" in study.notes[0]
    cohort = load_cohort(study.preprocessing, expression=matrix, samples=LABELS, exclude="S3")
    np.testing.assert_allclose(cohort.X, study.X)


def test_names_to_exclude():
    names = ["007", "7", "1.10", *map(str, range(11, 32))]
    matrix, labels = LOGS.set_axis(names, axis=1), LABELS.set_axis(names)
    written = [Unquoted(name) for name in ("007", "1.10", "12")]
    exclude = Checker(None).value(written, study_schema()["exclude"].annotation, "exclude")
    study = load_study(matrix, labels, exclude=[*exclude, 13])
    assert set(names) - set(study.y.index) == {"007", "1.10", "12", "13"}
    with pytest.raises(InputError, match=r"'S33', which is no sample.*Did you mean 'S3'"):
        load_study(LOGS, LABELS, exclude=["S33"])


def test_outliers_are_named():
    study = demo_study()
    assert study.outliers == {}
    X = study.X.copy()
    X.iloc[0] += 3
    X.iloc[1] = RNG.permutation(X.iloc[1])
    X.iloc[2] += RNG.normal(0, 2, X.shape[1])
    assert set(replace(study, X=X).outliers) == set(X.index[:3])


@pytest.mark.parametrize("failed", [FEW_READS, COUNTS.assign(S3=0), COUNTS.assign(S3=np.nan)])
def test_a_failed_new_sample_gets_no_score_and_costs_no_other(failed, write, tmp_path):
    study = load_study(COUNTS, LABELS)
    as_saved_model(DiagonalLDA(20).fit(study.X, study.y), study).save(tmp_path / "model.json")

    def scored(matrix, name):
        paths = tmp_path / "model.json", write("new.tsv", matrix), "-o", tmp_path / name
        result = CliRunner().invoke(predict, [*map(str, paths)], catch_exceptions=False)
        return pd.read_csv(tmp_path / name, index_col=0)["probability"], result.output

    (found, said), (sound, _) = scored(failed, "a.csv"), scored(COUNTS, "b.csv")
    assert "not scored: 'S3' has" in said and np.isnan(found["S3"])
    assert found.drop("S3").notna().all() and found.drop("S3").equals(sound.drop("S3"))
    assert load_samples(failed[["S2", "S3"]], study.preprocessing).X.loc["S3"].isna().all()
    with pytest.raises(InputError, match=r"'S3' has|no numbers"):
        load_samples(failed[["S3"]], study.preprocessing)
