"""Refuse formats that are not opened, and say how to load them instead."""

import re

from rocwidgets.inputs.files.content import Content

_THEN = "and give the labels and the scores to rw.explore(labels, scores)."
# How a file starts, and what is said of it. An npz is a zip archive whose first part is an array.
_FORMATS = [
    (rb"\x93NUMPY", "is a NumPy array. In Python, run array = np.load({name!r}), " + _THEN),
    (
        rb"PK\x03\x04.{26}[^\x00]*?\.npy",
        "holds NumPy arrays. In Python, run arrays = np.load({name!r}), " + _THEN,
    ),
    (
        rb"MATLAB 7\.3 MAT-file",
        "is a MATLAB 7.3 file. In Python, run arrays = h5py.File({name!r}), " + _THEN,
    ),
    (
        rb"MATLAB \d\.\d MAT-file",
        "is a MATLAB file. In Python, run arrays = scipy.io.loadmat({name!r}, squeeze_me=True), "
        + _THEN,
    ),
    (rb"\xd0\xcf\x11\xe0", "is an old or locked Excel file. Save it as xlsx or CSV."),
]


def refuse_other_formats(content: Content) -> None:
    """Raise a ValueError if the file is in a known format that is not opened."""
    head = content.head(512)
    for start, message in _FORMATS:
        if re.match(start, head, re.DOTALL):
            raise ValueError(f"{content.name} {message.format(name=content.name)}")
