import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwidgets as rw
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.rules.mixing import JointHull
from tests import oracles
from tests.oracles import assert_close, costs, limits, priors, samples

classifiers = st.lists(samples(), min_size=1, max_size=3).map(
    lambda samples: dict(zip("abc", samples, strict=False))
)


def joined(named):
    hull = JointHull.over(
        {(name, None): sample.curve()._ranked.convex for name, sample in named.items()}
    )
    return hull, oracles.hull([point for sample in named.values() for point in sample.points()])


@given(classifiers, costs, priors.filter(bool))
def test_corners_know_their_rule_and_the_cheapest_is_the_strictest(named, fn_cost, prior):
    hull, corners = joined(named)
    assert_close([hull.fpr, hull.tpr], oracles.rates(corners))
    for vertex in hull.vertices:
        point = named[vertex.classifier].curve().at(vertex.threshold)
        assert (point.fpr, point.tpr) == (vertex.fpr, vertex.tpr)
    best = min(corners, key=lambda p: (1 - prior) * p.fpr + fn_cost * prior * (1 - p.tpr))
    assert hull.cheapest(Costs(1, fn_cost, prior), 0.5) is hull.vertices[corners.index(best)]


@given(classifiers, limits)
def test_a_mixture_reaches_the_hull(named, rate):
    hull, corners = joined(named)
    by_fpr = hull.mix(fpr=rate)
    by_tpr = hull.mix(tpr=rate)
    assert_close([by_fpr.fpr, by_fpr.tpr], [rate, oracles.heights(corners, rate)[1]], 1e-9)
    turned = [point._replace(fpr=point.tpr, tpr=point.fpr) for point in corners]
    assert_close([by_tpr.fpr, by_tpr.tpr], [oracles.heights(turned, rate)[0], rate], 1e-9)
    for mixture in (by_fpr, by_tpr):
        assert min(mixture.shares) >= 0
        ends = [(rule.fpr, rule.tpr) for rule in mixture.rules]
        assert_close(np.dot(mixture.shares, ends), [mixture.fpr, mixture.tpr])


@pytest.mark.parametrize("rows", range(1_000_000, 1_000_008))
def test_equal_corners_of_a_nearly_perfect_classifier(rows):
    curve = rw.Results([1, 1, 0, 0], [3, 2, 2, 1], counts=[rows, 1, 1, rows]).curve()
    corner = JointHull.over({("a", None): curve._ranked.convex}).cheapest(Costs(), curve.prevalence)
    assert corner.threshold == curve.best().threshold == 3


def test_frame_area_and_a_shared_corner():
    results = rw.Results([1, 1, 0, 0], {"a": [4, 1, 3, 2], "b": [3, 2, 4, 1], "c": [4, 1, 3, 2]})
    hull = JointHull.over({(name, None): results.curve(name)._ranked.convex for name in "abc"})
    assert hull.auc == 0.875
    assert hull.to_frame().to_dict("list") == {
        "classifier": ["a", "a", "b", "a"],
        "threshold": [np.inf, 4, 2, 1],
        "fpr": [0, 0, 0.5, 1],
        "tpr": [0, 0.5, 1, 1],
    }
    with pytest.raises(TypeError, match="exactly one"):
        hull.mix(fpr=0.1, tpr=0.5)
