"""Real panels, fitted with every default and forecast against a lagged regression.

Each panel is binary, and keeps its direction, spacing, absences and missing dyads. All
waves but the last are fitted twice, with the seeds 0 and 1. The first fit is scored on
the observed dyads of the last wave, beside the lagged logistic regression of
`dn.backtest`. The gap is the largest difference between the two fits' forecasts, over
all pairs. Times are those of the slower fit, with its chains on every core.
The terms and the priors were shaped on sampson, vandebunt and s50, and the choice
of four dimensions on the workplace. The windsurfers' chains were studied too, but their
forecasts were held out. The targets on forecasts cover the other four.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import dynnet as dn
from benchmarks.measure import timed
from dynnet.evaluate.metrics import Forecast, measure
from dynnet.evaluate.rivals import REGRESSION, panel_rivals
from dynnet.evaluate.windows import panel_window

NAMES = ["windsurfers", "workplace", "sampson", "vandebunt", "s50"]
ROLES = dict.fromkeys(NAMES, "shaped the model") | {"windsurfers": "held out"}
SHAPED = {"shaped the design": True}
DIRECTED = "sampson", "vandebunt", "s50"
SCORES = ["auc", "average_precision", "log_loss"]
QUICK = {"draws": 50, "warmup": 50, "chains": 2}


def read_panel(data: Path, name: str) -> dn.Snapshots:
    threshold = 2 if name == "vandebunt" else 1
    folder = data / "panels" / name
    return dn.read_snapshots(folder, threshold=threshold, directed=name in DIRECTED)


def targets_table(rows: list[tuple[str, float, float, str]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["measure", "value", "goal", "sense"])


def compile_kernels() -> None:
    panel, _ = dn.latent.simulate_panel(6, 3, missing=0.2, directed=True, rng=0)
    terms = dn.latent.Terms(memory=True, reciprocity=True, transitivity=True)
    dn.latent.sample_posterior(panel, terms, draws=2, warmup=2, chains=1)


def study(panel: dn.Snapshots, settings: dict[str, Any]) -> dict[str, Any]:
    """Fit all waves but the last with two seeds, and forecast the last."""
    window, steps = panel_window(panel, panel.n_waves - 1), np.diff(panel.steps)[-1]
    fits = [
        timed(partial(dn.LatentSpaceVAR(rng=seed, **settings).fit, window.past))
        for seed in (0, 1)
    ]
    models = [fit.result for fit in fits]
    first, second = (model.forecast(int(steps)).to_numpy()[-1] for model in models)
    pairs, verdicts = window.scored(), pd.concat([model.verdict_ for model in models])
    chance = first[pairs.source, pairs.target]
    ours = measure(pairs, Forecast(chance, chance))
    rival = panel_rivals(window.past, pairs.source, pairs.target)[REGRESSION]
    theirs = measure(pairs, rival)
    r_hats = verdicts["r_hat"].groupby("part").max()
    return {
        "terms": " ".join(models[0].terms_),
        "dimensions": max(model.n_dims_ for model in models),
        "seeds that converged": sum(model.converged_ for model in models),
        **{f"R-hat, {part}": value for part, value in r_hats.items()},
        "R-hat, summary": max(model.summary()["r_hat"].max() for model in models),
        "fewest effective draws": verdicts["ess"].min(),
        "CPU seconds": max(fit.cpu_seconds for fit in fits),
        "seconds": max(fit.seconds for fit in fits),
        "gap between seeds": np.nanmax(np.abs(first - second)),
        **{score: ours[score] for score in SCORES},
        **{f"regression's {score}": theirs[score] for score in SCORES},
    }


def targets(table: pd.DataFrame) -> pd.DataFrame:
    four = table.drop(index="windsurfers")
    auc, precision = ((four[s] - four[f"regression's {s}"]).mean() for s in SCORES[:2])
    loss = four["log_loss"] / four["regression's log_loss"]
    converged = (table["seeds that converged"] == 2).sum()
    seconds, gap = table[["seconds", "gap between seeds"]].max()
    over = "Four real panels, against the lagged regression:"
    rows = [
        (f"{over} mean gain in AUC", auc, 0.025, "at least"),
        (f"{over} mean gain in average precision", precision, 0.025, "at least"),
        (f"{over} mean ratio of log loss", loss.mean(), 0.91, "at most"),
        (f"{over} largest ratio of log loss", loss.max(), 1, "at most"),
        ("Five real panels: converged with both seeds", converged, 5, "at least"),
        ("Five real panels: longest fit, seconds", seconds, 180, "at most"),
        ("Five real panels: largest gap between two seeds", gap, 0.05, "at most"),
    ]
    return targets_table(rows).assign(**SHAPED)


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    if data is None:
        return {}
    compile_kernels()
    rows = {}
    for name in NAMES:
        found = study(read_panel(data, name), QUICK if quick else {})
        rows[name] = {"role": ROLES[name], **found}
    table = pd.DataFrame.from_dict(rows, "index").rename_axis("panel")
    return {
        "panels_forecasts": table.filter(regex="role|auc|precision|loss"),
        "panels_convergence": table.filter(regex="role|terms|dim|seed|R-|draws|sec"),
        "panels_targets": targets(table),
    }
