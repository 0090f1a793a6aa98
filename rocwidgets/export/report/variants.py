"""Copies of an analysis, so that making a report changes nothing on screen."""

from typing import Any

from rocwidgets.analysis import Analysis


def variant(analysis: Analysis, **traits: Any) -> Analysis:
    """Return the same analysis but for `traits`, which may include other `results`."""
    known = Analysis.class_trait_names()
    shared = {name: value for name, value in analysis.settings.items() if name in known}
    return Analysis(**{"results": analysis.results, **shared, **traits})
