"""The macro, weighted and micro averages of the classes' curves."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rocwidgets.core.curves.point import Costs
from rocwidgets.core.curves.staircase import Staircase, vertical_mean
from rocwidgets.inference.classes.class_curves import class_curves
from rocwidgets.inference.classes.pooled import Pool
from rocwidgets.inference.classes.targets import (
    CURVE_AVERAGES,
    averaged_classes,
    check_average,
    class_weights,
)
from rocwidgets.sources.binned import BinSource, NoRows
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached
from rocwidgets.text.formatting import area_text, plural
from rocwidgets.text.table import data_frame

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class AverageCurve:
    """One exact ROC curve for all classes. `Results.average_curve` makes it.

    Attributes
    ----------
    classifier : str
        The classifier's name.
    average : str
        "macro", "weighted" or "micro".
    classes : tuple
        The classes that it is over.

    Examples
    --------
    >>> scores = [[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.1, 0.6, 0.3], [0.1, 0.1, 0.8]]
    >>> curve = rw.Results([0, 1, 2, 2], scores).average_curve()
    >>> curve
    Macro average of 3 classes for 'score': AUC 0.847
    >>> curve.fpr.round(2), curve.tpr.round(2)
    (array([0.  , 0.  , 0.33, 0.33, 0.5 , 1.  ]), array([0.  , 0.5 , 0.61, 0.94, 1.  , 1.  ]))
    """

    classifier: str
    average: str
    classes: tuple[Hashable, ...]
    _shape: Staircase
    # The curves that it is the mean of, and their weights. A micro average is its own only part.
    _parts: tuple[Staircase, ...]
    _weights: Floats

    @property
    def fpr(self) -> Floats:
        """The false positive rate at each point, from 0 to 1."""
        return self._shape.path.fpr

    @property
    def tpr(self) -> Floats:
        """The true positive rate at each point. Straight lines join the points."""
        return self._shape.path.tpr

    @property
    def auc(self) -> float:
        """The area under the curve, which is that of `Results.auc`."""
        return self._shape.auc

    @property
    def auc_error(self) -> float:
        """For a lazy frame, the most by which `auc` can differ from the exact one. Else 0."""
        return self._shape.auc_error

    def average_precision(self, prior: float | None = None) -> float:
        """Return the same average of the average precision, as scikit-learn defines it.

        Parameters
        ----------
        prior : float, optional
            The prevalence of every class. By default each has its own.
        """
        prior = Costs(prior=prior).prior  # This checks it.
        precisions = [part.average_precision(prior) for part in self._parts]
        return float(np.average(precisions, weights=self._weights))

    def to_frame(self) -> pandas.DataFrame:
        """Return a pandas frame with a row for each point."""
        return data_frame(self, "fpr", "tpr")

    def __repr__(self) -> str:
        return (
            f"{self.average.title()} average of {plural(len(self.classes), 'class')} "
            f"for {self.classifier!r}: AUC {area_text(self.auc)}"
        )


def average_curve(source: Source, name: str, average: str) -> AverageCurve:
    """Return one of the `CURVE_AVERAGES`, over the classes that have rows and scores."""
    check_average(average)
    return _average_curve(source.all_targets, name, average)


def average_shape(source: Source, name: str, average: str) -> Staircase:
    """Return the same curve as the plots trace it."""
    return average_curve(source, name, average)._shape


@cached(lambda source: len(CURVE_AVERAGES) * len(source.outline.scores))
def _average_curve(source: Source, name: str, average: str, /) -> AverageCurve:
    classes = tuple(averaged_classes(source, name, average))
    if average == "micro" and len(classes) > 1:
        if isinstance(source, BinSource):
            raise NoRows(
                "The micro average needs single rows, and results from a lazy frame hold only "
                "counts. Collect the frame, or a sample of it, or take the macro average."
            )
        pooled = Pool(source.rows, name, classes).curve()
        return AverageCurve(name, average, classes, pooled, (pooled,), np.ones(1))
    curves = class_curves(source, name)
    parts = tuple(curves[label] for label in classes)
    weights = class_weights(source, classes, average)
    mean = parts[0] if len(parts) == 1 else vertical_mean(parts, weights)
    return AverageCurve(name, average, classes, mean, parts, weights)
