"""The Gains tab, and the profit in the matrix, the tables and the report."""

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.plots.views import VIEWS
from rocwidgets.tables.cohort_table import cohort_table
from rocwidgets.tables.paper import interval_table
from rocwidgets.tables.series import classifier_table
from rocwidgets.text.money import money_text
from tests.gains.amounts import fraud, fraud_results
from tests.reports import Page


@pytest.mark.parametrize("prior", [None, 0.02])
@pytest.mark.parametrize("measure", ["captured", "lift", "profit"])
def test_a_click_sets_the_threshold_and_its_dot_lies_on_the_line(measure, prior):
    y, scores, value = fraud(20_000)
    results = rw.Results(y, -scores["good"], value=value, direction="lower")
    analysis = rw.Analysis(results, gains_measure=measure, prior=prior)
    analysis.update(**VIEWS["gains"](analysis).pick((0.3, 0), None))
    point = analysis.operating_point
    # A profit is that of the data, and so is its share of the rows.
    flagged = results.at(point.threshold).flagged if measure == "profit" else point.flagged
    assert flagged == pytest.approx(0.3, abs=0.002)
    plot = VIEWS["gains"](analysis)
    dot = plot.layers["operating point"]
    line = plot.layers["curve/score"]
    height = {"captured": point.tpr, "lift": point.tpr / point.flagged, "profit": point.profit}
    assert [*dot.x, *dot.y] == [flagged, height[measure]]
    assert np.interp(flagged, line.x, line.y) == pytest.approx(height[measure], rel=0.01)
    assert len(line.x) < 1_000


def test_the_chart_has_chance_the_perfect_model_and_the_ks_distance():
    results = fraud_results()
    curve = results.curve("good")
    plot = VIEWS["gains"](rw.Analysis(results))
    assert list(plot.layers["chance"].y) == [0, 1]
    assert list(plot.layers["perfect"].x) == [0, curve.prevalence, 1]
    ks = plot.layers["ks"]
    assert np.ptp(ks.y) == pytest.approx(curve.ks)
    assert ks.x[0] == pytest.approx(results.choose("youden", "good").flagged)
    assert (ks, f"good: KS {curve.ks:.3f}") in plot.key


def test_the_menus_offer_the_profit_only_with_values():
    y, scores, _ = fraud()
    analysis = rw.Analysis(rw.Results(y, scores))
    rules = rw.ThresholdControl(analysis).rule
    measures = rw.GainsFigure(analysis).measure
    matrix = rw.ConfusionMatrix(analysis)

    def offered():
        in_menus = ["profit" in dict(menu.options).values() for menu in (rules, measures)]
        return [*in_menus, "rofit" in matrix.readout.value]

    assert offered() == [False] * 3
    with pytest.raises(ValueError, match="It needs value="):
        analysis.rule = "profit"
    assert analysis.rule == "cost"
    analysis.results = fraud_results()
    assert offered() == [True] * 3
    assert (rules.value, measures.value) == ("cost", "captured")


def test_the_other_class_has_no_profit_and_the_rule_waits():
    analysis = rw.Analysis(fraud_results(), rule="profit", gains_measure="profit")
    chosen = analysis.operating_point
    analysis.target = False
    assert "There is no profit for the target class False" in analysis.problem
    assert "remark" in VIEWS["gains"](analysis).layers
    analysis.target = True
    assert analysis.operating_point == chosen


def test_the_matrix_and_the_tables_show_the_profit_under_any_rule():
    results = fraud_results()
    analysis = rw.Analysis(results, rule="youden")
    point = analysis.operating_point
    held_out = results.held_out("good", rule="youden").profit
    assert f"Profit {money_text(point.profit)}" in rw.ConfusionMatrix(analysis).readout.value
    scene = scene_of(analysis)
    assert classifier_table(scene).to_frame().profit[0] == point.profit
    paper = interval_table(scene).to_frame().iloc[0]
    assert paper.profit_low < paper.profit == point.profit
    assert paper.held_out_profit == held_out
    by_month = rw.Analysis(results.by(np.arange(1_500) % 3), rule="youden")
    assert cohort_table(scene_of(by_month)).to_frame().profit.sum() == pytest.approx(point.profit)


def test_every_output_says_when_one_case_carries_much():
    y, scores, value = fraud()
    value[scores["good"].argmax()] = 30_000
    analysis = rw.Analysis(rw.Results(y, scores["good"], value=value), rule="profit")
    note = f"One case carries {30_000 / analysis.operating_point.profit:.0%} of the profit"
    assert note in rw.ConfusionMatrix(analysis).readout.value
    assert note in analysis.summary().notes[0]
    assert note in " ".join(interval_table(scene_of(analysis)).notes)
    assert note in Page.of(analysis).words


def test_the_report_leads_with_the_money():
    analysis = rw.Analysis(fraud_results(), rule="profit")
    page = Page.of(analysis)
    profit = money_text(analysis.operating_point.profit)
    assert page.words.index(f"A profit of {profit}: flag at") < page.words.index("Of 1,500 cases")
    assert page.source.index("<h3>Profit</h3>") < page.source.index("<h3>ROC")
    assert "good has the highest profit on these rows. A paired test finds it better" in page.words
    assert page.texts["profit"][-1] == "0"
    assert page.texts["headline"][0].startswith("A loss of")


def test_a_weighted_profit_names_its_rows_wherever_it_stands():
    y, scores, value = fraud(600)
    results = rw.Results(y, scores["good"], value=value, sample_weight=np.where(y, 1, 20))
    analysis = rw.Analysis(results, rule="profit")
    point = analysis.operating_point
    assert rw.OperatingPoint.from_dict(point.to_dict()).profit_rows == 600
    assert f"A profit of {money_text(point.profit)} per 600 rows" in Page.of(analysis).words
    texts = [
        repr(point),
        repr(results.held_out(rule="profit")),
        repr(results.bootstrap("profit", rule="profit", n_resamples=40)),
        rw.ConfusionMatrix(analysis).readout.value,
        rw.paper_table(analysis).note,
        analysis.summary().notes[0],
        results.gains().notes[0],
    ]
    assert ["per 600 rows" in text for text in texts] == [True] * len(texts)


def test_money_is_written_as_money():
    results = fraud_results()
    interval = results.bootstrap("profit", "good", n_resamples=40, rng=0)
    assert interval.estimate == results.choose("profit", "good").profit
    assert repr(interval).startswith(f"{interval.estimate:,.0f} (95% interval {interval.low:,.0f} ")
    comparison = results.compare("good", "weak", measure="profit", n_resamples=40, rng=0)
    assert f"by {comparison.difference:,.0f} (95% interval " in comparison.in_words
    paper = rw.paper_table(rw.Analysis(results, rule="profit", selected="good")).to_frame()
    assert paper["Held-out profit"][0] == f"{results.held_out('good', rule='profit').profit:,.0f}"


def test_a_table_of_all_classes_has_the_profit_of_the_one_that_has_values():
    rng = np.random.default_rng(0)
    labels = np.arange(90) % 3
    value = np.where(labels == 0, 50, -5)
    results = rw.Results(labels, rng.dirichlet([1, 1, 1], 90), pos_label=0, value=value)
    analysis = rw.Analysis(results, across="classes", rule="youden")
    profits = rw.paper_table(analysis).to_frame().filter(regex="^Profit").iloc[:, 0]
    assert profits.iloc[0].startswith(f"{analysis.operating_point.profit:,.0f}")
    assert profits.iloc[1:].tolist() == ["–", "–"]
