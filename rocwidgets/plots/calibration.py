"""The calibration plot: how often the target occurs among the rows that were given each risk.

Throughout, `top_risk` is the highest risk on both axes.
"""

import math
from dataclasses import replace

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers, Job
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.series import Series
from rocwidgets.core.calibration.net_benefit import round_risk_above
from rocwidgets.core.calibration.reliability import (
    as_risks,
    as_thresholds,
    isotonic_line,
    risk_reached_by,
)
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.inference.case import Case
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.probabilities.calibration import Calibration
from rocwidgets.inference.probabilities.calibration_errors import band_of
from rocwidgets.inference.probabilities.score_kinds import has_risks
from rocwidgets.plots import risks
from rocwidgets.plots.captions import key_name
from rocwidgets.plots.decisions import point_marker
from rocwidgets.plots.geometry import simplified
from rocwidgets.plots.layers import Area, Axis, Line, Plot, Points, Traits, rate_axis
from rocwidgets.plots.mouse import describe_point
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.style import color_of, dash_of
from rocwidgets.sources.progress import Progress
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import percent

# The histograms' baseline, their tallest bar and the room below them, as shares of `top_risk`.
_BASELINE = -0.115
_TALLEST = 0.075
_ROOM_BELOW = 0.015
_BARS = 50
# Beside a tall bar at 0 or 1, the other rows must still be seen. No bar is a smaller share of it.
_SHORTEST_BAR = 0.06
# Up to so many distinct probabilities are each marked: the line between them holds no rows.
_MOST_GRADES = 12


def _band_outline(case: Case, progress: Progress) -> tuple[Floats, Floats] | None:
    """Return the polygon within which a calibrated curve would lie, if there is one."""
    try:
        band = band_of(case, 0.95)
    except NoInterval:
        return None
    # A single risk is widened a little, or its band could not be seen.
    x = band.risks * [0.97, 1.03] if len(band.risks) == 1 else band.risks
    low = np.broadcast_to(band.low, x.shape)
    high = np.broadcast_to(band.high, x.shape)
    return np.append(x, x[::-1]), np.append(low, high[::-1])


def _figures_words(case: Case, progress: Progress) -> str:
    calibration = Calibration(case)
    words = [f"{MEASURES['brier'].label} {calibration.brier:#.3g}"]
    for name, value in (("intercept", calibration.intercept), ("slope", calibration.slope)):
        if not math.isnan(value):
            words.append(f"{name} {value:z.2f}".replace("-", "−"))
    return ", ".join(words)


def _passes(scene: Scene) -> float | None:
    return 2 if has_risks(scene.case, scene.likelihood_ratios) else None


CHANCE_BAND = Job(inputs=lambda scene: (scene.case,), work=_band_outline, passes=_passes)
CALIBRATION_FIGURES = Job(inputs=lambda scene: (scene.case,), work=_figures_words, passes=_passes)


def calibration_plot(scene: Scene, answers: Answers) -> Plot:
    """Draw each series' isotonic curve, with the active one's band, histograms and threshold."""
    drawn = risks.with_risks(scene)
    top_risk = round_risk_above(max((_reach(series.curve) for series in drawn), default=1))
    plot = Plot("Calibration", *_axes(top_risk), scope=scope_words(scene))
    if not drawn:
        risks.say_why_empty(plot, scene)
        return plot
    active = risks.active_among(scene, drawn)
    if active:
        outline = answers[CHANCE_BAND]
        if isinstance(outline, tuple):
            x, y = (positions.clip(0, 2 * top_risk) for positions in outline)
            meaning = "95% range by chance"
            if len(drawn) > 1:
                meaning += f" for {key_name(active)}"
            plot.add("band", Area(x, y, color_of(active), 0.17), meaning)
        positives, negatives = _histograms(active, top_risk)
        plot.add("positives", positives, "targets")
        plot.add("negatives", negatives, "others")
    plot.add("diagonal", Line([0, top_risk], [0, top_risk], "muted", 1.2, "dashed"), "calibrated")
    for series in drawn:
        line, grades = _curve(series, top_risk)
        plot.add_curve(series, line)
        if grades:
            plot.add(f"grades/{series.name}", grades)
    if active:
        _add_threshold(plot, scene, active, top_risk)
        _add_mouse(plot, scene, active.curve)
    certain = [series for series in drawn if {0, 1} & set(series.curve.score_range)]
    if certain:
        whose = f" for {risks.first_names(certain)}" if len(drawn) > 1 else ""
        plot.note(f"no slope{whose}: some risks are exactly 0 or 1")
    if scene.prior is not None:
        plot.note("at the data's prevalence, not the prior")
    risks.add_notes(plot, scene, drawn)
    return plot


def calibration_with_figures(scene: Scene, answers: Answers) -> Plot:
    """Draw `calibration_plot`, and note the active series' Brier score, intercept and slope."""
    plot = calibration_plot(scene, answers)
    if active := risks.active_among(scene, list(plot.legend)):
        words = answers[CALIBRATION_FIGURES]
        if isinstance(words, Pending):
            words = f"{MEASURES['brier'].label} {words}"
        plot.note(f"{key_name(active)}: {words}")
    return plot


@cached(1)
def _reach(curve: RankedCurve) -> float:
    """Return how far the axes must go to show nearly all rows, and what was observed among most."""
    of_positives = risk_reached_by(curve, curve.positives, 0.02)
    of_negatives = risk_reached_by(curve, curve.negatives, 0.001)
    # The last few rows often have a rate of 100%, which would squeeze a rare event into a corner.
    usual_risk = risk_reached_by(curve, curve.positives, 0.25)
    observed = float(np.interp(usual_risk, *isotonic_line(curve)))
    return max(of_positives, of_negatives, observed)


def _axes(top_risk: float) -> tuple[Axis, Axis]:
    x = rate_axis("Predicted probability", (0, top_risk), horizontal=True)
    y = rate_axis("Observed share of targets", (0, top_risk), horizontal=False)
    bottom = top_risk * (_BASELINE - _TALLEST - _ROOM_BELOW)
    return replace(x, short_label="Predicted"), replace(y, low=bottom, short_label="Observed")


@cached(1)
def _curve(series: Series, top_risk: float, /) -> tuple[Line, Points | None]:
    """Return a series' isotonic curve, and a mark for each of its probabilities if they are few."""
    color = color_of(series)
    x, y = isotonic_line(series.curve)
    u, v = simplified(x / top_risk, y / top_risk)
    line = Line(u * top_risk, v * top_risk, color, 2.4, dash_of(series))
    scores = _few_scores(series.curve)
    if scores is None:
        return line, None
    predicted = as_risks(series.curve, scores)
    observed = np.interp(predicted, x, y)
    visible = np.maximum(predicted, observed) <= top_risk
    marks = Points(predicted[visible], observed[visible], (color,), "square", 8)
    return replace(line, width=1.4), marks


def _few_scores(curve: RankedCurve) -> list[float] | None:
    """Return the distinct scores, unless there are more than `_MOST_GRADES`."""
    lowest, highest = curve.score_range
    strictest = lowest if curve.lower else highest
    scores = [curve.flag_everything]
    while len(scores) <= _MOST_GRADES and scores[-1] != strictest:
        scores.append(curve.stricter(scores[-1]))
    return scores if len(scores) <= _MOST_GRADES else None


@cached(1)
def _histograms(series: Series, top_risk: float, /) -> tuple[Area, Area]:
    """Return the positives' risks above a line and the negatives' below, each at full height."""
    curve = series.curve
    # Round risks then lie in the middle of a bar, not on the edge between two.
    edges = (np.arange(_BARS + 2) - 0.5) * top_risk / _BARS
    thresholds = as_thresholds(curve, edges[1:-1])

    def histogram(ranking: Ranking, tallest: float, color: str) -> Area:
        shares = -np.diff(ranking.rate(thresholds), prepend=1, append=0)
        heights = np.maximum(shares / shares.max(), np.where(shares > 0, _SHORTEST_BAR, 0))
        outline = _BASELINE + tallest * np.pad(heights.repeat(2), 1)
        return Area(edges.repeat(2), top_risk * outline, color, 0.75)

    positives = histogram(curve.positives, _TALLEST, color_of(series))
    return positives, histogram(curve.negatives, -_TALLEST, "muted")


def _add_threshold(plot: Plot, scene: Scene, active: Series, top_risk: float) -> None:
    point = scene.operating_point
    if point is None or not scene.show_operating_point:
        return
    predicted = float(as_risks(active.curve, point.threshold))
    place = np.array([predicted, np.interp(predicted, *isotonic_line(active.curve))])
    x, y = place.clip(0, top_risk)
    off_axes = bool(place.max() > top_risk)
    plot.add("threshold", Line([x, x], [plot.y.low, y], "ink", 1))
    marker = point_marker([x], [y], color_of(active), off_axes=off_axes)
    plot.add("operating point", marker, "threshold off the axes" if off_axes else "threshold")


def _add_mouse(plot: Plot, scene: Scene, curve: RankedCurve) -> None:
    def threshold_at(risk: float) -> float:
        return curve.stricter(float(as_thresholds(curve, risk)), ties=True)

    def tooltip_at(risk: float) -> list[str]:
        threshold = threshold_at(risk)
        lines = describe_point(scene, curve.point(threshold, scene.costs))
        predicted = float(as_risks(curve, threshold))
        if math.isfinite(predicted):
            observed = np.interp(predicted, *isotonic_line(curve))
            lines.append(f"Predicted {percent(predicted)}, observed {percent(observed)}")
        return lines

    def traits_at(risk: float) -> Traits:
        return {"threshold": threshold_at(risk)}

    plot.follow_mouse_along_x(tooltip_at, traits_at)
