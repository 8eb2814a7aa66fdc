import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from genepen_lib.data.study import Study
from genepen_lib.models.modules.classifiers import ModuleLDA
from genepen_lib.plot import modules as plots
from genepen_lib.studies.module_description import describe_modules
from genepen_lib.studies.modules import compare_module_classifiers
from tests.reference.make_modules import generate


@pytest.fixture(scope="module")
def results():
    X, y = generate(30, 12)
    X[0, :3] = np.nan
    names = [rf"$\bad{number}$" for number in range(12)]  # Not valid as a formula.
    study = Study(pd.DataFrame(X, columns=names), pd.Series(y), case=r"$\case$")
    comparison = compare_module_classifiers(study, [2, 3], folds=2, repeats=1)
    model = ModuleLDA(3).fit(study.X, y)
    yield study, comparison, describe_modules(study, model, comparison.fold_modules["t"])
    plt.close("all")


def test_each_panel_draws_its_own_errors(results):
    _, comparison, _ = results
    figure = plots.error_rates_figure(comparison)
    for ax, statistic in zip(figure.axes, ["t", "sam"], strict=True):
        drawn = {line.get_label(): list(line.get_ydata()) for line in ax.lines[:-1]}
        assert drawn == comparison.table(statistic).to_dict("list")


def test_heat_map_puts_controls_first_and_names_stay_text(results):
    study, _, modules = results
    ax = plots.module_heat_map(modules, study)
    first_row = ax.images[0].get_array()[0].filled(np.nan)
    controls = modules.expression.loc[study.y == 0, modules.summary["seed"][0]]
    np.testing.assert_allclose(np.sort(first_row[: len(controls)]), np.sort(controls))
    others = plots.module_graph_figure(modules, "t"), plots.overlap_and_recurrence_figure(modules)
    for figure in (ax.figure, *others):
        figure.draw_without_rendering()


def test_only_the_largest_modules_are_cut():
    members = pd.DataFrame({"module": np.repeat(["a", "b", "c"], [500, 10, 200])})
    assert plots.shown_members(members).groupby("module").size().tolist() == [40, 10, 40]
