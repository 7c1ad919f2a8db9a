"""The default event model on real logs: later events, the next receiver, weeks ahead.

Each model is fitted once, with every node declared, on the usual training file or on
the first 85% of the events, and its parameters are then frozen. The log-likelihood is
of the later events given the past, over all pairs, on the file's own clock, or in hours
where that is in seconds. AUC is the mean over the 100 published origins, over the whole
node by node matrix. The next receiver is set against one drawn from all that ever
receive, and average precision is the mean over batches of 200 events. Weeks ahead (two
on Facebook) have four origins spread over the later events. email-Eu is taken up to its
long silence. Fit times are CPU seconds on one thread. The rivals for the
log-likelihood, AUC and receiver are the best of CHIP, MULCH, ranking by the last event
and TPNet, recorded or published by others; decayed counts and the last window are run
here. The model was designed on Reality Mining, Enron and CollegeMsg, and the other
logs were kept out of its design.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

import dynnet as dn
from benchmarks.measure import timed
from dynnet.evaluate.rivals import event_rivals, event_totals
from dynnet.evaluate.windows import event_window

Row = dict[str, Any]
SCORE, AUC, SECONDS = "log-likelihood per event", "AUC", "CPU seconds to fit"
RECEIVER, PAIRS = "next receiver, average precision", "weeks ahead, average precision"
ERROR, NIGHT = "weeks ahead, log error of totals", "error of the share at night"
COLUMNS = ["source", "target", "time"]

SHAPING = "Reality Mining", "Enron", "CollegeMsg"
SPLIT_FILES = {
    "Reality Mining": "reality_mining/{}_reality.csv",
    "Enron": "enron/{}_enron.csv",
    "Facebook wall": "facebook_wall/{}_FB_event_mat.csv.gz",
}
FOLDERS = {"CollegeMsg": "collegemsg", "email-Eu": "email_eu", "Wikipedia": "wikipedia"}
ORIGINS = {
    "Reality Mining": ("reality_mining/RealityMining_t0.csv", 60),
    "Enron": ("enron/Enron_t0.csv", 125),
}
HORIZONS = {"CollegeMsg": 168, "email-Eu": 168, "Facebook wall": 336}
# The goal, and the best rival where it is not run here.
GOALS = {
    ("Reality Mining", SCORE): (-3.48, -3.81),
    ("Reality Mining", AUC): (0.945, 0.948),
    ("Enron", SCORE): (-4.30, -5.13),
    ("Enron", AUC): (0.86, 0.848),
    ("Facebook wall", SCORE): (-7.26, -9.38),
    ("CollegeMsg", SCORE): (-5.75, np.nan),
    ("CollegeMsg", RECEIVER): (0.974, 0.9735),
    ("Wikipedia", RECEIVER): (0.992, 0.9932),
    ("CollegeMsg", PAIRS): (0.155, np.nan),
    ("email-Eu", PAIRS): (0.525, np.nan),
    ("Facebook wall", PAIRS): (0.216, np.nan),
}
STEPS: dict[str, dict[str, Any]] = {
    "one timescale": {"n_timescales": 1, "reciprocity": False},
    "+ replies": {"n_timescales": 1},
    "+ timescales": {"effects": [], "pace": False},
    "+ pace": {"effects": []},
    "+ effects": {},
}


def read_log(folder: Path, name: str) -> tuple[dn.Events, float]:
    """Return all the events, and the time at which training ends."""
    if name in SPLIT_FILES:
        train, test = (
            pd.read_csv(folder / SPLIT_FILES[name].format(part), names=COLUMNS)
            for part in ("train", "test")
        )
        events = dn.Events.from_frame(pd.concat([train, test]), directed=True)
        return events, train["time"].max()
    (path,) = (folder / FOLDERS[name]).iterdir()
    rows = pd.read_csv(path, sep=r"\s+", names=COLUMNS, comment="#")
    rows["time"] = (rows["time"] - rows["time"].min()) / 3600
    two_mode = name == "Wikipedia"
    rows = rows[(rows["time"] < 600 * 24) & ((rows.source != rows.target) | two_mode)]
    events = dn.Events.from_frame(
        rows, directed=True, time_unit="1h", two_mode=two_mode
    )
    return events, float(np.quantile(events.time, 0.85))


def mean_auc(model: Any, events: dn.Events, origins: Any, horizon: float) -> float:
    scores = []
    for origin in origins:
        soon = (events.time >= origin) & (events.time < origin + horizon)
        happened = np.zeros((events.n_nodes, events.n_nodes), bool)
        happened[events.source[soon], events.target[soon]] = True
        chance = model.predict_proba(events, at=origin, horizon=horizon).to_numpy()
        scores.append(roc_auc_score(happened.ravel(), chance.ravel()))
    return float(np.mean(scores))


def next_receiver(model: Any, events: dn.Events, test: dn.Events) -> float:
    order, ids = np.argsort(test.time, kind="stable"), events.risk_set.ids
    others = np.random.default_rng(0).choice(np.unique(events.target), len(test))
    true, false = (
        model.partner_proba(events, ids[test.source[order]], ids[x], test.time[order])
        for x in (test.target[order], others)
    )
    batches = (
        np.r_[true[k : k + 200], false[k : k + 200]] for k in range(0, len(true), 200)
    )
    precisions = [
        average_precision_score(np.arange(len(x)) < len(x) / 2, x) for x in batches
    ]
    return float(np.mean(precisions))


def week_ahead(model: Any, events: dn.Events, origin: float, horizon: float) -> Row:
    window = event_window(events, origin, origin + horizon)
    past, pairs = window.past, window.scored()
    asked = pd.DataFrame(
        {"source": past.nodes[pairs.source], "target": past.nodes[pairs.target]}
    )
    chance = model.predict_proba(past, horizon=horizon, pairs=asked)["probability"]
    rival = event_rivals(past, horizon, pairs.source, pairs.target)["decayed counts"]
    ours, theirs = (
        average_precision_score(pairs.active, x, sample_weight=pairs.weight)
        for x in (chance, rival.score)
    )
    top = np.argsort(-chance.to_numpy())[:50]
    return {
        "average precision": ours,
        "decayed counts": theirs,
        "pairs": int(pairs.active.sum()),
        "pairs expected": float(pairs.weight @ chance),
        "top 50": int(pairs.active[top].sum()),
        "top 50 expected": float(chance.to_numpy()[top].sum()),
        "events": int(
            np.sum((events.time > origin) & (events.time <= origin + horizon))
        ),
        "last window": event_totals(past, horizon)["last window"],
        **model.predict_counts(past, horizon).iloc[0],
    }


def fitted(train: dn.Events, **options: Any) -> Any:
    return timed(lambda: dn.CommunityHawkes(n_jobs=1, **options).fit(train))


def evaluate(folder: Path, name: str) -> tuple[Row, list[Row], pd.Series]:
    """Return the measures of the default fit, its weeks ahead, and its shares."""
    events, cut = read_log(folder, name)
    train, test = events.split(at=cut)
    fit = fitted(train)
    model, weeks = fit.result, []
    row = {SCORE: model.score(test, history=train), SECONDS: fit.cpu_seconds}
    if name in ORIGINS:
        origins = pd.read_csv(folder / ORIGINS[name][0], header=None)[1]
        row[AUC] = mean_auc(model, events, origins, ORIGINS[name][1])
    if (name, RECEIVER) in GOALS:
        row[RECEIVER] = next_receiver(model, events, test)
    if horizon := HORIZONS.get(name):
        for origin in np.linspace(cut, events.end - horizon, 4):
            weeks.append({"data": name} | week_ahead(model, events, origin, horizon))
    return row | {"K": model.n_communities_}, weeks, model.effects_["share"]


def hospital_nights(folder: Path) -> float:
    """Return how far ten simulations are from the real share from 22:00 to 6:00."""
    (path,) = (folder / "hospital").iterdir()
    events = dn.read_events(path, format="sociopatterns")
    model, day = fitted(events).result, events.clock.to_duration("1D")
    drawn = [model.simulate(events.end, rng=seed).time for seed in range(10)]
    hours = (13 + 24 * x / day for x in (np.concatenate(drawn), events.time))
    simulated, real = (np.mean((hour - 22) % 24 < 8) for hour in hours)
    return float(abs(simulated - real))


def _targets(measures: pd.DataFrame, weeks: pd.DataFrame) -> list[tuple[Any, ...]]:
    rows = []
    for (name, measure), (goal, rival) in GOALS.items():
        if name in measures.index and measure != PAIRS:
            rows.append(
                (name, measure, measures.loc[name, measure], goal, "at least", rival)
            )
    for name, own in weeks.groupby("data", sort=False):
        ours, theirs = own[["average precision", "decayed counts"]].mean()
        rows.append((name, PAIRS, ours, GOALS[name, PAIRS][0], "at least", theirs))
        ours, theirs = (
            np.log(own[x] / own["events"]).abs().mean() for x in ("mean", "last window")
        )
        rows.append((name, ERROR, ours, theirs + 0.05, "at most", theirs))
    covered = weeks["events"].between(weeks["lower"], weeks["upper"]).mean()
    return [
        *rows,
        ("All weeks", "share within the 90% band", covered, 0.75, "at least", np.nan),
    ]


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    if data is None:
        return {}
    folder, steps = data / "events", []
    for name in "Enron", "Reality Mining":  # these fits also compile the kernels
        events, cut = read_log(folder, name)
        train, test = events.split(at=cut)
        for step, options in STEPS.items():
            score = fitted(train, **options).result.score(test, history=train)
            steps.append({"data": name, "model": step, SCORE: score})
    names = SHAPING if quick else (*SHAPING, "Facebook wall", "email-Eu", "Wikipedia")
    rows, weeks, shares = zip(*(evaluate(folder, name) for name in names), strict=True)
    index = pd.Index(names, name="data")
    measures, ahead = pd.DataFrame(rows, index), pd.DataFrame(sum(weeks, []))
    found = _targets(measures, ahead)
    if not quick:
        found.append(
            ("Hospital", NIGHT, hospital_nights(folder), 0.03, "at most", np.nan)
        )
    columns = ["data", "measure", "value", "goal", "sense", "best rival"]
    targets = pd.DataFrame(found, columns=columns)
    targets["shaped the design"] = targets["data"].isin([*SHAPING, "All weeks"])
    targets["measure"] = targets.pop("data") + ": " + targets["measure"]
    return {
        "real_events_steps": pd.DataFrame(steps),
        "real_events_fits": measures,
        "real_events_shares": pd.DataFrame(shares, index).fillna(0),
        "real_events_weeks": ahead,
        "real_events_targets": targets,
    }
