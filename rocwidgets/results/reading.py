"""The functions that open `Results` or `Cohorts` from files."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, overload

from rocwidgets.inputs.files.tables import read_table
from rocwidgets.inputs.trials.load import open_trials, trial_rows
from rocwidgets.results.results import Cohorts, Results
from rocwidgets.sources.row_source import RowSource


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
    value: Any = None,
    details: Any = None,
    time: Any = None,
    horizon: Any = None,
    censored: Hashable = None,
    sample_weight: Any = None,
    folds: Any = None,
    predicted: Any = None,
    by: str | Sequence[str] | None = None,
    where: Mapping[Any, Any] | None = None,
    pos_label: Hashable | Sequence[Hashable] = None,
    classes: Sequence[Hashable] | None = None,
    ignore: Any = None,
    logits: bool = False,
    multilabel: bool = False,
    direction: str | Mapping[str, str] = "higher",
    kind: str | Mapping[str, str] | None = None,
    dropna: bool = False,
) -> Results | Cohorts:
    """Open predictions from CSV, TSV, xlsx, Parquet, JSON, JSON Lines, SPSS or Stata.

    Parameters
    ----------
    path : str, path or bytes
        The file. Its format is known from its content.
    encoding : str, default "utf-8"
        The encoding of a text file.
    decimal : {".", ","}, optional
        The decimal mark, for a file whose numbers do not show it.
    sheet : str, optional
        The sheet of a workbook that has several tables.
    header : bool, optional
        Whether a row names the columns, for a file that does not show it. With False they are
        called "column 1", "column 2" and so on.
    label, scores, fold, weight, model, id, counts, clusters, sample_weight, folds, predicted
        The columns, as for `Results.from_frame`.
    by : column name or list, optional
        The column or columns that name each row's cohort.
    value, details, where, pos_label, classes, ignore, logits, multilabel, direction, kind, dropna
        As for `Results.from_frame`.
    time, horizon, censored
        For follow-up, as for `Results.from_frame`.

    Returns
    -------
    Results or Cohorts
        Cohorts if `by` is given.

    Raises
    ------
    ValueError
        If the file cannot be read, or can be read in more than one way.

    Examples
    --------
    >>> rw.read(b"label;svm\\n0;0,1\\n1;0,4\\n0;0,5\\n1;0,8\\n").curve().auc
    0.75
    """
    frame = read_table(path, encoding=encoding, decimal=decimal, sheet=sheet, header=header)
    return open_frame(
        frame,
        by=by,
        label=label,
        scores=scores,
        fold=fold,
        weight=weight,
        model=model,
        id=id,
        counts=counts,
        clusters=clusters,
        value=value,
        details=details,
        time=time,
        horizon=horizon,
        censored=censored,
        sample_weight=sample_weight,
        folds=folds,
        predicted=predicted,
        where=where,
        pos_label=pos_label,
        classes=classes,
        ignore=ignore,
        logits=logits,
        multilabel=multilabel,
        direction=direction,
        kind=kind,
        dropna=dropna,
    )


def open_frame(frame: Any, by: Any = None, **arguments: Any) -> Results | Cohorts:
    """Return the `Results` of a frame, or its `Cohorts` if `by` names columns."""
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
    scores : path, list or dict, optional
        A score file of bob, Kaldi, VoxSRC, NIST SRE or ASVspoof; or several, as a list or
        {name: file}.
    key : path, optional
        The file that has the labels, where the score files do not.
    genuine, impostor : path, list or dict, optional
        Instead of `scores`, lists with a score at the end of each line; or several, as above.
    score_column : str, optional
        The column to take from score files that have several, such as "cm-score" of ASVspoof 5.
    encoding : str, default "utf-8"
        The files' text encoding.
    by : column name or list, optional
        The column or columns of the key that name each trial's cohort, such as "gender". With
        "attack", each cohort has one attack's spoofs and all the trials that are no spoofs.
    where : dict, optional
        The trials to keep, as {column of the key: a value or a list}, such as {"subset": "eval"}.
    ignore : list of str, optional
        The classes to leave out, such as ["spoof"]. Their trials need no scores.
    classes : list of str, optional
        ["genuine", "impostor", "spoof"] counts both impostors and spoofs as negatives.
    pos_label : str, default "genuine" or "bonafide"
        The positive class.
    folds, sample_weight, counts, clusters : array-like, optional
        As for `Results`, with a value for each trial that `where` keeps, in the key's order.
    direction : {"higher", "lower"} or dict, default "higher"
        "lower" for distances. One value, or {name: value}.
    kind : {"score", "llr", "probability"} or dict, default "score"
        What the scores are, where "llr" means natural-log likelihood ratios.
    dropna : bool, default False
        Drop a trial whose score is NaN, for every system.

    Returns
    -------
    Results or Cohorts
        Cohorts if `by` is given.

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
    if rows.cohorts is None:
        return Results._from_source(RowSource(rows))
    return Cohorts._from_source(RowSource(rows))
