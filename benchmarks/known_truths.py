"""The default event model on seeded networks whose truth is known.

Each kind of network is a way in which a simpler fit goes wrong: steady or declining
Poisson traffic, one busy pair, rounded times, nights, office hours, a silence.
In another, habit makes most events, and new pairs must still keep to their groups.
Excitation counts as false if the triggered mechanisms together explain a tenth of the
events where there are none. Two kinds have effects, and test whether the fit finds each
share within its interval.
"""

import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import dynnet as dn
from dynnet.checks.hawkes.examples import poisson_events, sociable_model
from dynnet.hawkes import Cycle, HawkesParameters, group_by_pair, simulate
from dynnet.hawkes.model.history import History
from dynnet.hawkes.model.terms import Constant, Habit, Term
from dynnet.hawkes.results.shares import effects_table, expected_events

Row = dict[str, float]
Rng = np.random.Generator


def fit(events: dn.Events) -> Any:
    return dn.CommunityHawkes(n_jobs=1, progress=False).fit(events)


def triggered(model: Any) -> float:
    return float(model.effects_.query("triggered")["share"].sum())


def nothing_found(model: Any) -> Row:
    return {
        "no false excitation": triggered(model) < 0.1,
        "one community": model.n_communities_ == 1,
    }


def small_poisson(rng: Rng) -> Row:
    return nothing_found(fit(poisson_events(rng, 18, rng.uniform(0, 100, 260))))


def busy_pair(rng: Rng) -> Row:
    events = poisson_events(rng, 60, rng.uniform(0, 100, 3000))
    busy = rng.random(len(events)) < 0.25
    source, target = np.where(busy, [[0], [1]], [events.source, events.target])
    model = fit(events := events.replace(source=source, target=target))
    drawn = model.simulate(100, rng)
    simulated = np.sum((drawn.source == 0) & (drawn.target == 1))
    return nothing_found(model) | {
        "error of its rate": abs(model.intensity(events, 0, 1, 100) / 7.5 - 1),
        "error of its simulated count": abs(simulated / 750 - 1),
    }


def uneven_pairs(rng: Rng) -> Row:
    popularity = rng.gamma(4, 1 / 4, 40)
    rates = rng.gamma(0.3, 5, (40, 40)) * np.outer(popularity, popularity)
    np.fill_diagonal(rates, 0)
    source, target = (
        np.indices((40, 40)).reshape(2, -1).repeat(rng.poisson(rates).ravel(), 1)
    )
    times = rng.uniform(0, 100, len(source))
    model = fit(dn.Events(source, target, times, directed=True))
    return nothing_found(model) | {"no false level": model.spillover_ < 0.1}


def _next_week(rng: Rng, times: Any) -> Row:
    """Fit 112 days of Poisson events, and forecast the 7 that follow."""
    model = fit(events := poisson_events(rng, 50, times[times < 112], end=112))
    last, coming = (np.sum((x < times) & (times < x + 7)) for x in (105, 112))
    mean, lower, upper = model.predict_counts(events, 7).iloc[0]
    return nothing_found(model) | {
        "log error of the total": abs(np.log(mean / coming)),
        "log error of the last week": abs(np.log(last / coming)),
        "band covers": lower <= coming <= upper,
    }


def declining(rng: Rng) -> Row:
    return _next_week(rng, rng.exponential(28, 6000))


def step_down(rng: Rng) -> Row:
    return _next_week(rng, np.r_[rng.uniform(0, 119, 1700), rng.uniform(0, 80, 4000)])


def rising(rng: Rng) -> Row:
    return _next_week(rng, 119 * np.sqrt(rng.random(3000)))


def _excited(**factors: Any) -> HawkesParameters:
    model = HawkesParameters.undirected([0] * 30, np.full((30, 1), 0.007), 0.005, 0.01)
    return replace(model, **factors)


def rounded(rng: Rng) -> Row:
    events = simulate(_excited(), 100_000.0, rng)
    model = fit(events.replace(time=np.rint(events.time / 100) * 100))
    delay = model.effects_.loc["repeat", "median_delay"]
    return {
        "error of the branching ratio": abs(model.branching_ratio_.max() - 0.5),
        "median delay over the true one": delay / (100 * np.log(2)),
        "no other effect": len(model.effects_) == 2,
    }


def nights(rng: Rng) -> Row:
    day = np.where(abs(np.arange(24) - 13) < 6, 1.0, 0.05)
    events = simulate(
        _excited(pace=Cycle(86_400.0, day / day.mean())), 4 * 86_400.0, rng
    )
    model = fit(dn.Events(events.source, events.target, events.time, time_unit="1s"))
    real, drawn = (
        np.mean(abs(x.time // 3600 % 24 - 13) >= 6)
        for x in (events, model.simulate("4D", rng))
    )
    return {"error of the share at night": abs(drawn - real)}


def office_events(rng: Rng) -> dn.Events:
    """Draw weekdays from nine to five in New York, while the clocks go forward."""
    days = pd.bdate_range("2024-02-12", "2024-04-05")
    dates = rng.choice(days, 2000) + pd.to_timedelta(rng.uniform(9, 17, 2000), "h")
    plain = poisson_events(rng, 30, np.ones(2000))
    dates = dates.tz_localize("America/New_York")
    return dn.Events(plain.source, plain.target, dates, directed=True)


def office(rng: Rng) -> Row:
    model = fit(events := office_events(rng))
    dates = model.simulate("365D", rng, history=events).to_frame()["time"].dt
    at_work = dates.hour.between(9, 16) & (dates.day_of_week < 5)
    return nothing_found(model) | {"share out of hours": 1 - at_work.mean()}


def silence(rng: Rng) -> Row:
    times = np.r_[rng.uniform(0, 60, 3000), rng.uniform(100, 103, 150)]
    with warnings.catch_warnings(action="ignore", category=dn.DataWarning):
        model = fit(events := poisson_events(rng, 40, times, end=103))
    total = model.predict_counts(events, 7)["mean"].iloc[0]
    return nothing_found(model) | {
        "silence named": len(model.silences_) == 1,
        "log error of the total": abs(np.log(total / 350)),
    }


def groups_with_habit(rng: Rng) -> Row:
    """Nine in ten fresh choices stay in one of four groups; most events are habit."""
    labels = np.arange(160) % 4
    popularity, ones = np.sqrt(1 + 26 * np.eye(4))[labels], np.ones((4, 4, 1))
    effects = (Term(Constant(), Habit("sent", 0.0, 2.0), 8.0),)
    kernels = 0.2 * ones, 0 * ones, ones
    truth = HawkesParameters(
        labels, popularity, popularity, *kernels, True, effects=effects
    )
    model = fit(events := simulate(truth, 1000.0, rng))

    def within(drawn: dn.Events, known: int = 0) -> float:
        pairs = drawn.to_frame().drop_duplicates(["source", "target"])[known:]
        return float(np.mean(pairs["source"] % 4 == pairs["target"] % 4))

    known = len(events.to_frame().drop_duplicates(["source", "target"]))
    later = events.extend(model.simulate(1000, rng, history=events))
    return {
        "four communities": model.n_communities_ == 4,
        "new pairs within groups": within(later, known),
        "the same, with no history": within(model.simulate(1000, rng)),
        "the same, in the data": within(events),
    }


def _recovered(directed: bool, rng: Rng) -> Row:
    truth = sociable_model(directed)
    events = simulate(truth, 1000.0, rng)
    pairs, found = group_by_pair(events), fit(events).effects_
    counts = expected_events(History(pairs, truth))
    shares = effects_table(truth, counts, np.array([[len(events)]]), pairs)["share"]
    table = found.reindex(shares.index).fillna(0)
    return {
        "shares covered": shares.between(table["lower"], table["upper"]).mean(),
        "largest error of a share": (table["share"] - shares).abs().max(),
        "share of false mechanisms": 1 - table["share"].sum(),
    }


KINDS: dict[str, Callable[[Rng], Row]] = {
    "Poisson, 18 nodes": small_poisson,
    "One busy pair": busy_pair,
    "Uneven pairs": uneven_pairs,
    "Declining traffic": declining,
    "A step down": step_down,
    "Rising traffic": rising,
    "Rounded times": rounded,
    "Nights": nights,
    "Office hours": office,
    "A silence": silence,
    "Groups with habit": groups_with_habit,
    "Effects, directed": lambda rng: _recovered(True, rng),
    "Effects, undirected": lambda rng: _recovered(False, rng),
}
QUIET = "Poisson, 18 nodes", "One busy pair", "Uneven pairs", "Declining traffic"


def _targets(means: pd.Series) -> pd.DataFrame:
    last_week = means["Declining traffic", "log error of the last week"]
    goals = [
        *((kind, "no false excitation", "at least", 0.95) for kind in QUIET),
        ("One busy pair", "one community", "at least", 0.95),
        ("Declining traffic", "log error of the total", "at most", last_week + 0.05),
        ("Rounded times", "error of the branching ratio", "at most", 0.04),
        ("Nights", "error of the share at night", "at most", 0.03),
    ]
    rows = [(f"{a}: {b}", means[a, b], goal, sense) for a, b, sense, goal in goals]
    return pd.DataFrame(rows, columns=["measure", "value", "goal", "sense"])


def _means(kind: str, seeds: range) -> pd.Series:
    return pd.DataFrame(KINDS[kind](np.random.default_rng(x)) for x in seeds).mean()


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    seeds = range(1000, 1002 if quick else 1040)
    found = Parallel(1 if quick else -1)(delayed(_means)(x, seeds) for x in KINDS)
    means = pd.concat(found, keys=list(KINDS), names=["network", "measure"])
    table = means.rename("mean").reset_index().assign(runs=len(seeds))
    return {"known_truths": table, "known_truths_targets": _targets(means)}
