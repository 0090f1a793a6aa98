"""Cases as they are drawn and listed. Series outlive most changes, so drawings are cached here."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

from rocwidgets.analysis.averaging import Averaging
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.path import SMALL, Traceable
from rocwidgets.core.rules.mixing import JointHull
from rocwidgets.inference.case import Case
from rocwidgets.inference.intervals import auc_interval_or_reason
from rocwidgets.inference.sampling import real_rows
from rocwidgets.support.caching import cached, cached_property
from rocwidgets.support.parallel import map_on_cores
from rocwidgets.text.short_names import short_name

Output = TypeVar("Output")

# What differs between the series of one set.
StandsFor = Literal["classifier", "cohort", "target"]

_HULLS_KEPT = 6


@dataclass(frozen=True, eq=False)
class Series:
    """One row of the table and its curve, which stand for a classifier, a cohort or a target.

    Attributes
    ----------
    name : str
        What the table and the legend call it.
    place : int
        What gives it its colour, which is its position in the data's order, from 0. In a crowd
        of classes it is the rank among the worst few, from 1, and 0 for all the others.
    case : Case
        Its rows, classifier and target.
    averaging : Averaging
        How its folds are drawn.
    cohort : Hashable
        The cohort of its rows. Results without cohorts are the one cohort None.
    stands_for : {"classifier", "cohort", "target"}
        What sets it apart from the other series of its set.
    names_in_set : tuple of str
        The names of all the series of its set.
    takes_turns : bool
        Whether it is one of many classes, of which only the target is drawn.
    """

    name: str
    place: int
    case: Case
    averaging: Averaging
    cohort: Hashable
    stands_for: StandsFor
    names_in_set: tuple[str, ...]
    takes_turns: bool = False

    def layer_name(self, kind: str) -> str:
        """Return the name of its "curve" or its "handles" in a plot.

        Series that take turns share their layers, as a new one makes bqplot rebuild the others.
        """
        return f"{kind} of the target" if self.takes_turns else f"{kind}/{self.name}"

    def short_name(self, most: int = 24) -> str:
        """Return its name in at most `most` characters, unlike any other of its set."""
        return short_name(self.name, self.names_in_set, most)

    @property
    def key(self) -> Hashable:
        """The classifier, cohort or target that it stands for, as the data spells it."""
        if self.stands_for == "classifier":
            return self.case.classifier
        return self.cohort if self.stands_for == "cohort" else self.case.target

    @property
    def activating_traits(self) -> dict[str, Hashable]:
        """The traits to set so that this series is the one whose threshold is on show."""
        trait = "active" if self.stands_for == "classifier" else self.stands_for
        return {trait: self.key}

    @property
    def among_cohorts(self) -> bool:
        """Whether it stands for a cohort."""
        return self.stands_for == "cohort"

    @property
    def among_classifiers(self) -> bool:
        """Whether it stands for a classifier, and so has the positives of the others in its set."""
        return self.stands_for == "classifier"

    @cached_property
    def curve(self) -> RankedCurve:
        """The curve of the merged rows, on which thresholds are chosen and counted."""
        return self.case.curve

    @cached_property
    def real_rows(self) -> list[int]:
        """The actual numbers of positives and of negatives, whatever they weigh."""
        return real_rows(self.case.source, self.case.target)

    @cached_property
    def tracks(self) -> Mapping[Hashable, Traceable]:
        """The curves that are drawn, by fold. A single curve is under None."""
        return self.averaging.tracks(self.case)


class SeriesSet(Mapping[str, Series]):
    """All the series of one table by name, whether or not their classifier is selected."""

    def __init__(self, members: Iterable[Series], averaging: Averaging) -> None:
        self._by_name = {series.name: series for series in members}
        self.averaging = averaging

    def __getitem__(self, name: str) -> Series:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    @cached_property
    def drawable(self) -> tuple[Series, ...]:
        """The series that have positives and negatives, and so a curve."""
        members = self._by_name.values()
        # Asking sorts the rows, if nothing has yet.
        lacks = map_on_cores(lambda series: series.case.lacks, members, self._row_count)
        return tuple(series for series, lack in zip(members, lacks, strict=True) if not lack)

    @cached_property
    def always_drawn(self) -> tuple[Series, ...]:
        """The series that have a line of their own whenever their classifier is selected."""
        return self.drawable

    @cached_property
    def extremes(self) -> tuple[Series, ...]:
        """Series among which are the best and the worst, so that axes for them suit all."""
        return self.drawable

    @cached(_HULLS_KEPT)
    def hull(self, shown: tuple[Series, ...], /) -> JointHull:
        """Return the convex hull over all that is drawn for the series in `shown`."""
        convex_curves = {
            (series.name, fold): track.convex
            for series in shown
            for fold, track in series.tracks.items()
        }
        return JointHull.over(convex_curves)

    def each(self, work: Callable[[Series], Output]) -> list[Output]:
        """Return `work` done for each of `always_drawn`, on all cores if the data is large."""
        return map_on_cores(work, self.always_drawn, self._row_count)

    @cached(1)
    def prepare(self) -> None:
        """Sort and summarise all series side by side, so that no later gesture has to."""
        if self._row_count > SMALL:  # Whatever is asked of fewer rows is answered at once.
            self.each(_summarise)

    @cached_property
    def _row_count(self) -> int:
        sources = {series.case.source for series in self._by_name.values()}
        return sum(source.outline.size for source in sources)


def _summarise(series: Series) -> tuple[object, ...]:
    """Return what the first screen shows of `series`, which leaves it in the caches."""
    if series.averaging.merged:
        return series.curve.eer, auc_interval_or_reason(series.case), series.curve.hull
    return series.curve.hull, series.case.folds.auc, series.case.folds.eer
