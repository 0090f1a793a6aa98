"""The tooltips of measures in tables that follow the mouse. `glossary.js` shows them."""

from collections.abc import Iterable

from rocwidgets.inference.measures import MEASURES
from rocwidgets.widgets.markup import tag, text


def glossary_html(keys: Iterable[str]) -> str:
    """Return a hidden list of the names of these measures, each with its tooltip."""
    entries = []
    for key in keys:
        measure = MEASURES[key]
        for name in filter(None, (measure.label, measure.abbreviation)):
            entries.append(f'<data value="{text(name)}" title="{text(measure.help)}"></data>')
    return tag("div", "".join(entries), "rw-glossary")
