"""Static figures."""

from io import BytesIO
from itertools import pairwise
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

import rocwidgets as rw
from rocwidgets.export.panels import image_bytes
from rocwidgets.plots.layers import Line
from rocwidgets.plots.views import VIEWS
from rocwidgets.teaching.state import Simulation
from tests.studies import AVERAGINGS, settings_of, study, three_classes


def legend_of(axes):
    return [" ".join(text.get_text().split()) for text in axes.get_legend().get_texts()]


def all_text_is_on(figure):
    texts = figure.findobj(
        lambda text: isinstance(text, Text) and text.get_text() and text.get_visible()
    )
    return all(
        figure.bbox.contains(*corner)
        for text in texts
        for corner in text.get_window_extent().corners()
    )


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_each_format_is_written(kind, start, tmp_path):
    file = tmp_path / f"figure.{kind}"
    rw.plot(study()).savefig(file)
    assert file.read_bytes().startswith(start)


@pytest.mark.parametrize("averaging", AVERAGINGS)
def test_every_view_has_the_lines_and_axes_of_the_screen(averaging):
    analysis = rw.Analysis(three_classes(), averaging=averaging, show_hull=True, show_area=True)
    before = settings_of(analysis)
    for axes, view in zip(rw.plot(analysis, list(VIEWS)).axes, VIEWS.values(), strict=True):
        plot = view(analysis)
        drawn = [line.get_xydata().T for line in axes.lines]
        for layer in plot.layers.values():
            if isinstance(layer, Line):
                assert any(np.array_equal([layer.x, layer.y], xy, equal_nan=True) for xy in drawn)
        assert (axes.get_title(), axes.get_xlabel()) == (plot.title, plot.x.label)
        assert axes.get_ylim() == (plot.y.low, plot.y.high)
        assert [t.get_text() for t in axes.get_xticklabels()] == [t for _, t in plot.x.ticks]
    assert settings_of(analysis) == before


def test_each_legend_names_the_selected_classifiers_with_the_numbers_of_its_view():
    analysis = rw.Analysis(study(names=("_first", "hidden", "last")), selected=["_first", "last"])
    roc, det = rw.plot(analysis).axes
    for index, name in enumerate(analysis.selected):
        curve = analysis.curve(name)
        auc = analysis.results.auc_interval(name)
        assert (
            legend_of(roc)[index] == f"{name}: AUC {curve.auc:.3f} ({auc.low:.3f}–{auc.high:.3f})"
        )
        assert legend_of(det)[index] == f"{name}: EER {curve.eer:.1%}"
    assert legend_of(roc)[2:] == ["in brackets: 95% interval", "equal cost"]
    analysis.averaging = "vertical"
    mean = analysis.results.vertical_average("last").auc
    label = legend_of(rw.plot(analysis, "roc").axes[0])[1]
    assert label.startswith(f"last: AUC {mean:.3f} ±")


def test_given_axes_are_used_and_their_neighbours_left_alone():
    figure = Figure()
    axes = figure.subplots(1, 3)
    assert rw.plot(study(), ax=axes[1:]) is figure
    assert [panel.get_title() for panel in axes] == ["", "ROC curve", "DET curve"]
    assert rw.plot(study(), "pr", ax=axes[0]) is figure


@pytest.mark.parametrize("layout", [None, "constrained", "tight"])
@pytest.mark.parametrize(
    ("size", "grid"),
    [((6.4, 4.8), (1, 1)), ((3.4, 4.5), (1, 1)), ((6.4, 4.8), (1, 2)), ((13, 4.4), (1, 4))],
)
def test_given_axes_stay_large_and_keep_their_legends_on_the_page(size, grid, layout):
    figure = Figure(size, layout=layout)
    canvas = FigureCanvasAgg(figure)
    widths = []
    for axes in np.ravel(figure.subplots(*grid)):
        rw.plot(study(names=["first", "WIDE NAME " * 3]), "roc", ax=axes)
    for _ in range(3):
        canvas.draw()
        widths += [axes.bbox.width / figure.dpi for axes in figure.axes]
        assert all_text_is_on(figure)
    assert min(widths) > max(1.7, 0.9 * max(widths))
    assert widths[-1] == pytest.approx(widths[-2], rel=0.02)
    legends = [axes.get_legend().get_window_extent() for axes in figure.axes]
    assert not any(left.overlaps(right) for left, right in pairwise(legends))


def test_neighbours_with_unequal_legends_are_saved_equally_large():
    figure = Figure((8, 4), layout="constrained")
    widths = []
    for axes, names in zip(figure.subplots(1, 2), ("abc", "a"), strict=True):
        rw.plot(study(names=list(names)), "roc", ax=axes)
    figure.canvas.mpl_connect(
        "draw_event", lambda _: widths.append([axes.bbox.width for axes in figure.axes])
    )
    image_bytes(figure, "png", 100)
    assert widths[-1][0] == pytest.approx(widths[-1][1])


def test_a_removed_legend_gives_its_room_back():
    figure = Figure()
    rw.plot(study(), "roc", ax=(axes := figure.subplots()))
    axes.get_legend().remove()
    FigureCanvasAgg(figure).draw()
    assert axes.get_position().height == pytest.approx(axes.get_position(original=True).height)


def test_a_legend_says_each_thing_once_and_only_of_what_can_be_seen():
    playground = Simulation(prior=0.4)
    roc, det, pr = map(legend_of, rw.plot(playground, ["roc", "det", "pr"]).axes)
    assert roc[2:] == ["theory", "equal cost"]
    assert det[1:] == []
    assert pr == [
        f"sample: AP {playground.curve().average_precision_at(0.4):.3f}",
        "AP at prevalence 40.0%",
    ]
    playground.threshold = 9
    roc, det = map(legend_of, rw.plot(playground).axes)
    assert "equal cost" not in roc
    assert det[-1] == "threshold off the axes"


def test_axes_in_a_subfigure_give_a_figure_that_can_be_saved():
    figure = Figure()
    assert rw.plot(study(), "roc", ax=figure.subfigures(1, 2)[0].subplots()) is figure


def test_dollars_and_markup_stay_text():
    names = (r"$\nonsense$ <b>", "a$b$_^")
    analysis = rw.Analysis(three_classes(("$x$", "$y$", r"$\z$"), names))
    with mpl.rc_context({"svg.fonttype": "none"}):
        svg = image_bytes(rw.plot(analysis, list(VIEWS)), "svg")
    written = " ".join(ElementTree.parse(BytesIO(svg)).getroot().itertext())
    assert all(name in written for name in (*names, "$x$", r"class $\z$"))


def test_slow_layers_are_waited_for():
    [axes] = rw.plot(rw.Analysis(study(), show_band=True), "roc").axes
    assert len(axes.patches) == 2
    assert "pointwise 95% band" in legend_of(axes)


@pytest.mark.parametrize("count", [1, 5, 20])
def test_nothing_is_cut_off_and_legends_keep_apart(count):
    results = study(names=[f"{n} {'a long name ' * 5}" for n in range(count)])
    figure = rw.plot(rw.Analysis(results, averaging="threshold"))
    FigureCanvasAgg(figure).draw()
    assert all_text_is_on(figure)
    left, right = (axes.get_legend().get_window_extent() for axes in figure.axes)
    assert not left.overlaps(right)


def test_a_notebook_can_show_the_figure():
    assert rw.plot(study(), "roc")._repr_png_().startswith(b"\x89PNG")


def test_wrong_arguments_are_refused():
    with pytest.raises(TypeError, match="Analysis or Results"):
        rw.plot([0, 1])
    with pytest.raises(ValueError, match=r"'det'.*'lift'"):
        rw.plot(study(), "lift")
    with pytest.raises(ValueError, match="2 views but 1 axes"):
        rw.plot(study(), ax=Figure().subplots())
