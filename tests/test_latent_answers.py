"""Groups, movers, coloured maps and ArviZ, on fits and on draws made by hand."""

from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.stats import ortho_group
from sklearn.metrics import adjusted_rand_score

import dynnet as dn
from dynnet.latent import Draws, Terms, simulate_panel, stationary_cov, summarize
from dynnet.latent.results.groups import find_groups
from dynnet.latent.results.movers import find_movers

pytestmark = pytest.mark.filterwarnings(
    "ignore::dynnet.ConvergenceWarning", "ignore:Set aside"
)
SHORT = {"draws": 100, "warmup": 150, "chains": 2}


def blurred(truth, blur=0.3, **layout):
    """Return draws round true (time, node, dim) positions, each wave turned anyhow."""
    rng, (n_waves, n_nodes, n_dims) = np.random.default_rng(0), truth.shape
    positions = truth + blur * rng.normal(size=(200, *truth.shape))
    if n_dims > 1:
        turns = ortho_group.rvs(n_dims, 200 * n_waves, random_state=rng)
        positions = positions @ turns.reshape(200, n_waves, n_dims, n_dims)
    positions += rng.normal(size=(200, n_waves, 1, n_dims))
    panel = dn.Snapshots(
        rng.random((n_waves, n_nodes, n_nodes)) < 0.5, directed=True, **layout
    )
    positions[:, ~panel.present] = np.nan
    unit = np.tile(np.eye(n_dims), (200, 1, 1))
    return Draws(Terms(n_dims), 1, np.ones(200), 0 * unit, unit, unit, positions), panel


@pytest.mark.parametrize("n_dims", [1, 2, 3])
def test_groups_keep_their_numbers_as_they_form_and_change(n_dims):
    rng, labels = np.random.default_rng(1), np.repeat([[0, 1, 2]] * 3, [25, 20, 15], 1)
    labels[2, :10] = 2  # the smallest group becomes the largest
    truth = 8 * np.eye(3)[:, :n_dims][labels] - 8 * (labels == 1)[..., None]
    truth[0] = 0
    present = np.ones((3, 60), bool)
    present[1, 5] = False
    table = find_groups(
        *blurred(truth + 0.7 * rng.normal(size=truth.shape), present=present)
    )
    labels[0] = 0
    assert table["group"].tolist() == labels[present].tolist()
    assert (table["support"] > 0.5).tolist() == (table["time"] > 0).tolist()


@pytest.mark.parametrize("shape", ["normal", "uniform"])
@pytest.mark.parametrize("n_nodes", [3, 60, 1200])
def test_one_cloud_has_no_groups(shape, n_nodes):
    truth = (
        3 * getattr(np.random.default_rng(0), shape)(size=(1, n_nodes, 2)) * [1.5, 1]
    )
    table = find_groups(*blurred(truth))
    assert (table["group"] == 0).all() and (table["probability"] == 1).all()


@pytest.mark.parametrize("gap", [0, 8])
def test_a_thin_map_has_groups_only_if_it_has_a_gap(gap):
    truth = np.random.default_rng(0).normal(size=(4, 16, 2)) * [1, 0.1]
    labels = np.arange(16) // 8 * (gap > 0)
    truth[..., 0] += gap * labels
    found = find_groups(*blurred(truth))["group"]
    assert adjusted_rand_score(np.tile(labels, 4), found) == 1


def test_a_node_between_two_groups_is_unsure():
    truth = np.zeros((1, 41, 2))
    truth[0, :, 0] = np.r_[np.repeat([-3, 3], 20), 0]
    truth[0, :, 1] = np.random.default_rng(0).normal(0, 0.5, 41)
    chances = find_groups(*blurred(truth, blur=0.7))["probability"]
    assert chances[:40].min() > 0.98 and chances[40] < 0.65


def test_a_fit_finds_planted_groups_and_none_in_noise():
    rng, labels = np.random.default_rng(0), np.arange(36) % 3
    for within, expected in (0.6, labels), (0.1, 0 * labels):
        ties = np.triu(
            rng.random((3, 36, 36)) < np.where(labels[:, None] == labels, within, 0.1)
        )
        model = dn.LatentSpaceVAR(**SHORT).fit(dn.Snapshots(ties | ties.mT))
        assert adjusted_rand_score(np.tile(expected, 3), model.groups()["group"]) > 0.9
        assert model.movers().empty


@pytest.mark.parametrize("n_nodes", [8, 12, 20])
def test_a_small_map_of_many_dimensions_has_no_false_groups(n_nodes):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        ties = np.triu(rng.random((3, n_nodes, n_nodes)) < 0.25)
        panel = dn.Snapshots(ties | ties.mT)
        draws = dn.latent.sample_posterior(panel, Terms(5), **SHORT)
        assert not find_groups(draws, panel)["group"].any()


@pytest.mark.parametrize("n_groups", [1, 3])
@pytest.mark.parametrize("binary", [False, True])
def test_groups_are_found_where_memory_explains_the_ties(binary, n_groups):
    rng, labels = np.random.default_rng(1), np.arange(30) % n_groups
    values = 2.0 * (labels[:, None] == labels) + rng.normal(size=(30, 30))
    if binary:
        values = np.tile(values > np.quantile(values, 0.7), (4, 1, 1))
    else:
        values = values + rng.normal(0, 0.1, (4, 30, 30))
    model = dn.LatentSpaceVAR(**SHORT)
    model.fit(dn.Snapshots(np.triu(values) + np.triu(values).mT))
    assert "memory" in model.terms_ and model.movers().empty
    assert adjusted_rand_score(np.tile(labels, 4), model.groups()["group"]) > 0.9


def test_groups_do_not_fade_in_a_network_that_hardly_changes():
    rng, labels = np.random.default_rng(1), np.arange(20) % 3
    chances = np.full((6, 20, 20), 0.005)
    chances[0] = np.where(labels[:, None] == labels, 0.7, 0.04)
    ties = np.triu(rng.random(chances.shape) < chances, 1).cumsum(axis=0) % 2
    model = dn.LatentSpaceVAR(**SHORT).fit(dn.Snapshots(ties + ties.mT))
    table = model.groups()
    assert "memory" in model.terms_ and table["support"].min() > 0.9
    assert adjusted_rand_score(np.tile(labels, 6), table["group"]) > 0.9


def test_a_move_is_dated_by_the_waves_between_which_it_happened():
    rng, labels = np.random.default_rng(0), np.tile(np.arange(24) % 3, (6, 1))
    labels[3:, :2] = 1, 2
    same = labels[:, :, None] == labels[:, None]
    ties = np.triu(rng.random(same.shape) < np.where(same, 0.8, 0.05), 1)
    ties = ties | ties.mT
    movers = dn.LatentSpaceVAR().fit(dn.Snapshots(ties)).movers()
    assert sorted(movers["node"]) == [0, 1]
    for mover in movers.itertuples():
        assert mover.start <= 2 < mover.end <= mover.start + 2
        changed = ties[mover.start] != ties[mover.end]
        assert mover.changed_ties == changed[mover.node].sum()


def test_a_lasting_move_shows_in_many_waves_where_two_are_too_few():
    truth = np.repeat(np.random.default_rng(0).normal(0, 3, (1, 40, 2)), 8, axis=0)
    truth[5:, 7, 0] += 1  # 2.4 standard deviations between two waves; 4.6 in all
    [mover] = find_movers(*blurred(truth)).itertuples()
    assert (mover.node, mover.start, mover.end) == (7, 4, 5)
    assert mover.distance == pytest.approx(1, abs=0.1)


def test_a_mover_is_found_even_if_it_returns_but_not_if_its_ties_stay():
    truth = np.repeat(np.random.default_rng(0).normal(0, 3, (1, 40, 2)), 3, axis=0)
    truth[1, [4, 9]] += [[3, 0], [-3, 0]]
    draws, panel = blurred(truth, times=[2001, 2002, 2003])
    ties = panel.to_dense()
    ties[1:, 9], ties[1:, :, 9] = ties[0, 9], ties[0, :, 9]
    table = find_movers(draws, dn.Snapshots(ties, times=panel.times, directed=True))
    [mover] = table.itertuples()
    assert mover.node == 4 and 2002 in (mover.start, mover.end)
    assert (mover.distance, mover.uncertainty) == pytest.approx(
        (3, 0.3 * 2**0.5), rel=0.15
    )
    before, after = ties[[mover.start - 2001, mover.end - 2001]]
    assert mover.changed_ties == np.nansum(
        abs(after - before)[4] + abs(after - before)[:, 4]
    )
    ax = dn.plot.trajectories(
        SimpleNamespace(draws_=draws, panel_=panel), ax=Figure().subplots()
    )
    assert {text.get_text() for text in ax.texts} == {"4", "9"}


@pytest.mark.parametrize("size", [(4, 3), (8, 6)])
def test_names_do_not_overprint(size):
    truth = (
        np.random.default_rng(0).normal(size=(1, 30, 2))
        + 5 * (np.arange(30) % 2)[:, None]
    )
    draws, panel = blurred(truth, nodes=[f"Pupil {k}" for k in range(30)])
    figure = Figure(size, layout="constrained")
    model = SimpleNamespace(
        draws_=draws, panel_=panel, groups=lambda: find_groups(draws, panel)
    )
    ax = dn.plot.latent_map(model, ax=figure.subplots(), color="group")
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts if text.get_visible()]
    assert len(boxes) >= (30 if size[0] > 4 else 15)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert [text.get_text() for text in ax.get_legend().texts] == ["0", "1"]


def test_colours_follow_the_ids():
    truth, team = (
        np.random.default_rng(0).normal(size=(1, 4, 2)),
        ["_x", "$y", "_x", "_x"],
    )
    draws, panel = blurred(truth, nodes=list("abcd"), node_covariates={"team": team})
    model = SimpleNamespace(draws_=draws, panel_=panel)
    everyone = (
        dn.plot.latent_map(model, ax=Figure().subplots()).collections[-1].get_offsets()
    )
    for color in (
        "team",
        team,
        pd.Series(team, list("abcd"))[::-1],
        {"b": "$y", "a": "_x"},
    ):
        ax = dn.plot.latent_map(model, ax=Figure().subplots(), color=color)
        ax.figure.draw_without_rendering()
        assert len(ax.get_legend().texts) == 2
        np.testing.assert_allclose(ax.collections[-2].get_offsets(), everyone[[1]])
    ax = dn.plot.latent_map(model, ax=Figure().subplots(), color=[0.5, 2, 3, 1])
    assert ax.collections[-1].get_array().tolist() == [0.5, 2, 3, 1]
    for color, message in (
        ("age", "none of the node"),
        ([1], "each of 4"),
        ({"z": 1}, "ids"),
    ):
        with pytest.raises(ValueError, match=message):
            dn.plot.latent_map(model, ax=Figure().subplots(), color=color)


def test_carry_over_is_a_share_where_a_singular_value_is_not():
    draws, panel = blurred(np.zeros((1, 4, 2)))
    transition = np.array([[0.5, 1.2], [0, 0.5]])
    matrices = {
        "transition": transition,
        "start_cov": stationary_cov(transition, np.eye(2)),
    }
    draws = replace(draws, **{k: np.tile(v, (200, 1, 1)) for k, v in matrices.items()})
    means = summarize(draws, panel)["mean"]
    now = dn.latent.simulate_positions(50_000, [0], transition, np.eye(2), rng=0)[0]
    share = np.linalg.norm(now @ transition.T) / np.linalg.norm(now)
    assert means["carry_over"] == pytest.approx(share, abs=0.01)
    assert means["singular_values[1]"] > 1


@pytest.fixture(scope="module", params=["var", "random_walk"])
def dated(request):
    plain, _ = simulate_panel(10, 3, directed=True, absent=0.1, missing=0.1, rng=0)
    times = pd.date_range("2024-03-25", periods=3, freq="7D", tz="Europe/Paris")
    panel = dn.Snapshots(
        plain.to_dense(),
        [7, *"abcdefghi"],
        times,
        present=plain.present,
        directed=True,
        node_covariates={"age": np.arange(10.0)},
    )
    model = dn.LatentSpaceVAR(
        dynamics=request.param, memory=True, reciprocity=True, **SHORT
    )
    return model.fit(panel)


def test_the_tree_has_a_density_for_each_observed_dyad(dated):
    tree = dated.to_datatree(thin=4)
    logs, seen = tree["log_likelihood"]["ties"], tree["observed_data"]["ties"]
    assert logs.shape == (2, 25, dated.panel_.n_dyads.sum()) and (logs < 0).all()
    assert seen.sum() == len(dated.panel_.ties)
    assert not any(
        values.isnull().any() for values in tree["posterior"].data_vars.values()
    )
    assert dated.summary().index[0] == "coefficients[age (difference)]"
    opening, first, *_ = dated.describe().splitlines()
    assert "binary ties (the bernoulli family). Added terms: " in opening
    assert "memory" in opening and "reciprocity" in opening
    assert first.startswith("Each unit of difference in age, among pairs")


def test_the_tree_of_two_modes_lists_only_dyads_that_can_occur():
    rows = list("aabcabc"), list("xyyxyyx"), [0, 0, 0, 0, 1, 1, 1]
    panel = dn.Events(*rows, directed=True, two_mode=True, end=2).to_snapshots(1)
    seen = dn.LatentSpaceVAR(**SHORT).fit(panel).to_datatree()["observed_data"]["ties"]
    assert (len(seen), seen.sum()) == (2 * 3 * 2, 7)


def test_arviz_reads_the_tree(dated, tmp_path):
    az = pytest.importorskip("arviz")
    tree = dated.to_datatree()
    mean = az.summary(tree).loc["intercept", "mean"]
    assert float(mean) == pytest.approx(
        dated.summary().loc["intercept", "mean"], abs=0.1
    )
    az.plot_trace(tree, var_names=["intercept", "coefficients"])
    loo = az.loo(tree)
    fitted = tree["log_likelihood"]["ties"].mean(["chain", "draw"]).sum()
    assert 1.5 * fitted < (loo.elpd if hasattr(loo, "elpd") else loo.elpd_loo) < fitted
    tree.to_netcdf(str(tmp_path / "fit.nc"))
    times = az.from_netcdf(str(tmp_path / "fit.nc"))["posterior"]["time"]
    zoned = pd.DatetimeIndex(times.values, tz="UTC").tz_convert(times.attrs["timezone"])
    assert list(zoned) == list(dated.panel_.times)
