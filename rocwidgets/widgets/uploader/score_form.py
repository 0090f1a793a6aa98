"""The controls that say which columns are scores, and which way they point."""

from collections.abc import Callable, Hashable
from functools import partial

import ipywidgets as w

from rocwidgets.sources.problems import MAX_CLASSIFIERS
from rocwidgets.widgets.panel import show
from rocwidgets.widgets.uploader.attempt import Attempt
from rocwidgets.widgets.uploader.controls import BLANK, ControlGroup, Form, named
from rocwidgets.widgets.uploader.horizons import risk_by
from rocwidgets.widgets.uploader.wording import WORDS

_DIRECTIONS = [("not a score", ""), ("high = positive", "higher"), ("low = positive", "lower")]
# So many columns get a menu unasked. Any other can be added.
_MENUS = 12


class ScoreControls:
    """A `group` with a menu for each column that could be a score."""

    def __init__(self, form: Form, changed: Callable[[], None]) -> None:
        self._form = form
        self._changed = changed
        self._attempt: Attempt
        self.group = ControlGroup(form, WORDS["scores"].title, self._menu)
        self.other = form.dropdown(
            "Other column",
            "Take another column as a score.",
            partial(self._set, direction="higher"),
        )

    def refresh(self, attempt: Attempt) -> None:
        """Show the scores of `attempt`, and the columns that could join them."""
        self._attempt = attempt
        directions = attempt.directions
        offered = {*attempt.review.score_candidates, *directions}
        candidates = [name for name in attempt.table.columns if name in offered]
        touched = {*directions, *attempt.choices.directions}
        listed = [
            name for place, name in enumerate(candidates) if place < _MENUS or name in touched
        ]
        self.group.hold(listed[: _MENUS + MAX_CLASSIFIERS], self.other)
        own_risks = [risk_by(horizon) for horizon in attempt.horizons]
        for name, menu in self.group.controls.items():
            entry = directions.get(name, "")
            # With one horizon, any score from 0 to 1 is the risk by then.
            offers_risks = len(own_risks) > 1 or entry in own_risks
            self._form.offer(menu, _DIRECTIONS + named(own_risks if offers_risks else []), entry)
        others = [name for name in candidates if name not in self.group.controls]
        self._form.offer(self.other, named(others), BLANK)
        show(self.other, bool(others))

    def _menu(self, column: Hashable) -> w.Dropdown:
        hint = f"Whether high or low values of “{column}” point to the target class."
        return self._form.dropdown(str(column), hint, partial(self._set, column))

    def _set(self, column: Hashable, direction: str) -> None:
        # The suggested scores that stay on screen are the user's from now on.
        self._attempt.choices.directions |= self._attempt.directions | {column: direction}
        self._changed()
