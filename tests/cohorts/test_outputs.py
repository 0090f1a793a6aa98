"""What figures, notes and the report say of cohorts that are long-named, alike or incomplete."""

import re

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import rocwidgets as rw
from tests.cohorts.sites import HOSPITALS, patients
from tests.reports import Page


def test_the_forest_of_a_report_has_whole_names():
    frame = patients()
    frame["site"] = np.resize(HOSPITALS[:3], len(frame))
    cohorts = rw.Cohorts.from_frame(frame, by="site", label="label", scores="svm")
    source = Page.of(rw.Analysis(cohorts)).source
    forest = source.partition("<h3>Cohorts</h3>")[2].partition("</svg>")[0]
    assert sorted(re.findall(r">(University[^<]*)</text>", forest)) == sorted(HOSPITALS[:3])


@pytest.mark.parametrize("recalibration", [None, "logistic"])
def test_no_name_in_a_saved_legend_is_shortened(recalibration):
    frame = patients(900)
    frame["site"] = np.resize(HOSPITALS[:3], len(frame))
    frame["svm"] = expit(frame["svm"])
    cohorts = rw.Cohorts.from_frame(frame, by="site", label="label", scores="svm")
    analysis = rw.Analysis(cohorts, tune_on=HOSPITALS[0], recalibration=recalibration)
    captions = re.findall("<figcaption>.*?</figcaption>", Page.of(analysis).source, re.DOTALL)
    assert len(captions) == 5
    assert not [caption for caption in captions if "…" in caption]


def test_a_note_that_every_cohort_has_is_given_once():
    frames = {site: rows[["label", "svm"]] for site, rows in patients().groupby("site")}
    parts = {site: rw.Results.from_frame(rows) for site, rows in frames.items()}
    cohorts = rw.Cohorts(parts)
    [note] = parts["east"].notes
    assert cohorts.notes == cohorts.description.notes == (note,)

    parts["east"] = rw.Results.from_frame(frames["east"], label="label", scores="svm")
    assert rw.Cohorts(parts).notes == (f"north: {note}", f"south: {note}")


@pytest.mark.parametrize("target", [0, 2])
def test_a_mean_over_some_classes_is_not_called_the_macro_auc(target):
    labels = np.r_[np.arange(90) % 3, np.arange(90) % 2]
    scores = np.random.default_rng(0).normal(size=(180, 3)) + np.eye(3)[labels]
    cohorts = rw.Results(labels, scores, classes=range(3)).by(np.repeat(["all", "two"], 90))
    mean = np.mean([roc_auc_score(labels[90:] == k, scores[90:, k]) for k in (0, 1)])
    analysis = rw.Analysis(cohorts, cohort="two", target=target)
    words = Page.of(analysis).words
    assert f"mean AUC of 2 of 3 classes: {mean:.3f}" in words
    assert "macro AUC" not in words
