"""What is drawn and listed. Both classes are immutable, so whatever follows is cached on them."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from rocwidgets.analysis.averaging import Averaging
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.path import SMALL, Traceable
from rocwidgets.core.rules.mixing import JointHull
from rocwidgets.inference.case import Case
from rocwidgets.inference.intervals import auc_interval_or_reason
from rocwidgets.support.caching import cached, cached_property
from rocwidgets.support.parallel import map_on_cores

Outcome = TypeVar("Outcome")


@dataclass(frozen=True, eq=False)
class Series:
    """One line of the table and its curve. `place` in the table gives it its colour."""

    name: str
    place: int
    case: Case
    averaging: Averaging
    cohort: Hashable = None
    # Whether it stands for its cohort rather than for its classifier.
    among_cohorts: bool = False

    @cached_property
    def curve(self) -> RankedCurve:
        """The curve of the merged rows, on which thresholds are chosen and counted."""
        return self.case.curve

    @cached_property
    def tracks(self) -> Mapping[Hashable, Traceable]:
        """What is drawn: a curve for each fold, or one curve under None."""
        return self.averaging.tracks(self.case)


@dataclass(frozen=True, eq=False)
class Scene:
    """Every series that can be shown for one target and one way to treat folds, by name."""

    series: Mapping[str, Series]
    averaging: Averaging

    @cached_property
    def drawable(self) -> tuple[Series, ...]:
        """Those that have positives and negatives, and so a curve."""
        every = self.series.values()
        # Asking sorts the rows, if nothing has yet.
        lacks = map_on_cores(lambda series: series.case.lacks, every, self._rows)
        return tuple(series for series, lack in zip(every, lacks, strict=True) if not lack)

    @cached(6)
    def hull(self, shown: tuple[Series, ...], /) -> JointHull:
        """The convex hull over what is drawn for these series."""
        return JointHull.over(
            {(it.name, fold): track.convex for it in shown for fold, track in it.tracks.items()}
        )

    def each(self, work: Callable[[Series], Outcome]) -> list[Outcome]:
        """Do new `work` for each series, on all cores if the data is large."""
        return map_on_cores(work, self.drawable, self._rows)

    @property
    def _rows(self) -> int:
        sources = {series.case.source for series in self.series.values()}
        return sum(source.outline.size for source in sources)

    @cached(1)
    def prepare(self) -> None:
        """Sort and summarise all series side by side, so that no later gesture has to."""

        def summarise(series: Series) -> object:
            if self.averaging.merged:
                return series.curve.eer, auc_interval_or_reason(series.case), series.curve.hull
            return series.curve.hull, series.case.folds.auc, series.case.folds.eer

        if self._rows > SMALL:  # Whatever is asked of fewer is answered at once.
            self.each(summarise)
