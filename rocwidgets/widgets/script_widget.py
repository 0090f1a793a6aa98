"""The base class of the widgets that have a script of their own."""

from typing import Any

from anywidget import AnyWidget


class ScriptWidget(AnyWidget):
    """An anywidget that also works on a busy page.

    anywidget gives a script two seconds to load. After that it drops every message from the
    kernel to that model ("Failed to initialize model"), although the script still runs. So a
    subclass sends with `self.layout.send`, and its script listens to `model.get("layout")`.
    """

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        # JupyterLab handles messages in order, and this one waits for the script. So the script
        # loads on an idle page, and not while the widgets that follow it are built and drawn.
        self.send("load first")
