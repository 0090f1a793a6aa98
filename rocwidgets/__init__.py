"""Jupyter widgets for ROC and DET analysis."""

from rocwidgets.core.curve import Curve, UnreachableLimit
from rocwidgets.core.point import OperatingPoint
from rocwidgets.data.problems import DataWarning, UndefinedCurve
from rocwidgets.data.results import Results

__all__ = [
    "Curve",
    "DataWarning",
    "OperatingPoint",
    "Results",
    "UndefinedCurve",
    "UnreachableLimit",
]
