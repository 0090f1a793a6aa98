"""Fonts for names in scripts that matplotlib's own font lacks."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from rocwidgets.support.extras import require

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontEntry

_REGULAR_WEIGHT = 400


@cache
def _installed() -> list[FontEntry]:
    """Return the upright fonts, regular ones first, also those that matplotlib has not listed."""
    font_manager = require("matplotlib.font_manager")
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError):  # It cannot draw bitmap fonts.
            manager.addfont(path)
    # "Last Resort" has a box for every character.
    upright = [
        font
        for font in manager.ttflist
        if font.style == "normal" and "lastresort" not in font.name.lower().replace(" ", "")
    ]
    return sorted(
        upright,
        key=lambda font: (font.weight != _REGULAR_WEIGHT, "Sans" not in font.name, font.name),
    )


def _lacking(path: str, characters: set[str]) -> set[str]:
    """Return those of `characters` that the font in this file does not have."""
    with suppress(OSError, RuntimeError):  # The list may name a font that has been removed.
        font = require("matplotlib.font_manager").get_font(path)
        return {character for character in characters if not font.get_char_index(ord(character))}
    return characters


@cache
def _cover(characters: frozenset[str], families: tuple[str, ...]) -> tuple[list[str], set[str]]:
    """Return `families` with those that have what they lack, and the characters that none has."""
    chosen = list(families)
    missing = set(characters)
    if missing:
        font_manager = require("matplotlib.font_manager")
        for family in families:
            path = font_manager.findfont(font_manager.FontProperties(family=[family]))
            missing = _lacking(path, missing)
    if missing:
        for font in _installed():
            still_missing = _lacking(font.fname, missing)
            if still_missing != missing:
                chosen.append(font.name)
            missing = still_missing
            if not missing:
                break
    return chosen, missing


def _cover_of(texts: Iterable[str]) -> tuple[list[str], set[str]]:
    unusual = frozenset(character for character in "".join(texts) if not character.isascii())
    return _cover(unusual, tuple(require("matplotlib").rcParams["font.family"]))


def as_typed(*texts: str) -> dict[str, Any]:
    """Return matplotlib's keywords that show users' text as it is, with no $ starting a formula."""
    families, _ = _cover_of(texts)
    return {"parse_math": False, "usetex": False, "fontfamily": families}


def missing_font_note(figure: Figure) -> str | None:
    """Return what to tell the user if some of the text on `figure` can only be drawn as boxes."""
    texts = [text.get_text() for text in figure.findobj(require("matplotlib.text").Text)]
    _, missing = _cover_of(texts)
    if not missing:
        return None
    characters = dict.fromkeys("".join(texts))
    examples = "".join(character for character in characters if character in missing)
    return (
        f"No installed font has the characters {examples[:12]}, so the figure shows boxes for "
        "them. Install one that does, such as Noto Sans CJK for Chinese, Japanese and Korean, "
        "and restart the kernel."
    )
