"""How plots and read-outs name thresholds, rules and costs."""

from rocwidgets.analysis import Analysis
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.core.rules.mixing import Vertex
from rocwidgets.core.rules.registry import LowestCost, Rule
from rocwidgets.inference.decisions.threshold_text import threshold_text
from rocwidgets.inference.measures import MEASURES
from rocwidgets.text.formatting import percent

_NO_LIMIT = LowestCost()


def vertex_words(curve: RankedCurve, vertex: Vertex) -> str:
    """The threshold of a hull's corner; on a vertical average, which has none, its rates."""
    if vertex.fpr == vertex.tpr and vertex.fpr in (0, 1):
        return "flag everything" if vertex.fpr else "flag nothing"
    if vertex.threshold is None:
        return rates_words(vertex.fpr, vertex.tpr)
    fold = "" if vertex.fold is None else f" (fold {vertex.fold})"
    return threshold_text(curve, vertex.threshold) + fold


def rates_words(fpr: float, tpr: float, rule: Rule = _NO_LIMIT) -> str:
    """A place in ROC space, in enough digits to tell it from the limit of `rule`."""
    return f"TPR {MEASURES['tpr'].under(rule, tpr)}, FPR {MEASURES['fpr'].under(rule, fpr)}"


def costs_words(analysis: Analysis) -> str:
    """The prior and the costs that a figure rests on."""
    costs = f"FP:FN cost {analysis.fp_cost:g}:{analysis.fn_cost:g}"
    own = analysis.cohorts is not None and analysis.prior is None
    return (
        "the cohort's own prior" if own else f"prior {percent(analysis.prior_in_use)}"
    ) + f", {costs}"


def why_no_curve(analysis: Analysis) -> str | None:
    """Why the active classifier has no curve in the cohort on show, if it has none."""
    if analysis.active is None:
        return "No classifier is selected."
    return analysis.case.lacks and f"This cohort has {analysis.case.lacks}."
