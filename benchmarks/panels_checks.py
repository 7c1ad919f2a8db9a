"""Covariates of pure noise, ties that hardly change, rolling origins, choice of terms.

The noise is two numbers and a category for each node, and four numbers for each pair,
none of which changes with time. Each whole panel gets one such set, and a fit with
every default, but for the windsurfers, whose map takes longest. The alliances are
simulated: 40 states in blocs of eight, ten years, and three pairs in a thousand that
change each year. So few intervals give a rough share, so all but the workplace, whose
sweeps cost most, get eight more sets. Rolling origins forecast each of a panel's last
three waves that has two before it, as `dn.backtest` does. These two studies use one
chain of 300 sweeps of warm-up and 300 draws. The choice of terms is tried on panels
from the draft's model, of 20 to 50 nodes, every second one directed. It has its default
length; the fit after it is cut short.
"""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import dynnet as dn
from benchmarks.latent_accuracy import SETTINGS
from benchmarks.panels import (
    NAMES,
    QUICK,
    ROLES,
    SCORES,
    SHAPED,
    read_panel,
    targets_table,
)
from dynnet.evaluate.rivals import REGRESSION

SHORT = {"draws": 300, "warmup": 300, "chains": 1}
COUNTS = ["intervals", "exclude zero"]
CHOICE = {"draws": 400, "warmup": 400, "chains": 2}


def alliances(seed: int, n: int = 40, years: int = 10) -> dn.Snapshots:
    rng, bloc = np.random.default_rng(seed), np.arange(n) // 8
    first = rng.random((n, n)) < np.where(bloc == bloc[:, None], 0.6, 0.03)
    changes = np.cumsum(rng.random((years, n, n)) < 0.003, axis=0) % 2 == 1
    ties = np.triu(first ^ changes, 1)
    return dn.Snapshots(ties | ties.mT)


def with_noise(panel: dn.Snapshots, seed: int) -> dn.Snapshots:
    rng, n = np.random.default_rng(seed), panel.n_nodes
    of_nodes = {"a": rng.normal(size=n), "b": rng.normal(size=n)}
    squares = rng.normal(size=(4, n, n))
    squares[:2] += squares[:2].mT
    if not panel.directed:
        squares[2:] += squares[2:].mT
    return dn.Snapshots(
        panel.to_dense(),
        times=panel.times,
        present=panel.present,
        directed=panel.directed,
        node_covariates=of_nodes | {"c": rng.random(n) < 0.5},
        dyad_covariates={f"pair {k}": square for k, square in enumerate(squares)},
    )


def false_findings(fit: dn.LatentSpaceVAR) -> dict[str, Any]:
    rows = fit.summary(0.95).filter(like="coefficients", axis=0)
    return {
        "dimensions": fit.n_dims_,
        "converged": fit.converged_,
        "intervals": len(rows),
        "exclude zero": int(((rows["lower"] > 0) | (rows["upper"] < 0)).sum()),
    }


def repeated(panel: dn.Snapshots, seeds: range, settings: dict[str, Any]) -> pd.Series:
    fits = (dn.LatentSpaceVAR(**settings).fit(with_noise(panel, k)) for k in seeds)
    return pd.DataFrame(map(false_findings, fits))[COUNTS].sum()


def share_false(counts: pd.DataFrame) -> float:
    return float(counts["exclude zero"].sum() / counts["intervals"].sum())


def rolling(panel: dn.Snapshots, settings: dict[str, Any]) -> pd.DataFrame:
    table = dn.backtest(dn.LatentSpaceVAR(**settings), panel, by="origin", n_jobs=-1)[
        SCORES
    ]
    theirs = table.xs(REGRESSION, level=-1).add_prefix("regression's ")
    return table.xs("model", level=-1).join(theirs)


def picks_the_draft(seed: int, settings: dict[str, Any]) -> bool:
    size, truth = (20, 35, 50)[seed % 3], SETTINGS[seed // 2 % len(SETTINGS)]
    panel, _ = dn.latent.simulate_panel(
        size, 6, *truth, directed=seed % 2 == 1, rng=seed
    )
    return not dn.LatentSpaceVAR(**settings).fit(panel).terms_


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    if data is None:
        return {}
    defaults, short, choice = [QUICK] * 3 if quick else [{}, SHORT, CHOICE]
    panels = {name: read_panel(data, name) for name in NAMES}
    every = panels | {"alliances": alliances(seed=0)}
    with warnings.catch_warnings(action="ignore", category=dn.ConvergenceWarning):
        origins = pd.concat({name: rolling(p, short) for name, p in panels.items()})
        picked = [picks_the_draft(k, choice) for k in range(2 if quick else 12)]
        more = {
            name: repeated(
                every[name], range(10 * k, 10 * k + (1 if quick else 8)), short
            )
            for k, name in enumerate(every, 1)
            if name != "workplace"
        }
    found, sets = {}, pd.DataFrame(more).T.rename_axis("panel")
    del every["windsurfers"]
    for name, panel in every.items():
        fit = dn.LatentSpaceVAR(**defaults).fit(with_noise(panel, seed=0))
        found[name] = {"role": ROLES.get(name, "simulated"), **false_findings(fit)}
    lasting = fit.forecast().to_numpy()[0][(panel.to_dense() > 0).all(axis=0)].min()
    noise = pd.DataFrame.from_dict(found, "index").rename_axis("panel")
    false = "Noise covariates: share of 95% intervals without zero"
    real = [
        (false, share_false(noise.drop("alliances")), 0.1, "at most"),
        (f"{false}, more sets", share_false(sets.drop("alliances")), 0.1, "at most"),
    ]
    simulated = [
        ("Alliances that always held: lowest forecast", lasting, 0.9, "at least"),
        ("The draft's panels: share with no term", np.mean(picked), 0.9, "at least"),
    ]
    targets = [targets_table(real).assign(**SHAPED), targets_table(simulated)]
    return {
        "panels_rolling": origins.rename_axis(["panel", "origin"]),
        "panels_noise": noise,
        "panels_noise_sets": sets,
        "panels_checks_targets": pd.concat(targets, ignore_index=True),
    }
