"""Held-out prediction shows a model nothing that it is asked to predict."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

from dynnet.latent.model.simulation import simulate_panel
from dynnet.latent import selection

PANEL = simulate_panel(60, 6, absent=0.1, missing=0.1, directed=True, rng=0)[0]


class Constant(BaseEstimator):
    """Predicts `chance` divided by the number of steps, and keeps what it was shown."""

    shown = []

    def __init__(self, chance=0.2):
        self.chance = chance

    def fit(self, panel):
        self.shown.append(panel)
        return self

    def forecast(self, steps, pairs):
        step = np.arange(1, steps + 1).repeat(len(pairs))
        return pd.DataFrame({"step": step, "probability": self.chance / step})

    def impute(self):
        unknown = self.shown[-1].to_frame().query("value != value")
        return unknown.drop(columns="value").assign(probability=self.chance)


def test_a_rolling_origin_sees_only_the_past_and_bridges_gaps():
    table = selection.rolling_origin(Constant(), PANEL.select([0, 1, 2, 5]), origins=9)
    assert [seen.times.tolist() for seen in Constant.shown[-2:]] == [[0, 1], [0, 1, 2]]
    by_time = table.groupby("time")
    assert by_time["probability"].max().tolist() == [0.2, 0.2 / 3]
    assert by_time.size().tolist() == PANEL.n_dyads[[2, 5]].tolist()
    assert by_time["tied"].sum().tolist() == PANEL.summary()["ties"][[2, 5]].tolist()


def test_hidden_dyads_are_hidden_in_both_directions():
    table = selection.hidden_dyads(Constant(), PANEL)
    wave, source, target = table[["time", "source", "target"]].to_numpy().T
    seen = Constant.shown[-1].to_dense()
    assert np.isnan([seen[wave, source, target], seen[wave, target, source]]).all()
    np.testing.assert_array_equal(table["tied"], PANEL.to_dense()[wave, source, target])
    assert len(table) == pytest.approx(0.1 * PANEL.n_dyads.sum(), rel=0.15)


def test_a_weight_counts_as_so_many_rows():
    table = pd.DataFrame({"probability": [0.6, 0.3, 0.7], "tied": [True, False, False]})
    weighted, repeated = table.assign(weight=[1, 3, 1]), table.loc[[0, 1, 1, 1, 2]]
    for rows in weighted, repeated:
        scores = selection.score_predictions(rows).tolist()
        assert scores == pytest.approx([0.75, np.log(0.6 * 0.7**3 * 0.3) / 5])


@pytest.mark.parametrize("holdout", ["waves", "dyads"])
def test_the_true_density_wins(holdout):
    density = len(PANEL.ties) / PANEL.n_dyads.sum()
    grid = {"chance": [0.02, density, 0.8]}
    table = selection.compare_models(Constant(), PANEL, grid, holdout)
    assert table.attrs["best"] == {"chance": density}
    assert (table["behind"] > 2 * table["standard_error"]).tolist() == [
        False,
        True,
        True,
    ]


def test_bad_requests_name_their_cause():
    with pytest.raises(ValueError, match="three observed waves"):
        selection.rolling_origin(Constant(), PANEL.select([0, 1]))
    with pytest.raises(ValueError, match="share=0"):
        selection.hidden_dyads(Constant(), PANEL, share=0)
    with pytest.raises(ValueError, match="holdout"):
        selection.compare_models(Constant(), PANEL, {}, "nodes")
