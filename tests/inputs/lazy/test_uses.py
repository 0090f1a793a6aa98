import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.analysis import jobs, scene_of
from rocwidgets.core.uncertainty.intervals import NoInterval
from tests.inputs.lazy.engines import ROWS, lazy, scored

pytestmark = pytest.mark.filterwarnings("error::rocwidgets.DataWarning")
ROWS_NEEDED = "needs single rows.*Collect the frame"


@pytest.fixture(scope="module")
def table():
    table = scored(fold=np.arange(ROWS) % 3, ward=np.arange(ROWS) % 50 + 1)
    return table.assign(knn=table["svm"] + np.random.default_rng(3).normal(size=ROWS))


def opened(frame, **options):
    return rw.Results.from_frame(frame, label="label", scores=["svm", "knn"], **options)


@pytest.fixture(scope="module")
def binned(table):
    return opened(lazy(table))


@pytest.fixture(scope="module")
def exact(table):
    return opened(table)


@pytest.mark.parametrize("target", [0, 1])
def test_a_threshold_snaps_to_one_that_reproduces_its_counts(binned, exact, table, target):
    cuts, positive = np.linspace(-6, 7, 200), table["label"] == target
    for cut in cuts:
        point = binned.curve("svm", target).at(cut)
        flagged = point.predict(table["svm"])
        assert (point.tp, point.fp) == (flagged[positive].sum(), flagged[~positive].sum())
        text = binned.curve("svm", target).threshold_text(point.threshold)
        assert len(text) < 14
        assert exact.curve("svm", target).at(float(text)).fp == point.fp
        assert binned.curve("svm", target).at(float(text)).tp == point.tp
        assert point.tpr == pytest.approx(exact.curve("svm", target).at(cut).tpr, abs=1e-3)
    mean = binned.threshold_average("svm", target, cuts)
    np.testing.assert_allclose(
        mean.tpr, exact.threshold_average("svm", target, mean.thresholds).tpr
    )


def test_intervals_cover_those_of_the_rows(binned, exact):
    ours, theirs = (results.auc_interval("svm") for results in (binned, exact))
    assert theirs.low - 3e-4 < ours.low <= theirs.low
    assert theirs.high <= ours.high < theirs.high + 3e-4
    ours, theirs = (results.band("svm") for results in (binned, exact))
    np.testing.assert_allclose([ours.low, ours.high], [theirs.low, theirs.high], atol=2e-3)
    assert (ours.high - ours.low).sum() > (theirs.high - theirs.low).sum()
    point = binned.curve("svm").best()
    same = exact.curve("svm").at(point.threshold)
    given = binned.curve("svm").at(point.threshold)
    assert binned.rate_intervals(given).fpr.high == exact.rate_intervals(same).fpr.high


def test_the_summary_and_held_out_rates_agree(binned, exact):
    ours, theirs = binned.summary(), exact.summary()
    numbers = theirs.select_dtypes("number").columns
    np.testing.assert_allclose(ours[numbers], theirs[numbers], rtol=0, atol=1e-3)
    assert ours["auc_error"].between(1e-9, 1e-4).all()
    held = [results.held_out("svm", rule="max_fpr").tpr for results in (binned, exact)]
    assert held[0] == pytest.approx(held[1], abs=2e-3)


def test_what_needs_rows_is_refused_with_the_remedy(binned):
    with pytest.raises(ValueError, match=ROWS_NEEDED):
        binned.rows(binned.curve("svm").best(), "fp")
    with pytest.raises(NoInterval, match=ROWS_NEEDED):
        binned.bootstrap("eer", "svm")
    with pytest.warns(rw.DataWarning, match=ROWS_NEEDED):
        assert binned.compare("svm", "knn").reason


@pytest.mark.parametrize("option", ["weight", "clusters"])
def test_dependent_or_weighted_rows_get_no_interval(table, option):
    results = opened(lazy(table), **{option: "ward"})
    point = results.curve("svm").best()
    for interval in (results.auc_interval, results.band, lambda _: results.rate_intervals(point)):
        with pytest.raises(NoInterval, match=ROWS_NEEDED):
            interval("svm")
    assert results.summary()["positives"].tolist() == [table["label"].sum()] * 2


def test_multiclass_measures_leave_out_what_needs_rows(table):
    three = table.assign(label=table["ward"] % 3)
    scores = {"net": {0: "svm", 1: "knn", 2: "ward"}}
    results = rw.Results.from_frame(lazy(three), label="label", scores=scores)
    analysis = rw.Analysis(results)
    answers = jobs.request_answers(analysis, [jobs.FURTHER_MEASURES], wait=True)
    values = answers[jobs.FURTHER_MEASURES][scene_of(analysis).case]
    assert [name for name in values if "auc" in name] == ["macro_auc", "weighted_auc"]
    with pytest.raises(ValueError, match=ROWS_NEEDED):
        results.auc(average="micro")


@pytest.mark.parametrize("options", [{}, {"weight": "ward"}])
def test_every_part_of_the_explorer_works(table, options):
    explorer = rw.explore(opened(lazy(table), **options))
    explorer.update(**{name: True for name in explorer.trait_names() if name.startswith("show_")})
    changes = [
        *({"view": view} for view in ("pr", "scores", "rates", "cost", "classes", "det")),
        *({"panel": panel} for panel in ("show", "compare", "save", "measures")),
        *({"averaging": mode} for mode in ("vertical", "threshold", "none", "merge")),
        {"target": 0},
        {"threshold": 0.3},
    ]
    for change in changes:
        explorer.update(**change)
        explorer.runner.wait()
        assert not {name: part.error for name, part in explorer.parts.items() if part.error}
    point = explorer.operating_point
    assert point.threshold != 0.3
    assert point.threshold in explorer.curve().thresholds
    assert "counted in bins" in explorer.parts["toggles"]._notes.value
    assert len(rw.plot(explorer).axes) >= 2
    explorer.close()
