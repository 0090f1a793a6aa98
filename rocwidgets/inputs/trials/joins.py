"""Find each trial of a key in a file of scores, by the identifiers that both have."""

from dataclasses import replace
from typing import Any

import numpy as np

from rocwidgets.inputs.trials.fields import KINDS, Trials
from rocwidgets.support.arrays import Bools, Ints
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import listing, plural


def rows_for(truth: Trials, trials: Trials, needed: Bools) -> Ints | None:
    """The row of `trials` for each `needed` trial of `truth`; None if they are in one order."""
    if truth.ids and trials.ids:
        rows = _joined(truth, trials, needed)
    else:
        _check_same_sizes(truth, trials)
        rows = None
    if trials.kinds is not None:
        differs = needed & ((trials.kinds if rows is None else trials.kinds[rows]) != truth.kinds)
        if differs.any():
            raise ValueError(
                f"{trials.name} and {truth.name} disagree on the label of "
                f"{plural(int(differs.sum()), 'trial')}, first at "
                f"{truth.place(int(differs.argmax()))}. Use files for the same list of trials."
            )
    return rows


def same_placeholders(truth: Trials, trials: Trials) -> bool:
    """Whether two files have the same identifiers line by line, which do not tell trials apart."""
    alike = truth.ids and _id_frame(truth).equals(_id_frame(trials))
    return bool(alike) and _repeated(truth) is not None


def _id_frame(trials: Trials) -> Any:
    return require("polars").DataFrame(trials.ids)


def _example(trials: Trials, at: int) -> str:
    name = " ".join(str(column[at]) for column in trials.ids.values())
    return f"such as {name!r} at {trials.place(at)}"


def _repeated(trials: Trials) -> Any:
    """True at each trial that came before; None if there is none."""
    ids = _id_frame(trials)
    # Distinct hashes prove distinct trials, at a fraction of the cost.
    if ids.hash_rows().n_unique() == len(ids):
        return None
    again = ~ids.to_struct().is_first_distinct()
    return again if again.any() else None


def _refuse_repeats(trials: Trials) -> None:
    if (again := _repeated(trials)) is not None:
        raise ValueError(
            f"{trials.name} has {plural(again.sum(), 'repeated trial')}, "
            f"{_example(trials, again.arg_max())}. Keep one line for each trial."
        )


def _check_same_sizes(truth: Trials, trials: Trials) -> None:
    sizes = [
        {KINDS[kind]: int(count) for kind, count in enumerate(np.bincount(each.kinds)) if count}
        for each in (truth, trials)
        if each.kinds is not None
    ]
    if len(sizes) < 2 or sizes[0] != sizes[1]:
        raise ValueError(
            f"{truth.name} and {trials.name} do not both name their trials, and are "
            f"not of the same ones ({listing(sizes)}). Open each on its own."
        )


def _on_shared_ids(truth: Trials, trials: Trials) -> list[Trials]:
    """Both, with just the identifiers that both have: only NIST names the channel, say."""
    both = [dict(truth.ids), dict(trials.ids)]
    for one, other in (both, both[::-1]):
        # In a visual track an image is enrolled, which other formats call the model.
        if "image" in one and "model" not in one and "image" not in other:
            one["model"] = one.pop("image")
    shared = [role for role in both[0] if role in both[1]]
    if not shared:
        raise ValueError(f"{truth.name} and {trials.name} do not name their trials alike.")
    return [
        replace(each, ids={role: ids[role] for role in shared})
        for each, ids in zip((truth, trials), both, strict=True)
    ]


def _joined(truth: Trials, trials: Trials, needed: Bools) -> Ints | None:
    truth, trials = _on_shared_ids(truth, trials)
    _refuse_repeats(truth)
    wanted, given = _id_frame(truth), _id_frame(trials)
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
    faults = []
    if (missing := needed & rows.is_null().to_numpy()).any():
        example = _example(truth, int(missing.argmax()))
        faults.append(f"{plural(int(missing.sum()), 'missing trial')}, {example}")
    if extra.any():
        example = _example(trials, int(extra.argmax()))
        faults.append(f"{plural(int(extra.sum()), 'extra trial')}, {example}")
    if faults:
        raise ValueError(
            f"Against {truth.name}, {trials.name} has {', and '.join(faults)}. "
            "Score exactly the listed trials, under the same names."
        )
    return rows.fill_null(0).to_numpy()
