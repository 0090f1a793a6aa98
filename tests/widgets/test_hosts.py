"""What the widgets do for hosts that no browser test reaches: Colab and JupyterLite."""

import sys
import warnings
from contextlib import closing
from threading import Thread
from unittest.mock import Mock

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from tqdm import tqdm

import rocwidgets as rw
from rocwidgets.support.parallel import ROWS_WORTH_A_THREAD
from rocwidgets.widgets.panel import Panel
from tests.studies import study
from tests.widgets.screen import PANELS, TABS, text_of, widgets_in


@pytest.mark.parametrize(
    "make",
    [
        lambda: rw.explore(study()),
        lambda: rw.ROCFigure(rw.Analysis(study())),
        rw.explore,
        rw.Playground,
        rw.CurveBuilder,
    ],
    ids=["explorer", "part", "uploader", "playground", "builder"],
)
def test_colabs_custom_widget_manager_is_on_before_anything_shows(make, monkeypatch):
    colab = Mock()
    monkeypatch.setitem(sys.modules, "google.colab.output", colab)
    make().close()
    colab.enable_custom_widget_manager.assert_called_with()


@pytest.fixture
def no_threads(monkeypatch):
    """As in a browser's Python, where not even a warning should come of it."""
    monkeypatch.setattr(Thread, "start", Mock(side_effect=RuntimeError("can't start new thread")))
    monkeypatch.setattr("os.cpu_count", lambda: 4)
    # tqdm tries for a thread only while it has none.
    monkeypatch.setattr(tqdm, "monitor", None)
    monkeypatch.setattr(tqdm, "monitor_interval", 10)
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        yield


def assert_finished(widget):
    assert [it.error for it in widgets_in(widget) if isinstance(it, Panel) and it.error] == []
    assert "working…" not in text_of(widget)
    assert "new thread" not in text_of(widget)


@pytest.mark.parametrize("by", [None, ["north", "south"] * 60], ids=["whole", "cohorts"])
def test_every_tab_and_panel_finishes_without_threads(no_threads, by):
    with closing(rw.explore(study(), by=by, show_band=True, show_bootstrap=True)) as explorer:
        for change in [*({"view": view} for view in TABS), *({"panel": name} for name in PANELS)]:
            explorer.update(**change)
            assert_finished(explorer)


def test_the_teaching_widgets_work_without_threads(no_threads):
    with closing(rw.Playground(seed=1)) as playground, closing(rw.CurveBuilder()) as builder:
        before = playground.curve().auc
        playground.separation, builder.step = 0, builder.last_step
        assert playground.curve().auc < 0.6 < before
        assert "ends at (1, 1)" in text_of(builder)
        assert_finished(playground)
        assert_finished(builder)


def test_a_csv_file_is_uploaded_without_threads_or_fastexcel(no_threads, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastexcel", None)
    with closing(rw.explore()) as uploader:
        uploader.open_file("a.csv", b"label,score\n0,0.1\n0,0.4\n1,0.35\n1,0.8\n")
        assert uploader.explorer.curve().auc == 0.75
        assert_finished(uploader)


def test_large_curves_are_drawn_without_threads(no_threads):
    rng = np.random.default_rng(0)
    y = rng.random(2 * ROWS_WORTH_A_THREAD) < 0.5
    scores = {name: rng.normal(size=y.size) + y for name in "ab"}
    with closing(rw.explore(y, scores)) as explorer:
        assert explorer.curve("b").auc == pytest.approx(roc_auc_score(y, scores["b"]))
        assert_finished(explorer)


def test_a_bootstrap_and_cross_validation_show_progress_without_threads(
    no_threads, monkeypatch, capsys
):
    monkeypatch.setattr("rocwidgets.sources.progress.QUIET_SECONDS", 0)
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    results = rw.Results.cross_validate(LogisticRegression(), rng.normal(y, 1)[:, None], y)
    interval = results.bootstrap("auc")
    assert interval.low < results.curve().auc < interval.high
    bars = capsys.readouterr().err
    assert "Cross-validating" in bars
    assert "Resampling" in bars
