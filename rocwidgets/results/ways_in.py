"""The ways to make `Results`, and what they say of the data that came in."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self

from rocwidgets.inputs.arrays import notes
from rocwidgets.inputs.arrays.checks import checked_rows
from rocwidgets.inputs.estimators.cross_validation import cross_validated_rows
from rocwidgets.inputs.estimators.fitted import fitted_rows
from rocwidgets.inputs.tabular.frames import frame_source
from rocwidgets.results.description import Description, describe
from rocwidgets.sources.kinds import check_stated, kind_of
from rocwidgets.sources.problems import warn
from rocwidgets.sources.source import RowSource, Source
from rocwidgets.text.formatting import html_table, listing


class WaysIn:
    """True labels with the scores of one or more classifiers. Immutable: the input is copied.

    Parameters
    ----------
    y_true
        One label a row, of any type, or one-hot. Tensors are taken like arrays.
    y_score
        One score a row, one column a class, or {classifier name: either}. Named columns are
        classes if their names are the labels, and otherwise classifiers. The label and score
        records of a Hugging Face pipeline are taken as they come.
    pos_label
        The class that one score a row points to, and the default target. For {0, 1}, {-1, 1}
        and booleans it is 1. A list joins its labels into one class, named as in "a or b", whose
        probability is the sum of theirs.
    classes
        The class of each unnamed column. Without it they must be probabilities that sum to 1,
        in sorted order. It also declares that labels such as "unknown" or -1 are real classes.
    ignore
        Labels whose rows are left out, such as [-100]. With `multilabel`, a row is left out only
        for the label that has such a value.
    logits
        Turn the scores into probabilities: by softmax, or by the sigmoid where each stands alone.
        With `kind="score"` they become log odds instead, which no rounding to 1 can tie.
    multilabel
        `y_true` has a column of 0 and 1 for each label, and `y_score` a column of scores for each,
        or scikit-learn's list of one (rows, 2) array for each.
    folds
        The cross-validation fold of each row.
    sample_weight
        Sampling weights: scaling them changes no rate and no interval.
    counts
        How many identical rows each row stands for.
    clusters
        The patient or speaker of each row, where rows are not independent.
    direction
        "higher" or "lower": which scores point to the class. One value, or {name: value}.
    kind
        What the scores are: "probability", "llr" (natural-log likelihood ratios) or "score". One
        value, or {name: value}. By default, scores from 0 to 1 are taken as probabilities.
    dropna
        Drop a row that has a missing value, for every classifier, rather than refuse it.
        A third label such as "NA" or "unknown" is missing too. With `multilabel`, a missing label
        or score leaves its row out for that label alone.

    Examples
    --------
    >>> y_true = [0, 0, 1, 1, 0, 1, 0, 1]
    >>> results = rw.Results(y_true, {"svm": [0.1, 0.4, 0.35, 0.8, 0.2, 0.7, 0.05, 0.9]})
    >>> results.curve("svm").auc
    0.9375
    """

    _source: Source
    _notes: tuple[str, ...]

    def __init__(
        self,
        y_true: Any,
        y_score: Any,
        *,
        pos_label: Hashable | Sequence[Hashable] = None,
        classes: Sequence[Hashable] | None = None,
        ignore: Any = None,
        logits: bool = False,
        multilabel: bool = False,
        folds: Any = None,
        sample_weight: Any = None,
        counts: Any = None,
        clusters: Any = None,
        direction: str | Mapping[str, str] = "higher",
        kind: str | Mapping[str, str] | None = None,
        dropna: bool = False,
    ) -> None:
        self._open(RowSource(checked_rows(**_arguments(locals()))))

    @classmethod
    def _of(cls, source: Source) -> Self:
        results = cls.__new__(cls)
        results._open(source)
        return results

    def _open(self, source: Source) -> None:
        check_stated(source)
        doubts = tuple(notes.notes_on(source))
        said = doubts + source.provenance.notes + source.remarks()
        vars(self).update(_source=source, _notes=said)
        for note in doubts:
            warn(note)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("Results cannot be changed. Make new ones instead.")

    @property
    def notes(self) -> tuple[str, ...]:
        """What was warned of or guessed when the data was opened, and whether scores are binned."""
        return self._notes

    @property
    def classifiers(self) -> tuple[str, ...]:
        """The classifiers' names, in the order given."""
        return tuple(self._source.outline.scores)

    @property
    def kinds(self) -> dict[str, str]:
        """What each classifier's scores are taken to be: "probability", "llr" or "score"."""
        return {name: kind_of(self._source, name).key for name in self.classifiers}

    @property
    def classes(self) -> tuple[Hashable, ...]:
        """The classes, also those that have a column of scores but no rows."""
        return self._source.outline.classes

    @property
    def folds(self) -> tuple[Hashable, ...]:
        """The folds' names; empty without folds."""
        return self._source.outline.folds

    @property
    def pos_label(self) -> Hashable:
        """The target where none is named; None if there is no evident one."""
        return self._source.outline.pos_label

    @property
    def dropped(self) -> int:
        """How many rows `dropna` dropped."""
        return self._source.outline.dropped

    @property
    def description(self) -> Description:
        """What was read, left out and counted, with the columns' roles and the `notes`."""
        return describe(self._source, self._notes)

    def __repr__(self) -> str:
        return f"Results of {listing(self.classifiers)}\n{self.description}"

    def _repr_html_(self) -> str:
        kinds = dict.fromkeys(str(kind_of(self._source, name)) for name in self.classifiers)
        rows = [("Classifiers", listing(self.classifiers)), ("Scores", "; ".join(kinds))]
        return html_table(rows) + self.description._repr_html_()

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        *,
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
        where: Mapping[Any, Any] | None = None,
        pos_label: Hashable | Sequence[Hashable] = None,
        classes: Sequence[Hashable] | None = None,
        ignore: Any = None,
        logits: bool = False,
        multilabel: bool = False,
        direction: str | Mapping[str, str] = "higher",
        kind: str | Mapping[str, str] | None = None,
        dropna: bool = False,
        max_auc_error: float = 1e-4,
    ) -> Self:
        """Take results from the columns of a pandas, Polars or Arrow table, or of a lazy frame.

        A lazy frame (DuckDB, Polars or Dask) is never loaded: its engine counts the rows in bins of
        scores. Every point is exact, and each curve's `auc_error` bounds the error of its area.

        A column that is not named is taken only where it is evident. Pass False to have none.

        Parameters
        ----------
        label
            The column of true labels.
        scores
            A column, or several: each is a classifier, except that "model:class" columns are one
            model's class probabilities. Or {name: column}, {name: {class: column}}, or
            {name: [columns in the order of `classes`]}.
        fold, weight, counts, clusters
            The columns for those options of `Results`. `folds` and `sample_weight` are other names
            for the first two.
        model
            In a long table, the column that names the classifier.
        id
            The column that names each case. It pairs the rows of a long table, and `rows` gives it.
        predicted
            The column of predicted classes, where the score is the probability of that class.
            Or {score column: its predicted column}.
        where
            The rows to keep, as {column: value or values}.
        pos_label, classes, ignore, logits, multilabel, direction, kind, dropna
            As for `Results`. With `multilabel`, `label` lists columns in the order of `scores`.
        max_auc_error
            For a lazy frame, the most that binning may change the AUC of any curve.

        Examples
        --------
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"ill": [0, 1, 0, 1], "svm": [0.1, 0.4, 0.5, 0.8]})
        >>> rw.Results.from_frame(frame, label="ill", scores="svm").curve().auc
        0.75
        """
        return cls._from_frame(_arguments(locals()))

    @classmethod
    def _from_frame(cls, arguments: dict[str, Any]) -> Self:
        for name, other in {"fold": "folds", "weight": "sample_weight"}.items():
            arguments[name] = _either(name, arguments[name], other, arguments.pop(other))
        return cls._of(frame_source(**arguments))

    @classmethod
    def from_estimators(
        cls,
        estimators: Any,
        X: Any,
        y: Any,
        *,
        pos_label: Hashable | Sequence[Hashable] = None,
        classes: Sequence[Hashable] | None = None,
        ignore: Any = None,
        multilabel: bool = False,
        folds: Any = None,
        sample_weight: Any = None,
        counts: Any = None,
        clusters: Any = None,
        direction: str | Mapping[str, str] = "higher",
        kind: str | Mapping[str, str] | None = None,
        dropna: bool = False,
    ) -> Self:
        """Score `X` with fitted estimators: one, a list, or {name: estimator}.

        Each gives its `predict_proba`, or else its `decision_function`. Outlier detectors of
        scikit-learn and PyOD, and XGBoost and LightGBM boosters, are taken too. For a booster,
        `classes` lists the labels in the order of their codes in training. The keywords are those
        of `Results`.

        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
        >>> rw.Results.from_estimators(LogisticRegression().fit(X, y), X, y).curve().auc
        1.0
        """
        return cls._of(RowSource(fitted_rows(**_arguments(locals()))))

    @classmethod
    def cross_validate(
        cls,
        estimators: Any,
        X: Any,
        y: Any,
        *,
        cv: Any = 5,
        groups: Any = None,
        params: Mapping[str, Any] | None = None,
        n_jobs: int | None = None,
        pos_label: Hashable | Sequence[Hashable] = None,
        classes: Sequence[Hashable] | None = None,
        ignore: Any = None,
        multilabel: bool = False,
        sample_weight: Any = None,
        counts: Any = None,
        clusters: Any = None,
        direction: str | Mapping[str, str] = "higher",
        kind: str | Mapping[str, str] | None = None,
        dropna: bool = False,
    ) -> Self:
        """Fit clones of the estimators on each split's training rows, and score its test rows.

        `cv` is any scikit-learn splitter, a list of (train, test), or a number of stratified folds,
        which keeps `groups` together. Folds are numbered from 0, and `groups` become `clusters`.
        `params` go to every `fit`, cut to its training rows where they have one entry a row.
        With scikit-learn's metadata routing, `groups` may be among them, and also reach any
        estimator that asks for them. With `multilabel`, folds are not stratified, and a row with
        an unknown label is tested but never trained on.
        Other keywords are those of `Results`; weights bear on the evaluation, not on the fitting.

        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> rw.Results.cross_validate(GaussianNB(), *load_iris(return_X_y=True), cv=3).folds
        (0, 1, 2)
        """
        return cls._of(RowSource(cross_validated_rows(**_arguments(locals()))))


def _arguments(scope: dict[str, Any]) -> dict[str, Any]:
    """A method's own arguments, to be passed on by name."""
    return {name: value for name, value in scope.items() if name not in ("self", "cls")}


def _either(name: str, value: Any, other_name: str, other: Any) -> Any:
    if value is not None and other is not None:
        raise TypeError(f"{name} and {other_name} mean the same. Pass only one.")
    return other if value is None else value
