"""The answers that may take long. Each is ready at once for small data, and else `Pending`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from rocwidgets.analysis.detection_costs import reports_detection_costs
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.scene import Scene
from rocwidgets.analysis.state import Analysis, scene_of
from rocwidgets.analysis.transaction import lock_of
from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.rules.registry import Rule
from rocwidgets.core.uncertainty.audit import CohortTest, Gap
from rocwidgets.core.uncertainty.rates import Band
from rocwidgets.inference import intervals, seeded
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions import holdout
from rocwidgets.inference.decisions.decision import LEVEL, Decision
from rocwidgets.inference.decisions.rate_rows import RATES, RateRow, profit_keys, rate_row
from rocwidgets.inference.decisions.verdict import Verdict
from rocwidgets.inference.measures import (
    MEASURES,
    OF_LLRS,
    RATIOS,
    Evaluation,
    MeasureGroup,
    keys_in,
)
from rocwidgets.inference.probabilities.score_kinds import kind_in_use
from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.scores import LLR
from rocwidgets.text.table import Cell

Answer = TypeVar("Answer")
Item = TypeVar("Item")
# For each case, the cell of each measure.
CellsByCase = dict[Case, dict[str, Cell]]

# About as many rows as can be passed over without a gesture feeling it.
_QUICK_ROWS = 20_000
# What a pass costs however few rows it has, in rows.
_OVERHEAD_ROWS = 3_000
# Resampling takes so many passes that it is never quick.
MANY_PASSES = 1_000
# Holding out chooses many times over, which a gesture feels even where no row is read.
_HELD_OUT_PASSES = 4
# An area under a curve that is already sorted takes a part of a pass.
_AVERAGE_PRECISION_PASSES = 0.2
_PASSES_A_CURVE = 0.25


@dataclass(frozen=True, eq=False)
class Job(Generic[Answer]):
    """Work that may be too slow to do within a gesture.

    Attributes
    ----------
    inputs : callable
        Picks the work's arguments from a scene. They are also the key of its answer, so the work
        is done again only when one of them changes.
    work : callable
        Returns the answer. It takes the inputs, and then a function to report its progress to.
    passes : callable
        Says about how often the work goes over the rows, or None if the scene does not need it.
    """

    inputs: Callable[[Scene], tuple[object, ...]]
    work: Callable[..., Answer]
    passes: Callable[[Scene], float | None]


class Answers:
    """What some jobs had come to at one moment. A job that is not among them is `Pending`."""

    def __init__(self, outcomes: Mapping[Job[Any], Any] | None = None) -> None:
        self._outcomes = dict(outcomes or {})

    def __getitem__(self, job: Job[Answer]) -> Answer | Pending:
        """Return the answer of `job`, or raise what its work raised."""
        outcome = self._outcomes.get(job, Pending(0))
        if isinstance(outcome, Exception):
            raise outcome.with_traceback(None)
        return outcome


def request_answers(analysis: Analysis, jobs: Iterable[Job[Any]], *, wait: bool = False) -> Answers:
    """Start those of `jobs` that the present scene needs, and return what is known so far.

    Work that is done or under way is not started again. Quick work is done at once, and with
    `wait` all of it is. The rest goes to the background, and redraws the analysis when it has news.
    """
    outcomes = {}
    with lock_of(analysis):
        scene = scene_of(analysis)
        for job in jobs:
            passes = None if scene.active is None else job.passes(scene)
            if passes is not None:
                inputs = job.inputs(scene)
                now = wait or _is_quick(scene, passes)
                work = partial(job.work, *inputs)
                outcomes[job] = analysis.runner.request(job, inputs, work, now=now)
    return Answers(outcomes)


def answer_now(scene: Scene, job: Job[Any]) -> Answers:
    """Do a job in this thread if the scene needs it, and return its answer."""
    if scene.active is None or job.passes(scene) is None:
        return Answers()
    return Answers({job: job.work(*job.inputs(scene), lambda _: None)})


def _is_quick(scene: Scene, passes: float) -> bool:
    rows = max(source.outline.size for source in scene.sources.values())
    return passes * (rows + _OVERHEAD_ROWS) <= _QUICK_ROWS


def in_steps(items: Sequence[Item], progress: Progress) -> Iterator[tuple[Item, Progress]]:
    """Yield each item, with a function that reports the progress within its share of the work."""

    def report(items_done: int, share_of_item: float) -> None:
        progress((items_done + share_of_item) / len(items))

    for items_done, item in enumerate(items):
        report(items_done, 0)
        yield item, partial(report, items_done)


# Jobs about the active classifier's decision.


def _held_out_passes(scene: Scene) -> float | None:
    decision = scene.decision()
    if decision.why_no_held_out or not decision.had_say(scene.case):
        return None
    return max(holdout.passes(decision.tuning.source), _HELD_OUT_PASSES)


HELD_OUT = Job(
    inputs=lambda scene: (scene.decision(),),
    work=Decision.held_out,
    passes=_held_out_passes,
)


def _intervals_job(keys: Sequence[str], is_needed: Callable[[Scene], bool]) -> Job[RateRow]:
    """Return the job that gives these rates of the case on show, with their intervals."""

    def work(decision: Decision, case: Case, progress: Progress) -> RateRow:
        wanted = [key for key in keys if key != "profit" or profit_keys(case)]
        return rate_row(decision, case, wanted, intervals=True, progress=progress)

    def passes(scene: Scene) -> float | None:
        if scene.problem or not is_needed(scene):
            return None
        if "profit" in keys and profit_keys(scene.case):
            return 1
        return 0 if scene.decision().intervals_are_instant(scene.case) else 1

    return Job(inputs=lambda scene: (scene.decision(), scene.case), work=work, passes=passes)


RATE_INTERVALS = _intervals_job(
    ("tpr", "fpr", "precision"), is_needed=lambda scene: scene.show_rate_intervals
)
QUOTED_INTERVALS = _intervals_job(("profit", *RATES, *RATIOS), is_needed=lambda scene: True)


def _audit(decision: Decision, progress: Progress) -> dict[str, tuple[CohortTest, Gap]]:
    findings = {}
    for measure, _ in in_steps(["auc", "tpr", "fpr", "flagged"], progress):
        across_cohorts = decision.across(measure)
        findings[measure] = across_cohorts.test(), across_cohorts.gap()
    return findings


COHORT_AUDIT = Job(
    inputs=lambda scene: (scene.decision(),),
    work=_audit,
    passes=lambda scene: len(scene.sources) if scene.cohort_points else None,
)


# Jobs about curves.


def _average_precision(case: Case, prior: float | None, _progress: Progress) -> float:
    return case.curve.average_precision(prior)


AVERAGE_PRECISION = Job(
    inputs=lambda scene: (scene.case, scene.prior),
    work=_average_precision,
    passes=lambda scene: None if scene.case.lacks else _AVERAGE_PRECISION_PASSES,
)


def _bands(cases: Sequence[Case], progress: Progress) -> dict[Case, Band]:
    return {
        case: intervals.band(case, None, LEVEL, case_progress)
        for case, case_progress in in_steps(cases, progress)
    }


BANDS = Job(
    inputs=lambda scene: (scene.cases,),
    work=_bands,
    passes=lambda scene: MANY_PASSES if scene.show_band and scene.averaging.merged else None,
)


# Jobs for the Compare and Measures panels.


def _comparison_passes(scene: Scene) -> float | None:
    if len(scene.classifier_cases) < 2:
        return None
    passes_a_case = 1 if scene.comparison_method == "delong" else MANY_PASSES
    return len(scene.classifier_cases) * passes_a_case


COMPARISONS = Job(
    inputs=lambda scene: (scene.classifier_cases, scene.comparison_method),
    work=seeded.auc_comparisons,
    passes=_comparison_passes,
)
VERDICT = Job(
    inputs=lambda scene: (scene.verdict,),
    work=Verdict.in_words,
    passes=lambda scene: MANY_PASSES if scene.verdict.badge else None,
)


def _cases_with_rules(scene: Scene) -> tuple[tuple[Case, Rule], ...]:
    return tuple((case, scene.rule_of(case.target)) for case in scene.cases)


def _further_measures(
    cases: Sequence[tuple[Case, Rule]],
    with_averages: bool,
    partial_area: PartialArea,
    likelihood_ratios: bool,
    with_min_dcf: bool,
    progress: Progress,
) -> CellsByCase:
    cells: CellsByCase = {}
    for (case, rule), _ in in_steps(cases, progress):
        keys = ["average_precision", "gini", "ks"]
        if partial_area:
            keys.append("partial_auc")
        if with_min_dcf:
            keys.append("min_dcf")
        if kind_in_use(case, likelihood_ratios) == LLR:
            keys.extend(OF_LLRS)
        if with_averages:
            keys.extend(keys_in(MeasureGroup.ALL_CLASSES))

        evaluation = Evaluation(case, rule, partial_area)
        cells[case] = {}
        for key in keys:
            with suppress(NoRows, UndefinedCurve):
                cells[case][key] = MEASURES[key].cell(evaluation)
    return cells


FURTHER_MEASURES = Job(
    inputs=lambda scene: (
        _cases_with_rules(scene),
        # The averages over all classes would be the same in every class's row.
        scene.has_class_averages and not scene.across_classes,
        scene.partial_area,
        scene.likelihood_ratios,
        reports_detection_costs(scene),
    ),
    work=_further_measures,
    passes=lambda scene: len(scene.cases) * len(scene.source.outline.targets) * _PASSES_A_CURVE,
)


def _bootstrap(
    cases: Sequence[tuple[Case, Rule]], partial_area: PartialArea, progress: Progress
) -> CellsByCase:
    return {
        case: seeded.bootstrap_cells(case, rule, partial_area, case_progress)
        for (case, rule), case_progress in in_steps(cases, progress)
    }


BOOTSTRAP = Job(
    inputs=lambda scene: (_cases_with_rules(scene), scene.partial_area),
    work=_bootstrap,
    passes=lambda scene: MANY_PASSES if scene.show_bootstrap else None,
)
