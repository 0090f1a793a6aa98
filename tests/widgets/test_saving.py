"""The Save panel, as far as the kernel has a part in it."""

import re
from contextlib import chdir, closing
from html import unescape

import pytest

import rocwidgets as rw
from rocwidgets.widgets import takeaway
from tests.studies import MARKUP, scored, study
from tests.widgets.downloads import clicked, downloaded
from tests.widgets.screen import text_of


@pytest.fixture
def explorer():
    with closing(rw.explore(study(names=(MARKUP, "weak")), fn_cost=3, panel="save")) as it:
        yield it


def test_a_file_comes_whole_in_pieces(explorer, monkeypatch, tmp_path):
    monkeypatch.setattr(takeaway, "_PIECE_BYTES", 10_000)
    answer, pieces = clicked(explorer, "Make report")
    assert answer == {"name": "report.html", "type": "text/html"}
    assert max(map(len, pieces)) == 10_000
    assert b"".join(pieces) == rw.report(explorer, tmp_path / "a.html").read_bytes()
    assert downloaded(explorer, "Make PDF").startswith(b"%PDF")


def test_what_is_copied_is_shown_as_text_until_it_is_out_of_date(explorer):
    table, shown = rw.paper_table(explorer), explorer.parts["save"].readout
    forms = {
        ("Copy for Word", "text/html"): table.to_html(),
        ("Copy as Markdown", "text/plain"): table.to_markdown(),
        ("Copy as LaTeX", "text/plain"): table.to_latex(),
    }
    for (label, kind), expected in forms.items():
        assert clicked(explorer, label)[0][kind] == expected
        assert "weak" in shown.value
        assert "<b>" not in shown.value
    explorer.fn_cost = 9
    assert not shown.value


def test_the_copied_call_restores_the_screen(explorer):
    call = clicked(explorer, "Copy as Python")[0]["text/plain"]
    with closing(eval(call, {"rw": rw, "results": explorer.results})) as again:
        assert again.settings | {"panel": "save"} == explorer.settings


def test_a_name_that_no_font_can_draw_is_pointed_out():
    unassigned = "\U00050001"
    with closing(rw.explore(study(names=[unassigned]), panel="save")) as explorer:
        assert downloaded(explorer, "Make SVG").startswith(b"<?xml")
        assert unassigned in explorer.parts["save"].readout.value


def test_an_error_shows_in_the_panel_and_ends_the_wait(explorer):
    explorer.selected = []
    assert clicked(explorer, "Make report") == ({"failed": True}, [])
    assert "No classifier is selected" in explorer.parts["save"].error


def test_a_kept_threshold_stays_where_restored_settings_choose_again(explorer, tmp_path):
    point = explorer.operating_point
    (tmp_path / "threshold.json").write_bytes(downloaded(explorer, "Make JSON"))
    names = {"rw": rw, "new_scores": [point.threshold - 1e-9, point.threshold]}
    with chdir(tmp_path):
        exec(unescape(re.sub("<.*?>", "", explorer.parts["save"].readout.value)), names)
    assert names["point"].to_dict() == point.to_dict()
    assert list(names["flagged"]) == [0, 1]
    labels, scores = scored()
    drifted = rw.Results(labels, {MARKUP: scores["good"] + 5})
    kept = eval(clicked(explorer, "Copy threshold")[0]["text/plain"], {"rw": rw})
    assert drifted.at(kept).threshold == point.threshold
    call = clicked(explorer, "Copy as Python")[0]["text/plain"]
    with closing(eval(call, {"rw": rw, "results": drifted})) as again:
        assert again.operating_point.threshold > point.threshold + 3


def test_the_panel_says_how_a_threshold_differs_from_settings(explorer):
    assert "restores the rule, which chooses again" in text_of(explorer.parts["save"])
    explorer.threshold = 0.5
    assert "follows no rule" in text_of(explorer.parts["save"])
    explorer.selected = []
    assert clicked(explorer, "Make JSON") == ({"failed": True}, [])
    assert "no threshold to keep" in explorer.parts["save"].error
