"""One threshold for all cohorts, and the tests between them."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rocwidgets as rw
from rocwidgets.sources.rows import Rows
from tests.cohorts.sites import SITES, patients


def by_site(frame, **options):
    return rw.Results(frame.label, {"svm": frame.svm}, **options).by(frame.site)


def of_counts(**counts):
    """Cohorts whose positives are (flagged, passed) at a threshold of 1."""
    return rw.Cohorts(
        {name: rw.Results([1, 1, 0], [2, 0, 0], counts=[*two, 50]) for name, two in counts.items()}
    )


def test_the_unpaired_test_is_that_of_proc(reference, reference_dir):
    entry, frame = reference["asah.csv"], pd.read_csv(reference_dir / "asah.csv")
    for pair in entry["delong_unpaired"]:
        results = rw.Results(frame[entry["label"]] == entry["target"], frame[pair["score"]])
        found = results.by(frame[pair["by"]]).compare(pair["a"], pair["b"])
        expected = [pair["auc_a"] - pair["auc_b"], pair["statistic"], pair["p"]]
        assert [found.difference, found.z, found.p_value] == pytest.approx(expected, rel=1e-10)
        reach = stats.t.ppf(0.975, pair["df"]) * expected[0] / expected[1]
        assert [found.low, found.high] == pytest.approx([expected[0] - reach, expected[0] + reach])


def test_a_small_cohort_that_looks_best_is_not_declared_so():
    large = patients(2000).assign(site="large")
    scores = [*range(21), 18.5, 19.5, *range(30, 37)]
    small = pd.DataFrame({"label": [0] * 21 + [1] * 9, "svm": scores, "site": "small"})
    large["svm"] += large.label * 0.7
    cohorts = by_site(pd.concat([large, small], ignore_index=True))
    assert cohorts.compare("small", "large", method="delong").p_value < 0.001
    assert cohorts.compare("small", "large").p_value > 0.05
    assert cohorts.test().pairs[0].p_adjusted > 0.05


def test_a_difference_of_rates_has_newcombes_interval():
    # Newcombe (1998), Statistics in Medicine 17, table II, method 10.
    for a, b, limits in [
        ((56, 14), (48, 32), (0.0524, 0.3339)),
        ((9, 1), (3, 7), (0.1705, 0.8090)),
    ]:
        found = of_counts(a=a, b=b).compare("a", "b", measure="tpr", threshold=1)
        assert (found.low, found.high) == pytest.approx(limits, abs=5e-5)
        tests = [stats.chi2_contingency([a, b], False, power) for power in (0, 1)]
        assert found.p_value == pytest.approx(max(test.pvalue for test in tests))


def test_the_test_across_cohorts_comes_before_holms_pairs():
    counts = {"a": (60, 40), "b": (50, 50), "c": (35, 65)}
    found = of_counts(**counts).test(measure="tpr", threshold=1)
    expected = stats.chi2_contingency(list(counts.values()))
    assert (found.statistic, found.p_value) == pytest.approx(expected[:2])
    pairs = found.to_frame().sort_values("p_value")
    holm = np.maximum(pairs.p_value * [3, 2, 1], found.p_value)
    assert list(pairs.p_adjusted) == pytest.approx(list(holm))


def test_gaps_are_those_that_audits_quote():
    frame = patients()
    found, flagged = by_site(frame).gaps(0.5), frame.svm >= 0.5
    among = {"tpr": frame.label == 1, "fpr": frame.label == 0, "flagged": frame.label >= 0}
    for measure, rows in among.items():
        rates, gap = flagged[rows].groupby(frame.site).mean(), getattr(found, measure)
        assert (gap.highest, gap.lowest) == (rates.idxmax(), rates.idxmin())
        assert (gap.difference, gap.ratio) == pytest.approx(
            (np.ptp(rates), rates.min() / rates.max())
        )
        assert 0 <= gap.low < gap.difference < gap.high
    assert found.equalized_odds == max(found.tpr.difference, found.fpr.difference)


@pytest.mark.parametrize("measure", ["auc", "tpr", "fpr", "precision", "flagged"])
def test_clusters_that_span_cohorts_narrow_the_difference_as_pairing_does(measure):
    before = patients(400).assign(site="before", patient=np.arange(400))
    noise = np.random.default_rng(1).normal(0, 0.2, 400)
    after = before.assign(site="after", svm=before.svm + noise)
    frame = pd.concat([before, after], ignore_index=True)
    asked = {"measure": measure, "threshold": None if measure == "auc" else 0.5}
    paired, unpaired = (
        by_site(frame, clusters=clusters).compare("before", "after", **asked)
        for clusters in (frame.patient, frame.index)
    )
    assert paired.high - paired.low < 0.6 * (unpaired.high - unpaired.low)
    if measure == "auc":
        wide = rw.Results(before.label, {"a": before.svm, "b": after.svm}).compare("a", "b")
        assert paired.z == pytest.approx(wide.z, rel=0.01)


@pytest.mark.parametrize("measure", ["auc", "tpr", "precision", "flagged"])
def test_equal_weights_of_any_scale_change_little_and_folds_widen(measure):
    frame, asked = patients(), {"measure": measure, "threshold": None if measure == "auc" else 0.5}
    plain, weighted, folded = (
        by_site(frame, **options).compare("north", "south", **asked)
        for options in ({}, {"sample_weight": np.full(300, 1e-3)}, {"folds": np.arange(300) % 5})
    )
    assert (weighted.low, weighted.high) == pytest.approx((plain.low, plain.high), abs=0.01)
    assert abs(folded.z) < abs(plain.z)


@pytest.mark.parametrize("tune_on", [*SITES, None])
def test_the_rule_chooses_in_one_place_and_that_place_is_marked(tune_on):
    frame = patients()
    own = frame if tune_on is None else frame[frame.site == tune_on]
    threshold = rw.Results(own.label, own.svm).choose("max_fpr", limit=0.1).threshold
    split = by_site(frame)
    separate = rw.Cohorts(
        {s: rw.Results(r.label, {"svm": r.svm}) for s, r in frame.groupby("site")}
    )
    for cohorts in (split, separate):
        table = cohorts.summary(rule="max_fpr", limit=0.1, tune_on=tune_on).set_index("cohort")
        assert set(table.threshold) == {threshold}
        assert set(table.rule) == {"max_fpr"}
        flagged = frame.svm >= threshold
        assert dict(table.flagged) == pytest.approx(dict(flagged.groupby(frame.site).mean()))
        assert list(table.chose_threshold) == [tune_on in (site, None) for site in SITES]


def test_the_default_place_is_the_first_of_a_mapping_and_all_rows_of_by():
    split = by_site(patients())
    assert split.summary(rule="youden").chose_threshold.all()
    assert list(rw.Cohorts(dict(split)).summary(rule="youden").chose_threshold) == [
        True,
        False,
        False,
    ]
    assert "threshold" not in split.summary()


def test_a_point_remembers_the_rows_that_chose_it():
    cohorts = by_site(patients())
    point = cohorts["north"].choose("youden", fn_cost=3)
    for given in (point, cohorts["south"].at(point), cohorts.at(point)["south"], {"svm": point}):
        table = cohorts.summary(threshold=given)
        assert list(table.chose_threshold) == [False, True, False]
        assert set(table.fn_cost) == {3}
    for given in (point.threshold, cohorts["north"].at(0.5)):
        assert not cohorts.summary(threshold=given).chose_threshold.any()
    assert "'north'" in cohorts.gaps(point).tpr.notes[0]


def test_a_limit_out_of_reach_is_a_note():
    table = of_counts(a=(1, 1), b=(2, 2)).summary(rule="min_tpr", limit=0.99, confidence=0.95)
    assert table.threshold.isna().all()
    assert table.notes.str.len().all()
    assert table.auc.notna().all()


@pytest.mark.parametrize(
    "ask",
    [
        lambda cohorts: cohorts.compare("north", "west"),
        lambda cohorts: cohorts.compare("north", "north"),
        lambda cohorts: cohorts.compare("north", "south", measure="tpr"),
        lambda cohorts: cohorts.compare("north", "south", threshold=0.5),
        lambda cohorts: cohorts.test(measure="accuracy", threshold=0.5),
        lambda cohorts: cohorts.gaps(math.nan),
        lambda cohorts: cohorts.summary(threshold=0.5, tune_on="north"),
        lambda cohorts: cohorts.summary(tune_on="west"),
        lambda cohorts: cohorts.at(rw.Results([0, 1], [3, 2], direction="lower").at(2)),
    ],
)
def test_bad_arguments_are_refused(ask):
    with pytest.raises((ValueError, TypeError)):
        ask(by_site(patients()))


@pytest.mark.parametrize("measure", ["auc", "tpr", "precision", "flagged"])
@pytest.mark.parametrize("option", ["sample_weight", "clusters", "folds"])
def test_a_new_threshold_reads_no_rows(option, measure, monkeypatch):
    frame = patients()
    column = {
        "sample_weight": 1 + np.arange(300) % 3,
        "clusters": frame.site + frame.sex + (frame.index % 9).astype(str),
        "folds": np.arange(300) % 3,
    }
    explorer = rw.explore(
        by_site(frame, **{option: column[option]}), view="cohorts", cohort_measure=measure
    )
    explorer.threshold = 0.2
    explorer.runner.wait()
    copies, where = [], Rows.where
    monkeypatch.setattr(Rows, "where", lambda *given: copies.append(1) or where(*given))
    explorer.threshold = 0.7
    explorer.runner.wait()
    assert {point.threshold for point in explorer.cohort_points.values()} == {0.7}
    assert not copies
    explorer.close()
