"""One decision rule and what it does to the rows."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass
from html import escape
from numbers import Real
from typing import Any, Self

from numpy.typing import ArrayLike

from rocwidgets.core.curves import handoff
from rocwidgets.core.curves.formulas import f_beta_of, flagged_of, mcc_of, quotient
from rocwidgets.core.curves.new_scores import one_score_a_row
from rocwidgets.core.curves.origin import Origin, Tuning
from rocwidgets.support.arrays import Bools
from rocwidgets.text.formatting import count_text, html_table, percent
from rocwidgets.text.stored_values import FORMAT, VERSION, label_as_json, opened, threshold_as_json


def check_number(name: str, value: Any, low: float, high: float, *, ends: bool = False) -> float:
    """Return `value` as a float, or refuse it unless it lies between `low` and `high`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if low < number < high or (ends and number in (low, high)):
            return number
    if high == math.inf:
        wanted = f"a finite number above {low:g}"
    else:
        wanted = f"a number from {low:g} to {high:g}" + ("" if ends else ", ends excluded")
        wanted += " (a share, such as 0.05 for 5%)" if (low, high) == (0, 1) else ""
    raise ValueError(f"{name} must be {wanted}, not {value!r}.")


@dataclass(frozen=True)
class Costs:
    """What each kind of error costs, and how common the target is (None: as in the data)."""

    fp_cost: float = 1.0
    fn_cost: float = 1.0
    prior: float | None = None

    def __post_init__(self) -> None:
        # Kept as floats: a float32 would round every cost that is computed from it.
        vars(self).update(
            fp_cost=check_number("fp_cost", self.fp_cost, 0, math.inf),
            fn_cost=check_number("fn_cost", self.fn_cost, 0, math.inf),
            prior=None if self.prior is None else check_number("prior", self.prior, 0, 1),
        )

    def prior_or(self, prevalence: float) -> float:
        """The prior in force on data of this `prevalence`."""
        return prevalence if self.prior is None else self.prior

    def per_rate(self, prevalence: float) -> tuple[float, float]:
        """The expected costs of flagging everything and of flagging nothing."""
        prior = self.prior_or(prevalence)
        return self.fp_cost * (1 - prior), self.fn_cost * prior

    def expected(self, fpr: Any, fnr: Any, prevalence: float) -> Any:
        """The expected cost of a row at these error rates."""
        per_fpr, per_fnr = self.per_rate(prevalence)
        return per_fpr * fpr + per_fnr * fnr


def precision_of(fp: Any, tp: Any, negatives: float, positives: float, prior: float | None) -> Any:
    """The share of flagged rows that are targets, at `prior`; NaN where nothing is flagged."""
    if prior is not None:
        fp, tp = quotient(fp, negatives) * (1 - prior), quotient(tp, positives) * prior
    return quotient(tp, tp + fp)


@dataclass(frozen=True)
class Confusion:
    """The four outcomes of a decision, and the measures that follow from them.

    Counts are those of the data, and of one repeat on average where cross-validation was
    repeated; `hits`, `false_alarms`, `positives` and `negatives` are totals over all `repeats`.
    Whatever depends on prevalence is at `prior`, and `costs` holds the costs that were assumed.
    Where a class has no rows, the measures that need it are NaN.

    >>> Confusion(hits=3, false_alarms=1, positives=4, negatives=4).precision
    0.75
    """

    # Totals over all repeats: dividing them first would round the rates.
    hits: float
    false_alarms: float
    positives: float
    negatives: float
    costs: Costs = Costs()
    repeats: int = 1
    _correction: float = 1.0

    @property
    def tp(self) -> float:
        """Targets that were flagged."""
        return self.hits * self._correction / self.repeats

    @property
    def fp(self) -> float:
        """Other rows that were flagged."""
        return self.false_alarms * self._correction / self.repeats

    @property
    def fn(self) -> float:
        """Targets that were missed."""
        return (self.positives - self.hits) * self._correction / self.repeats

    @property
    def tn(self) -> float:
        """Other rows that were rightly passed."""
        return (self.negatives - self.false_alarms) * self._correction / self.repeats

    @property
    def tpr(self) -> float:
        """True positive rate: sensitivity, recall."""
        return float(quotient(self.hits, self.positives))

    @property
    def fpr(self) -> float:
        """False positive rate: false-alarm rate."""
        return float(quotient(self.false_alarms, self.negatives))

    @property
    def fnr(self) -> float:
        """False negative rate: miss rate."""
        return float(quotient(self.positives - self.hits, self.positives))

    @property
    def specificity(self) -> float:
        """True negative rate."""
        return float(quotient(self.negatives - self.false_alarms, self.negatives))

    @property
    def prior(self) -> float:
        """The share of targets that is assumed: the one that was set, else that of the data."""
        return self.costs.prior_or(float(quotient(self.positives, self.positives + self.negatives)))

    @property
    def precision(self) -> float:
        """The share of flagged rows that are targets (PPV); NaN if nothing is flagged."""
        totals = self.negatives, self.positives
        return float(precision_of(self.false_alarms, self.hits, *totals, self.costs.prior))

    sensitivity, ppv = tpr, precision

    @property
    def npv(self) -> float:
        """The share of passed rows that are not targets; NaN if everything is flagged."""
        other = None if self.costs.prior is None else 1 - self.costs.prior
        return float(precision_of(self.fn, self.tn, self.positives, self.negatives, other))

    def _mean(self, of_positives: float, of_negatives: float) -> float:
        """The mean over all rows, to which a class that is absent adds nothing."""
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
        """As `f1`, where recall matters `beta` times as much as precision.

        >>> Confusion(hits=1, false_alarms=0, positives=2, negatives=2).f_beta(3)
        0.526...
        """
        beta = check_number("beta", beta, 0, math.inf)
        return float(f_beta_of(self.fpr if self.prior < 1 else 0, self.tpr, self.prior, beta))

    @property
    def mcc(self) -> float:
        """Matthews' correlation of decision and truth; 0 if all rows are decided alike."""
        return float(mcc_of(self.fpr, self.tpr, self.prior))

    @property
    def youden(self) -> float:
        """Youden's index: sensitivity + specificity - 1."""
        return self.tpr - self.fpr

    @property
    def hter(self) -> float:
        """The half total error rate: the mean of FPR and FNR."""
        return (self.fpr + self.fnr) / 2

    @property
    def lr_positive(self) -> float:
        """What a flag multiplies the target's odds by (LR+); NaN if nothing is flagged."""
        return float(quotient(self.tpr, self.fpr))

    @property
    def lr_negative(self) -> float:
        """What a pass multiplies the target's odds by (LR-); NaN if everything is flagged."""
        return float(quotient(self.fnr, self.specificity))

    @property
    def odds_ratio(self) -> float:
        """The diagnostic odds ratio: LR+ over LR-."""
        return float(quotient(self.lr_positive, self.lr_negative))

    @property
    def expected_cost(self) -> float:
        """The mean cost of a row."""
        return self._mean(self.costs.fn_cost * self.fnr, self.costs.fp_cost * self.fpr)

    @property
    def dcf(self) -> float:
        """The expected cost divided by that of the cheaper of flagging nothing and everything."""
        trivial = min(self.costs.per_rate(self.prior))
        return self.expected_cost / trivial if trivial else math.nan

    def _lines(self) -> list[dict[str, str]]:
        cells = {"TP": self.tp, "FN": self.fn, "FP": self.fp, "TN": self.tn}
        rates = {"TPR": self.tpr, "FPR": self.fpr, "precision": self.precision}
        prior = "" if self.costs.prior is None else f" (at a prior of {percent(self.prior)})"
        cost = {"expected cost": f"{self.expected_cost:.3g}{prior}"}
        counts = {name: count_text(count) for name, count in cells.items()}
        return [counts, {name: percent(rate) for name, rate in rates.items()} | cost]

    def __repr__(self) -> str:
        return "\n".join("  ".join(map(" ".join, line.items())) for line in self._lines())

    def _repr_html_(self) -> str:
        counts, rates = self._lines()
        return html_table([(counts | rates).values()], counts | rates)


@dataclass(frozen=True, kw_only=True, repr=False)
class OperatingPoint(Confusion):
    """A `threshold` on one classifier's scores, with its `Confusion`.

    `direction` is "higher" or "lower": which scores are flagged. `origin` says whose they are.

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
            return "flag nothing"
        return "flag everything" if self.fn == self.tn == 0 else None

    def to_dict(self) -> dict[str, Any]:
        """Return the point as plain JSON values, which `from_dict` restores in any later version.

        They hold the threshold, whose scores it cuts, the costs, the counts, and the rule that
        chose it. No row is among them.

        >>> point = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).choose("max_fpr", limit=0.5)
        >>> stored = point.to_dict()
        >>> stored["threshold"], stored["direction"], stored["chosen_by"]["rule"]
        (0.35, 'higher', 'max_fpr')
        """
        origin = self.origin
        return {
            "format": FORMAT,
            "version": VERSION,
            "threshold": threshold_as_json(self.threshold),
            "direction": self.direction,
            "classifier": origin.classifier,
            "target": label_as_json(origin.target),
            "other_class": label_as_json(origin.other),
            "scores": {
                "estimator": origin.estimator,
                "response_method": origin.response_method,
                "from_0_to_1": bool(origin.from_0_to_1),
                "default_threshold": threshold_as_json(origin.default_threshold),
                "cross_validated": origin.cross_validated,
                "fold": label_as_json(origin.fold),
            },
            "costs": asdict(self.costs),
            "counts": {
                "hits": float(self.hits),
                "false_alarms": float(self.false_alarms),
                "positives": float(self.positives),
                "negatives": float(self.negatives),
                "repeats": int(self.repeats),
                "scale": float(self._correction),
            },
            "chosen_by": None if origin.tuning is None else origin.tuning.to_dict(),
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Return the point that `to_dict` stored. Its threshold is never chosen again.

        Its counts are those that it was stored with: `results.at(point)` counts other rows.
        Keys that you have added are ignored.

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
        entries = opened(stored)
        scores = entries.section("scores")
        costs = entries.section("costs")
        counts = entries.section("counts")
        has_default = not scores.is_null("default_threshold")
        origin = Origin(
            classifier=entries.optional_text("classifier"),
            target=entries.label("target"),
            other=entries.label("other_class"),
            estimator=scores.optional_text("estimator"),
            response_method=scores.optional_text("response_method"),
            from_0_to_1=scores.flag("from_0_to_1"),
            default_threshold=scores.threshold("default_threshold") if has_default else None,
            cross_validated=scores.flag("cross_validated"),
            fold=scores.label("fold"),
            tuning=None if entries.is_null("chosen_by") else Tuning.from_dict(stored["chosen_by"]),
        )
        positives = float(counts.number("positives"))
        negatives = float(counts.number("negatives"))
        return cls(
            hits=float(counts.number("hits", positives)),
            false_alarms=float(counts.number("false_alarms", negatives)),
            positives=positives,
            negatives=negatives,
            costs=Costs(
                costs.positive("fp_cost"),
                costs.positive("fn_cost"),
                costs.optional_number("prior", 1),
            ),
            repeats=counts.count("repeats"),
            _correction=float(counts.positive("scale")),
            threshold=entries.threshold("threshold"),
            direction=entries.text("direction", "higher", "lower"),
            origin=origin,
        )

    def predict(self, scores: ArrayLike) -> Bools:
        """True where a row is flagged. `scores` has one score a row: the target's column.

        >>> rw.Results([0, 1], [0.2, 0.7]).curve().at(0.5).predict([0.4, 0.5, 0.6])
        array([False,  True,  True])
        """
        values = one_score_a_row(scores, self.target)
        return values <= self.threshold if self.direction == "lower" else values >= self.threshold

    def wrap(
        self,
        estimator: Any,
        *,
        response_method: str | None = None,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
    ) -> Any:
        """A scikit-learn `FixedThresholdClassifier` that decides as this point does.

        Parameters
        ----------
        estimator
            The one that made the scores. If it is fitted, it needs no second fit.
        response_method : {"predict_proba", "decision_function"}, optional
            Needed for scores that came as numbers, unless they are its probabilities.
        X, y, sample_weight : optional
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
        rule, cells = (self.threshold, self.direction), (self.tp, self.fp, self.fn, self.tn)
        return handoff.fixed_threshold_classifier(
            self.origin, *rule, estimator, response_method, X, y, sample_weight, cells
        )

    def _heading(self) -> str:
        sign = "<=" if self.direction == "lower" else ">="
        words = f" ({self.in_words})" if self.in_words else ""
        rule = f"flag {self.target!r} when score {sign} {self.threshold!r}{words}"
        return f"{self.classifier or 'curve'}: {rule}"

    def __repr__(self) -> str:
        return f"{self._heading()}\n{super().__repr__()}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._heading())}</p>{super()._repr_html_()}"
