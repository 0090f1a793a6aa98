"""Scores that came as ordered categories are shown, and can be typed, by their names."""

from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from tests.widgets.screen import text_of

GRADES = [f"{letter}{step}" for letter in "ABCDEFG" for step in range(1, 6)]
RANKS = np.tile(np.arange(35), 4)
# Only D2, of rank 16, and the grades above it have defaults.
DEFAULTED = (RANKS >= 16) & (np.arange(140) >= 35)
LOANS = pd.DataFrame(
    {"defaulted": DEFAULTED, "grade": pd.Categorical.from_codes(RANKS, GRADES, ordered=True)}
)
AS_ENUM = pl.Series("grade", LOANS.grade.tolist(), pl.Enum(GRADES))


def loans(**options):
    return rw.Results(DEFAULTED, LOANS.grade, **options)


@pytest.mark.parametrize(
    "read",
    [
        loans,
        lambda: rw.Results(DEFAULTED, {"grade": LOANS.grade.array}),
        lambda: rw.Results(DEFAULTED, AS_ENUM),
        lambda: rw.Results.from_frame(LOANS, label="defaulted", scores="grade"),
        lambda: loans().by(np.arange(140) % 2).pooled,
    ],
)
def test_a_point_and_a_summary_name_the_grade(read):
    results = read()
    point = results.choose("youden")
    assert point.threshold == 16
    assert "score >= 'D2'" in repr(point)
    assert results.at("D2").tp == point.tp
    row = results.summary(rule="youden").iloc[0]
    assert (row["threshold"], row["threshold_grade"]) == (16, "D2")
    assert results.curve().threshold_text(16) == "16"


def test_the_screen_the_zones_and_the_report_name_the_grade(tmp_path):
    with closing(rw.explore(loans(), rule="youden", panel="zones", zone_tpr=1)) as explorer:
        assert explorer.parts["threshold"].box.value == "D2"
        for name in ("matrix", "toggles", "zones"):
            assert "D2" in text_of(explorer.parts[name])
        assert explorer.zones.to_frame()["scores"][0] == "< D2"
        rw.report(explorer, tmp_path / "report.html")
    assert "of D2 or more" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("direction", "grade"), [("higher", "D2"), ("lower", "D1")])
def test_a_threshold_between_grades_is_shown_as_the_one_that_flags_the_same(direction, grade):
    results = rw.Results((direction == "higher") == DEFAULTED, LOANS.grade, direction=direction)
    analysis = rw.Analysis(results, threshold=15.5)
    assert scene_of(analysis).decision().threshold_words == grade
    assert results.at(grade).flagged == analysis.operating_point.flagged


@pytest.mark.parametrize(("typed", "threshold"), [("E1", 20), (" e1 ", 20), ("20", None)])
def test_the_box_takes_a_grade_and_never_its_rank(typed, threshold):
    with closing(rw.ThresholdControl(rw.Analysis(loans()))) as control:
        control.box.value = typed
        assert control.analysis.threshold == threshold
        assert ("is not a grade" in (control.error or "")) == (threshold is None)


def test_no_threshold_or_map_is_taken_to_rows_that_number_their_grades_otherwise():
    kept = LOANS[LOANS.grade != "A1"]
    shifted = rw.Results(kept.defaulted, kept.grade.cat.remove_unused_categories())
    with pytest.raises(ValueError, match="would mean 'A2' in 'b' and 'A1' in 'a'"):
        rw.Cohorts({"a": loans(), "b": shifted})
    with pytest.raises(ValueError, match="'A2' in these results and 'A1' in the point"):
        shifted.at(loans().choose("youden"))
    with pytest.raises(ValueError, match="'A2' in these results and 'A1' in the map"):
        loans().recalibration().apply(shifted)


def test_cohorts_whose_grades_start_alike_show_the_number_that_they_share():
    longer = rw.Results(DEFAULTED, LOANS.grade.cat.add_categories("H1"))
    cohorts = rw.Cohorts({"a": loans(), "b": longer})
    for tune_on in ("a", None):
        analysis = rw.Analysis(cohorts, rule="youden", tune_on=tune_on)
        assert scene_of(analysis).decision().threshold_words == "16"
