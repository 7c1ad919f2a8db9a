"""The added terms in forecasts and simulations, their choice, and the verdict."""

import copy
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import dynnet as dn
from dynnet.latent import Draws, Terms, estimator, sample_posterior, simulate_panel
from dynnet.latent.mcmc import chains, warmup
from dynnet.latent.model.terms import SWITCHES, pairs_with_past
from dynnet.latent.results import forecast as forecasts
from dynnet.latent.results.convergence import diagnose, in_words
from dynnet.latent.results.predictive_checks import distributions, misfits, replicate

pytestmark = pytest.mark.filterwarnings("ignore:The chains have not converged")

SHORT = {"draws": 100, "warmup": 150, "chains": 1}
WEIGHTS = {
    "memory": [1.0, 0.5, 0.3, 0.4],
    "reciprocity": [0.7],
    "transitivity": [1.5, -1.0],
    "own": [1.2],
}


def motionless(panel):
    """Return a draw with every term of the past, in which all distances stay zero."""
    zero, terms = np.zeros((1, 1, 1)), Terms(1).adding(list(WEIGHTS)[:3])
    weights = {name: np.array([values]) for name, values in WEIGHTS.items()}
    positions = np.zeros((1, *panel.present.shape, 1))
    law = zero, zero, zero
    draws = Draws(terms, 1, np.array([-1.5]), *law, positions, **weights)
    return replace(draws, counted=panel.observed)


def literal_wave(past):
    """Return every network of three nodes, and its probability after these waves."""
    last, ever = past[-1], np.max(past, axis=0)
    discounts = 0.75 ** np.arange(len(past))[::-1]
    share = np.tensordot(discounts, past, 1) / discounts.sum()
    closure = np.log1p(np.maximum(last, last.T) @ np.maximum(last, last.T))
    eta = -1.5 + last + 0.5 * share + 0.4 * ever + 0.7 * last.T
    eta += closure * np.where(ever, -1.0, 1.5)
    networks = np.zeros((64, 3, 3))
    networks[:, ~np.eye(3, dtype=bool)] = list(np.ndindex((2,) * 6))
    odds = np.exp((networks * (eta + 1.2 * networks.mT / 2)).sum(axis=(1, 2)))
    return networks, odds / odds.sum()


def test_two_steps_ahead_equal_the_sum_over_every_network_in_between():
    first = np.array([[0.0, 1, 0], [0, 0, 1], [0, 0, 0]])
    panel = dn.Snapshots([first], directed=True)
    networks, chances = literal_wave([first])
    later = [literal_wave([first, network])[1] for network in networks]
    exact = np.tensordot([chances, chances @ later], networks, 1)
    ours = np.nan_to_num(forecasts.forecast(motionless(panel), panel, steps=2))
    np.testing.assert_allclose(ours[0], exact[0], atol=1e-6)
    np.testing.assert_allclose(ours[1], exact[1], atol=0.015)


def test_a_replicate_has_the_mutual_ties_and_the_closure_of_its_draw():
    panel = dn.Snapshots(np.zeros((2, 3, 3)), directed=True)
    draws, rng = motionless(panel), np.random.default_rng(0)
    errors = []
    for _ in range(400):
        first, second = np.nan_to_num(replicate(draws, panel, rng).to_dense())
        networks, chances = literal_wave([first])
        partners = np.maximum(first, first.T)
        features = np.array([first, first.T, partners @ partners])
        counts = [
            np.c_[np.tensordot(y, features, ((1, 2), (1, 2))), (y * y.mT).sum((1, 2))]
            for y in (second[None], networks)
        ]
        errors.append(counts[0][0] - chances @ counts[1])
    assert (np.abs(np.mean(errors, axis=0)) < 4 * np.std(errors, axis=0) / 20).all()


@pytest.mark.parametrize("most", [1000, 0])
def test_coupled_pairs_and_top_agree_with_the_square(most, monkeypatch):
    monkeypatch.setattr(forecasts, "MAX_SIMULATED_NODES", most)
    panel, _ = simulate_panel(8, 3, absent=0.2, directed=True, rng=0)
    draws = motionless(panel)
    square = forecasts.forecast(draws, panel, steps=3).to_series().dropna()
    for request in {"top": 4}, {"pairs": [(7, 2), (0, 1)]}:
        table = forecasts.forecast(draws, panel, steps=3, **request)
        found = table.set_index(["step", "source", "target"])["probability"]
        np.testing.assert_allclose(found, square[found.index])


@pytest.mark.parametrize("seed", range(5))
def test_every_pair_with_a_past_is_listed(seed):
    panel, _ = simulate_panel(30, 4, -2.0, absent=0.3, directed=True, rng=seed)
    source, target = np.nonzero(~np.eye(30, dtype=bool))
    history = motionless(panel).history(panel, source, target, 4)
    has_past = (history.ties + history.reverse + history.shared)[0] > 0
    listed = np.zeros((30, 30), bool)
    for ends in pairs_with_past(panel, 4, transitivity=True):
        listed[ends] = listed[ends[::-1]] = True
    assert has_past.any() and listed[source, target][has_past].all()


def test_a_wave_that_was_not_observed_is_a_gap():
    ties = simulate_panel(8, 3, directed=True, rng=0)[0].to_dense()
    ties[1] = np.nan
    listed = dn.Snapshots(ties, directed=True)
    chances = [
        forecasts.forecast(motionless(panel), panel)
        for panel in (listed, listed.select([0, 2]))
    ]
    np.testing.assert_allclose(*chances)
    model = dn.LatentSpaceVAR(memory=True, **SHORT).fit(listed)
    assert model.impute()["probability"].between(0.001, 0.999).sum() == 56


def planted(term, n=30):
    rng = np.random.default_rng(0)
    _, paths = simulate_panel(n, 5, transition=0.9, innovation_cov=0.2, rng=rng)
    waves, effects = [np.zeros((n, n))], rng.normal(0, 1.0, n)
    for level, positions in zip([0, 1.2, -1.2, 0, 0.5], paths, strict=True):
        last = waves[-1] * (1 - np.eye(n))
        partners = np.maximum(last, last.T)
        added = {
            None: 0,
            "sociality": effects[:, None],
            "memory": 2.5 * last,
            "wave_effects": level,
            "reciprocity": 2.5 * last.T,
            "transitivity": -1.2 * np.log1p(partners @ partners) + 1,
        }[term]
        eta = added - 0.5 - dn.latent.distances(positions)
        waves.append(1.0 * (rng.random((n, n)) < expit(eta)))
    return dn.Snapshots(waves[1:], directed=True)


@pytest.mark.parametrize("term", [None, *SWITCHES])
def test_a_planted_term_is_chosen_and_none_without_one(term):
    model = dn.LatentSpaceVAR(**SHORT).fit(planted(term))
    if term is None:
        assert model.terms_ == []
    else:
        assert term in model.terms_ and model.evidence_.idxmax() == term


def test_a_switch_overrules_the_data():
    model = dn.LatentSpaceVAR(memory=False, wave_effects=True, **SHORT)
    model.fit(planted("memory", n=15))
    assert "memory" not in model.terms_ and "wave_effects" in model.terms_
    assert list(model.evidence_.index) == ["sociality", "reciprocity", "transitivity"]


def test_ties_that_hardly_change_are_forecast_and_noise_is_not_significant():
    rng, n = np.random.default_rng(0), 30
    lasting = np.triu(rng.random((n, n)) < 0.1, 1)
    waves = np.triu(lasting ^ (rng.random((6, n, n)) < 0.002), 1)
    noise = {f"x{k}": x + x.T for k, x in enumerate(rng.normal(size=(10, n, n)))}
    model = dn.LatentSpaceVAR(**SHORT)
    model.fit(dn.Snapshots(waves | waves.mT, dyad_covariates=noise))
    chance = model.forecast().to_numpy()[0]
    assert chance[waves.all(axis=0)].min() > 0.8
    assert chance[np.triu(~waves.any(axis=0), 1)].max() < 0.1
    rows = model.summary(0.95).filter(like="coefficients", axis=0)
    assert ((rows["lower"] > 0) | (rows["upper"] < 0)).sum() <= 2


@pytest.mark.parametrize("method", ["mcmc", "approximate"])
@pytest.mark.parametrize("directed", [False, True])
def test_two_modes_never_get_a_tie_within_a_side(method, directed, tmp_path):
    rng = np.random.default_rng(0)
    users, items = rng.integers(6, size=(2, 60))
    times = np.linspace(0, 3, 60, endpoint=False)
    events = dn.Events(users, items, times, directed=directed, two_mode=True, end=3)
    panel = events.to_snapshots(1)
    model = dn.LatentSpaceVAR(memory=True, method=method, **SHORT).fit(panel)
    model.save(tmp_path / "fit.dynnet")
    model, possible = dn.load(tmp_path / "fit.dynnet"), panel.risk_set.allows
    chance = np.nan_to_num(model.forecast(2))
    assert np.array_equal(chance[1] > 0, possible(*np.indices((12, 12))))
    assert chance[0, :6, 6:].mean() == pytest.approx(len(panel.ties) / 108, abs=0.15)
    assert len(model.forecast(top=500)) == 36 and model.impute().empty
    assert possible(*model.simulate(0).ties[:, 1:].T).all()
    assert model.forecast(pairs=[(2, 2)])["probability"][0] == pytest.approx(
        chance[
            0, panel.risk_set.find([2], "source"), panel.risk_set.find([2], "target")
        ]
    )


def test_chains_run_on_within_a_budget_of_work(monkeypatch):
    monkeypatch.setattr(chains, "_DEFAULT_DRAWS", 10)
    panel, settings = simulate_panel(6, 2, rng=0)[0], {"warmup": 20, "chains": 2}
    answers = iter([False, False, True])
    monkeypatch.setattr(chains, "is_precise", lambda verdict: next(answers))
    whole = sample_posterior(panel, draws=40, **settings).intercept.reshape(2, 40)
    kept = sample_posterior(panel, draws="auto", **settings).intercept.reshape(2, 10)
    np.testing.assert_array_equal(kept, whole[:, ::4])
    monkeypatch.setattr(chains, "is_precise", lambda verdict: False)
    monkeypatch.setattr(chains, "MAX_WORK", 1e8)
    one, two = (
        sample_posterior(panel, draws="auto", n_jobs=n, **settings) for n in (1, 2)
    )
    np.testing.assert_array_equal(one.positions, two.positions)


def stuck_below(n_dims, asked):
    """Return a diagnosis by which the map is stuck in fewer dimensions than these."""

    def verdict(draws, panel):
        asked.append(draws.terms.n_dims)
        row = (True, 1.0, 1000) if draws.terms.n_dims >= n_dims else (False, 2.0, 4)
        table = pd.DataFrame([(True, 1.0, 1000), row], ["forecast", "map"])
        return table.set_axis(["usable", "r_hat", "ess"], axis=1).assign(error=0.0)

    return verdict


@pytest.mark.parametrize(
    ("needed", "options", "used"),
    [
        (2, {}, 2),
        (4, {}, 4),
        (5, {}, 2),
        (4, {"n_dims": 2}, 2),
        (4, {"memory": False}, 2),
    ],
)
def test_a_stalled_plane_is_widened_if_that_helps(needed, options, used, monkeypatch):
    asked, work = [], []
    monkeypatch.setattr(chains, "diagnose", stuck_below(needed, asked))
    monkeypatch.setattr(chains, "_DEFAULT_DRAWS", 10)
    monkeypatch.setattr(chains, "MAX_WORK", 4e8)
    gather = chains._Run.extend
    monkeypatch.setattr(
        chains._Run, "extend", lambda run, n: (gather(run, n), work.append(run.work))[0]
    )
    switches = dict.fromkeys(SWITCHES, False) | {"memory": True} | options
    model = dn.LatentSpaceVAR(warmup=20, chains=2, **switches)
    model.fit(simulate_panel(8, 3, rng=0)[0])
    assert model.n_dims_ == model.positions_.sizes["dim"] == used
    assert (4 in asked) == (needed > 2 and not options)
    assert max(work) < 0.6 * chains.MAX_WORK


def test_branches_change_sides_and_keep_the_posterior(monkeypatch):
    """Two cliques hang on one node. On a line they can share a side or not."""
    ties = np.pad(np.kron(np.eye(2), 1 - np.eye(3)), (1, 0))
    ties[0, [1, 4]] = ties[[1, 4], 0] = 1
    panel, terms = dn.Snapshots([ties] * 2), Terms(1, wave_effects=True)

    def same_side(sweeps):
        places = sample_posterior(panel, terms, draws=sweeps, warmup=200, chains=1)
        places = places.positions[..., 0].mean(axis=1)
        return (places[:, 2] - places[:, 0]) * (places[:, 5] - places[:, 0]) > 0

    monkeypatch.setattr(chains, "_MOST_SWEEPS", 1)
    jumping = same_side(3000)
    monkeypatch.setattr(warmup, "branch_update", lambda *_: None)
    creeping = same_side(6000)
    assert jumping.mean() == pytest.approx(creeping.mean(), abs=0.04)
    assert np.diff(jumping).mean() > np.diff(creeping).mean()


def test_two_waves_get_memory_or_wave_effects():
    panel = planted("memory").select([0, 1])
    chosen = dn.LatentSpaceVAR(**SHORT).fit(panel).terms_
    assert "memory" in chosen and "wave_effects" not in chosen


def test_chains_that_differ_in_the_map_alone_get_a_split_verdict():
    panel, _ = simulate_panel(8, 3, rng=0)
    draws = sample_posterior(panel, Terms(sociality=True), draws=500, warmup=300)
    assert diagnose(draws, panel)["usable"].all()
    draws.positions[:500, 0] *= 3
    verdict = diagnose(draws, panel)
    assert verdict["usable"].tolist() == [True, True, False]
    words = in_words(verdict, draws=None, untried=["memory"], n_dims=2)
    assert "n_dims=4" in words and "n_dims" not in in_words(verdict, None, [], n_dims=4)
    assert "forecast can be used" in words and "not rely on the map" in words
    assert "memory=True" in words and "sociality" not in words and "draws" not in words


def test_the_method_follows_the_size(monkeypatch):
    model = dn.LatentSpaceVAR(**dict.fromkeys(SWITCHES, False), **SHORT)
    panel, _ = simulate_panel(10, 2, rng=0)
    assert model.fit(panel).method_ == "mcmc"
    monkeypatch.setattr(estimator, "MAX_AUTO_DYADS", 50)
    assert model.fit(panel).method_ == "approximate" and model.verdict_ is None


def test_distributions_agree_with_networkx():
    panel, _ = simulate_panel(25, 1, -1.0, directed=True, rng=0)
    graph = panel.to_networkx()[0].to_undirected()
    values = {
        "degree distribution": [degree for _, degree in graph.degree],
        "shared partners": [len(nx.common_neighbors(graph, *e)) for e in graph.edges],
    }
    for (name, label), count in distributions(panel).items():
        low, high = (int(label.split("-")[k]) for k in (0, -1))
        assert count == pd.Series(values[name]).between(low, high).sum()


def test_the_distributions_can_fail():
    cliques = dn.Snapshots([np.kron(np.eye(10), np.ones((3, 3)))] * 3)
    model = dn.LatentSpaceVAR(1, **dict.fromkeys(SWITCHES, False), **SHORT)
    failed = misfits(model.fit(cliques).distribution_checks(30, new_positions=True))
    assert failed == ["degree distribution", "shared partners"]
    assert not misfits(
        model.fit(simulate_panel(20, 3, n_dims=1, rng=0)[0]).distribution_checks(30)
    )


def test_classmates_who_are_all_alike_are_recalibrated():
    rng, group = np.random.default_rng(0), np.arange(100) // 20
    chances = np.where(group[:, None] == group, 0.3, 0.002)
    ties = np.triu(rng.random((4, 100, 100)) < chances, 1)
    model = dn.LatentSpaceVAR(draws=300, warmup=250, chains=1)
    model.fit(dn.Snapshots(ties | ties.mT))
    plain = copy.copy(model)
    plain.draws_ = replace(model.draws_, recalibration=None)
    after, before = (m.forecast(top=100)["probability"].mean() for m in (model, plain))
    assert 0.27 < after < before - 0.01 and after < 0.345
