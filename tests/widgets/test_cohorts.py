"""One threshold, chosen in one place, and what every cohort makes of it."""

from contextlib import closing

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.analysis.runner import Runner
from rocwidgets.core.rules.registry import RULES_OF_RATES
from rocwidgets.plots.views import VIEWS
from rocwidgets.tables.cohort_table import cohort_table
from tests.studies import MARKUP, settings_of, sites, study
from tests.widgets.screen import PANELS, TABS, errors_of, is_hidden, markup_of

COHORTS, LABELS, SCORES, SITE = sites()


def counted(site, threshold, name="good"):
    flagged, positive = SCORES[name][site == SITE] >= threshold, LABELS[site == SITE] == 1
    return (flagged & positive).sum(), (flagged & ~positive).sum()


@pytest.mark.parametrize("tune_on", [None, "town"])
@pytest.mark.parametrize("rule", RULES_OF_RATES)
def test_the_rule_chooses_once_and_every_cohort_is_counted_there(rule, tune_on):
    analysis = rw.Analysis(COHORTS, rule=rule, tune_on=tune_on, cohort=MARKUP)
    tuning = rw.Results(LABELS, SCORES) if tune_on is None else COHORTS[tune_on]
    threshold = tuning.choose(rule, "good").threshold
    for site, point in analysis.cohort_points.items():
        assert (point.threshold, point.tp, point.fp) == (threshold, *counted(site, threshold))
        assert counted(site, float(scene_of(analysis).decision().threshold_words)) == (
            point.tp,
            point.fp,
        )
    assert analysis.operating_point == analysis.cohort_points[MARKUP]
    missed = (SITE == MARKUP) & (LABELS == 1) & (SCORES["good"] < threshold)
    assert analysis.rows("fn").tolist() == np.flatnonzero(missed).tolist()
    for name, point in analysis.rule_points.items():
        assert point.threshold == tuning.choose(rule, name).threshold


def test_a_mapping_opens_on_its_first_cohort_and_by_on_all_rows():
    analysis = rw.Analysis(rw.Cohorts({"development": study(), "external": study(seed=1)}))
    assert (analysis.tune_on, analysis.cohort) == ("development", "development")
    analysis.results = COHORTS
    assert (analysis.tune_on, analysis.cohort) == (None, next(iter(COHORTS)))
    analysis.results = study()
    assert (analysis.tune_on, analysis.cohort, analysis.cohort_points) == (None, None, {})


@pytest.mark.parametrize("change", [{"tune_on": "well"}, {"tune_on": "moon"}, {"cohort": None}])
def test_a_cohort_that_cannot_serve_is_refused(change):
    analysis = rw.Analysis(COHORTS)
    before = settings_of(analysis)
    with pytest.raises(ValueError, match="cohort"):
        analysis.update(fn_cost=3, **change)
    assert settings_of(analysis) == before


def test_the_table_and_the_saved_one_give_each_cohort_at_the_threshold():
    analysis = rw.Analysis(COHORTS, tune_on="town")
    table, saved = cohort_table(scene_of(analysis)), analysis.summary().set_index("cohort")
    for series, row in table.rows.items():
        point, rows = analysis.cohort_points[series.cohort], series.cohort == SITE
        assert (row["rows"].value, row["prevalence"].value) == (rows.sum(), LABELS[rows].mean())
        assert row["fpr"].value == point.fpr
        assert (
            bool(row["name"].badge)
            == (series.cohort == "town")
            == saved.chose_threshold[series.cohort]
        )
        assert (saved.tp[series.cohort], saved.fp[series.cohort]) == (point.tp, point.fp)
    well = table.rows[scene_of(analysis).series["well"]]
    assert np.isnan([well["auc"].value, well["tpr"].value]).all()
    analysis.threshold = 0.5
    assert not any(row["name"].badge for row in cohort_table(scene_of(analysis)).rows.values())


def test_cohorts_differ_by_more_than_colour_and_none_shows_its_own_optimum_unasked():
    analysis = rw.Analysis(COHORTS, tune_on="town", cohort="town")
    plot, other = VIEWS["roc"](analysis), analysis.cohort_points[MARKUP]
    assert len({line.dash for line in plot.legend.values()}) == len(plot.legend) == 2
    assert [*plot.layers["best"].x, *plot.layers["best"].y] == pytest.approx([other.fpr, other.tpr])
    assert not {"own best", "performance line"} & set(plot.layers)
    analysis.show_own_best = True
    own = COHORTS[MARKUP].choose("cost", "good")
    assert VIEWS["roc"](analysis).layers["own best"].y[0] == pytest.approx(own.tpr)


def test_each_cohorts_precision_is_at_its_own_prevalence():
    analysis = rw.Analysis(COHORTS, cohort="town")
    marks, points = VIEWS["pr"](analysis).layers, analysis.cohort_points
    assert marks["best"].y[0] == pytest.approx(points[MARKUP].precision)
    assert marks["operating point"].y[0] == pytest.approx(points["town"].precision)


@pytest.mark.parametrize("measure", ["tpr", "fpr", "precision"])
def test_the_forest_plot_has_each_cohorts_interval(measure):
    analysis = rw.Analysis(COHORTS, threshold=-0.2, cohort_measure=measure, sort_by_value=False)
    plot = VIEWS["cohorts"](analysis)
    bars = plot.layers["intervals"]
    for row, (site, point) in enumerate(analysis.cohort_points.items()):
        found = getattr(COHORTS[site].rate_intervals(point), measure)
        drawn = bars.x[bars.y == -row].tolist()
        assert drawn == ([] if np.isnan(found.estimate) else [found.low, found.high])
        assert plot.pick((0, -row), None) == {"cohort": site}


@pytest.mark.parametrize("cohort", COHORTS)
@pytest.mark.parametrize("across", ["cohorts", "classifiers"])
def test_every_tab_and_panel_works_in_every_cohort(cohort, across):
    flags = {name: True for name in rw.Analysis.class_trait_names() if name.startswith("show_")}
    traits = flags | {"show_bootstrap": False, "runner": Runner(threads=False)}
    with closing(rw.Explorer(COHORTS, cohort=cohort, across=across, **traits)) as explorer:
        for change in [
            *({"view": it} for it in TABS),
            *({"panel": it} for it in PANELS),
            {"averaging": "vertical", "view": "det"},
            {"selected": ()},
        ]:
            explorer.update(**change)
            assert not errors_of(explorer), change
        assert MARKUP not in markup_of(explorer)


def test_a_figure_names_each_cohort_and_takes_no_second_plot():
    figure = rw.plot(rw.Analysis(COHORTS, tune_on="town"), ["roc", "cohorts"])
    legend = " ".join(text.get_text() for text in figure.axes[0].get_legend().get_texts())
    assert "town (chose the threshold)" in legend
    with pytest.raises(ValueError, match=r"rw\.Cohorts"):
        rw.plot(study(), "roc", ax=figure.axes[0])


def test_without_cohorts_nothing_of_them_shows_and_at_most_five_tabs_do():
    with closing(rw.explore(study())) as explorer:
        assert "cohort_table" not in explorer.parts
        explorer.update(results=COHORTS, view="cost")
        dashboard = explorer.children[0]
        assert (len(dashboard._tabs.options), dashboard._more.value) == (4, "cost")
        explorer.results = study()
        for name in ("cohort_table", "cohort_controls"):
            assert is_hidden(explorer.parts[name], explorer)


@pytest.mark.parametrize("threshold", [None, 0.5])
def test_new_results_may_leave_the_choosing_cohort_without_a_curve(threshold):
    before = study().by(np.where(np.arange(120) < 70, "town", "well"))
    with closing(rw.explore(before, tune_on="well", threshold=threshold)) as explorer:
        explorer.results = COHORTS
        slider = explorer.parts["threshold"].slider
        for view, panel in zip(TABS, PANELS * 2, strict=False):
            explorer.update(view=view, panel=panel)
            explorer.runner.wait()
            assert not errors_of(explorer)
        assert slider.disabled
        explorer.tune_on = "town"
        assert not slider.disabled
