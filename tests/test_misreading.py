"""No file is misread in silence, and each refusal's advice leads to the right result.

Every case runs from Python and through the command, which stops once it has read.
"""

import datetime
import io
import itertools
import shlex
import warnings
from functools import partial
from pathlib import Path

import networkx_temporal as tx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet
from scipy import sparse

import dynnet as dn
from dynnet.cli import options as cli
from dynnet.cli.commands import main
from dynnet.core.options import option
from dynnet.io.escaping import escape_id

pytestmark = pytest.mark.filterwarnings("ignore::dynnet.DataWarning")
day = pd.Timestamp


class Python:
    spell = staticmethod(option)

    def read(self, reader, paths, options):
        return getattr(dn, reader)(paths if paths[1:] else paths[0], **options)


class Command:
    def __init__(self, monkeypatch, capsys):
        self.capsys = capsys
        for name in ("read_events", "read_snapshots"):
            monkeypatch.setattr(dn, name, partial(self.stop_after, getattr(dn, name)))

    def stop_after(self, reader, *paths, **options):
        self.data = reader(*paths, **options)
        raise KeyboardInterrupt

    def spell(self, name, value=...):
        groups = [cli.FILE, cli.TIMES, cli.EVENTS, cli.WAVES, cli.TIES]
        return cli.spell(groups, name, value)

    def read(self, reader, paths, options):
        command = "communities" if reader == "read_events" else "forecast"
        flags = shlex.split(" ".join(itertools.starmap(self.spell, options.items())))
        if main([command, *paths, *flags]) != 130:
            raise ValueError(self.capsys.readouterr().err)
        return self.data


@pytest.fixture(params=["python", "command"])
def user(request, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Python() if request.param == "python" else Command(monkeypatch, capsys)


def save(content, name="data"):
    """Write text, the rows of a workbook, or an Arrow table."""
    if isinstance(content, str):
        Path(path := f"{name}.txt").write_text(content, "utf-8")
    elif isinstance(content, pa.Table):
        parquet.write_table(content, path := f"{name}.parquet")
    else:
        book = openpyxl.Workbook()
        for row in content:
            book.active.append(row)
        book.save(path := f"{name}.xlsx")
    return path


def lines(text):
    return text.replace(" / ", "\n") if isinstance(text, str) else text


def follow(user, reader, contents, options, *remedies):
    """Read files, after a refusal that names each remedy in turn."""
    paths = [save(lines(content), f"w{k}") for k, content in enumerate(contents)]
    for remedy in remedies:
        with pytest.raises(ValueError) as refusal:
            user.read(reader, paths, options)
        for name, value in remedy.items():
            is_open = name in ("start", "step", "nodes")
            assert user.spell(name, ... if is_open else value) in str(refusal.value)
        options = options | remedy
    return user.read(reader, paths, options)


def rows(data):
    return list(data.to_frame().itertuples(index=False, name=None))


SNAP, CONTACTS, KONECT = ({"format": f} for f in ("snap", "sociopatterns", "konect"))
TWO = [("4", "5", 20), ("5", "6", 60)]
UNIX = [("4", "5", 1500000020), ("5", "6", 1500000060)]
DATED = [("4", "5", day("2023-12-31")), ("5", "6", day("2024-01-01"))]
SKIP = {"skip_incomplete": True}
HEAD = ["from", "to", "time"]
BIG = 2**60
EVENTS = {
    "a header and an index": (
        ",contact_time,day,id1,id2 / 0,20,1,4,5 / 1,60,1,5,6",
        CONTACTS,
        [],
        TWO,
    ),
    "an index before names": (",u,i,ts,label / 0,4,5,20,0 / 1,5,6,60,0", SNAP, [], TWO),
    "an index before odd names": (",a,b,c / 0,4,5,20 / 1,5,6,60", SNAP, [], TWO),
    "a header in another order": ("time,a,b / 20,4,5 / 60,5,6", SNAP, [], TWO),
    "two times": ("t,i,j,DateTime / 20,4,5,x / 60,5,6,y", CONTACTS, [], TWO),
    "row names": ('"t" "i" "j" / "1" 20 4 5 / "2" 60 5 6', CONTACTS, [], TWO),
    "row names, odd names": (
        '"x" "y" "z" / "1" 20 4 5 / "2" 60 5 6',
        CONTACTS,
        [],
        TWO,
    ),
    "bare row names": ("t\ti\tj / 1\t20\t4\t5 / 2\t60\t5\t6", {}, [], TWO),
    "an index and no header": (
        "0 20 4 5 / 1 60 5 6",
        CONTACTS,
        [{"time": 1, "source": 2, "target": 3}],
        TWO,
    ),
    "a weight before the time": ("4 5 3 20 / 5 6 1 60", SNAP, [{"time": 3}], TWO),
    "a rating before the time": (
        "4,5,-3,1500000020 / 5,6,8,1500000060",
        SNAP,
        [{"time": 3}],
        UNIX,
    ),
    "a label after the time": ("4 5 1500000020 7 / 5 6 1500000060 3", SNAP, [], UNIX),
    "KONECT as SNAP": ("% sym positive / 4 5 1 20 / 5 6 1 60", SNAP, [KONECT], TWO),
    "Matrix Market as SNAP": (
        "%%MatrixMarket matrix coordinate integer general / 6 6 2 / 4 5 20 / 5 6 60",
        SNAP,
        [{"time": 2}],
        TWO,
    ),
    "KONECT unstated": ("% sym positive / 4 5 1 20 / 5 6 1 60", {}, [KONECT], TWO),
    "KONECT's signs": ("% asym signed / 4 5 1 20 / 5 6 -1 60", KONECT, [], TWO),
    "Parquet by a format": (
        pa.table({"a": ["4", "5"], "b": ["5", "6"], "c": [20, 60]}),
        SNAP,
        [],
        TWO,
    ),
    "head and tail": (
        "t,head,tail / 20,4,5 / 60,5,6",
        {"directed": True},
        [{"source": "head", "target": "tail"}],
        TWO,
    ),
    "removals": (
        "i,j,t,delta / 4,5,20,1 / 4,5,30,-1 / 5,6,60,1",
        {},
        [{"value": "delta"}],
        TWO,
    ),
    "signs that are events": (
        "i,j,t,mood / 4,5,20,1 / 5,6,60,-1",
        {},
        [{"value": False}],
        TWO,
    ),
    "on and off": (
        "i,j,t,up / 4,5,20,1 / 4,5,30,0 / 5,6,60,1",
        {},
        [{"value": "up"}],
        TWO,
    ),
    "removals in words": (
        "i,j,t,op / 4,5,20,link / 4,5,30,cut / 5,6,60,link",
        {},
        [{"value": "op", "codes": {"link": 1, "cut": 0}}],
        TWO,
    ),
    "every pair at every time": (
        "i,j,t,n / 4,5,20,2 / 5,6,20,0 / 4,5,60,0 / 5,6,60,1",
        {},
        [{"value": "n"}],
        TWO,
    ),
    "a harmless flag": (
        "i,j,t,urgent,by / 4,5,20,0,mail / 5,6,60,1,phone",
        {},
        [],
        TWO,
    ),
    "ids as floats": ("i,j,t / 4,5.0,20 / 5,6.0,60", {}, [], TWO),
    "nan among numbers": ("i,j,t / 4,5.0,20 / 4,nan,30 / 5,6.0,60", {}, [SKIP], TWO),
    "R's missing id": (
        '"i","j","t" / "4","5",20 / "4",NA,30 / "5","6",60',
        {},
        [SKIP],
        TWO,
    ),
    "R's missing number": ('"i","j","t" / 4,5,20 / 4,NA,30 / 5,6,60', {}, [SKIP], TWO),
    "a quoted NA": ('"i","j","t" / "a","NA",1', {}, [], [("a", "NA", 1)]),
    "NA beside needed quotes": ('i,j,t / "Li, A",NA,1', {}, [], [("Li, A", "NA", 1)]),
    "a missing time": ("4 5 20 / 4 6 NA / 5 6 60", SNAP, [SKIP], TWO),
    "an error in a CSV": ("i,j,t / 4,5,20 / #N/A,6,30 / 5,6,60", {}, [SKIP], TWO),
    "an error in a workbook": (
        [HEAD, [4, 5, 20], ["#REF!", 6, 30], [5, 6, 60]],
        {},
        [SKIP],
        TWO,
    ),
    "a null among large integers": (
        pa.table(
            {
                "i": [BIG + 1, BIG + 2, 1],
                "j": [BIG + 2, BIG + 3, None],
                "t": [BIG, BIG + 1, None],
            }
        ),
        {},
        [SKIP],
        [(BIG + 1, BIG + 2, BIG), (BIG + 2, BIG + 3, BIG + 1)],
    ),
    "packed dates": (
        "4 5 20231231 / 5 6 20240101",
        SNAP,
        [{"time_format": "%Y%m%d"}],
        DATED,
    ),
    "packed dates as floats": (
        "i,j,t / 4,5,20231231.0 / 5,6,20240101.0",
        {},
        [{"time_format": "%Y%m%d"}],
        DATED,
    ),
    "packed hours": (
        "i,j,t / 4,5,2023123100 / 5,6,2024010100",
        {},
        [{"time_format": "%Y%m%d%H"}],
        DATED,
    ),
    "numbers like dates": (
        "i,j,t / 4,5,20231231",
        {},
        [{"time_unit": "1s"}],
        [("4", "5", 20231231)],
    ),
    "serial days": (
        "i,j,t / 4,5,45291 / 5,6,45292",
        {"time_format": "excel"},
        [],
        DATED,
    ),
    "milliseconds": (
        "4 5 1704067200000",
        SNAP,
        [{"unix": "ms"}],
        [("4", "5", day("2024-01-01", tz="UTC"))],
    ),
    "microseconds": (
        "1704067200000000 4 5",
        CONTACTS,
        [{"unix": "us"}],
        [("4", "5", day("2024-01-01", tz="UTC"))],
    ),
    "time 0": (
        "% sym unweighted / 1 2 1 0 / 4 5 1 1500000020 / 5 6 1 1500000060",
        KONECT,
        [SKIP],
        UNIX,
    ),
    "times 0 and -1": (
        "i,j,t / 1,2,0 / 1,2,-1 / 4,5,1500000020 / 5,6,1500000060",
        {},
        [SKIP],
        UNIX,
    ),
    "a real time 0": (
        "i,j,t / 1,2,0 / 4,5,1500000020",
        {},
        [{"start": 0}],
        [("1", "2", 0), UNIX[0]],
    ),
    "nines": ("i,j,t / 4,5,20 / 5,6,60 / 1,2,99999", {}, [SKIP], TWO),
    "the calendar's ends": (
        "i,j,t / 1,2,1970-01-01 / 4,5,2023-12-31 / 5,6,2024-01-01 / 1,2,9999-12-31",
        {},
        [SKIP],
        DATED,
    ),
    "swapped dates": (
        [HEAD, [4, 5, datetime.datetime(2023, 5, 6)], [5, 6, "20/06/2023"]],
        {},
        [{"swapped_dates": True}],
        [("4", "5", day("2023-06-05")), ("5", "6", day("2023-06-20"))],
    ),
    "dates that were not swapped": (
        [HEAD, [4, 5, datetime.datetime(2023, 5, 6)], [5, 6, "20/06/2023"]],
        {},
        [{"swapped_dates": False}],
        [("4", "5", day("2023-05-06")), ("5", "6", day("2023-06-20"))],
    ),
    "zero among packed dates": (
        "i,j,t / 1,2,0 / 4,5,20231231 / 5,6,20240101",
        {},
        [SKIP, {"time_format": "%Y%m%d"}],
        DATED,
    ),
    "a database's zero date": (
        "i,j,t / 1,2,0000-00-00 / 4,5,2023-12-31 / 5,6,2024-01-01",
        {},
        [SKIP],
        DATED,
    ),
    "packed, day first": (
        "i,j,t / 4,5,31122023 / 5,6,1012024",
        {},
        [{"time_format": "%d%m%Y"}],
        DATED,
    ),
    "an early first event": (
        "i,j,t / 4,5,0 / 4,5,3600 / 4,5,3610",
        {},
        [],
        [("4", "5", t) for t in (0, 3600, 3610)],
    ),
    "cases and controls": (
        "i,j,t,y / 4,5,20,1 / 4,7,20,0 / 5,6,60,1 / 8,6,60,0",
        {},
        [{"value": "y"}],
        TWO,
    ),
    "a weight that is taken back": (
        "i,j,t,weight / 4,5,20,3 / 4,5,30,-3 / 5,6,60,2",
        {},
        [{"value": "weight"}],
        TWO,
    ),
    "a comment between rows": ("4 5 20 / # 1 2 / % 1 2 30 / 5 6 60", SNAP, [], TWO),
    "contacts as SNAP": ("1500000020 4 5 / 1500000060 5 6", SNAP, [{"time": 0}], UNIX),
    "SNAP as contacts": (
        "4 5 1500000020 / 5 6 1500000060",
        CONTACTS,
        [{"time": 2}],
        UNIX,
    ),
    "elapsed time": (
        [
            HEAD,
            [4, 5, datetime.timedelta(hours=20)],
            [5, 6, datetime.timedelta(hours=60)],
        ],
        {},
        [],
        TWO,
    ),
    "an index before SNAP's columns": (
        "0 4 5 20 / 1 5 6 60 / 2 4 5 70 / 3 5 6 80",
        SNAP,
        [{"source": 1, "target": 2, "time": 3}],
        [*TWO, ("4", "5", 70), ("5", "6", 80)],
    ),
    "pandas' numbers as a header": (
        "0,1,2 / 4,5,1500000020 / 5,6,1500000060",
        SNAP,
        [],
        UNIX,
    ),
    "pandas' numbers and index": (",0,1,2 / 0,4,5,20 / 1,5,6,60", SNAP, [], TWO),
    "an event from 0 to 1 at 2": (
        "0,1,2 / 4,5,20 / 5,6,60",
        SNAP,
        [],
        [("0", "1", 2), *TWO],
    ),
    "a date beside the time of day": (
        "i;j;Datum;Uhrzeit / 4;5;31.12.2023;10:00:00 / 5;6;01.01.2024;09:00:00",
        {"time": "Uhrzeit"},
        [],
        [("4", "5", day("2023-12-31 10:00")), ("5", "6", day("2024-01-01 09:00"))],
    ),
    "a workbook's date and time of day": (
        [
            ["from", "to", "date", "time"],
            [4, 5, datetime.datetime(2023, 12, 31), datetime.time(10)],
        ],
        {},
        [],
        [("4", "5", day("2023-12-31 10:00"))],
    ),
    "a date in three columns": (
        "i,j,Day,Month,Year / 4,5,31,12,2023 / 5,6,1,1,2024",
        {},
        [],
        DATED,
    ),
    "a date and a time of day in five columns": (
        "i,j,year,month,day,hour,minute / 4,5,2023,Dec,3,9,5",
        {},
        [],
        [("4", "5", day("2023-12-03 09:05"))],
    ),
    "three columns and a time of day": (
        "i,j,year,month,day,time / 4,5,2023,12,3,9:05:30",
        {},
        [],
        [("4", "5", day("2023-12-03 09:05:30"))],
    ),
    "three columns and a clock with another name": (
        "i,j,year,month,day,clock / 4,5,2023,12,3,9:05",
        {"time": "year,month,day,clock"},
        [],
        [("4", "5", day("2023-12-03 09:05"))],
    ),
    "three columns with other names": (
        "i;j;Tag;Monat;Jahr / 4;5;31;12;2023 / # ende / 5;6;1;1;2024",
        {"time": "Jahr,Monat,Tag"},
        [],
        DATED,
    ),
    "a date that lacks its day": (
        "i,j,year,month,day / 4,5,2023,12,31 / 4,6,2023,12, / 5,6,2024,1,1",
        {},
        [SKIP],
        DATED,
    ),
    "three columns beside a time": (
        "i,j,t,year,month,day / 4,5,20,2023,1,1 / 5,6,60,2023,1,1",
        {},
        [],
        TWO,
    ),
    "a day that repeats the time": (
        "i,j,t,day / 4,5,20,1 / 5,6,60,2",
        {},
        [],
        TWO,
    ),
    "days of the year": (
        "i,j,t / 4,5,2023365 / 5,6,2024001",
        {},
        [{"time_format": "%Y%j"}],
        DATED,
    ),
    "marks among numbers": (
        "i,j,t / 4,5,20 / 4,-,30 / 4,?,40 / 4,#NV,50 / 5,6,60",
        {},
        [SKIP],
        TWO,
    ),
    "a database's null among names": (
        "i,j,t / a,b,1 / a,\\N,2 / <NA>,b,3",
        {},
        [SKIP],
        [("a", "b", 1)],
    ),
    "empty text in Parquet": (
        pa.table({"i": ["4", "4", "5"], "j": ["5", "", "6"], "t": [20, 30, 60]}),
        {},
        [SKIP],
        TWO,
    ),
    "two spellings of an accent": (
        "i,j,t / Zo\u00eb,a,1 / a,Zoe\u0308,2",
        {},
        [],
        [("Zo\u00eb", "a", 1), ("a", "Zo\u00eb", 2)],
    ),
}


@pytest.mark.parametrize("name", EVENTS)
def test_events(user, name):
    content, options, remedies, expected = EVENTS[name]
    assert rows(follow(user, "read_events", [content], options, *remedies)) == expected


DIRECTED = {"directed": True}
SURVEY = "ego,alter,wave,{} / a,b,1,{yes} / b,a,1,{no} / a,c,1,{no} / b,c,2,{yes}"
FRIENDS = [("a", "b", 1, 1), ("b", "c", 2, 1)]
ALL_PAIRS = (
    "i,j,t,said / a,b,1,{0} / a,c,1,{1} / b,c,1,{1} / a,b,2,{1} / a,c,2,{1} / b,c,2,{0}"
)
CODED = "i j value t / a b 1 1 / a c 10 1 / b c 11 2"
MATRICES = [
    ",a,b,c / a,0,1,0 / b,0,0,0 / c,0,0,0",
    ",c,b,a / b,1,0,0 / a,0,0,0 / c,0,0,0",
]
CLASSES = "i,j,t,freund / " + " / ".join(
    f"{i},{j},{t},{'ja' if (i, j, t, 1) in FRIENDS else 'nein'}"
    for t in (2, 1)
    for names in ("xyz", "abc")
    for i, j in itertools.combinations(names, 2)
)
PANELS = {
    "all pairs within classes": (
        [CLASSES],
        {},
        [{"value": "freund", "codes": {"nein": 0, "ja": 1}}],
        FRIENDS,
    ),
    "a cross or a blank": (
        [ALL_PAIRS.format("x", "")],
        {},
        [{"value": "said", "codes": {"x": 1, "": 0}}],
        FRIENDS,
    ),
    "1 or a blank": (
        [ALL_PAIRS.format("1", "")],
        {},
        [{"value": "said", "codes": {"1": 1, "": 0}}],
        FRIENDS,
    ),
    "1 for yes and 2 for no": (
        [ALL_PAIRS.format(1, 2)],
        {},
        [{"value": "said", "codes": {"1": 1, "2": 0}}],
        FRIENDS,
    ),
    "blanks in a matrix": (
        [matrix.replace("0", "") for matrix in MATRICES],
        {},
        [{"codes": {"": 0}}],
        FRIENDS,
    ),
    "wave -9": (["i,j,t / a,b,1 / a,c,-9 / b,c,2"], {}, [SKIP], FRIENDS),
    "0 and 1": (
        [SURVEY.format("likes", yes=1, no=0)],
        DIRECTED,
        [{"value": "likes"}],
        FRIENDS,
    ),
    "yes and no": (
        [SURVEY.format("q7", yes="Yes", no="No")],
        DIRECTED,
        [{"value": "q7"}],
        FRIENDS,
    ),
    "a direction to keep": (
        [SURVEY.format("tie", yes=1, no=0)],
        {},
        [DIRECTED],
        FRIENDS,
    ),
    "a direction to drop": (
        [SURVEY.format("tie", yes=1, no=0)],
        {},
        [{"directed": False}],
        FRIENDS,
    ),
    "signs": (
        [SURVEY.format("q7", yes=2, no=-2)],
        DIRECTED,
        [{"value": "q7"}],
        [("a", "b", 1, 2), ("a", "c", 1, -2), ("b", "a", 1, -2), ("b", "c", 2, 2)],
    ),
    "a flag that is no answer": (
        ["i,j,t,kin / a,b,1,0 / b,c,2,1"],
        {},
        [{"value": False}],
        FRIENDS,
    ),
    "all pairs, in words": (
        [ALL_PAIRS.format("friend", "stranger")],
        {},
        [{"value": "said", "codes": {"friend": 1, "stranger": 0}}],
        FRIENDS,
    ),
    "all pairs, as 1 and 2": (
        [ALL_PAIRS.format(2, 1)],
        {},
        [{"value": "said"}],
        [
            ("a", "b", 1, 2),
            ("a", "c", 1, 1),
            ("b", "c", 1, 1),
            ("a", "b", 2, 1),
            ("a", "c", 2, 1),
            ("b", "c", 2, 2),
        ],
    ),
    "structural codes": ([CODED], {}, [{"codes": {10: 0, 11: 1}}], FRIENDS),
    "structural codes by format": ([CODED], {"format": "rsiena"}, [], FRIENDS),
    "a count of 10": (
        ["i,j,t,count / a,b,1,1 / a,b,2,10"],
        {},
        [{"codes": {10: 10}}],
        [("a", "b", 1, 1), ("a", "b", 2, 10)],
    ),
    "an index and remarks": (
        [",i,j,t,note / 0,a,b,1,ok / 1,b,c,2,late"],
        {},
        [],
        FRIENDS,
    ),
    "a wave 99": (["i,j,t / a,b,1 / b,c,2 / a,c,99"], {}, [SKIP], FRIENDS),
    "a table for each wave": (
        ["from,to / a,b", "to,from / c,b"],
        DIRECTED,
        [],
        FRIENDS,
    ),
    "names on both sides": (MATRICES, {}, [], FRIENDS),
    "nodes called i and j": (
        ["i,j,t / 0,1,0 / 0,0,0 / 0,0,0"] * 2,
        {},
        [],
        [("i", "j", 1, 1), ("i", "j", 2, 1)],
    ),
    "dashes on the diagonal": (
        ["- 1 0 / 0 - 0 / 0 0 -"] * 2,
        {},
        [],
        [(1, 2, 1, 1), (1, 2, 2, 1)],
    ),
    "names above": (
        ["a b c / 0 1 0 / 0 0 0 / 0 0 0", "c b a / 0 0 0 / 1 0 0 / 0 0 0"],
        {},
        [],
        FRIENDS,
    ),
    "names before": (
        ["a 0 1 0 / b 0 0 0 / c 0 0 0", "c 0 0 0 / b 1 0 0 / a 0 0 0"],
        {},
        [],
        FRIENDS,
    ),
    "a heading in the corner": (
        ["who" + matrix for matrix in MATRICES],
        {},
        [],
        FRIENDS,
    ),
    "numbers as names": (
        ["7 8 9 / 0 1 0 / 0 0 0 / 0 0 0", "9 8 7 / 0 0 0 / 1 0 0 / 0 0 0"],
        {},
        [],
        [("7", "8", 1, 1), ("8", "9", 2, 1)],
    ),
    "a permutation of 1, 2, 3": (
        ["1 2 3 / 0 1 0 / 0 0 0 / 0 0 0", "3 2 1 / 0 0 0 / 1 0 0 / 0 0 0"],
        {},
        [],
        [("1", "2", 1, 1), ("2", "3", 2, 1)],
    ),
}


@pytest.mark.parametrize("name", PANELS)
def test_panels(user, name):
    contents, options, remedies, expected = PANELS[name]
    assert (
        rows(follow(user, "read_snapshots", contents, options, *remedies)) == expected
    )


@pytest.mark.parametrize(
    ("header", "waves", "pattern"),
    [
        ("wave", "202311 202312 202402", "%Y%m"),
        ("wave", "2023.11 2023.12 2024.02", "%Y.%m"),
        ("wave", "20233 20234 20242", "%Y%q"),
        ("wave", "2023.3 2023.4 2024.2", "%Y.%q"),
        ("wave", "202351 202352 202402", "%G%V"),
        ("wave", "202301 202302 202304", None),
        ("date", "2024-01-01 2024-02-01 2024-04-01", None),
        ("date", "2024-01-31 2024-02-29 2024-04-30", None),
        ("date", "2023-10-15 2024-01-15 2024-07-15", None),
        ("date", "2019-06-01 2020-06-01 2022-06-01", None),
        ("month", "2023-11 2023-12 2024-02", None),
        ("month", "11/2023 12/2023 2/2024", None),
        ("month", "Nov-2023 Dec-2023 Feb-2024", None),
        ("quarter", "2023Q3 2023Q4 2024Q2", None),
        ("period", "Q3-2023 Q4-2023 Q2-2024", None),
        ("week", "2023-W51 2023-W52 2024-W02", None),
        ("Year", "2001 2002 2004", None),
        ("year,month", "2023,11 2023,12 2024,2", None),
        ("year,month,day", "2023,11,1 2023,12,1 2024,2,1", None),
        ("year,quarter", "2023,Q3 2023,Q4 2024,Q2", None),
    ],
)
def test_calendar_waves_are_whole_steps(user, header, waves, pattern):
    table = " / ".join([f"i,j,{header}", *(f"a,b,{wave}" for wave in waves.split())])
    remedies = [{"time_format": pattern}] if pattern else []
    panel = follow(user, "read_snapshots", [table], {}, *remedies)
    assert panel.steps.tolist() == [0, 1, 3]
    assert panel.select([0, 2]).steps.tolist() == [0, 3]
    assert dn.Snapshots._from_state(*panel._state()).steps.tolist() == [0, 1, 3]


def test_a_stated_month_ignores_the_day(user):
    table = "i,j,t / a,b,2024-01-09 / a,b,2024-02-13 / a,b,2024-04-02"
    panel = follow(user, "read_snapshots", [table], {}, {"step": "1M"})
    assert panel.steps.tolist() == [0, 1, 3]


def test_listed_nodes_are_matched_to_a_matrix_by_name(user):
    nodes = {"nodes": save("node\nd\nc\nb\na", "nodes")}
    waves = [MATRICES[0], ",b,c,d / b,0,1,0 / c,0,0,0 / d,0,0,0"]
    panel = follow(user, "read_snapshots", waves, {}, nodes)
    assert sorted(rows(panel)) == FRIENDS
    assert panel.present.tolist() == [[0, 1, 1, 1], [1, 1, 1, 0]]


def test_matrices_take_the_other_tables(user):
    options = {
        "nodes": save("id,sex,form,age\n1,1,7,12\n2,2,8,14\n3,1,9,13", "nodes"),
        "absent": save("node,time\n3,2", "absent"),
        "missing": save("i,j,t\n2,1,1", "missing"),
        "node_covariates": ["sex", "form:category", "age"],
    }
    panel = follow(user, "read_snapshots", ["0 1 0 / 0 0 1 / 1 0 0"] * 2, options)
    assert panel.present.tolist() == [[1, 1, 1], [1, 1, 0]]
    assert panel.missing.tolist() == [[0, 1, 0]]
    assert panel.covariate_names[:3] == [
        "sex (same)",
        "form (same)",
        "age (difference)",
    ]
    assert panel.covariates(0, 0, 2).tolist() == [1, 0, 1, 12, 13]


def test_netzschleuders_edges_refer_to_the_index(user):
    nodes = save("# index, name, id, team\n0,x,2,A\n1,x,1,B\n2,y,0,B", "nodes")
    options = {"format": "netzschleuder", "nodes": nodes, "node_covariates": ["team"]}
    events = follow(user, "read_events", ["# source, target, time / 0,1,5"], options)
    assert events.node_covariates["team"].to_dict() == {"0": "A", "1": "B", "2": "B"}


@pytest.mark.parametrize("options", [{}, SNAP])
@pytest.mark.parametrize("n_features", [2, 172])
def test_users_and_items_are_numbered_apart_and_may_end_in_a_list(
    user, n_features, options
):
    header = "user_id,item_id,timestamp,state_label,comma_separated_list_of_features"
    log = [("0", "0", 0.0), ("1", "1", 36.0), ("2", "0", 77.0)]
    text = [f"{i},{j},{t},0" + f",{int(i) - 1}" * n_features for i, j, t in log]
    events = follow(user, "read_events", [" / ".join([header, *text])], options)
    assert rows(events) == log and events.risk_set.n_pairs == 3 * 2


def test_a_user_beside_a_source_is_no_node():
    log = pd.DataFrame({"user": ["x"], "item": ["y"], "i": ["a"], "j": ["b"], "t": [1]})
    events = dn.Events.from_frame(log)
    assert rows(events) == [("a", "b", 1)] and not events.two_mode


def test_konects_two_modes_are_numbered_apart(user):
    text = "% bip unweighted / 1 1 1 20 / 2 1 1 30"
    assert follow(user, "read_events", [text], KONECT).n_nodes == 3


@pytest.mark.parametrize(
    ("reader", "contents", "options", "message"),
    [
        (
            "read_events",
            ["4 5 1500000020 / 5 6 1500000060000"],
            {"source": 0, "target": 1, "time": 2},
            "one unit",
        ),
        ("read_events", [[["to", "time"], ["a", "2024-03-04 10:15"]]], {}, "no names"),
        (
            "read_events",
            ["h1,m1,h2,m2,hour / 1,2,3,4,5"],
            CONTACTS,
            "clearly the source",
        ),
        (
            "read_events",
            ["i,j,t / 4,5,1.70001E+12 / 5,6,1.70001E+12"],
            {},
            "six digits",
        ),
        (
            "read_events",
            ["i,j,day,time / 4,5,1,20 / 5,6,1,90 / 4,6,2,30"],
            {},
            "start again with each 'day'",
        ),
        (
            "read_snapshots",
            ["i,j,year,wave / a,b,2023,1 / b,c,2023,2 / a,c,2024,1"],
            {},
            "start again with each 'year'",
        ),
        ("read_events", ["i,j,year,month,day / 4,5,23,12,31"], {}, "four digits"),
        ("read_events", ["i,j,year,month,day,at / 4,5,2023,1,3,9:05"], {}, "several"),
        ("read_events", ["i,j,t,weight / 4,5,1,5,3 / 5,6,2,5,3"], {}, "more cells"),
        ("read_events", ["i,j,t / 1.23457E+11,5,1"], {}, "lost its last digits"),
        (
            "read_events",
            [[HEAD, [4, 5, 1], ["#N/A", 6, 2]]],
            {},
            "line 3, column 'from'",
        ),
        ("read_snapshots", [MATRICES[0], "0 1 0 / 0 0 0 / 0 0 0"], {}, "no names"),
        ("read_snapshots", [",x,y / a,0,1 / b,0,0"] * 2, {}, "must name the same"),
    ],
)
def test_what_no_option_can_mend_is_refused(user, reader, contents, options, message):
    with pytest.raises(ValueError, match=message):
        follow(user, reader, contents, options)


def test_matrices_in_memory():
    first, second = np.zeros((2, 3, 3), int)
    first[0, 1] = second[1, 2] = 1
    frames = [pd.DataFrame(wave, list("abc"), list("abc")) for wave in (first, second)]
    for waves, nodes in [
        ([frames[0], frames[1].iloc[::-1, [1, 0, 2]]], None),
        ([frame.reset_index(drop=True) for frame in frames], None),
        ([sparse.csr_matrix(first), sparse.coo_array(second)], list("abc")),
        (np.array([first, second], bool), list("abc")),
    ]:
        assert rows(dn.read_snapshots(waves, nodes=nodes)) == FRIENDS


def test_a_bad_row_in_a_list_of_frames_names_its_wave():
    waves = [pd.DataFrame({"i": ["a", "b"], "j": ["b", last]}) for last in ("c", None)]
    with pytest.raises(ValueError, match="Wave 2, row 1.*target is missing"):
        dn.read_snapshots(waves)


def test_a_masked_cell_was_not_observed():
    wave = np.ma.masked_equal([[0, 1, 9], [0, 0, 0], [0, 0, 0]], 9)
    panel = dn.read_snapshots([wave])
    assert panel.n_dyads.tolist() == [5]
    assert panel.ties.tolist() == [[0, 0, 1]]


def test_a_surveys_nines_are_no_weights(user):
    survey = "i,j,t,tie / a,b,1,1 / a,c,1,99 / b,c,1,0"
    panel = follow(user, "read_snapshots", [survey], {}, {"codes": {99: None}})
    assert panel.n_dyads.tolist() == [2]
    assert panel.ties.tolist() == [[0, 0, 1]]


@pytest.mark.parametrize(
    ("waves", "pattern"), [((2312, 2401), "%y%m"), ((122023, 12024), "%m%Y")]
)
def test_other_packed_months(user, waves, pattern):
    ties = "i,j,t / a,b,{} / b,c,{}".format(*waves)
    panel = follow(user, "read_snapshots", [ties], {}, {"time_format": pattern})
    assert panel.times.tolist() == [day("2023-12-01"), day("2024-01-01")]


def test_a_year_at_school_is_no_part_of_the_time():
    ties = [(i, i + 2, t, 7 + i % 2) for i in (0, 2, 1, 3) for t in (1, 2)]
    frame = pd.DataFrame(ties, columns=["i", "j", "wave", "year"])
    assert len(dn.Snapshots.from_frame(frame).ties) == 8


@pytest.mark.parametrize("note", ["x", '"two\nlines"'])
def test_a_long_file_reads_as_a_short_one(note):
    n = 80_000  # several of the blocks that threads parse
    log = [f"ann{k % 7},bob{k % 5},{k},{note}\n" for k in range(n)]
    expected = [(f"ann{k % 7}", f"bob{k % 5}", k) for k in range(n)]

    def read(middle):
        text = "".join(["i,j,t,note\n", *log[:-9], middle, *log[-9:]])
        return rows(dn.read_events(io.StringIO(text)))

    assert read("") == read("# a remark\n") == expected
    line = 2 + (n - 9) * log[0].count("\n")
    with pytest.raises(ValueError, match=f"line {line}: there are more cells"):
        read("a,b,1,x,y\n")
    if note == "x":
        with pytest.raises(ValueError, match=f"line {line}: a quotation mark"):
            read('a,b,1,"x\n')


@pytest.mark.parametrize("odd", ["07", "0x7", "-0", "00", "-7", "999999", "0xF4240"])
def test_ids_that_spell_numbers_stay_as_written(odd):
    log = f"i,j,t\n7,0,1\n{odd},10,2\n"
    assert rows(dn.read_events(io.StringIO(log))) == [("7", "0", 1), (odd, "10", 2)]


def test_frames_are_judged_as_files_are():
    survey = pd.read_csv(io.StringIO(lines(SURVEY.format("likes", yes=True, no=False))))
    for frame in survey, pl.from_pandas(survey):
        with pytest.raises(ValueError, match="value='likes'"):
            dn.Snapshots.from_frame(frame, directed=True)
        panel = dn.Snapshots.from_frame(frame, value="likes", directed=True)
        assert rows(panel) == FRIENDS
    gappy = pl.DataFrame({"i": [BIG + 1, None], "j": [BIG + 2, 1], "t": [1, 2]})
    assert rows(dn.Events.from_frame(gappy, **SKIP)) == [(BIG + 1, BIG + 2, 1)]


@pytest.mark.parametrize("seed", range(5))
def test_ordinary_columns_are_not_refused(seed):
    rng = np.random.default_rng(seed)
    i, j = rng.integers(30, size=(2, 400))
    log = pd.DataFrame({"i": i, "j": j + 1 + (j + 1 == i), "t": rng.uniform(0, 9, 400)})
    log = log.assign(row=range(400), sex=i % 2, by=rng.choice(["mail", "call"], 400))
    log = log.assign(tags=[["a"]] * 400, sent_on=day("2024-01-01"))
    ties = log.assign(t=log["t"].astype(int)).drop_duplicates(["i", "j", "t"])
    ties = ties.drop(columns="by")
    with warnings.catch_warnings(action="error"):
        assert len(dn.Events.from_frame(log.assign(x=rng.normal(size=400)))) == 400
        assert len(dn.Snapshots.from_frame(ties, directed=True).ties) == len(ties)
    with pytest.warns(dn.DataWarning, match="'is_reply' is not used"):
        dn.Events.from_frame(log.assign(is_reply=rng.integers(2, size=400)))


def test_removals_are_seen_in_a_long_log():
    rng = np.random.default_rng(0)
    i, j = np.divmod(rng.choice(10**6, 60_000, replace=False), 1000)
    added = pd.DataFrame({"i": i, "j": j, "t": rng.random(60_000), "op": "follow"})
    log = pd.concat([added, added[::3].assign(t=2.0, op="unfollow")])
    with pytest.raises(ValueError, match="value='op'"):
        dn.Events.from_frame(log)


def test_networkx_temporal():
    graph = tx.temporal_graph(directed=True)
    graph.add_edge("a", "b", time=1)
    graph.add_edge("b", "c", time=2)
    sliced = graph.slice(attr="time")
    for each in graph, sliced:
        assert rows(dn.Events.from_networkx(each)) == [row[:3] for row in FRIENDS]
    panel = dn.Snapshots.from_networkx(sliced)
    assert rows(panel) == FRIENDS and panel.present.all()
    with pytest.raises(ValueError, match="slice"):
        dn.Snapshots.from_networkx(graph)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.sets(st.text("'=+@-a", min_size=1, max_size=4), min_size=2, max_size=8))
def test_escaped_ids_come_back_from_edges_and_from_nodes(ids):
    written = [escape_id(node) for node in sorted(ids)]
    assert not any(cell[0] in "=+@-" for cell in written)
    edges = "\n".join(["i,j,t", *(f"{written[0]},{other},1" for other in written[1:])])
    nodes = io.StringIO("\n".join(["node,community", *(f"{w},0" for w in written)]))
    assert dn.read_events(io.StringIO(edges), nodes=nodes).nodes.tolist() == sorted(ids)


def test_a_file_that_was_never_escaped_keeps_its_apostrophes():
    events = dn.read_events(io.StringIO("i,j,t\n=1+1,'=1+1,1"))
    assert events.nodes.tolist() == ["'=1+1", "=1+1"]
