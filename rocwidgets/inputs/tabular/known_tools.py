"""The layouts in which known tools save their predictions, by their exact column names.

Orange marks the roles in the header of its files, which `files/orange.py` reads.
"""

from collections.abc import Collection, Hashable, Mapping
from typing import NamedTuple


class KnownTool(NamedTuple):
    """A tool, the columns that give it away, and the column of each role."""

    name: str
    signature: set[str]
    roles: Mapping[str, str | tuple[str, ...]]
    # A column of scores that is the probability of the predicted class, and that class's column.
    predicted: Mapping[str, str] = {}
    # Other tables have these names too, so the scores must also never be under one half.
    has_common_names: bool = False


KNOWN_TOOLS = (
    KnownTool(
        "PyCaret 3",
        {"prediction_label", "prediction_score"},
        {"scores": ("prediction_score",)},
        predicted={"prediction_score": "prediction_label"},
    ),
    KnownTool(
        "Weka",
        {"inst#", "actual", "predicted", "prediction"},
        {"label": "actual", "scores": ("prediction",)},
        predicted={"prediction": "predicted"},
    ),
    KnownTool("H2O", {"predict", "p0", "p1"}, {}),
    KnownTool(
        "caret", {"pred", "obs", "rowIndex", "Resample"}, {"label": "obs", "fold": "Resample"}
    ),
    KnownTool("tidymodels", {".row", "id", "id2"}, {"repeat": "id", "fold": "id2"}),
    KnownTool("tidymodels", {".row", "id"}, {"fold": "id"}),
    KnownTool("PyCaret 2", {"Label", "Score"}, {}, {"Score": "Label"}, has_common_names=True),
)


def known_tool(columns: Collection[Hashable]) -> KnownTool | None:
    """Return the first tool whose signature is among `columns`."""
    return next((tool for tool in KNOWN_TOOLS if tool.signature.issubset(columns)), None)
