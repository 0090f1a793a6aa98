"""`Results` and `Cohorts` name themselves in errors, agree, and pass on every keyword."""

import inspect
import pickle

import pandas as pd
import pytest

import rocwidgets as rw
from rocwidgets.results import reading, results
from tests.studies import study


@pytest.mark.parametrize("owner", [rw.Results, rw.Cohorts])
def test_every_public_method_is_written_in_its_class(owner):
    names = {name for name in dir(owner) if not name.startswith("_")}
    assert names - set(vars(owner)) <= {"get", "items", "keys", "values"}
    with pytest.raises(TypeError, match=rf"^{owner.__name__}\.from_frame\(\) got an unexpected"):
        owner.from_frame(pd.DataFrame(), lable="y")


@pytest.mark.parametrize("method", ["from_frame", "choose", "at", "summary", "recalibration"])
def test_a_method_of_cohorts_has_the_parameters_of_that_of_results(method):
    of_cohorts = inspect.signature(getattr(rw.Cohorts, method)).parameters
    of_results = inspect.signature(getattr(rw.Results, method)).parameters
    shared = [parameter for name, parameter in of_cohorts.items() if name not in ("by", "tune_on")]
    assert shared == list(of_results.values())


def test_a_comparison_takes_its_measure_under_either_name():
    data = study()
    options = {"n_resamples": 40, "rng": 0}
    by_measure = data.compare("good", "weak", measure="eer", method="auto", **options)
    assert by_measure.measure == "equal error rate"
    assert data.compare("good", "weak", statistic="eer", **options) == by_measure
    with pytest.raises(TypeError, match="measure and statistic mean the same"):
        data.compare_all(measure="eer", statistic="eer")


class Called(Exception):
    """Carries the keywords of a call out of it."""


@pytest.mark.parametrize(
    ("function", "module", "callee", "not_passed"),
    [
        (rw.Results, results, "checked_rows", ()),
        (rw.Results.from_frame, results, "frame_source", ("folds", "sample_weight")),
        (rw.Cohorts.from_frame, results, "frame_source", ("folds", "sample_weight")),
        (rw.Results.from_estimators, results, "fitted_rows", ()),
        (rw.Results.cross_validate, results, "cross_validated_rows", ()),
        (rw.read, reading, "open_frame", ("encoding", "decimal", "sheet", "header")),
        (lambda: study().bootstrap, rw.Results, "bootstrap_many", ()),
        (lambda: study().compare, rw.Results, "compare_all", ()),
    ],
)
def test_every_keyword_is_passed_on(function, module, callee, not_passed, monkeypatch):
    def record(*_, **keywords):
        raise Called(keywords)

    if module is rw.Results:
        function = function()
    monkeypatch.setattr(module, callee, record)
    parameters = inspect.signature(function).parameters.values()
    required = [
        b"y,score\n0,1\n"
        for each in parameters
        if each.kind is not each.KEYWORD_ONLY and each.default is each.empty
    ]
    keywords = {
        each.name: f"value of {each.name}"
        for each in parameters
        if each.kind is each.KEYWORD_ONLY and each.name not in not_passed
    }
    with pytest.raises(Called) as call:
        function(*required, **keywords)
    assert call.value.args[0] == keywords


def test_results_cannot_be_changed():
    with pytest.raises(AttributeError, match="cannot be changed"):
        study().pos_label = 0


def test_a_pickle_of_cohorts_leaves_out_the_pooled_rows():
    cohorts = rw.Cohorts({"a": study(2_000), "b": study(2_000, seed=4)})
    size = len(pickle.dumps(cohorts))
    auc = cohorts.pooled.curve("good").auc
    assert len(pickle.dumps(cohorts)) < 1.05 * size
    assert pickle.loads(pickle.dumps(cohorts)).pooled.curve("good").auc == auc
