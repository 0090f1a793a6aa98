"""The overlays that a curve is read against: a smooth fit, a grey zone and others' points."""

from contextlib import suppress
from typing import Any

import numpy as np

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.marked_points import place_of
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.settings import Snapshot
from rocwidgets.core.curves.binormal_fit import BinormalFit, fit_binormal
from rocwidgets.core.curves.path import Path
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.zones import Zones
from rocwidgets.plots.captions import why_no_curve
from rocwidgets.plots.decisions import crowding_of
from rocwidgets.plots.geometry import drawn
from rocwidgets.plots.labels import Box, beside, boxes
from rocwidgets.plots.layers import Area, Line, Plot, Points, Text, rectangle
from rocwidgets.plots.spaces import Space, in_sight
from rocwidgets.plots.style import color_of
from rocwidgets.sources.progress import Progress
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import area_text, percent, shortened


def _fits(at: Snapshot, progress: Progress) -> dict[Case, BinormalFit]:
    fits = {}
    for case, _ in jobs.in_steps(at.cases, progress):
        with suppress(ValueError):
            fits[case] = fit_binormal(case.curve)
    return fits


BINORMAL_FITS = jobs.Job(("cases",), _fits, lambda it: len(it.cases) if it.show_binormal else None)


def binormal(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The smooth curve that is fitted to each one of the merged rows."""
    if not analysis.show_binormal or not analysis.shown():
        return
    if isinstance(fits := BINORMAL_FITS.answer(analysis), Pending):
        plot.key.append((None, f"binormal fit: {fits}"))
        return
    shown = analysis.shown()
    for series in shown:
        if series.case in fits:
            line = Line(*_smooth(fits[series.case], space), color_of(series), 5, opacity=0.35)
            plot.add(f"binormal/{series.name}", line)
    if fits:
        merged = "" if analysis.scene.averaging.merged else " of merged rows"
        area = f", AUC {area_text(fits[shown[0].case].auc)}" if len(shown) == 1 else ""
        plot.key.append((Line([], [], "muted", 5, opacity=0.5), f"binormal fit{merged}{area}"))
    if unfitted := [series.name for series in shown if series.case not in fits]:
        whose = f"{len(unfitted)} curves" if len(unfitted) > 1 else shortened(unfitted[0], 16)
        plot.key.append((None, f"too little overlap to fit {whose}"))


@cached(2)
def _smooth(fit: BinormalFit, space: Space, /) -> tuple[Floats, Floats]:
    # The fit with its axes swapped finds the FPRs at which it is steep.
    steep = BinormalFit(-fit.a / fit.b, 1 / fit.b).tpr_at(space.grid.tpr.clip(0, 1))
    fpr = np.unique(np.concatenate([[0, 1], space.grid.fpr.clip(0, 1), steep]))
    return drawn([Path(fpr, fit.tpr_at(fpr))], space)


def shade_undecided(plot: Plot, zones: Zones, x: Any, y: Any) -> None:
    """The grey zone, as the box with these sides."""
    if zones.one_cut_off:
        plot.key.append((None, "no grey zone"))
        return
    corners = rectangle(x[0], x[1], y[0], y[1])
    plot.add("zone", Area(*corners, "muted", 0.25), f"undecided {percent(zones.undecided)}")
    # A stretch of the curve that is level or upright has a box with no inside.
    across, up = (np.append(it, it[0]) for it in corners)
    plot.add("zone edge", Line(across, up, "muted", 1))


def grey_zone(plot: Plot, analysis: Analysis, space: Space) -> None:
    """The stretch of the active curve between ruling in and ruling out."""
    if analysis.show_zones and not why_no_curve(analysis) and (zones := analysis.zones):
        ends = zones.rule_in, zones.rule_out
        shade_undecided(plot, zones, *space.place([it.fpr for it in ends], [it.tpr for it in ends]))


def marked_points(plot: Plot, analysis: Analysis, space: Space) -> None:
    """Points from elsewhere, by name."""
    if not analysis.marked_points or not analysis.shown():
        return
    names = np.array([shortened(name, 20) for name in analysis.marked_points], dtype=object)
    u, v = space.to_unit(*np.transpose([*map(place_of, analysis.marked_points.values())]))
    seen = in_sight(u, v)
    colors, curves = (
        ("ink",) * int(seen.sum()),
        crowding_of(analysis.scene, analysis.shown(), space),
    )
    leaders, labels = beside(
        space, u[seen], v[seen], [*names[seen]], colors, curves, _taken(plot, space)
    )
    marks = Points(*space.from_unit(u[seen], v[seen]), colors, "triangle-up", 11)
    plot.layers |= {"marked leaders": leaders, "marked": marks, "marked labels": labels}
    if missed := [*names[~seen]]:
        whose = missed[0] if len(missed) == 1 else f"{len(missed)} marked points"
        plot.key.append((None, f"off the axes: {whose}"))


def _taken(plot: Plot, space: Space) -> list[Box]:
    """The room that marks and labels have already."""
    layers = (it for it in plot.layers.values() if isinstance(it, Points | Text))
    each = (boxes(*space.shares(it.x, it.y), getattr(it, "text", ())) for it in layers)
    return [box for some in each for box in some]
