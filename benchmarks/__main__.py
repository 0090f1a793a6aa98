"""Run the timing benchmarks: all of them, or those that are named."""

import sys
from importlib import import_module

NAMES = ("curves", "features", "explorer", "paint", "files", "intervals", "lazy")

# Some benchmarks read arguments of their own.
chosen, sys.argv[1:] = sys.argv[1:] or NAMES, []
for name in chosen:
    print(f"\n## {name}", flush=True)
    import_module(f"benchmarks.{name}").main()
