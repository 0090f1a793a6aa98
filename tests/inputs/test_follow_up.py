"""Follow-up: its weights against exact fractions and riskRegression, and its ways in."""

import json
import pickle
from datetime import timedelta
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.core.uncertainty import delong
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.plots.scope import scope_words
from rocwidgets.results import source_of
from tests.oracles import assert_close

pytestmark = pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")

STATUS = [1, 0, 1, 0, 1, 0]
TIME = [1, 2, 3, 4, 6, 7]
RISK = [0.9, 0.5, 0.3, 0.6, 0.4, 0.1]
FRAME = pd.DataFrame({"status": STATUS, "time": TIME, "risk": RISK})
# By time 5 the events weigh 1 and 5/4, and the two who are followed beyond it 15/8 each.
AUC = 13 / 18


class Patient(NamedTuple):
    time: float
    status: int
    score: int
    weight: int
    site: str


def uncensored_share(patients, until, *, inclusive):
    """The Kaplan-Meier curve of censoring, with events leaving first at tied times."""
    share = Fraction(1)
    for time in {each.time for each in patients}:
        if time < until or (inclusive and time == until):
            censored = sum(p.weight for p in patients if p.time == time and p.status == 0)
            later = sum(p.weight for p in patients if p.time > time)
            share *= Fraction(later, later + censored) if censored else 1
    return share


def weighted(patients, horizon):
    """Return the score and the exact weight of each positive, and those of each negative."""
    positives = []
    negatives = []
    for each in patients:
        if each.time > horizon:
            weight = each.weight / uncensored_share(patients, horizon, inclusive=True)
            negatives.append((each.score, weight))
        elif each.status:
            weight = each.weight / uncensored_share(patients, each.time, inclusive=False)
            (positives if each.status == 1 else negatives).append((each.score, weight))
    return positives, negatives


def assert_counts(results, horizon, positives, negatives):
    pairs = [((a > b) + Fraction(a == b, 2)) * u * v for a, u in positives for b, v in negatives]
    total = sum(u for _, u in positives) * sum(v for _, v in negatives)
    assert_close(results.curve(target=horizon).auc, float(sum(pairs) / total))
    for threshold in range(5):
        point = results.at(threshold, target=horizon)
        exact = [
            sum(weight for score, weight in side if (score >= threshold) == flagged)
            for flagged in (True, False)
            for side in (positives, negatives)
        ]
        assert_close([point.tp, point.fp, point.fn, point.tn], list(map(float, exact)))


def opened(patients, horizon, weights_as="sample_weight"):
    time, status, score, weight, _ = map(list, zip(*patients, strict=True))
    options = {weights_as: weight, "censored": 0, "pos_label": 1}
    return rw.Results(status, score, time=time, horizon=horizon, **options)


@st.composite
def studies(draw, sites="a"):
    """Patients with tied times and competing events. Each site has an event and a survivor."""
    step = draw(st.sampled_from([1, 0.5]))  # Whole times take another route than fractions.
    patient = st.builds(
        Patient,
        st.integers(0, 8).map(lambda steps: steps * step),
        st.integers(0, 2),
        st.integers(0, 4),
        st.integers(1, 3),
        st.sampled_from(sites),
    )
    fixed = [Patient(*row, site) for site in sites for row in [(1, 1, 3, 1), (9, 0, 1, 2)]]
    return fixed + draw(st.lists(patient, max_size=12))


@settings(max_examples=60)
@given(studies(), st.sampled_from(["sample_weight", "counts"]))
def test_counts_and_areas_equal_exact_fractions(patients, weights_as):
    results = opened(patients, [3, 1, 2.5], weights_as)
    assert results.targets == (1, 2.5, 3)
    for horizon in results.targets:
        positives, negatives = weighted(patients, horizon)
        assert sum(w for _, w in positives + negatives) == sum(p.weight for p in patients)
        assert_counts(results, horizon, positives, negatives)


@settings(max_examples=25)
@given(studies(sites="ab"))
def test_censoring_is_estimated_within_each_cohort_also_when_they_are_pooled(patients):
    sites = {site: [each for each in patients if each.site == site] for site in "ab"}
    frame = pd.DataFrame(patients)
    columns = {"label": "status", "scores": "score", "time": "time", "weight": "weight"}
    ways = [
        opened(patients, 3).by(frame.site),
        rw.Cohorts.from_frame(frame, by="site", horizon=3, pos_label=1, **columns),
        rw.Cohorts({site: opened(own, 3) for site, own in sites.items()}),
    ]
    a, b = (weighted(own, 3) for own in sites.values())
    for cohorts in ways:
        assert_counts(cohorts["a"], 3, *a)
        assert_counts(cohorts["b"], 3, *b)
        assert_counts(cohorts.pooled, 3, a[0] + b[0], a[1] + b[1])
        assert cohorts.description.follow_up.outcomes[3].patients == len(patients)


@settings(max_examples=40)
@given(studies(), st.sampled_from(["higher", "lower"]), st.sampled_from([1, 1e-6, 1e6]))
def test_the_variance_of_weighted_rows_is_that_of_their_influences(patients, direction, factor):
    time, status, score, weight, _ = map(np.array, zip(*patients, strict=True))
    weight = weight * np.where(np.arange(len(weight)) % 3, 1, factor)
    results = rw.Results(
        status, score, time=time, horizon=4, pos_label=1, sample_weight=weight, direction=direction
    )
    case = Case.of(source_of(results), None, None)
    assume(min(sampling.real_rows(case.source, 4)) > 1)
    scores = sampling.row_scores(case.source, case.classifier, 4)
    influences = delong.influences(case.curve, scores, sampling.sample_of(case.source, 4))
    quick = delong.deviation_of_weighted_rows(case.curve)
    assert quick == pytest.approx(delong.deviation(influences), rel=1e-6, abs=1e-8)


def test_the_breast_cancer_trial_equals_riskregression(reference_dir):
    references = json.loads((reference_dir / "follow_up.json").read_text())["gbsg.csv"]
    path = reference_dir / "gbsg.csv"
    ranked = rw.read(path, horizon=[each["horizon"] for each in references])
    for reference in references:
        horizon = reference["horizon"]
        results = rw.read(path, horizon=horizon)
        outcomes = ranked.description.follow_up.outcomes[horizon]
        assert outcomes.events == reference["events"]
        assert outcomes.censored == reference["censored_before"]
        for name, expected in reference["stats"].items():
            assert_close(ranked.curve(name, horizon).auc, expected["auc"])
            assert_close(results.curve(name).prevalence, reference["risk"])
            assert_close(results.calibration(name).brier, expected["brier"])
            wald = results.auc_interval(name, method="delong-wald")
            standard_error = (wald.high - wald.low) / 2 / 1.959964
            assert standard_error == pytest.approx(expected["auc_se"], rel=0.01)


def test_without_censoring_the_numbers_are_those_of_plain_labels():
    rng = np.random.default_rng(0)
    risk = rng.random(80)
    time = rng.exponential(1 / risk)
    followed = rw.Results(np.ones(80, dtype=int), risk, time=time, horizon=2)
    plain = rw.Results(time <= 2, risk)
    columns = ["auc", "auc_low", "auc_high", "threshold", "tp", "brier", "calibration_slope_low"]
    tables = [results.summary(rule="youden")[columns] for results in (followed, plain)]
    assert_close(*(table.to_numpy()[0].tolist() for table in tables))
    assert "estimates" not in str(followed.description)


def test_scaling_sampling_weights_scales_the_counts_and_nothing_else():
    weights = np.array([1, 2, 1, 3, 1, 2])
    points = [
        rw.Results(STATUS, RISK, time=TIME, horizon=5, sample_weight=scale * weights).at(0.35)
        for scale in (1, 0.001)
    ]
    assert [p.tp + p.fp + p.fn + p.tn for p in points] == pytest.approx([10, 0.01])
    assert points[0].precision == pytest.approx(points[1].precision)


def test_the_npv_allows_for_weights_that_depend_on_the_score():
    # 200 rows are not flagged and weigh 5 each, so their NPV is as unsure as that of 200 rows.
    sizes = [40, 160, 300, 300]
    labels, scores = np.repeat([[1, 0, 1, 0], [0.2, 0.2, 0.7, 0.7]], sizes, axis=1)
    weighted_rows = rw.Results(labels, scores, sample_weight=np.where(scores < 0.5, 5, 1))
    npv, plain = (
        results.rate_intervals(results.at(0.5)).npv
        for results in (weighted_rows, rw.Results(labels, scores))
    )
    assert (npv.low, npv.high) == pytest.approx((plain.low, plain.high))


def test_a_case_that_is_scored_in_two_repeats_is_one_patient():
    frame = pd.concat(
        FRAME.assign(id=range(6), repeat=repeat, fold=np.roll([0, 0, 0, 1, 1, 1], repeat))
        for repeat in (0, 1)
    )
    results = rw.Results.from_frame(frame, horizon=5, id="id", fold=["repeat", "fold"])
    assert results.curve().auc == pytest.approx(AUC)
    assert results.description.follow_up.outcomes[5] == (2, 0, 2, 2)


DAYS = pd.to_timedelta(TIME, unit="D")
SURVIVAL_LABELS = np.array(list(zip(STATUS, TIME, strict=True)), [("died", "?"), ("day", "f8")])
WORDS = ["relapse" if status else "lost" for status in STATUS]
LONG = pd.concat(FRAME.assign(id=range(6), model=name) for name in ("a", "b"))


@pytest.mark.parametrize(
    "open_results",
    [
        lambda: rw.Results(SURVIVAL_LABELS, RISK, horizon=5),
        lambda: rw.Results(STATUS, RISK, time=DAYS, horizon=pd.Timedelta(hours=120)),
        lambda: rw.Results(STATUS, RISK, time=list(DAYS), horizon=np.timedelta64(5, "D")),
        lambda: rw.Results(WORDS, RISK, time=TIME, horizon=5.0, censored="lost"),
        lambda: rw.Results(np.add(STATUS, 1), RISK, time=TIME, horizon=[5], censored=1),
        lambda: rw.Results([*STATUS, 1], [*RISK, 1], time=[*TIME, None], horizon=5, dropna=True),
        lambda: rw.Results([*STATUS, 9], [*RISK, 1], time=[*TIME, 1], horizon=5, ignore=[9]),
        lambda: rw.Results(STATUS, RISK, time=TIME, horizon=np.array(5), logits=True),
        lambda: rw.Results.from_frame(FRAME, horizon=5),
        lambda: rw.Results.from_frame(LONG, horizon=5),
        lambda: rw.Results.from_frame(
            pl.from_pandas(FRAME.assign(time=DAYS)), horizon=timedelta(days=5)
        ),
        lambda: rw.read(FRAME.to_csv(index=False).encode(), time="time", horizon=5),
        lambda: rw.read(
            FRAME.assign(time=DAYS).to_csv(index=False).encode(), horizon=timedelta(days=5)
        ),
        lambda: pickle.loads(pickle.dumps(rw.Results.from_frame(FRAME, horizon=5))),
    ],
)
def test_every_way_in_gives_the_same_curve(open_results):
    results = open_results()
    assert (results.targets, results.pos_label) == ((5,), 5)
    assert results.curve(results.classifiers[0]).auc == pytest.approx(AUC)


def test_a_duration_names_a_horizon_and_a_point_can_be_stored():
    horizons = [timedelta(days=3.5), timedelta(days=5)]
    results = rw.Results(STATUS, dict.fromkeys(horizons, RISK), time=DAYS, horizon=horizons)
    point = results.choose("youden", target=horizons[1])
    stored = rw.OperatingPoint.from_dict(json.loads(json.dumps(point.to_dict())))
    assert (stored.target, results.at(stored).tp) == (5, point.tp)
    assert "By the horizon 3.5 days: 2 events observed, 1 patient censored" in str(results)
    hours = rw.Results(STATUS, RISK, time=DAYS / 24, horizon=timedelta(hours=4))
    assert "event by 4 hours" in hours.description.headline


def test_every_output_of_counts_says_that_they_are_estimates():
    results = rw.Results(STATUS * 4, RISK * 4, time=TIME * 4, horizon=5)
    point = results.choose("youden")
    outputs = [
        repr(point),
        point._repr_html_(),
        repr(rw.OperatingPoint.from_dict(point.to_dict())),
        repr(results.held_out()),
        repr(results.zones(min_tpr=0.9, min_specificity=0.9)),
        results.summary().notes[0],
        repr(rw.paper_table(results)),
    ]
    for output in outputs:
        assert "estimates" in output
        assert "8 events observed, 8 patients censored" in output
        assert "Only 8 patients are followed" in output
    assert "as few as 8 followed" in scope_words(scene_of(rw.Analysis(results)))
    assert "Only 8 patients" in results.auc_interval().notes[0]


def test_other_labels_are_competing_events_and_the_description_says_so():
    results = rw.Results([1, 0, 2, 0, 1, 0], RISK, time=TIME, horizon=5, pos_label=1)
    point = results.at(0.2)
    assert (point.tp, point.fp, point.tn) == pytest.approx((1, 5 / 4 + 15 / 8, 15 / 8))
    assert "Any other label (2) is a competing event" in str(results.description)
    either = rw.Results([1, 0, 2, 0, 1, 0], RISK, time=TIME, horizon=5, pos_label=[1, 2])
    assert either.curve().auc == pytest.approx(AUC)


def test_one_score_ranks_for_all_horizons_but_is_no_ones_risk():
    results = rw.Results(STATUS, RISK, time=TIME, horizon=[2, 5])
    assert results.summary().auc.tolist() == pytest.approx([1, AUC])
    for method in (results.calibration, results.net_benefit):
        with pytest.raises(ValueError, match="Give each horizon its own risks"):
            method(target=5)
    assert "'score' only rank" in str(results.description)
    with pytest.raises(ValueError, match="own risks"):
        rw.paper_table(results, of="calibration")
    with pytest.raises(ValueError, match="Name a horizon"):
        results.curve()


EARLY = np.multiply(RISK, 0.5)
OWN_RISKS = FRAME.assign(early=EARLY)


@pytest.mark.parametrize(
    "open_results",
    [
        lambda **options: rw.Results(STATUS, {"m": {2: EARLY, 5: RISK}}, time=TIME, **options),
        lambda **options: rw.Results(STATUS, np.c_[RISK, EARLY], time=TIME, **options),
        lambda **options: rw.Results.from_frame(
            OWN_RISKS, scores={"m": {2: "early", 5: "risk"}}, **options
        ),
        lambda **options: rw.Results.from_frame(
            OWN_RISKS.rename(columns={"early": "m:2", "risk": "m:5"}), **options
        ),
    ],
)
def test_each_horizon_is_calibrated_on_its_own_risks(open_results):
    results = open_results(horizon=[5, 2])
    for horizon, risks in ((2, EARLY), (5, RISK)):
        alone = rw.Results(STATUS, risks, time=TIME, horizon=horizon)
        assert results.calibration(target=horizon).brier == alone.calibration().brier


def test_columns_that_end_in_a_status_are_classifiers_and_no_classes():
    frame = FRAME.drop(columns="risk").assign(p0=np.subtract(1, RISK), p1=RISK)
    assert rw.Results.from_frame(frame, horizon=5).classifiers == ("p0", "p1")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"time": [1, 2, -3, 4, 6, 7]}, r"time is negative in 1 row \(at position 2\)"),
        ({"time": [1, 2, np.inf, 4, 6, 7]}, "time is infinite"),
        ({"time": [1, 2, None, 4, 6, 7]}, "time is missing.*dropna=True"),
        ({"time": [1, 2, "3 y", 4, 6, 7]}, "'3 y'.*follow-up time as a number"),
        ({"time": TIME[1:]}, "time has 5 rows"),
        ({"time": pd.Timestamp("2020") + DAYS}, "holds dates"),
        ({"time": [*DAYS[:5], 7]}, "holds durations, but has 7 at position 5"),
        ({"time": DAYS}, "needs a unit"),
        ({"time": None}, "needs each patient's time"),
        ({"horizon": None}, "Pass horizon="),
        ({"horizon": timedelta(days=5)}, "must be one too"),
        ({"horizon": [5, 7]}, "No one is followed beyond the horizon 7.*longest follow-up is 7"),
        ({"horizon": 0.5}, "No one has the event.*same unit"),
        ({"horizon": [5, 5.0]}, "given twice"),
        ({"horizon": "5"}, "number above 0"),
        ({"horizon": np.nan}, "number above 0"),
        ({"horizon": []}, "1 to 100 horizons"),
        ({"horizon": [2, 5], "kind": "probability"}, "cannot be the risk by each"),
        ({"horizon": [2, 5], "y_score": np.ones((6, 3))}, "3 columns for 2 horizons"),
        ({"horizon": [2, 5], "y_score": {"m": {5: RISK}}}, "none by the horizon 2"),
        ({"y_true": np.add(STATUS, 1), "pos_label": 2}, "without an event.*censored="),
        ({"y_true": WORDS, "censored": "Lots"}, "without an event"),
        ({"y_true": [1, 0, 2, 0, 1, 0]}, "Which of 1, 2 is the event"),
        ({"y_true": [1, 0, 99, 0, 1, 0], "pos_label": 1}, "truth is not known"),
        ({"y_true": [0] * 6}, "every patient is censored"),
        ({"y_true": SURVIVAL_LABELS}, "has the times already"),
        ({"y_score": [abs] * 6}, "functions of time"),
        ({"y_score": {2: RISK}}, "none by the horizon 5"),
        ({"y_true": pd.Series(STATUS, name="CNSR")}, "without an event"),
        ({"pos_label": 0}, "cannot mean both"),
        ({"value": RISK}, "no profit"),
        ({"multilabel": True}, "cannot be multilabel"),
    ],
)
def test_bad_follow_up_is_refused_with_its_cause(changes, message):
    arguments = {"y_true": STATUS, "y_score": RISK, "time": TIME, "horizon": 5} | changes
    with pytest.raises((ValueError, TypeError), match=message):
        rw.Results(**arguments)


@pytest.mark.parametrize("method", [rw.Results.from_estimators, rw.Results.cross_validate])
def test_survival_labels_beside_an_estimator_are_refused(method):
    with pytest.raises(TypeError, match=r"rw.Results\(y, model.predict"):
        method(LogisticRegression(), np.c_[RISK], SURVIVAL_LABELS)


@pytest.mark.parametrize(
    ("time", "status"),
    [
        ("time", "status"),
        ("os_months", "OS_EVENT"),
        ("futime", "death"),
        ("T", "event"),
        ("Follow-up (days)", "label"),
        ("time_to_event", "y_true"),
        ("eventtime", "label"),
        ("time", "outcome"),
        ("time", "mortality"),
        ("OS.time", "OS"),
        ("duration", "observed"),
        ("T", "E"),
        ("stop", "event"),
        ("pfs", "progression"),
        ("ttodead", "died"),
        ("TIMECVD", "CVD"),
        ("months_to_default", "default"),
    ],
)
def test_a_time_beside_a_status_is_a_question(time, status):
    frame = FRAME.rename(columns={"time": time, "status": status})
    for table in (frame, pl.from_pandas(frame).lazy()):
        with pytest.raises(rw.Question, match="may hold follow-up times") as raised:
            rw.Results.from_frame(table, label=status, scores="risk")
        assert [remedy.argument for remedy in raised.value.remedies] == ["horizon", "time"]
        plain = rw.Results.from_frame(table, label=status, scores="risk", time=False)
        assert plain.curve().auc == pytest.approx(5 / 9)
    assert rw.Results.from_frame(frame, label=status, horizon=5).curve().auc == pytest.approx(AUC)


def test_a_label_that_was_made_from_the_status_is_not_taken_for_it():
    frame = FRAME.assign(y_true=[1, 0, 0, 0, 0, 0])
    with pytest.raises(rw.Question, match="beside the status in 'status'"):
        rw.Results.from_frame(frame)
    with pytest.raises(rw.Question, match="which column holds the true labels"):
        rw.Results.from_frame(frame, horizon=5)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (FRAME.rename(columns={"time": "years_smoking"}), "not evident which column holds it"),
        (FRAME.rename(columns={"risk": "cox:2"}), "none by the horizon 5"),
        (FRAME.rename(columns={"status": "survived"}), "without an event"),
        (FRAME.assign(start=[0, 1, 0, 0, 2, 0]), "starts late"),
        (FRAME.assign(patient=[1, 1, 2, 2, 3, 3]), "repeat with different times"),
    ],
)
def test_a_table_that_could_be_misread_at_a_horizon_is_refused(frame, message):
    with pytest.raises(ValueError, match=message):
        rw.Results.from_frame(frame, horizon=5)


def test_only_the_columns_of_the_horizons_are_taken():
    frame = OWN_RISKS.rename(columns={"early": "cox:2", "risk": "cox:5"})
    brier = rw.Results.from_frame(frame, horizon=5).calibration("cox").brier
    assert brier == rw.Results.from_frame(FRAME, horizon=5).calibration().brier


LABELLED = FRAME.rename(columns={"status": "label"})


@pytest.mark.parametrize(
    "frame",
    [
        LABELLED,
        LABELLED.assign(status=[200, 200, 404, 404, 200, 500]),
        LABELLED.assign(smoking_status=STATUS),
        LABELLED.rename(columns={"time": "follow_count"}),
        FRAME.rename(columns={"time": "age_years"}),
        FRAME.assign(time=pd.Timestamp("2020") + DAYS),
        FRAME.assign(time=np.add(TIME, 1.7e9)),
    ],
)
def test_other_times_raise_no_question(frame):
    results = rw.Results.from_frame(frame, label=frame.columns[0], scores="risk")
    assert results.description.follow_up is None


def test_a_column_called_censored_may_mean_either():
    frame = FRAME.drop(columns="status").assign(censored=np.subtract(1, STATUS))
    with pytest.raises(rw.Question, match="without an event"):
        rw.Results.from_frame(frame, horizon=5)
    assert rw.Results.from_frame(frame, horizon=5, censored=1).curve().auc == pytest.approx(AUC)


def test_lazy_frames_and_unlike_cohorts_are_refused():
    with pytest.raises(ValueError, match="lazy frame cannot take time"):
        rw.Results.from_frame(pl.from_pandas(FRAME).lazy(), time="time", horizon=5)
    at_five = rw.Results.from_frame(FRAME, horizon=5)
    for other in (rw.Results.from_frame(FRAME, horizon=4), rw.Results(STATUS, RISK)):
        with pytest.raises(ValueError, match="differ in their follow-up"):
            rw.Cohorts({"a": at_five, "b": other})


def test_few_patients_beyond_a_horizon_and_falling_risks_are_warned_of():
    with pytest.warns(rw.DataWarning, match="Only 2 patients are followed beyond the horizon 5"):
        rw.Results(STATUS, RISK, time=TIME, horizon=5)
    survival = {2: np.subtract(1, EARLY), 5: np.subtract(1, RISK)}
    results = rw.Results(STATUS, survival, time=TIME, horizon=[2, 5])
    assert any("survival probabilities" in note for note in results.notes)


def test_a_cohort_that_is_not_followed_beyond_a_horizon_has_no_numbers_there(tmp_path):
    recent = FRAME.assign(time=np.divide(TIME, 2), site="recent")
    frame = pd.concat([FRAME.assign(site="old"), recent], ignore_index=True)
    cohorts = rw.Cohorts.from_frame(frame, by="site", horizon=[2, 5])
    assert any("horizon 5 in the cohort recent. Those patients" in note for note in cohorts.notes)
    table = cohorts.summary(threshold=0.35).set_index(["cohort", "target"])
    assert table.loc[("recent", 5), ["auc", "sensitivity"]].isna().all()
    assert table.loc[("recent", 5), ["positives", "censored"]].tolist() == [3, 3]
    assert table.loc[("recent", 2), "auc"] > 0
    for together in (cohorts, rw.Cohorts(dict(cohorts))):
        point = together.pooled.at(0.35, target=5)
        assert point.positives + point.negatives == pytest.approx(6)
        assert "2 events observed, 2 patients censored.\nLeft out: 6 patients" in repr(point)
        assert together.description.follow_up.left_out == {2: 0, 5: 6}
    rw.report(rw.Analysis(cohorts, target=5), tmp_path / "report.html", min_cohort_size=4)
    assert "Withheld" not in (tmp_path / "report.html").read_text(encoding="utf-8")
