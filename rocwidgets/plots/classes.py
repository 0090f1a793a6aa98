"""All classes of one classifier at once, each against the rest."""

from collections.abc import Hashable

import numpy as np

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


CLASS_AREAS = Job(
    inputs=lambda scene: (scene.source, scene.classifier),
    work=_class_areas,
    passes=lambda scene: None if scene.case.lacks else len(scene.results.targets) / 4,
)


def classes_plot(scene: Scene, answers: Answers) -> Plot:
    """Draw the active classifier's AUC for each class. A click makes a class the target."""
    if reason := why_no_curve(scene):
        return remark_plot(_TITLE, reason)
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
    # A cohort may lack a class, which then has no AUC.
    macro_auc = float(np.nanmean([row.cell.value for row in rows]))
    plot.note(f"macro AUC {area_text(macro_auc)}", "The mean of the classes' AUCs")
    return plot
