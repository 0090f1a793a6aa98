"""Numbers and lists as they are written in messages and on screen."""

import math
from collections.abc import Iterable, Sequence
from html import escape


def percent(rate: float, digits: int = 2) -> str:
    """A rate with at least so many `digits`, so that a rare event never reads as 0% or 100%."""
    if math.isnan(rate):
        return "–"
    if rate in (0, 1):
        return f"{rate:.0%}"
    nearest_end = 100 * min(abs(rate), abs(1 - rate))
    return f"{rate:.{max(1, digits - 1 - math.floor(math.log10(nearest_end)))}%}"


def count_text(count: float) -> str:
    """A count, with decimals only where weights or repeats made it fractional."""
    if count >= 1e15:
        return f"{count:.3g}"
    if math.isclose(count, round(count), rel_tol=1e-9):
        return f"{round(count):,}"
    return f"{count:,.1f}" if count >= 10 else f"{count:.3g}"


def plural(count: int, noun: str) -> str:
    """As in "1 row" and "2 rows"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def listing(items: Iterable[object], most: int = 12) -> str:
    """The first few items as Python writes them, so that 1 and '1' look different."""
    items = list(items)
    shown = ", ".join(repr(item) for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")


def area_text(area: float, spread: float = 0) -> str:
    """An AUC, with more than three digits where they would hide its `spread` or round it to 1."""
    finest = min(gap for gap in (0.01, 20 * (1 - area), 5 * spread) if gap > 0)
    return f"{area:.{min(7, 1 - math.floor(math.log10(finest)))}f}"


def shortened(name: object, most: int = 24) -> str:
    """A name that fits a key. Its end is kept, as that is where long names tend to differ."""
    text = str(name)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def html_table(rows: Iterable[Iterable[object]], header: Iterable[object] | None = None) -> str:
    """A table in which text stays text. An item that can write itself as HTML does so."""

    def line(tag: str, items: Iterable[object]) -> str:
        # End tags are optional here, and a table may be sent at every move of the mouse.
        return "<tr>" + "".join(f"<{tag}>{_as_html(item)}" for item in items)

    head = "" if header is None else line("th", header)
    return f"<table>{head}{''.join(line('td', row) for row in rows)}</table>"


def _as_html(item: object) -> str:
    return str(item.__html__()) if hasattr(item, "__html__") else escape(str(item))


def some(names: Sequence[str]) -> str:
    """The first few names."""
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
