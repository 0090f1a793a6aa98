"""All classes of one classifier at once, each against the rest."""

import math
from collections.abc import Hashable, Sequence
from statistics import fmean

from rocwidgets.analysis import Scene
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.jobs import Answers, Job, in_steps
from rocwidgets.analysis.runner import Pending
from rocwidgets.inference.case import Case
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.inference.sampling import FEW_UNITS, real_rows
from rocwidgets.plots.captions import why_no_curve
from rocwidgets.plots.forest import ForestRow, forest_plot, sorted_rows
from rocwidgets.plots.layers import Plot, remark_plot
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.style import color_of
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.source import Source
from rocwidgets.text.formatting import area_text, plural
from rocwidgets.text.table import Cell

_TITLE = "Classes"


def _class_areas(
    source: Source, classifier: str, progress: Progress
) -> dict[Hashable, tuple[Cell, int]]:
    """Return each class's AUC against the rest, and its number of rows."""
    areas = {}
    for target, _ in in_steps(source.outline.targets, progress):
        auc = MEASURES["auc"].cell(Evaluation(Case(source, classifier, target)))
        positives, _negatives = real_rows(source, target)
        areas[target] = auc, positives
    return areas


def _has_classes_to_draw(scene: Scene) -> bool:
    """Return whether there is a classifier, and a class with an AUC, be it the target or not."""
    if scene.active is None:
        return False
    cases = (Case(scene.source, scene.classifier, target) for target in scene.results.targets)
    return not scene.case.lacks or any(not case.lacks for case in cases)


CLASS_AREAS = Job(
    inputs=lambda scene: (scene.source, scene.classifier),
    work=_class_areas,
    passes=lambda scene: len(scene.results.targets) / 4 if _has_classes_to_draw(scene) else None,
)


def classes_plot(scene: Scene, answers: Answers) -> Plot:
    """Draw the active classifier's AUC for each class. A click makes a class the target."""
    if not _has_classes_to_draw(scene):
        return remark_plot(_TITLE, why_no_curve(scene) or "")
    areas = answers[CLASS_AREAS]
    if isinstance(areas, Pending):
        return remark_plot(_TITLE, f"Sorting each class: {areas}")
    names = {series.key: name for name, series in scene.series_for_each("target", MERGE).items()}
    rows = [
        ForestRow(
            name=names[target],
            cell=auc,
            color=color_of(scene.active_series),
            traits={"target": target},
            size_words=plural(positives, "row"),
            rough=positives < FEW_UNITS,
            highlighted=target == scene.target,
        )
        for target, (auc, positives) in areas.items()
    ]
    title = _TITLE
    if scene.sort_by_value:
        rows = sorted_rows(rows, highest_first=False)
        title += ", worst first"
    plot = forest_plot(title, "AUC against the rest", rows, as_percent=False)
    plot.scope = scope_words(scene, across="classes")
    if plot.scope:
        plot.note(plot.scope)
    _note_mean(plot, rows)
    return plot


def _note_mean(plot: Plot, rows: Sequence[ForestRow]) -> None:
    """Note the macro AUC, or where a cohort lacks a class, the mean of those that it has."""
    areas = [row.cell.value for row in rows if not math.isnan(row.cell.value)]
    mean = area_text(fmean(areas))
    if len(areas) == len(rows):
        plot.note(f"macro AUC {mean}", "The mean of the classes' AUCs")
    else:
        hint = "Some classes have no AUC here, so this is not the macro AUC"
        plot.note(f"mean AUC of {len(areas)} of {len(rows)} classes: {mean}", hint)
