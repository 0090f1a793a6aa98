"""A rule that has only what `Rule` requires gives the same answers as one with the speed-ups."""

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.core.rules.registry import RULES
from rocwidgets.core.rules.rule import Rule
from rocwidgets.inference.measures import MEASURES


class PlainEqualError(Rule):
    """It can choose a negative's score, which a rule may do without saying so."""

    key = "plain_eer"
    label = "Plain equal error"

    def choose(self, curve):
        gaps = np.abs(curve.fpr - curve.fnr).round(12)
        return float(curve.thresholds[gaps.argmin()])


@pytest.mark.parametrize("folds", [None, np.arange(60) % 3], ids=["one sample", "folds"])
def test_a_class_and_an_entry_in_the_registry_are_enough(monkeypatch, folds):
    monkeypatch.setitem(RULES, PlainEqualError.key, PlainEqualError)
    labels = np.arange(60) % 4 == 0
    scores = np.random.default_rng(0).normal(size=60) + labels
    results = rw.Results(labels, scores, folds=folds)

    def answers(rule):
        held_out = results.held_out(rule=rule)
        interval = results.bootstrap("threshold", rule=rule, n_resamples=100, rng=0)
        threshold = results.choose(rule).threshold
        return threshold, held_out.tpr, held_out.fpr, interval.low, interval.high

    assert answers("plain_eer") == answers("eer")


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_a_rule_is_documented_and_its_measures_can_be_reported(rule):
    assert f'"{rule.key}"' in rw.Results.choose.__doc__
    point = rw.Results([0, 1, 0, 1], [1, 2, 3, 4], value=[-1, 1, -1, 1]).at(2)
    for measure in (rule.merit, rule.held_out_measure):
        assert measure in MEASURES
        assert 0 <= rule().value_of(measure, point) <= 1
