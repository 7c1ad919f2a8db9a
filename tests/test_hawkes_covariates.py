"""A node covariate gets a row in effects_ if it matters, and only then."""

import numpy as np
import pandas as pd
import pytest

import dynnet as dn
from dynnet.checks.hawkes.planted import planted_network


def with_covariates(events, **columns):
    rows = events.source, events.target, events.time
    return dn.Events(*rows, events.directed, events.nodes, node_covariates=columns)


@pytest.mark.parametrize("directed", [False, True])
def test_a_role_is_credited_though_it_is_also_a_community(directed, tmp_path):
    rates = 0.3 + 0.9 * np.eye(3)
    events, role = planted_network([30] * 3, rates, spread=0.3, directed=directed)
    events = with_covariates(events, role=role.astype(str), coin=np.arange(90) % 2)
    model = dn.CommunityHawkes().fit(events)
    assert list(model.effects_.index) == ["baseline", "same role"]
    truth = 0.9 * 29 / (0.9 * 29 + 0.3 * 89)
    assert model.effects_.loc["same role", "share"] == pytest.approx(truth, abs=0.06)
    assert model.n_communities_ == 3

    def within(stream):
        return np.mean(role[stream.source] == role[stream.target])

    assert within(model.simulate(100)) == pytest.approx(within(events), abs=0.04)
    later = dn.Events([0, 500], [1, 2], [101.0, 102.0], directed)
    model.save(tmp_path / "model")
    score = dn.load(tmp_path / "model").score(later, history=events)
    assert np.isfinite(score) and score == model.score(later, history=events)
    everyone = np.zeros(90, int), np.arange(90), np.full(90, 50.0)
    assert model.partner_proba(events, *everyone).sum() == pytest.approx(1)


@pytest.mark.parametrize("seed", range(3))
def test_a_covariate_that_does_not_matter_changes_nothing(seed):
    events, _ = planted_network([30] * 2, 0.2 + np.eye(2), pair_spread=1, seed=seed)
    rng = np.random.default_rng(seed)
    team = pd.Series(rng.choice(list("abc"), 60)).mask(rng.random(60) < 0.1)
    plain = dn.CommunityHawkes().fit(events)
    model = dn.CommunityHawkes().fit(
        with_covariates(events, team=team, age=rng.random(60))
    )
    pd.testing.assert_frame_equal(model.effects_, plain.effects_)


def test_avoidance_and_similar_numbers_are_named():
    events, sex = planted_network([40, 40], 1 - 0.8 * np.eye(2))
    effects = dn.CommunityHawkes().fit(with_covariates(events, sex=sex)).effects_
    assert effects.loc["different sex", "lower"] > 0.5
    rates = 0.1 + np.exp(-abs(np.subtract.outer(range(10), range(10))))
    events, age = planted_network([8] * 10, rates)
    model = dn.CommunityHawkes(effects=["similar age"])
    assert (
        model.fit(with_covariates(events, age=age)).effects_.loc["similar age", "lower"]
        > 0.3
    )


@pytest.mark.parametrize("directed", [False, True])
def test_two_modes_are_respected(directed):
    rng = np.random.default_rng(0)
    users, items = rng.integers(40, size=2000), rng.integers(30, size=2000)
    items = np.where(rng.random(2000) < 0.5, items // 2 * 2 + users % 2, items)
    sides = [
        (side, k)
        for side, size in [("source", 40), ("target", 30)]
        for k in range(size)
    ]
    language = {"language": {node: "ab"[node[1] % 2] for node in sides}}
    events = dn.Events(
        users,
        items,
        rng.random(2000),
        directed,
        two_mode=True,
        node_covariates=language,
    )
    model = dn.CommunityHawkes().fit(events)
    assert model.effects_.loc["same language", "share"] == pytest.approx(0.5, abs=0.08)
    assert model.labels_["source", 7] != model.labels_["target", 7]
    again = model.simulate(1)
    assert events.risk_set.allows(again.source, again.target).all()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("multiplies", [False, True])
def test_a_role_across_communities_invents_no_excitation(multiplies, directed):
    rng, role, team = np.random.default_rng(0), np.arange(40) % 3, np.arange(40) // 20
    same, rates = role[:, None] == role, 1 + 7 * (team[:, None] == team)
    rates = (rates * (1 + 2 * same) if multiplies else rates + 8 * same) * (
        1 - np.eye(40)
    )
    ends = np.divmod(rng.choice(1600, 3000, p=rates.ravel() / rates.sum()), 40)
    events = dn.Events(*ends, rng.uniform(0, 100, 3000), directed, range(40))
    model = dn.CommunityHawkes().fit(with_covariates(events, role=role.astype(str)))
    assert list(model.effects_.index) == ["baseline", "same role"]
    assert not model.branching_ratio_.any()
    again, cell = model.simulate(1000), 2 * same + (team[:, None] == team)
    shares = np.bincount(cell[again.source, again.target]) / len(again)
    truth = np.bincount(cell.ravel(), rates.ravel()) / rates.sum()
    assert shares == pytest.approx(truth, abs=0.025)
    everyone = np.zeros(40, int), np.arange(40), np.full(40, 50.0)
    assert model.partner_proba(events, *everyone).sum() == pytest.approx(1)
    later = dn.Events([0, 500], [1, 2], [101.0, 102.0], directed)
    assert np.isfinite(model.score(later, history=events))


@pytest.mark.parametrize("directed", [False, True])
def test_opposite_tastes_do_not_cancel(directed):
    rates = np.array([[2, 0.3, 0.3], [0.3, 0.05, 2], [0.3, 2, 0.05]])
    events, role = planted_network([30] * 3, rates, directed=directed)
    model = dn.CommunityHawkes().fit(with_covariates(events, role=role.astype(str)))
    assert model.effects_.loc["same role", "lower"] > 0.1
    plain = dn.CommunityHawkes().fit(events)
    assert model.score(events) == pytest.approx(plain.score(events), abs=0.01)
    again = model.simulate(100)
    for own in range(3):
        real, drawn = (
            np.mean((role[x.source] == own) & (role[x.target] == own))
            for x in (events, again)
        )
        assert drawn == pytest.approx(real, abs=0.03)
