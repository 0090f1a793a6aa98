"""The table for a paper."""

import numpy as np
import pytest
from markdown_it import MarkdownIt

import rocwidgets as rw
from tests.reports import Page
from tests.studies import sites, study

COLUMNS = {
    "AUC": "auc",
    "Sensitivity": "sensitivity",
    "Specificity": "specificity",
    "PPV": "ppv",
    "NPV": "npv",
}
NAMES = ("=1+1", "[a]|b*c* <i>", r"50% & $x_1$ \input{y} #~^")


def printed(row, key):
    value, low, high = (row.get(key + end, np.nan) for end in ("", "_low", "_high"))
    if np.isnan(value):
        return "–"
    return f"{value:.2f}" + ("" if np.isnan(low) else f" ({low:.2f}–{high:.2f})")


@pytest.mark.parametrize(
    ("results", "settings"),
    [
        (study(), {}),
        (study(direction="lower"), {"prior": 0.2, "rule": "youden"}),
        (study(sample_weight=np.arange(120) % 4 + 0.5), {"threshold": np.inf}),
        (study(), {"selected": ["weak"], "averaging": "vertical"}),
        (sites()[0], {"tune_on": "town"}),
        (sites()[0], {"across": "classifiers"}),
    ],
)
def test_it_is_the_summary_as_a_paper_prints_it(results, settings):
    analysis = rw.Analysis(results, **settings)
    table, summary = rw.paper_table(analysis).to_frame(), analysis.summary()
    for heading, key in COLUMNS.items():
        assert table[heading].tolist() == [printed(row, key) for _, row in summary.iterrows()]
    assert table["Positives"].map(int).tolist() == summary["positives"].tolist()


def test_the_cohort_that_chose_is_marked_and_a_prior_is_stated():
    table = rw.paper_table(rw.Analysis(sites()[0], tune_on="town", prior=0.1))
    assert [name for name in table.to_frame()["Cohort"] if "†" in name] == ["town †"]
    assert "town (†)" in table.note
    assert "prior of 10.0%" in table.note


def test_an_unreachable_limit_leaves_the_auc():
    analysis = rw.Analysis(rw.Results([1, 0] * 30, range(60)), rule="min_precision", limit=0.99)
    table = rw.paper_table(analysis)
    [row] = table.to_frame().itertuples()
    assert (row.AUC[:4], row.Threshold, row.PPV) == ("0.48", "none", "–")
    assert analysis.problem in table.note


def test_digits_are_added_where_two_would_claim_perfection():
    labels = np.arange(2000) >= 1000
    scores = np.arange(2000.0)
    scores[0] = 3000
    assert rw.paper_table(rw.Results(labels, scores)).to_frame()["AUC"][0].startswith("0.999 (")
    assert len(rw.paper_table(study(), digits=4).to_frame()["AUC"][0]) == 22


def test_names_stay_text_in_every_form():
    table = rw.paper_table(study(names=NAMES))
    texts = [list(table.to_frame()), *table.to_frame().to_numpy().tolist()]
    assert Page(table.to_html()).tables == [texts]
    assert Page(MarkdownIt().enable("table").render(table.to_markdown())).tables == [texts]
    assert repr(table).splitlines()[1].startswith("'=1+1\t")


def test_wrong_arguments_are_refused():
    with pytest.raises(ValueError, match="digits"):
        rw.paper_table(study(), digits=0)
    with pytest.raises(ValueError, match="No classifier"):
        rw.paper_table(rw.Analysis(study(), selected=[]))
