"""Whose threshold or cost the mouse sets, and where a zoom to a limit goes."""

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.core.rules.registry import RULES_OF_RATES
from rocwidgets.plots.views import VIEWS
from rocwidgets.plots.zoom import zoomed_to_limit
from tests.studies import AVERAGINGS, study, study_samples


@pytest.mark.parametrize("averaging", AVERAGINGS)
@pytest.mark.parametrize("layer", ["best handles", "handles/weak"])
def test_dragging_another_diamond_or_curve_moves_that_classifier(layer, averaging):
    analysis = rw.Analysis(study(), averaging=averaging, threshold=2)
    plot = VIEWS["roc"](analysis)
    handles = plot.layers[layer]
    goal = study_samples()["weak"].at(0.8)
    analysis.update(**plot.pick(handles.place(len(handles.x) // 2), (goal.fpr, goal.tpr)))
    assert analysis.active == "weak"
    assert study_samples()["weak"].at(analysis.threshold)[1:] == goal[1:]
    assert analysis.kept_thresholds["good", analysis.target] == 2


def test_a_diamond_tells_whose_it_is():
    analysis = rw.Analysis(study())
    name, threshold, _ = VIEWS["roc"](analysis).describe("best handles", 0)
    assert name == "weak"
    assert threshold.endswith(scene_of(analysis).decision("weak").threshold_words)


@pytest.mark.parametrize("rule", RULES_OF_RATES)
@pytest.mark.parametrize("moved", [None, (1.0, 0.5)])
def test_the_cost_curve_sets_the_cost_only_under_the_rule_that_reads_it(rule, moved):
    plot = VIEWS["cost"](rw.Analysis(study(), rule=rule, prior=0.5))
    is_read = rule == "cost"
    assert plot.pick((1.0, 0.5), moved) == ({"fn_cost": 10} if is_read else {})
    assert plot.describe("handles", 0)[-1].startswith("Click or drag") == is_read


@pytest.fixture(scope="module")
def rare():
    rng = np.random.default_rng(0)
    labels = np.arange(20_200) < 200
    return rw.Results(labels, rng.normal(size=len(labels)) + 2.5 * labels)


@pytest.mark.parametrize(
    ("rule", "limit", "fpr", "tpr"),
    [
        ("max_fpr", 0.001, (0, 0.003), None),
        ("max_fpr", 0, (0, 0.00015), None),
        ("min_specificity", 0.99, (0, 0.03), None),
        ("min_tpr", 0.98, None, (0.94, 1)),
    ],
)
def test_a_zoom_to_a_limit_shows_three_times_its_errors(rare, rule, limit, fpr, tpr):
    analysis = rw.Analysis(rare, rule=rule, limit=limit)
    assert zoomed_to_limit(scene_of(analysis)) == {"roc_fpr_range": fpr, "roc_tpr_range": tpr}


@pytest.mark.parametrize(("rule", "limit"), [("max_flagged", 100), ("min_precision", 0.5)])
def test_a_zoom_to_another_limit_shows_the_point_that_meets_it(rare, rule, limit):
    analysis = rw.Analysis(rare, rule=rule, limit=limit)
    _, highest = zoomed_to_limit(scene_of(analysis))["roc_fpr_range"]
    assert highest == pytest.approx(3 * analysis.operating_point.fpr, rel=0.05)


@pytest.mark.parametrize(
    "traits", [{}, {"rule": "max_fpr", "limit": 0.1}, {"rule": "max_fpr", "selected": ()}]
)
def test_there_is_no_zoom_without_a_cramped_limit(rare, traits):
    assert zoomed_to_limit(scene_of(rw.Analysis(rare, **traits))) == {}


@pytest.mark.parametrize("cohort", ["dev", "ext"])
def test_the_cost_curve_draws_a_target_that_the_choosing_cohort_lacks(cohort):
    labels = [*"ab" * 30, *"abc" * 20]
    scores = np.random.default_rng(0).dirichlet([1, 1, 1], len(labels))
    cohorts = rw.Results(labels, scores).by(np.repeat(["dev", "ext"], 60))
    analysis = rw.Analysis(cohorts, target="a", tune_on="dev", cohort=cohort)
    analysis.target = "c"
    plot = VIEWS["cost"](analysis)
    assert ("remark" in plot.layers) == (analysis.cohort == "dev")
