"""The curve of every class, kept without its scores, so that each class is sorted only once."""

from collections.abc import Hashable

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.staircase import Staircase
from rocwidgets.inference.case import Case
from rocwidgets.inference.memo import Memo
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached
from rocwidgets.support.parallel import map_on_cores


def has_many_targets(source: Source) -> bool:
    """Tell whether there are more than two targets."""
    return len(source.outline.targets) > 2


def sorted_curve(case: Case) -> RankedCurve:
    """Return the case's curve. Among many targets it is not kept, which would double the memory."""
    return case.curve_in_passing() if has_many_targets(case.source) else case.curve


def staircase_of(case: Case, curve: RankedCurve | None = None) -> Staircase:
    """Return the shape of the case's `curve`. Among many targets it outlives the sorted scores."""

    def compute() -> Staircase:
        return Staircase.of(sorted_curve(case) if curve is None else curve)

    if not has_many_targets(case.source):
        return compute()
    return _kept(case.source.all_targets, case.classifier, case.target).get(compute)


def area_of(case: Case) -> RankedCurve | Staircase:
    """Return whichever of the case's curve and its shape is kept, for `auc` and `auc_error`."""
    return staircase_of(case) if has_many_targets(case.source) else case.curve


@cached(lambda source: len(source.outline.scores))
def class_curves(source: Source, name: str, /) -> dict[Hashable, Staircase]:
    """Return the curve of each class that has one."""
    source = source.all_targets
    targets = source.outline.with_curves
    cases = [Case(source, name, target) for target in targets]
    return dict(zip(targets, map_on_cores(staircase_of, cases, source.outline.size), strict=True))


@cached(lambda source: len(source.outline.scores) * len(source.outline.classes))
def _kept(source: Source, name: str, target: Hashable, /) -> Memo[Staircase]:
    return Memo()
