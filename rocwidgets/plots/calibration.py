"""The calibration plot: the share of positives among the rows that were given each risk.

Throughout, `top_risk` is the highest risk on both axes.
"""

import math
from collections.abc import Sequence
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
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.core.curves.ranking import Ranking
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.inference.case import Case
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.inference.probabilities.calibration_errors import band_of
from rocwidgets.inference.probabilities.score_kinds import has_risks
from rocwidgets.plots import recalibration, risks
from rocwidgets.plots.captions import key_name, note_banded
from rocwidgets.plots.decisions import point_marker
from rocwidgets.plots.geometry import simplified
from rocwidgets.plots.layers import Area, Axis, Line, Plot, Points, Traits, rate_axis
from rocwidgets.plots.mouse import describe_point
from rocwidgets.plots.recalibration import BEFORE, JudgingCohort
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.style import color_of, dash_of, faded_in_crowd
from rocwidgets.sources.progress import Progress
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.cohort_names import cohort_name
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


def _measure_text(key: str, case: Case) -> str:
    measure = MEASURES[key]
    return measure.format(measure.value(Evaluation(case)))


def _figures_words(case: Case, progress: Progress) -> str:
    words = [f"{MEASURES['brier'].label} {_measure_text('brier', case)}"]
    slope = MEASURES["calibration_slope"]
    if not math.isnan(slope.value(Evaluation(case))):
        words.append(f"{slope.abbreviation} {_measure_text(slope.key, case)}")
    return ", ".join(words)


def _passes(scene: Scene) -> float | None:
    return 2 if has_risks(scene.case, scene.likelihood_ratios) else None


CHANCE_BAND = Job(inputs=lambda scene: (scene.case,), work=_band_outline, passes=_passes)
CALIBRATION_FIGURES = Job(inputs=lambda scene: (scene.case,), work=_figures_words, passes=_passes)


def calibration_plot(scene: Scene, answers: Answers) -> Plot:
    """Draw each series' isotonic curve, with the active one's band, histograms and threshold."""
    if judges := recalibration.judges_to_draw(scene, answers):
        return _before_and_after(scene, judges)
    drawn = risks.with_risks(scene)
    top_risk = _top_risk(drawn)
    x, y = _axes(top_risk, assumed=risks.assumes_probabilities(drawn))
    y = replace(y, low=top_risk * (_BASELINE - _TALLEST - _ROOM_BELOW))
    plot = Plot("Calibration", x, y, scope=scope_words(scene))
    if not drawn:
        risks.say_why_empty(plot, scene)
        return plot
    active = risks.active_among(scene, drawn)
    if active:
        _add_band(plot, active, answers, top_risk)
    _add_diagonal(plot, top_risk)
    if active:
        positives, negatives = _histograms(active, top_risk)
        plot.add("positives", positives, "positives", "How the positives' probabilities are spread")
        plot.add("negatives", negatives, "negatives", "How the negatives' probabilities are spread")
    for series in drawn:
        line, grades = _curve(series, top_risk)
        line = faded_in_crowd(scene, series, line)
        plot.add_curve(series, line)
        if grades:
            plot.add(f"grades/{series.name}", replace(grades, opacity=line.opacity))
    if active:
        _add_threshold(plot, scene, active, scene.operating_point, top_risk)
        _add_mouse(plot, scene, active.curve)
    certain = [series for series in drawn if {0, 1} & set(series.curve.score_range)]
    if certain:
        whose = f" for {risks.first_names(certain)}" if len(drawn) > 1 else ""
        plot.note(f"no slope{whose}", "Some probabilities are exactly 0 or 1")
    _note_prevalence(plot, scene)
    risks.note_what_is_left_out(plot, scene)
    note_banded(plot, scene)
    return plot


def calibration_with_figures(scene: Scene, answers: Answers) -> Plot:
    """Draw `calibration_plot`, and note the Brier score and the like of the series in front."""
    plot = calibration_plot(scene, answers)
    brier = MEASURES["brier"]
    if judges := recalibration.judges_to_draw(scene, answers):
        judge = judges[0]
        values = recalibration.stage_values(
            judge, lambda series: _measure_text(brier.key, series.case)
        )
        plot.note(f"{judge.key_name(scene)}: {brier.label} {values}", brier.help)
    elif active := risks.active_among(scene, list(plot.legend)):
        words = answers[CALIBRATION_FIGURES]
        if isinstance(words, Pending):
            words = f"{brier.label} {words}"
        hint = f"{brier.label}: {brier.help}. {MEASURES['calibration_slope'].help}."
        plot.note(f"{key_name(active)}: {words}", hint)
    return plot


def _before_and_after(scene: Scene, judges: Sequence[JudgingCohort]) -> Plot:
    """Draw the curves of the cohorts that judge a recalibration."""
    top_risk = _top_risk(recalibration.series_of(judges))
    x, y = _axes(top_risk, assumed=False)
    plot = Plot("Calibration", x, y, scope=recalibration.scope_of_judges(scene))
    _add_diagonal(plot, top_risk)
    recalibration.add_curves(plot, scene, judges, lambda series: _curve(series, top_risk)[0])
    judge = judges[0]
    if before := judge.stages.get(BEFORE):
        _add_threshold(plot, scene, before, scene.cohort_points.get(judge.cohort), top_risk)
    _add_mouse_on_stages(plot, judge)
    _note_prevalence(plot, scene)
    risks.note_merged_folds(plot, scene)
    return plot


def _top_risk(drawn: Sequence[Series]) -> float:
    return round_risk_above(max((_reach(series.curve) for series in drawn), default=1))


@cached(1)
def _reach(curve: RankedCurve) -> float:
    """Return how far the axes must go to show nearly all rows, and what was observed among most."""
    of_positives = risk_reached_by(curve, curve.positives, 0.02)
    of_negatives = risk_reached_by(curve, curve.negatives, 0.001)
    # The last few rows often have a rate of 100%, which would squeeze a rare event into a corner.
    usual_risk = risk_reached_by(curve, curve.positives, 0.25)
    observed = float(np.interp(usual_risk, *isotonic_line(curve)))
    return max(of_positives, of_negatives, observed)


def _axes(top_risk: float, *, assumed: bool) -> tuple[Axis, Axis]:
    """Return the axes. If the scores are only `assumed` to be probabilities, one says so."""
    x_label = "Score, read as a probability" if assumed else "Predicted probability"
    x = rate_axis(x_label, (0, top_risk), horizontal=True)
    y = rate_axis("Observed share of positives", (0, top_risk), horizontal=False)
    return replace(x, short_label="Predicted"), replace(y, short_label="Observed")


def _add_band(plot: Plot, active: Series, answers: Answers, top_risk: float) -> None:
    outline = answers[CHANCE_BAND]
    if isinstance(outline, tuple):
        x, y = (positions.clip(0, 2 * top_risk) for positions in outline)
        hint = f"Where chance alone would keep the curve of {active.name}, were it calibrated"
        plot.add("band", Area(x, y, color_of(active), 0.17), "95% consistency band", hint)


def _add_diagonal(plot: Plot, top_risk: float) -> None:
    diagonal = Line([0, top_risk], [0, top_risk], "muted", 1.2, "dashed")
    hint = "Perfect calibration: a predicted 20% comes true 20% of the time"
    plot.add("diagonal", diagonal, "ideal", hint, glossary=True)


def _note_prevalence(plot: Plot, scene: Scene) -> None:
    if scene.prior is not None:
        plot.note("at the data's prevalence", "Calibration ignores the prevalence that was set")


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


def _add_threshold(
    plot: Plot, scene: Scene, active: Series, point: OperatingPoint | None, top_risk: float
) -> None:
    if point is None or not scene.show_operating_point:
        return
    predicted = float(as_risks(active.curve, point.threshold))
    place = np.array([predicted, np.interp(predicted, *isotonic_line(active.curve))])
    x, y = place.clip(0, top_risk)
    off_axes = bool(place.max() > top_risk)
    plot.add("threshold", Line([x, x], [plot.y.low, y], "ink", 1))
    marker = point_marker([x], [y], color_of(active), off_axes=off_axes)
    meaning = "threshold off the axes" if off_axes else "threshold"
    plot.add("operating point", marker, meaning, "Click or drag to set it", glossary=not off_axes)


def _threshold_at(curve: RankedCurve, risk: float) -> float:
    return curve.stricter(float(as_thresholds(curve, risk)), ties=True)


def _observed_words(curve: RankedCurve, risk: float) -> str | None:
    """Return what was observed at the first probability from `risk` on, if there is one."""
    predicted = float(as_risks(curve, _threshold_at(curve, risk)))
    if not math.isfinite(predicted):
        return None
    observed = np.interp(predicted, *isotonic_line(curve))
    return f"Predicted {percent(predicted)}, observed {percent(observed)}"


def _add_mouse(plot: Plot, scene: Scene, curve: RankedCurve) -> None:
    def tooltip_at(risk: float) -> list[str]:
        lines = describe_point(scene, curve.point(_threshold_at(curve, risk), scene.costs))
        if observed := _observed_words(curve, risk):
            lines.append(observed)
        return lines

    plot.follow_mouse_along_x(tooltip_at, lambda risk: {"threshold": _threshold_at(curve, risk)})


def _add_mouse_on_stages(plot: Plot, judge: JudgingCohort) -> None:
    def tooltip_at(risk: float) -> list[str]:
        lines = [cohort_name(judge.cohort)]
        for stage, series in judge.stages.items():
            if observed := _observed_words(series.curve, risk):
                lines.append(f"{observed} ({stage})")
        return lines

    def traits_at(risk: float) -> Traits:
        before = judge.stages.get(BEFORE)
        return {"threshold": _threshold_at(before.curve, risk)} if before else {}

    plot.follow_mouse_along_x(tooltip_at, traits_at)
