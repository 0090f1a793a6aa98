"""A limit, a range or a risk that arithmetic has rounded means the round share."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwidgets as rw
from rocwidgets.core.curves.shares import as_meant, check_share

LABELS = [0, 0, 1, 0, 1, 0, 1, 1, 0, 1]
RISKS = [0.1, 0.2, 0.3, 0.4, 0.45, 0.6, 0.7, 0.8, 0.25, 0.9]
UNDER_A_FIFTH = 1 - 0.8
OVER_FOUR_FIFTHS = float(np.nextafter(0.8, 1))


@pytest.fixture
def results():
    return rw.Results(LABELS, RISKS)


@pytest.mark.parametrize(("start", "steps"), [(0, 10), (1, 100), (900, 1000), (5000, 10_000)])
def test_every_way_to_count_up_gives_the_round_shares(start, steps):
    expected = np.arange(start, steps) / steps
    stepped = np.arange(start / steps, 1 - 0.5 / steps, 1 / steps)
    spaced = np.linspace(start / steps, 1, steps - start, endpoint=False)
    for shares in (stepped, spaced, 1 - (1 - expected)):
        np.testing.assert_array_equal(as_meant(shares), expected)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (1 - 0.9999999, 1e-7),
        (1 - 1 / 3, 2 / 3),
        (np.float32(0.7), 0.7),
        (1 + 2e-16, 1),
        (1e-20, 1e-20),
        (0.2 - 1e-11, 0.2 - 1e-11),
    ],
)
def test_only_rounding_is_undone(given, meant):
    assert check_share("limit", given) == meant


@given(st.integers(1, 9_000_000), st.data())
def test_the_rate_of_a_curve_stays_what_it_is(rows, data):
    rate = data.draw(st.integers(0, rows)) / rows
    assert as_meant(rate) == rate


@pytest.mark.parametrize("value", [1.001, -0.1, np.nan, np.inf, True, "0.2", None])
def test_what_is_no_share_is_refused(value):
    with pytest.raises(ValueError, match="limit must be a number from 0 to 1"):
        check_share("limit", value)


@pytest.mark.parametrize(
    ("rule", "limit"),
    [
        ("max_fpr", UNDER_A_FIFTH),
        ("min_tpr", OVER_FOUR_FIFTHS),
        ("min_specificity", OVER_FOUR_FIFTHS),
        ("min_precision", OVER_FOUR_FIFTHS),
    ],
)
def test_rules_in_every_call(results, rule, limit):
    points = [
        results.choose(rule, limit=limit),
        results.curve().at(**{rule: limit}),
        rw.Analysis(results, rule=rule, limit=limit).operating_point,
    ]
    assert [(point.tp, point.fp) for point in points] == [(4, 1)] * 3
    row = results.summary(rule=rule, limit=limit).iloc[0]
    assert (row["sensitivity"], row["limit"]) == (0.8, round(limit, 1))


def test_a_share_of_rows(results):
    assert results.choose("max_flagged", limit=UNDER_A_FIFTH).tp == 2


def test_zones(results):
    zones = results.zones(min_tpr=OVER_FOUR_FIFTHS, min_specificity=OVER_FOUR_FIFTHS)
    assert zones.rule_out.threshold == zones.rule_in.threshold == 0.45


def test_heights_and_areas(results):
    curve = results.curve()
    assert curve.tpr_at(UNDER_A_FIFTH) == 0.8
    assert curve.partial_auc((0, UNDER_A_FIFTH)) == curve.partial_auc((0, 0.2))
    assert results.band(fpr=[UNDER_A_FIFTH]).tpr == [0.8]
    assert results.bootstrap("tpr_at_fpr", fpr=UNDER_A_FIFTH, rng=0).estimate == 0.8
    hull = rw.Analysis(results).hull
    assert hull.mix(fpr=UNDER_A_FIFTH) == hull.mix(fpr=0.2)


def test_net_benefit(results):
    benefit = results.net_benefit(risks=np.arange(0.1, 0.8, 0.1))
    assert benefit.risks.tolist() == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    assert benefit.model[2] == pytest.approx(29 / 70)


def test_ranges_on_screen(results):
    analysis = rw.Analysis(results, partial_fpr=(0, UNDER_A_FIFTH), zone_tpr=OVER_FOUR_FIFTHS)
    assert (analysis.partial_fpr, analysis.zone_tpr) == ((0, 0.2), 0.8)
