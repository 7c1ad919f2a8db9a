"""The latent sampler against NumPyro's NUTS, and on two cores against one.

The draft's model is fitted to a simulated panel of 100 nodes and 10 waves. The terms
that the default picks are fitted to s50, a real panel with no missing ties, which NUTS
could not draw. Both samplers get the same kind of start and the same priors, and make
1,000 warm-up iterations and 1,000 draws a chain: four chains for dynnet, one for
NumPyro. The posterior of s50 holds several maps. A lone chain that stays in one of them
counts its draws as effective, while four chains are charged for every map that they
disagree on. So there NumPyro also runs four chains from dispersed starts, as ours do;
the target is against the lone chain.
Warm-up is charged, and compilation and the choice of terms are not.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from benchmarks.latent_numpyro import sample_nuts
from benchmarks.measure import in_subprocess, timed
from benchmarks.panels import read_panel
from dynnet.core.compile import Floats
from dynnet.data.snapshots import Snapshots
from dynnet.latent.estimator import LatentSpaceVAR
from dynnet.latent.mcmc.chains import sample_posterior
from dynnet.latent.mcmc.warmup import start_positions
from dynnet.latent.model.distance import pair_distances
from dynnet.latent.model.simulation import simulate_panel
from dynnet.latent.model.terms import Terms
from dynnet.latent.theory.example import drafted_model

TARGET_COLUMNS = ["measure", "value", "goal", "sense"]


def effective_draws(
    n_chains: int,
    intercept: Floats,
    transition: Floats,
    trace: Floats,
    positions: Floats,
    weights: Floats | None = None,
) -> "pd.Series[float]":
    """Return bulk effective sample sizes; the arrays have one row a draw."""

    def ess(values: Floats) -> Floats:
        series = values.reshape(len(values), -1).T
        return np.asarray(array_stats.ess(series.reshape(len(series), n_chains, -1)))

    nodes = np.arange(positions.shape[2] - 1)
    distances = pair_distances(positions[:, ::3], nodes, nodes + 1)
    sizes = {
        "intercept": ess(intercept)[0],
        "trace of Sigma": ess(trace)[0],
        "singular values (the slower)": ess(np.linalg.svdvals(transition)).min(),
        "distances (median)": np.median(ess(distances)),
    }
    if weights is not None:
        sizes["weights of the past (the slowest)"] = ess(weights).min()
    return pd.Series(sizes)


def compile_kernels() -> None:
    """Load or compile the sampler's kernels."""
    sample_posterior(simulate_panel(6, 2, rng=0)[0], draws=2, warmup=2, chains=1)


def _ours(panel: Snapshots, terms: Terms, length: int) -> tuple[Any, Floats]:
    lengths: dict[str, Any] = {"draws": length, "warmup": length}
    fit = timed(lambda: sample_posterior(panel, terms, n_jobs=1, **lengths))
    draws = fit.result
    trace = np.linalg.trace(draws.innovation_cov)
    weights = np.hstack(list(draws.past.values())) if draws.past else None
    arrays = draws.intercept, draws.transition, trace, draws.positions, weights
    return effective_draws(draws.n_chains, *arrays) / fit.cpu_seconds, trace


def _peer_chain(
    panel: Snapshots, terms: Terms, length: int, seed: int
) -> tuple[list[Any], float]:
    rng = np.random.default_rng(seed)
    start = start_positions(panel, 2, rng if seed else None)
    start = 1.25 * start + rng.normal(0, 0.3, start.shape)
    chain, seconds = sample_nuts(panel, terms, start, length, seed)
    trace = chain["variances"].sum(axis=1)
    arrays = [chain["intercept"], chain["transition"], trace, chain["positions"]]
    if terms.past:
        arrays.append(chain["weights"][:, : sum(terms.past.values())])
    return arrays, seconds


def _peer_rates(runs: list[tuple[list[Any], float]]) -> "pd.Series[float]":
    chains, seconds = zip(*runs, strict=True)
    arrays = map(np.concatenate, zip(*chains, strict=True))
    return effective_draws(len(runs), *arrays) / float(sum(seconds))


def rates(panel: Snapshots, terms: Terms, length: int, peer: bool) -> pd.DataFrame:
    """Return both samplers' effective draws per CPU second, if they agree."""
    ours, trace = _ours(panel, terms, length)
    n_runs = peer * (4 if terms.switched_on else 1)
    runs = [_peer_chain(panel, terms, length, seed) for seed in range(n_runs)]
    if runs and abs(trace.mean() - runs[0][0][2].mean()) > trace.std():
        raise RuntimeError("The two samplers do not draw from the same posterior.")
    theirs = _peer_rates(runs[:1]) if runs else np.nan
    table = pd.DataFrame({"dynnet": ours, "numpyro": theirs, "ratio": ours / theirs})
    if terms.switched_on:
        table["numpyro, four chains"] = pooled = _peer_rates(runs) if runs else np.nan
        table["ratio, four chains"] = ours / pooled
    return table.rename_axis("effective draws per CPU second").reset_index()


def _fit(panel: Snapshots, length: int, n_jobs: int) -> None:
    drafted_model(draws=length, warmup=length, n_jobs=n_jobs).fit(panel)


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    """Return effective draws per CPU second, and the time and memory of a fit."""
    panel, _ = simulate_panel(*((15, 3) if quick else (100, 10)), rng=7)
    length = 300 if quick else 1000
    compile_kernels()
    peer = find_spec("numpyro") is not None and not quick
    tables = {"latent_speed": rates(panel, Terms(), length, peer)}
    one, two = (
        in_subprocess(_fit, panel, length, n_jobs, warm_up=compile_kernels)
        for n_jobs in (1, 2)
    )
    worst = tables["latent_speed"]["ratio"].min()
    rows = [
        ("The draft's model: times NumPyro, worst quantity", worst, 20, "at least"),
        ("Chains on two cores against one", one.seconds / two.seconds, 1.7, "at least"),
        ("Peak memory of a fit of the draft's model, MB", two.peak_mb, 500, "at most"),
    ]
    targets = pd.DataFrame(rows, columns=TARGET_COLUMNS)
    if data is not None:
        real = read_panel(data, "s50")
        chosen = LatentSpaceVAR(draws=length, warmup=length).fit(real).draws_.terms
        tables["latent_speed_terms"] = table = rates(real, chosen, length, peer)
        name = "The terms chosen for s50: times NumPyro, worst quantity"
        targets.loc[len(targets)] = name, table["ratio"].min(), 10, "at least"
        targets["shaped the design"] = pd.Series({len(rows): True})
    return tables | {"latent_speed_targets": targets.dropna(subset="value")}
