"""`Curve`, the public view of one classifier's thresholds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from rocwidgets.core.calibration import likelihood_ratios
from rocwidgets.core.curves.binormal_fit import BinormalFit, fit_binormal
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.partial_area import PartialArea, Range
from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.core.curves.shares import as_meant
from rocwidgets.core.rules.registry import RULES, LowestCost
from rocwidgets.core.rules.search import among_lowest
from rocwidgets.inference.decisions.threshold_text import threshold_digits
from rocwidgets.results import arguments
from rocwidgets.support.arrays import Floats
from rocwidgets.text.table import data_frame

if TYPE_CHECKING:
    import pandas as pd


class Curve:
    """Every threshold of one classifier, from "flag nothing" to "flag everything".

    Get one from `Results.curve`.

    Examples
    --------
    >>> curve = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).curve()
    >>> isinstance(curve, rw.Curve), curve.auc, curve.eer, curve.thresholds
    (True, 0.75, 0.5, array([ inf, 0.8 , 0.4 , 0.35, 0.1 ]))
    """

    def __init__(self, ranked: RankedCurve) -> None:
        self._ranked = ranked

    @property
    def auc(self) -> float:
        """The area under the curve, or how often a positive outranks a negative (ties as half)."""
        return self._ranked.auc

    @property
    def auc_error(self) -> float:
        """For binned scores, the most that `auc` can be off. It is 0 for all other scores."""
        return self._ranked.auc_error

    @property
    def gini(self) -> float:
        """The Gini coefficient, 2 AUC - 1. `Results.summary` gives its interval."""
        return self._ranked.gini

    @property
    def ks(self) -> float:
        """The Kolmogorov-Smirnov distance, which is the largest gap between TPR and FPR.

        It has no sign, so reversed scores have the same. `Results.summary` gives its interval.
        """
        return self._ranked.ks

    @property
    def eer(self) -> float:
        """The equal error rate, where the polyline crosses FPR = FNR."""
        return self._ranked.eer

    @property
    def prevalence(self) -> float:
        """The weighted share of positives. It is NaN in a cohort where no truth is known."""
        return self._ranked.prevalence

    @property
    def lower(self) -> bool:
        """Whether low scores are flagged, as with `direction="lower"`."""
        return self._ranked.lower

    @property
    def score_range(self) -> tuple[float, float]:
        """The lowest and the highest score."""
        return self._ranked.score_range

    @property
    def flag_nothing(self) -> float:
        """The threshold beyond every score. It is infinite, or NaN if a score is that infinity."""
        return self._ranked.flag_nothing

    @property
    def flag_everything(self) -> float:
        """The loosest score, at which every row is flagged."""
        return self._ranked.flag_everything

    @property
    def thresholds(self) -> Floats:
        """`flag_nothing`, then each distinct score from the strictest to the loosest."""
        return self._ranked.thresholds

    @property
    def tp(self) -> Floats:
        """True positives at each threshold."""
        return self._ranked.tp

    @property
    def fp(self) -> Floats:
        """False positives at each threshold."""
        return self._ranked.fp

    @property
    def tpr(self) -> Floats:
        """True positive rate at each threshold."""
        return self._ranked.tpr

    @property
    def fpr(self) -> Floats:
        """False positive rate at each threshold."""
        return self._ranked.fpr

    @property
    def fnr(self) -> Floats:
        """False negative rate at each threshold."""
        return self._ranked.fnr

    @property
    def precision(self) -> Floats:
        """Precision at each threshold. It is NaN at the first, where nothing is flagged."""
        return self._ranked.precision

    @property
    def fn(self) -> Floats:
        """False negatives at each threshold."""
        return self.tp[-1] - self.tp

    @property
    def tn(self) -> Floats:
        """True negatives at each threshold."""
        return self.fp[-1] - self.fp

    @property
    def specificity(self) -> Floats:
        """True negative rate at each threshold."""
        return self.tn / self.fp[-1]

    @property
    def profit(self) -> Floats | None:
        """The profit at each threshold, or None without values for this target."""
        earnings = self._ranked.earnings
        return None if earnings is None else earnings.at(self.thresholds)

    @property
    def hull(self) -> Curve:
        """The corners of the convex hull, as a curve of their own."""
        return Curve(self._ranked.hull)

    @property
    def average_precision(self) -> float:
        """The step sum under the precision-recall curve."""
        return self._ranked.average_precision(None)

    @property
    def cllr(self) -> float:
        """The cost in bits of the scores as natural-log likelihood ratios, where 0 is perfect."""
        return likelihood_ratios.cllr(self._ranked)

    @property
    def min_cllr(self) -> float:
        """`cllr` after the best calibration that keeps the order of the scores."""
        return likelihood_ratios.min_cllr(self._ranked)

    def average_precision_at(self, prior: float | None) -> float:
        """Return the average precision at another prevalence.

        Parameters
        ----------
        prior : float or None
            The prevalence in use. None takes that of the data.
        """
        return self._ranked.average_precision(prior)

    def tpr_at(self, fpr: ArrayLike, *, top: bool = True) -> Floats:
        """Return the height of the curve's polyline at each false positive rate.

        Parameters
        ----------
        fpr : array-like
            The false positive rates.
        top : bool, default True
            Where the curve is vertical, give its highest TPR. False gives the lowest.
        """
        return self._ranked.tpr_at(as_meant(fpr), top=top)

    def threshold_text(self, threshold: float) -> str:
        """Return a threshold in few digits, but enough of them to flag the same rows.

        Parameters
        ----------
        threshold : float
            A number in the scores' units.
        """
        return threshold_digits(self._ranked, threshold)

    def to_frame(self) -> pd.DataFrame:
        """Return a table of the counts and rates, with a row for each threshold."""
        frame = data_frame(
            self,
            "thresholds",
            "tp",
            "fp",
            "fn",
            "tn",
            "tpr",
            "fpr",
            "fnr",
            "specificity",
            "precision",
        )
        if self._ranked.earnings is not None:
            frame["profit"] = self.profit
        return frame

    def at(
        self,
        threshold: float | None = None,
        *,
        max_fpr: float | None = None,
        min_tpr: float | None = None,
        min_specificity: float | None = None,
        min_precision: float | None = None,
        prior: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
    ) -> OperatingPoint:
        """Return the point at a threshold, or the best real point within one limit.

        Parameters
        ----------
        threshold : float, optional
            A number in the scores' units.
        max_fpr, min_tpr, min_specificity, min_precision : float, optional
            Instead, a share that is never exceeded or interpolated. Precision is at `prior`.
        prior : float, optional
            The prevalence in use. By default it is that of the data.
        fp_cost, fn_cost : float, default 1
            The costs of a false positive and a false negative.

        Raises
        ------
        UnreachableLimit
            If no threshold has that precision.
        """
        costs = Costs(fp_cost, fn_cost, prior)
        limits = {
            "max_fpr": max_fpr,
            "min_tpr": min_tpr,
            "min_specificity": min_specificity,
            "min_precision": min_precision,
        }
        given = arguments.given(threshold=threshold, **limits)
        if len(given) != 1:
            raise TypeError(f"Give exactly one of threshold, {', '.join(limits)}.")
        if threshold is not None:
            return self._ranked.point(self._ranked.check_threshold(threshold), costs)
        [(rule_key, limit)] = given.items()
        rule_class = RULES[rule_key]
        rule = rule_class(costs, rule_class.check_limit(rule_key, limit))
        return rule.point(self._ranked)

    def best(
        self, *, fp_cost: float = 1, fn_cost: float = 1, prior: float | None = None
    ) -> OperatingPoint:
        """Return the point of lowest expected cost. Among equals it is the strictest.

        Parameters
        ----------
        fp_cost, fn_cost : float, default 1
            The costs of a false positive and a false negative.
        prior : float, optional
            The prevalence in use. By default it is that of the data.
        """
        return LowestCost(Costs(fp_cost, fn_cost, prior)).point(self._ranked)

    def all_best(
        self, *, fp_cost: float = 1, fn_cost: float = 1, prior: float | None = None
    ) -> list[OperatingPoint]:
        """Return every point whose expected cost equals the lowest, the strictest first.

        Parameters
        ----------
        fp_cost, fn_cost : float, default 1
            The costs of a false positive and a false negative.
        prior : float, optional
            The prevalence in use. By default it is that of the data.
        """
        costs = Costs(fp_cost, fn_cost, prior)
        lowest = among_lowest(costs.expected(self.fpr, self.fnr, self.prevalence))
        rule = LowestCost(costs)
        return [rule.point_at(self._ranked, threshold) for threshold in self.thresholds[lowest]]

    def min_dcf(self, *, fp_cost: float = 1, fn_cost: float = 1, prior: float) -> float:
        """Return the lowest expected cost, divided by that of the cheaper trivial rule.

        Parameters
        ----------
        fp_cost, fn_cost : float, default 1
            The costs of a false positive and a false negative.
        prior : float
            The prevalence in use.
        """
        return self.best(fp_cost=fp_cost, fn_cost=fn_cost, prior=prior).dcf

    def actual_dcf(self, *, fp_cost: float = 1, fn_cost: float = 1, prior: float) -> float:
        """Return the cost at Bayes' threshold, reading the scores as natural-log likelihood ratios.

        It is scaled as `min_dcf` is, and can exceed 1.

        Parameters
        ----------
        fp_cost, fn_cost : float, default 1
            The costs of a false positive and a false negative.
        prior : float
            The prevalence in use.
        """
        return likelihood_ratios.actual_dcf(self._ranked, Costs(fp_cost, fn_cost, prior))

    def binormal(self) -> BinormalFit:
        """Fit the smooth binormal curve, as pROC does.

        Raises
        ------
        ValueError
            If the classes overlap too little for a line on probit axes.
        """
        return fit_binormal(self._ranked)

    def partial_auc(
        self, fpr: Range | None = None, standardized: bool = False, *, tpr: Range | None = None
    ) -> float:
        """Return the area under the curve over a range of FPR, or right of it over one of TPR.

        Parameters
        ----------
        fpr, tpr : (low, high), optional
            One range, whose ends are interpolated. By default it is `fpr=(0, 0.1)`.
        standardized : bool, default False
            Rescale the area so that chance is 0.5 and perfect is 1 (McClish).
        """
        return PartialArea(fpr, tpr, standardized).of(self._ranked)

    def __repr__(self) -> str:
        origin = self._ranked.origin
        measures = f"auc={self.auc:.4f}, eer={self.eer:.4f}"
        return f"Curve({origin.classifier!r}, target={origin.target!r}, {measures})"
