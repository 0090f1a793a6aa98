"""The Gains tab under a real mouse."""

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import drag, pixel
from tests.browser.screen import figure, marker, middle, wait_for_marker, wait_for_plots_to_fill

CELL = """
import numpy as np, rocwidgets as rw
from rocwidgets.plots.views import VIEWS
rng = np.random.default_rng(0)
fraud = rng.random(3_000) < 0.2
score = rng.normal(size=3_000) + 1.5 * fraud
value = np.where(fraud, rng.integers(50, 500, 3_000), 0) - 60

def dot():
    plot = VIEWS["gains"](ex)
    mark = plot.layers["operating point"]
    return [float(plot.x.to_unit(mark.x)[0]), float(plot.y.to_unit(mark.y)[0])]

ex = rw.explore(rw.Results(fraud, score, value=value))
ex
"""


@pytest.fixture(scope="module")
def session(lab, browser):
    session = lab.open(browser, CELL, size=(1366, 768))
    marker(figure(session.page, 0)).wait_for()
    yield session
    session.close()
    assert not session.errors


def test_a_drag_on_the_profit_moves_the_money(session):
    root = session.page.locator(".rw-explorer")
    root.get_by_label("More tabs").select_option("Gains")
    session.until("ex.view == 'gains'")
    chart = figure(root, 1)
    expect(chart.locator(".rw-key")).to_contain_text("KS 0.")
    chart.get_by_label("Measure").select_option("Profit")
    root.get_by_label("Rule").select_option("Highest profit")
    session.until("(ex.gains_measure, ex.rule) == ('profit', 'profit')")
    best = session.value("int(value[np.argsort(-score)].cumsum().max())")
    expect(root.locator(".rw-profit")).to_contain_text(f"Profit {best:,}")
    wait_for_plots_to_fill(session.page, "height")
    wait_for_marker(chart, *session.value("dot()"))

    drag(session.page, middle(marker(chart)), pixel(chart, 0.7, 0.5))
    session.until("abs(ex.operating_point.flagged - 0.708) < 0.02")
    wait_for_marker(chart, *session.value("dot()"))
    earned = session.value("int(value[score >= ex.threshold].sum())")
    assert earned < best
    expect(root.locator(".rw-profit")).to_contain_text(f"Profit {earned:,}")
