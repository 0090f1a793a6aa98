"""One file of verification trials, in any of the field's formats, as identifiers and columns."""

from typing import Any

from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.tabular.table import Table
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


def read_scores(content: Content, score_column: str | None) -> Trials:
    """A file with a score for each trial, and perhaps its label."""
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
            # A label in words may stand beside a name, but 0 and 1 may be names themselves.
            last = columns[-1]
            if is_label(last) and (
                len(columns) == 1 or (not is_numeric(last) and has_fractions(scores))
            ):
                return _listed(table, [], scores, columns[-1])
            return _listed(table, columns, scores)
        case 4:
            return _four_columns(table, *columns)
        case 5:
            return _of_bob(table, ("model", "template", "subject", "test"))
    raise ValueError(
        f"{table.name} has {plural(len(columns), 'field')} a line, and trial formats have 2 to 5. "
        "Pass lists of scores as genuine= and impostor=, and open other tables with rw.read."
    )


def read_key(content: Content, of_countermeasure: bool | None) -> Trials:
    """A file that says which trials are genuine."""
    if has_header(content):
        return read_named(content, scored=False, of_countermeasure=of_countermeasure)
    table = split_lines(content)
    if (label := label_field(table)) is not None:
        return spoof_key(table, label)
    columns = table.frame.get_columns()
    ends = [at for at in (0, -1) if is_label(columns[at])]
    if len(ends) == 2:
        ends = [at for at in ends if not is_numeric(columns[at])]
    if len(columns) != 3 or len(ends) != 1:
        raise ValueError(
            f"{table.name} is not evidently a key: {first_row(table)}. A key's lines are "
            "'enrolment test target' (or nontarget), or '1 enrolment test' (or 0). "
            "The scores come first in the call, then the key."
        )
    labels = columns.pop(ends[0])
    return _listed(table, columns, None, labels)


def read_list(content: Content) -> Trials:
    """A list whose lines end with a score. What comes before it names the trial."""
    table = split_lines(content, whole_lines=True)
    lines = table.frame.to_series()
    if not lines.str.contains(" ", literal=True).any():
        return _listed(table, [], lines)
    return _listed(table, [lines.str.replace(r" ?\S+$", "")], lines.str.extract(r"(\S+)$"))


def _listed(table: Table, names: list[Any], scores: Any, labels: Any = None) -> Trials:
    """Trials whose `names` are an enrolment and a test, or a test alone."""
    return Trials.of(
        table,
        dict(zip(("model", "test")[2 - len(names) :], names, strict=True)),
        scores=None if scores is None else scores_in(table, scores),
        kinds=None if labels is None else kinds_in(table, labels),
    )


def _of_bob(table: Table, roles: tuple[str, ...]) -> Trials:
    *names, scores = table.frame.get_columns()
    ids = dict(zip(roles, names, strict=True))
    spoofed = ids["subject"].str.contains(r"^(attack|spoof)(/|$)")
    kinds = kinds_by_identity(ids["model"], ids["subject"], spoofed)
    return Trials.of(table, ids, scores=scores_in(table, scores), kinds=kinds)


def _four_columns(table: Table, first: Any, second: Any, third: Any, last: Any) -> Trials:
    """bob's claimed and real identity, unless a column of labels shows it to be another list."""
    if is_label(last):
        if has_fractions(first) and not has_fractions(third):
            return _listed(table, [second, third], first, last)
        if has_fractions(third) or not is_numeric(last):
            return _listed(table, [first, second], third, last)
        if is_numeric(third):
            raise ValueError(
                f"It is not evident whether the third or the last field of {table.name} is the "
                f"score: {first_row(table)}. Write the scores with a decimal point, such as 2.5, "
                "or the labels as target and nontarget."
            )
    same = (first == second).to_numpy()
    if is_label(third) and not (same & (kinds_in(table, third) != GENUINE)).any():
        return _listed(table, [first, second], last, third)
    if is_label(first) and not same.any():
        return _listed(table, [second, third], last, first)
    return _of_bob(table, ("model", "subject", "test"))


def _end_with_scores(table: Table) -> int:
    """0 if the scores come first and -1 if last. Labels and identifiers may be numbers too."""
    columns = table.frame.get_columns()
    ends = [at for at in (0, -1) if is_numeric(columns[at])]
    if len(ends) == 2:
        ends = [at for at in ends if not is_label(columns[at])]
    if len(ends) == 2:
        ends = [at for at in ends if columns[at].str.contains(r"[.,]").any()]
    if len(ends) != 1:
        raise ValueError(
            f"It is not evident which field of {table.name} is the score: {first_row(table)}. "
            "It must come first or last, with a decimal point if the other end is a number too. "
            "The scores come first in the call, then the key."
        )
    return ends[0]
