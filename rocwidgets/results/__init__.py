"""The public objects, as thin, documented methods over `inputs` and `inference`."""

from rocwidgets.results.access import cases_of, opening_tune_on, source_of
from rocwidgets.results.curve import Curve
from rocwidgets.results.recalibration import Recalibration
from rocwidgets.results.results import Cohorts, Results
from rocwidgets.results.subsets import only_cohorts

__all__ = [
    "Cohorts",
    "Curve",
    "Recalibration",
    "Results",
    "cases_of",
    "only_cohorts",
    "opening_tune_on",
    "source_of",
]
