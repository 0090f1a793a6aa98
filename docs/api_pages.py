"""A Sphinx extension that writes a page of the API reference for each public name."""

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from textwrap import indent
from typing import Any, get_overloads

from public_api import public_members
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.ext.napoleon import NumpyDocstring
from sphinx.util.inspect import stringify_signature
from sphinx.util.typing import stringify_annotation
from traitlets import HasTraits, Instance, TraitType

import rocwidgets as rw
from rocwidgets.analysis.transaction import Setting
from rocwidgets.support.caching import cached_property

# Users make these, and the widgets, by calling the class. Methods return all other classes.
_MADE_BY_USERS = (rw.Results, rw.Cohorts, rw.Costs, HasTraits)
# The first value of these traits depends on the results, so they have no default to show.
_SET_FROM_THE_DATA = ("results", "target", "selected", "active", "tune_on", "cohort")
# A class with more methods than this gets a table of them.
_MOST_METHODS_WITHOUT_TABLE = 4


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", write_pages)
    app.connect("autodoc-process-signature", class_signature)
    # It must run before napoleon, whose priority is 500.
    app.connect("autodoc-process-docstring", inherit_parameters, priority=400)


def write_pages(app: Sphinx) -> None:
    """Write the files that the tables of `api.md` link to."""
    folder = Path(app.srcdir, "reference")
    folder.mkdir(exist_ok=True)
    for outdated in folder.glob("*.rst"):
        outdated.unlink()
    for name in rw.__all__:
        blocks = [_heading(name, "="), ".. currentmodule:: rocwidgets"]
        public = getattr(rw, name)
        if not inspect.isclass(public):
            blocks.append(_function(public, app.config))
        elif issubclass(public, Exception):
            blocks.append(f".. autoexception:: {name}\n   :show-inheritance:")
        else:
            blocks += _class_blocks(public)
        (folder / f"rocwidgets.{name}.rst").write_text("\n\n".join(blocks), encoding="utf-8")


def class_signature(_app: Sphinx, kind: str, _name: str, cls: Any, *_: Any) -> Any:
    """Return the signature to show for a class, which is empty if users never call it."""
    if kind != "class":
        return None
    if not issubclass(cls, _MADE_BY_USERS):
        return "", None
    # Sphinx would take the (*args, **kwargs) of the `__new__` of traitlets.
    _self, *parameters = inspect.signature(cls.__init__).parameters.values()
    return _signature_text(parameters), None


def inherit_parameters(
    _app: Sphinx, kind: str, _name: str, cls: Any, _options: Any, lines: list[str]
) -> None:
    """Give a part that has no "Parameters" those of the class whose `__init__` it uses."""
    if kind != "class" or not issubclass(cls, rw.Part) or "Parameters" in lines:
        return
    base = next(base for base in cls.__mro__ if "__init__" in vars(base))
    section = re.search(r"^Parameters\n.*?(?=\n\n|\Z)", inspect.getdoc(base) or "", re.M | re.S)
    if section:
        lines += ["", *section[0].splitlines(), ""]


def _function(function: Callable[..., object], config: Config) -> str:
    if not get_overloads(function):
        return f".. autofunction:: {function.__name__}"
    # Sphinx would show the overloads. Those of `explore` spell out **options, with ... as default.
    parameters = inspect.signature(function).parameters.values()
    signature = _signature_text([each for each in parameters if each.default is not ...])
    text = str(NumpyDocstring(inspect.getdoc(function) or "", config))
    return _directive(f"py:function:: {function.__name__}{signature}", "", text)


def _signature_text(parameters: list[inspect.Parameter]) -> str:
    return stringify_signature(inspect.Signature(parameters), show_annotation=False)


def _class_blocks(cls: type) -> list[str]:
    traits = []
    attributes = []
    methods = []
    for name, owner in public_members(cls).items():
        path = f"{cls.__name__}.{name}"
        member = vars(owner).get(name)
        # Plain fields, and a few other members, are described in the docstring of their class.
        if _is_described_in_docstring(name, cls):
            continue
        if isinstance(member, TraitType):
            traits.append(_trait(path, member))
        elif isinstance(member, property):
            attributes.append(f".. autoproperty:: {path}")
        elif isinstance(member, cached_property):
            attributes.append(_cached_property(path, member))
        elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            methods.append(path)

    blocks = [f".. autoclass:: {cls.__name__}"]
    if len(methods) > _MOST_METHODS_WITHOUT_TABLE:
        rows = "\n".join(f"   ~{path}" for path in methods)
        blocks.append(f".. autosummary::\n   :signatures: none\n\n{rows}")
    sections = {
        "Traits": traits,
        "Attributes": attributes,
        "Methods": [f".. automethod:: {path}" for path in methods],
    }
    for title, entries in sections.items():
        if entries:
            blocks += [_heading(title, "-"), *entries]
    return blocks


def _is_described_in_docstring(field: str, cls: type) -> bool:
    """Return whether "Attributes" has an entry for `field`, alone or as in "low, high : float"."""
    _, _, attributes = (inspect.getdoc(cls) or "").partition("\nAttributes\n")
    entry = rf"^(\w+, )*{field}(, \w+)*( : .*)?$"
    return re.search(entry, attributes, re.MULTILINE) is not None


def _trait(path: str, trait: TraitType) -> str:
    default = trait.default()
    if isinstance(trait, Setting):
        value_type = trait.value_type
        read_only = trait.derived
    else:
        value_type = trait.klass | None if isinstance(trait, Instance) else type(default)
        read_only = trait.read_only
    options = f":type: {stringify_annotation(value_type, 'smart')}"
    if not read_only and trait.name not in _SET_FROM_THE_DATA:
        options += f"\n:value: {default!r}"
    return _directive(f"py:attribute:: {path}", options, trait.help)


def _cached_property(path: str, member: cached_property) -> str:
    """Return the entry of a property that Sphinx does not know to be one."""
    value_type = inspect.get_annotations(member._compute)["return"]
    options = f":type: {stringify_annotation(value_type, 'smart')}"
    return _directive(f"py:property:: {path}", options, inspect.getdoc(member) or "")


def _directive(first_line: str, options: str, text: str) -> str:
    return f".. {first_line}\n" + indent(f"{options}\n\n{text}", "   ")


def _heading(title: str, underline: str) -> str:
    return f"{title}\n{underline * len(title)}"
