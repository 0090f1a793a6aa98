"""The Python that opens the same results as the uploader's controls."""

import datetime
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rocwidgets.sources.categories import plain


def file_code(name: str, source: bytes | Path, arguments: Mapping[str, Any]) -> str:
    """Return the code that reads a file. An upload is only in memory, which the code says."""
    advice = ""
    if isinstance(source, bytes) and not _is_on_disk(name, source):
        advice = f"# First put {name!r} in the notebook's folder: an upload is not saved there.\n"
    return _code(advice, "read", repr(name), arguments)


def frame_code(expression: str | None, arguments: Mapping[str, Any]) -> str:
    """Return the code that opens the frame that `expression` gives; None if none is known."""
    advice = "" if expression else "# First give your table the name frame.\n"
    kind = "Cohorts" if "by" in arguments else "Results"
    return _code(advice, f"{kind}.from_frame", expression or "frame", arguments)


def notebook_name(value: object) -> str | None:
    """Return the variable that holds `value` in the notebook, or its cell's output, as "_3"."""
    variables = dict(vars(sys.modules["__main__"]))
    # The name "_" soon stands for another output.
    names = [name for name, each in variables.items() if each is value and name.strip("_")]
    return min(names, key=lambda name: name.startswith("_"), default=None)


def _is_on_disk(name: str, content: bytes) -> bool:
    path = Path(name)
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except (OSError, ValueError):
        return False


def _code(advice: str, reader: str, data: str, arguments: Mapping[str, Any]) -> str:
    lines = [data, *(f"{name}={_plain(value)!r}" for name, value in arguments.items())]
    call = "".join(f"    {line},\n" for line in lines)
    imports = "import rocwidgets as rw"
    if _has_dates(arguments):
        imports = f"import datetime\n{imports}"
    return f"{imports}\n\n{advice}results = rw.{reader}(\n{call})"


def _plain(value: Any) -> Any:
    """Return `value` in Python's own types, whose repr is code."""
    if isinstance(value, dict):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return value.to_pydatetime() if hasattr(value, "to_pydatetime") else plain(value)


def _has_dates(value: Any) -> bool:
    if isinstance(value, Mapping):
        return _has_dates(list(value.values()))
    if isinstance(value, list):
        return any(map(_has_dates, value))
    return isinstance(value, datetime.date | datetime.time | datetime.timedelta)
