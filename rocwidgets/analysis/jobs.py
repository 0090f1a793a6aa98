"""The answers that may take long. Each is ready at once for small data, and else `Pending`."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.settings import Snapshot
from rocwidgets.analysis.state import Analysis
from rocwidgets.core.table import Cell
from rocwidgets.core.uncertainty.audit import CohortTest, Gap
from rocwidgets.core.uncertainty.intervals import Interval
from rocwidgets.inference import bootstrap, comparisons, holdout, intervals
from rocwidgets.inference.cohort_measures import estimate
from rocwidgets.inference.cohorts import AcrossCohorts
from rocwidgets.inference.measures import MEASURES, OF_LLRS, Evaluation
from rocwidgets.inference.multiclass import AVERAGES
from rocwidgets.inference.probabilities import kind_in_use
from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.kinds import LLR
from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.progress import Progress

Answer = TypeVar("Answer")
Item = TypeVar("Item")

# The screen shows the same intervals each time; `rng=0` gives them in Python.
SEED = 0
# About as many rows as can be passed over without a gesture feeling it.
_QUICK_ROWS = 20_000
# What a pass costs however few rows it has, in rows.
_OVERHEAD_ROWS = 3_000
MANY_PASSES = 1_000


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


def _bootstrap(at: Snapshot, progress: Progress) -> dict[Hashable, dict[str, Cell]]:
    keys = [
        "auc",
        *["partial_auc"] * bool(at.partial_area),
        "eer",
        "average_precision",
        "threshold",
    ]
    rows: dict[Hashable, dict[str, Cell]] = {}
    for case, report in in_steps(at.cases, progress):
        asked = Evaluation(case, at.chosen_rule, at.partial_area)
        found = bootstrap.bootstrap(asked, keys, 0.95, 2000, SEED, report)
        rows[case] = {key: MEASURES[key].with_interval(found[key], asked) for key in keys}
    return rows


def _held_out_passes(analysis: Analysis) -> float | None:
    possible = analysis.case == analysis.tuning_case()
    possible &= not holdout.why_no_holdout(analysis.source, analysis.target)
    return len(analysis.source.outline.folds) if possible and analysis.threshold is None else None


def _rate_passes(analysis: Analysis) -> float | None:
    wanted = analysis.show_rate_intervals and analysis.operating_point
    return (not intervals.rate_intervals_are_instant(analysis.source)) if wanted else None


AVERAGE_PRECISION = Job(
    ("case", "prior"),
    lambda at, _: at.case.curve.average_precision(at.prior),
    lambda analysis: None if analysis.case.lacks else 0.2,
)
HELD_OUT = Job(
    ("case", "chosen_rule"),
    lambda at, progress: holdout.held_out(at.case, at.chosen_rule, progress),
    _held_out_passes,
)
RATE_INTERVALS = Job(
    ("case", "operating_point"),
    lambda at, _: intervals.rate_intervals(at.case, at.operating_point, 0.95),
    _rate_passes,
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
    lambda at, progress: comparisons.compare_all(
        at.cases, at.comparison_method, 0.95, 2000, SEED, progress
    ),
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


def _cohort_estimates(at: Snapshot, progress: Progress) -> dict[Hashable, Interval | str]:
    return {
        key: estimate(case, at.cohort_measure, at.cohort_points[key].threshold, at.costs)
        for (key, case), _ in in_steps(at.cohort_cases, progress)
    }


def _cohort_passes(analysis: Analysis) -> float | None:
    slow = (not intervals.rate_intervals_are_instant(it) for it in analysis.sources.values())
    return sum(slow) if analysis.cohort_points else None


def _audit(at: Snapshot, progress: Progress) -> dict[str, tuple[CohortTest, Gap]]:
    found, threshold = {}, next(iter(at.cohort_points.values())).threshold
    for measure, _ in in_steps(["auc", "tpr", "fpr", "flagged"], progress):
        across = AcrossCohorts(dict(at.cohort_cases), measure, threshold, at.costs)
        found[measure] = across.test(), across.gap()
    return found


_AT_THRESHOLD = "cohort_cases", "cohort_points", "costs"
COHORT_ESTIMATES = Job((*_AT_THRESHOLD, "cohort_measure"), _cohort_estimates, _cohort_passes)
COHORT_AUDIT = Job(_AT_THRESHOLD, _audit, lambda it: len(it.sources) if it.cohort_points else None)
