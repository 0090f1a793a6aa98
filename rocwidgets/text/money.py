"""How amounts of money are written. They have no currency, as the data names none."""

import math

# From here on, cents are noise.
_WHOLE_FROM = 1_000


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
