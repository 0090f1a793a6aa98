"""How the values of measures are written, where they are not percentages or counts."""

import math

from rocwidgets.text.formatting import area_text

UNDEFINED = "–"
# From here on, three significant digits would be written with an exponent or a bare point.
_WHOLE_NUMBERS_FROM = 99.95


def three_decimals(value: float) -> str:
    """Return a value such as "0.750"."""
    return UNDEFINED if math.isnan(value) else f"{value:.3f}"


def two_decimals(value: float) -> str:
    """Return a value in two decimals, with a true minus sign if it is negative."""
    return UNDEFINED if math.isnan(value) else f"{value:z.2f}".replace("-", "−")


def three_digits(value: float) -> str:
    """Return a value in at most three significant digits."""
    return f"{value:.3g}"


def ratio_text(value: float) -> str:
    """Return a value from 0 to infinity, in three significant digits or as a whole number."""
    if not math.isfinite(value):
        return "∞" if value > 0 else UNDEFINED
    if value >= _WHOLE_NUMBERS_FROM or value == 0:
        return f"{value:,.0f}"
    return f"{value:#.3g}"


def fraction_text(value: float) -> str:
    """Return a value that is usually from 0 to 1, with more digits near either end."""
    return area_text(value) if 0.1 <= value <= 1 else f"{value:#.3g}"
