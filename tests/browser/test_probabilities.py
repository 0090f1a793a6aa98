"""The two views of probabilities under a real mouse."""

from playwright.sync_api import expect

from tests.browser.jupyter import drag, pixel
from tests.browser.screen import BLUE, ORANGE, curve, expect_counts, figure

STUDY = """
import numpy as np, rocwidgets as rw
rng = np.random.default_rng(0)
risks = rng.random(600)
ill = rng.random(600) < risks**2
ex = rw.explore(ill, risks, view="benefit")

def outcomes_from(risk):
    flagged = risks >= risk
    return [int((a & b).sum()) for a in (ill, ~ill) for b in (flagged, ~flagged)]

ex
"""
SITES = """
import numpy as np, rocwidgets as rw
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
rng = np.random.default_rng(0)
risks = rng.random(1200)
dev = np.arange(1200) < 600
ill = rng.random(1200) < risks ** np.where(dev, 1.5, 3)
ex = rw.explore(rw.Results(ill, risks).by(np.where(dev, "dev", "external")), view="benefit")

def briers():
    x = logit(risks)[:, None]
    mapped = LogisticRegression(C=1e12, tol=1e-10).fit(x[dev], ill[dev]).predict_proba(x)[:, 1]
    return [f"{np.mean((p - ill)[~dev] ** 2):#.3g}" for p in (risks, mapped)]

ex
"""


def test_a_drag_on_either_view_cuts_at_the_risk_under_the_mouse(lab, browser):
    session = lab.open(browser, STUDY, size=(930, 1300))
    root = session.page.locator(".rw-explorer")
    for view, share, risk in (("benefit", 0.26, 0.25), ("calibration", 0.74, 0.75)):
        session.run(f"ex.view = {view!r}")
        expect(figure(root, 1)).to_contain_text("treat all" if view == "benefit" else "Brier")
        curve(figure(root, 1), BLUE).first.wait_for()
        start, end = (pixel(figure(root, 1), across, 0.5) for across in (0.508, share))
        drag(session.page, start, end)
        session.until(f"abs((ex.threshold or 0) - {risk}) < 0.02")
        expect_counts(root, session.value("outcomes_from(ex.threshold)"))
        if view == "benefit":
            assert session.value("abs(1 / (1 + ex.fn_cost) - ex.threshold) < 1e-12")
    expect(root.locator(".rw-error")).to_have_count(0)
    assert not session.errors
    session.close()


def test_recalibrating_after_a_drag_shows_the_judging_cohort_before_and_after(lab, browser):
    session = lab.open(browser, SITES, size=(1366, 768))
    root = session.page.locator(".rw-explorer")
    tab = figure(root, 1)
    curve(tab, BLUE).first.wait_for()
    drag(session.page, pixel(tab, 0.508, 0.5), pixel(tab, 0.26, 0.5))
    session.until("ex.threshold is not None")
    expect(tab).to_contain_text(f"FN cost {session.value('ex.fn_cost'):.3g}")
    tab.get_by_label("Recalibrate").select_option("Logistic")
    expect(tab).to_contain_text("pick the cohort to fit on under “Threshold chosen on”")
    root.get_by_label("Threshold chosen on").select_option("dev")
    expect(tab).to_contain_text("after (fitted on dev)")
    expect(curve(tab, ORANGE)).to_have_count(2)
    expect(curve(tab, BLUE)).to_have_count(0)

    session.run("ex.update(view='calibration', panel='measures')")
    before, after = session.value("briers()")
    note = figure(root, 1).get_by_text(f"external: Brier {before} before, {after} after")
    expect(note).to_be_visible()
    expect(root.locator(".rw-stages tr").nth(1).locator("td")).to_have_text(
        ["Brier", before, after]
    )
    expect(root.get_by_label("Recalibrate").locator("visible=true")).to_have_count(1)
    assert not session.errors
    session.close()
