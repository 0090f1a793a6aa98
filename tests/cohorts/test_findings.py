"""A p-value or an interval stands only beside the cohorts that it is of."""

from contextlib import closing

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.analysis.runner import Runner
from rocwidgets.text.formatting import difference_text
from tests.reports import Page
from tests.studies import study
from tests.widgets.screen import text_of


def with_sensitivities(**found_of_positives):
    """Cohorts with as many negatives as positives, to be cut at 1."""
    parts = {}
    for name, (found, positives) in found_of_positives.items():
        rows = np.arange(2 * positives)
        parts[name] = rw.Results(rows < positives, (rows < found) + np.linspace(0.5, 0, len(rows)))
    return rw.Cohorts(parts)


def panel_text(results, **traits):
    analysis = rw.Analysis(results, runner=Runner(threads=False), **traits)
    with closing(rw.ComparisonTable(analysis)) as panel:
        return text_of(panel)


def test_the_pair_that_differs_is_listed_and_a_small_cohort_that_is_highest_is_not():
    cohorts = with_sensitivities(tiny=(12, 15), town=(1560, 2000), city=(1300, 2000))
    test = cohorts.test(measure="tpr", threshold=1)
    gap = cohorts.gaps(1).tpr
    assert (gap.highest, gap.lowest) == ("tiny", "city")
    assert cohorts.compare("tiny", "city", measure="tpr", threshold=1).p_value > 0.1
    assert test.findings == [
        "The sensitivity differs between the 3 cohorts (p < 0.001).",
        (
            "town has a higher sensitivity than city, by 13.0 percentage points "
            "(95% interval 10.2 to 15.8; adjusted p < 0.001)."
        ),
    ]
    assert gap.in_words.startswith("Largest gap in sensitivity: 15.0 percentage points (95% ")
    assert "tiny" not in gap.in_words

    report = Page.of(rw.Analysis(cohorts, threshold=1))
    assert f"{test.in_words} {gap.in_words}" in report.words
    [pairs] = [table for table in report.tables if table[0][0] == "Pairs that differ in"]
    assert [row for row in pairs if "sensitivity" in row[0]] == [
        ["sensitivity (% points)", "town", "city", "13.0 10.2 to 15.8", "< 0.001"]
    ]
    panel = panel_text(cohorts, threshold=1)
    assert test.in_words in panel
    assert "town city 13.0 10.2 to 15.8 < 0.001" in panel
    assert "tiny" not in panel.partition("Rates are at")[0]


def test_of_many_pairs_ten_are_listed_and_all_are_counted():
    cohorts = with_sensitivities(**{f"site{n}": (50 if n < 4 else 180, 200) for n in range(40)})
    _, *pairs, remark = cohorts.test(measure="tpr", threshold=1).findings
    assert len(pairs) == 10
    assert remark == "In all, 144 of 780 pairs differ in sensitivity; these are the 10 surest."
    assert remark in panel_text(cohorts, threshold=1)


def test_cohorts_may_differ_though_no_pair_is_shown_to():
    cohorts = with_sensitivities(**{f"site{n}": (40 + n % 2 * 15, 100) for n in range(20)})
    overall, remark = cohorts.test(measure="tpr", threshold=1).findings
    assert overall.startswith("The sensitivity differs")
    assert remark == "The data cannot tell which pairs differ in sensitivity."


def test_classifiers_are_grouped_by_whether_they_differ():
    results = study(400, names=["a", "b", "c", "d"])
    differing, _, close = panel_text(results).partition("Too close to tell")
    for pair in rw.Analysis(results).comparisons():
        higher, lower = (pair.a, pair.b) if pair.difference > 0 else (pair.b, pair.a)
        row = f"{higher} {lower} {abs(pair.difference):.3f}"
        assert row in (differing if pair.p_adjusted < 0.05 else close)
    assert close


@pytest.mark.parametrize(
    ("numbers", "texts"),
    [
        ((0.387, 0.265, 0.501), ("38.7", "26.5 to 50.1")),
        ((0.0004, 0.0001, 0.0007), ("0.040", "0.010 to 0.070")),
        ((0.0004, np.nan, np.nan), ("0.040", "nan to nan")),
    ],
)
def test_small_differences_keep_their_digits_in_percentage_points(numbers, texts):
    assert difference_text(*numbers, as_points=True) == texts
