"""The frozen view of an analysis, from which plots, tables, exports and jobs read."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

from rocwidgets.analysis.averaging import MERGE, Averaging
from rocwidgets.analysis.class_series import ClassSet
from rocwidgets.analysis.marked_points import MarkedPoints
from rocwidgets.analysis.scene_cache import SceneCache
from rocwidgets.analysis.series import Series, SeriesSet, StandsFor
from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.curves.path import Path
from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.core.rules.mixing import JointHull
from rocwidgets.core.rules.registry import RULES, LowestCost, Rule, make_rule
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.handoff.origin import Tuning
from rocwidgets.inference.case import CLASSES_AT_ONCE, Case
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.decisions.verdict import Verdict
from rocwidgets.inference.decisions.zones import Zones, zones_of
from rocwidgets.inference.seeded import auc_comparisons
from rocwidgets.results import Cohorts, Results, source_of
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached_property
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import plural

RateRange = tuple[float, float]
# Both are keyed by (classifier, target).
KeptThresholds = dict[tuple[str, Hashable], float]
KeptOrigins = dict[tuple[str, Hashable], tuple[float, Tuning]]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Scene:
    """The settings of an analysis at one moment, and the cases, series and decisions they give.

    Each field up to `averaging` is the trait of that name, which `Analysis` documents. The rest
    is computed on first use. A scene lasts only until the next change, so cache costly work on
    a `Series`, a `SeriesSet` or a `Decision`, which last until a change touches them.

    Results without cohorts count as the one cohort None.
    """

    results: Results | Cohorts
    target: Hashable
    selected: tuple[str, ...]
    active: str | None
    tune_on: Hashable
    cohort: Hashable
    across: str
    cohort_measure: str
    gains_measure: str
    confusion_shares: bool
    error_bars: str | None

    fp_cost: float
    fn_cost: float
    prior: float | None
    kept_priors: dict[Hashable, float]
    rule: str
    limit: float | None
    confidence: float | None
    beta: float
    threshold: float | None
    kept_thresholds: KeptThresholds
    kept_origins: KeptOrigins

    sort_by_value: bool
    show_own_best: bool
    show_operating_point: bool
    show_best: bool
    show_best_labels: bool
    show_performance_line: bool | None
    show_convex_curves: bool
    show_hull: bool
    show_default_threshold: bool
    show_chance: bool
    show_perfect: bool
    show_area: bool
    show_eer: bool
    show_few_errors: bool
    show_band: bool
    show_rate_intervals: bool
    show_binormal: bool
    show_zones: bool
    zone_tpr: float
    zone_specificity: float
    marked_points: MarkedPoints

    show_bootstrap: bool
    comparison_method: str
    partial_fpr: RateRange | None
    partial_tpr: RateRange | None
    partial_standardized: bool
    recalibration: str | None
    likelihood_ratios: bool

    roc_fpr_range: RateRange | None
    roc_tpr_range: RateRange | None
    det_fpr_range: RateRange | None
    det_fnr_range: RateRange | None

    # The mode that the trait of this name stands for.
    averaging: Averaging
    # The curve of the distributions that the scores were drawn from, if those are known.
    true_path: Path | None
    # The tab that is open beside ROC, or None outside an explorer.
    open_view: str | None
    cache: SceneCache

    # Rows and cases.

    @cached_property
    def cohorts(self) -> Cohorts | None:
        """`results` if they are cohorts, and otherwise None."""
        return self.results if isinstance(self.results, Cohorts) else None

    @property
    def sources(self) -> Mapping[Hashable, Source]:
        """Each cohort's rows."""
        return self.cache.sources

    @property
    def source(self) -> Source:
        """The rows of the cohort on show."""
        return self.sources[self.cohort]

    @property
    def classifier(self) -> str:
        """The active classifier, or the first one where none is selected."""
        return self.results.classifiers[0] if self.active is None else self.active

    @property
    def case(self) -> Case:
        """The active classifier's case in the cohort on show."""
        return self.active_series.case

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        """The cases of the series that are drawn."""
        return tuple(series.case for series in self.shown)

    @cached_property
    def classifier_cases(self) -> tuple[Case, ...]:
        """The selected classifiers' cases that have a curve, whatever the series stand for."""
        return tuple(series.case for series in self._shown_among(self.classifier_series))

    @cached_property
    def cohort_cases(self) -> tuple[tuple[Hashable, Case], ...]:
        """Each cohort with the active classifier's case in it."""
        return tuple(
            (cohort, Case(source, self.classifier, self.target))
            for cohort, source in self.sources.items()
        )

    def tuning_source(self, tune_on: Hashable) -> Source:
        """Return the rows on which the rule chooses under that value of `tune_on`."""
        if self.cohorts is not None and tune_on is None:
            return source_of(self.cohorts.pooled)
        return self.sources[tune_on]

    @cached_property
    def tuning_case(self) -> Case:
        """The case on which the rule chooses the active classifier's threshold."""
        return self._tuning_case_of(self.classifier, self.target)

    def _tuning_case_of(self, classifier: str, target: Hashable) -> Case:
        return Case(self.tuning_source(self.tune_on), classifier, target)

    @cached_property
    def why_no_average(self) -> str | None:
        """Why the folds of some cohort or class that has a curve cannot be averaged, or None."""
        reason = self.cache.why_no_average(self.target)
        if reason or not self.across_classes:
            return reason
        if len(self.results.targets) > CLASSES_AT_ONCE:
            many = plural(CLASSES_AT_ONCE, self.target_noun)
            return f"Folds stay merged for the curves of more than {many}."
        return next(filter(None, map(self.cache.why_no_average, self.results.targets)), None)

    @property
    def can_average(self) -> bool:
        """Whether there are folds to average for this target."""
        return self.why_no_average is None

    @property
    def has_several_targets(self) -> bool:
        """Whether the targets have different curves, as the two classes of binary data do not."""
        fewest = 3 if self.source.outline.multilabel_weight is None else 2
        return len(self.results.targets) >= fewest

    @property
    def has_class_averages(self) -> bool:
        """Whether there are several classes or labels, over which curves can be averaged."""
        return self.has_several_targets and not self.has_horizons

    @property
    def has_horizons(self) -> bool:
        """Whether the rows are patients who were followed over time, and the targets horizons."""
        return self.source.outline.follow_up is not None

    @property
    def target_noun(self) -> str:
        """What a target is called on screen."""
        if self.has_horizons:
            return "horizon"
        return "class" if self.source.outline.multilabel_weight is None else "label"

    # Series.

    @cached_property
    def across_cohorts(self) -> bool:
        """Whether the series are one classifier's cohorts."""
        return self.cohorts is not None and self.across == "cohorts" and self.active is not None

    @cached_property
    def across_classes(self) -> bool:
        """Whether the series are one classifier's classes, labels or horizons."""
        return self.across == "classes" and self.has_several_targets and self.active is not None

    @property
    def across_classifiers(self) -> bool:
        """Whether the series are classifiers, which share their rows and their target."""
        return not self.across_cohorts and not self.across_classes

    @property
    def series_stand_for(self) -> StandsFor:
        """What each row of the table stands for."""
        if self.across_classes:
            return "target"
        return "cohort" if self.across_cohorts else "classifier"

    def series_for_each(self, stands_for: StandsFor, averaging: Averaging) -> SeriesSet:
        """Return a series for each classifier, cohort or target, with the other two as on show."""
        return self.cache.series(stands_for, averaging, self.cohort, self.classifier, self.target)

    @cached_property
    def series(self) -> SeriesSet:
        """Every series of the table, selected or not."""
        return self.series_for_each(self.series_stand_for, self.averaging)

    @property
    def classes(self) -> ClassSet | None:
        """`series` if they stand for classes, and otherwise None."""
        return self.series if isinstance(self.series, ClassSet) else None

    @cached_property
    def merged_series(self) -> SeriesSet:
        """`series` as they are when folds are merged."""
        return self.series_for_each(self.series_stand_for, MERGE)

    @cached_property
    def classifier_series(self) -> SeriesSet:
        """Every classifier on the merged rows of the cohort on show."""
        return self.series_for_each("classifier", MERGE)

    @cached_property
    def shown(self) -> tuple[Series, ...]:
        """The series that are drawn, as they have a curve and their classifier is selected."""
        return self._shown_among(self.series)

    @cached_property
    def shown_merged(self) -> tuple[Series, ...]:
        """`shown` as they are when folds are merged."""
        return self._shown_among(self.merged_series)

    def _shown_among(self, series_set: SeriesSet) -> tuple[Series, ...]:
        if isinstance(series_set, ClassSet):
            return series_set.drawn_with(self.target)
        selected = set(self.selected)
        return tuple(series for series in series_set.drawable if series.case.classifier in selected)

    @cached_property
    def selected_classifiers(self) -> tuple[Series, ...]:
        """The selected classifiers on the merged rows of the cohort on show."""
        return tuple(self.classifier_series[name] for name in self.selected)

    @cached_property
    def active_series(self) -> Series:
        """The series of the active classifier and the target, in the cohort on show."""
        if self.classes is not None:
            return self.classes.of_target(self.target)
        return self.series[cohort_name(self.cohort) if self.across_cohorts else self.classifier]

    @property
    def hull(self) -> JointHull | None:
        """The convex hull over the curves that are drawn. Classes cannot be mixed into one."""
        return self.series.hull(self.shown) if self.shown and not self.across_classes else None

    @cached_property
    def partial_area(self) -> PartialArea:
        """The range of the partial AUC. It is false where there is none."""
        return PartialArea(self.partial_fpr, self.partial_tpr, self.partial_standardized)

    def comparisons(self) -> tuple[Comparison, ...]:
        """Return the tests of the AUCs of each two cohorts, or else of each two classifiers."""
        if self.across_cohorts:
            return self.decision().across("auc").test().pairs
        return auc_comparisons(self.classifier_cases, self.comparison_method)

    # The rule and its decisions.

    @cached_property
    def costs(self) -> Costs:
        """The costs and the prior together."""
        return Costs(self.fp_cost, self.fn_cost, self.prior)

    def costs_of(self, target: Hashable) -> Costs:
        """Return the costs with the prior of any target, as each keeps its own."""
        if target == self.target:
            return self.costs
        return replace(self.costs, prior=self.kept_priors.get(target))

    @property
    def prevalence(self) -> float:
        """The target class's share of the rows on which the rule chooses."""
        return self.tuning_case.curve.prevalence

    @property
    def prior_in_use(self) -> float:
        """`prior`, or else `prevalence`."""
        return self.costs.prior_or(self.prevalence)

    @cached_property
    def chosen_rule(self) -> Rule:
        """`rule` with its options and the costs. A confidence holds for all classifiers at once."""
        # A trait keeps its value while the rule does not read it, and the rule would refuse it.
        options = {"limit": None} | {name: getattr(self, name) for name in RULES[self.rule].options}
        rule = make_rule(self.rule, costs=self.costs, **options)
        # Not only the selected ones count: hiding the losers must not loosen the winner's limit.
        return rule.for_all(len(self.results.classifiers))

    def rule_of(self, target: Hashable) -> Rule:
        """Return `chosen_rule` with the prior of any target."""
        if self.kept_priors.get(target) == self.prior:
            return self.chosen_rule
        return replace(self.chosen_rule, costs=self.costs_of(target))

    @cached_property
    def origins_in_force(self) -> KeptOrigins:
        """The `kept_origins` of the thresholds that have not been moved since they were given."""
        return {
            key: (threshold, tuning)
            for key, (threshold, tuning) in self.kept_origins.items()
            if key in self.kept_thresholds and _same_threshold(self.kept_thresholds[key], threshold)
        }

    def decision(self, classifier: str | None = None) -> Decision:
        """Return a classifier's threshold and who chose it, by default the active one's."""
        return self._decision(self.classifier if classifier is None else classifier, self.target)

    def decision_of(self, series: Series) -> Decision:
        """Return the decision that cuts a series. Each classifier and each class has its own."""
        return self._decision(series.case.classifier, series.case.target)

    def _decision(self, classifier: str, target: Hashable) -> Decision:
        key = classifier, target
        if key not in self._decisions:
            given = self.kept_thresholds.get(key)
            _, chosen_by = self.origins_in_force.get(key, (None, None))
            tuning = self._tuning_case_of(classifier, target)
            rule = self.rule_of(target)
            self._decisions[key] = self.cache.decision(rule, tuning, given, chosen_by)
        return self._decisions[key]

    @cached_property
    def _decisions(self) -> dict[tuple[str, Hashable], Decision]:
        """The decisions that have been asked for so far, by classifier and target."""
        return {}

    def decision_by(self, rule: Rule, classifier: str) -> Decision:
        """Return what `rule` decides for a classifier, whatever was set by hand."""
        return self.cache.decision(rule, self._tuning_case_of(classifier, self.target), None, None)

    @cached_property
    def verdict(self) -> Verdict:
        """Which of the selected classifiers is best under the rule, on the rows that choose."""
        return Verdict(tuple(self.decision_by(self.chosen_rule, name) for name in self.selected))

    @cached_property
    def zones(self) -> Zones | None:
        """The active classifier's cut-offs to rule out and rule in, chosen as the threshold is."""
        if self.active is None or self.tuning_case.lacks:
            return None
        chosen = zones_of(self.tuning_case, self.zone_tpr, self.zone_specificity, self.costs)
        return Zones(self.case.recount(chosen.rule_out), self.case.recount(chosen.rule_in))

    # The points at those decisions.

    @property
    def why_no_choice(self) -> str | None:
        """Why no rule can choose on the cohort that is meant to, and which control mends that."""
        reason = self.decision().why_rows_cannot_choose
        return reason and f"{reason} Pick another cohort under “Threshold chosen on”."

    @property
    def problem_in_python(self) -> str | None:
        """Why there is no `operating_point`, or None if there is one."""
        return "No classifier is selected." if self.active is None else self.decision().problem

    @property
    def problem(self) -> str | None:
        """`problem_in_python` for the screen, where it names a control in place of an argument."""
        problem = self.problem_in_python
        if problem and self.active is not None:
            if self.chosen_rule.needs_values and self.tuning_case.curve.earnings is None:
                problem = "These rows have no profit for this target class. Pick another Rule."
            return self.why_no_choice or problem
        return problem

    @cached_property
    def _active_points(self) -> dict[Hashable, OperatingPoint]:
        if self.problem:
            return {}
        decision = self.decision()
        return {cohort: decision.on(case).point for cohort, case in decision.cases.items()}

    @property
    def operating_point(self) -> OperatingPoint | None:
        """The active classifier's point on the merged rows of the cohort on show."""
        return self._active_points.get(self.cohort)

    @property
    def cohort_points(self) -> Mapping[Hashable, OperatingPoint]:
        """Each cohort's point at the active classifier's threshold. It is empty without cohorts."""
        return {} if self.cohorts is None else self._active_points

    @cached_property
    def points(self) -> Mapping[str, OperatingPoint]:
        """The point of each series that is drawn and has one, by the name of the series."""
        points = {
            series.name: self.decision_of(series).point_on(series.case) for series in self.shown
        }
        return {name: point for name, point in points.items() if point is not None}

    @cached_property
    def rule_points(self) -> Mapping[str, OperatingPoint]:
        """The rule's point for each selected classifier that can meet it."""
        return self._points_by(self.chosen_rule)

    @cached_property
    def best_points(self) -> Mapping[str, OperatingPoint]:
        """Each selected classifier's point of lowest cost."""
        return self._points_by(LowestCost(self.costs))

    def _points_by(self, rule: Rule) -> dict[str, OperatingPoint]:
        points = {}
        for name in self.selected:
            decision = self.decision_by(rule, name)
            point = decision.point_on(decision.cases[self.cohort])
            if point is not None:
                points[name] = point
        return points


def _same_threshold(first: float, second: float) -> bool:
    """Return whether two thresholds are equal. NaN is a threshold too, which flags nothing."""
    return first == second or (math.isnan(first) and math.isnan(second))
