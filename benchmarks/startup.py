"""How long the import, the help and the demonstration take in a new process.

The first run of the demonstration starts from an empty numba cache.
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.measure import timed_command

COMMAND = Path(sys.executable).with_name("dynnet")


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    """Measure start-up."""
    with tempfile.TemporaryDirectory() as folder:
        cache = {} if quick else {"NUMBA_CACHE_DIR": folder}
        demo = partial(timed_command, [COMMAND, "demo"], env=os.environ | cache)
        first, later = demo(), demo()
    importing = timed_command([sys.executable, "-c", "import dynnet"], 5)
    targets = [
        ("import dynnet, seconds", importing, 0.5),
        ("dynnet --help, seconds", timed_command([COMMAND, "--help"], 5), 0.5),
        ("dynnet demo, first run, seconds", first, 30),
        ("dynnet demo, later runs, seconds", later, 10),
    ]
    table = pd.DataFrame(targets, columns=["measure", "value", "goal"])
    return {"startup_targets": table.assign(sense="at most")}
