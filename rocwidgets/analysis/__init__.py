"""`Analysis`, which is the only mutable state, and the frozen `Scene` that views read."""

from rocwidgets.analysis.scene import Scene
from rocwidgets.analysis.state import Analysis, scene_of
from rocwidgets.analysis.transaction import edit_count, lock_of

__all__ = ["Analysis", "Scene", "edit_count", "lock_of", "scene_of"]
