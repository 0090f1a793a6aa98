"""The decision curve: what acting on each classifier is worth, beside treating all and none.

Throughout, `top_risk` is the highest risk on the x axis.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress, groupby
from typing import NamedTuple

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.series import Series, SeriesSet
from rocwidgets.core.calibration.net_benefit import (
    NetBenefit,
    benefit_of,
    even_risks,
    highest_useful_risk,
    net_benefit,
    risk_of,
)
from rocwidgets.core.calibration.reliability import as_thresholds
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots import risks
from rocwidgets.plots.captions import key_name
from rocwidgets.plots.decisions import point_marker
from rocwidgets.plots.geometry import simplified
from rocwidgets.plots.layers import (
    Area,
    Axis,
    Line,
    Plot,
    Traits,
    broken_line,
    rate_axis,
    rectangle,
)
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.spaces import CELLS
from rocwidgets.plots.style import color_of, dash_of
from rocwidgets.plots.ticks import linear_ticks
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import percent, shortened

# Heights as shares of the most that can be gained: the top of the axis, where curves are cut
# off, the strip beneath them, and the bottom of the axis.
_TOP = 1.05
_FLOOR = -0.2
_STRIP = -0.25
_BOTTOM = -0.3
# How many series a tooltip lists, and how many it names as the highest.
_MOST_LISTED = 8
_MOST_NAMED = 3


class _BenefitStretch(NamedTuple):
    """A stretch of risks, and the series that are `highest` there and above both trivial rules."""

    highest: tuple[Series, ...]
    low: float
    high: float


def benefit_plot(scene: Scene, answers: Answers) -> Plot:
    """Draw each classifier's net benefit against the risk at which one would act."""
    drawn = risks.with_risks(scene)
    priors = [scene.costs.prior_or(series.curve.prevalence) for series in drawn]
    top_risk = max(
        map(highest_useful_risk, [series.curve for series in drawn], priors), default=1.0
    )
    most_benefit = max(priors, default=1.0)
    plot = Plot("Decision curve", *_axes(top_risk, most_benefit))
    plot.scope = scope_words(scene, uses_prior=True)
    if not drawn:
        risks.say_why_empty(plot, scene)
        return plot

    lines = {series: _lines(series, top_risk, scene.prior, plot.x, plot.y) for series in drawn}
    treat_all = {series: line for series, (_, line) in lines.items()}
    _add_treat_all(plot, treat_all, same_for_all=len(set(priors)) == 1)
    plot.add("treat none", Line([0, top_risk], [0, 0], "muted", 1.6), "treat none")
    for series, (line, _) in lines.items():
        plot.add_curve(series, line)
    floor = _FLOOR * most_benefit
    plot.add("floor", Area(*rectangle(plot.x.low, plot.x.high, plot.y.low, floor), "paper", 1))

    active = risks.active_among(scene, drawn)
    # Cohorts differ in what treating all is worth, so they are not compared with each other.
    compared = (active or drawn[0],) if scene.across_cohorts else drawn
    stretches = _stretches(scene.series, compared, top_risk, scene.prior)
    _add_strip(plot, compared, stretches, _STRIP * most_benefit, named=scene.across_cohorts)
    if scene.prior is not None:
        plot.note(f"at prior {percent(scene.prior)}")
    risks.add_notes(plot, scene, drawn)
    _add_risk(plot, scene, active, top_risk, floor)
    _add_mouse(plot, scene, drawn, stretches, top_risk)
    return plot


def _axes(top_risk: float, most_benefit: float) -> tuple[Axis, Axis]:
    x = rate_axis("Risk at which you would act", (0, top_risk), horizontal=True)
    ticks = linear_ticks(0, _TOP * most_benefit, as_percent=False, horizontal=False)
    label = MEASURES["net_benefit"].label
    y = Axis(f"{label} (targets a row)", _BOTTOM * most_benefit, _TOP * most_benefit, ticks)
    return replace(x, short_label="Risk"), replace(y, short_label=label)


@lru_cache(maxsize=4)
def _risks_up_to(top_risk: float) -> Floats:
    return np.append(0.0, even_risks(top_risk, CELLS))


@cached(1)
def _benefit(series: Series, top_risk: float, prior: float | None, /) -> NetBenefit:
    return net_benefit(series.curve, _risks_up_to(top_risk), prior)


@cached(1)
def _lines(
    series: Series, top_risk: float, prior: float | None, x: Axis, y: Axis, /
) -> tuple[Line, Line]:
    """Return the line of the series, and that of treating all of its rows."""
    benefit = _benefit(series, top_risk, prior)

    def thinned(values: Floats) -> tuple[Floats, Floats]:
        # Net benefit falls without bound as the risk nears 1.
        u, v = simplified(x.to_unit(benefit.risks), y.to_unit(values).clip(min=-0.5))
        return x.from_unit(u), y.from_unit(v)

    model = Line(*thinned(benefit.model), color_of(series), 2.4, dash_of(series))
    return model, Line(*thinned(benefit.treat_all), "muted", 1.4, "dashed")


def _add_treat_all(plot: Plot, lines: Mapping[Series, Line], *, same_for_all: bool) -> None:
    if same_for_all:
        plot.add("treat all", next(iter(lines.values())), "treat all")
        return
    for series, line in lines.items():
        plot.add(f"treat all/{series.name}", Line(line.x, line.y, color_of(series), 1, opacity=0.6))
    plot.key.append((Line([], [], "muted", 1, opacity=0.6), "treat all"))


@cached(2)
def _stretches(
    all_series: SeriesSet, compared: tuple[Series, ...], top_risk: float, prior: float | None, /
) -> list[_BenefitStretch]:
    benefits = [_benefit(series, top_risk, prior) for series in compared]
    values = np.array([benefit.model for benefit in benefits])
    helps = np.array([benefit.helps for benefit in benefits])
    is_highest = (values == values.max(axis=0)) & helps
    edges = np.append(benefits[0].risks, top_risk)
    stretches = []
    start = 0
    for flags, run in groupby(is_highest.T.tolist()):
        end = start + len(list(run))
        highest = tuple(compress(compared, flags))
        stretches.append(_BenefitStretch(highest, float(edges[start]), float(edges[end])))
        start = end
    return stretches


def _add_strip(
    plot: Plot,
    compared: Sequence[Series],
    stretches: list[_BenefitStretch],
    height: float,
    *,
    named: bool,
) -> None:
    """Colour the risks at which one series is highest. Where several tie, the strip is grey."""

    def add(name: str, parts: list[_BenefitStretch], color: str) -> None:
        if parts:
            pieces = [([part.low, part.high], [height, height]) for part in parts]
            plot.add(name, Line(*broken_line(*pieces), color, 9))

    for series in compared:
        wins = [stretch for stretch in stretches if stretch.highest == (series,)]
        add(f"best/{series.name}", wins, color_of(series))
    ties = [stretch for stretch in stretches if len(stretch.highest) > 1]
    add("ties", ties, "muted")
    if not any(stretch.highest for stretch in stretches):
        return
    meaning = "highest here" if len(compared) > 1 else "above both here"
    if named:
        meaning = f"{key_name(compared[0])} {meaning}"
    if ties:
        meaning += " (grey: tie)"
    plot.key.append((Line([], [], "muted", 7), meaning))


def _benefit_words(benefit: NetBenefit) -> str:
    """Return the net benefit at a single risk in words."""
    # Adding 0.0 turns -0.0 into 0.0.
    value = np.format_float_positional(benefit.model[0] + 0.0, 3, fractional=False, trim="-")
    avoided = f"{benefit.interventions_avoided[0]:z.1f} interventions in 100 avoided"
    return f"benefit {value}, {avoided}".replace("-", "−")


def _add_risk(
    plot: Plot, scene: Scene, active: Series | None, top_risk: float, floor: float
) -> None:
    """Mark the risk that the costs imply, and what the threshold in use is worth there."""
    risk = risk_of(scene.costs)
    heights = [floor, plot.y.high]
    meaning = f"risk {percent(risk)}"
    if risk > top_risk:
        at_edge = Line([top_risk, top_risk], heights, "ink", 1, "dotted")
        plot.add("risk", at_edge, f"{meaning}, off the axis")
        return
    plot.add("risk", Line([risk, risk], heights, "ink", 1), meaning)
    if active is None:
        return
    benefit = net_benefit(active.curve, np.array([risk]), scene.prior)
    point = scene.operating_point
    if point is not None and scene.show_operating_point:
        value = benefit_of(point.tpr, point.fpr, risk, point.prior)
        marker = point_marker([risk], [max(value, floor)], color_of(active), off_axes=value < floor)
        meaning = "threshold"
        # A threshold that a rule chose need not be the risk, and then lies off the curve.
        if (point.tpr, point.fpr) != (benefit.tpr[0], benefit.fpr[0]):
            meaning += f" ({scene.decision().threshold_words})"
        plot.add("operating point", marker, meaning)
    plot.note(f"{key_name(active)} at the risk: {_benefit_words(benefit)}")


def _round_risk(position: float, top_risk: float) -> float:
    """Return the risk at a place on the axis, with two digits where it is small or close to 1."""
    risk = float(np.clip(position, top_risk / 200, min(top_risk, 0.995)))
    return float(f"{risk:.2g}") if risk < 0.9 else round(risk, 3)


def _add_mouse(
    plot: Plot,
    scene: Scene,
    drawn: Sequence[Series],
    stretches: list[_BenefitStretch],
    top_risk: float,
) -> None:
    def tooltip_at(position: float) -> list[str]:
        risk = _round_risk(position, top_risk)
        lines = [f"Risk {percent(risk)}: a miss costs {(1 - risk) / risk:.3g} false alarms"]
        for series in drawn[:_MOST_LISTED]:
            benefit = net_benefit(series.curve, np.array([risk]), scene.prior)
            lines.append(f"{shortened(series.name)}: {_benefit_words(benefit)}")
        highest, low, high = next(stretch for stretch in reversed(stretches) if stretch.low <= risk)
        names = " and ".join(shortened(series.name) for series in highest[:_MOST_NAMED])
        verdict = f"Highest here: {names}" if highest else "None is above treating all or none"
        return [*lines, f"{verdict}, from {percent(low)} to {percent(high)}"]

    def traits_at(position: float) -> Traits:
        risk = _round_risk(position, top_risk)
        # Each curve shows what flagging from this risk is worth, so each classifier does that.
        thresholds = dict(scene.kept_thresholds)
        for series in drawn:
            case = series.case
            thresholds[case.classifier, case.target] = float(as_thresholds(series.curve, risk))
        fn_cost = float(f"{scene.fp_cost * (1 - risk) / risk:.15g}")
        return {"fn_cost": fn_cost, "kept_thresholds": thresholds}

    plot.follow_mouse_along_x(tooltip_at, traits_at)
