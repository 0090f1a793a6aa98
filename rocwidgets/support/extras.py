"""Optional libraries, imported on first use."""

from importlib import import_module
from typing import Any

EXTRA_OF = {
    "sklearn": "sklearn",
    "joblib": "sklearn",
    "polars": "files",
    "fastexcel": "files",
    "pyreadstat": "files",
    "matplotlib": "plot",
}


def require(module: str) -> Any:
    """Import `module`, or say which extra installs it."""
    library = module.partition(".")[0]
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if library not in EXTRA_OF or (error.name or "").partition(".")[0] != library:
            raise
        raise ModuleNotFoundError(
            f"This needs {library}, which is not installed. "
            f'In your clone of rocwidgets, run: pip install ".[{EXTRA_OF[library]}]"',
            name=library,
        ) from error
