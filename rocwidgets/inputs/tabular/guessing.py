"""The former name of `names.is_label_name`, until the file reader has moved."""

from typing import Any

from rocwidgets.inputs.tabular.names import LABEL


def called_like(role: str, columns: Any) -> Any:
    """Return the columns that are called like the label."""
    return LABEL.among(columns)
