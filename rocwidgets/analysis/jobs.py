"""The answers that may take long. Each is ready at once for small data, and else `Pending`."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.settings import Snapshot
from rocwidgets.analysis.state import Analysis
from rocwidgets.core.uncertainty.audit import CohortTest, Gap
from rocwidgets.inference import intervals, seeded
from rocwidgets.inference.decisions import holdout
from rocwidgets.inference.decisions.rate_rows import RateRow, rate_row
from rocwidgets.inference.measures import MEASURES, OF_LLRS, RATIOS, Evaluation
from rocwidgets.inference.multiclass import AVERAGES
from rocwidgets.inference.probabilities.score_kinds import kind_in_use
from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.kinds import LLR
from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.progress import Progress
from rocwidgets.text.table import Cell

Answer = TypeVar("Answer")
Item = TypeVar("Item")

# About as many rows as can be passed over without a gesture feeling it.
_QUICK_ROWS = 20_000
# What a pass costs however few rows it has, in rows.
_OVERHEAD_ROWS = 3_000
MANY_PASSES = 1_000
# Holding out chooses many times over, which a gesture feels even where no row is read.
_HELD_OUT_PASSES = 4


@dataclass(frozen=True, eq=False)
class Job(Generic[Answer]):
    """Work on a snapshot of the attributes that it `reads`, which is also the key of its answer."""

    reads: tuple[str, ...]
    work: Callable[[Snapshot, Progress], Answer]
    # How often it goes over the rows; None where the settings do not call for it.
    passes: Callable[[Analysis], float | None]

    def request(self, analysis: Analysis, *, wait: bool = False) -> None:
        """Start the work, unless it is done or under way. What is quick is done at once."""
        if analysis.active is not None and (passes := self.passes(analysis)) is not None:
            settings = analysis.snapshot(self.reads)
            rows = max(source.outline.size for source in analysis.sources.values())
            now = wait or passes * (rows + _OVERHEAD_ROWS) <= _QUICK_ROWS
            analysis.runner.request(self, settings, partial(self.work, settings), now=now)

    def answer(self, analysis: Analysis) -> Answer | Pending:
        """What was found for the present settings. It starts no work."""
        found: Answer | Pending = analysis.runner.answer(self, analysis.snapshot(self.reads))
        return found


def in_steps(items: Sequence[Item], progress: Progress) -> Iterator[tuple[Item, Progress]]:
    """Each item, with the means to report on its own share of the work."""
    for done, item in enumerate(items):
        progress(done / len(items))
        yield item, partial(lambda done, share: progress((done + share) / len(items)), done)


def _measures(at: Snapshot, progress: Progress) -> dict[Hashable, dict[str, Cell]]:
    keys = ["average_precision", *["partial_auc"] * bool(at.partial_area), "min_dcf"]
    averages = [f"{average}_auc" for average in AVERAGES if len(at.source.outline.targets) > 2]
    rows: dict[Hashable, dict[str, Cell]] = {}
    for case, _ in in_steps(at.cases, progress):
        asked, rows[case] = Evaluation(case, at.chosen_rule, at.partial_area), {}
        ratios = kind_in_use(case, at.likelihood_ratios) == LLR
        for key in [*keys, *OF_LLRS * ratios, *averages]:
            with suppress(NoRows, UndefinedCurve):
                rows[case][key] = MEASURES[key].cell(asked)
    return rows


def _bootstrap(settings: Snapshot, progress: Progress) -> dict[Hashable, dict[str, Cell]]:
    return {
        case: seeded.bootstrap_cells(case, settings.chosen_rule, settings.partial_area, report)
        for case, report in in_steps(settings.cases, progress)
    }


def _held_out_passes(analysis: Analysis) -> float | None:
    decision = analysis.decision()
    if decision.why_no_held_out or not decision.had_say(analysis.case):
        return None
    return max(holdout.passes(decision.tuning.source), _HELD_OUT_PASSES)


def _with_intervals(keys: Sequence[str], wanted: Callable[[Analysis], bool]) -> Job[RateRow]:
    """Return the job that gives these rates of the case on show, with their intervals."""

    def work(settings: Snapshot, progress: Progress) -> RateRow:
        decision = settings.active_decision
        return rate_row(decision, settings.case, keys, intervals=True, progress=progress)

    def passes(analysis: Analysis) -> float | None:
        if analysis.problem or not wanted(analysis):
            return None
        return 0 if analysis.decision().intervals_are_instant(analysis.case) else 1

    return Job(("active_decision", "case"), work, passes)


AVERAGE_PRECISION = Job(
    ("case", "prior"),
    lambda at, _: at.case.curve.average_precision(at.prior),
    lambda analysis: None if analysis.case.lacks else 0.2,
)
HELD_OUT = Job(
    ("active_decision",),
    lambda settings, progress: settings.active_decision.held_out(progress),
    _held_out_passes,
)
RATE_INTERVALS = _with_intervals(
    ("tpr", "fpr", "precision"), lambda analysis: analysis.show_rate_intervals
)
RATIO_INTERVALS = _with_intervals(RATIOS, lambda _: True)
VERDICT = Job(
    ("verdict",),
    lambda settings, progress: settings.verdict.in_words(progress),
    lambda analysis: MANY_PASSES if analysis.verdict.badge else None,
)
BANDS = Job(
    ("cases",),
    lambda at, progress: {
        case: intervals.band(case, None, 0.95, report)
        for case, report in in_steps(at.cases, progress)
    },
    lambda analysis: (
        MANY_PASSES if analysis.show_band and analysis.scene.averaging.merged else None
    ),
)


def _comparison_passes(analysis: Analysis) -> float | None:
    if len(analysis.cases) < 2:
        return None
    return len(analysis.cases) * (1 if analysis.comparison_method == "delong" else MANY_PASSES)


COMPARISONS = Job(
    ("cases", "comparison_method"),
    lambda at, progress: seeded.auc_comparisons(at.cases, at.comparison_method, progress),
    _comparison_passes,
)
FURTHER_MEASURES = Job(
    ("source", "cases", "chosen_rule", "partial_area", "likelihood_ratios"),
    _measures,
    lambda analysis: len(analysis.cases) * len(analysis.source.outline.targets) / 4,
)
BOOTSTRAP = Job(
    ("cases", "chosen_rule", "partial_area"),
    _bootstrap,
    lambda analysis: MANY_PASSES if analysis.show_bootstrap else None,
)


def _audit(settings: Snapshot, progress: Progress) -> dict[str, tuple[CohortTest, Gap]]:
    findings = {}
    for measure, _ in in_steps(["auc", "tpr", "fpr", "flagged"], progress):
        across = settings.active_decision.across(measure)
        findings[measure] = across.test(), across.gap()
    return findings


COHORT_AUDIT = Job(
    ("active_decision",),
    _audit,
    lambda analysis: len(analysis.sources) if analysis.cohort_points else None,
)
