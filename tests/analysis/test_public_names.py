"""What an analysis offers its users: typed traits, a few methods, and nothing else."""

from contextlib import closing
from types import UnionType
from typing import Never, get_args, get_origin

import ipywidgets
import pytest
import traitlets

import rocwidgets as rw
from rocwidgets.analysis.transaction import Setting
from tests.studies import sites, study

METHODS = {
    "cases",
    "close",
    "comparisons",
    "curve",
    "held_out",
    "redraw",
    "rows",
    "summary",
    "update",
}
PROPERTIES = {
    "best_points",
    "costs",
    "hull",
    "points",
    "prevalence",
    "prior_in_use",
    "rule_points",
    "runner",
    "settings",
    "winners",
    "zones",
}


def names_beyond(analysis, base):
    """Return the public names that are no traits, and that `base` does not have."""
    names = set(dir(analysis)) - set(dir(base)) - set(analysis.trait_names())
    return {name for name in names if not name.startswith("_")}


def test_an_analysis_offers_only_what_is_for_users():
    assert names_beyond(rw.Analysis(study()), traitlets.HasTraits()) == METHODS | PROPERTIES


def test_an_explorer_adds_little():
    with closing(rw.explore(study())) as explorer, closing(ipywidgets.VBox()) as box:
        added = names_beyond(explorer, box) - METHODS - PROPERTIES
    assert added <= {"parts", "dashboard", "results_code"}


def is_of_type(value, annotation):
    if isinstance(annotation, UnionType):
        return any(is_of_type(value, member) for member in get_args(annotation))
    return isinstance(value, get_origin(annotation) or annotation)


@pytest.mark.parametrize("results", [study(), sites()[0]], ids=["results", "cohorts"])
def test_each_trait_holds_the_type_that_it_declares(results):
    analysis = rw.Analysis(results, fn_cost=2, rule="max_fpr", threshold=1, partial_fpr=[0, 1])
    for name, trait in analysis.traits().items():
        if name != "revision":
            assert isinstance(trait, Setting)
            assert is_of_type(getattr(analysis, name), trait.value_type), name
            assert trait.derived == (trait.accepted_type is Never), name
            # Sphinx would read the text before a colon as a type.
            assert trait.help.endswith(".")
            assert ":" not in trait.help
