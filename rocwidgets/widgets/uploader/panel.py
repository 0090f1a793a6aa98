"""The uploader: where the table comes from, the form, and the explorer beneath them."""

from collections.abc import Callable, Hashable
from functools import partial
from importlib.resources import files
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import ipywidgets as w
from narwhals.typing import IntoDataFrame
from traitlets import Instance, Unicode

from rocwidgets.inputs.example import example
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.results import Cohorts, source_of
from rocwidgets.sources.problems import MAX_UPLOAD_BYTES, Question
from rocwidgets.text.formatting import listing, plural
from rocwidgets.widgets.explorer import Explorer
from rocwidgets.widgets.markup import note, tag, text
from rocwidgets.widgets.panel import Panel, show, toggle_class
from rocwidgets.widgets.shown import results_code_writer, set_results_code_writer
from rocwidgets.widgets.uploader.attempt import Attempt
from rocwidgets.widgets.uploader.choices import Choices
from rocwidgets.widgets.uploader.controls import LITERAL, Form
from rocwidgets.widgets.uploader.file_form import FileForm
from rocwidgets.widgets.uploader.file_picker import FilePicker
from rocwidgets.widgets.uploader.python_code import file_code, frame_code, notebook_name
from rocwidgets.widgets.uploader.table_form import TableForm
from rocwidgets.widgets.uploader.wording import capitalised, controls_for, on_screen

_STYLE = tag("style", files(__package__).joinpath("uploader.css").read_text(encoding="utf-8"))
_INVITATION = (
    "A row for each case, with its true label and one or more scores. CSV, Excel, Parquet, JSON, "
    f"SPSS or Stata, up to {MAX_UPLOAD_BYTES // 10**6} MB."
)
_EXAMPLE = "Simulated example"


class Uploader(Panel):
    """Pick a table's columns in a form, and get the explorer.

    `rw.explore()` returns one that starts with an upload.

    Parameters
    ----------
    data : data frame or path, optional
        The table. Without one, it offers to upload a file or to try an example.
    **traits
        Traits for the explorer.

    Attributes
    ----------
    explorer : Explorer or None
        None until there are results.
    call : str
        The Python that gives the same results.
    questions : tuple of str
        What the form still asks.
    controls : dict
        The control for each argument of `rw.read`.
    frame : data frame or None
        The frame that was passed in.

    Examples
    --------
    >>> uploader = rw.Uploader(rw.example())
    >>> uploader.controls["pos_label"].value = "fraud"
    >>> uploader.explorer.results.classifiers
    ('forest', 'logistic', 'bayes')
    >>> uploader.close()
    """

    explorer = Instance(Explorer, allow_none=True, read_only=True)
    call = Unicode(read_only=True)

    def __init__(
        self, data: IntoDataFrame | str | PathLike[str] | None = None, **traits: Any
    ) -> None:
        is_path = isinstance(data, str | PathLike)
        self.frame = None if is_path else data
        # A wrong argument is the caller's to mend, so it is raised before any widget is made.
        table = None if self.frame is None else InputTable.of(self.frame)
        if isinstance(data, str | PathLike):
            Path(data).expanduser().open("rb").close()
        if unknown := [name for name in traits if name not in Explorer.class_traits()]:
            raise TypeError(f"Uploader takes no {listing(unknown)}: pick it on screen.")
        super().__init__("rw-uploader")
        self._explorer_traits = traits
        self._own_choices = Choices()
        self._choices = self._own_choices
        self._example_choices: Choices | None = None
        self._table: InputTable | None = None
        self._name = ""
        self._attempt: Attempt | None = None
        self._shown: Attempt | None = None
        self._shown_name = ""
        self._questions: list[Question] = []
        self._inherited: list[Any] = []
        self._unfolded = False
        self._build(offers_upload=data is None)
        if table is not None:
            self.act(lambda: self._take(table, "Your table", self._own_choices))
        elif isinstance(data, str | PathLike):
            self.act(lambda: self._take_file(fspath(data), Path(data)))

    def _build(self, *, offers_upload: bool) -> None:
        form = Form(self)
        self.upload = self.make(
            FilePicker, act=self.act, progress=self._uploading, done=self.open_file
        )
        self.try_example = self.button(
            self._take_example,
            description="Try an example",
            tooltip="Open simulated scores of three fraud detectors",
        )
        self.more = self.button(
            self._fold_or_unfold,
            "rw-hidden",
            description="More choices",
            tooltip="Show the choices that few tables need, such as cohorts and weights",
        )
        self.status = self.make(w.HTML, "rw-table-status", value=note(_INVITATION))
        self._file = FileForm(form, self._read_file)
        self._form = TableForm(form, self._open)
        fields = self._file.fields | self._form.fields
        self.controls = {name: field.control for name, field in fields.items()}
        self.label = self.controls["label"]
        self.target = self.controls["pos_label"]
        self.fold = self.controls["fold"]
        self.clusters = self.controls["clusters"]
        self.dropna = self.controls["dropna"]
        self.encoding = self.controls["encoding"]
        self._request = self.make(w.HTML)
        self._lines = self.make(w.Box, "rw-form", children=[each.box for each in fields.values()])
        self._old_mark = self.make(w.HTML)
        self._code = self.make(w.HTML)
        self._place = self.make(w.VBox, "rw-results")
        sources = (self.upload, self.try_example) if offers_upload else ()
        self.children = (
            self.row(*sources, self.status, self.more),
            self._request,
            self._lines,
            self._message,
            self._old_mark,
            self._place,
            self.make(w.HTML, "rw-hidden", value=_STYLE),
        )

    @property
    def scores(self) -> dict[Hashable, w.Dropdown]:
        """The menu of each column that could be a score."""
        return self._form.scores.group.controls

    @property
    def questions(self) -> tuple[str, ...]:
        """What the form still asks."""
        return tuple(on_screen(question) for question in self._questions)

    def _uploading(self, name: str, share: float) -> None:
        self._say(f"Uploading {name}: {share:.0%}")

    def _say(self, *sentences: str | None) -> None:
        self.status.value = note(*sentences, css_class=f"rw-note {LITERAL}")

    def open_file(self, name: str, content: bytes) -> None:
        """Take a file as if it had been uploaded."""
        self._take_file(name, bytes(content))

    def _take_file(self, name: str, source: bytes | Path) -> None:
        self._file.take(name, source)
        self._read_file()

    def _read_file(self) -> None:
        self._say(f"Reading {self._file.name}…")
        self._table = None
        self._attempt = None
        self._questions = []
        try:
            table = self._file.read()
        except Question as question:
            self._say(self._file.name)
            self._questions = [question]
            self._refresh()
        except Exception:
            self._say(_INVITATION)
            self._refresh()
            raise
        else:
            self._take(table, str(table.name), self._own_choices)

    def _take_example(self) -> None:
        self._file.take("", b"")
        table = InputTable.of(example())
        # The example has choices of its own, so that it neither takes nor spoils the user's.
        self._example_choices = self._example_choices or _choices_for_example(table)
        self._take(table, _EXAMPLE, self._example_choices)

    def _take(self, table: InputTable, name: str, choices: Choices) -> None:
        self._choices = choices
        self._table = table
        self._name = name
        self._inherited = [] if self._is_example else self._choices.columns_in_use()
        self._open()

    @property
    def _is_example(self) -> bool:
        return self._choices is self._example_choices

    def _fold_or_unfold(self) -> None:
        self._unfolded = not self._unfolded
        toggle_class(self.more, "mod-active", self._unfolded)
        self._refresh()

    def _open(self) -> None:
        """Follow the choices, or else ask what is open."""
        assert self._table is not None
        self._attempt = None
        self._questions = []
        try:
            attempt = Attempt(self._table, self._choices)
            self._attempt = attempt
            self._questions = [each for each in attempt.questions if controls_for(each)]
            if attempt.results is not None:
                self._show_results(attempt)
        finally:
            self._describe_table(self._table)
            self._refresh()

    def _describe_table(self, table: InputTable) -> None:
        kept = [name for name in self._inherited if name in table.columns]
        lost = [name for name in self._inherited if name not in table.columns]
        self._say(
            f"{self._name}: {plural(len(table), 'row')}.",
            f"Your choices for {listing(kept, 4)} are kept." if kept else None,
            f"It lacks {listing(lost, 4)}, which you chose before." if lost else None,
        )

    def _refresh(self) -> None:
        """Show the form, what it asks, and whether the results beneath it are old."""
        attempt = self._attempt
        self._file.refresh(self._questions)
        show(self.more, attempt is not None)
        if attempt is None:
            self._form.hide()
        else:
            self._form.refresh(attempt, unfolded=self._unfolded)
            # The explorer has a target too, which only picks among scores for several classes.
            # With follow-up it picks the horizon.
            review = attempt.review
            toggle_class(self, "rw-own-target", review.needs_target and not review.has_follow_up)
            self.report(_refusal(attempt))
        current = attempt is not None and attempt is self._shown
        toggle_class(self._lines, "rw-settled", current and not self._unfolded)
        request = None
        if self._questions:
            request = f"{plural(len(self._questions), 'question')} before the curves can be drawn:"
        self._request.value = note(request, css_class="rw-request")
        old_mark = None
        if self._shown is not None and not current:
            old_mark = f"Old results ({self._shown_name}). They do not follow the choices above."
        toggle_class(self._place, "rw-old", old_mark is not None)
        self._old_mark.value = note(old_mark, css_class=f"rw-old-mark {LITERAL}")

    def _show_results(self, attempt: Attempt) -> None:
        results = attempt.results
        assert results is not None
        explorer = self.explorer
        if explorer is None:
            explorer = self.owner.adopt(Explorer(results, **self._explorer_traits))
            explorer.observe(self._disown_results, "results")
            self._place.children = [explorer, self._code]
            self.set_trait("explorer", explorer)
        elif not self._already_shows(explorer, attempt):
            whole = results.pooled if isinstance(results, Cohorts) else results
            explorer.update(results=results, target=source_of(whole).outline.first_target)
        self._shown = attempt
        self._shown_name = self._name
        write_code = self._code_writer(attempt)
        set_results_code_writer(explorer, write_code)
        self.set_trait("call", f"{write_code()}\nrw.explore(results)")
        code = tag("pre", text(self.call), f"rw-code {LITERAL}")
        self._code.value = note("The same in Python:") + code

    def _already_shows(self, explorer: Explorer, attempt: Attempt) -> bool:
        """Return whether the explorer has results from the form that `attempt` would repeat."""
        set_from_python = results_code_writer(explorer) is None
        return self._shown is not None and not set_from_python and attempt.reads_as(self._shown)

    def _code_writer(self, attempt: Attempt) -> Callable[[], str]:
        """Return what writes the code. By the time it is copied, a file or a name may exist."""
        if self._file.name:
            arguments = self._file.arguments | attempt.arguments
            return partial(file_code, self._file.name, self._file.source, arguments)
        if self._is_example:
            return partial(frame_code, "rw.example()", attempt.arguments)
        return lambda: frame_code(self._frame_expression(), attempt.arguments)

    def _frame_expression(self) -> str | None:
        if name := notebook_name(self.frame):
            return name
        own_name = notebook_name(self)
        return f"{own_name}.frame" if own_name else None

    def _disown_results(self, _: object) -> None:
        """Results that were set from Python are not those that the uploader's code opens."""
        assert self.explorer is not None
        set_results_code_writer(self.explorer, None)

    def __repr__(self) -> str:
        return repr(self.explorer) if self.explorer else super().__repr__()


def _choices_for_example(table: InputTable) -> Choices:
    choices = Choices(directions=dict.fromkeys(("forest", "logistic", "bayes"), "higher"))
    choices.set_role("label", "label", table)
    choices.set_role("fold", "fold", table)
    choices.set_target("label", "fraud", ())
    return choices


def _refusal(attempt: Attempt) -> str | None:
    """Return what is wrong with the table that no control can settle, if anything."""
    if attempt.error is not None:
        return capitalised(str(attempt.error))
    return next((on_screen(each) for each in attempt.questions if not controls_for(each)), None)
