"""What the layers above need of `Results` and `Cohorts`, beyond their public methods."""

from collections.abc import Hashable

from rocwidgets.inference.case import Case
from rocwidgets.results.results import Cohorts, Results
from rocwidgets.results.tuning_cohort import suggested_tuning_cohort
from rocwidgets.sources.source import Source


def source_of(results: Results) -> Source:
    """Return the `Source` behind `results`."""
    return results._source


def cases_of(cohorts: Cohorts, classifier: str | None, target: Hashable) -> dict[Hashable, Case]:
    """Return the case that a user's arguments name, in each cohort."""
    return cohorts._cases(classifier, target)


def opening_tune_on(cohorts: Cohorts) -> Hashable:
    """Return the cohort on which a rule chooses when an analysis opens, or None for all rows."""
    return suggested_tuning_cohort(list(cohorts), cohorts._by, separate=cohorts._whole is None)
