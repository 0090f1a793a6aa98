"""The place under the list of cases where a preview's outputs are shown."""

from collections.abc import Sequence

import ipywidgets as w

from rocwidgets.widgets.markup import NO_MATH, tag, text
from rocwidgets.widgets.panel import Panel, show
from rocwidgets.widgets.preview import Output

_IMAGES = ("image/png", "image/jpeg", "image/gif")


class PreviewArea:
    """A box that shows images, audio and text as plain HTML, and all else in an `Output`.

    Notebook 6 on Colab's versions cannot make an `Output`, and then loses the box around it. So
    there is none until a preview needs one.
    """

    def __init__(self, panel: Panel) -> None:
        self._make = panel.make
        self.html = panel.make(w.HTML, *NO_MATH)
        self.output: w.Output | None = None
        self.box = panel.make(w.VBox, "rw-preview", "rw-hidden", children=[self.html])

    def show(self, outputs: Sequence[Output]) -> None:
        """Show these outputs in place of any earlier ones."""
        pieces = [html for html in map(_plain_html, outputs) if html is not None]
        is_plain = len(pieces) == len(outputs)
        self.html.value = "".join(pieces) if is_plain else ""
        if self.output is None and not is_plain:
            self.output = self._make(w.Output)
            self.box.children = (self.html, self.output)
        if self.output is not None:
            self.output.outputs = () if is_plain else tuple(outputs)
        show(self.box, bool(outputs))


def _plain_html(output: Output) -> str | None:
    """Return an output as HTML, or None if it needs a script or a renderer of the notebook."""
    data = output["data"]
    if not data.keys() <= {"text/html", *_IMAGES, "text/plain"}:
        return None
    if "text/html" in data:
        return None if "<script" in data["text/html"].lower() else str(data["text/html"])
    for media_type in _IMAGES:
        if media_type in data:
            size = output["metadata"].get(media_type, {})
            sides = "".join(
                f' {key}="{text(size[key])}"' for key in ("width", "height") if key in size
            )
            source = f"data:{media_type};base64,{text(data[media_type])}"
            return f'<img alt="The picked case" src="{source}"{sides}>'
    return tag("div", text(data["text/plain"]), "rw-preview-text")
