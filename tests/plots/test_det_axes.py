"""DET opens with the chosen points inside its axes, which no drag moves."""

from functools import cache

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.core.rules.registry import RULES_OF_RATES
from rocwidgets.export.legends import plots_and_legends
from rocwidgets.plots.views import VIEWS
from tests.plots.measuring import key_of


@cache
def rare_events():
    rng = np.random.default_rng(0)
    truth = rng.random(100_000) < 0.003
    noise = rng.normal(size=(2, len(truth)))
    return rw.Results(truth, {"strong": noise[0] + 2.6 * truth, "weak": noise[1] + 2 * truth})


CHOICES = [
    *({"rule": rule} for rule in RULES_OF_RATES if rule != "min_precision"),
    {"rule": "min_precision", "limit": 0.4},
    {"rule": "max_fpr", "limit": 1e-4},
    {"rule": "min_tpr", "limit": 0.995},
    {"rule": "max_flagged", "limit": 30},
    {"fn_cost": 5},
    {"threshold": 4.0},
]


@pytest.mark.parametrize("traits", CHOICES)
def test_every_point_is_inside(traits):
    analysis = rw.Analysis(rare_events(), **traits)
    layers = VIEWS["det"](analysis).layers
    assert not layers["operating point"].off_axes
    assert len(layers["best"].x) == 1


def test_a_rate_of_zero_stays_hollow_at_the_edge():
    plot = VIEWS["det"](rw.Analysis(rare_events(), rule="max_fpr", limit=0))
    dot = plot.layers["operating point"]
    assert dot.off_axes
    assert dot.x[0] == plot.x.low
    assert plot.y.low < dot.y[0] < plot.y.high
    assert "threshold off the axes" in key_of(plot)


def test_only_a_new_rule_moves_the_axes_but_a_saved_figure_always_holds_its_point():
    analysis = rw.Analysis(rare_events(), rule="youden")
    opened = VIEWS["det"](analysis)
    for change in ({"fn_cost": 900}, {"prior": 0.3}, {"active": "weak"}, {"threshold": 4.0}):
        analysis.update(**change)
        plot = VIEWS["det"](analysis)
        assert (plot.x, plot.y) == (opened.x, opened.y)
    assert plot.layers["operating point"].off_axes
    [saved], _ = plots_and_legends(analysis, ["det"])
    assert not saved.layers["operating point"].off_axes
    analysis.update(rule="max_fpr", limit=1e-4, threshold=None)
    assert not VIEWS["det"](analysis).layers["operating point"].off_axes
