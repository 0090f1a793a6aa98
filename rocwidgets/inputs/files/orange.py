"""Read the roles of the columns in a table that Orange saved, as arguments of `from_frame`."""

from collections import Counter
from collections.abc import Container
from typing import Any

_FLAGS = {"class", "meta", "weight", "ignore"}


def roles_in_flags(names: list[str], types: list[str], flags: list[str]) -> dict[str, Any]:
    """Return the roles in Orange's header of three rows, or none if these rows are not that."""
    if "continuous" not in types:
        return {}
    flags_of_columns = [{word for word in cell.split() if "=" not in word} for cell in flags]
    all_flags = set().union(*flags_of_columns)
    if not all_flags or not all_flags <= _FLAGS:
        return {}
    columns = list(zip(names, types, flags_of_columns, strict=False))
    declared: dict[str, Any] = {"model": False}
    for role, flag in (("label", "class"), ("weight", "weight")):
        flagged = [name for name, _, column_flags in columns if flag in column_flags]
        if len(flagged) == 1:
            declared[role] = flagged[0]
    meta_types = {name: kind for name, kind, column_flags in columns if "meta" in column_flags}
    if scores := tuple(name for name in meta_types if _is_score(name, meta_types)):
        declared["scores"] = scores
    return declared


def _is_score(name: str, meta_types: dict[str, str]) -> bool:
    """Return whether a meta column is a learner's probability of a class.

    Each learner has a column of predictions, whose type lists the classes, and then one called
    "learner (class)" for each. The Predictions widget adds "learner (error)", which is computed
    from the truth.
    """
    learner = _learner(name, meta_types)
    if meta_types[name] != "continuous" or not learner:
        return False
    return name != f"{learner} (error)" or "error" in meta_types[learner].split()


def roles_in_names(names: list[str]) -> dict[str, Any]:
    """Return the roles in a plain header that Test and Score wrote, with the label first."""
    if "Fold" not in names:
        return {}
    before_fold = dict.fromkeys(names[: names.index("Fold")])
    learner_of = {name: _learner(name, before_fold) for name in before_fold}
    # A second learner of a kind is called "Tree (1)", and has columns of its own.
    learners = {name for name, count in Counter(learner_of.values()).items() if name and count > 1}
    scores = tuple(
        name for name in before_fold if learner_of[name] in learners and name not in learners
    )
    if not scores:
        return {}
    # With other columns before the scores, such as a row's name, any of them might be the label.
    possible_labels = [name for name in names[: names.index(scores[0])] if name not in learners]
    if possible_labels != names[:1]:
        return {}
    return {"label": names[0], "scores": scores, "model": False}


def _learner(name: str, columns: Container[str]) -> str:
    """Return the longest of `columns` that `name` extends, as "Tree (yes)" does "Tree", or ""."""
    while name := name.rpartition(" (")[0]:
        if name in columns:
            break
    return name
