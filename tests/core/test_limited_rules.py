"""A limit on specificity, a number of rows, and a confidence for several classifiers."""

import json

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB

import rocwidgets as rw
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.rules.registry import make_rule

ROWS = 2_000
Y = np.arange(ROWS) % 2
SCORES = np.random.default_rng(0).normal(Y, size=(5, ROWS))


@pytest.mark.parametrize("confidence", [None, 0.95])
def test_min_specificity_is_max_fpr_wherever_rules_work(confidence):
    results = rw.Results(Y, SCORES[0], folds=np.arange(ROWS) // 2 % 4)
    cohorts = results.by(np.arange(ROWS) < 800)

    def answers(rule, limit):
        options = {"limit": limit, "confidence": confidence}
        interval = results.bootstrap("threshold", rule=rule, n_resamples=50, rng=0, **options)
        return [
            results.choose(rule, **options),
            results.held_out(rule=rule, **options),
            results.summary(rule=rule, **options)["threshold"].tolist(),
            (interval.low, interval.high),
            cohorts.summary(rule=rule, tune_on=True, **options)["threshold"].tolist(),
            rw.Analysis(results, rule=rule, **options).operating_point,
        ]

    assert answers("min_specificity", 0.9) == answers("max_fpr", 0.1)


def test_the_specificity_of_a_point_gives_that_point_back():
    results = rw.Results(Y[:194], SCORES[0, :194])
    for limit in np.arange(98) / 97:
        point = results.choose("min_specificity", limit=limit)
        assert point.specificity >= limit
        assert results.choose("min_specificity", limit=point.specificity) == point


def test_too_few_negatives_for_a_specificity_says_to_lower_it():
    message = "Specificity at least 99.9% with 95% confidence takes 2,995 negatives.*Lower"
    with pytest.raises(rw.UnreachableLimit, match=message):
        rw.Results(Y, SCORES[0]).choose("min_specificity", limit=0.999, confidence=0.95)


@pytest.mark.parametrize("limit", [1.0, np.float32(1), np.float64(1), sum([0.1] * 9, 0.1)])
def test_the_float_one_is_neither_one_row_nor_all(limit):
    results = rw.Results(Y, SCORES[0], folds=np.arange(ROWS) // 2 % 4)
    options = {"rule": "max_flagged", "limit": limit}
    for call in (results.choose, results.summary, results.held_out):
        with pytest.raises(ValueError, match="one row or all rows"):
            call(**options)


def test_whole_numbers_and_stored_settings_still_count_rows():
    results = rw.Results([0, 0, 1, 1], [1, 2, 3, 4])
    assert results.choose("max_flagged", limit=1).tp == 1
    assert results.choose("max_flagged", limit=2.0).tp == 2
    stored = rw.Analysis(results).settings | {"rule": "max_flagged", "limit": 1.0}
    analysis = rw.Analysis(results, **stored)
    assert analysis.operating_point.tp == 1
    assert results.choose(analysis.rule, limit=analysis.limit).tp == 1
    assert json.dumps(analysis.settings["limit"]) == "1"


def most_errors(risk):
    return int((binom.cdf(np.arange(ROWS // 2), ROWS // 2, 0.1) <= risk).sum()) - 1


def test_ranked_classifiers_share_the_risk_and_a_named_one_has_it_all():
    results = rw.Results(Y, dict(zip("abcde", SCORES, strict=True)))
    options = {"rule": "max_fpr", "limit": 0.1, "confidence": 0.95}
    assert results.summary(**options)["fp"].max() == most_errors(0.01)
    points = rw.Analysis(results, **options).points.values()
    assert max(point.fp for point in points) == most_errors(0.01)
    alone = [results.choose(classifier=name, **options).fp for name in "abcde"]
    assert max(alone) == most_errors(0.05)


def test_the_rule_says_for_how_many_its_confidence_holds():
    rule = make_rule("max_fpr", 0.01, Costs(), 0.95)
    assert rule.for_all(1).in_words == "FPR at most 1% with 95% confidence"
    assert rule.for_all(2).in_words.endswith("95% confidence for both classifiers at once")
    assert rule.for_all(5).confidence_note == "The confidence holds for all 5 classifiers at once."
    assert make_rule("max_fpr", 0.01, Costs()).for_all(5).confidence_note is None


class TestWrappingAConfidentLimit:
    X, y = make_classification(400, random_state=0)
    model = GaussianNB().fit(X[:200], y[:200])
    options = {"rule": "max_fpr", "limit": 0.2, "confidence": 0.95}  # noqa: RUF012

    def test_it_does_not_carry_from_cross_validation_by_any_road(self):
        results = rw.Results.cross_validate(GaussianNB(), self.X, self.y)
        point = results.choose(**self.options)
        later = rw.Results.from_estimators(self.model, self.X[200:], self.y[200:])
        for each in (
            point,
            rw.OperatingPoint.from_dict(point.to_dict()),
            later.at(point),
            rw.Analysis(results, **self.options).operating_point,
            rw.Analysis(later, threshold=point).operating_point,
            rw.Analysis(results.by(self.X[:, 0] > 0), **self.options).operating_point,
        ):
            with pytest.raises(ValueError, match=r"fitted again.*from_estimators"):
                each.wrap(self.model)
        with pytest.raises(ValueError, match="fitted again"):
            later.at(point).wrap(self.model, X=self.X[200:])
        plain = results.choose("max_fpr", limit=0.2)
        assert plain.wrap(self.model).threshold == plain.threshold

    def test_the_way_that_the_refusal_names_works(self):
        rest = rw.Results.from_estimators(self.model, self.X[200:], self.y[200:])
        point = rest.choose(**self.options)
        assert point.wrap(self.model).predict(self.X[200:]).sum() == point.tp + point.fp

    def test_folds_that_one_fit_scored_can_be_proved(self):
        scores = self.model.predict_proba(self.X)[:, 1]
        point = rw.Results(self.y, scores, folds=np.arange(400) % 4).choose(**self.options)
        assert point.wrap(self.model, X=self.X, y=self.y).threshold == point.threshold


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_leave_one_out_noise_is_never_advised_to_be_reversed():
    X = np.zeros((30, 1))
    y = np.arange(30) % 2
    model = LogisticRegression()
    scores = cross_val_predict(model, X, y, cv=LeaveOneOut(), method="predict_proba")[:, 1]
    for results in (
        rw.Results.cross_validate(model, X, y, cv=LeaveOneOut()),
        rw.Results(y, scores, folds=np.arange(30)),
    ):
        row = results.summary().iloc[0]
        assert row["auc"] == 0
        assert "direction" not in row["notes"]


def test_class_columns_in_the_wrong_order_are_advised_classes():
    risks = 1 / (1 + np.exp(-SCORES[0]))
    columns = np.column_stack([risks, 1 - risks])
    notes = rw.Results(Y, columns).summary()["notes"][0]
    assert "classes=" in notes
    assert "direction" not in notes
    assert rw.Results(Y, columns, classes=[1, 0]).curve().auc > 0.7
