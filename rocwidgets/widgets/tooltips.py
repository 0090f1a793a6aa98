"""Tooltips that change, such as the one with which a disabled control says why."""

import ipywidgets as w


def set_tooltip(control: w.DOMWidget, tooltip: str) -> None:
    """Give a control this tooltip."""
    # In ipywidgets 7 only buttons have `tooltip`.
    name = "tooltip" if control.has_trait("tooltip") else "description_tooltip"
    setattr(control, name, tooltip)


def set_enabled(control: w.DOMWidget, tooltip: str, *, unless: str | None) -> None:
    """Enable a control with `tooltip`, or disable it and show the reason `unless` instead."""
    control.disabled = unless is not None
    set_tooltip(control, unless or tooltip)
