"""What each tutorial asks of a student, and what its prose says.

These functions run in the tutorial's kernel. Their parameters name its variables, or `np`.
"""

from collections import defaultdict

PROMPTS, CLAIMS = defaultdict(list), {}
# The answers that show a slip on purpose.
EXPECTED_WARNINGS = {"07": ["holds only 0 and 1"]}


def prompts_of(number):
    """Register what carries out the tutorial's next "Try it", and checks what should be seen."""
    return PROMPTS[number].append


def claims_of(number):
    """Register what holds after the last answer, whether or not the prompts were carried out."""
    return lambda check: CLAIMS.setdefault(number, check)


@prompts_of("01")
def _(explorer):
    svm, forest, baseline = (explorer.curve(name).auc for name in explorer.selected)
    assert min(svm, forest) > 0.97
    assert baseline == 0.5
    before = explorer.operating_point
    assert (before.target, before.fp, before.negatives) == ("malignant", 2, 179)
    explorer.threshold = -1
    assert explorer.operating_point.fn < before.fn
    assert explorer.operating_point.fp > before.fp


@prompts_of("01")
def _(fold_explorer, cross_validated, np):
    names = fold_explorer.selected
    svm, forest, baseline = (list(cross_validated.fold_auc(name).values()) for name in names)
    assert min(np.std(svm), np.std(forest)) > abs(np.mean(svm) - np.mean(forest))
    assert baseline == [0.5] * 5
    assert fold_explorer.curve("no skill").auc < 0.5
    for fold_explorer.averaging in ("none", "merge", "vertical"):
        assert fold_explorer.operating_point


@prompts_of("01")
def _(iris_explorer):
    for iris_explorer.target in ("versicolor", "virginica", "setosa"):
        areas = [iris_explorer.curve(name).auc for name in iris_explorer.selected]
        assert min(areas) > 0.99 if iris_explorer.target == "setosa" else max(areas) < 0.9


@claims_of("01")
def _(held_out, cross_validated):
    assert held_out.choose("cost", "linear SVM").fp == 2
    assert cross_validated.auc_interval("linear SVM").low < (
        cross_validated.auc_interval("linear SVM", retraining=False).low
    )


@prompts_of("02")
def _(builder):
    examples = builder.parts["examples"]
    builder.step = builder.last_step
    tied = [label for label, at in zip(builder.labels, builder.scores, strict=True) if at == 0.5]
    assert tied == ["positive", "negative"]
    examples.cards[builder.scores.index(0.8)].label.click()
    assert builder.curve().auc > 0.7
    examples.undo.click()
    assert builder.curve().auc == 0.7


@prompts_of("02")
def _(playground, np):
    playground.threshold = 1.5
    for playground.preset, area in (("random", 0.5), ("perfect", 1), ("inverted", 0.08)):
        assert abs(playground.curve().auc - area) < 0.02
    inverted = playground.curve().auc
    playground.flipped = True
    assert np.isclose(playground.curve().auc, 1 - inverted)
    playground.preset = "good"
    area, point, best = (
        playground.curve().auc,
        playground.operating_point,
        playground.curve().best(),
    )
    playground.prevalence = 0.05
    rare = playground.operating_point
    assert abs(playground.curve().auc - area) < 0.002
    assert np.allclose([rare.fpr, rare.tpr], [point.fpr, point.tpr], atol=0.01)
    assert rare.precision < 0.25 < 0.8 < point.precision
    assert playground.curve().best().threshold > best.threshold
    playground.update(preset="good", size=50)
    playground.draw_again()


@claims_of("02")
def _(sweep):
    assert sweep.threshold.is_monotonic_decreasing
    assert sweep.fpr.is_monotonic_increasing


@prompts_of("03")
def _(explorer, np):
    from scipy.special import ndtri

    good, better, wide = map(explorer.curve, explorer.selected)
    assert 0.98 < good.auc < wide.auc < better.auc
    rates = np.array([0.001, 0.003, 0.01, 0.03, 0.1])
    for curve, slope in ((good, -1), (better, -1), (wide, -0.5)):
        misses = [curve.at(max_fpr=rate).fnr for rate in rates]
        assert np.ptp(ndtri(misses) - slope * ndtri(rates)) < 0.15
    assert wide.at(max_fpr=0.004).fnr < better.at(max_fpr=0.004).fnr
    assert wide.at(max_fpr=0.008).fnr > better.at(max_fpr=0.008).fnr
    explorer.rule = "eer"
    assert np.isclose(explorer.operating_point.fpr, explorer.operating_point.fnr, atol=1e-4)


@prompts_of("03")
def _(verifier):
    assert verifier.curve().eer < 0.09
    for verifier.limit, missed in ((0.001, 0.55), (0.01, 0.29), (0.0001, 0.76)):
        assert round(verifier.operating_point.fnr, 2) == missed


@prompts_of("04")
def _(explorer, hospitals, table, np):
    from scipy.special import ndtr

    assert min(hospitals.fold_auc().values()) > 0.9
    by_threshold = hospitals.threshold_average()
    assert 0.75 < np.trapezoid(by_threshold.tpr, by_threshold.fpr) < 0.9
    typical = table.groupby(["hospital", "state"]).test.median()
    assert typical["A", "well"] > max(typical["D", "ill"], typical["E", "ill"])
    assert round(np.mean([hospitals.curve(fold=fold).eer for fold in hospitals.folds]), 2) == 0.15
    squares = {"none": 0.42, "vertical": 0.15, "threshold": 0.25, "merge": 0.42}
    for explorer.averaging, rate in squares.items():
        assert ndtr(explorer.parts["det"].marks["eer"].x).round(2) == rate


@prompts_of("04")
def _(wine_explorer, cultivars):
    areas = cultivars.class_auc()
    assert sorted(areas, key=areas.get) == ["class_2", "class_0", "class_1"]
    before = wine_explorer.points
    wine_explorer.update(target="class_1", threshold=0.9)
    assert [name for name in before if wine_explorer.points[name] != before[name]] == ["class_1"]
    assert cultivars.confusion().loc["class_2"].tolist() == [17, 10, 21]
    wine_explorer.update(cell=("class_2", "class_0"), panel="cases")
    assert round(cultivars.auc(), 3) == 0.862
    assert round(cultivars.choose_each("min_tpr", limit=0.9)["class_2"].fpr, 2) == 0.62


@prompts_of("05")
def _(explorer):
    assert explorer.curve("tree").auc < explorer.curve("logistic").auc
    assert explorer.winners == ("tree",)
    explorer.active = "tree"
    explorer.fn_cost = 10
    assert explorer.winners == ("logistic",)
    cuts = [point.threshold for point in explorer.points.values()]
    explorer.update(fp_cost=2, fn_cost=20)
    assert [point.threshold for point in explorer.points.values()] == cuts
    explorer.update(prior=0.01, view="cost")
    assert explorer.winners == ("tree",)


@claims_of("05")
def _(results, mixture, point, deployed, models, live_cost):
    assert [rule.classifier for rule in mixture.rules] == ["tree", "logistic"]
    assert all(results.curve(name).at(max_fpr=0.04).tpr < mixture.tpr for name in models)
    assert live_cost(deployed) < 0.7 * live_cost(models[point.classifier])
    assert type(deployed).__module__.startswith("sklearn")


@prompts_of("06")
def _(explorer, markers):
    explorer.selected = markers[1:]
    radius, concavity = map(explorer.curve, explorer.selected)
    assert round(radius.auc, 2) == round(concavity.auc, 2)
    assert radius.at(max_fpr=0.02).tpr > concavity.at(max_fpr=0.02).tpr
    assert radius.at(min_tpr=0.9).fpr > concavity.at(min_tpr=0.9).fpr
    explorer.update(selected=markers, panel="compare")
    explorer.update(panel="measures", show_bootstrap=True)
    assert explorer.points["worst perimeter"].threshold == 107.3
    explorer.rule = "youden"
    assert explorer.points["worst perimeter"].threshold == 106


@claims_of("06")
def _(study, planned, figure, naive, clustered):
    area = study.auc_interval("worst perimeter")
    assert [round(end, 3) for end in (area.estimate, area.low, area.high)] == [0.975, 0.962, 0.984]
    *against_the_best, undecided = study.compare_all()
    for pair in against_the_best:
        assert round(pair.difference, 3) == 0.038
        assert pair.p_adjusted < 0.001
    assert -0.03 < undecided.low < 0 < undecided.high < 0.03
    row = planned.summary().set_index("classifier").loc["worst perimeter"]
    assert (row.threshold, row.positives, row.negatives) == (107.3, 212, 357)
    rates = row.sensitivity, row.specificity, row.ppv, row.prior
    assert [round(rate, 2) for rate in rates] == [0.9, 0.93, 0.88, 0.37]
    assert "≥ 107.3" in [label.get_text() for label in figure.axes[0].texts]
    narrow, right = naive.auc_interval(), clustered.auc_interval()
    assert round((narrow.high - narrow.low) / (right.high - right.low), 1) == 0.5


@prompts_of("07")
def _(uploader):
    uploader.try_example.click()
    uploader.scores["bayes"].value = ""
    assert uploader.explorer.selected == ("forest", "logistic")
    exec(uploader.call, globals())
    assert globals()["results"].classifiers == ("forest", "logistic")


@prompts_of("07")
def _(analysis, to_phone):
    analysis.threshold = 0.5
    point = analysis.operating_point
    assert f"phone: {point.tp + point.fp:.0f}." in to_phone.value


@claims_of("07")
def _(rw, tested, predictions, from_file, hard, missed):
    opened = rw.explore(predictions, label="outcome", pos_label="quit")
    assert from_file.curve().auc == opened.curve().auc == tested.curve().auc
    assert round(tested.curve().auc - hard.auc, 1) == 0.1
    assert set(missed.outcome) == {"quit"}


@prompts_of("08")
def _(explorer):
    home, away = explorer.cohort_points.values()
    assert home.threshold == away.threshold
    assert home.tpr - away.tpr > 0.15
    explorer.update(threshold=0.1, cohort="external")
    assert explorer.operating_point.tpr > away.tpr
    explorer.update(tune_on="external", rule="min_tpr")
    assert 0.85 <= explorer.cohort_points["external"].tpr < 0.86


@claims_of("08")
def _(cohorts, locked, ages, by_sex):
    areas = cohorts.compare("development", "external")
    assert abs(areas.difference) < 0.02
    assert areas.p_value > 0.05
    youngest = ages.at(locked)["18–20"]
    assert (ages.gaps(locked).tpr.highest, youngest.tp + youngest.fn) == ("18–20", 21)
    pairs = ages.test(measure="tpr", threshold=locked).pairs
    assert all((pair.p_adjusted < 0.05) == (pair.b == "over 75") for pair in pairs)
    assert by_sex.low == 0


@prompts_of("09")
def _(explorer):
    explorer.update(**explorer.parts["benefit"].plot.pick((0.2, 0), None))
    assert [explorer.fn_cost, *(it.threshold for it in explorer.points.values())] == [4, 0.2, 0.2]
    assert explorer.results.net_benefit("bayes", risks=0.7).model < 0
    explorer.update(view="calibration", active="logistic")


@prompts_of("09")
def _(playground):
    area, worth = playground.curve().auc, playground.results.net_benefit(risks=0.7).model
    assert abs(playground.results.calibration().slope - 1) < 0.1
    playground.bias = 2
    assert playground.results.calibration().observed_to_expected < 0.8
    assert playground.results.net_benefit(risks=0.7).model < worth
    assert playground.curve().auc == area
    playground.update(bias=0, sharpness=3)
    assert playground.results.calibration().slope < 0.4


@claims_of("09")
def _(results, np):
    assert abs(results.curve("bayes").auc - results.curve("logistic").auc) < 0.01
    found = results.calibration("bayes")
    steps, band = found.to_frame(), found.band()
    assert np.interp(0.9, steps.low, steps.observed) < 0.4 < np.interp(0.9, band.risk, band.low)
    assert max(found.slope, found.observed_to_expected) < 0.7
    assert results.net_benefit("bayes", risks=[0.1, 0.9]).fpr @ [1, -1] < 0.3


@prompts_of("10")
def _(explorer):
    explorer.update(panel="cases", cell="fp")
    assert (explorer.cases().digit == 1).mean() > 0.5
    explorer.picked_case = explorer.cases().index[0]
    assert "image/png" in explorer.parts["cases"].preview.html.value
    explorer.update(case_order="nearest", cell="fn")


@prompts_of("10")
def _(explorer, changes):
    explorer.panel = "compare"
    assert "From old to new" in explorer.parts["compare"].changes.value
    explorer.update(panel="cases", cell={"old": "tp", "new": "fn"})
    assert len(explorer.cases()) == changes.counts["tp", "fn"]
    explorer.threshold = 0.05
    assert len(explorer.cases()) > changes.counts["tp", "fn"]
    explorer.threshold = None


@claims_of("10")
def _(old, new, changes):
    assert abs(new.tp - old.tp) <= 2 < changes.counts["tp", "fn"]
    assert changes.tpr.p_value > 0.5
