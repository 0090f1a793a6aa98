"""Readers of the numbers and grades that users type into boxes."""

import re
from collections.abc import Sequence
from decimal import Decimal

from rocwidgets.text.formatting import listing
from rocwidgets.text.limits import limit_text

_WITH_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def typed_number(typed: str) -> float:
    """Return what was typed into a box as a number. Commas may separate thousands."""
    digits = typed.strip().replace("−", "-")
    if _WITH_THOUSANDS.fullmatch(digits):
        digits = digits.replace(",", "")
    try:
        return float(digits)
    except ValueError:
        raise ValueError(
            f"{typed!r} is not a number. Type one such as 0.25, 1,000 or 1e-4."
        ) from None


def typed_share(typed: str, *, ends: bool = True) -> float:
    """Return a typed per cent as a share from 0 to 1. Without `ends`, 0 and 100 are refused.

    The per cent sign may be left out, unless the number could also be meant as a share.
    """
    number = typed.strip().removesuffix("%")
    per_cent = typed_number(number)
    if ends and not 0 <= per_cent <= 100:
        raise ValueError(f"Type a per cent from 0 to 100, not {typed!r}.")
    if not ends and not 0 < per_cent < 100:
        raise ValueError(f"Type a per cent between 0 and 100, not {typed!r}.")
    # Moving the decimal point keeps 0.7% at 0.007, which dividing the float by 100 would not.
    share = float(Decimal(repr(per_cent)) / 100)
    could_be_share = 0 < per_cent < 1 or (ends and per_cent == 1)
    if could_be_share and "%" not in typed:
        raise ValueError(
            f"{number} could mean {limit_text(per_cent)} or {limit_text(share)}. "
            "Type the one you mean, with its % sign."
        )
    return share


def typed_prior(typed: str) -> float | None:
    """Return the prior that was typed in per cent, or None for an empty box."""
    return typed_share(typed, ends=False) if typed.strip() else None


def typed_grade(typed: str, grades: Sequence[str]) -> int:
    """Return the position of the grade that was typed. Capitals count only if they have to."""
    name = typed.strip()
    matches = [grade for grade in grades if grade.strip() == name]
    matches = matches or [grade for grade in grades if grade.casefold() == name.casefold()]
    if len(matches) != 1:
        raise ValueError(f"{typed!r} is not a grade. Type one of {listing(grades)}.")
    return grades.index(matches[0])
