"""The decision curve: what acting on each classifier is worth, beside treating all and none."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.scene import Scene, Series
from rocwidgets.core.calibration.net_benefit import (
    NetBenefit,
    benefit_of,
    even_risks,
    highest_useful_risk,
    net_benefit,
    risk_of,
)
from rocwidgets.core.calibration.reliability import as_thresholds
from rocwidgets.plots import risks
from rocwidgets.plots.decisions import point_marker
from rocwidgets.plots.geometry import simplified
from rocwidgets.plots.layers import Area, Axis, Line, Plot, broken_line, rectangle
from rocwidgets.plots.mouse import Place, strips
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.spaces import CELLS, rate_axis
from rocwidgets.plots.style import color_of, dash_of
from rocwidgets.plots.ticks import linear_ticks
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import percent, shortened

# As shares of the most that can be gained: where curves are cut off, and the strip beneath them.
_FLOOR, _STRIP, _BOTTOM = -0.2, -0.25, -0.3
# Some series, and the stretch of risks over which none is better.
Stretch = tuple[tuple[Series, ...], float, float]


@lru_cache(maxsize=4)
def _risks_up_to(top: float) -> Floats:
    return np.append(0.0, even_risks(top, CELLS))


@cached(1)
def _benefit(series: Series, top: float, prior: float | None, /) -> NetBenefit:
    return net_benefit(series.curve, _risks_up_to(top), prior)


def _thinned(at: Floats, values: Floats, x: Axis, y: Axis) -> tuple[Floats, Floats]:
    u, v = simplified(x.to_unit(at), y.to_unit(values).clip(-0.5))
    return x.from_unit(u), y.from_unit(v)


@cached(1)
def _lines(
    series: Series, top: float, prior: float | None, x: Axis, y: Axis, /
) -> tuple[Line, Line]:
    """The lines of the classifier, and of treating all of its rows."""
    found = _benefit(series, top, prior)
    model = Line(*_thinned(found.risks, found.model, x, y), color_of(series), 2.4, dash_of(series))
    return model, Line(*_thinned(found.risks, found.treat_all, x, y), "muted", 1.4, "dashed")


def benefit_plot(analysis: Analysis) -> Plot:
    """Each classifier's net benefit against the risk at which one would act."""
    drawn, prior = risks.with_risks(analysis), analysis.prior
    priors = {series: analysis.costs.prior_or(series.curve.prevalence) for series in drawn}
    top = max((highest_useful_risk(it.curve, share) for it, share in priors.items()), default=1.0)
    most = max(priors.values(), default=1.0)
    x = replace(rate_axis("Risk at which you would act", (0, top), True), short_label="Risk")
    ticks = linear_ticks(0, 1.05 * most, as_percent=False, horizontal=False)
    y = Axis("Net benefit (targets a row)", _BOTTOM * most, 1.05 * most, ticks, True, "Net benefit")
    plot = Plot("Decision curve", x, y, scope=scope_words(analysis, uses_prior=True))
    if not drawn:
        risks.say_why_empty(plot, analysis)
        return plot
    lines = {series: _lines(series, top, prior, x, y) for series in drawn}
    # Cohorts differ in what treating all is worth, and are no rivals of each other.
    rivals = not analysis.across_cohorts
    if len(set(priors.values())) == 1:
        plot.add("treat all", lines[drawn[0]][1], "treat all")
    else:
        for series, (_, everyone) in lines.items():
            faint = Line(everyone.x, everyone.y, color_of(series), 1, opacity=0.6)
            plot.add(f"treat all/{series.name}", faint)
        plot.key.append((Line([], [], "muted", 1, opacity=0.6), "treat all"))
    plot.add("treat none", Line([0, top], [0, 0], "muted", 1.6), "treat none")
    for series, (line, _) in lines.items():
        plot.add(f"curve/{series.name}", line)
        plot.legend[series] = line
    plot.add("floor", Area(*rectangle(x.low, x.high, y.low, _FLOOR * most), "paper", 1))
    active = risks.active_among(analysis, drawn)
    contenders = drawn if rivals else (active or drawn[0],)
    stretches = _stretches(analysis.scene, contenders, top, prior)
    _add_strip(plot, contenders, stretches, _STRIP * most, named=not rivals)
    if prior is not None:
        plot.key.append((None, f"at prior {percent(prior)}"))
    risks.add_remarks(plot, analysis, drawn)
    _add_risk(plot, analysis, active, top, _FLOOR * most)
    _add_mouse(plot, analysis, drawn, stretches, top)
    return plot


@cached(2)
def _stretches(
    scene: Scene, rivals: tuple[Series, ...], top: float, prior: float | None, /
) -> list[Stretch]:
    """Who is best along the axis: nobody, where treating all or none is as good."""
    found = [_benefit(series, top, prior) for series in rivals]
    values, at = np.array([it.model for it in found]), np.append(found[0].risks, top)
    best = (values == values.max(axis=0)) & np.array([it.helps for it in found])
    stretches, start = [], 0
    for is_best, stretch in groupby(best.T.tolist()):
        end = start + len(list(stretch))
        highest = tuple(
            series for series, best_here in zip(rivals, is_best, strict=True) if best_here
        )
        stretches.append((highest, float(at[start]), float(at[end])))
        start = end
    return stretches


def _add_strip(
    plot: Plot, rivals: Sequence[Series], stretches: list[Stretch], height: float, *, named: bool
) -> None:
    """Colour the risks at which one classifier is best. Where several tie, it is grey."""
    spans: dict[Series | None, list[Any]] = {}
    for highest, low, high in stretches:
        if highest:
            owner = highest[0] if len(highest) == 1 else None
            spans.setdefault(owner, []).append(([low, high], [height] * 2))
    for series in (*rivals, None):
        if series in spans:
            name = "ties" if series is None else f"best/{series.name}"
            plot.add(
                name, Line(*broken_line(*spans[series]), color_of(series) if series else "muted", 9)
            )
    whose = f"{shortened(rivals[0].name, 16)} " * named
    meaning = "highest here" if len(rivals) > 1 else f"{whose}above both here"
    if spans:
        plot.key.append((Line([], [], "muted", 7), meaning + " (grey: tie)" * (None in spans)))


def _worth_words(found: NetBenefit) -> str:
    worth = np.format_float_positional(found.model[0] + 0.0, 3, fractional=False, trim="-")
    avoided = f"{found.interventions_avoided[0]:z.1f} interventions in 100 avoided"
    return f"benefit {worth}, {avoided}".replace("-", "−")


def _add_risk(
    plot: Plot, analysis: Analysis, active: Series | None, top: float, floor: float
) -> None:
    """Mark the risk that the costs imply, and what the threshold in use is worth there."""
    risk, point = risk_of(analysis.costs), analysis.operating_point
    at, beyond = min(risk, top), risk > top
    words = f"risk {percent(risk)}" + ", off the axis" * beyond
    plot.add(
        "risk",
        Line([at, at], [floor, plot.y.high], "ink", 1, "dotted" if beyond else "solid"),
        words,
    )
    if active is None or beyond:
        return
    curve = active.curve
    found = net_benefit(curve, np.array([risk]), analysis.prior)
    if point is not None and analysis.show_operating_point:
        worth = benefit_of(point.tpr, point.fpr, risk, point.prior)
        marker = point_marker([at], [max(worth, floor)], color_of(active), off_axes=worth < floor)
        # A threshold that a rule chose need not be the risk, and then lies off the curve.
        on_curve = (point.tpr, point.fpr) == (found.tpr[0], found.fpr[0])
        own = f" ({analysis.decision().threshold_words})"
        plot.add("operating point", marker, "threshold" + ("" if on_curve else own))
    plot.key.append((None, f"{shortened(active.name, 16)} at the risk: {_worth_words(found)}"))


def _round_risk(position: float, top: float) -> float:
    """The risk at a place on the axis, with two digits where it is small or close to 1."""
    risk = float(np.clip(position, top / 200, min(top, 0.995)))
    return float(f"{risk:.2g}") if risk < 0.9 else round(risk, 3)


def _add_mouse(
    plot: Plot, analysis: Analysis, drawn: Sequence[Series], stretches: list[Stretch], top: float
) -> None:
    handles = strips(plot.x, plot.y)
    plot.add("handles", handles)

    def describe(_: str, number: int) -> list[str]:
        risk = _round_risk(np.asarray(handles.x)[number], top)
        highest, low, high = next(each for each in reversed(stretches) if each[1] <= risk)
        best = " and ".join(shortened(series.name) for series in highest[:3])
        lines = [f"Risk {percent(risk)}: a miss costs {(1 - risk) / risk:.3g} false alarms"]
        for series in drawn[:8]:
            found = net_benefit(series.curve, np.array([risk]), analysis.prior)
            lines.append(f"{shortened(series.name)}: {_worth_words(found)}")
        verdict = f"Highest here: {best}" if highest else "None is above treating all or none"
        return [*lines, f"{verdict}, from {percent(low)} to {percent(high)}"]

    def pick(pressed: Place, moved: Place | None) -> dict[str, Any]:
        risk = _round_risk((moved or pressed)[0], top)
        # Each curve shows what flagging from this risk is worth, so each classifier does that.
        cuts = {
            (it.case.classifier, it.case.target): float(as_thresholds(it.curve, risk))
            for it in drawn
        }
        fn_cost = float(f"{analysis.fp_cost * (1 - risk) / risk:.15g}")
        return {"fn_cost": fn_cost, "kept_thresholds": analysis.kept_thresholds | cuts}

    plot.describe, plot.pick = describe, pick
