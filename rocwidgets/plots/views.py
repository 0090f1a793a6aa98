"""The views by name. To add an overlay, write a function and list it here."""

from collections.abc import Callable, Sequence

from rocwidgets.analysis import Analysis, slow
from rocwidgets.analysis.jobs import Pending
from rocwidgets.core.wording import percent
from rocwidgets.plots import curves, decisions, mouse
from rocwidgets.plots.by_threshold import rates_plot, scores_plot
from rocwidgets.plots.classes import classes_plot
from rocwidgets.plots.cost import cost_plot
from rocwidgets.plots.layers import Plot
from rocwidgets.plots.spaces import Space, det_space, pr_space, roc_space
from rocwidgets.plots.words import costs_words, shortened

Overlay = Callable[[Plot, Analysis, Space], None]

# From back to front.
_LINES: Sequence[Overlay] = (
    curves.partial_range,
    curves.bands,
    curves.chance,
    decisions.hull,
    decisions.convex_curves,
    decisions.performance_line,
    curves.error_bars,
    curves.curves,
)
_MARKS: Sequence[Overlay] = (
    decisions.default_thresholds,
    decisions.best_points,
    decisions.operating_point,
    mouse.handles,
)


def _compose(analysis: Analysis, space: Space, *overlays: Overlay) -> Plot:
    plot = Plot(space.title, space.x, space.y)
    for overlay in overlays:
        overlay(plot, analysis, space)
    return plot


def roc_plot(analysis: Analysis) -> Plot:
    """True positive rate against false positive rate."""
    return _compose(analysis, roc_space(analysis), curves.areas, curves.perfect, *_LINES, *_MARKS)


def det_plot(analysis: Analysis) -> Plot:
    """Miss rate against false-alarm rate, on normal-deviate axes."""
    overlays = curves.few_errors, *_LINES, decisions.equal_errors, *_MARKS
    plot = _compose(analysis, det_space(analysis), *overlays)
    if analysis.active is not None:
        lowest = analysis.curve().follow("cost", 0, analysis.costs).dcf
        whose = f" of {shortened(analysis.active, 16)}" if len(analysis.selected) > 1 else ""
        plot.key.append((None, f"minDCF{whose} {lowest:.3g} ({costs_words(analysis)})"))
    return plot


def pr_plot(analysis: Analysis) -> Plot:
    """Precision against recall, at the prior in use."""
    lines = curves.chance, decisions.hull, decisions.convex_curves, curves.curves
    plot = _compose(analysis, pr_space(analysis), *lines, *_MARKS)
    if analysis.active is not None:
        area = _average_precision(analysis)
        prior = "" if analysis.prior is None else f" at prior {percent(analysis.prior)}"
        merged = "" if analysis.averaging == "merge" else ", merged rows"
        whose = shortened(analysis.active, 16)
        plot.key.append((None, f"average precision of {whose}{prior}{merged}: {area}"))
    return plot


def _average_precision(analysis: Analysis) -> str:
    area = slow.average_precision(analysis, analysis.active)
    return str(area) if isinstance(area, Pending) else f"{area:.3f}"


VIEWS: dict[str, Callable[[Analysis], Plot]] = {
    "roc": roc_plot,
    "det": det_plot,
    "pr": pr_plot,
    "scores": scores_plot,
    "rates": rates_plot,
    "cost": cost_plot,
    "classes": classes_plot,
}
