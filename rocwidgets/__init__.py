"""Jupyter widgets for ROC and DET analysis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rocwidgets.analysis import Analysis
from rocwidgets.core.curve import Curve
from rocwidgets.core.point import OperatingPoint
from rocwidgets.core.rules import UnreachableLimit
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.data.example import example
from rocwidgets.data.files import read, read_trials
from rocwidgets.data.problems import DataWarning, UndefinedCurve
from rocwidgets.data.results import Results
from rocwidgets.export import plot

if TYPE_CHECKING:
    from rocwidgets.widgets import *  # noqa: F403

# These load on first use, so that computing numbers loads no widget library.
_WIDGETS = [
    "AveragingSelector",
    "ClassFigure",
    "ClassifierToggles",
    "ComparisonTable",
    "ConfusionMatrix",
    "CostControls",
    "CostFigure",
    "CurveBuilder",
    "DETFigure",
    "Explorer",
    "MeasureTable",
    "OverlayControls",
    "PRFigure",
    "Playground",
    "ROCFigure",
    "RateFigure",
    "ScoreFigure",
    "TargetSelector",
    "ThresholdControl",
    "Uploader",
    "explore",
]
__all__ = [
    "Analysis",
    "Curve",
    "DataWarning",
    "NoInterval",
    "OperatingPoint",
    "Results",
    "UndefinedCurve",
    "UnreachableLimit",
    "example",
    "plot",
    "read",
    "read_trials",
]
__all__ += _WIDGETS


def __getattr__(name: str) -> Any:
    if name not in _WIDGETS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("rocwidgets.widgets"), name)


def __dir__() -> list[str]:
    return __all__
