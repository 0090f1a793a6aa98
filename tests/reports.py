"""Read a report back, as a browser without scripts would."""

import json
from html.parser import HTMLParser

import numpy as np
import pandas as pd
from scipy.special import expit

import rocwidgets as rw
from rocwidgets.export.report import make_report


class Page(HTMLParser):
    """`words` is all that can be read, `tables` their cells, and `texts` the slider's data."""

    def __init__(self, source):
        super().__init__()
        self.source = source
        self.words = ""
        self.tables = []
        self.tags = []
        self.texts = {}
        self._in_table = False
        self.feed(source)
        self.words = " ".join(self.words.split())
        self.tables = [[[c.strip() for c in row] for row in table] for table in self.tables]

    @classmethod
    def of(cls, analysis, **options):
        return cls(make_report(analysis, **options).content.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "table":
            self.tables.append([])
            self._in_table = True
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")

    def handle_endtag(self, tag):
        self._in_table &= tag != "table"

    def handle_data(self, data):
        tag, attributes = self.tags[-1] if self.tags else ("", {})
        if attributes.get("id") == "texts" and data.strip():
            self.texts = json.loads(data)
        elif tag not in ("script", "style"):
            self.words += data
        if self._in_table and self.tables[-1] and self.tables[-1][-1]:
            self.tables[-1][-1][-1] += data

    @property
    def home(self):
        return int(next(attributes["value"] for tag, attributes in self.tags if tag == "input"))


def two_equal_models():
    rng = np.random.default_rng(3)
    labels = np.arange(200) % 2
    return rw.Results(labels, {name: rng.normal(size=200) + labels for name in "ab"})


# What an export must say of `visits`, and what it must not.
COUNTED = ("Read 150 rows", "visits.csv", "30 rows", "120 cases", "60 clusters", "'ward'")
PRIVATE = ("Oncology", "Smith trial")


def visits(folder):
    """Return the test rows of a file in a private folder, with two visits for each patient."""
    labels = np.arange(150) // 2 % 2
    frame = pd.DataFrame(
        {
            "outcome": labels,
            "risk": expit(np.random.default_rng(0).normal(size=150) + labels),
            "patient": np.arange(150) // 2,
            "split": ["train"] * 30 + ["test"] * 120,
            "ward": ["Oncology", "Surgery", "Surgery"] * 50,
        }
    )
    file = folder / "Smith trial" / "visits.csv"
    file.parent.mkdir()
    frame.to_csv(file, index=False)
    roles = {"label": "outcome", "scores": "risk", "clusters": "patient"}
    return rw.read(file, **roles, where={"split": "test"})


def counted(threshold, positive, scores, weights=1, lower=False):
    """TP, FN, FP and TN by brute force, at a threshold as the report writes it."""
    if threshold.startswith("flag"):
        flagged = np.full(len(scores), threshold == "flag everything")
    else:
        flagged = scores <= float(threshold) if lower else scores >= float(threshold)
    cells = positive & flagged, positive & ~flagged, ~positive & flagged, ~positive & ~flagged
    return [float(np.sum(cell * weights)) for cell in cells]
