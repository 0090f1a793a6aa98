"""The plots of a static figure, and what their legends say."""

from collections.abc import Sequence
from dataclasses import replace

from rocwidgets.analysis import Analysis, Scene, lock_of, scene_of
from rocwidgets.analysis.class_jobs import AVERAGE_AUCS, DRAWN_AVERAGES
from rocwidgets.analysis.detection_costs import reports_detection_costs
from rocwidgets.analysis.jobs import request_answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.class_averages import average_words, band_words
from rocwidgets.plots.layers import Key, Plot, Points
from rocwidgets.plots.pooled import curve_scene
from rocwidgets.plots.style import is_faint
from rocwidgets.plots.views import VIEWS, CurvePlot
from rocwidgets.tables.series import legend_table


def plots_and_legends(analysis: Analysis, names: Sequence[str]) -> tuple[list[Plot], list[Key]]:
    """Return the plot of each of these views, and a legend for each.

    A legend names the plot's series, and explains the marks that no earlier one has explained.
    """
    plots: list[Plot] = []
    legends = []
    with lock_of(analysis):
        scene = scene_of(analysis)
        for name in names:
            view = VIEWS[name]
            draw = view.exported
            plot = draw(scene, request_answers(analysis, view.needs, wait=True))
            drawn_scene = curve_scene(scene) if isinstance(draw, CurvePlot) else scene
            names_of_series = _series_entries(drawn_scene, plot, view.measures)
            averages = _average_entries(analysis, plot, view.measures)
            legends.append(averages + names_of_series + _new_entries(plot, plots))
            plots.append(plot)
    return plots, legends


def _series_entries(scene: Scene, plot: Plot, measures: Sequence[str]) -> Key:
    """Return each series' line with its name and `measures`, and then the notes on those."""
    if not reports_detection_costs(scene):
        measures = [key for key in measures if key != "min_dcf"]
    listed = list(plot.legend)
    if scene.across_classes:
        listed = [series for series in listed if not is_faint(scene, series)]
    table = legend_table(scene, listed, measures)
    words_of = table.to_legend()
    entries: Key = [(plot.legend[series], words_of[series]) for series in listed]
    return entries + [(None, note) for note in table.notes]


def _average_entries(analysis: Analysis, plot: Plot, measures: Sequence[str]) -> Key:
    """Return any band of classes and their averages, with AUCs if the classes have theirs."""
    entries: Key = []
    for average in DRAWN_AVERAGES:
        if line := plot.layers.get(f"average/{average}"):
            words = average_words(scene_of(analysis), average)
            if "auc" in measures:
                cells = request_answers(analysis, [AVERAGE_AUCS], wait=True)[AVERAGE_AUCS]
                assert not isinstance(cells, Pending)
                words += f": {MEASURES['auc'].label} {cells[average].text} {cells[average].aside}"
            entries.append((line, words))
    if band := plot.layers.get("classes"):
        entries.append((band, band_words(scene_of(analysis))))
    return entries


def _new_entries(plot: Plot, earlier_plots: Sequence[Plot]) -> Key:
    """Return the plot's key, without its glossary and what its scope or an earlier key says."""
    explained = {(type(layer), words) for other in earlier_plots for layer, words in other.key}
    entries: Key = []
    for layer, words in plot.key:
        repeats_scope = layer is None and words == plot.scope
        if (type(layer), words) in explained or repeats_scope or words in plot.glossary:
            continue
        sample = replace(layer, colors=(layer.key_color,)) if isinstance(layer, Points) else layer
        entries.append((sample, plot.in_full.get(words, words)))
    return entries
