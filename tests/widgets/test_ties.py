"""The screen says why a rule stops far from its limit."""

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.tables.ties import tie_words

LABELS = [1, 0, 1, 0, 1, 0]
SCORES = [3, 3, 2, 2, 1, 1]
# 108 rows have the highest score, 200 the next, and 692 the lowest.
COUNTS = [60, 48, 38, 162, 2, 690]


def words(results, **traits):
    return tie_words(scene_of(rw.Analysis(results, **traits)))


def tied(form):
    if form == "counts":
        return rw.Results(LABELS, SCORES, counts=COUNTS)
    return rw.Results(np.repeat(LABELS, COUNTS), np.repeat(SCORES, COUNTS))


@pytest.mark.parametrize("form", ["rows", "counts"])
@pytest.mark.parametrize(
    ("rule", "limit", "tie", "jump"),
    [
        ("max_flagged", 100, "108 rows tie at 3", "number flagged jumps from 0 to 108"),
        ("max_flagged", 0.25, "200 rows tie at 2", "share flagged jumps from 10.8% to 30.8%"),
        ("max_fpr", 0, "108 rows tie at 3", "false positive rate jumps from 0% to 5.3%"),
        ("max_fpr", 0.2, "200 rows tie at 2", "false positive rate jumps from 5.3% to 23.3%"),
        ("min_specificity", 0.8, "200 rows tie at 2", "specificity jumps from 94.7% to 76.7%"),
        ("min_tpr", 0.7, "200 rows tie at 2", "sensitivity jumps from 60.0% to 98.0%"),
        ("min_precision", 0.35, "200 rows tie at 2", "precision jumps from 55.6% to 31.8%"),
    ],
)
def test_a_tie_that_keeps_a_limit_out_of_reach_is_named(form, rule, limit, tie, jump):
    expected = f"{tie}. A tie is never split, so the {jump}, past the limit."
    assert words(tied(form), rule=rule, limit=limit) == expected


@pytest.mark.parametrize(
    "traits",
    [
        {"rule": "max_flagged", "limit": 110},
        {"rule": "max_flagged", "limit": 5000},
        {"rule": "max_flagged", "limit": 100, "threshold": 3},
        {"rule": "min_tpr", "limit": 0.59},
        {"rule": "min_tpr", "limit": 0},
        {"rule": "min_tpr", "limit": 1},
        {"rule": "min_precision", "limit": 0.99},
        {"rule": "youden"},
    ],
)
def test_nothing_is_said_where_no_tie_is_in_the_way(traits):
    assert words(tied("rows"), **traits) is None


def test_a_heavy_row_is_no_tie_and_weights_are_no_counts():
    heavy = rw.Results([1, 1, 0, 0], [4, 3, 2, 1], sample_weight=[1, 50, 20, 20])
    assert words(heavy, rule="max_flagged", limit=0.3) is None
    weighted = rw.Results(LABELS, SCORES, sample_weight=COUNTS)
    assert words(weighted, rule="max_fpr", limit=0.2).startswith("Several rows tie at 2.")


def test_flagging_nothing_without_a_tie_is_explained_too():
    results = rw.Results([0, 0, 0, 1, 1], [5, 4, 3, 2, 1])
    assert words(results, rule="max_flagged", limit=2) == (
        "No positive can be flagged within the limit. At the first, 2, the number flagged is 4."
    )


def test_the_tie_is_that_of_the_cohort_that_chooses():
    cohorts = rw.Cohorts({"dev": tied("rows"), "ext": rw.Results([0, 1], [1, 3])})
    said = words(cohorts, rule="max_flagged", limit=100, tune_on="dev", cohort="ext")
    assert said.startswith("108 rows tie at 3 in dev.")
