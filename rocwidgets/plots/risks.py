"""What the views of probabilities share: whose they can draw, and what they say of the rest."""

from collections.abc import Sequence

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.scene import Series
from rocwidgets.inference.probabilities.score_kinds import has_risks, kind_in_use
from rocwidgets.plots.captions import why_no_curve
from rocwidgets.plots.layers import Plot
from rocwidgets.sources.kinds import PROBABILITY, kind_of
from rocwidgets.text.formatting import shortened


def with_risks(analysis: Analysis) -> tuple[Series, ...]:
    """The series on show that these views can draw, on the merged rows."""
    return tuple(
        series
        for series in analysis.shown(MERGE)
        if has_risks(series.case, analysis.likelihood_ratios)
    )


def any_risks(analysis: Analysis) -> bool:
    """Whether the data calls for these views, whichever classifiers are selected."""
    return any(
        has_risks(series.case, analysis.likelihood_ratios)
        for series in analysis.scene.series.values()
    )


def active_among(analysis: Analysis, drawn: Sequence[Series]) -> Series | None:
    """The series whose threshold is shown, if it is drawn."""
    return next((series for series in drawn if series.case == analysis.case), None)


def say_why_empty(plot: Plot, analysis: Analysis) -> None:
    """Explain a plot that has no series to draw."""
    if not analysis.shown():
        plot.say(why_no_curve(analysis) or "")
    elif PROBABILITY in [kind_in_use(case, analysis.likelihood_ratios) for case in analysis.cases]:
        plot.say(
            "These scores were counted in bins.",
            "Collect the frame, or round",
            "them to 3 decimals.",
        )
    else:
        plot.say(
            "These scores are not probabilities.",
            "results.recalibration()",
            "turns them into some.",
        )


def names(series: Sequence[Series]) -> str:
    """The first few names, short enough for a key."""
    more = f" and {len(series) - 3} more" if len(series) > 3 else ""
    return ", ".join(shortened(it.name, 16) for it in series[:3]) + more


def add_remarks(plot: Plot, analysis: Analysis, drawn: Sequence[Series]) -> None:
    """Say in the key what was assumed of the scores, and who is left out."""
    if any(kind_of(it.case.source, it.case.classifier).assumed for it in drawn):
        plot.key.append((None, "scores read as probabilities"))
    if left_out := [series for series in analysis.shown(MERGE) if series not in drawn]:
        plot.key.append((None, f"not drawn: {names(left_out)}"))
    if not analysis.scene.averaging.merged:
        plot.key.append((None, "merged rows"))
