import numpy as np
import pytest

import rocwidgets as rw
from rocwidgets.results import only_cohorts
from tests.inputs.lazy.engines import ROWS, lazy, scored


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_no_threshold_of_the_kept_cohorts_is_the_score_of_another_cohorts_row(direction):
    table = scored(site=np.array(["north", "south", "west"])[np.arange(ROWS) % 3])
    if direction == "lower":
        table["svm"] = -table["svm"]
    cohorts = rw.Cohorts.from_frame(
        lazy(table), by="site", label="label", scores="svm", direction=direction
    )
    rest = only_cohorts(cohorts, ["north", "south"], "of withheld cohorts")
    kept = table[table["site"] != "west"]

    for site, rows in kept.groupby("site"):
        curve = rest[site].curve()
        thresholds = curve.thresholds[np.isfinite(curve.thresholds)]
        assert len(thresholds) < len(rows)  # So bins do hold several rows.
        assert np.isin(thresholds, kept["svm"]).all()
        for threshold in thresholds[::50]:
            point = curve.at(threshold)
            flagged = point.predict(rows["svm"])
            positive = rows["label"] == 1
            assert (point.tp, point.fp) == (flagged[positive].sum(), flagged[~positive].sum())
