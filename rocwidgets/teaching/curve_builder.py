"""The curve builder, which grows a ROC curve one example at a time."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import ipywidgets as w
from numpy.typing import ArrayLike

from rocwidgets.core.curves.point import Costs
from rocwidgets.teaching.builder_plots import growth_plot, pairs_plot, step_words
from rocwidgets.teaching.cards import Examples
from rocwidgets.teaching.cost_boxes import CostBoxes
from rocwidgets.teaching.parts import Lesson, LessonFigure
from rocwidgets.teaching.sweep import Sweep
from rocwidgets.text.formatting import plural
from rocwidgets.widgets.confusion import ConfusionMatrix
from rocwidgets.widgets.markup import text
from rocwidgets.widgets.panel import show
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.shown import ShownAnalysis
from rocwidgets.widgets.tooltips import set_enabled

_SCORES = (0.95, 0.85, 0.8, 0.7, 0.6, 0.5, 0.5, 0.35, 0.25, 0.1)
_LABELS = tuple("positive" if sign == "+" else "negative" for sign in "++-+-+--+-")
_PLAY_MILLISECONDS = 900


class _Stepper(Part):
    """Controls that play, step or slide the threshold through the examples."""

    css_class = "rw-stepper"
    analysis: Sweep

    def build(self) -> Sequence[w.Widget]:
        play = self.make(
            w.Play, interval=_PLAY_MILLISECONDS, show_repeat=False, tooltip="Play all the steps"
        )
        self.play = self.bind(play, "step")
        slider = self.make(
            w.IntSlider,
            description="Step",
            readout=False,
            tooltip="How many distinct scores are flagged",
        )
        self.slider = self.bind(slider, "step")
        self.back = self.button(partial(self._move, -1), description="◂ Back")
        self.next = self.button(partial(self._move, 1), description="Next ▸")
        self.words = self.make(w.HTML, "rw-hint")
        return self.row(self.play, self.back, self.next, self.slider), self.words

    def _move(self, steps: int) -> None:
        # A quick second click arrives before the button is disabled.
        sweep = self.analysis
        sweep.step = min(max(sweep.step + steps, 0), sweep.last_step)

    def refresh(self) -> None:
        sweep = self.analysis
        self.play.max = sweep.last_step
        self.slider.max = sweep.last_step
        at_start = "Nothing is flagged yet" if sweep.step == 0 else None
        at_end = "Everything is flagged already" if sweep.step == sweep.last_step else None
        set_enabled(self.back, "Take back the last step", unless=at_start)
        set_enabled(self.next, "Flag the next score", unless=at_end)
        self.words.value = text(step_words(sweep))


class _BuilderDashboard(Lesson):
    """The curve builder's layout."""

    css_class = "rw-builder"

    def build(self) -> Sequence[w.Widget]:
        self.parts = {
            "examples": self.part(Examples),
            "stepper": self.part(_Stepper),
            "roc": self.part(LessonFigure, plot_of=growth_plot),
            "pairs": self.part(LessonFigure, plot_of=pairs_plot),
            "matrix": self.part(ConfusionMatrix, held_out=False),
            "costs": self.part(CostBoxes),
        }
        examples, stepper, *figures, matrix, costs = self.parts.values()
        outcome = self.make(w.VBox, "rw-lesson-column", children=(matrix, costs))
        return examples, stepper, self.row(*figures, css_class="rw-curves"), outcome

    def refresh(self) -> None:
        # Costs are no part of this lesson, unless they were set from Python.
        show(self.parts["costs"], self.scene.costs != Costs())


class CurveBuilder(Sweep, ShownAnalysis):
    """A widget that steps a threshold through up to 40 examples, and grows their ROC curve.

    Parameters
    ----------
    y_true : array-like, optional
        Each example's class. Without labels and scores it has ten examples of its own.
    y_score : array-like, optional
        Each example's score.
    **options
        `pos_label`, `classes`, `direction` and `dropna` as for `Results`, and first values of
        `step`, `scores`, `labels` and any trait of `Analysis`.

    Examples
    --------
    >>> builder = rw.CurveBuilder([1, 0, 1, 0], [0.9, 0.6, 0.6, 0.2])
    >>> builder.step = 2
    >>> builder.operating_point.tpr, builder.operating_point.fpr
    (1.0, 0.5)
    >>> builder.scores = [0.9, 0.5, 0.6, 0.2]
    >>> builder.curve().auc
    1.0
    >>> builder.close()
    """

    _dashboard_class = _BuilderDashboard

    def __init__(
        self, y_true: ArrayLike | None = None, y_score: ArrayLike | None = None, **options: Any
    ) -> None:
        if y_true is None and y_score is None:
            y_true = _LABELS
            y_score = _SCORES
            options = {"pos_label": "positive"} | options
        elif y_true is None or y_score is None:
            raise TypeError("Pass both the labels and the scores: CurveBuilder(y_true, y_score).")
        super().__init__(y_true, y_score, **options)

    def __repr__(self) -> str:
        area = f"AUC {self.curve().auc:.3f}, " if self.step == self.last_step else ""
        return (
            f"CurveBuilder: {plural(len(self.scores), 'example')}, {area}"
            f"step {self.step} of {self.last_step}\n{step_words(self)}"
        )
