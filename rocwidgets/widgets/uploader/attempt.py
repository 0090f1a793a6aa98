"""Try the user's choices on a table: they give results, or open questions, or an error."""

import warnings
from collections.abc import Hashable
from typing import Any

from rocwidgets.inputs.arrays.columns import as_categories
from rocwidgets.inputs.arrays.follow_up import evident_censored_label
from rocwidgets.inputs.tabular.follow_up import holds_durations
from rocwidgets.inputs.tabular.opening import review_table
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.results import Cohorts, Results
from rocwidgets.results.reading import open_frame
from rocwidgets.sources.problems import DataWarning, Question, Remedy
from rocwidgets.text.formatting import listing
from rocwidgets.widgets.uploader.choices import Choices, RepeatedFolds
from rocwidgets.widgets.uploader.horizons import (
    horizon_argument,
    risk_by,
    scores_argument,
    typed_horizons,
)
from rocwidgets.widgets.uploader.wording import controls_for


class Attempt:
    """One reading of `table`.

    `arguments` are those of `from_frame` that the choices come to, and `review` is what the reader
    made of them. There are `results` unless there are `questions` or an `error`.
    """

    def __init__(self, table: InputTable, choices: Choices) -> None:
        self.table = table
        self.choices = choices
        self.arguments: dict[str, Any] = {}
        self.questions: list[Question] = []
        self.horizons: list[float] = []
        self.error: ValueError | None = None
        self.results: Results | Cohorts | None = None
        # The explorer shows these warnings as notes.
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            try:
                self._review()
            except ValueError as error:
                self.error = error
                self.review = review_table(table)  # The form must still offer a way out.
                return
            if not self.questions:
                self._load()

    def reads_as(self, other: "Attempt") -> bool:
        """Return whether `other` read the same table with the same arguments."""
        return self.table is other.table and repr(self.arguments) == repr(other.arguments)

    def column(self, role: str) -> Hashable:
        """Return the column that has this role, as chosen or else as suggested; None for none."""
        chosen = self.choices.roles_in(self.table)
        if role in chosen:
            return None if chosen[role] is False else chosen[role]
        suggested = getattr(self.review.roles, role)
        if role == "time" and suggested is None:
            # The question for a horizon names the column, and typing one confirms it.
            asked = [each for each in self.questions if controls_for(each)[:1] == ["horizon"]]
            return next((question.column for question in asked), None)
        if role == "fold" and len(suggested) > 1:
            return RepeatedFolds(*suggested)
        if role == "predicted":
            return next(iter(suggested.values()), None)
        return next(iter(suggested), None) if role in ("fold", "by") else suggested

    @property
    def directions(self) -> dict[Hashable, str]:
        """The direction of each column of scores, as chosen or else as suggested."""
        if (chosen := self._chosen_directions()) is not None:
            return chosen
        return dict.fromkeys(self.review.roles.scores, "higher")

    def values(self, column: Hashable) -> tuple[Hashable, ...]:
        """Return the distinct values of a column."""
        return self.table.categories(column, as_categories).values

    def _chosen_directions(self) -> dict[Hashable, str] | None:
        directions = self.choices.directions
        columns = [name for name in self.table.columns if name in directions]
        if not columns:
            return None
        taken = [each for each in self.choices.roles_in(self.table).values() if each is not False]
        entries = {"higher", "lower", *map(risk_by, self.horizons)}
        return {
            name: directions[name]
            for name in columns
            if directions[name] in entries and name not in taken
        }

    def _review(self) -> None:
        arguments = self.arguments
        arguments |= self.choices.roles_in(self.table)
        if arguments.get("by") is False:
            del arguments["by"]
        if isinstance(arguments.get("fold"), RepeatedFolds):
            arguments["fold"] = list(arguments["fold"])
        for add_argument in (self._add_horizon, self._add_scores):
            try:
                add_argument()
            except Question as question:
                self.questions.append(question)
        if filters := self._filters():
            arguments["where"] = filters
        self.review = review_table(self.table, **arguments)
        # These choices hang on the columns of labels and scores, which may be suggested ones.
        self._add(self._label_arguments() | self.choices.switches_for(list(self.directions)))
        self._add(self._classes_argument())
        open_arguments = {question.remedies[0].argument for question in self.questions}
        self.questions += [
            question
            for question in self.review.questions
            if not (question.remedies and question.remedies[0].argument in open_arguments)
        ]

    def _add_horizon(self) -> None:
        time = self.arguments.get("time", False)
        if time is False:
            return
        self.horizons = typed_horizons(self.choices.horizons.get(time, ""))
        if self.horizons:
            of_durations = holds_durations(self.table, time)
            self.arguments["horizon"] = horizon_argument(self.horizons, of_durations=of_durations)

    def _add_scores(self) -> None:
        chosen = self._chosen_directions()
        if chosen:
            self.arguments["scores"] = list(chosen)  # The form shows these while it asks for more.
            self.arguments["scores"] = scores_argument(chosen, self.horizons)
        elif chosen is not None:
            raise Question("No column is a score.", Remedy("scores", "to pick one"))

    def _add(self, arguments: dict[str, Any]) -> None:
        if arguments:
            self.arguments |= arguments
            self.review = review_table(self.table, **self.arguments)

    def _filters(self) -> dict[Hashable, list[Hashable]]:
        """Return the filters that hold. One whose values are all gone is asked about again."""
        filters = {}
        for column, wanted in self.choices.filters_in(self.table).items():
            values = self.values(column)
            if present := [value for value in values if value in wanted]:
                filters[column] = present
            else:
                cause = f"Column {column!r} has no {listing(wanted, 3)}, which you kept before."
                remedy = Remedy("where", "to say which rows to keep now")
                self.questions.append(Question(cause, remedy, column=column, values=values))
        return filters

    @property
    def sides(self) -> dict[Hashable, Any]:
        """How each label counts, as far as the user said."""
        return self.choices.sides_in(self.column("label"), self.outcome_labels)

    @property
    def censored(self) -> Hashable:
        """The label that means censored, as chosen or else as evident; None without one."""
        if not self.review.has_follow_up:
            return None
        chosen = self.choices.censored.get(self.column("label"))
        if chosen in self.review.labels:
            return chosen
        return evident_censored_label(self.review.labels, str(self.column("label")))

    @property
    def outcome_labels(self) -> list[Hashable]:
        """The labels that can be positive, which are all but the one for censored."""
        return [label for label in self.review.labels if label != self.censored]

    @property
    def evident_positives(self) -> list[Hashable]:
        """The labels that the results count as positive."""
        if self.results is None:
            return []
        follow_up = self.results.description.follow_up if self.review.has_follow_up else None
        positives = (self.results.pos_label,) if follow_up is None else follow_up.events
        return [label for label in self.review.labels if label in positives]

    def _label_arguments(self) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        censored = self.choices.censored.get(self.column("label"))
        if self.review.has_follow_up and censored in self.review.labels:
            arguments["censored"] = censored
        if positives := [label for label, side in self.sides.items() if side == "positive"]:
            arguments["pos_label"] = positives if len(positives) > 1 else positives[0]
        if left_out := [label for label, side in self.sides.items() if side == "left out"]:
            arguments["ignore"] = left_out
        return arguments

    def _classes_argument(self) -> dict[str, Any]:
        """Declare the labels real classes once the user has placed each one that is in doubt."""
        for question in self.review.questions:
            about_labels = any(remedy.argument == "classes" for remedy in question.remedies)
            if about_labels and all(label in self.sides for label in question.values):
                left_out = self.arguments.get("ignore", ())
                return {"classes": [each for each in self.review.labels if each not in left_out]}
        return {}

    def _load(self) -> None:
        try:
            if direction := self._direction_argument():
                self.arguments["direction"] = direction
            self.arguments["details"] = True
            results = open_frame(self.table, **self.arguments)
            if not self.review.has_follow_up:
                self._check_target(results.pos_label)
            self.results = results
        except Question as question:
            self.questions.append(question)
        except ValueError as error:
            self.error = error

    def _check_target(self, target: Hashable) -> None:
        """Refuse an evident target, such as 1, that the user has called negative."""
        if self.review.needs_target and self.sides.get(target) == "negative":
            raise Question("No label is positive.", Remedy("pos_label", "to name the target"))

    def _direction_argument(self) -> str | dict[str, str] | None:
        directions = self.directions
        if "lower" not in directions.values():
            return None
        if set(directions.values()) == {"lower"}:
            return "lower"
        by_classifier = {}
        for title, classifier in self.review.roles.classifiers.items():
            if len({directions[column] == "lower" for column in classifier.columns}) > 1:
                raise ValueError(
                    f"The columns {listing(classifier.columns, 4)} are one classifier's. Under "
                    "“Scores”, give them the same direction."
                )
            by_classifier[title] = directions[classifier.columns[0]]
        if self.review.roles.model is None:
            return {title: "lower" for title in by_classifier if by_classifier[title] == "lower"}
        # In a long table each column gives a classifier for each model, called "model column".
        lower = {}
        for name in open_frame(self.table, **self.arguments).classifiers:
            title = max(
                (title for title in by_classifier if f" {name}".endswith(f" {title}")), key=len
            )
            if by_classifier[title] == "lower":
                lower[name] = "lower"
        return lower
