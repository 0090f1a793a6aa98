"""The playground, which shows two score distributions and all that follows from them."""

from collections.abc import Sequence
from functools import partial

import ipywidgets as w

from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.glyphs import css_color
from rocwidgets.plots.ticks import percent_label
from rocwidgets.teaching.cost_boxes import CostBoxes
from rocwidgets.teaching.parts import Lesson, LessonFigure
from rocwidgets.teaching.playground_plots import (
    LINES,
    OUTCOMES,
    auc_summary,
    curve_plot,
    curve_summaries,
    distributions_plot,
)
from rocwidgets.teaching.probability_plots import (
    predictions_plot,
    probability_summaries,
    small_benefit_plot,
    small_calibration_plot,
)
from rocwidgets.teaching.sample_controls import SampleControls
from rocwidgets.teaching.state import PRESETS, Simulation
from rocwidgets.widgets.confusion import ConfusionMatrix
from rocwidgets.widgets.markup import tag, text
from rocwidgets.widgets.panel import show, toggle_class
from rocwidgets.widgets.shown import ShownAnalysis
from rocwidgets.widgets.threshold import ThresholdControl

_HINTS = {
    "random": "The classes score alike, so every threshold flags the same share of both.",
    "weak": "The classes overlap widely: more sensitivity costs nearly as much specificity.",
    "good": "Drag the threshold, and watch the dot move. Normal scores make a straight DET line.",
    "perfect": "The classes lie far apart: any threshold in the gap makes no errors.",
    "inverted": "Positives score lower, which is worse than guessing. Flip the decisions.",
    "rare positives": "ROC and DET are those of Good, but precision falls: "
    "the same false positive rate is now many more examples.",
    "unequal spreads": "The ROC curve is lopsided. The DET line tilts, but stays straight.",
    None: "The sliders move the same draws; only Draw again makes new ones.",
}
_PRESET_TOOLTIPS = {
    "random": "Start afresh with classes that score alike",
    "weak": "Start afresh with classes that overlap widely",
    "good": "Start afresh with classes that overlap a little",
    "perfect": "Start afresh with classes that lie far apart",
    "inverted": "Start afresh with positives that score lower than negatives",
    "rare positives": "Start afresh with the classes of Good, at a prevalence of 5%",
    "unequal spreads": "Start afresh with positives that spread twice as widely as negatives",
}
_FLIPPED = (
    "Low scores are flagged now. Each threshold decides the other way, "
    "and the AUC is 1 minus what it was."
)
_DISTORTED = "Move Bias and Sharpness. Calibration and net benefit suffer, and the ROC curve stays."
_OFF_ALREADY = " With these classes the probabilities are off from the start."
# Each set has two figures that stand beside ROC, and then the one above them.
_SCORE_FIGURES = ("det", "pr", "scores")
_PROBABILITY_FIGURES = ("calibration", "benefit", "predictions")


def _hint(simulation: Simulation) -> str:
    """Return the sentences that say what to try or to notice."""
    if not simulation.probabilities:
        return _FLIPPED if simulation.flipped else _HINTS[simulation.preset]
    logistic_is_true = simulation.spread == 1 and simulation.model.auc >= 0.5
    return _DISTORTED if logistic_is_true else _DISTORTED + _OFF_ALREADY


class _Distributions(LessonFigure):
    """The figure of the distributions, whose two marks have a colour for each of their rows."""

    def build(self) -> Sequence[w.Widget]:
        children = super().build()
        outcomes = self.marks["outcomes"]
        outcomes.fill_colors = [css_color(color) for color, _ in OUTCOMES.values()]
        outcomes.fill_opacities = [opacity for _, opacity in OUTCOMES.values()]
        self.marks["lines"].colors = [css_color(color) for color in LINES.values()]
        return children


class _PlaygroundDashboard(Lesson):
    """The playground's layout."""

    css_class = "rw-playground"
    analysis: Simulation

    def build(self) -> Sequence[w.Widget]:
        self.presets = {
            name: self.button(
                partial(self._choose_preset, name),
                description=name.capitalize(),
                tooltip=_PRESET_TOOLTIPS[name],
            )
            for name in PRESETS
        }
        self.opener = self.button(
            self._toggle_probabilities,
            "rw-opener",
            description="Probabilities",
            tooltip="Turn the scores into probabilities, and distort them",
        )
        self._hint = self.make(w.HTML, "rw-hint")
        # Figures first: their messages leave first, as they take the longest to draw.
        roc = self.part(LessonFigure, plot_of=partial(curve_plot, view="roc"))
        self.parts = {"roc": roc}
        *curves, distributions = self._make_figures()
        sample = self.part(SampleControls)
        threshold = self.part(ThresholdControl)
        costs = self.part(CostBoxes)
        matrix = self.part(ConfusionMatrix, held_out=False)
        self.parts.update(sample=sample, threshold=threshold, costs=costs, matrix=matrix)
        self._summaries = self.make(w.HTML, "rw-sums")
        self._distributions = self.row(distributions, css_class="rw-distributions")
        self._curves = self.row(roc, *curves, css_class="rw-curves")
        controls = self.make(w.VBox, "rw-lesson-controls", children=(sample, threshold, costs))
        left = self.make(w.VBox, "rw-lesson-column", children=(controls, matrix))
        right = self.make(
            w.VBox,
            "rw-lesson-column",
            children=(self._distributions, self._curves, self._summaries),
        )
        top = self.row(*self.presets.values(), self.opener, css_class="rw-presets")
        return top, self._hint, left, right

    def _choose_preset(self, name: str) -> None:
        self.analysis.preset = name

    def _toggle_probabilities(self) -> None:
        self.analysis.probabilities = not self.analysis.probabilities

    @property
    def _wanted_figures(self) -> tuple[str, ...]:
        return _PROBABILITY_FIGURES if self.analysis.probabilities else _SCORE_FIGURES

    def _make_figures(self) -> list[LessonFigure]:
        """Return the wanted set of figures, newly made and entered in `parts`."""
        if self.analysis.probabilities:
            figures = [
                self.part(LessonFigure, plot_of=small_calibration_plot),
                self.part(LessonFigure, plot_of=small_benefit_plot),
                self.part(LessonFigure, plot_of=predictions_plot),
            ]
        else:
            roc = self.parts["roc"]
            figures = [
                self.part(LessonFigure, plot_of=partial(curve_plot, view="det"), beside=roc),
                self.part(LessonFigure, plot_of=partial(curve_plot, view="pr"), beside=roc),
                self.part(_Distributions, plot_of=distributions_plot),
            ]
        self.parts.update(zip(self._wanted_figures, figures, strict=True))
        return figures

    def _show_wanted_figures(self) -> None:
        """Show one set of figures, making it if need be, and pause the other."""
        wanted = self._wanted_figures
        if wanted[0] not in self.parts:
            *curves, distributions = self._make_figures()
            self._curves.children += tuple(curves)
            self._distributions.children += (distributions,)
        for name in self.parts.keys() & {*_SCORE_FIGURES, *_PROBABILITY_FIGURES}:
            show(self.parts[name], name in wanted)
            self.parts[name].pause(name not in wanted)

    def refresh(self) -> None:
        simulation = self.analysis
        self._show_wanted_figures()
        toggle_class(self.opener, "mod-active", simulation.probabilities)
        for name, button in self.presets.items():
            toggle_class(button, "mod-active", name == simulation.preset)
        summarise = probability_summaries if simulation.probabilities else curve_summaries
        summaries = auc_summary(simulation) | summarise(self.scene)
        self._summaries.value = "".join(
            tag("span", text(summary), title=MEASURES[measure].help)
            for measure, summary in summaries.items()
        )
        self._hint.value = text(_hint(simulation))


class Playground(Simulation, ShownAnalysis):
    """Two normal score distributions to shape and cut, with ROC, DET, precision and the counts.

    The threshold starts at 0 and stays while the sample changes. With `threshold=None`, or a rule,
    costs or a prior among the keywords, it follows the rule. A preset starts afresh, with the
    sample size and the seed that the playground opened with.

    `probabilities` turns the scores into probabilities, cut at 0.5, and shows their calibration
    and net benefit. `bias` and `sharpness` distort them, and leave the ROC curve as it is.

    Parameters
    ----------
    **traits
        First values of `preset`, `separation`, `spread`, `prevalence`, `size`, `seed`, `flipped`,
        `probabilities`, `bias`, `sharpness` and any trait of `Analysis`.

    Examples
    --------
    >>> playground = rw.Playground(seed=1, preset="inverted")
    >>> round(playground.model.auc, 3)
    0.079
    >>> playground.flipped = True
    >>> round(playground.model.auc, 3)
    0.921
    >>> explorer = rw.explore(playground.results)
    >>> playground.close()
    """

    _dashboard_class = _PlaygroundDashboard

    def __repr__(self) -> str:
        return (
            f"Playground: separation {self.separation:g}, spread {self.spread:g}, prevalence "
            f"{percent_label(self.prevalence)}, size {self.size:,}, seed {self.seed}\n"
            f"AUC {self.curve().auc:.3f}, in theory {self.model.auc:.3f}\n"
            f"{self.problem or repr(self.operating_point)}"
        )
