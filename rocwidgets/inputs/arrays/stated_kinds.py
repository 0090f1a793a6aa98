"""Check the argument `kind`."""

from collections.abc import Mapping, Sequence
from typing import Any

from rocwidgets.sources.scores import KINDS, LLR
from rocwidgets.text.formatting import listing


def stated_kinds(kind: Any, classifiers: Sequence[str], logits: bool) -> dict[str, str | None]:
    """Return the kind of each classifier's scores, or None where it is not stated."""
    given = kind if isinstance(kind, Mapping) else dict.fromkeys(classifiers, kind)
    stated = {str(name): value for name, value in given.items()}
    if unknown := [name for name in stated if name not in classifiers]:
        raise ValueError(
            f"kind names {listing(unknown)}, but the classifiers are {listing(classifiers)}."
        )
    for value in stated.values():
        if value is not None and not (isinstance(value, str) and value in KINDS):
            raise ValueError(f"kind must be one of {listing(KINDS)}, not {value!r}.")
    if logits and LLR in stated.values():
        raise ValueError("logits=True makes probabilities, not kind='llr'. Pass only one of them.")
    return {name: stated.get(name) for name in classifiers}
