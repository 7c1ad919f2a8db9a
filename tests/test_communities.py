"""The communities are the planted ones, and nothing is found where nothing is."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

import dynnet as dn
from dynnet.checks.hawkes.planted import help_desk, in_shifts, planted_network, school
from dynnet.hawkes.fit.blocks import Blocks
from dynnet.hawkes.fit.communities import Request, find_communities
from dynnet.hawkes.fit.pair_graph import PairGraph
from dynnet.hawkes.fit.search import Search, split


def found_in(events, **options):
    request = Request(is_target=events.is_target, **options)
    return find_communities(dn.hawkes.group_by_pair(events), request)


def fit(events, **options):
    return dn.CommunityHawkes(n_timescales=1, **options).fit(events)


def two_rates(size, within, between):
    return np.where(np.eye(size), within, between)


def rows_of(events):
    return events.source, events.target, events.time


MIXED = two_rates(5, 1, 0.05)
MIXED[3:, 3:] = two_rates(2, 0.05, 1)
PLANTED = {
    "groups that avoid each other": ([30] * 4, two_rates(4, 0.1, 1), {"spread": 0.5}),
    "a core and its periphery": ([30, 90], [[2, 1], [1, 0.1]], {}),
    "some of each kind": ([25] * 5, MIXED, {"branching": 0.5}),
    "a ring": ([30] * 3, 0.2 + np.roll(np.eye(3), 1, 1), {"directed": True}),
    "three couples of roles": ([20] * 6, 0.05 + np.kron(np.eye(3), 1 - np.eye(2)), {}),
    "a long ring": ([20] * 7, 0.05 + np.roll(np.eye(7), 1, 1), {"directed": True}),
    "unequal sizes": ([60, 30, 15, 10, 8], two_rates(5, 2, 0.2), {}),
    "few nodes and many events": ([4] * 3, two_rates(3, 50, 10), {}),
}


@pytest.mark.parametrize("name", PLANTED)
def test_planted_groups_are_found(name):
    sizes, rates, options = PLANTED[name]
    events, groups = planted_network(sizes, rates, **options)
    found = found_in(events)
    assert found.size == len(sizes)
    assert adjusted_rand_score(groups, found.labels) > 0.9


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("n_teams", "members"), [(10, 4), (20, 3), (20, 5), (60, 3)])
def test_many_small_teams_are_found(n_teams, members, directed):
    sizes, rates = [members] * n_teams, two_rates(n_teams, 40, 0.7)
    events, teams = planted_network(sizes, rates, spread=0.5, directed=directed)
    found = found_in(events)
    assert found.size == n_teams and adjusted_rand_score(teams, found.labels) > 0.97


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("n_nodes", [20, 60])
def test_unequal_pairs_are_no_small_teams(n_nodes, seed):
    events, _ = planted_network([n_nodes], [[5]], pair_spread=1.5, seed=seed)
    assert found_in(events).size == 1


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("rate", [0.2, 4])
@pytest.mark.parametrize("noise", [{}, {"branching": 0.8}, {"pair_spread": 1.2}])
def test_no_groups_are_found_where_there_are_none(noise, rate, directed):
    events, _ = planted_network([150], [[rate]], spread=0.8, directed=directed, **noise)
    assert found_in(events).size == 1


@pytest.mark.parametrize("seconds_apart", [0, 1e-4])
@pytest.mark.parametrize("n_groups", [1, 3])
def test_a_mass_mailing_creates_no_community(n_groups, seconds_apart):
    sizes, rates = [120 // n_groups] * n_groups, two_rates(n_groups, 0.3, 0.02)
    events, groups = planted_network(sizes, rates, directed=True)
    times = 50 + seconds_apart * np.arange(119)
    mailing = np.zeros(119, int), np.arange(1, 120), times
    rows = map(np.concatenate, zip(rows_of(events), mailing, strict=True))
    found = found_in(dn.Events(*rows, directed=True))
    assert found.size == n_groups
    assert adjusted_rand_score(groups[1:], found.labels[1:]) == 1


def test_a_newsletter_to_outsiders_creates_no_community():
    events, _ = planted_network([40] * 3, two_rates(3, 0.5, 0.02), directed=True)
    weekly = np.zeros(800, int), np.tile(np.r_[120:200], 10), np.r_[:10].repeat(80)
    rows = map(np.concatenate, zip(rows_of(events), weekly, strict=True))
    assert found_in(dn.Events(*rows, directed=True)).size == 3


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("rate", [0.1, 0.6, 5])
def test_a_busy_pair_is_no_community(rate, seed):
    events, _ = planted_network([60], [[rate]], directed=seed % 2, seed=seed)
    times = np.random.default_rng(seed).uniform(0, 100, 750)
    couple = np.zeros(750, int), np.ones(750, int), times
    rows = map(np.concatenate, zip(rows_of(events), couple, strict=True))
    assert found_in(dn.Events(*rows, directed=events.directed)).size == 1


ROLES = {
    "buyers and sellers": (two_rates(2, 0.1, 2), False),
    "three that avoid their own": (two_rates(3, 0.1, 2), False),
    "a directed ring": (0.05 + np.roll(np.eye(3), 1, 1), True),
}


@pytest.mark.parametrize("name", ROLES)
def test_roles_that_work_in_shifts_are_the_communities(name):
    rates, directed = ROLES[name]
    events, roles = in_shifts([24] * len(rates), 3 * rates, directed=directed)
    found = found_in(events)
    assert found.hierarchy[:, -1].max() + 1 > found.size == len(rates)
    assert adjusted_rand_score(roles, found.labels) > 0.95


def test_blocks_are_joined_even_where_moving_their_nodes_would_wreck_them():
    staff_and_clients = np.kron([[2, 1], [1, 0.025]], 0.05 + np.eye(2))
    rates = np.kron(staff_and_clients, two_rates(2, 3, 1))
    noise = {"spread": 0.5, "pair_spread": 0.7, "branching": 0.5}
    events, shifts = planted_network([8] * 4 + [20] * 4, rates, **noise)
    found = found_in(events)
    assert found.hierarchy[:, -1].max() + 1 > found.size == 4
    assert adjusted_rand_score(shifts // 2, found.labels) > 0.95


DESKS = {
    "thousands of customers": (4000, 3, {}),
    "no direction": (1200, 3, {"directed": False}),
    "few handovers": (1200, 3, {"handover": 0.05}),
    "connected queues": (600, 3, {"stray": 0.1}),
    "six queues": (1200, 6, {}),
}


@pytest.mark.parametrize("name", DESKS)
def test_the_queues_of_a_help_desk_are_found(name):
    n_customers, n_queues, options = DESKS[name]
    events, queues = help_desk(n_customers, n_queues, **options)
    roles = 2 * queues + (np.arange(len(queues)) < 4 * n_queues)
    least = 0.9 if "stray" in options else 1
    found, given = found_in(events), found_in(events, sizes=[n_queues])
    assert found.size == 2 * n_queues
    assert adjusted_rand_score(roles, found.labels) >= least
    assert adjusted_rand_score(queues, given.labels) >= least


def test_the_queues_of_a_two_mode_help_desk_are_found():
    events, queues = help_desk(1200, 3)
    agents, customers = np.sort([events.source, events.target], axis=0)
    found = found_in(dn.Events(customers, agents, events.time, two_mode=True))
    assert adjusted_rand_score(queues[12:], found.labels[:1200]) == 1


@pytest.mark.parametrize(("n_queues", "stray"), [(1, 0), (3, 1)])
def test_one_pool_of_agents_has_no_queues(n_queues, stray):
    events, _ = help_desk(600, n_queues, stray=stray)
    assert np.bincount(found_in(events).labels).tolist() == [600, 4 * n_queues]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("n_pairs", [300, 600])
def test_the_small_components_of_sparse_noise_are_no_communities(n_pairs, directed):
    rng = np.random.default_rng(0)
    ends = rng.integers(1000, size=(2, n_pairs))
    ends = ends[:, ends[0] != ends[1]]
    source, target = ends.repeat(rng.geometric(0.5, ends.shape[1]), axis=1)
    events = dn.Events(source, target, rng.random(len(source)), directed)
    assert found_in(events).size == 1


def test_a_quick_search_does_not_take_strong_groups_for_bursts():
    events, _ = planted_network([4] * 3, two_rates(3, 50, 10))
    whole = Blocks.whole(PairGraph.of(dn.hawkes.group_by_pair(events)))
    assert Search(whole, np.random.default_rng(0), thorough=False).best().size >= 3


@pytest.mark.parametrize("n_nodes", [3000, 10_000, 12_000])
def test_groups_are_found_when_the_ids_were_dealt_out_in_turn(n_nodes):
    rng, groups = np.random.default_rng(0), np.arange(n_nodes) % 10
    rows = np.eye(10)[groups] + rng.normal(0, 0.05, (n_nodes, 10))
    found = split(0 * groups, 10, rows.astype(np.float32), rng)
    assert adjusted_rand_score(groups, found) == 1


def test_a_start_from_the_truth_is_forgotten():
    gaps = []
    for seed in range(10):
        truth = dn.hawkes.paper_setting("I", rng=seed)
        events = dn.hawkes.simulate(truth, 200.0, seed)
        ours = found_in(events, sizes=[3])
        theirs = found_in(events, sizes=[3], init=truth.labels)
        scores = [adjusted_rand_score(truth.labels, x.labels) for x in (theirs, ours)]
        gaps.append(scores[0] - scores[1])
    assert abs(np.mean(gaps)) < 0.008


def test_no_share_of_a_pair_is_negative():
    events, _ = planted_network(
        [150], [[0.2]], spread=0.8, branching=0.8, directed=True
    )
    assert PairGraph.of(dn.hawkes.group_by_pair(events)).directions.min() == 0


def test_a_coarse_clock_hides_no_community():
    events, groups = planted_network([40] * 3, two_rates(3, 0.6, 0.15))
    source, target, time = rows_of(events)
    found = found_in(dn.Events(source, target, time // 25))
    assert adjusted_rand_score(groups, found.labels) > 0.9


@pytest.fixture(scope="module")
def classes():
    events, groups = school()
    return events, groups, fit(events)


def test_circles_of_friends_are_joined_into_classes(classes):
    events, groups, model = classes
    assert model.compare(groups).ari == 1 and model.stability_ > 0.95
    assert fit(events, criterion="icl").n_communities_ > model.n_communities_
    assert adjusted_rand_score(groups, found_in(events, sizes=[4]).labels) == 1


def test_the_hierarchy_is_nested_and_holds_the_labels(classes):
    tree, labels = classes[2].hierarchy_, classes[2].labels_
    assert tree.nunique().tolist() == list(range(1, tree.shape[1] + 1)) == list(tree)
    assert tree.shape[1] > 4 and (tree[4] == labels).all()
    for coarse, fine in zip(tree.columns[:-1], tree.columns[1:], strict=True):
        assert (tree.groupby(fine)[coarse].nunique() == 1).all()


@pytest.mark.parametrize("criterion", ["icl", "hq", "bic"])
def test_a_criterion_chooses_its_own_minimum(classes, criterion):
    model = fit(classes[0], criterion=criterion)
    assert model.criteria_[criterion].idxmin() == model.n_communities_
    assert (model.membership_.idxmax(axis=1) == model.labels_).all()


def test_silent_nodes_are_not_placed(classes, tmp_path):
    events, _, plain = classes
    model = fit(dn.Events(*rows_of(events), nodes=range(events.n_nodes + 30)))
    assert model.labels_.tolist() == plain.labels_.tolist() + [-1] * 30
    assert model.summary()["nodes"].tolist() == plain.summary()["nodes"].tolist()
    assert (model.hierarchy_.tail(30) == -1).all(axis=None)
    assert len(model.compare(model).only_in_labels) == 0
    model.save(tmp_path / "model")
    again = dn.load(tmp_path / "model")
    assert again.labels_.equals(model.labels_) and again.stability_ == model.stability_
    assert again.hierarchy_.equals(model.hierarchy_)


def test_known_groups_are_held_and_the_others_placed(classes):
    events, groups, _ = classes
    roles = pd.Series(np.array(list("abcd"))[groups])
    wrong = roles.mask(roles.index < 5, "a")
    assert fit(events, init=wrong, move_labels=False).compare(wrong).ari == 1
    assert fit(events, init=wrong).compare(roles).ari == 1
    model = fit(events, init=wrong.iloc[:-20], move_labels=False)
    assert model.compare(wrong).ari == 1
    with pytest.raises(ValueError, match="holds known groups fixed"):
        fit(events, move_labels=False)


def test_known_groups_keep_their_names(tmp_path):
    events, groups = planted_network([10, 30, 20], two_rates(3, 1, 0.05))
    roles = np.array(["doctor", "nurse", "admin"])[groups]
    model = dn.CommunityHawkes(init=roles, move_labels=False).fit(events)
    model.save(tmp_path / "model")
    table = dn.load(tmp_path / "model").summary().set_index("name")
    assert table["nodes"].to_dict() == {"nurse": 30, "admin": 20, "doctor": 10}
    assert table["mean_delay"].isna().all()  # these events trigger none


def test_a_refit_takes_newcomers_and_keeps_the_numbers(tmp_path):
    events, groups = planted_network([20, 30, 60], two_rates(3, 1, 0.05))
    late = np.flatnonzero(groups == 2)[10:]
    early, later = events.split(at=50)
    old = ~np.isin(early.source, late) & ~np.isin(early.target, late)
    early = dn.Events(*(column[old] for column in rows_of(early)))
    first = fit(early)
    second = clone(dn.CommunityHawkes(init=first)).fit(early.extend(later))
    assert (second.labels_[first.labels_.index] == first.labels_).all()
    assert (second.labels_[late] == 2).all()
    second.save(tmp_path / "model")
    assert dn.load(tmp_path / "model").labels_.equals(second.labels_)


@pytest.mark.parametrize("new_size", [10, 40])
def test_a_refit_finds_a_new_community(new_size):
    events, groups = planted_network([30, 25, 20, new_size], two_rates(4, 2, 0.1))
    early, later = events.split(at=50)
    old = (groups < 3)[[early.source, early.target]].all(axis=0)
    early = dn.Events(*(column[old] for column in rows_of(early)))
    first, both = fit(early), early.extend(later)
    second = fit(both, init=first)
    assert second.labels_.sort_index().tolist() == groups.tolist()
    assert (second.hierarchy_[4] == second.labels_).all()
    assert (second.membership_.idxmax(axis=1) == second.labels_).all()
    assert fit(both, init=first, n_communities=3).n_communities_ == 3
    assert fit(both, init=first, move_labels=False).n_communities_ == 3


def test_a_new_community_does_not_take_the_number_of_one_that_has_left():
    events, groups = planted_network([50, 30, 20, 25], two_rates(4, 1, 0.05))

    def without(group):
        stay = (groups != group)[[events.source, events.target]].all(axis=0)
        return dn.Events(*(column[stay] for column in rows_of(events)))

    second = fit(without(2), init=fit(without(3)))
    assert second.summary()["nodes"].tolist() == [50, 30, 0, 25]


def test_a_refit_keeps_the_labels_and_has_finer_levels(classes):
    events, _, first = classes
    second = fit(events, init=first)
    assert second.labels_.equals(first.labels_) and second.hierarchy_.columns[-1] > 8


def test_a_refit_keeps_the_number_of_a_community_that_has_left():
    events, _ = planted_network([50, 30, 20], two_rates(3, 1, 0.05))
    first = fit(events)
    stay = (first.labels_.to_numpy() != 1)[[events.source, events.target]].all(axis=0)
    second = fit(dn.Events(*(column[stay] for column in rows_of(events))), init=first)
    assert second.summary()["nodes"].tolist() == [50, 0, 20]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("sizes", [None, [5]])
def test_each_side_gets_its_own_communities(directed, sizes):
    rng = np.random.default_rng(0)
    tastes = np.array([[1, 0.1], [0.1, 1], [0.5, 0.5]])
    counts = rng.poisson(tastes[np.ix_(np.arange(90) % 3, np.arange(60) % 2)])
    users, items = (end.repeat(counts[counts > 0]) for end in counts.nonzero())
    events = dn.Events(users, items, rng.random(len(users)), directed, two_mode=True)
    found = found_in(events, sizes=sizes)
    truth = np.r_[np.arange(90) % 3, 3 + np.arange(60) % 2]
    assert found.size == 5 and adjusted_rand_score(truth, found.labels) > 0.9
    assert not set(found.hierarchy[:90, 0]) & set(found.hierarchy[90:, 0])


def test_noise_between_two_periods_is_called_noise():
    seen, expected = [], []
    for seed in range(6):
        events = dn.hawkes.simulate(dn.hawkes.paper_setting("I", rng=seed), 400, seed)
        first, second = (fit(half, n_communities=3) for half in events.split(at=200))
        both = first.compare(second)
        seen.append([both.ari, len(both.moved)])
        expected.append([both.ari_by_noise, both.moved_by_noise])
    seen, expected = np.mean(seen, axis=0), np.mean(expected, axis=0)
    assert seen[0] < 0.9 and abs(seen[0] - expected[0]) < 0.06
    assert expected[1] == pytest.approx(seen[1], rel=0.35)


def test_a_real_move_is_not_called_noise():
    events, groups = planted_network([40] * 3, two_rates(3, 1, 0.05))
    a, b = (np.flatnonzero(groups == k)[0] for k in (0, 1))
    swap = np.arange(120)
    swap[[a, b]] = b, a
    moved = dn.Events(swap[events.source], swap[events.target], events.time)
    both = fit(events).compare(fit(moved))
    assert set(both.moved.index) == {a, b} and both.moved["probability"].min() > 0.99
    assert both.moved_by_noise < 0.1
