"""The line that says what was counted."""

from contextlib import closing
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import rocwidgets as rw
from tests.studies import MARKUP, study, three_classes
from tests.widgets.screen import words


def folded_and_unfolded(explorer):
    headline, rest = explorer.parts["description"].readout.value.split("</summary>")
    return words(headline), words(rest)


@pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")
@pytest.mark.parametrize("split", [{}, {"by": "site"}])
def test_one_line_unfolds_to_the_description_and_the_notes(split):
    frame = pd.DataFrame({"truth": [0, 1] * 20, "risk": np.arange(40.0), MARKUP: "x"})
    frame["site"] = np.repeat(["north", "south"], 20)
    frame.loc[0, "risk"] = np.nan
    kind = rw.Cohorts if split else rw.Results
    results = kind.from_frame(frame, label="truth", dropna=True, **split)
    with closing(rw.explore(results)) as explorer:
        line, unfolded = folded_and_unfolded(explorer)
        assert "<b>" not in explorer.parts["description"].readout.value
    assert line == "39 cases, 20 positive (1); 1 row left out"
    assert unfolded == " ".join(results.description.paragraphs)
    assert results.notes
    assert all(note in unfolded for note in results.notes)
    assert ("north (19)" in unfolded) == bool(split)


def test_it_follows_the_target_and_new_results():
    results = three_classes()
    with closing(rw.explore(study())) as explorer:
        explorer.results = results
        for target, cases in results.description.classes.items():
            explorer.target = target
            line, unfolded = folded_and_unfolded(explorer)
            assert line.endswith(f"{cases} positive ({target})")
            assert f"{cases} positive (label {target!r})" in unfolded


def test_a_gesture_does_not_describe_the_rows_again():
    with closing(rw.explore(study())) as explorer, patch.object(rw.Results, "description", None):
        explorer.update(fn_cost=3, threshold=0.2)
        assert explorer.parts["description"].error is None
