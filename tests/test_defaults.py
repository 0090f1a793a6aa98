"""Default settings give the right answer: on other rows, in saved tables and in figures."""

import io
import pickle
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.core.rules.registry import RULES_OF_RATES
from rocwidgets.plots.views import VIEWS
from rocwidgets.tables.series import classifier_table
from tests.plots.measuring import texts_of
from tests.studies import scored, study
from tests.widgets.downloads import downloaded

LIMITED = {"max_fpr": 0.05, "min_tpr": 0.9, "min_precision": 0.9}


@pytest.mark.parametrize(
    "options", [{}, {"sample_weight": np.arange(200) % 3 + 1}, {"clusters": np.arange(200) // 2}]
)
@pytest.mark.parametrize("fold", [None, 1])
def test_a_point_from_other_results_is_counted_on_these_rows(options, fold):
    point = study().curve("good", fold=fold).at(0.5, prior=0.2)
    external = study(200, seed=4, **options)
    own = external.curve("good").at(0.5, prior=0.2)
    assert external.rate_intervals(point) == external.rate_intervals(own)
    assert external.rate_intervals(point).specificity.estimate == own.specificity
    assert external.rows(point, "fp").tolist() == external.rows(own, "fp").tolist()


def test_a_point_stays_with_its_own_fold_and_refuses_the_other_direction():
    results = pickle.loads(pickle.dumps(study()))
    point = results.curve("good", fold=1).at(0.5)
    assert results.rate_intervals(point).tpr.estimate == point.tpr
    assert len(results.rows(point, "tp")) == point.tp
    for method in (lambda it: it.rate_intervals(point), lambda it: it.rows(point, "tp")):
        with pytest.raises(ValueError, match="direction"):
            method(study(direction="lower"))


def test_the_saved_table_is_the_screen():
    with closing(rw.explore(study(), prior=0.05, fn_cost=3, threshold=1.25, panel="save")) as it:
        good, weak = pd.read_csv(io.BytesIO(downloaded(it, "Make CSV"))).itertuples()
        point, by_rule = it.operating_point, it.results.curve("weak").best(prior=0.05, fn_cost=3)
    assert (good.rule, good.threshold, good.direction) == ("by hand", 1.25, "higher")
    assert (weak.rule, weak.threshold) == ("cost", by_rule.threshold)
    assert (good.prior, good.fp_cost, good.fn_cost) == (0.05, 1, 3)
    assert (good.tp, good.fp, good.fn, good.tn) == (point.tp, point.fp, point.fn, point.tn)
    precision = study().curve("good").average_precision_at(0.05)
    assert (good.average_precision, good.ppv) == pytest.approx((precision, point.precision))


def test_no_setting_of_a_summary_is_ignored():
    results = study()
    assert results.summary(fn_cost=9).equals(results.summary(rule="cost", fn_cost=9))
    assert results.summary(prior=0.05).average_precision[0] == results.curve(
        "good"
    ).average_precision_at(0.05)
    for method in (results.summary, lambda **it: results.held_out("good", **it)):
        with pytest.raises(ValueError, match="limit needs a rule"):
            method(limit=0.1)


@pytest.mark.parametrize("view", ["roc", "det", "pr"])
@pytest.mark.parametrize("averaging", ["merge", "vertical", "none"])
@pytest.mark.parametrize(
    "traits",
    [{"threshold": 1.25}, {"threshold": np.inf}, *({"rule": rule} for rule in RULES_OF_RATES)],
)
def test_the_labels_of_a_figure_are_the_tables_thresholds(view, averaging, traits):
    wide = {"det_fpr_range": (1e-4, 0.999), "det_fnr_range": (1e-4, 0.999)}
    analysis = rw.Analysis(study(600), averaging=averaging, **wide, **traits)
    plot = VIEWS[view](analysis)
    table = classifier_table(scene_of(analysis))
    cells = [row["threshold"].text for row in table.rows.values()]
    thresholds = [text if text.startswith("flag") else f"≥ {text}" for text in cells]
    assert plot.layers["label"].text == (thresholds[0],)
    assert texts_of(plot, "best") == [thresholds[1]] * len(plot.layers["best"].colors)
    assert ("performance line" in plot.layers) == (view != "pr" and traits == {"rule": "cost"})


@pytest.mark.parametrize(("rule", "limit"), LIMITED.items())
def test_each_rule_has_one_default_limit(rule, limit):
    results = study()
    with closing(rw.explore(results, rule="max_fpr")) as explorer:
        explorer.parts["threshold"].rule.value = rule
        assert explorer.limit == rw.Analysis(results, rule=rule).limit == limit
    assert results.summary(rule=rule).equals(results.summary(rule=rule, limit=limit))
    assert results.held_out("good", rule=rule) == results.held_out("good", rule=rule, limit=limit)


def test_a_limit_stays_with_its_rule():
    analysis = rw.Analysis(study())
    analysis.limit = 0.01
    limits = []
    for analysis.rule in ("max_fpr", "min_tpr", "cost", "max_fpr"):
        limits.append(analysis.limit)
    assert limits == [0.01, 0.9, None, 0.01]


@pytest.mark.parametrize(
    "changes",
    [
        [{"results": study(seed=2)}],
        [{"selected": ["weak"]}, {"selected": ["good", "weak"]}, {"active": "good"}],
        [{"selected": []}, {"selected": ["good"]}],
        [{"active": "weak", "threshold": 3}, {"active": "good"}],
        [{"target": 0, "threshold": -1}, {"target": 1}],
        [{"results": study(names=["other"])}, {"results": study(seed=2), "active": "good"}],
    ],
)
def test_a_hand_set_threshold_is_kept_with_its_classifier_and_target(changes):
    analysis = rw.Analysis(study(), threshold=0.25)
    for change in changes:
        analysis.update(**change)
    assert analysis.operating_point == analysis.results.curve("good").at(0.25)
    analysis.rule = "cost"
    assert analysis.points == analysis.rule_points


def test_equal_weights_meet_a_limit_exactly():
    labels, scores = [1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1], [2] * 5 + [0] * 7
    point = rw.Results(labels, scores, sample_weight=[0.1] * 12).curve().at(min_precision=0.4)
    assert (point.threshold, point.precision) == (2, 0.4)


@given(
    st.integers(0, 99),
    st.integers(1, 4),
    st.sampled_from([0.1, 1 / 3, 7.7, 1e160, 1e-200]),
    st.sampled_from([0.2, 0.25, 0.5, 0.75]),
)
def test_scaling_the_weights_changes_no_rate_and_no_choice(seed, most, scale, limit):
    labels, scores = scored(20, ["score"], seed=seed)
    weights = np.random.default_rng(seed).integers(2, 2 + most, 20)

    def answers(weights):
        results = rw.Results(labels, scores, sample_weight=weights, folds=np.arange(20) // 10)
        curve, figures = results.curve(), []
        for rule in RULES_OF_RATES:
            analysis = rw.Analysis(results, rule=rule, limit=limit if rule in LIMITED else None)
            point = analysis.operating_point
            figures += [point.threshold, point.fpr, analysis.held_out().tpr] if point else []
        areas = curve.auc, curve.hull.auc, curve.average_precision, curve.partial_auc((0, 0.5))
        return [*figures, *areas, curve.eer, curve.min_cllr, *results.reliable_rates()]

    assert answers(weights * scale) == pytest.approx(answers(weights), abs=1e-12)


def test_a_pickle_holds_no_caches():
    results = study(20_000, decimals=6)
    fresh = len(pickle.dumps(results))
    results.summary(rule="eer"), results.compare("good", "weak"), results.held_out("good")
    curve = results.curve("good")
    sorted_only = len(pickle.dumps(study(20_000, decimals=6).curve("good")))
    curve.to_frame()
    assert len(pickle.dumps(results)) < 1.01 * fresh
    assert len(pickle.dumps(curve)) < 1.01 * sorted_only
    assert pickle.loads(pickle.dumps(results)).curve("good").auc == curve.auc


def test_small_tables_in_a_notebook_keep_names_as_text():
    results = study(names=("<i>a", "b"))
    point = results.curve("<i>a").best()
    for shown in (
        point,
        results.compare("<i>a", "b"),
        results.auc_interval("b"),
        results.rate_intervals(point),
    ):
        assert "<table>" in shown._repr_html_()
        assert "<i>" not in shown._repr_html_()
