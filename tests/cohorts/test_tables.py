"""`by=` on frames, lazy frames and files."""

from inspect import signature

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rocwidgets as rw
from rocwidgets.inputs.lazy.reduction import Reduction
from tests.cohorts.sites import SITES, assert_same_rows, patients
from tests.inputs.asking import LIBRARIES, asked, table_of
from tests.inputs.lazy.engines import ENGINES, assert_agrees, lazy

pytestmark = pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("by", ["site", ["site", "sex"]])
def test_by_in_every_library(library, by):
    frame = patients()
    frame.iloc[:7, 3] = None
    table = table_of(library, **frame.astype(object).where(frame.notna(), None))
    assert asked(rw.Cohorts.from_frame, table, by=by) == {"dropna"}
    cohorts = rw.Cohorts.from_frame(table, by=by, dropna=True)
    assert_same_rows(cohorts, frame.dropna(), by)
    assert cohorts.dropped == 7


def test_a_column_of_cohorts_gets_no_other_role():
    frame = patients().assign(fold=np.arange(300) % 3, grade=np.arange(300) % 4 / 4)
    cohorts = rw.Cohorts.from_frame(frame, by=["fold", "grade"])
    assert (cohorts.classifiers, cohorts.pooled.folds) == (("svm", "tree"), ())
    with pytest.raises(ValueError, match="another role"):
        rw.Cohorts.from_frame(frame, by="label", label="label", scores="svm")


def test_a_long_table_whose_cases_are_numbered_in_each_cohort():
    frame = patients()
    frame["id"] = frame.groupby("site").cumcount()
    long = frame.melt(["id", "label", "site"], ["svm", "tree"], "model", "score")
    long = long.sample(frac=1, random_state=0)
    cohorts = rw.Cohorts.from_frame(long, by="site", id="id", model="model", clusters=False)
    for name in ("svm", "tree"):
        assert_same_rows(cohorts, frame, name=name)
    wide = rw.Results.from_frame(frame.query("site == 'east'"), scores=["svm", "tree"])
    assert cohorts["east"].compare("svm", "tree").z == pytest.approx(wide.compare("svm", "tree").z)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas])
def test_values_for_a_long_table_of_which_some_rows_were_kept(library):
    frame = patients().assign(id=np.arange(300))
    long = frame.melt(["id", "label", "site", "sex"], ["svm", "tree"], "model", "score")
    long = library(long.sample(frac=1, random_state=0))
    results = rw.Results.from_frame(long, id="id", model="model", where={"sex": "f"})
    assert_same_rows(results.by(long["site"]), frame.query("sex == 'f'"), name="tree")


def test_the_question_about_training_rows_offers_cohorts(tmp_path):
    frame = patients().assign(split=np.repeat(["train", "test"], 150))
    frame.to_csv(path := tmp_path / "scores.csv", index=False)
    assert asked(rw.read, path) == {"where", "by"}
    assert asked(rw.read, path, by="site") == {"where", "by"}
    assert_same_rows(rw.read(path, by="split"), frame, "split")


def test_a_keys_extra_columns():
    key = b"modelid segmentid targettype gender\n" + b"".join(
        b"m %d %s %s\n" % (n, [b"nontarget", b"target"][n % 2], [b"f", b"m"][n // 4])
        for n in range(8)
    )
    values = [1, 2, 3, 4, 4, 3, 2, 1]
    lines = [b"m %d %d\n" % (n, values[n]) for n in reversed(range(8))]
    scores = b"modelid segmentid LLR\n" + b"".join(lines)
    cohorts = rw.read_trials(scores, key, by="gender")
    assert {name: each.curve().auc for name, each in cohorts.items()} == {"f": 0.75, "m": 0.25}
    with pytest.raises(ValueError, match="'gender'"):
        rw.read_trials(scores, key, by="sex")


@pytest.fixture(scope="module")
def large():
    frame = patients(60_000).drop(columns="tree").reset_index(drop=True)
    frame.loc[:39, "site"] = "tiny"
    frame["fold"], frame["w"] = frame.index % 3, 1 + frame.index % 5
    frame.loc[frame.site == "east", "fold"] = frame.fold.clip(1)
    return frame


@pytest.mark.parametrize("engine", ENGINES[:2])
def test_bins_bound_each_cohorts_area_and_share_one_threshold(large, engine):
    options = {"by": "site", "scores": "svm", "weight": "w"}
    binned = rw.Cohorts.from_frame(lazy(large, engine), **options)
    exact = rw.Cohorts.from_frame(large, **options)
    for site in exact:
        assert binned[site].folds == exact[site].folds
        for fold in (None, *exact[site].folds):
            assert_agrees(binned[site].curve(fold=fold), exact[site].curve(fold=fold))
    for threshold in np.linspace(-1, 3, 9):
        assert len({point.threshold for point in binned.at(threshold).values()}) == 1
        assert_same_rows(binned, large, threshold=threshold, weight="w")
    table = binned.summary(rule="youden", tune_on="tiny")
    assert table.threshold.nunique() == 1
    assert list(table.fp) == list(exact.summary(threshold=table.threshold[0]).fp)


def test_all_cohorts_are_counted_in_the_same_passes(large, monkeypatch):
    passes, count = [], Reduction._count
    monkeypatch.setattr(Reduction, "_count", lambda *given: passes.append(1) or count(*given))
    rw.Cohorts.from_frame(
        lazy(large.assign(site=large.index % 30)), by="site", scores="svm", fold=False
    )
    assert len(passes) < 8


def test_separate_lazy_results_report_the_threshold_that_each_applied(large):
    options = {"scores": "svm", "fold": False}
    parts = {site: large[large.site != site] for site in SITES[:2]}
    cohorts = rw.Cohorts(
        {s: rw.Results.from_frame(lazy(rows), **options) for s, rows in parts.items()}
    )
    for site, point in cohorts.at(0.5).items():
        assert point.tp + point.fp == (parts[site].svm >= point.threshold).sum()
    with pytest.raises(ValueError, match="different bins"):
        cohorts.summary(tune_on=None)
    with pytest.raises(ValueError, match="from_frame"):
        cohorts["east"].by(large.site)


def test_explore_takes_by_with_every_kind_of_data():
    frame = patients()
    scores = {"svm": frame.svm}
    for explorer in (
        rw.explore(frame, by="site", tune_on="north"),
        rw.explore(frame.to_csv(index=False).encode(), by="site", tune_on="north"),
        rw.explore(frame.label, scores, by=frame.site, tune_on="north"),
        rw.explore(rw.Results(frame.label, scores), by=frame.site, tune_on="north"),
    ):
        assert_same_rows(explorer.results, frame)
        explorer.close()


def test_the_uploader_answers_its_question_about_training_rows_with_cohorts():
    frame = patients().assign(split=np.repeat(["train", "test"], 150))
    uploader = rw.explore()
    uploader.open_file("scores.csv", frame.to_csv(index=False).encode())
    assert "“Cohort”" in uploader.questions[0]
    uploader.controls["by"].value = "split"
    assert_same_rows(uploader.explorer.results, frame, "split")
    assert "by='split'" in uploader.call
    uploader.open_file("scores.csv", frame.assign(split="test").to_csv(index=False).encode())
    uploader.controls["by"].value = False
    assert isinstance(uploader.explorer.results, rw.Results)
    assert "by=" not in uploader.call
    uploader.close()


def test_from_frame_takes_what_that_of_results_takes():
    own, theirs = (dict(signature(kind.from_frame).parameters) for kind in (rw.Cohorts, rw.Results))
    assert own == theirs | {"by": own["by"]}
