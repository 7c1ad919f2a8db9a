"""The network likelihood against a plain double sum and against hawkesbook."""

from dataclasses import replace
from itertools import combinations

import hawkesbook
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dynnet as dn
from dynnet.hawkes import HawkesParameters, group_by_pair, log_likelihood
from dynnet.hawkes.model import pairs as layout
from dynnet.checks.hawkes.examples import random_example
from dynnet.hawkes.model.history import History
from dynnet.hawkes.model.terms import (
    at_events,
    sum_of_terms,
    terms_log_likelihood,
    terms_of,
)

ROWS = st.lists(
    st.tuples(st.integers(0, 3), st.integers(1, 3), st.integers(0, 12)),
    min_size=1,
    max_size=30,
)


def as_events(rows, **options):
    source, step, time = np.transpose(rows)
    window = {"nodes": range(4), "start": 0, "end": 12}
    return dn.Events(source, (source + step) % 4, time, **window, **options)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(ROWS, st.floats(1e-3, 1e3))
def test_the_value_is_the_double_sum_with_ties(rows, decay):
    events, labels = as_events(rows), [0, 1, 1, 0]
    table, jump = (
        np.arange(1, 9).reshape(4, 2) / 9,
        decay * np.array([[3, 1], [1, 9]]) / 10,
    )
    total = 0.0
    for i, j in combinations(range(4), 2):
        times = [t for a, step, t in rows if {a, (a + step) % 4} == {i, j}]
        mu, alpha = (
            table[i, labels[j]] * table[j, labels[i]],
            jump[labels[i], labels[j]],
        )
        for t in times:
            past = sum(np.exp(-decay * (t - u)) for u in times if u < t)
            total += np.log(mu + alpha * past) + alpha / decay * np.expm1(
                -decay * (12 - t)
            )
        total -= 12 * mu
    model = HawkesParameters.undirected(labels, table, jump, decay)
    assert log_likelihood(events, model) == pytest.approx(total, rel=1e-11)


def test_one_long_pair_agrees_with_hawkesbook():
    model = HawkesParameters.undirected([0, 0], [[1.0], [0.7]], 0.6, 1.1)
    events = dn.hawkes.simulate(model, 50_000.0)
    theirs = hawkesbook.exp_log_likelihood(
        np.sort(events.time), 50_000.0, np.array([0.7, 0.6, 1.1])
    )
    assert log_likelihood(events, model) == pytest.approx(theirs, rel=1e-11)


@pytest.mark.parametrize("directed", [False, True])
def test_the_sums_do_not_depend_on_the_chunks(directed, monkeypatch):
    def attributed():
        events, model = random_example(np.random.default_rng(5), directed)
        return vars(dn.hawkes.attribute(group_by_pair(events), model))

    whole = attributed()
    monkeypatch.setattr(layout, "_CHUNK_EVENTS", 7)
    for name, value in attributed().items():
        np.testing.assert_allclose(value, whole[name], rtol=1e-11, err_msg=name)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("additive", [False, True])
@pytest.mark.parametrize("paced", [False, True])
def test_the_fused_pass_equals_the_sum_of_terms(directed, additive, paced):
    events, model = random_example(np.random.default_rng(2), directed)
    model = replace(model, additive=additive)
    if paced:
        trend = dn.hawkes.Trend(np.array([5.1, 17.2]), np.array([2.0, 0.5, 1.0]))
        model = replace(model, cycle=None, trend=trend, pace=model.cycle)
    history = History(group_by_pair(events), model)
    found = dn.hawkes.attribute(history.pairs, model)
    assert found.log_likelihood == pytest.approx(terms_log_likelihood(history), 1e-11)
    at, terms = at_events(history), terms_of(model)
    replies = sum_of_terms([x for x in terms if x.name == "reply"], at)
    shares = at.by_pair(replies) / at.by_pair(sum_of_terms(terms, at))
    assert found.replies.sum() == pytest.approx(shares.sum(), 1e-11)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(ROWS, st.sampled_from([0, 63]), st.booleans())
def test_grouping_equals_a_general_sort(rows, key_bits, in_order):
    rows = sorted(rows, key=lambda row: row[2]) if in_order else rows
    events = as_events(rows, directed=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layout, "_KEY_BITS", key_bits)
        patch.setattr(layout, "_CHUNK_EVENTS", 1)
        pairs = group_by_pair(events, 2)
    ends = np.repeat([pairs.first, pairs.second], pairs.counts, axis=1)
    given_rows = zip(events.source, events.target, events.time, strict=True)
    expected = sorted((min(i, j), max(i, j), t, i > j) for i, j, t in given_rows)
    assert list(zip(*ends, pairs.time, pairs.direction, strict=True)) == expected
    assert len(pairs.first) == len({row[:2] for row in expected})


def test_an_event_that_cannot_happen_gives_minus_infinity():
    model = HawkesParameters.undirected([0, 0, 0], [[1], [1], [0]], 0.5, 1.0)
    events = dn.Events([0, 0], [1, 2], [0.0, 1.0])
    assert log_likelihood(events, model) == -np.inf


def test_an_empty_window_costs_its_baseline():
    model = HawkesParameters.undirected([0, 0], [[2], [3]], 0.5, 1.0)
    empty = dn.Events([0], [1], [0.0], end=9).split(at=4)[1]
    assert log_likelihood(empty, model) == pytest.approx(-6 * 5)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(ROWS)
def test_without_repeats_keeps_each_distinct_row_once(rows):
    pairs = group_by_pair(as_events(rows, directed=True)).without_repeats()
    ends = np.repeat([pairs.first, pairs.second], pairs.counts, axis=1)
    source, target = np.where(pairs.direction, ends[::-1], ends)
    kept = zip(source, (target - source) % 4, pairs.time, strict=True)
    assert sorted(kept) == sorted(set(rows))
