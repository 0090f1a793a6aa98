"""The gains table as a frame, for results and for cohorts."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING

from rocwidgets.core.curves.gains import check_bins, gains_columns
from rocwidgets.core.curves.point import Costs
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.rate_rows import follow_up_caveats
from rocwidgets.inference.profits import scale_note
from rocwidgets.support.extras import require

if TYPE_CHECKING:
    import pandas as pd


def gains_frame(cases: Mapping[Hashable, Case], bins: int, prior: float | None) -> pd.DataFrame:
    """Return each cohort's own bins, one cohort after another. The one cohort None has no name."""
    bins = check_bins(bins)
    prior = Costs(prior=prior).prior  # This checks it.
    pandas = require("pandas")
    frames = []
    for cohort, case in cases.items():
        curve = case.curve
        frame: pd.DataFrame = pandas.DataFrame(gains_columns(curve, bins, prior))
        if grades := curve.origin.grades:
            frame.insert(2, "threshold_grade", [grades[int(rank)] for rank in frame["threshold"]])
        if prior is not None:
            frame["prior"] = prior
        if caveats := list(filter(None, [*follow_up_caveats(case), scale_note(case)])):
            frame["notes"] = " ".join(caveats)
        if cohort is None:
            return frame
        frame.insert(0, "cohort", pandas.Series([cohort] * len(frame)))
        frames.append(frame)
    return pandas.concat([frame for frame in frames if len(frame)], ignore_index=True)
