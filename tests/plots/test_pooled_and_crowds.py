"""Curves of cohorts that each have one class, and of very many cohorts."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.plots.captions import name_curves
from rocwidgets.plots.views import VIEWS
from tests.plots.measuring import key_of

RNG = np.random.default_rng(0)
TRUTH = RNG.random(4000) < 0.4
SCORES = {name: RNG.normal(size=4000) + shift * TRUTH for name, shift in [("a", 1.5), ("b", 1)]}
RESULTS = rw.Results(TRUTH, SCORES)
SITES = [f"University Hospital of Town {number} Foundation Trust" for number in range(40)]


def one_class_each(**traits):
    return rw.Analysis(RESULTS.by(np.where(TRUTH, "cases", "controls")), **traits)


def forty_sites():
    return rw.Analysis(RESULTS.by(np.resize(SITES, 4000)), cohort=SITES[3], across="cohorts")


@pytest.mark.parametrize("view", ["roc", "det", "pr"])
@pytest.mark.parametrize("across", ["cohorts", "classifiers"])
def test_cohorts_of_one_class_each_give_the_pooled_curve(view, across):
    plot = VIEWS[view](one_class_each(across=across, show_band=True), wait=True)
    whole = VIEWS[view](rw.Analysis(RESULTS))
    for layer in ("curve/a", "operating point"):
        np.testing.assert_array_equal(plot.layers[layer].y, whole.layers[layer].y)
    assert ("curve/b" in plot.layers) == (across == "classifiers")
    assert key_of(plot).startswith("all cohorts pooled")
    assert key_of(plot).endswith("no band or fit")
    assert plot.scope.endswith("all cohorts pooled")


def test_the_pooled_curve_sets_the_cohorts_threshold_and_is_saved():
    analysis = one_class_each()
    plot = VIEWS["roc"](analysis)
    dot = plot.layers["operating point"]
    analysis.update(**plot.pick((dot.x[0], dot.y[0]), (0.6, 0.97)))
    assert analysis.cohort_points["controls"].fpr == pytest.approx(0.6, abs=0.02)
    legend = rw.plot(analysis, "roc").axes[0].get_legend()
    assert legend.get_title().get_text() == "all cohorts pooled"
    assert legend.get_texts()[0].get_text().startswith(f"a: AUC {RESULTS.curve('a').auc:.3f}")


def test_among_forty_cohorts_only_the_one_on_show_is_strong_and_on_top():
    analysis = forty_sites()
    plot = VIEWS["roc"](analysis)
    strong = [series.name for series, line in plot.legend.items() if line.opacity > 0.3]
    assert strong == [SITES[3]]
    assert plot.layers["active curve"].y is plot.layers[f"curve/{SITES[3]}"].y
    order = list(plot.layers)
    assert order.index("active curve") > max(order.index(f"curve/{site}") for site in SITES)
    name_curves(plot, scene_of(analysis))
    assert plot.hints[plot.key[0][1]] == SITES[3]
    analysis.cohort = SITES[9]
    assert list(VIEWS["roc"](analysis).layers) == order


def test_a_saved_figure_has_whole_names():
    analysis = forty_sites()
    for across, names in [("cohorts", SITES), ("classifiers", SITES[3:4])]:
        analysis.across = across
        [axes] = rw.plot(analysis, "roc").axes
        legend = axes.get_legend()
        texts = [axes.title, legend.get_title(), *legend.get_texts()]
        written = " ".join(text.get_text() for text in texts).replace("\n", " ")
        assert all(name in written for name in names)
        assert "…" not in written


@pytest.mark.parametrize("views", [["cohorts"], ["roc", "cohorts"], ["roc", "det"]])
def test_a_saved_figure_has_room_for_forty_whole_names(views):
    figure = rw.plot(forty_sites(), views)
    FigureCanvasAgg(figure).draw()
    for view, axes in zip(views, figure.axes, strict=True):
        assert axes.get_window_extent().width > 3 * figure.dpi
        names = axes.get_yticklabels() if view == "cohorts" else axes.get_legend().get_texts()
        assert set(SITES) <= {name.get_text().split(":")[0] for name in names}
        for name in names:
            assert all(figure.bbox.contains(*end) for end in name.get_window_extent().corners())
