"""The screen, `summary`, the paper table and the report give the same numbers and caveats."""

import re
from contextlib import closing
from html import unescape

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.inference.decisions.decision import FLATTERED
from rocwidgets.inference.measures import MEASURES
from tests.oracles import quietly
from tests.reports import Page, counted
from tests.studies import scored
from tests.widgets.screen import markup_of, text_of

ROWS = 150
SITE = np.array(["north", "south", "west"])[np.arange(ROWS) % 3]
# Each rate's column in `summary`, its key among the measures, and its heading in print.
RATES = [
    ("sensitivity", "tpr", "Sensitivity"),
    ("specificity", "specificity", "Specificity"),
    ("ppv", "precision", "PPV"),
    ("npv", "npv", "NPV"),
]
DESIGNS = {
    "plain": {},
    "folds": {"folds": np.arange(ROWS) // 30},
    "weights": {"sample_weight": 1 + np.arange(ROWS) % 4},
    "clusters": {"clusters": np.arange(ROWS) // 6 * 3 + np.arange(ROWS) % 3},
}
RULES = [
    {"rule": "youden"},
    {"rule": "cost", "fn_cost": 3},
    {"rule": "f1", "prior": 0.2},
    {"rule": "min_specificity", "limit": 0.7, "confidence": 0.8},
    {"rule": "min_tpr", "limit": 0.8},
]


def opened(seed, design, layout):
    labels, scores = scored(ROWS, decimals=2, seed=seed)
    results = rw.Results(labels, scores, **DESIGNS[design])
    if layout != "no cohorts":
        results = results.by(SITE)
    return (rw.Cohorts(dict(results)) if layout == "separate" else results), labels, scores["good"]


def figures(row, column):
    values = [row.get(column + end, np.nan) for end in ("", "_low", "_high")]
    return [value for value in values if not np.isnan(value)]


def numbers(text):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


def assert_printed(paper_row, report_row, row):
    for column, _, heading in RATES:
        held_out = f"Held-out {heading if heading.isupper() else heading.lower()}"
        expected = figures(row, column) + figures(row, f"held_out_{column}")
        expected = pytest.approx(expected, abs=0.00501)
        assert numbers(f"{paper_row[heading]} {paper_row.get(held_out, '')}") == expected
        assert [share / 100 for share in numbers(report_row[heading])] == expected


def assert_on_screen(explorer, row):
    def written(key, value):
        return MEASURES[key].under(scene_of(explorer).chosen_rule, value)

    matrix = text_of(explorer.parts["matrix"])
    for cell in ("tp", "fp", "fn", "tn"):
        assert f"{cell.upper()} {written(cell, row[cell])} " in matrix
    for column, key, _ in RATES:
        assert f"{MEASURES[key].label} {written(key, row[column])}" in matrix.replace("*", "")
    for column, key in (("sensitivity", "tpr"), ("fpr", "fpr")):
        _, low, high = figures(row, column)
        assert f"{written(key, low)}–{written(key, high)}" in matrix
    for held_out in figures(row, "held_out_sensitivity"):
        assert re.search(f"Held out ?: \\S+ {written('tpr', held_out)}", matrix)


@settings(max_examples=8)
@given(
    seed=st.integers(0, 99),
    design=st.sampled_from(sorted(DESIGNS)),
    layout=st.sampled_from(["no cohorts", "split", "separate"]),
    rule=st.sampled_from(RULES),
    chooser=st.sampled_from(["rule", "point", "hand"]),
    tune_on=st.sampled_from([None, "south"]),
)
@example(0, "plain", "no cohorts", RULES[0], "rule", None)
@example(0, "clusters", "split", RULES[1], "rule", None)
@example(0, "folds", "separate", RULES[3], "rule", "south")
@example(0, "weights", "separate", RULES[0], "point", "south")
def test_all_outputs_agree(seed, design, layout, rule, chooser, tune_on):
    with quietly():
        results, labels, scores = opened(seed, design, layout)
    has_cohorts = layout != "no cohorts"
    choosing = rule | {"tune_on": tune_on} if has_cohorts else rule
    if chooser == "rule":
        arguments = traits = choosing
    else:
        threshold = 0.5 if chooser == "hand" else results.choose(classifier="good", **choosing)
        costs = {name: rule[name] for name in ("prior", "fn_cost") if name in rule}
        arguments = traits = {"threshold": threshold, **costs}
    summary = results.summary(**arguments).query("classifier == 'good'").reset_index(drop=True)

    with closing(rw.explore(results, show_rate_intervals=True, **traits)) as explorer:
        saved = explorer.summary().query("classifier == 'good'")[list(summary)]
        assert saved.to_csv() == summary.to_csv()
        paper = rw.paper_table(explorer)
        report = Page.of(explorer)
        [(headings, *lines)] = [table for table in report.tables if "Specificity" in table[0]]

        threshold_words = scene_of(explorer).decision().threshold_words
        assert report.texts["threshold"][report.home] == threshold_words
        assert paper.to_frame().Threshold[0].startswith(threshold_words)

        for number, row in summary.iterrows():
            in_cohort = row.cohort == SITE if has_cohorts else np.full(ROWS, True)
            weights = DESIGNS[design].get("sample_weight", np.ones(ROWS))[in_cohort]
            counts = counted(threshold_words, labels[in_cohort] == 1, scores[in_cohort], weights)
            assert [row.tp, row.fn, row.fp, row.tn] == pytest.approx(counts)
            had_say = chooser != "hand" and (not has_cohorts or tune_on in (None, row.cohort))
            assert row.chose_threshold == had_say

            if has_cohorts:
                explorer.cohort = row.cohort
            explorer.runner.wait()
            assert_on_screen(explorer, row)
            # The report is sorted like the screen, and may mark a name with a dagger.
            name = row.cohort if has_cohorts else row.classifier
            [line] = [line for line in lines if line[0].removesuffix(" †") == name]
            report_row = dict(zip(headings, line, strict=True))
            assert_printed(paper.to_frame().iloc[number], report_row, row)

            screen = unescape(markup_of(explorer.parts["matrix"]))
            assert (FLATTERED in screen) == (FLATTERED in row.notes) == had_say
            caveats = [FLATTERED] if had_say else []
            if not had_say and chooser != "hand":
                caveats.append("The threshold was chosen on south, and applied unchanged.")
            if chooser == "rule" and "confidence" in rule:
                caveats.append("The confidence holds for both classifiers at once.")
            for output in (screen, row.notes, paper.note, report.words):
                assert [caveat for caveat in caveats if caveat not in output] == []
        if chooser == "hand" and has_cohorts:
            assert FLATTERED not in paper.note + report.words
