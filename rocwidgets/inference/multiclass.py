"""The former place of `inference.classes.areas`."""

from rocwidgets.inference.classes.areas import average_auc, class_areas
from rocwidgets.inference.classes.targets import AVERAGES

__all__ = ["AVERAGES", "average_auc", "class_areas"]
