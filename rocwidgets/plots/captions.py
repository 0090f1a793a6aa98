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
from rocwidgets.plots.style import is_crowd
from rocwidgets.text.formatting import FLAG_EVERYTHING, FLAG_NOTHING, percent

_NO_LIMIT = LowestCost()
_LONGEST_NAME_IN_KEY = 16


def key_name(series: Series) -> str:
    """Return a series' name, short enough for a plot's key."""
    return series.short_name(_LONGEST_NAME_IN_KEY)


def name_curves(plot: Plot, scene: Scene) -> None:
    """Start the key with the name of each series' line, for a figure that has no table by it.

    Of a crowd of cohorts, only the one that is drawn strong is named.
    """
    in_key = [layer for layer, _ in plot.key]
    lines = {series: line for series, line in plot.legend.items() if line not in in_key}
    if is_crowd(scene):
        lines = {series: line for series, line in lines.items() if series.cohort == scene.cohort}
    plot.key[:0] = [(line, series.short_name()) for series, line in lines.items()]
    plot.hints |= {series.short_name(): series.name for series in lines}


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
    """Return the prevalence that a figure rests on."""
    if scene.cohorts is not None and scene.prior is None:
        return "the cohort's own prevalence"
    return f"prevalence {percent(scene.prior_in_use)}"


def costs_words(scene: Scene) -> str:
    """Return the prevalence and the costs that a figure rests on."""
    return f"{prevalence_words(scene)}, FP:FN cost {scene.fp_cost:g}:{scene.fn_cost:g}"


def why_no_curve(scene: Scene) -> str | None:
    """Return why the active classifier has no curve in the cohort on show, if it has none."""
    if scene.active is None:
        return "No classifier is selected."
    if scene.case.lacks:
        return f"This cohort has {scene.case.lacks}."
    return None
