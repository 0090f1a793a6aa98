"""Numbers and lists as they are written in messages and on screen."""

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape

# What stands for a threshold beyond all scores.
FLAG_NOTHING = "flag nothing"
FLAG_EVERYTHING = "flag everything"


def percent(rate: float, digits: int = 2) -> str:
    """Return a rate as a percentage that has at least `digits` digits away from 0% and 100%."""
    if math.isnan(rate):
        return "–"
    if rate in (0, 1):
        return f"{rate:.0%}"
    nearest_end = 100 * min(abs(rate), abs(1 - rate))
    decimals = max(1, digits - 1 - math.floor(math.log10(nearest_end)))
    return f"{rate:.{decimals}%}"


def count_text(count: float) -> str:
    """Return a count as text, with decimals only where weights or repeats made it fractional."""
    if count >= 1e15:
        return f"{count:.3g}"
    if math.isclose(count, round(count), rel_tol=1e-9):
        return f"{round(count):,}"
    return f"{count:,.1f}" if count >= 10 else f"{count:.3g}"


def plural(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 row", "2 rows" and "2 classes"."""
    if count == 1:
        return f"{count:,} {noun}"
    return f"{count:,} {plural_of(noun)}"


def plural_of(noun: str) -> str:
    """Return a noun in the plural, as in "rows" and "classes"."""
    return f"{noun}es" if noun.endswith("s") else f"{noun}s"


def listing(items: Iterable[object], most: int = 12) -> str:
    """Return the first few items as Python writes them, so that 1 and '1' look different."""
    items = list(items)
    shown = ", ".join(repr(item) for item in items[:most])
    if len(items) > most:
        return f"{shown} and {len(items) - most:,} more"
    return shown


def area_text(area: float, spread: float = 0) -> str:
    """Return an AUC to 3 decimals, or more where those would hide `spread` or round it to 1."""
    finest = min(gap for gap in (0.01, 20 * (1 - area), 5 * spread) if gap > 0)
    decimals = min(7, 1 - math.floor(math.log10(finest)))
    return f"{area:.{decimals}f}"


def decimals_between(low: float, high: float) -> int:
    """Return how many decimals tell the limits of an interval apart, and at least three."""
    width = high - low
    if 0 < width < math.inf:
        return max(3, 1 - math.floor(math.log10(width)))
    return 3


def limits_text(estimate: float, low: float, high: float, level: float) -> tuple[str, str]:
    """Return an estimate and its interval as texts, with decimals that tell the limits apart."""
    decimals = decimals_between(low, high)
    interval = f"{100 * level:g}% interval {low:.{decimals}f} to {high:.{decimals}f}"
    return f"{estimate:.{decimals}f}", interval


def difference_text(
    difference: float, low: float, high: float, *, as_points: bool
) -> tuple[str, str]:
    """Return a difference and its "low to high", as they are or in percentage points."""
    has_limits = not math.isnan(low)
    decimals = decimals_between(low, high) if has_limits else decimals_between(0, difference)
    scale = 1
    if as_points:
        scale = 100
        decimals -= 2
    size, lower, upper = (f"{scale * value:.{decimals}f}" for value in (difference, low, high))
    return size, f"{lower} to {upper}"


def p_value_text(p_value: float) -> str:
    """Return a p-value as in "p = 0.012" or "p < 0.001"."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def shortened(name: object, most: int = 24) -> str:
    """Return a name of at most `most` characters. Its end is kept, where names tend to differ."""
    text = str(name)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def html_table(rows: Iterable[Iterable[object]], header: Iterable[object] | None = None) -> str:
    """Return an HTML table of escaped text. An item that has `__html__` writes its own HTML."""

    def line(tag: str, items: Iterable[object]) -> str:
        # End tags are optional here, and a table may be sent at every move of the mouse.
        return "<tr>" + "".join(f"<{tag}>{_as_html(item)}" for item in items)

    head = "" if header is None else line("th", header)
    return f"<table>{head}{''.join(line('td', row) for row in rows)}</table>"


def html_lines(text: str) -> str:
    """Return an HTML table with a row for each line of `text`."""
    return html_table([line] for line in text.splitlines())


def html_record(values: Mapping[str, str], heading: str | None = None) -> str:
    """Return an HTML table of one row under its column names, after any `heading`."""
    table = html_table([values.values()], values)
    return table if heading is None else f"<p>{escape(heading)}</p>{table}"


def _as_html(item: object) -> str:
    return str(item.__html__()) if hasattr(item, "__html__") else escape(str(item))


def joined(phrases: Sequence[str], most: int) -> str:
    """Join phrases as in "a, b and c", and only count those beyond the `most`.

    >>> joined(["a", "b"], 3), joined(["a", "b", "c", "d"], 2)
    ('a and b', 'a, b and 2 more')
    """
    if len(phrases) > most:
        phrases = [*phrases[:most], f"{len(phrases) - most:,} more"]
    if len(phrases) == 1:
        return phrases[0]
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}"


def some(names: Sequence[str]) -> str:
    """Return the first three names, and how many more there are."""
    shown = ", ".join(names[:3])
    if len(names) > 3:
        return f"{shown} and {len(names) - 3} more"
    return shown
