"""The playground's probabilities: a distortion spoils their use, and leaves their order."""

from contextlib import closing

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.teaching.probability_plots import small_benefit_plot
from rocwidgets.teaching.state import PRESETS, Simulation
from tests.widgets.screen import drag, errors_of, open_widgets, text_of, traffic


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("preset", PRESETS)
def test_no_distortion_moves_a_point_of_the_roc_curve(preset, flipped):
    simulation = Simulation(preset=preset, flipped=flipped)
    plain = simulation.curve()
    for bias, sharpness in ((0, 1), (3, 4), (-3, 0.2)):
        simulation.update(probabilities=True, bias=bias, sharpness=sharpness)
        curve = simulation.curve()
        assert np.array_equal([curve.tp, curve.fp], [plain.tp, plain.fp])
        assert 0 < curve.thresholds[-1] < curve.thresholds[1] < 1


@pytest.mark.parametrize("prevalence", [0.5, 0.05])
def test_calibration_finds_the_distortion_that_was_made(prevalence):
    simulation = Simulation(size=100_000, prevalence=prevalence, probabilities=True)
    risks = [0.1, 0.3, 0.7]
    honest, best = simulation.results.calibration(), simulation.results.net_benefit(risks=risks)
    assert (honest.intercept, honest.slope) == pytest.approx((0, 1), abs=0.02)
    simulation.bias = 1
    assert simulation.results.calibration().intercept == pytest.approx(-1, abs=0.02)
    simulation.update(bias=0, sharpness=0.5)
    assert simulation.results.calibration().slope == pytest.approx(2, abs=0.04)
    assert (simulation.results.net_benefit(risks=risks).model < best.model).all()


def test_a_distortion_opens_the_probabilities_and_a_preset_or_folding_undoes_it():
    simulation = Simulation(bias=1)
    assert (simulation.probabilities, simulation.threshold) == (True, 0.5)
    simulation.preset = "good"
    assert (simulation.probabilities, simulation.threshold, simulation.bias) == (True, 0.5, 0)
    simulation.sharpness = 2
    simulation.probabilities = False
    assert (simulation.sharpness, simulation.operating_point) == (1, Simulation().operating_point)
    assert Simulation(threshold=0.2, sharpness=2).threshold == 0.2
    assert Simulation(rule="eer", sharpness=2).threshold is None


def test_the_undistorted_line_is_the_samples_own_where_the_prevalence_is_rounded():
    # Five per cent of 50 examples are two positives, which is four per cent.
    simulation = Simulation(size=50, prevalence=0.05, probabilities=True)
    line = small_benefit_plot(simulation).layers["undistorted"]
    point = simulation.curve().at(line.x[0])
    odds = line.x[0] / (1 - line.x[0])
    assert line.y[0] == pytest.approx((point.tp - odds * point.fp) / 50)


def test_the_figures_of_probabilities_move_and_cost_nothing_while_folded():
    before = open_widgets()
    with closing(rw.Playground()) as playground:
        with traffic() as unopened:
            playground.separation = 2.1
        playground.children[0].opener.click()
        views, names = ("roc", "calibration", "benefit"), ["curve/sample"] * 3 + ["undistorted"]
        marks = [
            playground.parts[v].marks[n] for v, n in zip((*views, "benefit"), names, strict=True)
        ]
        drawn = [np.array([mark.x, mark.y]) for mark in marks]
        playground.parts["sample"].sliders["bias"].value = 1.0
        still = [np.array_equal(old, [it.x, it.y]) for old, it in zip(drawn, marks, strict=True)]
        assert still == [True, False, False, True]
        assert f"Brier score {playground.results.calibration().brier:.3f}" in text_of(playground)
        drag(playground.parts["benefit"].marks["handles"], (0.5, 0.1), (0.2, 0.1))
        assert (playground.threshold, playground.fn_cost) == (0.2, 4)
        for playground.preset in PRESETS:
            playground.update(size=2, bias=-3)
            assert not errors_of(playground)
        playground.update(probabilities=False, preset="good", size=1000, fn_cost=1)
        with traffic() as folded:
            playground.separation = 2.1
        assert len(folded) == len(unopened)
    assert open_widgets() <= before


@pytest.mark.parametrize(
    "traits", [{}, {"bias": 1, "threshold": 0.3}, {"flipped": True, "rule": "eer"}]
)
def test_its_settings_restore_it(traits):
    simulation = Simulation(seed=2, **traits)
    assert Simulation(**simulation.settings).operating_point == simulation.operating_point
