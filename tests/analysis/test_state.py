"""The traits, what follows from a change, and what observers hear."""

import math

import numpy as np
import pytest
import traitlets
from hypothesis import given
from hypothesis import strategies as st

import rocwidgets as rw
from tests import oracles
from tests.oracles import assert_close, quietly
from tests.studies import settings_of, study, three_classes


@pytest.fixture
def analysis():
    return rw.Analysis(study())


def listen(analysis):
    heard = []
    analysis.observe(heard.append)
    return heard


def counts(point):
    return point and (point.fp, point.tp)


def test_it_opens_on_everything_at_equal_costs(analysis):
    assert (analysis.target, analysis.selected, analysis.active) == (1, ("good", "weak"), "good")
    assert (analysis.averaging, analysis.rule, analysis.threshold) == ("merge", "cost", None)
    assert (analysis.fp_cost, analysis.fn_cost, analysis.prior) == (1, 1, None)
    assert analysis.operating_point == analysis.results.curve("good").best()
    assert rw.Analysis(three_classes()).target == "fox"


@given(oracles.samples(), oracles.costs, oracles.costs, oracles.priors, st.booleans())
def test_the_point_is_the_cheapest_for_either_target(sample, fp_cost, fn_cost, prior, other):
    analysis = rw.Analysis(sample.results(), fp_cost=fp_cost, fn_cost=fn_cost)
    analysis.update(prior=prior and float(prior), target=not other)
    sample = sample.other_target() if other else sample
    assert counts(analysis.operating_point) == counts(
        sample.cheapest(fp_cost, fn_cost, prior)[1][0]
    )
    assert_close(analysis.prior_in_use, prior or sample.prevalence)


@given(oracles.samples(), st.sampled_from(["max_fpr", "min_tpr", "min_precision"]), oracles.limits)
def test_the_point_follows_a_limit_or_says_that_it_cannot(sample, rule, limit):
    analysis = rw.Analysis(sample.results(), rule=rule, limit=limit)
    expected = sample.within(rule, limit)
    assert counts(analysis.operating_point) == counts(expected)
    assert (analysis.problem is None) == (expected is not None)


def test_only_the_ratio_of_the_costs_matters(analysis):
    analysis.update(fp_cost=100, fn_cost=200)
    before = analysis.operating_point.threshold
    analysis.update(fp_cost=400, fn_cost=800)
    assert analysis.operating_point.threshold == before


@pytest.mark.parametrize("averaging", ["vertical", "threshold", "none"])
def test_the_point_counts_the_merged_rows_in_every_mode(analysis, averaging):
    merged = analysis.operating_point
    analysis.averaging = averaging
    assert analysis.operating_point == merged


@pytest.mark.parametrize(
    "change",
    [
        {"active": "weak"},
        {"target": 0},
        {"rule": "eer"},
        {"selected": "weak"},
    ],
)
def test_a_hand_set_threshold_belongs_to_one_classifier_and_target(analysis, change):
    analysis.threshold = 0.25
    analysis.update(**change)
    assert analysis.threshold is None


@pytest.mark.parametrize(
    "change", [{"fn_cost": 9}, {"prior": 0.1}, {"averaging": "none"}, {"selected": "good"}]
)
def test_a_hand_set_threshold_outlasts_other_changes(analysis, change):
    analysis.threshold = 0.25
    analysis.update(**change)
    assert analysis.operating_point.threshold == 0.25


def test_asking_for_the_same_rule_again_returns_to_it(analysis):
    analysis.rule = "eer"
    by_rule = analysis.operating_point
    analysis.threshold = 3
    analysis.rule = "eer"
    assert analysis.operating_point == by_rule


def test_selected_and_active_follow_each_other(analysis):
    analysis.selected = ["weak"]
    assert analysis.active == "weak"
    analysis.active = "good"
    assert analysis.selected == ("good", "weak")
    analysis.selected = []
    assert (analysis.active, analysis.operating_point, analysis.hull) == (None, None, None)
    assert (analysis.winners, analysis.best_points) == ((), {})
    with pytest.raises(ValueError, match="No classifier is selected"):
        analysis.rows("fp")
    with pytest.raises(ValueError, match="select one"):
        analysis.threshold = 1


def test_a_new_target_resets_the_prior_and_one_partial_range_the_other(analysis):
    analysis.update(prior=0.01, partial_fpr=(0, 0.1))
    analysis.update(target=0, partial_tpr=np.array([0.9, 1]))
    assert (analysis.prior, analysis.partial_fpr, analysis.partial_tpr) == (None, None, (0.9, 1))


def test_the_order_of_keywords_does_not_matter(analysis):
    wanted = {"threshold": 1, "prior": 0.2, "rule": "eer", "active": "weak", "target": "dog"}
    analysis.update(**wanted, results=three_classes())
    assert {name: getattr(analysis, name) for name in wanted} == wanted


REFUSED = {
    "threshold": [math.nan, "0.5", True],
    "fp_cost": [-1, 0, math.inf, math.nan, None],
    "prior": [1.5, 0, 1],
    "target": ["1", 2, [1]],
    "selected": [["good", "nobody"], None],
    "active": ["nobody", None],
    "averaging": ["mean", None, ["none"]],
    "rule": ["best"],
    "limit": [5, "0.1"],
    "results": [None, [0, 1]],
    "show_hull": ["yes"],
    "roc_fpr_range": [(0.5, 0.1), (0, 2), 0.1, (0.1, None)],
    "det_fpr_range": [(0, 0.5)],
    "operating_point": [None],
}


@pytest.mark.parametrize(("name", "value"), [(n, v) for n in REFUSED for v in REFUSED[n]])
def test_a_refused_value_raises_and_changes_nothing(analysis, name, value):
    analysis.update(threshold=0.25, prior=0.1)
    before = settings_of(analysis)
    heard = listen(analysis)
    with pytest.raises(ValueError, match=f"(?i){name}|classifier"):
        setattr(analysis, name, value)
    with pytest.raises(traitlets.TraitError):
        analysis.update(**{"results": study(seed=3), "target": 0, "fn_cost": 5, name: value})
    assert (settings_of(analysis), heard) == (before, [])


def test_unknown_keywords_and_folds_that_are_not_there_are_refused():
    with pytest.raises(TypeError, match=r"'fn_costs'.*'fn_cost'"):
        rw.Analysis(study(), fn_costs=2)
    with pytest.raises(ValueError, match="no folds"):
        rw.Analysis(study(folds=0), averaging="vertical")
    with quietly():
        one_out = rw.Results([1, 0, 0, 1, 0], [1, 2, 2, 1, 2], folds=range(5))
    with pytest.raises(ValueError, match="no fold has both classes"):
        rw.Analysis(one_out, averaging="threshold")


def test_nan_flags_nothing_only_where_a_score_is_infinite():
    analysis = rw.Analysis(rw.Results([1, 0, 1], [math.inf, 0, 1]), threshold=math.nan)
    assert counts(analysis.operating_point) == (0, 0)


def test_new_results_keep_the_settings_that_apply(analysis):
    kept = {"target": 0, "prior": 0.2, "fn_cost": 3, "averaging": "vertical", "active": "weak"}
    analysis.update(**kept, selected=["weak"], rule="max_fpr", limit=0.2)
    analysis.results = new = study(seed=5, names=("new", "good", "weak"))
    assert {name: getattr(analysis, name) for name in kept} == kept
    assert analysis.selected == ("new", "weak")
    assert analysis.operating_point == new.curve("weak", 0).at(max_fpr=0.2, prior=0.2, fn_cost=3)


def test_new_results_drop_the_settings_that_do_not():
    analysis = rw.Analysis(three_classes(), prior=0.2, averaging="none", selected=["weak"])
    analysis.results = study(folds=0, names=["good"])
    assert (analysis.target, analysis.prior, analysis.averaging) == (1, None, "merge")
    assert (analysis.selected, analysis.active) == (("good",), "good")


def test_observers_hear_once_of_each_change_when_all_is_settled(analysis):
    analysis.update(threshold=0.25, prior=0.1)
    seen = []
    analysis.observe(lambda change: seen.append((change.name, settings_of(analysis))))
    analysis.target = 0
    names = ["operating_point", "prior", "revision", "target", "threshold"]
    assert sorted(name for name, _ in seen) == names
    assert all(state == settings_of(analysis) for _, state in seen)


def test_observers_hear_nothing_of_what_did_not_change(analysis):
    heard = listen(analysis)
    analysis.update(fn_cost=1, selected=["weak", "good"], target=1)
    with analysis.hold_trait_notifications():
        analysis.fn_cost = 2
        analysis.fn_cost = 1
    assert not heard


def test_the_last_point_heard_is_current_even_if_an_observer_sets_a_trait(analysis):
    points = []
    analysis.observe(lambda change: setattr(analysis, "fp_cost", change.new), "fn_cost")
    analysis.observe(lambda change: points.append(change.new), "operating_point")
    analysis.fn_cost = 20
    assert points[-1] == analysis.operating_point


def test_analyses_can_be_linked(analysis):
    other = rw.Analysis(study(seed=1))
    traitlets.link((analysis, "fn_cost"), (other, "fn_cost"))
    other.fn_cost = 8
    assert analysis.operating_point == analysis.curve().best(fn_cost=8)


def test_equal_classifiers_both_win():
    scores = {"a": [1, 2, 3, 4], "b": [4, 3, 2, 1], "c": [10, 20, 30, 40]}
    assert rw.Analysis(rw.Results([0, 0, 1, 1], scores)).winners == ("a", "c")


def test_rows_are_those_of_the_point():
    analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), threshold=0.4)
    assert [analysis.rows(cell).tolist() for cell in ("tn", "fp", "fn", "tp")] == [
        [0],
        [1],
        [2],
        [3],
    ]


def test_close_forgets_observers(analysis):
    heard = listen(analysis)
    analysis.close()
    analysis.fn_cost = 2
    assert not heard


def test_the_summary_of_separate_folds_gives_their_mean_auc_too():
    results = rw.Results([1, 0, 1, 0], [2, 1, 4, 3], folds=[1, 1, 2, 2])
    assert "separate" not in repr(rw.Analysis(results))
    summary = repr(rw.Analysis(results, averaging="none"))
    assert "AUC 0.750, EER 50.0% (mean AUC of separate folds 1.000)" in summary
