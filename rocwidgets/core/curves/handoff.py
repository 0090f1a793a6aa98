"""Names that have moved to `support/estimators.py`."""

from rocwidgets.support.estimators import final_step, is_outlier_detector, kind_of, layers

__all__ = ["final_step", "is_outlier_detector", "kind_of", "layers"]
