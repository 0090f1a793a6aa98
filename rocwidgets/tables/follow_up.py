"""What tables say of patients who were followed over time."""

from rocwidgets.inference.case import Case
from rocwidgets.sources.follow_up import FollowUp


def follow_up_of(case: Case) -> FollowUp | None:
    """Return what was observed of the case's patients, or None if its rows have no times."""
    return case.source.all_targets.outline.follow_up


def is_estimated(case: Case) -> bool:
    """Return whether some patients were censored by the case's horizon."""
    follow_up = follow_up_of(case)
    return follow_up is not None and follow_up.outcomes[case.target].censored > 0
