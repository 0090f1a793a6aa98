from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given

import rocwidgets as rw
from rocwidgets.core.curves.path import SMALL, Grid
from tests import oracles
from tests.oracles import ROUNDED_WEIGHTS, assert_close, large_results, priors, samples

any_samples = samples() | samples(weights=ROUNDED_WEIGHTS)


def assert_has_points(curve, sample, points):
    np.testing.assert_array_equal(curve.thresholds, [sample.reported(p.threshold) for p in points])
    assert_close([curve.fpr, curve.tpr], oracles.rates(points))
    assert_close([curve.fp, curve.tp], [[p.fp for p in points], [p.tp for p in points]], 1e-10)
    assert_close(curve.fnr, [1 - p.tpr for p in points])
    assert_close(curve.precision, [np.nan] + [p.precision() for p in points[1:]])
    assert (curve.fpr[0], curve.tpr[0], curve.fpr[-1], curve.tpr[-1]) == (0, 0, 1, 1)


@given(any_samples)
def test_arrays_for_either_target(sample):
    results = sample.results()
    other = sample.other_target()
    assert_has_points(results.curve(), sample, sample.points())
    assert_has_points(results.curve(target=False), other, other.points())


@given(any_samples, priors)
def test_summary_numbers_for_either_target(sample, prior):
    results = sample.results()
    for target, truth in ((True, sample), (False, sample.other_target())):
        curve = results.curve(target=target)
        assert_close(curve.auc, truth.auc())
        assert_close(curve.eer, oracles.eer(truth.points()))
        assert_close(curve.prevalence, truth.prevalence)
        assert_close(curve.average_precision, truth.average_precision())
        assert_close(curve.average_precision_at(prior), truth.average_precision(prior))


@given(samples())
def test_hull_has_the_corners_only(sample):
    corners = oracles.hull(sample.points())
    hull = sample.curve().hull
    assert_has_points(hull, sample, corners)
    assert_has_points(hull.hull, sample, corners)
    assert_close(hull.eer, oracles.eer(corners))
    assert_close(hull.auc, np.trapezoid(hull.tpr, hull.fpr))


@given(samples(weights=ROUNDED_WEIGHTS))
def test_hull_with_weights_that_round(sample):
    fpr, tpr = np.array(oracles.rates(oracles.hull(sample.points())), dtype=float)
    assert_close(sample.curve().hull.auc, np.trapezoid(tpr, fpr))


@given(samples())
def test_tpr_at_gives_the_top_and_the_foot_of_a_run(sample):
    points = sample.points()
    curve = sample.curve()
    places = [p.fpr for p in points]
    places += [(a + 2 * b) / 3 for a, b in pairwise(places)]
    fprs = np.array(places, dtype=float)
    heights = np.column_stack([curve.tpr_at(fprs, top=False), curve.tpr_at(fprs)])
    assert_close(heights, [oracles.heights(points, fpr) for fpr in places], 1e-10)


@pytest.mark.parametrize("weight", [0.1, 0.7, 1 / 3, 1e-9, 12345.678])
def test_class_weights_move_no_rate_across_a_limit(weight):
    labels = np.tile([1, 0], 20)
    scores = np.arange(40, 0, -1)
    plain = rw.Results(labels, scores).curve()
    weighted = rw.Results(labels, scores, sample_weight=np.where(labels, 0.3, weight)).curve()
    assert_close(weighted.fp[-1] / weight, 20)
    np.testing.assert_array_equal(weighted.tpr_at(plain.fpr), plain.tpr_at(plain.fpr))
    for rate in plain.fpr:
        assert weighted.at(max_fpr=rate).threshold == plain.at(max_fpr=rate).threshold
        assert weighted.at(min_tpr=rate).threshold == plain.at(min_tpr=rate).threshold


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("decimals", [1, 12])
@pytest.mark.parametrize("weighted", [False, True])
def test_trace_keeps_exact_points_and_skips_only_inside_a_cell(lower, decimals, weighted):
    curve = large_results(1, lower=lower, decimals=decimals, weighted=weighted).curve()
    grid = Grid(np.linspace(0, 1, 41), np.geomspace(1e-3, 1, 30))
    path = curve._ranked.trace(grid)
    assert curve._ranked.size > SMALL
    assert len(path) <= 2 * (41 + 30) + 5
    kept = np.flatnonzero(np.isin(curve.thresholds, path.thresholds) | np.isnan(curve.thresholds))
    np.testing.assert_array_equal(path.thresholds, curve.thresholds[kept])
    np.testing.assert_array_equal([path.fpr, path.tpr], [curve.fpr[kept], curve.tpr[kept]])
    assert (kept[0], kept[-1]) == (0, len(curve.fpr) - 1)
    for rates, lines in ((path.fpr, grid.fpr), (path.tpr, grid.tpr)):
        crossed = (rates[:-1, None] < lines) & (lines < rates[1:, None])
        assert not crossed[np.diff(kept) > 1].any()


def test_a_subdivided_path_has_a_vertex_on_each_line_that_it_crosses():
    path = rw.Results([1, 1, 0], [2, 1, 1]).curve()._ranked.convex
    bent = path.subdivided(Grid(np.array([0, 0.25, 1]), np.array([0.1, 0.75])))
    assert_close([bent.fpr, bent.tpr], [[0, 0, 0, 0.25, 0.5, 1], [0, 0.1, 0.5, 0.625, 0.75, 1]])
    upright = path.subdivided(Grid(np.array([0.25]), np.array([0.1])), np.array([True, False]))
    assert_close([upright.fpr, upright.tpr], [[0, 0, 0, 1], [0, 0.1, 0.5, 1]])


def test_threads_give_scikit_learns_numbers():
    from sklearn.metrics import average_precision_score, roc_auc_score

    rng = np.random.default_rng(0)
    labels = rng.random(120_000) < 0.2
    scores = (rng.normal(size=len(labels)) + labels).round(3)
    curve = rw.Results(labels, scores).curve()
    assert_close(curve.auc, roc_auc_score(labels, scores))
    assert_close(curve.average_precision, average_precision_score(labels, scores))


def test_to_frame():
    curve = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).curve()
    frame = curve.to_frame()
    counts = ["tp", "fp", "fn", "tn"]
    rates = ["tpr", "fpr", "fnr", "specificity", "precision"]
    assert list(frame) == ["threshold", *counts, *rates]
    assert_close(frame.iloc[3], [0.35, 2, 1, 0, 1, 1, 0.5, 0, 0.5, "2/3"])
    frame.loc[0, "tpr"] = 9
    assert curve.tpr[0] == 0


@given(samples())
def test_rows_around_a_score_are_those_flagged_without_and_with_its_ties(sample):
    curve = sample.results().curve()
    scores = np.append(curve.thresholds[1:], [-np.inf, 0.123, np.inf])
    for ranking in (curve._ranked.positives, curve._ranked.negatives):
        ahead = np.less if curve.lower else np.greater
        before = ahead(ranking.values, scores[:, None]).sum(axis=1)
        tied = (ranking.values == scores[:, None]).sum(axis=1)
        np.testing.assert_array_equal(ranking.rows_around(scores), [before, before + tied])
