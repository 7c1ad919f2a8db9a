"""The approximate fit recovers simulated truths, with every term."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import dynnet as dn
from dynnet.core.limits import LimitError
from dynnet.latent.approximate.fit import fit_approximate
from dynnet.latent.approximate.gradients import Controls
from dynnet.latent.approximate.langevin import Motion, Noise
from dynnet.latent.model.motion import DYNAMICS
from dynnet.latent.model.terms import SWITCHES, Terms
from dynnet.latent.results.forecast import forecast

SIZES = 70, 140
QUICK = {"iterations": 300, "rng": 0}


@pytest.mark.parametrize(
    ("dynamics", "pull", "family"),
    [
        ("var", 0.8, "bernoulli"),
        ("random_walk", 1, "poisson"),
        ("independent", 0, "bernoulli"),
    ],
)
def test_the_law_is_recovered_despite_gaps(dynamics, pull, family):
    start = 8.0 if pull == 1 else None
    panel, _ = dn.latent.simulate_panel(
        300,
        5,
        1.0,
        pull,
        3.0,
        start_cov=start,
        absent=0.1,
        missing=0.1,
        family=family,
        rng=0,
    )
    draws = fit_approximate(
        panel.select([0, 1, 3, 4]), Terms(2, dynamics, family), **QUICK
    )
    assert draws.intercept.mean() == pytest.approx(1, abs=0.1)
    assert np.linalg.svdvals(draws.transition).mean() == pytest.approx(pull, abs=0.05)
    assert np.linalg.trace(draws.innovation_cov).mean() == pytest.approx(6, rel=0.15)
    assert draws.recalibration is None


@pytest.mark.parametrize("directed", [False, True])
def test_every_term_is_recovered(directed):
    rng, n = np.random.default_rng(0), 150
    paths = dn.latent.simulate_positions(
        n, range(4), 0.8 * np.eye(2), np.eye(2), rng=rng
    )
    sender, receiver = rng.normal(0, 0.7, (2, n))
    receiver = receiver if directed else sender
    team, ties = rng.random(n) < 0.5, np.zeros((4, n, n))
    for wave, level in enumerate([0, 0.6, -0.6, 0]):
        eta = level + sender[:, None] + receiver + (team[:, None] == team)
        eta += 1.5 * ties[wave - 1] - dn.latent.distances(paths[wave])
        tied = rng.random((n, n)) < expit(eta)
        ties[wave] = tied if directed else np.triu(tied) | np.triu(tied).T
    panel = dn.Snapshots(ties, directed=directed, node_covariates={"team": team})
    terms = Terms(sociality=True, memory=True, wave_effects=True)
    draws = fit_approximate(panel, terms, **QUICK)
    assert draws.coefficients.mean() == pytest.approx(1, abs=0.12)
    assert draws.memory[:, [0, 1, 3]].sum(axis=1).mean() == pytest.approx(1.5, abs=0.25)
    assert -np.diff(draws.wave_effects.mean(axis=0))[1] == pytest.approx(1.2, abs=0.25)
    assert np.corrcoef(draws.sender.mean(axis=0), sender)[0, 1] > 0.85


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("n", SIZES)
def test_forecasts_rank_as_well_as_those_of_mcmc(n):
    panel, _ = dn.latent.simulate_panel(n, 4, 1.5, 0.9, 1.0, rng=0)
    train, upper = panel.select(slice(3)), np.triu_indices(n, 1)
    exact = dn.LatentSpaceVAR(draws=200, warmup=200, chains=1).fit(train).forecast()
    ours = forecast(
        fit_approximate(train, Terms(), **QUICK | {"iterations": 800}), train
    )
    aucs = [
        roc_auc_score(panel.to_dense()[3][upper], p.to_numpy()[0][upper])
        for p in (exact, ours)
    ]
    assert aucs[1] == pytest.approx(aucs[0], abs=0.01)


def test_threads_change_nothing():
    panel, _ = dn.latent.simulate_panel(1200, 2, innovation_cov=20.0, rng=0)
    one, two = (
        fit_approximate(panel, Terms(), rng=0, n_jobs=n, iterations=30) for n in (1, 2)
    )
    np.testing.assert_array_equal(one.positions, two.positions)


@pytest.mark.parametrize("n_dims", [1, 5])
@pytest.mark.parametrize("fill", [0, 1])
@pytest.mark.parametrize("n", SIZES)
def test_empty_and_complete_panels_stay_finite(fill, n_dims, n):
    ties = np.full((4, n, n), float(fill))
    present = np.ones((4, n), bool)
    present[1], present[:, 0] = False, False
    ties[1], ties[2], ties[:, 0], ties[:, :, 0] = 0, np.nan, 0, 0
    panel = dn.Snapshots(ties, present=present)
    terms = Terms(n_dims, sociality=True, memory=True)
    chance = forecast(fit_approximate(panel, terms, **QUICK), panel, pairs=[(1, 2)])
    assert chance["probability"][0] == pytest.approx(fill, abs=0.1)


def test_an_endless_gap_is_refused():
    panel = dn.Snapshots(np.zeros((3, 4, 4)), times=[0, 1, 10**9])
    with pytest.raises(LimitError, match="longer step"):
        fit_approximate(panel, Terms())


@pytest.mark.parametrize("memory", [False, True])
def test_hubs_and_lasting_ties_do_not_derail_the_chain(memory):
    rng, n = np.random.default_rng(0), 600
    activity = rng.pareto(1.2, n)
    lasting, *passing = rng.choice(n, (5, 600, 2), p=activity / activity.sum())
    rows = np.vstack(
        [np.insert([*lasting, *own], 0, t, axis=1) for t, own in enumerate(passing)]
    )
    panel = dn.Snapshots.from_codes(
        rows[rows[:, 1] != rows[:, 2]], nodes=range(n), times=range(4)
    )
    train, upper = panel.select(slice(3)), np.triu_indices(n, 1)
    draws = fit_approximate(train, Terms(memory=memory), **QUICK)
    tied = panel.to_dense()[3][upper]
    scored = np.flatnonzero(tied + (rng.random(len(tied)) < 0.02))
    chance = forecast(draws, train, pairs=np.transpose(upper)[scored])["probability"]
    assert roc_auc_score(tied[scored], chance) > 0.9


def test_a_noisy_gradient_leaves_the_variance_as_it_is():
    # The allowance for the noise is right in the limit of short steps.
    rng, shape = np.random.default_rng(0), (1, 5000, 1)
    motion = Motion(DYNAMICS["random_walk"], np.zeros(shape), np.eye(1), np.ones(1))
    noise, curvature = Noise(rng, shape), np.full(shape[:2], 40.0)
    jitter = 2 * curvature
    for _ in range(400):
        force = np.sqrt(jitter[..., None]) * rng.standard_normal(shape)
        motion.advance(force, curvature, jitter, noise())
    assert motion.positions.var() == pytest.approx(1, abs=0.08)


def test_a_wave_whose_map_is_too_large_is_evened_out():
    rng, unit = np.random.default_rng(0), np.eye(2)
    truth = dn.latent.simulate_positions(5000, range(4), 0.8 * unit, unit, rng=rng)
    sizes = np.array([1, 1.2, 1, 1 / 1.2])[:, None, None]
    motion = Motion(DYNAMICS["var"], sizes * truth, 0.8 * unit, np.ones(2))
    for _ in range(100):
        motion.even_out(np.arange(4), np.zeros(4), np.zeros(4))
    found = motion.positions.std(axis=(1, 2)) / truth.std(axis=(1, 2))
    np.testing.assert_allclose(found, 1, atol=0.02)


def test_reciprocity_and_transitivity_are_recovered():
    rng, n = np.random.default_rng(0), 200
    paths = dn.latent.simulate_positions(
        n, range(4), 0.8 * np.eye(2), 4 * np.eye(2), rng=rng
    )
    waves = [np.zeros((n, n))]
    for positions in paths:
        last = waves[-1]
        partners = np.maximum(last, last.T)
        eta = (
            last.T
            + 0.5 * np.log1p(partners @ partners)
            - dn.latent.distances(positions)
        )
        alone = eta + np.logaddexp(0, eta.T + 1.5) - np.logaddexp(0, eta.T)
        out = np.triu(rng.random((n, n)) < expit(alone), 1)
        waves.append(
            1.0 * out + np.tril(rng.random((n, n)) < expit(eta + 1.5 * out.T), -1)
        )
    panel = dn.Snapshots(waves[1:], directed=True)
    draws = fit_approximate(panel, Terms(reciprocity=True, transitivity=True), **QUICK)
    assert draws.recalibration is None
    assert draws.own.mean() == pytest.approx(1.5, abs=0.2)
    assert draws.reciprocity.mean() == pytest.approx(1, abs=0.2)
    assert draws.transitivity.mean(axis=0) == pytest.approx([0.5, 0.5], abs=0.12)


@pytest.mark.parametrize("shape", ["classes", "ring"])
def test_the_likeliest_pairs_can_tie_and_are_forecast_at_their_rate(shape):
    rng, nodes = np.random.default_rng(0), np.arange(600)
    apart = np.abs(nodes[:, None] - nodes)
    can = np.minimum(apart, 600 - apart) <= 5
    if shape == "classes":
        can = nodes[:, None] // 10 == nodes // 10
    ties = np.triu(can & (rng.random((3, 600, 600)) < 0.4), 1)
    panel = dn.Snapshots(ties | ties.mT)
    top = forecast(fit_approximate(panel, Terms(), **QUICK), panel, top=1500)
    assert can[top["source"], top["target"]].mean() > 0.95
    assert top["probability"][:60].mean() == pytest.approx(0.4, rel=0.2)


@pytest.mark.parametrize("family", ["negative_binomial", "ordinal", "lognormal"])
def test_values_in_classes_are_expected_at_their_mean(family):
    rng, nodes = np.random.default_rng(0), np.arange(400)
    can = np.triu(nodes[:, None] // 20 == nodes // 20, 1)
    values = 1.0 * rng.binomial(3, 0.1, (3, 400, 400))
    if family == "lognormal":
        values *= 1000 * rng.lognormal(0, 0.5, values.shape)
    panel = dn.Snapshots(values * can + (values * can).mT)
    off = dict.fromkeys(SWITCHES, False)
    model = dn.LatentSpaceVAR(family=family, method="approximate", **off).fit(panel)
    top = model.forecast(top=40)
    assert top["probability"].mean() == pytest.approx(1 - 0.9**3, rel=0.2)
    expected = model.forecast_values(pairs=top)["mean"].mean()
    assert expected == pytest.approx(values.mean(), rel=0.2)


def test_controls_stay_light_where_cells_cut_through_groups():
    rng, n = np.random.default_rng(0), 20_000
    positions = rng.normal(0, 100, (n // 20, 2)).repeat(20, axis=0)
    positions += rng.normal(size=(n, 2))
    ends, weight = Controls(positions, np.arange(n), reach=0.0).draw(rng)
    inside = weight[ends[0] // 20 == ends[1] // 20]
    assert inside.sum() ** 2 / (inside @ inside) > len(inside) / 2  # effective size


def test_values_that_are_not_sparse_are_refused_at_once_in_a_large_panel():
    values = np.random.default_rng(0).normal(size=(2, 1000, 1000))
    panel = dn.Snapshots(values, directed=True)
    with pytest.raises(LimitError, match="method='mcmc'"):
        dn.LatentSpaceVAR().fit(panel)
