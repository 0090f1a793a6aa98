"""Read files of trials whose columns have names: those of NIST SRE, ASVspoof 5 and bob."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rocwidgets.inputs.arrays.name_matching import words
from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.files.delimited import read_delimited
from rocwidgets.inputs.files.tables import cleaned
from rocwidgets.inputs.trials.fields import Trials, kinds_by_identity, kinds_in, scores_in
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    import polars

# The columns for each role, the preferred first, by their names without case or punctuation.
_IDS = {
    "model": ("modelid", "spk", "biorefsubjectid", "biorefreferenceid"),
    "image": ("imageid",),
    "subject": ("probesubjectid", "probereferenceid"),
    "template": ("bioreftemplateid", "biorefreferenceid"),
    "test": ("segmentid", "segment", "filename", "probetemplateid", "probereferenceid"),
    "key": ("probekey",),
    "side": ("side",),
}
_SCORES = ("llr", "sasvscore", "asvscore", "cmscore", "score")
_LABELS = ("targettype", "asvlabel", "cmlabel")
_OF_COUNTERMEASURE = {"cmscore": True, "asvscore": False, "sasvscore": False}
_HEADER = re.compile(
    r"(?i)\b(model|image)[ _]?id\b|bio.?ref.?(subject|reference).?id|\b(cm|s?asv).(score|label)\b"
)


def has_header(content: Content) -> bool:
    """Return whether the file starts with the column names of one of these formats."""
    lines = content.first_lines(4096).splitlines()
    return any(_HEADER.search(line) for line in lines if not line.startswith("#"))


def _plain_name(name: str) -> str:
    return "".join(words(name))


def read_named(
    content: Content,
    *,
    scored: bool,
    score_column: str | None = None,
    of_countermeasure: bool | None = None,
) -> Trials:
    """Return the trials of a file of scores, or else of a key.

    A key is read for scores that are `of_countermeasure` or not, as it may have labels for both.
    """
    table = cleaned(
        read_delimited(content, None, _HEADER, as_text=True), content.name, as_text=True
    )
    # Columns leave this mapping as they get a role. Those that stay are the trials' details.
    spare = {_plain_name(column.name): column.str.strip_chars() for column in table.frame}

    def take(names: Sequence[str]) -> polars.Series | None:
        return next((spare.pop(name) for name in names if name in spare), None)

    ids = {}
    for role, names in _IDS.items():
        if (column := take(names)) is not None:
            ids[role] = column
    if score_column is None:
        # ASVspoof 5 fills the scores that a system does not have with dashes.
        scores = take([name for name in _SCORES if name in spare and (spare[name] != "-").any()])
    else:
        scores = take([_plain_name(score_column)])
        if scores is None:
            raise ValueError(
                f"{table.name} has no column {score_column!r}, only {listing(table.columns)}."
            )
    if not scored:
        scores = None
    if scores is not None:
        of_countermeasure = _OF_COUNTERMEASURE.get(_plain_name(scores.name))
    labels = take(("cmlabel", *_LABELS) if of_countermeasure else _LABELS)

    # With a claimed and a real identity, a trial needs no label.
    by_identity = {"model", "subject"} <= set(ids)
    lacks_scores = scored and scores is None
    lacks_labels = not scored and labels is None and not by_identity
    if lacks_scores or lacks_labels:
        raise ValueError(
            f"{table.name} has no column of {'scores' if scored else 'labels'}, only "
            f"{listing(table.columns)}. The scores come first in the call, then the key."
        )
    if not by_identity and "test" not in ids:
        raise ValueError(
            f"{table.name} has no column segmentid or filename, only {listing(table.columns)}. "
            "Open other tables with rw.read."
        )
    for column in list(ids.values())[:2]:
        if column.null_count():
            place = table.place(column.is_null().arg_true()[0])
            raise ValueError(
                f"The trial at {place} has no {column.name}. Fill it in, or remove it."
            )

    kinds = None if labels is None else kinds_in(table, labels)
    if by_identity:
        attack = spare.get("probeattacktype")
        # An empty cell is no attack. Python's None may have been written out.
        spoofed = None if attack is None else ~attack.fill_null("").is_in(["", "None"])
        kinds = kinds_by_identity(ids["model"], ids["subject"], spoofed)
    used = {"label": labels, "scores": scores}
    return Trials.of(
        table,
        ids,
        scores=None if scores is None else scores_in(table, scores),
        kinds=kinds,
        details={column.name: column for column in spare.values()},
        columns={role: column.name for role, column in used.items() if column is not None},
        of_countermeasure=of_countermeasure,
    )
