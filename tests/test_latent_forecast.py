"""Forecasts, replicates and their tables, from draws whose answers are known."""

import tracemalloc
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm

from dynnet.core.limits import LimitError
from dynnet.data.snapshots import Snapshots
from dynnet.latent.model.draws import Draws
from dynnet.latent.model.simulation import simulate_panel
from dynnet.latent.model.terms import Terms
from dynnet.latent.results import forecast as tables
from dynnet.latent.results.forecast import forecast, tie_probabilities
from dynnet.latent.results.predictive_checks import (
    predictive_checks,
    replicate,
    wave_statistics,
)
from dynnet.latent.results.values import impute

NORMAL = norm.ppf((np.arange(2000) + 0.5) / 2000)


def known_draws(panel, positions, intercept=1.0, pull=0.8, noise=0.5, **fields):
    unit = np.eye(positions.shape[-1])[None]
    positions = np.where(panel.present[..., None], positions, np.nan)[None]
    law = pull * unit, noise * unit, noise / (1 - pull**2) * unit
    draws = Draws(Terms(unit.shape[1]), 1, np.array([intercept]), *law, positions)
    return replace(draws, **{name: np.array([x], float) for name, x in fields.items()})


def motionless(panel, **fields):
    """Return draws in which every distance is zero for ever."""
    return known_draws(
        panel, np.zeros((*panel.present.shape, 1)), -1.0, noise=0, **fields
    )


def test_memory_follows_every_history_of_two_steps():
    panel = Snapshots([[[0, 1], [1, 0]]])
    chance = forecast(motionless(panel, memory=[2, 1, 0]), panel, steps=2)[:, 0, 1]
    first = expit(-1 + 2 + 1)
    second = first * expit(-1 + 2 + 1) + (1 - first) * expit(-1 + 0.75 / 1.75)
    np.testing.assert_allclose(chance, [first, second], atol=0.012)


def test_newcomers_get_fresh_sociality_and_no_history():
    panel = Snapshots(np.zeros((1, 2, 2)), directed=True)
    effects = {"sender": [1, 0], "receiver": [-1, 0], "sociality_sd": [2, 0]}
    draws = motionless(panel, memory=[0, 0, 0.5], **effects)
    chance = forecast(draws, panel, newcomers=["new"]).to_numpy()[0]
    assert chance[0, 2] == pytest.approx(expit(-1 + 1 + 0.5))
    assert chance[2, 0] == pytest.approx(expit(-1.5 + 2 * NORMAL).mean(), abs=0.02)


def test_wave_effects_are_fresh_and_covariates_are_the_last():
    road = np.array([5.0, 0.5])[:, None, None] * np.ones((2, 2))
    panel = Snapshots(np.zeros((2, 2, 2)), dyad_covariates={"road": road})
    draws = motionless(panel, coefficients=[-2], wave_effects=[0, 9], wave_sd=1.5)
    expected = expit(-2 + 1.5 * NORMAL).mean()
    assert forecast(draws, panel)[0, 0, 1] == pytest.approx(expected, abs=0.015)
    np.testing.assert_allclose(
        tie_probabilities(draws, panel)[:, 0, 1], expit([-11, 7])
    )


def test_the_plug_in_is_the_drafts_formula():
    panel = Snapshots(np.zeros((1, 2, 2)))
    draws = known_draws(panel, np.array([[[0.0], [5.0]]]))
    chance = forecast(draws, panel, steps=2, plug_in=True)[:, 0, 1]
    np.testing.assert_allclose(chance, expit(1 - np.array([4, 3.2])), rtol=1e-5)


@pytest.mark.parametrize("directed", [False, True])
def test_square_pairs_and_top_agree(directed):
    panel, positions = simulate_panel(12, 3, absent=0.2, directed=directed, rng=0)
    draws = known_draws(panel, positions, memory=[1, 1, 0], sender=positions[0, :, 0])
    square = forecast(draws, panel, steps=2).to_series().dropna()
    top = forecast(draws, panel, steps=2, top=5)
    named = forecast(draws, panel, steps=2, pairs=[(7, 2), (0, 1)])
    for table in top, named:
        found = table.set_index(["step", "source", "target"])["probability"]
        np.testing.assert_allclose(found, square[found.index])
    best = square[2].nlargest(10).to_numpy()[:: 1 if directed else 2][:5]
    np.testing.assert_allclose(top["probability"][5:], best)


def test_screening_finds_the_likeliest_pairs_among_many_newcomers(monkeypatch):
    panel, positions = simulate_panel(40, 2, 2.0, 0.95, 2.0, rng=0)
    draws = known_draws(panel, positions, 2.0, 0.95, 2.0, memory=[1, 1, 0])
    request = {"top": 20, "newcomers": range(100, 140)}
    exact = forecast(draws, panel, **request)
    monkeypatch.setattr(tables, "SHORTLIST", 0)
    pd.testing.assert_frame_equal(forecast(draws, panel, **request), exact)


def test_named_pairs_of_a_large_panel_need_no_square():
    panel = Snapshots.from_codes([], nodes=range(20_000), times=[0])
    draws = motionless(panel)
    tracemalloc.start()
    table = forecast(draws, panel, pairs=[(0, 19_999)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table["probability"][0] == pytest.approx(expit(-1))
    assert peak < 20_000**2 / 2
    with pytest.raises(LimitError, match="top="):
        forecast(draws, panel)


def test_imputation_lists_every_unobserved_dyad_and_no_absent_one():
    ties = np.zeros((2, 3, 3))
    ties[0, 0, 1] = ties[0, 1, 0] = ties[1] = np.nan
    panel = Snapshots(ties, list("abc"), present=[[1, 1, 1], [0, 1, 1]])
    draws = known_draws(panel, np.array([[0.0, 1, 9], [0, 2, 5]])[..., None])
    table = impute(draws, panel)
    assert table.iloc[:, :3].to_numpy().tolist() == [[0, "a", "b"], [1, "b", "c"]]
    np.testing.assert_allclose(table["probability"], expit([0, -2]))
    assert np.isnan(tie_probabilities(draws, panel)[1, 0]).all()


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"steps": 0}, "steps"),
        ({"steps": 10**9}, "steps"),
        ({"top": 0}, "top"),
        ({"top": 1, "pairs": [(0, 1)]}, "not both"),
        ({"pairs": [(0, 7)]}, "not among the nodes"),
        ({"pairs": [(1, 1)]}, "two different"),
        ({"pairs": (0, 1)}, "list of"),
        ({"newcomers": [1]}, "already"),
    ],
)
def test_bad_requests_name_their_cause(request_, cause):
    panel = Snapshots(np.zeros((1, 2, 2)))
    with pytest.raises(ValueError, match=cause):
        forecast(motionless(panel), panel, **request_)


def test_statistics_agree_with_networkx():
    panel, _ = simulate_panel(25, 2, directed=True, rng=0)
    before, now = panel.to_networkx()
    plain = now.to_undirected()
    assert wave_statistics(panel).iloc[1].tolist() == pytest.approx(
        [
            nx.density(now),
            np.std([degree for _, degree in plain.degree]),
            sum(nx.triangles(plain).values()) / 3,
            np.mean([now.has_edge(*edge) for edge in before.edges]),
            nx.reciprocity(now),
        ]
    )


@pytest.mark.parametrize("new_positions", [False, True])
def test_replicates_keep_the_design_and_fit_their_own_model(new_positions):
    panel, positions = simulate_panel(40, 4, absent=0.1, missing=0.1, rng=0)
    draws = known_draws(panel, positions)
    before = draws.positions.copy()
    copy = replicate(draws, panel, 0, new_positions)
    np.testing.assert_array_equal(np.isnan(copy.to_dense()), np.isnan(panel.to_dense()))
    np.testing.assert_array_equal(draws.positions, before)
    right, wrong = (
        predictive_checks(one, panel, 20, new_positions)["p_value"]
        for one in (draws, known_draws(panel, positions, intercept=2.5))
    )
    assert 0.2 < right.mean() < 0.8
    assert wrong["density"].min() > 0.95


def test_a_long_forecast_keeps_few_of_its_paths():
    panel, positions = simulate_panel(30, 2, rng=0)
    draws = known_draws(panel, positions)
    tracemalloc.start()
    table = forecast(draws, panel, steps=250, top=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(table) == 250
    assert peak < 250 * 4000 * 30 * 2 * 4 / 2


def test_the_likeliest_pairs_are_not_those_with_the_luckiest_paths():
    # Positions are drawn afresh, so every pair has the same chance.
    panel, positions = simulate_panel(800, 1, rng=0)
    draws = known_draws(panel, positions, 1.0, 0.0, 16.0)
    apart = np.hypot(*np.random.default_rng(0).normal(0, 32**0.5, (2, 10**6)))
    found = forecast(draws, panel, top=100)["probability"]
    assert found.mean() == pytest.approx(expit(1 - apart).mean(), rel=0.1)
