"""Run each tutorial with its folded answers, and hold its prose to what the cells show."""

import inspect
import json
import re
from pathlib import Path

import nbformat
import pytest

from notebooks.refresh import TUTORIALS, WIDGET_VIEW, execute

ROOT = Path(__file__).parents[1]
CLAIMS = {}
# The one answer that shows a slip on purpose.
EXPECTED_WARNINGS = {"07": ["holds only 0 and 1"]}

each_tutorial = pytest.mark.parametrize("path", TUTORIALS, ids=lambda path: path.stem)


def claims_of(number):
    """Register a function that runs in the kernel, on the variables that it names."""
    return lambda check: CLAIMS.setdefault(number, check)


@claims_of("01")
def first_look(explorer, cross_validated, species, np):
    svm, forest, baseline = (explorer.curve(name).auc for name in explorer.selected)
    assert min(svm, forest) > 0.97
    assert baseline == 0.5
    point = explorer.operating_point
    assert (point.target, point.fp, point.negatives) == ("malignant", 2, 179)
    svm, forest, baseline = (list(cross_validated.fold_auc(n).values()) for n in explorer.selected)
    assert min(np.std(svm), np.std(forest)) > abs(np.mean(svm) - np.mean(forest))
    assert baseline == [0.5] * 5
    assert cross_validated.curve("no skill").auc < 0.5
    for name in species.classifiers:
        areas = species.class_auc(name)
        assert areas["setosa"] > 0.99
        assert max(areas["versicolor"], areas["virginica"]) < 0.9


@claims_of("02")
def what_a_curve_is(builder, playground, np):
    scores, positive = np.array(builder.scores), np.array(builder.labels) == "positive"
    margins = np.subtract.outer(scores[positive], scores[~positive])
    assert (margins.size, (margins > 0).sum(), (margins == 0).sum()) == (25, 17, 1)
    assert positive[scores == 0.5].tolist() == [True, False]
    builder.labels = np.where(positive | (scores == 0.8), "positive", "negative")
    assert builder.curve().auc > 0.7
    for preset, area in (("random", 0.5), ("perfect", 1), ("inverted", 0.08)):
        playground.preset = preset
        assert abs(playground.curve().auc - area) < 0.02
    inverted = playground.curve().auc
    playground.flipped = True
    assert np.isclose(playground.curve().auc, 1 - inverted)
    playground.preset = "good"
    model, curve = playground.model, playground.curve()
    playground.prevalence = 0.1
    assert playground.model == model
    assert playground.curve().average_precision < curve.average_precision
    assert playground.operating_point.threshold > curve.best().threshold


@claims_of("03")
def det_curves(detectors, trials, verifier, np):
    from scipy.special import ndtri

    good, better, wide = map(detectors.curve, detectors.classifiers)
    assert 0.98 < good.auc < wide.auc < better.auc
    rates = np.array([0.001, 0.003, 0.01, 0.03, 0.1])
    for curve, slope in ((good, -1), (better, -1), (wide, -0.5)):
        misses = [curve.at(max_fpr=rate).fnr for rate in rates]
        assert np.ptp(ndtri(misses) - slope * ndtri(rates)) < 0.15
    assert wide.at(max_fpr=0.004).fnr < better.at(max_fpr=0.004).fnr
    assert wide.at(max_fpr=0.008).fnr > better.at(max_fpr=0.008).fnr
    assert trials.curve("learned").eer < 0.09
    for limit, missed in ((0.001, 0.55), (0.01, 0.29), (0.0001, 0.76)):
        verifier.limit = limit
        assert round(verifier.operating_point.fnr, 2) == missed


@claims_of("04")
def folds_and_classes(hospitals, table, cultivars, np):
    assert min(hospitals.fold_auc().values()) > 0.9
    by_threshold = hospitals.threshold_average()
    assert 0.75 < np.trapezoid(by_threshold.tpr, by_threshold.fpr) < 0.9
    typical = table.groupby(["hospital", "state"]).test.median()
    assert typical["A", "well"] > max(typical["D", "ill"], typical["E", "ill"])
    areas = cultivars.class_auc()
    assert sorted(areas, key=areas.get) == ["class_2", "class_0", "class_1"]


@claims_of("05")
def costs_and_decisions(explorer, results, mixture, point, deployed, models, live_cost):
    assert results.curve("tree").auc < results.curve("logistic").auc
    assert explorer.winners == ("tree",)
    explorer.fn_cost = 10
    assert explorer.winners == ("logistic",)
    cuts = [best.threshold for best in explorer.best_points.values()]
    explorer.update(fp_cost=2, fn_cost=20)
    assert [best.threshold for best in explorer.best_points.values()] == cuts
    explorer.prior = 0.01
    assert explorer.winners == ("tree",)
    assert [rule.classifier for rule in mixture.rules] == ["tree", "logistic"]
    assert all(results.curve(name).at(max_fpr=0.04).tpr < mixture.tpr for name in models)
    assert live_cost(deployed) < 0.7 * live_cost(models[point.classifier])
    assert type(deployed).__module__.startswith("sklearn")


@claims_of("06")
def uncertainty(study, explorer, naive, clustered):
    _, radius, concavity = map(study.curve, study.classifiers)
    assert round(radius.auc, 2) == round(concavity.auc, 2)
    assert radius.at(max_fpr=0.02).tpr > concavity.at(max_fpr=0.02).tpr
    assert radius.at(min_tpr=0.9).fpr > concavity.at(min_tpr=0.9).fpr
    assert repr(study.auc_interval("worst perimeter")).startswith(
        "0.975 (95% interval 0.962 to 0.984"
    )
    *against_the_best, undecided = study.compare_all()
    for pair in against_the_best:
        assert round(pair.difference, 3) == 0.038
        assert pair.p_adjusted < 0.001
    assert -0.03 < undecided.low < 0 < undecided.high < 0.03
    point = explorer.operating_point
    assert (point.threshold, point.positives, point.negatives) == (107.3, 212, 357)
    rates = point.tpr, point.specificity, point.precision, point.prior
    assert [round(rate, 2) for rate in rates] == [0.9, 0.93, 0.88, 0.37]
    narrow, right = naive.auc_interval(), clustered.auc_interval()
    assert round((narrow.high - narrow.low) / (right.high - right.low), 1) == 0.5


@claims_of("07")
def your_data(results, from_file, hard, missed, uploader, analysis, to_phone):
    assert from_file.curve().auc == results.curve().auc
    assert round(results.curve().auc - hard.auc, 1) == 0.1
    assert set(missed.outcome) == {"quit"}
    uploader.try_example.click()
    uploader.scores["bayes"].value = ""
    assert uploader.explorer.selected == ("forest", "logistic")
    assert "bayes" not in uploader.call
    analysis.threshold = 0.5
    point = analysis.operating_point
    assert f"phone: {point.tp + point.fp:.0f}." in to_phone.value


def no_part_shows_an_error():
    import gc

    from rocwidgets.widgets.part import Panel

    panels = [thing for thing in gc.get_objects() if issubclass(type(thing), Panel)]
    assert panels
    assert [panel.error for panel in panels if panel.error] == []


def cell_that_calls(function):
    source = inspect.getsource(function)
    call = f"{function.__name__}{inspect.signature(function)}"
    return nbformat.v4.new_code_cell(f"import numpy as np\n{source[source.index('def ') :]}{call}")


def prose_of(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def answers_of(notebook):
    return re.findall(r"<details>(.*?)</details>", prose_of(notebook), re.DOTALL)


def printed(cells, stream):
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    return [output.text for output in outputs if output.get("name") == stream]


@each_tutorial
def test_a_tutorial_runs_and_what_it_says_is_true(path, tmp_path):
    notebook, number = nbformat.read(path, as_version=4), path.name[:2]
    lesson = list(notebook.cells)
    solutions = {
        answer: nbformat.v4.new_code_cell(re.search(r"```python\n(.*?)```", answer, re.DOTALL)[1])
        for answer in answers_of(notebook)
    }
    checks = no_part_shows_an_error, CLAIMS[number], no_part_shows_an_error
    notebook.cells += [*solutions.values(), *map(cell_that_calls, checks)]
    execute(notebook, tmp_path)

    assert list(tmp_path.iterdir()) == []
    assert printed(lesson, "stderr") == []
    warnings = printed(solutions.values(), "stderr")
    for warning, expected in zip(warnings, EXPECTED_WARNINGS.get(number, []), strict=True):
        assert expected in warning
    for answer, cell in solutions.items():
        figures = re.findall(r"\*\*(\d[\d.,]*%?|True)\*\*", answer)
        shown = re.findall(r"\d(?:[\d.,]*\d)?%?|True", "".join(printed([cell], "stdout")))
        assert set(figures) <= set(shown), "Each figure in bold is one that the answer prints."


@each_tutorial
def test_a_tutorial_reads_well_without_a_kernel(path):
    text = path.read_text(encoding="utf-8")
    notebook = nbformat.reads(text, as_version=4)
    assert "**Aims**" in notebook.cells[0].source
    assert len(answers_of(notebook)) in (2, 3)
    assert "image/png" in text
    assert WIDGET_VIEW not in text, "Run notebooks/refresh.py before you commit."
    assert "widgets" not in notebook.metadata
    assert not re.search(r"/tmp/|/home/|site-packages", text)
    assert len(text) < 300_000
    for link in re.findall(r"\]\((.*?)\)", prose_of(notebook)):
        assert (path.parent / link).exists()


def test_binder_opens_the_first_tutorial():
    workspace = json.loads((ROOT / "binder/workspace.json").read_text())
    opened = workspace["data"]["layout-restorer:data"]["main"]["current"]
    assert ROOT / workspace["data"][opened]["data"]["path"] == TUTORIALS[0]
