"""The overlays that show curves and their uncertainty, in any space."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.scene import Scene, Series
from rocwidgets.core.curves.path import Path
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.core.uncertainty.rates import Band
from rocwidgets.inference.intervals import reliable_rates
from rocwidgets.inference.sampling import FEW_UNITS, real_rows
from rocwidgets.plots.captions import why_no_curve
from rocwidgets.plots.geometry import HANDLE_SPACING, drawn, evenly_along, nearest
from rocwidgets.plots.layers import Area, Handles, Line, Plot, broken_line
from rocwidgets.plots.scope import partial_area_words
from rocwidgets.plots.spaces import Space, in_sight
from rocwidgets.plots.style import COLORS, color_of, dash_of
from rocwidgets.support.arrays import Floats, Ints
from rocwidgets.support.caching import cached, cached_property
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import shortened, some

# More lines than there are colours.
CROWD = len(COLORS)
_BARS = 9
_CAP = 0.008


@dataclass(frozen=True, eq=False)
class Drawing:
    """A line in one space, with handles along it and the piece of the line that each is on."""

    x: Floats
    y: Floats
    space: Space

    @classmethod
    def of(cls, paths: list[Path], space: Space) -> Drawing:
        return cls(*drawn(paths, space), space)

    @cached_property
    def _stops(self) -> tuple[Floats, Floats, Ints]:
        return evenly_along(*self.space.shares(self.x, self.y), HANDLE_SPACING)

    @cached_property
    def handles(self) -> Handles:
        return Handles(*self.space.from_unit(*self._stops[:2]))

    @property
    def pieces(self) -> Ints:
        return self._stops[2]

    @cached_property
    def seen(self) -> bool:
        """Whether any of it lies within the axes, be it only between two vertices."""
        return bool(in_sight(*self.space.shares(self.x, self.y)).any() or len(self.pieces))


@cached(4)
def drawing(series: Series, space: Space, /) -> Drawing:
    """A series' curve, or its folds' curves."""
    space = space.of(series)
    if series.averaging.is_mean:
        return Drawing.of([mean_path(series, space)], space)
    return Drawing.of([track.trace(space.grid) for track in series.tracks.values()], space)


@cached(2)
def mean_path(series: Series, space: Space, /) -> Path:
    """A series' average, which costs a look at every fold."""
    return series.tracks[None].trace(space.grid)


@cached(4)
def _draw_all(scene: Scene, space: Space, /) -> None:
    scene.each(lambda series: drawing(series, space))


def curves(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The selected classifiers' curves."""
    _draw_all(analysis.scene, space)
    shown = analysis.shown()
    for series in shown:
        line, pieces = drawing(series, space), len(series.tracks)
        width, opacity = (2.4, 1.0) if pieces == 1 else (1.3, 0.75 if pieces <= 20 else 0.4)
        if series.among_cohorts and pieces == 1:
            width, opacity = _emphasis(series, series is analysis.active_series, len(shown))
        plot.legend[series] = Line(
            line.x, line.y, color_of(series), width, dash_of(series), opacity
        )
        plot.add(f"curve/{series.name}", plot.legend[series])
    if analysis.cohorts and analysis.selected and len(analysis.results.classifiers) > 1:
        plot.subtitle = shortened(
            analysis.active if analysis.across_cohorts else cohort_name(analysis.cohort)
        )
    if not shown:
        plot.say(why_no_curve(analysis) or "No cohort has both classes.")
    elif not any(drawing(series, space).seen for series in shown):
        if all(series.curve.auc == 1 for series in shown):
            plot.say("The classes are perfectly separated:", "a rate of 0% lies off these axes.")
        else:
            plot.say("No part of the curves", "lies within these axes.")
    elif unseen := [series for series in shown if not drawing(series, space).seen]:
        why = "perfect, so " * all(series.curve.auc == 1 for series in unseen)
        plot.key.append((None, f"{some([shortened(it.name) for it in unseen])}: {why}off the axes"))


def is_rough(series: Series) -> bool:
    """Whether its curve rests on too few rows of a class to be taken at its word."""
    return 0 < min(real_rows(series.case.source, series.case.target)) < FEW_UNITS


def _emphasis(series: Series, on_show: bool, among: int) -> tuple[float, float]:
    """The width and opacity of a cohort's line: a few rows, or one line in a crowd, stay faint."""
    if on_show:
        return 3.0, 1.0
    return (1.2, 0.45) if is_rough(series) or among > CROWD else (2.0, 1.0)


@cached(4)
def _reference(space: Space, corners: tuple[tuple[float, float], ...], /) -> Drawing:
    """The straight ROC segments through these (FPR, TPR) corners."""
    return Drawing.of([Path(*np.array(corners, dtype=np.float64).T)], space)


def chance(plot: Plot, analysis: Analysis, space: Space) -> None:
    """What guessing achieves."""
    if analysis.show_chance:
        line = _reference(space, ((0, 0), (1, 1)))
        meaning = "random guess" if line.seen else None
        plot.add("chance", Line(line.x, line.y, "muted", 1.2, "dashed"), meaning)


def theory(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The true curve under a simulated sample's."""
    if (path := analysis.true_path) is not None:
        plot.add("theory", _theory(path, space), "theory")


@cached(3)
def _theory(path: Path, space: Space, /) -> Line:
    return Line(*space.place(path.fpr, path.tpr), COLORS[2], 6, opacity=0.55)


def perfect(plot: Plot, analysis: Analysis, space: Space) -> None:
    """What a classifier that separates the classes achieves."""
    if analysis.show_perfect:
        line = _reference(space, ((0, 0), (0, 1), (1, 1)))
        plot.add("perfect", Line(line.x, line.y, "ink", 1.8, "dotted"), "perfect")


def areas(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The area under each ROC curve."""
    for series in analysis.shown() if analysis.show_area else ():
        plot.add(f"area/{series.name}", _area(series, space))


@cached(1)
def _area(series: Series, space: Space, /) -> Area:
    line = drawing(series, space)
    (right,), (floor,) = space.place([1], [0])
    ends = np.flatnonzero(np.isnan(line.y))
    pieces = zip(np.split(line.x, ends), np.split(line.y, ends), strict=True)
    closed = [(np.append(x[y == y], right), np.append(y[y == y], floor)) for x, y in pieces]
    return Area(*broken_line(*closed), color_of(series), 0.14)


def partial_range(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The rates over which the partial AUC is taken."""
    if not (ends := analysis.partial_fpr or analysis.partial_tpr):
        return
    along, across = np.repeat(ends, 2), [0, 1, 1, 0]
    corners = (along, across) if analysis.partial_fpr else (across, along)
    meaning = partial_area_words(analysis.partial_area)
    plot.add("partial", Area(*space.place(*corners), "#DB9600", 0.16), meaning)


def few_errors(plot: Plot, analysis: Analysis, space: Space) -> None:
    """Where a rate rests on so few errors that it may be off by a third or more."""
    if analysis.show_few_errors and analysis.shown() and not analysis.across_cohorts:
        plot.add("few errors", _few_errors(analysis.scene_of(MERGE), space), "under 30 errors")


@cached(2)
def _few_errors(scene: Scene, space: Space, /) -> Area:
    each = (reliable_rates(it.case.source, it.case.target) for it in scene.drawable)
    fpr, fnr = np.max(list(each), axis=0)
    corners = [0, 0, 1, 1, fpr, fpr], [0, 1, 1, 1 - fnr, 1 - fnr, 0]
    return Area(*space.place(*corners), "muted", 0.09)


def error_bars(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The spread of the folds around an average."""
    scene, kind = analysis.scene, analysis.error_bars
    if not scene.averaging.is_mean or not kind or not analysis.shown():
        return
    if min(len(case.folds.curves) for case in analysis.cases) < 2:
        plot.key.append((None, "no bars: only one fold has a curve"))
        return
    for series in analysis.shown():
        plot.add(f"bars/{series.name}", _bars(series, space, kind, len(scene.series)))
    meaning = (
        "bars: one SD over folds" if kind == "sd" else "bars: corrected 95% interval of the mean"
    )
    plot.key.append((None, meaning))


@cached(2)
def _bars(series: Series, space: Space, kind: str, among: int, /) -> Line:
    folds, path = series.case.folds, mean_path(series, space)
    reach = 1.0 if kind == "sd" else folds.interval_in_sds()
    # Classifiers' bars are staggered, so that they do not hide each other.
    shares = (np.arange(_BARS) + (series.place + 1) / (among + 1)) / _BARS
    if path.thresholds is None:
        mean = folds.vertical(space.grid.fpr[(shares * space.cells).astype(int)])
        pieces = _capped(space, mean.fpr, mean.tpr, 0, reach * mean.tpr_sd)
    else:
        handles = drawing(series, space).handles
        places = np.column_stack(space.shares(handles.x, handles.y))
        places = places[(shares * len(places)).astype(int)] if len(places) else places
        vertices = space.to_unit(path.fpr, path.tpr)
        at = folds.by_threshold(path.thresholds[sorted({nearest(*vertices, p)[0] for p in places})])
        pieces = _capped(space, at.fpr, at.tpr, 0, reach * at.tpr_sd)
        pieces += _capped(space, at.fpr, at.tpr, reach * at.fpr_sd, 0)
    return Line(*space.from_unit(*broken_line(*pieces)), color_of(series), 1.1, opacity=0.8)


def _capped(
    space: Space, fpr: Floats, tpr: Floats, fpr_reach: Floats | int, tpr_reach: Floats | int
) -> list[tuple[list[float], list[float]]]:
    """Bars in one direction, each with a cap at both ends, as shares of the axes."""
    ends = [
        space.to_unit((fpr + sign * fpr_reach).clip(0, 1), (tpr + sign * tpr_reach).clip(0, 1))
        for sign in (-1, 1)
    ]
    across, up = (_CAP, 0) if isinstance(fpr_reach, int) else (0, _CAP)
    pieces = []
    for u0, v0, u1, v1 in zip(*ends[0], *ends[1], strict=True):
        if (u0, v0) != (u1, v1):
            pieces.append(([u0, u1], [v0, v1]))
            pieces += [
                ([u - across, u + across], [v - up, v + up]) for u, v in ((u0, v0), (u1, v1))
            ]
    return pieces


def bands(plot: Plot, analysis: Analysis, space: Space) -> None:
    """Pointwise confidence bands around the curves of the merged rows."""
    if not analysis.show_band or not analysis.selected:
        return
    if not analysis.scene.averaging.merged:
        plot.key.append((None, "bands need merged folds"))
        return
    try:
        found = jobs.BANDS.answer(analysis)
    except NoInterval as reason:
        plot.key.append((None, f"no band: {reason}"))
        return
    if not isinstance(found, Pending):
        for series in analysis.shown():
            outline = _band_outline(found[series.case], space)
            plot.add(f"band/{series.name}", Area(*outline, color_of(series)))
    waiting = f": {found}" if isinstance(found, Pending) else ""
    plot.key.append((Area([], [], "muted", 0.25), f"pointwise 95% band{waiting}"))


@cached(2)
def _band_outline(band: Band, space: Space, /) -> tuple[Floats, Floats]:
    edges = [Path(band.fpr, np.maximum.accumulate(tpr)) for tpr in (band.low, band.high)]
    (low_x, low_y), (high_x, high_y) = (drawn([edge], space) for edge in edges)
    return np.concatenate([low_x, high_x[::-1]]), np.concatenate([low_y, high_y[::-1]])
