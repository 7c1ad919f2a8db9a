"""All five real panels, fitted and forecast with every default.

Each is made binary and symmetric, and keeps its true spacing, absences and missing
dyads. The last column is the share of pairs that get a finite forecast.
"""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

import dynnet as dn
from benchmarks.measure import timed
from benchmarks.panels import QUICK, RIVALS, read_panel


def default_fit(panel: dn.Snapshots, **settings: Any) -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fit = timed(lambda: dn.LatentSpaceVAR(rng=0, **settings).fit(panel))
    chance = fit.result.forecast().to_numpy()[0][~np.eye(panel.n_nodes, dtype=bool)]
    return {
        "nodes": panel.n_nodes,
        "waves": panel.n_waves,
        "converged": fit.result.converged_,
        "largest R-hat": fit.result.summary()["r_hat"].max(),
        "CPU seconds": fit.cpu_seconds,
        "pairs forecast": np.isfinite(chance).mean(),
    }


def run(data: Path | None, quick: bool) -> dict[str, pd.DataFrame]:
    if data is None:
        return {}
    fits = {
        name: default_fit(read_panel(data, name), **(QUICK if quick else {}))
        for name in [*RIVALS, "windsurfers"]
    }
    return {
        "panels_defaults": pd.DataFrame.from_dict(fits, "index").rename_axis("panel")
    }
