"""The first argument of every function that exports."""

from rocwidgets.analysis import Analysis
from rocwidgets.results import Cohorts, Results


def as_analysis(given: Analysis | Results | Cohorts, caller: str) -> Analysis:
    """Return `given` as an `Analysis`. Results get the default settings."""
    if isinstance(given, Results | Cohorts):
        return Analysis(given)
    if not isinstance(given, Analysis):
        raise TypeError(
            f"{caller} needs an Analysis or Results (or Cohorts), not {type(given).__name__}."
        )
    return given
