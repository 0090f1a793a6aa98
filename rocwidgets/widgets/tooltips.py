"""Tooltips of controls, such as the one with which a disabled control says why.

ipywidgets 8 shows no tooltip on a checkbox, a menu or a text box that has a label. So those also
carry theirs in a CSS class, from which `glossary.js` takes it.
"""

from urllib.parse import quote

import ipywidgets as w

_CLASS_PREFIX = "rw-tip:"
_KINDS_THAT_HIDE_TOOLTIPS = w.Checkbox, w.Dropdown, w.Text


def tooltip_classes(kind: type[w.Widget], tooltip: str | None) -> tuple[str, ...]:
    """Return the CSS class that carries a tooltip, if this kind of control needs one."""
    if tooltip and issubclass(kind, _KINDS_THAT_HIDE_TOOLTIPS):
        return (_CLASS_PREFIX + quote(tooltip),)
    return ()


def set_tooltip(control: w.DOMWidget, tooltip: str) -> None:
    """Give a control this tooltip."""
    # In ipywidgets 7 only buttons have `tooltip`.
    name = "tooltip" if control.has_trait("tooltip") else "description_tooltip"
    if getattr(control, name) == tooltip:
        return
    other_classes = [each for each in control._dom_classes if not each.startswith(_CLASS_PREFIX)]
    with control.hold_sync():
        setattr(control, name, tooltip)
        control._dom_classes = (*other_classes, *tooltip_classes(type(control), tooltip))


def set_enabled(control: w.DOMWidget, tooltip: str, *, unless: str | None) -> None:
    """Enable a control with `tooltip`, or disable it and show the reason `unless` instead."""
    control.disabled = unless is not None
    set_tooltip(control, unless or tooltip)
