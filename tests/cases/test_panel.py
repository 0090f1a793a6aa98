"""The Cases panel, the links that open it, its preview and its file, without a browser."""

import csv
import io
import json
import re
from contextlib import closing
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from IPython.display import HTML, Image, Markdown
from matplotlib import pyplot
from matplotlib.figure import Figure

import rocwidgets as rw
from rocwidgets.inference.listing import ordering
from rocwidgets.tables.cases import score_text, value_text
from rocwidgets.widgets import cases
from tests.studies import three_classes
from tests.widgets.downloads import clicked
from tests.widgets.screen import errors_of, markup_of, text_of, widgets_in, words

ROWS = 400


def prompts():
    rng = np.random.default_rng(0)
    y = np.arange(ROWS) % 2
    return pd.DataFrame(
        {
            "label": y,
            "v1": rng.normal(y),
            "v2": rng.normal(y),
            "prompt": [f"<i>prompt {at}</i> " + "word " * 200 + "end" for at in range(ROWS)],
            "site": rng.choice(["north", "south"], ROWS),
        },
        index=[f"q{at}" for at in range(ROWS)],
    )


@pytest.fixture
def explorer():
    with closing(rw.explore(prompts(), scores=["v1", "v2"], threshold=0.0)) as explorer:
        yield explorer
        assert not errors_of(explorer)


def click(part, key):
    """Follow a link of `part`, as the script in the page does."""
    assert f"data-link={key}" in markup_of(part)
    [box] = [child for child in part.children if "rw-links" in child._dom_classes]
    box.value = f"{key} {box.value}."


def listed(table):
    return re.findall(r"<button aria-pressed=\w+>(.*?)</button>", table.table.value)


def opened(explorer, cell="fp"):
    click(explorer.parts["matrix"], cell)
    return explorer.parts["cases"]


def test_a_click_on_a_count_lists_its_cases_page_by_page(explorer):
    assert "cases" not in explorer.parts
    table = opened(explorer, "fp")
    expected = explorer.results.cases(explorer.operating_point, "fp")
    pd.testing.assert_frame_equal(explorer.cases(), expected)
    assert expected.columns.tolist() == ["truth", "v1", "v2", "prompt", "site"]
    assert table.previous.disabled
    names = listed(table)
    while not table.next.disabled:
        table.next.click()
        names += listed(table)
    assert names == expected.index.tolist()
    assert f"of {len(expected)}" in text_of(table)
    table.order.value = "nearest"
    assert listed(table) == expected.index[::-1][:20].tolist()


def test_the_list_follows_a_drag_the_target_the_classifier_and_the_cohort(explorer):
    table = opened(explorer)
    by_site = explorer.results.by(prompts().site)
    steps = [
        {"case_order": "nearest"},
        {"threshold": 0.7},
        {"target": 0},
        {"active": "v2"},
        {"results": by_site},
        {"cohort": "south"},
        {"cell": "tn"},
    ]
    for traits in steps:
        before = listed(table)
        explorer.update(**traits)
        assert before != listed(table) == explorer.cases().index[:20].tolist()
        assert sorted(explorer.cases().index) == sorted(explorer.rows(explorer.cell))
    explorer.selected = ["v2"]
    assert "<th>v1" not in table.table.value


def test_a_drag_keeps_the_page_as_far_as_there_is_one_and_sorts_nothing(explorer):
    table = opened(explorer)
    table.next.click()
    with patch.object(ordering, "sorted_with_order", side_effect=AssertionError):
        explorer.threshold = 0.1
        assert "21–40" in text_of(table)
        explorer.threshold = 1.9
        assert listed(table) == explorer.cases().index.tolist()
        explorer.threshold = 99
    assert "There are no such cases." in text_of(table)


def test_only_a_page_of_details_reaches_the_browser_and_stays_text(explorer):
    def prompts_sent():
        states = [widget.get_state() for widget in widgets_in(explorer)]
        return set(re.findall(r"prompt \d+", json.dumps(states, default=str)))

    assert not prompts_sent()
    table = opened(explorer)
    assert len(prompts_sent()) == 20
    assert "<i>" not in table.table.value
    assert "word end" not in table.table.value
    click(table, int(listed(table)[2][1:]))
    assert table.table.value.count("word end") == 1


def test_the_picked_case_is_a_trait_and_is_previewed_once(explorer):
    rows, picks = [], []
    explorer.preview = lambda row: rows.append(row) or HTML(f"<u>{row.name}</u>")
    explorer.observe(lambda change: picks.append(change.new), "picked_case")
    table = opened(explorer)
    name = listed(table)[1]
    click(table, int(name[1:]))
    explorer.threshold = 0.2
    assert (picks, explorer.picked_position) == ([name], int(name[1:]))
    [row] = rows
    assert row.to_dict() == explorer.cases().loc[name].to_dict()
    assert table.preview.html.value == f"<u>{name}</u>"
    click(table, int(name[1:]))
    assert (explorer.picked_case, table.preview.html.value) == (None, "")

    explorer.picked_case = "q7"
    assert rows[-1].prompt.startswith("<i>prompt 7<")
    with pytest.raises(ValueError, match="0 have the name 'nobody'"):
        explorer.picked_case = "nobody"
    with pytest.raises(ValueError, match="preview must be a function"):
        explorer.preview = "prompt"
    explorer.cell = "fn"
    assert (explorer.picked_case, explorer.picked_position) == (None, None)


def test_rows_that_share_a_name_are_previewed_apart():
    labels = pd.Series([0, 0, 1], index=["same"] * 3)
    results = rw.Results(labels, [0.8, 0.7, 0.9], details={"file": [10, 11, 12]})
    analysis = rw.Analysis(results, threshold=0.5)
    with closing(rw.CaseTable(analysis, preview=lambda row: f"file {row.file}")) as table:
        for position in (0, 1):
            click(table, position)
            assert words(table.preview.html.value) == f"file {10 + position}"


def on_pyplot(_):
    pyplot.figure()
    pyplot.plot([1, 2])


@pytest.mark.parametrize(
    ("preview", "content"),
    [
        (lambda row: Image(b"\x89PNG\r\n\x1a\n"), "image/png;base64,iVBORw0KGgo"),
        (lambda row: Figure().subplots().imshow(np.eye(2)), "image/png;base64,iVBORw0KGgo"),
        (on_pyplot, "image/png;base64,iVBORw0KGgo"),
        (lambda row: row.prompt, "&lt;i&gt;prompt 4"),
        (lambda row: print(row.name), "q4"),
        (lambda row: row["<missing>"], "preview raised KeyError: &#x27;&lt;missing"),
    ],
)
def test_a_preview_shows_what_a_cell_would(explorer, preview, content):
    pyplot.switch_backend("agg")
    figures = pyplot.get_fignums()
    explorer.update(panel="cases", preview=preview, picked_case="q4")
    assert explorer.parts["cases"].preview.html.value.count(content) == 1
    assert pyplot.get_fignums() == figures


def test_a_preview_that_needs_the_notebooks_renderers_gets_an_output(explorer):
    explorer.update(panel="cases", preview=lambda row: Markdown(f"*{row.name}*"), picked_case="q4")
    area = explorer.parts["cases"].preview
    assert area.output.outputs[0]["data"]["text/markdown"] == "*q4*"
    explorer.preview = lambda row: row.site
    assert (area.output.outputs, words(area.html.value)) == ((), prompts().site["q4"])


def test_the_file_has_every_page_and_runs_no_formula():
    details = pd.DataFrame(
        {
            "=heading": ["=1+1", " @SUM(A1)", "a;=2\nb", None] * 10,
            "kind": pd.Categorical(["-x", "+y"] * 20),
            "amount": -np.arange(40) / 3,
        },
        index=[f"={at}" for at in range(40)],
    )
    labels = np.where(np.arange(40) < 30, "-no", "yes")
    results = rw.Results(labels, np.arange(40.0), pos_label="yes", details=details)
    with closing(rw.explore(results, threshold=-1, panel="cases")) as explorer:
        answer, [content] = clicked(explorer, "CSV", "cases")
        with patch.object(cases, "MOST_ROWS", 29):
            assert clicked(explorer, "CSV", "cases") == ({"failed": True}, [])
        assert "These are 30 cases" in explorer.parts["cases"].error
    assert answer["name"] == "cases.csv"
    headings, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    assert headings == ["case", "truth", "score", "'=heading", "kind", "amount"]
    assert len(rows) == 30
    assert rows[0] == ["'=29", "'-no", "29.0", "' @SUM(A1)", "'+y", repr(-29 / 3)]
    assert [row[3] for row in rows[1:4]] == ["'=1+1", "", "a;=2\nb"]


def test_compare_counts_the_changes_and_a_click_lists_them(explorer):
    explorer.panel = "compare"
    changes = explorer.results.changes(*explorer.points.values())
    gained, lost = changes.counts["fn", "tp"], changes.counts["tp", "fn"]
    assert "From v1 to v2" in text_of(explorer.parts["compare"])
    assert f"TP {gained:g} {lost:g} TPR" in text_of(explorer.parts["compare"])
    click(explorer.parts["compare"], "0-tp-1-fn")
    assert (explorer.panel, explorer.cell) == ("cases", {"v1": "tp", "v2": "fn"})
    table = explorer.parts["cases"]
    assert listed(table) == changes.cases("tp", "fn").index[:20].tolist()
    explorer.threshold = 1.0
    table.cell.value = "False positives gained"
    changes = explorer.results.changes(*explorer.points.values())
    pd.testing.assert_frame_equal(explorer.cases(), changes.cases("tn", "fp"))
    assert rw.Analysis(explorer.results, cell=explorer.settings["cell"]).cell == explorer.cell
    explorer.results = rw.Results([0, 1], [1, 2])
    assert explorer.cell == "fp"


def test_a_pair_of_classes_lists_the_rows_that_the_confusion_counts():
    results = three_classes()
    confusion = results.confusion("good")
    with closing(rw.explore(results, panel="cases", cell=["cat", "dog"])) as explorer:
        frame = explorer.cases()
        assert len(frame) == confusion.loc["cat", "dog"] > 0
        assert set(frame.truth) == {"cat"}
        assert (frame["good:dog"] > frame["good:cat"]).all()
        assert frame["good:dog"].is_monotonic_decreasing
        assert listed(explorer.parts["cases"]) == list(map(str, frame.index[:20]))
        with pytest.raises(ValueError, match="no class 'cow'"):
            explorer.cell = ("cat", "cow")


def test_counts_are_links_only_while_something_lists_their_cases():
    analysis = rw.Analysis(rw.Results([0, 1, 0, 1], [1, 2, 3, 4]))
    with closing(rw.ConfusionMatrix(analysis)) as matrix:
        assert "data-link" not in matrix.readout.value
        with closing(rw.CaseTable(analysis)) as table:
            click(matrix, "tn")
            assert listed(table) == ["0", "2"]
        assert "data-link" not in matrix.readout.value


def test_a_lazy_frame_says_how_to_filter():
    lazy = pl.LazyFrame(prompts().to_dict("list"))
    with closing(rw.explore(lazy, scores=["v1", "v2"], panel="compare")) as explorer:
        assert "cannot be counted" in text_of(explorer.parts["compare"])
        assert "Filter the frame" in text_of(opened(explorer, "fn"))
        assert not errors_of(explorer)


def test_many_rows_are_sorted_in_the_background():
    scores = np.random.default_rng(0).normal(size=300_000)
    with closing(rw.explore(np.arange(300_000) % 2, scores, threshold=0)) as explorer:
        with explorer._lock:
            table = opened(explorer)
            assert "Finding the cases" in text_of(table)
        explorer.runner.wait()
        assert listed(table)[0] == str(2 * scores[::2].argmax())


def test_a_written_score_stays_on_its_side_of_the_threshold():
    assert score_text(0.123456, 0.5) == "0.1235"
    assert score_text(0.499996, 0.5) == "0.499996"
    assert score_text(0.9999996, 0.5) == "0.9999996"
    assert score_text(123456.7, 0.5) == "123457"
    odd_values = [None, np.nan, pd.NaT, 12345678.0, np.zeros((8, 8)), b"abc", pd.Timestamp("2020")]
    texts = ["", "", "", "12345678", "8 × 8 array", "3 bytes", "2020-01-01"]
    assert list(map(value_text, odd_values)) == texts


def test_a_column_is_listed_once_and_a_classifier_may_have_any_name():
    frame = prompts().rename(columns={"v1": "truth"}).assign(fold=np.arange(ROWS) // 100)
    with closing(rw.explore(frame, label="label", scores="truth", panel="cases")) as explorer:
        assert explorer.cases().columns.tolist() == ["truth", "truth_", *frame.columns[2:]]
        assert f"{explorer.cases().truth_.iloc[0]:.4g}" in text_of(explorer.parts["cases"])
        assert not errors_of(explorer)


def test_among_many_columns_the_text_is_shown():
    details = {f"feature {number}": [0.5, 1.5] for number in range(30)} | {"text": ["last", "x"]}
    analysis = rw.Analysis(rw.Results([0, 1], [1, 2], details=details), cell="tn")
    with closing(rw.CaseTable(analysis)) as table:
        assert "last" in text_of(table)
        assert "11 more columns" in text_of(table)


def test_a_long_list_of_changes_keeps_its_page_until_a_drag_pauses():
    scores = dict(
        zip(("old", "new"), np.random.default_rng(0).normal(size=(2, 300_000)), strict=True)
    )
    cell = {"new": "fn", "old": "tp"}
    with closing(
        rw.explore(np.arange(300_000) % 2, scores, threshold=0, rule="eer", cell=cell)
    ) as explorer:
        assert list(explorer.cell) == ["old", "new"]
        explorer.panel = "cases"
        explorer.runner.wait()
        table = explorer.parts["cases"]
        before = listed(table)
        with explorer._lock:
            explorer.threshold = 2
            assert (listed(table), "rw-outdated" in table._dom_classes) == (before, True)
        explorer.runner.wait()
        assert before != listed(table) == list(map(str, explorer.cases().index[:20]))
        assert "rw-outdated" not in table._dom_classes
