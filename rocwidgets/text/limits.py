"""Write a limit, and a rate so that a broken limit never looks met."""

import math

from rocwidgets.text.formatting import percent

_MOST_DIGITS = 15


def limit_text(share: float) -> str:
    """Return a share as the percentage that someone would have typed, such as "5%"."""
    return f"{100 * share:.12g}%"


def percent_beside(rate: float, limit: float | None) -> str:
    """Return `rate` as a percentage, with enough digits to show on which side of `limit` it is."""
    if limit is None or math.isnan(rate) or math.isclose(rate, limit, rel_tol=1e-12):
        return percent(rate)
    shown_limit = float(limit_text(limit).removesuffix("%"))
    for digits in range(2, _MOST_DIGITS + 1):
        text = percent(rate, digits)
        shown_gap = float(text.removesuffix("%")) - shown_limit
        if shown_gap * (rate - limit) > 0:
            break
    return text
