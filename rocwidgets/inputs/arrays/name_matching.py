"""Match names and labels as people write them: in any letter case, with stray spaces."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from numbers import Real


def tidy(text: str) -> str:
    """Return `text` without stray spaces, and with each accented letter in one form."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def folded(text: object) -> str:
    """Return the form in which texts that differ only in case or spaces are equal."""
    return tidy(str(text)).casefold()


@lru_cache(maxsize=4096, typed=True)
def words(name: Hashable) -> tuple[str, ...]:
    """Return a name's words in lower case, the same for "patientID" and "Patient id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return tuple(re.findall(r"[^\W\d_]+|\d+", folded(spaced)))


def lookalikes(labels: Iterable[Hashable]) -> list[str]:
    """Return the first set of text labels that differ only in case or spaces, or none."""
    alike: dict[str, list[str]] = {}
    for label in labels:
        if isinstance(label, str):
            alike.setdefault(folded(label), []).append(label)
    return next((group for group in alike.values() if len(group) > 1), [])


class LabelNames:
    """Finds the label that a column's name spells: "1" for 1.0, or "yes" for "Yes"."""

    def __init__(self, labels: Sequence[Hashable]) -> None:
        self._exact: dict[Hashable, Hashable] = {str(label): label for label in labels}
        self._exact |= {label: label for label in labels}
        self._loose = {folded(label): label for label in labels}
        for label in labels:
            if isinstance(label, Real) and float(label).is_integer():
                whole = int(float(label))
                self._loose |= {f"{whole}": label, f"{whole}.0": label}

    def find(self, name: Hashable) -> Hashable:
        """Return the label that `name` spells, or None."""
        return self._exact.get(name, self._loose.get(folded(name)))
