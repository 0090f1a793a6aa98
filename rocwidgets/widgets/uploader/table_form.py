"""The form for a table's columns and rows. Rare lines show when asked for, or unfolded."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from rocwidgets.widgets.uploader.attempt import Attempt
from rocwidgets.widgets.uploader.choices import ROLES, SWITCHES, RepeatedFolds
from rocwidgets.widgets.uploader.controls import BLANK, Field, Form, named
from rocwidgets.widgets.uploader.label_form import LabelControls
from rocwidgets.widgets.uploader.row_form import RowControls
from rocwidgets.widgets.uploader.score_form import ScoreControls
from rocwidgets.widgets.uploader.wording import WORDS, controls_for

_ALWAYS = {"label", "scores", "fold", "clusters"}


class TableForm:
    """A form that shows an `Attempt`, and calls `changed` when the user changes a choice."""

    def __init__(self, form: Form, changed: Callable[[], None]) -> None:
        self._form = form
        self._changed = changed
        self._attempt: Attempt
        self.labels = LabelControls(form, changed)
        self.scores = ScoreControls(form, changed)
        self.rows = RowControls(form, changed)
        groups = {
            "ignore": self.labels.group.box,
            "scores": self.scores.group.box,
            "where": self.rows.box,
        }
        controls = {"pos_label": self.labels.target, "censored": self.labels.censored, **groups}
        controls["horizon"] = form.text(*WORDS["horizon"], self._set_horizons)
        for role in ROLES:
            controls[role] = form.dropdown(*WORDS[role], partial(self._set_role, role))
        for name in SWITCHES:
            controls[name] = form.checkbox(*WORDS[name], partial(self._tick, name))
        self.fields = {
            name: Field(form, name, controls[name], wide=name in ("ignore", "scores"))
            for name in WORDS
            if name in controls
        }

    def refresh(self, attempt: Attempt, *, unfolded: bool) -> None:
        """Show the choices and the open questions; if `unfolded`, also the lines not in use."""
        self._attempt = attempt
        self.labels.refresh(attempt)
        self.scores.refresh(attempt)
        self.rows.refresh(attempt, unfolded=unfolded)
        for role in ROLES:
            options = named(attempt.table.columns)
            if role != "label":
                options.insert(0, ("none", False))
            if role == "fold":
                options[1:1] = self._repeated_folds()
            self._form.offer(self.fields[role].control, options, self._shown_for(role))
        time = attempt.column("time")
        with self._form.filling():
            self.fields["horizon"].control.value = attempt.choices.horizons.get(time, "")
            for name in SWITCHES:
                self.fields[name].control.value = name in attempt.arguments
        shown = set(self.fields) if unfolded else self._lines_in_use()
        if not attempt.review.labels:
            shown -= {"pos_label", "ignore", "censored"}
        if time is None:
            shown.discard("horizon")
        if not attempt.review.has_follow_up:
            shown.discard("censored")
        if attempt.review.roles.classifiers and not attempt.review.needs_target:
            shown.discard("pos_label")
        for name, field in self.fields.items():
            field.show(name in shown, attempt.questions)

    def hide(self) -> None:
        """Show nothing, as there is no table."""
        for field in self.fields.values():
            field.show(False, [])

    def _repeated_folds(self) -> list[tuple[str, RepeatedFolds]]:
        """Return the options for folds that start again under another column, or may do so."""
        fold = self._attempt.column("fold")
        if isinstance(fold, RepeatedFolds):
            answers = [fold]
        else:
            answers = [
                RepeatedFolds(question.column, fold)
                for question in self._attempt.questions
                for remedy in question.remedies
                if remedy.argument == "fold" and remedy.value.startswith("[")
            ]
        return [(f"{each.fold}, repeated for each {each.repeat}", each) for each in answers]

    def _shown_for(self, role: str) -> Any:
        """Return a role's column. A suggestion that is in question is not shown as an answer."""
        attempt = self._attempt
        in_question = any(controls_for(each)[:1] == [role] for each in attempt.questions)
        column = attempt.column(role)
        if in_question and role not in attempt.choices.roles_in(attempt.table):
            return BLANK
        if column is None:
            return BLANK if role == "label" else False
        return column

    def _lines_in_use(self) -> set[str]:
        attempt = self._attempt
        lines = {*_ALWAYS, "pos_label", *attempt.arguments}
        lines |= {role for role in ROLES if attempt.column(role) is not None}
        lines |= {name for question in attempt.questions for name in controls_for(question)}
        if self.rows.groups:
            lines.add("where")
        if attempt.review.needs_target and len(attempt.review.labels) > 2:
            lines.add("ignore")
        if attempt.review.has_follow_up:
            lines |= {"horizon", "censored"}
        return lines

    def _set_role(self, role: str, column: Hashable) -> None:
        self._attempt.choices.set_role(role, column, self._attempt.table)
        self._changed()

    def _set_horizons(self, text: str) -> None:
        time = self._attempt.column("time")
        self._attempt.choices.horizons[time] = text
        self._set_role("time", time)

    def _tick(self, argument: str, ticked: bool) -> None:
        self._attempt.choices.tick(argument, ticked, list(self._attempt.directions))
        self._changed()
