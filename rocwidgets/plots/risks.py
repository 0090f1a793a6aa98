"""What the views of probabilities share: which series they can draw, and notes on the rest."""

from collections.abc import Sequence

from rocwidgets.analysis import Scene
from rocwidgets.analysis.series import Series
from rocwidgets.inference.probabilities.score_kinds import has_risks, kind_in_use
from rocwidgets.plots.captions import key_name, why_no_curve
from rocwidgets.plots.layers import Plot
from rocwidgets.plots.recalibration import can_recalibrate, recalibrates
from rocwidgets.sources.kinds import kind_of
from rocwidgets.sources.scores import PROBABILITY
from rocwidgets.text.formatting import some


def with_risks(scene: Scene) -> tuple[Series, ...]:
    """Return the series on show that give each row a probability, on the merged rows."""
    shown = scene.shown_merged
    return tuple(series for series in shown if has_risks(series.case, scene.likelihood_ratios))


def any_risks(scene: Scene) -> bool:
    """Return whether any series gives probabilities, be it selected or not."""
    candidates = scene.classifier_series if scene.across_classes else scene.series
    return any(has_risks(series.case, scene.likelihood_ratios) for series in candidates.values())


def has_calibration_view(scene: Scene) -> bool:
    """Return whether there are probabilities, or a recalibration could make some."""
    return any_risks(scene) or can_recalibrate(scene)


def has_benefit_view(scene: Scene) -> bool:
    """Return whether there are probabilities, or a recalibration makes some."""
    return any_risks(scene) or recalibrates(scene)


def active_among(scene: Scene, drawn: Sequence[Series]) -> Series | None:
    """Return the series whose threshold is shown, if it is drawn."""
    return next((series for series in drawn if series.case == scene.case), None)


def say_why_empty(plot: Plot, scene: Scene) -> None:
    """Explain a plot that has no series to draw."""
    if not scene.shown or (scene.across_classes and scene.case.lacks):
        plot.say(why_no_curve(scene) or "")
    elif any(kind_in_use(case, scene.likelihood_ratios) == PROBABILITY for case in scene.cases):
        plot.say(
            "These scores were counted in bins.",
            "Collect the frame, or round",
            "them to 3 decimals.",
        )
    elif can_recalibrate(scene):
        plot.say("These scores are not probabilities.", "“Recalibrate” turns them into some.")
    else:
        plot.say(
            "These scores are not probabilities.",
            "results.recalibration()",
            "turns them into some.",
        )


def first_names(series: Sequence[Series]) -> str:
    """Return the first few names, short enough for a key."""
    return some([key_name(each) for each in series])


def assumes_probabilities(drawn: Sequence[Series]) -> bool:
    """Return whether some scores were taken for probabilities only as they lie from 0 to 1."""
    return any(kind_of(series.case.source, series.case.classifier).assumed for series in drawn)


def note_what_is_left_out(plot: Plot, scene: Scene) -> None:
    """Say in the key which series are not drawn, and that folds are not kept apart."""
    with_probabilities = with_risks(scene)
    left_out = [series for series in scene.shown_merged if series not in with_probabilities]
    if left_out:
        plot.note(f"not drawn: {first_names(left_out)}", "Their scores are not probabilities")
    note_merged_folds(plot, scene)


def note_merged_folds(plot: Plot, scene: Scene) -> None:
    """Say in the key that the folds are merged, where other views keep them apart."""
    if not scene.averaging.merged:
        plot.note("merged rows", "This figure counts all folds together")
