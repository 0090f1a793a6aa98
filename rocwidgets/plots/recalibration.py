"""The active classifier before and after a recalibration, in each cohort that can judge it.

The cohort `tune_on` fits the map. It is never drawn or listed, as it would pass for "before".
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from rocwidgets.analysis import Scene
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.jobs import MANY_PASSES, Answers, Job, in_steps
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.series import Series
from rocwidgets.inference.case import Case
from rocwidgets.inference.probabilities.recalibration import FittedMap, Judgement
from rocwidgets.plots.layers import Line, Plot
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.style import CROWD
from rocwidgets.sources.progress import Progress
from rocwidgets.support.caching import cached
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.short_names import short_cohort_name

BEFORE = "before"
AFTER = "after"
_DASHES = {BEFORE: "dotted", AFTER: "solid"}
_HINTS = {
    BEFORE: "The probabilities as they were given, to which the threshold applies",
    AFTER: "The same rows, with their probabilities recalibrated",
}
_LONGEST_NAME_IN_KEY = 14


@dataclass(frozen=True, eq=False)
class JudgedMap:
    """A map, and how each cohort that can judge it does `BEFORE` and `AFTER` it."""

    fitted: FittedMap
    by_cohort: Mapping[Hashable, Mapping[str, Judgement]]


def can_recalibrate(scene: Scene) -> bool:
    """Return whether there is a cohort to fit a map on, and another to judge it."""
    return len(scene.sources) > 1 and scene.active is not None


def recalibrates(scene: Scene) -> bool:
    """Return whether there is a method of recalibration, and a cohort to fit its map on."""
    return can_recalibrate(scene) and scene.recalibration is not None and scene.tune_on is not None


def _fit_and_judge(
    cohort_cases: Sequence[tuple[Hashable, Case]],
    tune_on: Hashable,
    method: str,
    likelihood_ratios: bool,
    progress: Progress,
) -> JudgedMap:
    cases = dict(cohort_cases)
    fitted = FittedMap.of(cases[tune_on], method, None)
    judges = [cohort for cohort, case in cases.items() if not (case.lacks or fitted.has_seen(case))]
    if not judges:
        raise ValueError("Every other cohort lacks a class, or shares rows with the one that fits.")
    by_cohort = {
        cohort: {
            BEFORE: Judgement.without_map(cases[cohort], likelihood_ratios),
            AFTER: Judgement.of(fitted, cases[cohort]),
        }
        for cohort, _ in in_steps(judges, progress)
    }
    return JudgedMap(fitted, by_cohort)


RECALIBRATION = Job(
    inputs=lambda scene: (
        scene.cohort_cases,
        scene.tune_on,
        scene.recalibration,
        scene.likelihood_ratios,
    ),
    work=_fit_and_judge,
    passes=lambda scene: MANY_PASSES if recalibrates(scene) else None,
)


def judged_map_or_reason(scene: Scene, answers: Answers) -> JudgedMap | str:
    """Return the answer of `RECALIBRATION`, or a sentence that says why there is none."""
    if not recalibrates(scene):
        return "To recalibrate, pick the cohort to fit on under “Threshold chosen on”."
    try:
        answer = answers[RECALIBRATION]
    except ValueError as reason:
        return f"No recalibration: {reason}"
    return f"Recalibrating: {answer}" if isinstance(answer, Pending) else answer


@dataclass(frozen=True, eq=False)
class JudgingCohort:
    """One cohort's series by stage. There is none `BEFORE` if its scores are not probabilities."""

    cohort: Hashable
    stages: Mapping[str, Series]

    def key_name(self, scene: Scene) -> str:
        """Return the cohort's name, short enough for a key."""
        return short_cohort_name(self.cohort, scene.sources, _LONGEST_NAME_IN_KEY)


def stage_name(cohort: Hashable, stage: str) -> str:
    """Return what tables and legends call a cohort before or after the map."""
    return f"{cohort_name(cohort)} ({stage})"


@cached(lambda judged: 2 * len(judged.by_cohort))
def _judging_cohort(judged: JudgedMap, series: Series, place: int, /) -> JudgingCohort:
    """Return the stages of a cohort's `series`, in the colour of `place`."""
    stages = {}
    for stage, judgement in judged.by_cohort[series.cohort].items():
        if case := judgement.probabilities:
            name = stage_name(series.cohort, stage)
            stages[stage] = replace(
                series,
                name=name,
                place=place,
                case=case,
                stands_for="classifier",  # The stages are two versions of one.
                names_in_set=(name,),
            )
    return JudgingCohort(series.cohort, stages)


def judges_to_draw(scene: Scene, answers: Answers) -> list[JudgingCohort]:
    """Return the cohorts to draw before and after, or none while there is no recalibration.

    The first is the one that the key describes: that on show, unless it cannot judge the map.
    """
    judged = judged_map_or_reason(scene, answers)
    if isinstance(judged, str):
        return []
    series_by_name = scene.series_for_each("cohort", MERGE)
    cohorts = sorted(judged.by_cohort, key=lambda cohort: cohort != scene.cohort)
    members = [series_by_name[cohort_name(cohort)] for cohort in cohorts]
    if scene.across_cohorts:
        return [_judging_cohort(judged, series, series.place) for series in members]
    # Colours stand for classifiers now, so they cannot tell cohorts apart.
    return [_judging_cohort(judged, members[0], scene.active_series.place)]


def series_of(judges: Sequence[JudgingCohort]) -> list[Series]:
    """Return the series of every stage of these cohorts."""
    return [series for judge in judges for series in judge.stages.values()]


def scope_of_judges(scene: Scene, *, uses_prior: bool = False) -> str:
    """Return the scope of a plot of `judges_to_draw`."""
    scope = scope_words(scene, across="cohorts", uses_prior=uses_prior)
    fit = f"{scene.recalibration} recalibration fitted on {cohort_name(scene.tune_on)}"
    return f"{scope} · {fit}" if scope else fit


def add_curves(
    plot: Plot, scene: Scene, judges: Sequence[JudgingCohort], line_of: Callable[[Series], Line]
) -> None:
    """Draw each cohort dotted before and solid after, with the first one strong and on top."""
    first, *others = judges
    opacity = 0.2 if len(judges) > CROWD else 0.55
    for judge in others:
        for stage, series in judge.stages.items():
            line = replace(line_of(series), width=1.5, dash=_DASHES[stage], opacity=opacity)
            plot.add_curve(series, line)
    for stage, series in first.stages.items():
        line = replace(line_of(series), width=2.4, dash=_DASHES[stage], opacity=1)
        plot.add_curve(series, line)
        words = stage
        if stage == AFTER:
            fitted_on = short_cohort_name(scene.tune_on, scene.sources, _LONGEST_NAME_IN_KEY)
            words += f" (fitted on {fitted_on})"
        plot.explain(line, words, _HINTS[stage], glossary=True)
    plot.legend = {series: plot.legend[series] for series in series_of(judges)}


def stage_values(judge: JudgingCohort, text_of: Callable[[Series], str]) -> str:
    """Return one measure of a cohort, as in "0.0712 before, 0.0737 after"."""
    return ", ".join(f"{text_of(series)} {stage}" for stage, series in judge.stages.items())
