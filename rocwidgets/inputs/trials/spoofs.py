"""The rules of the ASVspoof challenges, and those of their files that have no header."""

from dataclasses import replace
from typing import Any

import numpy as np

from rocwidgets.inputs.tabular.table import Table
from rocwidgets.inputs.trials.fields import (
    BONAFIDE,
    IMPOSTOR,
    SPOOF,
    Trials,
    first_row,
    glance,
    has_fractions,
    is_numeric,
    kinds_in,
    meanings,
    scores_in,
)
from rocwidgets.support.arrays import Bools

_ROOMS = "asv_room asv_mic dis_to_asv att_room att_mic att_d att_to_spk"
# The fields of the official keys. Their number, and the place of the label, tell them apart.
_KEYS = [
    "speaker trial attack label",  # 2019, verification
    "speaker trial environment attack label",  # 2019, countermeasures
    "speaker trial codec transmission attack label trim subset",  # 2021 LA
    f"speaker trial {_ROOMS} label trim subset",  # 2021 PA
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


def trials_without_attack(truth: Trials, column: Any) -> Bools | None:
    """Return True at the trials that are no spoofs, if `column` describes spoofs only; else None.

    Such a column, the attack for one, has a value for all other trials that no spoof has.
    """
    unspoofed: Bools = truth.kinds != SPOOF
    if unspoofed.all() or not unspoofed.any():
        return None
    placeholders = column.eq_missing(column[int(unspoofed.argmax())]).to_numpy()
    return unspoofed if np.array_equal(placeholders, unspoofed) else None


def label_field(table: Table) -> int | None:
    """Where the labels are, if the file speaks of spoofs or bona fide speech; else None."""
    seen = [glance(column).unique() for column in table.frame]
    if not any(kind >= BONAFIDE for values in seen for kind in meanings(values).values()):
        return None
    ranks = {}
    for at, (column, values) in enumerate(zip(table.frame, seen, strict=True)):
        if len(meanings(values)) == len(values) and not is_numeric(column):
            # The field of attacks also says "bonafide", so beside target it is not the label.
            kinds = set(meanings(column.unique()).values())
            ranks[at] = min(kinds) <= IMPOSTOR, len(kinds)
    return max(ranks, key=ranks.__getitem__, default=None)


def spoof_scores(table: Table, label: int) -> Trials:
    """Lines with a score and a label, such as "trial attack label score"."""
    columns = table.frame.get_columns()
    numeric = [at for at, column in enumerate(columns) if is_numeric(column)]
    if numeric != [len(columns) - 1]:
        numeric = [at for at in numeric if has_fractions(columns[at])]
    if len(numeric) != 1:
        raise ValueError(
            f"It is not evident which field of {table.name} is the score: {first_row(table)}. "
            "The scores come first in the call, then the key."
        )
    kinds = kinds_in(table, columns[label])
    others = [column for at, column in enumerate(columns) if at not in (label, *numeric)]
    details = {}
    if kinds.min() <= IMPOSTOR:
        if others and meanings(glance(others[-1]).unique()):
            details["attack"] = others.pop()
        ids = dict(zip(("model", "test"), others, strict=False)) if len(others) > 1 else {}
    elif others:
        at = max(range(min(2, len(others))), key=lambda at: others[at].n_unique())
        ids = {"test": others[at]}
        details = {"attack": others[-1]} if others[at + 1 :] else {}
    else:
        ids = {}
    scores = scores_in(table, columns[numeric[0]])
    return Trials.of(table, ids, scores=scores, kinds=kinds, details=details)


def spoof_key(table: Table, label: int) -> Trials:
    """A key that starts with the speaker and the trial, or with the trial alone."""
    columns = table.frame.get_columns()
    kinds = kinds_in(table, columns[label])
    verifies = kinds.min() <= IMPOSTOR
    layouts = [key.split() for key in ([_TRACK_2_KEY] if verifies else []) + _KEYS]
    names = next(
        (key for key in layouts if len(key) == len(columns) and key[label] == "label"),
        [f"field {at + 1}" for at in range(len(columns))],
    )
    details = {names[at]: column for at, column in enumerate(columns) if at != label}
    first = list(details)[:2]
    if not first:
        raise ValueError(f"{table.name} has labels, but does not name their trials.")
    if verifies and len(first) == 2:
        ids = {"model": details[first[0]], "test": details.pop(first[1])}
    else:
        ids = {"test": details.pop(max(reversed(first), key=lambda at: details[at].n_unique()))}
    return Trials.of(table, ids, kinds=kinds, details=details)
