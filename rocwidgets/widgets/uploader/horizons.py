"""Horizons as they are typed, and the columns that are chosen as the risks by each."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from datetime import timedelta
from itertools import takewhile
from typing import Any

from rocwidgets.inputs.arrays.name_matching import words
from rocwidgets.sources.problems import Question, Remedy

# A comma may also be a decimal mark or group thousands, so it separates only before a space.
_SEPARATOR = re.compile(r"[,;]?\s+|;")
_RISK_BY = "risk by "


def typed_horizons(text: str) -> list[float]:
    """Return the horizons in a text such as "730, 1826"."""
    horizons: list[float] = []
    for word in filter(None, _SEPARATOR.split(text.strip().rstrip(",;"))):
        try:
            number = float(word)
        except ValueError:
            number = math.nan
        if not 0 < number < math.inf:
            raise Question(
                f"“{word}” is no horizon.",
                Remedy("horizon", "to name numbers above 0, as in “1826” or “0.5, 2, 5”"),
            )
        horizons.append(int(number) if number.is_integer() else number)
    return sorted(set(horizons))


def horizon_argument(horizons: Sequence[float], *, of_durations: bool) -> Any:
    """Return the argument `horizon`. Beside a column of durations, the numbers are days."""
    values = [timedelta(days=each) if of_durations else each for each in horizons]
    return values if len(values) > 1 else values[0]


def risk_by(horizon: float) -> str:
    """Return the entry in a score's menu which says that it is the risk by this horizon."""
    return f"{_RISK_BY}{horizon}"


def is_own_risk(entry: str) -> bool:
    """Return whether an entry of a score's menu names a horizon."""
    return entry.startswith(_RISK_BY)


def scores_argument(entries: Mapping[Hashable, str], horizons: Sequence[float]) -> Any:
    """Return the argument `scores` for the entries that were chosen in the columns' menus.

    The first column for each horizon belongs to the first model, the second to the next, and so on.
    """
    if not any(map(is_own_risk, entries.values())):
        return list(entries)
    models: list[dict[float, Hashable]] = []
    for horizon in horizons:
        columns = [column for column, entry in entries.items() if entry == risk_by(horizon)]
        for number, column in enumerate(columns):
            if number == len(models):
                models.append({})
            models[number][horizon] = column
    scores: dict[str, Any] = {
        str(column): column for column, entry in entries.items() if not is_own_risk(entry)
    }
    for risks in models:
        names = [str(column) for column in risks.values()]
        if lacking := [horizon for horizon in horizons if horizon not in risks]:
            raise Question(
                f"Beside {names[0]!r}, no column is the {risk_by(lacking[0])}.",
                Remedy("scores", "to pick one, or take one score for all horizons"),
            )
        shared_start = _shared_start(names)
        is_usable = shared_start and shared_start not in scores
        scores[shared_start if is_usable else " + ".join(names)] = risks
    return scores


def _shared_start(names: Sequence[str]) -> str:
    """Return the words with which all names start, such as "cox" for "cox_2y" and "cox_5y"."""
    places = zip(*map(words, names), strict=False)
    return " ".join(place[0] for place in takewhile(lambda place: len(set(place)) == 1, places))
