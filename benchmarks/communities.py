"""Communities with no K given, beside Infomap and Leiden.

Known groups: the adjusted Rand index (ARI) with the classes, departments or roles,
teachers not scored. dynnet's figure is for the default seed; "lowest" and "highest" are
over five seeds. Infomap and Leiden (modularity) are igraph's, run on log(1 + count),
and their figure is the mean over five seeds. The labels do not depend on the terms of
the intensity, so the search is called alone.

The rule was settled on simulated networks, the primary school and workplace 2013. Its
first version gave 1.00 on the high school, 0.77 on workplace 2015 and 0.26 on the
hospital. The discount for bursts, the recutting of communities, the partial joining and
the vote were then revised with workplace 2015, the hospital and email-Eu in view. So
only the high school is a test on unseen data.

Simulated networks: the share of 40 runs that find the true K. The paper's settings have
150 nodes. Times are taken once compiled.
"""

import random
from collections.abc import Callable
from functools import partial
from itertools import combinations, product
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import dynnet as dn
from benchmarks.measure import timed
from dynnet.checks.hawkes.planted import in_shifts, planted_network, school
from dynnet.hawkes.fit.communities import Communities, Request, find_communities

# The folder, and the ARI to hold with K given.
KNOWN = {
    "Primary school": ("primary_school", 0.97),
    "High school 2013": ("high_school_2013", 0.97),
    "Workplace 2013": ("workplace_2013", 0.90),
    "Workplace 2015": ("workplace_2015", 0.89),
    "Hospital roles": ("hospital", None),
}
Target = tuple[str, float, float, str]


def search(events: dn.Events, seed: int = 0, size: int | None = None) -> Communities:
    request = Request(sizes=[size] if size else None, seed=seed, n_jobs=1)
    return find_communities(dn.hawkes.group_by_pair(events), request)


def rivals(events: dn.Events, seed: int) -> dict[str, Any]:
    import igraph

    random.seed(seed)
    pairs = dn.hawkes.group_by_pair(events)
    graph = igraph.Graph(pairs.n_nodes, np.c_[pairs.first, pairs.second].tolist())
    weights = np.log1p(pairs.counts).tolist()
    leiden = graph.community_leiden("modularity", weights, n_iterations=-1)
    infomap = graph.community_infomap(weights)
    return {"Infomap": infomap.membership, "Leiden": leiden.membership}


def read_known(folder: Path) -> tuple[dn.Events, pd.Series]:
    """Return the contacts, and each node's group, which is missing for teachers."""
    metadata = list(folder.glob("*metadata.txt"))
    (contacts,) = set(folder.iterdir()) - set(metadata)
    events = dn.read_events(contacts, format="sociopatterns")
    if metadata:
        table = pd.read_csv(metadata[0], sep="\t", header=None, dtype=str, index_col=0)
        groups = table[1].reindex(events.nodes.astype(str))
    else:
        groups = events.node_covariates["role"]
    return events, groups.mask(groups == "Teachers")


def known_groups(folder: Path, seeds: range) -> dict[str, Any]:
    events, groups = read_known(folder)
    scored = groups.notna().to_numpy()

    def ari(labels: Any) -> float:
        return float(adjusted_rand_score(groups[scored], np.asarray(labels)[scored]))

    runs = [timed(partial(search, events, seed)) for seed in seeds]
    ours, found = [ari(run.result.labels) for run in runs], runs[0].result
    theirs = pd.DataFrame([rivals(events, seed) for seed in seeds]).map(ari).mean()
    return {
        "groups": groups.nunique(),
        "K found": found.size,
        "dynnet": ours[0],
        **theirs,
        "lowest": min(ours),
        "highest": max(ours),
        "best level": max(map(ari, found.hierarchy.T)),
        "K given": ari(search(events, size=groups.nunique()).labels),
        "stability": found.stability,
        "CPU seconds": runs[0].cpu_seconds,
    }


def known_targets(table: pd.DataFrame) -> list[Target]:
    four, hospital = table.iloc[:4], table.loc["Hospital roles", "dynnet"]
    lead = (four["dynnet"] - four["Infomap"]).min()
    rows = [
        ("Two schools and two workplaces: mean ARI", four["dynnet"].mean(), 0.94),
        ("The same four: least lead over Infomap", lead, -0.05),
        ("Hospital roles: ARI", hospital, 0.43),
        *(
            (f"{name}: ARI with K given", table.loc[name, "K given"], goal)
            for name, (_, goal) in KNOWN.items()
            if goal
        ),
    ]
    return [(*row, "at least") for row in rows]


def email_targets(path: Path, quick: bool) -> list[Target]:
    events = dn.read_events(path, format="snap", directed=True)
    early = events.split(at=events.start + events.clock.to_duration("91D"))[0]
    found = [search(early, seed) for seed in range(2 if quick else 3)]
    labels = [each.labels[each.placed] for each in found]
    agreement = min(adjusted_rand_score(*two) for two in combinations(labels, 2))
    smallest = min(np.bincount(each).min() for each in labels)
    return [
        ("email-Eu, 91 days: least ARI between seeds", agreement, 0.9, "at least"),
        ("email-Eu, 91 days: smallest community", smallest, 2, "at least"),
    ]


def paper(setting: str, size: int, duration: int, seed: int) -> tuple[dn.Events, Any]:
    truth = dn.hawkes.paper_setting(setting, 150, size, rng=seed)
    return dn.hawkes.simulate(truth, duration, rng=seed), truth.labels


def with_mailing(seed: int) -> tuple[dn.Events, Any]:
    rates = 0.03 + 0.3 * np.eye(3)
    events, groups = planted_network([40] * 3, rates, directed=True, seed=seed)
    source = np.r_[events.source, np.zeros(119, int)]
    target, time = np.r_[events.target, 1:120], np.r_[events.time, np.full(119, 50)]
    return dn.Events(source, target, time, directed=True), groups


PAPER = [("I", 1, 200), ("I", 3, 200), ("I", 4, 500), ("I", 5, 1000)]
PAPER += [(setting, 3, 1000) for setting in ("II", "III", "IV", "V", "VI", "VII")]
UNEVEN = partial(planted_network, spread=0.5, branching=0.5)
SIMULATED: dict[str, Callable[..., tuple[dn.Events, Any]]] = {
    **{"Setting {}, K={}, T={}".format(*case): partial(paper, *case) for case in PAPER},
    "Groups that avoid each other": partial(UNEVEN, [40] * 3, 1 - 0.8 * np.eye(3)),
    "A core and its periphery": partial(UNEVEN, [30, 90], [[2, 1], [1, 0.1]]),
    "No groups": partial(UNEVEN, [150], [[1]]),
    "No groups, unequal pairs": partial(UNEVEN, [150], [[2]], pair_spread=1.2),
    "Three groups and a mass mailing": with_mailing,
    "Four classes with circles of friends": school,
    "Ten teams of four": partial(UNEVEN, [4] * 10, 0.5 + 30 * np.eye(10)),
    "Twenty teams of three": partial(UNEVEN, [3] * 20, 0.5 + 30 * np.eye(20)),
    "Two roles in shifts": partial(in_shifts, [24] * 2, 6 - 5.7 * np.eye(2)),
    "Three roles in shifts": partial(in_shifts, [24] * 3, 6 - 5.7 * np.eye(3)),
}


def trial(name: str, seed: int) -> dict[str, Any]:
    events, groups = SIMULATED[name](seed=seed)
    labels = {"dynnet": search(events, seed).labels} | rivals(events, seed)
    hits = {x: len(set(labels[x])) == len(set(groups)) for x in labels}
    ari = adjusted_rand_score(groups, labels["dynnet"])
    return {"network": name, **hits, "dynnet's ARI": ari}


def simulated(seeds: range) -> pd.DataFrame:
    tasks = (joblib.delayed(trial)(*task) for task in product(SIMULATED, seeds))
    rows = joblib.Parallel(-1)(tasks)
    return pd.DataFrame(rows).groupby("network", sort=False).mean()


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    found = simulated(range(2000, 2001 if quick else 2040))
    tables = {"communities_simulated": found.reset_index()}
    targets = [
        (f"{name}: share with the true K", share, 0.95, "at least")
        for name, share in found["dynnet"].items()
    ]
    if data is not None:
        folder, seeds = data / "events", range(1 if quick else 5)
        rows = {x: known_groups(folder / KNOWN[x][0], seeds) for x in KNOWN}
        known = pd.DataFrame.from_dict(rows, "index").rename_axis("data")
        tables["communities_groups"] = known.reset_index()
        email = email_targets(next((folder / "email_eu").iterdir()), quick)
        targets = known_targets(known) + email + targets
    columns = ["measure", "value", "goal", "sense"]
    table = pd.DataFrame(targets, columns=columns)
    is_real = ~table["measure"].str.contains("true K")
    shaped = ~table["measure"].str.startswith("High school")
    table["shaped the design"] = shaped.astype("boolean").where(is_real)
    return tables | {"communities_targets": table}
