import datetime
import io
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import rocwidgets as rw
from rocwidgets.results import source_of
from tests.widgets.screen import is_hidden, open_widgets, text_of, widgets_in, words

pytestmark = pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")

MARKERS = """outcome,crp,albumin,age
ill,9.5,31.5,70
ill,4.5,35.5,61
well,5.5,41.5,55
well,1.5,38.5,64
"""
BODY = "1,0.9\n0,0.7\n1,0.4\n0,0.1\n"
PLAIN = "label,score\n" + BODY
SPLIT = "label,score,set\n" + BODY.replace("\n", ",test\n") + "1,0.99,train\n0,0.01,train\n" * 2
NPZ = io.BytesIO()
np.savez(NPZ, scores=[0.5])
WARD = """outcome,score,set
ill,20.5,test
ill,60.5,test
well,55.5,test
well,95.5,test
unsure,58.5,test
ill,10.5,train
well,99.5,train
"""


@pytest.fixture
def uploader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(rw.explore()) as opened:
        yield opened


def upload(uploader, content, name="markers.csv"):
    """Upload a file, and put it where the uploader's code looks for it."""
    content = content.encode() if isinstance(content, str) else content
    with open(name, "wb") as file:
        file.write(content)
    uploader.act(lambda: uploader.open_file(name, content))


def in_sight(uploader, title):
    return [
        widget
        for widget in widgets_in(uploader.children[2])
        if getattr(widget, "description", None) == title and not is_hidden(widget, uploader)
    ]


def choose(uploader, choices):
    """Set controls by their titles on screen, which must be in sight."""
    for title, value in choices.items():
        (control,) = in_sight(uploader, title)
        control.value = value


def is_marked_old(uploader):
    return any("rw-old" in child._dom_classes for child in uploader.children)


def aucs(results):
    return {name: results.curve(name).auc for name in results.classifiers}


def results_of_the_call(uploader, names=()):
    names = dict(names)
    exec(uploader.call.removesuffix("rw.explore(results)"), names)
    return names["results"]


def assert_gives(uploader, expected):
    """The screen and its Python both give these AUCs, and nothing is open."""
    assert (uploader.error, uploader.questions, is_marked_old(uploader)) == (None, (), False)
    for results in (uploader.explorer.results, results_of_the_call(uploader)):
        assert list(aucs(results).values()) == pytest.approx(expected)


def workbook(**sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        for name, text in sheets.items():
            sheet = book.add_worksheet(name)
            for number, line in enumerate(text.splitlines()):
                sheet.write_row(number, 0, line.split(","))
    return stream.getvalue()


def test_the_example_opens_and_its_call_gives_the_same(uploader):
    uploader.try_example.click()
    assert uploader.explorer.target == "fraud"
    assert results_of_the_call(uploader).summary().equals(uploader.explorer.results.summary())


def test_nothing_opens_until_the_target_is_chosen(uploader):
    upload(uploader, MARKERS, "it's <b>.csv")
    assert "&lt;b&gt;" in uploader.status.value
    choose(uploader, {"crp": "higher", "albumin": "lower"})
    assert uploader.explorer is None
    choose(uploader, {"Target class": "ill"})
    assert_gives(uploader, [0.75, 1])


def test_all_open_questions_are_asked_at_once_and_are_no_errors(uploader):
    upload(uploader, WARD)
    assert uploader.error is None
    assert len(uploader.questions) >= 2
    assert all(question in text_of(uploader) for question in uploader.questions)
    for title in ("Target class", "test", "unsure"):
        assert in_sight(uploader, title)


def test_every_control_has_a_hint(uploader):
    upload(uploader, WARD)
    uploader.more.click()
    controls = [each for each in widgets_in(uploader.children[2]) if each.has_trait("disabled")]
    controls = [each for each in controls if each.has_trait("value")]
    assert len(controls) > 20
    for control in controls:
        assert getattr(control, "tooltip", None) or control.description_tooltip
    assert "The column that says what each case really is." in text_of(uploader)


@pytest.mark.parametrize(
    ("side", "auc", "positives"),
    [("positive", 4 / 6, 3), ("negative", 4 / 6, 2), ("left out", 3 / 4, 2)],
)
def test_a_third_label_is_positive_negative_or_left_out(uploader, side, auc, positives):
    upload(uploader, WARD)
    choose(uploader, {"test": True, "score": "lower", "Target class": "ill", "well": "negative"})
    assert uploader.explorer is None
    choose(uploader, {"unsure": side})
    assert_gives(uploader, [auc])
    point = uploader.explorer.operating_point
    assert point.tp + point.fn == positives


def test_many_labels_become_negative_at_once(uploader):
    upload(uploader, "label,score\n" + "".join(f"{name},0.{ord(name)}\n" for name in "defghij" * 2))
    choose(uploader, {"Target class": "j"})
    (button,) = in_sight(uploader, "The rest are negative")
    button.click()
    assert_gives(uploader, [1])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (NPZ.getvalue(), "np.load"),
        ("label,score\n1,0.5\n0,high\n0,0.2\n", "'high'"),
    ],
    ids=["empty", "arrays", "a word for a score"],
)
def test_a_bad_file_is_explained_and_leaves_the_earlier_results(uploader, content, cause):
    uploader.try_example.click()
    results, call = uploader.explorer.results, uploader.call
    upload(uploader, content)
    assert cause in uploader.error
    assert (uploader.explorer.results, uploader.call) == (results, call)
    assert is_marked_old(uploader)
    upload(uploader, PLAIN)
    assert_gives(uploader, [0.75])


QUESTIONS = {
    "sheet": (workbook(dev=PLAIN + "1,0.05", final=PLAIN), {"Sheet": "final"}),
    "encoding": (PLAIN.encode("utf-16"), {"Encoding": "utf-16"}),
    "header": (BODY, {"First row": False}),
    "decimals": ("label;score\n1;9,000\n0;7\n1;4\n0;1\n", {"Decimals": ","}),
    "prediction": (
        "fell,label,score\n" + "1,1,0.9\n0,1,0.7\n1,0,0.4\n0,0,0.1\n" * 4,
        {"True label": "fell"},
    ),
    "code": (PLAIN + "255,0.95\n", {"255": "left out"}),
    "no diagnosis": (PLAIN + ",0.95\n", {"Drop incomplete rows": True}),
    "split": (SPLIT, {"test": True}),
    "counts": ("label,score,count\n1,0.9,1\n1,0.1,1\n0,0.9,0\n0,0.1,3\n", {"Counts": "count"}),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_each_question_brings_up_the_control_that_answers_it(uploader, name):
    content, answer = QUESTIONS[name]
    upload(uploader, PLAIN)
    assert name == "prediction" or not in_sight(uploader, *answer)
    upload(uploader, content)
    assert uploader.error is None
    assert uploader.questions
    assert "=" not in " ".join(uploader.questions)
    assert is_marked_old(uploader)
    choose(uploader, answer)
    assert_gives(uploader, [0.75])


WARD_CHOICES = {"test": True, "score": "lower", "Target class": "ill", "unsure": "left out"}
DETOURS = {
    "a wrong table": lambda uploader: upload(uploader, "a,b\n1,0.5\n0,0.2\n", "wrong.csv"),
    "no table": lambda uploader: upload(uploader, b"\x93NUMPY", "wrong.npy"),
    "other labels": lambda uploader: upload(uploader, "outcome,x\nup,0.5\ndown,0.2\n", "b.csv"),
    "the example": lambda uploader: uploader.try_example.click(),
}


@pytest.mark.parametrize("detour", DETOURS)
def test_choices_outlast_a_detour(uploader, detour):
    upload(uploader, WARD)
    choose(uploader, WARD_CHOICES)
    call = uploader.call
    DETOURS[detour](uploader)
    upload(uploader, WARD)
    assert_gives(uploader, [0.75])
    assert uploader.call == call
    assert "are kept" in uploader.status.value


def test_choices_outlast_another_sheet(uploader):
    upload(uploader, workbook(ward=WARD, other="label,x\n" + BODY), "book.xlsx")
    choose(uploader, {"Sheet": "ward", **WARD_CHOICES})
    choose(uploader, {"Sheet": "other"})
    assert "It lacks 'score'" in words(uploader.status.value)
    choose(uploader, {"Sheet": "ward"})
    assert_gives(uploader, [0.75])
    assert uploader.explorer.results.description.origin == "book.xlsx, sheet 'ward'"


def test_a_filter_whose_values_are_gone_is_asked_again(uploader):
    upload(uploader, "label,score,site\n" + BODY.replace("\n", ",a\n") + "1,0.01,b\n")
    uploader.more.click()
    choose(uploader, {"Keep rows by": "site", "a": True})
    upload(uploader, "label,score,site\n" + BODY.replace("\n", ",A\n") + "1,0.01,B\n")
    assert "no 'a', which you kept before" in uploader.questions[0]
    choose(uploader, {"A": True})
    assert_gives(uploader, [0.75])


def test_a_mended_file_keeps_the_encoding_only_while_it_needs_one(uploader):
    visits = "outcome,crp,who\nill,9.5,é\nill,4.5,é\nwell,5.5,b\nwell,,c\n"
    upload(uploader, visits.encode("cp1252"))
    choose(uploader, {"Encoding": "cp1252", "Patient or group": "who", "Target class": "ill"})
    assert uploader.explorer is None
    for encoding in ("cp1252", "utf-8"):
        upload(uploader, visits.replace(",,", ",1.5,").encode(encoding), "mended.csv")
        assert_gives(uploader, [0.75])
        assert set(source_of(uploader.explorer.results).rows.clusters.values) == {"b", "c", "é"}


def test_one_files_first_row_says_nothing_of_anothers(uploader):
    upload(uploader, BODY)
    choose(uploader, {"First row": False})
    upload(uploader, BODY, "other.csv")
    assert "header" in uploader.questions[0]


def test_no_score_is_a_question_and_not_the_suggestion_again(uploader):
    upload(uploader, PLAIN)
    choose(uploader, {"score": ""})
    assert is_marked_old(uploader)
    choose(uploader, {"score": "lower"})
    assert_gives(uploader, [0.25])


def test_models_of_a_long_table_with_scores_of_both_directions(uploader):
    rows = [
        f"{net},{case},{line},{5 - float(line[2:])}"
        for net in ("a", "b")
        for case, line in enumerate(BODY.split())
    ]
    upload(uploader, "\n".join(["net,case,label,score,distance", *rows]))
    uploader.more.click()
    choose(uploader, {"Model": "net", "Case": "case", "score": "higher", "distance": "lower"})
    assert_gives(uploader, [0.75] * 4)


def test_any_of_many_columns_can_be_a_score(uploader):
    header = ",".join(["label", *(f"gene {number}" for number in range(300))])
    rows = [line[0] + f",{line[2:]}" * 300 for line in BODY.split()]
    upload(uploader, "\n".join([header, *rows]))
    choose(uploader, {"Other column": "gene 299", "gene 299": "lower"})
    assert_gives(uploader, [0.25])


def test_scores_for_each_class_leave_the_target_to_the_explorer(uploader):
    upload(uploader, "label,net:cat,net:dog\ncat,0.8,0.2\ndog,0.3,0.7\n")
    assert uploader.explorer.results.curve(target="dog").auc == 1
    assert not in_sight(uploader, "Target class")
    assert "rw-own-target" not in uploader._dom_classes
    upload(uploader, PLAIN)
    assert in_sight(uploader, "Target class")
    assert "rw-own-target" in uploader._dom_classes


def copied_python(uploader):
    uploader.explorer.panel = "save"
    return uploader.explorer.parts["save"].takeaway.offers["Copy as Python"].make().text


def run_in(names, code):
    """Run pasted code, and return the explorer that its last line opens."""
    *lines, last = code.splitlines()
    exec("\n".join(lines), names)
    return closing(eval(last, names))


def test_copy_as_python_runs_as_pasted(uploader):
    upload(uploader, WARD)
    choose(uploader, WARD_CHOICES)
    uploader.explorer.fn_cost = 7
    with run_in({}, copied_python(uploader)) as explorer:
        assert (explorer.curve().auc, explorer.fn_cost) == (0.75, 7)
    assert "First put" not in uploader.call
    uploader.open_file("elsewhere.csv", WARD.encode())
    assert "# First put 'elsewhere.csv' in the notebook's folder" in copied_python(uploader)
    uploader.explorer.results = rw.Results([0, 1], [0.1, 0.9])
    assert "rw.read" not in copied_python(uploader)


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("named", ["the frame", "the uploader"])
def test_a_frame_that_is_here_opens_and_is_named_in_the_code(library, named, monkeypatch):
    days = [datetime.datetime(2024, 1, day) for day in (1, 1, 1, 1, 2)]
    frame = library.DataFrame(
        {"label": [1, 0, 1, 0, 1], "score": [9.5, 7.5, 4.5, 1.5, 0.5], "day": days}
    )
    with closing(rw.Uploader(frame, fn_cost=3)) as uploader:
        assert (uploader.explorer.curve().auc, uploader.explorer.fn_cost) == (0.5, 3)
        names = {"visits": frame} if named == "the frame" else {"form": uploader}
        monkeypatch.setattr(sys.modules["__main__"], *next(iter(names.items())), raising=False)
        uploader.more.click()
        choose(uploader, {"Keep rows by": "day", "2024-01-01 00:00:00": True})
        with run_in(names, copied_python(uploader)) as explorer:
            assert explorer.curve().auc == 0.75


def test_a_path_opens_with_its_questions_and_without_the_limits(tmp_path, monkeypatch):
    monkeypatch.setattr("rocwidgets.inputs.files.content.MAX_UPLOAD_BYTES", 10)
    (tmp_path / "a.csv").write_bytes(PLAIN.encode("utf-16"))
    with closing(rw.Uploader(tmp_path / "a.csv")) as uploader:
        choose(uploader, {"Encoding": "utf-16"})
        assert_gives(uploader, [0.75])


def test_a_wrong_argument_is_raised_and_leaves_no_widget(tmp_path):
    before = open_widgets()
    with pytest.raises(FileNotFoundError):
        rw.Uploader(tmp_path / "absent.csv")
    with pytest.raises(TypeError, match="not list"):
        rw.Uploader([1, 0])
    with pytest.raises(TypeError, match="'label'"):
        rw.Uploader(rw.example(), label="label")
    assert open_widgets() <= before


def test_a_file_over_the_limit_is_refused_before_it_is_sent(uploader):
    uploader.upload._handle_custom_msg({"upload": 1, "name": "big.csv", "size": 8e8}, [])
    assert "800 MB" in uploader.error
    assert "rw.Uploader('big.csv')" in uploader.error


def test_close_frees_every_widget(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = open_widgets()
    with closing(rw.explore()) as uploader:
        uploader.try_example.click()
        upload(uploader, WARD)
        upload(uploader, MARKERS)
    assert open_widgets() <= before


def test_an_evident_target_that_is_called_negative_is_not_used(uploader):
    upload(uploader, PLAIN)
    uploader.more.click()
    choose(uploader, {"1": "negative"})
    assert is_marked_old(uploader)
    choose(uploader, {"0": "positive"})
    assert_gives(uploader, [0.25])


def test_folds_can_be_repeated_under_another_column(uploader):
    cases = rw.example(40).rename_axis("id").reset_index()[["id", "label", "fold", "forest"]]
    runs = pd.concat([cases.assign(setting=name) for name in ("first", "second")])
    upload(uploader, runs.to_csv(index=False))
    choose(uploader, {"Target class": "fraud"})
    assert "“Fold” if they are repeats" in uploader.questions[0]
    uploader.fold.label = "fold, repeated for each setting"
    assert_gives(uploader, [rw.Results.from_frame(cases, pos_label="fraud").curve().auc])
    assert uploader.explorer.results.description.cases == 40


def test_logits_that_would_round_can_be_ranked_as_they_are(uploader):
    upload(uploader, "label,score\n1,90.5\n0,70.5\n1,40.5\n0,-10.5\n")
    uploader.more.click()
    choose(uploader, {"Scores are logits": True})
    assert "Tick this box" in uploader.questions[0]
    choose(uploader, {"Scores only rank": True})
    assert_gives(uploader, [0.75])
