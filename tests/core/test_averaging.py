from fractions import Fraction
from statistics import mean, stdev

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import rocwidgets as rw
from rocwidgets.core.curves import averaging
from rocwidgets.core.curves.averaging import ThresholdTrack, VerticalTrack
from rocwidgets.core.curves.path import Grid, Path
from tests import oracles
from tests.oracles import ROUNDED_WEIGHTS, assert_close, large_results, samples

GRID = Grid(np.linspace(0, 1, 51), np.linspace(0, 1, 51))


@given(samples(folds=3))
def test_vertical_average(sample):
    curves = [fold.points() for fold in sample.folds()]
    results = sample.results()
    expected = []
    for fpr in sorted({point.fpr for points in curves for point in points}):
        feet, tops = zip(*(oracles.heights(points, fpr) for points in curves), strict=True)
        expected += [(fpr, mean(run), stdev(run)) for run in dict.fromkeys([feet, tops])]
    assert_close(results.vertical_average().to_frame().to_numpy(), expected, 1e-10)

    fprs = [Fraction(n, 6) for n in (3, 0, 2, 6)]
    tops = [[oracles.heights(points, fpr)[1] for points in curves] for fpr in fprs]
    average = results.vertical_average(fpr=[float(fpr) for fpr in fprs])
    assert_close([average.tpr, average.tpr_sd], [list(map(f, tops)) for f in (mean, stdev)], 1e-10)


@given(samples(folds=3, weights=ROUNDED_WEIGHTS))
def test_the_area_of_the_vertical_average_is_the_mean_auc(sample):
    results = sample.results()
    for target, truth in ((True, sample), (False, sample.other_target())):
        areas = [fold.auc() for fold in truth.folds()]
        average = results.vertical_average(target=target)
        assert_close(list(results.fold_auc(target=target).values()), areas)
        assert_close([average.auc, average.auc_sd], [mean(areas), stdev(areas)])
        assert_close(np.trapezoid(average.tpr, average.fpr), mean(areas))
        errors = [oracles.eer(fold.points()) for fold in truth.folds()]
        assert_close(results._case("score", target).folds.eer, [mean(errors), stdev(errors)])


@given(samples(folds=3))
def test_threshold_average(sample):
    results = sample.results()
    folds = sample.folds()
    for thresholds in (None, [0.5, -1.0, 2.5]):
        expected = []
        for threshold in thresholds or sample.thresholds():
            fpr, tpr = oracles.rates([fold.at(threshold) for fold in folds])
            rates = mean(fpr), mean(tpr), stdev(fpr), stdev(tpr)
            expected.append((sample.reported(threshold), *rates))
        assert_close(
            results.threshold_average(thresholds=thresholds).to_frame().to_numpy(), expected
        )


def test_fold_interval_has_nadeau_and_bengios_correction():
    folds = large_results(0, 200, folds=[0.2] * 5)._case("score", True).folds
    for level in (0.95, 0.8):
        width = stats.t.interval(level, 4, scale=np.sqrt(1 / 5 + 1 / 4))[1]
        assert_close(folds.interval_in_sds(level), width)


def test_one_usable_fold_has_a_mean_but_no_spread():
    results = rw.Results([1, 0, 0], [4, 3, 2], folds=[0, 0, 1])
    with pytest.warns(rw.DataWarning, match="1 of 2 folds"):
        average = results.vertical_average(fpr=0.5)
    assert_close([average.tpr[0], average.tpr_sd[0], average.auc_sd], [1, np.nan, np.nan])


@pytest.fixture(params=[{}, {"lower": True, "weighted": True}, {"decimals": 1}], ids=str)
def folds(request):
    return large_results(3, folds=[0.9, 0.08, 0.02], **request.param)._case("score", True).folds


@pytest.mark.parametrize("track", [VerticalTrack, ThresholdTrack])
def test_a_track_lies_on_the_average_and_strays_by_a_cell_at_most(folds, track):
    whole = folds.vertical() if track is VerticalTrack else folds.by_threshold()
    path = track(folds).trace(GRID)
    assert len(path) < 400
    assert_close([path.fpr[[0, -1]], path.tpr[[0, -1]]], [[0, 1], [0, 1]])
    # FPR + TPR grows along any ROC curve, so it pairs the points of two of them.
    along = whole.fpr + whole.tpr
    drawn = path.fpr + path.tpr
    assert_close(path.fpr, np.interp(drawn, along, whole.fpr), 1e-9)
    assert_close(np.interp(along, drawn, path.fpr), whole.fpr, 1 / 50)
    if track is ThresholdTrack:
        assert_close(folds.by_threshold(path.thresholds).tpr, path.tpr)


@pytest.mark.parametrize("track", [VerticalTrack, ThresholdTrack])
def test_the_hull_of_a_track(folds, track, monkeypatch):
    whole = folds.vertical() if track is VerticalTrack else folds.by_threshold()
    exact = Path(whole.fpr, whole.tpr).convex
    average = track(folds).convex
    assert_close([average.fpr, average.tpr], [exact.fpr, exact.tpr])
    assert (average.thresholds is None) == (track is VerticalTrack)
    monkeypatch.setattr(averaging, "WHOLE_AVERAGE", 0)
    rough = track(folds).convex
    lost = np.trapezoid(exact.tpr, exact.fpr) - np.trapezoid(rough.tpr, rough.fpr)
    assert -1e-12 < lost < 1 / 500
