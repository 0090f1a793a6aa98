"""The series and decisions that one scene hands on to the next."""

from collections.abc import Hashable

from rocwidgets.analysis.averaging import Averaging
from rocwidgets.analysis.class_series import ClassSet
from rocwidgets.analysis.series import Series, SeriesSet, StandsFor
from rocwidgets.core.rules.registry import Rule
from rocwidgets.handoff.origin import Origin, Tuning
from rocwidgets.inference.case import CLASSES_AT_ONCE, Case
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.results import Cohorts, Results, source_of
from rocwidgets.sources.folds import why_no_average
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached
from rocwidgets.text.cohort_names import cohort_name

# Every averaging mode, and as many cohorts or classifiers as one goes back and forth between.
_SERIES_SETS_KEPT = 12
# A case may have a threshold set by hand, that of the rule, and that of lowest cost.
_DECISIONS_A_CASE = 3


class SceneCache:
    """The recent series and decisions of one `Results` or `Cohorts`.

    Equal arguments give the very same object. What is drawn and computed is cached on those
    objects, so dragging one classifier's threshold costs nothing for the others.
    """

    def __init__(self, results: Results | Cohorts) -> None:
        self.results = results
        by_cohort = results if isinstance(results, Cohorts) else {None: results}
        self.sources: dict[Hashable, Source] = {
            cohort: source_of(cohort_results) for cohort, cohort_results in by_cohort.items()
        }

    def series(
        self,
        stands_for: StandsFor,
        averaging: Averaging,
        cohort: Hashable,
        classifier: str,
        target: Hashable,
    ) -> SeriesSet:
        """Return a series for each classifier, cohort or target, with the other two as given."""
        # Whichever varies is left out of the key, so that a click on a series keeps its set.
        return self._series(
            stands_for,
            averaging,
            None if stands_for == "cohort" else cohort,
            "" if stands_for == "classifier" else classifier,
            None if stands_for == "target" else target,
        )

    @cached(_SERIES_SETS_KEPT)
    def _series(
        self,
        stands_for: StandsFor,
        averaging: Averaging,
        cohort: Hashable,
        classifier: str,
        target: Hashable,
        /,
    ) -> SeriesSet:
        if stands_for == "target":
            targets = self.results.targets
            return ClassSet(self.sources[cohort], cohort, classifier, targets, averaging)
        cohorts_and_cases: dict[str, tuple[Hashable, Case]] = {}

        def add(name: str, cohort: Hashable, classifier: str, target: Hashable) -> None:
            cohorts_and_cases[name] = cohort, Case(self.sources[cohort], classifier, target)

        if stands_for == "classifier":
            for name in self.results.classifiers:
                add(name, cohort, name, target)
        else:
            for key in self.sources:
                add(cohort_name(key), key, classifier, target)
        names = tuple(cohorts_and_cases)
        members = [
            Series(name, place, case, averaging, key, stands_for, names)
            for place, (name, (key, case)) in enumerate(cohorts_and_cases.items())
        ]
        return SeriesSet(members, averaging)

    @cached(lambda cache: len(cache.results.targets))
    def why_no_average(self, target: Hashable, /) -> str | None:
        """Return why the folds of some cohort that has a curve cannot be averaged, or None."""
        for source in self.sources.values():
            case = Case(source, self.results.classifiers[0], target)
            reason = None if case.lacks else why_no_average(case.source, target)
            if reason:
                return reason
        return None

    @property
    def _cases_in_use(self) -> int:
        """How many pairs of a classifier and a target may have a threshold on screen."""
        return len(self.results.classifiers) + min(len(self.results.targets), CLASSES_AT_ONCE)

    # The room for one more case lets a drag make decisions without pushing out the others.
    @cached(lambda cache: _DECISIONS_A_CASE * (cache._cases_in_use + 1))
    def decision(
        self, rule: Rule, tuning: Case, given: float | None, chosen_by: Tuning | None, /
    ) -> Decision:
        """Return what `rule` decides on `tuning`, unless a threshold is `given`."""
        cases = self._cases(tuning.classifier, tuning.target)
        return Decision(cases, rule, tuning, given, Origin(tuning=chosen_by))

    @cached(lambda cache: cache._cases_in_use)
    def _cases(self, classifier: str, target: Hashable, /) -> dict[Hashable, Case]:
        return {cohort: Case(source, classifier, target) for cohort, source in self.sources.items()}
