"""The usual names of columns. A name picks the columns to look at, and their values decide."""

import re
from collections.abc import Hashable, Iterable

from rocwidgets.inputs.name_matching import words


class WholeName:
    """Matches a whole name, without its letter case, spaces or punctuation."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def matches(self, name: Hashable) -> bool:
        """Return whether `name` is such a name."""
        return self._pattern.fullmatch("".join(words(name))) is not None

    def among(self, names: Iterable[Hashable]) -> list[Hashable]:
        """Return the names that match."""
        return [name for name in names if self.matches(name)]


class AnyWord(WholeName):
    """Matches a name that has such a word."""

    def matches(self, name: Hashable) -> bool:
        return any(map(self._pattern.fullmatch, words(name)))


LABEL = WholeName(
    r"(true|actual|gold|class)?(labels?|class|target|outcome|y)(true|test)?"
    r"|(ground)?truth|actual|observed|obs|gt"
)


def is_label_name(name: Hashable) -> bool:
    """Return whether `name` is a usual one for the true labels."""
    return LABEL.matches(name)
