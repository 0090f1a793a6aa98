"""The names that plots and widgets use until they read a scene."""

from typing import Any


class Snapshot:
    def __init__(self, items: Any) -> None:
        vars(self).update(items)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)


def old_name(analysis: Any, scene_of: Any, name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    if name in ("lock", "edits"):
        return analysis._lock if name == "lock" else analysis._edit_count
    same = "across_cohorts active_series case cases cohorts source sources chosen_rule decision "
    same += "partial_area verdict can_average true_path cohort_cases tuning_source"
    if name in same.split():
        return getattr(scene_of(analysis), name)
    old = {
        "scene": lambda s: s.series,
        "active_decision": lambda s: s.decision(),
        "scene_of": lambda s: (
            lambda _, of_classifiers=False: (
                s.classifier_series if of_classifiers else s.merged_series
            )
        ),
        "shown": lambda s: lambda mode=None: s.shown_merged if mode else s.shown,
        "rivals": lambda s: lambda: s.selected_classifiers,
        "tuning_case": lambda s: lambda name=None: s.decision(name).tuning,
        "why_no_average": lambda s: lambda: s.why_no_average,
        "threshold_words": lambda s: lambda: s.decision().threshold_words,
    }
    if name not in old:
        raise AttributeError(f"{type(analysis).__name__!r} object has no attribute {name!r}")
    return old[name](scene_of(analysis))
