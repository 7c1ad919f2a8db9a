"""LatentSpaceVAR as a user meets it."""

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError

import dynnet as dn
from dynnet.latent import Priors, distances, simulate_panel

pytestmark = pytest.mark.filterwarnings("ignore:The chains have not converged")


def quick(**options):
    return dn.LatentSpaceVAR(**{"draws": 20, "warmup": 60, "chains": 2} | options)


@pytest.fixture(scope="module")
def fitted():
    panel, truth = simulate_panel(40, 5, 2.0, absent=0.1, missing=0.05, rng=1)
    return dn.LatentSpaceVAR(draws=1000, warmup=300, chains=2).fit(panel), truth


def test_the_truth_is_recovered(fitted):
    model, truth = fitted
    assert model.converged_
    table = model.summary(level=0.999)
    known = {"intercept": 2, "innovation_trace": 1, "abs_determinant": 0.64}
    for name, value in known.items():
        assert table.loc[name, "lower"] < value < table.loc[name, "upper"]
    fit, true = distances(model.positions_.values), distances(truth)
    for wave, pairs in enumerate(fit > 0):
        assert np.corrcoef(fit[wave][pairs], true[wave][pairs])[0, 1] > 0.7
    # A mean over draws that spin would shrink the first and last maps far more.
    drawn = distances(model.draws_.thinned(50).positions).mean(axis=0)
    kept, blurred = (
        np.nansum(mean, axis=(1, 2)) / np.nansum(drawn, axis=(1, 2))
        for mean in (fit, distances(model.draws_.positions.mean(axis=0)))
    )
    assert np.ptp(kept) < min(0.12, np.ptp(blurred))


def test_aligned_positions_follow_the_aligned_dynamics(fitted):
    posterior = (
        fitted[0].posterior_.stack(sample=["chain", "draw"]).transpose("sample", ...)
    )
    paths, transition = posterior.positions.values, posterior.transition.values
    moves = paths[:, 1:] - paths[:, :-1] @ transition.mT[:, None]
    precision = np.linalg.inv(posterior.innovation_cov.values)[:, None]
    assert np.nanmean((moves @ precision * moves).sum(-1)) == pytest.approx(2, abs=0.1)


def test_results_are_labelled_as_documented(fitted):
    model = fitted[0]
    assert model.posterior_.positions.dims == ("chain", "draw", "time", "node", "dim")
    assert model.posterior_.singular_values.shape == (2, 1000, 2)
    assert model.positions_.dims == ("time", "node", "dim")
    assert model.predict_proba().dims == ("time", "source", "target")
    assert model.forecast(steps=2).dims == ("step", "source", "target")
    assert not model.summary().index.str.contains("transition|positions").any()
    read = array_stats.rhat(model.to_datatree()["posterior"]["intercept"].values)
    assert float(read) == pytest.approx(model.summary().loc["intercept", "r_hat"])


def test_scikit_learns_rules():
    panel, other = simulate_panel(8, 3, rng=0)[0], simulate_panel(6, 2, rng=1)[0]
    model = quick(priors=Priors(intercept_sd=2))
    assert "LatentSpaceVAR" in str(model) and not hasattr(model, "posterior_")
    with pytest.raises(NotFittedError):
        model.forecast()
    assert model.fit(other).fit(panel) is model
    assert not hasattr(clone(model), "draws_")
    assert clone(model).fit(panel).posterior_.equals(model.posterior_)
    with pytest.raises(ValueError, match="n_dims"):
        model.set_params(n_dims=0).fit(panel)
    assert not hasattr(model, "draws_")


def test_a_fit_that_has_not_converged_says_so():
    with pytest.warns(ConvergenceWarning, match="Raise (warmup|draws)"):
        model = quick(draws=8, warmup=0).fit(simulate_panel(15, 3, rng=0)[0])
    assert model.converged_ is False and "not converged" in str(model)


@pytest.mark.parametrize(
    "options",
    [
        {"sociality": True, "memory": True, "wave_effects": True},
        {"dynamics": "random_walk", "priors": Priors(effect_sd=1.0), "chains": 1},
        {"dynamics": "independent", "family": "poisson"},
    ],
)
def test_a_loaded_model_is_the_same(options, tmp_path):
    plain, _ = simulate_panel(6, 3, missing=0.2, directed=True, rng=0)
    nodes = ["007", "NA", "<b>", "d", "e", "f"]
    panel = dn.Snapshots(
        plain.to_dense(),
        nodes=nodes,
        times=pd.date_range("2024-01-01", periods=3, tz="Europe/Paris"),
        directed=True,
        node_covariates=pd.DataFrame({"<i>": [1, 5, 2, 8, 3, 3]}, nodes),
    )
    model = quick(**options).fit(panel)
    model.save(tmp_path / "fit.dynnet")
    loaded = dn.load(tmp_path / "fit.dynnet")
    assert loaded.get_params() == model.get_params()
    assert loaded.posterior_.identical(model.posterior_)
    assert loaded.forecast(2).identical(model.forecast(2))
    assert list(loaded.positions_.node) == nodes and str(loaded) == str(model)
    assert np.isfinite(model.summary()).all(axis=None)
    assert "<i>" not in model._repr_html_() and "&lt;i&gt;" in model._repr_html_()


def awkward_panels():
    ties = np.nan_to_num(simulate_panel(8, 4, rng=0)[0].to_dense())
    isolate, empty, unseen = ties.copy(), ties.copy(), ties.copy()
    isolate[:, 0] = isolate[:, :, 0] = empty[1] = 0
    unseen[2] = np.nan
    present = np.ones((4, 8), bool)
    present[:, 0] = present[1] = False
    inside = present[:, :, None] & present[:, None]
    apart = (np.arange(8) // 4 == np.arange(4)[:, None] // 3) & [
        [True],
        [False],
        [False],
        [True],
    ]
    same = pd.DataFrame({"same": np.ones(8)})
    return {
        "an isolate": dn.Snapshots(isolate),
        "an empty wave": dn.Snapshots(empty),
        "an unobserved wave": dn.Snapshots(unseen),
        "no ties": dn.Snapshots(0 * ties),
        "all ties": dn.Snapshots(0 * ties + 1),
        "two cliques": dn.Snapshots([np.kron(np.eye(2), np.ones((4, 4)))] * 3),
        "a node and a wave absent": dn.Snapshots(ties * inside, present=present),
        "no node seen twice": dn.Snapshots(0 * ties, present=apart),
        "long gaps": dn.Snapshots(ties, times=[0, 3, 1000, 10**6], step=1),
        "a constant covariate": dn.Snapshots(ties, node_covariates=same),
    }


@pytest.mark.parametrize("name", awkward_panels())
@pytest.mark.parametrize("extras", [False, True, "auto"])
def test_awkward_panels_just_work(name, extras):
    panel = awkward_panels()[name]
    switches = "sociality", "memory", "wave_effects", "transitivity"
    model = quick(**dict.fromkeys(switches, extras), chains=1, warmup=150, draws=100)
    model.fit(panel)
    assert np.array_equal(model.positions_.notnull().all("dim"), panel.present)
    assert len(np.unique(model.draws_.intercept)) > 25
    assert model.summary()["r_hat"].notna().all()
    chances = model.forecast().values[0][~np.eye(8, dtype=bool)]
    assert ((chances > 0) & (chances < 1)).all()


def test_a_single_wave_is_fitted_with_independent_positions():
    model = quick(dynamics="independent").fit(simulate_panel(8, 1, rng=0)[0])
    assert model.positions_.shape == (1, 8, 2) and model.positions_.notnull().all()


@pytest.mark.parametrize(
    ("options", "adjacency", "cause"),
    [
        ({}, np.full((2, 4, 4), 2.0), "2 could be scores or counts"),
        ({"family": "poisson"}, np.full((2, 4, 4), 0.5), "counts"),
        ({}, np.zeros((1, 4, 4)), "single wave"),
        ({"dynamics": "independent", "memory": True}, np.zeros((1, 4, 4)), "memory"),
        ({}, np.full((2, 4, 4), np.nan), "observed"),
        ({"n_dims": 4}, np.zeros((2, 4, 4)), "too many dimensions for 4 nodes"),
        ({"n_dims": 6}, np.zeros((2, 9, 9)), "from 1 to 5"),
        ({"n_dims": 2.5}, np.zeros((2, 9, 9)), "whole number"),
        ({"dynamics": "ar"}, np.zeros((2, 4, 4)), "random_walk"),
        ({"memory": "no"}, np.zeros((2, 4, 4)), "memory"),
        ({"reciprocity": True}, np.zeros((2, 4, 4)), "directed"),
        ({"method": "fast"}, np.zeros((2, 4, 4)), "approximate"),
        ({"draws": 0}, np.zeros((2, 4, 4)), "draws"),
        ({"chains": 0}, np.zeros((2, 4, 4)), "chains"),
        ({"n_jobs": 0}, np.zeros((2, 4, 4)), "n_jobs"),
    ],
)
def test_bad_input_names_its_cause(options, adjacency, cause):
    panel = dn.Snapshots(adjacency)
    with pytest.raises(ValueError, match=cause):
        quick(**options).fit(panel)


def test_wrong_types_and_priors_are_refused():
    with pytest.raises(TypeError, match="Snapshots"):
        quick().fit(np.zeros((2, 4, 4)))
    with pytest.raises(TypeError, match="Priors"):
        quick(priors={}).fit(dn.Snapshots(np.zeros((2, 4, 4))))
    for options in {"intercept_sd": 0}, {"transition_mean": np.nan}:
        with pytest.raises(ValueError, match=next(iter(options))):
            Priors(**options)
