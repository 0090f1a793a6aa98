"""What the API reference lists of each public class. The tests of public types read it too."""

import inspect

from traitlets import HasTraits

import rocwidgets as rw

# The rest of a part's methods are for the parts themselves.
_METHODS_OF_PARTS = ("pause", "close")


def public_members(cls: type) -> dict[str, type]:
    """Return the names that users of `cls` need, each with the class that defines it."""
    if issubclass(cls, rw.Part):
        return dict.fromkeys(_METHODS_OF_PARTS, rw.Part)
    members: dict[str, type] = {}
    for base in _documented_bases(cls):
        for name in [*inspect.get_annotations(base), *vars(base)]:
            overrides_traitlets = issubclass(cls, HasTraits) and hasattr(HasTraits, name)
            if not name.startswith("_") and not overrides_traitlets:
                members.setdefault(name, base)
    return members


def _documented_bases(cls: type) -> list[type]:
    """Return `cls` and those of its bases whose members have no page of their own."""
    if issubclass(cls, rw.Analysis) and cls is not rw.Analysis:
        inherited = rw.Analysis.__mro__
    elif cls is rw.Uploader:
        inherited = rw.Part.__mro__
    else:
        inherited = ()
    ours = [base for base in cls.__mro__ if base.__module__.startswith("rocwidgets.")]
    return [base for base in ours if base not in inherited]
