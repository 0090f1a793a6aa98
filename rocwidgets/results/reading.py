"""Open `Results` from files."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, overload

from rocwidgets.inputs.files.tables import read_table
from rocwidgets.inputs.trials.load import open_trials, trial_rows
from rocwidgets.results.results import Cohorts, Results
from rocwidgets.sources.source import RowSource


@overload
def read(path: Any, *, by: None = None, **options: Any) -> Results: ...
@overload
def read(path: Any, *, by: str | Sequence[str], **options: Any) -> Cohorts: ...
def read(  # type: ignore[misc]
    path: Any,
    *,
    encoding: str = "utf-8",
    decimal: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    label: Any = None,
    scores: Any = None,
    fold: Any = None,
    weight: Any = None,
    model: Any = None,
    id: Any = None,
    counts: Any = None,
    clusters: Any = None,
    sample_weight: Any = None,
    folds: Any = None,
    predicted: Any = None,
    by: str | Sequence[str] | None = None,
    where: Mapping[Any, Any] | None = None,
    pos_label: Hashable = None,
    classes: Sequence[Hashable] | None = None,
    ignore: Any = None,
    logits: bool = False,
    multilabel: bool = False,
    direction: str | Mapping[str, str] = "higher",
    kind: str | Mapping[str, str] | None = None,
    dropna: bool = False,
) -> Results | Cohorts:
    """Open a table of predictions: CSV, TSV, xlsx, Parquet, JSON, JSON Lines, SPSS or Stata.

    Parameters
    ----------
    path
        The file. Its format is known from its content.
    encoding : default "utf-8"
        The encoding of a text file.
    decimal : optional
        "." or ",", for a file whose numbers do not show it.
    sheet : optional
        The sheet of a workbook that has several tables.
    header : optional
        Whether a row names the columns, for a file that does not show it. With False they are
        called "column 1", "column 2" and so on.
    label, scores, fold, weight, model, id, counts, clusters, sample_weight, folds, predicted
        The columns, as for `Results.from_frame`.
    by : optional
        The column or columns that name each row's cohort.
    where, pos_label, classes, ignore, logits, multilabel, direction, kind, dropna
        As for `Results.from_frame`.

    Returns
    -------
    Results, or with `by` Cohorts

    Raises
    ------
    ValueError
        If the file cannot be read, or can be read in more than one way.

    Examples
    --------
    >>> rw.read(b"label;svm\\n0;0,1\\n1;0,4\\n0;0,5\\n1;0,8\\n").curve().auc
    0.75
    """
    arguments = dict(locals())
    of_file = {name: arguments.pop(name) for name in ("encoding", "decimal", "sheet", "header")}
    return open_frame(read_table(arguments.pop("path"), **of_file), **arguments)


def open_frame(frame: Any, by: Any = None, **arguments: Any) -> Results | Cohorts:
    """`Results.from_frame`, or with `by` that of `Cohorts`."""
    if by is None or by is False:
        return Results.from_frame(frame, **arguments)
    return Cohorts.from_frame(frame, by=by, **arguments)


@overload
def read_trials(
    scores: Any = None, key: Any = None, *, by: None = None, **options: Any
) -> Results: ...
@overload
def read_trials(
    scores: Any = None, key: Any = None, *, by: str | Sequence[str], **options: Any
) -> Cohorts: ...
def read_trials(  # type: ignore[misc]
    scores: Any = None,
    key: Any = None,
    *,
    genuine: Any = None,
    impostor: Any = None,
    score_column: str | None = None,
    encoding: str = "utf-8",
    by: str | Sequence[str] | None = None,
    where: Mapping[str, Any] | None = None,
    ignore: Sequence[Hashable] | None = None,
    pos_label: Hashable = None,
    classes: Sequence[Hashable] | None = None,
    folds: Any = None,
    sample_weight: Any = None,
    counts: Any = None,
    clusters: Any = None,
    direction: str | Mapping[str, str] = "higher",
    kind: str | Mapping[str, str] | None = None,
    dropna: bool = False,
) -> Results | Cohorts:
    """Open the scores of verification trials, or of a countermeasure against spoofs.

    The classes are "genuine", "impostor" and perhaps "spoof"; or "bonafide" and "spoof".

    Parameters
    ----------
    scores
        A score file of bob, Kaldi, VoxSRC, NIST SRE or ASVspoof; or several, as a list or
        {name: file}.
    key
        The file that has the labels, where the score files do not.
    genuine, impostor
        Instead of `scores`, lists with a score at the end of each line; or several, as above.
    score_column : optional
        The column to take from score files that have several, such as "cm-score" of ASVspoof 5.
    encoding : default "utf-8"
        The files' text encoding.
    by : optional
        The column or columns of the key that name each trial's cohort, such as "gender". With
        "attack", each cohort has one attack's spoofs and all the trials that are no spoofs.
    where : optional
        The trials to keep, as {column of the key: a value or a list}, such as {"subset": "eval"}.
    ignore : optional
        The classes to leave out, such as ["spoof"]. Their trials need no scores.
    classes : optional
        ["genuine", "impostor", "spoof"] counts both impostors and spoofs as negatives.
    pos_label : default "genuine" or "bonafide"
        The target.
    folds, sample_weight, counts, clusters : optional
        As for `Results`: a value for each trial that `where` keeps, in the key's order.
    direction : default "higher"
        "lower" for distances. One value, or {name: value}.
    kind : optional
        "llr" for natural-log likelihood ratios, or "probability". By default "score".
    dropna : default False
        Drop a trial whose score is NaN, for every system.

    Returns
    -------
    Results, or with `by` Cohorts

    Raises
    ------
    ValueError
        If a trial is missing, extra or repeated where files are joined; or if there are both
        impostors and spoofs, or several subsets, and no argument says which to take.

    Examples
    --------
    >>> scores = b"ann a.wav 2.5\\nann b.wav -1.0\\n"
    >>> key = b"ann b.wav nontarget\\nann a.wav target\\n"
    >>> rw.read_trials(scores, key).curve().eer
    0.0
    """
    rows = trial_rows(
        *open_trials(scores, key, genuine, impostor, encoding, score_column),
        by=by,
        where=where,
        ignore=ignore,
        pos_label=pos_label,
        classes=classes,
        folds=folds,
        sample_weight=sample_weight,
        counts=counts,
        clusters=clusters,
        direction=direction,
        kind="score" if kind is None else kind,
        dropna=dropna,
    )
    results = Results._of(RowSource(rows))
    return results if rows.cohorts is None else Cohorts._of(results)
