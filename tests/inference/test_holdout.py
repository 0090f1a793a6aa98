from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given

import rocwidgets as rw
from rocwidgets.core.rules import other_folds
from rocwidgets.core.rules.registry import RULES_OF_RATES
from rocwidgets.sources import progress
from tests.oracles import costs, large_results, limits, priors, samples


@given(samples(folds=3), limits, costs, priors)
@pytest.mark.parametrize("rule", RULES_OF_RATES)
def test_each_fold_is_cut_where_the_others_say(rule, sample, limit, fn_cost, prior):
    prior = None if rule in ("min_precision", "max_flagged") else prior
    limit = min(limit, 0.99) if rule == "max_flagged" else limit
    judged = []
    for number, fold in enumerate(sample.folds()):
        others = sample.where(lambda row, number=number: row.fold != number)
        point = others.chosen(rule, limit, fn_cost, prior)
        judged.append(fold.at(point and point.threshold))
    limit = None if RULES_OF_RATES[rule].default_limit is None else limit
    # So few cuts at a time make even these samples take several rounds.
    with patch.multiple(other_folds, _FIRST_CUTS=2, _CUTS=2):
        found = sample.results().held_out(rule=rule, limit=limit, fn_cost=fn_cost, prior=prior)
    assert (found.tp, found.fp) == (sum(p.tp for p in judged), sum(p.fp for p in judged))
    assert (found.positives, found.negatives) == (sample.total(True), sample.total(False))


def test_flag_nothing_leaves_an_infinite_score_of_the_judged_fold_alone():
    results = rw.Results([0, 1, 0, 1], [np.inf, 1, 3, 2], folds=[0, 0, 1, 1])
    assert results.held_out(fp_cost=10).fp == 0


def test_a_fold_of_one_class_is_judged_too():
    results = rw.Results([1, 0, 1, 0, 0, 0], [5, 1, 5, 2, 6, 3], folds=[0, 0, 1, 1, 2, 2])
    found = results.held_out(fn_cost=5)
    assert (found.tp, found.fp, found.fn, found.tn) == (2, 1, 0, 3)


def test_folds_that_cannot_be_held_out_say_why():
    with pytest.raises(rw.UndefinedCurve, match="positives in two folds"):
        rw.Results([1, 0, 1, 0], [4, 3, 2, 1], folds=[0, 1, 0, 1]).held_out()


def test_progress_is_told_or_else_shown(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    results, shares = rw.Results([1, 0, 1, 0], [4, 1, 3, 2], folds=[1, 1, 2, 2]), []
    results.held_out(progress=shares.append)
    assert (shares, capsys.readouterr().err) == ([0, 0.5, 1], "")
    results.held_out(fn_cost=2)
    assert "Holding out" in capsys.readouterr().err


@pytest.mark.parametrize("rule", RULES_OF_RATES)
@pytest.mark.parametrize(
    "kind", [{}, {"decimals": 1, "lower": True}, {"weighted": True, "decimals": 3}], ids=str
)
def test_all_folds_at_once_are_cut_as_one_by_one(rule, kind, monkeypatch):
    results, again = (large_results(3, folds=[0.4, *[0.1] * 6], **kind) for _ in range(2))
    at_once = results.held_out(rule=rule, prior=0.6)
    monkeypatch.setattr(other_folds, "thresholds", lambda *_: None)
    assert again.held_out(rule=rule, prior=0.6) == at_once
