"""Run the timing benchmarks: all of them, or those that are named."""

import subprocess
import sys

NAMES = (
    "curves",
    "features",
    "rules",
    "gains",
    "classes",
    "class_gestures",
    "follow_up",
    "cohorts",
    "explorer",
    "cases",
    "paint",
    "files",
    "intervals",
    "lazy",
    "report",
)

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    # A process each, so that none inherits another's peak of memory.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
