"""The methods of `Results` that say how sure a number is."""

from collections.abc import Hashable, Iterable, Sequence
from numbers import Real
from typing import Any

from numpy.typing import ArrayLike

from rocwidgets.core.curves.partial_area import PartialArea, Range
from rocwidgets.core.curves.point import Costs, OperatingPoint, check_number
from rocwidgets.core.rules.registry import make_rule
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.core.uncertainty.intervals import Interval, check_level
from rocwidgets.core.uncertainty.rates import Band, RateIntervals
from rocwidgets.inference import comparisons, intervals
from rocwidgets.inference.bootstrap import bootstrap
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.overlap import had_say
from rocwidgets.inference.measures import Evaluation
from rocwidgets.inputs.arrays.number_lists import optional_rates
from rocwidgets.sources.problems import warn
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.source import Source
from rocwidgets.text.formatting import listing


class Uncertainty:
    """Each method allows for weights, clusters, repeats and, unless told not to, `retraining`."""

    _source: Source

    def _case(self, classifier: Any, target: Any) -> Case:
        return Case.of(self._source, classifier, target)

    def auc_interval(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        level: float = 0.95,
        retraining: bool = True,
        method: str = "delong",
        n_resamples: int = 2000,
        rng: Any = None,
        progress: Progress | None = None,
    ) -> Interval:
        """The confidence interval of the AUC of the merged rows. It warns of zero variance.

        Parameters
        ----------
        method
            "delong" (on the logit scale), "bootstrap" or "delong-wald", which is symmetric and,
            as in pROC, takes the fitted models as given.
        level, retraining, n_resamples, rng, progress
            As for `bootstrap_many`.

        Raises
        ------
        NoInterval
            If a class has one row, or one cluster.
        """
        if method not in intervals.METHODS:
            raise ValueError(f"method must be one of {listing(intervals.METHODS)}, not {method!r}.")
        case, level = self._case(classifier, target), check_level(level)
        if method == "bootstrap":
            found = bootstrap(
                Evaluation(case), ["auc"], level, n_resamples, rng, progress, retraining
            )["auc"]
        else:
            found = intervals.delong_interval(case, level, method, retraining)
        if found.no_width or intervals.SEPARATED in found.notes:
            warn(found.notes[-1])
        return found

    def auc_interval_or_reason(
        self, classifier: str | None = None, target: Hashable = None
    ) -> Interval | str:
        """The default `auc_interval`, or a sentence that says why there is none. It never warns."""
        return intervals.auc_interval_or_reason(self._case(classifier, target))

    def rate_intervals(
        self, point: OperatingPoint, level: float = 0.95, *, retraining: bool = True
    ) -> RateIntervals:
        """Return intervals of the rates, and of their ratios, that `point` has on these rows.

        If a rule chose the point on these rows, or on rows that include them, the intervals allow
        for that choice. A threshold that was given, or chosen on other rows, is taken as it is.
        """
        case = self._case(point.classifier, point.target)
        chosen_here = had_say(case, point)
        return intervals.rate_intervals(
            case, point, check_level(level), retraining, chosen_here=chosen_here
        )

    def band(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        fpr: ArrayLike | None = None,
        level: float = 0.95,
        retraining: bool = True,
        progress: Progress | None = None,
    ) -> Band:
        """Pointwise limits of the TPR at each of `fpr`, by default rates that suit ROC and DET.

        Below about 4 false alarms the lower limit is 0: the data says nothing there.
        """
        case = self._case(classifier, target)
        return intervals.band(case, optional_rates(fpr), check_level(level), progress, retraining)

    def reliable_rates(self, target: Hashable = None, errors: float = 30) -> tuple[float, float]:
        """The FPR and the FNR below which a curve rests on fewer than `errors` real rows."""
        target = self._source.outline.check_target(target)
        return intervals.reliable_rates(self._source, target, errors)

    def bootstrap(
        self,
        statistic: str,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        level: float = 0.95,
        retraining: bool = True,
        n_resamples: int = 2000,
        rng: Any = None,
        progress: Progress | None = None,
        fpr: float | Range | None = None,
        tpr: Range | None = None,
        standardized: bool = False,
        rule: str = "cost",
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> Interval:
        """The percentile interval of one statistic. The parameters are `bootstrap_many`'s."""
        chosen = make_rule(rule, limit, Costs(fp_cost, fn_cost, prior), confidence, beta)
        asked = Evaluation(self._case(classifier, target), chosen, _part(fpr, tpr, standardized))
        return bootstrap(
            asked, [statistic], check_level(level), n_resamples, rng, progress, retraining
        )[statistic]

    def bootstrap_many(
        self,
        statistics: Sequence[str] = ("auc", "partial_auc", "eer", "average_precision", "threshold"),
        classifier: str | None = None,
        target: Hashable = None,
        *,
        level: float = 0.95,
        retraining: bool = True,
        n_resamples: int = 2000,
        rng: Any = None,
        progress: Progress | None = None,
        fpr: float | Range | None = None,
        tpr: Range | None = None,
        standardized: bool = False,
        rule: str = "cost",
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> dict[str, Interval]:
        """Percentile intervals of several statistics, by name, from one pass of resamples.

        Parameters
        ----------
        statistics
            Any of "auc", "eer", "partial_auc", "average_precision", "min_dcf", "tpr_at_fpr" and
            "threshold".
        level, n_resamples, rng
            The confidence level, the number of resamples, and a seed or generator.
        retraining
            Whether to allow for folds that share training rows. False takes the models as given.
        progress
            Called with the share that is done, in place of a progress bar.
        fpr, tpr, standardized
            As for `Curve.partial_auc`. One number is the FPR of "tpr_at_fpr" (by default 0.1),
            and stands for the range from 0.
        rule, limit, confidence, beta, fp_cost, fn_cost, prior
            What chooses the threshold in each resample. Average precision is at `prior`, and
            minDCF at the costs too.
        """
        chosen = make_rule(rule, limit, Costs(fp_cost, fn_cost, prior), confidence, beta)
        asked = Evaluation(self._case(classifier, target), chosen, _part(fpr, tpr, standardized))
        return bootstrap(
            asked, statistics, check_level(level), n_resamples, rng, progress, retraining
        )

    def compare(
        self,
        a: str,
        b: str,
        target: Hashable = None,
        *,
        statistic: str = "auc",
        method: str | None = None,
        level: float = 0.95,
        retraining: bool = True,
        n_resamples: int = 2000,
        rng: Any = None,
        progress: Progress | None = None,
        fpr: float | Range | None = None,
        tpr: Range | None = None,
        standardized: bool = False,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> Comparison:
        """Test whether `a` and `b` differ in `statistic`. The parameters are `compare_all`'s.

        Where no test exists it warns, and the result's `reason` says why.
        """
        costs, part = Costs(fp_cost, fn_cost, prior), _part(fpr, tpr, standardized)
        cases, level = [self._case(name, target) for name in (a, b)], check_level(level)
        [found] = comparisons.compare_all(
            cases, method, level, n_resamples, rng, progress, retraining, statistic, costs, part
        )
        if found.reason is not None:
            warn(found.in_words)
        return found

    def compare_all(
        self,
        classifiers: Iterable[str] | None = None,
        target: Hashable = None,
        *,
        statistic: str = "auc",
        method: str | None = None,
        level: float = 0.95,
        retraining: bool = True,
        n_resamples: int = 2000,
        rng: Any = None,
        progress: Progress | None = None,
        fpr: float | Range | None = None,
        tpr: Range | None = None,
        standardized: bool = False,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> tuple[Comparison, ...]:
        """Compare each pair of `classifiers` (by default all), with Holm's adjusted p-values.

        Parameters
        ----------
        statistic
            "auc", "partial_auc", "eer", "average_precision", "min_dcf" or "tpr_at_fpr".
        method
            "delong", the default for the AUC, or "bootstrap", which the others need.
        level, retraining, n_resamples, rng, progress
            As for `bootstrap_many`.
        fpr, tpr, standardized, fp_cost, fn_cost, prior
            What the statistic depends on, as for `bootstrap_many`.
        """
        if isinstance(classifiers, str):
            raise TypeError(
                f"classifiers must be a list of names, not the one name {classifiers!r}."
            )
        names = self._source.outline.scores if classifiers is None else classifiers
        costs, part = Costs(fp_cost, fn_cost, prior), _part(fpr, tpr, standardized)
        cases, level = [self._case(name, target) for name in names], check_level(level)
        return comparisons.compare_all(
            cases, method, level, n_resamples, rng, progress, retraining, statistic, costs, part
        )


def _part(fpr: Any, tpr: Range | None, standardized: bool) -> PartialArea:
    """One FPR stands for the range up to it."""
    if isinstance(fpr, Real):
        fpr = 0, check_number("fpr", fpr, 0, 1)
    return PartialArea(fpr, tpr, standardized)
