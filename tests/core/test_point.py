import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwidgets as rw
from rocwidgets.core.curves.point import Confusion, Costs
from rocwidgets.text.formatting import count_text, listing, percent, plural
from tests.oracles import assert_close, samples


def assert_reproduces(point, sample):
    flagged = point.predict([row.score for row in sample.rows])
    cells = dict.fromkeys([(True, True), (True, False), (False, True), (False, False)], 0)
    for row, flag in zip(sample.rows, flagged.tolist(), strict=True):
        cells[flag, row.positive] += row.mass
    assert [point.tp, point.fp, point.fn, point.tn] == list(cells.values())


@given(samples(), st.floats(allow_nan=False))
def test_every_reported_threshold_reproduces_its_counts(sample, anywhere):
    results = sample.results()
    for target, truth in ((True, sample), (False, sample.other_target())):
        whole = results.curve(target=target)
        for curve in (whole, whole.hull):
            assert_reproduces(curve.at(anywhere), truth)
            assert_reproduces(curve.best(), truth)
            for threshold, tp, fp in zip(curve.thresholds, curve.tp, curve.fp, strict=True):
                assert_reproduces(curve.at(threshold), truth)
                shown = whole.at(float(curve.threshold_text(threshold)))
                assert (shown.tp, shown.fp) == (tp, fp)


def test_threshold_text_is_short_where_it_can_be():
    curve = rw.Results([0, 1, 1], [0.1, 0.123456789, 0.87654321]).curve()
    assert curve.threshold_text(0.123456789) == "0.123"
    assert curve.threshold_text(0.87654321) == "0.876"


def test_measures_at_a_prior_are_those_of_data_with_that_prevalence():
    at_prior = Confusion(30, 10, 40, 60, Costs(2, 5, prior=0.1))
    resampled = Confusion(30, 60, 40, 360, Costs(2, 5))
    repeated = Confusion(90, 30, 120, 180, Costs(2, 5, prior=0.1), repeats=3)
    expected = {
        **{"tpr": "3/4", "fpr": "1/6", "fnr": "1/4", "specificity": "5/6", "prior": "1/10"},
        **{"precision": "30/90", "npv": "300/310", "accuracy": "330/400", "f1": "60/130"},
        **{"expected_cost": "170/400", "dcf": "170/200", "sensitivity": "3/4", "ppv": "30/90"},
    }
    for confusion in (at_prior, resampled, repeated):
        assert_close([getattr(confusion, name) for name in expected], list(expected.values()))
    assert (repeated.tp, repeated.fp, repeated.fn, repeated.tn) == (30, 10, 10, 50)
    assert "prior of 10.0%" in repr(at_prior)


def test_trivial_rules_are_named_and_their_undefined_measures_are_nan():
    curve = rw.Results([0, 1, 0], [2, 3, 4]).curve()
    nothing = curve.at(math.inf)
    everything = curve.at(2)
    assert [p.in_words for p in (nothing, curve.at(3), everything)] == [
        "flag nothing",
        None,
        "flag everything",
    ]
    assert_close([nothing.precision, everything.npv, nothing.f1], [np.nan, np.nan, 0])


def test_what_has_no_decision_is_refused():
    curve = rw.Results([0, 1], [2, 3]).curve()
    with pytest.raises(ValueError, match="NaN"):
        curve.at(math.nan)
    with pytest.raises(ValueError, match="position 1"):
        curve.at(3).predict([1, math.nan])
    with pytest.raises(ValueError, match="column"):
        curve.at(3).predict([[1, 2]])


def test_wording():
    rates = [0, 1, 0.5, 1e-6, 1 - 1e-6]
    assert [percent(r) for r in rates] == ["0%", "100%", "50.0%", "0.00010%", "99.99990%"]
    assert [count_text(count) for count in (2539.0, 12.34, 0.25)] == ["2,539", "12.3", "0.25"]
    assert (plural(1, "row"), plural(2, "class")) == ("1 row", "2 classes")
    assert listing([1, "1", 2], most=2) == "1, '1' and 1 more"
