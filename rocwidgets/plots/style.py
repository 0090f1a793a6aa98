"""Colours and dashes. "ink", "muted" and "paper" are left to whoever draws, to suit the theme."""

from dataclasses import replace

from rocwidgets.analysis import Scene
from rocwidgets.analysis.series import Series
from rocwidgets.plots.layers import Line

# After Okabe and Ito's colour-blind safe set, with the blue lightened for dark themes.
COLORS = ("#1580C4", "#D55E00", "#009E73", "#CC79A7", "#DB9600", "#56B4E9", "#8C8C3A")
# More lines than there are colours are a crowd.
CROWD = len(COLORS)
DASHES = ("solid", "dashed", "dotted", "dash_dotted")
# Lengths of dash and gap, in pixels.
DASH_PATTERNS = {"solid": (), "dashed": (7, 4), "dotted": (2, 3), "dash_dotted": (8, 3, 2, 3)}


def color_of(series: Series) -> str:
    """Return a series' colour, which is the same in every view."""
    return COLORS[series.place % len(COLORS)]


def dash_of(series: Series) -> str:
    """Return a series' dash. Each cohort has its own, and classifiers do once colours run out."""
    if series.among_cohorts:
        return DASHES[series.place % len(DASHES)]
    return DASHES[series.place // len(COLORS) % len(DASHES)]


def is_crowd(scene: Scene) -> bool:
    """Return whether there are more cohorts or classes than colours and dashes can tell apart."""
    if scene.classes is not None:
        return scene.classes.is_crowd
    return scene.across_cohorts and len(scene.shown) > CROWD


def is_faint(scene: Scene, series: Series) -> bool:
    """Return whether a series is in a crowd, and neither the picked one nor among the worst."""
    if not is_crowd(scene):
        return False
    if scene.classes is None:
        return series.cohort != scene.cohort
    return series.key != scene.target and all(series.key != bad.key for bad in scene.classes.worst)


def faded_in_crowd(scene: Scene, series: Series, line: Line) -> Line:
    """Return a series' line, made thin and faint if that series `is_faint`."""
    return replace(line, width=1, opacity=0.25) if is_faint(scene, series) else line
