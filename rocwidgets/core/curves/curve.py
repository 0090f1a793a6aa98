"""The exact ROC curve of one classifier for one target."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves import polyline
from rocwidgets.core.curves.earnings import Earnings
from rocwidgets.core.curves.hull import upper_hull
from rocwidgets.core.curves.path import SMALL, Grid, Path
from rocwidgets.core.curves.point import Costs, OperatingPoint, precision_of
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.curves.weights import near_one
from rocwidgets.handoff.origin import Origin
from rocwidgets.support.arrays import Floats, Ints, ends_of_runs, frozen, row_type
from rocwidgets.support.caching import PicklesWithoutCaches, cached, cached_property
from rocwidgets.text.formatting import listing


class UndefinedCurve(ValueError):
    """The error raised when a fold, class or cohort has no positives or no negatives.

    >>> rw.Results([0, 1, 0], [1, 3, 2], folds=["a", "a", "b"]).curve(fold="b")
    Traceback (most recent call last):
    rocwidgets.core.curves.curve.UndefinedCurve: Fold 'b' has no positives, ...
    """


class _AllPoints(NamedTuple):
    """Every threshold of a curve, and how many rows of each class it flags."""

    thresholds: Floats
    negative_rows: Ints
    positive_rows: Ints


class _HullCorners(NamedTuple):
    """The thresholds at the corners of a hull, and the weight of each class that they flag."""

    thresholds: Floats
    fp: Floats
    tp: Floats


@dataclass(frozen=True, eq=False, repr=False)
class RankedCurve(PicklesWithoutCaches):
    """Every threshold of one classifier, held as each class's sorted scores.

    The arrays (`thresholds`, `tp`, `fpr` and the rest) are built when they are first read.
    Where it `lacks` a class, a `point` can be counted, and what needs a curve is refused.
    """

    positives: Ranking
    negatives: Ranking
    origin: Origin = Origin()
    # How often cross-validation scored each row.
    repeats: int = 1
    # The factor that turns sums of weights into true counts, from `as_exact_multiples`.
    correction: float = 1.0
    # Whether rows were pooled, as on a hull, so that only its own thresholds can be counted.
    coarse: bool = False
    # The lowest and highest score before pooling, which a coarse curve may no longer hold.
    pooled_range: tuple[float, ...] = ()
    # For scores that were counted in bins, the most by which `auc` can differ from the exact one.
    auc_error: float = 0.0
    # Whether `overlap` is kept. A fold's is read twice at most, which is not worth its memory.
    keeps_overlap: bool = True
    # For bins, the lowest and the highest score of each: no score lies in the gaps between them.
    bin_edges: Ranking | None = None
    # What flagging earns, if the rows have values for this target.
    earnings: Earnings | None = None

    @property
    def lower(self) -> bool:
        """Whether low scores are flagged."""
        return self.positives.lower

    @property
    def size(self) -> int:
        """The number of scores held."""
        return len(self.positives) + len(self.negatives)

    @property
    def lacks(self) -> str | None:
        """The words "no positives" or "no negatives", or those for having neither; else None."""
        if self.origin.event and not self.size:
            return "no patients beyond the horizon"
        if not len(self.positives):
            return "no positives" if len(self.negatives) else "no known outcomes"
        return None if len(self.negatives) else "no negatives"

    def defined(self) -> RankedCurve:
        """Return this curve, or raise `UndefinedCurve` if it lacks a class."""
        if self.lacks:
            raise UndefinedCurve(
                f"These rows have {self.lacks} for the target {self.origin.target!r}, and so no "
                "curve. The rates that they do have come from at(threshold)."
            )
        return self

    @property
    def prevalence(self) -> float:
        """The weighted share of the target. It is NaN in a cohort where no truth is known."""
        total = self.positives.total + self.negatives.total
        return self.positives.total / total if total else math.nan

    @cached_property
    def score_range(self) -> tuple[float, float]:
        """The lowest and the highest score. Both are NaN where there are no rows."""
        scores = [ranking.values for ranking in (self.positives, self.negatives) if len(ranking)]
        if not scores:
            return math.nan, math.nan
        lowest = min(values[0] for values in scores)
        highest = max(values[-1] for values in scores)
        return float(lowest), float(highest)

    @property
    def flag_nothing(self) -> float:
        """The infinity beyond every score, or NaN if a score is that infinity."""
        beyond = -math.inf if self.lower else math.inf
        return math.nan if beyond in self.score_range + self.pooled_range else beyond

    @property
    def flag_everything(self) -> float:
        """The loosest score."""
        lowest, highest = self.score_range
        return highest if self.lower else lowest

    def reversed(self, origin: Origin) -> RankedCurve:
        """Return the other class's curve on the same unweighted scores, without another sort."""
        positives = self.negatives.reversed()
        negatives = self.positives.reversed()
        return RankedCurve(
            positives, negatives, origin, self.repeats, keeps_overlap=self.keeps_overlap
        )

    def sharing_scores(self, other: RankedCurve) -> RankedCurve:
        """Return this curve on the `other` class's arrays where they are equal, to save memory."""
        return replace(
            self,
            positives=self.positives.sharing(other.negatives),
            negatives=self.negatives.sharing(other.positives),
        )

    @cached_property
    def _all_points(self) -> _AllPoints:
        """The two rankings merged into one, without sorting again."""
        negatives_before, _ = self.overlap
        if self.positives.has_ties:
            negatives_before = negatives_before.repeat(self.positives.step_rows())
        # Place 0 flags nothing, and each positive comes after the rows flagged before it.
        positive_places = negatives_before + np.arange(1, len(self.positives) + 1)
        is_positive = np.zeros(self.size + 1, dtype=bool)
        is_positive[positive_places] = True
        thresholds = np.empty(self.size + 1)
        thresholds[0] = self.flag_nothing
        thresholds[positive_places] = self.positives.ordered
        thresholds[np.flatnonzero(~is_positive)[1:]] = self.negatives.ordered
        dtype = row_type(self.size + 1)
        positive_rows = is_positive.cumsum(dtype=dtype)
        # Tied rows are flagged together, so only the last of them gives a point.
        is_point = ends_of_runs(thresholds)
        if is_point.all():
            negative_rows = np.arange(self.size + 1, dtype=dtype) - positive_rows
            return _AllPoints(frozen(thresholds), negative_rows, positive_rows)
        rows = np.flatnonzero(is_point)
        positive_rows = positive_rows.take(rows)
        negative_rows = rows.astype(dtype) - positive_rows
        return _AllPoints(frozen(thresholds.take(rows)), negative_rows, positive_rows)

    @property
    def _flagged_negatives(self) -> Floats:
        return self.negatives.weight(self._all_points.negative_rows)

    @property
    def _flagged_positives(self) -> Floats:
        return self.positives.weight(self._all_points.positive_rows)

    @property
    def thresholds(self) -> Floats:
        """The threshold `flag_nothing`, then each distinct score, the strictest first."""
        return self._all_points.thresholds

    @cached_property
    def fp(self) -> Floats:
        """False positives at each threshold."""
        return frozen(self._flagged_negatives * self.correction / self.repeats)

    @cached_property
    def tp(self) -> Floats:
        """True positives at each threshold."""
        return frozen(self._flagged_positives * self.correction / self.repeats)

    @cached_property
    def fpr(self) -> Floats:
        """False positive rate at each threshold."""
        return frozen(self.negatives.share(self._all_points.negative_rows))

    @cached_property
    def tpr(self) -> Floats:
        """True positive rate at each threshold."""
        return frozen(self.positives.share(self._all_points.positive_rows))

    @cached_property
    def fnr(self) -> Floats:
        """False negative rate at each threshold."""
        return frozen((self.positives.total - self._flagged_positives) / self.positives.total)

    @cached_property
    def precision(self) -> Floats:
        """Precision at each threshold; NaN at the first, where nothing is flagged."""
        return frozen(self._precision(self._flagged_negatives, self._flagged_positives, None))

    def _precision(self, fp: Floats, tp: Floats, prior: float | None) -> Floats:
        return precision_of(fp, tp, self.negatives.total, self.positives.total, prior)

    @property
    def overlap(self) -> tuple[Ints, Ints]:
        """For each distinct positive score, how many negatives are flagged before it and with it.

        The scores are taken strictest first. If no negative ties, the two are the same array.
        """
        return self._kept_overlap if self.keeps_overlap else self._find_overlap()

    @cached_property
    def _kept_overlap(self) -> tuple[Ints, Ints]:
        return self._find_overlap()

    def _find_overlap(self) -> tuple[Ints, Ints]:
        return self.defined().negatives.interleave(self.positives.distinct())

    @cached_property
    def auc(self) -> float:
        """The area under the curve, or how often a positive outranks a negative (ties as half)."""
        before, tied = self.overlap
        ahead = self.negatives.weight(before)
        if tied is not before:
            ahead += self.negatives.weight(tied)
            ahead /= 2
        if not ahead[-1]:
            return 1.0  # Exactly, however the weights round.
        outranked = self.negatives.total - ahead
        weight = self.positives.total
        if self.positives.cumulative is not None or self.positives.has_ties:
            scale = near_one(weight)
            outranked *= np.ldexp(self.positives.step_weights(), scale)
            weight = math.ldexp(weight, scale)
        return min(1.0, float(outranked.sum()) / (weight * self.negatives.total))

    @property
    def gini(self) -> float:
        """The AUC on a scale from -1 to 1, on which chance is 0."""
        return 2 * self.auc - 1

    @cached_property
    def ks_point(self) -> OperatingPoint:
        """The point at which TPR and FPR are furthest apart, whichever is the higher."""
        before, tied = self.overlap
        scores, tp = self.positives.steps()
        tpr = tp / self.positives.total
        # The TPR leads by most at a positive's score, and the FPR just before one.
        tpr_leads = tpr - self.negatives.share(tied)
        fpr_leads = self.negatives.share(before) - np.append(0, tpr[:-1])
        if tpr_leads.max() >= fpr_leads.max():
            return self.point(scores[tpr_leads.argmax()], Costs())
        return self.point(self.stricter(scores[fpr_leads.argmax()]), Costs())

    @property
    def ks(self) -> float:
        """The Kolmogorov-Smirnov distance between the scores of the two classes."""
        return abs(self.ks_point.youden)

    @cached_property
    def equal_error_segment(self) -> Path:
        """The step of the curve on which FPR catches up with FNR."""
        thresholds = polyline.equal_error_step(self.defined().positives, self.negatives)
        return self.path(np.where(np.isnan(thresholds), self.flag_nothing, thresholds))

    @property
    def eer(self) -> float:
        """The equal error rate, at which the polyline crosses FPR = FNR."""
        return polyline.equal_error_rate(self.equal_error_segment)

    @cached(4)
    def average_precision(self, prior: float | None, /) -> float:
        """Return the step sum under the precision-recall curve, at the prevalence `prior`."""
        prior = Costs(prior=prior).prior  # This checks it.
        _, tp = self.positives.steps()
        fp = self.negatives.weight(self.overlap[1])
        precision = self._precision(fp, tp, prior)
        return float((precision * np.diff(tp, prepend=0)).sum() / self.positives.total)

    def trace(self, grid: Grid) -> Path:
        """Return exact points of the curve, between which it strays by no more than a cell."""
        if self.defined().size <= SMALL:
            return Path(self.fpr, self.tpr, self.thresholds)
        return polyline.trace(self.positives, self.negatives, grid, self.flag_nothing)

    def tpr_at(self, fpr: ArrayLike, *, top: bool = True) -> Floats:
        """Return the polyline's height at each FPR, at the `top` of a vertical run, or its foot."""
        return polyline.tpr_at(self.defined().positives, self.negatives, fpr, top)

    @cached_property
    def _corners(self) -> _HullCorners:
        # Only a positive's score, or an end of the curve, can be a corner.
        scores, flagged = self.positives.steps()
        fp = np.concatenate([[0], self.negatives.weight(self.overlap[1]), [self.negatives.total]])
        tp = np.concatenate([[0], flagged, flagged[-1:]])
        corners = upper_hull(fp, tp)
        inner = scores[corners[1:-1] - 1]
        thresholds = np.concatenate([[self.flag_nothing], inner, [self.flag_everything]])
        return _HullCorners(frozen(thresholds), fp[corners], tp[corners])

    @cached_property
    def hull(self) -> RankedCurve:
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

    @cached_property
    def convex(self) -> Path:
        """The corners of the convex hull, as a path."""
        thresholds, fp, tp = self._corners
        return Path(fp / self.negatives.total, tp / self.positives.total, thresholds)

    def path(self, thresholds: Floats) -> Path:
        """Return the rates at each of `thresholds`."""
        return Path(self.negatives.rate(thresholds), self.positives.rate(thresholds), thresholds)

    def as_thresholds(self, scores: Floats) -> Floats:
        """Return `flag_nothing`, then the ascending `scores` from the strictest to the loosest."""
        return np.append(self.flag_nothing, scores if self.lower else scores[::-1])

    def stricter(self, threshold: float, *, ties: bool = False) -> float:
        """Return the next stricter one of `thresholds`.

        With `ties`, return the one that flags the same rows as `threshold`.
        """
        positives = self.positives
        negatives = self.negatives
        positive_rows = positives.rows_flagged(threshold, ties=ties)
        negative_rows = negatives.rows_flagged(threshold, ties=ties)
        score = float(polyline.loosest(positives, negatives, positive_rows, negative_rows))
        return self.flag_nothing if math.isnan(score) else score

    def check_threshold(self, threshold: object) -> float:
        """Return `threshold` as a float, or refuse what cannot be one on this curve."""
        grades = self.origin.grades
        if isinstance(threshold, str) and threshold in grades:
            return float(grades.index(threshold))
        if not isinstance(threshold, Real) or isinstance(threshold, bool):
            accepted = f"a number or one of {listing(grades)}" if grades else "a number"
            # The repr of a point, or of one for each class, is a whole table.
            given = type(threshold).__name__ if "\n" in repr(threshold) else repr(threshold)
            raise ValueError(f"threshold must be {accepted}, not {given}.")
        if math.isnan(threshold) and not math.isnan(self.flag_nothing):
            raise ValueError(f"threshold is NaN. To flag nothing, use {self.flag_nothing}.")
        return float(threshold)

    def point(self, threshold: float, costs: Costs) -> OperatingPoint:
        """Count the rows at a threshold that is known to be valid."""
        if self.coarse:
            threshold = self.stricter(threshold, ties=True)
        return OperatingPoint(
            hits=float(self.positives.flagged(threshold)),
            false_alarms=float(self.negatives.flagged(threshold)),
            positives=self.positives.total,
            negatives=self.negatives.total,
            costs=costs,
            repeats=self.repeats,
            _correction=self.correction,
            profit=None if self.earnings is None else float(self.earnings.at(threshold)),
            profit_rows=None if self.earnings is None else self.earnings.scaled_to,
            threshold=float(threshold),
            direction="lower" if self.lower else "higher",
            origin=self.origin,
        )
