"""The ways to treat folds. Each is one class, listed in `AVERAGINGS`."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from typing import ClassVar

import numpy as np

from rocwidgets.core.curves.averaging import ThresholdTrack, VerticalTrack
from rocwidgets.core.curves.path import Path, Traceable
from rocwidgets.inference.case import Case


class Averaging(ABC):
    """A way to treat folds, which decides what is drawn for a case."""

    # The value of the trait `averaging`.
    key: ClassVar[str]
    # Its name on screen.
    label: ClassVar[str]
    # Whether the curve is that of all rows together.
    merged: ClassVar[bool] = False
    # Whether the curve is a mean of the folds, with a spread around it.
    is_mean: ClassVar[bool] = False
    # The sentence on screen that says what such a curve estimates.
    estimates: ClassVar[str]

    @abstractmethod
    def tracks(self, case: Case) -> Mapping[Hashable, Traceable]:
        """Return a curve for each fold, or one curve under None."""

    def rates_at(self, case: Case, threshold: float) -> Path:
        """Return the FPR and TPR at which a threshold is marked."""
        return case.curve.path(np.array([threshold]))


class MergedFolds(Averaging):
    """One curve of all the folds' rows."""

    key = "merge"
    label = "Merged"
    merged = True
    estimates = "All rows as one test: what one threshold does across all the folds' models."

    def tracks(self, case: Case) -> Mapping[Hashable, Traceable]:
        return {None: case.curve}


class VerticalAveraging(Averaging):
    """The folds' mean TPR at each FPR."""

    key = "vertical"
    label = "Vertical average"
    is_mean = True
    estimates = "Mean TPR at each FPR: what to expect if each model is tuned to that FPR."

    def tracks(self, case: Case) -> Mapping[Hashable, Traceable]:
        return {None: VerticalTrack(case.folds)}


class ThresholdAveraging(Averaging):
    """The folds' mean FPR and TPR at each threshold."""

    key = "threshold"
    label = "Threshold average"
    is_mean = True
    estimates = "Mean FPR and TPR at each threshold: what to expect if you fix the threshold."

    def tracks(self, case: Case) -> Mapping[Hashable, Traceable]:
        return {None: ThresholdTrack(case.folds)}

    def rates_at(self, case: Case, threshold: float) -> Path:
        mean = case.folds.by_threshold(np.array([threshold]))
        return Path(mean.fpr, mean.tpr)


class SeparateFolds(Averaging):
    """A curve for each fold."""

    key = "none"
    label = "Each fold"
    estimates = "Every fold's own curve: how much the result varies from split to split."

    def tracks(self, case: Case) -> Mapping[Hashable, Traceable]:
        return case.folds.curves


MERGE = MergedFolds()
AVERAGINGS = {
    mode.key: mode for mode in (MERGE, VerticalAveraging(), ThresholdAveraging(), SeparateFolds())
}
