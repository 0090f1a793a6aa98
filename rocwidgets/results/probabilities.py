"""The methods of `Results` and `Cohorts` that read scores as probabilities, or make them so."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.calibration.net_benefit import NetBenefit, net_benefit
from rocwidgets.inference.case import Case
from rocwidgets.inference.probabilities.calibration import Calibration
from rocwidgets.inference.probabilities.recalibration import FittedMap
from rocwidgets.inference.probabilities.score_kinds import probability_curve
from rocwidgets.inputs.arrays.number_lists import optional_numbers
from rocwidgets.results.cohorts import CohortMapping, Member, Where, cases_of, default_tune_on
from rocwidgets.results.recalibration import Recalibration
from rocwidgets.sources.source import Source
from rocwidgets.text.formatting import listing


class Probabilities:
    """With folds, each method takes the merged rows."""

    _source: Source

    def calibration(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        level: float = 0.95,
        retraining: bool = True,
    ) -> Calibration:
        """How well the probabilities of `target` agree with the outcomes.

        Parameters
        ----------
        level : default 0.95
            Of the intervals, which allow for weights, clusters and repeats, and of the band.
        retraining : default True
            Whether the intervals allow for folds that share training rows.

        Returns
        -------
        Calibration
            The Brier score and its split, the log loss, observed to expected, intercept and slope.

        Raises
        ------
        ValueError
            If the scores are not probabilities, or were counted in bins.

        Examples
        --------
        >>> rw.Results([0, 1, 0, 1], [0.25, 0.25, 0.75, 0.75]).calibration().miscalibration
        0.0625
        """
        return Calibration(Case.of(self._source, classifier, target), level, retraining)

    def net_benefit(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        risks: ArrayLike | None = None,
        prior: float | None = None,
    ) -> NetBenefit:
        """The decision curve: (TP - FP r / (1 - r)) / n, flagging probabilities of at least r.

        Parameters
        ----------
        risks : optional
            The values of r, from 0 to under 1. By default 99, over a range that suits the data.
        prior : optional
            The target's share where the classifier is used, as for a case-control study. It
            weights the classes, and leaves the probabilities as they are.

        Returns
        -------
        NetBenefit

        Raises
        ------
        ValueError
            If the scores are not probabilities, or were counted in bins.

        Examples
        --------
        >>> results = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> results.net_benefit(risks=[0.2]).interventions_avoided
        array([25.])
        """
        curve = probability_curve(Case.of(self._source, classifier, target))
        at = optional_numbers(risks, "risks")
        if at is not None and not (len(at) and np.all((at >= 0) & (at < 1))):
            raise ValueError("risks must hold shares from 0 to under 1, such as 0.05 for 5%.")
        return net_benefit(curve, at, prior)

    def recalibration(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        method: str = "logistic",
        prior: float | None = None,
    ) -> Recalibration:
        """Fit a map from scores of any kind to probabilities and log-likelihood ratios.

        Parameters
        ----------
        method : {"logistic", "isotonic"}, default "logistic"
            A line in the scores (in the log odds, for probabilities), or the best rising steps.
        prior : optional
            Weight the classes to this share of targets, at which the probabilities then hold.

        Returns
        -------
        Recalibration

        Examples
        --------
        >>> rw.Results([0, 1, 0, 1], [-2, -1, 1, 2]).recalibration().probabilities([2]).round(2)
        array([0.7])
        """
        fitted = FittedMap.of(Case.of(self._source, classifier, target), method, prior)
        return Recalibration(fitted, at_set_prior=prior is not None)


class RecalibratedCohorts(CohortMapping[Member]):
    """Cohorts of which one fits a map and the others judge it."""

    def recalibration(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        tune_on: Hashable = Where.DEFAULT,
        method: str = "logistic",
        prior: float | None = None,
    ) -> Recalibration:
        """Fit a map to probabilities on one cohort. Its `summary` judges it on the others.

        Parameters
        ----------
        tune_on : default the first of separate results
            The cohort that fits it. All rows (None) would leave none to judge it.
        method, prior
            As for `Results.recalibration`.

        Examples
        --------
        >>> dev, test = rw.Results([0, 1, 0, 1], [-2, -1, 1, 2]), rw.Results([0, 1], [-3, 2])
        >>> rw.Cohorts({"dev": dev, "eval": test}).recalibration().summary().cohort.tolist()
        ['eval']
        """
        cases = cases_of(self, classifier, target)
        key = default_tune_on(self) if tune_on is Where.DEFAULT else tune_on
        if key not in cases:
            raise ValueError(
                f"tune_on must name the cohort that fits the map, so that the others can judge it: "
                f"choose from {listing(cases)}."
            )
        others = {name: each for name, each in self.items() if name != key}
        fitted = FittedMap.of(cases[key], method, prior)
        return Recalibration(fitted, others, at_set_prior=prior is not None)
