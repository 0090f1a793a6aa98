"""The overlays that a curve is read against: a smooth fit and a grey zone."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers, Job, in_steps
from rocwidgets.analysis.runner import Pending
from rocwidgets.core.curves.binormal_fit import BinormalFit, fit_binormal
from rocwidgets.core.curves.path import Path
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.zones import Zones
from rocwidgets.plots.captions import key_name, why_no_curve
from rocwidgets.plots.geometry import drawn
from rocwidgets.plots.layers import Area, Line, Plot, rectangle
from rocwidgets.plots.spaces import Space
from rocwidgets.plots.style import color_of
from rocwidgets.sources.progress import Progress
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import area_text, percent

_BINORMAL_HINT = "The smooth curve of two normal distributions that best fits the scores"


def _fits(cases: Sequence[Case], progress: Progress) -> dict[Case, BinormalFit]:
    """Return the binormal fit of each case whose classes overlap enough for one."""
    fits = {}
    for case, _ in in_steps(cases, progress):
        with suppress(ValueError):
            fits[case] = fit_binormal(case.curve)
    return fits


BINORMAL_FITS = Job(
    inputs=lambda scene: (scene.cases,),
    work=_fits,
    passes=lambda scene: len(scene.cases) if scene.show_binormal else None,
)


def binormal(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the smooth curve that is fitted to each series' merged rows."""
    if not scene.show_binormal or not scene.shown:
        return
    fits = answers[BINORMAL_FITS]
    if isinstance(fits, Pending):
        plot.note(f"binormal fit: {fits}", _BINORMAL_HINT)
        return
    for series in scene.shown:
        if series.case in fits:
            x, y = _smooth(fits[series.case], space)
            plot.add(f"binormal/{series.name}", Line(x, y, color_of(series), 5, opacity=0.35))
    if fits:
        meaning = "binormal fit"
        if not scene.averaging.merged:
            meaning += " of merged rows"
        if len(scene.shown) == 1:
            meaning += f", AUC {area_text(fits[scene.cases[0]].auc)}"
        plot.explain(Line([], [], "muted", 5, opacity=0.5), meaning, _BINORMAL_HINT)
    unfitted = [series for series in scene.shown if series.case not in fits]
    if unfitted:
        whose = f"{len(unfitted)} curves" if len(unfitted) > 1 else key_name(unfitted[0])
        hint = "A binormal fit needs positives and negatives whose scores overlap"
        plot.note(f"too little overlap to fit {whose}", hint)


@cached(2)
def _smooth(fit: BinormalFit, space: Space, /) -> tuple[Floats, Floats]:
    # The fit with its axes swapped finds the FPRs at which it is steep.
    steep = BinormalFit(-fit.a / fit.b, 1 / fit.b).tpr_at(space.grid.tpr.clip(0, 1))
    fpr = np.unique(np.concatenate([[0, 1], space.grid.fpr.clip(0, 1), steep]))
    return drawn([Path(fpr, fit.tpr_at(fpr))], space)


def shade_undecided(plot: Plot, zones: Zones, x: ArrayLike, y: ArrayLike) -> None:
    """Shade the grey zone, as the box between the two values of `x` and the two of `y`."""
    if zones.one_cut_off:
        plot.note("no grey zone", "One threshold both rules out and rules in")
        return
    xs, ys = rectangle(*np.ravel(x), *np.ravel(y))
    meaning = f"grey zone {percent(zones.undecided)}"
    hint = "The share of rows that are neither ruled out nor ruled in"
    plot.add("zone", Area(xs, ys, "muted", 0.25), meaning, hint)
    # A stretch of the curve that is level or upright has a box with no inside.
    plot.add("zone edge", Line([*xs, xs[0]], [*ys, ys[0]], "muted", 1))


def grey_zone(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Shade the stretch of the active curve between ruling in and ruling out."""
    if not scene.show_zones or why_no_curve(scene) or not scene.zones:
        return
    ends = scene.zones.rule_in, scene.zones.rule_out
    x, y = space.place([point.fpr for point in ends], [point.tpr for point in ends])
    shade_undecided(plot, scene.zones, x, y)
