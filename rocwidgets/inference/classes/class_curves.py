"""The curve of every class, kept without its scores, so that each class is sorted only once."""

from collections.abc import Hashable

from rocwidgets.core.curves.staircase import Staircase
from rocwidgets.inference.case import Case
from rocwidgets.inference.memo import Memo
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached
from rocwidgets.support.parallel import map_on_cores


def has_many_targets(source: Source) -> bool:
    """Tell whether there are more targets than the cache of whole curves holds."""
    return len(source.outline.targets) > 2


def staircase_of(case: Case) -> Staircase:
    """Return the shape of the case's curve. Among many targets it outlives the sorted scores."""
    if not has_many_targets(case.source):
        return Staircase.of(case.curve)
    kept = _kept(case.source.all_targets, case.classifier, case.target)
    return kept.get(lambda: Staircase.of(case.curve))


@cached(lambda source: len(source.outline.scores))
def class_curves(source: Source, name: str, /) -> dict[Hashable, Staircase]:
    """Return the curve of each class that has one."""
    source = source.all_targets
    targets = source.outline.with_curves

    def curve_of(target: Hashable) -> Staircase:
        if not has_many_targets(source):
            return staircase_of(Case(source, name, target))
        # `Case.curve` would push the curves that are on screen out of their cache.
        return _kept(source, name, target).get(lambda: Staircase.of(source.merged(name, target)))

    return dict(zip(targets, map_on_cores(curve_of, targets, source.outline.size), strict=True))


@cached(lambda source: len(source.outline.scores) * len(source.outline.classes))
def _kept(source: Source, name: str, target: Hashable, /) -> Memo[Staircase]:
    return Memo()
