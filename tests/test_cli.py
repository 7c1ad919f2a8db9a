"""The command line: its files, its messages, and its exit status."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dynnet as dn
from dynnet.cli import commands as cli
from dynnet.cli import tasks
from dynnet.cli.messages import compilation_notice, one_line
from dynnet.cli.options import HAWKES, LATENT, given
from dynnet.cli.outputs import Results, table_files
from dynnet.core import claims

IDS = ["=1+1", "007", "7", "NA", "@home", "<b>", "Zo\u00eb, B", "-3"]
SAFE = ["'=1+1", "007", "7", "NA", "'@home", "<b>", "Zo\u00eb, B", "-3"]
SIMPLE = "communities log.csv --communities 1 --timescales 1"
QUICK = "--draws 20 --warmup 20 --chains 2"


@pytest.fixture(autouse=True)
def log(tmp_path, monkeypatch):
    """Two groups of four, who write within their group for 28 days."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    group, source = 4 * rng.integers(2, size=300), rng.integers(4, size=300)
    target = (source + rng.integers(1, 4, size=300)) % 4
    minutes = np.r_[0, rng.integers(28 * 1440, size=298), 28 * 1440 + 1]
    sent = pd.Timestamp("2024-03-01") + pd.to_timedelta(minutes, unit="min")
    ids = np.array(IDS)
    frame = pd.DataFrame({"from": ids[group + source], "to": ids[group + target]})
    frame.assign(sent=sent).to_csv("log.csv", index=False)


@pytest.fixture
def run(capsys):
    def run(command):
        status = cli.main(command.split())
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def quick_report(monkeypatch):
    monkeypatch.setattr(dn, "write_report", lambda *a, **_: a[2].write_text("."))


def table(path):
    return pd.read_csv(
        path, dtype={"node": str, "source": str, "target": str}, na_filter=False
    )


def test_communities_writes_what_the_library_finds(run, tmp_path):
    status, out, err = run("communities log.csv --communities 2 --directed --out a/b")
    assert status == 0 and "\r" not in err
    assert out.count("300 events") == 1 and "each from a sender to a receiver" in out
    labels = table("a/b/communities.csv").set_index("node")["community"][SAFE]
    assert labels.tolist() in ([0] * 4 + [1] * 4, [1] * 4 + [0] * 4)
    model = dn.load("a/b/model.dynnet")
    expected = dn.CommunityHawkes(2).fit(dn.read_events("log.csv", directed=True))
    pd.testing.assert_frame_equal(model.popularity_, expected.popularity_)
    events = dn.read_events("log.csv", directed=True)
    likeliest = model.predict_proba(events, horizon="1D", top=56)
    pd.testing.assert_frame_equal(pd.read_parquet("a/b/forecast.parquet"), likeliest)
    assert "<h1>Groups and forecast for " in (tmp_path / "a/b/report.html").read_text()


def test_options_reach_the_community_model(run, quick_report):
    options = "--communities 1-2 --timescales 1 --cycle 1D --baseline block --seed 3"
    reading = "--onsets 1h --timezone UTC --gaps 2024-04-02/2024-04-03 --end 2024-04-05"
    status, out, _ = run(f"communities log.csv {options} {reading} --out .")
    assert status == 0 and "with 1 day not observed" in out
    expected = {
        "n_communities": range(1, 3),
        "cycle": "1D",
        "baseline": "block",
        "rng": 3,
    }
    assert expected.items() <= dn.load("model.dynnet").get_params().items()


@pytest.mark.parametrize(
    ("estimator", "group"), [(dn.CommunityHawkes, HAWKES), (dn.LatentSpaceVAR, LATENT)]
)
def test_the_command_has_the_estimators_options(estimator, group):
    lacking = estimator().get_params().keys() - group.options.keys()
    assert lacking == {"progress"}


def test_priors_are_set_by_name():
    assert given({"priors": ["effect_sd=1"]})["priors"] == dn.latent.Priors(effect_sd=1)
    for text, words in ("effect_sd", "NAME=VALUE"), ("sd=1", "no 'sd', but intercept"):
        with pytest.raises(ValueError, match=words):
            given({"priors": [text]})


def test_known_groups_come_from_a_table_or_a_model(run, refused, quick_report):
    teams = pd.DataFrame({"node": IDS, "team": list("xyxyxyxx")})
    teams.to_csv("teams.csv", index=False)
    for start, out in [
        ("teams.csv --init-column team", "a"),
        ("a/communities.csv", "b"),
        ("a/model.dynnet", "c"),
    ]:
        options = f"--init {start} --no-move-labels --timescales 1 --out {out}"
        assert run(f"communities log.csv {options}")[0] == 0
        labels = dn.load(f"{out}/model.dynnet").labels_[IDS]
        assert labels.tolist() == [0, 1, 0, 1, 0, 1, 0, 0]
    refused("communities log.csv --init a/communities.csv --out a", "is an input")


def test_two_modes_keep_their_plain_ids(run):
    rng = np.random.default_rng(0)
    clicks = {"source": rng.integers(5, size=99), "target": rng.integers(4, size=99)}
    pd.DataFrame(clicks | {"time": rng.random(99)}).to_csv("clicks.csv", index=False)
    assert run("communities clicks.csv --two-mode --timescales 1 --out out")[0] == 0
    nodes, pairs = table("out/communities.csv"), table("out/forecast.csv")
    assert nodes.groupby("side")["node"].sum().tolist() == ["01234", "0123"]
    assert len(pairs) == 20 and set(pairs["target"]) == set("0123")


def test_events_at_one_time_are_refused(refused):
    Path("once.csv").write_text("source,target,time\na,b,5\nb,c,5\n")
    refused("communities once.csv", "all events are at one time")


def test_codes_1_and_2_are_a_category(run):
    Path("w").write_text("0 1 0\n1 0 1\n0 0 0\n")
    Path("nodes.csv").write_text("node,sex\n1,1\n2,2\n3,1\n")
    status, out, _ = run(
        f"forecast w w --nodes nodes.csv --node-covariates sex {QUICK}"
    )
    assert status == 0 and "sex (same)" in out and "difference" not in out


def test_forecast_lists_each_pair_once_with_the_models_probability(run, quick_report):
    status, _, err = run(f"forecast log.csv --every 7D --steps 2 {QUICK} --out out")
    assert status == 0 and "note: Set aside 1 of 300 events" in err
    found = table("out/forecast.csv")
    assert list(found) == ["source", "target", "probability"] and len(found) == 28
    assert found["probability"].is_monotonic_decreasing
    square = dn.load("out/model.dynnet").forecast(2)[1].to_pandas()
    exact = dict(zip(SAFE, IDS, strict=True))
    expected = [square.loc[exact[i], exact[j]] for i, j, _ in found.to_numpy()]
    np.testing.assert_allclose(found["probability"], expected)


def test_valued_ties_get_values(run):
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(6, 6)) + rng.normal(size=(4, 6, 6)) / 2
    dn.Snapshots(dense, directed=True).to_frame().to_csv("trade.csv", index=False)
    status, out, _ = run(f"forecast trade.csv --directed {QUICK} --top 7 --out out")
    assert status == 0 and "continuous values" in out
    found, model = table("out/forecast.csv"), dn.load("out/model.dynnet")
    means = model.forecast_values()["mean"].to_numpy()
    highest = np.sort(means[~np.isnan(means)])[::-1][:7]
    np.testing.assert_allclose(found["mean"], highest, atol=0.05)
    assert found["mean"].between(found["lower"], found["upper"]).all()
    assert "values were typically off by" in Path("out/report.html").read_text()


def test_forecast_reads_rsiena_waves(run, tmp_path):
    (tmp_path / "w1").write_text("0 1 0 0\n1 0 9 0\n0 0 0 1\n0 0 1 0\n")
    (tmp_path / "w2").write_text("0 1 0 0\n1 0 0 0\n0 2 0 1\n0 0 1 0\n")
    status, _, err = run(f"forecast w1 w2 --format rsiena {QUICK}")
    assert status == 1 and "--codes 9=NA" in err
    status, out, _ = run(f"forecast w1 w2 --codes 9=NA --codes 2=1 {QUICK}")
    assert status == 0 and "9 directed binary ties, missing dyads: 1" in out


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("communities", 2, "Missing argument"),
        ("cluster log.csv", 2, "No such command"),
        ("comunities log.csv", 2, "mean 'communities'? See --help."),
        ("communities log.csv --seed x", 2, "--seed"),
        ("communities nothing.csv", 1, "nothing.csv: No such file"),
        ("communities .", 1, "directory"),
        ("communities log.csv --communities 9", 1, "active nodes"),
        ("communities log.csv --communities many", 1, "many"),
        ("communities log.csv --baseline flat", 1, "flat"),
        ("communities log.csv --format gml", 1, "sociopatterns"),
        ("communities log.csv --time when", 1, "--time 'when' is not a column"),
        ("communities log.csv --end 2024-03-02", 1, "line 3, column 'sent'"),
        ("communities log.csv --gaps 3", 1, "FROM/TO"),
        ("communities log.csv --out log.csv/results", 1, "is a file"),
        ("communities log.csv --horizon 0", 1, "--horizon must be a positive"),
        ("communities log.csv --horizon 1e12", 1, "Shorten --horizon"),
        ("communities log.csv --top 0", 1, "--top"),
        ("forecast log.csv", 1, "--every"),
        ("forecast log.csv --every 1s", 1, "Too many waves"),
        ("forecast log.csv --every 1M", 1, "length of time"),
        ("forecast log.csv --every 7D --step 2", 1, "--step is for files of waves"),
        ("forecast log.csv --every 7D --dims 9", 1, "dims"),
        ("forecast log.csv --every 7D --steps 0", 1, "--steps"),
        ("verify --source nowhere", 1, "No claim"),
    ],
)
def test_an_error_is_one_line(run, command, status, words):
    found, out, err = run(command)
    errors = [line for line in err.splitlines() if not line.startswith("note: ")]
    assert (found, out, len(errors)) == (status, "", 1)
    assert errors[0].startswith("error: ") and words in errors[0]


def contents(folder):
    files = Path(folder).rglob("*")
    return {path: path.is_file() and path.read_bytes() for path in files}


@pytest.fixture
def refused(run, monkeypatch):
    """Check that a command stops before it fits, and changes nothing."""

    def check(command, words):
        before = contents(".")
        with monkeypatch.context() as patch:
            patch.delattr(tasks, "_fit")
            status, _, err = run(command)
        assert status == 1 and words in err and contents(".") == before

    return check


@pytest.mark.parametrize("options", ["--steps 9000", "--steps 20000", "--dims 0"])
def test_a_forecast_that_cannot_be_made_is_refused_before_the_fit(refused, options):
    rows = [f"a{k},b{k},2024-03-{1 + k % 28:02}" for k in range(1000)]
    Path("wide.csv").write_text("\n".join(["source,target,time", *rows]))
    refused(f"forecast wide.csv --every 7D {options}", options[2:6])


def test_a_command_replaces_only_its_own_unedited_files(run, refused, quick_report):
    Path("out").mkdir()
    Path("out/notes.txt").write_text("mine")
    assert run(f"{SIMPLE} --out out")[0] == 0
    Path("out/model.dynnet").unlink()
    assert run(f"{SIMPLE} --out out --seed 1")[0] == 0
    refused("forecast log.csv --every 7D --out out", "not written by dynnet forecast")
    Path("out/communities.csv").write_text("node,community,my notes")
    refused(f"{SIMPLE} --out out", "communities.csv has changed")
    assert run(f"{SIMPLE} --out out --overwrite")[0] == 0
    assert run(f"{SIMPLE} --out out")[0] == 0
    assert Path("out/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("record", [None, "", "[1]", '{"report.html": 3}'])
def test_a_users_own_report_stays(refused, record):
    Path("report.html").write_text("mine")
    if record is not None:
        Path(".dynnet-results.json").write_text(record)
    refused(f"{SIMPLE} --out .", "report.html was not written by")


@pytest.mark.parametrize(
    "command",
    [
        "communities a/communities.csv --out a",
        "communities a/communities.csv --out a/new/..",
        "communities a/communities.csv --out linked",
        "communities a/communities.csv --out ~/a",
        "communities soft.csv --out a",
        "communities hard.csv --out a",
        "communities log.csv --nodes a/communities.csv --out a",
        "forecast log.csv a/forecast.csv --out a",
        "forecast log.csv --absent ~/a/forecast.csv --out a",
        "forecast survey --out a",
    ],
)
def test_an_input_is_never_replaced(refused, command, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("a").mkdir(), Path("survey").mkdir()
    for name in "communities", "forecast":
        shutil.copy("log.csv", f"a/{name}.csv")
    Path("linked").symlink_to("a")
    Path("soft.csv").symlink_to("a/communities.csv")
    Path("hard.csv").hardlink_to("a/communities.csv")
    Path("survey/edges.csv").symlink_to("../a/forecast.csv")
    refused(f"{command} --overwrite", "is an input")


@pytest.mark.parametrize("fault", [OSError(28, "No space"), KeyboardInterrupt()])
@pytest.mark.parametrize("earlier", [True, False])
def test_a_failure_at_any_step_of_writing_changes_nothing(monkeypatch, fault, earlier):
    def files(text):
        return dict.fromkeys("ab", lambda path: path.write_text(text))

    results = Results(Path("out/deep"), "forecast", ["a", "b"])
    if earlier:
        results.write(files("old"))
    before = contents(".")
    for name, calls in ("fsync", 3), ("replace", 6 if earlier else 3):
        for failing in range(calls):

            def fail(*args, real=getattr(os, name), count=itertools.count(-failing)):  # noqa: B008
                if next(count) == 0:
                    raise fault
                return real(*args)

            with monkeypatch.context() as patch, pytest.raises(type(fault)) as caught:
                patch.setattr(os, name, fail)
                results.write(files("new"))
            assert contents(".") == before
            if isinstance(fault, OSError):
                assert Path(caught.value.filename).parent.name == "deep"


def test_an_interrupt_inside_a_kernel_is_no_error(run, monkeypatch):
    def interrupted(*_):
        raise SystemError("returned a result") from KeyboardInterrupt()

    monkeypatch.setattr(tasks, "_fit", interrupted)
    assert run(SIMPLE) == (130, "", "")


def test_a_failed_write_names_the_file(run, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(dn.CommunityHawkes, "save", fail)
    status, _, err = run(f"{SIMPLE} --out out")
    assert status == 1 and "error: out/model.dynnet: No space left" in err
    assert os.listdir() == ["log.csv"]


def test_a_file_that_appears_during_the_fit_stays(run, monkeypatch, quick_report):
    fit = tasks._fit
    monkeypatch.setattr(
        tasks, "_fit", lambda *a: (Path("report.html").write_text("mine"), fit(*a))
    )
    assert run(f"{SIMPLE} --out .")[0] == 1
    assert sorted(os.listdir()) == ["log.csv", "report.html"]


def test_ids_come_back_from_both_files():
    ids = [*IDS, "'=1+1", "+44 20"]
    pairs = pd.DataFrame({"source": ids, "target": ids[1:] + ids[:1], "time": 0.5})
    for name, write in table_files("pairs", pairs).items():
        write(Path(name))
    pd.testing.assert_frame_equal(pd.read_parquet("pairs.parquet"), pairs)
    assert sorted(dn.read_events("pairs.csv", end=1).nodes) == sorted(ids)
    assert not table("pairs.csv")["source"].str.match("[=+@]").any()


def test_a_carriage_return_in_an_id_starts_no_row():
    table_files("a", pd.DataFrame({"node": ["a\r=1+1"]}))["a.csv"](Path("a.csv"))
    assert table("a.csv")["node"].tolist() == ["a\r=1+1"]


@pytest.mark.parametrize(("error", "status"), [(0.5, 0), (2.0, 1), (np.nan, 1)])
def test_verify_fails_with_a_claim(run, monkeypatch, error, status):
    planted = claims.Claim("Lemma 0", "Planted", lambda rng: (error, 1.0))
    monkeypatch.setattr(claims, "all_claims", lambda: [planted])
    found, out, _ = run("verify")
    assert found == status and "Lemma 0" in out


def test_the_notice_appears_once_and_only_while_compiling(capsys):
    import numba

    first, second = numba.njit(lambda: 1), numba.njit(lambda: 2)
    for expected in (1, 0):
        with compilation_notice():
            first(), second()
        assert capsys.readouterr().err.count("compiling") == expected


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from dynnet.cli.commands import main;"
        "main(['forecast', '--help']);"
        "assert not {'numpy', 'pandas', 'numba', 'rich'} & set(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    )
    assert done.returncode == 0 and "--every" in done.stdout


def test_a_files_contents_cannot_steer_the_terminal():
    assert one_line("bad \x1b[2J\nid") == "bad \\x1b[2J id"
