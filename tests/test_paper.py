"""The table for a paper."""

import numpy as np
import pytest
from markdown_it import MarkdownIt

import rocwidgets as rw
from rocwidgets.inference.decisions.decision import FLATTERED
from tests.reports import COUNTED, PRIVATE, Page, two_equal_models, visits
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
    table = rw.paper_table(analysis).to_frame()
    summary = analysis.summary()
    table = table[~table.iloc[:, 0].str.endswith("(all cohorts)")]
    for heading, key in COLUMNS.items():
        assert table[heading].tolist() == [printed(row, key) for _, row in summary.iterrows()]
    assert table["Positives"].map(int).tolist() == summary["positives"].tolist()


def test_the_cohort_that_chose_is_marked_and_a_prior_is_stated():
    table = rw.paper_table(rw.Analysis(sites()[0], tune_on="town", prior=0.1))
    assert [name for name in table.to_frame()["Cohort"] if "†" in name] == ["town †"]
    assert "chosen on town. † marks the rows that chose it." in table.note
    assert "prevalence of 10.0%" in table.note


@pytest.mark.parametrize(
    ("results", "settings", "row"),
    [
        (study(folds=0), {}, "good"),
        (study(), {"prior": 0.1}, "good"),
        (sites()[0], {"tune_on": "town"}, "town †"),
        (sites()[0], {}, "All cohorts"),
        (sites()[0], {"across": "classifiers"}, "good (all cohorts)"),
    ],
)
def test_held_out_rates_stand_beside_those_of_the_rows_that_chose(results, settings, row):
    analysis = rw.Analysis(results, **settings)
    table = rw.paper_table(analysis)
    outcome = analysis.held_out()
    frame = table.to_frame()
    cells = frame.set_index(frame.columns[0]).loc[row]
    assert cells["Held-out sensitivity"] == f"{outcome.tpr:.2f}"
    assert cells["Held-out PPV"] == f"{outcome.precision:.2f}"
    for text in (table.to_html(), table.to_markdown(), table.to_latex(), repr(table)):
        assert FLATTERED in text
        assert "the choice of threshold" in text
        assert "Held-out figures judge" in text


def test_a_given_threshold_has_no_such_columns_or_caveats():
    table = rw.paper_table(rw.Analysis(study(names=["only"]), threshold=0.5))
    assert list(table.to_frame())[-4:] == ["Sensitivity", "Specificity", "PPV", "NPV"]
    assert "set by hand" in table.note
    assert "flatters" not in table.note
    assert "choice of threshold" not in table.note


def test_a_point_keeps_the_cohort_that_chose_it():
    cohorts = sites()[0]
    table = rw.paper_table(rw.Analysis(cohorts, threshold=cohorts["town"].choose("youden", "good")))
    assert "town †" in table.to_frame()["Cohort"].tolist()
    assert f"town: {FLATTERED}" in table.note


def test_only_a_paired_test_calls_a_classifier_better():
    assert "finds it better than weak" in rw.paper_table(study(folds=0)).note
    note = rw.paper_table(two_equal_models()).note
    assert "has the lowest cost on these rows" in note
    assert "better" not in note


@pytest.mark.parametrize("of", ["rates", "calibration"])
def test_it_says_what_was_counted_and_nothing_private(of, tmp_path):
    note = rw.paper_table(visits(tmp_path), of=of).note
    assert all(fact in note for fact in COUNTED)
    assert not any(secret in note for secret in PRIVATE)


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
