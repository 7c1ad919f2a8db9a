"""Two modes, node covariates and later events are kept through every operation."""

import numpy as np
import pandas as pd
import pytest

import dynnet as dn
from dynnet.data.ids import DataWarning


def shop(first_item=100, **options):
    rng = np.random.default_rng(0)
    users, items = rng.integers(12, size=400), first_item + rng.integers(8, size=400)
    return dn.Events(users, items, rng.uniform(0, 10, 400), start=0, end=10, **options)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("options", [{}, {"first_item": 0, "two_mode": True}])
def test_the_sides_survive(options, directed):
    events = shop(directed=directed, **options)
    train, test = events.split(at=6)
    for form in [
        events,
        test,
        events.onsets(0.1),
        train.extend(test),
        dn.Events.from_networkx(events.to_networkx()),
        events.to_snapshots(5).select([1]),
    ]:
        assert (form.n_nodes, form.risk_set.n_pairs) == (20, 96)
    assert events.to_snapshots(5).n_dyads.tolist() == [96, 96]
    assert events.to_snapshots(5).symmetrize().n_dyads.tolist() == [96, 96]
    assert events.to_frame()["source"].max() == 11
    assert train.extend(test).to_frame().equals(events.to_frame())


def test_two_modes_are_not_seen_where_there_is_one():
    times = np.arange(90.0)
    assert not shop(two_mode=False).two_mode
    assert not dn.Events([0] * 90, 1 + np.arange(90) % 29, times).two_mode
    assert not dn.Events([0, 2, 4] * 30, [1, 3, 5] * 30, times).two_mode
    with pytest.warns(DataWarning, match="self-loops"):
        assert not shop(first_item=0).two_mode


def test_silent_nodes_need_a_side():
    sides = {"source": range(13), "target": range(100, 110)}
    assert shop(nodes=sides).risk_set.n_pairs == 130
    with pytest.raises(ValueError, match="its side is unknown"):
        shop(nodes=range(110), two_mode=True)
    with pytest.warns(DataWarning, match="have no side"):
        assert not shop(nodes=range(110)).two_mode


def test_newcomers_join_their_own_side():
    longer = shop().extend(dn.Events([3, 50], [200, 100], [11.0, 12.0]))
    assert longer.nodes[20:].tolist() == [50, 200]
    assert longer.risk_set.n_pairs == 13 * 9
    with pytest.raises(ValueError, match="3 appears on both sides"):
        shop().extend(dn.Events([4], [3], [11.0]))
    shared = shop().extend(dn.Events([4], [3], [11.0], two_mode=True))
    assert shared.nodes[-1] == ("target", 3) and shared.risk_set.n_pairs == 12 * 9


def test_extending_gives_the_stream_of_all_the_rows():
    times = pd.date_range("2024-03-01", periods=4, freq="19h", tz="Europe/Paris")
    source, target = list("abcd"), list("bcae")
    first = dn.Events(source[:2], target[:2], times[:2])
    later = dn.Events(source[2:], target[2:], times[2:].tz_convert("UTC"))
    whole = dn.Events(source, target, times)
    assert repr(first.extend(later)) == repr(whole)
    assert first.extend(later).to_frame().equals(whole.to_frame())
    with pytest.raises(ValueError, match="after the later ones start"):
        later.extend(first)


def test_extending_loses_no_row_whose_user_and_item_share_an_id():
    first = dn.Events([7, 8], [7, 3], [1.0, 2.0], two_mode=True)
    rows = [7, 50], [7, 3], [3.0, 4.0]
    with pytest.warns(dn.DataWarning, match="self-loops"):
        later = dn.Events(*rows)
    with pytest.raises(ValueError, match="two_mode=True"):
        first.extend(later)
    assert len(first.extend(dn.Events(*rows, two_mode=True))) == 4


def test_time_between_stated_windows_is_a_gap():
    later = dn.Events([0], [100], [15.0], start=14, end=20)
    assert shop().extend(later).gaps.tolist() == [[10, 14]]


def test_covariates_follow_their_nodes():
    roles = pd.DataFrame({"role": list("yxx")}, ["c", "b", "a"])
    events = dn.Events(list("ab"), list("bc"), [0, 2], end=3, node_covariates=roles)
    assert events.split(at=1)[1].node_covariates["role"].tolist() == list("xxy")
    assert events.to_snapshots(3).covariate_names == ["role (same)"]
    later = dn.Events(["A"], ["b"], [3.0], node_covariates={"role": {"A": "z"}})
    assert events.extend(later).node_covariates["role"].tolist() == list("xxyz")
    with pytest.raises(ValueError, match="indexed by node id"):
        dn.Events(["a"], ["b"], [0.0], node_covariates=roles.reset_index())


def test_the_roles_in_a_sociopatterns_file_become_a_covariate(tmp_path):
    path = tmp_path / "contacts.dat"
    path.write_text("20\t1\t2\tMED\tNUR\n40\t2\t3\tNUR\tPAT\n60\t3\t1\tPAT\tMED\n")
    events = dn.read_events(path, format="sociopatterns")
    assert events.node_covariates["role"].tolist() == ["MED", "NUR", "PAT"]
    path.write_text("20\t1\t2\ta\tb\n40\t2\t3\tc\td\n")
    with pytest.warns(DataWarning, match="'2' has several roles"):
        assert dn.read_events(path, format="sociopatterns").node_covariates is None


@pytest.mark.parametrize("directed", [False, True])
def test_a_table_of_waves_gets_the_two_modes_that_its_events_get(directed):
    ties = np.argwhere(np.random.default_rng(0).random((3, 12, 8)) < 0.5)
    table = pd.DataFrame(ties + np.array([1, 0, 100]), columns=["time", "from", "to"])
    panel = dn.Snapshots.from_frame(table, directed=directed)
    binned = dn.Events.from_frame(table, directed=directed, end=4).to_snapshots(1)
    assert panel.n_dyads.tolist() == [12 * 8] * 3
    np.testing.assert_array_equal(panel.to_dense(), binned.to_dense())
    one = dn.Snapshots.from_frame(table, two_mode=False)
    assert one.n_dyads.tolist() == [20 * 19 // 2] * 3
    few = dn.Snapshots.from_frame(table[:3], two_mode=True)
    assert few.is_target.tolist() == [node >= 100 for node in few.nodes]
    with pytest.raises(ValueError, match="999 is on both sides or on neither"):
        dn.Snapshots.from_frame(table, nodes=[*panel.nodes, 999])
