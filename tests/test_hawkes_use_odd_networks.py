"""Odd but legitimate networks go through every method, and get sensible fits."""

import numpy as np
import pytest

import dynnet as dn


def poisson(n_nodes, n_events):
    rng = np.random.default_rng(0)
    source = rng.integers(n_nodes, size=n_events)
    target = (source + rng.integers(1, n_nodes, size=n_events)) % n_nodes
    return dn.Events(source, target, 100 * rng.random(n_events))


ODD = {
    "one event": ([0], [1], [1.0]),
    "one event at the end": ([0], [1], [2.0]),
    "a reply": ([0, 1], [1, 0], [0.0, 1.0]),
    "a star": ([0] * 90, 1 + np.arange(90) % 29, np.linspace(0, 2, 90)),
    "a matching": (np.arange(0, 60, 2), np.arange(1, 60, 2), np.linspace(0, 2, 30)),
    "one instant": (np.arange(50) % 7, 7 + np.arange(50) % 5, np.ones(50)),
    "a metronome": ([0, 2] * 100, [1, 3] * 100, np.arange(200) // 2 / 50),
    "an explosion": ([0] * 400, [1] * 400, np.log(np.arange(1, 401)) / 3),
}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("name", ODD)
def test_every_method_gives_a_valid_answer(name, directed):
    events = dn.Events(*ODD[name], directed=directed, start=0, end=2)
    model = dn.CommunityHawkes().fit(events)
    assert np.isfinite(model.log_likelihood(events))
    np.testing.assert_allclose(model.membership_.sum(axis=1), 1)
    chances = model.predict_proba(events, horizon=0.2).to_numpy()
    assert 0 < chances.max() <= 1 and chances.min() == 0
    top = model.predict_proba(events, horizon=0.2, top=1)
    assert top.probability[0] == pytest.approx(chances.max())
    residuals = model.residuals(events)
    assert len(residuals) == len(events) and (residuals >= 0).all()
    assert model.intervals(events).eval("0 <= lower <= estimate <= upper").all()
    assert model.predictive_checks(events, 3).tail_probability["events"] >= 0.5
    assert model.simulate(0.2, history=events).start == 2


@pytest.mark.parametrize(
    "ids",
    [
        [("team", i) for i in range(6)],
        [0, "one", 2, "three", 4, "NA"],
        [2**63 + i for i in range(6)],
        ["007", "7", "07", "7.0", " 7", "seven"],
    ],
)
def test_unusual_ids_find_their_own_pair(ids):
    plain = poisson(6, 100)
    events = dn.Events(
        [ids[i] for i in plain.source], [ids[i] for i in plain.target], plain.time
    )
    model, expected = (dn.CommunityHawkes(1, 1).fit(x) for x in (events, plain))
    found = model.predict_proba(events, 50, 1, pairs=[(ids[1], ids[5])])
    assert (found.source[0], found.target[0]) == (ids[1], ids[5])
    chance = expected.predict_proba(plain, 50, 1).loc[1, 5]
    assert found.probability[0] == pytest.approx(chance, 1e-3)
    rate = expected.intensity(plain, 0, 3, 50)
    assert model.intensity(events, ids[0], ids[3], 50) == pytest.approx(rate, 1e-3)
