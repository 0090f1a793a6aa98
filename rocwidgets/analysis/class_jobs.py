"""The jobs that go over all classes: their averages, and their confusions."""

import math
from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean

from rocwidgets.analysis.jobs import Job, in_steps
from rocwidgets.analysis.scene import Scene
from rocwidgets.core.curves.staircase import Staircase
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.inference.classes.areas import average_auc
from rocwidgets.inference.classes.average_curve import average_shape
from rocwidgets.inference.classes.class_curves import class_curves
from rocwidgets.inference.classes.confusion import (
    ClassConfusion,
    class_confusion,
    why_no_confusion,
)
from rocwidgets.inference.classes.uncertainty import average_interval_or_reason, compare_averages
from rocwidgets.inference.measures import auc_cell
from rocwidgets.inference.number_formats import UNDEFINED
from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.source import Source
from rocwidgets.text.table import Cell

# The averages that are drawn.
DRAWN_AVERAGES = ("macro", "micro")
_PASSES_A_CLASS = 0.25


def passes_over_classes(scene: Scene, classifiers: int = 1) -> float:
    """Return how many passes it takes to go over all classes of so many classifiers."""
    return classifiers * len(scene.results.targets) * _PASSES_A_CLASS


def draws_averages(scene: Scene) -> bool:
    """Return whether the classes are drawn, with their averages."""
    return scene.across_classes and scene.has_class_averages and bool(scene.shown)


def compares_macro_aucs(scene: Scene) -> bool:
    """Return whether there are several classifiers, and several classes to judge them on."""
    return scene.has_class_averages and len(scene.results.classifiers) > 1


def _passes_for_averages(scene: Scene) -> float | None:
    return passes_over_classes(scene) if draws_averages(scene) else None


def _average_curves(source: Source, name: str, progress: Progress) -> dict[str, Staircase | str]:
    """Return each average's curve, or why it has none."""
    curves: dict[str, Staircase | str] = {}
    for average, _ in in_steps(DRAWN_AVERAGES, progress):
        try:
            curves[average] = average_shape(source, name, average)
        except (NoRows, UndefinedCurve) as reason:
            curves[average] = str(reason)
    return curves


AVERAGE_CURVES = Job(
    inputs=lambda scene: (scene.source, scene.classifier),
    work=_average_curves,
    passes=_passes_for_averages,
)


def _average_precisions(
    source: Source, name: str, priors: Mapping[Hashable, float], progress: Progress
) -> dict[str, float]:
    """Return the macro average at each class's own prior, and any micro average at the data's."""
    curves = class_curves(source, name)
    of_classes = [curve.average_precision(priors.get(target)) for target, curve in curves.items()]
    precisions = {"macro": fmean(of_classes)}
    micro = _average_curves(source, name, progress)["micro"]
    if isinstance(micro, Staircase):
        precisions["micro"] = micro.average_precision()
    return precisions


AVERAGE_PRECISIONS = Job(
    inputs=lambda scene: (scene.source, scene.classifier, scene.kept_priors),
    work=_average_precisions,
    passes=_passes_for_averages,
)


def _average_auc_cell(source: Source, name: str, average: str, progress: Progress) -> Cell:
    try:
        auc = average_auc(source, name, average)
    except (NoRows, UndefinedCurve) as reason:
        return Cell(math.nan, UNDEFINED, hint=str(reason))
    return auc_cell(auc, average_interval_or_reason(source, name, average, progress))


def _average_aucs(source: Source, name: str, progress: Progress) -> dict[str, Cell]:
    return {
        average: _average_auc_cell(source, name, average, step_progress)
        for average, step_progress in in_steps(DRAWN_AVERAGES, progress)
    }


AVERAGE_AUCS = Job(
    inputs=lambda scene: (scene.source, scene.classifier),
    work=_average_aucs,
    passes=_passes_for_averages,
)


def _macro_aucs(source: Source, progress: Progress) -> dict[str, Cell]:
    return {
        name: _average_auc_cell(source, name, "macro", step_progress)
        for name, step_progress in in_steps(list(source.outline.scores), progress)
    }


def _macro_passes(scene: Scene) -> float | None:
    if not compares_macro_aucs(scene):
        return None
    return passes_over_classes(scene, len(scene.results.classifiers))


MACRO_AUCS = Job(inputs=lambda scene: (scene.source,), work=_macro_aucs, passes=_macro_passes)


def _macro_comparisons(
    source: Source, names: Sequence[str], progress: Progress
) -> tuple[Comparison, ...]:
    return compare_averages(source, names, "macro", progress=progress)


def _comparison_passes(scene: Scene) -> float | None:
    has_curves = bool(scene.source.outline.with_curves)
    return _macro_passes(scene) if len(scene.selected) > 1 and has_curves else None


MACRO_COMPARISONS = Job(
    inputs=lambda scene: (scene.source, scene.selected),
    work=_macro_comparisons,
    passes=_comparison_passes,
)


def _confusion(source: Source, name: str, _progress: Progress) -> ClassConfusion:
    return class_confusion(source, name)


def _confusion_passes(scene: Scene) -> float | None:
    return None if why_no_confusion(scene.source, scene.classifier) else passes_over_classes(scene)


CONFUSION = Job(
    inputs=lambda scene: (scene.source, scene.classifier), work=_confusion, passes=_confusion_passes
)
