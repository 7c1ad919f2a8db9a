"""Panels from tables, folders and RSiena's matrices."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy import nan

import dynnet as dn

TABLES = {
    "edges": "source,target,time,value\n007,7,1,3\n7,007,1,1\n7,NA,3,2\nNA,007,3,-1\n",
    "missing": "source,target,time\n007,x,3\n",
    "absent": "node,time\nNA,1\n",
    "nodes": "node,age,team,smokes\n007,30,a,True\n"
    "7,41,b,False\nNA,25,a,True\nx,1,b,True\n",
}
EXPECTED = [
    [[nan, 1, nan, 0], [0, nan, nan, 0], [nan] * 4, [0, 0, nan, nan]],
    [[nan, 0, 0, nan], [0, nan, 1, 0], [0, 0, nan, 0], [0, 0, 0, nan]],
]


def folder(path, **changes):
    for name, text in (TABLES | changes).items():
        (path / f"{name}.csv").write_text(text)
    return path


def matrices(*texts, **options):
    return dn.read_snapshots([io.StringIO(text) for text in texts], **options)


def test_a_folder_keeps_no_tie_missing_and_absent_apart(tmp_path):
    panel = dn.read_snapshots(folder(tmp_path), directed=True, threshold=2)
    np.testing.assert_array_equal(panel.to_dense(), EXPECTED)
    assert panel.nodes.tolist() == ["007", "7", "NA", "x"]
    assert panel.times.tolist() == [1, 3]


def test_tables_by_name_and_as_a_spreadsheet_saves_them(tmp_path):
    saved = {k: "\ufeff" + v.replace(",", ";") + ";;\n" for k, v in TABLES.items()}
    paths = {name: folder(tmp_path, **saved) / f"{name}.csv" for name in TABLES}
    panel = dn.read_snapshots(paths.pop("edges"), directed=True, threshold=2, **paths)
    np.testing.assert_array_equal(panel.to_dense(), EXPECTED)


def test_undirected_ties_reach_the_threshold_either_way(tmp_path):
    panel = dn.read_snapshots(folder(tmp_path), threshold=2)
    assert panel.ties.tolist() == [[0, 0, 1], [1, 1, 2]]


def test_attributes_become_covariates(tmp_path):
    names = ["age", "team", "smokes"]
    panel = dn.read_snapshots(folder(tmp_path), threshold=2, node_covariates=names)
    terms = dict(zip(panel.covariate_names, panel.covariates(1, 0, 2), strict=True))
    assert terms == {
        "age (difference)": 5,
        "age (sum)": 55,
        "team (same)": 1,
        "smokes (same)": 1,
    }


def test_a_word_among_an_attributes_numbers_does_not_make_it_a_category(tmp_path):
    path = folder(tmp_path, nodes=TABLES["nodes"].replace("41", "about 41"))
    with pytest.raises(ValueError, match="line 3, column 'age'.*:category"):
        dn.read_snapshots(path, threshold=2, node_covariates=["age"])
    panel = dn.read_snapshots(path, threshold=2, node_covariates=["age:category"])
    assert panel.covariate_names == ["age (same)"]


def test_values_may_be_unobserved_or_have_decimal_commas():
    panel = dn.read_snapshots(
        io.StringIO("i;j;t;weight\na;b;1;0,5\na;c;1;NA\nb;c;1;\n")
    )
    assert panel.values.tolist() == [0.5] and len(panel.missing) == 2


@pytest.mark.parametrize(
    ("labels", "times"),
    [
        (["W9", "w10", "W12"], [9, 10, 12]),
        (["Wave 1", "Wave 2", "Wave 4"], [1, 2, 4]),
        (["2001-02", "2002-03", "2004-05"], [2001, 2002, 2004]),
        (["1998/99", "1999/2000", "2001/02"], [1998, 1999, 2001]),
        (
            ["2001-02", "2001-03", "2001-05"],
            pd.to_datetime(["2001-02", "2001-03", "2001-05"]),
        ),
    ],
)
def test_waves_may_be_labels_or_school_years(labels, times):
    table = "i,j,wave\na,b,{}\nb,c,{}\na,c,{}\n".format(*labels)
    panel = dn.read_snapshots(io.StringIO(table))
    assert panel.times.tolist() == list(times) and panel.steps.tolist() == [0, 1, 3]


def test_labels_of_two_kinds_are_refused():
    with pytest.raises(ValueError, match=r"line 3.*'T1' is not a label like 'W1'"):
        dn.read_snapshots(io.StringIO("i,j,wave\na,b,W1\nb,c,T1\n"))


def test_one_table_settles_the_order_of_day_and_month_for_all():
    edges = io.StringIO("i,j,date\na,b,06/03/2024\nb,c,13/03/2024\n")
    panel = dn.read_snapshots(edges, absent=io.StringIO("node,date\nc,06/03/2024\n"))
    assert panel.times.day.tolist() == [6, 13] and not panel.present[0, 2]


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"absent": "node,time\nNA,1\nzz,1\n"}, {}, "absent.csv, line 3.*'zz'"),
        ({"missing": "i,j,t\n7,x,3\n7,x,late\n"}, {}, "missing.csv, line 3.*'late'"),
        ({}, {"times": [1, 3], "step": 0.7}, "step"),
        ({"absent": "node,time\n7,2\n"}, {"times": [1, 3]}, "absent.csv, line 2"),
        ({"nodes": "node\n7\n7\n"}, {}, "twice"),
        ({}, {"format": "snap"}, "to_snapshots"),
        ({"edges": "i,j,t\n7,x,1\n"}, {}, "value="),
        ({"edges": "i,j,t\n" + "".join(f"7,x,{t}\n" for t in range(99))}, {}, "events"),
    ],
)
def test_a_refusal_names_the_file_and_line(tmp_path, changes, options, message):
    with pytest.raises(ValueError, match=message):
        dn.read_snapshots(folder(tmp_path, **changes), **{"threshold": 2} | options)


@pytest.mark.parametrize(
    "text",
    [
        " 0 11 NA\n 10 0 1\n 9 0 0\n",
        "\ufeff0;11;NA;\r\n10;0;1;\r\n9;0;0;\r\n\r\n",
        '"V1" "V2" "V3"\n"1" 0 11 NA\n"2" 10 0 1\n"3" 9 0 0\n',
        "V1,V2,V3\n0,11,NA\n10,0,1\n9,0,0\n",
        ",b,a,c\na,11,0,NA\nb,0,10,1\nc,0,9,0\n",
        "Friends,,,\n,,,\n,b,a,c\na,11,0,NA\nb,0,10,1\nc,0,9,0\n",
        "sep=;\n# wave 1; by Al\na;0;11;NA\nb;10;0;1\nc;9;0;0\n",
        "# wave 1\n0 11 NA\n10 0 1\n9 0 0\n",
    ],
)
def test_rsiena_codes(text):
    panel = matrices(text, format="rsiena", codes={9: None})
    expected = [[[nan, 1, nan], [0, nan, 1], [nan, 0, nan]]]
    np.testing.assert_array_equal(panel.to_dense(), expected)


def test_structural_codes_mark_absence_and_can_be_declared_missing():
    text = "0 11 10\n11 0 10\n10 10 0\n"
    panel = matrices(text)
    assert panel.present.tolist() == [[True, True, False]] and not panel.directed
    assert len(matrices("0 11 1\n11 0 0\n1 0 0", codes={11: None}).missing) == 1


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["0 1\n\n6 0\n"], r"line 3, column 1: the code 6.*codes=\{6: None\}"),
        (["0 1 0\n1 0\n0 0 0\n"], "line 2"),
        (["0 1\n1 0\n", "0 1 0\n1 0 0\n0 0 0\n"], "same 2 nodes"),
        ([""], "no matrix"),
    ],
)
def test_bad_matrices(texts, message):
    with pytest.raises(ValueError, match=message):
        matrices(*texts)


def test_whole_waves_saved_as_floats_are_whole():
    panel = dn.read_snapshots(io.StringIO("i,j,wave\na,b,1.0\nb,c,2.0\n"))
    assert list(map(str, panel.times)) == ["1", "2"]
