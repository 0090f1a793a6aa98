"""What every rule that chooses an operating point can do."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, Self

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.origin import Tuning, fingerprint_of
from rocwidgets.core.curves.point import Confusion, Costs, OperatingPoint
from rocwidgets.core.curves.shares import check_share
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached


class UnreachableLimit(ValueError):
    """No threshold meets the limit that was asked for.

    >>> rw.Results([1, 0], [1, 2]).curve().at(min_precision=0.9)
    Traceback (most recent call last):
    rocwidgets.core.rules.rule.UnreachableLimit: No threshold reaches a precision of 90%: ...
    """


@dataclass(frozen=True)
class Rule(ABC):
    """A way to choose a threshold. Its points are costed at `costs`, whatever chose them."""

    costs: Costs = Costs()
    limit: float | None = None
    _: KW_ONLY
    confidence: float | None = None
    # For how many classifiers at once the confidence holds.
    classifiers: int = 1
    beta: float = 1.0
    # For a limit whose meaning depends on the rows: the share that it comes to on them, or why
    # there is none. An `Evaluation` fills it in.
    on_rows: float | str | None = None

    key: ClassVar[str]
    label: ClassVar[str]
    # Which of `limit`, `confidence` and `beta` it reads.
    options: ClassVar[tuple[str, ...]] = ()
    # The measure that tells classifiers apart under this rule, and whether more of it is better.
    merit: ClassVar[str] = "expected_cost"
    more_is_better: ClassVar[bool] = False
    # What the best of several classifiers has under this rule.
    best_words: ClassVar[str] = "lowest cost"
    # What to look at on held-out rows, beside TPR and FPR.
    promise: ClassVar[str] = "expected_cost"
    # None for a rule that takes no limit.
    default_limit: ClassVar[float | None] = None
    # Whether its choice is always a positive's score.
    at_a_positive: ClassVar[bool] = True

    @classmethod
    def check_limit(cls, name: str, limit: object) -> float:
        """`limit` in this rule's unit, which is a share, or an error about the argument `name`."""
        return check_share(name, limit)

    def for_all(self, classifiers: int) -> Self:
        """Return the rule with a confidence that holds for so many classifiers at once.

        The best of several is often the luckiest, so a confidence in each does not hold for it.
        """
        return self if self.confidence is None else replace(self, classifiers=classifiers)

    @property
    def confidence_note(self) -> str | None:
        """A sentence that says so, where the confidence holds for several classifiers at once."""
        if self.classifiers < 2:
            return None
        return f"The confidence holds for {self._all_at_once}."

    @property
    def _all_at_once(self) -> str:
        which = "both" if self.classifiers == 2 else f"all {self.classifiers:,}"
        return f"{which} classifiers at once"

    @abstractmethod
    def choose(self, curve: RankedCurve) -> float:
        """The threshold. It raises `UnreachableLimit` where there is none."""

    def losses(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats | None:
        """For many curves: of each row of points, strictest first, it takes the first lowest.

        None has each row made into a curve for `choose`, which is far slower.
        """
        return None

    def floors(self, fpr: Floats, tpr: Floats, prevalence: Any) -> Floats | None:
        """Between each two neighbours among those points, a loss that no other point is under."""
        return self.losses(fpr[:, :-1], tpr[:, 1:], prevalence)

    def limit_on(self, measure: str) -> float | None:
        """The share to which it holds this measure, if any."""
        return None

    def point(self, curve: RankedCurve) -> OperatingPoint:
        """The chosen threshold with its counts."""
        return _point(curve, self)

    def point_at(self, curve: RankedCurve, threshold: float) -> OperatingPoint:
        """Return the counts at a threshold that this rule chose on `curve`, and remember that."""
        origin = replace(curve.origin, chosen_on=curve.origin.rows_id, tuning=self._tuning(curve))
        return replace(curve.point(threshold, self.costs), origin=origin)

    def _tuning(self, curve: RankedCurve) -> Tuning:
        scale = curve.correction / curve.repeats
        return Tuning(
            rule=self.key,
            limit=self.limit,
            confidence=self.confidence,
            classifiers=self.classifiers,
            beta=self.beta,
            fp_cost=self.costs.fp_cost,
            fn_cost=self.costs.fn_cost,
            prior=self.costs.prior,
            positives=float(curve.positives.total * scale),
            negatives=float(curve.negatives.total * scale),
            cross_validated=curve.origin.cross_validated,
            fingerprint=fingerprint_of(curve),
        )

    def value_of(self, measure: str, outcome: Confusion) -> float:
        """`merit`, `promise` or another measure of a point."""
        return float(getattr(outcome, measure))

    def loss(self, curve: RankedCurve) -> float:
        """What ranks classifiers: the lowest wins."""
        merit = self.value_of(self.merit, self.point(curve))
        return 1 - merit if self.more_is_better else merit

    def threshold_or(self, nothing: float, curve: RankedCurve) -> float:
        """The threshold, or `nothing` if it flags no row or the limit cannot be met.

        It is for use on other rows, which this curve's own `flag_nothing` may not be beyond.
        """
        try:
            point = self.point(curve)
        except UnreachableLimit:
            return nothing
        return point.threshold if point.hits or point.false_alarms else nothing


@cached(4)
def _point(curve: RankedCurve, rule: Rule, /) -> OperatingPoint:
    return rule.point_at(curve, rule.choose(curve.defined()))
