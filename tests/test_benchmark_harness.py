"""The benchmark command records what was measured, and measures the right thing."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.__main__ import record
from benchmarks.measure import in_subprocess


def test_tables_keep_their_labels_and_name_their_machine(tmp_path):
    plain = pd.DataFrame({"size": [1, 2, 3], "error": [0.5, 0.25, 0.125]})
    tables = {"filtered": plain[1:], "indexed": plain.set_index("size")}
    record("study", "A method.", tables, 1.0, tmp_path)
    assert pd.read_csv(tmp_path / "indexed.csv").equals(plain)
    assert list(pd.read_csv(tmp_path / "filtered.csv")) == ["size", "error"]
    run = json.loads((tmp_path / "study.json").read_text())
    assert run["tables"] == ["filtered", "indexed"]
    assert run["versions"]["numpy"] == np.__version__


def fill(megabytes):
    return int(np.ones(megabytes * 2**20, np.uint8).sum())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_peak_memory_is_the_childs_own():
    fill(600)
    usage = in_subprocess(fill, 200)
    assert usage.result == 200 * 2**20
    assert 190 < usage.added_mb < 230
    assert usage.peak_mb < 600


def test_unknown_benchmark_is_refused():
    command = [sys.executable, "-m", "benchmarks", "nonesuch"]
    root = Path(__file__).parents[1]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode == 2
    assert "no benchmark nonesuch" in done.stderr
