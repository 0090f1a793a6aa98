"""Resamples against the rows that they stand for, and the intervals that follow."""

import math
from collections import Counter
from itertools import cycle, product
from operator import attrgetter
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import chisquare

import rocwidgets as rw
from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.rules.registry import RULES_OF_RATES, LowestCost, make_rule
from rocwidgets.core.uncertainty import resampling
from rocwidgets.core.uncertainty.resampled import Cells
from rocwidgets.inference import sampling
from rocwidgets.inference.bootstrap import OF_RESAMPLES, resampled
from rocwidgets.inference.case import Case
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.results import source_of
from tests.designs import KINDS, design, repeated
from tests.oracles import assert_close


def test_the_distribution_is_that_of_a_full_enumeration():
    cells = Cells(rw.Results([1, 0, 1, 0, 0, 0], [6, 5, 4, 3, 2, 1]).curve()._ranked)
    [drawn] = resampling.of_curve(cells, np.random.default_rng(0)).draw(20_480)
    seen = Counter(drawn.auc())
    in_1024 = {0: 1, 0.25: 12, 0.5: 56, 0.625: 24, 0.75: 216, 0.875: 216, 1: 499}
    assert chisquare([seen[auc] for auc in in_1024], [20 * n for n in in_1024.values()])[1] > 0.01


@pytest.mark.parametrize("sizes", [[1] * 11_000, [1, 5, 2], [500, 1, 3_000], [2] * 9_000])
def test_every_row_is_equally_likely(sizes):
    sizes = np.array(sizes)
    drawn = resampling.multinomial(sizes, np.random.default_rng(1))(300)
    assert set(drawn.sum(axis=1)) == {sizes.sum()}
    assert chisquare(drawn.sum(axis=0), 300 * sizes)[1] > 0.01


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("pooled", [False, True])
def test_a_resample_is_the_curve_of_the_clusters_drawn(pooled, lower):
    source = source_of(design("sample_weight clusters", lower=lower).results)
    rows, sample = source.rows, sampling.sample_of(source, True)
    scores, cells = (
        sampling.row_scores(source, "b", True),
        Cells(Case(source, "b", True).curve, pooled),
    )
    [resamples] = resampling.of_units([(cells, scores)], sample, np.random.default_rng(0)).draw(15)
    draws = resampling._times_drawn(sample, np.random.default_rng(0))(15)
    for curve, *drawn in zip(resamples.curves(), *draws, strict=True):
        times = np.empty(len(rows))
        for members, of_units in zip(sample.classes, drawn, strict=True):
            times[members.rows] = members.by_row(of_units)
        assert len(set(zip(rows.clusters.codes, times, strict=True))) == len(rows.clusters.values)
        expected = rw.Results(
            rows.is_class(True),
            scores,
            sample_weight=times * rows.sample_weight,
            direction="lower" if lower else "higher",
        ).curve()
        assert_close([curve.auc, curve.eer], [expected.auc, expected.eer])
        assert_close(curve.convex.thresholds[:-1], expected.hull.thresholds[:-1])


def some_resamples(kind, name, lower, pooled=True):
    source = source_of(design(kind, rows=30, lower=lower).results)
    case, rng = Case(source, name, True), np.random.default_rng(0)
    cells, scores = Cells(case.curve, pooled), sampling.row_scores(source, name, True)
    if sampling.is_independent(source):
        return case, *resampling.of_curve(cells, rng).draw(25)
    return case, *resampling.of_units(
        [(cells, scores)], sampling.sample_of(source, True), rng
    ).draw(25)


SAMPLES = [("", "a", False), ("", "c", True), ("counts", "b", False), (KINDS[-1], "b", True)]


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("statistic", sorted(set(OF_RESAMPLES) - {"threshold", "profit"}))
def test_a_batch_has_the_measures_of_its_curves(statistic, sample):
    case, resamples = some_resamples(*sample)
    parts = [PartialArea(), PartialArea((1 / 6, 0.5), None, True), PartialArea((0, 1))]
    parts += [PartialArea(tpr=(0.5, 1)), PartialArea(tpr=(0, 0.3))] * (statistic == "partial_auc")
    for part, costs in zip(parts, cycle([Costs(), Costs(2, 7, 0.05)])):
        asked = Evaluation(case, LowestCost(costs), part)
        each = [SimpleNamespace(**vars(asked), curve=curve) for curve in resamples.curves()]
        # The AUC's measure reads the case, which a resample does not have.
        compute = attrgetter("curve.auc") if statistic == "auc" else MEASURES[statistic].compute
        expected = [compute(one) for one in each]
        assert_close(OF_RESAMPLES[statistic](resamples, asked), expected)


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("key", RULES_OF_RATES)
def test_a_batch_has_the_thresholds_of_its_curves(key, sample):
    limits = [None] if RULES_OF_RATES[key].default_limit is None else [0, 1 / 6, 0.5, 0.75, 1]
    for limit, costs in product(limits, [Costs(), Costs(2, 7, 0.3)]):
        case, resamples = some_resamples(*sample, pooled=RULES_OF_RATES[key].at_a_positive)
        rule = Evaluation(case, make_rule(key, limit, costs)).rule
        expected = [rule.threshold_or(case.curve.flag_nothing, c) for c in resamples.curves()]
        assert resamples.thresholds(rule).tolist() == expected


@pytest.mark.parametrize(
    "options",
    [
        {"rule": "max_fpr", "limit": 0.2, "confidence": 0.99},
        {"rule": "max_flagged", "limit": 50},
        {"rule": "f1", "beta": 3},
    ],
)
def test_a_rules_options_hold_in_each_resample(options):
    results = design("", rows=3000).results
    found = results.bootstrap("threshold", "c", n_resamples=200, rng=0, **options)
    assert found.low <= found.estimate == results.choose(classifier="c", **options).threshold
    assert found.estimate < found.high < found.low + 1.2


def test_partial_areas_have_the_same_limits_on_either_scale():
    results, options = design("").results, {"fpr": (0.1, 0.3), "rng": 0, "n_resamples": 200}
    raw, scaled = (
        results.bootstrap("partial_auc", "c", standardized=flag, **options)
        for flag in (False, True)
    )
    assert_close((1 + (np.array([raw.low, raw.high]) - 0.04) / 0.16) / 2, [scaled.low, scaled.high])


def test_average_precision_is_covered_on_few_rows():
    y, rng, truth = np.arange(60) < 30, np.random.default_rng(0), 0.853
    samples = (rw.Results(y, rng.normal(1.5 * y)) for _ in range(200))
    found = [each.bootstrap("average_precision", n_resamples=200, rng=rng) for each in samples]
    # Plain percentiles are too high in about 22 of 200.
    assert sum(each.low > truth for each in found) <= 13


def test_min_dcf_allows_for_false_alarms_that_were_not_seen():
    results = rw.Results([1, 1, 0], [3, 1, 2], counts=[900, 100, 1000])
    found = results.bootstrap("min_dcf", prior=0.01, rng=0)
    # Three or four false alarms in a thousand may be the truth, and each costs 0.099.
    assert_close([found.low, found.estimate, found.high], [0.08, 0.1, 0.48], 0.005)


def test_further_statistics_are_estimated_as_on_the_curve():
    results = design("", rows=300).results
    curve, options = results.curve("c"), {"prior": 0.1, "fn_cost": 4}
    statistics = "min_dcf", "tpr_at_fpr", "partial_auc"
    found = results.bootstrap_many(statistics, "c", fpr=0.2, rng=0, **options).values()
    expected = curve.min_dcf(**options), curve.tpr_at(0.2), curve.partial_auc((0, 0.2))
    assert_close([each.estimate for each in found], expected)
    assert all(each.low < each.estimate < each.high for each in found)


@pytest.mark.parametrize("kind", KINDS)
def test_it_agrees_with_delong_on_many_rows(kind):
    results = design(kind, rows=900).results
    found, expected = results.bootstrap("auc", "b", rng=0), results.auc_interval("b")
    assert_close([found.low, found.high], [expected.low, expected.high], 0.005)


def test_repeats_are_drawn_together():
    data = design("", rows=400)
    again = repeated(data.y, data.scores, 4).bootstrap("auc", "c", rng=0, retraining=False)
    once = data.results.bootstrap("auc", "c", rng=0)
    assert_close([again.low, again.high], [once.low, once.high], 0.006)


def test_one_pass_gives_what_separate_ones_do():
    results, options = design("").results, {"n_resamples": 60, "rng": 3, "prior": 0.2}
    together = results.bootstrap_many(classifier="c", **options)
    assert together == {name: results.bootstrap(name, "c", **options) for name in together}
    assert together["average_precision"].estimate == results.curve("c").average_precision_at(0.2)
    assert together["auc"] != results.bootstrap("auc", "c", **options | {"rng": 4})


def test_huge_counts_are_not_written_out():
    results = rw.Results([1, 1, 0, 0], [5, 2, 5, 2], counts=np.array([8, 2, 1, 9]) * 10**11)
    found, expected = results.bootstrap("auc", rng=0), results.auc_interval()
    assert_close([found.low, found.high], [expected.low, expected.high], 1e-7)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("top", [9, math.inf])
def test_a_limit_can_be_to_flag_nothing(sign, top):
    scores, direction = sign * np.array([top, 5, 4, 3, 2, 1]), "higher" if sign == 1 else "lower"
    results = rw.Results([0, 1, 1, 0, 0, 1], scores, direction=direction)
    found = results.bootstrap("threshold", rule="min_precision", limit=0.6, n_resamples=200, rng=0)
    expected = [sign * 4, results.curve().flag_nothing][::sign]
    np.testing.assert_equal([found.low, found.high], expected)
    assert "interval" in repr(found)


def test_progress_is_told_and_can_cancel():
    results, shares = design("", rows=2400).results, []
    results.bootstrap("auc", "c", n_resamples=50, progress=shares.append)
    assert shares == [0, 0.25, 0.5, 0.75, 1]
    with pytest.raises(ZeroDivisionError):
        results.bootstrap("auc", "c", n_resamples=50, progress=lambda share: 1 / (share - 0.5))


@pytest.mark.parametrize("options", [{"n_resamples": 5}, {"n_resamples": 99.5}, {"rule": "best"}])
def test_bad_options(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        design("").results.bootstrap("auc", "a", **options)


def test_a_measure_that_cannot_be_resampled():
    with pytest.raises(ValueError, match="statistic must be one of 'auc', 'gini', 'ks'"):
        design("").results.bootstrap("f1", "a")


@pytest.mark.parametrize("rule", ["youden", "eer", "max_fpr"])
def test_a_function_can_ask_for_the_rates_that_each_resample_chooses(rule):
    evaluation = Evaluation(
        design("clusters").results._case("b", None), make_rule(rule, None, Costs())
    )

    def distance_from_own_curve(resamples, evaluation):
        points = [evaluation.rule.point(curve) for curve in resamples.curves()]
        expected = np.transpose([(point.fpr, point.tpr) for point in points])
        return np.abs(resamples.chosen_rates(evaluation.rule) - expected).max(axis=0)

    distances = resampled([evaluation], [distance_from_own_curve], 40, 0, None, choosing=True)
    assert distances.max() < 1e-12
