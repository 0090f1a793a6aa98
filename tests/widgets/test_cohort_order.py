"""The order and the names of cohorts on screen, and the menu of where the threshold is chosen."""

from contextlib import closing

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.plots.style import color_of
from rocwidgets.plots.views import VIEWS
from rocwidgets.tables.cohort_table import cohort_table
from rocwidgets.tables.series import classifier_table
from tests.cohorts.sites import HOSPITALS


def graded(names):
    """The first cohort has no positives, and the scores get better from each to the next."""
    place = np.repeat(np.arange(len(names)), 60)
    truth = (np.arange(len(place)) % 2 == 0) & (place > 0)
    scores = np.tile(np.linspace(0, 1, 60), len(names)) + truth * 0.8 * place / len(names)
    return rw.Results(truth, {"a": scores, "b": -scores}).by(np.array(names)[place])


def names_down(ticks):
    return [name for _, name in reversed(ticks)]


@pytest.mark.parametrize(
    ("traits", "order"),
    [({}, "zyxw"), ({"active": "b"}, "xyzw"), ({"sort_by_value": False}, "wxyz")],
)
def test_the_table_its_buttons_and_the_forest_plot_share_an_order(traits, order):
    analysis = rw.Analysis(graded(list("wxyz")), cohort="x")
    with closing(rw.CohortTable(analysis)) as part:
        analysis.update(**traits)
        assert (part.choice.index, analysis.cohort) == (order.index("x"), "x")
        scene = scene_of(analysis)
        assert [series.name for series in cohort_table(scene).rows] == list(order)
        plot = VIEWS["cohorts"](analysis)
        assert names_down(plot.y.ticks) == list(order)
        dots = plot.layers["estimates"]
        for auc, height, color in zip(dots.x, dots.y, dots.colors, strict=True):
            series = scene.series[order[-height]]
            assert (auc, color) == (series.curve.auc, color_of(series))
            assert plot.pick((auc, height), None) == {"cohort": series.cohort}
        analysis.threshold = 0.9
        for row, cohort in enumerate(order):
            part.choice.index = row
            assert analysis.cohort == cohort
    assert analysis.summary().cohort.tolist() == list("wxyz")


def test_a_class_that_a_cohort_lacks_goes_last_and_is_not_in_the_mean():
    labels = np.array([1, 2, 3] * 20 + [0, 1, 2, 3] * 15)
    scores = np.random.default_rng(0).normal(size=(120, 4)) + np.eye(4)[labels] * [1, 5, 0, 1.5]
    cohorts = rw.Results(labels, scores, classes=range(4)).by(["x"] * 60 + ["y"] * 60)
    analysis = rw.Analysis(cohorts, target=1)
    plot = VIEWS["classes"](analysis)
    assert names_down(plot.y.ticks) == ["2", "3", "1", "0"]
    areas = cohorts["x"].class_auc()
    mean = (areas[1] + areas[2] + areas[3]) / 3
    assert (None, f"mean AUC of 3 of 4 classes: {mean:.3f}") in plot.key
    analysis.sort_by_value = False
    assert names_down(VIEWS["classes"](analysis).y.ticks) == ["0", "1", "2", "3"]


def test_a_saved_forest_plot_has_every_whole_name():
    [axes] = rw.plot(rw.Analysis(graded(HOSPITALS)), "cohorts").axes
    assert sorted(label.get_text() for label in axes.get_yticklabels()) == sorted(HOSPITALS)


@pytest.mark.parametrize("cohort", ["site0", "site37", "site38"])
def test_the_selected_one_of_very_many_cohorts_is_named(cohort):
    analysis = rw.Analysis(graded([f"site{n}" for n in range(70)]), cohort=cohort)
    assert cohort in names_down(VIEWS["cohorts"](analysis).y.ticks)


def test_picking_where_the_threshold_is_chosen_returns_to_the_rule():
    analysis = rw.Analysis(graded(list("wxyz")), tune_on="x", rule="max_fpr", limit=0.2)
    by_rule = analysis.operating_point.threshold
    with closing(rw.CohortControls(analysis)) as part:
        analysis.threshold = 0.3
        assert (part.tune_on.label, part.tune_on.disabled) == ("(by hand)", False)
        part.tune_on.label = "w"
        assert "no positives" in part.error
        assert (analysis.threshold, part.tune_on.label) == (0.3, "(by hand)")
        part.tune_on.label = "x"
        assert (analysis.threshold, analysis.operating_point.threshold) == (None, by_rule)
        assert [label for label, _ in part.tune_on.options] == ["All rows", *"wxyz"]
        assert (part.tune_on.label, part.error) == ("x", None)


def test_classifiers_in_a_cohort_of_one_class_keep_their_rates_and_name_the_pooled_curves():
    truth = np.arange(8) < 4
    scores = {"a": [8, 7, 6, 2, 5, 4, 3, 1], "b": [9, 8, 1, 2, 7, 6, 5, 4]}
    cohorts = rw.Results(truth, scores).by(np.where(truth, "cases", "controls"))
    scene = scene_of(rw.Analysis(cohorts, across="classifiers", cohort="cases"))
    rows = {series.name: row for series, row in classifier_table(scene).rows.items()}
    pooled = classifier_table(scene_of(rw.Analysis(cohorts.pooled)))
    assert {name: (row["threshold"].value, row["tpr"].value) for name, row in rows.items()} == {
        "a": (6, 0.75),
        "b": (8, 0.5),
    }
    for series, row in pooled.rows.items():
        assert rows[series.name]["name"].swatch == row["name"].swatch
