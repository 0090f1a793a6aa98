"""`Results.changes`: the rows that move, and the paired tests."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.stats import binomtest, norm

import rocwidgets as rw
from rocwidgets.core.uncertainty.paired_rates import PairedRates
from rocwidgets.inference.changes import OF_THRESHOLDS
from tests.designs import repeated
from tests.oracles import quietly, samples

CELL_OF = {(True, True): "tp", (True, False): "fp", (False, True): "fn", (False, False): "tn"}


def two_models(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    shared = rng.normal(y)
    return y, {"v1": shared + rng.normal(size=rows), "v2": shared + rng.normal(0.4 * y)}


def changes_of(results, **options):
    return results.changes(results.at(0.5, "v1"), results.at(0.5, "v2"), **options)


@given(samples(), st.booleans(), st.data())
def test_the_moves_equal_brute_force_with_ties_and_both_directions(sample, new_is_lower, data):
    labels, scores, weights, counts, _ = zip(*sample.rows, strict=True)
    others = data.draw(st.permutations(scores))
    direction = {"v1": "lower" if sample.lower else "higher"}
    direction["v2"] = "lower" if new_is_lower else "higher"
    with quietly():
        results = rw.Results(
            labels,
            {"v1": scores, "v2": others},
            sample_weight=None if set(weights) == {1} else weights,
            counts=counts,
            direction=direction,
        )
    old = results.at(data.draw(st.sampled_from(scores)), "v1")
    new = results.at(data.draw(st.sampled_from(scores)), "v2")
    changes = results.changes(old, new)

    moved = {move: [] for move in changes.counts}
    for at, (row, other) in enumerate(zip(sample.rows, others, strict=True)):
        is_flagged = other <= new.threshold if new_is_lower else other >= new.threshold
        was_flagged = sample.flags(row.score, old.threshold)
        if row.mass and was_flagged != is_flagged:
            moved[CELL_OF[was_flagged, row.positive], CELL_OF[is_flagged, row.positive]].append(at)
    frame = changes.to_frame()
    for (old_cell, new_cell), positions in moved.items():
        assert changes.rows(old_cell, new_cell).tolist() == positions
        listed = frame[(frame.old_cell == old_cell) & (frame.new_cell == new_cell)]
        assert sorted(listed.index) == positions
        mass = sum(sample.rows[at].mass for at in positions)
        assert changes.counts[old_cell, new_cell] == pytest.approx(float(mass))
    for pair, rate in ((changes.tpr, "tpr"), (changes.fpr, "fpr")):
        assert pair.difference == pytest.approx(getattr(new, rate) - getattr(old, rate), abs=1e-12)
        assert pair.reason or -1 <= pair.low <= pair.difference + 1e-9 <= pair.high + 2e-9
    assert "nan" not in repr(changes)


@pytest.mark.parametrize(("gained", "lost"), [(38, 36), (9, 1), (0, 5), (6, 0), (3, 3), (1, 0)])
def test_independent_rows_get_mcnemars_exact_test_and_an_interval_that_agrees(gained, lost):
    old = [0] * gained + [1] * lost + [1] * 60 + [0] * 50
    new = [1] * gained + [0] * lost + [1] * 60 + [0] * 50
    y = [1] * (gained + lost + 80) + [0] * 30
    with quietly():
        changes = changes_of(rw.Results(y, {"v1": old, "v2": new}))
    assert changes.tpr.p_value == pytest.approx(binomtest(gained, gained + lost).pvalue)
    assert (changes.tpr.low <= 0 <= changes.tpr.high) == (changes.tpr.p_value >= 0.05)
    assert changes.tpr.method == "McNemar's exact test"
    assert (changes.fpr.difference, changes.fpr.p_value) == (0, 1)
    assert changes.fpr.low == pytest.approx(-changes.fpr.high)
    assert changes.fpr.high > 0.05  # No row moved, and yet 30 rows prove little.


@pytest.mark.parametrize(("gained", "lost", "size"), [(38, 36, 300), (12, 2, 40), (1, 9, 1000)])
def test_the_limits_are_where_the_score_test_just_rejects(gained, lost, size):
    for limit in PairedRates(gained, lost, size).limits(0.95):

        def deviance(lost_share, limit=limit):
            shares = [lost_share + limit, lost_share, 1 - 2 * lost_share - limit]
            return -np.dot([gained, lost, size - gained - lost], np.log(shares))

        bounds = max(0, -limit), (1 - limit) / 2
        lost_share = minimize_scalar(deviance, bounds=bounds, options={"xatol": 1e-12}).x
        sd = math.sqrt(size * (2 * lost_share + limit - limit**2))
        assert abs(gained - lost - size * limit) / sd == pytest.approx(norm.ppf(0.975), abs=1e-4)


def test_counts_are_repeated_rows_and_the_scale_of_weights_does_not_matter():
    y, scores = two_models(100)
    counts = np.arange(100) % 3 + 1
    counted = changes_of(rw.Results(y, scores, counts=counts))
    spelled = {name: column.repeat(counts) for name, column in scores.items()}
    spelled_out = changes_of(rw.Results(y.repeat(counts), spelled))
    assert (counted.counts, counted.tpr) == (spelled_out.counts, spelled_out.tpr)
    light, heavy = (changes_of(rw.Results(y, scores, sample_weight=k * counts)) for k in (0.1, 70))
    assert [light.tpr.low, light.tpr.p_value] == pytest.approx([heavy.tpr.low, heavy.tpr.p_value])
    assert light.tpr.p_value > counted.tpr.p_value
    assert "The counts are sums of weights." in light.notes


def test_clusters_get_the_spread_that_leaving_each_out_gives():
    y, scores = two_models(1200)
    clusters = np.arange(1200) // 8
    scores["v2"] += np.random.default_rng(1).normal(size=150)[clusters]
    changes = changes_of(rw.Results(y, scores, clusters=clusters))
    moves = (scores["v2"] >= 0.5).astype(int) - (scores["v1"] >= 0.5)
    without = [moves[(y == 1) & (clusters != cluster)].mean() for cluster in range(150)]
    sd = math.sqrt(149 * np.var(without))
    assert changes.tpr.high - changes.tpr.low == pytest.approx(2 * 1.96 * sd, rel=0.02)
    as_rows = changes_of(rw.Results(y, scores)).tpr
    assert changes.tpr.high - changes.tpr.low > 1.1 * (as_rows.high - as_rows.low)
    assert changes.tpr.method == "paired jackknife, by cluster"


def test_folds_widen_the_interval_and_repeats_add_no_evidence():
    y, scores = two_models()
    plain = changes_of(rw.Results(y, scores))
    folded = rw.Results(y, scores, folds=np.arange(400) // 80)
    assert changes_of(folded, retraining=False).tpr == plain.tpr
    widened = changes_of(folded).tpr
    ratio = (widened.high - widened.low) / (plain.tpr.high - plain.tpr.low)
    assert ratio == pytest.approx(math.sqrt(2.5), rel=0.03)
    thrice = changes_of(repeated(y, scores, 3))
    assert thrice.counts == plain.counts
    assert thrice.tpr.low == pytest.approx(widened.low, abs=1e-3)
    assert thrice.rows("fn", "tp").tolist() == plain.rows("fn", "tp").tolist()


def test_two_thresholds_of_one_classifier_move_rows_one_way():
    labels = pd.Series([0, 0, 1, 1, 1, 0], index=list("abcdef"))
    results = rw.Results(labels, [1, 4, 3, 5, 6, 2], details={"n": range(6)})
    changes = results.changes(results.at(5), results.at(3))
    moved = changes.to_frame()[["old_cell", "new_cell", "n"]]
    assert moved.T.to_dict("list") == {"c": ["fn", "tp", 2], "b": ["tn", "fp", 1]}
    assert changes.rows("tp", "tp").tolist() == ["d", "e"]
    assert changes.in_words.startswith(
        "Going from score at 5 to score at 3 gains 1 true positive and loses 0 (sensitivity +33.3"
    )
    assert results.changes(results.at(5), results.at(5)).to_frame().empty


def test_points_from_other_rows_are_applied_and_chosen_ones_carry_a_caveat():
    results = rw.Results(*two_models())
    tuning = rw.Results(*two_models(seed=1))
    elsewhere = results.changes(*(tuning.choose("youden", name) for name in ("v1", "v2")))
    assert elsewhere.new.tp == results.at(tuning.choose("youden", "v2")).tp
    assert OF_THRESHOLDS in repr(elsewhere)
    assert OF_THRESHOLDS in repr(elsewhere.tpr)
    assert changes_of(results).notes == ()


def test_a_cohort_without_positives_keeps_its_test_of_the_fpr():
    y, scores = two_models()
    changes = changes_of(rw.Results(y, scores).by(y)[0])
    assert math.isnan(changes.tpr.difference)
    assert "there is no sensitivity" in changes.in_words
    assert changes.fpr.p_value == changes_of(rw.Results(y, scores)).fpr.p_value


def test_what_cannot_be_compared_is_refused():
    results = rw.Results(*two_models())
    with pytest.raises(ValueError, match="same target"):
        results.changes(results.at(0, "v1", 0), results.at(0, "v2", 1))
    with pytest.raises(TypeError, match="old must be an OperatingPoint"):
        results.changes("v1", "v2")
    with pytest.raises(ValueError, match="truth stays the same"):
        changes_of(results).rows("fp", "tp")
    with pytest.raises(ValueError, match="level"):
        changes_of(results, level=95)


def test_the_report_states_the_changes_and_holds_no_details(tmp_path):
    y, scores = two_models()
    results = rw.Results(y, scores, details={"prompt": [f"secret{at}" for at in range(400)]})
    analysis = rw.Analysis(results, rule="max_fpr", limit=0.1, picked_case=3, preview=repr)
    page = rw.report(analysis, tmp_path / "report.html").read_text(encoding="utf-8")
    sentence = results.changes(*analysis.points.values()).in_words
    assert sentence.replace("<", "&lt;") in page
    for output in (page, str(analysis.settings), analysis.summary().to_csv(), repr(analysis)):
        assert "secret" not in output
    assert not {"preview", "picked_case", "picked_position"} & analysis.settings.keys()


@pytest.mark.parametrize("sign", [1, -1])
def test_the_interval_between_two_thresholds_is_of_the_share_that_moved(sign):
    direction = "higher" if sign > 0 else "lower"
    results = rw.Results(np.arange(40) >= 20, sign * np.arange(40), direction=direction)
    loose, strict = results.at(sign * 25), results.at(sign * 28)
    changes = results.changes(loose, strict)
    wilson = binomtest(3, 20).proportion_ci(method="wilson")
    assert [changes.tpr.low, changes.tpr.high] == pytest.approx([-wilson.high, -wilson.low])
    assert changes.fpr.low < changes.fpr.high == 0
    assert results.changes(strict, loose).tpr.low == pytest.approx(wilson.low)
    unchanged = results.changes(loose, loose).tpr
    assert unchanged.low == unchanged.high == 0
    assert "to score flagging nothing" in results.changes(loose, results.at(sign * 99)).in_words
