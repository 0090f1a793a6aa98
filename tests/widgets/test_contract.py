"""What every part promises."""

import gc
import importlib
import pkgutil
import subprocess
import sys
import weakref
from contextlib import closing

import ipywidgets as w
import pytest

import rocwidgets as rw
from rocwidgets.teaching.parts import Lesson
from rocwidgets.widgets.figures import PlotFigure, ZoomFigure
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.probability_figures import RecalibratingFigure
from rocwidgets.widgets.shown import Dashboard
from tests.studies import MARKUP, settings_of, sites, study, three_classes
from tests.widgets.screen import (
    PANELS,
    TABS,
    errors_of,
    markup_of,
    mouse,
    open_widgets,
    shown_by,
    text_of,
    traffic,
    widgets_in,
)

BASE_CLASSES = {Part, Dashboard, Lesson, PlotFigure, ZoomFigure, RecalibratingFigure}


def parts_in(package):
    """Return every class of part that a package defines, so that a new one is tested unasked."""
    folder = importlib.import_module(package).__path__
    return [
        kind
        for module in pkgutil.walk_packages(folder, f"{package}.")
        for kind in vars(importlib.import_module(module.name)).values()
        if isinstance(kind, type) and issubclass(kind, Part) and kind not in BASE_CLASSES
        if kind.__module__ == module.name
    ]


# These work on any analysis. The others need their own widget, and are tested inside it.
PARTS = [kind for kind in parts_in("rocwidgets.widgets") if not issubclass(kind, Dashboard)]
every_part = pytest.mark.parametrize("kind", PARTS)

WHOLE_WIDGETS = {
    "explorer": (lambda: rw.Explorer(study()), [{"results": sites()[0]}, {"panel": "zones"}]),
    "playground": (rw.Playground, [{"preset": "weak"}, {"bias": 1}, {"probabilities": False}]),
    "builder": (rw.CurveBuilder, [{"step": 3}, {"scores": [3, 2, 2], "labels": [1, 0, 1]}]),
}
every_whole_widget = pytest.mark.parametrize(
    ("make", "steps"), WHOLE_WIDGETS.values(), ids=WHOLE_WIDGETS
)


def parts_inside(widget):
    return [child for child in widgets_in(widget) if isinstance(child, Part)]


def test_no_part_is_left_out():
    covered = set(PARTS)
    for make, _ in WHOLE_WIDGETS.values():
        with closing(make()) as widget:
            covered |= {type(part) for part in parts_inside(widget)}
    exported = [getattr(rw, name) for name in rw.__all__]
    public = {kind for kind in exported if isinstance(kind, type) and issubclass(kind, Part)}
    assert {rw.CohortControls, rw.CohortTable, rw.CohortFigure, rw.ZoneTable} <= public
    assert public - BASE_CLASSES <= set(PARTS)
    assert {*parts_in("rocwidgets.widgets"), *parts_in("rocwidgets.teaching")} <= covered


@every_whole_widget
def test_the_parts_of_a_whole_widget_show_failures_and_are_freed(make, steps, monkeypatch):
    before = open_widgets()
    with closing(make()) as widget:
        for part in parts_inside(widget):
            with monkeypatch.context() as patch:
                patch.setattr(part, "refresh", lambda: {}["<lost>"])
                widget.redraw()
            assert "KeyError: '<lost>'" in text_of(part)
        for step in steps:
            widget.update(**step)
            assert not [part.error for part in parts_inside(widget) if part.error]
    assert open_widgets() <= before


@pytest.mark.parametrize(
    ("kind", "own_names"),
    [
        (rw.Explorer, set()),
        (rw.Playground, {"model", "draw_again"}),
        (rw.CurveBuilder, {"last_step"}),
    ],
)
def test_a_whole_widget_adds_only_traits_and_documented_names(kind, own_names):
    with (
        closing(kind(study()) if kind is rw.Explorer else kind()) as widget,
        closing(w.VBox()) as box,
    ):
        inherited = {*dir(rw.Analysis(study())), *dir(box), *widget.trait_names()}
        added = {name for name in dir(widget) if not name.startswith("_")} - inherited
    assert added == {"parts", *own_names}


def changes():
    return [
        {"fn_cost": 7, "prior": 0.013, "show_hull": True},
        {"averaging": "vertical", "active": "weak", "threshold": 0.25},
        {"selected": ()},
        {"results": three_classes(names=("other", "good", "third")), "selected": ("good", "third")},
        {"results": sites()[0], "selected": ("good", "weak"), "zone_tpr": 0.8},
        {"tune_on": "town", "cohort": "well", "cohort_measure": "fpr", "recalibration": "logistic"},
        {"across": "classifiers", "cohort": MARKUP, "rule": "max_fpr", "limit": 0.2},
        {"results": study(folds=0, names=["alone"])},
    ]


@every_part
def test_a_part_that_followed_changes_shows_what_a_new_one_does(kind):
    analysis = rw.Analysis(study())
    with closing(kind(analysis)) as part:
        for change in changes():
            analysis.update(**change)
            analysis.runner.wait()
            with closing(kind(analysis)) as new:
                assert shown_by(part) == shown_by(new)
            assert part.error is None


@every_part
def test_a_part_changes_no_trait_by_itself(kind):
    watched, alone = (rw.Analysis(results) for results in [study()] * 2)
    with closing(kind(watched)):
        for change in changes():
            watched.update(**change)
            alone.update(**change)
            assert settings_of(watched) | {"revision": 0} == settings_of(alone) | {"revision": 0}


def raw_tags(part):
    return [tag for tag in ("<b>a<", "<i>", "<u>") if tag in markup_of(part)]


@every_part
def test_names_stay_text(kind):
    analysis = rw.Analysis(three_classes((MARKUP, "<i>", "<u>"), (MARKUP, "<i>x")), target="<i>")
    with closing(kind(analysis)) as part:
        for target in analysis.results.targets:
            analysis.target = target
            assert not raw_tags(part)
        analysis.update(results=sites()[0], tune_on=MARKUP, cohort=MARKUP)
        for across in ("cohorts", "classifiers"):
            analysis.across = across
            assert not raw_tags(part)
        assert part.error is None


@pytest.mark.parametrize(
    "kind",
    [rw.ClassifierToggles, rw.ConfusionMatrix, rw.MeasureTable, rw.ComparisonTable, rw.DETFigure],
)
def test_names_show_as_typed(kind):
    with closing(kind(rw.Analysis(study(names=(MARKUP, "b"))))) as part:
        assert MARKUP in text_of(part)


def test_names_stay_text_in_tooltips():
    with closing(rw.ROCFigure(rw.Analysis(study(names=(MARKUP, "b"))))) as part:
        handles = part.marks[f"handles/{MARKUP}"]
        mouse(handles, "hover", data={"index": 5})
        assert MARKUP in text_of(handles.tooltip)


@every_part
def test_close_frees_every_widget_and_observer(kind):
    analysis, before = rw.Analysis(study()), open_widgets()
    part = kind(analysis)
    for change in changes():
        analysis.update(**change)
    part.close()
    part.close()
    assert open_widgets() <= before
    assert not analysis._trait_notifiers.get("revision", {}).get("change")
    with traffic() as sent:
        analysis.fn_cost = 3
    assert not sent


@every_part
def test_a_failure_shows_in_the_part_and_goes_when_it_is_over(kind, monkeypatch):
    analysis = rw.Analysis(study())
    with closing(kind(analysis)) as part:
        with monkeypatch.context() as patch:
            patch.setattr(part, "refresh", lambda: {}["<lost>"])
            analysis.fn_cost = 2
        assert part.error == "KeyError: '<lost>'"
        assert part.error in text_of(part)
        analysis.fn_cost = 3
        assert part.error is None
        assert "<lost>" not in text_of(part)


@every_part
def test_wrong_arguments_are_refused_and_leave_no_widget(kind):
    before = open_widgets()
    with pytest.raises(TypeError, match=r"rw\.Analysis"):
        kind(study())
    with pytest.raises(TypeError, match="colour"):
        kind(rw.Analysis(study()), colour="red")
    assert open_widgets() <= before


def test_a_closed_explorer_frees_its_widgets_and_its_results():
    before, results = open_widgets(), study()
    explorer = rw.Explorer(results, show_band=True)
    for view, panel in zip(TABS, PANELS * 2, strict=False):
        explorer.update(view=view, panel=panel)
    assert not errors_of(explorer)
    explorer.close()
    explorer.runner.wait()
    assert open_widgets() <= before
    alive = weakref.ref(results)
    del explorer, results
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("wrong", [{"fn_cost": -1}, {"fn_costs": 1}, {"view": "roc"}])
def test_a_refused_explorer_leaves_no_widget(wrong):
    before = open_widgets()
    with pytest.raises((TypeError, ValueError), match=next(iter(wrong))):
        rw.explore(study(), **wrong)
    assert open_widgets() <= before


def test_two_explorers_on_one_results_leave_each_other_alone():
    results = study()
    with closing(rw.explore(results)) as still, closing(rw.explore(results)) as moved:
        before = [shown_by(part) for part in still.parts.values()]
        for change in changes():
            moved.update(**change)
        moved.close()
        still.redraw()
        assert [shown_by(part) for part in still.parts.values()] == before


def test_a_reader_without_a_kernel_sees_a_summary():
    with closing(rw.explore([0, 0, 1, 1, 0, 1, 0, 1], [1, 4, 3.5, 8, 2, 7, 0.5, 9])) as explorer:
        bundle = explorer._repr_mimebundle_()
    assert "AUC 0.938" in bundle["text/plain"]
    assert "application/vnd.jupyter.widget-view+json" in bundle


def test_computing_numbers_loads_no_widget_library():
    script = (
        "import sys, rocwidgets as rw\n"
        "print(rw.Analysis(rw.Results([0, 1, 0, 1], [1, 2, 3, 4])).operating_point.tp)\n"
        "heavy = 'ipywidgets bqplot IPython matplotlib pandas polars sklearn scipy.stats'\n"
        "print([name for name in heavy.split() if name in sys.modules])"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["1.0", "[]"]
