"""JSON, SPSS and Stata; formats that are only named; and two tables in one file."""

import gzip
import io
import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import scipy.io
import xlsxwriter

import rocwidgets as rw
from rocwidgets.inputs.files import content, spss_stata
from rocwidgets.inputs.files.tables import read_table

SCORES = [0.1 + 0.2, 0.7, 1 / 3, 1e-7]
FRAME = pd.DataFrame({"label": [1, 0, 1, 0], "score": SCORES})
RECORDS = FRAME.to_dict("records")
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)

JSON_FORMS = {
    "records": json.dumps(RECORDS),
    "indented, with a mark": "\ufeff" + json.dumps(RECORDS, indent=2),
    "columns": json.dumps(FRAME.to_dict("list")),
    "columns beside a name": json.dumps({"model": "svm", **FRAME.to_dict("list")}),
    "columns by case": json.dumps(FRAME.to_dict()),
    "columns in different orders": json.dumps(
        {"label": FRAME["label"].to_dict(), "score": FRAME["score"][::-1].to_dict()}
    ),
    "records by case": json.dumps(FRAME.to_dict("index")),
    "records under a key": json.dumps({"run": {"seed": 3}, "predictions": RECORDS}),
    "lines": LINES,
    "lines from Windows": LINES.replace("\n", "\r\n\r\n"),
    "numbers as text": json.dumps(FRAME.astype(object).map(str).to_dict("records")),
}


@pytest.mark.parametrize("form", JSON_FORMS)
def test_json_is_read_exactly(form):
    data = JSON_FORMS[form].encode()
    for source in (data, gzip.compress(data)):
        assert read_table(source).frame.to_dicts() == RECORDS
    assert rw.read(data).curve().auc == 0.5


def test_json_keeps_late_keys_late_fractions_and_nested_fields():
    records = [{"label": row % 2, "scores": {"svm": row % 2}} for row in range(2000)]
    records.append({"label": 1, "scores": {"svm": 0.5}, "split": "test", "tags": ["a"]})
    frame = read_table(json.dumps(records).encode()).frame
    assert frame.columns == ["label", "scores.svm", "split", "tags"]
    assert frame.row(-1)[:3] == (1, 0.5, "test")


@pytest.mark.parametrize("gap", [{"score": float("nan")}, {"score": None}, {}])
def test_a_gap_in_json_is_refused_with_its_row(gap):
    data = json.dumps([*RECORDS, {"label": 1, **gap}]).encode()
    with pytest.raises(ValueError, match="row 5"):
        rw.read(data)
    with pytest.warns(rw.DataWarning):
        assert rw.read(data, dropna=True).curve().auc == 0.5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LINES[:-9], "cannot be read as JSON.*line 4"),
        ("[" * 100_000, "cannot be read as JSON"),
        ("[]", "neither records"),
        (FRAME.to_json(orient="split"), "orient='records'"),
        ('{"label": [1, 0], "score": [0.5]}', "'label' has 2 values and 'score' has 1"),
        (json.dumps({"train": RECORDS, "test": RECORDS}), "several tables: 'train', 'test'"),
    ],
    ids=range(6),
)
def test_json_that_is_no_table(text, cause):
    with pytest.raises(ValueError, match=cause):
        rw.read(text.encode())


def test_a_bracket_does_not_make_a_csv_json():
    assert read_table(b"[CRP],label\n0.5,1\n0.2,0\n").columns == ["[CRP]", "label"]


@pytest.mark.parametrize(
    "document",
    [
        [{"label": 1, "score": [[]] * 1000}],
        [{f"key {row}": 1} for row in range(40)],
        [{"label": {f"key {row}": 1}} for row in range(40)],
        {f"key {row}": {f"case {row}": 1} for row in range(40)},
    ],
    ids=["many values", "sparse records", "sparse fields", "sparse columns"],
)
def test_json_uploads_have_limits_and_paths_do_not(document, monkeypatch, tmp_path):
    monkeypatch.setattr(content, "MAX_UPLOAD_CELLS", 1000)
    path = tmp_path / "a.json"
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match="cells, the limit"):
        read_table(path.read_bytes())
    assert len(read_table(path))


STUDY = pd.DataFrame(
    {
        "status": [0.0, 0, 0, 1, 1, 1],
        "rating": [5.0, 3, 2, 3, 1, 1],
        "crp": [9.5, 7.25, 1.5, 2.5, 0.5, 999],
    }
)
STATUS = {"status": {0: "ill", 1: "well"}}


@pytest.fixture(params=["sav", "zsav", "dta", "old dta"])
def saved(request, tmp_path):
    def save(frame, labels=None, **options):
        path = tmp_path / "study"
        options["variable_value_labels"] = labels
        if request.param.endswith("sav"):
            pyreadstat.write_sav(frame, path, compress=request.param == "zsav", **options)
        else:
            version = 15 if request.param == "dta" else 10
            pyreadstat.write_dta(frame, path, version=version, **options)
        return path

    return save


def test_spss_and_stata_are_read_exactly(saved):
    path = saved(FRAME)
    for source in (path, path.read_bytes()):
        assert repr(read_table(source).frame.to_dicts()) == repr(RECORDS)
    assert rw.read(path).curve().auc == 0.5


def test_classes_are_their_value_labels_and_ratings_are_their_codes(saved):
    grades = {1: "normal", 2: "benign", 3: "unsure", 5: "abnormal"}
    path = saved(STUDY, STATUS | {"rating": grades})
    # Code 1 is "well" here, so it must not become the target unasked.
    with pytest.raises(ValueError, match="pos_label"):
        rw.read(path, label="status", scores="rating")
    results = rw.read(path, label="status", scores="rating", pos_label="ill")
    curve = results.curve()
    assert curve.auc == pytest.approx(5 / 6)
    assert list(curve.thresholds[1:]) == [5, 3, 2, 1]
    assert "1 is 'normal', 2 is 'benign', 3 is 'unsure', 5 is" in str(results.description)


def test_codes_with_one_label_stay_apart(saved):
    table = read_table(saved(STUDY, {"rating": {1: "low", 2: "low", 5: "high"}}))
    assert table.classes("rating") == ("3", "high", "low (1)", "low (2)")


def test_a_labelled_code_among_measurements_is_no_score(saved):
    path = saved(STUDY, STATUS | {"crp": {999: "not measured"}})
    with pytest.raises(ValueError, match=r"'not measured \(code 999\)' at row 6"):
        rw.read(path, label="status", scores="crp", pos_label="ill")


@pytest.mark.parametrize("program", ["SPSS", "Stata"])
def test_declared_missing_codes_are_missing(program, tmp_path):
    path = tmp_path / "study"
    if program == "SPSS":
        pyreadstat.write_sav(STUDY, path, missing_ranges={"crp": [{"lo": 900, "hi": 999}]})
    else:
        frame = STUDY.assign(crp=[*STUDY["crp"][:5], "a"])
        pyreadstat.write_dta(frame, path, missing_user_values={"crp": ["a"]})
    arguments = {"label": "status", "scores": "crp", "pos_label": 0}
    with pytest.raises(ValueError, match="row 6"):
        rw.read(path, **arguments)
    with pytest.warns(rw.DataWarning):
        assert rw.read(path, **arguments, dropna=True).curve().auc == pytest.approx(5 / 6)


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("MAX_UPLOAD_CELLS", 17, "cells"), ("MAX_UNPACKED_BYTES", 100, "unpacked")],
)
def test_spss_and_stata_uploads_have_limits(limit, value, cause, saved, monkeypatch):
    for module in (content, spss_stata):
        monkeypatch.setattr(module, limit, value)
    path = saved(STUDY)
    with pytest.raises(ValueError, match=f"{cause}, the limit"):
        read_table(path.read_bytes())
    assert len(read_table(path)) == 6


def test_an_spss_upload_that_does_not_state_its_rows_is_not_cut_short(tmp_path, monkeypatch):
    pyreadstat.write_sav(STUDY, tmp_path / "a.sav", row_compress=True)
    data = bytearray((tmp_path / "a.sav").read_bytes())
    data[80:84] = b"\xff" * 4
    assert len(read_table(data)) == 6
    for module in (content, spss_stata):
        monkeypatch.setattr(module, "MAX_UPLOAD_CELLS", 10)
    with pytest.raises(ValueError, match="cells, the limit"):
        read_table(data)


def test_statas_long_texts_are_left_out_of_uploads(tmp_path):
    path = tmp_path / "a.dta"
    FRAME.assign(note="n" * 9000).to_stata(path, version=118, write_index=False)
    assert read_table(path.read_bytes()).columns == ["label", "score"]
    assert read_table(path).columns == ["label", "score", "note"]


def test_a_stata_file_that_lost_its_value_labels_is_refused(tmp_path):
    pyreadstat.write_dta(STUDY, tmp_path / "a.dta", variable_value_labels=STATUS)
    with pytest.raises(ValueError, match="its end is missing"):
        rw.read((tmp_path / "a.dta").read_bytes()[:-40])


def test_filters_and_cohorts_go_by_value_labels(saved):
    path = saved(FRAME.assign(site=[1.0, 1, 2, 2]), {"site": {1: "Bern", 2: "Graz"}})
    assert list(rw.read(path, by="site")) == ["Bern", "Graz"]
    assert rw.read(path, where={"site": "Graz"}).curve().auc == 1


def test_a_file_cut_short_is_refused(saved):
    with pytest.raises(ValueError, match=r"cannot be read as a file of (SPSS|Stata)"):
        rw.read(saved(STUDY).read_bytes()[:200])


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.npy", np.save),
        ("a.npz", lambda path, array: np.savez_compressed(path, scores=array)),
        ("a.mat", lambda path, array: scipy.io.savemat(path, {"scores": array})),
    ],
)
def test_arrays_are_named_with_a_line_that_loads_them(name, save, tmp_path):
    save(tmp_path / name, np.array(SCORES))
    with pytest.raises(ValueError, match=r"NumPy|MATLAB") as refusal:
        rw.read(tmp_path / name)
    line = str(refusal.value).partition(", run ")[2].partition(", and give")[0]
    names = {"np": np, "scipy": scipy}
    exec(line, names)
    assert list(names["array"] if name == "a.npy" else names["arrays"]["scores"]) == SCORES


@pytest.mark.parametrize(
    ("between", "row"),
    [
        ([[], ["Class", "Net score"]], 7),
        ([["Class", "Tree score"]], 6),
        ([[], ["The net"], ["Truth", "Net"]], 8),
    ],
)
def test_a_second_table_is_refused(between, row):
    cases = [[1, 0.9], [0, 0.6], [1, 0.5], [0, 0.2]]
    rows = [["Class", "Tree score"], *cases, *between, *cases]
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate(rows):
            sheet.write_row(number, 0, cells)
    text = "\n".join(",".join(map(str, cells)) for cells in rows)
    for data in (stream.getvalue(), text.encode()):
        with pytest.raises(ValueError, match=f"second table starts at row {row}"):
            rw.read(data, scores="Tree score")


def test_a_case_without_a_number_is_no_second_table():
    assert len(read_table(b"label,score\nill,0.9\nwell,0.2\nill,failed\nwell,0.4\n")) == 4
