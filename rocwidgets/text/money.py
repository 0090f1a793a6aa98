"""How amounts of money are written. They have no currency, as the data names none."""

import math

# From here on, cents are noise.
_WHOLE_FROM = 1_000
_UNITS = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


def money_text(amount: float) -> str:
    """Return an amount with separators, a true minus sign, and decimals only where they matter.

    >>> [money_text(amount) for amount in (1234567.8, 12.5, 40.0, 0.00123)]
    ['1,234,568', '12.50', '40', '0.00123']
    """
    if math.isnan(amount):
        return "–"
    size = abs(amount)
    if 0 < size < 0.1 or size >= 1e15:
        text = f"{amount:.3g}"
    elif size >= _WHOLE_FROM:
        text = f"{amount:,.0f}"
    else:
        text = f"{amount:z,.2f}".removesuffix(".00")
    return text.replace("-", "−")


def profit_text(profit: float, rows: int | None) -> str:
    """Return a profit, with the number of `rows` to which weights have scaled it, if they have."""
    return money_text(profit) if rows is None else f"{money_text(profit)} per {rows:,} rows"


def short_money_text(amount: float) -> str:
    """Return a round amount in few characters, for the tick of an axis.

    >>> [short_money_text(amount) for amount in (500, 20_000, 1_500_000)]
    ['500', '20k', '1.5M']
    """
    size, letter = next((unit for unit in _UNITS if abs(amount) >= unit[0]), (1, ""))
    return f"{amount / size:zg}{letter}".replace("-", "−")
