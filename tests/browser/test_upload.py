import numpy as np
import pytest
from playwright.sync_api import expect


@pytest.fixture(params=["lab", pytest.param("classic", marks=pytest.mark.colab)])
def server(request, server_of):
    return server_of(request.param)


def choose(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a table").click()
    chooser.value.set_files(path)
    expect(page.locator(".rw-uploader input[type=file]")).to_be_hidden()


def test_a_student_brings_a_csv_larger_than_one_jupyter_message(browser, server, tmp_path):
    scores = np.random.default_rng(0).random(500_000)
    rows = (
        f"{'ill' if at % 2 else 'well'},{score!r}\n" for at, score in enumerate(scores.tolist())
    )
    (tmp_path / "big.csv").write_text("label,score\n" + "".join(rows))
    assert (tmp_path / "big.csv").stat().st_size > 11e6
    (tmp_path / "empty.csv").write_text("")
    session = server.open(browser, "import rocwidgets as rw\nup = rw.explore()\nup")
    page = session.page

    choose(page, tmp_path / "big.csv")
    expect(page.locator(".rw-open-question")).to_contain_text("Which label", timeout=60_000)
    page.get_by_label("Target class").select_option("ill")
    expect(page.locator(".rw-code")).to_contain_text("pos_label='ill'", timeout=60_000)
    assert session.value("up.explorer.curve().at(0.5).tp") == (scores[1::2] >= 0.5).sum()

    choose(page, tmp_path / "empty.csv")
    expect(page.locator(".rw-error")).to_contain_text("empty.csv")
    expect(page.locator(".rw-explorer .bqplot.figure")).to_have_count(2)
    assert session.errors == []
    session.close()


def test_a_clinician_answers_the_readers_questions_and_mends_the_file(browser, server, tmp_path):
    cases = ["ill,20,test", "ill,60,test", "well,55,test", "well,95,test", "unknown,5,test"]
    table = "\n".join(["outcome,Barthel index,set", *cases, *["ill,10,train", "well,99,train"] * 2])
    (tmp_path / "ward.csv").write_text(table)
    session = server.open(browser, "import rocwidgets as rw\nup = rw.explore()\nup")
    page = session.page
    form = page.locator(".rw-form")
    targets = page.get_by_label("Target class").locator("visible=true")
    code = page.locator(".rw-code")
    questions = page.locator(".rw-open-question")

    choose(page, tmp_path / "ward.csv")
    form.get_by_label("Barthel index").select_option("low = positive")
    expect(questions).to_have_count(3)
    expect(page.locator(".rw-error")).to_have_count(0)
    targets.select_option("ill")
    expect(questions).to_have_count(2)
    form.get_by_label("test", exact=True).click()
    expect(questions).to_have_count(1)
    form.get_by_label("unknown", exact=True).select_option("left out")
    expect(code).to_contain_text("ignore=['unknown']")
    assert session.value("up.explorer.curve().auc") == 0.75
    expect(page.locator(".rw-explorer .bqplot.figure")).to_have_count(2)
    expect(targets).to_have_count(1)

    page.get_by_role("button", name="Try an example").click()
    expect(code).to_contain_text("rw.example()")
    expect(targets).to_have_count(1)

    (tmp_path / "ward.csv").write_text(table.replace("ill,60", "ill,"))
    choose(page, tmp_path / "ward.csv")
    expect(form.locator(".rw-open")).to_contain_text("Drop incomplete rows")
    expect(page.locator(".rw-old-mark")).to_be_visible()
    (tmp_path / "ward.csv").write_text(table.replace("ill,60", "ill,50"))
    choose(page, tmp_path / "ward.csv")
    expect(page.locator(".rw-old-mark")).to_have_count(0)
    assert session.value("up.explorer.curve().auc") == 1
    assert session.errors == []
    session.close()


def test_the_python_copied_for_a_frame_runs_in_the_notebook(browser, lab):
    session = lab.open(
        browser, "import rocwidgets as rw\nvisits = rw.example()\nrw.Uploader(visits)"
    )
    page = session.page
    page.get_by_label("Target class").select_option("fraud")
    page.locator(".rw-openers").get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Copy as Python").click()
    copied = page.locator(".rw-copied")
    expect(copied).to_contain_text("visits")
    assert session.run(copied.inner_text(), "results.pos_label") == "fraud"
    session.close()
