"""The base class of the parts, which are panels that follow an `Analysis`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import ipywidgets as w
import numpy as np
from numpy.typing import ArrayLike

from rocwidgets.analysis import Analysis, Scene, edit_count, lock_of, scene_of
from rocwidgets.analysis.jobs import Answers, Job, request_answers
from rocwidgets.analysis.transaction import RefusedValue
from rocwidgets.widgets.panel import Panel, WidgetT, toggle_class

PartT = TypeVar("PartT", bound="Part")


class Part(Panel):
    """A figure, control or read-out that follows an `Analysis`.

    A subclass makes its widgets in `build`, and brings them up to date in `refresh`. It reads
    from `scene`, and sets the traits of `analysis`.

    Parameters
    ----------
    analysis : Analysis
        The state to show and to change. An explorer is one too.
    **traits
        Traits of an ipywidgets box, such as `layout`.

    Examples
    --------
    >>> explorer = rw.explore([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> isinstance(explorer.parts["roc"], rw.Part)
    True
    >>> explorer.close()
    """

    css_class = "rw-part"

    def __init__(self, analysis: Analysis, **traits: Any) -> None:
        if not isinstance(analysis, Analysis):
            raise TypeError(
                f"{type(self).__name__} needs an Analysis, not {type(analysis).__name__}. "
                "Make one with rw.Analysis(results), or pass an explorer."
            )
        super().__init__(self.css_class, **traits)
        self.analysis = analysis
        self._control_updates: list[Callable[[], None]] = []
        self._refreshing = False
        self._paused = False
        self._edits_seen = edit_count(analysis)
        with lock_of(analysis):
            self.fill(*self.build())
            self._catch_up()
            analysis.observe(self._catch_up, "revision")

    def build(self) -> Sequence[w.Widget]:
        """Make the widgets, and return those at the top level."""
        return ()

    def refresh(self) -> None:
        """Update the widgets that are not bound to a trait. An unchanged value sends nothing."""

    @property
    def scene(self) -> Scene:
        """The frozen view of the analysis as it is now."""
        return scene_of(self.analysis)

    def request(self, *jobs: Job[Any]) -> Answers:
        """Start these jobs and return their answers so far. The part refreshes as more arrive."""
        return request_answers(self.analysis, jobs, wait=False)

    def part(self, kind: type[PartT], **options: Any) -> PartT:
        """Return another part on the same analysis, which is closed with this one."""
        return self.owner.adopt(kind(self.analysis, styled=False, **options))

    def pause(self, paused: bool) -> None:
        """Stop a hidden part from computing, or with False let it catch up again."""
        if paused != self._paused:
            self._paused = paused
            toggle_class(self, "rw-paused", paused)
            self._catch_up()

    def _catch_up(self, _change: object = None) -> None:
        with lock_of(self.analysis):
            is_closed = self.comm is None
            if self._paused or self._refreshing or is_closed:
                return
            self._refreshing = True
            try:
                self._drop_outdated_error()
                with self.guarded():
                    self.refresh()
                    for update_control in self._control_updates:
                        update_control()
            finally:
                self._refreshing = False

    def _drop_outdated_error(self) -> None:
        """Clear the error once a setting has changed. News from background work leaves it."""
        edits = edit_count(self.analysis)
        if edits != self._edits_seen:
            self._edits_seen = edits
            self.report(None)

    def act(self, action: Callable[[], None]) -> None:
        """Run an action of the user's, and put the controls back if it changes nothing."""
        with lock_of(self.analysis):
            if self._refreshing:
                return  # The part itself has set the control.
            edits_before = edit_count(self.analysis)
            super().act(action)
            if edit_count(self.analysis) == edits_before:
                self._catch_up()

    def on_change(self, control: w.ValueWidget, action: Callable[[Any], None]) -> None:
        """Call `action` with each value that the user gives `control`."""
        control.observe(lambda change: self.act(lambda: action(change.new)), "value")

    def bind(
        self,
        control: WidgetT,
        trait: str,
        control_value: Callable[[], object] | None = None,
        trait_value: Callable[[Any], object] = lambda value: value,
    ) -> WidgetT:
        """Keep a control and a trait in step, and return the control.

        Parameters
        ----------
        control : widget
            Any widget with a `value`.
        trait : str
            The name of a trait of the analysis.
        control_value : callable, optional
            Returns what the control should show now. By default that is the trait's value.
        trait_value : callable, optional
            Turns the control's value into the trait's. By default they are the same.
        """

        def update_control() -> None:
            value = control_value() if control_value else getattr(self.analysis, trait)
            # Validating a value that is already there would cost more than this comparison.
            if control.value != value:
                control.value = value

        def update_trait(value: object) -> None:
            try:
                setattr(self.analysis, trait, trait_value(value))
            except RefusedValue as refusal:
                raise ValueError(_naming_control(str(refusal), trait, control)) from None

        self._control_updates.append(update_control)
        self.on_change(control, update_trait)
        return control

    def bind_optional(self, menu: WidgetT, trait: str, stand_in: object = "") -> WidgetT:
        """Bind a menu to a trait that may be None, for which the menu has the value `stand_in`."""

        # To a menu, None would mean that nothing is chosen.
        def control_value() -> object:
            value = getattr(self.analysis, trait)
            return stand_in if value is None else value

        return self.bind(
            menu, trait, control_value, lambda value: None if value == stand_in else value
        )

    def slider_with_stops(
        self,
        trait: str,
        stops: Sequence[float],
        current: Callable[[], float],
        scale: Callable[[ArrayLike], Any] = np.asarray,
        **traits: Any,
    ) -> w.SelectionSlider:
        """Return a slider for a trait, which stands at the stop nearest to `current()` on `scale`.

        A slider without stops would not do: the browser rounds its value, and sends that back as
        if the user had chosen it.
        """
        positions = scale(stops)

        def nearest_stop() -> float:
            return stops[np.abs(positions - scale(current())).argmin()]

        slider = self.make(w.SelectionSlider, options=stops, readout=False, **traits)
        return self.bind(slider, trait, nearest_stop)

    def help_of(self, trait: str) -> str:
        """Return the help text of a trait of the analysis."""
        return str(self.analysis.traits()[trait].help)

    def checkbox(
        self, trait: str, label: str, control_value: Callable[[], bool] | None = None
    ) -> w.Checkbox:
        """Return a checkbox for a trait, with the trait's help as its tooltip."""
        tooltip = self.help_of(trait)
        box = self.make(w.Checkbox, "rw-check", description=label, indent=False, tooltip=tooltip)
        return self.bind(box, trait, control_value)

    def entry(self, label: str) -> w.Text:
        """Return a box to type a number in. Its label is for screen readers."""
        return self.make(
            w.Text, "rw-entry", description=label, tooltip=label, continuous_update=False
        )

    def close(self) -> None:
        """Stop following the analysis, and free every widget."""
        if hasattr(self, "analysis") and self.comm is not None:
            with suppress(ValueError, KeyError):  # A closed analysis has dropped its observers.
                self.analysis.unobserve(self._catch_up, "revision")
        super().close()


def _naming_control(refusal: str, trait: str, control: w.ValueWidget) -> str:
    """Return the refusal with the control's label in place of the trait's name that opens it."""
    label = control.description.partition(":")[0]
    if label and refusal.startswith(f"{trait} "):
        return label + refusal.removeprefix(trait)
    return refusal
