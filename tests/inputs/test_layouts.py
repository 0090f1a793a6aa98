"""Small made-up files in the layouts of real tools.

For each, `layouts/cases.json` gives the call, and either the exact AUCs or what the error must
name (`asks_about`) and the arguments that settle it (`then`).
"""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

import rocwidgets as rw

FOLDER = Path(__file__).parent / "layouts"
CASES = json.loads((FOLDER / "cases.json").read_text())


def aucs(results, multilabel):
    if multilabel:
        return [results.curve(target=target).auc for target in results.classes]
    return [results.curve(name).auc for name in results.classifiers]


@pytest.mark.parametrize("file", CASES)
def test_each_file_opens_or_asks(file):
    case = CASES[file]
    reader = getattr(rw, case["reader"])
    if "asks_about" in case:
        with pytest.raises(ValueError, match=re.escape(case["asks_about"])) as refusal:
            reader(FOLDER / file, **case["arguments"])
        assert len(str(refusal.value).replace(str(FOLDER), "")) < 400
        case = case.get("then")
    if case is not None:
        results = reader(FOLDER / file, **case["arguments"])
        expected = [float(Fraction(auc)) for auc in case["auc"]]
        assert aucs(results, case["arguments"].get("multilabel")) == pytest.approx(expected)


def test_repeated_patients_give_the_interval_of_named_clusters():
    file = FOLDER / "repeated_patients.csv"
    named = rw.read(file, clusters="patient_id").auc_interval()
    suggested = rw.read(file).auc_interval()
    assert (suggested.low, suggested.high) == pytest.approx((named.low, named.high))
    assert suggested.low < rw.read(file, clusters=False).auc_interval().low
