"""Negative values, zeros and unknown values stay apart; pairs get their covariates."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import dynnet as dn

nan = np.nan
CELLS = st.sampled_from([-2.5, -1.0, 0.0, 0.25, 3.0, 10.0, nan])
TIES = "source,target,time,value\na,b,1,-1\nb,c,1,2\na,c,2,0.5\n"


def hollow(values):
    return np.where(np.eye(values.shape[-1], dtype=bool), nan, values)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(arrays(float, (2, 4, 4), elements=CELLS))
def test_each_form_of_input_keeps_every_value(values):
    values[:, 0, 1] = -0.5
    wave, source, target = np.nonzero(
        np.broadcast_to(~np.eye(4, dtype=bool), (2, 4, 4))
    )
    columns = {"source": source, "target": target, "time": wave}
    text = pd.DataFrame(columns).assign(value=values[wave, source, target])
    files = [pd.DataFrame(one).to_csv(na_rep="NA") for one in values]
    direct = dn.Snapshots(values, directed=True)
    for panel in (
        direct,
        dn.read_snapshots(io.StringIO(text.to_csv(index=False)), directed=True),
        dn.read_snapshots(list(map(io.StringIO, files)), directed=True),
        dn.Snapshots.from_networkx(direct.to_networkx()),
        dn.Snapshots._from_state(*direct._state()),
    ):
        np.testing.assert_array_equal(panel.to_dense(), hollow(values))


def test_minus_one_is_not_taken_for_unknown():
    matrix = np.array([[0, -1], [nan, 0]])
    with pytest.raises(ValueError, match="asymmetric"):
        dn.Snapshots([matrix])
    assert dn.read_snapshots([matrix], format="matrix").directed


def test_without_direction_a_negative_value_is_never_overwritten():
    text = "source,target,time,value\na,b,1,-1\nb,a,1,{}\n"
    with pytest.raises(ValueError, match="two different values"):
        dn.read_snapshots(io.StringIO(text.format(2)), directed=False)
    with pytest.raises(ValueError, match="directed"):
        dn.read_snapshots(io.StringIO(text.format(0)))
    panel = dn.read_snapshots(io.StringIO(text.format("NA")), directed=False)
    assert panel.values.tolist() == [-1]


def test_symmetrize_takes_the_larger_value():
    matrix = np.array([[0, -1, -2], [0, 0, nan], [-3, 0, 0]])
    dense = dn.Snapshots([matrix], directed=True).symmetrize().to_dense()[0]
    np.testing.assert_array_equal(dense[np.triu_indices(3, 1)], [0, -2, nan])


def test_a_matrix_of_whole_numbers_is_values_only_if_declared():
    matrix = "0 10 3\n10 0 11\n3 11 0"
    with pytest.raises(ValueError, match="format='matrix'"):
        dn.read_snapshots([io.StringIO(matrix)])
    panel = dn.read_snapshots([io.StringIO(matrix)], format="matrix")
    assert panel.values.tolist() == [10, 3, 11] and panel.present.all()


def test_the_codes_one_and_two_are_a_category():
    table = pd.DataFrame({"sex": [2, 1, 2], "dose": [2.0, 1.0, 2.0]})
    panel = dn.Snapshots(np.zeros((1, 3, 3)), node_covariates=table)
    assert panel.covariate_names == ["sex (same)", "dose (difference)", "dose (sum)"]
    saved = dn.Snapshots._from_state(*panel._state())
    assert saved.attribute("sex").tolist() == ["2", "1", "2"]


def read_with(tmp_path, text):
    (tmp_path / "km.csv").write_text(text)
    files = [tmp_path / "km.csv"]
    return dn.read_snapshots(io.StringIO(TIES), dyad_covariates=files)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from,to,km\nb,a,5\na,c,6\nc,b,10\nz,a,1\n", [[5, 6, 10]] * 2),
        (",c,b,a\nc,0,10,6\nb,10,0,5\na,6,5,0\n", [[5, 6, 10]] * 2),
        ("from,to,km,\nb,a,5,\na,c,6,\nc,b,10,\n", [[5, 6, 10]] * 2),
        ("0 5 6\n5 0 10\n6 10 0\n", [[5, 6, 10]] * 2),
        ("from,to\nc,a\n", [[0, 1, 0]] * 2),
        ("from,to,time\nc,a,2\n", [[0, 0, 0], [0, 1, 0]]),
    ],
)
def test_each_form_of_pair_covariate_is_matched_by_id(tmp_path, text, expected):
    panel = read_with(tmp_path, text)
    assert panel.covariate_names == ["km"]
    found = panel.covariates([[0], [1]], [0, 0, 1], [1, 2, 2])[..., 0]
    assert found.tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to,km\na,b,5\na,c,6\n", r"no value for the pair \('b', 'c'\)"),
        ("from,to,km\na,b,5\na,b,7\na,c,6\nb,c,1\n", "two different values"),
        ("from,to,km\na,b,5\na,c,far\nb,c,1\n", "km.csv, line 3, column 'km'"),
        ("from,to\nx,y\n", "no value"),
    ],
)
def test_an_incomplete_pair_covariate_is_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read_with(tmp_path, text)


def test_a_name_says_whether_numbers_are_codes():
    given = {"class:category": [1, 2, 3, 1], "dose:number": [1, 2, 1, 2]}
    log = dn.Events(
        [0, 2, 1], [1, 3, 2], [0, 1, 2], directed=False, node_covariates=given
    )
    direct = dn.Snapshots(np.zeros((1, 4, 4)), node_covariates=pd.DataFrame(given))
    for panel in direct, log.to_snapshots(1):
        names = ["class (same)", "dose (difference)", "dose (sum)"]
        assert panel.covariate_names == names
        assert panel.covariates(0, 0, [2, 3]).tolist() == [[0, 0, 2], [1, 1, 3]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("listed", [["x"], "X"])
def test_a_column_that_is_a_covariate_is_not_called_unused(listed, tmp_path):
    rng, (time, source, target) = np.random.default_rng(0), np.indices((3, 8, 8))
    columns = {"source": source, "target": target, "time": time}
    columns |= {name: rng.normal(size=time.shape) for name in ("value", "x")}
    table = pd.DataFrame({k: v[source < target] for k, v in columns.items()})
    table.to_csv(path := tmp_path / "ties.csv", index=False)
    assert dn.read_snapshots(path, dyad_covariates=listed).covariate_names == ["x"]
    with pytest.warns(UserWarning, match="'x' is not used"):
        dn.read_snapshots(path)
