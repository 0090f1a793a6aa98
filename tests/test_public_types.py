"""Whatever users get back has a precise type, which is exported and has a page."""

import ast
import inspect
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_origin

import jedi
import numpy as np
import pytest
from traitlets import TraitType

import rocwidgets as rw
from docs.public_api import public_members
from rocwidgets.analysis.transaction import Setting
from rocwidgets.support.caching import cached_property

ROOT = Path(__file__).parents[1]
EXPORTED = [getattr(rw, name) for name in rw.__all__]


@cache
def names_for_type_checkers(module_name):
    """Return a module's names, with those that it imports under TYPE_CHECKING."""
    module = sys.modules[module_name]
    names = dict(vars(module))
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            exec(ast.unparse(ast.Module(node.body, [])), names)
    return names


def annotation_of(owner, name):
    annotation = inspect.get_annotations(owner).get(name, Any)
    if isinstance(annotation, str):
        return eval(annotation, names_for_type_checkers(owner.__module__))
    return annotation


def type_of_member(owner, name):
    member = vars(owner).get(name)
    if name in inspect.get_annotations(owner):
        return annotation_of(owner, name)
    if isinstance(member, Setting):
        return member.value_type
    if isinstance(member, TraitType):
        return type(member)
    if isinstance(member, property):
        return annotation_of(member.fget, "return")
    if isinstance(member, cached_property):
        return annotation_of(member._compute, "return")
    if inspect.isroutine(member):
        return annotation_of(inspect.unwrap(member), "return")
    return type(member)


def faults(annotation):
    """Return the parts of an annotation that are `Any`, or are ours and not exported."""
    origin = get_origin(annotation)
    # JSON values can be anything, and so can the shape of an array.
    if annotation == dict[str, Any] or origin is np.ndarray:
        return []
    if origin is not None:
        return [fault for part in get_args(annotation) for fault in faults(part)]
    if annotation is Any:
        return ["Any"]
    is_ours = inspect.isclass(annotation) and annotation.__module__.startswith("rocwidgets.")
    return [annotation.__name__] if is_ours and annotation not in EXPORTED else []


def test_the_walk_finds_faults():
    assert faults(dict[str, tuple[Any, Setting, rw.Curve]] | None) == ["Any", "Setting"]


@pytest.mark.parametrize("name", rw.__all__)
def test_what_comes_back_is_typed_and_exported(name):
    public = getattr(rw, name)
    if inspect.isclass(public):
        members = public_members(public).items()
        types = {member: type_of_member(owner, member) for member, owner in members}
    else:
        types = {name: annotation_of(public, "return")}
    assert {member: faults(each) for member, each in types.items() if faults(each)} == {}


def test_the_index_of_the_reference_lists_each_name_once():
    index = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^   (\w+)$", index, re.MULTILINE)) == sorted(rw.__all__)


def test_no_description_of_an_attribute_is_read_as_a_type():
    """Sphinx takes whatever stands before a colon in the first line for the type."""
    garbled = [
        f"{cls.__name__}.{name}"
        for cls in filter(inspect.isclass, EXPORTED)
        for name, owner in public_members(cls).items()
        if isinstance(vars(owner).get(name), property)
        and ":" in re.sub("`.*?`", "", inspect.getdoc(vars(owner)[name]).splitlines()[0])
    ]
    assert garbled == []


@pytest.mark.parametrize(
    ("typed", "completion"),
    [
        ("rw.explore(y, score, fn_", "fn_cost="),
        ("rw.explore(frame, lab", "label="),
        ("rw.Results(y, scores).compare('a', 'b').p_v", "p_value"),
        ("rw.Results(y, score).by(site)['a'].curve().au", "auc"),
        ("rw.Results(y, score).recalibration().prob", "probabilities"),
    ],
)
def test_an_editor_completes(typed, completion, tmp_path, monkeypatch):
    # Tests that run side by side would read each other's half-written cache.
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path))
    project = jedi.Project(ROOT)
    script = jedi.Script(f"import rocwidgets as rw\n{typed}", project=project)
    assert completion in [each.name for each in script.complete()]
