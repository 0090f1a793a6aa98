"""The layouts in which known tools save their predictions, by their exact column names.

Orange marks the roles in the header of its files, which `files/orange.py` reads.
"""

from collections.abc import Collection, Hashable, Mapping
from typing import NamedTuple


class KnownTool(NamedTuple):
    """A tool, the columns that give it away, and the column of each role."""

    name: str
    signature: set[str]
    roles: Mapping[str, str | tuple[str, ...]] = {}
    # For a score that is the probability of the predicted class: the column of that class.
    predicted: Mapping[str, str] = {}
    # Other tables have these names too, so the values must also look like a confidence.
    has_common_names: bool = False


KNOWN_TOOLS = (
    KnownTool(
        "PyCaret 3",
        {"prediction_label", "prediction_score"},
        {"scores": ("prediction_score",)},
        {"prediction_score": "prediction_label"},
    ),
    KnownTool(
        "Weka",
        {"inst#", "actual", "predicted", "prediction"},
        {"label": "actual", "scores": ("prediction",)},
        {"prediction": "predicted"},
    ),
    KnownTool("H2O", {"predict", "p0", "p1"}),
    KnownTool("caret", {"pred", "obs", "rowIndex", "Resample"}, {"label": "obs"}),
    KnownTool("tidymodels", {".row", "id", "id2"}, {"fold": ("id", "id2")}),
    KnownTool("tidymodels", {".row", "id"}, {"fold": ("id",)}),
    KnownTool("PyCaret 2", {"Label", "Score"}, {}, {"Score": "Label"}, has_common_names=True),
    KnownTool("", set()),  # Any other table.
)


def known_tool(columns: Collection[Hashable]) -> KnownTool:
    """Return the first tool whose signature is among `columns`."""
    return next(tool for tool in KNOWN_TOOLS if tool.signature.issubset(columns))
