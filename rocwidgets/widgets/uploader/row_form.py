"""The controls that keep only some rows."""

from collections.abc import Callable, Hashable
from functools import partial

import ipywidgets as w

from rocwidgets.widgets.panel import show
from rocwidgets.widgets.uploader.attempt import Attempt
from rocwidgets.widgets.uploader.controls import BLANK, MAX_VALUES, ControlGroup, Form, named
from rocwidgets.widgets.uploader.wording import WORDS, controls_for


class RowControls:
    """For each column that filters, a group with a box for each value; and a menu for another."""

    def __init__(self, form: Form, changed: Callable[[], None]) -> None:
        self._form = form
        self._changed = changed
        self._attempt: Attempt
        self.groups: dict[Hashable, ControlGroup] = {}
        self.menu = form.dropdown(*WORDS["where"], self._filter_by)
        self.box = form.make(w.Box, "rw-filters")

    def refresh(self, attempt: Attempt, *, unfolded: bool) -> None:
        """Show the filters of `attempt`, and those that it asks for."""
        self._attempt = attempt
        kept = attempt.choices.kept
        open_columns = [each.column for each in attempt.questions if "where" in controls_for(each)]
        columns = [name for name in attempt.table.columns if name in kept or name in open_columns]
        old = self.groups
        self.groups = {
            name: old.pop(name) if name in old else self._group(name) for name in columns
        }
        self.box.children = [*(group.box for group in self.groups.values()), self.menu]
        for group in old.values():
            group.close()
        for column, group in self.groups.items():
            ticked = kept.get(column, [])
            values = attempt.values(column)
            group.hold([each for each in values if each in values[:MAX_VALUES] or each in ticked])
            with self._form.filling():
                for value, box in group.controls.items():
                    box.value = value in ticked
        others = [name for name in attempt.table.columns if name not in self.groups]
        self._form.offer(self.menu, named(others), BLANK)
        show(self.menu, unfolded or not self.groups)

    def _group(self, column: Hashable) -> ControlGroup:
        def box(value: Hashable) -> w.Checkbox:
            hint = f"Count the rows whose {column} is {value}."
            return self._form.checkbox(str(value), hint, partial(self._keep, column))

        return ControlGroup(self._form, f"{WORDS['where'].title} {column}", box)

    def _keep(self, column: Hashable, _: bool) -> None:
        boxes = self.groups[column].controls
        self._attempt.choices.kept[column] = [value for value in boxes if boxes[value].value]
        self._changed()

    def _filter_by(self, column: Hashable) -> None:
        attempt = self._attempt
        if (count := len(attempt.values(column))) > MAX_VALUES:
            self.refresh(attempt, unfolded=True)
            raise ValueError(
                f"Column {column!r} has {count:,} values. Under “{WORDS['where'].title}”, choose "
                f"one with at most {MAX_VALUES}."
            )
        kept = attempt.choices.kept
        attempt.choices.kept = {name: kept[name] for name in kept if kept[name]} | {column: []}
        self._changed()
