"""Helpers for cohorts, which `rocwidgets.results` offers too."""

from rocwidgets.results.access import cases_of, opening_tune_on
from rocwidgets.results.results import Cohorts, Results

__all__ = ["cases_of", "opening_tune_on", "pooled"]


def pooled(cohorts: Cohorts) -> Results:
    """Return all rows together."""
    return cohorts.pooled
