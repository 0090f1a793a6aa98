"""The playground's sliders."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import ipywidgets as w

from rocwidgets.plots.ticks import percent_label
from rocwidgets.teaching.state import BIASES, SEPARATIONS, SHARPNESSES, SPREADS, Simulation
from rocwidgets.widgets.panel import show, toggle_class
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.typed_values import typed_number, typed_share

_THOUSANDS = re.compile(r"(?<=\d)[, ](?=\d{3}\b)")
_SIZES = [round(step * 10**power) for power in (1, 2, 3) for step in (1, 1.5, 2, 3, 4, 5, 7)]


def _tenths(low: float, high: float) -> list[float]:
    return [tenth / 10 for tenth in range(round(10 * low), round(10 * high) + 1)]


def _typed_count(typed: str) -> float:
    number = typed_number(_THOUSANDS.sub("", typed.strip()))
    return int(number) if number.is_integer() else number


class SampleControls(Part):
    """The sliders that shape the sample and distort it, and the buttons that redraw and flip it."""

    css_class = "rw-sample"
    analysis: Simulation

    def build(self) -> Sequence[w.Widget]:
        self.sliders: dict[str, w.SelectionSlider] = {}
        self.boxes: dict[str, w.Text] = {}
        self.again = self.button(
            self.analysis.draw_again,
            description="Draw again",
            tooltip="Draw a new sample from the same distributions, with the next seed",
        )
        self.flip = self.button(
            self._flip,
            description="Flip decisions",
            tooltip="Flag low scores instead of high ones",
        )
        seed_box = self.make(
            w.Text,
            "rw-seed",
            description="Seed",
            tooltip=self.help_of("seed"),
            continuous_update=False,
        )
        self.boxes["seed"] = self.bind(
            seed_box, "seed", lambda: str(self.analysis.seed), _typed_count
        )
        shares = [share / 100 for share in range(1, 100)]
        self._distortions = (
            self._row("bias", "Bias", _tenths(*BIASES)),
            self._row("sharpness", "Sharpness", _tenths(*SHARPNESSES)),
        )
        return (
            *self._distortions,
            self._row("separation", "Separation", _tenths(*SEPARATIONS)),
            self._row("spread", "Spread", _tenths(*SPREADS)),
            self._row(
                "prevalence", "Prevalence", shares, percent_label, partial(typed_share, ends=False)
            ),
            self._row("size", "Sample size", [*_SIZES, 10_000], str, _typed_count),
            self.row(seed_box, self.again, self.flip),
        )

    def _flip(self) -> None:
        self.analysis.flipped = not self.analysis.flipped

    def _row(
        self,
        trait: str,
        label: str,
        stops: Sequence[float],
        write: Callable[[float], str] = "{:g}".format,
        read: Callable[[str], float] = typed_number,
    ) -> w.HBox:
        """Return a slider and a box for a trait, whose text `write` makes and `read` parses."""

        def current() -> float:
            return getattr(self.analysis, trait)

        self.sliders[trait] = self.slider_with_stops(
            trait, stops, current, description=label, tooltip=self.help_of(trait)
        )
        self.boxes[trait] = self.bind(self.entry(label), trait, lambda: write(current()), read)
        return self.row(self.sliders[trait], self.boxes[trait])

    def refresh(self) -> None:
        toggle_class(self.flip, "mod-active", self.analysis.flipped)
        for row in self._distortions:
            show(row, self.analysis.probabilities)
