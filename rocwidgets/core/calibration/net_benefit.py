"""Decision curves: what acting on the probabilities is worth, at each risk."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rocwidgets.core.calibration.reliability import as_thresholds, risk_reached_by
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.curves.shares import as_meant
from rocwidgets.support.arrays import Bools, FloatOrArray, Floats, frozen
from rocwidgets.text.formatting import percent
from rocwidgets.text.table import data_frame

if TYPE_CHECKING:
    import pandas

# The ends that an axis of risks may have, times a power of ten.
_ROUND_ENDS = (1, 2, 3, 4, 6, 10)


def benefit_of(
    tpr: FloatOrArray, fpr: FloatOrArray, risk: FloatOrArray, prior: float
) -> FloatOrArray:
    """Return the net benefit: true positives per row, less false ones at the odds of `risk`."""
    return prior * tpr - (1 - prior) * fpr * (risk / (1 - risk))


def avoided_of(tpr: FloatOrArray, fpr: FloatOrArray, risk: FloatOrArray, prior: float) -> Floats:
    """Return the true negatives per 100 rows, less false ones at the odds against `risk`."""
    missed = prior * (1 - tpr) * (1 - risk)
    forgone = np.divide(missed, risk, out=np.zeros_like(missed), where=missed > 0)
    return np.asarray(100 * ((1 - prior) * (1 - fpr) - forgone))


def risk_of(costs: Costs) -> float:
    """Return the risk at which flagging and passing a row cost the same."""
    # Rounded, so that the costs that a risk implies give that risk back.
    return min(float(f"{1 / (1 + costs.fn_cost / costs.fp_cost):.13g}"), math.nextafter(1, 0))


def round_risk_above(risk: float) -> float:
    """Return a round end for an axis of risks: 1, 2, 3, 4 or 6 times a power of ten."""
    if not 0 < risk <= 0.6:
        return 1.0
    power = max(math.floor(math.log10(risk)), -9)
    ends = (float(f"{digits}e{power}") for digits in _ROUND_ENDS)
    return next(end for end in ends if end >= risk)


def highest_useful_risk(curve: RankedCurve, prior: float) -> float:
    """Return a risk beyond which hardly a positive is flagged, and treating all does harm."""
    return round_risk_above(max(risk_reached_by(curve, curve.positives, 0.05), 1.5 * prior))


def even_risks(highest: float, steps: int) -> Floats:
    """Return the risks that cut 0 to `highest` into so many steps, as short decimals."""
    return np.array([float(f"{highest * step / steps:.12g}") for step in range(1, steps)])


@dataclass(frozen=True, eq=False, repr=False)
class NetBenefit:
    """A decision curve, which gives the worth of acting on the probabilities at each risk.

    Net benefit is counted in true positives per row. That of flagging no row is 0.

    Attributes
    ----------
    risks : numpy.ndarray
        The risk thresholds. A row is flagged if its probability is at least the risk.
    tpr : numpy.ndarray
        The true positive rate at each risk.
    fpr : numpy.ndarray
        The false positive rate at each risk.
    prior : float
        The prevalence of the target that is assumed.

    Examples
    --------
    >>> benefit = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).net_benefit(risks=[0.2, 0.5])
    >>> benefit.model, benefit.treat_all
    (array([0.4375, 0.25  ]), array([0.375, 0.   ]))
    """

    risks: Floats
    tpr: Floats
    fpr: Floats
    prior: float

    @property
    def model(self) -> Floats:
        """The net benefit of flagging the probabilities of at least each risk."""
        return np.asarray(benefit_of(self.tpr, self.fpr, self.risks, self.prior))

    @property
    def treat_all(self) -> Floats:
        """The net benefit of flagging every row."""
        return np.asarray(benefit_of(1, 1, self.risks, self.prior))

    @property
    def interventions_avoided(self) -> Floats:
        """Per 100 rows, the needless flags that the gain over `treat_all` is worth."""
        return avoided_of(self.tpr, self.fpr, self.risks, self.prior)

    @property
    def helps(self) -> Bools:
        """True at the risks where the classifier beats both treating all and treating none."""
        return np.asarray(self.model > self.treat_all.clip(0) + 1e-12 * self.prior)

    def to_frame(self) -> pandas.DataFrame:
        """Return a pandas frame with a row for each risk."""
        return data_frame(self, "risks", "model", "treat_all", "interventions_avoided", "helps")

    def __repr__(self) -> str:
        span = f"from {percent(self.risks.min())} to {percent(self.risks.max())}"
        return (
            f"NetBenefit({len(self.risks):,} risks {span}, prior {percent(self.prior)}; "
            f"beats treating all and none at {self.helps.sum():,})"
        )


def net_benefit(curve: RankedCurve, risks: Floats | None, prior: float | None) -> NetBenefit:
    """Return the decision curve at `risks`, or else at 99 risks that suit the data."""
    prior = Costs(prior=prior).prior_or(curve.prevalence)
    if risks is None:
        risks = even_risks(highest_useful_risk(curve, prior), 100)
    else:
        risks = np.minimum(as_meant(risks), math.nextafter(1, 0))
    rates = curve.path(as_thresholds(curve, risks))
    return NetBenefit(frozen(risks), frozen(rates.tpr), frozen(rates.fpr), prior)
