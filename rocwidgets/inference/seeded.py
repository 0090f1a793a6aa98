"""Slow figures that the screen and its exports share, so each is seeded and computed once."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.rules.registry import Rule
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.inference.bootstrap import bootstrap
from rocwidgets.inference.case import Case
from rocwidgets.inference.comparisons import compare_all
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached
from rocwidgets.text.table import Cell

# `rng=0` gives the same figures in Python.
SEED = 0
RESAMPLES = 2000


@dataclass
class _Memo:
    """Holds an answer, since the progress callback that computes it cannot be part of a key."""

    cells: dict[str, Cell] | None = None
    pairs: tuple[Comparison, ...] | None = None


@cached(lambda source: 2 * len(source.outline.scores) + 2)
def _memo(_: Source, *question: Hashable) -> _Memo:
    return _Memo()


def bootstrap_cells(
    case: Case, rule: Rule, partial: PartialArea, progress: Progress | None = None
) -> dict[str, Cell]:
    """Return the main measures and the rule's own threshold on `case`, with 95% intervals."""
    memo = _memo(case.source, case, rule, partial)
    if memo.cells is None:
        areas = ["auc", "partial_auc"] if partial else ["auc"]
        keys = [*areas, "eer", "average_precision", "threshold"]
        evaluation = Evaluation(case, rule, partial)
        intervals = bootstrap(evaluation, keys, 0.95, RESAMPLES, SEED, progress)
        memo.cells = {key: MEASURES[key].with_interval(intervals[key], evaluation) for key in keys}
    return memo.cells


def auc_comparisons(
    cases: Sequence[Case], method: str, progress: Progress | None = None
) -> tuple[Comparison, ...]:
    """Return the paired test of each two classifiers' AUCs, with Holm's adjustment."""
    if len(cases) < 2:
        return ()
    memo = _memo(cases[0].source, tuple(cases), method)
    if memo.pairs is None:
        memo.pairs = compare_all(cases, method, 0.95, RESAMPLES, SEED, progress)
    return memo.pairs
