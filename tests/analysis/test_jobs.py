"""Background work: progress, replacement, and no stale answer."""

from threading import Event, RLock, current_thread

import pytest

import rocwidgets as rw
from rocwidgets.analysis import jobs as module
from rocwidgets.analysis import slow
from rocwidgets.analysis.jobs import Jobs, Pending
from tests.studies import study


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(module, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr(module, "_REPORT_SECONDS", -1)


@pytest.fixture
def news():
    return []


@pytest.fixture
def jobs(news):
    return Jobs(RLock(), lambda: news.append("news"))


class Gated:
    """Work that stops half way until it is let through."""

    def __init__(self, answer, *, reports=True):
        self.answer, self.reports, self.finished = answer, reports, False
        self.half_way, self.gate = Event(), Event()

    def __call__(self, progress):
        progress(0.5)
        self.half_way.set()
        assert self.gate.wait(30)
        if self.reports:
            progress(0.9)
        self.finished = True
        return self.answer


def started(jobs, work):
    assert jobs.ask("slot", "old", work) == Pending(0)
    assert work.half_way.wait(30)
    return work


def test_progress_shows_until_the_answer_does(jobs, news):
    work = started(jobs, Gated(42, reports=False))
    assert (str(jobs.ask("slot", "old", work)), len(news)) == ("working… 50%", 1)
    work.gate.set()
    jobs.wait()
    assert (jobs.ask("slot", "old", pytest.fail), len(news)) == (42, 2)


@pytest.mark.parametrize("reports", [True, False])
def test_a_newer_question_replaces_the_old_and_never_gets_its_answer(jobs, reports):
    old, new = started(jobs, Gated("stale", reports=reports)), Gated("fresh")
    jobs.ask("slot", "new", new)
    old.gate.set()
    assert new.half_way.wait(30)
    assert jobs.ask("slot", "new", new) == Pending(0.5)
    new.gate.set()
    jobs.wait()
    assert (jobs.ask("slot", "new", new), old.finished) == ("fresh", not reports)


def test_work_that_no_view_asks_for_again_is_cancelled(jobs):
    work = started(jobs, Gated(1))
    with jobs.renewing():
        jobs.ask("other", "question", lambda _: 2)
    work.gate.set()
    jobs.wait()
    assert (work.finished, jobs.ask("other", "question", pytest.fail)) == (False, 2)


def test_quick_and_blocking_work_is_done_by_the_caller(jobs):
    assert jobs.ask("a", 1, lambda _: current_thread(), quick=True) is current_thread()
    with jobs.blocking():
        assert jobs.ask("b", 1, lambda _: current_thread()) is current_thread()


def test_an_error_reaches_whoever_asks_and_stops_no_other_work(jobs):
    jobs.ask("a", 1, lambda _: 1 / 0)
    jobs.ask("b", 1, lambda _: "fine")
    jobs.wait()
    with pytest.raises(ZeroDivisionError):
        jobs.ask("a", 1, pytest.fail)
    assert jobs.ask("b", 1, pytest.fail) == "fine"


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_failing_observer_does_not_end_background_work(monkeypatch):
    monkeypatch.setattr(module, "_REPORT_SECONDS", 60)
    lock, served = RLock(), Event()
    jobs = Jobs(lock, lambda: 1 / 0)
    with lock:
        jobs.ask("a", 1, lambda _: 1)
        jobs.ask("b", 1, lambda _: served.set())
    assert served.wait(5)
    jobs.wait()


def test_traits_can_be_set_while_work_runs_and_close_ends_it():
    analysis = rw.Analysis(study())
    work = Gated(1)
    analysis.observe(lambda _: analysis.jobs.ask("slot", "old", work), "revision")
    started(analysis.jobs, work)
    analysis.threshold = 1
    assert analysis.operating_point.threshold == 1
    analysis.close()
    work.gate.set()
    analysis.jobs.wait()
    assert not work.finished


ANSWERS = {
    "precision": lambda a: slow.average_precision(a, a.active),
    "held out": slow.held_out,
    "rates": lambda a: slow.rate_intervals(a, a.operating_point),
    "band": lambda a: slow.band(a, a.active).low.tolist(),
    "comparisons": slow.comparisons,
    "measures": slow.measures,
}


@pytest.mark.parametrize("answer", ANSWERS.values(), ids=ANSWERS)
def test_no_answer_outlives_a_setting_that_it_rests_on(answer):
    analysis, traits = rw.Analysis(study(45)), {"results": study(45)}
    for change in (
        {},
        {"results": study(45, ("good", "weak", "third"), seed=1), "target": 1},
        {"target": 0},
        {"prior": 0.1},
        {"fn_cost": 20},
        {"rule": "max_fpr"},
        {"limit": 0.4},
        {"selected": ("weak", "third")},
        {"partial_fpr": (0, 0.5)},
        {"comparison_method": "bootstrap"},
    ):
        analysis.update(**change)
        traits |= change
        fresh = rw.Analysis(**traits)
        with analysis.jobs.blocking(), fresh.jobs.blocking():
            assert repr(answer(analysis)) == repr(answer(fresh))
