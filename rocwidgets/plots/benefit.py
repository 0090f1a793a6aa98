"""The decision curve: what acting on each classifier is worth, beside treating all and none.

Throughout, `top_risk` is the highest risk on the x axis.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress, groupby
from typing import NamedTuple

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.series import Series
from rocwidgets.core.calibration.net_benefit import (
    NetBenefit,
    benefit_of,
    even_risks,
    highest_useful_risk,
    net_benefit,
    risk_of,
)
from rocwidgets.core.calibration.reliability import as_thresholds
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots import recalibration, risks
from rocwidgets.plots.captions import cut_words, key_name
from rocwidgets.plots.decisions import point_marker
from rocwidgets.plots.geometry import simplified
from rocwidgets.plots.layers import (
    Area,
    Axis,
    Line,
    Plot,
    Text,
    Traits,
    broken_line,
    rate_axis,
    rectangle,
)
from rocwidgets.plots.recalibration import AFTER, BEFORE, JudgingCohort
from rocwidgets.plots.scope import Across, scope_words
from rocwidgets.plots.spaces import CELLS
from rocwidgets.plots.style import CROWD, color_of, dash_of, faded_in_crowd
from rocwidgets.plots.ticks import linear_ticks
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import percent

# Heights as shares of the most that can be gained: the top of the axis, the label of the risk
# threshold, the top of its line, where curves are cut off, the strip, and the bottom of the axis.
_TOP = 1.17
_LABEL = 1.1
_CEILING = 1.03
_FLOOR = -0.2
_STRIP = -0.25
_BOTTOM = -0.3
# From the dot to its label, as a share of the x axis.
_GAP_BESIDE_DOT = 0.045
# How many series a tooltip lists, and how many it names as the highest.
_MOST_LISTED = 8
_MOST_NAMED = 3


class _BenefitStretch(NamedTuple):
    """A stretch of risks, and the series that are `highest` there and above both trivial rules."""

    highest: tuple[Series, ...]
    low: float
    high: float


class _Extent(NamedTuple):
    """The highest risk on the x axis, and the most that any series could gain."""

    top_risk: float
    most_benefit: float

    @classmethod
    def of(cls, scene: Scene, drawn: Sequence[Series]) -> "_Extent":
        curves = [series.curve for series in drawn]
        priors = [scene.costs.prior_or(curve.prevalence) for curve in curves]
        top_risk = max(map(highest_useful_risk, curves, priors), default=1.0)
        return cls(top_risk, max(priors, default=1.0))


def benefit_plot(scene: Scene, answers: Answers) -> Plot:
    """Draw each series' net benefit against the risk threshold, at which one would act."""
    if judges := recalibration.judges_to_draw(scene, answers):
        return _before_and_after(scene, judges)
    drawn = risks.with_risks(scene)
    if scene.across_classes:
        # Benefits are counted in true positives of one class, so no two classes share an axis.
        drawn = tuple(series for series in drawn if series.key == scene.target)
    extent = _Extent.of(scene, drawn)
    plot = Plot("Decision curve", *_axes(extent, assumed=risks.assumes_probabilities(drawn)))
    across: Across = "nothing" if scene.across_classes else "series"
    plot.scope = scope_words(scene, across=across, uses_prior=True)
    if not drawn:
        risks.say_why_empty(plot, scene)
        return plot

    active = risks.active_among(scene, drawn)
    listed = sorted(drawn, key=lambda series: series is not active)
    # Cohorts differ in what treating all is worth, so they are not compared with each other.
    compared = (listed[0],) if scene.across_cohorts else drawn
    _add_treat_all_and_none(plot, scene, listed, extent)
    for series in drawn:
        line, _ = _lines(series, extent, scene.prior)
        plot.add_curve(series, faded_in_crowd(scene, series, line))
    _add_floor(plot, extent)
    stretches = _stretches(compared[0], compared, extent.top_risk, scene.prior)
    _add_strip(plot, compared, stretches, extent)
    _add_risk(plot, scene, extent)
    if active and risk_of(scene.costs) <= extent.top_risk:
        _add_threshold(plot, scene, active, scene.operating_point, extent)
        _note_benefit(plot, scene, active, named=len(drawn) > 1)
    _note_prevalence(plot, scene)
    risks.note_what_is_left_out(plot, scene)
    _add_mouse(plot, scene, listed, compared, stretches, extent.top_risk, cut=drawn)
    return plot


def _before_and_after(scene: Scene, judges: Sequence[JudgingCohort]) -> Plot:
    """Draw the curves of the cohorts that judge a recalibration."""
    drawn = recalibration.series_of(judges)
    extent = _Extent.of(scene, drawn)
    plot = Plot("Decision curve", *_axes(extent, assumed=False))
    plot.scope = recalibration.scope_of_judges(scene, uses_prior=True)
    judge = judges[0]
    _add_treat_all_and_none(plot, scene, [judge.stages[AFTER] for judge in judges], extent)
    recalibration.add_curves(
        plot, scene, judges, lambda series: _lines(series, extent, scene.prior)[0]
    )
    _add_floor(plot, extent)
    _add_risk(plot, scene, extent)
    before = judge.stages.get(BEFORE)
    risk = risk_of(scene.costs)
    if risk <= extent.top_risk:
        if before:
            _add_threshold(plot, scene, before, scene.cohort_points.get(judge.cohort), extent)
        values = recalibration.stage_values(
            judge, lambda series: _benefit_text(_at_risk(scene, series, risk))
        )
        hint = "The net benefit at the risk threshold"
        plot.note_on(judge.key_name(scene), cohort_name(judge.cohort), f": {values}", hint)
    _note_prevalence(plot, scene)
    risks.note_merged_folds(plot, scene)
    # The threshold applies to the scores as they were given.
    cut = [before] if before else []
    _add_mouse(plot, scene, drawn, (), [], extent.top_risk, cut=cut)
    return plot


def _axes(extent: _Extent, *, assumed: bool) -> tuple[Axis, Axis]:
    """Return the axes. If the scores are only `assumed` to be probabilities, one says so."""
    top_risk, most_benefit = extent
    x_label = "Risk threshold (score read as risk)" if assumed else "Risk threshold"
    x = rate_axis(x_label, (0, top_risk), horizontal=True)
    ticks = linear_ticks(0, _CEILING * most_benefit, as_percent=False, horizontal=False)
    y = Axis(MEASURES["net_benefit"].label, _BOTTOM * most_benefit, _TOP * most_benefit, ticks)
    return replace(x, short_label="Risk threshold"), y


@lru_cache(maxsize=4)
def _risks_up_to(top_risk: float) -> Floats:
    return np.append(0.0, even_risks(top_risk, CELLS))


@cached(1)
def _benefit(series: Series, top_risk: float, prior: float | None, /) -> NetBenefit:
    return net_benefit(series.curve, _risks_up_to(top_risk), prior)


@cached(1)
def _lines(series: Series, extent: _Extent, prior: float | None, /) -> tuple[Line, Line]:
    """Return the line of the series, and that of treating all of its rows."""
    benefit = _benefit(series, extent.top_risk, prior)
    x, y = _axes(extent, assumed=False)

    def thinned(values: Floats) -> tuple[Floats, Floats]:
        # Net benefit falls without bound as the risk nears 1.
        u, v = simplified(x.to_unit(benefit.risks), y.to_unit(values).clip(min=-0.5))
        return x.from_unit(u), y.from_unit(v)

    model = Line(*thinned(benefit.model), color_of(series), 2.4, dash_of(series))
    return model, Line(*thinned(benefit.treat_all), "muted", 1.4, "dashed")


def _add_treat_all_and_none(
    plot: Plot, scene: Scene, cohorts: Sequence[Series], extent: _Extent
) -> None:
    """Draw the trivial rules. `cohorts` has a series for each, of which the first is in front."""
    hint = "The net benefit of flagging every row"
    differ = len({scene.costs.prior_or(series.curve.prevalence) for series in cohorts}) > 1
    if differ:
        for series in cohorts[:1] if len(cohorts) > CROWD else cohorts:
            _, line = _lines(series, extent, scene.prior)
            thin = Line(line.x, line.y, color_of(series), 1, opacity=0.6)
            plot.add(f"treat all/{series.name}", thin)
        sample = Line([], [], "muted", 1, opacity=0.6)
        plot.explain(sample, "treat all", f"{hint}, in the cohort of that colour")
    else:
        plot.add("treat all", _lines(cohorts[0], extent, scene.prior)[1], "treat all", hint)
    treat_none = Line([0, extent.top_risk], [0, 0], "muted", 1.6)
    plot.add("treat none", treat_none, "treat none", "Flagging no row has a net benefit of 0")


def _add_floor(plot: Plot, extent: _Extent) -> None:
    """Hide the curves where they fall too far to matter."""
    floor = _FLOOR * extent.most_benefit
    plot.add("floor", Area(*rectangle(plot.x.low, plot.x.high, plot.y.low, floor), "paper", 1))


def _note_prevalence(plot: Plot, scene: Scene) -> None:
    if scene.prior is not None:
        hint = "The classes are reweighted to the prevalence that was set"
        # A saved figure has this in its scope.
        plot.explain(None, f"at prevalence {percent(scene.prior)}", hint, glossary=True)


@cached(2)
def _stretches(
    _owner: Series, compared: tuple[Series, ...], top_risk: float, prior: float | None, /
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
    plot: Plot, compared: Sequence[Series], stretches: list[_BenefitStretch], extent: _Extent
) -> None:
    """Colour the risks at which one series is highest. Where several tie, the strip is grey."""
    height = _STRIP * extent.most_benefit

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
    if len(compared) > 1:
        hint = "The colour of the highest curve, where it is above treat all and none. Grey: a tie"
        plot.explain(Line([], [], "muted", 7), "highest curve", hint)
    else:
        hint = f"Where {compared[0].name} is above both treat all and treat none"
        plot.explain(Line([], [], color_of(compared[0]), 7), "above both", hint)


def _at_risk(scene: Scene, series: Series, risk: float) -> NetBenefit:
    return net_benefit(series.curve, np.array([risk]), scene.prior)


def _benefit_text(benefit: NetBenefit) -> str:
    """Return the net benefit at a single risk."""
    # Adding 0.0 turns -0.0 into 0.0.
    value = np.format_float_positional(benefit.model[0] + 0.0, 3, fractional=False, trim="-")
    return value.replace("-", "−")


def _avoided_words(benefit: NetBenefit) -> str:
    """Return the interventions avoided at a single risk, with a decimal only near 0 and 100."""
    avoided = benefit.interventions_avoided[0]
    decimals = 1 if abs(avoided) < 10 or avoided > 99 else 0
    return f"{avoided:z,.{decimals}f} interventions avoided per 100".replace("-", "−")


def _note_benefit(plot: Plot, scene: Scene, active: Series, *, named: bool) -> None:
    """Give what the active series is worth at the risk threshold."""
    risk = risk_of(scene.costs)
    benefit = _at_risk(scene, active, risk)
    measure = MEASURES["net_benefit"]
    hint = f"The net benefit at the risk threshold. {measure.help}"
    words = f" at {percent(risk)}: {_benefit_text(benefit)}"
    if named:
        plot.note_on(key_name(active), active.name, words, hint)
    else:
        plot.note(measure.noun + words, hint)
    hint = "So many fewer false positives than by treating all, after allowing for the misses"
    plot.note(_avoided_words(benefit), hint)


def _add_risk(plot: Plot, scene: Scene, extent: _Extent) -> None:
    """Mark the risk threshold, and write on it the cost that implies it, which a drag sets."""
    risk = risk_of(scene.costs)
    x = min(risk, extent.top_risk)
    line = Line([x, x], [_FLOOR * extent.most_benefit, _CEILING * extent.most_benefit], "ink", 1)
    if risk > extent.top_risk:
        hint = "It is FP cost ÷ (FP cost + FN cost), and hardly any row has so high a risk"
        plot.add("risk", replace(line, dash="dotted"), "risk threshold off the axis", hint)
        hint = "That sets the FN cost, and flags the rows from that risk on"
        plot.explain(None, "click the plot to set it", hint, glossary=True)
        label = f"{_risk_words(scene)} →"
    else:
        plot.add("risk", line)
        label = _risk_words(scene)
    # Near either end of the axis, the label turns inwards.
    align = ("start", "middle", "end")[min(int(3 * x / extent.top_risk), 2)]
    plot.add("risk label", Text([x], [_LABEL * extent.most_benefit], (label,), ("ink",), align))


def _risk_words(scene: Scene) -> str:
    """Return the risk threshold and the costs that imply it."""
    costs = f"FN cost {_cost_text(scene.fn_cost)}"
    if scene.fp_cost != 1:
        costs = f"FP:FN {_cost_text(scene.fp_cost)}:{_cost_text(scene.fn_cost)}"
    return f"{percent(risk_of(scene.costs))} ({costs})"


def _cost_text(cost: float) -> str:
    return np.format_float_positional(cost, 3, fractional=False, trim="-")


def _add_threshold(
    plot: Plot, scene: Scene, active: Series, point: OperatingPoint | None, extent: _Extent
) -> None:
    """Mark what the threshold in use is worth at the risk threshold."""
    if point is None or not scene.show_operating_point:
        return
    risk = risk_of(scene.costs)
    floor = _FLOOR * extent.most_benefit
    value = benefit_of(point.tpr, point.fpr, risk, point.prior)
    marker = point_marker([risk], [max(value, floor)], color_of(active), off_axes=value < floor)
    hint = "The net benefit of the threshold in use, which need not be the risk threshold"
    meaning = "threshold off the axes" if marker.off_axes else "threshold"
    plot.add("operating point", marker, meaning, hint, glossary=not marker.off_axes)
    # A threshold that a rule chose need not be the risk. It then lies off the curve, and says so.
    benefit = _at_risk(scene, active, risk)
    if (point.tpr, point.fpr) != (benefit.tpr[0], benefit.fpr[0]):
        has_room_at_right = risk < extent.top_risk / 2
        gap = _GAP_BESIDE_DOT * extent.top_risk
        x = risk + gap if has_room_at_right else risk - gap
        align = "start" if has_room_at_right else "end"
        words = cut_words(scene.decision())
        plot.add("threshold label", Text([x], marker.y, (words,), marker.colors, align))


def _round_risk(position: float, top_risk: float) -> float:
    """Return the risk at a place on the axis, with two digits where it is small or close to 1."""
    risk = float(np.clip(position, top_risk / 200, min(top_risk, 0.995)))
    return float(f"{risk:.2g}") if risk < 0.9 else round(risk, 3)


def _stretch_words(compared: Sequence[Series], stretch: _BenefitStretch) -> str:
    """Return what the strip shows. A series that is compared with no other is never "highest"."""
    names = " and ".join(series.short_name() for series in stretch.highest[:_MOST_NAMED])
    if len(compared) > 1:
        verdict = f"Highest: {names}" if names else "None is above treat all and none"
    elif names:
        verdict = f"{names} is above treat all and none"
    else:
        verdict = f"{compared[0].short_name()} is not above treat all and none"
    return f"{verdict}, from {percent(stretch.low)} to {percent(stretch.high)}"


def _add_mouse(
    plot: Plot,
    scene: Scene,
    listed: Sequence[Series],
    compared: Sequence[Series],
    stretches: list[_BenefitStretch],
    top_risk: float,
    *,
    cut: Sequence[Series],
) -> None:
    """Describe the `listed` series on hover. A drag sets the thresholds of those that it `cut`s."""

    def tooltip_at(position: float) -> list[str]:
        risk = _round_risk(position, top_risk)
        lines = [
            f"Risk threshold {percent(risk)}",
            f"A miss costs as much as {_cost_text((1 - risk) / risk)} false positives",
        ]
        for series in listed[:_MOST_LISTED]:
            benefit = _at_risk(scene, series, risk)
            figures = f"{_benefit_text(benefit)}, {_avoided_words(benefit)}"
            lines.append(f"{series.short_name()}: {figures}")
        if stretches:
            stretch = next(stretch for stretch in reversed(stretches) if stretch.low <= risk)
            lines.append(_stretch_words(compared, stretch))
        return lines

    def traits_at(position: float) -> Traits:
        risk = _round_risk(position, top_risk)
        # Each curve shows what flagging from this risk is worth, so each classifier does that.
        thresholds = dict(scene.kept_thresholds)
        for series in cut:
            case = series.case
            thresholds[case.classifier, case.target] = float(as_thresholds(series.curve, risk))
        fn_cost = float(f"{scene.fp_cost * (1 - risk) / risk:.15g}")
        return {"fn_cost": fn_cost, "kept_thresholds": thresholds}

    plot.follow_mouse_along_x(tooltip_at, traits_at)
