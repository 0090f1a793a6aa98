"""The errors and warnings for doubtful input, and the limits on its size."""

import sys
import warnings
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

from rocwidgets.core.curves.curve import UndefinedCurve as UndefinedCurve

MAX_CLASSES = 2_000
MAX_CLASSIFIERS = 200
# Each horizon has a weight for every row.
MAX_HORIZONS = 100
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


class Remedy(NamedTuple):
    """An argument that would settle a `Question`.

    Attributes
    ----------
    argument : str
        The name of the keyword argument, such as ``"pos_label"``.
    purpose : str
        What passing it does, such as ``"to leave those rows out"``.
    value : str, default "..."
        The value to pass, as Python code. Three dots stand for what only you know.

    Examples
    --------
    >>> try:
    ...     rw.Results([0, 1, 1], [0.2, None, 0.9])
    ... except rw.Question as question:
    ...     remedy = question.remedies[0]
    >>> remedy.argument, remedy.value
    ('dropna', 'True')
    """

    argument: str
    purpose: str
    value: str = "..."


class Question(ValueError):
    """The error for data that can be read in more than one way, or in none.

    It is raised where a guess could change the numbers. Its message says what is unclear, and
    which arguments would settle it. The attributes hold those parts, for a program to act on.

    Attributes
    ----------
    cause : str
        What is unclear, without the advice.
    remedies : tuple of Remedy
        The arguments that would settle it. It is empty if the data itself must change.
    column : hashable or None
        The column in question, if it is one column of a table.
    values : tuple
        The values in question, such as the labels to choose from. It may be empty.

    Examples
    --------
    >>> try:
    ...     rw.Results(["ill", "well", "well"], [0.9, 0.2, 0.4])
    ... except rw.Question as error:
    ...     question = error
    >>> question.cause
    "Which class do the scores point to? The labels are 'ill', 'well'."
    >>> question.remedies[0].argument, question.values
    ('pos_label', ('ill', 'well'))
    """

    def __init__(
        self,
        cause: str,
        *remedies: Remedy,
        column: Hashable = None,
        values: Iterable[Hashable] = (),
    ) -> None:
        super().__init__(cause, *remedies)
        self.cause = cause
        self.remedies = remedies
        self.column = column
        self.values = tuple(values)

    def __str__(self) -> str:
        if not self.remedies:
            return self.cause
        options = [f"{remedy.argument}={remedy.value} {remedy.purpose}" for remedy in self.remedies]
        return f"{self.cause} Pass {', or '.join(options)}."


def warn(message: str) -> None:
    """Issue a `DataWarning` that points at the first line outside this package."""
    package = str(Path(__file__).parents[1])
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame = frame.f_back
        level += 1
    warnings.warn(message, DataWarning, stacklevel=level)
