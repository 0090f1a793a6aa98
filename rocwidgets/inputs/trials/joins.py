"""Find each trial of a key in a file of scores, by the identifiers that both have."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rocwidgets.inputs.trials.fields import KINDS, Trials
from rocwidgets.support.arrays import Bools, Ints
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import listing, plural

if TYPE_CHECKING:
    import polars


def rows_for(truth: Trials, trials: Trials, needed: Bools) -> Ints | None:
    """Return the row of `trials` for each `needed` trial of `truth`, or None if they line up."""
    if truth.ids and trials.ids:
        rows = _joined(truth, trials, needed)
    else:
        _check_same_sizes(truth, trials)
        rows = None
    if trials.kinds is not None:
        kinds = trials.kinds if rows is None else trials.kinds[rows]
        differs = needed & (kinds != truth.kinds)
        if differs.any():
            raise ValueError(
                f"{trials.name} and {truth.name} disagree on the label of "
                f"{plural(int(differs.sum()), 'trial')}, first at "
                f"{truth.place(int(differs.argmax()))}. Use files for the same list of trials."
            )
    return rows


def same_placeholders(truth: Trials, trials: Trials) -> bool:
    """Return whether two files have equal identifiers line by line, which are not unique."""
    if not truth.ids or not _id_frame(truth).equals(_id_frame(trials)):
        return False
    return _repeated(truth) is not None


def _id_frame(trials: Trials) -> polars.DataFrame:
    return require("polars").DataFrame(trials.ids)


def _example(trials: Trials, rows: Bools) -> str:
    """Return words that point to the first trial at which `rows` is True."""
    row = int(rows.argmax())
    name = " ".join(str(column[row]) for column in trials.ids.values())
    return f"such as {name!r} at {trials.place(row)}"


def _repeated(trials: Trials) -> Bools | None:
    """Return True at each trial that came before, or None if there is no such trial."""
    ids = _id_frame(trials)
    # Distinct hashes prove distinct trials, at a fraction of the cost.
    if ids.hash_rows().n_unique() == len(ids):
        return None
    again = ~ids.to_struct().is_first_distinct()
    return again.to_numpy() if again.any() else None


def _refuse_repeats(trials: Trials) -> None:
    if (again := _repeated(trials)) is not None:
        raise ValueError(
            f"{trials.name} has {plural(int(again.sum()), 'repeated trial')}, "
            f"{_example(trials, again)}. Keep one line for each trial."
        )


def _check_same_sizes(truth: Trials, trials: Trials) -> None:
    """Refuse files without identifiers, unless they have as many trials of each kind."""
    sizes = [
        {KINDS[kind]: int(count) for kind, count in enumerate(np.bincount(file.kinds)) if count}
        for file in (truth, trials)
        if file.kinds is not None
    ]
    if len(sizes) < 2 or sizes[0] != sizes[1]:
        raise ValueError(
            f"{truth.name} and {trials.name} do not both name their trials, and are "
            f"not of the same ones ({listing(sizes)}). Open each on its own."
        )


def _on_shared_ids(truth: Trials, trials: Trials) -> tuple[Trials, Trials]:
    """Return both with only the identifiers that they share. Only NIST names the channel, say."""
    truth_ids = _ids_named_like(truth, trials)
    trial_ids = _ids_named_like(trials, truth)
    shared = [role for role in truth_ids if role in trial_ids]
    if not shared:
        raise ValueError(f"{truth.name} and {trials.name} do not name their trials alike.")
    return (
        replace(truth, ids={role: truth_ids[role] for role in shared}),
        replace(trials, ids={role: trial_ids[role] for role in shared}),
    )


def _ids_named_like(trials: Trials, other: Trials) -> dict[str, polars.Series]:
    """Return the identifiers of `trials`, under the roles that they have in the `other` file."""
    ids = dict(trials.ids)
    # In a visual track an image is enrolled, which other formats call the model.
    if "image" in ids and "model" not in ids and "image" not in other.ids:
        ids["model"] = ids.pop("image")
    return ids


def _joined(truth: Trials, trials: Trials, needed: Bools) -> Ints | None:
    truth, trials = _on_shared_ids(truth, trials)
    _refuse_repeats(truth)
    wanted = _id_frame(truth)
    given = _id_frame(trials)
    if wanted.equals(given):
        return None
    _refuse_repeats(trials)
    rows = wanted.join(
        given.with_row_index("row"),
        on=wanted.columns,
        how="left",
        maintain_order="left",
        nulls_equal=True,
    )["row"]
    extra = np.ones(len(given), dtype=bool)
    extra[rows.drop_nulls().to_numpy()] = False
    missing = needed & rows.is_null().to_numpy()
    faults = []
    if missing.any():
        faults.append(f"{plural(int(missing.sum()), 'missing trial')}, {_example(truth, missing)}")
    if extra.any():
        faults.append(f"{plural(int(extra.sum()), 'extra trial')}, {_example(trials, extra)}")
    if faults:
        raise ValueError(
            f"Against {truth.name}, {trials.name} has {', and '.join(faults)}. "
            "Score exactly the listed trials, under the same names."
        )
    return rows.fill_null(0).to_numpy()
