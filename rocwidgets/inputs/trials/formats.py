"""Read one file of verification trials, in any of the field's formats."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.inputs.trials.fields import (
    GENUINE,
    Trials,
    first_row,
    has_fractions,
    is_label,
    is_numeric,
    kinds_by_identity,
    kinds_in,
    scores_in,
    split_lines,
)
from rocwidgets.inputs.trials.headers import has_header, read_named
from rocwidgets.inputs.trials.spoofs import label_field, spoof_key, spoof_scores
from rocwidgets.text.formatting import plural

if TYPE_CHECKING:
    import polars


def read_scores(content: Content, score_column: str | None) -> Trials:
    """Read a file with a score for each trial, and perhaps its label."""
    if has_header(content):
        return read_named(content, scored=True, score_column=score_column)
    if score_column is not None:
        raise ValueError(f"{content.name} does not name its columns. Leave score_column out.")
    table = split_lines(content)
    if (label := label_field(table)) is not None:
        return spoof_scores(table, label)
    columns = table.frame.get_columns()
    match len(columns):
        case 2 | 3:
            scores = columns.pop(_end_with_scores(table))
            last = columns[-1]
            # A label in words may stand beside a name, but 0 and 1 may be names themselves.
            if len(columns) == 1:
                labelled = is_label(last)
            else:
                labelled = is_label(last) and not is_numeric(last) and has_fractions(scores)
            if labelled:
                return _trials_of(table, [], scores=scores, labels=last)
            return _trials_of(table, columns, scores=scores)
        case 4:
            return _four_columns(table)
        case 5:
            return _in_bob_format(table, ("model", "template", "subject", "test"))
    raise ValueError(
        f"{table.name} has {plural(len(columns), 'field')} a line, and trial formats have 2 to 5. "
        "Pass lists of scores as genuine= and impostor=, and open other tables with rw.read."
    )


def read_key(content: Content, of_countermeasure: bool | None) -> Trials:
    """Read a file that says which trials are genuine."""
    if has_header(content):
        return read_named(content, scored=False, of_countermeasure=of_countermeasure)
    table = split_lines(content)
    if (label := label_field(table)) is not None:
        return spoof_key(table, label)
    columns = table.frame.get_columns()
    ends = [end for end in (0, -1) if is_label(columns[end])]
    if len(ends) == 2:
        ends = [end for end in ends if not is_numeric(columns[end])]
    if len(columns) != 3 or len(ends) != 1:
        raise ValueError(
            f"{table.name} is not evidently a key: {first_row(table)}. A key's lines are "
            "'enrolment test target' (or nontarget), or '1 enrolment test' (or 0). "
            "The scores come first in the call, then the key."
        )
    labels = columns.pop(ends[0])
    return _trials_of(table, columns, labels=labels)


def read_list(content: Content) -> Trials:
    """Read a list whose lines end with a score. What comes before it names the trial."""
    table = split_lines(content, whole_lines=True)
    lines = table.frame.to_series()
    if not lines.str.contains(" ", literal=True).any():
        return _trials_of(table, [], scores=lines)
    names = lines.str.replace(r" ?\S+$", "")
    return _trials_of(table, [names], scores=lines.str.extract(r"(\S+)$"))


def _trials_of(
    table: InputTable,
    names: list[polars.Series],
    *,
    scores: polars.Series | None = None,
    labels: polars.Series | None = None,
) -> Trials:
    """Return trials whose `names` are an enrolment and a test, a test alone, or none."""
    roles = ("model", "test") if len(names) == 2 else ("test",)
    return Trials.of(
        table,
        dict(zip(roles, names, strict=False)),
        scores=None if scores is None else scores_in(table, scores),
        kinds=None if labels is None else kinds_in(table, labels),
    )


def _in_bob_format(table: InputTable, roles: tuple[str, ...]) -> Trials:
    """Read the lines of the bob toolbox, which have identifiers in these `roles` and a score."""
    *names, scores = table.frame.get_columns()
    ids = dict(zip(roles, names, strict=True))
    spoofed = ids["subject"].str.contains(r"^(attack|spoof)(/|$)")
    kinds = kinds_by_identity(ids["model"], ids["subject"], spoofed)
    return Trials.of(table, ids, scores=scores_in(table, scores), kinds=kinds)


def _four_columns(table: InputTable) -> Trials:
    """Read four fields as a list with labels, or else as bob's claimed and real identities."""
    first, second, third, last = table.frame.get_columns()
    if is_label(last):
        if has_fractions(first) and not has_fractions(third):
            return _trials_of(table, [second, third], scores=first, labels=last)
        if has_fractions(third) or not is_numeric(last):
            return _trials_of(table, [first, second], scores=third, labels=last)
        if is_numeric(third):
            raise ValueError(
                f"It is not evident whether the third or the last field of {table.name} is the "
                f"score: {first_row(table)}. Write the scores with a decimal point, such as 2.5, "
                "or the labels as target and nontarget."
            )
    # In bob's format, the first two fields agree in every genuine trial.
    same_identity = (first == second).to_numpy()
    if is_label(third) and not (same_identity & (kinds_in(table, third) != GENUINE)).any():
        return _trials_of(table, [first, second], scores=last, labels=third)
    if is_label(first) and not same_identity.any():
        return _trials_of(table, [second, third], scores=last, labels=first)
    return _in_bob_format(table, ("model", "subject", "test"))


def _end_with_scores(table: InputTable) -> int:
    """Return 0 if the scores are the first field, and -1 if they are the last."""
    columns = table.frame.get_columns()
    ends = [end for end in (0, -1) if is_numeric(columns[end])]
    # Labels and identifiers may be numbers too.
    if len(ends) == 2:
        ends = [end for end in ends if not is_label(columns[end])]
    if len(ends) == 2:
        ends = [end for end in ends if columns[end].str.contains(r"[.,]").any()]
    if len(ends) != 1:
        raise ValueError(
            f"It is not evident which field of {table.name} is the score: {first_row(table)}. "
            "It must come first or last, with a decimal point if the other end is a number too. "
            "The scores come first in the call, then the key."
        )
    return ends[0]
