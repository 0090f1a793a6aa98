"""Readers of the numbers that users type into boxes."""

import re
from decimal import Decimal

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
    """Return a typed per cent as a share from 0 to 1. Without `ends`, 0 and 100 are refused."""
    per_cent = typed_number(typed.strip().removesuffix("%"))
    if ends and not 0 <= per_cent <= 100:
        raise ValueError(f"Type a per cent from 0 to 100, not {typed!r}.")
    if not ends and not 0 < per_cent < 100:
        raise ValueError(f"Type a per cent between 0 and 100, not {typed!r}.")
    # Moving the decimal point keeps 0.7% at 0.007, which dividing the float by 100 would not.
    return float(Decimal(repr(per_cent)) / 100)
