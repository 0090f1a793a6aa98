"""Background work: progress, replacement, and no stale answer."""

from threading import Event, Thread, current_thread

import pytest

import rocwidgets as rw
from rocwidgets.analysis import jobs, lock_of, scene_of
from rocwidgets.analysis import runner as module
from rocwidgets.analysis.jobs import Answers, Job, request_answers
from rocwidgets.analysis.runner import Pending, Runner
from rocwidgets.plots.views import VIEWS
from tests.studies import study


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(module, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr(module, "_REPORT_SECONDS", -1)


@pytest.fixture
def news():
    return []


@pytest.fixture
def runner(news):
    runner = Runner()
    runner.announce = lambda: news.append("news")
    return runner


class Gated:
    """Work that stops half way until it is let through."""

    def __init__(self, answer, *, reports=True):
        self.answer = answer
        self.reports = reports
        self.finished = False
        self.half_way = Event()
        self.gate = Event()

    def __call__(self, progress):
        progress(0.5)
        self.half_way.set()
        assert self.gate.wait(30)
        if self.reports:
            progress(0.9)
        self.finished = True
        return self.answer


def started(runner, work):
    assert runner.request("slot", "old", work) == Pending(0)
    assert work.half_way.wait(30)
    return work


def test_progress_shows_until_the_answer_does(runner, news):
    work = started(runner, Gated(42, reports=False))
    assert (str(runner.request("slot", "old", work)), len(news)) == ("working… 50%", 1)
    work.gate.set()
    runner.wait()
    assert (runner.request("slot", "old", pytest.fail), len(news)) == (42, 2)


@pytest.mark.parametrize("reports", [True, False])
def test_a_newer_question_replaces_the_old_and_never_gets_its_answer(runner, reports):
    old = started(runner, Gated("stale", reports=reports))
    new = Gated("fresh")
    runner.request("slot", "new", new)
    old.gate.set()
    assert new.half_way.wait(30)
    assert runner.request("slot", "new", new) == Pending(0.5)
    new.gate.set()
    runner.wait()
    assert (runner.request("slot", "new", new), old.finished) == ("fresh", not reports)


def test_work_that_no_view_asks_for_again_is_cancelled(runner):
    work = started(runner, Gated(1))
    with runner.renewing():
        runner.request("other", "question", lambda _: 2)
    work.gate.set()
    runner.wait()
    assert (work.finished, runner.request("other", "question", pytest.fail)) == (False, 2)


def test_quick_work_is_done_by_the_caller(runner):
    assert runner.request("a", 1, lambda _: current_thread(), now=True) is current_thread()
    assert Runner(threads=False).request("b", 1, lambda _: current_thread()) is current_thread()


def test_where_no_thread_can_start_all_work_is_done_inline(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(Thread, "start", refuse)
    explorer = rw.explore(study(120_000), show_band=True, panel="compare")
    assert explorer.parts["roc"].marks["band/good"].visible
    assert (
        request_answers(explorer, [jobs.COMPARISONS])[jobs.COMPARISONS][0].difference
        == explorer.results.compare("good", "weak").difference
    )
    explorer.close()


def test_interrupted_work_leaves_nothing_pending(runner):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        runner.request("a", 1, interrupt, now=True)
    runner.request("a", 1, lambda _: "done")
    runner.wait()
    assert runner.request("a", 1, pytest.fail) == "done"


def test_a_plot_starts_no_work():
    analysis = rw.Analysis(study(), show_band=True, runner=Runner(threads=False))
    assert "band/good" not in VIEWS["roc"].draw(scene_of(analysis), Answers()).layers
    assert "band/good" in VIEWS["roc"](analysis).layers


def slow_job(work):
    return Job(lambda scene: (), work, lambda scene: jobs.MANY_PASSES)


def test_an_error_reaches_whoever_asks_and_stops_no_other_work():
    analysis = rw.Analysis(study())
    failing = slow_job(lambda _: 1 / 0)
    sound = slow_job(lambda _: "fine")
    with lock_of(analysis):
        analysis.observe(lambda _: request_answers(analysis, [failing, sound]), "revision")
        earlier = request_answers(analysis, [failing, sound])
    analysis.runner.wait()
    answers = request_answers(analysis, [failing, sound])
    with pytest.raises(ZeroDivisionError):
        answers[failing]
    assert answers[sound] == "fine"
    assert earlier[sound] == Pending(0)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_failing_observer_does_not_end_background_work(monkeypatch):
    monkeypatch.setattr(module, "_REPORT_SECONDS", 60)
    runner = Runner()
    served = Event()
    runner.announce = lambda: 1 / 0
    runner.request("a", 1, lambda _: 1)
    runner.request("b", 1, lambda _: served.set())
    assert served.wait(5)
    runner.wait()


def test_traits_can_be_set_while_work_runs_and_close_ends_it():
    analysis = rw.Analysis(study())
    work = Gated(1)
    analysis.observe(lambda _: analysis.runner.request("slot", "old", work), "revision")
    started(analysis.runner, work)
    analysis.threshold = 1
    assert analysis.operating_point.threshold == 1
    analysis.close()
    work.gate.set()
    analysis.runner.wait()
    assert not work.finished


def answer(job, analysis):
    outcome = request_answers(analysis, [job], wait=True)[job]
    return repr(list(outcome.values()) if isinstance(outcome, dict) else outcome)


@pytest.mark.parametrize(
    "name",
    ["AVERAGE_PRECISION", "HELD_OUT", "RATE_INTERVALS", "BANDS", "COMPARISONS", "FURTHER_MEASURES"],
)
def test_no_answer_outlives_a_setting_that_it_rests_on(name):
    job = getattr(jobs, name)
    analysis = rw.Analysis(study(45))
    traits = {"results": study(45)}
    for change in (
        {"show_band": True, "show_rate_intervals": True},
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
        assert answer(job, analysis) == answer(job, fresh) != repr(Pending(0))
