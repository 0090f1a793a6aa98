"""How plots and read-outs name thresholds, rules and costs."""

from rocwidgets.analysis import Scene
from rocwidgets.analysis.series import Series
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.rules.mixing import Vertex
from rocwidgets.core.rules.registry import LowestCost, Rule
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.decisions.threshold_text import threshold_text
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.layers import Plot
from rocwidgets.plots.scope import banded_words, set_priors_words
from rocwidgets.plots.style import is_faint
from rocwidgets.text.formatting import FLAG_EVERYTHING, FLAG_NOTHING, percent

_NO_LIMIT = LowestCost()
_LONGEST_NAME_IN_KEY = 16


def key_name(series: Series) -> str:
    """Return a series' name, short enough for a plot's key."""
    return series.short_name(_LONGEST_NAME_IN_KEY)


def name_curves(plot: Plot, scene: Scene) -> None:
    """Start the key with the name of each series' line, for a figure that has no table by it.

    Of a crowd, only those that are drawn strong are named.
    """
    in_key = [layer for layer, _ in plot.key]
    lines = {
        series: line
        for series, line in plot.legend.items()
        if line not in in_key and not is_faint(scene, series)
    }
    plot.key[:0] = [(line, series.short_name()) for series, line in lines.items()]
    plot.hints |= {series.short_name(): series.name for series in lines}


def note_banded(plot: Plot, scene: Scene) -> None:
    """Say in the key that only some classes are drawn, for a plot with no band for the others."""
    if words := banded_words(scene):
        plot.note(words, "Click a row of the table to draw another")


def cut_words(decision: Decision) -> str:
    """Return which scores a decision flags, as in "≥ 0.62", or else "flag nothing"."""
    words = decision.threshold_words
    if words in (FLAG_NOTHING, FLAG_EVERYTHING):
        return words
    sign = "≤" if decision.tuning.curve.lower else "≥"
    return f"{sign} {words}"


def vertex_words(curve: RankedCurve, vertex: Vertex) -> str:
    """Return the threshold of a hull's corner, or on a vertical average its rates."""
    if vertex.fpr == vertex.tpr and vertex.fpr in (0, 1):
        return FLAG_EVERYTHING if vertex.fpr else FLAG_NOTHING
    if vertex.threshold is None:
        return rates_words(vertex.fpr, vertex.tpr)
    fold = "" if vertex.fold is None else f" (fold {vertex.fold})"
    return threshold_text(curve, vertex.threshold) + fold


def rates_words(fpr: float, tpr: float, rule: Rule = _NO_LIMIT) -> str:
    """Return a TPR and an FPR, in enough digits to tell them from the limit of `rule`."""
    rates = (MEASURES["tpr"], tpr), (MEASURES["fpr"], fpr)
    return ", ".join(f"{rate.abbreviation} {rate.under(rule, value)}" for rate, value in rates)


def prevalence_words(scene: Scene) -> str:
    """Return the prevalence that a figure of the target rests on."""
    if scene.cohorts is not None and scene.prior is None:
        return "the cohort's own prevalence"
    return f"prevalence {percent(scene.prior_in_use)}"


def series_prevalence_words(scene: Scene) -> str:
    """Return the prevalence that the series on show rest on. Classes each have their own."""
    if not scene.across_classes:
        return prevalence_words(scene)
    own = f"each {scene.target_noun}'s own prevalence"
    priors = set_priors_words(scene)
    return f"{own}, but {priors}" if priors else own


def costs_words(scene: Scene, prevalence: str = "") -> str:
    """Return the costs that a figure rests on, after the `prevalence` or else the target's."""
    costs = f"FP:FN cost {scene.fp_cost:g}:{scene.fn_cost:g}"
    return f"{prevalence or prevalence_words(scene)}, {costs}"


def series_noun(scene: Scene) -> str:
    """Return what each series stands for, as the screen calls it."""
    return scene.target_noun if scene.across_classes else scene.series_stand_for


def why_no_curve(scene: Scene) -> str | None:
    """Return why the active classifier has no curve in the cohort on show, if it has none."""
    if scene.active is None:
        return "No classifier is selected."
    if scene.case.lacks:
        return f"This cohort has {scene.case.lacks}."
    return None
