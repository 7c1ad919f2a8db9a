"""The approximate fit of the latent model: its cost, and its forecasts against MCMC.

The timed panels follow the draft's model, with ten waves, intercept 1 and transition
0.8, and with positions spread so that the mean degree is 20. Each gets the default fit,
choice of terms included, in a process of its own and after a warm-up that compiles. We
call the cost linear if a tie costs at most a quarter more when there are four times as
many.

For accuracy, both methods fit the draft's model and forecast a held-out last wave. The
nodes move slowly, so that there is something to forecast, and the exact fit has two
chains of 300 draws. The approximate one samples about a tenth of the non-ties, or
fewer.

Two panels of 20,000 nodes do not follow the model. In one, classmates in classes of 20
tie with chance 0.15. In the other, the five nearest nodes on each side of a ring tie
with chance 0.5. Four waves get the default fit, and the likeliest pairs are set against
a fifth.
"""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

import dynnet as dn
from benchmarks.measure import in_subprocess
from benchmarks.panels import targets_table
from dynnet.latent.approximate.fit import fit_approximate
from dynnet.latent.model.terms import SWITCHES, Terms


def sparse_panel(n_nodes: int, n_waves: int, pull: float = 0.8) -> dn.Snapshots:
    """Simulate a panel with a mean degree of 20."""
    # Quantiles of the distance between two standard normal points in the plane.
    apart = np.sqrt(-4 * np.log(np.linspace(0, 1, 200_001)[1:]))
    spread = brentq(lambda s: expit(1 - s * apart).mean() * n_nodes - 20, 0, 1e3)
    variance = spread**2 * (1 - pull**2)
    return dn.latent.simulate_panel(n_nodes, n_waves, 1.0, pull, variance, rng=0)[0]


def compile_kernels() -> None:
    fit_approximate(sparse_panel(200, 2), Terms(transitivity=True), iterations=20)


def fit(panel: dn.Snapshots) -> dict[str, float]:
    model = dn.LatentSpaceVAR(method="approximate").fit(panel)
    return {
        "intercept (truth 1)": model.draws_.intercept.mean(),
        "terms added": len(model.terms_),
    }


def scaling(sizes: list[int]) -> pd.DataFrame:
    rows = {}
    for n_nodes in sizes:
        panel = sparse_panel(n_nodes, 10)
        run = in_subprocess(fit, panel, warm_up=compile_kernels)
        rows[n_nodes] = {
            "ties": len(panel.ties),
            "CPU seconds": run.cpu_seconds,
            "CPU microseconds per tie": 1e6 * run.cpu_seconds / len(panel.ties),
            "peak MB": run.peak_mb,
            **run.result,
        }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("nodes")


def accuracy(sizes: list[int]) -> pd.DataFrame:
    """Score both methods' forecasts of a last wave, and of its likeliest pairs."""
    settings: dict[str, Any] = dict.fromkeys(SWITCHES, False)
    settings |= {"draws": 300, "warmup": 300, "chains": 2}
    rows = []
    for n_nodes, method in product(sizes, ["mcmc", "approximate"]):
        panel, upper = sparse_panel(n_nodes, 4, 0.97), np.triu_indices(n_nodes, 1)
        model = dn.LatentSpaceVAR(method=method, **settings).fit(panel.select(slice(3)))
        chance, tied = model.forecast().to_numpy()[0][upper], panel.lookup(3, *upper)
        top = np.argsort(-chance)[: 2 * n_nodes]
        scores = roc_auc_score(tied, chance), log_loss(tied, chance)
        rows.append((n_nodes, method, *scores, chance[top].mean(), tied[top].mean()))
    columns = ["AUC", "log loss", "top pairs' forecast", "their held-out rate"]
    return pd.DataFrame(rows, columns=["nodes", "method", *columns])


def top_pairs(n_nodes: int) -> pd.DataFrame:
    """Set the mean forecast of the likeliest pairs against their held-out rate."""
    rng, nodes, rows = np.random.default_rng(0), np.arange(n_nodes), []
    classmates = np.array(np.triu_indices(20, 1))[:, None] + nodes[::20, None]
    neighbours = [nodes.repeat(5), (nodes[:, None] + np.arange(1, 6)).ravel() % n_nodes]
    shapes = {"classes": (classmates.reshape(2, -1), 0.15), "ring": (neighbours, 0.5)}
    for name, (ends, chance) in shapes.items():
        pairs = np.sort(rng.permutation(n_nodes)[np.transpose(ends)])
        wave, tied = np.nonzero(rng.random((5, len(pairs))) < chance)
        ties = np.column_stack([wave, pairs[tied]])
        panel = dn.Snapshots.from_codes(ties, nodes=nodes, times=range(5))
        model = dn.LatentSpaceVAR(method="approximate").fit(panel.select(slice(4)))
        listed = model.forecast(top=5 * n_nodes)
        for top in n_nodes // 10, n_nodes, 5 * n_nodes:
            source, target = listed[["source", "target"]].to_numpy()[:top].T
            rate = panel.lookup(4, source, target).mean()
            can_tie = np.isin(source * n_nodes + target, pairs @ [n_nodes, 1]).mean()
            rows.append((name, top, listed["probability"][:top].mean(), rate, can_tie))
    columns = ["panel", "pairs", "forecast", "held-out rate", "share that can tie"]
    return pd.DataFrame(rows, columns=columns)


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    cost = scaling([500] if quick else [2500, 10_000])
    largest, per_tie = cost.iloc[-1], cost["CPU microseconds per tie"]
    size = f"Approximate fit of {cost.index[-1]:,} nodes and 10 waves"
    scores = accuracy([50] if quick else [300, 600])
    tops = top_pairs(400 if quick else 20_000)
    errors = (tops["forecast"] / tops["held-out rate"] - 1).abs()
    limits = [
        (f"{size}, CPU seconds", largest["CPU seconds"], 240),
        (f"{size}, peak MB", largest["peak MB"], 4000),
        (
            "Approximate fit, cost per tie: largest over smallest panel",
            per_tie.iloc[-1] / per_tie.iloc[0],
            1.25,
        ),
        (
            "Approximate against MCMC, largest AUC gap on simulated panels",
            scores.groupby("nodes")["AUC"].agg(np.ptp).max(),
            0.01,
        ),
    ]
    limits += [
        (f"Large panels: relative error of the top {top:,} pairs", error, 0.2)
        for top, error in errors.groupby(tops["pairs"]).max().items()
    ]
    return {
        "approximate_top_pairs": tops,
        "approximate_scaling": cost,
        "approximate_accuracy": scores,
        "approximate_targets": targets_table([(*row, "at most") for row in limits]),
    }
