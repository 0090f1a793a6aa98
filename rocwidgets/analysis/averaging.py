"""The ways to treat folds. Each is one class, listed in `AVERAGINGS`."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from typing import ClassVar

import numpy as np

from rocwidgets.core.curves.averaging import ThresholdTrack, VerticalTrack
from rocwidgets.core.curves.path import Path, Traceable
from rocwidgets.inference.case import Case


class Averaging(ABC):
    """What is drawn for a case."""

    key: ClassVar[str]
    # Whether the curve is that of all rows, and whether it is a mean with a spread around it.
    merged: ClassVar[bool] = False
    is_mean: ClassVar[bool] = False
    estimates: ClassVar[str]

    @abstractmethod
    def tracks(self, case: Case) -> Mapping[Hashable, Traceable]:
        """A curve for each fold, or one curve under None."""

    def rates_at(self, case: Case, threshold: float) -> Path:
        """Where a threshold is marked."""
        return case.curve.path(np.array([threshold]))


class Merge(Averaging):
    key, merged = "merge", True
    estimates = "All rows as one test: what one threshold does across all the folds' models."

    def tracks(self, case: Case) -> Mapping[Hashable, Traceable]:
        return {None: case.curve}


class Vertical(Averaging):
    key, is_mean = "vertical", True
    estimates = "Mean TPR at each FPR: what to expect if each model is tuned to that FPR."

    def tracks(self, case: Case) -> Mapping[Hashable, Traceable]:
        return {None: VerticalTrack(case.folds)}


class ByThreshold(Averaging):
    key, is_mean = "threshold", True
    estimates = "Mean FPR and TPR at each threshold: what to expect if you fix the threshold."

    def tracks(self, case: Case) -> Mapping[Hashable, Traceable]:
        return {None: ThresholdTrack(case.folds)}

    def rates_at(self, case: Case, threshold: float) -> Path:
        mean = case.folds.by_threshold(np.array([threshold]))
        return Path(mean.fpr, mean.tpr)


class Separate(Averaging):
    key = "none"
    estimates = "Every fold's own curve: how much the result varies from split to split."

    def tracks(self, case: Case) -> Mapping[Hashable, Traceable]:
        return case.folds.curves


MERGE = Merge()
AVERAGINGS = {mode.key: mode for mode in (MERGE, Vertical(), ByThreshold(), Separate())}
