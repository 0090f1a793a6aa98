"""The keywords that `rw.explore` spells out for editors are those that it takes."""

import inspect

import rocwidgets as rw
from rocwidgets.analysis.transaction import Setting


def keywords(function):
    parameters = inspect.signature(function).parameters.values()
    return {each.name for each in parameters if each.kind is inspect.Parameter.KEYWORD_ONLY}


def test_explore_lists_every_trait_and_every_option_for_the_data():
    traits = {
        name
        for name, trait in rw.Explorer.class_traits().items()
        if isinstance(trait, Setting) and not trait.derived
    }
    options = keywords(rw.Results) | keywords(rw.Cohorts.from_frame) | keywords(rw.read)
    assert keywords(rw.explore) == (traits - {"results"}) | options | {"layout"}
