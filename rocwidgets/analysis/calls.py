"""The shortest Python call that restores an analysis."""

from contextlib import suppress
from typing import Any

from rocwidgets.analysis.state import Analysis
from rocwidgets.core.rules.registry import RULES


def shortest_call(analysis: Analysis) -> str:
    """`rw.explore` on `results`, with only the settings that would not follow by themselves."""
    # The call is copied from the Save panel, which need not open again.
    settings = {name: value for name, value in analysis.settings.items() if name != "panel"}
    # An option that the rule does not read changes nothing, and a call that passed it is refused.
    idle = {"limit": None, "confidence": None, "beta": 1.0}
    settings |= {name: idle[name] for name in idle.keys() - RULES[analysis.rule].options}
    shared = {name: value for name, value in settings.items() if name in Analysis.class_traits()}

    def restores(given: dict[str, Any]) -> bool:
        with suppress(TypeError, ValueError):
            return Analysis(analysis.results, **given).settings == shared
        return False

    usual = Analysis(analysis.results).settings
    given = {name: value for name, value in shared.items() if value != usual[name]}
    if not restores(given):  # A default can be what another setting would change.
        given = shared
    for name in list(given):
        fewer = {other: value for other, value in given.items() if other != name}
        given = fewer if restores(fewer) else given
    own = {name: analysis.traits()[name].default_value for name in settings.keys() - shared.keys()}
    given |= {name: settings[name] for name in sorted(own) if settings[name] != own[name]}
    return f"rw.explore({', '.join(['results', *(f'{k}={v!r}' for k, v in given.items())])})"
