"""The tooltips of measures in tables that follow the mouse. `glossary.js` shows them."""

from collections.abc import Iterable, Mapping

from rocwidgets.inference.measures import MEASURES
from rocwidgets.widgets.markup import tag, text


def glossary_html(keys: Iterable[str], other_terms: Mapping[str, str] | None = None) -> str:
    """Return a hidden list of these measures' names and any `other_terms`, with their tooltips."""
    tooltips = {MEASURES[key].label: MEASURES[key].help for key in keys}
    tooltips.update(other_terms or {})
    entries = [
        f'<data value="{text(term)}" title="{text(tooltip)}"></data>'
        for term, tooltip in tooltips.items()
    ]
    return tag("div", "".join(entries), "rw-glossary")
