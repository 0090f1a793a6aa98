"""The playground: two score distributions, and all that follows from them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import ipywidgets as w

from rocwidgets.plots.glyphs import css_color
from rocwidgets.plots.ticks import percent_label
from rocwidgets.teaching.parts import Lesson, LessonFigure
from rocwidgets.teaching.playground_plots import (
    LINES,
    OUTCOMES,
    curve_figures,
    curve_plot,
    distributions_plot,
)
from rocwidgets.teaching.probability_plots import (
    predictions_plot,
    probability_figures,
    small_benefit_plot,
    small_calibration_plot,
)
from rocwidgets.teaching.sample_controls import SampleControls
from rocwidgets.teaching.state import PRESETS, Simulation
from rocwidgets.widgets.confusion import ConfusionMatrix
from rocwidgets.widgets.markup import tag, text
from rocwidgets.widgets.part import Part, show, toggle_class
from rocwidgets.widgets.shown import ShownAnalysis
from rocwidgets.widgets.threshold import ThresholdControl

_HINTS = {
    "random": "The classes score alike, so every threshold flags the same share of both.",
    "weak": "The classes overlap widely: more hits cost nearly as many more false alarms.",
    "good": "Drag the threshold, and watch the dot move. Normal scores make a straight DET line.",
    "perfect": "The classes lie far apart: any threshold in the gap makes no errors.",
    "inverted": "Positives score lower, which is worse than guessing. Flip the decisions.",
    "rare positives": "ROC and DET are those of Good, but precision falls: "
    "the same FPR is now many more examples.",
    "unequal spreads": "The ROC curve is lopsided. The DET line tilts, but stays straight.",
    None: "The sliders move the same draws; only Draw again makes new ones.",
}
_FLIPPED = (
    "Low scores are flagged now. Each threshold decides the other way, "
    "and the AUC is 1 minus what it was."
)
_DISTORTED = "Move Bias and Sharpness. Calibration and net benefit suffer, and the ROC curve stays."
_OFF_ALREADY = " With these classes the probabilities are off from the start."
_OF_SCORES, _OF_PROBABILITIES = ("det", "pr", "scores"), ("calibration", "benefit", "predictions")


def _hint(simulation: Simulation) -> str:
    if simulation.probabilities:
        return _DISTORTED + _OFF_ALREADY * (simulation.spread != 1 or simulation.model.auc < 0.5)
    return _FLIPPED if simulation.flipped else _HINTS[simulation.preset]


class _Distributions(LessonFigure):
    """Gives each row of the two bundled layers its colour."""

    def build(self) -> Sequence[Any]:
        children, outcomes = super().build(), self.marks["outcomes"]
        outcomes.fill_colors = [css_color(color) for color, _ in OUTCOMES.values()]
        outcomes.fill_opacities = [opacity for _, opacity in OUTCOMES.values()]
        self.marks["lines"].colors = [css_color(color) for color in LINES.values()]
        return children


class _Dashboard(Lesson):
    css_class = "rw-playground"
    analysis: Simulation

    def build(self) -> Sequence[Any]:
        self.presets = {
            name: self.button(
                partial(setattr, self.analysis, "preset", name), description=name.capitalize()
            )
            for name in PRESETS
        }
        self.opener = self.button(
            lambda: setattr(self.analysis, "probabilities", not self.analysis.probabilities),
            "rw-opener",
            description="Probabilities",
            tooltip="Turn the scores into probabilities, and distort them",
        )
        self._hint = self.make(w.HTML, "rw-hint")
        # Figures first: their messages leave first, as they take the longest to draw.
        roc = self.part(LessonFigure, plot_of=partial(curve_plot, view="roc"))
        self.parts: dict[str, Part] = {"roc": roc}
        *curves, classes = self._make_figures()
        self.parts["sample"] = sample = self.part(SampleControls)
        self.parts["threshold"] = threshold = self.part(ThresholdControl)
        self.parts["matrix"] = matrix = self.part(ConfusionMatrix, held_out=False)
        self._figures = self.make(w.HTML, "rw-sums")
        self._population = self.row(sample, threshold, classes, css_class="rw-population")
        self._curves = self.row(roc, *curves, css_class="rw-curves")
        top = self.row(*self.presets.values(), self.opener, css_class="rw-presets")
        return top, self._hint, self._population, self._curves, self._figures, matrix

    @property
    def _wanted(self) -> tuple[str, ...]:
        return _OF_PROBABILITIES if self.analysis.probabilities else _OF_SCORES

    def _make_figures(self) -> list[Part]:
        """The two figures beside ROC, and the one of the classes above them."""
        figures: list[Part]
        if self.analysis.probabilities:
            plots = small_calibration_plot, small_benefit_plot, predictions_plot
            figures = [self.part(LessonFigure, plot_of=plot) for plot in plots]
        else:
            beside_roc = partial(self.part, LessonFigure, beside=self.parts["roc"])
            figures = [beside_roc(plot_of=partial(curve_plot, view=it)) for it in ("det", "pr")]
            figures.append(self.part(_Distributions, plot_of=distributions_plot))
        self.parts.update(zip(self._wanted, figures, strict=True))
        return figures

    def _bring_up_figures(self) -> None:
        """Each set is made when it is first wanted, and computes nothing while it is not."""
        if self._wanted[0] not in self.parts:
            *curves, classes = self._make_figures()
            self._curves.children += (*curves,)
            self._population.children += (classes,)
        for name in self.parts.keys() & {*_OF_SCORES, *_OF_PROBABILITIES}:
            show(self.parts[name], name in self._wanted)
            self.parts[name].pause(name not in self._wanted)

    def refresh(self) -> None:
        simulation = self.analysis
        self._bring_up_figures()
        toggle_class(self.opener, "mod-active", simulation.probabilities)
        for name, button in self.presets.items():
            toggle_class(button, "mod-active", name == simulation.preset)
        area, *others = curve_figures(simulation)
        if simulation.probabilities:
            others = [*probability_figures(simulation)]
        self._figures.value = "".join(tag("span", words) for words in (area, *others))
        self._hint.value = text(_hint(simulation))


class Playground(Simulation, ShownAnalysis):
    """Two normal score distributions to shape and cut, with ROC, DET, precision and the counts.

    Its traits are `separation`, `spread`, `prevalence`, `size`, `seed`, `flipped` and `preset`,
    and those of an `Analysis`. The threshold starts at 0 and stays while the sample changes;
    with `threshold=None`, or a rule, costs or a prior among the keywords, it follows the rule.
    `probabilities` turns the scores into probabilities, cut at 0.5, and shows their calibration
    and net benefit. `bias` and `sharpness` distort them, and leave the ROC curve as it is.

    >>> playground = rw.Playground(seed=1, preset="inverted")
    >>> round(playground.model.auc, 3)
    0.079
    >>> playground.flipped = True
    >>> round(playground.model.auc, 3)
    0.921
    >>> explorer = rw.explore(playground.results)
    >>> playground.close()
    """

    dashboard = _Dashboard

    def __repr__(self) -> str:
        return (
            f"Playground: separation {self.separation:g}, spread {self.spread:g}, prevalence "
            f"{percent_label(self.prevalence)}, size {self.size:,}, seed {self.seed}\n"
            f"AUC {self.curve().auc:.3f}, in theory {self.model.auc:.3f}\n"
            f"{self.problem or repr(self.operating_point)}"
        )
