"""Every figure says which class, cohort, prior and fold mode it is of."""

import numpy as np
import pytest
from scipy.special import softmax

import rocwidgets as rw
from rocwidgets.plots.views import VIEWS
from tests.studies import study

CLASS = "class dog against the rest"
CLASSIFIER = "classifier weak"
COHORT = "cohort Lyon"
PRIOR = "prevalence 5.0%"
MERGED = "folds merged"
AVERAGE = "vertical average of folds"
SCOPES = {
    "roc": [CLASS, COHORT, PRIOR, AVERAGE],
    "det": [CLASS, COHORT, PRIOR, AVERAGE],
    "pr": [CLASS, COHORT, PRIOR, AVERAGE],
    "cohorts": [CLASS, CLASSIFIER, PRIOR, MERGED],
    "scores": [CLASS, CLASSIFIER, COHORT, PRIOR, MERGED],
    "rates": [CLASS, CLASSIFIER, COHORT, PRIOR, MERGED],
    "cost": [CLASS, COHORT, MERGED],
    "gains": [CLASS, COHORT, PRIOR, MERGED],
    "calibration": [CLASS, COHORT, MERGED],
    "benefit": [CLASS, COHORT, PRIOR, MERGED],
    "classes": [CLASSIFIER, COHORT, MERGED],
    "confusion": [CLASSIFIER, COHORT, MERGED],
}


def animals(**settings):
    rng = np.random.default_rng(0)
    codes = np.arange(180) % 3
    classes = np.array(["cat", "dog", "fox"])
    scores = {
        name: softmax(rng.normal(size=(180, 3)) + np.eye(3)[codes], axis=1)
        for name in ("good", "weak")
    }
    results = rw.Results(classes[codes], scores, folds=np.arange(180) % 2)
    cohorts = results.by(np.repeat(["Lyon", "Paris"], 90))
    return rw.Analysis(cohorts, target="dog", active="weak", prior=0.05, **settings)


def heading(axes):
    return " ".join(axes.get_legend().get_title().get_text().split())


def test_every_view_heads_its_legend_with_its_scope():
    analysis = animals(across="classifiers", averaging="vertical", cohort_measure="precision")
    figure = rw.plot(analysis, list(VIEWS))
    assert dict(zip(VIEWS, map(heading, figure.axes), strict=True)) == {
        view: " · ".join(parts) for view, parts in SCOPES.items()
    }


@pytest.mark.parametrize("view", ["cohorts", "classes"])
def test_a_tab_says_on_screen_what_its_controls_do_not(view):
    plot = VIEWS[view](animals(cohort_measure="precision"), wait=True)
    assert (None, " · ".join(SCOPES[view])) in plot.key


@pytest.mark.parametrize("view", ["scores", "rates"])
def test_a_tab_of_one_classifier_names_it_and_leaves_the_class_to_its_control(view):
    plot = VIEWS[view](animals(), wait=True)
    assert plot.key[-1] == (None, " · ".join([CLASSIFIER, COHORT, PRIOR, MERGED]))


def test_the_saved_scores_explain_the_bars_of_both_classes():
    results = rw.Results(["ill", "well"] * 2, [4, 1, 2, 3], pos_label="ill")
    [axes] = rw.plot(results, "scores").axes
    entries = [entry.get_text() for entry in axes.get_legend().get_texts()]
    assert entries == ["class ill", "class well", "not flagged", "threshold"]


def test_only_what_changes_a_figure_is_named():
    assert VIEWS["roc"](rw.Analysis(study(folds=0))).scope == ""
    assert VIEWS["roc"](rw.Analysis(study(folds=0), target=0)).scope == "class 0"
    assert PRIOR not in VIEWS["cohorts"](animals(cohort_measure="auc")).scope
    bare = animals(show_operating_point=False, show_best=False)
    assert VIEWS["roc"](bare).scope == f"{CLASS} · {CLASSIFIER} · {MERGED}"
    assert PRIOR in VIEWS["pr"](bare).scope


def test_a_standardised_partial_area_is_called_so():
    analysis = rw.Analysis(study(), partial_tpr=(0.8, 1), partial_standardized=True)
    keys = [words for _, words in VIEWS["roc"](analysis).key]
    assert "Standardised partial AUC, TPR 80.0% to 100%" in keys


def test_no_plot_calls_a_classifier_better_than_another():
    analysis = animals(across="classifiers")
    for view in VIEWS.values():
        plot = view(analysis, wait=True)
        texts = [words for _, words in plot.key]
        if "handles" in plot.layers:
            texts += plot.describe("handles", 5)
        assert not {"wins", "better", "beats"} & set(" ".join(texts).split())
