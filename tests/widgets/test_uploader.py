import ipywidgets
import pytest

import rocwidgets as rw

MARKERS = b"""outcome,crp,albumin,age
ill,9.5,31.5,70
ill,4.5,35.5,61
well,5.5,41.5,55
well,1.5,38.5,64
"""


@pytest.fixture
def uploader():
    made = rw.explore()
    yield made
    made.close()


def upload(uploader, content, name="markers.csv"):
    uploader.act(lambda: uploader.open_file(name, content))


def results_of_the_call(uploader):
    names = {"rw": rw}
    exec(uploader.call.removesuffix("rw.explore(results)"), names)
    return names["results"]


def test_the_example_opens_and_its_call_gives_the_same(uploader):
    uploader.try_example.click()
    assert uploader.explorer.target == "fraud"
    assert results_of_the_call(uploader).summary().equals(uploader.explorer.results.summary())


def test_nothing_opens_until_the_target_is_chosen(uploader, tmp_path, monkeypatch):
    upload(uploader, MARKERS, "it's <b>.csv")
    assert uploader.explorer is None
    assert "the target class" in uploader.status.value
    assert "&lt;b&gt;" in uploader.status.value
    uploader.scores["crp"].value = "higher"
    uploader.scores["albumin"].value = "lower"
    uploader.target.value = "ill"
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's <b>.csv").write_bytes(MARKERS)
    for results in (uploader.explorer.results, results_of_the_call(uploader)):
        assert {name: results.curve(name).auc for name in results.classifiers} == {
            "crp": 0.75,
            "albumin": 1,
        }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        ("label,score\né,0.5\nà,0.25\n".encode("cp1252"), "encoding"),
        (b"label,score\n1,0.5\n0,\n0,0.25\n", "missing"),
        (b"label,score\n1,0.5\n1,0.25\n", "only the class"),
    ],
)
def test_a_bad_file_is_explained_and_leaves_the_earlier_results(uploader, content, cause):
    uploader.try_example.click()
    results, call = uploader.explorer.results, uploader.call
    upload(uploader, content)
    if uploader.error is None:
        uploader.target.value = 1
    assert cause in uploader.error
    assert (uploader.explorer.results, uploader.call) == (results, call)


def test_the_pickers_cure_missing_values_and_another_encoding(uploader):
    upload(uploader, "label,score,où\n1,0.5,é\n0,,é\n0,0.25,é\n".encode("cp1252"))
    uploader.encoding.value = "cp1252"
    uploader.dropna.value = True
    assert uploader.error is None
    assert uploader.explorer.results.dropped == 1
    assert "dropna=True, encoding='cp1252'" in uploader.call


def test_a_file_over_the_limit_is_refused_before_it_is_sent(uploader):
    uploader.upload._handle_custom_msg({"upload": 1, "name": "big.csv", "size": 8e8}, [])
    assert "800 MB" in uploader.error
    assert "rw.read('big.csv')" in uploader.error


def test_close_frees_every_widget():
    before = set(ipywidgets.widgets.widget._instances)
    uploader = rw.explore()
    uploader.try_example.click()
    upload(uploader, MARKERS)
    uploader.close()
    assert set(ipywidgets.widgets.widget._instances) <= before
