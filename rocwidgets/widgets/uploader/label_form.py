"""The controls that say how each label counts."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import ipywidgets as w

from rocwidgets.widgets.panel import show
from rocwidgets.widgets.uploader.attempt import Attempt
from rocwidgets.widgets.uploader.choices import Side
from rocwidgets.widgets.uploader.controls import BLANK, MAX_VALUES, ControlGroup, Form, named
from rocwidgets.widgets.uploader.wording import WORDS, controls_for

_SIDES = named(["positive", "negative", "left out"])
# With scores for each class, the explorer picks the target.
_CLASS_SIDES = [("a class", "negative"), ("left out", "left out")]
_EVENT_SIDES = [
    ("the event", "positive"),
    ("competing event", "negative"),
    ("left out", "left out"),
]
# From so many open labels on, one button answers for all of them.
_MANY_OPEN = 3


class LabelControls:
    """The menus of the `target` and the `censored` label, and a `group` with one for each label."""

    def __init__(self, form: Form, changed: Callable[[], None]) -> None:
        self._form = form
        self._changed = changed
        self._attempt: Attempt
        self.target = form.dropdown(*WORDS["pos_label"], self._set_target)
        self.censored = form.dropdown(*WORDS["censored"], self._set_censored)
        self.group = ControlGroup(form, WORDS["ignore"].title, self._menu)
        self.rest_negative = form.panel.button(
            self._count_rest_as_negative,
            description="The rest are negative",
            tooltip="Count every label that is still open as negative",
        )

    def refresh(self, attempt: Attempt) -> None:
        """Show how `attempt` counts the labels."""
        self._attempt = attempt
        censored = attempt.censored if attempt.censored in attempt.review.labels else BLANK
        self._form.offer(self.censored, named(attempt.review.labels), censored)
        self.target.description = (
            "Event" if attempt.review.has_follow_up else WORDS["pos_label"].title
        )
        labels = attempt.outcome_labels
        sides = attempt.sides
        positives = self._positives()
        options = named(label for label in labels if sides.get(label) != "left out")
        if len(positives) > 1:
            options.insert(0, (" + ".join(map(str, positives)), tuple(positives)))
            self._form.offer(self.target, options, tuple(positives))
        else:
            self._form.offer(self.target, options, positives[0] if positives else BLANK)

        open_labels = self._open_labels()
        listed = {*sides, *open_labels[:MAX_VALUES], *labels[:MAX_VALUES]}
        listed -= set(labels[MAX_VALUES:]) & {each for each in sides if sides[each] == "negative"}
        self.group.hold([label for label in labels if label in listed], self.rest_negative)
        show(self.rest_negative, bool(positives) and len(open_labels) >= _MANY_OPEN)
        for label, menu in self.group.controls.items():
            side: Any = sides.get(label, "positive" if label in positives else "negative")
            if not attempt.review.needs_target:
                side = "negative" if side == "positive" else side
            elif not positives and label not in sides:
                side = BLANK
            self._form.offer(menu, self._sides_offered(), BLANK if label in open_labels else side)

    def _sides_offered(self) -> list[tuple[str, str]]:
        review = self._attempt.review
        if review.has_follow_up:
            return _EVENT_SIDES
        return _SIDES if review.needs_target else _CLASS_SIDES

    def _positives(self) -> list[Hashable]:
        """Return the labels that were chosen as positive, or else the evident one."""
        attempt = self._attempt
        if chosen := [label for label, side in attempt.sides.items() if side == "positive"]:
            return chosen
        return attempt.evident_positives

    def _open_labels(self) -> list[Hashable]:
        attempt = self._attempt
        questions = [each for each in attempt.questions if controls_for(each) == ["ignore"]]
        doubted = {label for question in questions for label in question.values}
        doubted -= set(attempt.sides)
        return [label for label in attempt.review.labels if label in doubted]

    def _menu(self, label: Hashable) -> w.Dropdown:
        hint = f"How the rows labelled “{label}” count."
        return self._form.dropdown(str(label), hint, partial(self._set_side, label))

    def _set_target(self, target: Hashable) -> None:
        attempt = self._attempt
        attempt.choices.set_target(attempt.column("label"), target, attempt.review.labels)
        self._changed()

    def _set_censored(self, label: Hashable) -> None:
        self._attempt.choices.censored[self._attempt.column("label")] = label
        self._changed()

    def _set_side(self, label: Hashable, side: Side) -> None:
        choices = self._attempt.choices
        column = self._attempt.column("label")
        # A target that was only evident must stay positive when another label joins it.
        for positive in self._positives():
            choices.set_side(column, positive, "positive")
        choices.set_side(column, label, side)
        self._changed()

    def _count_rest_as_negative(self) -> None:
        for label in self._open_labels():
            self._attempt.choices.set_side(self._attempt.column("label"), label, "negative")
        self._changed()
