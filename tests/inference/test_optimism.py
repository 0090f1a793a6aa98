"""`held_out` on rows without folds."""

import numpy as np
import polars as pl
import pytest
from scipy.special import ndtr

import rocwidgets as rw
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.rules import random_splits
from rocwidgets.core.rules.registry import RULES_OF_RATES, Youden, make_rule
from rocwidgets.inference.decisions import holdout
from tests.designs import KINDS


def table(kind="", rows=80, seed=0, decimals=1):
    rng = np.random.default_rng(seed)
    y = rng.permutation(rows) < 0.4 * rows
    columns = {
        "counts": rng.integers(1, 4, rows),
        "sample_weight": rng.lognormal(0, 0.5, rows),
        "clusters": rng.integers(0, rows // 3, rows),
    }
    scores = (rng.normal(size=rows) + y).round(decimals)
    return {"y_true": y, "y_score": scores} | {name: columns[name] for name in kind.split()}


def rates(columns, **options):
    outcome = rw.Results(**columns).held_out(**{"rule": "youden"} | options)
    return outcome.tpr, outcome.fpr


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("kind", ["", "counts sample_weight"])
@pytest.mark.parametrize("rule", RULES_OF_RATES)
def test_a_split_is_judged_as_the_same_folds_would_be(rule, kind, direction, monkeypatch):
    columns = table(kind) | {"direction": direction}
    columns["y_score"] *= -1 if direction == "lower" else 1
    folds = np.arange(80) % 10
    monkeypatch.setattr(random_splits, "deal_clusters", lambda *_: np.arange(10))
    monkeypatch.setattr(
        "rocwidgets.inference.decisions.random_holdout._for_fewer_rows", lambda r, *_, **__: r
    )
    options = {"rule": rule, "limit": 0.6} if rule == "min_precision" else {"rule": rule}
    expected = rates(columns | {"folds": folds}, **options)
    assert rates(columns | {"clusters": folds}, **options) == pytest.approx(expected)


def test_with_a_row_of_each_class_in_a_fold_the_outcome_is_known():
    # Only the lowest positive falls short of a threshold that the other positives set.
    outcome = rw.Results(np.arange(20) >= 10, np.arange(20)).held_out(rule="youden")
    assert (outcome.tp, outcome.fn, outcome.fp, outcome.tn) == pytest.approx((9, 1, 0, 10))


@pytest.mark.parametrize("kind", KINDS)
def test_the_order_of_the_rows_changes_nothing(kind):
    columns = table(kind)
    order = np.random.default_rng(1).permutation(80)
    shuffled = {name: column[order] for name, column in columns.items()}
    assert rates(shuffled) == pytest.approx(rates(columns), abs=1e-12)


@pytest.mark.parametrize("rule", ["youden", "max_fpr", "min_tpr"])
@pytest.mark.parametrize("kind", ["sample_weight", "sample_weight clusters"])
def test_the_scale_of_the_weights_changes_nothing(kind, rule):
    columns = table(kind)
    columns["sample_weight"] = columns["sample_weight"].round() + 1
    scaled = columns | {"sample_weight": columns["sample_weight"] * 0.1}
    assert rates(scaled, rule=rule) == pytest.approx(rates(columns, rule=rule), abs=1e-12)


@pytest.mark.parametrize("kind", ["counts", "counts sample_weight", "counts clusters"])
@pytest.mark.parametrize("rule", ["youden", "min_tpr"])
def test_counts_are_the_rows_written_out(kind, rule):
    columns = table(kind)
    each = np.arange(80).repeat(columns["counts"])
    written_out = {name: column[each] for name, column in columns.items() if name != "counts"}
    assert rates(columns, rule=rule) == pytest.approx(rates(written_out, rule=rule), abs=1e-12)


@pytest.mark.parametrize("weights", [None, [1, 2, 1, 2, 1, 2]])
def test_huge_counts_are_not_written_out(weights):
    counts = np.array([1, 2, 7, 6, 3, 1]) * 10**11
    results = rw.Results([1, 1, 1, 0, 0, 0], [1, 2, 3] * 2, counts=counts, sample_weight=weights)
    point, outcome = results.choose("youden"), results.held_out(rule="youden")
    assert (outcome.tp, outcome.fp) == pytest.approx((point.tp, point.fp))


def test_clusters_stay_whole():
    # A twin among the choosing rows would vouch for each row of this noise.
    rng = np.random.default_rng(0)
    gains = []
    for _ in range(20):
        patient = np.arange(30).repeat(8)
        columns = {"y_true": patient % 2, "y_score": rng.normal(size=30)[patient]}
        gains.append([np.subtract(*rates(columns | c)) for c in ({}, {"clusters": patient})])
    by_row, by_cluster = np.mean(gains, axis=0)
    assert by_row > 0.15
    assert abs(by_cluster) < 0.08


def test_the_optimism_of_youdens_index_goes():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    errors = []
    for _ in range(150):
        results = rw.Results(y, rng.normal(size=60) + 0.5 * y)
        point = results.choose("youden")
        truth = ndtr(0.5 - point.threshold) - ndtr(-point.threshold)
        errors.append([point.youden - truth, results.held_out(rule="youden").youden - truth])
    apparent, held_out = np.mean(errors, axis=0)
    assert apparent > 0.1
    assert abs(held_out) < 0.03


@pytest.mark.parametrize(("positives", "caught"), [(10, 9), (20, 18), (30, 27)])
def test_a_limit_is_as_strict_on_the_choosing_rows_as_on_all(positives, caught):
    # Dense negatives keep the threshold at the very positive that meets the limit.
    scores = np.append(np.arange(positives), np.arange(-1, positives, 0.1) + 0.05)
    y = np.arange(len(scores)) < positives
    outcome = rw.Results(y, scores).held_out(rule="min_tpr", limit=0.9)
    assert outcome.tpr == pytest.approx(caught / (positives + 1), abs=0.015)


def test_a_confidence_that_all_rows_just_reach_is_held_out():
    results = rw.Results(np.arange(118) % 2, np.arange(118))
    assert results.held_out(rule="max_fpr", limit=0.05, confidence=0.95).fpr < 0.05
    with pytest.raises(rw.UnreachableLimit, match="takes 299 negatives"):
        results.held_out(rule="max_fpr", limit=0.01, confidence=0.95)


@pytest.mark.parametrize("kind", ["", "sample_weight"])
@pytest.mark.parametrize("rule", ["cost", "eer", "max_fpr"])
def test_fewer_thresholds_on_large_data_change_little(rule, kind, monkeypatch):
    columns = table(kind, rows=12_000, decimals=9)
    thinned = rates(columns, rule=rule)
    monkeypatch.setattr(random_splits, "_FEW_ROWS", 12_000)
    assert thinned == pytest.approx(rates(columns, rule=rule), abs=0.002)


def test_a_rule_without_losses_is_held_out_alike():
    class Slow(Youden):
        def losses(self, fpr, tpr, prevalence):
            return None

    case = rw.Results(**table())._case(None, None)
    slow, quick = (holdout.held_out(case, r, None) for r in (Slow(), Youden()))
    assert slow == quick


def test_infinite_scores_are_not_flagged_by_a_rule_that_flags_nothing():
    results = rw.Results([0, 0, 0, 1, 1], [np.inf, np.inf, 3, 1, 2])
    assert results.held_out(fp_cost=10).fp == 0


def test_two_rows_of_a_class_are_enough_and_one_is_not():
    assert rw.Results([0, 0, 1, 1], [1, 2, 3, 4]).held_out(rule="youden").tpr == 0.5
    with pytest.raises(rw.UndefinedCurve, match="two positives"):
        rw.Results([0, 0, 0, 1], [1, 2, 3, 4]).held_out()
    with pytest.raises(rw.UndefinedCurve, match="two clusters"):
        rw.Results([0, 0, 1, 1], [1, 2, 3, 4], clusters=[1, 2, 3, 3]).held_out()


def frame_of(columns):
    return pl.DataFrame(columns).rename({"y_true": "label", "y_score": "score"})


@pytest.mark.parametrize("kind", ["", "sample_weight", "clusters"])
def test_a_cohort_is_held_out_as_its_rows_alone(kind):
    frame = frame_of(table(kind)).with_columns(site=np.arange(80) % 2)
    roles = {"label": "label", "scores": "score"} | {name: name for name in kind.split()}
    cohort = rw.Cohorts.from_frame(frame, by="site", **roles)[1]
    alone = rw.Results.from_frame(frame.filter(site=1), **roles)
    assert cohort.held_out() == alone.held_out()


def test_a_lazy_frame_is_held_out_or_says_why_not():
    frame = frame_of(table("sample_weight"))
    plain = frame.drop("sample_weight")
    lazy, eager = (
        rw.Results.from_frame(f, label="label", scores="score") for f in (plain.lazy(), plain)
    )
    assert lazy.held_out() == eager.held_out()
    with pytest.raises(rw.UndefinedCurve, match="lazy frame"):
        rw.Results.from_frame(frame.lazy(), label="label", scores="score").held_out()


def test_progress_can_cancel_and_only_a_finished_outcome_is_kept():
    def cancel(share):
        if share > 0.25:
            raise InterruptedError

    case = rw.Results(**table())._case(None, None)
    rule = make_rule("youden", None, Costs())
    with pytest.raises(InterruptedError):
        holdout.held_out(case, rule, cancel)
    shares = []
    outcome = holdout.held_out(case, rule, shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert (outcome.tpr, outcome.fpr) == rates(table())
    assert holdout.held_out(case, rule, cancel) is outcome


@pytest.mark.parametrize("rule", ["youden", "eer", "max_fpr"])
def test_bins_are_held_out_about_as_their_rows(rule):
    frame = frame_of(table(rows=120_000, decimals=9))
    binned, exact = (
        rw.Results.from_frame(each, label="label", scores="score") for each in (frame.lazy(), frame)
    )
    assert binned._source.binned
    outcome, expected = (results.held_out(rule=rule) for results in (binned, exact))
    assert (outcome.youden, outcome.fpr) == pytest.approx((expected.youden, expected.fpr), abs=0.01)
