"""The overlays that sum up all classes: their averages, and a band for those that have no line."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rocwidgets.analysis import Scene
from rocwidgets.analysis.class_jobs import AVERAGE_CURVES, AVERAGE_PRECISIONS, draws_averages
from rocwidgets.analysis.class_series import ClassSet
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.core.curves.path import Path
from rocwidgets.core.curves.point import precision_of
from rocwidgets.core.curves.staircase import Staircase
from rocwidgets.inference.classes.class_curves import class_curves
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.geometry import drawn, simplified
from rocwidgets.plots.layers import Area, Line, Plot
from rocwidgets.plots.spaces import CELLS, PRSpace, Space
from rocwidgets.plots.style import COLORS
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import plural, plural_of

_STYLES = {"macro": (2.8, "solid"), "micro": (2.4, "dotted")}
# Where precision is read. The first recall stands for 0, at which nothing is flagged.
_RECALLS = np.linspace(0, 1, CELLS + 1).clip(1e-9)
# From the lowest to the highest of hundreds of small classes, a band would fill the plot.
_BAND_QUANTILES = 0.05, 0.95

_Priors = tuple[tuple[Hashable, float], ...]
_Outline = tuple[Floats, Floats]


def some_classes_words(scene: Scene) -> str:
    """Return "2 of 3 classes" for a cohort in which only those have a curve, and otherwise "".

    A mean over some of the classes is never called the macro average.
    """
    present = len(scene.source.outline.with_curves)
    total = len(scene.results.targets)
    return "" if present == total else f"{present:,} of {plural(total, scene.target_noun)}"


def average_words(scene: Scene, average: str) -> str:
    """Return what a key or a legend calls the "macro" or the "micro" average."""
    if average == "macro" and (some_classes := some_classes_words(scene)):
        return f"mean of {some_classes}"
    return f"{average} average"


def average_help(scene: Scene, average: str) -> str:
    """Return what an average is, for a tooltip."""
    noun = scene.target_noun
    if average == "macro":
        return f"The mean over the {plural_of(noun)}, in which each counts the same"
    return f"All pairs of a row and a {noun} together, in which large {plural_of(noun)} count more"


def averages(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Add the macro and the micro average of the classes' curves."""
    if scene.classes is None or not draws_averages(scene):
        return
    curves = answers[AVERAGE_CURVES]
    if isinstance(curves, Pending):
        plot.note(f"averages: {curves}")
        return
    # The key reads from front to back, and should start with the macro average.
    for average, curve in reversed(curves.items()):
        words = average_words(scene, average)
        if isinstance(curve, str):
            plot.note(f"no {words}", curve)
            continue
        if average == "macro" and isinstance(space, PRSpace):
            x, y = _precisions(scene.classes, space.set_priors).mean
        else:
            x, y = _drawn_average(curve, _space_of(curve, space))
        width, dash = _STYLES[average]
        line = Line(x, y, "ink", width, dash)
        # A saved figure lists the averages after the classes, with their AUCs.
        plot.add(f"average/{average}", line, words, average_help(scene, average), glossary=True)
    if not scene.averaging.merged:
        plot.note(
            f"averages over {plural_of(scene.target_noun)}: merged rows",
            "These count all folds together",
        )


def _space_of(curve: Staircase, space: Space) -> Space:
    """Return the space of an average, whose precision is at the prevalence of all classes."""
    if isinstance(space, PRSpace):
        return replace(space, prior=curve.prevalence, set_priors=())
    return space


@cached(4)
def _drawn_average(curve: Staircase, space: Space, /) -> _Outline:
    return drawn([curve.trace(space.grid)], space)


def average_precisions(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Note the macro and the micro average of the average precision."""
    if not draws_averages(scene):
        return
    precisions = answers[AVERAGE_PRECISIONS]
    if isinstance(precisions, Pending):
        return
    measure = MEASURES["average_precision"]
    figures = [
        f"{average_words(scene, average).removesuffix(' average')} {measure.format(value)}"
        for average, value in precisions.items()
    ]
    if "micro" in precisions and scene.kept_priors:
        figures[-1] += " at the data's prevalence"
    plot.note(f"{measure.noun}: {', '.join(figures)}", measure.help)


def class_band(plot: Plot, scene: Scene, space: Space, answers: Answers) -> None:
    """Shade where most of the curves lie, if the classes are too many to draw."""
    classes = scene.classes
    if classes is None or not classes.is_banded or not scene.shown:
        return
    if isinstance(space, PRSpace):
        outline = _precisions(classes, space.set_priors).band
    else:
        outline = _band_of_rates(classes, space)
    hint = "At each sensitivity, nine curves in ten lie within it. Click a row to draw its curve"
    # Every legend of a saved figure lists it with the averages.
    plot.add("classes", Area(*outline, COLORS[0], 0.16), band_words(scene), hint, glossary=True)


def band_words(scene: Scene) -> str:
    """Return what a key or a legend calls the band."""
    classes = plural(len(scene.source.outline.with_curves), scene.target_noun)
    return f"middle 90% of {classes}"


def _curves(classes: ClassSet) -> Mapping[Hashable, Staircase]:
    return class_curves(classes.source, classes.classifier)


def _fpr_at(curve: Staircase, tpr: Floats) -> Floats:
    """Return the lowest FPR at which a curve reaches each TPR."""
    step = curve.tpr.searchsorted(tpr).clip(max=len(curve.tpr) - 1)
    if curve.left is curve.right:
        return curve.left[step]
    foot = np.where(step > 0, curve.tpr[step - 1], 0)
    along = (tpr - foot) / (curve.tpr[step] - foot)
    return curve.left[step] + along * (curve.right[step] - curve.left[step])


def _between(first: _Outline, second: _Outline) -> _Outline:
    """Return the outline of the area between two lines that run the same way."""
    return np.concatenate([first[0], second[0][::-1]]), np.concatenate([first[1], second[1][::-1]])


@cached(4)
def _band_of_rates(classes: ClassSet, space: Space, /) -> _Outline:
    tpr = np.union1d(space.grid.tpr.clip(0, 1), [0, 1])
    fpr = np.array([_fpr_at(curve, tpr) for curve in _curves(classes).values()])
    best, worst = np.quantile(fpr, _BAND_QUANTILES, axis=0)
    return _between(drawn([Path(best, tpr)], space), drawn([Path(worst, tpr)], space))


class _Precisions(NamedTuple):
    """The line of the classes' mean precision, and the outline of their band."""

    mean: _Outline
    band: _Outline


@cached(1)
def _fpr_at_recalls(classes: ClassSet) -> Floats:
    return np.array([_fpr_at(curve, _RECALLS) for curve in _curves(classes).values()])


@cached(2)
def _precisions(classes: ClassSet, set_priors: _Priors, /) -> _Precisions:
    """Sum up the precisions at each recall. Each class is at its own prior."""
    curves = _curves(classes)
    prior_of = dict(set_priors)
    precisions = np.array(
        [
            precision_of(fpr, _RECALLS, 1, 1, prior_of.get(target, curve.prevalence))
            for fpr, (target, curve) in zip(_fpr_at_recalls(classes), curves.items(), strict=True)
        ]
    )
    lowest, highest = np.quantile(precisions, _BAND_QUANTILES, axis=0)
    band = _between(simplified(_RECALLS, highest), simplified(_RECALLS, lowest))
    return _Precisions(simplified(_RECALLS, precisions.mean(axis=0)), band)
