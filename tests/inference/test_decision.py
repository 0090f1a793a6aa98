"""A threshold knows which rows chose it, wherever it is applied."""

import json
import pickle
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.analysis.calls import shortest_call
from rocwidgets.analysis.transaction import RefusedValue
from rocwidgets.inference.decisions.decision import FLATTERED
from tests.studies import scored, study
from tests.widgets.screen import text_of


def frame_of(rows=400, decimals=12, seed=0):
    labels, scores = scored(rows, ["risk"], decimals, seed)
    site = np.array(["north", "south", "west"])[np.arange(rows) % 3]
    return pd.DataFrame({"label": labels, "risk": scores["risk"], "site": site})


def opened(frame):
    return rw.Results.from_frame(frame, label="label", scores="risk")


def two_cohorts():
    return rw.Cohorts({"dev": opened(frame_of()), "ext": opened(frame_of(seed=1))})


def test_an_analysis_remembers_which_cohort_chose_a_point():
    cohorts = two_cohorts()
    point = cohorts.choose("youden", tune_on="ext")
    analysis = rw.Analysis(cohorts, threshold=point)
    restored = rw.Analysis(two_cohorts(), **json.loads(json.dumps(analysis.settings)))
    pasted = eval(
        shortest_call(analysis).replace("explore", "Analysis"), {"rw": rw, "results": cohorts}
    )
    for each in (analysis, restored, pasted):
        assert each.threshold == point.threshold
        assert each.summary().chose_threshold.tolist() == [False, True]
        assert "chosen on ext, by the rule “Youden" in scene_of(each).decision().in_words
    assert scene_of(analysis).decision().across("tpr").test() == cohorts.test(
        measure="tpr", threshold=point
    )
    assert "'ext'" in scene_of(analysis).decision().across("tpr").test().notes[0]
    assert cohorts.summary(threshold=analysis.operating_point).chose_threshold.tolist()[1]


def test_a_point_that_is_moved_or_meets_new_rows_flatters_none():
    cohorts = two_cohorts()
    analysis = rw.Analysis(cohorts, threshold=cohorts.choose("youden"))
    moved = rw.Analysis(cohorts, **analysis.settings | {"threshold": 0.25})
    assert (scene_of(moved).decision().chosen_on, moved.kept_origins) == ((), {})
    assert scene_of(moved).decision().in_words == "The threshold was set by hand."
    analysis.results = rw.Cohorts({"dev": opened(frame_of(seed=2)), "ext": cohorts["ext"]})
    assert scene_of(analysis).decision().chosen_on == ()
    assert "chosen on other results" in analysis.summary().notes[0]
    assert "If those hold any of these rows" in analysis.summary().notes[0]


@pytest.mark.parametrize("split", [True, False])
def test_a_point_of_all_rows_flatters_every_cohort(split):
    frame = frame_of()
    cohorts = opened(frame).by(frame.site) if split else two_cohorts()
    point = cohorts.choose("youden", tune_on=None)
    stored = rw.OperatingPoint.from_dict(point.to_dict())
    for given in (point, stored):
        assert cohorts.summary(threshold=given).chose_threshold.all()
        assert pickle.loads(pickle.dumps(cohorts)).summary(threshold=given).chose_threshold.all()
        assert scene_of(rw.Analysis(cohorts, threshold=given)).decision().chosen_on == tuple(
            cohorts
        )


def test_rows_that_hold_some_of_those_that_chose_are_flattered():
    frame = frame_of()
    whole = opened(frame)
    sites = whole.by(frame.site)
    point = sites.choose("youden", tune_on="north")
    assert whole.summary(threshold=point).chose_threshold.all()
    assert not sites["south"].summary(threshold=point).chose_threshold.any()
    other_cut = whole.by(np.where(frame.site == "west", "west", "rest"))
    assert other_cut.summary(threshold=point).chose_threshold.tolist() == [True, False]
    separate = two_cohorts()
    assert separate.pooled.summary(threshold=separate.choose("f1")).chose_threshold.all()


@pytest.mark.parametrize("decimals", [12, 1])
def test_a_cohort_inside_the_development_one_is_not_external(decimals):
    frame = frame_of(decimals=decimals)
    parts = {"dev": frame, "inside": frame[frame.site == "west"], "ext": frame_of(150, decimals, 1)}
    cohorts = rw.Cohorts({name: opened(part) for name, part in parts.items()})
    point = cohorts.choose("youden")
    for table in (
        cohorts.summary(rule="youden"),
        cohorts.summary(threshold=point),
        rw.Analysis(cohorts, rule="youden").summary(),
    ):
        assert table.chose_threshold.tolist() == [True, True, False]
        assert FLATTERED in table.notes[1]
        assert "rows in common with dev" in table.notes[1]
    judged = cohorts.recalibration().summary()
    assert judged.brier.isna().tolist() == [True, False]
    with pytest.raises(ValueError, match="These rows fitted the map"):
        cohorts.recalibration().apply(cohorts["inside"])


@pytest.mark.parametrize("grades", [2, 5, 100, 10_000, 10**9])
def test_independent_cohorts_never_pass_for_the_same_rows(grades):
    rng = np.random.default_rng(grades)

    def cohort(rows):
        label = np.arange(rows) % 4 == 0
        risk = np.floor(grades * rng.beta(1 + label, 6)).clip(0, grades - 1)
        return opened(pd.DataFrame({"label": label, "risk": 1 + risk}))

    cohorts = rw.Cohorts({number: cohort(rng.choice([20, 60, 2000])) for number in range(12)})
    for key in cohorts:
        assert scene_of(rw.Analysis(cohorts, tune_on=key)).decision().chosen_on == (key,)


def test_only_the_rows_that_chose_get_wider_intervals():
    cohorts = two_cohorts()
    chosen = cohorts.summary(rule="youden")
    given = cohorts.summary(threshold=chosen.threshold[0])
    assert chosen.sensitivity.tolist() == given.sensitivity.tolist()
    assert chosen.sensitivity_low[0] < given.sensitivity_low[0]
    assert chosen.sensitivity_low[1] == given.sensitivity_low[1]
    assert chosen.held_out_sensitivity[0] == cohorts["dev"].held_out(rule="youden").tpr
    assert np.isnan(chosen.held_out_sensitivity[1])
    assert "held_out_sensitivity" not in given


def test_cohorts_take_a_prior_and_costs_at_a_threshold():
    cohorts = two_cohorts()
    options = {"prior": 0.01, "fn_cost": 7}
    assert cohorts.at(0.5, **options) == {k: v.at(0.5, **options) for k, v in cohorts.items()}
    assert cohorts.at(cohorts.choose("f1", prior=0.2), fn_cost=3)["ext"].prior == 0.2


def test_cohorts_in_a_new_order_redraw():
    cohorts = two_cohorts()
    with closing(rw.explore(cohorts)) as explorer:
        revision = explorer.revision
        explorer.results = rw.Cohorts(dict(reversed(list(cohorts.items()))))
        assert explorer.revision > revision
        assert [series.name for series in scene_of(explorer).shown] == ["ext", "dev"]
    assert cohorts == rw.Cohorts(dict(cohorts)) == dict(cohorts)


def test_cohorts_whose_first_has_no_positives_still_have_a_summary():
    frame = frame_of()
    split = opened(frame).by(np.where((frame.label == 0) & (frame.index < 40), "a", "b"))
    analysis = rw.Analysis(rw.Cohorts(dict(split)), show_bootstrap=True)
    table = analysis.summary()
    assert table.auc[1] == split["b"].curve().auc
    assert table.threshold.isna().all()
    assert all(analysis.problem in notes for notes in table.notes)
    assert rw.Analysis(analysis.results, **analysis.settings).problem == analysis.problem
    analysis.tune_on = "b"
    with pytest.raises(RefusedValue, match="'a' has no positives"):
        analysis.tune_on = "a"
    assert analysis.tune_on == "b"


@pytest.mark.parametrize(
    "traits",
    [
        {"rule": "min_precision", "confidence": 0.95},
        {"rule": "youden", "limit": 0.1},
        {"rule": "max_fpr", "beta": 2},
        {"rule": "max_flagged", "limit": 1.0},
    ],
    ids=str,
)
def test_an_option_that_would_be_misread_is_refused_but_opens_from_settings(traits):
    results = study()
    analysis = rw.Analysis(results)
    with pytest.raises(RefusedValue, match=list(traits)[1]):
        analysis.update(**traits)
    assert analysis.rule == "cost"
    with pytest.raises(RefusedValue, match=list(traits)[1]):
        rw.Analysis(results, **traits)
    assert rw.Analysis(results, **analysis.settings | traits).settings.items() >= traits.items()


def test_a_stored_float_limit_of_one_is_still_one_row():
    results = study(decimals=9)
    analysis = rw.Analysis(results, rule="max_flagged", limit=1)
    with pytest.raises(RefusedValue, match="one row or all rows"):
        analysis.limit = 1.0
    point = rw.Analysis(results, **analysis.settings | {"limit": 1.0}).operating_point
    assert point.tp + point.fp == 1


def test_a_confidence_is_refused_under_a_limit_that_it_cannot_make_sure():
    analysis = rw.Analysis(study(), rule="min_precision")
    with pytest.raises(RefusedValue, match="confidence needs a rule"):
        analysis.confidence = 0.95


def test_a_limit_on_specificity_is_the_mirror_of_one_on_fpr():
    results = study(400, decimals=9)
    for confidence in (None, 0.9):
        analysis = rw.Analysis(results, rule="min_specificity", limit=0.8, confidence=confidence)
        mirror = results.summary(rule="max_fpr", limit=0.2, confidence=confidence)
        assert analysis.summary().threshold.tolist() == mirror.threshold.tolist()


def test_a_confidence_holds_for_all_classifiers_whichever_are_shown():
    results = study(1000, names=list("abcde"), decimals=9)
    sure = {"rule": "max_fpr", "limit": 0.1, "confidence": 0.95}
    expected = [results.choose(**sure | {"confidence": 0.99}, classifier=name) for name in "abcde"]
    cohorts = rw.Cohorts({"all": results})
    for table in (
        results.summary(**sure),
        cohorts.summary(**sure),
        rw.Analysis(results, **sure).summary(),
    ):
        assert table.threshold.tolist() == [point.threshold for point in expected]
        assert "all 5 classifiers at once" in table.notes[0]
    assert rw.Analysis(results, selected=["a"], **sure).operating_point == expected[0]


def test_the_best_is_called_better_only_by_a_paired_test():
    labels, scores = scored(300, ["good", "weak"], 9)
    twin = scored(300, ["good"], 9, seed=5)[1]["good"]
    analysis = rw.Analysis(rw.Results(labels, scores | {"twin": twin}), selected=["good", "twin"])
    [best] = scene_of(analysis).verdict.best
    assert scene_of(analysis).verdict.badge == "lowest cost here"
    assert (
        scene_of(analysis)
        .verdict.in_words()
        .startswith(f"{best} has the lowest cost on these rows.")
    )
    assert "cannot tell" in scene_of(analysis).verdict.in_words()
    assert "better" not in scene_of(analysis).verdict.in_words()
    analysis.selected = ["good", "weak"]
    assert "good has the lowest cost" in scene_of(analysis).verdict.in_words()
    assert "better than weak" in scene_of(analysis).verdict.in_words()
    analysis.selected = ["good"]
    assert (scene_of(analysis).verdict.badge, scene_of(analysis).verdict.in_words()) == ("", "")


def test_dragging_one_threshold_keeps_the_other_decisions():
    analysis = rw.Analysis(study())
    other = scene_of(analysis).decision("weak")
    for threshold in np.linspace(0, 1, 30):
        analysis.threshold = threshold
        assert scene_of(analysis).decision("weak") is other


def test_the_compare_panel_has_the_caveat_of_the_test():
    cohorts = two_cohorts()
    point = cohorts.choose("youden")
    [caveat] = cohorts.test(measure="tpr", threshold=point).notes
    for traits in ({"rule": "youden"}, {"threshold": point}):
        with closing(rw.explore(cohorts, panel="compare", **traits)) as explorer:
            explorer.runner.wait()
            assert caveat in text_of(explorer.parts["compare"])
