"""The macro, weighted and micro curves, against scikit-learn and against each class's own curve."""

import pickle
import tracemalloc

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

import rocwidgets as rw
from rocwidgets.core.curves.path import fine_grid
from rocwidgets.inference.classes import pooled
from rocwidgets.inference.classes.average_curve import average_shape
from rocwidgets.results import source_of
from tests.classes.samples import AVERAGES, sample
from tests.oracles import assert_close, quietly

KINDS = ("plain", "weighted", "counted", "multilabel", "unknown")
# No curve here bends at these rates, where its height would have two values.
BETWEEN_BENDS = np.linspace(0, 1, 200)[1:-1] + 1e-7


@given(
    kind=st.sampled_from(KINDS),
    seed=st.integers(0, 999),
    classes=st.integers(2, 6),
    decimals=st.sampled_from([0, 1, 2, 12]),
    average=st.sampled_from(AVERAGES),
)
def test_a_curve_rises_from_corner_to_corner_and_has_the_area_of_auc(
    kind, seed, classes, decimals, average
):
    data = sample(kind, seed, 40, classes, decimals)
    with quietly():
        results = data.results()
    curve = results.average_curve("good", average)
    assert [curve.fpr[0], curve.tpr[0], curve.fpr[-1], curve.tpr[-1]] == [0, 0, 1, 1]
    assert np.diff(curve.fpr).min() >= 0
    assert np.diff(curve.tpr).min() >= 0
    assert curve.auc == results.auc("good", average)
    assert_close([curve.auc, np.trapezoid(curve.tpr, curve.fpr)], [data.auc("good", average)] * 2)


@pytest.mark.parametrize("kind", KINDS[:4])
@pytest.mark.parametrize("decimals", [1, 2, 12])
@pytest.mark.parametrize("average", AVERAGES)
def test_heights_and_areas_are_those_of_scikit_learn(kind, decimals, average):
    data = sample(kind, classes=5, decimals=decimals)
    truth = data.truth
    scores = data.scores["good"]
    weights = data.weights

    def heights(truth, scores, weights):
        fpr, tpr, _ = roc_curve(truth, scores, sample_weight=weights)
        return np.interp(BETWEEN_BENDS, fpr, tpr)

    if average == "micro":
        expected = heights(truth.ravel(), scores.ravel(), weights.repeat(5))
    else:
        of_classes = [heights(*column, weights) for column in zip(truth.T, scores.T, strict=True)]
        sizes = weights @ truth if average == "weighted" else None
        expected = np.average(of_classes, axis=0, weights=sizes)
    curve = data.results().average_curve("good", average)
    assert_close(np.interp(BETWEEN_BENDS, curve.fpr, curve.tpr), expected)
    options = {"average": average, "sample_weight": weights}
    assert_close(curve.auc, roc_auc_score(truth, scores, **options))
    assert_close(curve.average_precision(), average_precision_score(truth, scores, **options))


@pytest.mark.parametrize("average", AVERAGES)
def test_the_areas_of_the_wines(reference, reference_dir, average):
    results = rw.read(reference_dir / "wine_cv.csv")
    for name, stats in reference["wine_cv.csv"]["stats"].items():
        curve = results.average_curve(name, average)
        estimate = results.auc_interval(name, average=average).estimate
        areas = [curve.auc, np.trapezoid(curve.tpr, curve.fpr), estimate]
        assert_close(areas, [stats[f"auc_{average}"]] * 3)


@pytest.mark.parametrize("average", AVERAGES)
def test_low_scores_and_columns_in_another_order_give_the_same_curve(average):
    data = sample("weighted", decimals=2)
    columns = {label: -data.scores["good"][:, label] for label in (2, 0, 1)}
    turned = rw.Results(data.labels, columns, direction="lower", **data.options)
    results = data.results()
    assert_close(
        turned.average_curve(average=average).to_frame(),
        results.average_curve("good", average).to_frame(),
    )
    assert_close(
        turned.auc_interval(average=average).low, results.auc_interval("good", average=average).low
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("decimals", [2, 12])
def test_the_micro_average_does_not_depend_on_its_blocks(kind, decimals, monkeypatch):
    data = sample(kind, classes=12, decimals=decimals)
    whole = data.results().auc_interval("good", average="micro")
    monkeypatch.setattr(pooled, "_FEWEST_PAIRS_IN_BLOCK", 1)
    monkeypatch.setattr(pooled, "_PAIRS_FOR_EACH_POSITIVE", 0)
    in_blocks = data.results().auc_interval("good", average="micro")
    assert_close([in_blocks.estimate, in_blocks.low], [data.auc("good", "micro"), whole.low])


def test_a_tie_with_a_row_of_almost_no_weight_spoils_no_digit():
    data = sample("weighted", decimals=2)
    data.options["sample_weight"][::3] = 1e-14
    curve = data.results().average_curve("good")
    assert_close(np.trapezoid(curve.tpr, curve.fpr), data.auc("good", "macro"))


@pytest.mark.parametrize("average", ["macro", "micro"])
@pytest.mark.parametrize("decimals", [4, 12])
def test_a_large_curve_is_traced_through_its_own_points_within_a_cell(average, decimals):
    results = sample(rows=12_000, decimals=decimals).results()
    shape = average_shape(source_of(results), "good", average)
    grid = fine_grid(50)
    trace = shape.trace(grid)
    assert len(trace) < len(shape.path) / 3
    whole = shape.path
    # Along a ROC curve, the sum of the two rates only grows.
    assert_close(np.interp(trace.fpr + trace.tpr, whole.fpr + whole.tpr, whole.tpr), trace.tpr)
    on_trace = np.interp(whole.fpr + whole.tpr, trace.fpr + trace.tpr, trace.tpr)
    assert np.abs(on_trace - whole.tpr).max() <= 1 / 50
    assert_close(shape.convex.tpr, whole.convex.tpr)


def test_a_class_that_a_cohort_lacks_has_no_part_in_its_average():
    data = sample()
    cohort = data.results().by(data.labels == 0)[False]
    curve = cohort.average_curve("good")
    assert curve.classes == (1, 2)
    assert_close(curve.auc, np.mean([cohort.curve("good", label).auc for label in (1, 2)]))
    assert (
        "Left out of the average, for lack of a curve: 0."
        in cohort.auc_interval("good", average="macro").notes
    )


@pytest.mark.parametrize("average", AVERAGES)
def test_one_score_a_row_has_its_own_curve_as_the_average(average):
    results = rw.Results([0, 1, 0, 1, 1, 0], [1, 2, 3, 3, 5, 0])
    curve = results.average_curve(average=average)
    assert_close([curve.auc, np.trapezoid(curve.tpr, curve.fpr)], [results.curve().auc] * 2)
    assert results.auc_interval(average=average) == results.auc_interval()


def test_a_lazy_frame_has_a_macro_curve_and_thresholds_and_refuses_the_rest():
    data = sample(decimals=2)
    columns = {
        f"{name}:{k}": scores[:, k] for name, scores in data.scores.items() for k in range(3)
    }
    frame = pl.LazyFrame({"label": data.labels, **columns})
    lazy = rw.Results.from_frame(frame, label="label", scores=list(columns))
    curve = lazy.average_curve("good")
    assert abs(curve.auc - data.auc("good", "macro")) <= curve.auc_error + 1e-12
    assert_close(
        lazy.choose_each("f1", "good").macro_f1, data.results().choose_each("f1", "good").macro_f1
    )
    for refused in (
        lambda: lazy.average_curve("good", "micro"),
        lambda: lazy.auc_interval("good", average="macro"),
        lambda: lazy.confusion("good"),
    ):
        with pytest.raises(ValueError, match="Collect the frame"):
            refused()
    assert "Collect the frame" in lazy.compare_all(average="macro")[0].reason


def test_horizons_of_follow_up_are_not_averaged():
    rng = np.random.default_rng(0)
    status = rng.integers(2, size=200)
    risk = rng.random(200)
    time = rng.uniform(0, 10, 200)
    results = rw.Results(status, {"a": risk, "b": -risk}, time=time, horizon=[2, 5])
    for refused in (
        lambda: results.auc("a"),
        lambda: results.average_curve("a", "micro"),
        lambda: results.auc_interval("a", average="macro"),
        lambda: results.compare("a", "b", average="macro"),
        lambda: results.confusion("a"),
        lambda: results.choose_each("f1", "a"),
    ):
        with pytest.raises(ValueError, match="Horizons are not classes"):
            refused()
    one = rw.Results(status, risk, time=time, horizon=5)
    assert one.auc() == one.curve().auc
    assert one.auc_interval(average="macro") == one.auc_interval()


@pytest.mark.parametrize("average", ["hand-till", "mean", None, ["macro"]])
def test_another_average_is_refused(average):
    with pytest.raises(
        ValueError, match="average must be one of 'macro', 'weighted', 'micro', not"
    ):
        sample().results().average_curve("good", average)


def test_a_curve_is_read_only_and_can_be_pickled():
    curve = sample().results().average_curve("good")
    assert not curve.fpr.flags.writeable
    assert pickle.loads(pickle.dumps(curve)).to_frame().equals(curve.to_frame())


@pytest.mark.parametrize("logits", [False, True])
def test_memory_stays_within_three_times_the_scores(logits):
    data = sample(rows=20_000, classes=100, decimals=12)
    labels = data.labels
    scores = data.scores["good"]
    tracemalloc.start()
    results = rw.Results(labels, scores, logits=logits)
    for average in ("macro", "micro"):
        assert results.average_curve(average=average).tpr[-1] == 1
        assert results.auc_interval(average=average).low > 0.5
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * scores.nbytes
