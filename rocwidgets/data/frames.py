"""Read `Results` out of a data frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import narwhals as nw

if TYPE_CHECKING:
    from rocwidgets.data.results import Results


def from_frame(
    cls: type[Results], frame: Any, *, label: str, scores: Sequence[str], **options: Any
) -> Results:
    """Take the labels and one classifier for each of `scores` from the columns of `frame`."""
    table = nw.from_native(frame, eager_only=True)
    columns = {name: table[name].to_native() for name in scores}
    return cls(table[label].to_native(), columns, **options)
