"""The exact ROC curve of one classifier for one target."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves import polyline
from rocwidgets.core.curves.hull import upper_hull
from rocwidgets.core.curves.origin import Origin
from rocwidgets.core.curves.path import SMALL, Grid, Path
from rocwidgets.core.curves.point import Costs, OperatingPoint, precision_of
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.curves.weights import near_one
from rocwidgets.support.arrays import Floats, Ints, ends_of_runs, frozen, row_type
from rocwidgets.support.caching import PicklesWithoutCaches, cached, cached_property


class UndefinedCurve(ValueError):
    """A fold, class or cohort has no positives or no negatives, and so no curve.

    >>> rw.Results([0, 1, 0], [1, 3, 2], folds=["a", "a", "b"]).curve(fold="b")
    Traceback (most recent call last):
    rocwidgets.core.curves.curve.UndefinedCurve: Fold 'b' has no positives, ...
    """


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
    # From `as_exact_multiples`.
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
        """Either "no positives" or "no negatives" if that is so, else None."""
        if not len(self.positives):
            return "no positives"
        return None if len(self.negatives) else "no negatives"

    def defined(self) -> RankedCurve:
        """Itself, if it has both classes."""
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
        both = [side.values for side in (self.positives, self.negatives) if len(side)]
        if not both:
            return math.nan, math.nan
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

    def reversed(self, origin: Origin) -> RankedCurve:
        """The other class's curve on the same unweighted scores, without another sort."""
        positives, negatives = self.negatives.reversed(), self.positives.reversed()
        return RankedCurve(
            positives, negatives, origin, self.repeats, keeps_overlap=self.keeps_overlap
        )

    def sharing_scores(self, other: RankedCurve) -> RankedCurve:
        """The same curve, on the `other` class's sorted scores where they are equal."""
        return replace(
            self,
            positives=self.positives.sharing(other.negatives),
            negatives=self.negatives.sharing(other.positives),
        )

    @cached_property
    def _whole(self) -> tuple[Floats, Ints, Ints]:
        """The thresholds, and the negative and the positive rows that each flags."""
        alarms_before, kind = self.overlap[0], row_type(self.size + 1)
        if self.positives.has_ties:
            alarms_before = alarms_before.repeat(self.positives.step_rows())
        # Place 0 flags nothing, and each positive comes after the rows flagged before it.
        hit_places = alarms_before + np.arange(1, len(self.positives) + 1)
        is_hit = np.zeros(self.size + 1, dtype=bool)
        is_hit[hit_places] = True
        thresholds = np.empty(self.size + 1)
        thresholds[0] = self.flag_nothing
        thresholds[hit_places] = self.positives.ordered
        thresholds[np.flatnonzero(~is_hit)[1:]] = self.negatives.ordered
        hits = is_hit.cumsum(dtype=kind)
        ends = ends_of_runs(thresholds)
        if ends.all():
            return frozen(thresholds), np.arange(self.size + 1, dtype=kind) - hits, hits
        rows = np.flatnonzero(ends)
        hits = hits.take(rows)
        return frozen(thresholds.take(rows)), rows.astype(kind) - hits, hits

    @property
    def _alarms(self) -> Floats:
        return self.negatives.weight(self._whole[1])

    @property
    def _hits(self) -> Floats:
        return self.positives.weight(self._whole[2])

    @property
    def thresholds(self) -> Floats:
        """`flag_nothing`, then each distinct score from the strictest to the loosest."""
        return self._whole[0]

    @cached_property
    def fp(self) -> Floats:
        """False positives at each threshold."""
        return frozen(self._alarms * self.correction / self.repeats)

    @cached_property
    def tp(self) -> Floats:
        """True positives at each threshold."""
        return frozen(self._hits * self.correction / self.repeats)

    @cached_property
    def fpr(self) -> Floats:
        """False positive rate at each threshold."""
        return frozen(self.negatives.share(self._whole[1]))

    @cached_property
    def tpr(self) -> Floats:
        """True positive rate at each threshold."""
        return frozen(self.positives.share(self._whole[2]))

    @cached_property
    def fnr(self) -> Floats:
        """False negative rate at each threshold."""
        return frozen((self.positives.total - self._hits) / self.positives.total)

    @cached_property
    def precision(self) -> Floats:
        """Precision at each threshold; NaN at the first, where nothing is flagged."""
        return frozen(self._precision(self._alarms, self._hits, None))

    def _precision(self, fp: Floats, tp: Floats, prior: float | None) -> Floats:
        return precision_of(fp, tp, self.negatives.total, self.positives.total, prior)

    @property
    def overlap(self) -> tuple[Ints, Ints]:
        """For each distinct positive score, the negative rows flagged before it and with it."""
        return self._kept_overlap if self.keeps_overlap else self._find_overlap()

    @cached_property
    def _kept_overlap(self) -> tuple[Ints, Ints]:
        return self._find_overlap()

    def _find_overlap(self) -> tuple[Ints, Ints]:
        return self.defined().negatives.interleave(self.positives.distinct())

    @cached_property
    def auc(self) -> float:
        """The area under the curve: how often a positive outranks a negative, ties as half."""
        before, tied = self.overlap
        ahead = self.negatives.weight(before)
        if tied is not before:
            ahead += self.negatives.weight(tied)
            ahead /= 2
        if not ahead[-1]:
            return 1.0  # Exactly, however the weights round.
        outranked, weight = self.negatives.total - ahead, self.positives.total
        if self.positives.cumulative is not None or self.positives.has_ties:
            scale = near_one(weight)
            outranked *= np.ldexp(self.positives.step_weights(), scale)
            weight = math.ldexp(weight, scale)
        return min(1.0, float(outranked.sum()) / (weight * self.negatives.total))

    @cached_property
    def equal_error_segment(self) -> Path:
        """The step of the curve on which FPR catches up with FNR."""
        thresholds = polyline.equal_error_step(self.defined().positives, self.negatives)
        return self.path(np.where(np.isnan(thresholds), self.flag_nothing, thresholds))

    @property
    def eer(self) -> float:
        """The equal error rate: where the polyline crosses FPR = FNR."""
        return polyline.equal_error_rate(self.equal_error_segment)

    @cached(4)
    def average_precision(self, prior: float | None, /) -> float:
        """The step sum under the precision-recall curve, where the target's share is `prior`."""
        tp = self.positives.steps()[1]
        precision = self._precision(
            self.negatives.weight(self.overlap[1]), tp, Costs(prior=prior).prior
        )
        return float((precision * np.diff(tp, prepend=0)).sum() / self.positives.total)

    def trace(self, grid: Grid) -> Path:
        """Exact points of the curve, between which it strays by no more than a cell."""
        if self.defined().size <= SMALL:
            return Path(self.fpr, self.tpr, self.thresholds)
        return polyline.trace(self.positives, self.negatives, grid, self.flag_nothing)

    def tpr_at(self, fpr: ArrayLike, *, top: bool = True) -> Floats:
        """The height of the polyline at each FPR: the `top` of a vertical run, or its foot."""
        return polyline.tpr_at(self.defined().positives, self.negatives, fpr, top)

    @cached_property
    def _corners(self) -> tuple[Floats, Floats, Floats]:
        scores, hits = self.positives.steps()
        fp = np.concatenate([[0], self.negatives.weight(self.overlap[1]), [self.negatives.total]])
        tp = np.concatenate([[0], hits, hits[-1:]])
        corners = upper_hull(fp, tp)
        inner = scores[corners[1:-1] - 1]
        thresholds = np.concatenate([[self.flag_nothing], inner, [self.flag_everything]])
        return frozen(thresholds), fp[corners], tp[corners]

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
        """`hull` as a path."""
        thresholds, fp, tp = self._corners
        return Path(fp / self.negatives.total, tp / self.positives.total, thresholds)

    def path(self, thresholds: Floats) -> Path:
        """The rates at each of `thresholds`."""
        return Path(self.negatives.rate(thresholds), self.positives.rate(thresholds), thresholds)

    def as_thresholds(self, scores: Floats) -> Floats:
        """`flag_nothing`, then the ascending `scores` from the strictest to the loosest."""
        return np.append(self.flag_nothing, scores if self.lower else scores[::-1])

    def stricter(self, threshold: float, *, ties: bool = False) -> float:
        """The next of `thresholds` that is stricter; with `ties`, one that flags the same rows."""
        both = self.positives, self.negatives
        if self.lacks:
            both = (max(both, key=len),) * 2
        hits, alarms = (ranking.rows_flagged(threshold, ties=ties) for ranking in both)
        score = float(polyline.loosest(*both, hits, alarms))
        return self.flag_nothing if math.isnan(score) else score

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
            self.correction,
            threshold=self.stricter(threshold, ties=True) if self.coarse else float(threshold),
            direction="lower" if self.lower else "higher",
            origin=self.origin,
        )
