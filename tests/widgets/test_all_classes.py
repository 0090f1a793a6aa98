"""The table, the controls, the panels and the outputs of all classes at once."""

import json
from contextlib import closing

import numpy as np
import polars as pl
import pytest

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.tables.cohort_table import cohort_table
from tests import many_classes
from tests.many_classes import class_scores
from tests.studies import MARKUP, study, three_classes
from tests.widgets.screen import PANELS, TABS, drag, errors_of, markup_of, text_of, traffic, words

TWO = ("new", "old")


def explore(results, **settings):
    explorer = rw.explore(results, **settings)
    explorer.runner.wait()
    return closing(explorer)


def in_two_sites():
    """The site "small" lacks the classes 0 and 1."""
    labels, _ = class_scores(5, 350)
    site = np.where((labels > 1) & (np.arange(350) < 140), "small", "large")
    return many_classes.classes(names=TWO, folds=np.arange(350) // 175).by(site)


def lazy():
    labels, scores = class_scores(3, 200)
    names = np.array(["a", "b", "c"])
    frame = pl.DataFrame({"label": names[labels], **dict(zip(names, scores.T, strict=True))})
    return rw.Results.from_frame(frame.lazy(), label="label")


def with_interval(interval):
    return f"{interval.estimate:.3f} ({interval.low:.3f}–{interval.high:.3f})"


@pytest.mark.parametrize("count", [5, 45])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_table_has_each_class_s_size_auc_and_interval_worst_first(count, weighted):
    labels, _ = class_scores(count, 1500)
    weights = 1 + np.arange(1500) % 4 if weighted else None
    results = many_classes.classes(count, 1500, sample_weight=weights)
    table = cohort_table(scene_of(rw.Analysis(results, across="classes")))
    areas = results.class_auc()
    assert [series.key for series in table.rows] == sorted(areas, key=areas.get)
    for series, row in table.rows.items():
        interval = results.auc_interval(target=series.key)
        assert row["rows"].value == (labels == series.key).sum()
        prevalence = np.average(labels == series.key, weights=weights)
        assert row["prevalence"].value == pytest.approx(prevalence)
        limits = row["auc"].more["low"], row["auc"].more["high"]
        assert limits == pytest.approx((interval.low, interval.high))
        if count == 5:
            point = results.choose("cost", target=series.key)
            assert (row["threshold"].value, row["tpr"].value) == (point.threshold, point.tpr)


def test_the_control_draws_all_classes_and_a_row_makes_its_class_the_target():
    results = many_classes.classes()
    with explore(results) as explorer:
        controls = explorer.parts["cohort_controls"]
        assert controls.across.label == "One class"
        controls.across.label = "All classes"
        explorer.runner.wait()
        table = explorer.parts["cohort_table"]
        table.choice.value = 3
        assert (explorer.across, explorer.target) == ("classes", 3)
        explorer.target = 1
        assert table.choice.value == 1
        macro, micro = (results.auc_interval(average=name) for name in ("macro", "micro"))
        expected = f"Macro AUC {with_interval(macro)} Micro AUC {with_interval(micro)}"
        assert words(table.averages.value) == expected


def test_two_classes_get_no_control_and_no_column():
    with explore(study()) as explorer:
        assert not {"cohort_controls", "cohort_table"} & explorer.parts.keys()
        assert "Macro" not in text_of(explorer)


def test_classifiers_are_compared_on_the_macro_auc_too():
    results = many_classes.classes(names=TWO)
    with explore(results, panel="compare") as explorer:
        for name in TWO:
            of_target = results.auc_interval(name, target=explorer.target)
            macro = results.auc_interval(name, average="macro")
            row = f"{name} {with_interval(of_target)} {with_interval(macro)}"
            assert row in text_of(explorer.parts["toggles"])
        sentence = words(results.compare(*TWO, average="macro").in_words)
        pairs = explorer.comparisons()
        for explorer.across in ("classifiers", "classes"):
            explorer.runner.wait()
            assert sentence in text_of(explorer.parts["compare"])
            assert explorer.comparisons() == pairs


def test_in_a_cohort_each_class_is_cut_where_the_other_cohort_chose():
    cohorts = in_two_sites()
    with explore(cohorts, across="classes", tune_on="large", cohort="small") as explorer:
        assert list(explorer.points) == ["2", "3", "4"]
        for name, point in explorer.points.items():
            chosen = cohorts["large"].choose("cost", classifier="new", target=int(name))
            counted = cohorts["small"].at(chosen)
            assert (point.threshold, point.tp, point.fp) == (
                chosen.threshold,
                counted.tp,
                counted.fp,
            )
        shown = text_of(explorer.parts["cohort_table"])
        assert "no positives" in shown
        assert "The mean AUC is of the 3 of 5 classes that have a curve here." in shown
        assert "macro" not in text_of(explorer).lower()


def test_the_summary_and_the_paper_s_table_have_each_class_at_its_own_threshold():
    results = many_classes.classes(names=TWO)
    analysis = rw.Analysis(results, across="classes", active="old", rule="youden")
    points = results.choose_each("youden", "old")
    frame = analysis.summary()
    assert frame["target"].tolist() == list(points)
    assert frame["threshold"].tolist() == [point.threshold for point in points.values()]
    heading, *lines = repr(rw.paper_table(analysis)).splitlines()
    assert heading.startswith("Class\t")
    for line, point in zip(lines, points.values(), strict=False):
        assert float(line.split("\t")[5].split()[0]) == pytest.approx(point.tpr, abs=0.005)
    assert "Each class in turn is the positive class. The classifier is old." in lines[-1]
    assert f"Macro AUC: {with_interval(results.auc_interval('old', average='macro'))}." in lines[-1]
    assert "positive (label" not in lines[-1]


def test_settings_keep_the_curves_and_every_class_s_threshold():
    results = many_classes.classes()
    with explore(results, across="classes", view="confusion", confusion_shares=True) as explorer:
        explorer.update(target=1, threshold=0.3, prior=0.2)
        explorer.target = 2
        with explore(results, **json.loads(json.dumps(explorer.settings))) as restored:
            assert restored.points == explorer.points
            assert restored.settings == explorer.settings


def test_a_click_on_a_cell_lists_the_rows_that_were_confused():
    labels, scores = class_scores(5, 350)
    with explore(many_classes.classes(), view="confusion") as explorer:
        heat_map = explorer.parts["confusion"]
        drag(heat_map.marks["handles"], (2, 0))
        explorer.runner.wait()
        assert (explorer.panel, explorer.cell) == ("cases", (0, 2))
        assert (heat_map.marks["opened"].x.min(), heat_map.marks["opened"].y.max()) == (1.5, 0.5)
        count = ((labels == 0) & (scores.argmax(axis=1) == 2)).sum()
        assert f"of {count}" in text_of(explorer.parts["cases"])


def test_a_gesture_among_many_classes_does_not_send_their_table():
    with explore(many_classes.classes(200, 2020), across="classes", view="classes") as explorer:
        explorer.threshold = 0.2
        explorer.runner.wait()
        with traffic() as sent:
            explorer.threshold = 0.01
        assert 0 < sum(size for _, size in sent) < 5000


def test_what_has_only_a_few_of_many_classes_says_so():
    only_a_few = "45 classes, only the worst few and the target class"
    settings = {"across": "classes", "view": "calibration", "panel": "measures"}
    with explore(many_classes.classes(45, 470), **settings) as explorer:
        assert only_a_few in text_of(explorer.parts["calibration"])
        assert only_a_few in words(explorer.parts["measures"].values.value)
        assert repr(rw.paper_table(explorer)).count(only_a_few) == 1
        with closing(rw.CohortTable(explorer)) as table:
            assert only_a_few not in text_of(table)


def test_horizons_are_called_horizons():
    with explore(many_classes.horizons(), across="classes") as explorer:
        assert explorer.parts["target"].dropdown.description == "Horizon"
        assert explorer.parts["cohort_controls"].across.label == "Horizons"
        shown = text_of(explorer.parts["cohort_table"])
        assert shown.startswith("Horizon Events")
        assert "estimates that allow for censoring" in shown
        assert "class" not in shown.lower()
        explorer.across = "classifiers"
        assert "Macro" not in text_of(explorer)


def test_a_class_s_name_stays_text():
    with explore(three_classes((MARKUP, "<i>", "fox")), across="classes") as explorer:
        assert MARKUP in text_of(explorer.parts["cohort_table"])
        assert "<i>" not in markup_of(explorer.parts["cohort_table"])


STUDIES = {
    "folds": three_classes,
    "cohorts": in_two_sites,
    "many": lambda: many_classes.classes(45, 470, names=TWO),
    "labels": many_classes.labels,
    "horizons": many_classes.horizons,
    "lazy": lazy,
}


@pytest.mark.parametrize("name", STUDIES)
def test_every_tab_and_panel_works(name):
    overlays = [trait for trait in rw.Analysis.class_trait_names() if trait.startswith("show_")]
    settings = dict.fromkeys(set(overlays) - {"show_bootstrap", "show_band"}, True)
    if name == "folds":
        settings |= {"averaging": "vertical", "prior": 0.1}
    if name == "cohorts":
        settings |= {"cohort": "small", "target": 0}
    with explore(STUDIES[name](), across="classes", **settings) as explorer:
        for trait, values in (("view", TABS), ("panel", PANELS)):
            for value in values:
                setattr(explorer, trait, value)
                assert errors_of(explorer) == {}
        explorer.runner.wait()
        assert errors_of(explorer) == {}
        assert len(explorer.summary()) == len(explorer.results.targets)


def report_of(analysis, folder):
    return words(rw.report(analysis, folder / "report.html").read_text("utf-8"))


@pytest.mark.parametrize("across", ["classifiers", "classes"])
def test_the_report_shows_every_class(across, tmp_path):
    results = many_classes.classes(3, 150, names=TWO)
    page = report_of(rw.Analysis(results, across=across), tmp_path)
    macro = with_interval(results.auc_interval("new", average="macro"))
    assert f"Every class Macro AUC: {macro}." in page
    assert page.count(f"macro average: AUC {macro}") == 1
    assert words(results.compare(*TWO, average="macro").in_words) in page
    assert "Each threshold was chosen on these rows, which flatters them." in page
    for title in ("Precision-recall curve", "Confusion matrix", "Classes, worst first"):
        assert title in page


def test_the_report_of_horizons_has_no_average_and_no_confusions(tmp_path):
    page = report_of(many_classes.horizons(), tmp_path)
    assert "Every horizon" in page
    assert "macro" not in page.lower()
    assert "Confusion matrix" not in page
