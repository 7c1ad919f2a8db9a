"""Events: ids, times, the window, and input that contradicts itself."""

import pickle
import re

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dynnet as dn
from dynnet.data.clock import Clock
from dynnet.data.ids import DataWarning, encode_ids, find_ids, sort_ids

PARIS = "Europe/Paris"
NANOSECONDS = 1_700_000_000_000_000_001


def rows(events):
    return list(events.to_frame().itertuples(index=False, name=None))


@pytest.mark.parametrize(
    "ids",
    [
        ["007", "7", "NA"],
        [-5, 0, 10**15],
        [2**64 - 1, 2**70, 3],
        [0.5, 1.5, 2.5],
        [(0, 1), (1, 0), (1, 1)],
        [1, "b", (2, 3)],
    ],
)
def test_ids_come_back_as_written(ids):
    a, b, c = ids
    events = dn.Events([a, c], [b, a], [1.0, 2.0])
    assert rows(events) == [(a, b, 1.0), (c, a, 2.0)]
    assert sorted(map(repr, events.nodes.tolist())) == sorted(map(repr, ids))
    assert events.nodes[find_ids(events.nodes, [c, b])].tolist() == [c, b]


def test_declared_nodes_keep_their_order_and_silent_ones():
    events = dn.Events(["b"], ["a"], [1], nodes=["z", "b", "a"], start=0, end=2)
    assert events.nodes.tolist() == ["z", "b", "a"]
    assert (events.source[0], events.target[0]) == (1, 2)
    assert "1 silent" in repr(events)


def test_columns_may_share_their_categories():
    kind = pd.CategoricalDtype(["z", "10", "unused", "9"])
    source, target = (
        pd.Categorical(["z", "9"], dtype=kind),
        pd.Series(["9", "10"], dtype=kind),
    )
    events = dn.Events(source, target, [1.0, 2.0], directed=True)
    assert events.nodes.tolist() == ["9", "10", "z"]
    assert rows(events) == [("z", "9", 1.0), ("9", "10", 2.0)]


def test_unused_categories_are_not_nodes():
    source = pd.Categorical(["b"], categories=["z", "b"])
    assert dn.Events(source, ["a"], [1.0]).nodes.tolist() == ["a", "b"]


def test_the_callers_arrays_are_neither_shared_nor_frozen():
    time, source = np.array([1.0, 2.0]), np.array([0, 1], np.int32)
    events = dn.Events(source, source[::-1], time)
    time[0], source[0] = 9, 1
    assert rows(events) == [(0, 1, 1.0), (1, 0, 2.0)]
    with pytest.raises(ValueError, match="read-only"):
        events.time[0] = 5


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (([], [], []), {}, "no events"),
        ((["a"], ["a"], [1]), {}, "one node"),
        (([], [], []), {"nodes": ["a"], "start": 0, "end": 1}, "two nodes"),
        (("ab", "ba", [1, 2]), {}, "sequence"),
        (([0, 1], [1], [1, 2]), {}, "length"),
        (([0, 1], [1, 0], [1, np.nan]), {}, "Row 1.*NaN"),
        (([0, 1], [1, 0], [np.inf, 1]), {}, "Row 0.*infinite"),
        (([0, 1], [1, 0], pd.to_datetime(["2024-01-01", None])), {}, "missing"),
        (([0, 1], [1, None], [1, 2]), {}, "Row 1.*target.*missing"),
        (([0, 0, 1], [0, 1, 0], [9, 1, 5]), {"end": 4}, "Row 2.*outside the window"),
        (([0, 1], [1, 0], [1, 5]), {"start": 2}, "outside the window"),
        (([0, 1], [1, 0], [1, 5]), {"end": np.inf}, "end=inf.*infinite"),
        (([0, 1], [1, 0], [1, 5]), {"gaps": [(0, 2)], "start": 0}, "inside a gap"),
        (([0, 1], [1, 0], [1, 5]), {"gaps": [(3, 2)]}, "ends before"),
        (([0, 1], [1, 0], [1, 5]), {"gaps": (2, 3)}, "pairs"),
        (([0, 1], [1, 2], [1, 5]), {"nodes": [0, 1]}, "2 is not among the nodes"),
        (([0], [1], [1]), {"nodes": [0, 1, 0]}, "twice"),
        (([1, 2], ["1", "3"], [1, 2]), {}, "number and as text"),
        (([0], [1], [1]), {"start": "2024-01-01"}, "dates"),
        (([0], [1], ["2024-01-01"]), {"end": 1.8e9}, "must be a date"),
        (([0], [1], ["2024-01-01"]), {"time_unit": "1M"}, "length of time"),
        (([0], [1], ["2024-01-01"]), {"time_unit": 3600}, "length of time"),
        (([0, 1], [1, 0], [True, False]), {}, "not a number"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, cause):
    with pytest.raises(ValueError, match=cause):
        dn.Events(*arguments, **options)


def test_self_loops_are_counted_and_change_nothing_else():
    with pytest.warns(DataWarning, match="self-loops: 2"):
        events = dn.Events(list("aabc"), list("abac"), [0, 1, 2, 9])
    assert rows(events) == [("a", "b", 1), ("b", "a", 2)]
    assert (events.start, events.end, events.n_nodes) == (1, 2, 3)
    assert events.set_aside == {"self-loops": 2}


def test_split_keeps_ties_nodes_and_gaps():
    events = dn.Events([0, 1, 2, 0], [1, 2, 3, 1], [1, 3, 3, 8], gaps=[(4, 7)], start=0)
    train, test = events.split(at=3)
    assert (len(train), len(test), test.n_nodes) == (3, 1, 4)
    early, late = events.split(at=5)
    assert (early.gaps.tolist(), late.gaps.tolist()) == ([[4, 5]], [[5, 7]])
    assert (early.observed_time, late.observed_time) == (4, 1)
    nothing = events.split(at=8)[1]
    assert rows(nothing) == [] and "<table" in nothing._repr_html_()
    with pytest.raises(ValueError, match="outside the window"):
        events.split(at=9)


def test_nanoseconds_over_a_year_are_not_lost():
    stamps = NANOSECONDS + np.array([0, 1, 32 * 10**15 + 1])
    for times in (stamps, pd.to_datetime(stamps, utc=True)):
        events = dn.Events([0, 1, 2], [1, 2, 0], times)
        assert events.to_frame()["time"].tolist() == times.tolist()
        assert len(events.split(at=times[0])[0]) == 1


def test_the_streams_own_start_and_end_are_valid_times():
    stamps = NANOSECONDS + 10**12 * np.arange(4)
    for times in (stamps, pd.to_datetime(stamps)):
        events = dn.Events([0] * 4, [1] * 4, times)
        assert len(events.split(at=(events.start + events.end) / 2)[0]) == 2
    with pytest.raises(ValueError, match="give a date"):
        events.clock.to_number(1.7e9)


def test_a_day_has_25_hours_when_the_clocks_go_back():
    noons = pd.DatetimeIndex(["2024-10-26 12:00", "2024-10-27 12:00"], tz=PARIS)
    events = dn.Events([0, 1], [1, 0], noons)
    assert events.observed_time == 25
    assert str(events.to_frame()["time"].dt.tz) == PARIS
    assert len(events.split(at="2024-10-27 11:59")[0]) == 1


def test_dates_before_1677_work():
    events = dn.Events([0, 1], [1, 0], np.array(["1520-01-01", "1520-01-03"], "M8[s]"))
    assert events.observed_time == 48 and "1520-01-03" in repr(events)


def test_unix_numbers_also_give_the_window():
    frame = pd.DataFrame({"i": [0], "j": [1], "t": [1_700_000_000]})
    window = {"start": 1_700_000_000 - 3600, "end": "2023-11-14 23:13:20"}
    assert dn.Events.from_frame(frame, unix="s", **window).observed_time == 2


def test_moving_to_another_clock_keeps_the_moments():
    times = pd.date_range("2024-03-30 10:00:01.5", periods=50, freq="97min", tz=PARIS)
    events = dn.Events([0] * 50, [1] * 50, times)
    train, test = events.split(at=times[30])
    later = dn.Events([0] * 19, [1] * 19, times[31:].tz_convert("UTC"), start=times[30])
    moved = later.on(events.clock)
    assert moved.start == train.end and np.array_equal(moved.time, test.time)
    with pytest.raises(ValueError, match="dates.*numbers"):
        events.on(Clock())
    seconds = dn.Events([0], [1], [7200], time_unit="1s")
    assert seconds.on(Clock(0, pd.Timedelta("1h"))).time.tolist() == [2]


def test_onsets_of_dated_readings_survive_rounding():
    readings = pd.date_range("2024-01-01 08:00", periods=5000, freq="20s").delete(2500)
    events = dn.Events([0] * 4999, [1] * 4999, readings)
    assert events.onsets("20s").to_frame()["time"].tolist() == list(readings[[0, 2500]])
    with pytest.raises(ValueError, match="time_unit"):
        dn.Events([0], [1], [1]).onsets("20s")


def test_frames_graphs_and_lists_agree():
    sent = pd.DatetimeIndex(["2024-03-30", "2024-04-01", "2024-04-02"], tz=PARIS)
    recipients = [["b", "c"], ["a"], []]
    mail = pd.DataFrame(
        {"To": recipients, "SENT": sent, "From": list("abc")}, [7, 7, 3]
    )
    expected = [("a", "b", sent[0]), ("a", "c", sent[0]), ("b", "a", sent[1])]
    joined = mail.assign(To=["b; c;", "a", ""])
    polars = pl.from_pandas(mail)
    arrow = polars.to_pandas(use_pyarrow_extension_array=True)
    for frame, separator in [
        (mail.set_index("SENT"), None),
        (mail, None),
        (polars, None),
        (arrow, None),
        (joined, ";"),
    ]:
        with pytest.warns(DataWarning, match="no recipient: 1"):
            events = dn.Events.from_frame(
                frame, directed=True, recipient_separator=separator
            )
        assert rows(events) == expected
    again = dn.Events.from_networkx(events.to_networkx())
    assert again.directed and rows(again) == expected
    assert rows(pickle.loads(pickle.dumps(events))) == expected


def test_a_graph_keeps_isolates_and_lists_of_times():
    graph = nx.Graph([((0, 0), (0, 1), {"when": [3, 1]})])
    graph.add_node((9, 9))
    events = dn.Events.from_networkx(graph, time="when")
    assert (events.n_nodes, events.time.tolist()) == (3, [3, 1])
    with pytest.raises(ValueError, match="no attribute 'time'"):
        dn.Events.from_networkx(graph)


@pytest.mark.parametrize(
    ("target", "warning"),
    [("a;Zo\u00eb", "recipient_separator=';'"), ("Zoe\u0308", "look alike")],
)
def test_odd_ids_are_kept_with_a_warning(target, warning):
    frame = pd.DataFrame({"from": ["a", "a"], "to": ["Zo\u00eb", target], "t": [1, 2]})
    with pytest.warns(DataWarning, match=warning):
        assert target in dn.Events.from_frame(frame).nodes


def test_ids_are_escaped_in_a_notebook():
    page = dn.Events(["<script>"], ["b"], [1.0])._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page


@settings(derandomize=True, deadline=None)
@given(st.sets(st.text("0123456789-a\u0663", max_size=21), min_size=1))
def test_ids_are_ordered_as_numbers_and_then_as_text(ids):
    def rank(text):
        is_number = re.fullmatch(r"-?\d+", text)
        return (0, int(text), text) if is_number else (1, 0, text)

    for chosen in ids, {text for text in ids if text.isdecimal()} | {"7", "10"}:
        assert sort_ids(pd.Index(list(chosen))).tolist() == sorted(chosen, key=rank)


@pytest.mark.parametrize("dtype", [float, int])
def test_events_do_not_follow_the_array_that_they_came_from(dtype):
    times = np.array([1, 2], dtype)
    view = times.view()
    view.flags.writeable = False
    events = dn.Events([0, 0], [1, 1], view)
    times[0] = 9
    assert events.time.tolist() == events.to_frame()["time"].tolist() == [1, 2]


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "int64", "uint64"])
@pytest.mark.parametrize(
    "ids", [range(128), range(1, 90), range(3, 128, 7), [-1, 0, 5]]
)
def test_whole_numbers_get_their_sorted_places_also_if_one_comes_last(dtype, ids):
    ids = np.array(ids).astype(dtype)
    rows = np.random.default_rng(0).choice(np.delete(ids, 1), (2, 70_000))
    rows[1, -1] = ids[1]
    columns = {"source": rows[0], "target": rows[1]}
    codes, nodes = encode_ids(columns)
    assert nodes.dtype == dtype and nodes.tolist() == sorted(ids)
    np.testing.assert_array_equal(nodes.to_numpy()[np.array(codes)], rows)
    with pytest.raises(ValueError, match=f"Row 69999.*target: {ids[1]} is not among"):
        encode_ids(columns, np.delete(ids, 1))
