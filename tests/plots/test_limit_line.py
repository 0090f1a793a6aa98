"""A rule's limit is drawn where the limited measure equals it."""

import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.plots.views import VIEWS
from tests.plots.measuring import key_of, stray
from tests.studies import study

PRIOR = 0.2
# The rule and its limit, the words in the key, and the FPRs and TPRs of the line's two ends.
LINES = [
    ("max_fpr", 0.1, "FPR ≤ 10%", ([0.1, 0.1], [0, 1])),
    ("min_specificity", 0.8, "specificity ≥ 80%", ([0.2, 0.2], [0, 1])),
    ("min_tpr", 0.7, "TPR ≥ 70%", ([0, 1], [0.7, 0.7])),
    ("min_precision", 0.5, "PPV ≥ 50%", ([0, 0.25], [0, 1])),
    ("max_flagged", 0.3, "flagged ≤ 30%", ([0.375, 0.125], [0, 1])),
    # A count ignores the prior: 30 of the 72 negatives, or 30 of the 48 positives.
    ("max_flagged", 30, "30 rows flagged", ([30 / 72, 0], [0, 30 / 48])),
]


@pytest.mark.parametrize("view", ["roc", "det", "pr"])
@pytest.mark.parametrize(("rule", "limit", "words", "ends"), LINES)
def test_the_line_is_that_of_the_limit(view, rule, limit, words, ends):
    plot = VIEWS[view](rw.Analysis(study(), rule=rule, limit=limit, prior=PRIOR))
    assert stray(plot, view, "limit", [ends], PRIOR) < 1.5
    assert f"limit: {words}" in key_of(plot)


def test_it_stays_through_a_drag_and_goes_with_the_rule():
    analysis = rw.Analysis(study(), rule="max_fpr", threshold=0.3)
    assert np.allclose(VIEWS["roc"](analysis).layers["limit"].x, 0.05)
    analysis.rule = "cost"
    assert "limit" not in VIEWS["roc"](analysis).layers
