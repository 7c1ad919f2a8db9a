"""`surprise` has valid p-values, raises few false alarms, and finds what is planted."""

import numpy as np
import pytest
from scipy.stats import binom, false_discovery_control

import dynnet as dn
from dynnet.checks.hawkes.examples import sociable_model
from dynnet.hawkes.results.surprise import _p_values


def cluster_counts(rng, rates, n):
    """Draw n counts for each rate of immigrants, with 0.7 children to an event."""
    counts = born = rng.poisson(rates, (n, len(rates)))
    while born.any():
        born = rng.poisson(0.7 * born)
        counts = counts + born
    return counts


@pytest.mark.parametrize("rates", [(0.001, 0.3), (1, 30)], ids=["sparse", "busy"])
def test_if_nothing_is_amiss_one_table_in_twenty_at_most_raises_an_alarm(rates):
    rng, tables, n = np.random.default_rng(0), 200, 50
    rates, p_values = np.geomspace(*rates, 100), []
    for _ in range(tables):
        counts = cluster_counts(rng, rates, n + 1)
        future, row = counts[1:].nonzero()
        p_values.append(_p_values(counts[0], row, counts[1:][future, row], n, 0))
    for alpha in 0.001, 0.01, 0.05, 0.2:
        assert np.mean(np.array(p_values) < alpha) <= alpha
    alarms = false_discovery_control(p_values, axis=1).min(axis=1) < 0.05
    assert alarms.sum() <= binom.ppf(0.95, tables, 0.05)


def test_a_lone_quiet_row_raises_an_alarm():
    counts = cluster_counts(np.random.default_rng(0), np.full(100, 100), 51)
    seen, row = np.append(0, counts[0, 1:]), np.tile(np.arange(100), 50)
    q_values = false_discovery_control(_p_values(seen, row, counts[1:].ravel(), 50, 0))
    assert q_values.argmin() == 0 and q_values[0] < 0.05


@pytest.mark.parametrize(
    "truth", [sociable_model(True), dn.hawkes.paper_setting("I", 60)]
)
def test_a_fit_is_rarely_surprised_and_a_planted_burst_comes_first(truth):
    train, test = dn.hawkes.simulate(truth, 1000.0).split(at=800)
    model = dn.CommunityHawkes().fit(train)
    # Clusters alone give a node some 70 events once in a thousand futures.
    burst = np.full(100, 3), np.full(100, 7), np.linspace(900.1, 901.9, 100)
    rows = map(np.append, (test.source, test.target, test.time), burst)
    planted = dn.Events(*rows, test.directed, nodes=test.nodes, start=800, end=1000)
    for by, first in ("node", [3, 7]), ("pair", [(3, 7)]), (2, [900]):
        table = model.surprise(test, history=train, by=by)
        assert table["observed"].sum() == len(test) * (1 + (by == "node"))
        assert (table["p_value"] < 0.05).sum() <= binom.ppf(0.95, len(table), 0.05)
        table = model.surprise(planted, history=train, by=by)
        assert table["p_value"].idxmin() in first and table["q_value"].min() < 0.05


@pytest.mark.parametrize("by", ["node", 1])
def test_mails_to_many_recipients_raise_no_alarm(by):
    rng = np.random.default_rng(0)
    sizes = np.where(rng.random(3000) < 0.05, 20, 1)
    source = rng.integers(40, size=len(sizes)).repeat(sizes)
    steps = np.concatenate([rng.permutation(39)[:size] + 1 for size in sizes])
    time = rng.uniform(0, 1000, len(sizes)).repeat(sizes)
    train, test = dn.Events(source, (source + steps) % 40, time, True).split(at=800)
    table = dn.CommunityHawkes().fit(train).surprise(test, history=train, by=by)
    assert (table["p_value"] < 0.05).sum() <= binom.ppf(0.95, len(table), 0.05)
    assert table["q_value"].min() > 0.05
