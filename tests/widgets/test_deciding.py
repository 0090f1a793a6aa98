"""The controls and read-outs for rules, limits, zones and points from elsewhere."""

import json
from contextlib import closing

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.analysis import jobs, scene_of
from rocwidgets.plots.views import VIEWS
from rocwidgets.tables import advice, outcome
from rocwidgets.tables.cohort_table import cohort_table
from rocwidgets.tables.quoted import quoted_table
from rocwidgets.tables.zones import zones_table
from tests.plots.measuring import texts_of
from tests.studies import study
from tests.widgets.screen import errors_of, is_hidden, text_of


@pytest.fixture
def explorer():
    with closing(rw.explore(study())) as explorer:
        yield explorer
        assert not errors_of(explorer)


def test_the_tick_box_makes_a_limit_sure_and_other_rules_ignore_it(explorer):
    control, results = explorer.parts["threshold"], explorer.results
    assert is_hidden(control.sure, control)
    explorer.update(rule="max_fpr", limit=0.2)
    control.sure.value = True
    sure = {"rule": "max_fpr", "limit": 0.2, "confidence": 0.95}
    assert explorer.operating_point == results.choose(classifier="good", **sure)
    assert explorer.held_out() == results.held_out("good", **sure)
    assert explorer.summary()["confidence"].tolist() == [0.95, 0.95]
    assert explorer.winners == ("good",)
    explorer.limit = 0.001
    assert "3,688" in text_of(explorer.parts["matrix"])
    explorer.rule = "youden"
    assert explorer.operating_point == results.choose("youden", "good")


def test_beta_is_typed_beside_the_f_score(explorer):
    explorer.update(rule="f1", threshold=0.0)
    explorer.parts["threshold"].beta.value = "3"
    assert explorer.operating_point == explorer.results.choose("f1", "good", beta=3)
    assert f"{explorer.held_out().f_beta(3):.3f}" in text_of(explorer.parts["matrix"])


@pytest.mark.parametrize(
    ("typed", "limit"), [("20", 20), ("1,000", 1000), ("5%", 0.05), ("0.5", 0.1), ("100%", 0.1)]
)
def test_rows_to_flag_are_a_count_or_a_per_cent(typed, limit):
    with closing(rw.ThresholdControl(rw.Analysis(study(), rule="max_flagged"))) as control:
        control.limit.value = typed
        assert (control.analysis.limit, bool(control.error)) == (limit, limit == 0.1)


def test_a_hand_set_threshold_is_held_against_the_limit():
    y = np.repeat([0, 1], [20_000, 100])
    results = rw.Results(y, np.append(np.arange(20_000), np.arange(19_850, 19_950) + 0.5))
    with closing(rw.explore(results, rule="max_fpr", limit=0.005)) as explorer:
        control = explorer.parts["threshold"]
        for alarms, text, kept in ((100, "0.50%", True), (101, "0.51%", False)):
            explorer.threshold = 20_000 - alarms
            assert outcome.rate_table(scene_of(explorer)).rows["fpr"]["value"].text == text
            assert scene_of(explorer).decision().limit_standing()[1] == kept
            assert (control.limit.value, is_hidden(control.limit, control)) == ("0.5%", False)
        explorer.update(confidence=0.95, threshold=19_900)
        assert not scene_of(explorer).decision().limit_standing()[1]
        for count, kept in ((150, True), (149, False)):
            explorer.update(rule="max_flagged", limit=count, threshold=19_900)
            assert scene_of(explorer).decision().limit_standing()[1] == kept


@pytest.mark.parametrize(("target", "cost"), [(1, "fn_cost"), (0, "fp_cost")])
def test_the_cost_that_is_suggested_ends_a_trivial_choice(target, cost):
    y = np.zeros(1_000, dtype=int)
    y[[500, 980]] = 1
    analysis = rw.Analysis(rw.Results(y, np.arange(1_000)), target=target)
    assert analysis.operating_point.in_words
    assert " 20 " in advice.trivial_words(scene_of(analysis))
    setattr(analysis, cost, 20)
    assert analysis.operating_point.in_words is advice.trivial_words(scene_of(analysis)) is None


def ratios_table(explorer):
    answers = jobs.request_answers(explorer, [jobs.QUOTED_INTERVALS], wait=True)
    return quoted_table(scene_of(explorer), answers)


def test_the_measures_panel_has_the_ratios_of_the_summary(explorer):
    explorer.update(panel="measures", threshold=1.0)
    shown, saved = ratios_table(explorer).to_frame(), explorer.summary()[:1]
    for column in ("lr_positive", "lr_negative_low", "odds_ratio_high", "mcc"):
        assert shown[column].tolist() == saved[column].tolist()


def test_the_zones_panel_shades_what_python_gives(explorer):
    assert "zone" not in VIEWS["roc"](explorer).layers
    explorer.panel = "zones"
    explorer.parts["zones"].boxes["zone_specificity"].value = "98"
    zones = explorer.results.zones("good", min_tpr=0.95, min_specificity=0.98)
    ends = zones.rule_in, zones.rule_out
    assert zones_table(scene_of(explorer)).rows["undecided"]["share"].value == zones.undecided > 0
    box, band = (VIEWS[view](explorer).layers["zone"] for view in ("roc", "scores"))
    assert sorted(set(box.x)) == pytest.approx([end.fpr for end in ends])
    assert sorted(set(box.y)) == pytest.approx([end.tpr for end in ends])
    # The scores are tenths, and the band ends between their bars.
    assert sorted(set(band.x)) == pytest.approx(sorted(end.threshold - 0.05 for end in ends))
    explorer.update(zone_tpr=0.5, zone_specificity=0.5)
    assert "One cut-off" in text_of(explorer.parts["zones"])
    assert "zone" not in VIEWS["roc"](explorer).layers
    explorer.panel = "save"
    assert explorer.show_zones
    explorer.panel = "zones"
    explorer.panel = None
    assert not explorer.show_zones


def test_marked_points_are_plain_values_that_stay_with_their_target(explorer):
    explorer.marked_points = {"<b>$A$": {"fnr": np.float32(0.25), "specificity": 0.9}}
    explorer.panel = "show"
    form = explorer.parts["show"].marking
    form.name.value, form.boxes["sensitivity"].value, form.boxes["specificity"].value = (
        "B",
        "100",
        "50",
    )
    form.mark.click()
    roc, det = VIEWS["roc"](explorer), VIEWS["det"](explorer)
    assert texts_of(roc, "marked") == ["<b>$A$", "B"]
    np.testing.assert_allclose(
        [roc.layers["marked"].x, roc.layers["marked"].y], [[0.1, 0.5], [0.75, 1]]
    )
    assert texts_of(det, "marked") == ["<b>$A$"]
    assert (None, "off the axes: B") in det.key
    marked = json.loads(json.dumps(explorer.marked_points))
    explorer.target = 0
    assert explorer.marked_points == {}
    explorer.target = 1
    assert explorer.marked_points == marked


@pytest.mark.parametrize(
    "rates", [(0.8, 0.9), {"tpr": 80, "fpr": 0.1}, {"tpr": 0.8, "fnr": 0.2}, {"tpr": 0.8}]
)
def test_a_marked_point_must_name_both_rates(rates):
    with pytest.raises(ValueError, match="marked_points"):
        rw.Analysis(study(), marked_points={"A": rates})


def test_the_binormal_overlay_is_the_fit():
    analysis = rw.Analysis(study(), show_binormal=True)
    line = VIEWS["roc"](analysis, wait=True).layers["binormal/good"]
    assert line.y == pytest.approx(analysis.curve().binormal().tpr_at(line.x), abs=2e-3)
    separated = rw.Analysis(rw.Results([0, 0, 1, 1], [1, 2, 3, 4]), show_binormal=True)
    assert (None, "too little overlap to fit score") in VIEWS["roc"](separated, wait=True).key


def test_zones_are_chosen_where_the_rule_chooses_and_counted_on_the_cohort_on_show():
    tuning = rw.Results([0, 0, 1, 0, 1], [1, 2, 3, 4, 5])
    cohorts = rw.Cohorts({"a": tuning, "b": rw.Results([0, 1, 1, 1], [3, 4, 4, 9])})
    analysis = rw.Analysis(cohorts, cohort="b")
    assert analysis.zones.counts == {"rule out": (0, 0), "undecided": (2, 1), "rule in": (1, 0)}


def test_a_cohort_without_targets_has_no_grey_zone_to_draw_and_no_ratios():
    cohorts = rw.Results([0, 1, 0, 1, 0, 0], [1, 2, 3, 4, 2, 3]).by([*"aaaabb"])
    with closing(rw.explore(cohorts, cohort="b", show_zones=True, panel="measures")) as explorer:
        assert "zone" not in VIEWS["roc"](explorer).layers
        assert ratios_table(explorer).rows[None]["lr_positive"].aside == ""
        assert cohorts.summary(threshold=4).filter(regex="^lr_|^odds").iloc[1].isna().all()
        explorer.panel = "zones"
        assert not errors_of(explorer)


def test_a_cohort_that_just_breaks_the_limit_does_not_seem_to_meet_it():
    def cohort(alarms, negatives):
        return rw.Results([1, 0, 0], [2, 2, 1], counts=[10, alarms, negatives - alarms])

    cohorts = rw.Cohorts({"a": cohort(497, 100_000), "b": cohort(5_046, 1_000_000)})
    table = cohort_table(scene_of(rw.Analysis(cohorts, rule="max_fpr", limit=0.005)))
    assert [row["fpr"].text for row in table.rows.values()] == ["0.497%", "0.505%"]
