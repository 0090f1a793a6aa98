"""The settings of one analysis, and what follows when one of them changes."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.decisions import RecentDecisions
from rocwidgets.analysis.json_values import FLAG_NOTHING, as_json
from rocwidgets.analysis.runner import Runner
from rocwidgets.analysis.scene import Series
from rocwidgets.analysis.selection import Selection
from rocwidgets.analysis.summary_columns import add_bootstrap, add_comparisons, add_partial_range
from rocwidgets.analysis.transaction import until_changed
from rocwidgets.core.curves.origin import Tuning
from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.curves.path import Path
from rocwidgets.core.curves.point import Confusion, Costs, OperatingPoint
from rocwidgets.core.rules.mixing import JointHull
from rocwidgets.core.rules.registry import RULES, LowestCost, Rule, make_rule
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.decisions.verdict import Verdict
from rocwidgets.inference.decisions.zones import Zones, zones_of
from rocwidgets.inference.seeded import auc_comparisons
from rocwidgets.inference.summary import Summary, SummaryRow, check_measures
from rocwidgets.results import Cohorts, Curve, Results
from rocwidgets.results.deciding import described_rows
from rocwidgets.text.formatting import percent


def _same(a: float | None, b: float) -> bool:
    """Compare thresholds, of which NaN is one: it flags nothing."""
    return a is not None and (a == b or (math.isnan(a) and math.isnan(b)))


class Analysis(Selection):
    """Results and the settings for looking at them. All parts built on one are linked.

    Every setting is a trait: set it, or observe it. A refused value raises and changes nothing.
    Slow work goes to `runner`, by default a `Runner` of its own.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]))
    >>> analysis.operating_point.threshold
    0.8
    >>> analysis.fn_cost = 10
    >>> analysis.operating_point.threshold
    0.35
    >>> analysis.rows("fp")
    array([1])
    """

    def __init__(self, results: Results | Cohorts, *, runner: Any = None, **traits: Any) -> None:
        self._check_names(traits)
        for option, rule in (("limit", "max_fpr"), ("confidence", "max_fpr"), ("beta", "f1")):
            if traits.get(option) is not None and "rule" not in traits:
                raise TypeError(f"{option} needs a rule to apply to, such as rule={rule!r}.")
        self._decided: tuple[Results | Cohorts, RecentDecisions] | None = None
        super().__init__()
        self.runner: Runner = runner or Runner()
        self.runner.announce = self.redraw
        self.update(results=results, **traits)

    def _store(self, name: str, value: Any) -> None:
        if name == "threshold" and isinstance(value, OperatingPoint):
            if (tuning := value.origin.tuning) is not None:
                origin = {(self.active, self.target): (value.threshold, tuning)}
                self._store("kept_origins", self.kept_origins | origin)
            value = value.threshold
        super()._store(name, value)
        # Whoever sets a rule or its option means to follow it, even if it is the same as before.
        if name == "rule" or name in RULES[self.rule].options:
            others = {key: it for key, it in self.kept_thresholds.items() if key[1] != self.target}
            self._store("kept_thresholds", others)

    def _follow(self, name: str, old: Any) -> None:
        if name == "results":
            self.runner.clear()
            self._keep_what_applies(old)
        if name in ("target", "active", "kept_thresholds"):
            self._store("threshold", self.kept_thresholds.get((self.active, self.target)))
        if name == "threshold":
            kept = self.kept_thresholds | {(self.active, self.target): self.threshold}
            self._store("kept_thresholds", {key: it for key, it in kept.items() if it is not None})
        if name == "rule":
            self._swap_limit(old)
        if name == "target":
            self.prior = None
            self._store("marked_points", self.kept_points.get(self.target, {}))
        if name == "marked_points":
            kept_points = self.kept_points | {self.target: self.marked_points}
            self._store("kept_points", {key: it for key, it in kept_points.items() if it})
        if name in ("results", "target") and not self.can_average:
            self.averaging = MERGE.key
        if name == "selected" and self.active not in self.selected:
            self.active = next(iter(self.selected), None)
        if name == "active" and self.active not in (*self.selected, None):
            self.selected = (*self.selected, self.active)
        if name == "partial_fpr" and self.partial_fpr:
            self.partial_tpr = None
        if name == "partial_tpr" and self.partial_tpr:
            self.partial_fpr = None

    def _swap_limit(self, old_rule: str) -> None:
        # A limit that was set under a rule without one is meant for the next rule.
        if RULES[old_rule].default_limit is not None:
            self._store("kept_limits", self.kept_limits | {old_rule: self.limit})
        elif self.limit is not None:
            self.limit = self.limit
            return
        self.limit = self.kept_limits.get(self.rule)

    def _settle(self) -> None:
        self.scene.prepare()
        if self.kept_origins:
            self._store("kept_origins", self._origins_in_force())
        points: dict[Hashable, OperatingPoint] = {}
        problem: str | None = "No classifier is selected."
        if self.active is not None:
            decision = self.decision()
            if not (problem := decision.problem):
                points = {key: decision.on(case).point for key, case in decision.cases.items()}
        self._store("operating_point", points.get(self.cohort))
        self._store("cohort_points", points if self.cohorts else {})
        self._store("problem", problem)

    def _origins_in_force(self) -> dict[tuple[str, Hashable], tuple[float, Tuning]]:
        """Return the origins of the thresholds that have not been moved since they were given."""
        return {
            case: (threshold, tuning)
            for case, (threshold, tuning) in self.kept_origins.items()
            if _same(self.kept_thresholds.get(case), threshold)
        }

    def redraw(self) -> None:
        with self.lock, self.runner.renewing():
            super().redraw()

    @property
    @until_changed
    def costs(self) -> Costs:
        """The costs and the prior together."""
        return Costs(self.fp_cost, self.fn_cost, self.prior)

    @property
    def prior_in_use(self) -> float:
        """`prior`, or else `prevalence`."""
        return self.costs.prior_or(self.prevalence)

    @property
    def rule_options(self) -> dict[str, Any]:
        """The rule, its options, the costs and the prior, as keywords for methods of `Results`."""
        return {"rule": self.rule, **self._options, **vars(self.costs)}

    @property
    def _options(self) -> dict[str, Any]:
        return {"limit": None} | {name: getattr(self, name) for name in RULES[self.rule].options}

    @property
    @until_changed
    def chosen_rule(self) -> Rule:
        """`rule` with its options and the costs. A confidence holds for all classifiers at once."""
        rule = make_rule(self.rule, costs=self.costs, **self._options)
        # Not only the selected ones: hiding the losers must not loosen the winner's limit.
        return rule.for_all(len(self.results.classifiers))

    @property
    def zones(self) -> Zones | None:
        """The active classifier's cut-offs to rule out and rule in, chosen as the threshold is."""
        if self.active is None or self.tuning_case().lacks:
            return None
        found = zones_of(self.tuning_case(), self.zone_tpr, self.zone_specificity, self.costs)
        return Zones(self.case.recount(found.rule_out), self.case.recount(found.rule_in))

    @property
    def partial_area(self) -> PartialArea:
        """The range of the partial AUC; false where there is none."""
        return PartialArea(self.partial_fpr, self.partial_tpr, self.partial_standardized)

    @until_changed
    def decision(self, classifier: str | None = None) -> Decision:
        """Return a classifier's threshold and who chose it; by default that of `active`."""
        tuning = self.tuning_case(classifier)
        key = tuning.classifier, self.target
        given = self.kept_thresholds.get(key)
        _, chosen_by = self._origins_in_force().get(key, (None, None))
        return self._decisions.get(self.chosen_rule, tuning, given, chosen_by)

    @property
    def active_decision(self) -> Decision:
        """The decision of `active`."""
        return self.decision()

    @property
    def _decisions(self) -> RecentDecisions:
        if self._decided is None or self._decided[0] is not self.results:
            self._decided = self.results, RecentDecisions(self.sources)
        return self._decided[1]

    def _under(self, rule: Rule) -> tuple[Decision, ...]:
        """Return what `rule` decides for each selected classifier, whatever was set by hand."""
        cases = map(self.tuning_case, self.selected)
        return tuple(self._decisions.get(rule, case, None, None) for case in cases)

    @property
    @until_changed
    def verdict(self) -> Verdict:
        """Which of the selected classifiers is best under the rule, on the rows that choose."""
        return Verdict(self._under(self.chosen_rule))

    def threshold_words(self) -> str:
        """The threshold, in enough digits to give the same counts in every cohort."""
        return self.decision().threshold_words

    @until_changed
    def _points(self, rule: Rule) -> dict[str, OperatingPoint]:
        decisions = self._under(rule)
        points = {each.classifier: each.point_on(each.cases[self.cohort]) for each in decisions}
        return {name: point for name, point in points.items() if point}

    def curve(self, classifier: str | None = None) -> Curve:
        """A classifier's curve for the target, in the cohort on show; by default `active`'s."""
        results = self.results if self.cohorts is None else self.cohorts[self.cohort]
        curve: Curve = results.curve(self.active if classifier is None else classifier, self.target)
        return curve

    @property
    def true_path(self) -> Path | None:
        """The curve of the distributions that the scores were drawn from, if those are known."""
        return None

    @property
    def hull(self) -> JointHull | None:
        """The convex hull over the curves that are drawn; None if none is."""
        return self.scene.hull(shown) if (shown := self.shown()) else None

    @property
    def points(self) -> dict[str, OperatingPoint]:
        """The table's points, by the name of the classifier or cohort: hand-set, or the rule's."""
        points = {
            series.name: self.decision(series.case.classifier).point_on(series.case)
            for series in self.shown()
        }
        return {name: point for name, point in points.items() if point}

    @property
    def best_points(self) -> dict[str, OperatingPoint]:
        """Each selected classifier's point of lowest cost on the merged rows."""
        return dict(self._points(LowestCost(self.costs)))

    @property
    def rule_points(self) -> dict[str, OperatingPoint]:
        """The rule's point on the merged rows, for each selected classifier that can meet it."""
        return dict(self._points(self.chosen_rule))

    @property
    def winners(self) -> tuple[str, ...]:
        """The selected classifiers that do best on the rows that choose, perhaps by chance."""
        return self.verdict.best

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting as plain JSON values: `rw.explore(results, **settings)` restores them.

        >>> results = rw.Results([0, 0, 1, 1], [1, 3, 2, 4])
        >>> settings = rw.Analysis(results, threshold=float("inf")).settings
        >>> settings["threshold"], rw.Analysis(results, **settings).operating_point.tp
        ('flag nothing', 0.0)
        """
        spelled = {}
        for (name, target), threshold in self.kept_thresholds.items():
            if name in self.results.classifiers and target in self.results.targets:
                nothing = Case(self.source, name, target).curve.flag_nothing
                beyond = math.isnan(threshold) or threshold == nothing
                spelled[name, target] = FLAG_NOTHING if beyond else threshold
        values = {name: getattr(self, name) for name in self._settings() if name != "results"}
        values["kept_origins"] = [
            (*case, spelled[case], tuning.to_dict())
            for case, (_, tuning) in self.kept_origins.items()
            if case in spelled
        ]
        values["threshold"] = spelled.pop((self.active, self.target), None)
        values["kept_thresholds"] = [(*case, threshold) for case, threshold in spelled.items()]
        return dict(as_json(values))

    def held_out(self) -> Confusion:
        """The active classifier's outcomes on rows that had no say in the rule's threshold."""
        return self._decisions.get(self.chosen_rule, self.tuning_case(), None, None).held_out()

    def comparisons(self) -> tuple[Comparison, ...]:
        """The tests of the Compare panel: of the AUCs of each two classifiers, or cohorts."""
        if self.across_cohorts:
            return self.decision().across("auc").test().pairs
        return auc_comparisons(self.cases, self.comparison_method)

    def summary(self, *, measures: Iterable[str] | None = None) -> Any:
        """The table on screen as a pandas frame, unrounded, with the settings and the counts.

        `measures` and the columns are those of `Results.summary`. Without `measures` it adds any
        partial AUC and bootstrap intervals that are switched on, and each row's test against the
        active classifier or the cohort on show.
        """
        keys = check_measures(measures, decided=True)
        summary = Summary(True, keys, self.likelihood_ratios, self.partial_area)
        listed = [s for s in self.scene.series.values() if s.case.classifier in self.selected]
        places = [(self.decision(series.case.classifier), series.cohort) for series in listed]
        rows = described_rows(summary, places, self.results.description)
        if measures is None and rows:
            self._add_panels(dict(zip(listed, rows, strict=True)))
        return summary.frame(rows)

    def _add_panels(self, rows: Mapping[Series, SummaryRow]) -> None:
        for series, row in rows.items():
            decision = self.decision(series.case.classifier)
            if self.partial_area:
                add_partial_range(row, self.partial_area)
            if self.show_bootstrap:
                add_bootstrap(row, decision, series.case, self.partial_area)
        if self.across_cohorts:
            by_cohort = {series.cohort: row for series, row in rows.items()}
            add_comparisons(by_cohort, self.comparisons(), self.cohort)
        else:
            by_name: dict[Hashable, SummaryRow] = {series.name: row for series, row in rows.items()}
            add_comparisons(by_name, self.comparisons(), self.active)

    def rows(self, cell: str) -> Any:
        """The rows in a cell ("tp", "fp", "fn" or "tn"): the user's own index, else positions."""
        if self.operating_point is None:
            raise ValueError(f"There is no operating point. {self.problem}")
        return self.case.rows(self.operating_point, cell)

    def close(self) -> None:
        """Stop background work and forget all observers."""
        with self.lock:
            self.runner.clear()
            self._scenes.clear()
            self._derived.clear()
            self._decided = None
            self.unobserve_all()

    def __repr__(self) -> str:
        lines = [
            f"ROC analysis, target {self.target!r}"
            + ", folds merged" * bool(self.source.outline.folds)
        ]
        for it in self.shown():
            lines.append(f"  {it.name}: AUC {it.curve.auc:.3f}, EER {percent(it.curve.eer)}")
            if not it.averaging.merged:
                lines[-1] += f" (mean AUC of separate folds {it.case.folds.auc[0]:.3f})"
        return "\n".join([*lines, self.problem or repr(self.operating_point)])
