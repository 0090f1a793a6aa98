"""What a view may rely on, and what one entry in VIEWS is enough for."""

import pytest

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.analysis.jobs import Answers
from rocwidgets.export.report import make_report
from rocwidgets.plots.layers import Line, Plot, rate_axis
from rocwidgets.plots.style import color_of
from rocwidgets.plots.views import VIEWS, View
from tests.plots.measuring import key_of
from tests.studies import study


def youden_plot(scene, answers):
    x = rate_axis("False positive rate", (0, 1), horizontal=True)
    y = rate_axis("TPR - FPR", (0, 1), horizontal=False)
    plot = Plot("Youden chart", x, y)
    for series in scene.shown_merged:
        curve = series.curve
        plot.add_curve(series, Line(curve.fpr, curve.tpr - curve.fpr, color_of(series)))
    return plot


class OnTheNewTab(rw.Analysis):
    view = "youden"


def test_one_entry_gives_a_figure_and_a_place_in_the_report(monkeypatch):
    monkeypatch.setitem(VIEWS, "youden", View("Youden", youden_plot, measures=["auc"], guide="Up."))
    analysis = OnTheNewTab(study())
    [axes] = rw.plot(analysis, "youden").axes
    assert axes.get_title() == "Youden chart"
    assert axes.get_legend().get_texts()[0].get_text().startswith("good: AUC")
    page = make_report(analysis).content.decode()
    assert '<h3>Youden chart</h3>\n<p class="guide">Up.</p>' in page


@pytest.mark.parametrize("name", VIEWS)
def test_a_later_change_does_not_reach_an_earlier_scene(name):
    analysis = rw.Analysis(study())
    scene = scene_of(analysis)
    analysis.update(selected=["weak"], fn_cost=9, show_hull=True)
    late = VIEWS[name].draw(scene, Answers())
    fresh = VIEWS[name].draw(scene_of(rw.Analysis(study())), Answers())
    assert list(late.layers) == list(fresh.layers)
    assert key_of(late) == key_of(fresh)


def test_every_view_is_documented():
    assert [name for name in VIEWS if f'"{name}"' not in rw.plot.__doc__] == []
