"""Each label stands at its own mark, and says which scores are flagged."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rocwidgets as rw
from rocwidgets.plots.ticks import PLOT_PIXELS
from rocwidgets.plots.views import VIEWS
from tests.plots.measuring import key_of, labels_of, texts_of
from tests.studies import study


def marked(percentages):
    return {
        f"Reader {number}": {"sensitivity": sensitivity / 100, "specificity": specificity / 100}
        for number, (sensitivity, specificity) in enumerate(percentages)
    }


def in_pixels(plot, layer):
    return np.column_stack([plot.x.to_unit(layer.x), plot.y.to_unit(layer.y)]) * PLOT_PIXELS


def assert_each_name_leads_to_its_triangle(plot, names):
    triangles = in_pixels(plot, plot.layers["marked"])
    leaders = in_pixels(plot, plot.layers["marked leaders"])
    starts = leaders[0::3]
    ends = leaders[1::3]
    assert texts_of(plot, "marked") == sorted(names)
    for name, anchor, _ in labels_of(plot, "marked"):
        own = names.index(name)
        has_leader = np.isclose(ends, anchor * PLOT_PIXELS).all(axis=1)
        if has_leader.any():
            assert starts[has_leader][0] == pytest.approx(triangles[own])
            assert np.hypot(*(ends - starts)[has_leader][0]) > 15
        else:
            distances = np.hypot(*(triangles - anchor * PLOT_PIXELS).T)
            assert distances[own] <= 20.01
            assert (np.delete(distances, own) > distances[own]).all()


@pytest.mark.parametrize("view", ["roc", "det", "pr"])
def test_three_close_readers_each_have_their_own_name(view):
    points = marked([(82, 88), (75, 91), (70, 92)])
    plot = VIEWS[view](rw.Analysis(study(600), marked_points=points))
    assert_each_name_leads_to_its_triangle(plot, list(points))


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(65, 95), st.integers(75, 97)), max_size=8, unique=True))
def test_so_do_many(percentages):
    points = marked([(80.5, 90.5), *percentages])
    plot = VIEWS["roc"](rw.Analysis(study(600), marked_points=points))
    assert_each_name_leads_to_its_triangle(plot, list(points))


def test_the_names_stay_still_while_the_threshold_moves():
    analysis = rw.Analysis(study(600), marked_points=marked([(82, 88), (75, 91), (70, 92)]))
    before = [anchor for _, anchor, _ in labels_of(VIEWS["roc"](analysis), "marked")]
    for threshold in (0.2, 0.8, 1.4):
        analysis.threshold = threshold
        after = [anchor for _, anchor, _ in labels_of(VIEWS["roc"](analysis), "marked")]
        np.testing.assert_array_equal(after, before)


def test_names_without_room_are_counted_in_the_key():
    points = marked([(60 + number / 2, 90) for number in range(60)])
    plot = VIEWS["roc"](rw.Analysis(study(), marked_points=points))
    assert f"no room for {60 - len(texts_of(plot, 'marked'))} names" in key_of(plot)


@pytest.mark.parametrize(
    ("direction", "threshold", "label"),
    [("higher", 2.5, "≥ 2.5"), ("lower", 2.5, "≤ 2.5"), ("lower", 0, "flag nothing")],
)
def test_a_threshold_is_written_with_its_side(direction, threshold, label):
    results = rw.Results([0, 1, 1, 0], [1, 2, 3, 4], direction=direction)
    assert VIEWS["roc"](rw.Analysis(results, threshold=threshold)).layers["label"].text == (label,)
