import numpy as np
from playwright.sync_api import expect


def choose(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a table").click()
    chooser.value.set_files(path)


def test_a_student_brings_a_csv_larger_than_one_jupyter_message(browser, lab, tmp_path):
    scores = np.random.default_rng(0).random(500_000)
    rows = (
        f"{'ill' if at % 2 else 'well'},{score!r}\n" for at, score in enumerate(scores.tolist())
    )
    (tmp_path / "big.csv").write_text("label,score\n" + "".join(rows))
    assert (tmp_path / "big.csv").stat().st_size > 11e6
    (tmp_path / "empty.csv").write_text("")
    session = lab.open(browser, "import rocwidgets as rw\nup = rw.explore()\nup")
    page = session.page

    choose(page, tmp_path / "big.csv")
    expect(page.locator(".rw-uploader")).to_contain_text("Choose the target class", timeout=60_000)
    page.get_by_label("Target").select_option("ill")
    expect(page.locator(".rw-code")).to_contain_text("pos_label='ill'", timeout=60_000)
    assert session.value("up.explorer.curve().at(0.5).tp") == (scores[1::2] >= 0.5).sum()

    choose(page, tmp_path / "empty.csv")
    expect(page.locator(".rw-error")).to_contain_text("empty.csv")
    expect(page.locator(".rw-explorer .bqplot.figure")).to_have_count(2)
    assert session.errors == []
    session.close()
