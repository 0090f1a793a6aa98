"""The playground's state, which is an analysis of a sample that it draws itself."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rocwidgets.analysis import Analysis, checks
from rocwidgets.analysis.transaction import Setting
from rocwidgets.core.curves.binormal import Binormal, binormal_path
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


class Population(NamedTuple):
    """The values of the traits that a preset sets."""

    separation: float
    spread: float
    prevalence: float


PRESETS = {
    "random": Population(0.0, 1.0, 0.5),
    "weak": Population(0.8, 1.0, 0.5),
    "good": Population(2.0, 1.0, 0.5),
    "perfect": Population(9.0, 1.0, 0.5),
    "inverted": Population(-2.0, 1.0, 0.5),
    "rare positives": Population(2.0, 1.0, 0.05),
    "unequal spreads": Population(2.0, 2.0, 0.5),
}
_PRESET_OF = {population: name for name, population in PRESETS.items()}
_UNDISTORTED = {"bias": 0.0, "sharpness": 1.0}
# A preset returns these traits to their defaults, in this order.
_RESET_BY_PRESET = (
    *_UNDISTORTED,
    "flipped",
    "fp_cost",
    "fn_cost",
    "prior",
    "rule",
    "limit",
    "confidence",
    "beta",
)
_CLASSES = np.array(["positive", "negative"])
# Whoever passes one of these wants the rule to choose the threshold.
_FOR_THE_RULE = {"rule", "fp_cost", "fn_cost", "prior"}
_SAMPLE_TRAITS = {*Population._fields, *_UNDISTORTED, "size", "seed", "flipped", "probabilities"}
# DET's axes keep still while the sample changes, and the small figures stay uncluttered.
_OPENING_TRAITS: dict[str, Any] = {
    "det_fpr_range": (0.005, 0.995),
    "det_fnr_range": (0.005, 0.995),
    "show_eer": False,
    "show_few_errors": False,
    "show_best_labels": False,
}


def _between(low: float, high: float) -> checks.Check[float]:
    return lambda _, name, value: check_number(name, value, low, high, ends=True)


# One object for equal settings, so that three views share its path.
_model = lru_cache(maxsize=4)(Binormal)


def _quantiles(scores: Floats, count: int) -> Floats:
    """Return `count` evenly spaced quantiles, which are spread as `scores` are."""
    places = (np.arange(count) + 0.5) * len(scores) / count - 0.5
    return np.interp(places, np.arange(len(scores)), np.sort(scores))


def _sample_scores(model: Binormal, positives: int, size: int, seed: int) -> Floats:
    """Return the positives' scores, then the negatives'.

    Every prevalence has the curve of the same balanced sample. Fresh draws of a rare class would
    move the AUC by luck, just where the lesson is that prevalence does not move it.
    """
    half = size // 2
    balanced = model.sample(half, size - half, seed)
    positive_scores = _quantiles(balanced[:half], positives)
    negative_scores = _quantiles(balanced[half:], size - positives)
    return np.concatenate([positive_scores, negative_scores])


class Simulation(SelfMade):
    """An analysis of a sample from two normal distributions."""

    separation = Setting[float, float](
        2.0, _between(*SEPARATIONS), "The positives' mean score minus the negatives'."
    )
    spread = Setting[float, float](
        1.0, _between(*SPREADS), "The SD of the positives' scores. That of the negatives' is 1."
    )
    prevalence = Setting[float, float](
        0.5,
        lambda _, name, value: check_number(name, value, 0, 1),
        "The share of positives. The sample always has one of each class.",
    )
    size = Setting[int, int](
        1000,
        lambda _, name, value: whole_number(name, value, 2, MAX_SIZE),
        "How many examples are drawn.",
    )
    seed = Setting[int, int](
        0,
        lambda _, name, value: whole_number(name, value, 0),
        "The same seed gives the same draws.",
    )
    flipped = Setting[bool, bool](False, checks.flag, "Flag low scores instead of high ones.")
    probabilities = Setting[bool, bool](
        False, checks.flag, "Turn the scores into probabilities. A distortion sets it."
    )
    bias = Setting[float, float](
        0.0, _between(*BIASES), "Added to the log odds: above 0, every probability is too high."
    )
    sharpness = Setting[float, float](
        1.0, _between(*SHARPNESSES), "Stretches the log odds: above 1, probabilities are too sure."
    )
    preset = Setting[str | None, str | None](
        "good",
        checks.one_of(*PRESETS, None),
        f"One of {listing(PRESETS)}; None where the distributions match none of them. Setting it "
        "also resets the threshold, the rule and the costs, and restores the first size and seed.",
    )
    target = Setting[Hashable, Hashable](
        None, fixed(Analysis.target.check), "Always 'positive'. It is read-only."
    )

    _set_first = ("preset", "probabilities", *_UNDISTORTED)

    def __init__(self, **traits: Any) -> None:
        if _FOR_THE_RULE & traits.keys():
            traits = {"threshold": None} | traits
        self._opening_draw: dict[str, int] = {}
        super().__init__(self._sample(), **(_OPENING_TRAITS | traits))
        self._opening_draw = {"size": self.size, "seed": self.seed}

    @property
    def model(self) -> Binormal:
        """The distributions that the sample is drawn from. `model.auc` is the true AUC."""
        return _model(self.separation, self.spread, self.flipped)

    def _true_path(self) -> Path:
        return binormal_path(self.model)

    def draw_again(self) -> None:
        """Draw a new sample from the same distributions, with the next seed."""
        self.seed += 1

    def _sample(self) -> Results:
        positives = min(max(round(self.prevalence * self.size), 1), self.size - 1)
        scores = _sample_scores(self.model, positives, self.size, self.seed)
        if self.probabilities:
            true_log_odds = log_odds(scores, self.model, self.prevalence)
            scores = distortion_of(self).probabilities(true_log_odds)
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

    def _start_afresh(self, population: Population) -> None:
        """Show `population` in the same way, whatever was done before."""
        self.update(**self._opening_draw, **population._asdict())
        for name in _RESET_BY_PRESET:
            setattr(self, name, getattr(Simulation, name).default_value)
        self._store("kept_limits", {})
        self._centre_threshold()

    def _store(self, name: str, value: Any) -> None:
        # Choosing a preset restores it, even if it is the same as before.
        if name == "preset" and value is not None:
            self._start_afresh(PRESETS[value])
        super()._store(name, value)
        if name == "preset" or name in Population._fields:
            population = Population(self.separation, self.spread, self.prevalence)
            super()._store("preset", _PRESET_OF.get(population))

    def _follow(self, name: str, old: Any) -> None:
        super()._follow(name, old)
        if name in _UNDISTORTED and getattr(self, name) != _UNDISTORTED[name]:
            self.probabilities = True
        if name in _SAMPLE_TRAITS:
            self._store("results", self._sample())
        if name == "probabilities" and not self.probabilities:
            self.update(**_UNDISTORTED)
        is_first_sample = name == "results" and old is None
        if name == "probabilities" or is_first_sample:
            self._centre_threshold()


def distortion_of(simulation: Simulation) -> Distortion:
    """Return what the playground does to its probabilities."""
    return Distortion(simulation.bias, simulation.sharpness, simulation.prevalence)
