"""Write a limit, and a rate so that a broken limit never looks met."""

import math

from rocwidgets.text.formatting import percent


def limit_text(share: float) -> str:
    """A share as someone would have typed it."""
    return f"{100 * share:.12g}%"


def percent_beside(rate: float, limit: float | None) -> str:
    """`percent`, with as many more digits as it takes to show on which side of `limit` it is."""
    text = percent(rate)
    if limit is not None and not math.isnan(rate) and not math.isclose(rate, limit, rel_tol=1e-12):
        typed, digits = float(limit_text(limit)[:-1]), 2
        while digits < 15 and (float(text[:-1]) - typed) * (rate - limit) <= 0:
            digits += 1
            text = percent(rate, digits)
    return text
