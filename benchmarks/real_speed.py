"""How long the default event model takes on real logs, on the wall clock.

Each whole log is read beforehand, and fitted once on two threads with nothing given.
email-Eu is also fitted on one thread. On two again, it is asked for the chances of a
million partners at its own events' times, and forecast for all pairs a week ahead.
"""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import dynnet as dn
from benchmarks.communities import KNOWN, read_known
from benchmarks.measure import timed
from benchmarks.real_events import SPLIT_FILES, read_log

QUERIES = 1_000_000


def real_logs(folder: Path) -> dict[str, dn.Events]:
    logs = {name: read_log(folder, name)[0] for name in (*SPLIT_FILES, "CollegeMsg")}
    logs |= {name: read_known(folder / path)[0] for name, (path, _) in KNOWN.items()}
    (mail,) = (folder / "email_eu").iterdir()
    return logs | {
        "Wikipedia": read_log(folder, "Wikipedia")[0],
        "email-Eu": dn.read_events(mail, format="snap", directed=True),
    }


def questions(model: dn.CommunityHawkes, events: dn.Events) -> tuple[float, float]:
    """Return the seconds for the partners' chances, and for the week's forecast."""
    rng = np.random.default_rng(0)
    rows = np.sort(rng.integers(len(events), size=QUERIES))
    targets = events.nodes[rng.integers(events.n_nodes, size=QUERIES)]
    asked = events.nodes[events.source[rows]], targets, events.time[rows]
    partners = timed(partial(model.partner_proba, events, *asked), 2)
    # A forecast is kept with its events, so each run gets a copy of them.
    week = timed(lambda: model.predict_proba(events.replace(), horizon="7D"), 2)
    return partners.seconds, week.seconds


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    if data is None:
        return {}
    logs, rows = real_logs(data / "events"), {}
    for name in "Enron", "Workplace 2013", "CollegeMsg":  # compile
        dn.CommunityHawkes().fit(logs[name])
    for name in ["Enron", "email-Eu"] if quick else logs:
        fit = timed(partial(dn.CommunityHawkes(n_jobs=2).fit, logs[name]))
        size = {"nodes": logs[name].n_nodes, "events": len(logs[name])}
        rows[name] = size | {"seconds": fit.seconds, "CPU seconds": fit.cpu_seconds}
    table = pd.DataFrame.from_dict(rows, "index").rename_axis("data")
    serial = timed(partial(dn.CommunityHawkes(n_jobs=1).fit, logs["email-Eu"]))
    partners, week = questions(serial.result.set_params(n_jobs=2), logs["email-Eu"])
    mail = table.loc["email-Eu", "seconds"]
    found = [
        ("Default fit of email-Eu: seconds", mail, 10),
        ("Default fit of the slowest real log: seconds", table["seconds"].max(), 10),
        ("email-Eu: time on two threads over one", mail / serial.seconds, 1),
        ("email-Eu: seconds for a million partners' chances", partners, 1),
        ("email-Eu: seconds to forecast all pairs for a week", week, 3),
    ]
    targets = pd.DataFrame(found, columns=["measure", "value", "goal"])
    return {"real_speed": table, "real_speed_targets": targets.assign(sense="at most")}
