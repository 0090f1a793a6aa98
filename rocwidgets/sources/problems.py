"""What is said about input that is refused or doubtful, and the limits on its size."""

import sys
import warnings
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

from rocwidgets.core.curves.curve import UndefinedCurve as UndefinedCurve

MAX_CLASSES = 2_000
MAX_CLASSIFIERS = 200
# Up to this many folds can be averaged. More open merged, if they look like leave-one-out.
MAX_FOLDS = 1_000
MAX_LEAVE_ONE_OUT = 100_000
# An upload has to fit, with its curves, in the 1 GB of a small hosted notebook.
MAX_UPLOAD_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 100_000_000
MAX_UPLOAD_CELLS = 5_000_000


class DataWarning(UserWarning):
    """The input can be evaluated, but the result may not mean what it seems to.

    >>> import warnings
    >>> with warnings.catch_warnings(action="ignore", category=rw.DataWarning):
    ...     results = rw.Results([0, 1, 1], [0, 1, 0])
    """


class Cure(NamedTuple):
    """An `argument` that settles a `Question`, its `purpose` in neutral words, and its `value`."""

    argument: str
    purpose: str
    value: str = "..."


class Question(ValueError):
    """The data has more than one reading, or none. A screen can put its controls for the `cures`.

    The `cause` names no argument. `column` and `values` are those in question.

    >>> print(Question("Which is the target?", Cure("pos_label", "to name it")))
    Which is the target? Pass pos_label=... to name it.
    """

    def __init__(
        self, cause: str, *cures: Cure, column: Hashable = None, values: Iterable[Hashable] = ()
    ) -> None:
        super().__init__(cause, *cures)
        self.cause, self.cures, self.column, self.values = cause, cures, column, tuple(values)

    def __str__(self) -> str:
        ways = ", or ".join(f"{cure.argument}={cure.value} {cure.purpose}" for cure in self.cures)
        return self.cause + (f" Pass {ways}." if ways else "")


def warn(message: str) -> None:
    """Issue a `DataWarning` that points at the caller's own line."""
    package, frame, level = str(Path(__file__).parents[1]), sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)
