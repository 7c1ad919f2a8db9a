"""A loaded model predicts as the saved one did, and every format stays readable.

The files in `fixtures` were written by the releases from `mail()` and `survey()`.
Never write them again: a new format gets new files beside them.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import dynnet as dn

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

FIXTURES = Path(__file__).with_name("fixtures")
NAMES = ["007", "7", "NA", "Zo\u00eb", "=1+1", "<b>"]
QUESTION = {"at": "2024-04-02 09:00", "horizon": "6h"}


def mail(ids=NAMES):
    """Two groups of three, across a change of the clocks."""
    k = np.arange(240)
    group, sender = 3 * (k // 5 % 2), k // 10 % 3
    receiver = (sender + 1 + k // 30 % 2) % 3
    minutes = pd.to_timedelta(k // 5 * 300 + (k % 5) ** 2, unit="min")
    sent = pd.Timestamp("2024-03-26 08:00", tz="Europe/Paris") + minutes
    source, target = ([ids[i] for i in group + end] for end in (sender, receiver))
    return dn.Events(source, target, sent, directed=True)


def survey():
    events = mail()
    ages = pd.DataFrame({"age": [30, 41, 25, 52, 33, 28]}, NAMES)
    with pytest.warns(UserWarning, match="partly observed"):
        ties = events.to_snapshots("2D").to_frame()
    ties.loc[0, "value"] = np.nan
    return dn.Snapshots.from_frame(ties, directed=True, node_covariates=ages)


def reloaded(model, folder):
    model.save(folder / "fit.dynnet")
    loaded = dn.load(folder / "fit.dynnet")
    assert type(loaded) is type(model) and str(loaded) == str(model)
    return loaded


@pytest.mark.parametrize(
    ("ids", "options"),
    [
        (NAMES, {"cycle": "1D"}),
        ([(i, "x") for i in range(6)], {"n_communities": range(1, 3)}),
        (
            [2**62 + i for i in range(6)],
            {"n_communities": 2, "init": np.arange(6) // 3},
        ),
    ],
)
def test_a_community_model_comes_back(tmp_path, ids, options):
    events = mail(ids)
    model = dn.CommunityHawkes(**options).fit(events)
    loaded = reloaded(model, tmp_path)
    assert loaded.labels_.index.tolist() == events.nodes.tolist()
    for answer in [
        lambda fit: fit.predict_proba(events, **QUESTION),
        lambda fit: fit.simulate("2D", rng=1).to_frame(),
        lambda fit: fit.membership_,
        lambda fit: fit.criteria_,
    ]:
        pd.testing.assert_frame_equal(answer(loaded), answer(model), check_exact=True)
    assert loaded.log_likelihood(events) == model.log_likelihood(events)
    assert loaded.fit(events).labels_.equals(model.labels_)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sociality": True, "memory": True, "wave_effects": True},
        {"method": "approximate"},
    ],
)
def test_a_latent_model_comes_back(tmp_path, options):
    priors = dn.latent.Priors(intercept_sd=2.0)
    model = dn.LatentSpaceVAR(draws=10, warmup=10, chains=2, priors=priors, **options)
    loaded = reloaded(model.fit(survey()), tmp_path)
    assert loaded.get_params() == model.get_params()
    xr.testing.assert_identical(loaded.forecast(2), model.forecast(2))
    xr.testing.assert_identical(loaded.predict_proba(), model.predict_proba())
    xr.testing.assert_identical(loaded.posterior_, model.posterior_)


@pytest.mark.parametrize("estimator", ["CommunityHawkes", "LatentSpaceVAR"])
def test_an_unfitted_model_is_not_saved(tmp_path, estimator):
    with pytest.raises(ValueError, match="not fitted"):
        getattr(dn, estimator)().save(tmp_path / "fit.dynnet")
    assert not list(tmp_path.iterdir())


def test_format_1_community_model():
    model = dn.load(FIXTURES / "communities_format_1.dynnet")
    assert model.labels_[NAMES].tolist() == [0, 0, 0, 1, 1, 1]
    assert model.log_likelihood(mail()) == pytest.approx(-65.6789045960, rel=1e-9)
    chances = model.predict_proba(mail(), **QUESTION)
    assert chances.loc["007", "7"] == pytest.approx(0.0959677, rel=1e-3)
    assert str(model.simulate("2D", rng=0).to_frame()["time"].dt.tz) == "Europe/Paris"


def test_format_1_latent_model():
    model = dn.load(FIXTURES / "latent_format_1.dynnet")
    assert list(model.panel_.times) == list(survey().times)
    chance = model.predict_proba().sel(source="007", target="7")[-1]
    assert float(chance) == pytest.approx(0.7506374, rel=1e-5)
    chances = model.forecast(2).sel(source="007", target="7").to_numpy()
    assert chances == pytest.approx([0.7044554, 0.6949357], rel=1e-5)


def test_format_2_latent_model():
    model = dn.load(FIXTURES / "latent_format_2.dynnet")
    pair = {"source": "007", "target": "7"}
    chances = model.forecast(3).sel(pair).to_numpy()
    assert chances == pytest.approx([0.6787240, 0.6926460, 0.6593980], rel=1e-5)
    assert float(model.predict_proba().sel(pair)[-1]) == pytest.approx(0.742692)
    assert model.impute()["probability"].tolist() == [0.9]
    assert model.terms_ == ["sociality", "memory", "wave_effects"]
    assert len(model.summary()) == 24 and model.transitivity is False


def test_format_2_community_model():
    model = dn.load(FIXTURES / "communities_format_2.dynnet")
    assert model.pace_.period == 24 and len(model.trend_) == 4
    assert model.log_likelihood(mail()) == pytest.approx(-66.6505941831, rel=1e-9)
    chances = model.predict_proba(mail(), **QUESTION)
    assert chances.loc["007", "7"] == pytest.approx(0.0909734258, rel=1e-8)
