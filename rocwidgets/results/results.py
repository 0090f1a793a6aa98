"""`Results` and `Cohorts`, whose methods are thin and documented.

They share a file because each makes the other. The work is done in the layers below.
"""

from __future__ import annotations

import copy
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.core.calibration.net_benefit import NetBenefit, net_benefit
from rocwidgets.core.curves.averaging import Folds, ThresholdAverage, VerticalAverage
from rocwidgets.core.curves.partial_area import Range
from rocwidgets.core.curves.point import Confusion, Costs, OperatingPoint
from rocwidgets.core.rules.registry import make_rule
from rocwidgets.core.uncertainty.audit import CohortComparison, CohortTest, Gaps
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.core.uncertainty.intervals import Interval, check_level
from rocwidgets.core.uncertainty.rates import Band, RateIntervals
from rocwidgets.inference import comparisons, intervals
from rocwidgets.inference.bootstrap import bootstrap
from rocwidgets.inference.case import Case
from rocwidgets.inference.changes import Changes
from rocwidgets.inference.classes.areas import average_auc, class_areas
from rocwidgets.inference.classes.average_curve import AverageCurve, average_curve
from rocwidgets.inference.classes.choosing import choose_each
from rocwidgets.inference.classes.confusion import class_confusion
from rocwidgets.inference.classes.points import OperatingPoints
from rocwidgets.inference.classes.uncertainty import average_interval, compare_averages
from rocwidgets.inference.decisions import holdout
from rocwidgets.inference.decisions.overlap import had_say, remember_parts
from rocwidgets.inference.decisions.zones import Zones, zones_of
from rocwidgets.inference.measures import Evaluation
from rocwidgets.inference.probabilities.calibration import Calibration
from rocwidgets.inference.probabilities.recalibration import FittedMap
from rocwidgets.inference.probabilities.score_kinds import probability_curve
from rocwidgets.inputs.arrays import by_column
from rocwidgets.inputs.arrays.checks import checked_rows
from rocwidgets.inputs.arrays.notes import notes_on
from rocwidgets.inputs.arrays.number_lists import optional_rates
from rocwidgets.inputs.estimators.cross_validation import cross_validated_rows
from rocwidgets.inputs.estimators.fitted import fitted_rows
from rocwidgets.inputs.tabular.opening import frame_source
from rocwidgets.results import arguments
from rocwidgets.results.arguments import NOT_GIVEN
from rocwidgets.results.curve import Curve
from rocwidgets.results.deciding import Thresholds, across_cohorts, points_at, summarise
from rocwidgets.results.description import (
    Description,
    describe,
    describe_separate,
    describe_split,
    notes_of_cohorts,
)
from rocwidgets.results.gains import gains_frame
from rocwidgets.results.listing import cases_at, changes_at
from rocwidgets.results.recalibration import Recalibration
from rocwidgets.results.tuning_cohort import default_tuning_cohort
from rocwidgets.sources.binned import BinSource, NoRows
from rocwidgets.sources.categories import plain
from rocwidgets.sources.cohort_rows import Cohort, censored_within, split_rows
from rocwidgets.sources.folds import left_out_note
from rocwidgets.sources.kinds import check_stated, kind_of, of_one_kind
from rocwidgets.sources.pooling import pool
from rocwidgets.sources.problems import warn
from rocwidgets.sources.progress import Progress
from rocwidgets.sources.row_source import RowSource
from rocwidgets.sources.source import Source
from rocwidgets.sources.values import check_values
from rocwidgets.support.arrays import Ints
from rocwidgets.text.formatting import html_table, listing

if TYPE_CHECKING:
    import pandas as pd


class Results:
    """True labels with the scores of one or more classifiers.

    The input is copied, and results cannot be changed. Intervals and tests allow for weights,
    clusters and repeats. With folds, a method takes the merged rows unless it says otherwise.

    Parameters
    ----------
    y_true : array-like
        One label a row, of any type, or one-hot. Tensors are taken like arrays.
    y_score : array-like or dict
        One score a row, one column a class, or {classifier name: either}. Named columns are
        classes if their names are the labels, and otherwise classifiers. The label and score
        records of a Hugging Face pipeline are taken as they come.
    pos_label : label or list of labels, optional
        The class that one score a row points to, and the default target. For {0, 1}, {-1, 1}
        and booleans it is 1. A list joins its labels into one class, named as in "a or b", whose
        probability is the sum of theirs.
    classes : list of labels, optional
        The class of each unnamed column. Without it they must be probabilities that sum to 1,
        in sorted order. It also declares that labels such as "unknown" or -1 are real classes.
    ignore : list of labels, optional
        Labels whose rows are left out, such as [-100]. With `multilabel`, a row is left out only
        for the label that has such a value.
    logits : bool, default False
        Turn the scores into probabilities, by softmax or, where each stands alone, by the sigmoid.
        With `kind="score"` they become log odds instead, which no rounding to 1 can tie.
    multilabel : bool, default False
        `y_true` has a column of 0 and 1 for each label, and `y_score` a column of scores for each,
        or scikit-learn's list of one (rows, 2) array for each.
    folds : array-like, optional
        The cross-validation fold of each row.
    sample_weight : array-like, optional
        Sampling weights. Scaling them changes no rate and no interval.
    counts : array-like, optional
        How many identical rows each row stands for.
    clusters : array-like, optional
        The patient or speaker of each row, where rows are not independent.
    value : array-like, optional
        What flagging each row earns, which is negative where it loses. It gives the profit for
        the target `pos_label`, and changes no other number.
    details : data frame, dict or array-like, optional
        Columns to list beside the cases, such as each row's text or image. They change no number.
    time : array-like, optional
        Each patient's time to the event, or to the end of follow-up, as numbers or timedeltas.
        `y_true` is then the status at that time, with `pos_label` for the event. Any other label
        but `censored` is a competing event. scikit-survival's labels bring their own times.
    horizon : number, timedelta or list of these, optional
        By when the event is predicted. The horizons are the targets, and timedeltas count in days.
        One score a row ranks the patients for all of them. For calibration, give each its own
        risks, as {horizon: risks} or as a column for each.
    censored : label, default 0
        The status of patients whose follow-up ended without an event.
    direction : {"higher", "lower"} or dict, default "higher"
        Which scores point to the class. One value, or {classifier name: value}.
    kind : {"probability", "llr", "score"} or dict, optional
        What the scores are, where "llr" means natural-log likelihood ratios. One value, or
        {classifier name: value}. By default, scores from 0 to 1 are taken as probabilities.
    dropna : bool, default False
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

    # Making results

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
        value: Any = None,
        details: Any = None,
        direction: str | Mapping[str, str] = "higher",
        kind: str | Mapping[str, str] | None = None,
        dropna: bool = False,
        time: Any = None,
        horizon: Any = None,
        censored: Hashable = None,
    ) -> None:
        rows = checked_rows(
            y_true,
            y_score,
            time=time,
            horizon=horizon,
            censored=censored,
            pos_label=pos_label,
            classes=classes,
            ignore=ignore,
            logits=logits,
            multilabel=multilabel,
            folds=folds,
            sample_weight=sample_weight,
            counts=counts,
            clusters=clusters,
            value=value,
            details=details,
            direction=direction,
            kind=kind,
            dropna=dropna,
        )
        self._open(RowSource(rows))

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
        value: Any = None,
        details: Any = None,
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
        time: Any = None,
        horizon: Any = None,
        censored: Hashable = None,
    ) -> Self:
        """Take results from the columns of a pandas, Polars or Arrow table, or of a lazy frame.

        A lazy frame (DuckDB, Polars or Dask) is never loaded: its engine counts the rows in bins of
        scores. Every point is exact, and each curve's `auc_error` bounds the error of its area.

        A column that is not named is taken only where it is evident. Pass False to have none.

        Parameters
        ----------
        frame : data frame or lazy frame
            The table of labels and scores.
        label : column name, optional
            The column of true labels. With `multilabel`, a list in the order of `scores`.
        scores : column name, list or dict, optional
            A column, or several. Each is a classifier, except that "model:class" columns are one
            model's class probabilities. Or {name: column}, {name: {class: column}}, or
            {name: [columns in the order of `classes`]}.
        fold : column name or list, optional
            The column of cross-validation folds. Two columns, as in ["repeat", "fold"], name folds
            whose numbers start again in each repeat.
        weight, counts, clusters, value : column name, optional
            The columns for those options of `Results`.
        details : column name, list or True, optional
            The columns to list beside the cases. True keeps all the other columns.
        time : column name, optional
            The column of follow-up times, beside the status in `label`. False says that the status
            is known for everyone.
        horizon, censored
            As for `Results`. `scores={name: {horizon: column}}` gives each horizon its own risks,
            and so do columns that are named as "model:730" is.
        folds, sample_weight : column name, optional
            Other names for `fold` and `weight`.
        model : column name, optional
            In a long table, the column that names the classifier.
        id : column name, optional
            The column that names each case. It pairs the rows of a long table, matches the repeats
            of a cross-validation, and `rows` gives it.
        predicted : column name or dict, optional
            The column of predicted classes, where the score is the probability of that class.
            Or {score column: its predicted column}.
        where : dict, optional
            The rows to keep, as {column: value or values}.
        pos_label, classes, ignore, logits, multilabel, direction, kind, dropna
            As for `Results`.
        max_auc_error : float, default 0.0001
            For a lazy frame, the most that binning may change the AUC of any curve.

        Examples
        --------
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"ill": [0, 1, 0, 1], "svm": [0.1, 0.4, 0.5, 0.8]})
        >>> rw.Results.from_frame(frame, label="ill", scores="svm").curve().auc
        0.75
        """
        source = frame_source(
            frame,
            label=label,
            time=time,
            horizon=horizon,
            censored=censored,
            scores=scores,
            fold=arguments.either(fold=fold, folds=folds),
            weight=arguments.either(weight=weight, sample_weight=sample_weight),
            model=model,
            id=id,
            counts=counts,
            clusters=clusters,
            value=value,
            details=details,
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
            max_auc_error=max_auc_error,
        )
        return cls._from_source(source)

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
        value: Any = None,
        details: Any = None,
        direction: str | Mapping[str, str] = "higher",
        kind: str | Mapping[str, str] | None = None,
        dropna: bool = False,
    ) -> Self:
        """Score `X` with fitted estimators.

        Each gives its `predict_proba`, or else its `decision_function`. Outlier detectors of
        scikit-learn and PyOD, and XGBoost and LightGBM boosters, are taken too.

        Parameters
        ----------
        estimators : estimator, list or dict
            One fitted estimator, several, or {name: estimator}.
        X, y : array-like
            The features and the true labels of the rows to score.
        classes : list of labels, optional
            As for `Results`. For a booster, the labels in the order of their codes in training.
        pos_label, ignore, multilabel, direction, kind, dropna
            As for `Results`.
        folds, sample_weight, counts, clusters, value, details : array-like, optional
            An entry for each row, as for `Results`.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
        >>> rw.Results.from_estimators(LogisticRegression().fit(X, y), X, y).curve().auc
        1.0
        """
        rows = fitted_rows(
            estimators,
            X,
            y,
            pos_label=pos_label,
            classes=classes,
            ignore=ignore,
            multilabel=multilabel,
            folds=folds,
            sample_weight=sample_weight,
            counts=counts,
            clusters=clusters,
            value=value,
            details=details,
            direction=direction,
            kind=kind,
            dropna=dropna,
        )
        return cls._from_source(RowSource(rows))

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
        value: Any = None,
        details: Any = None,
        direction: str | Mapping[str, str] = "higher",
        kind: str | Mapping[str, str] | None = None,
        dropna: bool = False,
    ) -> Self:
        """Fit clones of the estimators on each split's training rows, and score its test rows.

        Parameters
        ----------
        estimators : estimator, list or dict
            One estimator, several, or {name: estimator}.
        X, y : array-like
            The features and the true labels.
        cv : int, splitter or list of (train, test), default 5
            Any scikit-learn splitter, or a number of stratified folds, which keeps `groups`
            together. Folds are numbered from 0.
        groups : array-like, optional
            The patient or speaker of each row. They become `clusters`.
        params : dict, optional
            Arguments for every `fit`, cut to its training rows where they have one entry a row.
            With scikit-learn's metadata routing, `groups` may be among them, and also reach any
            estimator that asks for them.
        n_jobs : int, optional
            How many fits run at once, as in scikit-learn.
        multilabel : bool, default False
            As for `Results`. Folds are then not stratified, and a row with an unknown label is
            tested but never trained on.
        sample_weight, counts, clusters, value, details : array-like, optional
            As for `Results`. Weights bear on the evaluation, not on the fitting.
        pos_label, classes, ignore, direction, kind, dropna
            As for `Results`.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> rw.Results.cross_validate(GaussianNB(), *load_iris(return_X_y=True), cv=3).folds
        (0, 1, 2)
        """
        rows = cross_validated_rows(
            estimators,
            X,
            y,
            cv=cv,
            groups=groups,
            params=params,
            n_jobs=n_jobs,
            pos_label=pos_label,
            classes=classes,
            ignore=ignore,
            multilabel=multilabel,
            sample_weight=sample_weight,
            counts=counts,
            clusters=clusters,
            value=value,
            details=details,
            direction=direction,
            kind=kind,
            dropna=dropna,
        )
        return cls._from_source(RowSource(rows))

    # What came in

    @property
    def classifiers(self) -> tuple[str, ...]:
        """The classifiers' names, in the order given."""
        return tuple(self._source.outline.scores)

    @property
    def kinds(self) -> dict[str, str]:
        """Whether each classifier's scores are taken as "probability", "llr" or "score"."""
        return {name: kind_of(self._source, name).key for name in self.classifiers}

    @property
    def classes(self) -> tuple[Hashable, ...]:
        """The classes, including those that have a column of scores but no rows."""
        return self._source.outline.classes

    @property
    def targets(self) -> tuple[Hashable, ...]:
        """The classes that have rows, and scores from every classifier."""
        return self._source.outline.targets

    @property
    def pos_label(self) -> Hashable:
        """The target where none is named, or None if there is no evident one."""
        return self._source.outline.pos_label

    @property
    def folds(self) -> tuple[Hashable, ...]:
        """The folds' names. It is empty without folds."""
        return self._source.outline.folds

    @property
    def dropped(self) -> int:
        """How many rows `dropna` dropped."""
        return self._source.outline.dropped

    @property
    def notes(self) -> tuple[str, ...]:
        """What was warned of or guessed when the data was opened, and whether scores are binned."""
        return self._notes

    @property
    def description(self) -> Description:
        """What was read, left out and counted, with the columns' roles and the `notes`."""
        return describe(self._source, self._notes)

    # Curves and areas

    def curve(
        self, classifier: str | None = None, target: Hashable = None, fold: Hashable = None
    ) -> Curve:
        """Return the exact curve of `target` against all other classes.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        fold : fold name, optional
            Count only the rows of this fold.

        Raises
        ------
        UndefinedCurve
            If the class or the fold lacks positives or negatives.
        """
        case = self._case(classifier, target)
        return Curve(case.curve.defined() if fold is None else case.fold_curve(fold))

    def auc(self, classifier: str | None = None, average: str = "macro") -> float:
        """Return one AUC for all classes. With one score a row, it is the area under that curve.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        average : {"macro", "weighted", "micro", "hand-till"}, default "macro"
            "macro" and "weighted" (by size) are means over `class_auc`. "micro" pools every pair
            of a row and a class into one curve. "hand-till" is the mean over pairs of classes.
        """
        name = self._source.outline.check_classifier(classifier)
        return average_auc(self._source, name, average)

    def class_auc(self, classifier: str | None = None) -> dict[Hashable, float | None]:
        """Return the AUC of each class against all others, or None if it lacks rows or scores.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        """
        name = self._source.outline.check_classifier(classifier)
        areas = class_areas(self._source, name)
        return {label: areas.get(label) for label in self.classes}

    def average_curve(self, classifier: str | None = None, average: str = "macro") -> AverageCurve:
        """Return one exact ROC curve for all classes, whose area is that of `auc`.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        average : {"macro", "weighted", "micro"}, default "macro"
            "macro" and "weighted" (by size) are means of the classes' TPR at each FPR. "micro"
            pools every pair of a row and a class, and cannot be had from a lazy frame.
        """
        name = self._source.outline.check_classifier(classifier)
        return average_curve(self._source, name, average)

    def confusion(self, classifier: str | None = None, *, normalize: bool = False) -> pd.DataFrame:
        """Return the confusion matrix, with true classes down and the likeliest class across.

        Of columns of scores that tie, the first is the likeliest, as in `numpy.argmax`.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        normalize : bool, default False
            Give shares of each true class, in place of counts or sums of weights.

        Raises
        ------
        ValueError
            For multilabel data, follow-up, a lazy frame, or one score a row.

        Examples
        --------
        >>> scores = [[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.1, 0.6, 0.3], [0.1, 0.1, 0.8]]
        >>> rw.Results(["a", "b", "c", "c"], scores).confusion().loc["c"].tolist()
        [0, 1, 1]
        """
        name = self._source.outline.check_classifier(classifier)
        shares = arguments.as_normalize(normalize)
        return class_confusion(self._source, name).to_frame(shares=shares)

    def accuracy(self, classifier: str | None = None) -> float:
        """Return the share of rows whose likeliest class is the true one, as in `confusion`.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        """
        name = self._source.outline.check_classifier(classifier)
        return class_confusion(self._source, name).accuracy

    def confused_pairs(self, classifier: str | None = None) -> pd.DataFrame:
        """Return the errors in `confusion` as a list, with the most confused pair of classes first.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.

        Returns
        -------
        pandas.DataFrame
            The `true` and the `predicted` class, the `count`, and its `share` of the true class.
        """
        name = self._source.outline.check_classifier(classifier)
        return class_confusion(self._source, name).pairs_frame()

    def fold_auc(
        self, classifier: str | None = None, target: Hashable = None
    ) -> dict[Hashable, float | None]:
        """Return the AUC of each fold, or None for a fold that lacks a class.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        """
        curves = self._fold_curves(classifier, target).curves
        return {fold: curves[fold].auc if fold in curves else None for fold in self.folds}

    def vertical_average(
        self, classifier: str | None = None, target: Hashable = None, fpr: ArrayLike | None = None
    ) -> VerticalAverage:
        """Return the folds' mean TPR at each of several false positive rates.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        fpr : array-like, optional
            The rates. By default, every FPR at which a fold's curve bends.
        """
        return self._fold_curves(classifier, target).vertical(optional_rates(fpr))

    def threshold_average(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        thresholds: ArrayLike | None = None,
    ) -> ThresholdAverage:
        """Return the folds' mean FPR and TPR at each of several thresholds.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        thresholds : array-like, optional
            The thresholds. By default, every score.
        """
        folds = self._fold_curves(classifier, target)
        return folds.by_threshold(arguments.thresholds_on(folds.merged, thresholds))

    # Thresholds

    def choose(
        self,
        rule: str,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> OperatingPoint:
        """Return the point that `rule` chooses on these rows. Among equals it is the strictest.

        Parameters
        ----------
        rule : str
            "cost", "eer", "youden", "f1" or "mcc"; or, within a `limit`, "max_fpr", "min_tpr",
            "min_specificity", "min_precision" or "max_flagged"; or, with `value`, "profit".
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        limit : float or int, optional
            A share. It is 0.05 by default for "max_fpr", 0.1 for "max_flagged" and 0.9 for the
            others. For "max_flagged", an int of 1 or more is a number of rows, whatever they
            weigh. The float 1.0 could mean either, and is refused.
        confidence : float, optional
            For a limit on FPR, TPR or specificity, the chance that it holds on new data, such as
            0.95.
        beta : float, default 1
            For "f1", how many times recall matters as much as precision.
        fp_cost, fn_cost : float, default 1
            The costs of a false positive and a false negative.
        prior : float, optional
            The prevalence for cost, precision, F1, MCC and the share flagged. By default it is
            that of the data.

        Raises
        ------
        UnreachableLimit
            If no threshold has that precision, or there are too few rows for the confidence.

        Examples
        --------
        >>> results = rw.Results([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6])
        >>> results.choose("f1").threshold, results.choose("max_flagged", limit=2).threshold
        (3.0, 5.0)
        """
        checked_rule = make_rule(rule, limit, Costs(fp_cost, fn_cost, prior), confidence, beta)
        return Evaluation(self._case(classifier, target), checked_rule).point

    def choose_each(
        self,
        rule: str,
        classifier: str | None = None,
        *,
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> OperatingPoints:
        """Return the point that `rule` chooses for each class or label, against all other rows.

        Parameters
        ----------
        rule : str
            What chooses each threshold, as for `choose`.
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        limit, confidence, beta, fp_cost, fn_cost, prior
            As for `choose`. They apply to each class by itself.

        Returns
        -------
        OperatingPoints
            {target: point}, with `predict`, `micro_f1` and `macro_f1`. Pass it to `at` or
            `summary` of other results, or store it with `to_dict`.

        Raises
        ------
        UnreachableLimit
            If some class cannot meet the limit. The message names each such class.
        """
        checked_rule = make_rule(rule, limit, Costs(fp_cost, fn_cost, prior), confidence, beta)
        name = self._source.outline.check_classifier(classifier)
        return choose_each(self._source, name, checked_rule)

    @overload
    def at(
        self,
        threshold_or_point: OperatingPoints,
        classifier: str | None = None,
        target: None = None,
        *,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        prior: float | None = None,
    ) -> OperatingPoints: ...

    @overload
    def at(
        self,
        threshold_or_point: float | OperatingPoint,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        prior: float | None = None,
    ) -> OperatingPoint: ...

    def at(
        self,
        threshold_or_point: float | OperatingPoint | OperatingPoints,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        prior: float | None = None,
    ) -> OperatingPoint | OperatingPoints:
        """Return the point that a threshold has on all these rows.

        Parameters
        ----------
        threshold_or_point : float, OperatingPoint or OperatingPoints
            A number in the scores' units, or a point, which may come from other results. The
            points of `choose_each` give a point for each class, unless `target` names one.
        classifier, target, fp_cost, fn_cost, prior
            As for `choose`. A point brings its own for those that are not given.

        Raises
        ------
        ValueError
            If a point flags the other end of the scores, or its classifier is not here.

        Examples
        --------
        >>> point = rw.Results([0, 0, 1, 1], [1, 2, 3, 4]).choose("youden")
        >>> rw.Results([0, 1, 1], [1, 2, 5]).at(point).tpr
        0.5
        """
        costs = arguments.given(fp_cost=fp_cost, fn_cost=fn_cost, prior=prior)
        return points_at(self, threshold_or_point, classifier, target, costs)[None]

    def zones(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        min_tpr: float,
        min_specificity: float,
        confidence: float | None = None,
        prior: float | None = None,
    ) -> Zones:
        """Return one cut-off to rule the target out and one to rule it in, with the rows between.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        min_tpr : float
            The least share of positives that are not ruled out.
        min_specificity : float
            The least share of negatives that are not ruled in.
        confidence, prior : float, optional
            As for `choose`. The confidence is of each limit by itself.

        Raises
        ------
        UnreachableLimit
            If there are too few rows for the confidence.

        Examples
        --------
        >>> results = rw.Results([0, 0, 1, 0, 1], [1, 2, 3, 4, 5])
        >>> zones = results.zones(min_tpr=1, min_specificity=1)
        >>> zones.rule_out.threshold, zones.rule_in.threshold, zones.undecided
        (3.0, 5.0, 0.4)
        """
        case = self._case(classifier, target)
        return zones_of(case, min_tpr, min_specificity, Costs(prior=prior), confidence)

    def held_out(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        rule: str = "cost",
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
        progress: Progress | None = None,
    ) -> Confusion:
        """Return the outcomes on rows that had no say in their threshold.

        A threshold tuned on the rows that judge it looks too good; these counts do not. Each fold
        is cut where `rule` cuts the other folds of its repeat, and flags nothing if they cannot
        meet the limit. Rows without folds are split into tenths at random, several times and with
        clusters kept whole. The splits are seeded, and the counts are means over them.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        rule : str, default "cost"
            What chooses each threshold, as for `choose`.
        limit, confidence, beta, fp_cost, fn_cost, prior
            As for `choose`.
        progress : callable, optional
            It is called with the share of the work that is done, in place of a progress bar.

        Raises
        ------
        UnreachableLimit
            If there are too few rows for the confidence or, without folds, no threshold meets the
            limit.
        UndefinedCurve
            If a class has only one row, cluster or fold.
        """
        checked_rule = make_rule(rule, limit, Costs(fp_cost, fn_cost, prior), confidence, beta)
        return holdout.held_out(self._case(classifier, target), checked_rule, progress)

    def rows(self, point: OperatingPoint, cell: str) -> pd.Index | Ints:
        """Return the rows in one cell of the confusion matrix at the threshold of `point`.

        In repeated cross-validation a row is flagged if at least half its repeats flag it.

        Parameters
        ----------
        point : OperatingPoint
            It gives the classifier, the target and the threshold.
        cell : {"tp", "fp", "fn", "tn"}
            True or false positives, or false or true negatives.

        Returns
        -------
        pandas.Index or numpy.ndarray
            The rows' entries in your own index, or else their positions in the data passed in.
        """
        arguments.check_point("point", point)
        return self._case(point.classifier, point.target).rows(point, cell)

    def cases(self, point: OperatingPoint, cell: str, *, order: str = "confident") -> pd.DataFrame:
        """Return the `rows` of one cell as a frame, with their truth, scores and `details`.

        In repeated cross-validation each case is listed once, with its median score.

        Parameters
        ----------
        point : OperatingPoint
            It gives the classifier, the target and the threshold.
        cell : {"tp", "fp", "fn", "tn"}
            True or false positives, or false or true negatives.
        order : {"confident", "nearest"}, default "confident"
            Whether the rows farthest from the threshold come first, or the nearest. Tied rows
            keep the order of the data.

        Returns
        -------
        pandas.DataFrame
            On your own index, or else on positions. It has `truth`, a column of scores named after
            each classifier, any weights, clusters and folds, and then the details.

        Examples
        --------
        >>> results = rw.Results([0, 0, 0, 1], [0.6, 0.1, 0.9, 0.8], details={"text": list("abcd")})
        >>> results.cases(results.at(0.5), "fp")
           truth  score text
        2      0    0.9    c
        0      0    0.6    a
        """
        return cases_at(self, point, cell, order)

    def changes(
        self,
        old: OperatingPoint,
        new: OperatingPoint,
        *,
        level: float = 0.95,
        retraining: bool = True,
    ) -> Changes:
        """Return the rows that move between cells from one point to another, with paired tests.

        Parameters
        ----------
        old, new : OperatingPoint
            Points of two classifiers, or two thresholds of one, for the same target. Their
            thresholds are applied to all these rows, wherever they were chosen.
        level : float, default 0.95
            The confidence level.
        retraining : bool, default True
            Allow for folds that share training rows. False takes the fitted models as given.

        Returns
        -------
        Changes
            The `counts` and `rows` that moved, and the differences in `tpr` and `fpr`.

        Examples
        --------
        >>> results = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> changes = results.changes(results.at(0.5), results.at(0.3))
        >>> changes.rows("fn", "tp"), changes.tpr.difference
        (array([2]), 0.5)
        """
        return changes_at(self, old, new, level, retraining)

    def summary(
        self,
        target: Hashable = None,
        *,
        threshold: Thresholds | None = None,
        rule: str | None = None,
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        prior: float | None = None,
        measures: Iterable[str] | None = None,
    ) -> pd.DataFrame:
        """Return a table with a row for each classifier and target, unrounded.

        Parameters
        ----------
        target : label, optional
            The positive class. By default it is `pos_label` or, without one, every class in turn.
        threshold : float, OperatingPoint, OperatingPoints or dict, optional
            A number for all classifiers, a point for its own, or {classifier: either} for those
            named. It adds the counts, and the rates and likelihood ratios with intervals. The
            points of `choose_each` give a row for each class, with `micro_f1` and `macro_f1`.
        rule : str, optional
            Instead of `threshold`, what chooses each classifier's threshold, as for `choose`.
        limit, confidence, beta : float, optional
            As for `choose`. A confidence holds for all the classifiers at once, so that it still
            does for the one that looks best.
        fp_cost, fn_cost : float, default 1
            The costs of the two errors. Given alone, they mean `rule="cost"`.
        prior : float, optional
            The prevalence for average precision, PPV, NPV and cost. By default it is the data's.
        measures : list of str, optional
            Compute only these columns, with their intervals, such as `["auc", "sensitivity"]`.

        Returns
        -------
        pandas.DataFrame
            First the AUC with its 95% interval, the threshold and the rates; then the sizes,
            further measures and the settings. `chose_threshold` marks rows that the threshold
            flatters, and the `held_out_` columns have what to expect on new ones. `notes` has the
            caveats and says why a number is missing, and `description` says what was counted.

        Examples
        --------
        >>> results = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> results.summary(threshold=0.3, measures=["sensitivity"]).columns[2:6].tolist()
        ['threshold', 'sensitivity', 'sensitivity_low', 'sensitivity_high']
        """
        rule_options = arguments.given(rule=rule, limit=limit, confidence=confidence, beta=beta)
        costs = arguments.given(fp_cost=fp_cost, fn_cost=fn_cost, prior=prior)
        return summarise(
            self, target, threshold, rule_options, costs, measures, lambda: self._source
        )

    def gains(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        bins: int = 10,
        prior: float | None = None,
    ) -> pd.DataFrame:
        """Return the decile table, with the rows that are flagged first at its top.

        A bin ends at the last threshold that flags no more than its share, so a tie is never
        split. A bin that ties leave without rows is left out.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        bins : int, default 10
            Into how many equal shares the rows are cut.
        prior : float, optional
            The prevalence for the shares, the rates and the lift. Counts and profit ignore it.

        Returns
        -------
        pandas.DataFrame
            Each `bin` has its `threshold`, `rows`, `positives` and their `rate`. Up to that
            threshold, it has the share of rows `flagged`, the share of positives `captured`, the
            `lift`, and with values the `profit`. `passed_rate` is the rate among the other rows.

        Examples
        --------
        >>> table = rw.Results([0, 0, 0, 1, 1, 0], [1, 2, 3, 4, 5, 6]).gains(bins=2)
        >>> table[["threshold", "flagged", "captured", "lift"]]
           threshold  flagged  captured  lift
        0        4.0      0.5       1.0   2.0
        1        1.0      1.0       1.0   1.0
        """
        return gains_frame(self._cases(classifier, target), bins, prior)

    # Intervals and tests

    def auc_interval(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        average: str | None = None,
        level: float = 0.95,
        retraining: bool = True,
        method: str = "delong",
        n_resamples: int = 2000,
        rng: int | np.random.Generator | None = None,
        progress: Progress | None = None,
    ) -> Interval:
        """Return the confidence interval of the AUC. It warns if the variance is zero.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        average : {"macro", "weighted", "micro"}, optional
            In place of one `target`, take this average of the AUC over all classes, as in `auc`.
        level : float, default 0.95
            The confidence level.
        retraining : bool, default True
            Allow for folds that share training rows. False takes the fitted models as given.
        method : {"delong", "bootstrap", "delong-wald"}, default "delong"
            "delong" works on the logit scale. "delong-wald" is symmetric and, as in pROC, takes
            the fitted models as given.
        n_resamples, rng, progress
            For "bootstrap", as for `bootstrap_many`.

        Raises
        ------
        NoInterval
            If a class has one row, or one cluster.
        """
        if method not in intervals.METHODS:
            raise ValueError(f"method must be one of {listing(intervals.METHODS)}, not {method!r}.")
        level = check_level(level)
        if average is not None:
            arguments.check_suits_average(target, method)
            name = self._source.outline.check_classifier(classifier)
            interval = average_interval(self._source, name, average, level, retraining, progress)
        elif method == "bootstrap":
            evaluation = Evaluation(self._case(classifier, target))
            interval = bootstrap(
                evaluation, ["auc"], level, n_resamples, rng, progress, retraining
            )["auc"]
        else:
            case = self._case(classifier, target)
            interval = intervals.delong_interval(case, level, method, retraining)
        if interval.no_width or intervals.SEPARATED in interval.notes:
            warn(interval.notes[-1])
        return interval

    def auc_interval_or_reason(
        self, classifier: str | None = None, target: Hashable = None
    ) -> Interval | str:
        """Return the default `auc_interval`, or a sentence on why there is none. It never warns.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        """
        return intervals.auc_interval_or_reason(self._case(classifier, target))

    def rate_intervals(
        self, point: OperatingPoint, level: float = 0.95, *, retraining: bool = True
    ) -> RateIntervals:
        """Return intervals of the rates, and of their ratios, that `point` has on these rows.

        Parameters
        ----------
        point : OperatingPoint
            If a rule chose it on these rows, or on rows that include them, the intervals allow
            for that choice. A threshold that was given, or chosen on other rows, is taken as it is.
        level : float, default 0.95
            The confidence level.
        retraining : bool, default True
            Allow for folds that share training rows. False takes the fitted models as given.
        """
        arguments.check_point("point", point)
        case = self._case(point.classifier, point.target)
        chosen_here = had_say(case, point)
        return intervals.rate_intervals(
            case, point, check_level(level), retraining, chosen_here=chosen_here
        )

    def band(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        fpr: ArrayLike | None = None,
        level: float = 0.95,
        retraining: bool = True,
        progress: Progress | None = None,
    ) -> Band:
        """Return pointwise confidence limits of the TPR along the curve.

        Below about 4 false positives the lower limit is 0, since the data says nothing there.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        fpr : array-like, optional
            The false positive rates at which to give limits. By default they suit ROC and DET.
        level : float, default 0.95
            The confidence level.
        retraining : bool, default True
            Allow for folds that share training rows. False takes the fitted models as given.
        progress : callable, optional
            It is called with the share of the work that is done, in place of a progress bar.
        """
        case = self._case(classifier, target)
        return intervals.band(case, optional_rates(fpr), check_level(level), progress, retraining)

    def reliable_rates(self, target: Hashable = None, errors: float = 30) -> tuple[float, float]:
        """Return the FPR and the FNR below which a curve rests on too few errors.

        Parameters
        ----------
        target : label, optional
            The positive class. By default it is `pos_label`.
        errors : float, default 30
            The fewest misclassified rows, whatever they weigh, that make a rate reliable.
        """
        target = self._source.outline.check_target(target)
        return intervals.reliable_rates(self._source, target, errors)

    def bootstrap(
        self,
        statistic: str,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        level: float = 0.95,
        retraining: bool = True,
        n_resamples: int = 2000,
        rng: int | np.random.Generator | None = None,
        progress: Progress | None = None,
        fpr: float | Range | None = None,
        tpr: Range | None = None,
        standardized: bool = False,
        rule: str | None = None,
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> Interval:
        """Return the percentile interval of one statistic.

        Parameters
        ----------
        statistic : str
            "auc", "gini", "ks", "eer", "partial_auc", "average_precision", "min_dcf" or
            "tpr_at_fpr"; or the "threshold" that `rule` chooses, or the "profit" there.
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        level, retraining, n_resamples, rng, progress
            How to resample, as for `bootstrap_many`.
        fpr, tpr, standardized, rule, limit, confidence, beta, fp_cost, fn_cost, prior
            What the statistic depends on, as for `bootstrap_many`.
        """
        by_statistic = self.bootstrap_many(
            [statistic],
            classifier,
            target,
            level=level,
            retraining=retraining,
            n_resamples=n_resamples,
            rng=rng,
            progress=progress,
            fpr=fpr,
            tpr=tpr,
            standardized=standardized,
            rule=rule,
            limit=limit,
            confidence=confidence,
            beta=beta,
            fp_cost=fp_cost,
            fn_cost=fn_cost,
            prior=prior,
        )
        return by_statistic[statistic]

    def bootstrap_many(
        self,
        statistics: Sequence[str] = ("auc", "partial_auc", "eer", "average_precision", "threshold"),
        classifier: str | None = None,
        target: Hashable = None,
        *,
        level: float = 0.95,
        retraining: bool = True,
        n_resamples: int = 2000,
        rng: int | np.random.Generator | None = None,
        progress: Progress | None = None,
        fpr: float | Range | None = None,
        tpr: Range | None = None,
        standardized: bool = False,
        rule: str | None = None,
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> dict[str, Interval]:
        """Return percentile intervals of several statistics, by name, from one pass of resamples.

        Parameters
        ----------
        statistics : list of str, optional
            Any of "auc", "partial_auc", "eer", "average_precision" and "threshold", which are the
            default, and of "gini", "ks", "min_dcf", "tpr_at_fpr" and "profit".
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        level : float, default 0.95
            The confidence level.
        retraining : bool, default True
            Allow for folds that share training rows. False takes the fitted models as given.
        n_resamples : int, default 2000
            The number of resamples.
        rng : int or numpy.random.Generator, optional
            A seed or a generator, which makes the result repeatable.
        progress : callable, optional
            It is called with the share of the work that is done, in place of a progress bar.
        fpr : float or (low, high), optional
            As for `Curve.partial_auc`. One number stands for the range from 0, and is the FPR of
            "tpr_at_fpr", which is 0.1 by default.
        tpr, standardized
            As for `Curve.partial_auc`.
        rule : str, optional
            What chooses the threshold in each resample, as for `choose`. By default it is
            "profit" if that is among the statistics, and else "cost".
        limit, confidence, beta, fp_cost, fn_cost, prior
            As for `choose`. Average precision is at `prior`, and minDCF at the costs too.
        """
        if rule is None:
            rule = "profit" if "profit" in statistics else "cost"
        checked_rule = make_rule(rule, limit, Costs(fp_cost, fn_cost, prior), confidence, beta)
        case = self._case(classifier, target)
        evaluation = Evaluation(case, checked_rule, arguments.partial_area(fpr, tpr, standardized))
        return bootstrap(
            evaluation, statistics, check_level(level), n_resamples, rng, progress, retraining
        )

    def compare(
        self,
        a: str,
        b: str,
        target: Hashable = None,
        *,
        average: str | None = None,
        measure: str | None = None,
        statistic: str | None = None,
        method: str = "auto",
        level: float = 0.95,
        retraining: bool = True,
        n_resamples: int = 2000,
        rng: int | np.random.Generator | None = None,
        progress: Progress | None = None,
        fpr: float | Range | None = None,
        tpr: Range | None = None,
        standardized: bool = False,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> Comparison:
        """Test whether two classifiers differ in a measure, on the same rows.

        Where no test exists it warns, and the result's `reason` says why.

        Parameters
        ----------
        a, b : str
            The classifiers' names. The difference is the measure of `a` minus that of `b`.
        target : label, optional
            The positive class. By default it is `pos_label`.
        average : {"macro", "weighted", "micro"}, optional
            In place of one `target`, take this average of the AUC over all classes, as in `auc`.
        measure : str, default "auc"
            "auc", "gini", "ks", "partial_auc", "eer", "average_precision", "min_dcf" or
            "tpr_at_fpr"; or "profit", at each classifier's most profitable threshold.
        statistic : str, optional
            Another name for `measure`, as in `bootstrap`.
        method : {"auto", "delong", "bootstrap"}, default "auto"
            "auto" is DeLong's test for the AUC, and the bootstrap for the other measures.
        level, retraining, n_resamples, rng, progress
            As for `bootstrap_many`.
        fpr, tpr, standardized, fp_cost, fn_cost, prior
            What the measure depends on, as for `bootstrap_many`.
        """
        [comparison] = self.compare_all(
            [a, b],
            target,
            average=average,
            measure=measure,
            statistic=statistic,
            method=method,
            level=level,
            retraining=retraining,
            n_resamples=n_resamples,
            rng=rng,
            progress=progress,
            fpr=fpr,
            tpr=tpr,
            standardized=standardized,
            fp_cost=fp_cost,
            fn_cost=fn_cost,
            prior=prior,
        )
        if comparison.reason is not None:
            warn(comparison.in_words)
        return comparison

    def compare_all(
        self,
        classifiers: Iterable[str] | None = None,
        target: Hashable = None,
        *,
        average: str | None = None,
        measure: str | None = None,
        statistic: str | None = None,
        method: str = "auto",
        level: float = 0.95,
        retraining: bool = True,
        n_resamples: int = 2000,
        rng: int | np.random.Generator | None = None,
        progress: Progress | None = None,
        fpr: float | Range | None = None,
        tpr: Range | None = None,
        standardized: bool = False,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> tuple[Comparison, ...]:
        """Compare each pair of classifiers, with p-values adjusted by Holm's method.

        Parameters
        ----------
        classifiers : list of str, optional
            The classifiers' names. By default, all of them.
        target : label, optional
            The positive class. By default it is `pos_label`.
        average : {"macro", "weighted", "micro"}, optional
            In place of one `target`, take this average of the AUC over all classes, as in `auc`.
        measure : str, default "auc"
            "auc", "gini", "ks", "partial_auc", "eer", "average_precision", "min_dcf" or
            "tpr_at_fpr"; or "profit", at each classifier's most profitable threshold.
        statistic : str, optional
            Another name for `measure`, as in `bootstrap`.
        method : {"auto", "delong", "bootstrap"}, default "auto"
            "auto" is DeLong's test for the AUC, and the bootstrap for the other measures.
        level, retraining, n_resamples, rng, progress
            As for `bootstrap_many`.
        fpr, tpr, standardized, fp_cost, fn_cost, prior
            What the measure depends on, as for `bootstrap_many`.
        """
        if isinstance(classifiers, str):
            raise TypeError(
                f"classifiers must be a list of names, not the one name {classifiers!r}."
            )
        measure = arguments.either(measure=measure, statistic=statistic)
        names = self.classifiers if classifiers is None else classifiers
        if average is not None:
            arguments.check_suits_average(target, method, measure)
            names = [self._source.outline.check_classifier(name) for name in names]
            level = check_level(level)
            return compare_averages(self._source, names, average, level, retraining, progress)
        costs = Costs(fp_cost, fn_cost, prior)
        partial_area = arguments.partial_area(fpr, tpr, standardized)
        return comparisons.compare_all(
            [self._case(name, target) for name in names],
            None if method == "auto" else method,
            check_level(level),
            n_resamples,
            rng,
            progress,
            retraining,
            "auc" if measure is None else measure,
            costs,
            partial_area,
        )

    # Probabilities

    def calibration(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        level: float = 0.95,
        retraining: bool = True,
    ) -> Calibration:
        """Measure how well the probabilities of `target` agree with the outcomes.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        level : float, default 0.95
            The confidence level of the intervals and of the band.
        retraining : bool, default True
            Allow for folds that share training rows. False takes the fitted models as given.

        Returns
        -------
        Calibration
            The Brier score and its split, the log loss, observed to expected, intercept and slope.

        Raises
        ------
        ValueError
            If the scores are not probabilities, or were counted in bins.

        Examples
        --------
        >>> rw.Results([0, 1, 0, 1], [0.25, 0.25, 0.75, 0.75]).calibration().miscalibration
        0.0625
        """
        return Calibration(self._case(classifier, target), level, retraining)

    def net_benefit(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        risks: ArrayLike | None = None,
        prior: float | None = None,
    ) -> NetBenefit:
        """Return the decision curve, the net benefit of flagging probabilities of at least r.

        The net benefit is (TP - FP r / (1 - r)) / n.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        risks : array-like, optional
            The values of r, from 0 to under 1. By default there are 99, over a range that suits
            the data.
        prior : float, optional
            The prevalence where the classifier is used, as for a case-control study. It weights
            the classes, and leaves the probabilities as they are.

        Raises
        ------
        ValueError
            If the scores are not probabilities, or were counted in bins.

        Examples
        --------
        >>> results = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> results.net_benefit(risks=[0.2]).interventions_avoided
        array([25.])
        """
        curve = probability_curve(self._case(classifier, target))
        return net_benefit(curve, arguments.optional_risks(risks), prior)

    def recalibration(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        method: str = "logistic",
        prior: float | None = None,
    ) -> Recalibration:
        """Fit a map from scores of any kind to probabilities and log-likelihood ratios.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        method : {"logistic", "isotonic"}, default "logistic"
            A line in the scores (in the log odds, for probabilities), or the best rising steps.
        prior : float, optional
            Weight the classes to this prevalence, at which the probabilities then hold.

        Examples
        --------
        >>> rw.Results([0, 1, 0, 1], [-2, -1, 1, 2]).recalibration().probabilities([2]).round(2)
        array([0.7])
        """
        fitted = FittedMap.of(self._case(classifier, target), method, prior)
        return Recalibration(fitted, at_set_prior=prior is not None)

    # Cohorts

    def by(self, values: Any, *, dropna: bool = False) -> Cohorts:
        """Split the rows into cohorts, such as by site, sex or month.

        Parameters
        ----------
        values : array-like, data frame or list of columns
            One value for each row that was passed in. A frame, or a list of Series or arrays,
            gives the combinations of its columns.
        dropna : bool, default False
            Leave out the rows whose value is missing, rather than refuse them.

        Examples
        --------
        >>> rw.Results([0, 1, 0, 1], [1, 2, 4, 3]).by(["a", "a", "b", "b"])["a"].curve().auc
        1.0
        """
        if isinstance(self._source, BinSource):
            raise NoRows(
                "Results from a lazy frame hold only counts, which cannot be split afterwards. "
                "Use rw.Cohorts.from_frame(frame, by=...)."
            )
        all_rows = self._source.rows
        column = by_column.cohort_of_each_row(all_rows, values)
        kept_rows, column = by_column.without_missing(all_rows, column, dropna)
        together = self._source if kept_rows is all_rows else RowSource(kept_rows)
        if all_rows.timeline is not None:
            together = censored_within(together, column)
        whole = self if together is self._source else Results._from_source(together)
        parts = split_rows(self._source, column)
        return Cohorts._from_parts(whole, parts, by_column.column_names(values))

    # Special and private methods

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError("Results cannot be changed. Make new ones instead.")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"Results of {listing(self.classifiers)}\n{self.description}"

    def _repr_html_(self) -> str:
        kinds = dict.fromkeys(str(kind_of(self._source, name)) for name in self.classifiers)
        rows = [("Classifiers", listing(self.classifiers)), ("Scores", "; ".join(kinds))]
        return html_table(rows) + self.description._repr_html_()

    @classmethod
    def _from_source(cls, source: Source) -> Self:
        """Return the results of a new source, and warn of what is doubtful in it."""
        results = cls.__new__(cls)
        results._open(source)
        return results

    @classmethod
    def _without_warnings(cls, source: Source) -> Self:
        """Return the results of rows that have been checked, and warned of, before."""
        results = cls.__new__(cls)
        results._source = source
        notes = source.provenance.notes
        if isinstance(source, Cohort):
            notes = tuple(f"In the whole data: {note}" for note in notes)
        results._notes = notes + source.remarks()
        return results

    def _open(self, source: Source) -> None:
        check_stated(source)
        check_values(source)
        doubts = tuple(notes_on(source))
        self._source = source
        self._notes = doubts + source.provenance.notes + source.remarks()
        for doubt in doubts:
            warn(doubt)

    def _case(self, classifier: str | None, target: Hashable) -> Case:
        return Case.of(self._source, classifier, target)

    def _cases(self, classifier: str | None, target: Hashable) -> dict[Hashable, Case]:
        """Return the case that the arguments name, as that of the one cohort None."""
        return {None: self._case(classifier, target)}

    def _fold_curves(self, classifier: str | None, target: Hashable) -> Folds:
        """Return the curves of the folds, and warn of any folds that have none."""
        case = self._case(classifier, target)
        folds = case.folds
        if note := left_out_note(self._source, case.target):
            warn(note)
        return folds


class Cohorts(Mapping[Hashable, Results]):
    """A read-only mapping of `Results` that have the same classifiers and classes, on other rows.

    Make it from separate results, with `Results.by`, or with `from_frame`.

    Parameters
    ----------
    results : dict
        {cohort name: `Results`}. No row may be in two of them.

    Examples
    --------
    >>> development = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> external = rw.Results([0, 1, 0, 1, 1], [0.2, 0.3, 0.5, 0.6, 0.9])
    >>> cohorts = rw.Cohorts({"development": development, "external": external})
    >>> cohorts["development"].curve().auc
    0.75
    """

    _results: dict[Hashable, Results]
    # The results that were split, and the columns that split them. Separate results have neither.
    _whole: Results | None = None
    _by: Sequence[Hashable] = ()
    # These are computed on first use.
    _targets: tuple[Hashable, ...] | None = None
    _pooled: Results | None = None

    # Making cohorts

    def __init__(self, results: Mapping[Any, Results]) -> None:
        if not isinstance(results, Mapping) or not results:
            raise TypeError("Cohorts needs {name: Results}, with at least one entry.")
        by_column.check_cohort_count(len(results), len(results), "The mapping")
        for cohort, member in results.items():
            if not isinstance(member, Results):
                raise TypeError(f"Cohort {cohort!r} is a {type(member).__name__}, not Results.")
        if None in results:
            raise ValueError("A cohort cannot be called None, which stands for all rows.")
        by_column.check_cohort_names(results)
        self._results = {plain(cohort): member for cohort, member in results.items()}
        sources = self._sources
        by_column.check_comparable({cohort: source.outline for cohort, source in sources.items()})
        # A classifier's scores are of one kind in all cohorts, which may change that of some.
        for cohort, source in of_one_kind(sources).items():
            member = copy.copy(self._results[cohort])
            member._source = source
            self._results[cohort] = member
        if isinstance(results, Cohorts):
            self._whole = results._whole
            self._by = results._by

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        *,
        by: Any,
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
        time: Any = None,
        horizon: Any = None,
        censored: Hashable = None,
    ) -> Self:
        """Take cohorts from a table. A lazy frame is counted for all of them in the same passes.

        Parameters
        ----------
        frame : data frame or lazy frame
            The table of labels and scores.
        by : column name or list
            The column that names each row's cohort. Several give their combinations, as tuples.
        label, scores, fold, weight, model, id, counts, clusters, sample_weight, folds, predicted
            The other columns, as for `Results.from_frame`.
        value, details
            The amounts, and the columns to list beside the cases, as for `Results.from_frame`.
        time, horizon, censored
            For follow-up, as for `Results.from_frame`. Censoring is estimated within each cohort.
        where, pos_label, classes, ignore, logits, multilabel, direction, kind, dropna
            As for `Results.from_frame`.
        max_auc_error : float, default 0.0001
            For a lazy frame, the most that binning may change the AUC of any curve.

        Examples
        --------
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"label": [0, 1, 0, 1], "svm": [0.1, 0.4, 0.8, 0.5]})
        >>> list(rw.Cohorts.from_frame(frame.assign(site=list("aabb")), by="site"))
        ['a', 'b']
        """
        arguments.check_by_names_columns(by)
        source = frame_source(
            frame,
            by=by,
            label=label,
            time=time,
            horizon=horizon,
            censored=censored,
            scores=scores,
            fold=arguments.either(fold=fold, folds=folds),
            weight=arguments.either(weight=weight, sample_weight=sample_weight),
            model=model,
            id=id,
            counts=counts,
            clusters=clusters,
            value=value,
            details=details,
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
            max_auc_error=max_auc_error,
        )
        return cls._from_source(source)

    # What came in

    @property
    def classifiers(self) -> tuple[str, ...]:
        """The classifiers' names."""
        return self._first.classifiers

    @property
    def kinds(self) -> dict[str, str]:
        """Whether each classifier's scores are taken as "probability", "llr" or "score"."""
        return self._first.kinds

    @property
    def classes(self) -> tuple[Hashable, ...]:
        """The classes, including those that some cohort lacks."""
        return self._first.classes

    @property
    def targets(self) -> tuple[Hashable, ...]:
        """The classes for which every cohort has the same kind of score."""
        if self._targets is None:
            outlines = [source.outline for source in self._sources.values()]
            self._targets = by_column.shared_targets(outlines)
        return self._targets

    @property
    def pos_label(self) -> Hashable:
        """The target where none is named, or None if there is no evident one."""
        return self._first.pos_label

    @property
    def dropped(self) -> int:
        """How many rows `dropna` dropped."""
        if self._whole is not None:
            return self._whole.dropped
        return sum(results.dropped for results in self.values())

    @property
    def notes(self) -> tuple[str, ...]:
        """What was warned of or guessed when the data was opened, and whether scores are binned."""
        if self._whole is not None:
            return self._whole.notes
        return notes_of_cohorts({cohort: results.notes for cohort, results in self.items()})

    @property
    def description(self) -> Description:
        """What was read, left out and counted, with the columns' roles and the `notes`."""
        if self._whole is not None:
            return describe_split(self._whole.description, self._sources)
        return describe_separate({cohort: results.description for cohort, results in self.items()})

    @property
    def pooled(self) -> Results:
        """All rows together, without the folds of separate results.

        Raises
        ------
        ValueError
            For separate results that are lazy, share rows, or of which only some have weights.
        """
        if self._whole is not None:
            return self._whole
        if self._pooled is None:
            sources = self._sources
            together = pool(sources)
            remember_parts(together, sources.values())
            self._pooled = Results._without_warnings(together)
        return self._pooled

    # Thresholds

    def choose(
        self,
        rule: str,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        tune_on: Hashable = NOT_GIVEN,
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> OperatingPoint:
        """Return the one point that `rule` chooses for all cohorts, on the rows that choose it.

        Parameters
        ----------
        rule : str
            What chooses the threshold, as for `Results.choose`.
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        tune_on : cohort name or None, optional
            The cohort on which the rule chooses, or None for all rows. By default it is the first
            of separate results, and all rows of results that were split. It must be given where
            the cohorts are training and test rows.
        limit, confidence, beta, fp_cost, fn_cost, prior
            As for `Results.choose`.

        Examples
        --------
        >>> cohorts = rw.Results([0, 1, 0, 1], [1, 2, 4, 3]).by(["a", "a", "b", "b"])
        >>> cohorts.at(cohorts.choose("youden", tune_on="a"))["b"].fpr
        1.0
        """
        first_case = next(iter(self._cases(classifier, target).values()))
        case = Case(self._tuning_source(tune_on), first_case.classifier, first_case.target)
        case.curve.defined()  # It refuses rows that lack a class.
        checked_rule = make_rule(rule, limit, Costs(fp_cost, fn_cost, prior), confidence, beta)
        return Evaluation(case, checked_rule).point

    def choose_each(
        self,
        rule: str,
        classifier: str | None = None,
        *,
        tune_on: Hashable = NOT_GIVEN,
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> OperatingPoints:
        """Return the point that `rule` chooses for each class, which all cohorts then share.

        Parameters
        ----------
        rule : str
            What chooses each threshold, as for `Results.choose`.
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        tune_on : cohort name or None, optional
            The rows on which the rule chooses, as for `choose`.
        limit, confidence, beta, fp_cost, fn_cost, prior
            As for `Results.choose_each`.
        """
        checked_rule = make_rule(rule, limit, Costs(fp_cost, fn_cost, prior), confidence, beta)
        source = self._tuning_source(tune_on)
        return choose_each(source, source.outline.check_classifier(classifier), checked_rule)

    @overload
    def at(
        self,
        threshold_or_point: OperatingPoints,
        classifier: str | None = None,
        target: None = None,
        *,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        prior: float | None = None,
    ) -> dict[Hashable, OperatingPoints]: ...

    @overload
    def at(
        self,
        threshold_or_point: float | OperatingPoint,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        prior: float | None = None,
    ) -> dict[Hashable, OperatingPoint]: ...

    def at(
        self,
        threshold_or_point: float | OperatingPoint | OperatingPoints,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        prior: float | None = None,
    ) -> dict[Hashable, OperatingPoint] | dict[Hashable, OperatingPoints]:
        """Return the point that one threshold has in each cohort.

        Parameters
        ----------
        threshold_or_point : float, OperatingPoint or OperatingPoints
            A number in the scores' units, or a point, which may come from other results. The
            points of `choose_each` give a point for each class, unless `target` names one.
        classifier, target, fp_cost, fn_cost, prior
            As for `Results.choose`. A point brings its own for those that are not given.

        Examples
        --------
        >>> cohorts = rw.Results([0, 1, 0, 1], [1, 2, 4, 3]).by(["a", "a", "b", "b"])
        >>> {cohort: point.fpr for cohort, point in cohorts.at(2).items()}
        {'a': 0.0, 'b': 1.0}
        """
        costs = arguments.given(fp_cost=fp_cost, fn_cost=fn_cost, prior=prior)
        return points_at(self, threshold_or_point, classifier, target, costs)

    def summary(
        self,
        target: Hashable = None,
        *,
        threshold: Thresholds | None = None,
        rule: str | None = None,
        tune_on: Hashable = NOT_GIVEN,
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        prior: float | None = None,
        measures: Iterable[str] | None = None,
    ) -> pd.DataFrame:
        """Return a table with a row for each cohort, classifier and target, unrounded.

        Parameters
        ----------
        target, threshold, rule, limit, confidence, beta, fp_cost, fn_cost, prior, measures
            As for `Results.summary`.
        tune_on : cohort name or None, optional
            The cohort on which the rule chooses, or None for all rows. By default it is the first
            of separate results, and all rows of results that were split. It must be given where
            the cohorts are training and test rows.
            Given alone, it means `rule="cost"`.

        Returns
        -------
        pandas.DataFrame
            The columns of `Results.summary`, with `cohort` and `prevalence`.

        Raises
        ------
        UndefinedCurve
            If the cohort `tune_on` lacks positives or negatives.

        Examples
        --------
        >>> cohorts = rw.Results([0, 1, 0, 1], [1, 2, 4, 3]).by(["a", "a", "b", "b"])
        >>> table = cohorts.summary(rule="youden", tune_on="a")
        >>> table[["cohort", "threshold", "fpr", "chose_threshold"]]
          cohort  threshold  fpr  chose_threshold
        0      a        2.0  0.0             True
        1      b        2.0  1.0            False
        """
        rule_options = arguments.given(rule=rule, limit=limit, confidence=confidence, beta=beta)
        if tune_on is not NOT_GIVEN:
            rule_options["tune_on"] = tune_on
        costs = arguments.given(fp_cost=fp_cost, fn_cost=fn_cost, prior=prior)
        return summarise(
            self,
            target,
            threshold,
            rule_options,
            costs,
            measures,
            lambda: self._tuning_source(tune_on),
        )

    def gains(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        bins: int = 10,
        prior: float | None = None,
    ) -> pd.DataFrame:
        """Return the decile table of each cohort, which is cut at that cohort's own scores.

        Parameters
        ----------
        classifier, target, bins, prior
            As for `Results.gains`.

        Returns
        -------
        pandas.DataFrame
            The columns of `Results.gains`, after `cohort`.

        Examples
        --------
        >>> cohorts = rw.Results([0, 1, 0, 1], [1, 2, 4, 3]).by(["a", "a", "b", "b"])
        >>> cohorts.gains(bins=2).captured.tolist()
        [1.0, 1.0, 0.0, 1.0]
        """
        return gains_frame(self._cases(classifier, target), bins, prior)

    # Differences between cohorts

    def compare(
        self,
        a: Hashable,
        b: Hashable,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        measure: str = "auc",
        threshold: float | OperatingPoint | None = None,
        level: float = 0.95,
        method: str = "auto",
    ) -> CohortComparison:
        """Test whether a classifier's AUC, or one of its rates, differs between two cohorts.

        Parameters
        ----------
        a, b : cohort name
            The difference is the measure in `a` minus that in `b`.
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        measure : str, default "auc"
            "auc" or, at a `threshold`, "tpr" ("sensitivity"), "fpr", "precision" ("ppv") or
            "flagged" (the share of all rows).
        threshold : float or OperatingPoint, optional
            Where a rate is counted. A point brings its own classifier and target.
        level : float, default 0.95
            The confidence level.
        method : {"auto", "delong"}, default "auto"
            AUCs are compared by DeLong's unpaired test. With fewer than 20 rows or clusters in a
            class it finds differences that are not there, so "auto" then leans on the cohorts'
            sizes instead. "delong" is always pROC's test.

        Returns
        -------
        CohortComparison
            `difference`, `low`, `high` and `p_value`, or the `reason` why there is no test.

        Examples
        --------
        >>> y, scores = [0, 0, 1, 1] * 2, [1, 3, 2, 4, 1, 4, 2, 3]
        >>> rw.Results(y, scores).by(list("aaaabbbb")).compare("a", "b").difference
        0.25
        """
        a = self._check_cohort(a)
        b = self._check_cohort(b)
        methods = ("auto", "delong") if measure == "auc" else ("auto",)
        if method not in methods:
            raise ValueError(f"method must be 'auto' or, for the AUC, 'delong', not {method!r}.")
        differences = across_cohorts(self, measure, threshold, classifier, target, level)
        return differences.compare(a, b, always_delong=method == "delong")

    def test(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        measure: str = "auc",
        threshold: float | OperatingPoint | None = None,
        level: float = 0.95,
    ) -> CohortTest:
        """Test whether a measure differs across all cohorts, and then between which of them.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        measure : str, default "auc"
            "auc" or, at a `threshold`, "tpr" ("sensitivity"), "fpr", "precision" ("ppv") or
            "flagged" (the share of all rows).
        threshold : float or OperatingPoint, optional
            Where a rate is counted. A point brings its own classifier and target.
        level : float, default 0.95
            The confidence level.

        Returns
        -------
        CohortTest
            `p_value`, and the `pairs` with Holm's `p_adjusted`. `to_frame()` lists them.

        Examples
        --------
        >>> y, scores = [0, 0, 1, 1] * 2, [1, 3, 2, 4, 1, 4, 2, 3]
        >>> rw.Results(y, scores).by(list("aaaabbbb")).test()
        The data cannot tell whether the AUC differs between the 2 cohorts (p = ...).
        """
        return across_cohorts(self, measure, threshold, classifier, target, level).test()

    def gaps(
        self,
        threshold: float | OperatingPoint,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        level: float = 0.95,
    ) -> Gaps:
        """Return the largest gaps between the cohorts' rates, as fairness audits quote them.

        Parameters
        ----------
        threshold : float or OperatingPoint
            Where the rates are counted. A point brings its own classifier and target.
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        level : float, default 0.95
            The confidence level.

        Returns
        -------
        Gaps
            `tpr`, `fpr` and `flagged`. Each has its `difference` with `low` and `high`, the
            cohorts `highest` and `lowest`, and the `ratio` of their rates.

        Examples
        --------
        >>> gap = rw.Results([0, 1, 0, 1], [1, 2, 4, 3]).by(["a", "a", "b", "b"]).gaps(2).flagged
        >>> gap.highest, gap.difference, gap.ratio
        ('b', 0.5, 0.5)
        """
        return Gaps(
            tpr=across_cohorts(self, "tpr", threshold, classifier, target, level).gap(),
            fpr=across_cohorts(self, "fpr", threshold, classifier, target, level).gap(),
            flagged=across_cohorts(self, "flagged", threshold, classifier, target, level).gap(),
        )

    # Probabilities

    def recalibration(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        tune_on: Hashable = NOT_GIVEN,
        method: str = "logistic",
        prior: float | None = None,
    ) -> Recalibration:
        """Fit a map to probabilities on one cohort. Its `summary` judges it on the others.

        Parameters
        ----------
        classifier : str, optional
            The classifier's name, which is needed only if there are several.
        target : label, optional
            The positive class. By default it is `pos_label`.
        tune_on : cohort name, optional
            The cohort that fits the map. By default it is the first of separate results. All rows
            (None) would leave none to judge it.
        method : {"logistic", "isotonic"}, default "logistic"
            A line in the scores (in the log odds, for probabilities), or the best rising steps.
        prior : float, optional
            Weight the classes to this prevalence, at which the probabilities then hold.

        Examples
        --------
        >>> dev, test = rw.Results([0, 1, 0, 1], [-2, -1, 1, 2]), rw.Results([0, 1], [-3, 2])
        >>> rw.Cohorts({"dev": dev, "eval": test}).recalibration().summary().cohort.tolist()
        ['eval']
        """
        cases = self._cases(classifier, target)
        tuning_cohort = self._tuning_cohort(tune_on)
        if tuning_cohort not in cases:
            raise ValueError(
                f"tune_on must name the cohort that fits the map, so that the others can judge it: "
                f"choose from {listing(cases)}."
            )
        fitted = FittedMap.of(cases[tuning_cohort], method, prior)
        other_cohorts = {
            cohort: results for cohort, results in self.items() if cohort != tuning_cohort
        }
        return Recalibration(fitted, other_cohorts, at_set_prior=prior is not None)

    # Special and private methods

    def __getitem__(self, cohort: Hashable) -> Results:
        if cohort not in self._results:
            raise KeyError(f"There is no cohort {cohort!r}: choose from {listing(self)}.")
        return self._results[cohort]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __eq__(self, other: object) -> bool:
        # The order sets the colours and where a rule chooses, so an analysis must see it change.
        if isinstance(other, Cohorts):
            return self._whole is other._whole and list(self.items()) == list(other.items())
        return super().__eq__(other)

    def __getstate__(self) -> dict[str, Any]:
        # Pooled rows are a second copy of the data, which a pickle does not need.
        return self.__dict__ | {"_pooled": None}

    def __repr__(self) -> str:
        return f"Cohorts of {listing(self.classifiers)}\n{self.description}"

    def _repr_html_(self) -> str:
        rows = [("Cohorts", listing(self)), ("Classifiers", listing(self.classifiers))]
        return html_table(rows) + self.description._repr_html_()

    @classmethod
    def _from_source(cls, source: Source) -> Self:
        """Return the cohorts of a new source that was read with `by` columns."""
        whole = Results._from_source(source)
        by = source.provenance.roles.get("by", (None,))
        if isinstance(source, BinSource):
            return cls._from_parts(whole, source.cohorts(), by)
        assert source.rows.cohorts is not None
        return cls._from_parts(whole, split_rows(source, source.rows.cohorts), by)

    @classmethod
    def _from_parts(
        cls, whole: Results, parts: Mapping[Hashable, Source], by: Sequence[Hashable] = ()
    ) -> Self:
        """Return the cohorts of the `parts` into which the columns `by` split `whole`."""
        by_column.check_cohort_names(parts)
        cohorts = cls.__new__(cls)
        cohorts._results = {
            cohort: Results._without_warnings(part) for cohort, part in parts.items()
        }
        cohorts._whole = whole
        cohorts._by = by
        # Where rows without a cohort were dropped, the parts were cut from more than `whole`.
        cut_from = {part.whole for part in parts.values() if isinstance(part, Cohort)}
        for source in cut_from | {whole._source}:
            remember_parts(source, parts.values())
        return cohorts

    @property
    def _first(self) -> Results:
        return next(iter(self._results.values()))

    @property
    def _sources(self) -> dict[Hashable, Source]:
        return {cohort: results._source for cohort, results in self._results.items()}

    def _check_cohort(self, cohort: Hashable) -> Hashable:
        """Return the cohort that an argument names, as the keys spell it."""
        if not isinstance(cohort, Hashable) or cohort not in self._results:
            raise ValueError(f"There is no cohort {cohort!r}: choose from {listing(self)}.")
        return next(key for key in self if key == cohort)

    def _cases(self, classifier: str | None, target: Hashable) -> dict[Hashable, Case]:
        """Return the case that the arguments name, in each cohort."""
        name = self._first._source.outline.check_classifier(classifier)
        label = arguments.shared_target(target, self.pos_label, self.targets)
        return {cohort: Case(source, name, label) for cohort, source in self._sources.items()}

    def _tuning_cohort(self, tune_on: Hashable) -> Hashable:
        """Return `tune_on`, or its default. None stands for all rows."""
        if tune_on is NOT_GIVEN:
            return default_tuning_cohort(list(self), self._by, separate=self._whole is None)
        return tune_on

    def _tuning_source(self, tune_on: Hashable) -> Source:
        """Return the rows on which a rule chooses."""
        cohort = self._tuning_cohort(tune_on)
        if cohort is None:
            return self.pooled._source
        return self[self._check_cohort(cohort)]._source
