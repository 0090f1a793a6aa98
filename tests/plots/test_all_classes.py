"""The curves, averages, dots and confusions of all classes, against scikit-learn."""

import numpy as np
import pytest
from matplotlib.path import Path as Polygon
from scipy.special import ndtri
from sklearn import metrics

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.plots.views import VIEWS
from rocwidgets.sources.row_source import RowSource
from tests import many_classes
from tests.many_classes import class_scores
from tests.studies import study


def across(results, **settings):
    return rw.Analysis(results, across="classes", **settings)


def draw(view, analysis):
    return VIEWS[view](analysis, wait=True)


def curve_names(plot):
    return [series.name for series in plot.legend]


def area_under(line):
    return np.trapezoid(line.y, line.x)


def legend_of(axes):
    return [" ".join(text.get_text().split()) for text in axes.get_legend().get_texts()]


@pytest.mark.parametrize("decimals", [None, 1])
def test_each_curve_and_both_averages_have_the_area_that_scikit_learn_gives(decimals):
    labels, scores = class_scores(5, 350, decimals=decimals)
    truth = np.eye(5)[labels]
    layers = draw("roc", across(rw.Results(labels, scores, classes=range(5)))).layers
    for label, auc in enumerate(metrics.roc_auc_score(truth, scores, average=None)):
        assert area_under(layers[f"curve/{label}"]) == pytest.approx(auc, abs=1e-3)
    for average in ("macro", "micro"):
        auc = metrics.roc_auc_score(truth, scores, average=average)
        assert area_under(layers[f"average/{average}"]) == pytest.approx(auc, abs=1e-3)


def test_precision_is_at_each_class_s_own_prevalence_and_so_are_its_averages():
    labels, scores = class_scores(5, 7000)
    truth = np.eye(5)[labels]
    plot = draw("pr", across(rw.Results(labels, scores, classes=range(5))))
    for label, precision in enumerate(metrics.average_precision_score(truth, scores, average=None)):
        assert area_under(plot.layers[f"curve/{label}"]) == pytest.approx(precision, abs=4e-3)
    expected = {
        average: metrics.average_precision_score(truth, scores, average=average)
        for average in ("macro", "micro")
    }
    for average, precision in expected.items():
        assert area_under(plot.layers[f"average/{average}"]) == pytest.approx(precision, abs=4e-3)
    words = "average precision: macro {macro:.3f}, micro {micro:.3f}".format(**expected)
    assert (None, words) in plot.key


@pytest.mark.parametrize("rule", [{}, {"rule": "f1"}, {"rule": "max_fpr", "limit": 0.1}])
def test_each_class_has_the_threshold_and_the_prior_that_it_has_by_itself(rule):
    results = many_classes.classes()
    analysis = across(results, target=3, fn_cost=2, prior=0.6, **rule)
    analysis.update(target=1, threshold=0.3)
    analysis.target = 0
    together = analysis.points
    precisions = draw("pr", analysis).layers
    marks = draw("roc", analysis).layers["best"]
    others = [point for name, point in together.items() if name != "0"]
    assert np.allclose([marks.x, marks.y], np.transpose([(p.fpr, p.tpr) for p in others]))

    analysis.across = "classifiers"
    for analysis.target in results.targets:
        assert together[str(analysis.target)] == analysis.operating_point
        alone = draw("pr", analysis).layers["curve/new"]
        assert np.array_equal(precisions[f"curve/{analysis.target}"].y, alone.y)
    assert (together["1"].threshold, together["3"].prior) == (0.3, 0.6)


def test_a_drag_of_another_class_s_dot_moves_only_that_threshold():
    analysis = across(many_classes.classes(), target=0, rule="youden")
    before = analysis.points
    dot = before["4"].fpr, before["4"].tpr
    pick = draw("roc", analysis).pick
    assert pick(dot, None) == {"target": 4}
    analysis.update(**pick(dot, (0.5, 1)))
    assert list(analysis.kept_thresholds) == [("new", 4)]
    assert [name for name in before if analysis.points[name] != before[name]] == ["4"]


def test_in_a_crowd_only_the_worst_few_and_the_target_are_strong_and_named():
    results = many_classes.classes(20, 1100)
    areas = results.class_auc()
    strong = {*sorted(areas, key=areas.get)[:4], 19}
    analysis = across(results, target=19)
    lines = {label: draw("roc", analysis).layers[f"curve/{label}"] for label in areas}
    assert {label for label, line in lines.items() if line.opacity == 1} == strong
    assert len({lines[label].color for label in strong}) == 5
    legend = legend_of(rw.plot(analysis, "roc").axes[0])
    named = {int(words.partition(":")[0]) for words in legend if words[0].isdigit()}
    assert named == strong
    assert "other classes" in legend


@pytest.mark.parametrize("view", ["roc", "det", "pr"])
def test_the_band_holds_the_middle_nine_tenths_of_the_classes(view):
    labels, scores = class_scores(50, 2600)
    results = rw.Results(labels, scores, classes=range(50))
    areas = results.class_auc()
    ranked = sorted(areas, key=areas.get)
    plot = draw(view, across(results, target=ranked[-1], det_fpr_range=(1e-5, 0.9)))
    assert curve_names(plot) == [str(label) for label in (*ranked[:4], ranked[-1])]
    assert plot.describe("handles of the target", 0)[0] == str(ranked[-1])

    recall = 0.705
    values = []
    for label in range(50):
        fpr, tpr, _ = metrics.roc_curve(labels == label, scores[:, label], drop_intermediate=False)
        prior = np.mean(labels == label)
        first = fpr[tpr.searchsorted(recall)]
        precision = prior * recall / (prior * recall + (1 - prior) * first)
        values.append(precision if view == "pr" else first)
    low, high = np.quantile(values, [0.05, 0.95])
    place_of = {
        "roc": lambda fpr: (fpr, recall),
        "det": lambda fpr: (ndtri(fpr), ndtri(1 - recall)),
        "pr": lambda precision: (recall, precision),
    }[view]
    band = Polygon(np.column_stack([plot.layers["classes"].x, plot.layers["classes"].y]))
    probes = [0.5 * low, 1.5 * low + 0.002, 0.95 * high, 1.05 * high]
    assert [band.contains_point(place_of(probe)) for probe in probes] == [False, True, True, False]
    assert "middle 90% of 50 classes" in legend_of(rw.plot(results, ["roc", view]).axes[1])


@pytest.mark.parametrize("count", [30, 60])
def test_no_gesture_sorts_a_class_again(count, monkeypatch):
    analysis = across(many_classes.classes(count, 2500), target=0)
    for view in ("roc", "det", "pr", "classes"):
        draw(view, analysis)
    sorted_classes = []
    merged = RowSource.merged

    def spy(source, name, target):
        sorted_classes.append(target)
        return merged(source, name, target)

    monkeypatch.setattr(RowSource, "merged", spy)
    for change in ({"threshold": 0.2}, {"fn_cost": 7}, {"prior": 0.3}, {"target": 25}):
        analysis.update(**change)
        for view in ("roc", "det", "pr", "classes"):
            draw(view, analysis)
    assert sorted_classes in ([], [25])


def test_many_classes_merge_their_folds_and_say_so():
    results = many_classes.classes(45, 940, folds=np.arange(940) // 470)
    analysis = rw.Analysis(results, averaging="vertical")
    analysis.across = "classes"
    assert analysis.averaging == "merge"
    with pytest.raises(ValueError, match="Folds stay merged for the curves of more than 40"):
        across(results, averaging="vertical")


def test_two_classes_are_drawn_as_they_always_were():
    usual = draw("roc", rw.Analysis(study()))
    plot = draw("roc", across(study()))
    assert (list(plot.layers), plot.scope) == (list(usual.layers), usual.scope)
    assert legend_of(rw.plot(study()).axes[0]) == legend_of(rw.plot(rw.Analysis(study())).axes[0])


def test_results_that_name_no_class_are_plotted_with_all():
    results = many_classes.classes()
    legend = legend_of(rw.plot(results, "roc").axes[0])
    for line, average in zip(legend, ("macro", "micro"), strict=False):
        auc = results.auc_interval(average=average)
        assert line == f"{average} average: AUC {auc.estimate:.3f} ({auc.low:.3f}–{auc.high:.3f})"
    for line, (label, auc) in zip(legend[2:], results.class_auc().items(), strict=False):
        assert line.startswith(f"{label}: AUC {auc:.3f} (")
    assert "each class's threshold (Lowest cost)" in legend
    one = legend_of(rw.plot(many_classes.classes(pos_label=2), "roc").axes[0])
    assert one[0].startswith(f"new: AUC {results.class_auc()[2]:.3f}")


def test_horizons_keep_their_order_and_have_no_average():
    results = many_classes.horizons()
    analysis = across(results)
    assert curve_names(draw("roc", analysis)) == ["1", "3", "5"]
    assert not [name for name in draw("pr", analysis).layers if name.startswith("average")]
    forest = draw("classes", analysis)
    assert (forest.title, [name for _, name in forest.y.ticks]) == ("Horizons", ["5", "3", "1"])
    areas = [results.curve("full", horizon).auc for horizon in (1, 3, 5)]
    assert forest.layers["estimates"].x == pytest.approx(areas)
    assert not any("macro" in words or "class " in words for _, words in forest.key)


# The Confusion tab.


def numbers_of(plot):
    text = plot.layers["numbers"]
    return {(-int(y), int(x)): words for x, y, words in zip(text.x, text.y, text.text, strict=True)}


def test_the_heat_map_has_scikit_learn_s_counts_and_shares():
    labels, scores = class_scores(5, 350, decimals=1)
    counts = metrics.confusion_matrix(labels, scores.argmax(axis=1))
    analysis = rw.Analysis(rw.Results(labels, scores, classes=range(5)))
    plot = draw("confusion", analysis)
    assert numbers_of(plot) == {cell: str(n) for cell, n in np.ndenumerate(counts) if n}
    assert plot.key[0] == (None, f"accuracy over all classes {counts.trace() / 350:.1%}")
    assert plot.title == f"Confusion matrix, accuracy {counts.trace() / 350:.1%}"
    # The commonest error is as dark as the largest cell, however few rows it has.
    errors = counts - np.diag(counts.diagonal())
    darkest = plot.layers["wrong/8"]
    row, column = np.argwhere(errors == errors.max())[0]
    assert (column - 0.5, -row - 0.5) in zip(darkest.x, darkest.y, strict=True)
    assert plot.pick((3.4, -0.6), None) == {"cell": (1, 3)}
    assert plot.describe("handles", 8)[:2] == [
        "0, taken for 1",
        f"{counts[0, 1]} of 50 rows ({counts[0, 1] / 50:.1%})",
    ]
    analysis.confusion_shares = True
    shares = 100 * counts / counts.sum(axis=1, keepdims=True)
    expected = {cell: f"{share:.0f}" for cell, share in np.ndenumerate(shares) if share}
    assert numbers_of(draw("confusion", analysis)) == expected


@pytest.mark.parametrize("shares", [False, True])
def test_past_twenty_classes_the_most_confused_pairs_are_listed(shares):
    labels, scores = class_scores(21, 2300)
    cells = metrics.confusion_matrix(labels, scores.argmax(1), normalize="true" if shares else None)
    np.fill_diagonal(cells, 0)
    results = rw.Results(labels, scores, classes=range(21))
    plot = draw("confusion", rw.Analysis(results, confusion_shares=shares))
    pairs = [plot.pick((0, -row), None)["cell"] for row in range(15)]
    assert [cells[pair] for pair in pairs] == sorted(cells.ravel(), reverse=True)[:15]
    assert [name for _, name in reversed(plot.y.ticks)] == [f"{a} → {b}" for a, b in pairs]


@pytest.mark.parametrize("make", [many_classes.labels, many_classes.horizons, study])
def test_rows_without_a_likeliest_class_have_no_tab_and_the_view_says_why(make):
    analysis = rw.Analysis(make())
    assert not VIEWS["confusion"].applies(scene_of(analysis))
    assert list(draw("confusion", analysis).layers) == ["remark"]
