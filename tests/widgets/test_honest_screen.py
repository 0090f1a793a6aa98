"""What the screen says of a chosen threshold and of the best classifier."""

import io
from contextlib import closing
from html import unescape
from threading import Event, current_thread
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut

import rocwidgets as rw
from rocwidgets.analysis import jobs, lock_of
from rocwidgets.core.rules.registry import RULES_OF_RATES
from rocwidgets.inference.decisions.decision import FLATTERED, Decision
from rocwidgets.text.formatting import percent
from tests.studies import study, three_classes
from tests.widgets.downloads import downloaded
from tests.widgets.screen import PANELS, errors_of, is_hidden, text_of


def rivals(rows=300, **options):
    """Two classifiers that are equally good, and a poor one."""
    rng = np.random.default_rng(1)
    ill = np.arange(rows) % 2
    signals = {"first": 2, "second": 2, "poor": 0.2}
    scores = {name: rng.normal(size=rows) + signal * ill for name, signal in signals.items()}
    return rw.Results(ill, scores, **options)


def sites():
    return rivals().by(np.repeat(["dev", "north", "south"], 100))


def settled(explorer, part):
    explorer.runner.wait()
    assert not errors_of(explorer)
    return text_of(explorer.parts[part])


def rates_words(outcome):
    return f"TPR {percent(outcome.tpr)}, FPR {percent(outcome.fpr)}"


def interval_words(intervals):
    return f"TPR {percent(intervals.tpr.low)}–{percent(intervals.tpr.high)}"


@pytest.mark.parametrize("options", [{}, {"clusters": np.arange(300) // 3}])
def test_held_out_figures_need_no_folds(options):
    results = rivals(**options)
    with closing(rw.explore(results, fn_cost=2)) as explorer:
        held_out = results.held_out("first", fn_cost=2)
        assert f"Held out : {rates_words(held_out)}" in settled(explorer, "matrix")
        assert FLATTERED in unescape(explorer.parts["matrix"].readout.value)
        explorer.panel = "measures"
        assert FLATTERED in settled(explorer, "measures")
        explorer.threshold = 1.0
        assert "only for a threshold that follows a rule" in settled(explorer, "matrix")
        assert FLATTERED not in explorer.parts["matrix"].readout.value


def test_the_caveat_is_in_sight_where_nothing_can_be_held_out():
    with closing(rw.explore([0, 0, 0, 1], [1, 2, 3, 4])) as explorer:
        assert "Held out" not in settled(explorer, "matrix")
        assert FLATTERED in settled(explorer, "matrix")


def test_only_cohorts_that_had_a_say_have_held_out_figures():
    cohorts = sites()
    with closing(rw.explore(cohorts, tune_on="dev", cohort="dev")) as explorer:
        shown = settled(explorer, "matrix")
        assert f"Held out : {rates_words(cohorts['dev'].held_out('first'))}" in shown
        assert FLATTERED in shown
        explorer.cohort = "north"
        shown = settled(explorer, "matrix")
        assert "Held out" not in shown
        assert "chosen on dev, and applied unchanged" in shown
        explorer.tune_on = None
        shown = settled(explorer, "matrix")
        assert f"Held out, all cohorts : {rates_words(rivals().held_out('first'))}" in shown


def test_a_point_brings_along_which_cohort_chose_it():
    cohorts = sites()
    point = cohorts["north"].choose("youden", "first")
    with closing(rw.explore(cohorts, threshold=point, cohort="north")) as explorer:
        assert "north chosen here" in settled(explorer, "cohort_table")
        assert FLATTERED in settled(explorer, "matrix")


def test_intervals_allow_for_the_choice_unless_the_threshold_was_given():
    results = rivals()
    with closing(rw.explore(results, show_rate_intervals=True)) as explorer:
        chosen = interval_words(results.rate_intervals(explorer.operating_point))
        assert f"allowing for the choice of threshold: {chosen}" in settled(explorer, "matrix")
        explorer.threshold = explorer.operating_point.threshold
        given = interval_words(results.rate_intervals(explorer.operating_point))
        assert f"with the threshold as given: {given}" in settled(explorer, "matrix")
    assert chosen != given


def test_no_old_figure_is_shown_while_the_background_works():
    results = rivals(30_000, clusters=np.arange(30_000) // 3)
    may_finish = Event()
    held_out = Decision.held_out

    def slow_held_out(decision, progress):
        assert may_finish.wait(30)
        return held_out(decision, progress)

    with closing(rw.explore(results, show_rate_intervals=True)) as explorer:
        before = settled(explorer, "matrix")
        with patch.dict(vars(jobs.HELD_OUT), work=slow_held_out), lock_of(explorer):
            explorer.fn_cost = 5
            meanwhile = text_of(explorer.parts["matrix"])
            may_finish.set()
        after = settled(explorer, "matrix")
        intervals = results.rate_intervals(explorer.operating_point)
    assert "95% intervals" in meanwhile
    assert meanwhile.endswith("choice of threshold: working… 0% Held out : working… 0%")
    assert rates_words(results.held_out("first", fn_cost=5)) in after
    assert interval_words(intervals) in after
    assert interval_words(intervals) not in before


def test_a_change_of_cost_holds_nothing_out_by_itself_on_many_plain_rows():
    with closing(rw.explore(rivals(5_000))) as explorer:
        explorer.runner.wait()
        threads = []
        held_out = Decision.held_out

        def noting_the_thread(decision, progress):
            threads.append(current_thread())
            return held_out(decision, progress)

        with patch.dict(vars(jobs.HELD_OUT), work=noting_the_thread):
            explorer.fn_cost = 5
            assert "Held out : TPR" in settled(explorer, "matrix")
    assert len(threads) == 1
    assert threads[0] is not current_thread()


@pytest.mark.parametrize("rule", RULES_OF_RATES)
def test_the_best_is_marked_in_the_word_of_the_rule(rule):
    with closing(rw.explore(study(), rule=rule)) as explorer:
        shown = settled(explorer, "toggles")
        assert shown.count(f"{RULES_OF_RATES[rule].best_words} here") == 1
        assert "wins" not in shown
        assert "better" not in shown


def test_no_classifier_is_marked_on_rows_that_did_not_rank_them():
    with closing(rw.explore(sites(), tune_on="dev", across="classifiers")) as explorer:
        assert "lowest cost here" in settled(explorer, "toggles")
        explorer.cohort = "north"
        assert " here" not in settled(explorer, "toggles")


def test_only_a_paired_test_says_better():
    with closing(rw.explore(rivals(), panel="compare")) as explorer:
        [best] = explorer.winners
        [other] = {"first", "second"} - {best}
        shown = settled(explorer, "compare")
    assert f"{best} has the lowest cost on these rows." in shown
    assert "finds it better than poor (p" in shown
    assert f"cannot tell it from {other} (p" in shown


def test_a_confidence_is_said_to_hold_for_all_classifiers_at_once():
    with closing(rw.explore(rivals(), rule="max_fpr", limit=0.1, confidence=0.95)) as explorer:
        assert "all 3 classifiers at once" in settled(explorer, "matrix")
        with closing(rw.ClassifierToggles(explorer)) as alone:
            assert "all 3 classifiers at once" in text_of(alone)
        explorer.confidence = None
        assert "at once" not in settled(explorer, "matrix")


def test_the_compare_panel_gives_the_caveat_of_the_test_between_cohorts():
    cohorts = sites()
    with closing(rw.explore(cohorts, tune_on="dev", panel="compare")) as explorer:
        point = cohorts["dev"].choose("cost", "first")
        [caveat] = cohorts.test("first", measure="tpr", threshold=point).notes
        assert "dev" in caveat
        assert caveat in settled(explorer, "compare")
        explorer.threshold = 1.0
        assert caveat not in settled(explorer, "compare")


def test_cohorts_in_a_new_order_redraw():
    cohorts = sites()
    with closing(rw.explore(rw.Cohorts(dict(cohorts)), sort_by_value=False)) as explorer:
        explorer.results = rw.Cohorts(dict(list(cohorts.items())[::-1]))
        shown = settled(explorer, "cohort_table")
        assert shown.index("south") < shown.index("north") < shown.index("dev")
        choice = explorer.parts["cohort_table"].choice
        assert [key for _, key in choice.options] == ["south", "north", "dev"]
        assert choice.value == explorer.cohort


@pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")
@pytest.mark.parametrize(
    "traits",
    [
        {},
        {"across": "classifiers"},
        {"rule": "min_precision", "limit": 1},
        {"rule": "max_fpr", "limit": 0.001, "confidence": 0.95, "across": "classifiers"},
        {"threshold": np.inf, "partial_fpr": (0, 0.2)},
    ],
)
def test_make_csv_works_where_the_first_cohort_has_no_positives(traits):
    row = np.arange(300)
    cohorts = rivals().by(np.where((row % 2 == 0) & (row < 60), "healthy", "mixed"))
    with closing(rw.explore(cohorts, panel="save", cohort="healthy", **traits)) as explorer:
        table = pd.read_csv(io.BytesIO(downloaded(explorer, "Make CSV")))
        assert "healthy" in table["cohort"].tolist()
        for panel in PANELS:
            explorer.panel = panel
            settled(explorer, panel)


@pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")
def test_the_scores_of_an_estimator_are_never_advised_to_be_flipped():
    noise = np.random.default_rng(0).normal(size=(30, 1))
    model = LogisticRegression(C=1e-4)
    models = {"a": model, "b": model}
    results = rw.Results.cross_validate(models, noise, [0, 1] * 15, cv=LeaveOneOut())
    assert results.curve("a").auc < 0.1
    with closing(rw.explore(results, show_rate_intervals=True)) as explorer:
        for panel in PANELS:
            explorer.panel = panel
            explorer.runner.wait()
        assert not errors_of(explorer)
        assert "direction" not in text_of(explorer)


def test_class_columns_in_the_wrong_order_are_advised_classes():
    labels = np.repeat([0, 1, 2], 30)
    odds = np.exp(np.random.default_rng(0).normal(size=(90, 3)) + 3 * np.eye(3)[(labels + 1) % 3])
    with closing(rw.explore(labels, odds / odds.sum(axis=1, keepdims=True))) as explorer:
        assert "classes=" in settled(explorer, "toggles")
        assert "direction" not in settled(explorer, "toggles")


def test_a_least_specificity_is_in_the_menu_with_its_limit():
    results = three_classes()
    with closing(rw.explore(results)) as explorer:
        control = explorer.parts["threshold"]
        control.rule.label = "Specificity at least"
        assert not is_hidden(control.limit, control)
        assert not is_hidden(control.sure, control)
        control.limit.value = "80"
        assert (explorer.rule, explorer.limit) == ("min_specificity", 0.8)
        expected = results.choose("max_fpr", explorer.active, explorer.target, limit=0.2)
        assert explorer.operating_point.threshold == expected.threshold
