"""Copies of an analysis, so that making a report changes nothing on screen."""

from typing import Any

from rocwidgets.analysis import Analysis, scene_of

# More curves could not be told apart on paper.
MOST_DRAWN = 14


def variant(analysis: Analysis, **traits: Any) -> Analysis:
    """Return the same analysis but for `traits`, which may include other `results`."""
    trait_names = Analysis.class_trait_names()
    shared = {name: value for name, value in analysis.settings.items() if name in trait_names}
    return Analysis(**{"results": analysis.results, **shared, **traits})


def with_drawable_classifiers(analysis: Analysis) -> Analysis:
    """Return `analysis` with no more classifiers than a figure can show."""
    if not scene_of(analysis).across_classifiers:
        return analysis
    return with_leading_classifiers(analysis, MOST_DRAWN)


def with_leading_classifiers(analysis: Analysis, most: int) -> Analysis:
    """Return `analysis`, or from a crowd only the active classifier and those of highest AUC."""
    scene = scene_of(analysis)
    if len(scene.shown) <= most:
        return analysis
    ranked = sorted(
        scene.shown, key=lambda series: (series.name != scene.active, -series.curve.auc)
    )
    return variant(analysis, selected=[series.name for series in ranked[:most]])
