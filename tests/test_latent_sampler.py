"""The sampler's draws, against the plain predictor and known truths."""

import pickle
import signal
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.special import expit

from dynnet import Snapshots
from dynnet.core.limits import LimitError
from dynnet.latent import Priors, Terms, sample_posterior, simulate_panel
from dynnet.latent.mcmc import chains
from dynnet.latent.mcmc.posterior import Posterior
from dynnet.latent.mcmc.warmup import Chain

SHORT = {"draws": 20, "warmup": 100, "chains": 1}


def log_likelihood(draws, panel):
    total = 0.0
    for wave, ties in enumerate(panel.to_dense()):
        counted = ~np.isnan(ties) & (panel.directed | np.tri(len(ties), dtype=bool))
        eta = draws.predictor(panel, wave, *np.nonzero(counted))
        if draws.terms.family == "poisson":
            total += stats.poisson.logpmf(ties[counted], np.exp(eta)).sum(axis=1)
        else:
            total += stats.bernoulli.logpmf(ties[counted], expit(eta)).sum(axis=1)
    return total


@pytest.mark.parametrize("n_dims", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("directed", [False, True])
def test_named_draws_give_the_likelihood_that_the_kernel_saw(n_dims, directed):
    rng, family = np.random.default_rng(n_dims), ["bernoulli", "poisson"][n_dims % 2]
    plain, _ = simulate_panel(
        9, 4, absent=0.2, directed=directed, family=family, rng=rng
    )
    trade = rng.normal(500, 100, (4, 9, 9))
    panel = Snapshots(
        plain.to_dense(),
        present=plain.present,
        directed=directed,
        node_covariates=pd.DataFrame({"age": rng.normal(40, 9, 9)}),
        dyad_covariates={"trade": trade + trade.mT},
    )
    terms = Terms(n_dims, "var", family, True, True, True, transitivity=True)
    draws = sample_posterior(panel, terms, **SHORT)
    assert np.ptp(draws.log_likelihood) > 1
    assert np.allclose(draws.log_likelihood, log_likelihood(draws, panel), atol=2e-3)
    assert np.array_equal(np.isnan(draws.positions[0, ..., 0]), ~panel.present)


def test_imputed_ties_are_those_in_the_likelihood():
    panel, _ = simulate_panel(9, 4, absent=0.2, missing=0.3, rng=0)
    draws = sample_posterior(panel, Terms(memory=True, transitivity=True), **SHORT)
    assert np.array_equal(draws.unknown, panel.unknown_dyads())
    total = log_likelihood(draws, panel)
    for (wave, source, target), tie in zip(draws.unknown, draws.imputed.T, strict=True):
        eta = draws.predictor(panel, wave, np.array([source]), np.array([target]))
        total += stats.bernoulli.logpmf(tie, expit(eta[:, 0]))
    assert np.allclose(draws.log_likelihood, total, atol=2e-3)


def test_a_covariates_units_change_only_its_coefficient():
    rng = np.random.default_rng(0)
    trade = rng.normal(size=(3, 25, 25))
    ties = rng.random(trade.shape) < expit(1.5 * trade - 1)
    for scale, shift in (1, 0), (1e6, 1e9):
        covariates = {"trade": scale * trade + shift}
        panel = Snapshots(ties, directed=True, dyad_covariates=covariates)
        draws = sample_posterior(panel, draws=100, warmup=200, chains=1)
        assert scale * draws.coefficients.mean() == pytest.approx(1.55, abs=0.25)


def test_large_counts_are_fitted():
    panel, _ = simulate_panel(12, 3, intercept=9.0, family="poisson", rng=0)
    draws = sample_posterior(
        panel, Terms(family="poisson"), draws=50, warmup=400, chains=1
    )
    assert draws.intercept.mean() == pytest.approx(9, abs=0.05)


def test_draws_do_not_depend_on_the_number_of_workers():
    panel, _ = simulate_panel(9, 3, missing=0.2, rng=0)
    one, two = (
        sample_posterior(panel, Terms(memory=True), draws=10, warmup=30, n_jobs=n)
        for n in (1, 2)
    )
    for name, values in one.arrays().items():
        assert np.array_equal(values, getattr(two, name)), name
    assert len(np.unique(one.intercept.reshape(4, -1)[:, -1])) == 4


def test_thinning_keeps_every_kth_draw(monkeypatch):
    panel, _ = simulate_panel(6, 2, rng=0)
    options = {"draws": 300, "warmup": 20, "chains": 1}
    whole = sample_posterior(panel, **options)
    monkeypatch.setattr(chains, "MAX_DRAW_BYTES", whole.positions.nbytes // 3)
    assert np.array_equal(
        sample_posterior(panel, **options).positions, whole.positions[::3]
    )
    monkeypatch.setattr(chains, "MAX_DRAW_BYTES", whole.positions.nbytes // 4)
    with pytest.raises(LimitError, match="draws"):
        sample_posterior(panel, **options)


def test_a_draw_gets_the_sweeps_that_the_slowest_parameter_needs():
    panel, positions = simulate_panel(6, 2, rng=0)
    model, rng = Posterior(panel, Terms(), Priors()), np.random.default_rng(0)
    two = [Chain(model, model.pack(positions), rng)] * 2
    states = rng.normal(size=(2000, model.layout.size - model.layout.transition))
    assert chains._sweeps_per_draw(two, states, sweep_work=1) == 1
    states[:, -1] = states[:200, -1].repeat(10)
    assert chains._sweeps_per_draw(two, states, sweep_work=1) == 3
    states[:1000, -1] += 10  # the chains disagree
    assert chains._sweeps_per_draw(two, states, sweep_work=1) == 8
    assert chains._sweeps_per_draw(two, states, chains.MAX_WORK) == 1


def test_a_huge_panel_is_refused_before_any_work():
    panel = Snapshots([sparse.csr_array((200_000, 200_000))] * 2)
    with pytest.raises(LimitError, match="approximate"):
        sample_posterior(panel)


def test_progress_is_shown_and_does_not_travel_to_a_cluster(capsys, monkeypatch):
    monkeypatch.setattr("dynnet.core.parallel._LOG_SECONDS", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    sample_posterior(simulate_panel(6, 2, rng=0)[0], progress=True, **SHORT)
    assert "sampling: 100% done" in capsys.readouterr().err
    assert pickle.loads(pickle.dumps(chains._Ticker(threading.Lock()))).bar is None


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_every_chain(n_jobs, monkeypatch):
    sweep, count = chains.Chain.sweep, []

    def counted(chain):
        count.append(None)
        if len(count) == 50:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return sweep(chain)

    monkeypatch.setattr(chains.Chain, "sweep", counted)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            sample_posterior(simulate_panel(6, 2)[0], draws=100_000, n_jobs=n_jobs)
    finally:
        signal.signal(signal.SIGINT, previous)
    stopped_at = len(count)
    time.sleep(0.3)
    assert len(count) <= stopped_at + n_jobs
