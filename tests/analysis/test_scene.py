"""The frozen view of an analysis: when it is made, what it hands on, and what its series are."""

import gc
import weakref
from contextlib import closing
from dataclasses import FrozenInstanceError, fields
from unittest.mock import patch

import pytest

import rocwidgets as rw
from rocwidgets.analysis import Scene, jobs, scene_of
from rocwidgets.analysis.averaging import MERGE
from tests.studies import sites, study, three_classes


@pytest.fixture
def analysis():
    return rw.Analysis(study())


def test_a_scene_has_every_trait_that_a_view_may_read():
    analysis = rw.Analysis(sites()[0], fn_cost=3, threshold=0.5, show_hull=True)
    scene = scene_of(analysis)
    for name in analysis.traits().keys() - {
        "revision",
        "kept_limits",
        "kept_points",
        "kept_priors",
        "averaging",
        # Only the Cases panel reads these.
        "cell",
        "case_order",
        "picked_case",
        "picked_position",
        "preview",
    }:
        assert getattr(scene, name) == getattr(analysis, name), name
    assert scene.averaging.key == analysis.averaging
    no_traits = {field.name for field in fields(Scene)} - analysis.traits().keys()
    assert no_traits == {"true_path", "open_view", "cache"}


def test_a_scene_keeps_to_its_moment_even_if_it_is_read_later(analysis):
    scene = scene_of(analysis)
    expected = rw.Analysis(analysis.results)
    analysis.update(results=three_classes(), fn_cost=30, selected=["weak"], threshold=0.5)
    assert (scene.fn_cost, scene.threshold) == (1, None)
    assert scene.points == expected.points
    assert scene.verdict.best == expected.winners
    with pytest.raises(FrozenInstanceError):
        scene.fn_cost = 30


@pytest.mark.parametrize("change", [{"fn_cost": 5}, {"prior": 0.2}, {"show_hull": True}])
def test_all_parts_share_the_one_scene_of_a_change(change):
    with closing(rw.explore(study(), view="rates")) as explorer:
        with patch.object(Scene, "__init__", autospec=True, side_effect=Scene.__init__) as make:
            explorer.update(**change)
            explorer.runner.wait()
            explorer.panel = "measures"
        assert make.call_count == 1
        assert not any(part.error for part in explorer.parts.values())


def test_a_refused_change_leaves_no_trace_in_the_scene(analysis):
    before = scene_of(analysis)
    with pytest.raises(ValueError, match="threshold"):
        analysis.update(target=0, active="weak", threshold="high")
    after = scene_of(analysis)
    assert (after.target, after.active) == (1, "good")
    assert after.series is before.series
    assert after.decision() is before.decision()


def test_costly_things_outlive_the_changes_that_do_not_touch_them(analysis):
    first = scene_of(analysis)
    hull = first.hull
    other_decision = first.decision("weak")
    for threshold in range(30):
        analysis.threshold = threshold
        assert scene_of(analysis).decision("weak") is other_decision
    analysis.update(active="weak", fn_cost=4)
    assert scene_of(analysis).decision("weak") is not other_decision
    analysis.update(target=0, averaging="vertical")
    assert scene_of(analysis).series is not first.series
    analysis.update(target=1, averaging="merge")
    assert scene_of(analysis).series is first.series
    assert scene_of(analysis).hull is hull


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        ({"show_hull": True}, set()),
        ({"threshold": 0.5}, {"HELD_OUT"}),
        ({"active": "weak"}, {"HELD_OUT", "AVERAGE_PRECISION"}),
        ({"fn_cost": 9}, {"HELD_OUT", "VERDICT", "BOOTSTRAP"}),
        ({"comparison_method": "bootstrap"}, {"COMPARISONS"}),
        ({"selected": ["good"]}, {"VERDICT", "BOOTSTRAP", "BANDS", "COMPARISONS"}),
    ],
)
def test_a_jobs_key_changes_only_with_what_it_reads(analysis, change, redone):
    def keys():
        names = ["HELD_OUT", "AVERAGE_PRECISION", "VERDICT", "BOOTSTRAP", "BANDS", "COMPARISONS"]
        return {name: getattr(jobs, name).inputs(scene_of(analysis)) for name in names}

    before = keys()
    analysis.update(**change)
    assert {name for name, key in keys().items() if key != before[name]} == redone


def test_old_results_are_freed(analysis):
    old_source = weakref.ref(scene_of(analysis).source)
    analysis.results = study(seed=1)
    gc.collect()
    assert old_source() is None


def test_a_series_can_stand_for_a_target():
    results = three_classes()
    by_target = scene_of(rw.Analysis(results, active="weak")).series_for_each("target", MERGE)
    assert [series.key for series in by_target.values()] == list(results.targets)
    for place, series in enumerate(by_target.values()):
        assert (series.name, series.place, series.stands_for) == (series.key, place, "target")
        assert series.curve.auc == results.curve("weak", series.key).auc


def test_targets_that_are_written_alike_each_have_a_series():
    scene = scene_of(rw.Analysis(three_classes((1, "1", 2.5))))
    assert set(scene.series_for_each("target", MERGE)) == {"1", "'1'", "2.5"}


@pytest.mark.parametrize("stands_for", ["classifier", "cohort", "target"])
def test_activating_a_series_shows_its_case_and_keeps_its_set(stands_for):
    analysis = rw.Analysis(rw.Cohorts({"a": three_classes(), "b": three_classes()}), tune_on="a")
    series_set = scene_of(analysis).series_for_each(stands_for, MERGE)
    assert len(series_set) > 1
    for series in series_set.values():
        analysis.update(**series.activating_traits)
        assert scene_of(analysis).case == series.case
        assert scene_of(analysis).series_for_each(stands_for, MERGE) is series_set
