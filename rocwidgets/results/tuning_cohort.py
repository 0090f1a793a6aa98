"""The cohort on which a rule chooses its threshold where the user names none."""

from collections.abc import Hashable, Sequence

from rocwidgets.inputs.arrays.training_rows import is_training, marks_training_rows
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.text.formatting import listing

_MOST_LISTED = 4


def suggested_tuning_cohort(
    cohorts: Sequence[Hashable], by: Sequence[Hashable], *, separate: bool
) -> Hashable:
    """Return the likeliest cohort to choose on, for a screen that shows the choice.

    It is the first of `separate` results. Rows that the columns `by` split are taken together
    (None), unless the model was trained on some of them.
    """
    if separate:
        return cohorts[0]
    if not _split_by_training(cohorts, by):
        return None
    for cohort in cohorts:
        if any(is_training(value) for value in _column_values(cohort)):
            return cohort
    return cohorts[0]


def default_tuning_cohort(
    cohorts: Sequence[Hashable], by: Sequence[Hashable], *, separate: bool
) -> Hashable:
    """Return the suggested cohort, or raise a `Question` where the suggestion is only a guess."""
    if _split_by_training(cohorts, by):
        raise Question(
            f"The cohorts {listing(cohorts, _MOST_LISTED)} seem to be training rows beside others, "
            "so it is not evident which should choose the threshold.",
            Remedy("tune_on", "to name the cohort that chooses"),
            Remedy("tune_on", "to choose on all of them together", "None"),
            values=cohorts,
        )
    return suggested_tuning_cohort(cohorts, by, separate=separate)


def _split_by_training(cohorts: Sequence[Hashable], by: Sequence[Hashable]) -> bool:
    """Return whether one of the columns that gave the cohorts marks training rows."""
    values_by_column = zip(*map(_column_values, cohorts), strict=False)
    return any(
        marks_training_rows(column, list(set(values)))
        for column, values in zip(by, values_by_column, strict=False)
    )


def _column_values(cohort: Hashable) -> tuple[Hashable, ...]:
    """Return the value that a cohort has in each of the columns that gave it."""
    return cohort if isinstance(cohort, tuple) else (cohort,)
