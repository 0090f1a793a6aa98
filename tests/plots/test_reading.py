"""Ticks, labels, tooltips, and what the mouse picks."""

import re
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

import rocwidgets as rw
from rocwidgets.plots.ticks import CHARACTER_PIXELS, LINE_PIXELS, PLOT_PIXELS
from rocwidgets.plots.views import VIEWS
from rocwidgets.text.formatting import percent
from tests.plots.measuring import (
    PIXELS,
    brute_tracks,
    drawn_dots,
    farthest,
    labels_of,
    mapped,
    pixels,
)
from tests.studies import AVERAGINGS, study, study_samples

every_space = pytest.mark.parametrize("view", ["roc", "det", "pr"])
RATES = [1e-6, 1e-4, 3e-4, 0.01, 0.011, 0.05, 0.2, 0.37, 0.3701, 0.5, 0.9, 0.99, 0.9999]
ranges = st.lists(st.sampled_from(RATES), min_size=2, max_size=2, unique=True).map(sorted)


@given(ranges, st.sampled_from(["roc", "det"]))
def test_ticks_are_true_and_apart(ends, view):
    names = ("roc_fpr", "roc_tpr", "det_fpr", "det_fnr")
    plot = VIEWS[view](rw.Analysis(study(), **{f"{name}_range": ends for name in names}))
    for axis in (plot.x, plot.y):
        labelled = [tick for tick in axis.ticks if tick[1]]
        assert len(labelled) >= 2
        for position, label in labelled:
            assert re.fullmatch(r"[\d.]+%", label)
            assert float(label[:-1]) / 100 == pytest.approx(
                ndtr(position) if view == "det" else position
            )
            assert -1e-9 <= axis.to_unit(position) <= 1 + 1e-9
        for (a, left), (b, right) in pairwise(labelled):
            needed = len(left + right) * CHARACTER_PIXELS / 2 if axis is plot.x else LINE_PIXELS
            assert (axis.to_unit(b) - axis.to_unit(a)) * PLOT_PIXELS >= needed


def test_det_reaches_one_in_a_million_where_the_data_does():
    scores = np.arange(8.0)
    counts = [10**6, 1, 10**5, 10, 50, 10**3, 1, 10**4]
    plot = VIEWS["det"](rw.Analysis(rw.Results([0, 1] * 4, scores, counts=counts)))
    assert pytest.approx(1e-6) in [ndtr(position) for position, _ in plot.x.ticks]


@pytest.mark.parametrize("low", [1e-6, 2e-6, 1e-5, 5e-5, 1e-4, 5e-4])
@pytest.mark.parametrize("high", [0.6, 0.9])
def test_det_has_a_line_at_each_power_of_ten_and_a_label_at_one_in_a_thousand(low, high):
    ticks = VIEWS["det"](rw.Analysis(study(), det_fpr_range=(low, high))).x.ticks
    drawn = {round(float(np.log10(ndtr(position))), 6) for position, _ in ticks}
    assert drawn >= set(range(int(np.log10(low)), 0))
    assert "0.1%" in dict(ticks).values()


def test_det_suits_the_data_and_stays_still_when_a_curve_is_hidden():
    analysis = rw.Analysis(study())
    plot = VIEWS["det"](analysis)
    assert len(plot.layers["eer"].x) == 2
    assert ndtr(plot.x.low) >= 0.005
    analysis.selected = ["weak"]
    assert (VIEWS["det"](analysis).x, VIEWS["det"](analysis).y) == (plot.x, plot.y)


@every_space
@pytest.mark.parametrize("averaging", AVERAGINGS)
def test_ten_best_points_have_labels_that_do_not_overlap(view, averaging):
    results = study(900, [f"model {n}" for n in range(10)], decimals=9)
    plot = VIEWS[view](rw.Analysis(results, averaging=averaging))
    boxes = []
    for text, anchor, align in labels_of(plot, "best"):
        x, y = anchor * PLOT_PIXELS
        half = len(text) * CHARACTER_PIXELS / 2
        boxes.append((x + half if align == "start" else x - half, y, half))
    for (x0, y0, half0), (x1, y1, half1) in combinations(boxes, 2):
        assert abs(x0 - x1) >= half0 + half1 or abs(y0 - y1) >= LINE_PIXELS - 1e-6
    assert all(half <= x <= PLOT_PIXELS - half and 0 < y < PLOT_PIXELS for x, y, half in boxes)
    assert len(plot.layers["best"].x) > 7
    assert len(boxes) == len(plot.layers["best"].x)


def test_among_twenty_marks_only_the_active_threshold_is_labelled():
    plot = VIEWS["roc"](rw.Analysis(study(900, [f"model {n}" for n in range(20)], decimals=9)))
    assert len(plot.layers["best"].x) == 19
    assert not list(labels_of(plot, "best"))
    assert len(plot.layers["label"].text) == 1


@every_space
@pytest.mark.parametrize("averaging", AVERAGINGS)
def test_hovering_gives_the_classifier_and_a_real_point(view, averaging):
    plot = VIEWS[view](rw.Analysis(study(), averaging=averaging))
    real = set()
    for fold, points in enumerate(brute_tracks(study_samples()["weak"], averaging)):
        for point in points:
            cut = "flag nothing" if point.threshold is None else f"{point.threshold + 0:g}"
            cut = "flag everything" if point is points[-1] and averaging != "none" else cut
            tpr, fpr, fnr = (float(r) for r in (point.tpr, point.fpr, 1 - point.tpr))
            name = f"weak, fold {fold}" if averaging == "none" else "weak"
            real.add((name, None if averaging == "vertical" else cut, tpr, fpr, fnr))
    for index in range(len(plot.layers["handles/weak"].x)):
        name, cut, rates = plot.describe("handles/weak", index)
        shown = [float(rate) / 100 for rate in re.findall(r"R ([\d.]+)%", rates)]
        cut = cut.removeprefix("Threshold: ").replace("-0", "0") if "Mean" not in cut else None
        cuts = [c for n, c, *r in real if n == name and np.allclose(r, shown, rtol=0, atol=6e-4)]
        assert cut in [c and c.replace("-0", "0") for c in cuts] or (cuts and "flag" in cut)


@every_space
def test_hovering_on_the_hull_gives_a_mixture_that_reaches_the_place(view):
    scores = {
        "strict": [9] * 5 + [1] * 5 + [9] + [1] * 9,
        "loose": [7] * 9 + [2] + [7] * 5 + [2] * 5,
    }
    analysis = rw.Analysis(rw.Results([1] * 10 + [0] * 10, scores), show_hull=True)
    plot = VIEWS[view](analysis)
    mixed = 0
    handles = plot.layers["hull handles"]
    for index, place in enumerate(zip(handles.x, handles.y, strict=True)):
        told = "\n".join(plot.describe("hull handles", index))
        if shares := re.search(r"(\S+)% of rows: strict at 9\n(\S+)% of rows: loose at", told):
            strict, loose = (float(share) / 100 for share in shares.groups())
            fpr = 0.1 * strict + 0.5 * loose
            tpr = 0.5 * strict + 0.9 * loose
            assert place == pytest.approx(np.array(mapped(view, fpr, tpr, 0.5)), abs=0.01)
            assert analysis.hull.mix(fpr=fpr).shares == pytest.approx((strict, loose), abs=2e-3)
            mixed += 1
    assert mixed > 5


@every_space
@pytest.mark.parametrize("averaging", AVERAGINGS)
def test_dragging_goes_to_the_real_threshold_under_the_mouse(view, averaging):
    analysis = rw.Analysis(study(), averaging=averaging)
    sample = study_samples()["good"]
    plot = VIEWS[view](analysis)
    handles = plot.layers["handles/good"]
    for threshold in (0.8, 1.4):
        to = sample.at(threshold)
        picked = plot.pick((handles.x[9], handles.y[9]), mapped(view, to.fpr, to.tpr, 0.4))
        assert picked["active"] == "good"
        assert sample.at(picked["threshold"])[1:] == to[1:]


def test_a_click_on_another_curve_takes_it_and_on_its_mark_keeps_its_threshold():
    analysis = rw.Analysis(study(), threshold=2)
    plot = VIEWS["roc"](analysis)
    best = analysis.best_points["weak"]
    assert plot.pick((best.fpr, best.tpr), None) == {"active": "weak"}


@pytest.mark.parametrize("view", ["scores", "rates"])
def test_a_click_on_the_score_axis_flags_the_rows_beyond_it(view):
    plot = VIEWS[view](rw.Analysis(study()))
    sample = study_samples()["good"]
    for x in (-99, 0.44, 99):
        assert sample.at(plot.pick((x, 0), None)["threshold"])[1:] == sample.at(x)[1:]
    point = sample.at(plot.layers["handles"].x[20])
    assert (
        plot.describe("handles", 20)[2]
        == f"TPR {percent(float(point.tpr))}, FPR {percent(float(point.fpr))}"
    )


# The radius of a handle on the smallest figure, in the pixels that distances are measured in.
REACH = 9 * PIXELS / PLOT_PIXELS


def handles_of(plot):
    layers = [layer for name, layer in plot.layers.items() if "handles" in name]
    return np.concatenate([pixels(plot, layer.x, layer.y) for layer in layers])


@every_space
@pytest.mark.parametrize("averaging", AVERAGINGS)
def test_every_part_of_a_curve_answers_the_mouse(view, averaging):
    plot = VIEWS[view](rw.Analysis(study(600, decimals=9), averaging=averaging, selected="weak"))
    assert farthest(drawn_dots(plot, plot.layers["curve/weak"]), handles_of(plot)) < REACH


@every_space
@pytest.mark.parametrize("averaging", AVERAGINGS)
def test_the_point_can_be_taken_hold_of_wherever_it_is(view, averaging):
    analysis = rw.Analysis(study(), averaging=averaging, active="weak")
    for threshold in analysis.curve().thresholds[::3]:
        analysis.threshold = threshold
        plot = VIEWS[view](analysis)
        marker = plot.layers["operating point"]
        assert farthest(pixels(plot, marker.x, marker.y), handles_of(plot)) < REACH, threshold
        place = marker.x[0], marker.y[0]
        assert plot.pick(place, place)["active"] == "weak", threshold
