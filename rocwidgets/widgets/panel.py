"""A box that makes its own widgets, shows their errors, and closes them again."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, TypeVar

import ipywidgets as w
from traitlets import TraitError

from rocwidgets.widgets.markup import tag, text
from rocwidgets.widgets.message_batching import allow_batching, flush_batch
from rocwidgets.widgets.page_scripts import PageScripts
from rocwidgets.widgets.tooltips import tooltip_classes

WidgetT = TypeVar("WidgetT", bound=w.Widget)

# A later sheet may override an earlier one.
_SHEETS = (
    "base",
    "controls",
    "tables",
    "cohorts",
    "figures",
    "probabilities",
    "matrix",
    "explorer",
    "cases",
)
_FOLDER = files(__package__) / "styles"
_STYLE = tag("style", "".join((_FOLDER / f"{name}.css").read_text("utf-8") for name in _SHEETS))
_log = logging.getLogger("rocwidgets")
_log.addHandler(logging.NullHandler())


class WidgetOwner:
    """The maker of some widgets, which closes them too: a closed box leaves its children open."""

    def __init__(self) -> None:
        self._widgets: dict[int, w.Widget] = {}
        self._shared: dict[type, w.Widget] = {}

    def adopt(self, widget: WidgetT) -> WidgetT:
        """Return `widget`, which will now be closed along with the rest."""
        self._widgets[id(widget)] = widget
        allow_batching(widget)
        return widget

    def make(self, kind: type[WidgetT], *css_classes: str, **traits: Any) -> WidgetT:
        """Return a new widget of this kind, with these CSS classes and traits."""
        # Sharing one layout and one style saves two messages for each widget.
        for name in ("layout", "style"):
            shared_kind = getattr(getattr(kind, name, None), "klass", None)
            if shared_kind is not None and name not in traits:
                if shared_kind not in self._shared:
                    self._shared[shared_kind] = self.adopt(shared_kind())
                traits[name] = self._shared[shared_kind]
        css_classes += tooltip_classes(kind, traits.get("tooltip"))
        if css_classes:
            traits["_dom_classes"] = css_classes
        if "tooltip" in traits and not hasattr(kind, "tooltip"):
            traits["description_tooltip"] = traits.pop("tooltip")  # Its name in ipywidgets 7.
        return self.adopt(kind(**traits))

    def discard(self, *widgets: w.Widget) -> None:
        """Close some widgets now."""
        for widget in widgets:
            flush_batch()
            del self._widgets[id(widget)]
            widget.unobserve_all()
            widget.close()

    def close(self) -> None:
        """Close every widget, the newest first."""
        self.discard(*reversed(self._widgets.values()))
        self._shared.clear()


def toggle_class(widget: w.DOMWidget, css_class: str, on: bool) -> None:
    """Add or remove a CSS class, which sends a message only if it changes."""
    if on:
        widget.add_class(css_class)
    else:
        widget.remove_class(css_class)


def show(widget: w.DOMWidget, shown: bool) -> None:
    """Hide or reveal a widget by a CSS class, since its layout is shared with others."""
    toggle_class(widget, "rw-hidden", not shown)


def set_options(control: w.ValueWidget, options: Sequence[tuple[str, object]]) -> None:
    """Give a control these labels and values. Setting equal ones would lose its choice."""
    if tuple(control.options) != tuple(options):
        control.options = tuple(options)


class Panel(w.VBox):
    """A box that owns its widgets, carries the style sheet and has a line for errors.

    A panel inside another is made with `styled=False`, so that the sheet is sent only once.
    """

    def __init__(self, css_class: str, *, styled: bool = True, **traits: Any) -> None:
        self.owner = WidgetOwner()
        if unknown := [name for name in traits if not self.has_trait(name)]:
            raise TypeError(f"{type(self).__name__} got the unknown keyword {unknown[0]!r}.")
        if colab := sys.modules.get("google.colab.output"):
            colab.enable_custom_widget_manager()  # Without it, Colab draws no bqplot figure.
        self.make = self.owner.make
        self._style = _STYLE if styled else ""
        self._message = self.make(w.HTML, "rw-message", value=self._style)
        if styled:
            self.make(PageScripts)
        self.error: str | None = None
        super().__init__(_dom_classes=("rw", css_class), **traits)
        if "layout" not in traits:
            self.owner.adopt(self.layout)

    def fill(self, *children: w.Widget) -> None:
        """Show these widgets, above the line for errors."""
        self.children = (*children, self._message)

    def row(self, *children: w.Widget, css_class: str = "rw-row") -> w.HBox:
        """Return a box of these widgets side by side."""
        return self.make(w.HBox, css_class, children=children)

    def button(self, action: Callable[[], None], *css_classes: str, **traits: Any) -> w.Button:
        """Return a button that calls `action`, and whose errors show in this panel."""
        button = self.make(w.Button, "rw-button", *css_classes, **traits)
        button.on_click(lambda _: self.act(action))
        return button

    def report(self, error: str | None) -> None:
        """Show an error, or with None take it away."""
        self.error = error
        alert = f'<div class="rw-error" role="alert">{text(error)}</div>' if error else ""
        self._message.value = self._style + alert

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Show any error that is raised within, which the kernel would lose in a log."""
        try:
            yield
        except (ValueError, TraitError, ImportError) as error:
            self.report(str(error))
        except Exception as error:
            _log.exception("A callback of %s failed", type(self).__name__)
            self.report(f"{type(error).__name__}: {error}")

    def act(self, action: Callable[[], None]) -> None:
        """Run an action of the user's, and show its error in place of any earlier one."""
        self.report(None)
        with self.guarded():
            action()

    def close(self) -> None:
        """Free this widget and all that it made."""
        # ipywidgets also closes a widget whose constructor has raised.
        if hasattr(self, "owner"):
            super().close()
            self.owner.close()

    def __repr__(self) -> str:
        return f"{type(self).__name__} (run the notebook to see it)"
