"""Recognise a column that marks the rows on which a model was trained."""

import re
from collections.abc import Hashable, Sequence

from rocwidgets.inputs.arrays.name_matching import words

# All patterns are matched without letter case, spaces or punctuation.
_TAIL = r"(set|data|split|cohort|sample)?\d*"
_PLAINLY_TRAINING = re.compile(rf"\d*(train(ing)?|trn|insample|discovery|derivation){_TAIL}")
# These have other meanings too, so they count only beside a word for held-out rows.
_PERHAPS_TRAINING = re.compile(rf"\d*(tr|fit|learn(ing)?|development){_TAIL}")
_HELD_OUT = re.compile(
    r"\d*(test(ing)?|tst|te|(ex|in)?(ternal)?val(id(ate|ation)?)?|dev|eval(uation)?|h[eo]ldout"
    rf"|oo[fst]|outof(sample|time)|external|calib(ration)?|replication|tun(e|ing)){_TAIL}"
)
_SPLIT_NAME = re.compile(
    r"(data|dataset|traintest)?split|(is|in|used(for|in))?train(set|rows?|flag)?"
    r"|(is|in|used(for|in))training(set)?|(is|in)(test|val|valid|validation)(set)?"
    r"|(training|test|validation)(set|flag)|(is|in)?(holdout|heldout)"
)
_PART_NAME = re.compile(
    r"(data)?(set|subset|partition|part|fold|phase|stage|usage|cohort|sample|group|source|period)"
    r"(name|type)?"
)


def _matches(pattern: re.Pattern[str], text: Hashable) -> bool:
    return isinstance(text, str) and pattern.fullmatch("".join(words(text))) is not None


def is_training(value: Hashable) -> bool:
    """Return whether `value` may name the rows that a model was fitted on."""
    return _matches(_PLAINLY_TRAINING, value) or _matches(_PERHAPS_TRAINING, value)


def is_held_out(value: Hashable) -> bool:
    """Return whether `value` may name rows that were held out."""
    return _matches(_HELD_OUT, value)


def names_a_part(value: Hashable) -> bool:
    """Return whether `value` may name either training rows or held-out ones."""
    return is_training(value) or is_held_out(value)


def mixes_training_and_test(values: Sequence[Hashable]) -> bool:
    """Return whether these distinct values name both training and held-out rows."""
    return any(map(is_training, values)) and any(map(is_held_out, values))


def is_split_name(column: Hashable) -> bool:
    """Return whether a column's name alone says that it marks training rows."""
    return _matches(_SPLIT_NAME, column)


def is_part_name(column: Hashable) -> bool:
    """Return whether a column's name says that it divides the data into parts of some kind."""
    return _matches(_PART_NAME, column)


def marks_training_rows(column: Hashable, values: Sequence[Hashable]) -> bool:
    """Return whether a column with these distinct values names training rows beside others.

    >>> marks_training_rows("cohort", ["train", "2024"]), marks_training_rows("split", [0, 1])
    (True, True)
    >>> marks_training_rows("transport", ["train", "bus"])
    False
    """
    if len(values) < 2:
        return False
    if is_split_name(column) or mixes_training_and_test(values):
        return True
    return is_part_name(column) and any(_matches(_PLAINLY_TRAINING, value) for value in values)
