"""The rule, the costs, zones and marked points under a real mouse, in a narrow side column."""

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import drag, pixel
from tests.browser.screen import (
    BLUE,
    CLIPPED,
    MARKUP,
    STUDY,
    curve,
    expect_counts,
    figure,
    marker,
    middle,
    settle,
    type_into,
)

HARD_DATA = """
import pandas as pd
opening = ex.settings
risks = rw.Results(ill, {name: 1 / (1 + np.exp(1 - s)) for name, s in zip("ab", scores.values())})
grade = pd.Categorical.from_codes(np.repeat([0, 1, 2], [300, 192, 108]), ["C", "D1", "D2"], True)
graded = rw.Results(ill | (grade == "D2") & (np.arange(600) % 2 == 0), grade)
classes = [*"ab" * 150, *"abc" * 100]
sites = rw.Results(classes, rng.dirichlet([1, 1, 1], 600)).by(np.repeat(["dev", "ext"], 300))
"""


@pytest.fixture(scope="module")
def session(lab, browser):
    session = lab.open(browser, STUDY, size=(1150, 1400))
    curve(figure(session.page, 1), BLUE).wait_for()
    session.run(HARD_DATA)
    yield session
    assert not session.errors
    session.close()


@pytest.fixture
def root(session):
    session.run("ex.update(results=results, **opening)")
    settle(session)
    return session.page.locator(".rw-explorer")


def slide(session, handle, pixels):
    """Drag a slider's handle sideways, and check that it stays at its height."""
    x, y = middle(handle)
    drag(session.page, (x, y), (x + pixels, y))
    settle(session)
    assert middle(handle)[1] == y


def test_a_sure_limit_stays_in_sight_when_a_drag_breaks_it(session, root):
    root.get_by_label("Rule", exact=True).select_option("FPR at most")
    root.get_by_role("checkbox", name="95% sure").check()
    session.until("ex.confidence == 0.95")
    # For 95% to hold for both classifiers at once, each is held to 97.5%.
    session.run("point = results.choose('max_fpr', 'good', confidence=0.975)")
    expect_counts(root, session.value("[point.tp, point.fn, point.fp, point.tn]"))
    roc = figure(root, 0)
    drag(session.page, middle(marker(roc)), pixel(roc, 0.4, 0.9))
    session.until("ex.active == 'good' and ex.operating_point.fpr > 0.05")
    expect(root.locator(".rw-advice")).to_contain_text("breaks the limit")
    expect(root.get_by_label("Limit in per cent")).to_have_value("5%")
    expect(root.get_by_label("Limit in per cent")).to_be_visible()
    root.get_by_role("button", name="Follow rule").click()
    expect(root.locator(".rw-advice")).to_have_count(0)


def test_the_longest_rule_fits_five_rows_and_no_slider_moves_away(session, root):
    controls = root.locator(".rw-threshold, .rw-costs")

    def height():
        return sum(part.bounding_box()["height"] for part in controls.all())

    five_rows = height()
    session.run("ex.update(rule='min_tpr', limit=0.995, fn_cost=1000, panel='zones')")
    expect(root.locator(".rw-zones")).to_contain_text("Grey zone")
    for name in ("Threshold", "Prevalence (prior)"):
        for part in (*controls.all(), root.locator(".rw-zones")):
            assert part.bounding_box()["width"] <= 290
            assert part.evaluate(CLIPPED) == []
        assert height() == five_rows
        slide(session, root.get_by_role("slider", name=name), 25)
    assert session.value("ex.threshold is not None and ex.prior is not None")


def test_the_costs_come_with_their_tab_and_outlast_a_drag_back_to_1(session, root):
    slider = root.get_by_role("slider", name="FN cost")
    root.get_by_label("Rule", exact=True).select_option("Youden's index")
    expect(slider).to_be_hidden()
    session.run("ex.view = 'cost'")
    expect(slider).to_be_visible()
    session.run("ex.update(view='det', fn_cost=2)")
    settle(session)
    slide(session, slider, -60)
    assert session.value("ex.fn_cost") == 1


def test_follow_rule_releases_all_that_a_drag_of_the_risk_set(session, root):
    session.run("ex.update(results=risks, view='benefit', fn_cost=2)")
    settle(session)
    benefit = figure(root, 1)
    drag(session.page, pixel(benefit, 0.35, 0.5), pixel(benefit, 0.2, 0.5))
    session.until("len(ex.kept_thresholds) == 2")
    settle(session)
    root.get_by_role("button", name="Follow rule").click()
    session.until("not ex.kept_thresholds")
    expect(root.locator(".rw-toggles")).not_to_contain_text("by hand")


def test_the_zones_panel_has_the_share_that_python_gives(session, root):
    root.get_by_role("button", name="Zones").click()
    type_into(root.get_by_label("Rule in at specificity"), "99")
    share = session.value("results.zones('good', min_tpr=0.95, min_specificity=0.99).undecided")
    shares = root.locator(".rw-zones tr", has_text="Share of rows")
    expect(shares.locator("td").nth(2)).to_have_text(f"{share:.1%}")
    expect(figure(root, 0).locator(".rw-key")).to_contain_text(f"{share:.1%}")


def test_a_point_is_marked_edited_and_removed_and_its_name_stays_text(session, root):
    root.get_by_role("button", name="Display").click()
    root.get_by_label("Mark a point").fill(MARKUP)
    sensitivity = root.get_by_label("sensitivity in per cent", exact=True)
    sensitivity.fill("0.82")
    root.get_by_label("specificity in per cent", exact=True).fill("70")
    mark = root.get_by_role("button", name="Mark", exact=True)
    mark.click()
    expect(root.locator(".rw-error")).to_contain_text("0.82 could mean 82% or 0.82%")
    sensitivity.fill("82")
    mark.click()
    for view in (0, 1):
        expect(figure(root, view).locator("text.label", has_text=MARKUP)).to_be_visible()
    expect(root.get_by_label("Sensitivity of marked point 1")).to_have_value("82%")
    type_into(root.get_by_label("Specificity of marked point 1"), "88")
    session.until(f"ex.marked_points == {{{MARKUP!r}: dict(sensitivity=0.82, specificity=0.88)}}")
    root.get_by_title("Remove marked point 1").click()
    expect(root.get_by_label("Name of marked point 1")).to_have_count(0)
    assert session.value("ex.marked_points") == {}


def test_grades_keep_their_names_and_a_tie_is_explained(session, root):
    session.run("ex.update(results=graded, rule='max_flagged', limit=100)")
    expect(root.locator(".rw-advice")).to_contain_text("108 rows tie at D2")
    root.get_by_role("button", name="Zones").click()
    expect(root.locator(".rw-zones tr", has_text="Scores").locator("td").last).to_have_text("none")
    type_into(root.get_by_role("textbox", name="Threshold"), "d1")
    expect(root.locator(".rw-heading")).to_contain_text("≥ D1")
    slide(session, root.get_by_role("slider", name="Threshold"), 30)
    expect(root.get_by_role("textbox", name="Threshold")).to_have_value("D2")


def test_each_target_has_its_prevalence_and_a_missing_class_names_the_control(session, root):
    session.run("ex.update(results=sites, target='a', tune_on='dev', cohort='ext')")
    prevalence = root.get_by_label("Prevalence in per cent")
    expect(prevalence).to_have_value("33.3%")
    expect(root.locator(".rw-costs")).to_contain_text("in ext")
    type_into(prevalence, "5")
    session.until("ex.prior == 0.05")
    root.get_by_label("Target class").select_option("c")
    expect(root.locator(".rw-problem")).to_contain_text("“Threshold chosen on”")
    expect(root.get_by_label("Threshold chosen on")).to_be_enabled()
    expect(root.get_by_role("textbox", name="Threshold")).to_have_value("")
    root.get_by_label("Target class").select_option("a")
    expect(prevalence).to_have_value("5%")
    root.get_by_role("button", name="Take from data").click()
    expect(prevalence).to_have_value("33.3%")
