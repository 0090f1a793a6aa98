import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.screen import type_into
from tests.browser.test_upload import choose


def test_a_clinician_uploads_follow_up_and_reads_it_at_two_horizons(browser, lab, tmp_path):
    rng = np.random.default_rng(0)
    risk = rng.random(400)
    event_day = rng.exponential(1000 / risk)
    last_day = rng.uniform(0, 3000, 400)
    table = pd.DataFrame(
        {"days": np.minimum(event_day, last_day).round(), "died": event_day <= last_day}
    )
    table.assign(risk=risk).to_csv(tmp_path / "trial.csv", index=False)
    session = lab.open(browser, "import rocwidgets as rw\nup = rw.explore()\nup")
    page = session.page

    choose(page, tmp_path / "trial.csv")
    expect(page.locator(".rw-open-question")).to_contain_text("may hold follow-up times")
    type_into(page.locator(".rw-form").get_by_label("Horizon"), "730, 1826")
    expect(page.locator(".rw-code")).to_contain_text("horizon=[730, 1826]")
    page.locator(".rw-explorer").get_by_label("Horizon").select_option("1826")

    ended = table[table.days <= 1826]
    matrix = page.locator(".rw-confusion")
    expect(matrix).to_contain_text("estimates")
    expect(matrix).to_contain_text(f"{ended.died.sum()} events observed")
    expect(matrix).to_contain_text(f"{(~ended.died).sum()} patients censored")
    assert session.errors == []
    session.close()
