"""The AUC of one classifier for each class, label or horizon, as a forest plot."""

import math
from collections.abc import Hashable, Iterable, Mapping
from statistics import fmean

from rocwidgets.analysis import Scene
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.class_jobs import passes_over_classes
from rocwidgets.analysis.class_series import class_auc_cells
from rocwidgets.analysis.jobs import Answers, Job
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.series import SeriesSet
from rocwidgets.inference.sampling import FEW_UNITS
from rocwidgets.plots.captions import why_no_curve
from rocwidgets.plots.class_averages import some_classes_words
from rocwidgets.plots.forest import ForestRow, forest_plot, sorted_rows
from rocwidgets.plots.layers import Plot, remark_plot
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.style import color_of
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import area_text, plural, plural_of
from rocwidgets.text.table import Cell


def _class_areas(source: Source, classifier: str, _progress: Progress) -> Mapping[Hashable, Cell]:
    return class_auc_cells(source, classifier)


def _has_classes_to_draw(scene: Scene) -> bool:
    """Return whether there is a classifier, and a class with an AUC, be it the target or not."""
    return scene.active is not None and bool(scene.source.outline.with_curves)


CLASS_AREAS = Job(
    inputs=lambda scene: (scene.source, scene.classifier),
    work=_class_areas,
    passes=lambda scene: passes_over_classes(scene) if _has_classes_to_draw(scene) else None,
)


def classes_label(scene: Scene) -> str:
    """Return the name of this view, which is "Classes", "Labels" or "Horizons"."""
    return plural_of(scene.target_noun).capitalize()


def classes_plot(scene: Scene, answers: Answers) -> Plot:
    """Draw the active classifier's AUC for each class. A click makes a class the target."""
    title = classes_label(scene)
    if not _has_classes_to_draw(scene):
        return remark_plot(title, why_no_curve(scene) or "")
    areas = answers[CLASS_AREAS]
    if isinstance(areas, Pending):
        return remark_plot(title, f"Sorting each {scene.target_noun}: {areas}")
    classes = scene.series_for_each("target", MERGE)
    one_color = None if scene.across_classes else color_of(scene.active_series)
    worst_first = scene.sort_by_value and not scene.has_horizons
    label = "AUC against the rest" if scene.target_noun == "class" else "AUC"
    # As on ROC, the target is singled out along with its dot.
    picked = scene.target if scene.show_operating_point or not scene.across_classes else None
    plot = _forest(classes, picked, one_color, worst_first, label).copy()
    plot.title = f"{title}, worst first" if worst_first else title
    plot.scope = scope_words(scene, across="classes")
    if plot.scope:
        plot.note(plot.scope)
    if not scene.has_horizons:
        _note_mean(plot, scene, areas.values())
    return plot


@cached(1)
def _forest(
    classes: SeriesSet, target: Hashable, one_color: str | None, worst_first: bool, label: str, /
) -> Plot:
    """Return the forest plot, which among many classes is too slow to make at every gesture."""
    rows = []
    for series in classes.values():
        positives, _negatives = series.real_rows
        source = series.case.source.all_targets
        row = ForestRow(
            name=series.name,
            cell=class_auc_cells(source, series.case.classifier)[series.key],
            color=one_color or color_of(series),
            traits=series.activating_traits,
            size_words=plural(positives, "event" if source.outline.follow_up else "row"),
            rough=positives < FEW_UNITS,
            highlighted=series.key == target,
        )
        rows.append(row)
    if worst_first:
        rows = sorted_rows(rows, highest_first=False)
    return forest_plot("", label, rows, as_percent=False)


def _note_mean(plot: Plot, scene: Scene, cells: Iterable[Cell]) -> None:
    """Note the macro AUC, or where a cohort lacks a class, the mean of those that it has."""
    mean = area_text(fmean(cell.value for cell in cells if not math.isnan(cell.value)))
    nouns = plural_of(scene.target_noun)
    if some_classes := some_classes_words(scene):
        hint = f"Some {nouns} have no AUC here, so this is not the macro AUC"
        plot.note(f"mean AUC of {some_classes}: {mean}", hint)
    else:
        plot.note(f"macro AUC {mean}", f"The mean of the AUCs of the {nouns}")
