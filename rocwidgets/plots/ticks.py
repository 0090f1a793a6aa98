"""Round ticks that do not collide, even on the smallest figure."""

import math
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from scipy.special import ndtr, ndtri

# The side of the smallest plot area, and the room that its text takes, in pixels.
PLOT_PIXELS = 280
CHARACTER_PIXELS = 8
LINE_PIXELS = 16
# The least space between two labels on a horizontal axis, and on a vertical one.
_HORIZONTAL_GAP_PIXELS = 9
_VERTICAL_GAP_PIXELS = 6
# A tick this close to an end of the axis is on the axis, but for rounding.
_ROUNDING = 1e-9

# Each tick's position and label.
Ticks: TypeAlias = tuple[tuple[float, str], ...]

_DECADES = [10.0**-power for power in range(1, 10)]
# The rates that may get a tick on a normal-deviate axis, the roundest first.
_DEVIATE_RATES = [
    *(0.01, 0.1, 0.5, *_DECADES[2:]),
    *(1 - rate for rate in _DECADES),
    *(0.2, 0.05, 0.8, 0.95, 0.02, 0.005, 0.002, 0.3, 0.7, 0.4, 0.6),
    *(rate * times for rate in _DECADES[3:] for times in (5, 2)),
]
# An axis that is zoomed in on fewer of those rates gets evenly spaced ones instead.
_FEWEST_DEVIATE_RATES = 4


def round_numbers(low: float, high: float, most: int) -> list[float]:
    """Return evenly spaced multiples of 1, 2 or 5 times a power of ten, in at most `most` steps."""
    rough_step = (high - low) / most
    power = math.floor(math.log10(rough_step))
    digit = next(times for times in (1, 2, 5, 10) if times * 10.0**power >= rough_step)
    step = digit * 10.0**power
    first = math.ceil(low / step - _ROUNDING)
    last = math.floor(high / step + _ROUNDING)
    # Through text, so that three steps of 0.1 are exactly 0.3.
    return [float(f"{multiple * digit}e{power}") for multiple in range(first, last + 1)]


def percent_label(rate: float) -> str:
    """Return a round rate in per cent, without an exponent."""
    return np.format_float_positional(100 * rate, 12, fractional=False, trim="-") + "%"


def linear_ticks(
    low: float, high: float, *, as_percent: bool, horizontal: bool, most: int = 6
) -> Ticks:
    """Return evenly spaced ticks, fewer where their labels are long."""
    label = percent_label if as_percent else "{:.12g}".format
    for steps in (most, 4, 3, 2):
        wanted = [(value, label(value)) for value in round_numbers(low, high, steps)]
        ticks = spaced(wanted, high - low, horizontal)
        if len(ticks) == len(wanted):
            break
    return ticks


def deviate_ticks(low: float, high: float, *, horizontal: bool) -> Ticks:
    """Return ticks at round rates on a normal-deviate axis from `low` to `high`.

    A power of ten that has no room for its label keeps its grid line.
    """
    rates = [rate for rate in _DEVIATE_RATES if low - _ROUNDING <= ndtri(rate) <= high + _ROUNDING]
    if len(rates) < _FEWEST_DEVIATE_RATES:
        rates = [rate for rate in round_numbers(ndtr(low), ndtr(high), 6) if 0 < rate < 1]
    positions = {rate: round(float(ndtri(rate)), 12) for rate in rates}
    wanted = [(position, percent_label(rate)) for rate, position in positions.items()]
    labelled = dict(spaced(wanted, high - low, horizontal))
    grid_lines = {position: "" for rate, position in positions.items() if rate in _DECADES}
    return tuple(sorted((grid_lines | labelled).items()))


def spaced(ticks: Iterable[tuple[float, str]], span: float, horizontal: bool) -> Ticks:
    """Return the ticks whose labels keep clear of all earlier ones, from low to high."""

    def half_room(label: str) -> float:
        if horizontal:
            narrow_characters = label.count(".") + label.count("-")
            width = (len(label) - narrow_characters / 2) * CHARACTER_PIXELS
            pixels = width + _HORIZONTAL_GAP_PIXELS
        else:
            pixels = LINE_PIXELS + _VERTICAL_GAP_PIXELS
        return pixels / PLOT_PIXELS * span / 2

    kept: list[tuple[float, str]] = []
    for position, label in ticks:
        if all(abs(position - other) >= half_room(label) + half_room(text) for other, text in kept):
            kept.append((position, label))
    return tuple(sorted(kept))
