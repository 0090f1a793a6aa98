"""The exact ROC curve of one classifier for one target."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core import digits, handoff, measures, search
from rocwidgets.core.arrays import Floats, Ints, ends_of_runs, frozen
from rocwidgets.core.hull import upper_hull
from rocwidgets.core.memo import once, remember
from rocwidgets.core.path import SMALL, Grid, Path
from rocwidgets.core.point import Costs, OperatingPoint, Origin, check_number, precision_of
from rocwidgets.core.ranking import Ranking
from rocwidgets.core.wording import listing, percent

RULES = ("cost", "eer", "max_fpr", "min_tpr", "min_precision")


def check_rule(rule: str, limit: float) -> None:
    """Refuse a rule or a limit that `Curve.follow` cannot take."""
    if rule not in RULES:
        raise ValueError(f"rule must be one of {listing(RULES)}, not {rule!r}.")
    check_number("limit", limit, 0, 1, ends=True)


class UnreachableLimit(ValueError):
    """No threshold meets the limit that was asked for.

    >>> rw.Results([1, 0], [1, 2]).curve().at(min_precision=0.9)
    Traceback (most recent call last):
    rocwidgets.core.curve.UnreachableLimit: No threshold reaches a precision of 90.0%: ...
    """


@dataclass(frozen=True, eq=False, repr=False)
class Curve:
    """Every threshold of one classifier, from "flag nothing" to "flag everything".

    Get one from `Results.curve`. It holds only each class's sorted scores; the arrays
    (`thresholds`, `tp`, `fpr` and the rest) are built when they are first read.

    >>> curve = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).curve()
    >>> curve.auc, curve.eer
    (0.75, 0.5)
    >>> curve.thresholds
    array([ inf, 0.8 , 0.4 , 0.35, 0.1 ])
    >>> curve.best(fn_cost=10).threshold, curve.min_dcf(prior=0.5)
    (0.35, 0.5)
    >>> curve.hull.to_frame()[["fpr", "tpr"]].to_numpy().tolist()
    [[0.0, 0.0], [0.0, 0.5], [0.5, 1.0], [1.0, 1.0]]
    """

    positives: Ranking
    negatives: Ranking
    origin: Origin = Origin()
    # How often cross-validation scored each row.
    repeats: int = 1
    # Whether rows were pooled, as on a hull, so that only its own thresholds can be counted.
    coarse: bool = False
    # The lowest and highest score before pooling, which a coarse curve may no longer hold.
    pooled_range: tuple[float, ...] = ()
    # For scores that were counted in bins, the most by which `auc` can differ from the exact one.
    auc_error: float = 0.0

    @property
    def lower(self) -> bool:
        """Whether low scores are flagged."""
        return self.positives.lower

    @property
    def size(self) -> int:
        """The number of scores held."""
        return len(self.positives) + len(self.negatives)

    @property
    def prevalence(self) -> float:
        """The weighted share of the target."""
        return self.positives.total / (self.positives.total + self.negatives.total)

    @once
    def score_range(self) -> tuple[float, float]:
        """The lowest and the highest score."""
        both = self.positives.values, self.negatives.values
        return float(min(v[0] for v in both)), float(max(v[-1] for v in both))

    @property
    def flag_nothing(self) -> float:
        """The threshold beyond every score: an infinity, or NaN if a score is that infinity."""
        beyond = -math.inf if self.lower else math.inf
        return math.nan if beyond in self.score_range + self.pooled_range else beyond

    @property
    def flag_everything(self) -> float:
        """The loosest score."""
        return self.score_range[self.lower]

    def reversed(self, origin: Origin) -> Curve:
        """The other class's curve on the same unweighted scores, without another sort."""
        return Curve(self.negatives.reversed(), self.positives.reversed(), origin, self.repeats)

    @once
    def _whole(self) -> tuple[Floats, Floats, Floats]:
        scores = np.concatenate([self.negatives.values, self.positives.values])
        # NumPy's stable sort merges the two sorted runs in linear time.
        order = scores.argsort(kind="stable")
        thresholds, forward = np.full(self.size + 1, self.flag_nothing), 1 if self.lower else -1
        thresholds[1:] = scores.take(order)[::forward]
        hits = np.zeros(len(thresholds), dtype=np.intp)
        hits[1:] = (order >= len(self.negatives))[::forward]
        del scores, order
        hits.cumsum(out=hits)
        rows = np.flatnonzero(ends_of_runs(thresholds))
        if len(rows) < len(thresholds):
            thresholds, hits = thresholds[rows], hits[rows]
        rows -= hits
        fp, tp = self.negatives.weight(rows), self.positives.weight(hits)
        return frozen(thresholds), frozen(fp), frozen(tp)

    @property
    def thresholds(self) -> Floats:
        """`flag_nothing`, then each distinct score from the strictest to the loosest."""
        return self._whole[0]

    @once
    def fp(self) -> Floats:
        """False positives at each threshold."""
        return frozen(self._whole[1] / self.repeats)

    @once
    def tp(self) -> Floats:
        """True positives at each threshold."""
        return frozen(self._whole[2] / self.repeats)

    @once
    def fpr(self) -> Floats:
        """False positive rate at each threshold."""
        return frozen(self._whole[1] / self.negatives.total)

    @once
    def tpr(self) -> Floats:
        """True positive rate at each threshold."""
        return frozen(self._whole[2] / self.positives.total)

    @once
    def fnr(self) -> Floats:
        """False negative rate at each threshold."""
        return frozen((self.positives.total - self._whole[2]) / self.positives.total)

    @once
    def precision(self) -> Floats:
        """Precision at each threshold; NaN at the first, where nothing is flagged."""
        return frozen(self._precision(*self._whole[1:], None))

    def _precision(self, fp: Floats, tp: Floats, prior: float | None) -> Floats:
        return precision_of(fp, tp, self.negatives.total, self.positives.total, prior)

    def to_frame(self) -> Any:
        """A pandas frame with a row for each threshold."""
        return handoff.data_frame(self, "thresholds", "tp", "fp", "tpr", "fpr", "fnr", "precision")

    @once
    def overlap(self) -> tuple[Ints, Ints]:
        """For each distinct positive score, the negative rows flagged before it and with it."""
        return self.negatives.interleave(self.positives.steps()[0])

    @once
    def auc(self) -> float:
        """The area under the curve: how often a positive outranks a negative, ties as half."""
        before, tied = self.overlap
        ahead = self.negatives.weight(before)
        if tied is not before:
            ahead = (ahead + self.negatives.weight(tied)) / 2
        outranked = self.negatives.total - ahead
        if self.positives.cumulative is not None or len(before) < len(self.positives):
            outranked *= np.diff(self.positives.steps()[1], prepend=0)
        if not ahead[-1]:
            return 1.0  # Exactly, however the weights round.
        return min(1.0, float(outranked.sum()) / (self.positives.total * self.negatives.total))

    @once
    def _equal_error_segment(self) -> Path:
        loose = search.equal_error_step(self)
        return self.path(np.array([self.stricter(loose), loose]))

    @property
    def eer(self) -> float:
        """The equal error rate: where the polyline crosses FPR = FNR."""
        segment = self._equal_error_segment
        return float(np.interp(1, segment.fpr + segment.tpr, segment.fpr))

    @property
    def average_precision(self) -> float:
        """The step sum under the precision-recall curve."""
        return self.average_precision_at(None)

    @remember(4)
    def average_precision_at(self, prior: float | None, /) -> float:
        """`average_precision` where the target's share is `prior`."""
        tp = self.positives.steps()[1]
        precision = self._precision(
            self.negatives.weight(self.overlap[1]), tp, Costs(prior=prior).prior
        )
        return float((precision * np.diff(tp, prepend=0)).sum() / self.positives.total)

    # Longer methods live in modules of their own.
    threshold_text = digits.threshold_text
    partial_auc = measures.partial_auc
    actual_dcf = measures.actual_dcf
    cllr = once(measures.cllr)
    min_cllr = once(measures.min_cllr)

    @once
    def _corners(self) -> tuple[Floats, Floats, Floats]:
        scores, hits = self.positives.steps()
        fp = np.concatenate([[0], self.negatives.weight(self.overlap[1]), [self.negatives.total]])
        tp = np.concatenate([[0], hits, hits[-1:]])
        corners = upper_hull(fp, tp)
        inner = scores[corners[1:-1] - 1]
        thresholds = np.concatenate([[self.flag_nothing], inner, [self.flag_everything]])
        return frozen(thresholds), fp[corners], tp[corners]

    @once
    def hull(self) -> Curve:
        """The corners of the convex hull, as a curve of their own."""
        thresholds, fp, tp = self._corners
        return replace(
            self,
            positives=Ranking.of_steps(thresholds, tp, self.lower),
            negatives=Ranking.of_steps(thresholds, fp, self.lower),
            coarse=True,
            auc_error=math.nan if self.auc_error else 0.0,
            pooled_range=self.pooled_range or self.score_range,
        )

    @once
    def convex(self) -> Path:
        """`hull` as a path."""
        thresholds, fp, tp = self._corners
        return Path(fp / self.negatives.total, tp / self.positives.total, thresholds)

    def path(self, thresholds: Floats) -> Path:
        """The rates at each of `thresholds`."""
        return Path(self.negatives.rate(thresholds), self.positives.rate(thresholds), thresholds)

    def trace(self, grid: Grid) -> Path:
        """Both ends of every step that crosses a line of `grid`."""
        if self.size <= SMALL:
            return Path(self.fpr, self.tpr, self.thresholds)
        crossing = [
            ranking.score_after(ranking.rows_within(lines))
            for ranking, lines in ((self.negatives, grid.fpr), (self.positives, grid.tpr))
        ]
        ends = np.unique(np.concatenate([*crossing, self.score_range]))
        starts = self._score_before(ends, ties=False)
        scores = np.union1d(ends, starts[~np.isnan(starts)])
        return self.path(np.append(self.flag_nothing, scores if self.lower else scores[::-1]))

    def _score_before(self, thresholds: ArrayLike, *, ties: bool) -> Floats:
        """The loosest score that each threshold flags; NaN where it flags none."""
        scores = []
        for ranking in (self.positives, self.negatives):
            rows = ranking.rows_flagged(thresholds, ties=ties)
            scores.append(np.where(rows > 0, ranking.ordered[rows - 1], np.nan))
        return (np.fmax if self.lower else np.fmin)(*scores)

    def stricter(self, threshold: float, *, ties: bool = False) -> float:
        """The next of `thresholds` that is stricter; with `ties`, one that flags the same rows."""
        score = float(self._score_before(threshold, ties=ties))
        return self.flag_nothing if math.isnan(score) else score

    def tpr_at(self, fpr: ArrayLike, *, top: bool = True) -> Floats:
        """The height of the polyline at each FPR: the `top` of a vertical run, or its foot."""
        rates = np.asarray(fpr, dtype=np.float64)
        step = self.negatives.score_after(self.negatives.rows_within(rates, reaching=top))
        left, right = (self.negatives.rate(step, ties=ties) for ties in (False, True))
        low, high = (self.positives.rate(step, ties=ties) for ties in (False, True))
        share = np.divide(rates - left, right - left, out=np.ones_like(rates), where=right > left)
        height = np.where(share == 1, high, low + (high - low) * share)
        return np.where(rates == 1, 1.0, height) if top else np.where(rates == 0, 0.0, height)

    def at(
        self,
        threshold: float | None = None,
        *,
        max_fpr: float | None = None,
        min_tpr: float | None = None,
        min_precision: float | None = None,
        prior: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
    ) -> OperatingPoint:
        """The point at a threshold, or the best real point within one limit.

        A limit is never exceeded and never interpolated. `min_precision` is taken at `prior`,
        and raises `UnreachableLimit` where no threshold meets it.

        >>> rw.Results([0, 0, 1, 1], [1, 3, 2, 4]).curve().at(min_tpr=0.9).threshold
        2.0
        """
        costs = Costs(fp_cost, fn_cost, prior)
        limits = {"max_fpr": max_fpr, "min_tpr": min_tpr, "min_precision": min_precision}
        given = {name: limit for name, limit in limits.items() if limit is not None}
        if len(given) + (threshold is not None) != 1:
            raise TypeError("Give exactly one of threshold, max_fpr, min_tpr and min_precision.")
        if threshold is not None:
            return self.point(self.check_threshold(threshold), costs)
        [(rule, limit)] = given.items()
        return self.follow(rule, check_number(rule, limit, 0, 1, ends=True), costs)

    def best(
        self, *, fp_cost: float = 1, fn_cost: float = 1, prior: float | None = None
    ) -> OperatingPoint:
        """The point of lowest expected cost; among equals, the strictest."""
        return self.follow("cost", 0, Costs(fp_cost, fn_cost, prior))

    def all_best(
        self, *, fp_cost: float = 1, fn_cost: float = 1, prior: float | None = None
    ) -> list[OperatingPoint]:
        """Every point whose expected cost equals the lowest, the strictest first."""
        costs = Costs(fp_cost, fn_cost, prior)
        lowest = search.among_lowest(costs.expected(self.fpr, self.fnr, self.prevalence))
        return [self.point(threshold, costs) for threshold in self.thresholds[lowest]]

    def min_dcf(self, *, fp_cost: float = 1, fn_cost: float = 1, prior: float) -> float:
        """The lowest expected cost, divided by that of the cheaper trivial rule."""
        return self.best(fp_cost=fp_cost, fn_cost=fn_cost, prior=prior).dcf

    @remember(2)
    def follow(self, rule: str, limit: float, costs: Costs, /) -> OperatingPoint:
        """The point that `rule` chooses: "cost", "eer", or one of the limits of `at`."""
        threshold: float | None
        if rule == "cost":
            cost = costs.expected(self.hull.fpr, self.hull.fnr, self.prevalence)
            threshold = self.hull.thresholds[search.among_lowest(cost).argmax()]
        elif rule == "eer":
            segment = self._equal_error_segment
            gaps = np.abs(segment.fpr + segment.tpr - 1)
            threshold = segment.threshold(search.among_lowest(gaps, 4 * math.ulp(1)).argmax())
        elif rule == "min_precision":
            threshold = search.min_precision(self, limit, costs.prior)
        else:
            threshold = {"max_fpr": search.max_fpr, "min_tpr": search.min_tpr}[rule](self, limit)
        if threshold is None:
            reach = self._precision(*self.hull._whole[1:], costs.prior)[1]
            raise UnreachableLimit(
                f"No threshold reaches a precision of {percent(limit)}: the highest is "
                f"{percent(reach)}. Lower the limit."
            )
        return self.point(threshold, costs)

    def check_threshold(self, threshold: Any) -> float:
        """Return `threshold` as a float, or refuse what cannot be one on this curve."""
        if not isinstance(threshold, Real) or isinstance(threshold, bool):
            raise ValueError(f"threshold must be a number, not {threshold!r}.")
        if math.isnan(threshold) and not math.isnan(self.flag_nothing):
            raise ValueError(f"threshold is NaN. To flag nothing, use {self.flag_nothing}.")
        return float(threshold)

    def point(self, threshold: float, costs: Costs) -> OperatingPoint:
        """Count the rows at a threshold that is known to be valid."""
        return OperatingPoint(
            float(self.positives.flagged(threshold)),
            float(self.negatives.flagged(threshold)),
            self.positives.total,
            self.negatives.total,
            costs,
            self.repeats,
            threshold=self.stricter(threshold, ties=True) if self.coarse else float(threshold),
            direction="lower" if self.lower else "higher",
            origin=self.origin,
        )

    def __repr__(self) -> str:
        name, target = self.origin.classifier, self.origin.target
        return f"Curve({name!r}, target={target!r}, auc={self.auc:.4f}, eer={self.eer:.4f})"
