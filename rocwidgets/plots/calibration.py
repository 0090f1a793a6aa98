"""The calibration plot: how often the target occurs among the rows that were given each risk."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.jobs import Job
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.scene import Series
from rocwidgets.analysis.settings import Snapshot
from rocwidgets.core.calibration.net_benefit import round_risk_above
from rocwidgets.core.calibration.reliability import (
    as_risks,
    as_thresholds,
    isotonic_line,
    risk_reached_by,
)
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.inference.probabilities.calibration import Calibration
from rocwidgets.inference.probabilities.calibration_errors import band_of
from rocwidgets.inference.probabilities.score_kinds import has_risks
from rocwidgets.plots import risks
from rocwidgets.plots.decisions import point_marker
from rocwidgets.plots.geometry import simplified
from rocwidgets.plots.layers import Area, Axis, Line, Plot, Points
from rocwidgets.plots.mouse import Place, describe_point, strips
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.spaces import rate_axis
from rocwidgets.plots.style import color_of, dash_of
from rocwidgets.sources.progress import Progress
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import percent, shortened

# The histograms' baseline and their tallest bar, as shares of the highest risk on the axes.
_BASELINE, _TALLEST = -0.115, 0.075
_BARS = 50
# Up to so many distinct probabilities are each marked: the line between them holds no rows.
_GRADES = 12


def _band_outline(at: Snapshot, _: Progress) -> tuple[Floats, Floats] | None:
    try:
        band = band_of(at.case, 0.95)
    except NoInterval:
        return None
    x, low, high = band.risks, band.low, band.high
    if len(x) == 1:
        x, low, high = x * [0.97, 1.03], low.repeat(2), high.repeat(2)
    return np.append(x, x[::-1]), np.append(low, high[::-1])


def _line_words(at: Snapshot, _: Progress) -> str:
    found = Calibration(at.case)
    words = [f"Brier {found.brier:#.3g}"]
    for name, value in (("intercept", found.intercept), ("slope", found.slope)):
        words += [] if math.isnan(value) else [f"{name} {value:z.2f}".replace("-", "−")]
    return ", ".join(words)


def _passes(analysis: Analysis) -> float | None:
    return 2 if has_risks(analysis.case, analysis.likelihood_ratios) else None


CHANCE_BAND = Job(("case",), _band_outline, _passes)
CALIBRATION_FIGURES = Job(("case",), _line_words, _passes)


@cached(1)
def _reach(curve: RankedCurve) -> float:
    """How far the axes must go to show nearly all rows, and what was observed among most."""
    shares = (curve.positives, 0.02), (curve.negatives, 0.001)
    highest = max(risk_reached_by(curve, ranking, share) for ranking, share in shares)
    # The last few rows often have a rate of 100%, which would squeeze a rare event into a corner.
    usual = risk_reached_by(curve, curve.positives, 0.25)
    return max(highest, float(np.interp(usual, *isotonic_line(curve))))


def _axes(drawn: Sequence[Series]) -> tuple[float, Axis, Axis]:
    top = round_risk_above(max((_reach(series.curve) for series in drawn), default=1))
    x = replace(rate_axis("Predicted probability", (0, top), True), short_label="Predicted")
    y = replace(rate_axis("Observed share of targets", (0, top), False), short_label="Observed")
    return top, x, replace(y, low=top * (_BASELINE - _TALLEST - 0.015))


def calibration_plot(analysis: Analysis) -> Plot:
    """Each classifier's isotonic curve, with the active one's band, histograms and threshold."""
    drawn = risks.with_risks(analysis)
    top, x, y = _axes(drawn)
    plot = Plot("Calibration", x, y, scope=scope_words(analysis))
    if not drawn:
        risks.say_why_empty(plot, analysis)
        return plot
    active = risks.active_among(analysis, drawn)
    whose = f" for {shortened(active.name, 16)}" if active and len(drawn) > 1 else ""
    if active:
        band = CHANCE_BAND.answer(analysis)
        if isinstance(band, tuple):
            area = Area(band[0].clip(0, 2 * top), band[1].clip(0, 2 * top), color_of(active), 0.17)
            plot.add("band", area, f"95% range by chance{whose}")
        above, below = _histograms(active, top)
        plot.add("positives", above, "targets")
        plot.add("negatives", below, "others")
    plot.add("diagonal", Line([0, top], [0, top], "muted", 1.2, "dashed"), "calibrated")
    for series in drawn:
        line, grades = _curve(series, top)
        plot.add(f"curve/{series.name}", line)
        plot.legend[series] = line
        if grades:
            plot.add(f"grades/{series.name}", grades)
    if active:
        _add_threshold(plot, analysis, active, top)
    if certain := [it for it in drawn if {0, 1} & set(it.curve.score_range)]:
        whose = f" for {risks.names(certain)}" if len(drawn) > 1 else ""
        plot.key.append((None, f"no slope{whose}: some risks are exactly 0 or 1"))
    if analysis.prior is not None:
        plot.key.append((None, "at the data's prevalence, not the prior"))
    risks.add_remarks(plot, analysis, drawn)
    return plot


def calibration_with_figures(analysis: Analysis) -> Plot:
    """The same, with the active classifier's Brier score, intercept and slope in the key."""
    plot = calibration_plot(analysis)
    if active := risks.active_among(analysis, list(plot.legend)):
        found = CALIBRATION_FIGURES.answer(analysis)
        words = f"Brier {found}" if isinstance(found, Pending) else found
        plot.key.append((None, f"{shortened(active.name, 16)}: {words}"))
    return plot


@cached(1)
def _curve(series: Series, top: float, /) -> tuple[Line, Points | None]:
    curve, color = series.curve, color_of(series)
    x, y = isotonic_line(curve)
    u, v = simplified(x / top, y / top)
    line = Line(u * top, v * top, color, 2.4, dash_of(series))
    scores = [curve.flag_everything]
    while len(scores) <= _GRADES and scores[-1] != curve.score_range[not curve.lower]:
        scores.append(curve.stricter(scores[-1]))
    if len(scores) > _GRADES:
        return line, None
    at = as_risks(curve, scores)
    rates = np.interp(at, x, y)
    seen = np.maximum(at, rates) <= top
    return replace(line, width=1.4), Points(at[seen], rates[seen], (color,), "square", 8)


@cached(1)
def _histograms(series: Series, top: float, /) -> tuple[Area, Area]:
    """The risks of the targets above a line and the others' below it, each class at full height."""
    curve, areas = series.curve, []
    # Round risks then lie in the middle of a bar, not on the edge between two.
    edges = (np.arange(_BARS + 2) - 0.5) * top / _BARS
    sides = (curve.positives, color_of(series), 1), (curve.negatives, "muted", -1)
    for ranking, color, way in sides:
        shares = -np.diff(ranking.rate(as_thresholds(curve, edges[1:-1])), prepend=1, append=0)
        # Beside a tall bar at 0 or 1, the other rows must still be seen.
        heights = np.maximum(shares / shares.max(), 0.06 * (shares > 0))
        outline = _BASELINE + way * _TALLEST * np.pad(heights.repeat(2), 1)
        areas.append(Area(edges.repeat(2), top * outline, color, 0.75))
    return areas[0], areas[1]


def _add_threshold(plot: Plot, analysis: Analysis, active: Series, top: float) -> None:
    """Draw the threshold, and let the mouse set it."""
    curve, point = active.curve, analysis.operating_point
    line = isotonic_line(curve)
    if point is not None and analysis.show_operating_point:
        risk = float(as_risks(curve, point.threshold))
        place = np.array([risk, np.interp(risk, *line)])
        x, y = place.clip(0, top)[:, None]
        off_axes = bool(place.max() > top)
        plot.add("threshold", Line([x[0], x[0]], [plot.y.low, y[0]], "ink", 1))
        marker = point_marker(x, y, color_of(active), off_axes=off_axes)
        plot.add("operating point", marker, "threshold" + " off the axes" * off_axes)
    handles = strips(plot.x, plot.y)
    plot.add("handles", handles)

    def threshold_at(risk: float) -> float:
        return curve.stricter(float(as_thresholds(curve, risk)), ties=True)

    def describe(_: str, number: int) -> list[str]:
        threshold = threshold_at(np.asarray(handles.x)[number])
        lines = describe_point(analysis, curve.point(threshold, analysis.costs))
        if math.isfinite(risk := float(as_risks(curve, threshold))):
            lines.append(f"Predicted {percent(risk)}, observed {percent(np.interp(risk, *line))}")
        return lines

    def pick(pressed: Place, moved: Place | None) -> dict[str, Any]:
        return {"threshold": threshold_at((moved or pressed)[0])}

    plot.describe, plot.pick = describe, pick
