"""The playground's state: an analysis of a sample that it draws itself."""

from functools import lru_cache
from typing import Any

import numpy as np

from rocwidgets.analysis import checks
from rocwidgets.analysis.transaction import Setting
from rocwidgets.core.curves.binormal import Binormal
from rocwidgets.core.curves.path import Path
from rocwidgets.core.curves.point import check_number
from rocwidgets.results import Results
from rocwidgets.support.arrays import Floats
from rocwidgets.teaching.distortion import Distortion, log_odds
from rocwidgets.teaching.self_made import SelfMade, fixed, whole_number
from rocwidgets.text.formatting import listing

SEPARATIONS = (-4.0, 9.0)
SPREADS = (0.3, 3.0)
BIASES = (-3.0, 3.0)
SHARPNESSES = (0.2, 4.0)
MAX_SIZE = 100_000

_SHAPE = ("separation", "spread", "prevalence")
PRESETS = {
    "random": (0.0, 1.0, 0.5),
    "weak": (0.8, 1.0, 0.5),
    "good": (2.0, 1.0, 0.5),
    "perfect": (9.0, 1.0, 0.5),
    "inverted": (-2.0, 1.0, 0.5),
    "rare positives": (2.0, 1.0, 0.05),
    "unequal spreads": (2.0, 2.0, 0.5),
}
_UNDISTORTED = {"bias": 0.0, "sharpness": 1.0}
_CLASSES = np.array(["positive", "negative"])
# Whoever passes one of these wants the rule to choose the threshold.
_FOR_THE_RULE = {"rule", "fp_cost", "fn_cost", "prior"}


def _between(low: float, high: float) -> checks.Check:
    return lambda _, name, value: check_number(name, value, low, high, ends=True)


# One object for equal settings, so that three views share its path.
_model = lru_cache(maxsize=4)(Binormal)


def _in_number(scores: Floats, count: int) -> Floats:
    """`count` scores that are spread as these are: their evenly spaced quantiles."""
    places = (np.arange(count) + 0.5) * len(scores) / count - 0.5
    return np.interp(places, np.arange(len(scores)), np.sort(scores))


def _drawn(model: Binormal, positives: int, size: int, seed: int) -> Floats:
    """The positives' scores, then the negatives'.

    Every prevalence has the curve of the same balanced sample. Fresh draws of a rare class would
    move the AUC by luck, just where the lesson is that prevalence does not move it.
    """
    half = size // 2
    classes = np.split(model.sample(half, size - half, seed), [half])
    return np.concatenate([*map(_in_number, classes, (positives, size - positives))])


class Simulation(SelfMade):
    """An analysis of a sample from two normal distributions."""

    separation = Setting(
        2.0, _between(*SEPARATIONS), "The positives' mean score minus the negatives'."
    )
    spread = Setting(1.0, _between(*SPREADS), "The SD of the positives; that of negatives is 1.")
    prevalence = Setting(
        0.5,
        lambda _, name, value: check_number(name, value, 0, 1),
        "The share of positives. The sample always has one of each class.",
    )
    size = Setting(
        1000, lambda _, name, value: whole_number(name, value, 2, MAX_SIZE), "The sample size."
    )
    seed = Setting(0, lambda _, name, value: whole_number(name, value, 0), "Chooses the draws.")
    flipped = Setting(False, checks.flag, "Flag low scores instead of high ones.")
    probabilities = Setting(
        False, checks.flag, "Turn the scores into probabilities. A distortion sets it."
    )
    bias = Setting(
        0.0, _between(*BIASES), "Added to the log odds: above 0, every probability is too high."
    )
    sharpness = Setting(
        1.0, _between(*SHARPNESSES), "Stretches the log odds: above 1, they are too sure."
    )
    preset = Setting(
        "good",
        checks.one_of(*PRESETS, None),
        f"One of {listing(PRESETS)}; None where the settings match none of them.",
    )
    target = Setting(None, fixed(checks.target), "Read-only: always 'positive'.")

    _first = ("preset", "probabilities", *_UNDISTORTED)

    def __init__(self, **traits: Any) -> None:
        still_axes = dict.fromkeys(("det_fpr_range", "det_fnr_range"), (0.005, 0.995))
        uncluttered = dict.fromkeys(("show_eer", "show_few_errors", "show_best_labels"), False)
        start = {"threshold": None} if _FOR_THE_RULE & traits.keys() else {}
        super().__init__(self._sample(), **still_axes | uncluttered | start | traits)

    @property
    def model(self) -> Binormal:
        """The distributions that the sample is drawn from. `model.auc` is the true AUC."""
        return _model(self.separation, self.spread, self.flipped)

    @property
    def true_path(self) -> Path:
        return self.model.path

    @property
    def distortion(self) -> Distortion:
        """What is done to the probabilities."""
        return Distortion(self.bias, self.sharpness, self.prevalence)

    def draw_again(self) -> None:
        """Draw a new sample from the same distributions, with the next seed."""
        self.seed += 1

    def _sample(self) -> Results:
        positives = min(max(round(self.prevalence * self.size), 1), self.size - 1)
        scores = _drawn(self.model, positives, self.size, self.seed)
        if self.probabilities:
            scores = self.distortion.probabilities(log_odds(scores, self.model, self.prevalence))
        return Results(
            _CLASSES.repeat([positives, self.size - positives]),
            {"sample": scores},
            pos_label="positive",
            direction="lower" if self.flipped and not self.probabilities else "higher",
            kind="probability" if self.probabilities else "score",
        )

    def _centre_threshold(self) -> None:
        # A rule would move it with the prevalence or a distortion, and hide what those do.
        self.threshold = 0.5 if self.probabilities else 0

    def _store(self, name: str, value: Any) -> None:
        # Choosing a preset restores it, even if it is the same as before.
        if name == "preset" and value is not None:
            traits = dict(zip(_SHAPE, PRESETS[value], strict=True))
            self.update(**traits, **_UNDISTORTED, flipped=False)
            self._centre_threshold()
        if name in ("preset", *_SHAPE):
            super()._store(name, value)
            shape = tuple(getattr(self, trait) for trait in _SHAPE)
            name, value = "preset", next((it for it in PRESETS if PRESETS[it] == shape), None)
        super()._store(name, value)

    def _follow(self, name: str, old: Any) -> None:
        super()._follow(name, old)
        if name in _UNDISTORTED and getattr(self, name) != _UNDISTORTED[name]:
            self.probabilities = True
        if name in (*_SHAPE, *_UNDISTORTED, "size", "seed", "flipped", "probabilities"):
            self._store("results", self._sample())
        if name == "probabilities" and not self.probabilities:
            self.update(**_UNDISTORTED)
        if name == "probabilities" or (name == "results" and old is None):
            self._centre_threshold()
