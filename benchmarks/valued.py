"""Scores, counts, amounts and continuous ties; groups and movers.

**Forecasts.** Each real panel is fitted without its last wave, which is then forecast
over its true gap. Every setting is the default, but that vandebunt's family is named.
Coverage is that of 90% intervals. A score or count on the edge of its interval counts
by the share of its probability that lies inside, and "ends included" counts it whole.
The rivals are the last wave, each pair's mean, and least squares on those two and their
reverses. In vandebunt, a student who skipped a survey is coded as knowing nobody. Seven
did in the last wave, and one in the wave before. The row "blanks unknown" marks a row
of zeros as unknown if its student had named someone before; it is no target. The form
of the negative binomial was chosen on the workplace and CollegeMsg, and vandebunt was
in view while memory was designed. Nothing was chosen on comtrade.

**Coefficients.** Panels of 20 nodes and 4 waves have a pair and a node covariate, and
are fitted with short chains. The share is that of 90% intervals that hold the truth.
In a "lasting" panel each pair and sender keeps an effect of its own, and values hardly
change.

**Speed.** CPU time of a tuned sweep on 100 nodes and 10 waves, simulated from each
family.

**Groups and movers** use short chains on simulated panels of 4 and 6 waves. A false
wave has groups where the truth has none. "Frozen" panels repeat their first wave, so
they hold no more evidence than "one wave", which is that wave alone.
Movers jump by 3 in a map whose standard deviation is 2, and all other nodes stand
still. The rule for groups was set with Sampson's monks in view. Their agreement is the
adjusted Rand index with his three factions, without the three monks whom he called
waverers.
"""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import adjusted_rand_score

import dynnet as dn
from benchmarks.measure import timed
from dynnet.latent import Priors, Terms, distances, simulate_panel
from dynnet.latent.mcmc.posterior import Posterior
from dynnet.latent.mcmc.warmup import Chain, start_state, warm_up
from dynnet.latent.model.terms import FAMILIES
from dynnet.latent.results.predictive import future_paths
from dynnet.latent.results.values import simulate_values

VALUED = "gaussian", "ordinal", "negative_binomial", "lognormal"
REAL = {"comtrade": "auto", "vandebunt": "ordinal", "workplace": "auto"}
SHORT = {"draws": 300, "warmup": 300, "chains": 1}
QUICK = {"draws": 20, "warmup": 20, "chains": 1}
RIVALS = "last wave", "pair's mean", "regression"


def on_all_cores(trial: Callable[..., Any], cases: list[tuple[Any, ...]]) -> list[Any]:
    def quietly(*case: Any) -> Any:
        with warnings.catch_warnings(action="ignore", category=dn.ConvergenceWarning):
            return trial(*case)

    return list(joblib.Parallel(-1)(joblib.delayed(quietly)(*case) for case in cases))


def coverage(simulated: np.ndarray, seen: np.ndarray) -> float:
    """Return the share of the values' probability ranks that lies in (0.05, 0.95)."""
    low, high = (simulated < seen).mean(axis=0), (simulated <= seen).mean(axis=0) + 1e-9
    return float(np.mean((high.clip(0.05, 0.95) - low.clip(0.05, 0.95)) / (high - low)))


def rivals(values: np.ndarray, ends: Any) -> dict[str, np.ndarray]:
    """Forecast the wave after `values`; an unknown value repeats the one before."""
    values = (
        pd.DataFrame(values.reshape(len(values), -1))
        .ffill()
        .to_numpy()
        .reshape(values.shape)
    )

    def design(now: int) -> np.ndarray:
        lags = values[now - 1], values[:now].mean(axis=0)
        columns = [lag[ends] for lag in lags] + [lag.T[ends] for lag in lags]
        return np.column_stack([*columns, np.ones(len(ends[0]))])

    past = np.vstack([design(now) for now in range(1, len(values))])
    weights = np.linalg.lstsq(past, values[1:, *ends].ravel())[0]
    last = design(len(values))
    return dict(zip(RIVALS, [last[:, 0], last[:, 1], last @ weights], strict=True))


def forecast_last(panel: dn.Snapshots, **settings: Any) -> dict[str, Any]:
    fit = timed(lambda: dn.LatentSpaceVAR(**settings).fit(panel.select(slice(-1))))
    model, values = fit.result, panel.to_dense()
    known = ~np.isnan(values[-1])
    source, target = ends = np.nonzero(known if panel.directed else np.triu(known))
    steps, seen = int(panel.steps[-1] - panel.steps[-2]), values[-1][ends]
    mean, lower, upper = model.forecast_values(steps).to_array().values[:, -1, *ends]
    rng = np.random.default_rng(0)
    paths = future_paths(model.draws_, model.panel_, steps, rng)
    simulated = simulate_values(paths, (source, target), rng)[1][-1]
    row = {
        "family": model.family_,
        "converged": model.converged_,
        "CPU seconds": fit.cpu_seconds,
        "coverage": coverage(simulated, seen),
        "ends included": np.mean((lower <= seen) & (seen <= upper)),
    }
    for name, guess in {"model": mean, **rivals(values[:-1], ends)}.items():
        row[f"RMSE, {name}"] = np.sqrt(np.mean((guess - seen) ** 2))
        row[f"MAE, {name}"] = np.mean(np.abs(guess - seen))
    return row


def blanks_unknown(panel: dn.Snapshots) -> dn.Snapshots:
    values = panel.to_dense()
    answered = np.nansum(np.abs(values), axis=2) > 0
    values[~answered & (answered.cumsum(axis=0) > 0)] = np.nan
    return dn.Snapshots(values, panel.nodes, panel.times, directed=True)


def forecasts(data: Path, quick: bool) -> pd.DataFrame:
    rows, lengths = {}, QUICK if quick else {}
    for name, family in REAL.items():
        panel = dn.read_snapshots(data / "panels" / name, directed=name != "workplace")
        rows[name] = forecast_last(panel, family=family, **lengths)
        if name == "vandebunt":
            rows[f"{name}, blanks unknown"] = forecast_last(
                blanks_unknown(panel), family=family, **lengths or SHORT
            )
    return pd.DataFrame.from_dict(rows, "index").rename_axis("panel")


def covered(kind: str, seed: int, lengths: dict[str, Any]) -> "pd.Series[bool]":
    family = kind.removesuffix(", lasting")
    rng, law = np.random.default_rng(seed), FAMILIES[family]
    positions = simulate_panel(20, 4, rng=rng)[1]
    tariff, size = rng.normal(size=(20, 20)), rng.normal(size=20)
    predictor = 2 - distances(positions) - 0.5 * tariff + 0.3 * size[:, None]
    if kind == family:
        values = law.draw(predictor, law.own_prior(Priors())[0], rng)
    else:
        lasting = rng.normal(predictor[0] + rng.normal(0, 0.5, (20, 1)))
        values = rng.normal(lasting, 0.1, predictor.shape)
        values = values if family == "gaussian" else rng.poisson(np.exp(4 + values))
    covariates = {
        "node_covariates": {"size": size},
        "dyad_covariates": {"tariff": tariff},
    }
    panel = dn.Snapshots(values, directed=True, **covariates)
    table = dn.LatentSpaceVAR(family=family, rng=seed, **lengths).fit(panel).summary()
    rows, truth = table[:4], [0, 0.3, 0, -0.5]
    return (rows["lower"] < truth) & (truth < rows["upper"])


def sweep_seconds(family: str, quick: bool) -> float:
    panel, positions = simulate_panel(20 if quick else 100, 10, family=family, rng=0)
    terms, rng = Terms(family=family), np.random.default_rng(0)
    model = Posterior(terms.family_for(panel).standardised(panel), terms, Priors())
    chain = Chain(model, start_state(model, positions, rng), rng)
    warm_up(chain, 20 if quick else 400)
    return timed(lambda: [chain.sweep() for _ in range(200)], 3).cpu_seconds / 200


def families(quick: bool) -> pd.DataFrame:
    rows, lengths = {"bernoulli": {}}, QUICK if quick else SHORT
    for kind in *VALUED, "gaussian, lasting", "negative_binomial, lasting":
        cases = [(kind, seed, lengths) for seed in range(1 if quick else 40)]
        hits = pd.concat(on_all_cores(covered, cases))
        rows[kind] = {"intervals": len(hits), "covered": hits.mean()}
    seconds = {name: sweep_seconds(name, quick) for name in ("bernoulli", *VALUED)}
    table = pd.DataFrame(rows).T.rename_axis("family")
    return table.assign(**{"CPU ms a sweep": 1e3 * pd.Series(seconds)})


def undirected(chances: np.ndarray, rng: np.random.Generator) -> dn.Snapshots:
    ties = np.triu(rng.random(chances.shape) < chances)
    return dn.Snapshots(ties | ties.mT)


def group_trial(
    kind: str, n_nodes: int, seed: int, lengths: dict[str, Any]
) -> dict[str, float]:
    rng, labels = np.random.default_rng(seed), np.zeros(n_nodes, int)
    if "groups" in kind:
        labels = np.arange(n_nodes) % (2 + seed % 3)
    chances = np.where(labels[:, None] == labels, 0.4 if labels.any() else 0.15, 0.05)
    panel = undirected(np.tile(chances, (4, 1, 1)), rng)
    n_dims = 5 if "five dimensions" in kind else 2
    if "one cloud" in kind:
        panel = simulate_panel(n_nodes, 4, 2.0, n_dims=n_dims, rng=rng)[0]
    if "frozen" in kind:
        panel = dn.Snapshots(panel.to_dense()[[0] * 4])
    dynamics = "independent" if "one wave" in kind else "var"
    if "one wave" in kind:
        panel = panel.select(slice(1))
    model = dn.LatentSpaceVAR(n_dims, dynamics, **lengths).fit(panel)
    found = model.groups().groupby("time")["group"]
    return {
        "waves with groups": found.max().gt(0).mean(),
        "agreement": found.agg(lambda one: adjusted_rand_score(labels, one)).mean(),
    }


def groups(data: Path | None, quick: bool) -> pd.DataFrame:
    rows, lengths = {}, QUICK if quick else SHORT
    kinds = ["planted groups", "planted groups, frozen", "planted groups, one wave"]
    kinds += ["one cloud", "one cloud, five dimensions"]
    kinds += ["random ties", "random ties, frozen"]
    for kind in kinds:
        for n_nodes in (18,) if quick or "five" in kind else (18, 48):
            cases = [
                (kind, n_nodes, 100 + k, lengths) for k in range(1 if quick else 4)
            ]
            rows[kind, n_nodes] = pd.DataFrame(on_all_cores(group_trial, cases)).mean()
    if data is not None:
        panel = dn.read_snapshots(data / "panels/sampson", directed=True, threshold=1)
        factions = pd.read_csv(data / "panels/sampson/nodes.csv", index_col=0)["group"]
        found = dn.LatentSpaceVAR(**QUICK if quick else {}).fit(panel).groups()
        found = found.assign(faction=found["node"].map(factions))
        waves = [
            one for _, one in found[found["faction"] != "Waverers"].groupby("time")
        ]
        scores = [
            (one["group"].any(), adjusted_rand_score(one["faction"], one["group"]))
            for one in waves
        ]
        rows["sampson", 18] = pd.Series(
            np.mean(scores, axis=0), ["waves with groups", "agreement"]
        )
    return pd.DataFrame(rows).T.rename_axis(["truth", "nodes"])


def mover_trial(planted: int, seed: int, lengths: dict[str, Any]) -> dict[str, int]:
    rng = np.random.default_rng(seed)
    places = np.repeat(rng.normal(0, 2, (1, 50, 2)), 6, axis=0)
    start = places[0, :planted]
    places[3:, :planted] -= 3 * start / np.linalg.norm(start, axis=1, keepdims=True)
    panel = undirected(expit(2 - distances(places)), rng)
    true = dn.LatentSpaceVAR(**lengths).fit(panel).movers()["node"] < planted
    return {"planted": planted, "found": true.sum(), "false": (~true).sum()}


def movers(quick: bool) -> pd.DataFrame:
    seeds, lengths = (range(100, 101), QUICK) if quick else (range(100, 108), SHORT)
    cases = [(planted, seed, lengths) for planted in (0, 5) for seed in seeds]
    table = pd.DataFrame(on_all_cores(mover_trial, cases))
    return table.groupby("planted").mean().add_suffix(" a panel")


def targets(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    rows, of_families = [], tables["valued_families"]

    def add(
        measure: str, value: float, shaped: bool | None = None, **goals: float
    ) -> None:
        for sense, goal in goals.items():
            rows.append((measure, value, f"at {sense}", goal, shaped))

    band = {"least": 0.85, "most": 0.95}
    if "valued_forecasts" in tables:
        for name, row in tables["valued_forecasts"].loc[list(REAL)].iterrows():
            rival = min(row[f"RMSE, {rival}"] for rival in RIVALS[:2])
            ratio, shaped = row["RMSE, model"] / rival, name != "comtrade"
            add(
                f"Coverage of 90% forecast intervals, {name}",
                row["coverage"],
                shaped,
                **band,
            )
            add(f"RMSE over the better simple rival's, {name}", ratio, shaped, most=1)
        agreement = tables["valued_groups"].loc[("sampson", 18), "agreement"]
        add("Agreement of groups with Sampson's factions", agreement, True, least=0.9)
    for name, share in of_families["covered"].dropna().items():
        add(f"Coverage of coefficients, {name}", share, None, **band)
    cost = of_families["CPU ms a sweep"]
    for name in VALUED:
        add(
            f"Cost of a sweep over a binary one, {name}",
            cost[name] / cost["bernoulli"],
            most=2,
        )
    found, false = tables["valued_movers"].loc[5]
    add("Share of planted movers found", found / 5, least=0.8)
    add(
        "Share of listed movers that are false",
        false / max(found + false, 1e-9),
        most=0.1,
    )
    columns = ["measure", "value", "sense", "goal", "shaped the design"]
    return pd.DataFrame(rows, columns=columns)


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    with warnings.catch_warnings(action="ignore", category=dn.ConvergenceWarning):
        tables = {
            "valued_families": families(quick),
            "valued_groups": groups(data, quick),
            "valued_movers": movers(quick),
        }
        if data is not None:
            tables["valued_forecasts"] = forecasts(data, quick)
    return tables | {"valued_targets": targets(tables)}
