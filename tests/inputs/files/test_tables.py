"""Tables in each format, and as people save them."""

import gzip
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import rocwidgets as rw
from rocwidgets.inputs.files import content, delimited
from rocwidgets.inputs.files.tables import read_table
from rocwidgets.results.reading import read
from rocwidgets.sources import progress

pytestmark = pytest.mark.filterwarnings("error::rocwidgets.DataWarning")

CLEAN = "label,score\n1,0.9\n0,0.7\n1,0.125\n0,0.011\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
BODY = CLEAN.partition("\n")[2]
MANY = CLEAN + BODY * 400

FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": SEMICOLONS,
    "quoted decimal commas": 'label,score\n1,"0,9"\n0,"0,7"\n1,"0,125"\n0,"0,011"\n',
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,\n  \n"),
    "title": 'Study of "risk", 2024\nBy,Ana\nCut-off,0.5\n\n' + CLEAN,
    "title over semicolons": "Scores, by Ana, final\n" + SEMICOLONS,
    "spaces and case": " Label , SCORE \n" + BODY.replace(",", " , "),
    "accents": "étiquette,probabilité\n" + BODY,
    "percent": "label,score\n1,90%\n0,70 %\n1,12.5%\n0,1.1%\n",
    "saved index": ",label,score\n7,1,0.9\n3,0,0.7\n9,1,0.125\n4,0,0.011\n",
    "row names of R": '"label" "score"\n"1" 1 0.9\n"2" 0 0.7\n"3" 1 0.125\n"4" 0 0.011\n',
    "trailing separators": "label,score\n" + BODY.replace("\n", ",\n"),
    "booleans": CLEAN.replace("\n1,", "\nTRUE,").replace("\n0,", "\nFalse,"),
    "a late percent sign": MANY + "1,90%\n0,70%\n1,12.5%\n0,1.1%\n",
    "a late separator": MANY + BODY.replace("\n", ",,\n"),
}


def assert_clean(results):
    assert results.curve().thresholds.tolist() == [np.inf, 0.9, 0.7, 0.125, 0.011]
    assert results.curve().auc == 0.75


def workbook(sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return stream.getvalue()


ROWS = [["label", "score"], [1, 0.9], [0, "0.7"], [], [1, 0.125], [0, 0.011]]


@pytest.mark.parametrize("form", FORMS)
def test_forms_give_the_clean_result(form, tmp_path):
    path = tmp_path / "scores [1].csv"
    path.write_bytes(FORMS[form].encode())
    assert_clean(read(path, pos_label=1))
    assert_clean(read(gzip.compress(path.read_bytes())))


@pytest.mark.parametrize("kind", ["csv", "commas", "parquet", "xlsx", "batches"])
def test_scores_are_exact(kind, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=500) * 10.0 ** rng.integers(-25, 25, 500)
    if kind == "xlsx":
        scores = np.array([float(f"{score:.16g}") for score in scores])  # All that is written.
    frame, path = pd.DataFrame({"label": np.arange(500) % 2, "score": scores}), tmp_path / "a"
    if kind == "parquet":
        frame.set_axis(rng.permutation(500)).to_parquet(path)
    elif kind == "xlsx":
        path.write_bytes(workbook({"a": [list(frame), *frame.to_numpy().tolist()]}))
    else:
        frame.to_csv(path, **({"sep": ";", "decimal": ","} if kind == "commas" else {}))
    if kind == "batches":
        monkeypatch.setattr(delimited, "PROGRESS_BYTES", 0)
    results = read(path)
    assert results.classifiers == ("score",)
    assert results._source.rows.scores["score"].values[:, 0].tolist() == scores.tolist()


def test_large_files_show_progress(monkeypatch, capsys):
    monkeypatch.setattr(delimited, "PROGRESS_BYTES", len(MANY))
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    read_table(CLEAN.encode(), name="small.csv")
    assert not capsys.readouterr().err
    read_table(MANY.encode(), name="large.csv")
    assert "Reading large.csv" in capsys.readouterr().err


def test_workbooks():
    assert_clean(read(workbook({"notes": [["Read me"]], "data": [[], ["Title"], [], *ROWS]})))
    both = workbook({"dev": ROWS[:3], "test": ROWS})
    assert_clean(read(both, sheet="test"))
    with pytest.raises(ValueError, match="sheet="):
        read(both)
    with pytest.raises(ValueError, match=r"'score' is missing.*row 8 of"):
        read(workbook({"a": [[], *ROWS, [1, None]]}))


@pytest.mark.parametrize(
    ("yes", "no"), [("NA", "None"), ("null", "nan"), ("sí", "no"), ("1", "None"), ("01", "02")]
)
def test_labels_keep_their_meaning(yes, no):
    text = CLEAN.replace("\n1,", f"\n{yes},").replace("\n0,", f"\n{no},")
    results = read(text.replace(f"{yes},0.9", f"{yes} ,0.9").encode(), pos_label=yes)
    assert set(results.classes) == {yes, no}
    assert_clean(results)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("text", [FORMS["accents"], MANY + BODY * 10_000 + "é,\n"], ids=len)
def test_other_encodings(text, encoding):
    with pytest.raises(ValueError, match="encoding="):
        read(text.encode(encoding))
    table = read_table(text.encode(encoding), encoding=encoding)
    assert "é" in table.columns[0] + str(table.frame[-1, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + CLEAN + "\n1,NA\n", r"column 'score' is missing.*row 9 of a\.csv"),
        ("label,score\n1,NA\n0,0.2\n0,0.3\n", "'score' is missing.*row 2 "),
        (SEMICOLONS + "1;high\n", "'high' at row 6 "),
        (MANY + "1,high\n", "'high' at row 1606 "),
        (CLEAN + CLEAN, "second table starts at row 6 "),
        (CLEAN + "NA,0.5\n", "'label' is missing.*row 6 "),
        (CLEAN.replace(".", ","), "Row 2 .* 3 cells.*decimal comma"),
        (MANY + "1,0,5\n", "Row 1606 "),
        ("label;score\n1;1,234\n0;987\n", "'1,234'.*decimal="),
        ("label,score\n1,12.5%\n0,30\n1,5%\n", "score"),
        ("label,score\nYes,0.9\nno,0.1\nyes ,0.8\n", "'Yes', 'yes'.*letter case"),
        ("a,b,c\n1,0,0.5\n0,1,0.2\n1,1,0.3\n", r"'a', 'b', 'c'.*label="),
        ("label,score,score\n1,0.5,0.2\n", "more than one column called 'score'"),
        (BODY, "no header"),
        ("label,score\n", "no rows"),
        ("", "empty"),
        ("0.5\n0.7\n", "one column"),
        ("PAR1 cut off", "Parquet"),
        ("PK\x03\x04 cut off", "xlsx"),
    ],
    ids=lambda value: value[:30],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(ValueError, match=message):
        rw.Results.from_frame(read_table(text.encode(), name="a.csv"))


@pytest.mark.parametrize(("decimal", "value"), [(",", 1.234), (".", 1234)])
def test_the_decimal_mark_can_be_named(decimal, value):
    table = read_table(b"label;score\n1;1,234\n0;987\n", decimal=decimal)
    assert table["score"].to_list() == [value, 987]


ORANGE = [
    "ill,Naive Bayes,Naive Bayes (no),Naive Bayes (yes),Fold,score,class",
    "no yes,no yes,continuous,continuous,1 2,continuous,a b",
    "class,meta,meta,meta,meta,,",
    "yes,yes,0.1,0.9,1,0.5,a",
    "no,yes,0.3,0.7,1,?,b",
    "yes,no,0.875,0.125,2,0.2,?",
    "no,no,0.989,0.011,2,0.3,a",
]


@pytest.mark.parametrize("kind", ["csv", "tab", "xlsx"])
def test_orange(kind):
    data = "\r\n".join(ORANGE).replace(",", "\t" if kind == "tab" else ",").encode()
    if kind == "xlsx":
        data = workbook({"a": [line.split(",") for line in ORANGE[:1] + ORANGE[3:]]})
    results = read(data)
    assert (results.classifiers, results.folds) == (("Naive Bayes",), (1, 2))
    assert results.curve(target="yes").auc == 0.75


def test_uploads_have_limits_and_paths_do_not(monkeypatch, tmp_path):
    for name, limit in {"UPLOAD_BYTES": 9000, "UNPACKED_BYTES": 9000, "UPLOAD_CELLS": 99}.items():
        monkeypatch.setattr(content, f"MAX_{name}", limit)
    parquet = io.BytesIO()
    pl.read_csv(MANY.encode()).write_parquet(parquet)
    for data, unit in [
        (MANY.encode(), "bytes"),
        (gzip.compress(MANY.encode()), "bytes when unpacked"),
        (workbook({"a": ROWS}), "bytes when unpacked"),
        (parquet.getvalue(), "cells"),
        (gzip.compress((CLEAN + BODY * 20).encode()), "cells"),
        ((CLEAN + "\n" * 99).encode(), "cells"),
    ]:
        with pytest.raises(ValueError, match=f"{unit}, the limit"):
            read_table(data)
        (tmp_path / "a").write_bytes(data)
        assert_clean(read(tmp_path / "a"))
    assert_clean(read((CLEAN + BODY * 20).encode()))


def test_negative_numbers_of_accountants():
    table = read_table(b"label,a,b,c\n1,(0.5),2.5-,(0.1)\n0,1.5,3,(0.2)\n1,(2.25),1.25-,(0.3)\n")
    assert table.frame.row(2) == (1, -2.25, -1.25, "(0.3)")


def test_reference_tables(reference, reference_dir):
    hiv, wine = read(reference_dir / "hiv.csv"), read(reference_dir / "wine_cv.csv")
    for name, stats in reference["hiv.csv"]["stats"].items():
        assert list(hiv.fold_auc(name).values()) == pytest.approx(stats["folds"]["auc"], abs=1e-9)
    for name, stats in reference["wine_cv.csv"]["stats"].items():
        found = {label: wine.curve(name, label).auc for label in wine.classes}
        assert found == pytest.approx(stats["auc_ovr"], abs=1e-9)
