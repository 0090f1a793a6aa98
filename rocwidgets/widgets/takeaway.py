"""Buttons that download a file or fill the clipboard in one click.

The buttons live in the page, so that only the view that was clicked takes the answer, and the
clipboard is asked for while the click still counts as the user's.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from traitlets import List

from rocwidgets.widgets.script_widget import ScriptWidget

# Jupyter drops a message over 10 MB without a word.
_PIECE_BYTES = 2_000_000


@dataclass(frozen=True)
class File:
    """A file to download."""

    name: str
    media_type: str
    content: bytes


@dataclass(frozen=True)
class Clip:
    """Content for the clipboard, as plain `text` and as `html` for programs that take that."""

    text: str
    html: str = ""


@dataclass(frozen=True)
class Offer:
    """A button. `copies` lists the media types of a `Clip`, and is empty for a `File`."""

    make: Callable[[], File | Clip]
    help: str
    copies: tuple[str, ...] = ()


def _for_page(label: str, offer: Offer) -> list[object]:
    """Return a button as the script in the page reads it."""
    return [label, offer.help, list(offer.copies)]


class Takeaway(ScriptWidget):
    """Rows of buttons, each after its heading. `act` runs what a click asks for."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")

    # The type is quoted, as traitlets 5.7 cannot subscript its classes.
    rows: "List[list[object]]" = List().tag(sync=True)

    def __init__(
        self,
        act: Callable[[Callable[[], None]], None],
        rows: Mapping[str, Mapping[str, Offer]],
        **traits: Any,
    ) -> None:
        page_rows = [
            [heading, [_for_page(label, offer) for label, offer in offers.items()]]
            for heading, offers in rows.items()
        ]
        super().__init__(rows=page_rows, **traits)
        self.offers = {label: offer for offers in rows.values() for label, offer in offers.items()}
        self._act = act
        self.on_msg(lambda _, click, __: self._answer(click["label"], click["request"]))

    def _answer(self, label: str, request: float) -> None:
        """Answer a click. The page waits for the answer, so it gets one even after an error."""
        answer: Mapping[str, object] = {"failed": True}

        def fulfil() -> None:
            nonlocal answer
            answer = self._deliver(self.offers[label].make(), request)

        try:
            self._act(fulfil)
        finally:
            self.layout.send({"request": request, "answer": answer})

    def _deliver(self, item: File | Clip, request: float) -> dict[str, str]:
        """Send a file's pieces ahead, and return the answer that ends the request."""
        if isinstance(item, Clip):
            return {"text/plain": item.text, "text/html": item.html}
        for start in range(0, len(item.content), _PIECE_BYTES):
            self.layout.send({"request": request}, [item.content[start : start + _PIECE_BYTES]])
        return {"name": item.name, "type": item.media_type}
