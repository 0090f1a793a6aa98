"""How a file is read. A control appears when the file raises its question."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.files.tables import read_table
from rocwidgets.inputs.files.workbook import only_table, sheet_names
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.sources.problems import Question
from rocwidgets.widgets.uploader.controls import BLANK, Field, Form, named
from rocwidgets.widgets.uploader.wording import WORDS, controls_for

_OPTIONS: dict[str, list[tuple[str, Any]]] = {
    "encoding": [
        ("UTF-8", "utf-8"),
        ("Western (cp1252)", "cp1252"),
        ("UTF-16", "utf-16"),
        ("UTF-16 without a mark", "utf-16-le"),
        ("Central European (cp1250)", "cp1250"),
        ("Cyrillic (cp1251)", "cp1251"),
        ("Chinese (gb18030)", "gb18030"),
        ("Japanese (cp932)", "cp932"),
        ("Korean (cp949)", "cp949"),
    ],
    "header": [("is a case", False), ("names the columns", True)],
    "decimal": [("after a comma: 0,5", ","), ("after a point: 0.5", ".")],
}


class _AnswerKey(NamedTuple):
    """What an answer was about."""

    file: str
    sheet: str | None
    argument: str


class FileForm:
    """A file, and the `arguments` of `rw.read` that the user chose for it."""

    def __init__(self, form: Form, changed: Callable[[], None]) -> None:
        self._form = form
        self._changed = changed
        self.name = ""
        self.source: bytes | Path = b""
        self.arguments: dict[str, Any] = {}
        self._sheets: list[str] = []
        # The answers by file, sheet and argument; and the latest for each argument.
        self._answers: dict[_AnswerKey, Any] = {}
        self._latest: dict[str, Any] = {}
        self.fields = {
            name: Field(form, name, form.dropdown(*WORDS[name], partial(self._choose, name)))
            for name in ("sheet", *_OPTIONS)
        }

    def take(self, name: str, source: bytes | Path) -> None:
        """Start on another file."""
        self.name = name
        self.source = source
        self.arguments = {}
        self._sheets = []

    def read(self) -> InputTable:
        """Return the file's table, or raise the question that no earlier answer settles."""
        self._sheets = sheet_names(Content.of(self.source, self.name))
        while True:
            try:
                if len(self._sheets) > 1 and "sheet" not in self.arguments:
                    self.arguments["sheet"] = self._earlier_answer("sheet") or self._only_table()
                return read_table(self.source, name=self.name, **self.arguments)
            except Question as question:
                # An earlier answer is used only when asked for: cp1252 would garble UTF-8 unseen.
                argument = question.remedies[0].argument
                answer = self._earlier_answer(argument)
                if answer is None or argument in self.arguments:
                    raise
                self.arguments[argument] = answer

    def _only_table(self) -> str:
        return only_table(Content.of(self.source, self.name))

    def _key_of(self, argument: str) -> _AnswerKey:
        sheet = None if argument == "sheet" else self.arguments.get("sheet")
        return _AnswerKey(self.name, sheet, argument)

    def _earlier_answer(self, argument: str) -> Any:
        answer = self._answers.get(self._key_of(argument))
        # Another file's first row or decimal sign says nothing of this one's.
        if answer is None and argument in ("encoding", "sheet"):
            answer = self._latest.get(argument)
        return None if argument == "sheet" and answer not in self._sheets else answer

    def refresh(self, questions: list[Question]) -> None:
        """Show the controls that have an answer, or one of the `questions`."""
        open_controls = {name for question in questions for name in controls_for(question)}
        for name, field in self.fields.items():
            options = named(self._sheets) if name == "sheet" else _OPTIONS[name]
            self._form.offer(field.control, options, self.arguments.get(name, BLANK))
            field.show(name in self.arguments or name in open_controls, questions)

    def _choose(self, argument: str, value: Any) -> None:
        if argument == "sheet":
            self.arguments = {}
        self.arguments[argument] = value
        self._answers[self._key_of(argument)] = value
        self._latest[argument] = value
        self._changed()
