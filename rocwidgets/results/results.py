"""`Results`: true labels and classifiers' scores, and what follows from them."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.curves.averaging import Folds, ThresholdAverage, VerticalAverage
from rocwidgets.core.curves.point import Confusion, Costs, OperatingPoint
from rocwidgets.core.rules.registry import make_rule
from rocwidgets.inference import multiclass
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions import holdout
from rocwidgets.inference.decisions.zones import Zones, zones_of
from rocwidgets.inference.measures import Evaluation
from rocwidgets.inputs.arrays.number_lists import optional_numbers, optional_rates
from rocwidgets.results.cohort_methods import CohortMethods
from rocwidgets.results.cohorts import CohortMapping
from rocwidgets.results.curve import Curve
from rocwidgets.results.deciding import Cut, given_decision, stated, summarise
from rocwidgets.results.probabilities import Probabilities, RecalibratedCohorts
from rocwidgets.results.uncertainty import Uncertainty
from rocwidgets.results.ways_in import WaysIn
from rocwidgets.sources.folds import left_out_note
from rocwidgets.sources.problems import warn
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.source import Source


class Results(WaysIn, Uncertainty, Probabilities):
    __doc__ = WaysIn.__doc__

    @property
    def targets(self) -> tuple[Hashable, ...]:
        """The classes that have rows, and scores from every classifier."""
        return self._source.outline.targets

    def _cases(self, classifier: str | None, target: Hashable) -> dict[Hashable, Case]:
        """Return the case that the arguments name, as that of the one cohort None."""
        return {None: self._case(classifier, target)}

    def curve(
        self, classifier: str | None = None, target: Hashable = None, fold: Hashable = None
    ) -> Curve:
        """The exact curve of `target` against all other classes, on all rows or on one fold.

        Parameters
        ----------
        classifier, target
            Here and in every method: None stands for the only classifier, and for `pos_label`.

        Raises
        ------
        UndefinedCurve
            If the class or the fold lacks positives or negatives.
        """
        case = self._case(classifier, target)
        return Curve(case.curve.defined() if fold is None else case.fold_curve(fold))

    def choose(
        self,
        rule: str,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> OperatingPoint:
        """The point that `rule` chooses on these rows. Among equals it is the strictest.

        Parameters
        ----------
        rule
            "cost", "eer", "youden", "f1" or "mcc"; or, within a `limit`, "max_fpr", "min_tpr",
            "min_specificity", "min_precision" or "max_flagged".
        limit : default 0.05, 0.9, 0.9, 0.9 and 0.1 in that order
            A share. For "max_flagged", an int of 1 or more is a number of rows, whatever they
            weigh. The float 1.0 could mean either, and is refused.
        confidence : optional
            For a limit on FPR, TPR or specificity, the chance that it holds on new data, such as
            0.95.
        beta : default 1
            For "f1", how many times recall matters as much as precision.
        fp_cost, fn_cost : default 1
            The costs of a false positive and a false negative.
        prior : optional
            The target's share for cost, precision, F1, MCC and the share flagged; else the data's.

        Raises
        ------
        UnreachableLimit
            If no threshold has that precision, or there are too few rows for the confidence.

        Examples
        --------
        >>> results = rw.Results([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6])
        >>> results.choose("f1").threshold, results.choose("max_flagged", limit=2).threshold
        (3.0, 5.0)
        """
        chosen = make_rule(rule, limit, Costs(fp_cost, fn_cost, prior), confidence, beta)
        return Evaluation(self._case(classifier, target), chosen).point

    def at(
        self,
        threshold_or_point: float | OperatingPoint,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        prior: float | None = None,
    ) -> OperatingPoint:
        """A threshold, or that of a point from other results, counted on all these rows.

        Parameters
        ----------
        classifier, target, fp_cost, fn_cost, prior
            As for `choose`. A point brings its own for those that are not given.

        Raises
        ------
        ValueError
            If a point flags the other end of the scores, or its classifier is not here.

        Examples
        --------
        >>> point = rw.Results([0, 0, 1, 1], [1, 2, 3, 4]).choose("youden")
        >>> rw.Results([0, 1, 1], [1, 2, 5]).at(point).tpr
        0.5
        """
        costs = stated(fp_cost=fp_cost, fn_cost=fn_cost, prior=prior)
        decision = given_decision(self, threshold_or_point, classifier, target, costs)
        return decision.on(decision.cases[None]).point

    def zones(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        min_tpr: float,
        min_specificity: float,
        confidence: float | None = None,
        prior: float | None = None,
    ) -> Zones:
        """One cut-off to rule the target out and one to rule it in, with the rows between them.

        Parameters
        ----------
        min_tpr
            The share of targets that are not ruled out.
        min_specificity
            The share of the others that are not ruled in.
        confidence, prior : optional
            As for `choose`. The confidence is of each limit by itself.

        Raises
        ------
        UnreachableLimit
            If there are too few rows for the confidence.

        Examples
        --------
        >>> results = rw.Results([0, 0, 1, 0, 1], [1, 2, 3, 4, 5])
        >>> zones = results.zones(min_tpr=1, min_specificity=1)
        >>> zones.rule_out.threshold, zones.rule_in.threshold, zones.undecided
        (3.0, 5.0, 0.4)
        """
        case = self._case(classifier, target)
        return zones_of(case, min_tpr, min_specificity, Costs(prior=prior), confidence)

    def rows(self, point: OperatingPoint, cell: str) -> Any:
        """The rows in one `cell` ("tp", "fp", "fn" or "tn") at the threshold of `point`.

        They come as the user's own index, or else as positions in the data that was passed in.
        In repeated cross-validation a row is flagged if at least half its repeats flag it.
        """
        return self._case(point.classifier, point.target).rows(point, cell)

    def class_auc(self, classifier: str | None = None) -> dict[Hashable, float | None]:
        """The AUC of each class against all others; None for a class without rows or scores."""
        name = self._source.outline.check_classifier(classifier)
        areas = multiclass.class_areas(self._source, name)
        return {label: areas.get(label) for label in self.classes}

    def auc(self, classifier: str | None = None, average: str = "macro") -> float:
        """One AUC for all classes. With one score a row, it is the area under that curve.

        Parameters
        ----------
        average
            "macro" or "weighted" (by size) over `class_auc`; "micro", which pools every pair of a
            row and a class into one curve; or "hand-till", the mean over pairs of classes.
        """
        name = self._source.outline.check_classifier(classifier)
        return multiclass.average_auc(self._source, name, average)

    def _folds(self, classifier: str | None, target: Hashable) -> Folds:
        case = self._case(classifier, target)
        folds = case.folds
        if note := left_out_note(self._source, case.target):
            warn(note)
        return folds

    def fold_auc(
        self, classifier: str | None = None, target: Hashable = None
    ) -> dict[Hashable, float | None]:
        """The AUC of each fold; None for a fold that lacks a class."""
        curves = self._folds(classifier, target).curves
        return {fold: curves[fold].auc if fold in curves else None for fold in self.folds}

    def vertical_average(
        self, classifier: str | None = None, target: Hashable = None, fpr: ArrayLike | None = None
    ) -> VerticalAverage:
        """The folds' mean TPR at each of `fpr`, or at every FPR where a fold's curve bends."""
        return self._folds(classifier, target).vertical(optional_rates(fpr))

    def threshold_average(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        thresholds: ArrayLike | None = None,
    ) -> ThresholdAverage:
        """The folds' mean FPR and TPR at each of `thresholds`, or at every score."""
        folds, cuts = self._folds(classifier, target), optional_numbers(thresholds, "thresholds")
        if cuts is not None and np.isnan(cuts).any():
            folds.merged.check_threshold(np.nan)
        if cuts is not None and folds.merged.coarse:
            cuts = np.array([folds.merged.stricter(cut, ties=True) for cut in cuts])
        return folds.by_threshold(cuts)

    def held_out(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        rule: str = "cost",
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
        progress: Progress | None = None,
    ) -> Confusion:
        """Return the outcomes on rows that had no say in their threshold.

        A threshold tuned on the rows that judge it looks too good; these counts do not. Each fold
        is cut where `rule` cuts the other folds of its repeat, and flags nothing if they cannot
        meet the limit. Rows without folds are split into tenths at random, several times and with
        clusters kept whole. The splits are seeded, and the counts are means over them. The
        parameters are `choose`'s.

        Raises
        ------
        UnreachableLimit
            If there are too few rows for the confidence or, without folds, no threshold meets the
            limit.
        UndefinedCurve
            If a class has only one row, cluster or fold.
        """
        chosen = make_rule(rule, limit, Costs(fp_cost, fn_cost, prior), confidence, beta)
        return holdout.held_out(self._case(classifier, target), chosen, progress)

    def summary(
        self,
        target: Hashable = None,
        *,
        threshold: Cut | Mapping[str, Cut] | None = None,
        rule: str | None = None,
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        prior: float | None = None,
        measures: Iterable[str] | None = None,
    ) -> Any:
        """A pandas frame with a row for each classifier and target, unrounded.

        Parameters
        ----------
        target
            Without it or `pos_label`, every class.
        threshold
            A number for all classifiers, a point for its own, or {classifier: either} for those
            named. It adds the counts, and the rates and likelihood ratios with intervals.
        rule, limit, confidence, beta
            Instead, what chooses each classifier's threshold, as for `choose`. A confidence holds
            for all the classifiers at once, so that it still does for the one that looks best.
        fp_cost, fn_cost : default 1
            The costs of the two errors. Given alone, they mean `rule="cost"`.
        prior
            The target's share for average precision, PPV, NPV and cost; None takes the data's.
        measures : optional
            Compute only these columns, with their intervals, such as `["auc", "sensitivity"]`.

        Returns
        -------
        pandas.DataFrame
            First the AUC with its 95% interval, the threshold and the rates; then the sizes,
            further measures and the settings. `chose_threshold` marks rows that the threshold
            flatters, and the `held_out_` columns have what to expect on new ones. `notes` has the
            caveats and says why a number is missing, and `description` says what was counted.

        Examples
        --------
        >>> results = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> results.summary(threshold=0.3, measures=["sensitivity"]).columns[2:6].tolist()
        ['threshold', 'sensitivity', 'sensitivity_low', 'sensitivity_high']
        """
        choosing = stated(rule=rule, limit=limit, confidence=confidence, beta=beta)
        costs = stated(fp_cost=fp_cost, fn_cost=fn_cost, prior=prior)
        return summarise(self, target, threshold, choosing, costs, measures, lambda: self._source)

    def by(self, values: Any, *, dropna: bool = False) -> "Cohorts":
        """Split the rows into `Cohorts`, by site, sex or month.

        Parameters
        ----------
        values
            One for each row that was passed in. A frame, or a list of Series or arrays, gives
            the combinations of its columns.
        dropna
            Leave out the rows whose value is missing, rather than refuse them.

        Examples
        --------
        >>> rw.Results([0, 1, 0, 1], [1, 2, 4, 3]).by(["a", "a", "b", "b"])["a"].curve().auc
        1.0
        """
        return Cohorts._split(self, values, dropna)


class Cohorts(CohortMethods[Results], RecalibratedCohorts[Results]):
    __doc__ = CohortMapping.__doc__
    _member = Results

    def __eq__(self, other: object) -> bool:
        # The order sets the colours and where a rule chooses, so an analysis must see it change.
        if isinstance(other, Cohorts):
            return self._whole is other._whole and list(self.items()) == list(other.items())
        return super().__eq__(other)


def source_of(results: Results) -> Source:
    """What the package's other rooms draw the curves of `results` from."""
    return results._source
