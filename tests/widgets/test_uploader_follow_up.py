"""The uploader's lines for follow-up, for values and for details."""

from contextlib import closing

import pandas as pd
import pytest

import rocwidgets as rw
from tests.inputs.test_follow_up import AUC, DAYS, EARLY, FRAME, RISK
from tests.widgets.test_uploader import assert_gives, choose, in_sight, results_of_the_call

pytestmark = pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")


@pytest.fixture
def open_form():
    forms = []

    def open_form(frame):
        forms.append(rw.Uploader(frame))
        return forms[-1]

    yield open_form
    for form in forms:
        form.close()


def both_results(uploader):
    assert (uploader.error, uploader.questions) == (None, ())
    return uploader.explorer.results, results_of_the_call(uploader, {"frame": uploader.frame})


@pytest.mark.parametrize("frame", [FRAME, FRAME.assign(time=DAYS)], ids=["numbers", "durations"])
def test_a_follow_up_table_asks_for_the_horizon(open_form, frame):
    uploader = open_form(frame)
    (question,) = uploader.questions
    assert "Type by when the event is predicted" in question
    assert "set “Follow-up time” to “none”" in question
    choose(uploader, {"Horizon": "5"})
    for results in both_results(uploader):
        assert results.curve().auc == pytest.approx(AUC)
    assert in_sight(uploader, "Event")[0].value == 1
    choose(uploader, {"Follow-up time": False})
    for results in both_results(uploader):
        assert results.curve().auc == pytest.approx(5 / 9)


@pytest.mark.parametrize(
    ("typed", "message"),
    [("2,5", "“2,5” is no horizon"), ("5 years", "“years”"), ("9", "No one is followed beyond")],
)
def test_a_bad_horizon_is_asked_for_again(open_form, typed, message):
    uploader = open_form(FRAME)
    choose(uploader, {"Horizon": typed})
    (question,) = uploader.questions
    assert message in question
    assert "=" not in question
    choose(uploader, {"Horizon": "2, 5"})
    assert both_results(uploader)[0].targets == (2, 5)


def test_words_need_the_censored_label_and_the_event(open_form):
    status = ["relapse", "well", "died", "well", "relapse", "well"]
    uploader = open_form(FRAME.assign(status=status))
    choose(uploader, {"Horizon": "5", "Censored label": "well"})
    assert uploader.explorer is None
    choose(uploader, {"Event": "relapse"})
    for results in both_results(uploader):
        assert results.description.follow_up.competing == ("died",)
    choose(uploader, {"died": "positive"})
    assert both_results(uploader)[1].curve().auc == pytest.approx(AUC)


def test_each_horizon_gets_its_own_risks(open_form):
    uploader = open_form(FRAME.drop(columns="risk").assign(risk_2y=EARLY, risk_5y=RISK))
    choose(uploader, {"Horizon": "2 5", "risk_2y": "risk by 2"})
    assert "no column is the risk by 5" in uploader.questions[0]
    choose(uploader, {"risk_5y": "risk by 5"})
    alone = rw.Results.from_frame(FRAME, horizon=5).calibration().brier
    for results in both_results(uploader):
        assert results.calibration("risk", 5).brier == alone


def test_rare_lines_are_out_of_sight_and_other_columns_are_details(tmp_path):
    frame = pd.DataFrame(
        {"label": [1, 0, 1, 0], "score": [0.9, 0.7, 0.4, 0.1], "gain": [5, -1, 3, -1]}
    )
    frame.assign(text=list("abcd")).to_csv(tmp_path / "loans.csv", index=False)
    with closing(rw.Uploader(tmp_path / "loans.csv")) as uploader:
        assert not any(in_sight(uploader, title) for title in ("Value", "Follow-up time"))
        uploader.more.click()
        choose(uploader, {"Value": "gain"})
        assert_gives(uploader, [0.75])
        for results in (uploader.explorer.results, results_of_the_call(uploader)):
            point = results.choose("profit")
            assert point.profit == 7
            assert results.cases(point, "fp").text.tolist() == ["b"]
