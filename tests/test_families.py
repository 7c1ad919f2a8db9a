"""Scores, dispersed counts and continuous ties, against SciPy and Geweke's test."""

import numpy as np
import pytest
from scipy import stats

import dynnet as dn
from dynnet.latent import Terms, distances, geweke_test, simulate_panel
from dynnet.latent.model.family import MutualTies, Poisson
from dynnet.latent.model.family_choice import choose_family
from dynnet.latent.model.gaussian import CorrelatedGaussian, Gaussian
from dynnet.latent.model.lognormal import Lognormal
from dynnet.latent.model.negative_binomial import NegativeBinomial
from dynnet.latent.model.ordinal import Ordinal
from dynnet.latent.model.terms import SWITCHES
from dynnet.latent.results.predictive_checks import misfits
from dynnet.latent.selection import rolling_origin
from dynnet.latent.theory import families as chapter
from dynnet.latent.theory.geweke import awkward_panel

pytestmark = pytest.mark.filterwarnings("ignore::dynnet.ConvergenceWarning")
LEVELS = np.array([-1, 0, 1, 4])
VALUED = "negative_binomial", "ordinal", "gaussian", "lognormal"
SHORT = {"draws": 150, "warmup": 200, "chains": 2} | dict.fromkeys(SWITCHES, False)


def negative_binomial(values, eta, own):
    size = np.exp(own[1] * eta - own[0])
    return stats.nbinom.logpmf(values, size, size / (size + np.exp(eta)))


def ordinal(values, eta, own):
    cuts = np.array([-np.inf, -np.exp(own[0]), 0, np.exp(own[1]), np.inf])
    rank, cdf = np.searchsorted(LEVELS, values), stats.logistic(eta).cdf
    return np.log(cdf(cuts[rank + 1]) - cdf(cuts[rank]))


def gaussian(values, eta, own):
    return stats.norm.logpdf(values, eta, np.exp(own[0]))


def correlated(values, eta, own):
    """Give each direction half of its pair's log density."""
    cov = np.exp(2 * own[0]) * np.where(np.eye(2), 1, np.tanh(own[1]))
    errors = (values - eta).reshape(2, -1).T
    return np.tile(stats.multivariate_normal.logpdf(errors, cov=cov), 2) / 2


def lognormal(values, eta, own):
    chance = stats.logistic.cdf(own[0] + np.exp(own[1]) * eta)
    size = stats.lognorm.pdf(values, np.exp(own[2]), scale=np.exp(eta))
    return np.log(np.where(values > 0, chance * size, 1 - chance))


CASES = {
    "amounts": (Lognormal(), lognormal, [0.4, -0.3, -0.2], 0),
    "counts": (NegativeBinomial(), negative_binomial, [0.7, 0.6], 0),
    "nearly Poisson": (NegativeBinomial(), negative_binomial, [-5.0, 0], 0),
    "huge counts": (NegativeBinomial(), negative_binomial, [-1.0, -0.1], 10),
    "scores": (Ordinal(LEVELS), ordinal, [0.5, -0.3], 0),
    "continuous": (Gaussian(), gaussian, [-0.4], 0),
    "correlated": (CorrelatedGaussian(), correlated, [0.3, -0.8], 0),
}


def run_kernel(family, values, weights, eta, own):
    rows = [np.array(row, np.float32) for row in (values, weights, eta)]
    residual, slopes = np.empty_like(rows[0]), np.zeros(len(own))
    return family.density(*rows, own, residual, slopes, True), residual, slopes


@pytest.mark.parametrize("case", CASES)
def test_each_kernel_and_its_slopes_equal_scipy(case):
    family, literal, own, shift = CASES[case]
    rng, own = np.random.default_rng(0), np.array(own)
    eta, weights = (
        rng.uniform(-6, 4, 400) + shift,
        np.tile(rng.choice([0, 1, -2], 200), 2),
    )
    values = family.draw(eta + rng.normal(0, 0.3, 400), own, rng)
    total, residual, slopes = run_kernel(family, values, weights, eta, own)

    def exact(eta, own):
        return weights @ literal(values, eta, own)

    assert total == pytest.approx(exact(eta, own), abs=2e-3)
    by_eta = [
        exact(eta + h, own) - exact(eta - h, own) for h in 1e-4 * np.eye(400)[::9]
    ]
    np.testing.assert_allclose(residual[::9], np.divide(by_eta, 2e-4), atol=1e-3)
    by_own = [
        exact(eta, own + h) - exact(eta, own - h) for h in 1e-4 * np.eye(len(own))
    ]
    np.testing.assert_allclose(slopes, np.divide(by_own, 2e-4), atol=0.05)
    if not family.paired:
        found = family.log_density(values, eta[None], own[None])[0]
        np.testing.assert_allclose(found, literal(values, eta, own), atol=1e-6)


@pytest.mark.parametrize(
    ("family", "own"), [(MutualTies(), [1.2]), (CorrelatedGaussian(), [0.3, 0.8])]
)
def test_a_pair_is_its_first_direction_times_the_second_given_it(family, own):
    rng, own = np.random.default_rng(0), np.array(own)
    eta = rng.normal(size=60)
    values = family.draw(eta, own, rng)
    first = family.log_density(np.r_[values[:30], np.full(30, np.nan)], eta, own)[:30]
    second = family.log_density(values, eta, own)[30:]
    joint = run_kernel(family, values, np.ones(60), eta, own)[0]
    assert joint == pytest.approx(first.sum() + second.sum(), abs=1e-3)


@pytest.mark.parametrize("gap", [50.0, 350.0])
def test_the_ordinal_kernel_holds_for_far_cutpoints(gap):
    # A chain can stray there in a wave that hardly uses a level.
    family, own = Ordinal([-2, -1, 0, 1, 2, 3]), np.log([1, gap, gap, 1])
    values, eta = family.levels, np.zeros(6)
    exact = family.log_density(values, eta, own).sum()
    assert exact == pytest.approx(-4 * gap - 2 + 2 * np.log((1 - np.exp(-1)) / 2))
    total = run_kernel(family, values, np.ones(6), eta, own)[0]
    assert total == pytest.approx(exact, abs=1e-3)


def test_a_very_far_pair_with_the_lowest_score_feels_no_pull():
    total, residual, _ = run_kernel(Ordinal(), [0], [1], [-500], np.zeros(2))
    assert abs(total) < 1e-6 and abs(residual[0]) < 1e-6


def test_a_masked_direction_leaves_a_plain_normal():
    values, eta, own = np.array([1.0, 0]), np.array([0.2, 5]), np.array([0.3, 0.8])
    total = run_kernel(CorrelatedGaussian(), values, [1, 0], eta, own)[0]
    assert total == pytest.approx(gaussian(values, eta, own)[0], abs=1e-5)


@pytest.mark.parametrize(
    "case", ["counts", "scores", "continuous", "correlated", "amounts", "poisson"]
)
def test_mean_chance_and_curvature_agree_with_the_draws(case):
    family, _, own, _ = CASES.get(case, (Poisson(), None, [], 0))
    own, eta = np.array(own), np.full(100_000, 0.6)
    values = family.draw(eta, own, np.random.default_rng(0))
    residual = run_kernel(family, values, np.ones(len(eta)), eta, own)[1]
    found = [
        f(eta[:2], own)[0]
        for f in (family.mean, family.tie_probability, family.curvature)
    ]
    assert found[:2] == pytest.approx([values.mean(), np.mean(values > 0)], rel=0.04)
    assert found[2] == pytest.approx(residual.var(), rel=0.1)


@pytest.mark.parametrize("family", VALUED)
@pytest.mark.parametrize("with_terms", [False, True])
def test_gewekes_test_passes(family, with_terms):
    layout = awkward_panel(directed=with_terms, covariates=with_terms)
    if family == "ordinal":
        layout = layout.with_ties(
            np.array([[3, 0, 1], [3, 0, 3], [3, 0, 4]]), LEVELS[[0, 2, 3]]
        )
    switches = dict.fromkeys(SWITCHES, with_terms)
    switches["transitivity"] &= family != "gaussian"
    scores = geweke_test(layout, Terms(family=family, opening=with_terms, **switches))
    assert "own" in scores and np.abs(scores.to_numpy()).max() < 5


@pytest.mark.parametrize(
    ("check", "family", "wrong"),
    [
        (chapter.check_counts, NegativeBinomial, Poisson),
        (chapter.check_scores, Ordinal, lambda: Ordinal([0, 1, 3, 4])),
        (chapter.check_continuous, CorrelatedGaussian, Gaussian),
    ],
)
def test_each_claim_notices_the_wrong_kernel(check, family, wrong, monkeypatch):
    error, tolerance = check.measure()
    assert error <= tolerance
    monkeypatch.setattr(family, "density", staticmethod(wrong().density))
    error, tolerance = check.measure()
    assert error > tolerance


def panel_of(*values):
    cells = np.resize(values, (2, 12, 12))
    return dn.Snapshots(cells, directed=True)


@pytest.mark.parametrize(
    ("values", "family"),
    [
        ([0, 1, 1, np.nan, 0], "bernoulli"),
        ([0, 1, 2, 3, 17], "negative_binomial"),
        ([*range(30), 500], "negative_binomial"),
        ([0, 1, 2, 4, 8] * 30 + [12], "negative_binomial"),
        ([-1, 0, 1, 2, 4], "ordinal"),
        ([0, 0.5, 1, 1.5, 2], "ordinal"),
        ([0.31, -2.2, 0, 7.9, 1], "gaussian"),
        ([-31, -2, 0, 79, 1], "gaussian"),
    ],
)
def test_auto_picks_from_the_values(values, family):
    assert choose_family(panel_of(*values)) == family


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([0, 1, 2, 3, 0], {}, "scores or counts.*family='ordinal'"),
        ([0, 25, 50, 75, 100], {}, "scores or counts"),
        ([*range(100), 2.5], {}, "has 2.5"),
        ([1, 2, 3, 4, 5] * 30 + [99], {}, r"has 99.*codes=\{99: None\}"),
        ([-2, -1, 0, 1, 2] * 30 + [98, 99], {}, "has 98"),
        ([1, 2, 3, 4, 5] * 30 + [2.5], {"family": "ordinal"}, "has 2.5"),
        ([0, 3, 40, -99, 1], {}, r"codes=\{-99: None\}"),
        ([0, 3, 2.5, 1, 1], {"family": "negative_binomial"}, "needs counts.*2.5"),
        ([0, 3, -1, 1, 1], {"family": "poisson"}, "needs counts.*-1"),
        (range(50), {"family": "ordinal"}, "2 to 30 different values"),
        ([2], {"family": "ordinal"}, "has 1"),
        ([2], {"family": "gaussian"}, "all are 2"),
        ([0.3, 2.71], {"family": "gaussian", "transitivity": True}, "transitivity"),
        ([0.3, 2.71], {"family": "gaussian", "method": "approximate"}, "sparse"),
        ([0, 1], {"family": "normal"}, "'auto'.*'gaussian'"),
    ],
)
def test_unclear_or_unsuitable_values_are_refused(values, options, message):
    with pytest.raises(ValueError, match=message):
        dn.LatentSpaceVAR(**options).fit(panel_of(*values))


@pytest.mark.parametrize(
    ("family", "row", "truth"),
    [
        ("negative_binomial", "dispersion", 1),
        ("ordinal", "cutpoints[3]", 2),
        ("gaussian", "noise_sd", 1),
        ("lognormal", "log_amount_sd", 1),
    ],
)
def test_a_fit_recovers_forecasts_and_is_saved(family, row, truth, tmp_path):
    panel, _ = simulate_panel(
        30, 5, 2.5, family=family, missing=0.05, absent=0.05, rng=1
    )
    model = dn.LatentSpaceVAR(family=family, **SHORT).fit(panel.select(slice(-1)))
    for name, value in (row, truth), ("intercept", 2.5):
        assert (
            abs(model.summary().loc[name, "mean"] - value)
            < 3.5 * model.summary().loc[name, "sd"]
        )
    future, seen = model.forecast_values().sel(step=1), panel.to_dense()[-1]
    known, lower, upper = (
        ~np.isnan(seen),
        future["lower"].values,
        future["upper"].values,
    )
    assert ((lower <= seen) & (seen <= upper))[known].mean() > 0.85
    assert ((lower < seen) & (seen < upper))[known].mean() < 0.95
    assert "dispersion" not in misfits(model.predictive_checks(30))
    model.save(tmp_path / "model.dynnet")
    loaded = dn.load(tmp_path / "model.dynnet")
    assert loaded.family_ == family and loaded.forecast_values().sel(step=1).equals(
        future
    )


@pytest.mark.parametrize("family", VALUED)
def test_terms_are_chosen_for_each_family(family):
    panel, _ = simulate_panel(14, 4, 3.0, family=family, directed=True, rng=0)
    frozen = panel.to_dense()
    frozen[1:, :10] = frozen[0, :10]
    model = dn.LatentSpaceVAR(family=family, draws=100, warmup=150, chains=1)
    assert "memory" in model.fit(dn.Snapshots(frozen, directed=True)).terms_
    assert "in all earlier waves" in model.describe() and family in str(model)


@pytest.mark.parametrize(
    ("family", "row", "truth"),
    [
        ("negative_binomial", "variance_power", 2),
        ("ordinal", "cutpoints[3]", 2),
        ("lognormal", "tie_slope", 1),
    ],
)
def test_the_approximate_fit_learns_a_familys_own_parameters(family, row, truth):
    panel, _ = simulate_panel(120, 3, 1.0, 0.9, 1.0, family=family, rng=0)
    model = dn.LatentSpaceVAR(family=family, method="approximate", **SHORT).fit(panel)
    means = model.summary()["mean"]
    assert means[[row, "intercept"]].tolist() == pytest.approx([truth, 1], abs=0.25)


def test_the_unit_of_continuous_values_does_not_matter():
    panel, _ = simulate_panel(
        12, 4, family="gaussian", directed=True, missing=0.05, rng=0
    )
    terms = SHORT | {"memory": True, "reciprocity": True, "sociality": True}
    fits = [
        dn.LatentSpaceVAR(**terms).fit(dn.Snapshots(values, directed=True))
        for values in (panel.to_dense(), 1024 * panel.to_dense() + 2**20)
    ]
    small, large = (fit.forecast_values(steps=2).to_dataarray() for fit in fits)
    np.testing.assert_allclose((large - 2**20) / 1024, small, atol=0.35)
    rows = ["memory[last tie]", "correlation_same_wave"]
    np.testing.assert_allclose(
        *(fit.summary().loc[rows, "mean"] for fit in fits), atol=0.04
    )


def test_the_checks_see_counts_that_vary_too_much():
    panel, _ = simulate_panel(20, 4, 6.0, family="negative_binomial", rng=0)
    model = dn.LatentSpaceVAR(family="poisson", **SHORT).fit(panel)
    assert "dispersion" in misfits(model.predictive_checks(30))


def test_future_covariates_move_the_forecast():
    rng = np.random.default_rng(0)
    tariff = rng.normal(size=(3, 10, 10))
    values = 3 * tariff + rng.normal(size=tariff.shape)
    panel = dn.Snapshots(values, directed=True, dyad_covariates={"tariff": tariff})
    model = dn.LatentSpaceVAR(**SHORT).fit(panel)
    future = {"tariff": tariff[-1] + np.array([1, -2])[:, None, None]}
    change = model.forecast_values(2, covariates=future) - model.forecast_values(2)
    weight = model.summary().loc["coefficients[tariff]", "mean"]
    assert weight == pytest.approx(3, abs=0.2)
    np.testing.assert_allclose(
        change["mean"][:, 0, 1], [weight, -2 * weight], atol=0.02
    )
    assert model.forecast(covariates={"tariff": np.full((10, 10), 9)}).min() > 0.99
    with pytest.raises(ValueError, match="'tax' is none of the covariates"):
        model.forecast(covariates={"tax": tariff[-1]})
    with pytest.raises(ValueError, match="has shape"):
        model.forecast(2, covariates={"tariff": tariff})


def test_values_of_named_pairs_equal_those_of_the_square():
    panel, _ = simulate_panel(10, 4, 2.0, family="ordinal", directed=True, rng=0)
    terms = SHORT | dict.fromkeys(["memory", "reciprocity", "transitivity"], True)
    model = dn.LatentSpaceVAR(family="ordinal", **terms).fit(panel)
    square, table = (
        model.forecast_values(2),
        model.forecast_values(2, pairs=[(7, 2), (2, 7)]),
    )
    expected = square["mean"].values[:, [7, 2], [2, 7]].ravel()
    np.testing.assert_allclose(table["mean"], expected, atol=0.06)
    assert np.isin(table[["lower", "upper"]], panel.levels).all()


@pytest.mark.parametrize(
    ("levels", "least"), [([1, 2, 3, 4, 5], 2), ([-2, -1, 1, 2], 1), ([-2, -1, 0], 0)]
)
def test_a_tie_is_the_same_event_everywhere(levels, least):
    values = np.random.default_rng(0).choice(levels, (3, 14, 14))
    panel = dn.Snapshots(values, directed=True)
    shares = (values >= least)[:, ~np.eye(14, dtype=bool)].mean(axis=1)
    model = dn.LatentSpaceVAR(family="ordinal", **SHORT).fit(panel)
    assert float(model.forecast().mean()) == pytest.approx(shares.mean(), abs=0.06)
    density = model.predictive_checks(2).xs("density", level="statistic")["observed"]
    assert density.tolist() == pytest.approx(shares)
    scores = dn.backtest(model, panel).loc["model"]
    assert scores["observed_pairs"] == pytest.approx(182 * shares[-1])
    assert scores["expected_pairs"] == pytest.approx(182 * shares[:2].mean(), rel=0.15)
    assert rolling_origin(model, panel)["tied"].mean() == pytest.approx(shares[-1])


def test_a_heap_of_zeros_is_not_taken_for_continuous_values():
    rng, shape = np.random.default_rng(0), (4, 14, 14)
    amounts = (rng.random(shape) < 0.25) * rng.lognormal(1, 0.5, shape)
    panel = dn.Snapshots(amounts, directed=True)
    assert choose_family(panel) == "lognormal"
    signed = dn.Snapshots(amounts * rng.choice([-1, 1], shape), directed=True)
    with pytest.raises(ValueError, match=r"exactly 0.*binarize.*gaussian"):
        dn.LatentSpaceVAR().fit(signed)
    with pytest.raises(ValueError, match="not negative"):
        dn.LatentSpaceVAR(family="lognormal").fit(signed)
    assert choose_family(panel.binarize()) == "bernoulli"
    whole = dn.Snapshots(np.round(10 * amounts), directed=True)
    assert choose_family(whole) == "lognormal"
    rounded = dn.Snapshots(rng.normal(0, 0.5, shape).round(1), directed=True)
    assert choose_family(rounded) == "gaussian"


@pytest.mark.parametrize("currency", [1e-4, 1e9])
def test_amounts_with_zeros_are_fitted_and_forecast_in_any_currency(currency):
    rng = np.random.default_rng(0)
    tariff = rng.normal(size=(24, 24))
    eta = 2 - 0.7 * tariff - distances(rng.normal(size=(1, 24, 2))).repeat(4, 0)
    amounts = currency * rng.lognormal(eta, 0.5)
    amounts *= eta + rng.logistic(size=eta.shape) > 0
    panel = dn.Snapshots(amounts[:3], directed=True, dyad_covariates={"x": tariff})
    model = dn.LatentSpaceVAR(**SHORT).fit(panel)
    means = model.summary().loc[["coefficients[x]", "log_amount_sd"], "mean"]
    assert means.tolist() == pytest.approx([-0.7, 0.5], abs=0.06)
    pairs, future = ~np.eye(24, dtype=bool), model.forecast_values().sel(step=1)
    chance, mean = model.forecast()[0].values[pairs], future["mean"].values[pairs]
    assert np.abs(chance - stats.logistic.cdf(eta[3, pairs])).mean() < 0.04
    assert mean.sum() == pytest.approx(amounts[3, pairs].sum(), rel=0.15)
    assert 0.02 < np.mean((amounts[3] > future["upper"].values)[pairs]) < 0.08


@pytest.mark.parametrize("mean", [3, 50, 8000])
@pytest.mark.parametrize("spread", [0.5, 2])
def test_whole_numbers_are_amounts_only_beyond_a_gap(mean, spread):
    rng, shape = np.random.default_rng(0), (4, 16, 16)
    size = 0.1 / spread
    for values, family in [
        (rng.negative_binomial(size, size / (size + mean), shape), "negative_binomial"),
        (rng.poisson(mean * rng.lognormal(0, spread, shape)), "negative_binomial"),
        (rng.lognormal(9, spread, shape) * (rng.random(shape) < 0.4), "lognormal"),
    ]:
        assert choose_family(dn.Snapshots(values.round(), directed=True)) == family


@pytest.mark.parametrize(
    ("on_amount", "n_nodes", "options"),
    [
        (0, 14, {}),
        (-0.5, 14, {}),
        (-0.5, 14, {"memory": True}),
        (0, 150, {"method": "approximate"}),
    ],
)
def test_a_covariate_may_act_apart_on_ties_and_amounts(
    on_amount, n_nodes, options, tmp_path
):
    rng, pairs = np.random.default_rng(0), ~np.eye(n_nodes, dtype=bool)
    x = rng.normal(size=pairs.shape)
    eta = 2 - 0.4 * n_nodes**0.5 * distances(rng.normal(size=(1, n_nodes, 2)))
    logs = rng.normal(eta + on_amount * x, 0.5, (4, *pairs.shape))
    tied = eta + 2 * x + rng.logistic(size=logs.shape) > 0
    panel = dn.Snapshots(tied * np.exp(logs), directed=True, dyad_covariates={"x": x})
    dn.LatentSpaceVAR(**SHORT | options).fit(panel).save(tmp_path / "m.dynnet")
    model = dn.load(tmp_path / "m.dynnet")
    found = model.summary().loc[["coefficients[x]", "tie_coefficients[x]"]]
    assert (abs(found["mean"] - [on_amount, 2]) < 3 * found["sd"]).all()
    # With memory, only the first wave shows a whole effect.
    assert (found["sd"] < np.array([0.08, 0.3]) * (1 + ("memory" in options))).all()
    assert "x multiplies the odds of a tie by" in model.describe()
    error = model.forecast()[0].values - stats.logistic.cdf(eta[0] + 2 * x)
    assert np.abs(error[pairs]).mean() < 0.06


def test_the_map_survives_a_covariate_with_opposite_signs():
    rng, pairs = np.random.default_rng(1), ~np.eye(20, dtype=bool)
    apart, x = distances(rng.normal(0, 0.8, (1, 20, 2)))[0], rng.normal(size=(20, 20))
    chance = stats.logistic.cdf(0.5 - apart + x)
    amounts = rng.lognormal(10 - 0.5 * apart - 0.7 * x, 0.5, (5, 20, 20))
    amounts *= rng.random(amounts.shape) < chance
    panel = dn.Snapshots(amounts, directed=True, dyad_covariates={"x": x})
    model = dn.LatentSpaceVAR(**SHORT).fit(panel)
    assert model.summary().loc["tie_slope", "mean"] > 1  # it is 2
    without_map = stats.logistic.cdf(0.5 - apart[pairs].mean() + x)
    ours, blind = (
        abs(p - chance)[pairs] for p in (model.forecast()[0].values, without_map)
    )
    assert ours.mean() < 0.7 * blind.mean()


def test_a_kernel_is_found_even_if_two_threads_each_make_one(monkeypatch):
    panel = dn.Snapshots(np.arange(32).reshape(2, 4, 4) % 3, directed=True)
    family = Ordinal().suited_to(panel, False)
    monkeypatch.setattr(Ordinal, "density", property(Ordinal.density.func))
    assert family.pointer.signature().return_type.name == "float64"


@pytest.mark.parametrize("kind", ["trend", "shift", "counts", "noise"])
def test_a_forecast_follows_the_waves_only_if_they_lead_somewhere(kind, tmp_path):
    rng, wave = np.random.default_rng(0), np.arange(8)
    levels = {"shift": 2.0 * (wave > 3), "noise": np.resize([1, -1, 0], 8) * (wave < 7)}
    eta = levels.get(kind, 0.4 * wave)[:, None, None]
    eta = eta + 3 - distances(rng.normal(size=(1, 14, 2)))
    values = rng.poisson(np.exp(eta)) if kind == "counts" else rng.normal(eta, 0.3)
    model = dn.LatentSpaceVAR(**SHORT | {"wave_effects": True})
    model.fit(dn.Snapshots(values[:-1], directed=True)).save(tmp_path / "m.dynnet")
    future, pairs = (
        dn.load(tmp_path / "m.dynnet").forecast_values(),
        ~np.eye(14, dtype=bool),
    )
    mean, lower, upper = future.to_dataarray().values[:, 0, pairs]
    seen = values[-1, pairs]
    assert mean.mean() == pytest.approx(seen.mean(), rel=0.15)
    assert np.mean((lower <= seen) & (seen <= upper)) > 0.85


def lasting_panel(family, seed, changing=False):
    """Return five waves whose pairs keep what sets them apart, and a covariate."""
    rng = np.random.default_rng(seed)
    tariff, size = rng.normal(size=(5 if changing else 1, 20, 20)), rng.normal(size=20)
    eta = rng.normal(2, 1, (20, 20)) - distances(rng.normal(size=(1, 20, 2)))
    eta = eta - 0.7 * tariff + rng.normal(0.3 * size, 0.7)[:, None]
    eta = eta + rng.normal(0, 0.1, (5, 20, 20))
    values = eta if family == "gaussian" else rng.poisson(np.exp(4 + eta))
    covariates = {"dyad_covariates": {"x": tariff}, "node_covariates": {"size": size}}
    return dn.Snapshots(values, directed=True, **covariates), tariff[-1]


@pytest.mark.parametrize(
    ("family", "changing"),
    [("gaussian", False), ("gaussian", True), ("negative_binomial", False)],
)
def test_values_that_hardly_change_give_the_whole_effect(family, changing):
    panel, tariff = lasting_panel(family, 0, changing)
    model = dn.LatentSpaceVAR(draws=150, warmup=250, chains=1)
    row = model.fit(panel.select(slice(4))).summary().loc["coefficients[x]"]
    assert abs(row["mean"] + 0.7) < 3 * row["sd"] < 0.25
    future = model.forecast_values(covariates={"x": tariff}).to_dataarray().values[:, 0]
    pairs = ~np.eye(20, dtype=bool)
    (mean, lower, upper), (last, seen) = future[:, pairs], panel.to_dense()[3:, pairs]
    assert np.mean((lower <= seen) & (seen <= upper)) > 0.85
    assert np.mean((lower < seen) & (seen < upper)) < 0.97  # an end can be a count
    assert np.abs(mean - seen).mean() < np.abs(last - seen).mean()
    scatter = model.predictive_checks(20).loc["dispersion"]
    np.testing.assert_allclose(scatter["median"], scatter["observed"], rtol=0.25)


def test_forecasts_are_as_sharp_as_the_changes_are_small():
    rng, pairs = np.random.default_rng(0), ~np.eye(20, dtype=bool)
    values = rng.normal(size=(20, 20)) + rng.normal(0, 0.01, (5, 20, 20))
    model = dn.LatentSpaceVAR(draws=150, warmup=400, chains=1)
    future = model.fit(dn.Snapshots(values[:4], directed=True)).forecast_values()
    _, lower, upper = future.to_dataarray().values[:, 0, pairs]
    exact = 2 * 1.645 * 0.01 * np.sqrt(1 + 1 / 4)
    assert np.mean(upper - lower) == pytest.approx(exact, rel=0.25)
    assert np.mean((lower < values[4, pairs]) & (values[4, pairs] < upper)) > 0.85


def test_a_node_covariate_of_lasting_values_is_as_unsure_as_its_few_nodes():
    panel, _ = lasting_panel("gaussian", 0)
    model = dn.LatentSpaceVAR(**SHORT | {"memory": True}).fit(panel)
    row = model.summary().loc["coefficients[size (sender)]"]
    of_twenty_nodes = 0.7 / np.sqrt(20) / panel.attribute("size").std()
    assert 0.8 * of_twenty_nodes < row["sd"] < 1.8 * of_twenty_nodes
    assert abs(row["mean"] - 0.3) < 3 * row["sd"]


@pytest.mark.parametrize("memory", [False, True])
@pytest.mark.parametrize("family", [*VALUED, "poisson"])
def test_hidden_values_are_imputed_with_honest_intervals(family, memory):
    whole, _ = simulate_panel(24, 3, 3.5, family=family, rng=0)
    hidden = np.argwhere(np.triu(np.random.default_rng(0).random((3, 24, 24)) < 0.2, 1))
    model = dn.LatentSpaceVAR(family=family, **SHORT | {"memory": memory})
    table, truth = model.fit(whole.hide(hidden)).impute(), whole.lookup(*hidden.T)
    assert np.mean((table["lower"] <= truth) & (truth <= table["upper"])) > 0.84
    assert np.mean((table["lower"] < truth) & (truth < table["upper"])) < 0.96
    assert np.abs(table["mean"] - truth).mean() < np.abs(truth.mean() - truth).mean()
    assert table["mean"].mean() == pytest.approx(whole.mean_value, rel=0.25)
