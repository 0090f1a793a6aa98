"""What a reader should know about data that can be evaluated but may mislead."""

from collections.abc import Hashable, Iterator

import numpy as np

from rocwidgets.inputs.arrays.scores import scores_argument
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.folds import undefined_folds
from rocwidgets.sources.follow_up import FEW_FOLLOWED, FollowUp
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.scores import Scores
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Bools, Floats
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import joined, listing, plural

_MOST_COLUMNS_LISTED = 6
_ROWS_GLANCED_AT = 1_000


def notes_on(source: Source) -> Iterator[str]:
    """Yield the notes on `source` that hold whatever the target is."""
    outline = source.outline
    if outline.dropped:
        note = f"Dropped {plural(outline.dropped, 'row')} with missing values, for every classifier"
        counts = [f"{count:,} in {name}" for name, count in outline.missing.items()]
        if counts:
            note += f": {', '.join(counts[:_MOST_COLUMNS_LISTED])}"
        yield f"{note}."
    weights = zip(outline.classes, outline.class_weights, strict=True)
    empty = [label for label, weight in weights if not weight]
    if outline.follow_up is not None:
        yield from notes_on_follow_up(source)
    elif empty:
        yield f"There are no rows of class {listing(empty)}: no curve, and no part in averages."
    for name in outline.scores:
        if source.only_zero_and_one(name):
            yield (
                f"{scores_argument(name)} holds only 0 and 1. If these are predicted labels, the "
                "AUC is just balanced accuracy: pass predict_proba or decision_function instead."
            )
    if len(outline.folds) == outline.size:
        yield (
            "Each fold has one row (leave-one-out), so the rows can only be pooled. A pooled AUC "
            "tends to be too low, as leaving out a positive makes its model expect fewer. "
            "It gets no interval or test."
        )


def notes_on_follow_up(source: Source) -> Iterator[str]:
    """Yield the notes on the horizons and the risks, if the rows are of follow-up."""
    follow_up = source.outline.follow_up
    if follow_up is None:
        return
    for horizon, outcomes in follow_up.outcomes.items():
        if not outcomes.events:
            yield f"No one has the {follow_up.event_by(horizon)}, so that horizon has no curve."
        if shortage := follow_up.shortage(horizon):
            yield shortage
    rows = source.rows
    if rows.cohorts is not None:
        yield from _notes_on_short_cohorts(rows, rows.cohorts, follow_up)
    for name, scores in rows.scores.items():
        if _falls_with_time(scores):
            yield (
                f"{scores_argument(name)} is lower at later horizons, which no risk is. Are these "
                "survival probabilities, or in another order than the horizons? The risk is 1 "
                "minus the survival."
            )


def _notes_on_short_cohorts(rows: Rows, cohorts: Categories, follow_up: FollowUp) -> Iterator[str]:
    """Name the cohorts in which few or none are followed beyond each horizon."""
    assert rows.timeline is not None
    names = np.array([cohort_name(key) for key in cohorts.values])

    def patients(where: Bools) -> Floats:
        cases = where if rows.cases_per_row is None else where * rows.cases_per_row
        return np.bincount(cohorts.codes, cases, len(names)).astype(np.float64).round()

    for horizon in rows.timeline.horizons:
        beyond = f"followed beyond the horizon {follow_up.name(horizon)}"
        followed = patients(rows.timeline.times > horizon)
        is_counted = patients(rows.is_known(horizon)) > 0
        if unfollowed := names[~is_counted & (cohorts.sizes > 0)].tolist():
            yield (
                f"No one is {beyond} in {_cohorts(unfollowed)}. Those patients are left out at "
                "that horizon, also where the cohorts are taken together."
            )
        if short := names[(followed > 0) & (followed < FEW_FOLLOWED)].tolist():
            yield (
                f"Fewer than {FEW_FOLLOWED} patients are {beyond} in {_cohorts(short)}, so the "
                "estimates there are unreliable."
            )


def _cohorts(names: list[str]) -> str:
    return f"the cohort{'s' if len(names) > 1 else ''} {joined(names, _MOST_COLUMNS_LISTED)}"


def _falls_with_time(scores: Scores) -> bool:
    """Return whether most patients' risks are lower at the last horizon than at the first."""
    first_rows = scores.values[:_ROWS_GLANCED_AT]
    are_risks = not scores.lower and first_rows.min() >= 0 and first_rows.max() <= 1
    return are_risks and bool((first_rows[:, -1] < first_rows[:, 0]).mean() > 0.5)


def inverted_note(source: Source, classifier: str, target: Hashable) -> str:
    """Return advice for scores that are worse than chance. Only a lone column may be flipped."""
    scores = source.outline.scores[classifier]
    if source.outline.folds and undefined_folds(source, target):
        advice = (
            "folds that lack a class, as in leave-one-out, do that to a model without signal, "
            "because leaving rows out tilts it against their class. Use stratified folds."
        )
    elif scores.method is not None:
        advice = (
            "the estimator's scores already point to the target. Check that the labels match "
            "the rows, and mean what they meant in training."
        )
    elif len(scores.classes) > 1 and source.outline.follow_up is None:
        advice = (
            "if the columns of scores are in another order than the classes, name them in their "
            "order with classes=[...]."
        )
    elif scores.lower:
        advice = "if high scores point to the target, leave direction='lower' out."
        advice += " In the uploader, choose “high = positive”."
    else:
        advice = "if low scores point to the target, pass direction='lower'."
        advice += " In the uploader, choose “low = positive”."
    return f"Worse than chance: {advice}"
