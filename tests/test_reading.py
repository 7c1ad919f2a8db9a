"""A file as people save it gives the events of the clean file, or says why not."""

import bz2
import csv
import gzip
import io
import lzma
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dynnet as dn
from dynnet import DataWarning

pytestmark = pytest.mark.filterwarnings("ignore::dynnet.data.ids.DataWarning")

CLEAN = "source,target,time\n007,7,0.5\nNA,Zo\u00eb,1234.25\n7,NA,2000\n"
ROWS = [("007", "7", 0.5), ("NA", "Zo\u00eb", 1234.25), ("7", "NA", 2000)]
SEMICOLONS = CLEAN.replace(",", ";")


def rows(events):
    return list(events.to_frame().itertuples(index=False, name=None))


@pytest.fixture(params=["path", "stream"])
def read(request, tmp_path):
    def read(text, **options):
        path = tmp_path / "log.csv"
        path.write_bytes(text.encode())
        source = io.StringIO(text, newline="") if request.param == "stream" else path
        return dn.read_events(source, **options)

    return read


VARIANTS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "grouped digits": SEMICOLONS.replace("1234.", "1.234,").replace("0.5", "0,5"),
    "quoted decimal commas": CLEAN.replace("0.5", '"0,5"').replace(
        "1234.25", '"1234,25"'
    ),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "padded": CLEAN.replace(",", " , "),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "Mail from A to B, by time\nExported,2024-03-01,by me\n\n" + CLEAN,
    "padded title": "Mail;;\n;;\n" + SEMICOLONS,
    "comments": "# from a to b over time\n" + CLEAN + "# the end\n",
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "joined files": CLEAN.replace("\n7,", "\nsource,target,time\n7,"),
    "other names": CLEAN.replace("source,target,time", "Sender ID,TO,Time (s)"),
    "other order": ',T,body,Dst,Src\n0,0.5,"a,\nb",7,007\n'
    "1,1234.25,,Zo\u00eb,NA\n2,2000,,NA,7",
}


@pytest.mark.parametrize("name", VARIANTS)
def test_each_variant_gives_the_clean_events(read, name):
    assert rows(read(VARIANTS[name])) == ROWS


def test_containers(tmp_path):
    for suffix, module in {"gz": gzip, "BZ2": bz2, "xz": lzma}.items():
        (tmp_path / f"log.csv.{suffix}").write_bytes(module.compress(CLEAN.encode()))
    with zipfile.ZipFile(tmp_path / "mac.zip", "w") as archive:
        archive.writestr("data/log.csv", CLEAN)
        archive.writestr("__MACOSX/data/._log.csv", "junk")
    frame = pd.DataFrame(ROWS, columns=["From", "To", "Time"])
    frame.set_index("Time").to_parquet(tmp_path / "log.parquet")
    with pd.ExcelWriter(tmp_path / "log.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="notes")
        frame.to_excel(book, sheet_name="mail", startrow=2, startcol=1, index=False)
    assert [rows(dn.read_events(path)) for path in tmp_path.iterdir()] == [ROWS] * 6


@pytest.mark.parametrize("name", ["log.csv.gz", "log.zip", "log.xlsx", "log.tar.bz2"])
def test_a_damaged_container_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(CLEAN.encode())[:30])
    with pytest.raises(ValueError, match=name):
        dn.read_events(tmp_path / name)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_an_encoding_must_be_stated(tmp_path, encoding):
    path = tmp_path / "log.csv"
    path.write_text(CLEAN, encoding)
    with pytest.raises(ValueError, match="encoding="):
        dn.read_events(path)
    assert rows(dn.read_events(path, encoding=encoding)) == ROWS


@pytest.mark.parametrize(
    ("format", "text", "directed"),
    [
        ("sociopatterns", "20\t1\t2\t3B\t3B\n40\t2\t3\t3B\tTeachers\n", False),
        ("sociopatterns", "20 1 2\r\n40 2 3\r\n", False),
        ("snap", "# Nodes: 3\n# SRC DST UNIXTS\n1 2 20\n2 3 40\n", False),
        ("konect", "% asym positive\n% 2 3 3\n1 2  1 20\n2\t3 1 40\n", True),
        ("konect", "% sym dynamic\n1 2 +1 20\n1 2 -1 30\n2 3 +1 40\n", False),
        (
            "netzschleuder",
            "# source, target, weight, time\n1,2,1,20\n2,3,1,40\n",
            False,
        ),
    ],
)
def test_presets(read, format, text, directed):
    events = read(text, format=format)
    assert rows(events) == [("1", "2", 20), ("2", "3", 40)]
    assert events.directed == directed


def test_the_collections_archives(tmp_path):
    (tmp_path / "out.mail").write_text("% asym positive\n1 2 1 20\n")
    (tmp_path / "README.mail").write_text("About")
    with tarfile.open(tmp_path / "mail.tar.bz2", "w:bz2") as archive:
        for name in ("README.mail", "out.mail"):
            archive.add(tmp_path / name, f"mail/{name}")
    with zipfile.ZipFile(tmp_path / "mail.csv.zip", "w") as archive:
        archive.writestr("nodes.csv", "# index\n1\n2\n")
        archive.writestr("edges.csv", "# source, target, time\n1,2,20\n")
    for name, format in [("mail.tar.bz2", "konect"), ("mail.csv.zip", "netzschleuder")]:
        assert rows(dn.read_events(tmp_path / name, format=format)) == [("1", "2", 20)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1,2,3\n2,3,4\n", {}, "format=.*source=0"),
        ("a,b,c\n1,2,3\n", {}, "source="),
        ("from,to,sent,time\na,b,1,2\n", {}, "'sent'.*'time'.*time="),
        (CLEAN, {"time": "when"}, "'when' is not a column"),
        (CLEAN, {"source": 1, "target": 1}, "two roles"),
        (CLEAN, {"format": "gml"}, "sociopatterns"),
        ("from,to,date\na,b,01/02/2024\n", {}, "line 2.*dayfirst="),
        ("from,to,date\na,b,20240331\n", {}, "time_format='%Y%m%d'"),
        ("from;to;time\na;b;998\na;b;1.002\n", {}, "decimal="),
        ("from,to,time\na,b,1\na,b,1,5\n", {}, "line 3.*more cells"),
        ("Title\n\n" + CLEAN + "\na,b,soon\n", {}, "line 8, column 'time': 'soon'"),
        ('from,to,time,body\na,b,1,"x\ny"\na,,2,z\n', {}, "line 4, column 'to'"),
        (CLEAN + "a,b,inf\n", {}, "line 5, column 'time'"),
        (CLEAN + '"a,b,1\n', {}, "line 5.*never closed"),
        (CLEAN + '"a,b,1\nc",d,2\n', {}, "line 5.*spans lines"),
        (CLEAN, {"end": 1500}, "line 4, column 'time'.*outside the window"),
        (CLEAN, {"nodes": ["007", "7", "NA"]}, "line 3, column 'target'"),
        (
            "i,j,t\na,b;c,1\na,z,2",
            {"nodes": list("abc"), "recipient_separator": ";"},
            "line 3",
        ),
        ("20 1 2\n40 2\n60 1 2\n", {"format": "sociopatterns"}, "line 2, column 3"),
        ("1 2\n1 2 40\n1 2 60\n", {"format": "snap"}, "line 1, column 3"),
        ("% sym unweighted\n1 2 1\n", {"format": "konect"}, "needs the columns"),
        ("1 2 1 20\n", {"format": "konect"}, "directed="),
        ("", {}, "empty"),
        ("source,target,time\n", {}, "no events"),
        ("# source,target,time\n", {}, "no events"),
        ("# only a remark\n", {}, "table"),
    ],
)
def test_a_refusal_names_the_place_or_the_option(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("late", "expected"),
    [
        ("007,+7,5", ("007", "+7", 5)),
        ("-0,1.0,5", ("-0", "1.0", 5)),
        ("1e3,True,5", ("1e3", "True", 5)),
        ("123456789012345678901,1,5", ("123456789012345678901", "1", 5)),
        ('1, "2",5', ("1", "2", 5)),
        ('1, "2, 3",5', ("1", "2, 3", 5)),
        ("1,2,5,,", ("1", "2", 5)),
        ('1,2,"5,5"', ("1", "2", 5.5)),
    ],
)
def test_a_late_row_that_differs_from_the_first_ones(read, late, expected):
    assert rows(read("i,j,t\n" + "0,7,1\n" * 300 + late))[-1] == expected


@pytest.mark.parametrize("late", ["1,2,5,5", "1,2,5" + ",9" * 30])
def test_a_late_row_with_too_many_cells(read, late):
    with pytest.raises(ValueError, match="line 302.*more cells"):
        read("i,j,t\n" + "0,7,1\n" * 300 + late)


@pytest.mark.parametrize("prefix", ["", "0", "user_000", "someone@example.org/"])
def test_ids_of_any_length_and_floats_to_the_last_bit(read, prefix):
    rng = np.random.default_rng(0)
    source = rng.integers(50, size=3000)
    frame = pd.DataFrame({"source": source, "target": source + 1}).map(
        f"{prefix}{{}}".format
    )
    frame["time"] = np.sort(rng.exponential(size=3000))
    assert rows(read(frame.to_csv(index=False))) == list(frame.itertuples(False, None))


def test_nanoseconds_survive_blank_rows(read):
    events = read("i,j,t\na,b,1700000000000000001\n,,\nb,a,1700000000000000002\n")
    assert events.to_frame()["time"].tolist() == [
        1700000000000000001,
        1700000000000000002,
    ]


def test_dates_in_two_columns_or_without_a_header(read):
    expected = [("1", "2", pd.Timestamp("2024-03-25 09:30"))]
    assert rows(read("Date,Time,From,To\n25/03/2024,09:30,1,2\n")) == expected
    assert rows(read("2024-03-25 09:30,1,2\n")) == expected


def test_a_date_that_spaces_split_keeps_its_time_of_day(read):
    events = read("1 2 2024-03-25 09:30:00\n", format="snap")
    assert rows(events) == [("1", "2", pd.Timestamp("2024-03-25 09:30"))]


def test_unix_seconds_with_nine_decimals(read):
    events = read("i,j,t\na,b,1700000000.123456789\n", unix="s")
    assert rows(events)[0][2].value == 1700000000123456789


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("from,to,time,count,value\n#a,b; c,1,1,1\n", {}),
        ("#a,b;c;,1\n", {"format": "snap"}),
        ("from,to,time\n#a,\"['b', 'c']\",1\n", {"recipient_separator": ","}),
    ],
)
def test_several_recipients(read, text, options):
    events = read(text, **{"recipient_separator": ";"} | options)
    assert rows(events) == [("#a", "b", 1), ("#a", "c", 1)]


def test_two_files_may_spell_an_accent_differently(read):
    events = read(CLEAN, nodes=io.StringIO("node\nZoe\u0308\nNA\n7\n007"))
    assert events.target.tolist() == [2, 0, 1]


def test_declared_integers_match_text(read):
    events = read("1,2,5\n", source=0, target=1, time=2, nodes=range(4))
    assert rows(events) == [(1, 2, 5)] and events.n_nodes == 4


def test_whatever_is_set_aside_is_counted_and_shown(read):
    with pytest.warns(DataWarning) as caught:
        events = read("Mail\n" + CLEAN + "a,a,1\na,,2\n,b,3\n", skip_incomplete=True)
    counts = {"self-loops": 1, "lines above the table": 1, "incomplete rows": 2}
    assert events.set_aside == counts and len(caught) == 3
    assert "incomplete rows: 2" in repr(events) and rows(events) == ROWS
    with pytest.warns(DataWarning, match="'weight' is not used"):
        read("i,j,t,weight\na,b,1,3\n")


def test_a_large_file_whose_names_give_way_to_numbers(read):
    events = read("i,j,t\n" + "someone@example.org,b,1\n" * 300 + "007,b,2\n" * 900_000)
    assert events.nodes.tolist() == ["007", "b", "someone@example.org"]


cell = st.text('07 a\u00eb-,"\n', max_size=12)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(cell, cell, st.integers(100, 199)), max_size=20))
def test_late_rows_give_what_the_csv_module_wrote(late):
    written = [*[("a", "b", 100)] * 200, *late]
    text = io.StringIO()
    csv.writer(text).writerows([("i", "j", "t"), *written])
    text.seek(0)
    stripped = [(i.strip(), j.strip(), t) for i, j, t in written]
    if any("\n" in i + j for i, j, _ in stripped):
        with pytest.raises(ValueError, match="spans lines"):
            dn.read_events(text, skip_incomplete=True)
    else:
        events = dn.read_events(text, skip_incomplete=True)
        kept = [(i, j, t) for i, j, t in stripped if i and j and i != j]
        assert sorted(rows(events)) == sorted(kept)


def test_odd_rows_keep_their_lines_across_the_parsers_blocks(tmp_path):
    lines = ["i,j,t", *["someone@example.org,b,1"] * 400_000]
    lines[5], lines[250_000], lines[399_000] = "# a remark", "a,b,2,,", "a,b,soon"
    (tmp_path / "log.csv").write_text("\n".join(lines))
    with pytest.raises(ValueError, match="line 399001, column 't': 'soon'"):
        dn.read_events(tmp_path / "log.csv")


def test_an_open_quotation_mark_in_an_unused_column_swallows_no_rows(read):
    with pytest.raises(ValueError, match="line 2.*never closed"):
        read('i,j,t,body\na,b,1,"so\nb,c,2,on\n')


def test_quoted_spaces_survive_between_spaces(read):
    assert rows(read('i j t\n  "A  Li" \t "B Ng"  1 \n')) == [("A  Li", "B Ng", 1)]


def test_a_large_file_with_many_ids_keeps_each_apart(tmp_path):
    rng = np.random.default_rng(0)
    source = rng.integers(60_000, size=300_000)
    target = source + rng.integers(1, 9, size=300_000)
    frame = pd.DataFrame({"i": source, "j": target, "t": np.arange(300_000)})
    frame.to_csv(tmp_path / "log.csv", index=False)
    events = dn.read_events(tmp_path / "log.csv")
    nodes = events.nodes.astype(int)
    assert nodes.tolist() == sorted({*source, *target})
    assert (nodes[events.source] == source).all()
    assert (nodes[events.target] == target).all()
