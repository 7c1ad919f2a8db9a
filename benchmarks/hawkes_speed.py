"""The community model against the Hawkes packages on PyPI, side by side.

Each peer gets one stream with as many events as our network, which is setting I with
1,200 nodes and T = 1000. A time is the fastest of five, on the wall clock, once
compiled. Our fit starts from arrays in time order and finds the communities too. The
log-likelihood is timed on events that have been grouped by pair before, as in a fit or
in repeated scoring, and also on new events. The large networks have ten communities and
200 events a node. Each of their fits has a process of its own, which loads the arrays.
With K and one timescale given, the time is the faster of two; the default fit, which is
given nothing, runs once.
"""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import dynnet as dn
from benchmarks.measure import in_subprocess, timed
from dynnet.hawkes.model.likelihood import total_baseline

DURATION = 1000.0


def in_time_order(events: dn.Events) -> tuple[Any, Any, Any]:
    order = np.argsort(events.time)
    return events.source[order], events.target[order], events.time[order]


def fit_arrays(arrays: Any, size: int | None, n_jobs: int = -1) -> Any:
    """Fit the paper's model with this K, or with None the default model."""
    options = {"n_communities": size, "n_timescales": 1} if size else {}
    events = dn.Events(*arrays, start=0, end=DURATION)
    return dn.CommunityHawkes(n_jobs=n_jobs, **options).fit(events)


def peer_work(count: int) -> dict[tuple[str, str], Callable[[], object]]:
    import hawkesbook
    import intensify
    from tick.hawkes import HawkesExpKern, SimuHawkesExpKernels

    truth, guess = np.array([1.0, 0.5, 1.0]), np.array([0.5, 0.45, 1.5])
    times = hawkesbook.exp_simulate_by_composition(truth, count)
    end = times[-1]

    def stream() -> Any:
        return intensify.Hawkes(0.5, intensify.ExponentialKernel(alpha=0.3, beta=1.5))

    def tick_simulation() -> None:
        SimuHawkesExpKernels(
            [[0.5]], [[1.0]], [1.0], max_jumps=count, verbose=False
        ).simulate()

    return {
        ("fit", "intensify"): lambda: stream().fit(times, T=end),
        ("fit", "hawkesbook"): lambda: hawkesbook.exp_mle(times, end, guess),
        ("fit", "tick, given the decay"): lambda: HawkesExpKern(1.0).fit([times]),
        ("log-likelihood", "intensify"): lambda: stream().log_likelihood(times, end),
        ("log-likelihood", "hawkesbook"): lambda: hawkesbook.exp_log_likelihood(
            times, end, truth
        ),
        ("simulation", "hawkesbook"): lambda: hawkesbook.exp_simulate_by_composition(
            truth, count
        ),
        ("simulation", "tick"): tick_simulation,
    }


def against_peers(n_nodes: int) -> pd.DataFrame:
    events = dn.hawkes.simulate(dn.hawkes.paper_setting("I", n_nodes), DURATION)
    arrays = in_time_order(events)
    model = fit_arrays(arrays, 3)
    work = peer_work(len(events)) | {
        ("fit", "dynnet"): lambda: fit_arrays(arrays, 3),
        ("log-likelihood", "dynnet"): lambda: model.log_likelihood(events),
        ("log-likelihood", "dynnet, new events"): lambda: model.log_likelihood(
            dn.Events(*arrays)
        ),
        ("simulation", "dynnet"): lambda: model.simulate(DURATION),
    }
    rows = [
        (*key, 1e9 * timed(work[key], 5).seconds / len(events)) for key in sorted(work)
    ]
    return pd.DataFrame(rows, columns=["work", "package", "ns per event"])


def sparse_setting(n_nodes: int) -> Any:
    truth = dn.hawkes.paper_setting("II", n_nodes, 10, rng=1)
    sample = total_baseline(truth) * DURATION * 1.8
    table = truth.sending * np.sqrt(200 * n_nodes / sample)
    return replace(truth, sending=table, receiving=table)


def warm_up(size: int | None) -> None:
    events = dn.hawkes.simulate(dn.hawkes.paper_setting(), DURATION)
    fit_arrays(in_time_order(events), size and 3)


def fit_file(path: Path, size: int | None, n_jobs: int) -> Any:
    with np.load(path) as arrays:
        return fit_arrays(list(arrays.values()), size, n_jobs).labels_.to_numpy()


def at_scale(truth: Any, *fits: tuple[int | None, int]) -> list[dict[str, Any]]:
    """Return a row for each fit, which is named by its given K and its threads."""
    events, rows = dn.hawkes.simulate(truth, DURATION), []
    network = {"nodes": truth.n_nodes, "K": truth.n_communities, "events": len(events)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "events.npz")
        np.savez(path, *in_time_order(events))
        del events
        for size, n_jobs in fits:
            job, prepare = (fit_file, path, size, n_jobs), partial(warm_up, size)
            runs = [in_subprocess(*job, warm_up=prepare) for _ in range(1 + bool(size))]
            usage = min(runs, key=lambda run: run.seconds)
            row = {
                "threads": n_jobs,
                "seconds": usage.seconds,
                "peak MB": usage.peak_mb,
            }
            ari = adjusted_rand_score(truth.labels, usage.result)
            rows.append(network | row | {"added MB": usage.added_mb, "ARI": ari})
    return rows


def default_targets(
    tenth: dict[str, Any], full: dict[str, Any]
) -> list[tuple[str, float, float, str]]:
    name, growth = (
        f"Default fit, {full['nodes']:,} nodes",
        full["seconds"] / tenth["seconds"],
    )
    return [
        (f"{name}: seconds", full["seconds"], 60, "at most"),
        (f"{name}: peak MB", full["peak MB"], 5000, "at most"),
        (f"{name}: time against a tenth of the size", growth, 15, "at most"),
    ]


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    paper, large = (300, 10_000) if quick else (1200, 100_000)
    peers = against_peers(paper)
    cost = peers.set_index(["work", "package"]).iloc[:, 0]
    (own,) = at_scale(dn.hawkes.paper_setting("I", paper), (3, 2))
    tenth, tenth_default = at_scale(sparse_setting(large // 10), (10, 2), (None, 2))
    (third,) = at_scale(sparse_setting(large // 3), (10, 2))
    full, serial, default = at_scale(sparse_setting(large), (10, 2), (10, 1), (None, 2))

    def ratio(work: str, peer: str, ours: str = "dynnet") -> float:
        return float(cost[work, peer] / cost[work, ours])

    targets = [
        ("Fit: times faster than intensify", ratio("fit", "intensify"), 2, "at least"),
        (
            "Log-likelihood: times faster than intensify",
            ratio("log-likelihood", "intensify"),
            3,
            "at least",
        ),
        (
            "Log-likelihood of new events: times faster than intensify",
            ratio("log-likelihood", "intensify", "dynnet, new events"),
            1,
            "at least",
        ),
        (
            "Simulation: times faster than hawkesbook",
            ratio("simulation", "hawkesbook"),
            2,
            "at least",
        ),
        (f"{paper:,} nodes: MB beyond the imports", own["added MB"], 300, "at most"),
        (f"{large:,} nodes: seconds", full["seconds"], 60, "at most"),
        (f"{large:,} nodes: peak MB", full["peak MB"], 4000, "at most"),
        (
            "Time against a tenth of the size",
            full["seconds"] / tenth["seconds"],
            15,
            "at most",
        ),
        (
            "Large fit: two cores against one",
            serial["seconds"] / full["seconds"],
            1.7,
            "at least",
        ),
        *default_targets(tenth_default, default),
    ]
    return {
        "hawkes_speed_peers": peers,
        "hawkes_speed_scaling": pd.DataFrame([own, tenth, third, full, serial]),
        "hawkes_speed_default": pd.DataFrame([tenth_default, default]),
        "hawkes_speed_targets": pd.DataFrame(
            targets, columns=["measure", "value", "goal", "sense"]
        ),
    }
