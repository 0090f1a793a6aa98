"""The overlays that show curves and their uncertainty, in any space."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from rocwidgets.analysis import Scene, jobs
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.class_jobs import draws_averages
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.series import Series, SeriesSet
from rocwidgets.core.curves.path import Path
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.core.uncertainty.rates import Band
from rocwidgets.inference.intervals import reliable_rates
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.sampling import FEW_UNITS
from rocwidgets.plots.captions import key_name, series_noun, why_no_curve
from rocwidgets.plots.geometry import HANDLE_SPACING, PlacesOnLine, drawn, evenly_along, nearest
from rocwidgets.plots.labels import crowding
from rocwidgets.plots.layers import Area, Handles, Line, Plot, broken_line
from rocwidgets.plots.scope import partial_area_words
from rocwidgets.plots.spaces import PRSpace, Space, in_sight
from rocwidgets.plots.style import (
    COLORS,
    CROWD,
    color_of,
    dash_of,
    faded_in_crowd,
    is_crowd,
    is_faint,
)
from rocwidgets.support.arrays import Floats, Ints
from rocwidgets.support.caching import cached, cached_property
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import plural_of, some

# The curves of more folds than this are drawn fainter.
_MANY_FOLDS = 20
_BARS_PER_CURVE = 9
# A longer name stands only in the scope, where it has room.
_LONGEST_SUBTITLE = 24
# Half the length of an error bar's cap, as a share of the axis.
_HALF_CAP = 0.008


@dataclass(frozen=True, eq=False)
class Drawing:
    """A line in one space, with handles along it."""

    x: Floats
    y: Floats
    space: Space

    @classmethod
    def of(cls, paths: list[Path], space: Space) -> Drawing:
        """Return the drawing of `paths`, each of which becomes one piece of the line."""
        return cls(*drawn(paths, space), space)

    @cached_property
    def _places(self) -> PlacesOnLine:
        return evenly_along(*self.space.shares(self.x, self.y), HANDLE_SPACING)

    @cached_property
    def handles(self) -> Handles:
        """Handles along the visible part of the line."""
        return Handles(*self.space.from_unit(self._places.u, self._places.v))

    @property
    def pieces(self) -> Ints:
        """For each handle, the index of the piece that it is on."""
        return self._places.pieces

    @cached_property
    def visible(self) -> bool:
        """Whether any of the line lies within the axes, be it only between two vertices."""
        return bool(in_sight(*self.space.shares(self.x, self.y)).any() or len(self.pieces))


def drawing(series: Series, space: Space) -> Drawing:
    """Return the drawing of a series' curve, or of its folds' curves."""
    return _drawing(series, space.of(series))


@cached(4)
def _drawing(series: Series, space: Space, /) -> Drawing:
    if series.averaging.is_mean:
        return Drawing.of([mean_path(series, space)], space)
    return Drawing.of([track.trace(space.grid) for track in series.tracks.values()], space)


@cached(2)
def mean_path(series: Series, space: Space, /) -> Path:
    """Return a series' average curve, which costs a look at every fold."""
    return series.tracks[None].trace(space.grid)


@cached(6)
def crowding_of(all_series: SeriesSet, shown: tuple[Series, ...], space: Space, /) -> Floats:
    """Return the `crowding` of the curves that are `shown`. It is cached on `all_series`."""
    all_handles = [drawing(series, space).handles for series in shown]
    x = np.concatenate([handles.x for handles in all_handles])
    y = np.concatenate([handles.y for handles in all_handles])
    return crowding(*space.shares(x, y))


@cached(4)
def _draw_in_parallel(all_series: SeriesSet, space: Space, /) -> None:
    """Fill the cache of `drawing`, also for series that are not selected yet."""
    all_series.each(lambda series: drawing(series, space))


def curves(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the curve of each series that is shown."""
    _draw_in_parallel(scene.series, space)
    for series in scene.shown:
        line = drawing(series, space)
        width, opacity = _width_and_opacity(scene, series)
        curve = Line(line.x, line.y, color_of(series), width, dash_of(series), opacity)
        plot.add_curve(series, faded_in_crowd(scene, series, curve))
    if is_crowd(scene):
        _lift_active_curve(plot, scene)
    _name_strong_classes(plot, scene)
    shared = _shared_words(scene)
    plot.subtitle = shared if len(shared) <= _LONGEST_SUBTITLE else ""
    _explain_missing_curves(plot, scene, space)


def _name_strong_classes(plot: Plot, scene: Scene) -> None:
    """Name in the key the target and the worst of a crowd, as their rows may be out of sight."""
    if scene.classes is None or len(scene.classes) <= CROWD:
        return
    strong = dict.fromkeys([scene.active_series, *scene.classes.worst])
    for series in reversed(strong):  # The key reads from the last entry to the first.
        if line := plot.legend.get(series):
            hint = "The target class" if series is scene.active_series else "Among the lowest AUCs"
            plot.explain(line, key_name(series), f"{hint}: {series.name}", glossary=True)


def _shared_words(scene: Scene) -> str:
    """Return the classifier or cohort that all curves are of, where there are others."""
    if not scene.selected or len(scene.results.classifiers) < 2:
        return ""
    if not scene.across_classifiers:
        return scene.classifier
    return cohort_name(scene.cohort) if scene.cohorts else ""


def _lift_active_curve(plot: Plot, scene: Scene) -> None:
    """Draw the active curve again above the crowd, with a rim that parts it from the others.

    Moving its own layer to the top would reorder the marks when a drag picks another curve.
    """
    line = plot.legend.get(scene.active_series)
    if isinstance(line, Line):
        rim = Line(line.x, line.y, "paper", line.width + 3, opacity=0.85)
        plot.add("active rim", rim)
        plot.add("active curve", replace(line, opacity=1))
    if any(is_faint(scene, series) for series in scene.shown):
        noun = series_noun(scene)
        hint = f"Click a faint curve, or its row in the table, to draw that {noun} strong"
        sample = Line([], [], COLORS[0] if scene.across_classes else "muted", 1, opacity=0.6)
        # A saved figure's legend lists every cohort, but of the classes only the strong ones.
        plot.explain(sample, f"other {plural_of(noun)}", hint, glossary=scene.across_cohorts)


def _width_and_opacity(scene: Scene, series: Series) -> tuple[float, float]:
    """Return how a line is drawn. Folds and small cohorts stay faint."""
    if len(series.tracks) > _MANY_FOLDS:
        return 1.3, 0.4
    if len(series.tracks) != 1:
        return 1.3, 0.75
    if series.among_classifiers:
        return 2.4, 1.0
    # Without its dot, nothing would say why one class is drawn wider.
    if series is scene.active_series and (series.among_cohorts or scene.show_operating_point):
        return 3.0, 1.0
    if is_rough(series) and series.among_cohorts:
        return 1.2, 0.45
    # Classes leave room for their averages, which are drawn over them.
    return (1.6 if draws_averages(scene) else 2.0), 1.0


def is_rough(series: Series) -> bool:
    """Return whether a series' curve rests on too few rows of a class to be trusted."""
    return 0 < min(series.real_rows) < FEW_UNITS


def _explain_missing_curves(plot: Plot, scene: Scene, space: Space) -> None:
    if not scene.shown:
        plot.say(why_no_curve(scene) or "No cohort has both classes.")
        return
    missing = [series for series in scene.shown if not drawing(series, space).visible]
    if not missing:
        return
    all_perfect = all(series.curve.auc == 1 for series in missing)
    if len(missing) < len(scene.shown):
        names = some([key_name(series) for series in missing])
        reason = "perfect, so off the axes" if all_perfect else "off the axes"
        plot.note(f"{names}: {reason}", "No part of such a curve lies within these axes")
    elif all_perfect:
        plot.say("The classes are perfectly separated:", "a rate of 0% lies off these axes.")
    else:
        plot.say("No part of the curves", "lies within these axes.")


@cached(4)
def _through(space: Space, corners: tuple[tuple[float, float], ...], /) -> Drawing:
    """Return the drawing of the straight ROC segments through these (FPR, TPR) corners."""
    fpr, tpr = np.array(corners, dtype=np.float64).T
    return Drawing.of([Path(fpr, tpr)], space)


def chance(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the line of a classifier that guesses."""
    # Its precision is one class's prevalence, so it goes with that class's dot.
    of_one_class = scene.across_classes and isinstance(space, PRSpace)
    if scene.show_chance and (scene.show_operating_point or not of_one_class):
        line = _through(space, ((0, 0), (1, 1)))
        meaning = "random guess" if line.visible else None
        if meaning and of_one_class:
            meaning += f" for {key_name(scene.active_series)}"
        hint = "What flagging rows at random would give"
        layer = Line(line.x, line.y, "muted", 1.2, "dashed")
        plot.add("chance", layer, meaning, hint, glossary=not of_one_class)


def theory(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the true curve of a simulated sample."""
    if scene.true_path is not None:
        hint = "The curve of the distributions that the sample was drawn from"
        plot.add("theory", _theory_line(scene.true_path, space), "theory", hint)


@cached(3)
def _theory_line(path: Path, space: Space, /) -> Line:
    return Line(*space.place(path.fpr, path.tpr), COLORS[2], 6, opacity=0.55)


def perfect(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the curve of a classifier that separates the classes."""
    if scene.show_perfect:
        line = _through(space, ((0, 0), (0, 1), (1, 1)))
        hint = "The curve of scores that separate the classes completely"
        layer = Line(line.x, line.y, "ink", 1.8, "dotted")
        plot.add("perfect", layer, "perfect", hint, glossary=True)


def areas(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Shade the area under each ROC curve."""
    if scene.show_area and scene.shown:
        for series in scene.shown:
            plot.add(f"area/{series.name}", _area(series, space))
        auc = MEASURES["auc"]
        plot.explain(Area([], [], "muted", 0.14), auc.label, auc.help, glossary=True)


@cached(1)
def _area(series: Series, space: Space, /) -> Area:
    line = drawing(series, space)
    right, floor = space.place([1], [0])
    gaps = np.flatnonzero(np.isnan(line.y))
    polygons = []
    for x, y in zip(np.split(line.x, gaps), np.split(line.y, gaps), strict=True):
        on_line = ~np.isnan(y)
        polygons.append((np.append(x[on_line], right), np.append(y[on_line], floor)))
    return Area(*broken_line(*polygons), color_of(series), 0.14)


def partial_range(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Shade the rates over which the partial AUC is taken."""
    whole_axis = [0, 1, 1, 0]
    if scene.partial_fpr:
        corners = space.place(np.repeat(scene.partial_fpr, 2), whole_axis)
    elif scene.partial_tpr:
        corners = space.place(whole_axis, np.repeat(scene.partial_tpr, 2))
    else:
        return
    meaning = partial_area_words(scene.partial_area)
    plot.add("partial", Area(*corners, COLORS[4], 0.16), meaning, MEASURES["partial_auc"].help)


def few_errors(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Shade where a rate rests on so few errors that it may be off by a third or more."""
    if scene.show_few_errors and scene.shown and scene.across_classifiers:
        area = _few_errors_area(scene.merged_series, space)
        hint = "A rate that rests on so few errors may be off by a third or more"
        plot.add("few errors", area, "unreliable (fewer than 30 errors)", hint)


@cached(2)
def _few_errors_area(all_series: SeriesSet, space: Space, /) -> Area:
    cases = [series.case for series in all_series.drawable]
    fpr, fnr = np.max([reliable_rates(case.source, case.target) for case in cases], axis=0)
    corners = space.place([0, 0, 1, 1, fpr, fpr], [0, 1, 1, 1 - fnr, 1 - fnr, 0])
    return Area(*corners, "muted", 0.09)


def error_bars(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add bars that show the spread of the folds around an average."""
    kind = scene.error_bars
    if not scene.averaging.is_mean or not kind or not scene.shown:
        return
    if min(len(case.folds.curves) for case in scene.cases) < 2:
        plot.note("no bars: only one fold has a curve", "A spread needs two folds or more")
        return
    for series in scene.shown:
        plot.add(f"bars/{series.name}", _bars(series, space, kind, len(scene.series)))
    if kind == "sd":
        plot.note("bars: one SD over folds", "How much the folds' own curves vary")
    else:
        hint = "The interval is widened, as the folds' models share training rows"
        plot.note("bars: corrected 95% interval of the mean", hint)


@cached(2)
def _bars(series: Series, space: Space, kind: str, series_count: int, /) -> Line:
    folds = series.case.folds
    sds = 1.0 if kind == "sd" else folds.interval_in_sds()
    # Each series' bars are a little further along, so that they do not hide each other.
    stagger = (series.place + 1) / (series_count + 1)
    shares = (np.arange(_BARS_PER_CURVE) + stagger) / _BARS_PER_CURVE
    thresholds = mean_path(series, space).thresholds
    if thresholds is None:
        vertical = folds.vertical(space.grid.fpr[(shares * space.cells).astype(int)])
        pieces = _capped(space, vertical.fpr, vertical.tpr, sds * vertical.tpr_sd, upright=True)
    else:
        mean = folds.by_threshold(thresholds[_vertices_along(series, space, shares)])
        pieces = _capped(space, mean.fpr, mean.tpr, sds * mean.tpr_sd, upright=True)
        pieces += _capped(space, mean.fpr, mean.tpr, sds * mean.fpr_sd, upright=False)
    return Line(*space.from_unit(*broken_line(*pieces)), color_of(series), 1.1, opacity=0.8)


def _vertices_along(series: Series, space: Space, shares: Floats) -> list[int]:
    """Return the indices of the mean curve's vertices at these shares of its visible length."""
    handles = drawing(series, space).handles
    u, v = space.shares(handles.x, handles.y)
    if not len(u):
        return []
    path = mean_path(series, space)
    vertices = space.to_unit(path.fpr, path.tpr)
    indices = (shares * len(u)).astype(int)
    return sorted({nearest(*vertices, (u[index], v[index]))[0] for index in indices})


def _capped(
    space: Space, fpr: Floats, tpr: Floats, reach: Floats, *, upright: bool
) -> list[tuple[list[float], list[float]]]:
    """Return bars that `reach` both ways in TPR, or else in FPR, as shares of the axes."""
    fpr_reach, tpr_reach = (0, reach) if upright else (reach, 0)
    cap_u, cap_v = (_HALF_CAP, 0) if upright else (0, _HALF_CAP)
    starts = space.to_unit((fpr - fpr_reach).clip(0, 1), (tpr - tpr_reach).clip(0, 1))
    ends = space.to_unit((fpr + fpr_reach).clip(0, 1), (tpr + tpr_reach).clip(0, 1))
    pieces = []
    for u0, v0, u1, v1 in zip(*starts, *ends, strict=True):
        if (u0, v0) != (u1, v1):
            pieces.append(([u0, u1], [v0, v1]))
            pieces.append(([u0 - cap_u, u0 + cap_u], [v0 - cap_v, v0 + cap_v]))
            pieces.append(([u1 - cap_u, u1 + cap_u], [v1 - cap_v, v1 + cap_v]))
    return pieces


def bands(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add pointwise confidence bands around the curves of the merged rows."""
    if not scene.show_band or not scene.selected:
        return
    if not scene.averaging.merged:
        plot.note("bands need merged folds", f"Set Folds to {MERGE.label} to see the bands")
        return
    try:
        band_of_case = answers[jobs.BANDS]
    except NoInterval as reason:
        plot.note("no band", str(reason))
        return
    meaning = "pointwise 95% band"
    if isinstance(band_of_case, Pending):
        meaning += f": {band_of_case}"
    else:
        for series in scene.shown:
            outline = _band_outline(band_of_case[series.case], space)
            plot.add(f"band/{series.name}", Area(*outline, color_of(series)))
    hint = "The 95% confidence interval of the sensitivity at each false positive rate"
    plot.explain(Area([], [], color_of(scene.active_series)), meaning, hint)


@cached(2)
def _band_outline(band: Band, space: Space, /) -> tuple[Floats, Floats]:
    low_x, low_y = drawn([Path(band.fpr, np.maximum.accumulate(band.low))], space)
    high_x, high_y = drawn([Path(band.fpr, np.maximum.accumulate(band.high))], space)
    return np.concatenate([low_x, high_x[::-1]]), np.concatenate([low_y, high_y[::-1]])
