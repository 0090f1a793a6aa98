"""Every table on screen names the class, cohort, prior and fold mode that it is of."""

from contextlib import closing

import numpy as np
import pytest

import rocwidgets as rw
from tests.widgets.screen import text_of


@pytest.fixture(scope="module")
def cohorts():
    rng, row = np.random.default_rng(0), np.arange(180)
    labels = np.array(["cat", "dog", "fox"])[row % 3]
    odds = np.exp(rng.normal(size=(2, 180, 3)) + np.eye(3)[row % 3])
    scores = dict(zip("ab", odds / odds.sum(axis=2, keepdims=True), strict=True))
    return rw.Results(labels, scores, folds=row % 2).by(np.where(row < 90, "Lyon", "Paris"))


def shown(kind, cohorts, **traits):
    analysis = rw.Analysis(cohorts, target="dog", cohort="Paris", prior=0.02, **traits)
    with closing(kind(analysis)) as part:
        analysis.runner.wait()
        assert part.error is None
        return text_of(part)


@pytest.mark.parametrize(
    ("kind", "ending"),
    [
        (rw.ClassifierToggles, "prevalence 2.0% · vertical average of folds."),
        (rw.MeasureTable, "prevalence 2.0% · folds merged."),
        (rw.ComparisonTable, "folds merged."),
        (rw.CalibrationTable, "folds merged."),
        (rw.ZoneTable, "folds merged."),
    ],
)
def test_tables_of_classifiers(cohorts, kind, ending):
    text = shown(kind, cohorts, across="classifiers", averaging="vertical")
    assert f"Class dog against the rest · cohort Paris · {ending}" in text


@pytest.mark.parametrize("kind", [rw.CohortTable, rw.MeasureTable, rw.ComparisonTable])
def test_tables_of_cohorts(cohorts, kind):
    scope = "Class dog against the rest · classifier b · prevalence 2.0% · folds merged."
    assert scope in shown(kind, cohorts, active="b")


def test_the_matrix(cohorts):
    text = shown(rw.ConfusionMatrix, cohorts)
    for words in ("a in Paris", "flag dog", "prevalence of 2.0%", "merged rows"):
        assert words in text


def test_a_partial_auc_says_its_range_and_that_it_is_standardised(cohorts):
    plain = shown(rw.MeasureTable, cohorts, partial_tpr=(0.8, 1))
    assert "Partial AUC, TPR 80" in plain
    assert "Standardised partial" not in plain
    traits = {"partial_fpr": (0, 0.2), "partial_standardized": True, "show_bootstrap": True}
    standardised = shown(rw.MeasureTable, cohorts, across="classifiers", selected=["a"], **traits)
    assert standardised.count("Standardised partial AUC, FPR 0% to 20") == 2
