"""The words for zones, above all for those that are empty."""

import pytest

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.tables.zones import zones_table

LABELS = [0, 0, 1, 0, 1, 0]


@pytest.mark.parametrize(
    ("scores", "direction", "tpr", "spans"),
    [
        ([1, 2, 3, 4, 6, 5], "higher", 1, ["< 3", "≥ 3 and < 6", "≥ 6"]),
        ([1, 2, 3, 4, 5, 6], "higher", 1, ["< 3", "≥ 3", "none"]),
        ([6, 5, 4, 3, 2, 1], "lower", 1, ["> 4", "≤ 4", "none"]),
        ([3, 2, 1, 4, 5, 6], "higher", 1, ["none", "all", "none"]),
        ([1, 2, 3, 4, 5, 6], "higher", 0, ["all", "none", "none"]),
    ],
)
def test_a_zone_without_a_cut_off_is_put_in_words(scores, direction, tpr, spans):
    results = rw.Results(LABELS, scores, direction=direction)
    analysis = rw.Analysis(results, zone_tpr=tpr, zone_specificity=1)
    table = zones_table(scene_of(analysis))
    assert [row["zone"].text for row in table.rows.values()] == [
        "Ruled out",
        "Grey zone",
        "Ruled in",
    ]
    assert [row["scores"].text for row in table.rows.values()] == spans
    assert any("No row is ruled in" in note for note in table.notes) == (spans[2] == "none")
    assert "inf" not in repr(analysis.zones)


def test_cut_offs_that_all_cohorts_chose_are_not_said_to_be_this_cohorts_own():
    cohorts = rw.Results(LABELS * 2, range(12)).by(["Lyon"] * 6 + ["Oslo"] * 6)
    notes = zones_table(scene_of(rw.Analysis(cohorts, tune_on=None))).notes
    assert "chosen on all cohorts together" in notes[-1]
