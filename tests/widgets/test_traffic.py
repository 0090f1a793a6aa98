"""How little is computed and sent."""

import asyncio
from contextlib import closing

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.widgets.throttle import Throttle
from tests.studies import study
from tests.widgets.screen import PANELS, TABS, drag, errors_of, mouse, traffic


@pytest.fixture(scope="module")
def results():
    return study(30_000, names="abcde", decimals=12)


@pytest.mark.parametrize("averaging", ["merge", "none"])
@pytest.mark.parametrize("view", TABS)
def test_a_threshold_move_sends_at_most_4_kb_and_no_curve(results, view, averaging):
    with closing(
        rw.explore(results, threshold=0, view=view, averaging=averaging, show_hull=True)
    ) as explorer:
        explorer.runner.wait()
        moving = {"operating point", "point handles", "threshold", "passed", "outcomes"}
        moving |= {"label", "leader"}
        still = {
            mark.model_id
            for name in ("roc", view)
            for layer, mark in explorer.parts[name].marks.items()
            if layer not in moving
        }
        for threshold in (0.123456, -1.5, 9):
            with traffic() as sent:
                explorer.threshold = threshold
            assert 0 < sum(size for _, size in sent) <= 4_000
            assert not still & {widget for widget, _ in sent}
        assert not errors_of(explorer)


@pytest.mark.parametrize("change", [{"selected": list("abcd")}, {"fn_cost": 5}, {"prior": 0.1}])
def test_a_toggle_or_a_cost_sends_no_curve(results, change):
    with closing(rw.explore(results)) as explorer:
        curves = {
            explorer.parts[v].marks[f"curve/{n}"].model_id for v in ("roc", "det") for n in "abcd"
        }
        with traffic() as sent:
            explorer.update(**change)
        assert sent
        assert not curves & {widget for widget, _ in sent}


def test_hidden_tabs_and_panels_compute_nothing_and_catch_up(monkeypatch):
    with closing(rw.explore(study())) as explorer:
        assert not {"pr", "scores", "rates", "cost", "compare", "measures"} & set(explorer.parts)
        explorer.update(view="pr", panel="compare")
        explorer.update(view="det", panel=None)
        refreshed = []
        with monkeypatch.context() as patch:
            for name in ("det", "pr", "compare"):
                patch.setattr(explorer.parts[name], "refresh", lambda n=name: refreshed.append(n))
            explorer.threshold = 1.5
        assert refreshed == ["det"]
        explorer.view = "pr"
        marker = explorer.parts["pr"].marks["operating point"]
        np.testing.assert_allclose(marker.x, explorer.operating_point.tpr)


def test_a_fast_drag_is_answered_at_its_start_and_its_end_only(results):
    analysis, answered = rw.Analysis(results), []
    analysis.observe(answered.append, "operating_point")
    with closing(rw.ROCFigure(analysis)) as figure:
        mark, curve = figure.marks["handles/a"], analysis.curve()
        places = np.column_stack([curve.fpr, curve.tpr])[3_000:20_001:100]

        async def in_one_burst():
            drag(mark, *places)
            await asyncio.sleep(0)

        asyncio.run(in_one_burst())
    assert len(answered) == 2
    assert analysis.operating_point.fpr == pytest.approx(places[-1][0], abs=0.005)


def test_the_newest_waiting_action_runs_after_the_rest():
    async def offer_many():
        newest, done, finished = Throttle(), [], asyncio.Event()
        for number in range(50):
            newest.offer(lambda number=number: done.append(number))
        newest.offer(finished.set)
        await asyncio.wait_for(finished.wait(), 30)
        return done

    assert asyncio.run(offer_many()) == [0]


def test_mouse_events_about_replaced_curves_do_no_harm():
    analysis = rw.Analysis(study())
    with closing(rw.ROCFigure(analysis)) as figure:
        old = figure.marks["handles/weak"]
        analysis.update(results=study(names=["new"]), selected=())
        mouse(old, "hover", data={"index": 3})
        drag(old, (0.2, 0.5), (0.3, 0.6))
        assert (figure.error, analysis.threshold) == (None, None)


@pytest.mark.parametrize("panel", [None, *PANELS])
def test_a_threshold_move_stays_small_with_twenty_classifiers_and_a_panel_open(panel):
    results = study(names=[f"{n:m>60}" for n in range(20)])
    with closing(
        rw.explore(results, threshold=0, panel=panel, show_rate_intervals=True)
    ) as explorer:
        explorer.runner.wait()
        with traffic() as sent:
            explorer.threshold = 0.123
        # Two panels follow the threshold: a table of changes, and a page with 20 scores a case.
        most = {"compare": 5_000, "cases": 12_000}.get(panel, 4_000)
        assert 0 < sum(size for _, size in sent) <= most
