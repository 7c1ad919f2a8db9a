"""The community model against the Hawkes packages on PyPI, side by side.

Each peer gets one stream with as many events as our network, which is setting I with
1,200 nodes and T = 1000. A time is the fastest of five, on the wall clock, once
compiled. Our fit starts from arrays in time order and finds the communities too. The
log-likelihood is timed on events that have been grouped by pair before, as in a fit or
in repeated scoring, and also on new events. The large networks have ten communities and
200 events a node. Their time is the fastest of three fits, each in a process of its
own, which loads the arrays.
"""

import tempfile
from collections.abc import Callable
from dataclasses import replace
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


def fit_arrays(arrays: Any, size: int, n_jobs: int = -1) -> Any:
    events = dn.Events(*arrays, start=0, end=DURATION)
    return dn.CommunityHawkes(size, n_timescales=1, n_jobs=n_jobs).fit(events)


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


def warm_up() -> None:
    fit_arrays(
        in_time_order(dn.hawkes.simulate(dn.hawkes.paper_setting(), DURATION)), 3
    )


def fit_file(path: Path, size: int, n_jobs: int) -> Any:
    with np.load(path) as arrays:
        return fit_arrays(list(arrays.values()), size, n_jobs).labels_.to_numpy()


def at_scale(truth: Any, n_jobs: int) -> dict[str, Any]:
    events = dn.hawkes.simulate(truth, DURATION)
    row = {"nodes": truth.n_nodes, "K": truth.n_communities, "events": len(events)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "events.npz")
        np.savez(path, *in_time_order(events))
        job = fit_file, path, truth.n_communities, n_jobs
        runs = [in_subprocess(*job, warm_up=warm_up) for _ in range(3)]
    usage = min(runs, key=lambda run: run.seconds)
    row |= {"threads": n_jobs, "seconds": usage.seconds, "peak MB": usage.peak_mb}
    ari = adjusted_rand_score(truth.labels, usage.result)
    return row | {"added MB": usage.added_mb, "ARI": ari}


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    paper, large = (300, 10_000) if quick else (1200, 100_000)
    peers = against_peers(paper)
    rows = [at_scale(dn.hawkes.paper_setting("I", paper), 2)]
    rows += [at_scale(sparse_setting(large // part), 2) for part in (10, 3, 1)]
    rows += [at_scale(sparse_setting(large), 1)]
    (own, tenth, _, full, serial), cost = (
        rows,
        peers.set_index(["work", "package"]).iloc[:, 0],
    )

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
    ]
    return {
        "hawkes_speed_peers": peers,
        "hawkes_speed_scaling": pd.DataFrame(rows),
        "hawkes_speed_targets": pd.DataFrame(
            targets, columns=["measure", "value", "goal", "sense"]
        ),
    }
