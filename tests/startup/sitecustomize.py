"""Make Python start and end sooner in each worker, kernel, server and script of the tests.

Python imports this file as it starts, because conftest.py puts its folder on PYTHONPATH.
"""

import atexit
import gc
import sys

# By default, a third of the time of an import goes into searching new modules for garbage.
gc.set_threshold(100_000)
# The last search, at exit, would free only what the operating system frees anyway.
atexit.register(gc.freeze)

# If it can, jsonschema imports this parser of international addresses, which takes a second.
# Jupyter works without it, and None makes the import fail.
sys.modules["rfc3987_syntax"] = None
