"""Logs whose times are dates, or coarser: a time stands for the tick that it begins."""

import numpy as np
import pandas as pd
import pytest

import dynnet as dn
from dynnet.hawkes.fit.recording import unrounded

MONDAY = pd.Timestamp("2024-01-08")


def steady(stamps, each, n_nodes=40, **window):
    rng, size = np.random.default_rng(0), each * len(stamps)
    source = rng.integers(n_nodes, size=size)
    target = (source + rng.integers(1, n_nodes, size=size)) % n_nodes
    time = stamps[rng.integers(len(stamps), size=size)]
    return dn.Events(source, target, time, directed=True, **window)


@pytest.mark.parametrize("stated", [False, True])
@pytest.mark.parametrize(
    ("ticks", "days", "n_nodes"), [(5, 1, 40), (30, 1, 40), (8, 7, 40), (10, 1, 1000)]
)
def test_steady_traffic_is_forecast_to_go_on(ticks, days, n_nodes, stated):
    edges = pd.date_range(MONDAY, periods=ticks + 1, freq=f"{days}D")
    events = steady(edges[:-1], 150, n_nodes, end=edges[-1] if stated else None)
    model = dn.CommunityHawkes(1).fit(events)
    assert "level" not in model.effects_.index
    table = model.predict_counts(events, "7D", by="7D")
    assert table.index.tolist() == [edges[-1]]
    assert table["mean"].item() == pytest.approx(150 * 7 / days, rel=0.05)


@pytest.fixture(
    scope="module",
    params=[("2024-01-08", None), ("2024-09-09", "Europe/Berlin")],
    ids=["plain", "clocks change"],
)
def weekdays(request):
    start, zone = request.param
    days = pd.bdate_range(start, periods=40, tz=zone)
    past, test = steady(days, 75).split(days[29])
    return dn.CommunityHawkes(1).fit(past), past, test


def test_weekends_stay_empty(weekdays):
    model, past, _ = weekdays
    counts = model.predict_counts(past, "14D", by="1D")["mean"]
    assert counts.index[0].day_name() == "Saturday" and not counts.index.hour.any()
    usual = np.bincount(past.to_frame()["time"].dt.day_of_week, minlength=7) / 6
    assert counts.tolist() == pytest.approx(usual[counts.index.day_of_week], 0.05, 1)
    times = model.simulate("28D", history=past).to_frame()["time"]
    assert (times.dt.day_of_week > 4).mean() < 0.005


def test_each_date_is_judged_in_its_own_row(weekdays):
    model, past, test = weekdays
    table, counts = (
        model.surprise(test, past, "1D"),
        test.to_frame().value_counts("time"),
    )
    assert table["observed"].tolist() == [counts.get(day, 0) for day in table.index]
    assert table["observed"].sum() == len(test) and table["q_value"].min() > 0.1


def test_a_single_date_can_be_judged(weekdays):
    model, past, test = weekdays
    rows = test.to_frame()
    monday = dn.Events.from_frame(rows[rows.time == rows.time[0]], directed=True)
    (expected,) = model.surprise(monday, past, "1D")["expected"]
    assert expected == pytest.approx(75, abs=15)


def test_a_backtest_forecasts_the_dates_that_it_scores():
    events = steady(pd.bdate_range(MONDAY, periods=26), 75)
    table = dn.backtest(dn.CommunityHawkes(1), events, "1D", by="origin")
    expected = table.xs("model", level=1)["expected_events"]
    assert expected.tolist() == pytest.approx([0, 0, 75], rel=0.2, abs=1)


def test_a_gap_waits_for_its_tick_and_finer_times_stay():
    events = steady(np.array([0.0, 1, 5, 6]), 50, gaps=[(1, 5)])
    spread = unrounded(events, 1.0)
    assert (spread.gaps.tolist(), spread.end) == ([[2, 5]], 7)
    assert np.array_equal(np.sort(spread.time // 1), np.sort(events.time))
    assert unrounded(spread, 1.0) is spread
