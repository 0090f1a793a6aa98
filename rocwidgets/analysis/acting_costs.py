"""Whether the two costs act on anything that is shown. Where they do not, the screen omits them."""

from rocwidgets.analysis.detection_costs import reports_detection_costs
from rocwidgets.analysis.scene import Scene
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.rules.registry import LowestCost

_VIEWS_THAT_READ_COSTS = ("cost", "benefit")


def costs_act(scene: Scene) -> bool:
    """Return whether the costs belong to the rule, were changed, or are read by a view or a DCF."""
    in_rule = scene.rule == LowestCost.key
    were_changed = Costs(scene.fp_cost, scene.fn_cost) != Costs()
    are_drawn = scene.open_view in _VIEWS_THAT_READ_COSTS or bool(scene.show_performance_line)
    return in_rule or were_changed or are_drawn or reports_detection_costs(scene)
