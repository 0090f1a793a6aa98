"""`Rule`, the base class of every way to choose a threshold."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass, replace
from typing import ClassVar, Self

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.fingerprint import fingerprint_of
from rocwidgets.core.curves.point import Confusion, Costs, OperatingPoint
from rocwidgets.core.curves.shares import check_share
from rocwidgets.handoff.origin import Tuning
from rocwidgets.support.arrays import FloatOrArray, Floats
from rocwidgets.support.caching import cached


class UnreachableLimit(ValueError):
    """The error raised when no threshold meets a rule's limit.

    >>> rw.Results([1, 0], [1, 2]).curve().at(min_precision=0.9)
    Traceback (most recent call last):
    rocwidgets.core.rules.rule.UnreachableLimit: No threshold reaches a precision of 90%: ...
    """


class NoValues(UnreachableLimit):
    """The error raised when a profit is asked of rows that have no values for the target."""


def why_no_profit(target: Hashable) -> str:
    """Return the message for a target that has no values."""
    return (
        f"There is no profit for the target class {target!r}. It needs value=, the amount that "
        "flagging each row earns, which holds for the class pos_label alone. Lazy frames and "
        "follow-up take no values, and pooled cohorts need them in every cohort."
    )


@dataclass(frozen=True)
class Rule(ABC):
    """A way to choose a threshold on a curve.

    To add a rule, write a subclass and list it in `RULES`, in `registry.py`. It then works in
    `Results.choose`, the widgets, the report, held-out estimates and the bootstrap.

    **Required** are `key`, `label` and `choose`:

    >>> class ClosestToCorner(Rule):
    ...     key = "corner"
    ...     label = "Closest to the corner"
    ...
    ...     def choose(self, curve):
    ...         distances = curve.fpr**2 + curve.fnr**2
    ...         return float(curve.thresholds[distances.argmin()])

    **Optional, to change what is reported:** classifiers are ranked by their expected cost at the
    chosen thresholds, unless the rule sets `merit`, `more_is_better` and `best_words`, and usually
    `held_out_measure`. A rule that takes a limit derives from `Limited`, in `limited.py`.

    **Optional, for speed alone:** `losses`, `floors` and `at_a_positive`. Without them, each
    resample and each fold is made into a curve and passed to `choose`.

    The fields are the user's options, which `make_rule` checks and fills in.
    """

    # The chosen point reports its cost at these, whether or not the rule looks at them.
    costs: Costs = Costs()
    limit: float | None = None
    _: KW_ONLY
    # The chance with which the limit must hold on new rows.
    confidence: float | None = None
    # For how many classifiers at once the confidence holds.
    classifiers: int = 1
    # How many times recall matters as much as precision.
    beta: float = 1.0
    # A limit that has a confidence, or is a number of rows, comes to a share that depends on the
    # rows. An `Evaluation` puts that share here, or else the reason why there is none.
    on_rows: float | str | None = None

    # Required.

    # What users pass as `rule=`. Stored settings and points hold it, so it must never change.
    key: ClassVar[str]
    # What the menu of rules shows.
    label: ClassVar[str]

    @abstractmethod
    def choose(self, curve: RankedCurve) -> float:
        """Return one of `curve.thresholds`, the strictest if several are equally good.

        The curve has both classes. Its arrays (`thresholds`, `fpr`, `tpr` and so on) run from
        flagging nothing to flagging everything. Raise `UnreachableLimit` if no threshold will do.
        """

    # Optional: what is reported.

    # The measure that ranks classifiers. It is both a key of `MEASURES` and a property of
    # `Confusion`, so a new one is added in those two places.
    merit: ClassVar[str] = "expected_cost"
    more_is_better: ClassVar[bool] = False
    # What the best classifier has: "lowest" or "highest", and then the name of that measure.
    best_words: ClassVar[str] = "lowest cost"
    # The measure that is shown for held-out rows, beside TPR and FPR.
    held_out_measure: ClassVar[str] = "expected_cost"
    # Which of "limit", "confidence" and "beta" the rule reads. The others are refused.
    options: ClassVar[tuple[str, ...]] = ()
    # The limit if the user gives none. It is None for a rule that takes no limit.
    default_limit: ClassVar[float | None] = None
    # Whether it reads the rows' values, where the others read only the rates.
    needs_values: ClassVar[bool] = False

    def value_of(self, measure: str, outcome: Confusion) -> float:
        """Return a measure of `outcome`, which by default is its attribute of that name."""
        return float(getattr(outcome, measure))

    def loss(self, curve: RankedCurve) -> float:
        """Return the number that ranks classifiers, of which the lowest wins."""
        merit = self.value_of(self.merit, self.point(curve))
        return 1 - merit if self.more_is_better else merit

    @classmethod
    def check_limit(cls, name: str, limit: object) -> float:
        """Return `limit` as a share, or raise an error that calls the argument `name`."""
        return check_share(name, limit)

    def limit_on(self, measure: str) -> float | None:
        """Return the limit that the rule puts on `measure`, or None if it puts none."""
        return None

    # Optional: speed-ups, which must agree with `choose`.

    # Set this if the choice is always a positive's score, or flags nothing or everything.
    # The negatives' scores then need not be tried.
    at_a_positive: ClassVar[bool] = False

    def losses(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats | None:
        """Return a loss for each point of many curves at once, or None to use `choose`.

        `fpr` and `tpr` have a row for each curve and a column for each threshold, the strictest
        first, and `prevalence` is a column. No loss is negative. In each row, the first of the
        lowest losses is the choice.
        """
        return None

    def floors(self, fpr: Floats, tpr: Floats, prevalence: FloatOrArray) -> Floats | None:
        """Return a lower bound of the loss between each two neighbouring columns of `losses`.

        The default is the loss at the stricter FPR and the looser TPR. Override it if a lower FPR
        or a higher TPR can raise your loss.
        """
        return self.losses(fpr[:, :-1], tpr[:, 1:], prevalence)

    # The same for every rule: there is nothing to override below.

    def check_usable(self, curve: RankedCurve) -> None:
        """Refuse a curve without values, if the rule needs them."""
        if self.needs_values and curve.earnings is None:
            raise NoValues(why_no_profit(curve.origin.target))

    def point(self, curve: RankedCurve) -> OperatingPoint:
        """Return the chosen threshold with its counts."""
        return _chosen_point(curve, self)

    def point_at(self, curve: RankedCurve, threshold: float) -> OperatingPoint:
        """Return the point at `threshold`, marked as this rule's choice on `curve`."""
        origin = replace(curve.origin, chosen_on=curve.origin.rows_id, tuning=self._tuning(curve))
        return replace(curve.point(threshold, self.costs), origin=origin)

    def threshold_or(self, nothing: float, curve: RankedCurve) -> float:
        """Return the chosen threshold, or `nothing` if it flags no row or the limit is not met.

        Use it for other rows, whose scores may reach this curve's own `flag_nothing`.
        """
        try:
            point = self.point(curve)
        except UnreachableLimit:
            return nothing
        return point.threshold if point.hits or point.false_alarms else nothing

    def for_all(self, classifiers: int) -> Self:
        """Return the rule with a confidence that holds for so many classifiers at once.

        The best of several is often the luckiest, so a confidence in each does not hold for it.
        """
        return self if self.confidence is None else replace(self, classifiers=classifiers)

    @property
    def confidence_note(self) -> str | None:
        """The sentence that says that the confidence holds for several classifiers, if it does."""
        if self.classifiers < 2:
            return None
        return f"The confidence holds for {self._all_at_once}."

    @property
    def _all_at_once(self) -> str:
        which = "both" if self.classifiers == 2 else f"all {self.classifiers:,}"
        return f"{which} classifiers at once"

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


@cached(4)
def _chosen_point(curve: RankedCurve, rule: Rule, /) -> OperatingPoint:
    return rule.point_at(curve, rule.choose(curve.defined()))
