"""The tooltips of measures in tables that follow the mouse. `glossary.js` shows them."""

from collections.abc import Iterable

from rocwidgets.inference.measures import MEASURES
from rocwidgets.widgets.markup import tag, text


def glossary_html(keys: Iterable[str]) -> str:
    """Return a hidden list of the names of these measures, each with its tooltip."""
    measures = [MEASURES[key] for key in keys]
    entries = [
        f'<data value="{text(measure.label)}" title="{text(measure.help)}"></data>'
        for measure in measures
    ]
    return tag("div", "".join(entries), "rw-glossary")
