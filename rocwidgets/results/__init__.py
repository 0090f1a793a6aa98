"""The public objects, as thin, documented methods over `inputs` and `inference`."""

from rocwidgets.results.cohorts import cases_of, opening_tune_on
from rocwidgets.results.curve import Curve
from rocwidgets.results.results import Cohorts, Results, source_of
from rocwidgets.results.subsets import only_cohorts

__all__ = [
    "Cohorts",
    "Curve",
    "Results",
    "cases_of",
    "only_cohorts",
    "opening_tune_on",
    "source_of",
]
