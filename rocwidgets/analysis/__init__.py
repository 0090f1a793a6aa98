"""`Analysis`: the only mutable state, as validated traits."""

from rocwidgets.analysis.state import Analysis

__all__ = ["Analysis"]
