"""What must not change a result: row order, input form, saving, units and names."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import dynnet as dn

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(scope="module", params=[0, 1], ids=["undirected", "directed"])
def stream(request):
    """A frame of events with tied times, how to fit it, and the fit."""
    seed = request.param
    truth = dn.hawkes.paper_setting("I", n_nodes=40, n_communities=2, rng=seed)
    frame = dn.hawkes.simulate(truth, 3000, rng=seed).to_frame()
    frame["time"] = (frame["time"] * 16).round() / 16
    swap = np.random.default_rng(seed).random(len(frame)) < 0.5
    frame.loc[swap, ["source", "target"]] = frame.loc[
        swap, ["target", "source"]
    ].to_numpy()
    events = dn.Events.from_frame(frame, directed=bool(seed))
    return frame, events, communities(events)


def communities(events):
    return dn.CommunityHawkes(n_communities=range(1, 4)).fit(events)


def fitted_values(model):
    parts = model.labels_, model.popularity_, model.branching_ratio_, model.decay_
    return np.concatenate([np.ravel(part) for part in parts])


def test_shuffled_rows_and_other_forms_give_the_same_communities(stream, tmp_path):
    frame, events, model = stream
    shuffled = frame.sample(frac=1, random_state=0)
    if not events.directed:
        shuffled = shuffled.rename(columns={"source": "target", "target": "source"})
    shuffled.to_csv(tmp_path / "log.csv.gz", sep=";", decimal=",")
    for form in [
        dn.Events.from_frame(pl.from_pandas(shuffled), directed=events.directed),
        dn.read_events(tmp_path / "log.csv.gz", directed=events.directed),
        dn.Events.from_networkx(events.to_networkx()),
    ]:
        np.testing.assert_array_equal(
            fitted_values(communities(form)), fitted_values(model)
        )


@pytest.mark.parametrize(("scale", "origin"), [(3600, 1.7e9), (1 / 24, -50.0)])
def test_a_new_unit_and_origin_only_rescale_the_rates(stream, scale, origin):
    frame, events, model = stream
    moved = frame.assign(time=origin + scale * frame["time"])
    moved = dn.Events.from_frame(moved, directed=events.directed)
    other = communities(moved)
    pd.testing.assert_series_equal(other.labels_, model.labels_)
    np.testing.assert_allclose(other.decay_ * scale, model.decay_, rtol=1e-3)
    np.testing.assert_allclose(
        other.branching_ratio_, model.branching_ratio_, atol=1e-3
    )
    expected = model.log_likelihood(events) - len(events) * np.log(scale)
    assert other.log_likelihood(moved) == pytest.approx(expected, abs=0.1)


def test_dates_give_the_fit_of_hours(stream):
    frame, events, model = stream
    dates = pd.Timestamp("2024-03-01", tz="Europe/Paris") + pd.to_timedelta(
        frame["time"], "h"
    )
    other = communities(
        dn.Events.from_frame(frame.assign(time=dates), directed=events.directed)
    )
    np.testing.assert_allclose(fitted_values(other), fitted_values(model), rtol=1e-6)


def test_renamed_nodes_keep_their_communities(stream):
    frame, events, model = stream
    names = pd.Series(np.random.default_rng(0).permutation(40)).map("n{}".format)
    renamed = frame.assign(
        source=frame["source"].map(names), target=frame["target"].map(names)
    )
    other = communities(dn.Events.from_frame(renamed, directed=events.directed))
    assert adjusted_rand_score(model.labels_, other.labels_[names[events.nodes]]) > 0.89
    ours, theirs = (np.mean(fit.branching_ratio_) for fit in (model, other))
    assert ours == pytest.approx(theirs, abs=0.01)


@pytest.fixture(scope="module")
def panel():
    return dn.latent.simulate_panel(
        12, 3, intercept=2, absent=0.1, missing=0.05, rng=0
    )[0]


def test_every_form_of_a_panel_gives_the_same_draws(panel, tmp_path):
    def draws(form):
        model = dn.LatentSpaceVAR(draws=10, warmup=20, chains=2).fit(form)
        return model.posterior_["positions"].to_numpy()

    ties = panel.to_frame().sample(frac=1, random_state=0)
    wave, node = np.nonzero(~panel.present)
    absent = pd.DataFrame({"node": node, "time": wave})
    ties.to_csv(tmp_path / "edges.csv", index=False)
    absent.to_csv(tmp_path / "absent.csv", index=False)
    pd.DataFrame({"node": panel.nodes}).to_csv(tmp_path / "nodes.csv", index=False)
    dense, expected = panel.to_dense(), draws(panel)
    gone = ~(panel.present[:, :, None] & panel.present[:, None, :])
    for form in [
        dn.Snapshots(dense, present=panel.present),
        dn.Snapshots(list(map(sparse.csr_array, dense)), present=panel.present),
        dn.Snapshots(dense, times=[1990, 1995, 2000], present=panel.present),
        dn.Snapshots.from_frame(pl.from_pandas(ties), absent=absent, nodes=panel.nodes),
        dn.Snapshots.from_networkx(panel.to_networkx()),
        dn.read_snapshots(tmp_path),
        dn.read_snapshots(list(np.where(gone, 10, dense)), format="rsiena"),
    ]:
        np.testing.assert_array_equal(draws(form), expected)


def test_reordered_nodes_agree_within_monte_carlo_error(panel):
    order = np.random.default_rng(0).permutation(panel.n_nodes)
    dense = panel.to_dense()[:, order][:, :, order]
    other = dn.Snapshots(dense, present=panel.present[:, order])
    first, second = (
        dn.LatentSpaceVAR(draws=300, warmup=200, chains=2).fit(form).summary()
        for form in (panel, other)
    )
    error = np.sqrt(
        sum(table["sd"] ** 2 / table["ess_bulk"] for table in (first, second))
    )
    assert (abs(first["mean"] - second["mean"]) < 4.5 * error).all()
