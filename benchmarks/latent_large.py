"""Exact MCMC with default settings on 500 nodes and 10 waves."""

from pathlib import Path

import pandas as pd

from benchmarks.latent_speed import compile_kernels
from benchmarks.measure import in_subprocess
from dynnet.data.snapshots import Snapshots
from dynnet.latent.estimator import LatentSpaceVAR
from dynnet.latent.simulation import simulate_panel


def _summary(panel: Snapshots, length: int) -> pd.DataFrame:
    return LatentSpaceVAR(draws=length, warmup=length).fit(panel).summary()


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    """Return the time, memory and convergence of one large fit."""
    panel, _ = simulate_panel(*((15, 3) if quick else (500, 10)), rng=7)
    length = 300 if quick else 1000
    fit = in_subprocess(_summary, panel, length, warm_up=compile_kernels)
    row = {
        "nodes": panel.n_nodes,
        "waves": panel.n_waves,
        "seconds": fit.seconds,
        "cpu_seconds": fit.cpu_seconds,
        "peak_mb": fit.peak_mb,
        "largest_r_hat": fit.result["r_hat"].max(),
        "smallest_ess": fit.result["ess_bulk"].min(),
        "target": "300 s, 2,000 MB, R-hat 1.01",
    }
    return {"latent_large": pd.DataFrame([row])}
