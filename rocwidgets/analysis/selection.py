"""Which rows and series the settings pick out, with cohorts or without."""

from collections.abc import Hashable, Mapping
from typing import Any

from cachetools import LRUCache

from rocwidgets.analysis.averaging import AVERAGINGS, MERGE, Averaging
from rocwidgets.analysis.scene import Scene, Series
from rocwidgets.analysis.settings import Settings
from rocwidgets.analysis.transaction import until_changed
from rocwidgets.inference.case import Case
from rocwidgets.results import Cohorts, Results, source_of
from rocwidgets.results.cohorts import opening_tune_on, pooled
from rocwidgets.sources.folds import why_no_average
from rocwidgets.sources.source import Source
from rocwidgets.text.cohort_names import cohort_name

# Every averaging mode, and as many cohorts or classifiers as one goes back and forth between.
_SCENES_KEPT = 12


def _sources(results: Results | Cohorts) -> dict[Hashable, Source]:
    parts = results if isinstance(results, Cohorts) else {None: results}
    return {key: source_of(part) for key, part in parts.items()}


class Selection(Settings):
    """Results without cohorts count as the one cohort None, on which the rule chooses."""

    def __init__(self, **kwargs: Any) -> None:
        self._scenes: LRUCache[Hashable, Scene] = LRUCache(_SCENES_KEPT)
        super().__init__(**kwargs)

    def _keep_what_applies(self, old: Results | Cohorts | None) -> None:
        self._scenes.clear()
        cohorts, had_cohorts = self.cohorts, isinstance(old, Cohorts)
        if not (had_cohorts and self.cohort in self.sources):
            self._store("cohort", next(iter(self.sources)))
        if not (cohorts and had_cohorts and self.tune_on in cohorts):
            self._store("tune_on", opening_tune_on(cohorts) if cohorts else None)
        self.target = self.target if self.target in self.results.targets else self._opening_target()
        before = set() if old is None else set(old.classifiers)
        shown = [
            name for name in self.results.classifiers if name not in before - set(self.selected)
        ]
        self.selected = shown or (self.results.classifiers if self.selected else ())

    def _opening_target(self) -> Hashable:
        """`pos_label`, or else the rarest class."""
        if self.results.pos_label is not None:
            return self.results.pos_label
        weights = [source.outline.weight_of for source in self.sources.values()]
        return min(self.results.targets, key=lambda it: sum(of.get(it, 0) for of in weights))

    @property
    @until_changed
    def cohorts(self) -> Cohorts | None:
        """`results`, if they are cohorts."""
        return self.results if isinstance(self.results, Cohorts) else None

    @property
    @until_changed
    def across_cohorts(self) -> bool:
        """Whether the series are one classifier's cohorts."""
        return self.cohorts is not None and self.across == "cohorts" and self.active is not None

    @property
    @until_changed
    def sources(self) -> Mapping[Hashable, Source]:
        """Each cohort's rows."""
        return _sources(self.results)

    @property
    def source(self) -> Source:
        """The rows of the cohort on show."""
        return self.sources[self.cohort]

    def tuning_source(self, tune_on: Hashable) -> Source:
        """The rows on which the rule would choose."""
        if self.cohorts is not None and tune_on is None:
            return source_of(pooled(self.cohorts))
        return self.sources[tune_on]

    @until_changed
    def tuning_case(self, classifier: str | None = None) -> Case:
        """Where the rule chooses the threshold of a classifier, by default of `active`."""
        name = classifier or self.active or self.results.classifiers[0]
        return Case(self.tuning_source(self.tune_on), name, self.target)

    def scene_of(self, averaging: Averaging, *, of_classifiers: bool = False) -> Scene:
        """The series under one averaging mode; with `of_classifiers`, those of one cohort."""
        across = self.across_cohorts and not of_classifiers
        key = (
            id(self.results),
            self.target,
            averaging,
            across,
            self.active if across else self.cohort,
        )
        with self.lock:
            if key not in self._scenes:
                cohorts = {cohort_name(it): (it, self.active) for it in self.sources}
                members = (
                    cohorts
                    if across
                    else {it: (self.cohort, it) for it in self.results.classifiers}
                )
                series = {
                    name: Series(
                        name,
                        place,
                        Case(self.sources[cohort], classifier, self.target),
                        averaging,
                        cohort,
                        across,
                    )
                    for place, (name, (cohort, classifier)) in enumerate(members.items())
                }
                self._scenes[key] = Scene(series, averaging)
            return self._scenes[key]

    @property
    @until_changed
    def scene(self) -> Scene:
        """The series that can be drawn."""
        return self.scene_of(AVERAGINGS[self.averaging])

    @until_changed
    def shown(self, averaging: Averaging | None = None) -> tuple[Series, ...]:
        """The series that are drawn, or would be under another averaging mode."""
        scene = self.scene_of(averaging) if averaging else self.scene
        selected = set(self.selected)
        return tuple(it for it in scene.drawable if it.case.classifier in selected)

    @until_changed
    def rivals(self) -> tuple[Series, ...]:
        """The selected classifiers on the merged rows of the cohort on show."""
        series = self.scene_of(MERGE, of_classifiers=True).series
        return tuple(series[name] for name in self.selected)

    @property
    @until_changed
    def active_series(self) -> Series:
        """The active classifier in the cohort on show."""
        return self.scene.series[cohort_name(self.cohort) if self.across_cohorts else self.active]

    @property
    def case(self) -> Case:
        """The case of `active_series`."""
        return self.active_series.case

    @property
    def cases(self) -> tuple[Case, ...]:
        """The cases of the series that are drawn."""
        return tuple(series.case for series in self.shown())

    @property
    @until_changed
    def cohort_cases(self) -> tuple[tuple[Hashable, Case], ...]:
        """Each cohort with the active classifier's case in it."""
        return tuple((key, Case(it, self.active, self.target)) for key, it in self.sources.items())

    def why_no_average(self) -> str | None:
        """Why the folds of some cohort that has a curve cannot be averaged, if so."""
        cases = (
            Case(source, self.results.classifiers[0], self.target)
            for source in self.sources.values()
        )
        reasons = (why_no_average(case.source, self.target) for case in cases if not case.lacks)
        return next(filter(None, reasons), None)

    @property
    def can_average(self) -> bool:
        """Whether there are folds to average for this target."""
        return self.why_no_average() is None

    @property
    def prevalence(self) -> float:
        """The target's share of the rows on which the rule chooses."""
        return self.tuning_case().curve.prevalence
