"""Controls and traits stay in step, and read-outs say what Python says."""

import re
from contextlib import closing

import ipywidgets as w
import numpy as np
import pytest
from hypothesis import given, settings

import rocwidgets as rw
from rocwidgets.analysis import jobs, lock_of, scene_of
from rocwidgets.tables import outcome
from rocwidgets.tables.series import bootstrap_table, classifier_table, measure_table
from rocwidgets.text.formatting import percent
from tests.oracles import quietly, samples
from tests.studies import scored, settings_of, study, study_samples, three_classes
from tests.widgets.screen import errors_of, is_hidden, shown_by, text_of, widgets_in, words


@pytest.fixture
def explorer():
    with closing(rw.explore(study())) as explorer:
        yield explorer


def button(part, label):
    buttons = (child for child in widgets_in(part) if isinstance(child, w.Button))
    return next(it for it in buttons if label in (it.description, it.icon))


CONTROLS = [
    (rw.TargetSelector, lambda p: p.dropdown, 0, "target", 0),
    (rw.AveragingSelector, lambda p: p.buttons, "none", "averaging", "none"),
    (rw.ClassifierToggles, lambda p: p.checkboxes["good"], False, "selected", ("weak",)),
    (rw.ClassifierToggles, lambda p: p.radios["weak"], True, "active", "weak"),
    (rw.CostControls, lambda p: p.sliders["fp_cost"], 1000, "fp_cost", 1000),
    (rw.CostControls, lambda p: p.sliders["fn_cost"], 25, "fn_cost", 25),
    (rw.CostControls, lambda p: p.sliders["prior"], 1e-4, "prior", 1e-4),
    (rw.CostControls, lambda p: p.boxes["fn_cost"], "12345", "fn_cost", 12345),
    (rw.CostControls, lambda p: p.boxes["prior"], "0.7%", "prior", 0.007),
    (rw.ThresholdControl, lambda p: p.box, "0.25", "threshold", 0.25),
    (rw.ThresholdControl, lambda p: p.box, "flag nothing", "threshold", np.inf),
    (rw.ThresholdControl, lambda p: p.rule, "eer", "rule", "eer"),
    (rw.ThresholdControl, lambda p: p.limit, "0.5%", "limit", 0.005),
    (rw.MeasureTable, lambda p: p.partial, "partial_tpr", "partial_tpr", (0.9, 1)),
]


@pytest.mark.parametrize(("kind", "control", "shown", "trait", "value"), CONTROLS)
def test_controls_and_traits_stay_in_step(kind, control, shown, trait, value):
    by_mouse, by_python = rw.Analysis(study()), rw.Analysis(study())
    parts = used, linked, following = kind(by_mouse), kind(by_mouse), kind(by_python)
    control(used).value = shown
    setattr(by_python, trait, value)
    assert getattr(by_mouse, trait) == value
    assert control(following).value == shown
    assert shown_by(used) == shown_by(linked) == shown_by(following)
    for part in parts:
        part.close()


def test_each_overlay_has_a_checkbox_of_its_own():
    analysis = rw.Analysis(study())
    flipped = []
    analysis.observe(lambda change: flipped.append(change.name))
    with closing(rw.OverlayControls(analysis)) as part:
        for box in widgets_in(part):
            if isinstance(box, w.Checkbox):
                box.value = not box.value
    overlays = {name for name in analysis.trait_names() if name.startswith("show_")}
    in_measures_panel = {"show_bootstrap", "show_rate_intervals"}
    assert set(flipped) - {"revision"} == overlays - in_measures_panel | {"sort_by_value"}


@pytest.mark.parametrize(
    ("name", "control", "typed", "reason"),
    [
        ("threshold", lambda p: p.box, "abc", "not a number"),
        ("threshold", lambda p: p.box, "nan", "NaN"),
        ("threshold", lambda p: p.limit, "120", "120"),
        ("costs", lambda p: p.boxes["fp_cost"], "-1", "above 0"),
        ("costs", lambda p: p.boxes["fp_cost"], "", "not a number"),
        ("costs", lambda p: p.boxes["prior"], "150%", "150"),
        ("costs", lambda p: p.boxes["prior"], "inf", "inf"),
    ],
)
def test_a_bad_number_is_explained_as_typed_and_put_back(explorer, name, control, typed, reason):
    part = explorer.parts[name]
    before, shown = settings_of(explorer), control(part).value
    control(part).value = typed
    assert (settings_of(explorer), control(part).value) == (before, shown)
    assert reason in part.error
    assert part.error in text_of(part)


@settings(max_examples=20)
@given(samples())
def test_the_slider_reaches_every_threshold_and_the_box_repeats_it(sample):
    analysis = rw.Analysis(sample.results())
    with closing(rw.ThresholdControl(analysis)) as part:
        reached = set()
        for stop in [*range(part.slider.max + 1), 0]:
            part.slider.value = stop
            assert part.slider.value == stop
            counts, shown = (
                (analysis.operating_point.fp, analysis.operating_point.tp),
                part.box.value,
            )
            part.box.value = f" {shown}"
            assert (analysis.operating_point.fp, analysis.operating_point.tp) == counts
            reached.add(counts)
        assert reached == {(point.fp, point.tp) for point in sample.points()}
        assert part.error is None


def test_one_click_returns_to_the_rule_and_to_the_data(explorer):
    best, threshold, costs = (
        explorer.operating_point,
        *map(explorer.parts.get, ("threshold", "costs")),
    )
    assert is_hidden(threshold.back, threshold)
    explorer.update(threshold=2, prior=0.01)
    assert threshold.rule.label == "Set by hand"
    assert not is_hidden(threshold.back, threshold)
    threshold.back.click()
    costs.from_data.click()
    assert (explorer.threshold, explorer.prior, explorer.operating_point) == (None, None, best)


def test_the_prior_follows_the_target(explorer):
    assert explorer.parts["costs"].boxes["prior"].value == "40.0%"
    explorer.target = 0
    assert explorer.parts["costs"].boxes["prior"].value == "60.0%"


def test_the_matrix_gives_every_rate_and_says_what_it_rests_on(explorer):
    explorer.update(threshold=0.5, prior=0.1, fn_cost=4, averaging="vertical")
    at = study_samples()["good"].at(0.5)
    tpr, fpr = float(at.tpr), float(at.fpr)
    precision, passed = at.precision(0.1), 0.9 * (1 - fpr)
    counts = outcome.count_table(scene_of(explorer))
    rates = outcome.rate_table(scene_of(explorer))
    assert counts.to_frame().to_numpy().tolist() == [[1, at.tp, 48 - at.tp], [0, at.fp, 72 - at.fp]]
    expected = {
        "tpr": tpr,
        "fnr": 1 - tpr,
        "fpr": fpr,
        "specificity": 1 - fpr,
        "precision": precision,
        "npv": passed / (passed + 0.1 * (1 - tpr)),
        "accuracy": passed + 0.1 * tpr,
        "f1": 2 / (1 / precision + 1 / tpr),
        "expected_cost": 0.9 * fpr + 0.4 * (1 - tpr),
    }
    assert dict(rates.to_frame().to_numpy()) == pytest.approx(expected)
    starred = [key for key, row in rates.rows.items() if row["rate"].text.endswith("*")]
    assert (starred, rates.rows["tpr"]["value"].text) == (list(expected)[4:], percent(tpr))
    without_links = re.sub(r"</?button[^>]*>", "", explorer.parts["matrix"].readout.value)
    for shown in (counts.to_html(), rates.to_html(), "merged rows", "prevalence of 10.0%"):
        assert shown in without_links


def test_the_held_out_figure_stands_beside_the_tuned_one(explorer):
    held = explorer.held_out()
    shown = text_of(explorer.parts["matrix"])
    assert f"Held out : TPR {percent(held.tpr)}, FPR {percent(held.fpr)}" in shown


def test_a_limit_that_cannot_be_met_says_so():
    with closing(rw.explore([0, 1, 0, 1], [4, 3, 2, 1], rule="min_precision", limit=0.9)) as it:
        assert "No threshold reaches a precision of 90%" in text_of(it.parts["matrix"])
        assert "TP" not in text_of(it.parts["matrix"])
        assert not errors_of(it)


def test_a_fold_flags_nothing_where_only_the_other_folds_cannot_meet_the_limit():
    results = rw.Results([1, 0, 0, 1], [9, 1, 5, 4], folds=[0, 0, 1, 1])
    with closing(rw.explore(results, rule="min_precision", limit=0.9)) as explorer:
        held = jobs.request_answers(explorer, [jobs.HELD_OUT])[jobs.HELD_OUT]
        assert (explorer.operating_point.tp, held.tp, held.fp) == (1, 0, 0)
        assert "Held out : TPR 0%, FPR 0%" in text_of(explorer.parts["matrix"])
        assert not errors_of(explorer)


def test_a_comparison_that_cannot_be_made_says_why_and_drops_the_old_verdict():
    analysis = rw.Analysis(study())
    with closing(rw.ComparisonTable(analysis)) as part:
        assert "good has a higher AUC than weak" in text_of(part)
        analysis.results = rw.Results([0, 0, 1, 0], {"a": [1, 7, 5, 3], "b": [2, 1, 4, 5]})
        assert "good" not in text_of(part)
        assert "at least 2" in text_of(part)
        assert part.error is None


def test_the_toggles_summarise_and_mark_the_best(explorer):
    def row(name):
        table = classifier_table(scene_of(explorer))
        assert words(table.to_html()) in text_of(explorer.parts["toggles"])
        return table.rows[scene_of(explorer).series[name]]

    for name, sample in study_samples().items():
        interval, (cost, best) = explorer.results.auc_interval(name), sample.cheapest()
        explorer.averaging = "merge"
        _, auc, _, threshold, merit = row(name).values()
        assert auc.text == f"{float(sample.auc()):.3f}"
        assert auc.aside == f"({interval.low:.3f}–{interval.high:.3f})"
        assert (threshold.value, merit.value) == pytest.approx((best[0].threshold, float(cost)))
        assert merit.badge == ("lowest cost here" if name == "good" else "")
        explorer.averaging = "vertical"
        areas, auc = [float(fold.auc()) for fold in sample.folds()], row(name)["auc"]
        assert (auc.value, auc.more["sd"]) == pytest.approx((np.mean(areas), np.std(areas, ddof=1)))


@pytest.mark.parametrize(
    ("labels", "reason"), [([0, 0, 1, 0], "at least 2"), ([0, 1, 1, 1], "2 negative")]
)
def test_a_missing_interval_is_explained(labels, reason):
    with closing(rw.ClassifierToggles(rw.Analysis(rw.Results(labels, [1, 2, 3, 4])))) as part:
        assert "no interval" in text_of(part)
        assert reason in text_of(part)


def test_twenty_classifiers_switch_together():
    analysis = rw.Analysis(study(names=[f"{n:m>60}" for n in range(20)]))
    with closing(rw.ClassifierToggles(analysis)) as part:
        boxes = [child for child in widgets_in(part) if isinstance(child, w.Checkbox)]
        boxes[0].value = False
        assert (analysis.selected, {box.value for box in boxes}) == ((), {False})
        boxes[0].value = True
        assert (len(analysis.selected), {box.value for box in boxes}) == (20, {True})


def test_the_fold_selector_is_absent_without_folds_and_names_folds_left_out(explorer):
    part = explorer.parts["averaging"]
    explorer.results = study(folds=0)
    assert is_hidden(part.buttons, part)
    with quietly():
        explorer.results = rw.Results([1, 0, 1, 0, 0], [5, 2, 3, 4, 1], folds=[0, 0, 1, 1, 2])
    explorer.averaging = "vertical"
    assert not is_hidden(part.buttons, part)
    assert "fold 2 has no positives" in text_of(part)


def test_the_measures_are_those_of_python():
    results = three_classes()
    analysis = rw.Analysis(results, partial_fpr=(0, 0.2), show_bootstrap=True, selected=["weak"])
    with lock_of(analysis):  # No news from the background can arrive meanwhile.
        part = rw.MeasureTable(analysis)
        assert "working" in text_of(part)
    with closing(part):
        analysis.runner.wait()
        curve = analysis.curve()
        answers = part.request(jobs.FURTHER_MEASURES, jobs.BOOTSTRAP)
        values = measure_table(part.scene, answers)
        intervals = bootstrap_table(part.scene, answers)
        [row], [limits] = (it.to_frame().to_dict("records") for it in (values, intervals))
        assert row["average_precision"] == curve.average_precision
        assert row["partial_auc"] == curve.partial_auc((0, 0.2))
        assert row["hand-till_auc"] == results.auc("weak", "hand-till")
        assert (
            limits["auc_low"]
            == results.auc_interval("weak", analysis.target, method="bootstrap", rng=0).low
        )
        assert values.transposed().to_html() in part.values.value
        assert intervals.transposed().to_html() in part.intervals.value


def test_a_static_figure_does_not_leave_the_screen_waiting(explorer):
    with lock_of(
        explorer
    ):  # As in one cell: the figure is drawn before the background work starts.
        explorer.show_band = True
        rw.plot(explorer)
    explorer.runner.wait()
    assert "working" not in text_of(explorer.parts["roc"])
    assert explorer.parts["roc"].marks["band/good"].visible


@pytest.mark.parametrize("name", ["roc", "det"])
@pytest.mark.parametrize("threshold", [None, np.inf, -np.inf])
def test_zooming_never_fails_however_far_it_goes(explorer, name, threshold):
    explorer.threshold = threshold
    part = explorer.parts[name]
    for icon in ["search-minus"] * 3 + ["search-plus"] * 45:
        button(part, icon).click()
        assert part.error is None
    assert getattr(explorer, f"{name}_fpr_range") is not None
    button(part, "home").click()
    assert getattr(explorer, f"{name}_fpr_range") is None


def test_changing_the_callers_arrays_changes_nothing():
    labels, scores = scored()
    with closing(rw.explore(labels, scores)) as explorer, closing(rw.explore(*scored())) as same:
        labels[:], scores["good"][:] = 1 - labels, 0
        for it in (explorer, same):
            it.update(target=0, view="scores")
        for name in ("roc", "scores", "toggles", "matrix"):
            assert shown_by(explorer.parts[name]) == shown_by(same.parts[name])


def test_comparisons_are_in_plain_words_and_holm_corrected():
    results = study(names=("good", "fair", "weak"))
    with closing(rw.ComparisonTable(rw.Analysis(results))) as part:
        for pair in results.compare_all():
            assert f"{pair.low:.3f} to {pair.high:.3f} {pair.p_adjusted:.3f}" in text_of(part)
        assert "Holm-corrected for 3 pairs" in text_of(part)


def test_the_rates_have_an_interval_even_at_zero_errors(explorer):
    explorer.update(rule="max_fpr", limit=0, show_rate_intervals=True)
    explorer.runner.wait()
    explorer.results = study(folds=0)
    explorer.threshold = explorer.operating_point.threshold
    wilson = 1.959964**2 / (72 + 1.959964**2)
    assert f"FPR 0%–{percent(wilson)}" in text_of(explorer.parts["matrix"])


def test_news_from_background_work_keeps_the_reason_for_a_refusal():
    analysis = rw.Analysis(rw.Results([0, 1, 1], [1, 2, 3]))
    controls = rw.CostControls(analysis)
    controls.boxes["fn_cost"].value = "-1"
    analysis.redraw()
    assert "above 0" in controls.error
    analysis.fn_cost = 2
    assert controls.error is None
