"""Save the figures as they are now."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from functools import partial
from typing import Any

import ipywidgets as w

from rocwidgets.export import image_bytes, plot
from rocwidgets.widgets.markup import note
from rocwidgets.widgets.part import Part

_MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}


class SaveControls(Part):
    """Makes a file of ROC and the open tab. It is a download, so it works on Binder too."""

    css_class = "rw-save"

    def build(self) -> Sequence[Any]:
        self.buttons = {
            kind: self.button(partial(self._make, kind), description=f"Make {kind.upper()}")
            for kind in _MEDIA_TYPES
        }
        self.link, self._call = self.make(w.HTML, "rw-link"), self.make(w.HTML)
        self._made_at: int | None = None
        return self.row(*self.buttons.values(), self.link), self._call

    @property
    def _views(self) -> tuple[str, str]:
        return "roc", getattr(self.analysis, "view", "det")

    def _make(self, kind: str) -> None:
        contents = b64encode(image_bytes(plot(self.analysis, self._views), kind)).decode()
        name = f"{'-'.join(self._views)}.{kind}"
        address = f"data:{_MEDIA_TYPES[kind]};base64,{contents}"
        self.link.value = f'<a download="{name}" href="{address}">Download {name}</a>'
        self._made_at = self.analysis.edits

    def refresh(self) -> None:
        if self._made_at != self.analysis.edits:
            self.link.value = ""
        self._call.value = note(f"From Python: rw.plot(explorer, {self._views}).savefig('roc.pdf')")
