"""The curve builder's examples, as cards to edit."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import ipywidgets as w

from rocwidgets.teaching.score_texts import score_texts
from rocwidgets.teaching.sweep import NEEDS_BOTH_CLASSES, Sweep, flagging_order
from rocwidgets.widgets.markup import note
from rocwidgets.widgets.panel import toggle_class
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.tooltips import set_enabled
from rocwidgets.widgets.typed_values import typed_number

Item = TypeVar("Item")

_CHARACTERS_ON_A_CARD = 5


@dataclass(frozen=True, eq=False)
class _Card:
    """The widgets of one example. They move with it, so an edit never reaches another."""

    box: w.HBox
    label: w.Button
    score: w.Text
    remove: w.Button


def _replaced(values: tuple[Item, ...], index: int, value: Item) -> tuple[Item, ...]:
    return (*values[:index], value, *values[index + 1 :])


def _without(values: tuple[Item, ...], index: int) -> tuple[Item, ...]:
    return (*values[:index], *values[index + 1 :])


class Examples(Part):
    """The examples in the order in which they are flagged, each open to editing.

    `cards` has one for each example, in the order given. The style sheet sorts them, and waits
    with that until a click is over.
    """

    css_class = "rw-examples"
    analysis: Sweep

    def build(self) -> Sequence[w.Widget]:
        self.cards: list[_Card] = []
        self._spare: list[_Card] = []
        self._history: list[dict[str, tuple[Any, ...]]] = []
        self._strip = self.make(w.HBox, "rw-cards", layout=self.owner.adopt(w.Layout()))
        self._guide = self.make(w.HTML, "rw-guide")
        self.add = self.button(
            self._add, description="Add an example", tooltip="Add a negative, tied with the last"
        )
        self.undo = self.button(self._undo, description="Undo")
        self.reset = self.button(self._reset, description="Reset")
        return self.row(self._guide, self.add, self.undo, self.reset), self._strip

    def _new_card(self) -> _Card:
        def edit(action: Callable[..., None], *typed: str) -> None:
            if card in self.cards:  # The second half of a double click may find it removed.
                action(self.cards.index(card), *typed)

        label = self.button(lambda: edit(self._relabel), "rw-label")
        score = self.entry("Score")
        self.on_change(score, lambda typed: edit(self._rescore, typed))
        remove = self.button(
            lambda: edit(self._remove), "rw-remove", description="×", tooltip="Remove this example"
        )
        layout = self.owner.adopt(w.Layout())
        box = self.make(w.HBox, "rw-card", children=(label, score, remove), layout=layout)
        card = _Card(box, label, score, remove)
        return card

    def _other_class(self) -> Hashable:
        return next(label for label in self.analysis.labels if label != self.analysis.target)

    def _check_both_classes(self, labels: tuple[Hashable, ...]) -> None:
        target = self.analysis.target
        if target not in labels or set(labels) == {target}:
            raise ValueError(NEEDS_BOTH_CLASSES)

    def _relabel(self, index: int) -> None:
        sweep = self.analysis
        is_positive = sweep.labels[index] == sweep.target
        new_label = self._other_class() if is_positive else sweep.target
        labels = _replaced(sweep.labels, index, new_label)
        self._check_both_classes(labels)
        sweep.labels = labels

    def _rescore(self, index: int, typed: str) -> None:
        scores = self.analysis.scores
        number = typed_number(typed)
        # To type what a card shows is to tie with it, even if it is shown rounded.
        exact_scores = {float(text): score for score, text in score_texts(scores).items()}
        self.analysis.scores = _replaced(scores, index, exact_scores.get(number, number))

    def _remove(self, index: int) -> None:
        sweep = self.analysis
        labels = _without(sweep.labels, index)
        self._check_both_classes(labels)
        with sweep.hold_trait_notifications():
            sweep.update(scores=_without(sweep.scores, index), labels=labels)
            self.cards.append(self.cards.pop(index))  # `_use_cards` takes cards from the end.

    def _add(self) -> None:
        sweep = self.analysis
        last_score = sweep.scores[flagging_order(sweep)[-1]]
        sweep.update(
            scores=(*sweep.scores, last_score), labels=(*sweep.labels, self._other_class())
        )

    def _undo(self) -> None:
        if len(self._history) > 1:  # A quick second click arrives before the button is disabled.
            self._history.pop()
            self.analysis.update(**self._history[-1])

    def _reset(self) -> None:
        self.analysis.update(**self._history[0])

    def refresh(self) -> None:
        self._record_history()
        self._use_cards(len(self.analysis.scores))
        self._fill_cards()
        first = "Lowest" if self.scene.case.curve.lower else "Highest"
        self._guide.value = note(
            f"{first} score first, flagged up to the bar.", "Click a sign or type a score."
        )

    def _record_history(self) -> None:
        examples = {"scores": self.analysis.scores, "labels": self.analysis.labels}
        if not self._history or examples != self._history[-1]:
            self._history.append(examples)
        no_edits = "There is no edit to take back" if len(self._history) == 1 else None
        unchanged = "These are the first examples" if examples == self._history[0] else None
        set_enabled(self.undo, "Take back the last edit", unless=no_edits)
        set_enabled(self.reset, "Return to the first examples", unless=unchanged)

    def _use_cards(self, count: int) -> None:
        """Have `count` cards in use. Spare ones stay in the strip, out of sight."""
        while len(self.cards) > count:
            card = self.cards.pop()
            self._spare.append(card)
            card.box.add_class("rw-gone")
            # Cards in use have odd places, so its gap stays before the one that takes its place.
            card.box.layout.order = str(int(card.box.layout.order) - 1)
        missing = count - len(self.cards) - len(self._spare)
        new_cards = [self._new_card() for _ in range(missing)]
        self._strip.children += tuple(card.box for card in new_cards)
        self._spare = [*reversed(new_cards), *self._spare]
        while len(self.cards) < count:
            card = self._spare.pop()
            self.cards.append(card)
            card.box.remove_class("rw-gone")

    def _fill_cards(self) -> None:
        sweep = self.analysis
        curve = self.scene.case.curve
        texts = score_texts(sweep.scores)
        width = max(_CHARACTERS_ON_A_CARD, *map(len, texts.values())) + 2
        self._strip.layout.grid_template_columns = f"repeat(auto-fit, minmax({width}ch, 1fr))"
        flagged = round(curve.tp[sweep.step] + curve.fp[sweep.step])
        for place, index in enumerate(flagging_order(sweep)):
            card = self.cards[index]
            is_positive = sweep.labels[index] == sweep.target
            card.box.layout.order = str(2 * place + 1)
            card.label.description = "+" if is_positive else "−"
            card.label.tooltip = f"Class {sweep.labels[index]}. Click to change it."
            card.score.value = texts[sweep.scores[index]]
            toggle_class(card.box, "rw-positive", is_positive)
            toggle_class(card.box, "rw-flagged", place < flagged)
            toggle_class(card.box, "rw-cut", place == flagged - 1)
            toggle_class(card.box, "rw-cut-before", place == 0 and flagged == 0)
