"""The report's contents. Its slider is moved in browser/test_report.py."""

import re
from html import escape

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.export.report import make_report
from rocwidgets.export.report.stops import FEWEST_ROWS
from rocwidgets.export.report.variants import MOST_DRAWN
from rocwidgets.inference.decisions.decision import FLATTERED
from rocwidgets.teaching.state import Simulation
from rocwidgets.text.formatting import count_text, percent
from tests.reports import COUNTED, PRIVATE, Page, counted, two_equal_models, visits
from tests.studies import MARKUP, scored, settings_of, sites, study, three_classes

LABELS, SCORES = scored(3000, ["only"], decimals=12)
SCORE = SCORES["only"]
POSITIVE = LABELS == 1
WEIGHTS = np.arange(3000) % 7 + 1
CELLS = ("tp", "fn", "fp", "tn")


def expect_exact_stops(page, positive, scores, **how):
    for stop, threshold in enumerate(page.texts["threshold"]):
        expected = map(count_text, counted(threshold, positive, scores, **how))
        assert [page.texts[cell][stop] for cell in CELLS] == list(expected), threshold
    ends = ["flag nothing", "flag everything"][:: 1 if how.get("lower") else -1]
    assert [page.texts["threshold"][end] for end in (0, -1)] == ends


@pytest.mark.parametrize(
    ("options", "settings", "how"),
    [
        ({}, {}, {}),
        ({"folds": np.arange(3000) % 4}, {"averaging": "vertical", "rule": "max_fpr"}, {}),
        ({"counts": WEIGHTS}, {"threshold": 0.25}, {"weights": WEIGHTS}),
        ({"sample_weight": WEIGHTS / 4}, {"prior": 0.01}, {"weights": WEIGHTS / 4}),
        ({"direction": "lower"}, {"threshold": -np.inf}, {"lower": True}),
        ({"direction": "lower"}, {"rule": "eer"}, {"lower": True}),
    ],
)
def test_every_stop_has_the_counts_of_its_threshold(options, settings, how):
    analysis = rw.Analysis(rw.Results(LABELS, SCORE, **options), **settings)
    before = settings_of(analysis)
    page = Page.of(analysis)
    expect_exact_stops(page, POSITIVE, SCORE, **how)
    assert 100 < len(page.texts["threshold"]) <= 303
    point = analysis.operating_point
    assert page.texts["threshold"][page.home] == scene_of(analysis).decision().threshold_words
    assert [cell.split()[0] for row in page.tables[0][1:] for cell in row[1:]] == [
        count_text(getattr(point, cell)) for cell in CELLS
    ]
    assert page.texts["precision"][page.home] == percent(point.precision)
    assert ("weighted cases" in page.words) == ("sample_weight" in options)
    assert ("Precision (PPV)*" in page.words) == ("prior" in settings)
    assert ("set by hand" in page.words) == ("threshold" in settings)
    assert ("or less." in page.texts["headline"][1]) == ("direction" in options)
    assert settings_of(analysis) == before


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("scale", [1e-300, 1e300, np.inf])
def test_scores_of_any_size_are_counted_exactly(scale, direction):
    scores = np.where(np.abs(SCORE[:200]) > 1.5, scale, min(scale, 1)) * SCORE[:200]
    page = Page.of(rw.Analysis(rw.Results(LABELS[:200], scores, direction=direction)))
    expect_exact_stops(page, POSITIVE[:200], scores, lower=direction == "lower")


def test_a_lazy_frame_is_counted_at_the_edges_of_its_bins():
    labels, scores = scored(200_000, ["score"], decimals=12)
    results = rw.Results.from_frame(
        pl.LazyFrame({"y": labels, **scores}), label="y", scores="score"
    )
    assert results.curve().auc_error
    expect_exact_stops(Page.of(rw.Analysis(results)), labels == 1, scores["score"])


def test_a_scale_stops_at_every_grade_and_shows_zones_and_marked_points():
    grades = np.digitize(SCORE, [-0.5, 0.5, 1.5, np.sort(SCORE)[-2]]) + 1
    reader = {"読影者": {"sensitivity": 0.8, "fpr": 0.125}}
    analysis = rw.Analysis(rw.Results(LABELS, grades), show_zones=True, marked_points=reader)
    page = Page.of(analysis)
    assert page.texts["threshold"] == ["flag everything", "2", "3", "4", "5", "flag nothing"]
    marked, zones = page.tables[-2:]
    assert marked[1] == ["読影者", "80.0%", "87.5%"]
    assert [row[2:4] for row in zones[1:]] == [
        list(map(count_text, counts)) for counts in analysis.zones.counts.values()
    ]


def test_one_class_stands_against_the_others():
    analysis = rw.Analysis(three_classes(), target="dog")
    page = Page.of(analysis)
    assert page.texts["fp"][page.home] == count_text(analysis.operating_point.fp)
    assert "Classes, worst first" in page.words
    assert "Calibration" not in page.words


def test_probabilities_bring_calibration_and_net_benefit():
    results = rw.Results(LABELS, expit(SCORE))
    page = Page.of(rw.Analysis(results))
    assert f"Brier {results.calibration().brier:#.3g}" in page.words
    assert "Decision curve" in page.words
    assert page.tables[-1][1][:2] == ["score", f"{results.calibration().brier:#.3g}"]


def test_an_unreachable_limit_gives_the_reason_and_no_counts():
    analysis = rw.Analysis(rw.Results([1, 0] * 30, range(60)), rule="min_precision", limit=0.99)
    page = Page.of(analysis)
    assert analysis.problem in page.words
    assert "ROC curve" in page.words
    assert not {"input", "script"} & {tag for tag, _ in page.tags}


def test_only_a_paired_test_calls_a_classifier_better():
    assert "finds it better than weak" in Page.of(rw.Analysis(study(folds=0), active="weak")).words
    for name in "ab":
        words = Page.of(rw.Analysis(two_equal_models(), active=name)).words
        assert "has the lowest cost on these rows. A paired test cannot tell it from" in words
        assert "lowest cost here" in words
        assert not {"better", "wins"} & set(words.split())


@pytest.mark.parametrize("cohort", [None, "town"])
def test_it_has_the_comparisons_of_the_screen(cohort):
    results = sites()[0] if cohort else study()
    analysis = rw.Analysis(results, **({"cohort": cohort} if cohort else {}))
    comparison = (results[cohort] if cohort else results).compare("good", "weak")
    assert comparison.in_words in Page.of(analysis, min_cohort_size=0).words


def test_held_out_rates_stand_beside_the_apparent_ones():
    analysis = rw.Analysis(study(folds=0))
    page = Page.of(analysis)
    point = analysis.operating_point
    held_out = analysis.held_out()
    assert page.tables[1][1][1:] == [percent(point.tpr), percent(held_out.tpr)]
    row = analysis.summary().iloc[0]
    interval = f"({percent(row.sensitivity_low)}–{percent(row.sensitivity_high)})"
    assert f"{percent(point.tpr)} {interval} held out {percent(held_out.tpr)}" in page.tables[3][1]
    assert FLATTERED in page.words
    assert "the choice of threshold" in page.words
    by_hand = Page.of(rw.Analysis(study(names=["only"]), threshold=0.5)).words
    assert "held out" not in by_hand.lower()
    assert "flatters" not in by_hand


@pytest.mark.parametrize("across", ["cohorts", "classifiers"])
@pytest.mark.parametrize("separate", [False, True])
def test_the_first_cohort_may_have_no_positives(separate, across):
    labels, scores = scored(150)
    labels[:30] = 0
    cohorts = rw.Results(labels, scores).by(["a"] * 30 + ["b"] * 120)
    analysis = rw.Analysis(rw.Cohorts(dict(cohorts)) if separate else cohorts, across=across)
    page = Page.of(analysis)
    assert f"{cohorts['b'].curve('good').auc:.3f}" in page.words
    assert (analysis.problem or "There are no positives.") in page.words


def test_it_says_what_was_counted_and_nothing_private(tmp_path):
    page = Page.of(rw.Analysis(visits(tmp_path)))
    assert all(fact in page.words for fact in COUNTED)
    assert not any(secret in page.source for secret in PRIVATE)


def test_the_notes_of_the_results_are_said_once():
    with pytest.warns(rw.DataWarning):
        results = rw.Results(LABELS[:99], np.append(SCORE[:98], np.nan), dropna=True)
    assert Page.of(rw.Analysis(results)).words.count(results.notes[0]) == 1


@pytest.mark.parametrize(
    "settings",
    [{"tune_on": "town"}, {"cohort": "well"}, {"across": "classifiers", "cohort": "well"}],
)
def test_every_cohort_follows_the_slider(settings):
    cohorts, labels, scores, site = sites()
    analysis = rw.Analysis(cohorts, **settings)
    page = Page.of(analysis, min_cohort_size=0)
    for place, name in enumerate(cohorts):
        rows = labels[site == name] == 1, scores["good"][site == name]
        counts = (counted(threshold, *rows) for threshold in page.texts["threshold"])
        assert page.texts[f"fpr-{place}"] == [percent(fp / (fp + tn)) for *_, fp, tn in counts]
    marked = [row[0] for row in page.tables[2] if "chosen here" in row[0]]
    assert marked == (["town chosen here"] if "tune_on" in settings else [])
    assert f"chosen on {settings.get('tune_on', 'all cohorts together')}" in page.words


def test_it_holds_no_identifier_and_lists_no_single_rows():
    frame = pd.DataFrame({"y": LABELS[:60], "score": SCORE[:60]}, [f"P{n}X" for n in range(60)])
    results = rw.Results.from_frame(frame, label="y", scores="score")
    page = Page.of(rw.Analysis(results))
    assert not any(name in page.source for name in frame.index)
    assert not any(repr(abs(score))[:7] in page.words + str(page.texts) for score in frame["score"])
    flagged = np.array([page.texts["tp"], page.texts["fp"]], dtype=int).sum(axis=0)
    assert -np.diff(np.delete(flagged, page.home)).max() >= FEWEST_ROWS


def test_users_text_stays_text_and_nothing_is_fetched():
    name = "</script><img src=x>{{ 7 }}'\""
    cohorts = three_classes((name, MARKUP, "fox"), (name + "!", "b")).by([name, MARKUP] * 45)
    points = {name: {"tpr": 0.5, "fpr": 0.5}}
    page = Page.of(rw.Analysis(cohorts, target=name, marked_points=points), title=name)
    tags = [tag for tag, _ in page.tags]
    assert (tags.count("script"), tags.count("img")) == (2, 0)
    assert page.words.startswith(name)
    assert f">{escape(MARKUP)}</text>" in page.source
    assert name in page.texts["outcome-1"][0]
    links = (
        value
        for _, attributes in page.tags
        for key, value in attributes.items()
        if key.endswith(("href", "src"))
    )
    assert all(link.startswith("#") for link in links)


def test_a_crowd_is_listed_whole_and_drawn_in_part():
    names = [f"model {number}" for number in range(200)]
    results = study(names=names, folds=0)
    page = Page.of(rw.Analysis(results, active=names[-1]))
    by_auc = sorted(names, key=lambda name: -results.curve(name).auc)
    for table in page.tables[2:4]:
        assert [row[0] for row in table[1:]] == by_auc
    assert sum(f"{name}: AUC" in page.words for name in names) == MOST_DRAWN
    assert f"{names[-1]}: AUC" in page.words


def test_fifty_cohorts_fit_in_a_megabyte():
    labels, scores = scored(100_000, ["risk"], decimals=12)
    cohorts = rw.Results(labels, expit(scores["risk"])).by(np.arange(100_000) // 2000)
    assert len(make_report(rw.Analysis(cohorts)).content) < 1_000_000


def test_a_teaching_widget_can_be_reported():
    playground = Simulation()
    page = Page.of(playground)
    assert page.texts["tp"][page.home] == count_text(playground.operating_point.tp)


def test_a_refused_call_leaves_the_file_as_it_was(tmp_path):
    file = rw.report(study(), tmp_path / "report.html")
    written = file.read_bytes()
    with pytest.raises(ValueError, match="No classifier"):
        rw.report(rw.Analysis(study(), selected=[]), file)
    with pytest.raises(ValueError, match=r"\.html"):
        rw.report(study(), tmp_path / "report.pdf")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [written]


@pytest.mark.parametrize("asked", [False, True])
def test_it_speaks_the_screens_words_and_gives_detection_costs_only_when_asked(asked):
    _, labels, scores, site = sites()
    cohorts = rw.Results(labels, {name: expit(it) for name, it in scores.items()}).by(site)
    settings = {"tune_on": "town", "recalibration": "logistic", "prior": 0.1, "show_zones": True}
    analysis = rw.Analysis(cohorts, likelihood_ratios=asked, **settings)
    kinds = ("rates", "recalibration")
    paper = " ".join(str(rw.paper_table(analysis, of=kind)) for kind in kinds)
    for text in (Page.of(analysis, min_cohort_size=0).words, paper):
        assert not re.findall(r"(?i)\bhits\b|false.alarm|\btargets\b|undecided|a prior of", text)
        assert ("minDCF" in text) == ("Cllr" in text) == asked
