"""Patients at a few sites, and a cohort's figures counted by brute force."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

SITES = ["east", "north", "south"]


def patients(rows=300, seed=0):
    """The index is shuffled, and the model works best in the north."""
    rng = np.random.default_rng(seed)
    site, label = rng.choice(SITES, rows), (rng.random(rows) < 0.4).astype(int)
    columns = {
        "label": label,
        "svm": rng.normal(label * (1 + (site == "north"))),
        "tree": rng.normal(label).round(1),
        "site": site,
        "sex": rng.choice(["f", "m"], rows),
    }
    return pd.DataFrame(columns, index=rng.permutation(rows) + 1000)


def assert_same_rows(cohorts, frame, by="site", name="svm", threshold=0.5, weight=None):
    """Each cohort has the area and the counts of its own rows of `frame`."""
    groups = dict(list(frame.groupby(by, observed=True)))
    assert list(cohorts) == list(groups)
    for key, point in cohorts.at(threshold, name).items():
        rows, curve = groups[key], cohorts[key].curve(name)
        weights = np.ones(len(rows)) if weight is None else rows[weight]
        area = roc_auc_score(rows.label, rows[name], sample_weight=weights)
        assert curve.auc == pytest.approx(area, abs=curve.auc_error + 1e-12)
        flagged, ill = rows[name] >= point.threshold, rows.label == 1
        cells = flagged & ill, flagged & ~ill, ~flagged & ill, ~flagged & ~ill
        expected = [weights[cell].sum() for cell in cells]
        assert [point.tp, point.fp, point.fn, point.tn] == pytest.approx(expected)


TOWNS = """Leeds York Bath Derby Dover Exeter Hull Luton Oxford Poole Truro Wigan Bolton Bristol
Cambridge Carlisle Chester Coventry Durham Ipswich Lancaster Leicester Lincoln Liverpool Norwich
Plymouth Preston Reading Salford Sheffield Southampton Stockport Sunderland Swindon Taunton Walsall
Warwick Watford Wolverhampton Worcester""".split()  # noqa: SIM905
HOSPITALS = [f"University Hospitals of {town} NHS Foundation Trust" for town in TOWNS]
