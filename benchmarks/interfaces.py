"""The time and memory of every public feature.

Each feature runs once, with its defaults, on a small and a large input, after a warm-up
on a tiny one. Its memory is the peak of the process while it ran. Commands are timed in
a new process, imports included. The small and the large events come from the paper's
model. The chat comes from no model of ours: people in teams talk by day, and answer
within minutes.
"""

import contextlib
import io
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import dynnet as dn
from benchmarks.measure import _status_mb, discard, in_subprocess, timed

# Nodes, and duration or conversations, of an event stream; nodes and waves of a panel.
STREAMS = {
    "tiny": (20, 500),
    "tiny chat": (100, 2000),
    "small": (100, 1000),
    "large": (1000, 1500),
    "chat": (2000, 120_000),
}
PANELS = {"tiny": (8, 3), "small": (25, 4), "large": (60, 6)}

Features = Iterator[tuple[str, Callable[[], Any]]]


def chat(n_nodes: int, n_talks: int, days: int = 100, team: int = 50) -> dn.Events:
    """Return conversations among teammates, with times in days."""
    rng = np.random.default_rng(11)
    first = (n_nodes * rng.random(n_talks) ** 2).astype(int)
    second = first - first % team + (first + rng.geometric(0.2, n_talks)) % team
    begin = rng.integers(days, size=n_talks) + rng.beta(8, 8, n_talks)
    talk = np.repeat(
        np.arange(n_talks), rng.geometric(0.4, n_talks) * (first != second)
    )
    waits = pd.Series(rng.lognormal(-6, 1, len(talk))).groupby(talk)
    answers = waits.cumcount().to_numpy() % 2 == 1
    source = np.where(answers, second[talk], first[talk])
    target = np.where(answers, first[talk], second[talk])
    return dn.Events(source, target, begin[talk] + waits.cumsum(), directed=True)


def stream(size: str) -> dn.Events:
    if size.endswith("chat"):
        return chat(*STREAMS[size])
    n_nodes, duration = STREAMS[size]
    truth = dn.hawkes.paper_setting("I", n_nodes=n_nodes, n_communities=3, rng=11)
    return dn.hawkes.simulate(truth, duration, rng=11)


def panel(size: str) -> dn.Snapshots:
    return dn.latent.simulate_panel(*PANELS[size], absent=0.05, missing=0.02, rng=11)[0]


def draw(plot: Callable[..., Any], *arguments: Any) -> None:
    from matplotlib.figure import Figure

    figure = Figure()
    plot(*arguments, ax=figure.subplots())
    figure.savefig(io.BytesIO(), format="png")


def keeping(model: Any, data: Any, folder: Path) -> Features:
    yield "summary", model.summary
    yield "describe", model.describe
    yield "save", partial(model.save, folder / "fit.dynnet")
    yield "load", partial(dn.load, folder / "fit.dynnet")
    yield "write_report", partial(dn.write_report, model, data, folder / "report.html")


def event_features(size: str, folder: Path) -> Features:
    events, path = stream(size), folder / f"events_{size}.csv"
    frame, end = events.to_frame(), events.end
    frame.to_csv(path, index=False)
    train, test = events.split(0.8 * end)
    model, (i, j) = dn.CommunityHawkes(), events.nodes[:2]
    yield "read_events", partial(dn.read_events, path, directed=events.directed)
    yield (
        "Events.from_frame",
        partial(dn.Events.from_frame, frame, directed=events.directed),
    )
    yield "to_frame", events.to_frame
    yield "split", partial(events.split, end / 2)
    yield "onsets", partial(events.onsets, 1)
    yield "to_snapshots", partial(events.to_snapshots, end / 10)
    yield "fit, K=3, one timescale", partial(dn.CommunityHawkes(3, 1).fit, events)
    yield "fit, all defaults", partial(model.fit, train)
    yield "log_likelihood", partial(model.log_likelihood, events)
    yield "score", partial(model.score, test, history=train)
    yield (
        "intensity",
        partial(model.intensity, events, i, j, np.linspace(0, end, 1000)),
    )
    rows = np.linspace(0, len(events) - 1, 10_000).astype(int)
    asked = events.nodes[events.source[rows]], events.nodes[events.target[rows]]
    yield (
        "partner_proba, 10,000",
        partial(model.partner_proba, events, *asked, events.time[rows]),
    )
    yield "predict_counts", partial(model.predict_counts, train, horizon=end / 100)
    yield "surprise", partial(model.surprise, test, history=train)
    yield (
        "backtest",
        partial(dn.backtest, dn.CommunityHawkes(), events, horizon=end / 20),
    )
    yield "intervals", partial(model.intervals, train)
    future = partial(model.predict_proba, events, at=end, horizon=end / 100)
    yield "predict_proba", future
    yield "predict_proba, top 100", partial(future, top=100)
    yield "residuals", partial(model.residuals, train)
    yield "predictive_checks, 10", partial(model.predictive_checks, train, 10)
    yield "simulate", partial(model.simulate, end, rng=1)
    yield "plot.raster", partial(draw, dn.plot.raster, train, model)
    yield "plot.communities", partial(draw, dn.plot.communities, model, train)
    yield from keeping(model, train, folder)


def panel_features(size: str, folder: Path) -> Features:
    waves, path = panel(size), folder / f"ties_{size}.csv"
    waves.to_frame().to_csv(path, index=False)
    quick = dn.LatentSpaceVAR(draws=20, warmup=20)
    model = quick if size == "tiny" else dn.LatentSpaceVAR()
    yield "read_snapshots", partial(dn.read_snapshots, path)
    yield "Snapshots", partial(dn.Snapshots, waves.to_dense(), present=waves.present)
    yield (
        "fit, approximate",
        partial(dn.LatentSpaceVAR(method="approximate").fit, waves),
    )
    yield "fit, all defaults", partial(model.fit, waves)
    yield "predict_proba", model.predict_proba
    yield "forecast", model.forecast
    yield "forecast, top 100", partial(model.forecast, top=100)
    yield "forecast, 1,000 steps, top 10", partial(model.forecast, 1000, top=10)
    yield "forecast_values", model.forecast_values
    yield "groups", model.groups
    yield "movers", model.movers
    yield "backtest", partial(dn.backtest, model, waves)
    yield "distribution_checks", model.distribution_checks
    yield "impute", model.impute
    yield "predictive_checks", model.predictive_checks
    yield "simulate", partial(model.simulate, rng=1)
    yield "to_datatree", model.to_datatree
    yield "plot.latent_map", partial(draw, dn.plot.latent_map, model)
    yield from keeping(model, waves, folder)


def through_library(
    features: Callable[[str, Path], Features], sizes: list[str], folder: Path
) -> list[tuple[str, str, float, float]]:
    warnings.simplefilter("ignore")
    rows = []
    for size in sizes:
        for name, work in features(size, folder):
            Path("/proc/self/clear_refs").write_text("5")  # forgets the earlier peak
            seconds = timed(partial(discard, work)).seconds
            rows.append((name, size, seconds, _status_mb("VmHWM")))
    return [row for row in rows if not row[1].startswith("tiny")]


def through_command(arguments: list[str]) -> None:
    from dynnet.cli.commands import main

    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        if main(arguments):
            raise RuntimeError(said.getvalue())


def every_feature(folder: Path, quick: bool) -> pd.DataFrame:
    """Time each feature through the library, and each command."""
    rows = []
    for data, features, known, command, stem in [
        ("events", event_features, STREAMS, "communities", "events"),
        ("panel", panel_features, PANELS, "forecast", "ties"),
    ]:
        tiny = [size for size in known if size.startswith("tiny")]
        sizes = ["small"] if quick else list(known)[len(tiny) :]
        found = in_subprocess(through_library, features, tiny + sizes, folder).result
        for size in sizes:
            words = [
                command,
                f"{folder}/{stem}_{size}.csv",
                "--out",
                f"{folder}/{stem}",
                *["--directed"] * (size == "chat"),
            ]
            whole = timed(partial(in_subprocess, through_command, words))
            name = f"dynnet {command} --out"
            found.append((name, size, whole.seconds, whole.result.peak_mb))
        inputs = {size: describe(data, size) for size in sizes}
        rows += [(data, name, size, inputs[size], *rest) for name, size, *rest in found]
    columns = ["data", "feature", "size", "input", "seconds", "peak_mb"]
    return pd.DataFrame(rows, columns=columns)


def describe(data: str, size: str) -> str:
    if data == "events":
        return f"{STREAMS[size][0]:,} nodes, {len(stream(size)):,} events"
    return "{} nodes, {} waves".format(*PANELS[size])


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    """Measure every feature."""
    with tempfile.TemporaryDirectory() as folder:
        return {"interfaces_features": every_feature(Path(folder), quick)}
