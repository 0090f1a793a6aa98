"""The scripts that serve the whole page, where ipywidgets and bqplot have nothing of the kind."""

from importlib.resources import files

from rocwidgets.widgets.script_widget import ScriptWidget

_SCRIPTS = ("keyboard.js", "dead_zone.js", "glossary.js", "links.js")


def _as_block(name: str) -> str:
    """Return a script in braces, which keep its names from those of the others."""
    source = (files(__package__) / name).read_text("utf-8")
    return f"{{\n{source}}}\n"


class PageScripts(ScriptWidget):
    """A loader of those scripts. It has no view, so nothing shows if it cannot load."""

    _esm = "".join(map(_as_block, _SCRIPTS)) + "export default {};"
