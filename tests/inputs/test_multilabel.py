"""Each label of multilabel data equals binary results on the rows where that label is known."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import rocwidgets as rw
from rocwidgets.sources.row_source import RowSource
from tests.inputs.asking import asked

RNG = np.random.default_rng(0)
ROWS = 150
NAMES = ["rust", "dent", "crack"]
TRUTH = (RNG.random((ROWS, 3)) < 0.4).astype(int)
KNOWN = RNG.random((ROWS, 3)) < [0.6, 0.8, 1]
INDEX = pd.Index(np.arange(ROWS) * 2 + 1000)
LABELS = pd.DataFrame(np.where(KNOWN, TRUTH, -1), INDEX, NAMES)
SCORES = {name: expit(RNG.normal(size=(ROWS, 3)) + TRUTH - 1).round(2) for name in "ab"}
SITES = RNG.choice(["north", "south"], ROWS)
DESIGNS = {
    "plain": {},
    "folds": {"folds": np.arange(ROWS) % 3},
    "weights": {"sample_weight": RNG.uniform(0.5, 3, ROWS), "folds": np.arange(ROWS) % 3},
    "counts": {"counts": RNG.integers(1, 4, ROWS)},
    "clusters": {"clusters": RNG.integers(50, size=ROWS)},
}


def multilabel(labels=LABELS, scores=SCORES, **options):
    return rw.Results(labels, scores, multilabel=True, ignore=[-1], **options)


def alone(label, **columns):
    known = KNOWN[:, label]
    scores = {name: table[known, label] for name, table in SCORES.items()}
    columns = {name: column[known] for name, column in columns.items()}
    return rw.Results(LABELS.iloc[known, label], scores, **columns)


def numbers_of(table):
    return table.select_dtypes("number").drop(columns="target", errors="ignore").to_numpy()


def outputs(results, target, sites):
    """Return numbers from every kind of output."""
    curve = results.curve("a", target)
    point = results.choose("youden", "a", target)
    calibration = results.calibration("a", target)
    cohorts = results.by(sites)
    intervals = [
        results.auc_interval("a", target),
        results.bootstrap("eer", "a", target, n_resamples=40, rng=0),
        results.compare("a", "b", target),
        results.rate_intervals(point).precision,
        calibration.slope_interval,
        cohorts.compare("north", "south", classifier="a", target=target),
    ]
    numbers = [
        [(interval.low, interval.high) for interval in intervals],
        (curve.thresholds, curve.fpr, curve.tpr),
        (point.tp, point.fp, point.fn, point.tn),
        results.choose("max_flagged", "a", target, limit=20).threshold,
        results.rows(point, "tn"),
        results.band("a", target).low,
        results.reliable_rates(target),
        calibration.band(),
        cohorts.choose("youden", classifier="a", target=target).threshold,
        cohorts["north"].curve("a", target).tpr,
        numbers_of(results.summary(target=target)),
    ]
    if results.folds:
        numbers.append(list(results.fold_auc("a", target).values()))
        numbers.append(results.held_out("a", target, rule="youden").tp)
    return numbers


def assert_same_outputs(given, expected):
    for ours, theirs in zip(given, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-9)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_label_equals_binary_results_on_its_known_rows(design):
    columns = DESIGNS[design]
    given = outputs(multilabel(**columns), "rust", SITES)
    assert_same_outputs(given, outputs(alone(0, **columns), 1, SITES[KNOWN[:, 0]]))


def test_weights_of_a_target_are_its_sampling_weights():
    weights = np.random.default_rng(1).uniform(1, 3, (ROWS, 3)) * KNOWN
    rows = replace(multilabel()._source.rows, target_weights=weights)
    given = outputs(rw.Results._from_source(RowSource(rows)), "dent", SITES)
    expected = outputs(alone(1, sample_weight=weights[:, 1]), 1, SITES[KNOWN[:, 1]])
    assert_same_outputs(given, expected)


@pytest.mark.parametrize("weights", [np.ones(ROWS), DESIGNS["weights"]["sample_weight"]])
def test_averages_count_only_what_is_known(weights):
    results = multilabel(sample_weight=weights)
    areas = [alone(label, sample_weight=weights).curve("a").auc for label in range(3)]
    assert list(results.class_auc("a").values()) == pytest.approx(areas)
    assert results.auc("a") == pytest.approx(np.mean(areas))
    sizes = weights @ (TRUTH * KNOWN)
    assert results.auc("a", "weighted") == pytest.approx(np.average(areas, weights=sizes))
    cells = np.broadcast_to(weights[:, None], KNOWN.shape)[KNOWN]
    micro = roc_auc_score(TRUTH[KNOWN], SCORES["a"][KNOWN], sample_weight=cells)
    assert results.auc("a", "micro") == pytest.approx(micro)


def test_dropna_leaves_a_row_out_for_one_label():
    labels = LABELS.where(KNOWN)
    gaps = np.where(KNOWN, SCORES["a"], np.nan)
    expected = multilabel().class_auc("a")
    for y, scores in ((labels, SCORES["a"]), (LABELS.clip(0), gaps)):
        assert asked(rw.Results, y, scores, multilabel=True) == {"dropna"}
        results = rw.Results(y, scores, multilabel=True, dropna=True)
        assert results.class_auc() == expected
        assert f"{np.sum(~KNOWN[:, 0])} rows for 'rust'" in str(results.description)
    assert multilabel(scores=gaps).class_auc() == expected
    assert multilabel(scores=gaps).kinds == {"score": "probability"}


def test_a_row_without_any_known_label_is_said_to_be_left_out():
    labels = LABELS.copy()
    labels.iloc[:4] = -1
    description = multilabel(labels).description
    assert (description.cases, description.left_out[0].rows) == (ROWS - 4, 4)
    assert description.classes["rust"] == (labels["rust"] == 1).sum()


def test_the_description_says_for_how_many_cases_a_label_is_known():
    north = multilabel().by(SITES)["north"].description.with_target("rust")
    labels = LABELS.loc[np.equal(SITES, "north"), "rust"]
    assert f"{sum(labels == 1)} of {sum(labels >= 0)} labelled 'rust'" in str(north)
    assert f"positive (rust) of {sum(labels >= 0)} known" in north.headline


def test_separate_cohorts_are_pooled_label_by_label():
    parts = {
        site: multilabel(LABELS[site == SITES], SCORES["a"][site == SITES])
        for site in ("north", "south")
    }
    point = rw.Cohorts(parts).choose("youden", tune_on=None, target="rust")
    assert point.threshold == alone(0).choose("youden", "a").threshold


@pytest.mark.parametrize("design", ["plain", "weights", "clusters"])
def test_a_cohort_or_a_fold_may_know_nothing_of_a_label(design):
    sites = np.where(KNOWN[:, 0], SITES, "west")
    cohorts = multilabel(**DESIGNS[design]).by(sites)
    assert cohorts["west"].class_auc("a")["rust"] is None
    assert cohorts.summary(target="rust", rule="youden")["sensitivity"].isna().any()
    assert "TP 0" in repr(cohorts.at(0.5, "a", "rust")["west"])
    assert cohorts.test(classifier="a", target="rust").p_value > 0
    folded = multilabel(**DESIGNS[design] | {"folds": sites})
    with pytest.warns(rw.DataWarning, match="Using 2 of 3 folds"):
        assert folded.fold_auc("a", "rust")["west"] is None
    held_out = folded.held_out("a", "rust", rule="youden")
    assert held_out.positives == pytest.approx(folded.choose("youden", "a", "rust").positives)


def test_a_label_whose_known_rows_are_all_positive_has_no_curve():
    labels = LABELS.assign(dent=np.where(LABELS["dent"] == 1, 1, -1))
    assert multilabel(labels).targets == ("rust", "crack")


def test_the_explorer_follows_the_target_through_a_pickle():
    analysis = rw.Analysis(pickle.loads(pickle.dumps(multilabel())), rule="youden")
    for label, name in enumerate(NAMES):
        analysis.target = name
        expected = alone(label).choose("youden", "a")
        assert (analysis.operating_point.tp, analysis.operating_point.tn) == (
            expected.tp,
            expected.tn,
        )


def test_listed_score_columns_of_a_frame_are_matched_by_name():
    frame = LABELS.join(pd.DataFrame(SCORES["a"], INDEX, NAMES).add_prefix("p_"))
    columns = ["p_crack", "p_rust", "p_dent"]
    for scores in (columns, {"model": columns}):
        options = {"label": NAMES, "scores": scores, "multilabel": True, "ignore": [-1]}
        assert rw.Results.from_frame(frame, **options).class_auc() == multilabel().class_auc("a")


def test_named_score_columns_are_matched_by_name():
    expected = multilabel().class_auc("a")
    frame = pd.DataFrame(SCORES["a"], INDEX, NAMES).iloc[:, ::-1]
    for scores in (frame, dict(frame), {"model": frame}, {"model": dict(frame)}):
        assert multilabel(scores=scores).class_auc() == expected
    assert multilabel(scores=frame.to_numpy(), classes=NAMES[::-1]).class_auc() == expected
    with pytest.raises(ValueError, match="Name the columns after the labels"):
        multilabel(scores={"model": frame.add_prefix("x")})
