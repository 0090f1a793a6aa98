"""The parts of the uploader's form. Each tells what the user chose from what was filled in."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ipywidgets as w

from rocwidgets.sources.problems import Question
from rocwidgets.widgets.markup import note
from rocwidgets.widgets.panel import Panel, WidgetT, show, toggle_class
from rocwidgets.widgets.uploader.wording import WORDS, controls_for, on_screen

# A dropdown takes None to mean that nothing shows, so the blank choice has another value.
BLANK = ...
# The most values of a column that get a control each.
MAX_VALUES = 40
# Keeps the notebook from typesetting what stands between two dollar signs.
LITERAL = "tex2jax_ignore mathjax_ignore"


class Form:
    """Makes controls in a panel, which call back only when the user changes them."""

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.make = panel.make
        self._filling = False

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Set controls within this, and it is not taken for the user's choice."""
        before = self._filling
        self._filling = True
        try:
            yield
        finally:
            self._filling = before

    def _watch(self, control: WidgetT, action: Callable[[Any], None]) -> WidgetT:
        def changed(change: Any) -> None:
            if not self._filling:
                self.panel.act(lambda: action(change.new))

        control.observe(changed, "value")
        return control

    def dropdown(self, title: str, hint: str, action: Callable[[Any], None]) -> w.Dropdown:
        """Return a menu, which `offer` fills."""
        menu = self.make(w.Dropdown, description=_literal(title), tooltip=hint)
        return self._watch(menu, action)

    def text(self, title: str, hint: str, action: Callable[[str], None]) -> w.Text:
        """Return a box to type in, which calls back on Enter or on leaving it."""
        box = self.make(w.Text, description=_literal(title), tooltip=hint, continuous_update=False)
        return self._watch(box, action)

    def checkbox(self, title: str, hint: str, action: Callable[[bool], None]) -> w.Checkbox:
        """Return a box to tick."""
        title = _literal(title)
        box = self.make(w.Checkbox, "rw-check", description=title, indent=False, tooltip=hint)
        return self._watch(box, action)

    def offer(self, dropdown: w.Dropdown, options: Iterable[tuple[str, Any]], value: Any) -> None:
        """Fill a menu and show `value`, or "choose…" if that is BLANK."""
        options = list(options)
        if value is BLANK:
            options.insert(0, ("choose…", BLANK))
        with self.filling():
            # 1 equals True, and 0 False, so equal options may yet be other ones.
            if repr(dropdown.options) != repr(tuple(options)):
                dropdown.options = tuple(options)
            dropdown.value = value
        toggle_class(dropdown, "rw-blank", value is BLANK)


def _literal(title: str) -> str:
    """Return a control's title, with dollar signs escaped where they would be typeset."""
    return title.replace("$", r"\$") if title.count("$") > 1 else title


def named(values: Iterable[Any]) -> list[tuple[str, Any]]:
    """Return `values` as the options of a menu."""
    return [(str(value), value) for value in values]


class Field:
    """A line of the form: a control and its hint, or the open questions in the hint's place."""

    def __init__(self, form: Form, name: str, control: w.Widget, *, wide: bool = False) -> None:
        self.name = name
        self.control = control
        self._hint = form.make(w.HTML, "rw-field-hint")
        self.box = form.make(w.Box, "rw-field", children=[control, self._hint])
        toggle_class(self.box, "rw-wide", wide)
        self.show(False, [])

    def show(self, shown: bool, questions: Sequence[Question]) -> None:
        """Show or hide the line. Of the `questions`, it words those that it answers first."""
        open_questions = [each for each in questions if controls_for(each)[:1] == [self.name]]
        if open_questions:
            self._hint.value = note(
                *map(on_screen, open_questions), css_class=f"rw-open-question {LITERAL}"
            )
        else:
            self._hint.value = note(WORDS[self.name].hint)
        toggle_class(self.box, "rw-open", bool(open_questions))
        show(self.box, shown)


class ControlGroup:
    """A titled row with a control for each of some columns or values, made by `make_control`."""

    def __init__(self, form: Form, title: str, make_control: Callable[[Any], Any]) -> None:
        self._form = form
        self._make_control = make_control
        self._title = form.make(w.Label, "rw-group-title", value=_literal(title))
        self._items = form.make(w.Box, "rw-items")
        self.box = form.make(w.Box, "rw-group", children=[self._title, self._items])
        self.controls: dict[Hashable, Any] = {}

    def hold(self, keys: Sequence[Hashable], *others: Any) -> None:
        """Have a control for each of the `keys`, after the `others`, which must stay in sight."""
        # 1 equals True and 1.0, but their controls have different titles.
        old = {repr(key): control for key, control in self.controls.items()}
        self.controls = {key: old.pop(repr(key), None) or self._make_control(key) for key in keys}
        self._items.children = [*others, *self.controls.values()]
        self._form.panel.owner.discard(*old.values())

    def close(self) -> None:
        """Free the widgets."""
        self._form.panel.owner.discard(self.box, self._items, self._title, *self.controls.values())
