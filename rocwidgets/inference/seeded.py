"""Slow figures that the screen and its exports share, so each is seeded and computed once."""

from collections.abc import Sequence

from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.rules.registry import Rule
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.inference.bootstrap import SEED, bootstrap
from rocwidgets.inference.case import Case
from rocwidgets.inference.comparisons import compare_all
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.inference.memo import Memo
from rocwidgets.inference.sampling import LEVEL
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.source import Source
from rocwidgets.sources.values import has_values
from rocwidgets.support.caching import cached
from rocwidgets.text.table import Cell

RESAMPLES = 2000


def bootstrap_cells(
    case: Case, rule: Rule, partial: PartialArea, progress: Progress | None = None
) -> dict[str, Cell]:
    """Return the main measures and the rule's own threshold on `case`, with 95% intervals."""

    def compute() -> dict[str, Cell]:
        areas = ["auc", "partial_auc"] if partial else ["auc"]
        keys = [*areas, "eer", "average_precision", "threshold"]
        if has_values(case.source, case.target):
            keys.append("profit")
        evaluation = Evaluation(case, rule, partial)
        intervals = bootstrap(evaluation, keys, LEVEL, RESAMPLES, SEED, progress)
        return {key: MEASURES[key].with_interval(intervals[key], evaluation) for key in keys}

    return _cells_memo(case.source, case, rule, partial).get(compute)


@cached(lambda source: 2 * len(source.outline.scores) + 2)
def _cells_memo(_: Source, case: Case, rule: Rule, area: PartialArea, /) -> Memo[dict[str, Cell]]:
    return Memo()


def auc_comparisons(
    cases: Sequence[Case], method: str, progress: Progress | None = None
) -> tuple[Comparison, ...]:
    """Return the paired test of each two classifiers' AUCs, with Holm's adjustment."""
    if len(cases) < 2:
        return ()
    memo = _comparisons_memo(cases[0].source, tuple(cases), method)
    return memo.get(lambda: compare_all(cases, method, LEVEL, RESAMPLES, SEED, progress))


@cached(4)
def _comparisons_memo(
    _: Source, cases: tuple[Case, ...], method: str, /
) -> Memo[tuple[Comparison, ...]]:
    return Memo()
