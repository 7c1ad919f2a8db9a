"""The simulator against moments that are computed another way."""

from dataclasses import replace

import numpy as np
import pytest

import dynnet as dn
from dynnet.core.limits import LimitError
from dynnet.hawkes import HawkesParameters, paper_setting, simulate
from dynnet.hawkes.model import branching as families
from dynnet.hawkes.model import simulation
from dynnet.hawkes.model.exposure import Cycle


def one_pair(baseline=1.0, branching=0.5):
    popularity = np.full((2, 1), baseline**0.5)
    return HawkesParameters.undirected([0, 0], popularity, branching, 1.0)


def uneven_model(directed, additive=False):
    rng = np.random.default_rng(0)
    sending, receiving = rng.uniform(0.2, 1, (2, 5, 3))  # community 1 stays empty
    branching, reciprocal = rng.uniform(0, 0.25, (2, 3, 3, 2))
    if not directed:
        receiving, reciprocal = sending, 0 * reciprocal
        branching = branching + branching.swapaxes(0, 1)
    arrays = sending, receiving, branching, reciprocal, np.tile([4.0, 1.0], (3, 3, 1))
    return HawkesParameters(np.array([2, 0, 2, 0, 2]), *arrays, directed, additive)


def counts_of(events):
    counts = np.zeros((events.n_nodes, events.n_nodes))
    np.add.at(counts, (events.source, events.target), 1)
    return counts if events.directed else counts + counts.T


@pytest.mark.parametrize("additive", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_each_pair_has_its_stationary_rate(directed, additive):
    model, duration = uneven_model(directed, additive), 20_000
    counts = counts_of(simulate(model, duration))
    assert not counts.diagonal().any()
    m, r = model.branching.sum(axis=2), model.reciprocal.sum(axis=2)
    for i, j in zip(*np.triu_indices(5, 1), strict=True):
        a, b = model.labels[[i, j]]
        growth = np.linalg.inv(np.eye(2) - [[m[a, b], r[a, b]], [r[b, a], m[b, a]]])
        mean = duration * growth @ [model.baseline(i, j), model.baseline(j, i)]
        deviation = np.sqrt(growth**2 @ mean)
        assert (abs([counts[i, j], counts[j, i]] - mean) < 4.5 * deviation).all()


@pytest.mark.parametrize("spillover", [0, 1e-12], ids=["by families", "in order"])
def test_cycle_and_gaps_shape_the_immigrants(spillover):
    cycle = Cycle(4.0, np.array([0.5, 1.5]), phase=1.0)
    model = replace(one_pair(4000, 0), cycle=cycle, spillover=spillover)
    events = simulate(model, 10, start=1, gaps=[(6, 8), (2, 3), (7, 9)])
    mean = 4000 * np.array([0.5, 0, 1.5, 1.5, 0.5, 0, 0, 0, 0.5, 0.5])
    counts = np.histogram(events.time, np.arange(1, 12))[0]
    assert (abs(counts - mean) <= 4.5 * np.sqrt(mean)).all()


def test_no_descendant_falls_in_a_gap_or_outside_the_window():
    past = simulate(one_pair(100), 5)
    time = simulate(one_pair(100), 9, history=past, gaps=[(5, 6), (8, 9)]).time
    counts = np.histogram(time, [-np.inf, 6, 8, 9, 14, np.inf])[0]
    assert (counts > 0).tolist() == [False, True, False, True, False]


def test_continuing_equals_one_longer_run_in_the_mean():
    model = replace(uneven_model(True), decay=np.tile([0.8, 0.1], (3, 3, 1)))
    model = replace(model, sending=3000 * model.sending)
    whole = counts_of(simulate(model, 4, rng=1).split(3)[1])
    continued = counts_of(simulate(model, 1, rng=2, history=simulate(model, 3, rng=3)))
    assert (abs(whole - continued) <= 4.5 * np.sqrt(2 * (whole + continued))).all()


def test_only_history_up_to_the_start_counts_and_ids_are_kept():
    history = dn.Events(["x"] * 500, ["y"] * 500, [2.0] * 500, start=0, end=2)
    assert len(simulate(one_pair(0), 5, history=history, start=1)) == 0
    events = simulate(one_pair(0), 50, history=history)
    assert abs(len(events) - 500) < 4.5 * np.sqrt(500 * 4)
    assert (events.nodes.tolist(), events.start, events.end) == (["x", "y"], 2, 52)


def test_threads_do_not_change_the_events():
    serial, threaded = (simulate(one_pair(), 200_000, 5, n_jobs=n) for n in (1, 2))
    assert np.array_equal(serial.time, threaded.time)
    assert not np.array_equal(
        serial.time[:9], simulate(one_pair(), 200_000, 6).time[:9]
    )


def test_a_dominant_node_costs_no_rejections():
    hub = HawkesParameters.undirected([0, 0, 0], [[1e-6], [1e6], [3e-6]], 0.0, 1.0)
    counts = counts_of(simulate(hub, 10_000))
    assert counts[1, [0, 2]] == pytest.approx([10_000, 30_000], rel=0.045)


def test_a_ratio_above_one_is_fine_on_a_short_window():
    mean = 2000 * (-5 * 4 + 1.2 * np.expm1(0.2 * 4) / 0.04)
    assert len(simulate(one_pair(2000, 1.2), 4)) == pytest.approx(mean, rel=0.1)


@pytest.mark.parametrize(
    ("model", "duration"),
    [
        (one_pair(1, 1.1), 1000),
        (one_pair(1, 50), 1e5),
        (one_pair(), 1e30),
        (replace(one_pair(), spillover=0.6), 1000),
    ],
)
def test_explosions_are_refused_before_growing(model, duration, monkeypatch):
    monkeypatch.setattr(families, "_bear", None)
    with pytest.raises(LimitError, match="Too many events"):
        simulate(model, duration)


def test_an_unforeseen_explosion_meets_the_running_limit(monkeypatch):
    monkeypatch.setattr(simulation, "refuse_explosion", lambda *_: None)
    monkeypatch.setattr(families, "MAX_SIMULATED_EVENTS", 100_000)
    gaps = [(t, t + 0.001) for t in range(1, 200)]
    with pytest.raises(LimitError, match="explodes"):
        simulate(one_pair(1, 2), 200, gaps=gaps)


@pytest.mark.parametrize("duration", [0, -1, np.nan, np.inf])
def test_a_bad_duration_is_named(duration):
    with pytest.raises(ValueError, match="duration"):
        simulate(one_pair(), duration)


def test_a_history_of_another_network_is_refused():
    with pytest.raises(ValueError, match="150 nodes, not 2"):
        simulate(paper_setting(), 1, history=simulate(one_pair(), 5))
    with pytest.raises(ValueError, match="directed"):
        simulate(one_pair(), 1, history=dn.Events([0], [1], [0.0], directed=True))


@pytest.mark.parametrize("additive", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_spillover_scales_every_pair_alike(directed, additive):
    model = uneven_model(directed, additive)
    model = replace(model, branching=0 * model.branching, reciprocal=0 * model.decay)
    counts = counts_of(simulate(replace(model, spillover=0.6), 20_000))
    mean = 20_000 * model.baseline(*np.indices((5, 5))) * (1 - np.eye(5)) / 0.4
    assert (abs(counts - mean) <= 4.5 * np.sqrt(2 * mean)).all()


def test_on_one_pair_spillover_is_self_excitation():
    history = dn.Events([0] * 50_000, [1] * 50_000, [1.5] * 50_000, start=0, end=2)
    own = HawkesParameters.undirected([0, 0], [[100], [100]], 0.8 * 3, 3.0)
    spilled = replace(own, branching=0 * own.decay, spillover=0.8, spillover_decay=3.0)
    first, second = (
        np.histogram(simulate(m, 2, history=history, gaps=[(3, 3.2)]).time, 10, (2, 4))[
            0
        ]
        for m in (own, spilled)
    )
    assert (abs(first - second) <= 4.5 * np.sqrt(5 * (first + second))).all()


@pytest.mark.parametrize("directed", [False, True])
def test_the_expected_immigrants_are_checked_once(monkeypatch, directed):
    asked, block, popularity = [], np.ones((20, 20, 1)), np.full((40, 20), 0.1)
    monkeypatch.setattr(simulation, "refuse_events", asked.append)
    model = HawkesParameters(
        np.arange(40) % 20,
        popularity,
        popularity,
        0 * block,
        0 * block,
        block,
        directed,
    )
    simulate(model, 10)
    assert asked == [pytest.approx(10 * 0.1**2 * 40 * 39 / (1 if directed else 2))]
