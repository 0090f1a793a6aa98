"""The kind of a score is one fact, whichever way the scores came in."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.plots.views import VIEWS

LABELS, UNIT = [0, 0, 1, 1, 0, 1], np.array([0.1, 0.4, 0.35, 0.8, 0.2, 0.7])
FRAME = pd.DataFrame({"y": LABELS, "score": UNIT})
TRIALS = "".join(
    f"a {at} {s} {'target' if y else 'nontarget'}\n"
    for at, (y, s) in enumerate(zip(LABELS, UNIT, strict=True))
)
WAYS = {
    "arrays": lambda **kind: rw.Results(LABELS, UNIT, **kind),
    "frame": lambda **kind: rw.Results.from_frame(FRAME, label="y", **kind),
    "lazy": lambda **kind: rw.Results.from_frame(pl.from_pandas(FRAME).lazy(), label="y", **kind),
    "file": lambda **kind: rw.read(FRAME.to_csv(index=False).encode(), label="y", **kind),
    "trials": lambda **kind: rw.read_trials(TRIALS.encode(), **kind),
    "fitted": lambda **kind: rw.Results.from_estimators(
        GaussianNB().fit(UNIT[:, None], LABELS), UNIT[:, None], LABELS, **kind
    ),
    "folds": lambda **kind: rw.Results.cross_validate(
        GaussianNB(), UNIT[:, None], LABELS, cv=3, **kind
    ),
}


def kind_of(results):
    (kind,) = results.kinds.values()
    return kind


@pytest.mark.parametrize("way", WAYS)
def test_every_way_in_takes_it(way):
    assert kind_of(WAYS[way]()) == ("score" if way == "trials" else "probability")
    for kind in ("probability", "llr", "score"):
        assert kind_of(WAYS[way](kind=kind)) == kind


@pytest.mark.parametrize(
    ("scores", "options", "kind", "default"),
    [
        (UNIT, {}, "probability", 0.5),
        (UNIT * 100, {}, "score", None),
        (UNIT, {"direction": "lower"}, "score", None),
        (UNIT, {"direction": "lower", "kind": "probability"}, "probability", 0.5),
        ({"cosine_sim": UNIT}, {}, "score", None),
        ({"glucose": UNIT}, {}, "probability", 0.5),
        (UNIT, {"kind": "score"}, "score", None),
        (UNIT, {"kind": {"score": "llr"}}, "llr", 0),
        (UNIT * 9 - 4, {"logits": True}, "probability", 0.5),
    ],
)
def test_all_that_depends_on_it_agrees(scores, options, kind, default):
    results = rw.Results(LABELS, scores, **options)
    analysis, columns = rw.Analysis(results), results.summary().columns
    assert kind_of(results) == kind
    assert analysis.operating_point.origin.default_threshold == default
    assert ("brier" in columns, "cllr" in columns) == (kind == "probability", kind == "llr")
    assert ("Cllr" in rw.MeasureTable(analysis).values.value) == (kind == "llr")
    for view, method in (("calibration", results.calibration), ("benefit", results.net_benefit)):
        assert VIEWS[view].applies(scene_of(analysis)) == (kind == "probability")
        if kind != "probability":
            assert list(VIEWS[view](analysis).layers) == ["remark"]
            with pytest.raises(ValueError, match="recalibration"):
                method()


def test_low_probabilities_that_point_to_the_target_are_the_other_class():
    results = rw.Results(LABELS, 1 - UNIT, direction="lower", kind="probability")
    assert results.calibration().brier == pytest.approx(np.mean((UNIT - LABELS) ** 2))


def test_a_margin_between_0_and_1_is_no_probability():
    model = LinearSVC().fit(UNIT[:, None], LABELS)
    model.coef_[:], model.intercept_[:] = 1, 0
    assert kind_of(rw.Results.from_estimators(model, UNIT[:, None], LABELS)) == "score"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kind": "probability"}, "from 10 to 80"),
        ({"kind": "risk"}, "'probability', 'llr', 'score'"),
        ({"kind": {"svm": "llr"}}, "'svm'"),
        ({"kind": "llr", "logits": True}, "only one"),
    ],
)
def test_a_kind_that_cannot_be_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        rw.Results(LABELS, UNIT * 100, **options)


def test_cohorts_have_one_kind():
    narrow, wide = rw.Results(LABELS, UNIT), rw.Results(LABELS, UNIT * 2)
    split = rw.Results(LABELS * 2, [*UNIT, *UNIT * 2]).by(["a"] * 6 + ["b"] * 6)
    for cohorts in (rw.Cohorts({"a": narrow, "b": wide}), split):
        assert [kind_of(each) for each in cohorts.values()] == ["score", "score"]
        assert "brier" not in cohorts.summary().columns
    assert kind_of(narrow) == "probability"
    ratios = rw.Results(LABELS, UNIT * 3, kind="llr")
    assert kind_of(rw.Cohorts({"a": narrow, "b": ratios})["a"]) == "llr"
    for other in (wide, ratios):
        with pytest.raises(ValueError, match="one kind"):
            rw.Cohorts({"a": rw.Results(LABELS, UNIT, kind="probability"), "b": other})
