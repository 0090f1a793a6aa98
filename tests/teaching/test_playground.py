"""The playground, without a browser."""

import gc
import weakref
from contextlib import closing

import numpy as np
import pytest
from scipy.special import ndtr

import rocwidgets as rw
from rocwidgets.core.curves.binormal import binormal_path
from rocwidgets.teaching.playground_plots import OUTCOMES
from rocwidgets.teaching.state import PRESETS, Simulation
from tests.widgets.screen import (
    drag,
    errors_of,
    is_hidden,
    open_widgets,
    shown_by,
    text_of,
    traffic,
)

CURVES = ("roc", "det", "pr")


@pytest.fixture
def playground():
    with closing(rw.Playground(seed=3)) as opened:
        yield opened
        assert errors_of(opened).keys() <= {"sample"}


def scores_of(playground, label):
    rows = playground.results._source.rows
    return rows.scores["sample"].towards("positive")[0][rows.is_class(label)]


def line_of(playground, view, name):
    mark = playground.parts[view].marks[name]
    return mark.x, mark.y


def test_a_seed_fixes_the_sample_and_draw_again_moves_on(playground):
    first = scores_of(playground, "positive")
    playground.parts["sample"].again.click()
    assert playground.seed == 4
    assert not np.isin(first, scores_of(playground, "positive")).any()
    with closing(rw.Playground(seed=3)) as same:
        assert np.array_equal(scores_of(same, "positive"), first)


def test_sliders_move_the_same_draws(playground):
    positives, negatives = scores_of(playground, "positive"), scores_of(playground, "negative")
    playground.update(separation=4, spread=2)
    assert scores_of(playground, "positive") == pytest.approx(2 + 2 * (positives - 1))
    playground.update(separation=2, size=2000)
    assert np.isin(negatives, scores_of(playground, "negative")).all()


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("preset", PRESETS)
def test_a_large_sample_follows_the_theory(preset, flipped):
    with closing(rw.Playground(preset=preset, flipped=flipped, size=100_000)) as playground:
        curve = playground.curve()
        path = binormal_path(playground.model)
        assert curve.auc == pytest.approx(playground.model.auc, abs=0.01)
        inside = (path.fpr > 0.01) & (path.fpr < 0.99)
        assert curve.tpr_at(path.fpr[inside]) == pytest.approx(path.tpr[inside], abs=0.025)
        assert not errors_of(playground)


def test_the_presets_are_what_they_are_called(playground):
    aucs = {}
    for playground.preset in PRESETS:
        aucs[playground.preset] = playground.curve().auc
    assert aucs["inverted"] < 0.1 < 0.45 < aucs["random"] < 0.55 < aucs["weak"] < aucs["good"]
    assert aucs["perfect"] == 1


def test_the_preset_follows_the_sliders_and_yields_to_other_keywords(playground):
    playground.separation = 0.8
    assert playground.preset == "weak"
    playground.update(spread=2, flipped=True, threshold=1, preset="inverted")
    assert (playground.separation, playground.spread, playground.preset) == (-2, 2, None)
    assert (playground.flipped, playground.threshold) == (True, 1)
    playground.preset = "good"
    assert (playground.flipped, playground.threshold) == (False, 0)


def test_the_lit_preset_restores_itself(playground):
    opening = playground.operating_point
    playground.update(flipped=True, threshold=1)
    assert playground.preset == "good"
    playground.children[0].presets["good"].click()
    assert playground.operating_point == opening


@pytest.mark.parametrize("probabilities", [False, True])
@pytest.mark.parametrize(
    "before",
    [
        {"size": 50, "seed": 9, "flipped": True, "prevalence": 0.2},
        {"fp_cost": 2, "fn_cost": 9, "prior": 0.1, "threshold": None},
        {"rule": "max_fpr", "limit": 0.2, "confidence": 0.95},
        {"rule": "f1", "beta": 2, "sharpness": 3},
    ],
)
def test_a_preset_gives_the_same_picture_whatever_came_before(before, probabilities):
    opening = {"size": 400, "seed": 3, "probabilities": probabilities}
    with (
        closing(rw.Playground(**opening)) as used,
        closing(rw.Playground(preset="weak", **opening)) as new,
    ):
        used.update(**before)
        used.probabilities = probabilities
        used.children[0].presets["weak"].click()
        assert used.settings == new.settings
        assert used.kept_limits == {}
        for name, part in new.parts.items():
            assert shown_by(used.parts[name]) == shown_by(part), name


def test_the_key_names_the_rule_and_beta_behind_the_diamond(playground):
    playground.update(rule="f1", beta=2, threshold=1)
    assert "rule: Highest F-score, β 2" in text_of(playground)


def test_the_seed_the_costs_and_a_prior_each_have_a_box(playground):
    boxes = playground.parts["costs"].boxes | playground.parts["sample"].boxes
    assert is_hidden(boxes["prior"], playground)
    playground.update(fp_cost=2, fn_cost=7, prior=0.1, seed=12)
    texts = [boxes[trait].value for trait in ("fp_cost", "fn_cost", "prior", "seed")]
    assert texts == ["2", "7", "10%", "12"]
    assert not is_hidden(boxes["prior"], playground)
    boxes["prior"].value = ""
    boxes["fn_cost"].value = "3"
    boxes["seed"].value = "5"
    assert (playground.prior, playground.fn_cost, playground.seed) == (None, 3, 5)


@pytest.mark.parametrize(
    "traits", [{"rule": "eer"}, {"fn_cost": 9}, {"preset": "weak", "prior": 0.1}]
)
def test_keywords_for_the_rule_let_it_choose(traits):
    assert Simulation(**traits).threshold is None


@pytest.mark.parametrize("seed", range(10))
def test_at_any_seed_prevalence_moves_precision_and_not_the_auc(seed):
    simulation = Simulation(seed=seed)
    area, precisions = simulation.curve().auc, []
    for simulation.prevalence in (0.9, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01):
        few = simulation.prevalence < 0.05
        assert simulation.curve().auc == pytest.approx(area, abs=0.012 if few else 0.003)
        precisions.append(simulation.operating_point.precision)
    assert (np.diff(precisions) < 0).all()
    assert precisions[-1] < 0.1


def test_flipping_reverses_every_decision(playground):
    playground.preset = "inverted"
    before, auc = playground.operating_point, playground.curve().auc
    playground.parts["sample"].flip.click()
    after = playground.operating_point
    assert min(before.tp, before.fp, before.fn, before.tn) > 0
    assert (after.tp, after.fp) == (before.fn, before.tn)
    assert playground.curve().auc == pytest.approx(1 - auc)


def test_prevalence_moves_precision_and_the_optimum_but_not_roc_or_det(playground):
    playground.update(size=20_000, threshold=None)
    before = {view: line_of(playground, view, "theory") for view in CURVES}
    best = playground.operating_point.threshold
    playground.prevalence = 0.05
    same = [np.array_equal(before[view], line_of(playground, view, "theory")) for view in CURVES]
    assert same == [True, True, False]
    assert best == pytest.approx(0, abs=0.2)
    assert playground.operating_point.threshold == pytest.approx(np.log(19) / 2, abs=0.2)


def test_the_theory_is_a_straight_det_line_under_the_sample(playground):
    playground.preset = "unequal spreads"
    x, y = line_of(playground, "det", "theory")
    inside = np.maximum(abs(x), abs(y)) < 2.5
    assert np.polyfit(x[inside], y[inside], 2) == pytest.approx([0, -0.5, -1], abs=1e-9)
    for figure in map(playground.parts.get, CURVES):
        order = figure.figure.marks.index
        assert order(figure.marks["theory"]) < order(figure.marks["curve/sample"])
    assert f"in theory {ndtr(2 / 5**0.5):.3f}" in text_of(playground)


def shaded_bars(playground):
    """The scores and heights along the top of each outcome."""
    rows = zip(*line_of(playground, "scores", "outcomes"), strict=True)
    outlines = [np.array([x, y])[:, np.isfinite(y)] for x, y in rows]
    return [outline[:, : outline.shape[1] // 2] for outline in outlines]


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize(
    "traits", [{"threshold": 0.41, "prevalence": 0.3}, {}, {"size": 2}, {"threshold": -20}]
)
def test_each_shaded_outcome_is_as_large_as_its_count(playground, traits, flipped):
    playground.update(flipped=flipped, **traits)
    areas = np.array([np.trapezoid(y, x) for x, y in shaded_bars(playground)])
    counts = [getattr(playground.operating_point, cell.lower()) for cell in OUTCOMES]
    assert areas / areas.sum() * playground.size == pytest.approx(counts)
    for cell, (scores, _) in zip(OUTCOMES, shaded_bars(playground), strict=True):
        beyond = (scores - playground.operating_point.threshold) * (-1 if flipped else 1)
        assert (beyond >= 0 if "P" in cell else beyond <= 0).all()


def test_scores_beyond_the_axis_make_no_spike_at_its_end(playground):
    playground.update(separation=9, spread=3, size=10_000)
    scores, heights = shaded_bars(playground)[0]
    assert scores[heights.argmax()] == pytest.approx(4.5, abs=1.5)


def test_a_dragged_threshold_stays_while_the_sample_changes(playground):
    drag(playground.parts["scores"].marks["handles"], (0, 0.5), (1.234, 0.5))
    playground.update(separation=3, seed=9)
    assert playground.threshold == 1.23
    assert playground.operating_point.tp == (scores_of(playground, "positive") >= 1.23).sum()


def test_no_axis_moves_and_a_slider_sends_few_messages(playground):
    figures = [playground.parts[view].figure for view in (*CURVES, "scores")]
    axes = [list(figure.axes) for figure in figures]
    for playground.preset in PRESETS:
        playground.update(size=10, flipped=True)
    assert [figure.axes for figure in figures] == axes
    playground.update(preset="good", separation=2.5)
    with traffic() as sent:
        playground.separation = 2.6
    assert len(sent) <= 18


def test_controls_and_traits_stay_in_step(playground):
    controls = playground.parts["sample"]
    controls.sliders["spread"].value = 1.5
    controls.boxes["prevalence"].value = "0.5%"
    for controls.boxes["size"].value in ("3e3", "10,000", "2 000"):
        assert controls.error is None
    playground.separation = 1.234
    settings = {"spread": 1.5, "prevalence": 0.005, "size": 2000, "separation": 1.234}
    assert {name: getattr(playground, name) for name in settings} == settings
    assert controls.sliders["separation"].value == 1.2
    with closing(rw.Playground(seed=3, **settings)) as new:
        for name, part in playground.parts.items():
            assert shown_by(part) == shown_by(new.parts[name])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("separation", 99), ("spread", 0), ("prevalence", 1), ("size", 1), ("size", 10.5)),
        *(("seed", -1), ("seed", None), ("preset", "best"), ("flipped", "yes")),
        *(("target", "negative"), ("selected", ()), ("results", rw.Results([0, 1], [1, 2]))),
    ],
)
def test_a_refused_value_changes_nothing(playground, name, value):
    results = playground.results
    with traffic() as sent, pytest.raises(ValueError, match=name):
        playground.update(**{"spread": 2, name: value})
    assert (playground.results, playground.spread, sent) == (results, 1, [])


def test_a_refused_entry_is_explained_and_put_back(playground):
    controls = playground.parts["sample"]
    controls.boxes["spread"].value = "40"
    assert "from 0.3 to 3" in controls.error
    assert controls.boxes["spread"].value == "1"
    controls.boxes["prevalence"].value = "100"
    assert "per cent between 0 and 100" in controls.error
    controls.boxes["size"].value = "2,5"
    assert (playground.size, "not a number" in controls.error) == (1000, True)


def test_the_smallest_sample_and_an_unreachable_limit_are_drawn(playground):
    playground.update(size=2, prevalence=1e-6, separation=-4, rule="min_precision", limit=0.99)
    assert "1 positive, 1 negative" in text_of(playground)
    assert "No threshold reaches" in text_of(playground)


def test_its_results_open_in_the_explorer(playground):
    playground.update(preset="inverted", flipped=True, threshold=None)
    with closing(rw.explore(playground.results)) as explorer:
        assert explorer.operating_point == playground.operating_point


def test_a_reader_without_a_kernel_gets_a_summary(playground):
    summary = playground._repr_mimebundle_()["text/plain"]
    assert summary.startswith("Playground: separation 2, spread 1, prevalence 50%, size 1,000")
    assert len(summary) < 400


def test_closing_frees_everything():
    before, playground = open_widgets(), rw.Playground()
    playground.preset = "perfect"
    playground.close()
    with pytest.raises(TypeError, match="sepration"):
        rw.Playground(sepration=1)
    freed = weakref.ref(playground)
    del playground
    gc.collect()
    assert (open_widgets() - before, freed()) == (set(), None)
