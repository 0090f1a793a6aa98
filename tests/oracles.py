"""Slow, obvious answers in exact fractions, and random inputs to ask them about."""

import math
import warnings
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

import rocwidgets as rw
from rocwidgets.core.curves.shares import as_meant


def assert_close(actual, expected, tolerance=1e-12):
    """Compare numbers or nested lists of them, which may be fractions or text such as "1/3"."""
    exact = np.vectorize(lambda v: float(Fraction(v) if isinstance(v, str) else v), otypes=[float])
    expected = exact(np.array(expected, dtype=object))
    assert np.shape(actual) == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def quietly():
    return warnings.catch_warnings(action="ignore", category=rw.DataWarning)


class Point(NamedTuple):
    """A threshold of None is "flag nothing"."""

    threshold: float | None
    fp: Fraction
    tp: Fraction
    fpr: Fraction
    tpr: Fraction

    def precision(self, prior=None):
        if prior is None:
            return self.tp / (self.tp + self.fp)
        return prior * self.tpr / (prior * self.tpr + (1 - prior) * self.fpr)


@cache
def _exact_product(weight, count):
    return Fraction(weight) * count


class Row(NamedTuple):
    positive: bool
    score: float
    weight: float = 1
    count: int = 1
    fold: int = 0

    @property
    def mass(self):
        return _exact_product(self.weight, self.count)


@dataclass(frozen=True)
class Sample:
    rows: tuple[Row, ...]
    lower: bool = False

    def results(self):
        labels, scores, weights, counts, folds = zip(*self.rows, strict=True)
        with quietly():
            return rw.Results(
                labels,
                scores,
                sample_weight=None if set(weights) == {1} else weights,
                counts=None if set(counts) == {1} else counts,
                folds=None if set(folds) == {0} else folds,
                direction="lower" if self.lower else "higher",
            )

    def curve(self):
        return self.results().curve()

    def other_target(self):
        rows = tuple(row._replace(positive=not row.positive) for row in self.rows)
        return Sample(rows, not self.lower)

    def where(self, keep):
        return replace(self, rows=tuple(filter(keep, self.rows)))

    def folds(self):
        names = sorted({row.fold for row in self.rows})
        return [self.where(lambda row, name=name: row.fold == name) for name in names]

    def total(self, positive):
        return sum(row.mass for row in self.rows if row.positive == positive)

    @cached_property
    def class_totals(self):
        return self.total(False), self.total(True)

    @cached_property
    def prevalence(self):
        return self.total(True) / (self.total(True) + self.total(False))

    def flags(self, score, threshold):
        return threshold is not None and (score <= threshold if self.lower else score >= threshold)

    def at(self, threshold):
        flagged = self.where(lambda row: self.flags(row.score, threshold))
        fp = Fraction(flagged.total(False))
        tp = Fraction(flagged.total(True))
        negatives, positives = self.class_totals
        return Point(threshold, fp, tp, fp / negatives, tp / positives)

    def thresholds(self):
        return [None, *sorted({r.score for r in self.rows if r.mass}, reverse=not self.lower)]

    def points(self):
        return [self.at(threshold) for threshold in self.thresholds()]

    def reported(self, threshold):
        """Return a threshold as the package writes it."""
        beyond = -math.inf if self.lower else math.inf
        if threshold is not None:
            return threshold
        return math.nan if beyond in self.thresholds() else beyond

    def auc(self):
        wins = sum(
            a.mass * b.mass * (Fraction(1, 2) if a.score == b.score else 1)
            for a in self.rows
            for b in self.rows
            if a.positive and not b.positive and self.flags(a.score, b.score)
        )
        return wins / (self.total(True) * self.total(False))

    def average_precision(self, prior=None):
        return sum((b.tpr - a.tpr) * b.precision(prior) for a, b in pairwise(self.points()))

    def cheapest(self, fp_cost=1, fn_cost=1, prior=None):
        """Return the lowest expected cost, and every point that has it."""
        prior = self.prevalence if prior is None else prior
        points = self.points()
        costs = [fp_cost * (1 - prior) * p.fpr + fn_cost * prior * (1 - p.tpr) for p in points]
        return min(costs), [p for p, cost in zip(points, costs, strict=True) if cost == min(costs)]

    def within(self, rule, limit, prior=None):
        """Return the best point within a limit, or None. Rates are compared as floats."""
        points = self.points()
        if rule == "min_tpr":
            met = [p for p in points if float(p.tpr) >= limit]
            return min(met, key=lambda p: (p.fpr, -p.tpr))
        if rule == "max_fpr":
            met = [p for p in points if float(p.fpr) <= limit]
        elif rule == "min_specificity":
            met = [p for p in points if float(1 - p.fpr) >= limit]
        elif rule == "max_flagged":
            met = [p for p in points if self.flags_at_most(p, limit, prior)]
        else:
            met = [p for p in points[1:] if p.tp and float(p.precision(prior)) >= limit]
        return min(met, key=lambda p: (-p.tpr, p.fpr), default=None)

    def flags_at_most(self, point, limit, prior):
        if limit >= 1:
            return sum(r.count for r in self.rows if self.flags(r.score, point.threshold)) <= limit
        prior = self.prevalence if prior is None else prior
        return float(prior * point.tpr + (1 - prior) * point.fpr) <= limit

    def merit(self, rule, point, prior=None, beta=1):
        """Return Youden's index, the F-score, or MCC times its size, which is a fraction."""
        prior = self.prevalence if prior is None else prior
        tp = prior * point.tpr
        fn = prior * (1 - point.tpr)
        fp = (1 - prior) * point.fpr
        tn = (1 - prior) * (1 - point.fpr)
        if rule == "youden":
            return point.tpr - point.fpr
        if rule == "f1":
            return (1 + beta**2) * tp / ((1 + beta**2) * tp + beta**2 * fn + fp)
        top = tp * tn - fp * fn
        bottom = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
        return top * abs(top) / bottom if bottom else 0

    def chosen(self, rule, limit=None, fn_cost=1, prior=None, beta=1):
        """Return the point of any rule by trying every threshold, or None if it cannot be met."""
        if rule == "cost":
            return self.cheapest(1, fn_cost, prior)[1][0]
        if rule in ("youden", "f1", "mcc"):
            return max(self.points(), key=lambda point: self.merit(rule, point, prior, beta))
        return self.nearest_equal_error() if rule == "eer" else self.within(rule, limit, prior)

    def nearest_equal_error(self):
        return min(self.points(), key=lambda p: abs(p.fpr + p.tpr - 1))


def eer(points):
    for a, b in pairwise(points):
        start = a.fpr + a.tpr - 1
        end = b.fpr + b.tpr - 1
        if start < 0 <= end:
            return a.fpr + (b.fpr - a.fpr) * start / (start - end)
    raise AssertionError("Every curve crosses FPR = FNR.")


def hull(points):
    """Wrap the points from (0, 0): always the steepest next one, and of those the farthest."""
    corners = [points[0]]
    while (last := corners[-1]).fpr + last.tpr < 2:

        def steepness(point, last=last):
            run = point.fpr - last.fpr
            rise = point.tpr - last.tpr
            return rise / (run + rise), run + rise

        ahead = [p for p in points if p.fpr >= last.fpr and p.tpr >= last.tpr]
        corners.append(max((p for p in ahead if p[-2:] != last[-2:]), key=steepness))
    return corners


def heights(points, fpr):
    """Return the lowest and the highest TPR of the polyline at `fpr`."""
    tprs = [p.tpr for p in points if p.fpr == fpr] or [
        a.tpr + (b.tpr - a.tpr) * (fpr - a.fpr) / (b.fpr - a.fpr)
        for a, b in pairwise(points)
        if a.fpr < fpr < b.fpr
    ]
    return min(tprs), max(tprs)


def rates(points):
    return [[point.fpr for point in points], [point.tpr for point in points]]


def large_results(seed, rows=6_000, *, lower=False, decimals=12, weighted=False, folds=None):
    """Too many rows for fractions. `folds` gives each fold's share of them."""
    rng = np.random.default_rng(seed)
    labels = rng.random(rows) < 0.35
    fold = None if folds is None else rng.choice(len(folds), rows, p=folds)
    scores = (rng.normal(size=rows) + labels + (0 if fold is None else fold)).round(decimals)
    scores[:6] = [np.inf, -np.inf] * 3
    return rw.Results(
        labels,
        -scores if lower else scores,
        sample_weight=rng.exponential(size=rows) if weighted else None,
        folds=fold,
        direction="lower" if lower else "higher",
    )


_TIED = st.integers(-3, 3).map(float)
_EXTREME = st.sampled_from([-math.inf, math.inf, 0.0, -0.0, 5e-324, 0.3, 0.1 + 0.2, 1.7e308])
_SCORES = [_TIED, st.floats(-10, 10), _TIED | _EXTREME, st.floats(allow_nan=False)]
# Sums of these are exact in floats, so that a limit is met exactly where the fractions meet it.
EXACT_WEIGHTS = (1, 0.25, 0.5, 3, 40)
ROUNDED_WEIGHTS = (1, 0.1, 0.7, 1 / 3, 250.3)


@cache
def _row_strategies(score, weights, largest_count, fold):
    """Return strategies for a positive row, a negative row and a row of either class.

    Hypothesis takes longer to check a new strategy than to draw from it, so each is made once.
    """
    rest = (score, st.sampled_from(weights), st.integers(1, largest_count), st.just(fold))
    labels = st.just(True), st.just(False), st.booleans()
    return [st.builds(Row, label, *rest) for label in labels]


@st.composite
def samples(draw, folds=1, weights=EXACT_WEIGHTS):
    """Rows with ties, infinities, weights and counts; each fold has both classes."""
    score = draw(st.sampled_from(_SCORES))
    weights = tuple(weights) if draw(st.booleans()) else (1,)
    most = draw(st.sampled_from([1, 4]))
    rows = []
    for fold in range(folds):
        positive, negative, either = _row_strategies(score, weights, most, fold)
        rows += [draw(positive), draw(negative)]
        rows += draw(st.lists(either, max_size=6 + 12 // folds))
    if draw(st.booleans()) and most > 1:
        rows.append(Row(draw(st.booleans()), draw(score), count=0))
    return Sample(tuple(draw(st.permutations(rows))), draw(st.booleans()))


# A float that is a rounding error from a round share means that share: see core/test_shares.py.
limits = st.fractions(0, 1, max_denominator=12).map(float) | st.floats(0, 1).map(as_meant).map(
    float
)
priors = st.none() | st.sampled_from(
    [Fraction(1, n) for n in (2, 3, 10, 10_000)] + [Fraction(4, 5)]
)
costs = st.sampled_from([1, 2, 3, 10, 1_000])
