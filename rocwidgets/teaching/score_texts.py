"""Texts of a few scores, which tell them apart and can be typed again."""

from functools import lru_cache
from itertools import pairwise

_FEWEST_DIGITS = 4
_ALL_DIGITS = 17
_CHARACTERS_IN_FULL = 8


def _written(score: float, digits: int) -> str:
    if len(repr(score)) > _CHARACTERS_IN_FULL:
        whole_digits = len(f"{abs(score):.0f}")
        score = float(f"{score:.{max(digits, whole_digits + 1)}g}")
    return repr(score).removesuffix(".0")


@lru_cache(maxsize=4)
def score_texts(scores: tuple[float, ...]) -> dict[float, str]:
    """Return each score's text. Long scores are rounded, but never so far that two are equal.

    >>> score_texts((2 / 3, 1234.5))
    {0.6666666666666666: '0.6667', 1234.5: '1234.5'}
    """
    for digits in range(_FEWEST_DIGITS, _ALL_DIGITS + 1):
        texts = {score: _written(score, digits) for score in sorted(set(scores))}
        if all(float(low) < float(high) for low, high in pairwise(texts.values())):
            break
    return texts
