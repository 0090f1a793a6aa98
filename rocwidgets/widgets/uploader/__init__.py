"""From a table to the explorer without code."""

from rocwidgets.widgets.uploader.panel import Uploader

__all__ = ["Uploader"]
