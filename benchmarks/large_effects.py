"""The default fit of a large log that keeps effects, on the wall clock.

The logs are simulated, with ten communities and 200 events a node in a hundred days.
They have repeats, replies, bursts, habit, uneven activity and a daily rhythm, and their
traffic doubles over the window, so the fit takes every one of its steps. Each fit runs
once, on two threads, in a process of its own, which loads the arrays.
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import dynnet as dn
from benchmarks.measure import in_subprocess
from dynnet.hawkes import Cycle, HawkesParameters
from dynnet.hawkes.model.terms import Burst, Constant, Habit, Popular, Term

HOURS, EVENTS_A_NODE = 2400.0, 200


def lively_log(n_events: int) -> tuple[Any, Any, Any]:
    """Return the sources, the targets and the hours of about so many events."""
    rng, size = np.random.default_rng(0), n_events // EVENTS_A_NODE
    labels = np.arange(size) % 10
    liking = np.where(labels[:, None] == np.arange(10), 6.0, 1.0)
    sending, receiving = rng.gamma(2, size=(2, size, 1)) * liking
    rate, ones = n_events / HOURS, np.ones((10, 10, 1))
    effects = (
        Term(Constant(), Popular(), 0.15 * rate),
        Term(Constant(), Habit("sent", 0.0, 2.0), 0.35 * rate),
        Term(Burst("sent", 6.0), Habit("partners", 0.0), 0.15),
    )
    kernels = 0.15 * ones, 0.2 * ones, 2 * ones
    truth = HawkesParameters(
        labels, sending, receiving, *kernels, directed=True, effects=effects
    )
    events = dn.hawkes.simulate(truth, HOURS, rng)
    grown = HOURS * np.log2(1 + events.time / HOURS)
    day = np.where(abs(np.arange(24) - 13) < 7, 1.0, 0.15)
    return events.source, events.target, Cycle(24.0, day / day.mean()).inverse(grown)


def fit_arrays(source: Any, target: Any, hours: Any) -> dict[str, Any]:
    events = dn.Events(source, target, hours, directed=True, time_unit="1h")
    del source, target, hours
    model = dn.CommunityHawkes(n_jobs=2).fit(events)
    found = {"nodes": events.n_nodes, "events": len(events), "K": model.n_communities_}
    shares = model.effects_["share"].to_dict()
    return found | {"daily rhythm": model.pace_ is not None} | shares


def fit_file(path: Path) -> dict[str, Any]:
    with np.load(path) as arrays:
        return fit_arrays(arrays["arr_0"], arrays["arr_1"], arrays["arr_2"])


def warm_up() -> None:
    fit_arrays(*lively_log(20_000))


def at_scale(n_events: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "events.npz")
        np.savez(path, *lively_log(n_events))
        usage = in_subprocess(fit_file, path, warm_up=warm_up)
    cost = {"seconds": usage.seconds, "CPU seconds": usage.cpu_seconds}
    return usage.result | cost | {"peak MB": usage.peak_mb, "added MB": usage.added_mb}


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    size = 400_000 if quick else 20_000_000
    tenth, full = at_scale(size // 10), at_scale(size)
    name = f"Default fit with effects, {full['nodes']:,} nodes"
    growth = full["seconds"] / tenth["seconds"]
    found = [
        (f"{name}: seconds", full["seconds"], 60),
        (f"{name}: peak MB", full["peak MB"], 5000),
        (f"{name}: time against a tenth of the size", growth, 15),
    ]
    targets = pd.DataFrame(found, columns=["measure", "value", "goal"])
    return {
        "large_effects": pd.DataFrame([tenth, full]),
        "large_effects_targets": targets.assign(sense="at most"),
    }
