"""Optional libraries, imported on first use."""

from importlib import import_module
from types import ModuleType

EXTRA_OF = {
    "sklearn": "sklearn",
    "joblib": "sklearn",
    "polars": "files",
    "fastexcel": "files",
    "pyreadstat": "files",
    "matplotlib": "plot",
}


def require(module: str) -> ModuleType:
    """Import `module`, or say which extra installs it."""
    library = module.partition(".")[0]
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        missing_library = (error.name or "").partition(".")[0]
        if library not in EXTRA_OF or missing_library != library:
            raise
        raise ModuleNotFoundError(
            f"This needs {library}, which is not installed. "
            f'In your clone of rocwidgets, run: pip install ".[{EXTRA_OF[library]}]"',
            name=library,
        ) from error
