"""The shortest Python call that restores an analysis."""

from typing import Any

from rocwidgets.analysis.state import Analysis
from rocwidgets.core.rules.registry import RULES
from rocwidgets.results import Cohorts, Results

_RULE_OPTIONS = ("limit", "confidence", "beta")


def shortest_call(analysis: Analysis) -> str:
    """Return `rw.explore(results, ...)` with only the settings that do not follow by themselves."""
    traits = analysis.traits()
    settings = analysis.settings
    # The call is copied from the Save panel, which need not open again.
    settings.pop("panel", None)
    # These show only in the Cases panel.
    for name in ("cell", "case_order"):
        settings[name] = traits[name].default_value
    # An option that the rule does not read changes nothing, and a call that passed it is refused.
    for option in _RULE_OPTIONS:
        if option not in RULES[analysis.rule].options:
            settings[option] = traits[option].default_value

    analysis_traits = Analysis.class_traits()
    of_analysis = {name: value for name, value in settings.items() if name in analysis_traits}
    keywords = _fewest_keywords(analysis.results, of_analysis)
    # The traits that a subclass adds, such as the explorer's tab, follow from no others.
    for name, value in settings.items():
        if name not in analysis_traits and value != traits[name].default_value:
            keywords[name] = value

    arguments = ["results", *(f"{name}={value!r}" for name, value in keywords.items())]
    return f"rw.explore({', '.join(arguments)})"


def _fewest_keywords(results: Results | Cohorts, settings: dict[str, Any]) -> dict[str, Any]:
    """Return those of `settings` that an `Analysis` of `results` needs to have them all."""

    def restores(keywords: dict[str, Any]) -> bool:
        try:
            return Analysis(results, **keywords).settings == settings
        except (TypeError, ValueError):
            return False

    defaults = Analysis(results).settings
    keywords = {name: value for name, value in settings.items() if value != defaults[name]}
    if not restores(keywords):  # A default can be what another setting would change.
        keywords = dict(settings)
    for name in list(keywords):
        others = {other: value for other, value in keywords.items() if other != name}
        if restores(others):
            keywords = others
    return keywords
