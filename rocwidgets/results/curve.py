"""`Curve`: one classifier's thresholds, and the questions that users ask of them."""

from typing import Any

from numpy.typing import ArrayLike

from rocwidgets.core.calibration import likelihood_ratios
from rocwidgets.core.curves.binormal_fit import BinormalFit, fit_binormal
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.partial_area import PartialArea, Range
from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.core.curves.shares import as_meant
from rocwidgets.core.rules.registry import RULES, LowestCost
from rocwidgets.core.rules.search import among_lowest
from rocwidgets.inference.decisions import threshold_text as digits
from rocwidgets.support.arrays import Floats
from rocwidgets.text.table import data_frame


def _of_ranked(name: str, doc: str | None = None) -> Any:
    inner = getattr(RankedCurve, name, None)
    return property(lambda curve: getattr(curve._ranked, name), doc=doc or inner.__doc__)


class Curve:
    """Every threshold of one classifier, from "flag nothing" to "flag everything".

    Get one from `Results.curve`. Wherever they appear, `fp_cost` and `fn_cost` are the costs of a
    false positive and a false negative, and `prior` is the target's share (None: as in the data).

    >>> curve = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).curve()
    >>> isinstance(curve, rw.Curve), curve.auc, curve.eer, curve.thresholds
    (True, 0.75, 0.5, array([ inf, 0.8 , 0.4 , 0.35, 0.1 ]))
    """

    def __init__(self, ranked: RankedCurve) -> None:
        self._ranked = ranked

    auc: float = _of_ranked("auc")
    auc_error: float = _of_ranked("auc_error", "For binned scores, the most that `auc` can be off.")
    eer: float = _of_ranked("eer")
    prevalence: float = _of_ranked("prevalence")
    lower: bool = _of_ranked("lower")
    score_range: tuple[float, float] = _of_ranked("score_range")
    flag_nothing: float = _of_ranked("flag_nothing")
    flag_everything: float = _of_ranked("flag_everything")
    thresholds: Floats = _of_ranked("thresholds")
    tp: Floats = _of_ranked("tp")
    fp: Floats = _of_ranked("fp")
    tpr: Floats = _of_ranked("tpr")
    fpr: Floats = _of_ranked("fpr")
    fnr: Floats = _of_ranked("fnr")
    precision: Floats = _of_ranked("precision")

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
    def hull(self) -> "Curve":
        """The corners of the convex hull, as a curve of their own."""
        return Curve(self._ranked.hull)

    @property
    def average_precision(self) -> float:
        """The step sum under the precision-recall curve."""
        return self._ranked.average_precision(None)

    @property
    def cllr(self) -> float:
        """The cost in bits of the scores as natural-log likelihood ratios: 0 is perfect."""
        return likelihood_ratios.cllr(self._ranked)

    @property
    def min_cllr(self) -> float:
        """`cllr` after the best calibration that keeps the order of the scores."""
        return likelihood_ratios.min_cllr(self._ranked)

    def average_precision_at(self, prior: float | None) -> float:
        """`average_precision` where the target's share is `prior`."""
        return self._ranked.average_precision(prior)

    def tpr_at(self, fpr: ArrayLike, *, top: bool = True) -> Floats:
        """The height of the polyline at each FPR: the `top` of a vertical run, or its foot."""
        return self._ranked.tpr_at(as_meant(fpr), top=top)

    def threshold_text(self, threshold: float) -> str:
        """`threshold` in few digits, but enough of them to flag the same rows."""
        return digits.threshold_text(self._ranked, threshold)

    def to_frame(self) -> Any:
        """A pandas frame with a row for each threshold: its counts and rates."""
        return data_frame(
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
        """The point at a threshold, or the best real point within one limit.

        Parameters
        ----------
        threshold
            A number in the scores' units.
        max_fpr, min_tpr, min_specificity, min_precision
            Instead, a share that is never exceeded or interpolated. Precision is at `prior`.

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
        given = {name: limit for name, limit in limits.items() if limit is not None}
        if len(given) + (threshold is not None) != 1:
            raise TypeError(f"Give exactly one of threshold, {', '.join(limits)}.")
        if threshold is not None:
            return self._ranked.point(self._ranked.check_threshold(threshold), costs)
        [(key, limit)] = given.items()
        return RULES[key](costs, RULES[key].check_limit(key, limit)).point(self._ranked)

    def best(
        self, *, fp_cost: float = 1, fn_cost: float = 1, prior: float | None = None
    ) -> OperatingPoint:
        """The point of lowest expected cost; among equals, the strictest."""
        return LowestCost(Costs(fp_cost, fn_cost, prior)).point(self._ranked)

    def all_best(
        self, *, fp_cost: float = 1, fn_cost: float = 1, prior: float | None = None
    ) -> list[OperatingPoint]:
        """Every point whose expected cost equals the lowest, the strictest first."""
        costs = Costs(fp_cost, fn_cost, prior)
        lowest = among_lowest(costs.expected(self.fpr, self.fnr, self.prevalence))
        rule = LowestCost(costs)
        return [rule.point_at(self._ranked, threshold) for threshold in self.thresholds[lowest]]

    def min_dcf(self, *, fp_cost: float = 1, fn_cost: float = 1, prior: float) -> float:
        """The lowest expected cost, divided by that of the cheaper trivial rule."""
        return self.best(fp_cost=fp_cost, fn_cost=fn_cost, prior=prior).dcf

    def actual_dcf(self, *, fp_cost: float = 1, fn_cost: float = 1, prior: float) -> float:
        """As `min_dcf`, at Bayes' threshold on natural-log likelihood ratios. It can exceed 1."""
        return likelihood_ratios.actual_dcf(self._ranked, Costs(fp_cost, fn_cost, prior))

    def binormal(self) -> BinormalFit:
        """pROC's smooth curve, with `a`, `b`, `auc` and `tpr_at`.

        Raises
        ------
        ValueError
            If the classes overlap too little for a line on probit axes.
        """
        return fit_binormal(self._ranked)

    def partial_auc(
        self, fpr: Range | None = None, standardized: bool = False, *, tpr: Range | None = None
    ) -> float:
        """The area under the curve over a range of FPR, or right of it over a range of TPR.

        Parameters
        ----------
        fpr, tpr
            One range (low, high); by default `fpr=(0, 0.1)`. Its ends are interpolated.
        standardized
            Rescale the area so that chance is 0.5 and perfect is 1 (McClish).
        """
        return PartialArea(fpr, tpr, standardized).of(self._ranked)

    def __repr__(self) -> str:
        name, target = self._ranked.origin.classifier, self._ranked.origin.target
        return f"Curve({name!r}, target={target!r}, auc={self.auc:.4f}, eer={self.eer:.4f})"
