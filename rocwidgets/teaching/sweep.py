"""The curve builder's state, which is a few examples and a threshold that steps through them."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.analysis import Analysis
from rocwidgets.analysis.transaction import RefusedValue, Setting
from rocwidgets.results import Results, source_of
from rocwidgets.sources.categories import plain
from rocwidgets.teaching.self_made import SelfMade, whole_number
from rocwidgets.text.formatting import listing

MAX_EXAMPLES = 40
NEEDS_BOTH_CLASSES = "A curve needs at least one positive and one negative example."
_ROW_OPTIONS = ("folds", "sample_weight", "counts", "clusters")


def _column(name: str, value: Any) -> tuple[Any, ...]:
    if np.ndim(value) != 1:
        raise ValueError(f"{name} must be a list with one value an example, not {value!r}.")
    values = tuple(map(plain, value))
    _check_count(len(values))
    return values


def _check_count(examples: int) -> None:
    if examples > MAX_EXAMPLES:
        raise ValueError(
            f"There are {examples:,} examples, and at most {MAX_EXAMPLES} can be stepped "
            "through. Pass a few of them, or open them all with rw.explore."
        )


def _check_scores(_: Analysis, name: str, value: Any) -> tuple[float, ...]:
    scores = _column(name, value)
    for score in scores:
        if not isinstance(score, int | float) or np.isnan(score):
            raise ValueError(f"Each score must be a number, not {score!r}.")
    return tuple(map(float, scores))


def _check_labels(_: Analysis, name: str, value: Any) -> tuple[Hashable, ...]:
    labels = _column(name, value)
    if all(label == labels[0] for label in labels):
        raise ValueError(NEEDS_BOTH_CLASSES)
    return labels


class Sweep(SelfMade):
    """An analysis of a few examples, whose threshold passes them one distinct score at a time."""

    scores = Setting[tuple[float, ...], ArrayLike](
        (), _check_scores, "Each example's score, in the order given."
    )
    labels = Setting[tuple[Hashable, ...], ArrayLike | Sequence[Hashable]](
        (), _check_labels, "Each example's class, in the order given."
    )
    step = Setting[int, int](
        0,
        lambda sweep, name, value: whole_number(name, value, 0, sweep.last_step),
        "How many distinct scores are flagged, from 0, at (0, 0), to `last_step`, at (1, 1).",
    )

    _set_first = ("scores", "labels")

    def __init__(self, y_true: ArrayLike, y_score: ArrayLike, **options: Any) -> None:
        if unusable := [name for name in _ROW_OPTIONS if options.get(name) is not None]:
            raise TypeError(
                f"Here each example counts once and stands alone: leave out {listing(unusable)}, "
                "or use rw.explore."
            )
        traits = {name: options.pop(name) for name in list(options) if self.has_trait(name)}
        given = Results(y_true, y_score, **options)
        if len(given.classifiers) > 1:
            raise ValueError(
                f"One curve is built at a time: pass the scores of one of "
                f"{listing(given.classifiers)}."
            )
        source = source_of(given)
        rows = source.rows
        target = source.outline.check_target(traits.pop("target", source.outline.first_target))
        _check_count(len(rows))
        [self._name] = given.classifiers
        scores, self._lower = rows.scores[self._name].towards(target)
        labels = [rows.labels.values[code] for code in rows.labels.codes]
        self._first_target = target
        examples: dict[str, Any] = {"scores": scores, "labels": labels}
        super().__init__(self._results_of(labels, scores, target), **(examples | traits))

    @property
    def last_step(self) -> int:
        """The step at which everything is flagged, which is the number of distinct scores."""
        return len(self.curve().thresholds) - 1

    def _step_of(self, threshold: float) -> int:
        """Return the step that flags what `threshold` flags."""
        curve = self.curve()
        scores = curve.thresholds[1:]
        flagged = scores <= threshold if curve.lower else scores >= threshold
        return int(flagged.sum())

    def _results_of(
        self, labels: Iterable[Hashable], scores: ArrayLike, pos_label: Hashable
    ) -> Results:
        direction = "lower" if self._lower else "higher"
        return Results(list(labels), {self._name: scores}, pos_label=pos_label, direction=direction)

    def _follow(self, name: str, old: Any) -> None:
        super()._follow(name, old)
        if name in ("scores", "labels") and len(self.scores) == len(self.labels):
            self._rebuild()
        if name == "threshold" and self.threshold is not None:
            self.step = self._step_of(self.threshold)
        if name == "step" and not self._threshold_is_at_step():
            self._go_to(self.step)
        if name == "target":
            self._go_to(self.step)

    def _threshold_is_at_step(self) -> bool:
        return self.threshold is not None and self._step_of(self.threshold) == self.step

    def _go_to(self, step: int) -> None:
        if self.selected:
            self.threshold = self.curve().thresholds[min(step, self.last_step)]
            self.step = self._step_of(self.threshold)

    def _rebuild(self) -> None:
        # A finished curve stays finished, so that an edit shows at once what it does to the AUC.
        step = MAX_EXAMPLES if self.step == self.last_step else self.step
        targets = self.results.pos_label, self._first_target
        target = next((label for label in targets if label in self.labels), None)
        try:
            self._store("results", self._results_of(self.labels, self.scores, target))
        except ValueError as error:
            raise RefusedValue(str(error)) from None
        self._go_to(step)

    def _settle(self) -> None:
        if len(self.scores) != len(self.labels):
            raise RefusedValue(
                f"There are {len(self.scores)} scores but {len(self.labels)} labels. "
                "To change their number, set both: update(scores=..., labels=...)."
            )
        super()._settle()
        if self.threshold is None and self.operating_point is not None:
            self.threshold = self.operating_point.threshold


def flagging_order(sweep: Sweep) -> list[int]:
    """Return the examples' indices, in the order in which they are flagged."""
    scores = sweep.scores
    highest_first = not sweep.curve().lower
    return sorted(range(len(scores)), key=lambda index: scores[index], reverse=highest_first)
