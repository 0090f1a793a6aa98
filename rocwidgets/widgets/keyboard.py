"""Support for the keyboard and for screen readers, where ipywidgets has none."""

from pathlib import Path

from anywidget import AnyWidget


class KeyboardSupport(AnyWidget):
    """A loader of a script for the page. It has no view, so nothing shows if it cannot load."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
