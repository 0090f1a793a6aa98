"""The rules of the ASVspoof challenges, and those of their files that have no header."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.inputs.trials.fields import (
    BONAFIDE,
    IMPOSTOR,
    SPOOF,
    Trials,
    first_row,
    has_fractions,
    is_numeric,
    kinds_in,
    meanings,
    sample_of,
    scores_in,
)
from rocwidgets.support.arrays import Bools

if TYPE_CHECKING:
    import polars

_ACOUSTICS = "asv_room asv_mic dis_to_asv att_room att_mic att_d att_to_spk"
# The fields of the official keys. Their number, and the place of the label, tell them apart.
_KEYS = [
    "speaker trial attack label",  # 2019, verification
    "speaker trial environment attack label",  # 2019, countermeasures
    "speaker trial codec transmission attack label trim subset",  # 2021 LA
    f"speaker trial {_ACOUSTICS} label trim subset",  # 2021 PA
    "speaker trial codec source attack label trim subset vocoder task team genders language",  # DF
    "speaker trial gender codec codec_q codec_seed attack_tag attack label tmp",  # 5, track 1
]
_TRACK_2_KEY = "speaker trial gender attack label"


def judged_as(trials: Trials, of_countermeasure: bool | None) -> Trials:
    """Return `trials` with the labels that a countermeasure's or a verifier's scores answer to."""
    if trials.kinds is None or of_countermeasure is None:
        return trials
    if of_countermeasure:
        # To a countermeasure, an impostor's own voice is as bona fide as the target's.
        return replace(trials, kinds=np.maximum(trials.kinds, BONAFIDE))
    if (trials.kinds == BONAFIDE).any():
        raise ValueError(
            f"The scores are a verifier's, but {trials.name} only tells bona fide trials from "
            "spoofs. Use the key that has target and nontarget, or pass score_column='cm-score'."
        )
    return trials


def trials_without_attack(truth: Trials, column: polars.Series) -> Bools | None:
    """Return True at the trials that are no spoofs, if `column` describes spoofs only; else None.

    Such a column, the attack for one, has a value for all other trials that no spoof has.
    """
    unspoofed: Bools = truth.kinds != SPOOF
    if unspoofed.all() or not unspoofed.any():
        return None
    placeholders = column.eq_missing(column[int(unspoofed.argmax())]).to_numpy()
    return unspoofed if np.array_equal(placeholders, unspoofed) else None


def label_field(table: InputTable) -> int | None:
    """Return which field has the labels, or None unless the file speaks of spoofs."""
    samples = [sample_of(column).unique() for column in table.frame]
    if not any(kind >= BONAFIDE for values in samples for kind in meanings(values).values()):
        return None
    merits = {}
    for field, (column, values) in enumerate(zip(table.frame, samples, strict=True)):
        if len(meanings(values)) == len(values) and not is_numeric(column):
            # The field of attacks also says "bonafide", so prefer one with a verifier's labels.
            kinds = set(meanings(column.unique()).values())
            has_verifier_labels = min(kinds) <= IMPOSTOR
            merits[field] = (has_verifier_labels, len(kinds))
    return max(merits, key=lambda field: merits[field], default=None)


def spoof_scores(table: InputTable, label: int) -> Trials:
    """Read lines with a score and a label, such as "trial attack label score"."""
    columns = table.frame.get_columns()
    numeric = [field for field, column in enumerate(columns) if is_numeric(column)]
    if numeric != [len(columns) - 1]:
        numeric = [field for field in numeric if has_fractions(columns[field])]
    if len(numeric) != 1:
        raise ValueError(
            f"It is not evident which field of {table.name} is the score: {first_row(table)}. "
            "The scores come first in the call, then the key."
        )
    kinds = kinds_in(table, columns[label])
    rest = [column for field, column in enumerate(columns) if field not in (label, *numeric)]
    has_verifier_labels = kinds.min() <= IMPOSTOR
    ids = {}
    details = {}
    if has_verifier_labels:
        # A field of attacks shows itself by saying "bonafide" for the other trials.
        if rest and meanings(sample_of(rest[-1]).unique()):
            details["attack"] = rest.pop()
        if len(rest) > 1:
            ids = {"model": rest[0], "test": rest[1]}
    elif rest:
        # A speaker may come before the trial, and has fewer distinct values.
        second_is_trial = len(rest) > 1 and rest[1].n_unique() > rest[0].n_unique()
        trial_field = 1 if second_is_trial else 0
        ids = {"test": rest[trial_field]}
        if len(rest) > trial_field + 1:
            details["attack"] = rest[-1]
    scores = scores_in(table, columns[numeric[0]])
    return Trials.of(table, ids, scores=scores, kinds=kinds, details=details)


def spoof_key(table: InputTable, label: int) -> Trials:
    """Read a key whose lines start with the speaker and the trial, or with the trial alone."""
    columns = table.frame.get_columns()
    kinds = kinds_in(table, columns[label])
    has_verifier_labels = bool(kinds.min() <= IMPOSTOR)
    names = _field_names(len(columns), label, has_verifier_labels)
    details = {names[field]: column for field, column in enumerate(columns) if field != label}
    leading = list(details)[:2]
    if not leading:
        raise ValueError(f"{table.name} has labels, but does not name their trials.")
    if has_verifier_labels and len(leading) == 2:
        ids = {"model": details[leading[0]], "test": details.pop(leading[1])}
    else:
        # The trial has more distinct values than the speaker. On a tie it is the second.
        trial = max(reversed(leading), key=lambda name: details[name].n_unique())
        ids = {"test": details.pop(trial)}
    return Trials.of(table, ids, kinds=kinds, details=details)


def _field_names(count: int, label: int, has_verifier_labels: bool) -> list[str]:
    """Return the fields of the official key that has this shape, or else numbered names."""
    keys = [_TRACK_2_KEY, *_KEYS] if has_verifier_labels else _KEYS
    for key in keys:
        names = key.split()
        if len(names) == count and names[label] == "label":
            return names
    return [f"field {number}" for number in range(1, count + 1)]
