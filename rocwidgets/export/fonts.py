"""Fonts for names in scripts that matplotlib's own font lacks."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from rocwidgets.support.extras import require


@cache
def _installed() -> list[Any]:
    """Upright fonts, regular ones first, with those that are newer than matplotlib's own list."""
    fonts = require("matplotlib.font_manager")
    for path in set(fonts.findSystemFonts()) - {it.fname for it in fonts.fontManager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError):  # It cannot draw bitmap fonts.
            fonts.fontManager.addfont(path)
    # "Last Resort" has a box for every character.
    upright = [
        it
        for it in fonts.fontManager.ttflist
        if it.style == "normal" and "lastresort" not in it.name.lower().replace(" ", "")
    ]
    return sorted(upright, key=lambda it: (it.weight != 400, "Sans" not in it.name, it.name))


def _lacking(path: Any, characters: set[str]) -> set[str]:
    with suppress(OSError, RuntimeError):  # The list may name a font that has been removed.
        font = require("matplotlib.font_manager").get_font(path)
        return {it for it in characters if not font.get_char_index(ord(it))}
    return characters


@cache
def _cover(characters: frozenset[str], families: tuple[str, ...]) -> tuple[list[str], set[str]]:
    """`families` and those that have what they lack, and the characters that no font has."""
    fonts, chosen, missing = require("matplotlib.font_manager"), list(families), set(characters)
    for family in families if missing else ():
        missing = _lacking(fonts.findfont(fonts.FontProperties(family=[family])), missing)
    for entry in _installed() if missing else ():
        if missing and (left := _lacking(entry.fname, missing)) != missing:
            chosen, missing = [*chosen, entry.name], left
    return chosen, missing


def _cover_of(texts: Iterable[str]) -> tuple[list[str], set[str]]:
    unusual = frozenset(it for text in texts for it in text if not it.isascii())
    return _cover(unusual, tuple(require("matplotlib").rcParams["font.family"]))


def as_typed(*texts: str) -> dict[str, Any]:
    """Keywords that keep users' text as it is: no $ starts a formula, and fonts have its glyphs."""
    return {"parse_math": False, "usetex": False, "fontfamily": _cover_of(texts)[0]}


def missing_font_note(figure: Any) -> str | None:
    """What to tell the user if some of the text on `figure` can only be drawn as boxes."""
    texts = [it.get_text() for it in figure.findobj(require("matplotlib.text").Text)]
    if not (missing := _cover_of(texts)[1]):
        return None
    examples = "".join(dict.fromkeys(it for text in texts for it in text if it in missing))
    return (
        f"No installed font has the characters {examples[:12]}, so the figure shows boxes for "
        "them. Install one that does, such as Noto Sans CJK for Chinese, Japanese and Korean, "
        "and restart the kernel."
    )
