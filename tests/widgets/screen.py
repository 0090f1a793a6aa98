"""What widgets show and send, without a browser."""

import json
import re
import warnings
from contextlib import closing, contextmanager
from html import unescape
from types import SimpleNamespace
from unittest.mock import patch

import ipywidgets as w

from rocwidgets.plots.views import VIEWS

TABS = tuple(view for view in VIEWS if view != "roc")
PANELS = ("show", "compare", "measures", "zones", "cases", "save")


def open_widgets():
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return set(w.Widget.widgets)


def widgets_in(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from widgets_in(child)


def words(html):
    """The text of a piece of HTML."""
    return " ".join(
        unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", html, flags=re.DOTALL)).split()
    )


def markup_of(part):
    return " ".join(child.value for child in widgets_in(part) if isinstance(child, w.HTML))


def text_of(part):
    return words(markup_of(part))


def shown_by(part):
    """Everything a part shows: the values of its controls and read-outs, and its visible marks."""
    shown = [
        (type(child).__name__, _value(child), getattr(child, "disabled", None))
        for child in widgets_in(part)
        if child.has_trait("value") and not is_hidden(child, part)
    ]
    if hasattr(part, "figure"):
        shown += [(axis.label, axis.scale.min, axis.scale.max) for axis in part.figure.axes]
        shown += [_drawn(mark) for mark in part.figure.marks if mark.visible]
    return shown


def _value(widget):
    if isinstance(widget, w.IntSlider) and widget.disabled:
        return None
    return words(widget.value) if isinstance(widget, w.HTML) else widget.value


def is_hidden(widget, part):
    hidden = (box for box in widgets_in(part) if "rw-hidden" in box._dom_classes)
    return any(widget in widgets_in(box) for box in hidden)


def _drawn(mark):
    return repr([mark.x.tolist(), mark.y.tolist(), mark.colors, getattr(mark, "text", None)])


def errors_of(explorer):
    parts = {"dashboard": explorer.children[0], **explorer.parts}
    return {name: part.error for name, part in parts.items() if part.error}


def mouse(mark, event, **content):
    """Deliver an event as bqplot's front end sends it."""
    mark._handle_custom_msg({"event": event, **content}, [])


def drag(mark, start, *places):
    first, *others = ({"x": float(x), "y": float(y)} for x, y in (start, *places))
    mouse(mark, "drag_start", point=first)
    for place in others:
        mouse(mark, "drag", point=place)
    mouse(mark, "drag_end", point=[first, *others][-1])


@contextmanager
def traffic():
    """Collects (widget id, bytes) for each message to the browser."""
    sent = []

    def publish(comm, msg_type, data=None, metadata=None, buffers=None, **_):
        binary = sum(memoryview(buffer).nbytes for buffer in buffers or ())
        sent.append((comm.comm_id, len(json.dumps(data, default=str)) + binary))

    with closing(w.Layout()) as widget:
        kind = type(widget.comm)
    # ipywidgets 7 sends nothing without a kernel, and older comms publish privately.
    kernel = SimpleNamespace(comm_manager=SimpleNamespace(register_comm=id, unregister_comm=id))
    spies = {"publish_msg": publish, "_publish_msg": publish, "kernel": kernel}
    with patch.multiple(kind, **{name: spy for name, spy in spies.items() if hasattr(kind, name)}):
        yield sent
