"""The overlay of a rule's limit, which is a straight line in ROC space."""

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.analysis.jobs import Answers
from rocwidgets.core.rules.limited import Limited, MaxFlagged
from rocwidgets.inference.decisions.limits import fitted
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.captions import key_name
from rocwidgets.plots.curves import Drawing
from rocwidgets.plots.geometry import simplified
from rocwidgets.plots.layers import Line, Plot
from rocwidgets.plots.spaces import PRSpace, Space, prior_on_show
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import plural
from rocwidgets.text.limits import limit_text

# The weights of the FPR and of the TPR, and the value that their weighted sum has on a line.
_Equation = tuple[float, float, float]


def limit_line(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the line of the rates that just meet the rule's limit."""
    rule = scene.chosen_rule
    marks_thresholds = scene.show_operating_point or scene.show_best
    if not isinstance(rule, Limited) or not scene.shown or not marks_thresholds:
        return
    equation = _equation(scene, rule)
    if equation is None:
        return
    line = _drawing(space, equation)
    meaning = f"limit: {_limit_words(rule)}" if line.visible else None
    if meaning and scene.across_classes and not _is_one_line_for_all(rule, space):
        meaning += f" for {key_name(scene.active_series)}"
    layer = Line(line.x, line.y, "ink", 1.3, "dash_dotted", 0.8)
    plot.add("limit", layer, meaning, f"The rule's limit: {rule.in_words}")


def _is_one_line_for_all(rule: Limited, space: Space) -> bool:
    """Return whether the limit's line is the same at any prevalence."""
    on_axes = ("precision", "tpr") if isinstance(space, PRSpace) else ("fpr", "specificity", "tpr")
    return rule.limited in on_axes


def _is_count(rule: Limited) -> bool:
    return isinstance(rule, MaxFlagged) and rule.needs_rows


def _limit_words(rule: Limited) -> str:
    if _is_count(rule):
        return f"{plural(int(rule.limit), 'row')} flagged"
    sign = "≤" if rule.at_most else "≥"
    measure = MEASURES[rule.limited]
    name = measure.abbreviation or measure.label.lower()
    return f"{name} {sign} {limit_text(rule.limit)}"


def _equation(scene: Scene, rule: Limited) -> _Equation | None:
    """Return the line of the limit in the cohort on show, or None if it has none there."""
    if _is_count(rule):
        return _count_equation(scene, rule)
    limit = rule.limit
    prior = prior_on_show(scene)
    equations = {
        "fpr": (1.0, 0.0, limit),
        "specificity": (1.0, 0.0, 1 - limit),
        "tpr": (0.0, 1.0, limit),
        "precision": (-limit * (1 - prior), (1 - limit) * prior, 0.0),
        "flagged": (1 - prior, prior, limit),
    }
    return equations.get(rule.limited)


def _count_equation(scene: Scene, rule: Limited) -> _Equation | None:
    """Return the line of a number of rows, which limits only the rows that choose."""
    if scene.case != scene.tuning_case:
        return None
    share = fitted(rule, scene.case).on_rows
    if share is None or isinstance(share, str):
        return None
    return 1 - scene.prevalence, scene.prevalence, share


@cached(4)
def _drawing(space: Space, equation: _Equation, /) -> Drawing:
    u, v = space.to_unit(*_rates_along(equation, space))
    has_place = ~np.isnan(v)  # Flagging nothing has no precision.
    return Drawing(*space.from_unit(*simplified(u[has_place], v[has_place], space.cells)), space)


def _rates_along(equation: _Equation, space: Space) -> tuple[Floats, Floats]:
    """Return the FPR and TPR at which a line crosses the grid of `space`, in order."""
    fpr_weight, tpr_weight, total = equation
    crossings = []
    if tpr_weight:
        fpr = np.union1d(space.grid.fpr, [0, 1])
        crossings.append([fpr, (total - fpr_weight * fpr) / tpr_weight])
    if fpr_weight:
        tpr = np.union1d(space.grid.tpr, [0, 1])
        crossings.append([(total - tpr_weight * tpr) / fpr_weight, tpr])
    rates = np.concatenate(crossings, axis=1)
    fpr, tpr = rates[:, ((rates >= 0) & (rates <= 1)).all(axis=0)]
    order = np.argsort(tpr_weight * fpr - fpr_weight * tpr)
    return fpr[order], tpr[order]
