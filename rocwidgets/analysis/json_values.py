"""Settings as plain JSON values, and back. Users store these, so the spellings must not change."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from rocwidgets.analysis.scene import Scene
from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.inference.case import Case

_FLAG_NOTHING = "flag nothing"
_INFINITIES = ("inf", "-inf")


def as_json(value: object) -> Any:
    """Return `value` as JSON holds it. What JSON has no type for, such as a date, becomes text."""
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [as_json(item) for item in value]
    if value is None or type(value) in (bool, int, str):
        return value
    if type(value) is float and math.isfinite(value):
        return value
    return str(value)


def choice_from_json(choices: Sequence[Hashable], value: Any) -> Any:
    """Return the choice that equals `value`, or else whose JSON does. Failing both, `value`."""
    for spellings in (choices, map(as_json, choices)):
        for choice, spelling in zip(choices, spellings, strict=True):
            # Comparing with an array gives an array, which is no match.
            if (spelling == value) is True:
                return choice
    return value


def of_other_targets_to_store(
    scene: Scene, kept: Mapping[Hashable, object]
) -> list[tuple[Hashable, object]]:
    """Return what is `kept` for the results' other targets. The one on show has its own trait."""
    return [
        (target, kept[target])
        for target in scene.results.targets
        if target in kept and target != scene.target
    ]


def thresholds_to_store(scene: Scene) -> dict[str, object]:
    """Return the traits `threshold`, `kept_thresholds` and `kept_origins` in their stored form.

    Thresholds of classifiers and targets that the present results lack are left out.
    """
    thresholds: dict[tuple[str, Hashable], float | str] = {}
    for (classifier, target), threshold in scene.kept_thresholds.items():
        if classifier in scene.results.classifiers and target in scene.results.targets:
            curve = Case(scene.source, classifier, target).curve
            flags_nothing = math.isnan(threshold) or threshold == curve.flag_nothing
            thresholds[classifier, target] = _FLAG_NOTHING if flags_nothing else threshold
    origins = [
        (*key, thresholds[key], tuning.to_dict())
        for key, (_, tuning) in scene.kept_origins.items()
        if key in thresholds
    ]
    on_show = (scene.active, scene.target)
    return {
        "threshold": None if scene.active is None else thresholds.get((scene.active, scene.target)),
        "kept_thresholds": [(*key, stored) for key, stored in thresholds.items() if key != on_show],
        "kept_origins": origins,
    }


def threshold_from_json(curve: RankedCurve, value: object) -> float:
    """Return the threshold on `curve` that a number or its stored spelling stands for."""
    if isinstance(value, str) and value == _FLAG_NOTHING:
        return curve.flag_nothing
    if isinstance(value, str) and value in _INFINITIES:
        return float(value)
    return curve.check_threshold(value)
