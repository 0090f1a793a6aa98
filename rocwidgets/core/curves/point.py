"""`OperatingPoint`, a threshold with its counts, and the `Confusion` and `Costs` in it."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, Any, Self, TypeVar

from numpy.typing import ArrayLike

from rocwidgets.core.curves.formulas import f_beta_of, flagged_of, mcc_of, quotient
from rocwidgets.core.curves.new_scores import one_score_a_row
from rocwidgets.handoff import scikit_learn, stored_point
from rocwidgets.handoff.origin import Origin, grade_at
from rocwidgets.support.arrays import Bools, FloatOrArray, Floats
from rocwidgets.text.formatting import (
    FLAG_EVERYTHING,
    FLAG_NOTHING,
    count_text,
    html_record,
    percent,
)
from rocwidgets.text.money import profit_text

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator
    from sklearn.model_selection import FixedThresholdClassifier

Rate = TypeVar("Rate", float, Floats)


def check_number(name: str, value: object, low: float, high: float, *, ends: bool = False) -> float:
    """Return `value` as a float, or refuse it unless it lies between `low` and `high`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if low < number < high or (ends and number in (low, high)):
            return number
    if high == math.inf:
        wanted = f"a finite number above {low:g}"
    else:
        wanted = f"a number from {low:g} to {high:g}"
        if not ends:
            wanted += ", ends excluded"
        if (low, high) == (0, 1):
            wanted += " (a share, such as 0.05 for 5%)"
    raise ValueError(f"{name} must be {wanted}, not {value!r}.")


@dataclass(frozen=True)
class Costs:
    """What each kind of error costs, and how common the target is assumed to be.

    Attributes
    ----------
    fp_cost : float, default 1
        The cost of a false positive.
    fn_cost : float, default 1
        The cost of a false negative.
    prior : float or None, default None
        The prevalence of the target. None means that of the data.

    Examples
    --------
    >>> costs = rw.Results([0, 0, 1, 1], [1, 3, 2, 4]).choose("cost", fn_cost=5).costs
    >>> costs
    Costs(fp_cost=1.0, fn_cost=5.0, prior=None)
    """

    fp_cost: float = 1.0
    fn_cost: float = 1.0
    prior: float | None = None

    def __post_init__(self) -> None:
        # Kept as floats: a float32 would round every cost that is computed from it.
        # The class is frozen, hence `object.__setattr__`.
        object.__setattr__(self, "fp_cost", check_number("fp_cost", self.fp_cost, 0, math.inf))
        object.__setattr__(self, "fn_cost", check_number("fn_cost", self.fn_cost, 0, math.inf))
        if self.prior is not None:
            object.__setattr__(self, "prior", check_number("prior", self.prior, 0, 1))

    def prior_or(self, prevalence: float) -> float:
        """Return the prior, or `prevalence` if none is set."""
        return prevalence if self.prior is None else self.prior

    def per_rate(self, prevalence: float) -> tuple[float, float]:
        """Return the cost per unit of FPR and of FNR, on data of this `prevalence`."""
        prior = self.prior_or(prevalence)
        return self.fp_cost * (1 - prior), self.fn_cost * prior

    def expected(self, fpr: Rate, fnr: Rate, prevalence: float) -> Rate:
        """Return the expected cost of a row at these error rates."""
        per_fpr, per_fnr = self.per_rate(prevalence)
        return per_fpr * fpr + per_fnr * fnr


def precision_of(
    fp: FloatOrArray, tp: FloatOrArray, negatives: float, positives: float, prior: float | None
) -> FloatOrArray:
    """Return the precision at `prior`, which is NaN where nothing is flagged."""
    if prior is not None:
        fp = quotient(fp, negatives) * (1 - prior)
        tp = quotient(tp, positives) * prior
    return quotient(tp, tp + fp)


@dataclass(frozen=True)
class Confusion:
    """The four outcomes of a decision, and the measures that follow from them.

    The counts `tp`, `fp`, `fn` and `tn` are those of the data. Where cross-validation was
    repeated, they are the mean of the repeats. Measures that depend on prevalence are at `prior`.
    Where a class has no rows, the measures that need it are NaN.

    Attributes
    ----------
    hits : float
        The true positives, summed over all repeats.
    false_alarms : float
        The false positives, summed over all repeats.
    positives : float
        The rows of the target, summed over all repeats.
    negatives : float
        The other rows, summed over all repeats.
    costs : Costs
        The costs and the prior that were assumed.
    repeats : int
        How often cross-validation scored each row.
    profit : float or None
        The sum of `value` over the flagged rows, or None without values for this target. It
        ignores the costs and the prior.
    profit_rows : int or None
        With `sample_weight`, the number of rows to which `profit` is scaled. The counts are not.

    Examples
    --------
    >>> confusion = rw.Confusion(hits=3, false_alarms=1, positives=4, negatives=4)
    >>> confusion.precision
    0.75
    """

    # Totals over all repeats: dividing them first would round the rates.
    hits: float
    false_alarms: float
    positives: float
    negatives: float
    costs: Costs = Costs()
    repeats: int = 1
    # The factor, within rounding of 1, that turns sums of weights into true counts.
    _correction: float = 1.0
    profit: float | None = None
    profit_rows: int | None = None
    # What a reader of the counts must know, where no `Origin` says it.
    _caveats: tuple[str, ...] = field(default=(), compare=False, kw_only=True)

    @property
    def tp(self) -> float:
        """The true positives, which are the target's rows that were flagged."""
        return self.hits * self._correction / self.repeats

    @property
    def fp(self) -> float:
        """The false positives, which are the other rows that were flagged."""
        return self.false_alarms * self._correction / self.repeats

    @property
    def fn(self) -> float:
        """The false negatives, which are the target's rows that were not flagged."""
        return (self.positives - self.hits) * self._correction / self.repeats

    @property
    def tn(self) -> float:
        """The true negatives, which are the other rows that were not flagged."""
        return (self.negatives - self.false_alarms) * self._correction / self.repeats

    @property
    def tpr(self) -> float:
        """The true positive rate, also called sensitivity or recall."""
        return float(quotient(self.hits, self.positives))

    @property
    def fpr(self) -> float:
        """The false positive rate, which is 1 - specificity."""
        return float(quotient(self.false_alarms, self.negatives))

    @property
    def fnr(self) -> float:
        """The false negative rate, also called the miss rate."""
        return float(quotient(self.positives - self.hits, self.positives))

    @property
    def specificity(self) -> float:
        """The true negative rate."""
        return float(quotient(self.negatives - self.false_alarms, self.negatives))

    @property
    def prior(self) -> float:
        """The prevalence that is assumed, which is that of the data unless a prior was set."""
        return self.costs.prior_or(float(quotient(self.positives, self.positives + self.negatives)))

    @property
    def precision(self) -> float:
        """The share of flagged rows that are positives (PPV), or NaN if nothing is flagged."""
        totals = self.negatives, self.positives
        return float(precision_of(self.false_alarms, self.hits, *totals, self.costs.prior))

    sensitivity = tpr
    ppv = precision

    @property
    def npv(self) -> float:
        """The share of unflagged rows that are negatives, or NaN if everything is flagged."""
        # It is the precision of the opposite decision, for the other class.
        other_prior = None if self.costs.prior is None else 1 - self.costs.prior
        return float(precision_of(self.fn, self.tn, self.positives, self.negatives, other_prior))

    def _mean(self, of_positives: float, of_negatives: float) -> float:
        """Return the mean over all rows, to which a class that is absent adds nothing."""
        parts = (self.prior, of_positives), (1 - self.prior, of_negatives)
        return sum(share * value for share, value in parts if share)

    @property
    def accuracy(self) -> float:
        """The share of rows decided rightly."""
        return self._mean(self.tpr, self.specificity)

    @property
    def flagged(self) -> float:
        """The share of all rows that are flagged. Their number is `tp + fp`."""
        totals = self.negatives, self.positives
        return float(flagged_of(self.false_alarms, self.hits, *totals, self.costs.prior))

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return self.f_beta(1)

    def f_beta(self, beta: float) -> float:
        """Return the F-score in which recall matters `beta` times as much as precision.

        Parameters
        ----------
        beta : float
            A number above 0. With 1 the result is `f1`.

        Examples
        --------
        >>> Confusion(hits=1, false_alarms=0, positives=2, negatives=2).f_beta(3)
        0.526...
        """
        beta = check_number("beta", beta, 0, math.inf)
        # Without negatives the FPR is NaN, but the F-score does not need it.
        fpr = self.fpr if self.prior < 1 else 0
        return float(f_beta_of(fpr, self.tpr, self.prior, beta))

    @property
    def mcc(self) -> float:
        """Matthews' correlation of decision and truth; 0 if all rows are decided alike."""
        return float(mcc_of(self.fpr, self.tpr, self.prior))

    @property
    def youden(self) -> float:
        """Youden's index, which is sensitivity + specificity - 1."""
        return self.tpr - self.fpr

    @property
    def hter(self) -> float:
        """The half total error rate, which is the mean of FPR and FNR."""
        return (self.fpr + self.fnr) / 2

    @property
    def lr_positive(self) -> float:
        """The positive likelihood ratio (LR+), TPR / FPR, or NaN if nothing is flagged."""
        return float(quotient(self.tpr, self.fpr))

    @property
    def lr_negative(self) -> float:
        """The negative likelihood ratio (LR-), FNR / specificity, or NaN if all is flagged."""
        return float(quotient(self.fnr, self.specificity))

    @property
    def odds_ratio(self) -> float:
        """The diagnostic odds ratio, which is LR+ over LR-."""
        return float(quotient(self.lr_positive, self.lr_negative))

    @property
    def expected_cost(self) -> float:
        """The mean cost of a row."""
        return self._mean(self.costs.fn_cost * self.fnr, self.costs.fp_cost * self.fpr)

    @property
    def dcf(self) -> float:
        """The expected cost over that of the cheaper of flagging nothing and everything (DCF)."""
        trivial = min(self.costs.per_rate(self.prior))
        return self.expected_cost / trivial if trivial else math.nan

    def _count_texts(self) -> dict[str, str]:
        return {key.upper(): count_text(getattr(self, key)) for key in ("tp", "fn", "fp", "tn")}

    def _measure_texts(self) -> dict[str, str]:
        cost = f"{self.expected_cost:.3g}"
        if self.costs.prior is not None:
            cost += f" (at a prior of {percent(self.prior)})"
        rates = {key.upper(): percent(getattr(self, key)) for key in ("tpr", "fpr")}
        texts = rates | {"precision": percent(self.precision), "expected cost": cost}
        if self.profit is not None:
            texts["profit"] = profit_text(self.profit, self.profit_rows)
        return texts

    def __repr__(self) -> str:
        lines = [
            "  ".join(f"{name} {text}" for name, text in texts.items())
            for texts in (self._count_texts(), self._measure_texts())
        ]
        return "\n".join([*lines, *self._caveats])

    def _repr_html_(self) -> str:
        heading = " ".join(self._caveats) or None
        return html_record(self._count_texts() | self._measure_texts(), heading)


@dataclass(frozen=True, kw_only=True, repr=False)
class OperatingPoint(Confusion):
    """A threshold on one classifier's scores, with all the counts and measures of a `Confusion`.

    Attributes
    ----------
    threshold : float
        The score from which a row is flagged. A row with exactly this score is flagged.
    direction : {"higher", "lower"}
        Whether the scores above the threshold are flagged, or those below it.
    origin : Origin
        Whose scores are cut, and what chose the threshold.

    Examples
    --------
    >>> point = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).curve().at(0.35)
    >>> point
    score: flag 1 when score >= 0.35
    TP 2  FN 0  FP 1  TN 1
    TPR 100%  FPR 50.0%  precision 66.7%  expected cost 0.25
    >>> point.predict([0.2, 0.35])
    array([False,  True])
    """

    threshold: float
    direction: str = "higher"
    origin: Origin = Origin()

    @property
    def classifier(self) -> str | None:
        """The name of the classifier whose scores are cut."""
        return self.origin.classifier

    @property
    def target(self) -> Hashable:
        """The class that is flagged."""
        return self.origin.target

    @property
    def in_words(self) -> str | None:
        """Either "flag nothing" or "flag everything" if that is what it does, else None."""
        if self.tp == self.fp == 0:
            return FLAG_NOTHING
        return FLAG_EVERYTHING if self.fn == self.tn == 0 else None

    def to_dict(self) -> dict[str, Any]:
        """Return the point as plain JSON values, which `from_dict` restores in any later version.

        They hold the threshold, whose scores it cuts, the costs, the counts, any profit, and the
        rule that chose it. No row is among them.

        >>> point = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).choose("max_fpr", limit=0.5)
        >>> stored = point.to_dict()
        >>> stored["threshold"], stored["direction"], stored["chosen_by"]["rule"]
        (0.35, 'higher', 'max_fpr')
        """
        costs = stored_point.StoredCosts(self.costs.fp_cost, self.costs.fn_cost, self.costs.prior)
        counts = stored_point.StoredCounts(
            true_positives=float(self.hits),
            false_positives=float(self.false_alarms),
            positives=float(self.positives),
            negatives=float(self.negatives),
            repeats=int(self.repeats),
            scale=float(self._correction),
        )
        return stored_point.write(
            stored_point.StoredPoint(
                self.threshold,
                self.direction,
                self.origin,
                costs,
                counts,
                self.profit,
                self.profit_rows,
            )
        )

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Return the point that `to_dict` stored. Its threshold is never chosen again.

        Its counts are those that it was stored with: `results.at(point)` counts other rows.

        Parameters
        ----------
        stored : dict
            What `to_dict` returned. Keys that you have added are ignored.

        Raises
        ------
        ValueError
            If `stored` is not a whole, valid point, or a newer version of the package wrote it.

        Examples
        --------
        >>> stored = rw.Results([0, 0, 1, 1], [1, 2, 3, 4]).choose("youden").to_dict()
        >>> rw.OperatingPoint.from_dict(stored).predict([2.5, 3.5])
        array([False,  True])
        """
        point = stored_point.read(stored)
        return cls(
            hits=point.counts.true_positives,
            false_alarms=point.counts.false_positives,
            positives=point.counts.positives,
            negatives=point.counts.negatives,
            costs=Costs(point.costs.fp_cost, point.costs.fn_cost, point.costs.prior),
            repeats=point.counts.repeats,
            _correction=point.counts.scale,
            profit=point.profit,
            profit_rows=point.profit_rows,
            threshold=point.threshold,
            direction=point.direction,
            origin=point.origin,
        )

    def predict(self, scores: ArrayLike) -> Bools:
        """Return an array that is True where a row is flagged.

        Parameters
        ----------
        scores : array-like of shape (n_rows,)
            One score for each row. Of several columns, pass the target's.

        Examples
        --------
        >>> rw.Results([0, 1], [0.2, 0.7]).curve().at(0.5).predict([0.4, 0.5, 0.6])
        array([False,  True,  True])
        """
        values = one_score_a_row(scores, self.target, self.origin.grades)
        if self.origin.from_logits and ((values < 0) | (values > 1)).any():
            raise ValueError(
                "This threshold is a probability, and these scores go beyond 0 to 1. Convert "
                "logits first, with scipy.special.expit, or softmax for several classes."
            )
        return values <= self.threshold if self.direction == "lower" else values >= self.threshold

    def wrap(
        self,
        estimator: BaseEstimator,
        *,
        response_method: str | None = None,
        X: object = None,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> FixedThresholdClassifier:
        """Return a scikit-learn `FixedThresholdClassifier` that decides as this point does.

        Parameters
        ----------
        estimator : scikit-learn classifier
            The one that made the scores. If it is fitted, it needs no second fit.
        response_method : {"predict_proba", "decision_function"}, optional
            Needed for scores that came as numbers, unless they are its probabilities.
        X, y, sample_weight : array-like, optional
            The rows that this point was counted on. The result must flag as many rows of `X`,
            and with `y` give all four counts.

        Raises
        ------
        ValueError
            If `estimator` cannot decide as this point does, or if the limit's `confidence` came
            from cross-validation, and so says nothing of a model that is fitted again.

        Examples
        --------
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = [[1], [3], [2], [5]], [0, 0, 1, 1]
        >>> model = GaussianNB().fit(X, y)
        >>> point = rw.Results.from_estimators(model, X, y).curve().at(max_fpr=0)
        >>> point.wrap(model).predict(X)
        array([0, 0, 0, 1])
        """
        check = scikit_learn.CountCheck(X, y, sample_weight, self.tp, self.fp, self.fn, self.tn)
        return scikit_learn.fixed_threshold_classifier(
            estimator, response_method, self.threshold, self.direction, self.origin, check
        )

    def _heading(self) -> str:
        sign = "<=" if self.direction == "lower" else ">="
        words = f" ({self.in_words})" if self.in_words else ""
        grade = grade_at(self.origin.grades, self.threshold, lower=self.direction == "lower")
        threshold = self.threshold if grade is None else grade
        positives = self.origin.event or repr(self.target)
        rule = f"flag {positives} when score {sign} {threshold!r}{words}"
        return f"{self.classifier or 'curve'}: {rule}"

    def __repr__(self) -> str:
        return "\n".join([self._heading(), super().__repr__(), *self.origin.caveats])

    def _repr_html_(self) -> str:
        heading = self._heading()
        if self.origin.caveats:
            heading += f". {' '.join(self.origin.caveats)}"
        return html_record(self._count_texts() | self._measure_texts(), heading)
