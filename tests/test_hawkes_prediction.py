"""Intensities and forecasts, against simulation, quadrature and full tables."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from dynnet.core.limits import LimitError
from dynnet.data.events import Events
from dynnet.hawkes.model.exposure import Cycle
from dynnet.hawkes.model.intensity import pair_intensity
from dynnet.checks.hawkes.examples import random_example
from dynnet.hawkes.model.parameters import HawkesParameters
from dynnet.hawkes.model.simulation import simulate
from dynnet.hawkes.results.prediction import (
    event_probabilities,
    probability_matrix,
    top_pairs,
)


def example(directed=True, **changes):
    events, model = random_example(np.random.default_rng(3), directed)
    return events, replace(model, **changes)


def network(n_nodes, directed, additive=False, seed=0):
    rng = np.random.default_rng(seed)
    sending, receiving = rng.lognormal(-9 if additive else -4, 1, (2, n_nodes, 2))
    return example(
        directed,
        labels=rng.integers(2, size=n_nodes),
        sending=sending,
        receiving=receiving if directed else sending,
        additive=additive,
    )[1]


def test_intensity_keeps_the_shape_and_order_of_times():
    events, model = example()
    times = np.random.default_rng(0).uniform(-1, 35, (4, 5))
    one_by_one = [pair_intensity(events, model, 2, 1, t) for t in times.ravel()]
    found = pair_intensity(events, model, 2, 1, times)
    np.testing.assert_allclose(found, np.reshape(one_by_one, (4, 5)))
    assert pair_intensity(events, model, 2, 1, []).shape == (0,)


def test_intensity_is_zero_inside_a_gap_but_not_on_its_edges():
    found = pair_intensity(*example(), 0, 1, [10, 10.1, 12.4, 12.5])
    assert (found > 0).tolist() == [True, False, False, True]


@pytest.mark.parametrize("additive", [False, True])
def test_without_replies_the_hazard_is_the_integral_of_the_intensity(additive):
    events, model = example(False, spillover=0.0, additive=additive)
    past = events._take(events.time < 8)
    grid = np.arange(8, 23, 1e-4) + 5e-5
    hazard = 1e-4 * pair_intensity(past, model, 3, 0, grid).sum()
    chance = event_probabilities(events, model, 8, 15, [3, 0], [0, 3])
    np.testing.assert_allclose(-np.log1p(-chance), hazard, rtol=1e-4)


def test_events_at_or_after_the_origin_are_not_used():
    events, model = example()
    at = float(np.sort(events.time)[40])
    past = events._take(events.time < at)
    np.testing.assert_array_equal(
        probability_matrix(events, model, at, 1), probability_matrix(past, model, at, 1)
    )


def test_a_short_horizon_gives_the_intensity():
    events, model = example()
    chance = event_probabilities(events, model, 7.2, 1e-7, 4, 2)
    assert chance / 1e-7 == pytest.approx(
        pair_intensity(events, model, 4, 2, 7.2), 1e-5
    )


@pytest.mark.parametrize(
    ("directed", "additive"), [(False, False), (False, True), (True, True)]
)
def test_expected_number_of_active_pairs_under_strong_spillover(directed, additive):
    model = replace(network(250, directed, additive), spillover=0.3)
    past = simulate(model, 10, 1)
    counts = []
    for seed in range(150):
        future = simulate(model, 8, seed, history=past)
        ends = np.array([future.source, future.target])
        counts.append(
            np.unique(ends if directed else np.sort(ends, 0), axis=1).shape[1]
        )
    expected = probability_matrix(past, model, 10, 8).sum() / (2 - directed)
    assert abs(np.mean(counts) - expected) < 4 * np.std(counts) / np.sqrt(150)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("additive", [False, True])
@pytest.mark.parametrize("top", [1, 50, 5000, 10**9])
def test_top_pairs_are_the_largest_of_the_table(directed, additive, top):
    model = network(300, directed, additive)
    events = simulate(model, 3)
    table = probability_matrix(events, model, 3, 20)
    listed = ~np.eye(300, dtype=bool) if directed else np.tri(300, k=-1, dtype=bool).T
    source, target, chance = top_pairs(events, model, 3, 20, top)
    np.testing.assert_allclose(chance, np.sort(table[listed])[::-1][:top], rtol=1e-12)
    np.testing.assert_allclose(chance, table[source, target], rtol=1e-12)
    assert listed[source, target].all()
    assert len(np.unique(source * 300 + target)) == len(chance)
    assert not table.diagonal().any()


def test_a_large_network_of_equal_pairs_is_searched_but_not_tabulated():
    size = 100_000
    model = HawkesParameters.undirected(np.zeros(size, int), np.ones((size, 1)), 1, 2)
    events = Events([5], [70_000], [1.0], nodes=range(size))
    top_pairs(*example(False), 1, 1, 1)  # compiles
    tracemalloc.start()
    source, target, _ = top_pairs(events, model, 2, 0.01, 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (source[0], target[0], len(source)) == (5, 70_000, 10)
    assert peak < 100e6
    with pytest.raises(LimitError, match="top="):
        probability_matrix(events, model, 2, 1)


@pytest.mark.parametrize("spillover", [0.0, 0.5, 3.0])
@pytest.mark.parametrize("horizon", [1e-3, 10, 1e9])
def test_explosive_models_give_probabilities(spillover, horizon):
    events, model = example(spillover=spillover)
    sending = model.sending * (np.arange(6) < 5)[:, None]
    receiving = model.receiving * (np.arange(6) < 5)[:, None]
    model = replace(
        model, branching=10 * model.branching, sending=sending, receiving=receiving
    )
    table = probability_matrix(events, model, 31, horizon)
    assert ((table >= 0) & (table <= 1)).all()
    assert not table[5].any() and table[0, 1] > 0


def test_the_origin_and_unit_of_time_change_nothing():
    events, model = example()
    kept = {"nodes": events.nodes, "directed": True}
    moved = Events.from_codes(
        events.source,
        events.target,
        1.7e9 + 3600 * events.time,
        start=1.7e9,
        end=1.7e9 + 3600 * 31,
        gaps=1.7e9 + 3600 * events.gaps,
        **kept,
    )
    slow = replace(
        model,
        sending=model.sending / 3600,
        decay=model.decay / 3600,
        spillover_decay=model.spillover_decay / 3600,
        cycle=Cycle(7 * 3600.0, model.cycle.profile, 1.7e9 + 720),
    )
    np.testing.assert_allclose(
        probability_matrix(moved, slow, 1.7e9 + 3600 * 9, 3600 * 4),
        probability_matrix(events, model, 9, 4),
        rtol=1e-6,
    )


def test_no_history_and_no_observed_time():
    events, model = example()
    empty = events._take(events.time < 0)
    np.testing.assert_allclose(
        probability_matrix(empty, model, 0, 2), probability_matrix(events, model, 0, 2)
    )
    assert len(top_pairs(empty, model, 0, 2, 3)[0]) == 3
    assert not probability_matrix(events, model, 10.5, 1).any()
    assert not probability_matrix(events, model, 5, 0).any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda *x: probability_matrix(*x, np.nan, 1), "at must be"),
        (lambda *x: probability_matrix(*x, np.ones(2), 1), "at must be one"),
        (lambda *x: probability_matrix(*x, 1, -1), "horizon"),
        (lambda *x: probability_matrix(*x, 1, np.inf), "horizon"),
        (lambda *x: top_pairs(*x, 1, 1, 0), "top must be"),
        (lambda *x: top_pairs(*x, 1, 1, 2.5), "top must be"),
        (lambda *x: event_probabilities(*x, 1, 1, [-1], [0]), "from 0 to 5"),
        (lambda *x: pair_intensity(*x, 0, 6, [1]), "from 0 to 5"),
        (lambda *x: pair_intensity(*x, 2, 2, [1]), "different nodes"),
        (lambda *x: pair_intensity(*x, 0, 1, [np.nan]), "finite"),
        (lambda x, _: pair_intensity(x, example(False)[1], 0, 1, 1), "directed"),
    ],
)
def test_bad_requests_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call(*example())


def test_top_pairs_among_many_communities_of_which_one_is_empty():
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.r_[np.zeros(150, int), rng.integers(2, 30, 150)])
    block = np.ones((30, 30, 1))
    sending, receiving = rng.lognormal(-4, 1, (2, 300, 30))
    model = HawkesParameters(
        labels, sending, receiving, 0.2 * block, 0.4 * block, block, directed=True
    )
    events = simulate(model, 3)
    table = probability_matrix(events, model, 3, 20)
    source, target, chance = top_pairs(events, model, 3, 20, 500)
    np.testing.assert_allclose(chance, np.sort(table, None)[::-1][:500], rtol=1e-12)
    np.testing.assert_allclose(chance, table[source, target], rtol=1e-12)
