"""What the views of probabilities share: which series they can draw, and notes on the rest."""

from collections.abc import Sequence

from rocwidgets.analysis import Scene
from rocwidgets.analysis.series import Series
from rocwidgets.inference.probabilities.score_kinds import has_risks, kind_in_use
from rocwidgets.plots.captions import key_name, why_no_curve
from rocwidgets.plots.layers import Plot
from rocwidgets.sources.kinds import kind_of
from rocwidgets.sources.scores import PROBABILITY

_MOST_NAMED = 3


def with_risks(scene: Scene) -> tuple[Series, ...]:
    """Return the series on show that give each row a probability, on the merged rows."""
    shown = scene.shown_merged
    return tuple(series for series in shown if has_risks(series.case, scene.likelihood_ratios))


def any_risks(scene: Scene) -> bool:
    """Return whether any series gives probabilities, be it selected or not."""
    return any(has_risks(series.case, scene.likelihood_ratios) for series in scene.series.values())


def active_among(scene: Scene, drawn: Sequence[Series]) -> Series | None:
    """Return the series whose threshold is shown, if it is drawn."""
    return next((series for series in drawn if series.case == scene.case), None)


def say_why_empty(plot: Plot, scene: Scene) -> None:
    """Explain a plot that has no series to draw."""
    if not scene.shown:
        plot.say(why_no_curve(scene) or "")
    elif any(kind_in_use(case, scene.likelihood_ratios) == PROBABILITY for case in scene.cases):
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


def first_names(series: Sequence[Series]) -> str:
    """Return the first few names, short enough for a key."""
    names = ", ".join(map(key_name, series[:_MOST_NAMED]))
    if len(series) > _MOST_NAMED:
        names += f" and {len(series) - _MOST_NAMED} more"
    return names


def add_notes(plot: Plot, scene: Scene, drawn: Sequence[Series]) -> None:
    """Say in the key what was assumed of the scores, and which series are left out."""
    if any(kind_of(series.case.source, series.case.classifier).assumed for series in drawn):
        plot.note("scores read as probabilities")
    left_out = [series for series in scene.shown_merged if series not in drawn]
    if left_out:
        plot.note(f"not drawn: {first_names(left_out)}")
    if not scene.averaging.merged:
        plot.note("merged rows")
