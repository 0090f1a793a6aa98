"""Settings as JSON restore the screen, and those that were stored keep doing so."""

import json
import math
from contextlib import closing, suppress
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rocwidgets as rw
from rocwidgets.analysis.calls import shortest_call
from rocwidgets.analysis.transaction import RefusedValue
from rocwidgets.core.rules.registry import RULES
from tests.studies import scored, settings_of, sites, study, three_classes
from tests.widgets.screen import shown_by
from tests.widgets.test_shake import MAKERS, make, traits


def stored(analysis):
    return json.loads(json.dumps(analysis.settings, allow_nan=False))


@settings(max_examples=40)
@given(st.sampled_from(sorted(MAKERS)), st.lists(st.tuples(traits, st.integers(0, 5)), max_size=3))
def test_random_settings_come_back(name, steps):
    analysis = rw.Analysis(make(name))
    for change, pick in steps:
        names = analysis.results.classifiers
        targets = analysis.results.targets
        analysis.update(active=names[pick % len(names)], target=targets[pick // 2 % len(targets)])
        for trait in sorted(change.keys() - {"view", "panel"}):
            with suppress(RefusedValue):
                setattr(analysis, trait, change[trait])
    pasted = shortest_call(analysis).replace("explore", "Analysis")
    # A call leaves out the options that its rule does not read.
    defaults = {"limit": None, "confidence": None, "beta": 1.0}
    idle = {name: defaults[name] for name in defaults.keys() - RULES[analysis.rule].options}
    # Nor does it keep what shows only in the Cases panel.
    idle |= {name: analysis.traits()[name].default_value for name in ("cell", "case_order")}
    for again, reset in (
        (rw.Analysis(analysis.results, **stored(analysis)), {}),
        (eval(pasted, {"rw": rw, "results": analysis.results}), idle),
    ):
        apart = {"revision": 0, "kept_limits": 0, "kept_thresholds": 0}
        assert repr(settings_of(again) | apart) == repr(settings_of(analysis) | apart | reset)
        assert repr(again.points) == repr(analysis.points)
        assert again.settings == analysis.settings | reset


@pytest.mark.parametrize(
    "classes",
    [
        (date(2020, 1, 1), date(2020, 1, 2), date(2021, 1, 1)),
        ((1, "a"), (1, "b"), (2, "a")),
        (b"a", b"b", b"c"),
        (1, "1", 2.5),
    ],
)
def test_labels_of_any_type_come_back(classes):
    results = three_classes(classes)
    analysis = rw.Analysis(results, target=classes[0], threshold=0.5)
    analysis.update(target=classes[1], threshold=-math.inf)
    again = rw.Analysis(results, **stored(analysis))
    assert (again.target, again.kept_thresholds) == (classes[1], analysis.kept_thresholds)


def test_a_cohort_of_several_columns_comes_back():
    keys = [(row % 2, date(2020, 1, 1 + row % 3)) for row in range(120)]
    analysis = rw.Analysis(rw.Results(*scored()).by(keys), tune_on=keys[1], cohort=keys[2])
    again = rw.Analysis(analysis.results, **stored(analysis))
    assert (again.tune_on, again.cohort) == (keys[1], keys[2])


def test_an_explorer_comes_back_whole_from_the_shortest_call():
    results = study()
    with closing(rw.explore(results, rule="min_tpr", view="pr", selected=["weak"])) as explorer:
        call = "rw.explore(results, rule='min_tpr', selected=['weak'], view='pr')"
        assert shortest_call(explorer) == call
        with closing(rw.explore(results, **stored(explorer))) as again:
            for name, part in explorer.parts.items():
                assert shown_by(again.parts[name]) == shown_by(part)


def test_settings_stored_by_0_2_0_open_whole():
    sample = json.loads(Path(__file__).with_name("settings-0.2.0.json").read_text())
    cohorts, labels, scores, site = sites()
    with closing(rw.explore(cohorts, **sample)) as explorer:
        assert explorer.settings.items() >= sample.items()
        assert explorer.points["good"].in_words == "flag nothing"
        true_positives = (site == "town") & (labels == 1) & (scores["weak"] >= 0.25)
        assert explorer.operating_point.tp == np.count_nonzero(true_positives)
