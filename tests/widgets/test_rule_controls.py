"""Which costs and whose prevalence the controls show, and what they keep and release."""

import json
from contextlib import closing

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from tests.studies import study, three_classes
from tests.widgets.screen import is_hidden, text_of


def shows_costs(part):
    return not is_hidden(part.boxes["fn_cost"], part)


@pytest.mark.parametrize(
    ("traits", "shown"),
    [
        ({"rule": "cost", "threshold": 0.5}, True),
        ({"view": "cost"}, True),
        ({"view": "benefit"}, True),
        ({"show_performance_line": True}, True),
        ({"fp_cost": 2, "fn_cost": 2}, True),
        ({"likelihood_ratios": True}, True),
        ({"threshold": 0.5, "prior": 0.1, "view": "pr"}, False),
    ],
)
def test_the_explorer_shows_the_costs_only_where_they_act(traits, shown):
    with closing(rw.explore(study(), rule="youden")) as explorer:
        costs = explorer.parts["costs"]
        assert not shows_costs(costs)
        with closing(rw.CostControls(explorer)) as alone:
            assert shows_costs(alone)
        explorer.update(**traits)
        assert shows_costs(costs) == shown
        assert not is_hidden(costs.boxes["prior"], costs)


def test_a_cost_that_is_dragged_back_to_1_stays_until_the_rule_changes():
    with closing(rw.explore(study(), rule="youden", fn_cost=2)) as explorer:
        costs = explorer.parts["costs"]
        costs.sliders["fn_cost"].value = 1
        assert shows_costs(costs)
        for rule in ("eer", "youden"):
            explorer.rule = rule
            assert not shows_costs(costs)


def test_follow_rule_releases_every_classifier_and_an_empty_box_only_the_active_one():
    kept = {("good", 1): 0.2, ("weak", 1): 0.2, ("weak", 0): 0.3}
    analysis = rw.Analysis(study(), rule="max_fpr", limit=0.2, kept_thresholds=kept)
    with closing(rw.ThresholdControl(analysis)) as control:
        control.box.value = ""
        assert analysis.kept_thresholds == {("weak", 1): 0.2, ("weak", 0): 0.3}
        analysis.kept_thresholds = kept
        control.back.click()
    assert analysis.kept_thresholds == {("weak", 0): 0.3}
    assert (analysis.points, analysis.limit) == (analysis.rule_points, 0.2)


def test_the_prevalence_is_that_of_the_matrix_and_says_whose_it_is():
    cohorts = rw.Results([0, 1, 0, 0, 0, 1], [1, 2, 1, 2, 3, 4]).by([*"aabbbb"])
    analysis = rw.Analysis(cohorts, tune_on="a", cohort="b")
    with closing(rw.CostControls(analysis)) as costs:
        assert (costs.boxes["prior"].value, text_of(costs)) == ("25.0%", "in b")
        assert costs.sliders["prior"].value == analysis.operating_point.prior == 0.25
        assert "chooses on a, at 50.0%" in costs.whose.value
        costs.boxes["prior"].value = "10"
        assert is_hidden(costs.whose, costs)
        costs.boxes["prior"].value = ""
        assert analysis.prior is None


def test_each_target_keeps_its_prior_also_in_stored_settings():
    results = three_classes()
    first, second, third = results.targets
    analysis = rw.Analysis(results, target=first, prior=0.01)
    analysis.update(target=second, prior=0.2)
    restored = rw.Analysis(results, **json.loads(json.dumps(analysis.settings)))
    for each in (analysis, restored):
        for target, prior in ((third, None), (first, 0.01), (second, 0.2)):
            each.target = target
            assert each.prior == prior
    analysis.prior = None
    assert analysis.kept_priors == {first: 0.01}


@pytest.mark.parametrize("priors", [[[1, 1.5]], [["no class", 0.5]], [0.5], 0.5])
def test_kept_priors_are_checked(priors):
    with pytest.raises(ValueError, match=r"kept_priors|not a class"):
        rw.Analysis(study(), kept_priors=priors)


def test_a_target_that_the_choosing_cohort_lacks_names_the_control_or_the_argument():
    scores = np.random.default_rng(0).dirichlet([1, 1, 1], 12)
    cohorts = rw.Results([*"abababc", *"abcab"], scores).by(np.repeat(["dev", "ext"], 6))
    with closing(rw.explore(cohorts, target="a", tune_on="dev", panel="zones")) as explorer:
        control = explorer.parts["threshold"]
        explorer.target = "c"
        assert (control.box.value, control.slider.disabled) == ("", True)
        assert "no positives in dev" in scene_of(explorer).problem
        assert "“Threshold chosen on”" in text_of(explorer.parts["matrix"])
        assert "tune_on" in explorer.problem
        control.box.value = "0.4"
        assert "“Threshold chosen on”" in text_of(explorer.parts["zones"])


@pytest.fixture
def marking():
    points = {"A": {"fnr": 0.18, "fpr": 0.12}, "B": {"sensitivity": 2 / 3, "specificity": 0.91}}
    with closing(rw.OverlayControls(rw.Analysis(study(), marked_points=points))) as display:
        yield display.marking


def test_marked_points_are_listed_to_edit_and_remove(marking):
    first, second = marking.rows
    shown = [[row.name.value, *(box.value for box in row.boxes.values())] for row in marking.rows]
    assert shown == [["A", "82%", "88%"], ["B", "66.7%", "91%"]]
    first.boxes["sensitivity"].value = "75"
    first.name.value = "Reader"
    assert next(iter(marking.analysis.marked_points.items())) == (
        "Reader",
        {"fpr": 0.12, "sensitivity": 0.75},
    )
    first.remove.click()
    assert marking.analysis.marked_points == {"B": {"sensitivity": 2 / 3, "specificity": 0.91}}
    assert first.name.value == "B"
    second.remove.click()
    assert list(marking.analysis.marked_points) == ["B"]


@pytest.mark.parametrize(
    ("box", "typed", "reason"),
    [
        (lambda row: row.name, "B", "marked already"),
        (lambda row: row.name, " ", "needs a name"),
        (lambda row: row.boxes["specificity"], "0.88", "88% or 0.88%"),
    ],
)
def test_a_refused_edit_leaves_the_point_as_it_was(marking, box, typed, reason):
    control = box(marking.rows[0])
    before = (control.value, marking.analysis.marked_points)
    control.value = typed
    assert reason in marking.error
    assert (control.value, marking.analysis.marked_points) == before
