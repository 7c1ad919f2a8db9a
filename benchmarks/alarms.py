"""`surprise` on email-Eu: ordinary days stay in their band, and a burst comes first.

The default model is fitted up to each of three days, and judges the next 28, which hold
no holiday longer than a day. A day is outside the 95% band if its p-value is below
0.05. The burst is 200 further mails within one working hour of the 15th day, between
two people of middling activity. Its rank is by p-value, among all pairs and among all
hours, and then among the hours that were busier than expected, since a holiday's empty
hours may rightly come before it. The alarms are the other hours with a q-value below
0.05. The first of the three cuts shaped the treatment of mails with many recipients.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import dynnet as dn
from benchmarks.real_events import read_log

LAST_DAYS = 150, 330, 497
DAYS, BURST = 28, 200
OUTSIDE = "days outside the band"


def with_burst(test: dn.Events) -> tuple[dn.Events, tuple[Any, Any], float]:
    """Return the events with a burst, its pair, and the start of its hour."""
    senders = pd.Series(test.source).value_counts().index
    source, target = senders[len(senders) // 2 :][:2]
    hours = (test.time - test.start) // 1
    hour = test.start + np.quantile(hours[hours // 24 == 14], 0.5, method="lower")
    planted = test.replace(
        source=np.append(test.source, [source] * BURST),
        target=np.append(test.target, [target] * BURST),
        time=np.append(test.time, hour + (np.arange(BURST) + 0.5) / BURST),
    )
    return planted, (test.nodes[source], test.nodes[target]), hour


def watch(events: dn.Events, day: int) -> dict[str, float]:
    train, later = events.split(24 * day)
    test, _ = later.split(24 * (day + DAYS))
    model, (planted, pair, hour) = dn.CommunityHawkes().fit(train), with_burst(test)
    days = model.surprise(test, train, "1D")
    pairs, hours = (model.surprise(planted, train, by) for by in ("pair", "1h"))
    busy = hours["observed"] > hours["expected"]
    alarms = (hours["q_value"] < 0.05).drop(hour)
    return {
        OUTSIDE: (days["p_value"] < 0.05).sum(),
        "burst's rank among pairs": pairs["p_value"].rank(method="max")[pair],
        "burst's rank among hours": hours["p_value"].rank(method="max")[hour],
        "among busy hours": hours["p_value"][busy].rank(method="max")[hour],
        "alarms, busy hours": (alarms & busy).sum(),
        "alarms, quiet hours": (alarms & ~busy).sum(),
    }


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    if data is None:
        return {}
    events, _ = read_log(data / "events", "email-Eu")
    rows = {day: watch(events, day) for day in (LAST_DAYS[:1] if quick else LAST_DAYS)}
    table = pd.DataFrame.from_dict(rows, "index").rename_axis("fitted up to day")
    worst = table.max()
    found = [
        ("largest share of days outside the 95% band", worst[OUTSIDE] / DAYS, 0.1),
        *((f"planted {x}, worst", worst[x], 1) for x in table.filter(like="rank")),
    ]
    targets = pd.DataFrame(found, columns=["measure", "value", "goal"])
    targets["measure"] = "email-Eu: " + targets["measure"]
    targets = targets.assign(**{"sense": "at most", "shaped the design": True})
    return {"alarms": table, "alarms_targets": targets}
