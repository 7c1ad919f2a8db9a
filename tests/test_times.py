"""Times as people write them: the right value, or a message that names the option."""

import numpy as np
import pandas as pd
import pytest

from dynnet.data.clock import Clock
from dynnet.data.times import parse_times

MOMENTS = pd.DatetimeIndex(["2024-03-04 15:06", "2024-03-25 00:30", "2024-11-02 12:00"])


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d %H:%M",
        "%Y-%m-%dT%H:%M:%S.%f",
        "%Y/%m/%d %H:%M",
        "%Y.%m.%d %H:%M:%S",
        "%Y%m%dT%H%M%S",
        "%d/%m/%Y %H:%M",
        "%d.%m.%Y %H:%M:%S",
        "%d-%m-%y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%m/%d/%y %I:%M:%S %p",
        "%d %b %Y %H:%M",
        "%d-%b-%y %H:%M",
        "%B %d, %Y %I:%M %p",
        "%a %b %d %H:%M:%S %Y",
    ],
)
def test_usual_dates_need_no_option(pattern):
    assert parse_times(MOMENTS.strftime(pattern)).tolist() == MOMENTS.tolist()


@pytest.mark.parametrize(
    "pattern",
    ["%Y-%m-%d %H:%M:%S%z", "%a, %d %b %Y %H:%M:%S %z (%Z)", "%a %b %d %H:%M:%S %z %Y"],
)
def test_offsets_across_a_change_of_the_clocks(pattern):
    zoned = MOMENTS.tz_localize("America/New_York")
    assert parse_times(zoned.strftime(pattern)).tolist() == zoned.tolist()


def test_a_single_offset_is_kept():
    assert parse_times(["2024-03-04T10:00+05:30"])[0].hour == 10


def test_one_column_may_mix_spellings_but_keeps_one_order():
    text = ["04/03/2024 15:06", "25/03/24 0:30", "2024-11-02 12:00"]
    assert parse_times(text).tolist() == MOMENTS.tolist()


@pytest.mark.parametrize(
    ("text", "options", "numbers"),
    [
        (["1,5", "2"], {}, [1.5, 2]),
        (["0,250", "1,250"], {}, [0.25, 1.25]),
        (["1,250", "1,250,000"], {}, [1250, 1250000]),
        (["1.250,5", "3"], {}, [1250.5, 3]),
        (["1 250.5", "\u22121e2"], {}, [1250.5, -100]),
        (["1,250"], {"decimal": ","}, [1.25]),
        (["1.250"], {"decimal": ","}, [1250]),
        (["1700000000000000001"], {}, [1700000000000000001]),
    ],
)
def test_numbers(text, options, numbers):
    assert parse_times(text, **options).tolist() == numbers


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (["03/04/2024", "05/05/2024"], {}, "dayfirst=True"),
        (["25/03/2024", "26/03/2024", "03/25/2024"], {}, "Row 2.*day first"),
        (["25/03/2024"], {"dayfirst": False}, "month first"),
        (["31/02/2024"], {}, "31/02/2024"),
        (["2024-01-01", "2024-13-01"], {}, "Row 1"),
        (["2024-01-01", "2024-01-02", "March"], {}, "Row 2"),
        (["2024-01-01", "2024-01-02", "today"], {}, "Row 2"),
        (["2024-01-01 10:00Z", "2024-01-01 11:00"], {}, "time zone"),
        (["1 Jan 2024 10:00 CST", "2 Jan 2024 10:00 CST"], {}, "CST"),
        (["2024-01-01 10:00", "2024-01-01 11:00Z"], {}, "time zone"),
        (["2024-01-01 10:00 Europe/Paris"], {}, "timezone="),
        (["24/03/05", "24/03/06"], {}, "year.*time_format="),
        (["1700000000.123456789", "1700000000.123456790"], {}, "unix='s'"),
        (["1", "x", "y"], {}, "Row 1"),
        (["10:30", "11:30"], {}, "time_format"),
        (["1,250"], {}, "decimal="),
        (["1.5", "2.5", "2,5"], {}, "Row 2"),
        (["2024-03-31 02:30"], {"timezone": "Europe/Paris"}, "never occurred"),
        (["2024-10-27 02:30"], {"timezone": "Europe/Paris"}, "repeated_hour="),
        (["2024-10-27"], {"timezone": "Paris"}, "Unknown timezone"),
        ([1700000000], {"timezone": "UTC"}, "unix="),
        ([1700000000000], {"unix": "s"}, "smaller"),
    ],
)
def test_nothing_is_guessed(text, options, message):
    with pytest.raises(ValueError, match=message):
        parse_times(text, **options)


def test_options_settle_what_is_ambiguous():
    assert parse_times(["03/04/2024"], dayfirst=True)[0].month == 4
    assert parse_times(["03/04/2024"], dayfirst=False)[0].month == 3
    assert parse_times(["2024-03-04"], dayfirst=True)[0].month == 3
    first, second = (
        parse_times(["2024-10-27 02:30"], timezone="Europe/Paris", repeated_hour=which)
        for which in ("first", "second")
    )
    assert second[0] - first[0] == pd.Timedelta("1h")


@pytest.mark.parametrize(("unit", "power"), [("s", 0), ("ms", 3), ("us", 6), ("ns", 9)])
def test_unix_times_are_exact(unit, power):
    stamp = 1_700_000_000 * 10**power + 1
    assert parse_times([stamp], unix=unit)[0].value == stamp * 10 ** (9 - power)


def test_a_clock_returns_the_microseconds_it_was_given():
    ticks = np.random.default_rng(0).integers(10**14, size=2000)
    times = pd.to_datetime(1_600_000_000_000_000 + ticks, unit="us", utc=True)
    for unit in ("1s", "h", "7d"):
        clock = Clock.for_times(times, unit)
        assert (clock.to_time(clock.to_number(times)) == times).all()
        assert Clock.from_state(clock.state()) == clock


def test_lengths_in_words():
    hours = Clock(0, pd.Timedelta("1h"))
    assert [hours.describe(x) for x in (1, 0.5, 72)] == [
        "1 hour",
        "30 minutes",
        "3 days",
    ]
    assert Clock().describe(2.5) == "2.5 time units"


@pytest.mark.parametrize("storage", ["python", "pyarrow"])
@pytest.mark.parametrize(
    "text",
    ["2024-03-04", "2024-03-04T10:20", "2024-03-04 10:20:30.123456789", "1700-01-02"],
)
def test_iso_dates_are_exact_however_the_text_is_stored(text, storage):
    column = pd.Series([text], dtype=pd.StringDtype(storage))
    assert parse_times(column)[0] == pd.Timestamp(text)
