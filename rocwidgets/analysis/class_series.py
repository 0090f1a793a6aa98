"""One classifier's classes as series. Of many classes, only a few stand out."""

import math
from collections.abc import Hashable, Sequence

from rocwidgets.analysis.averaging import Averaging
from rocwidgets.analysis.series import Series, SeriesSet
from rocwidgets.inference.case import CLASSES_AT_ONCE, Case
from rocwidgets.inference.classes.areas import class_areas
from rocwidgets.inference.classes.uncertainty import class_intervals
from rocwidgets.inference.measures import auc_cell
from rocwidgets.sources.follow_up import FollowUp
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached, cached_property
from rocwidgets.text.table import Cell

# More classes than this are a crowd, in which only the worst few have colours of their own.
MOST_IN_COLOR = 12
_WORST_FEW = 4


def target_names(
    targets: Sequence[Hashable], follow_up: FollowUp | None = None
) -> dict[Hashable, str]:
    """Return the text of each target, in quotes where that alone tells 1 from "1"."""
    if follow_up is not None:
        return {horizon: follow_up.name(horizon) for horizon in targets}
    look_distinct = len(set(map(str, targets))) == len(targets)
    spell = str if look_distinct else repr
    return {target: spell(target) for target in targets}


@cached(lambda source: len(source.outline.scores))
def class_auc_cells(source: Source, classifier: str, /) -> dict[Hashable, Cell]:
    """Return each target's AUC with its interval, without keeping the classes' sorted scores."""
    areas = class_areas(source, classifier)
    cells = {}
    for target, interval in class_intervals(source, classifier).items():
        lacks = None if target in areas else Case(source, classifier, target).lacks
        cells[target] = auc_cell(areas.get(target, math.nan), interval, lacks)
    return cells


class ClassSet(SeriesSet):
    """A series for each target of one classifier, on the rows of one cohort.

    Attributes
    ----------
    is_crowd : bool
        Whether there are too many to give each a colour.
    is_banded : bool
        Whether there are too many to draw each one. A band then stands for most of them, and no
        gesture reads those classes' rows.
    worst : tuple of Series
        In a crowd, the few of lowest AUC, from the lowest up. Otherwise there are none.
    """

    def __init__(
        self,
        source: Source,
        cohort: Hashable,
        classifier: str,
        targets: Sequence[Hashable],
        averaging: Averaging,
    ) -> None:
        self.source = source
        self.classifier = classifier
        self.is_crowd = len(targets) > MOST_IN_COLOR
        self.is_banded = len(targets) > CLASSES_AT_ONCE
        places = {target: place for place, target in enumerate(targets)}
        worst: list[Hashable] = []
        if self.is_crowd:
            areas = class_areas(source, classifier)
            worst = sorted(areas, key=areas.__getitem__)[:_WORST_FEW]
            places = dict.fromkeys(targets, 0)
            places |= {target: rank for rank, target in enumerate(worst, start=1)}

        name_of = target_names(targets, source.outline.follow_up)
        names = tuple(name_of.values())
        self._by_target = {}
        for target, name in name_of.items():
            case = Case(source, classifier, target)
            takes_turns = self.is_banded and target not in worst
            self._by_target[target] = Series(
                name, places[target], case, averaging, cohort, "target", names, takes_turns
            )
        self.worst = tuple(map(self.of_target, worst))
        super().__init__(self._by_target.values(), averaging)

    def of_target(self, target: Hashable) -> Series:
        """Return the series of one class."""
        return self._by_target[target]

    @cached_property
    def always_drawn(self) -> tuple[Series, ...]:
        return self.worst if self.is_banded else self.drawable

    @cached_property
    def extremes(self) -> tuple[Series, ...]:
        if not self.is_banded or not self.worst:
            return self.always_drawn
        areas = class_areas(self.source, self.classifier)
        return *self.worst, self.of_target(max(areas, key=areas.__getitem__))

    def drawn_with(self, target: Hashable) -> tuple[Series, ...]:
        """Return the series that have a line of their own while `target` is picked."""
        picked = self.of_target(target)
        if picked in self.always_drawn or picked.case.lacks:
            return self.always_drawn
        return *self.always_drawn, picked
