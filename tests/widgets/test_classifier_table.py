"""The order and the columns of the table of classifiers, and tables in narrow panels."""

import math
from contextlib import closing

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.tables.series import classifier_table
from rocwidgets.text.table import Cell, Table
from rocwidgets.widgets.markup import narrow_table_html
from tests.widgets.screen import text_of, words

rng = np.random.default_rng(0)
ILL = rng.random(400) < 0.4
SCORES = {name: rng.normal(size=400) + shift * ILL for name, shift in {"a": 1, "b": 3}.items()}
SITES = np.array(["dev", "external"] * 200)


@pytest.mark.parametrize("rule", ["cost", "max_fpr", "min_tpr", "youden"])
def test_classifiers_in_an_external_cohort_have_the_rates_of_their_own_thresholds(rule):
    cohorts = rw.Results(ILL, SCORES).by(SITES)
    analysis = rw.Analysis(
        cohorts, tune_on="dev", cohort="external", across="classifiers", rule=rule
    )
    table = classifier_table(scene_of(analysis))
    assert {"tpr", "fpr"} <= set(table.headings)
    assert [series.name for series in table.rows] == ["b", "a"]
    for series, row in table.rows.items():
        flagged = SCORES[series.name] >= cohorts["dev"].choose(rule, series.name).threshold
        for key, of_class in (("tpr", ILL), ("fpr", ~ILL)):
            assert row[key].value == pytest.approx(flagged[of_class & (SITES == "external")].mean())


@pytest.mark.parametrize("kind", ["score", "llr"])
def test_only_likelihood_ratios_bring_the_terms_of_speaker_recognition(kind):
    with closing(rw.MeasureTable(rw.Analysis(rw.Results(ILL, SCORES, kind=kind)))) as part:
        for term in ("minDCF", "HTER", "Cllr"):
            assert (term in text_of(part)) == (kind == "llr")


def lettered(names, measures):
    headings = {key: Cell(key, key) for key in ("name", *measures)}
    rows = {
        name: {"name": Cell(name, name)} | {key: Cell(0, name + key) for key in measures}
        for name in names
    }
    return Table(headings, rows)


@pytest.mark.parametrize(
    ("names", "measures", "shown"),
    [
        ("abc", "X", "name X a aX b bX c cX"),
        ("ab", "XYZ", "a b X aX bX Y aY bY Z aZ bZ"),
        ("abc", "XYZ", "X a aX b bX c cX Y a aY b bY c cY Z a aZ b bZ c cZ"),
    ],
)
def test_a_narrow_table_keeps_each_value_with_its_name_and_measure(names, measures, shown):
    assert words(narrow_table_html(lettered(names, measures))) == shown


def test_sorting_keeps_ties_in_order_and_puts_missing_values_last():
    values = {"none": math.nan, "low": 1, "first": 2, "second": 2}
    table = Table({}, {"absent": {}} | {name: {"x": Cell(value)} for name, value in values.items()})
    assert list(table.sorted_by("x").rows) == ["first", "second", "low", "absent", "none"]
