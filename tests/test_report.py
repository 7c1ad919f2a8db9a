"""The report is one offline file, in real units, in which names stay text."""

import base64
import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import dynnet as dn
from dynnet.report.page import percent

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    r"$\frac{$ {{ 7*7 }}",
    "\u674e\u96f7 & \x01",
]
QUICK = {"draws": 40, "warmup": 60, "chains": 2}
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def event_fit():
    drawn = dn.hawkes.simulate(dn.hawkes.paper_setting("I", 4, 1), 100_000)
    names = np.array(HOSTILE)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(drawn.time, "s")
    events = dn.Events(names[drawn.source], names[drawn.target], times)
    return dn.CommunityHawkes([1, 2], n_timescales=1).fit(events), events


def panel_fit():
    ties = dn.latent.simulate_panel(4, 5, rng=0)[0].to_dense()
    weeks = pd.date_range("2024-01-01", periods=5, freq="7D")
    panel = dn.Snapshots(ties, nodes=HOSTILE, times=weeks)
    return dn.LatentSpaceVAR(memory=True, **QUICK).fit(panel), panel


def read_report(model, data, folder):
    dn.write_report(model, data, folder / "report.html")
    return BeautifulSoup((folder / "report.html").read_text("utf-8"), "html.parser")


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("dynnet.report.page._svg", lambda *_: "")


@pytest.fixture(scope="module", params=[event_fit, panel_fit])
def report(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    return read_report(*request.param(), folder), folder / "report.html"


def test_names_stay_text_and_nothing_is_fetched(report):
    page = report[0]
    assert all(name in page.get_text() for name in HOSTILE)
    assert not page.select("link, [onerror], script[src], [href]:not([href^='#'])")
    assert len(page.select("script")) == 2  # the data, and our own
    drawn = ""
    for image in page.select("img"):
        svg = base64.b64decode(image["src"].removeprefix("data:image/svg+xml;base64,"))
        drawn += "".join(ElementTree.fromstring(svg).itertext())
    if not page.select("#map"):  # a panel's names are drawn by the page's own map
        assert HOSTILE[2] in drawn and "\u674e\u96f7" in drawn


def test_it_speaks_in_real_units_and_gives_a_verdict(report):
    text = report[0].get_text()
    assert "minutes" in text or "7 days" in text
    assert "time unit" not in text and " nan" not in text
    leads = [lead.strong.text for lead in report[0].select(".lead")]
    assert leads == ["What was found.", "What comes next.", "How far to trust it."]


def table_under(page, caption):
    found = page.find("figcaption", string=re.compile(caption)).find_next("table")
    return [[cell.text for cell in row.select("td")] for row in found.select("tr")[1:]]


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    """A report on 60 people in two groups, who write to each other."""
    drawn = dn.hawkes.simulate(dn.hawkes.paper_setting("I", 60, 2), 1500)
    names = np.array([f"Zo\u00eb {number}" for number in range(60)])
    ends = names[
        np.random.default_rng(0).permuted([drawn.source, drawn.target], axis=0)
    ]
    events = dn.Events(*ends, drawn.time, directed=True, time_unit="1h")
    model = dn.CommunityHawkes(2, n_timescales=1).fit(events)
    folder = tmp_path_factory.mktemp("office")
    return model, events, read_report(model, events, folder), folder / "report.html"


def test_every_node_is_listed_under_its_group(office):
    model, _, page, _ = office
    listed = {
        link.text: int(box.summary.strong.text.split()[1])
        for box in page.select(".tree details")
        if box.summary.strong.text.startswith("Group ")
        for link in box.p.select("a")
    }
    assert listed == model.labels_.to_dict()


def test_the_forecast_has_each_pair_once_with_the_models_chances(office):
    model, events, page, _ = office
    square = model.predict_proba(events, horizon="7D")
    rows = table_under(page, "likeliest pairs in the next 7 days")
    assert len({frozenset(row[:2]) for row in rows}) == len(rows) == 10
    assert square.loc[rows[0][0], rows[0][1]] == square.max(axis=None)
    for a, b, there, back in rows:
        assert [there, back] == [percent(square.loc[a, b]), percent(square.loc[b, a])]


def test_the_opening_quotes_the_backtest(office):
    model, events, page, _ = office
    hits = 100 * dn.backtest(model, events, "7D", origins=1)["top_precision"]
    text = page.select(".lead")[2].text
    assert f"100 pairs that the model named, {hits['model']:.0f} were" in text
    assert f"would have got {hits.drop('model').max():.0f}" in text


def test_the_opening_says_when_a_simple_rule_wins(tmp_path):
    # No map holds a random network, and this one never changes.
    ties = np.random.default_rng(0).random((20, 20)) < 0.2
    panel = dn.Snapshots(np.tile(ties, (4, 1, 1)), directed=True)
    model = dn.LatentSpaceVAR(memory=False, **QUICK).fit(panel)
    trust = read_report(model, panel, tmp_path).select(".lead")[2]
    assert "bad" in trust["class"] and "A simple rule beat the model" in trust.text


@pytest.mark.browser
def test_a_node_can_be_looked_up(office, page):
    model, events, _, path = office
    page.goto(path.as_uri())
    assert page.locator(".lead").last.bounding_box()["y"] < 600
    page.get_by_label("Find a node").fill("zoe 5")
    assert page.inner_text(".card h3") == "Zo\u00eb 5"
    assert f"Group: {model.labels_['Zo' + chr(235) + ' 5']} (" in page.inner_text(
        ".card"
    )
    chances = model.predict_proba(events, horizon="7D").loc["Zo\u00eb 5"]
    page.locator(".card ol a").first.click()
    expect(page.locator(".card h3")).to_have_text(chances.idxmax())
    page.get_by_label("Find a node").fill("nobody")
    assert "No node has this name" in page.inner_text("#look-up")
    member = page.locator(".tree a").first
    member.click()
    expect(page.locator(".card h3")).to_have_text(member.text_content())
    assert "No node has this name" not in page.inner_text("#look-up")
    page.locator(".tree summary").first.click()
    expect(member).to_be_hidden()


@pytest.mark.browser
def test_a_print_has_the_folded_table_of_all_nodes(office, page):
    page.goto(office[3].as_uri())
    cell = page.locator("details td").first
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(cell).to_be_visible()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(cell).to_be_hidden()


@pytest.mark.browser
def test_the_map_steps_through_the_waves(tmp_path, page):
    ties = dn.latent.simulate_panel(12, 3, rng=0)[0].to_dense()
    present = np.arange(12) < np.array([[10], [11], [12]])
    ties[~(present[:, :, None] & present[:, None, :])] = np.nan
    panel = dn.Snapshots(ties, present=present)
    path = tmp_path / "report.html"
    dn.write_report(dn.LatentSpaceVAR(**QUICK).fit(panel), panel, path, backtest=False)
    page.goto(path.as_uri())
    expect(page.get_by_role("button", name="Later")).to_be_disabled()
    page.get_by_role("button", name="Earlier").click()
    expect(page.locator("#map circle")).to_have_count(11)
    page.get_by_role("slider").fill("0")
    expect(page.locator("#map circle")).to_have_count(10)
    lines = page.locator("#map path").get_attribute("d").count("M")
    assert lines == np.nansum(ties[0]) / 2 and "Wave 1 of 3" in page.inner_text("#map")


@pytest.mark.browser
def test_it_renders_in_a_browser(report, page):
    page.on("dialog", lambda dialog: pytest.fail("A name ran as a script."))
    page.goto(report[1].as_uri())
    widths = page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)")
    assert len(widths) == len(report[0].select("img")) >= 3 and min(widths) > 200
    assert not report[0].select("#map") or HOSTILE[2] in page.text_content("#map")
    for name in HOSTILE:
        page.get_by_label("Find a node").fill(name)
        assert page.text_content(".card h3") == name
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_misfit_of_events_is_reported(tmp_path):
    # Ten fixed couples meet at regular times, which no Hawkes process does.
    couple, tick = np.divmod(np.arange(1000), 100)
    events = dn.Events(2 * couple, 2 * couple + 1, tick + couple / 10)
    model = dn.CommunityHawkes(1, n_timescales=1).fit(events)
    verdicts = " ".join(
        p.text for p in read_report(model, events, tmp_path).select(".bad")
    )
    assert "does not fit the timing" in verdicts and "burstiness" in verdicts
    trust = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    assert "does not fit the timing" in trust.select(".lead:not(.good)")[2].text


def test_a_misfit_of_a_panel_is_reported(tmp_path):
    # Two sides that tie only across have no triangle, and distances make many.
    side = np.arange(16) % 2
    panel = dn.Snapshots(np.tile(side[:, None] != side, (4, 1, 1)))
    model = dn.LatentSpaceVAR(**QUICK).fit(panel)
    verdicts = " ".join(
        p.text for p in read_report(model, panel, tmp_path).select(".bad")
    )
    assert "trios" in verdicts


@pytest.mark.parametrize(
    "options, waves",
    [
        ({"dynamics": "independent", "n_dims": 1}, 1),
        ({"dynamics": "random_walk", "n_dims": 3, "family": "poisson"}, 2),
        ({"method": "approximate"}, 2),
    ],
)
def test_other_latent_models(options, waves, tmp_path):
    panel, _ = dn.latent.simulate_panel(10, waves, directed=True, rng=1)
    model = dn.LatentSpaceVAR(**options, **QUICK).fit(panel)
    text = read_report(model, panel, tmp_path).get_text()
    assert "Chance of a tie" in text and model.message_ in text


def test_the_opening_says_what_the_data_and_the_values_are(tmp_path, no_figures):
    values = np.random.default_rng(0).normal(size=(3, 8, 8))
    panel, path = dn.Snapshots(values, directed=True), tmp_path / "report.html"
    model = dn.LatentSpaceVAR(**QUICK).fit(panel)
    dn.write_report(model, panel, path, backtest=False, title="<b>", value_name="<i>")
    page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    assert page.h1.text == "<b>" and "<i>" in page.p.text
    assert "includes zero" in page.select(".lead")[1].text
    pairs = values[:, ~np.eye(8, dtype=bool)]
    high = pairs > np.median(pairs, axis=1, keepdims=True)
    assert f"The average value is {pairs.mean():.3g}." in page.text
    assert f"{high[1:][high[:-1]].mean():.0%} stay there in the next" in page.text


def test_a_forecast_of_noise_is_said_to_say_little(tmp_path, no_figures):
    values = np.random.default_rng(0).normal(5, 2, (4, 10, 10))
    panel = dn.Snapshots(values, directed=True)
    text = read_report(dn.LatentSpaceVAR(**QUICK).fit(panel), panel, tmp_path).text
    spread = values[-1][~np.eye(10, dtype=bool)].std()
    assert f"be off by {spread:.3g}, so the forecast says little" in text
    assert "This map explains little" in text and "AUC" not in text
    assert "Pairs expected" not in text


@pytest.mark.parametrize("apart", [0, 4])
def test_a_dense_map_is_said_to_explain_what_it_does(apart, tmp_path, no_figures):
    side = np.arange(16) % 2
    odds = np.exp(apart * (0.75 - (side[:, None] != side)))
    ties = np.random.default_rng(0).random((4, 16, 16)) < odds / (1 + odds)
    panel = dn.Snapshots(ties, directed=True)
    text = read_report(dn.LatentSpaceVAR(**QUICK).fit(panel), panel, tmp_path).text
    assert ("This map explains little" in text) == (apart == 0)


def chatter(size=60, nodes=6, **options):
    rng = np.random.default_rng(0)
    source = rng.integers(nodes, size=size)
    target = (source + rng.integers(1, nodes, size)) % nodes
    times = options.pop("times", 100 * rng.random(size))
    return dn.Events(source, target, times, **options)


ODD_STREAMS = {
    "two events": lambda: chatter(2, 2),
    "a silent end": lambda: chatter(end=1000),
    "a silent start": lambda: chatter(start=-5000),
    "silent nodes": lambda: chatter(nodes=6, directed=True).extend(
        dn.Events([], [], [], True, nodes=range(9), start=100, end=101)
    ),
    "a gap at the end": lambda: chatter(end=130, gaps=[(101, 130)]),
    "nanoseconds": lambda: chatter(times=17 * 10**17 + 10**9 * np.arange(60)),
    "two times": lambda: chatter(times=np.arange(60) // 30),
    "two modes": lambda: chatter(two_mode=True, directed=True),
    "covariates": lambda: chatter(node_covariates={"team": [*"xxyyz", None]}),
}


@pytest.mark.filterwarnings("ignore::dynnet.DataWarning")
@pytest.mark.parametrize("name", ODD_STREAMS)
def test_whatever_can_be_fitted_gets_a_report(name, tmp_path, no_figures):
    events = ODD_STREAMS[name]()
    page = read_report(dn.CommunityHawkes().fit(events), events, tmp_path)
    assert len(page.select(".lead")) == 3
    assert not re.search(r"\b(nan|inf)\b", page.get_text(), re.IGNORECASE)


def test_the_backtest_keeps_clear_of_a_silence_and_says_so(tmp_path, no_figures):
    events = chatter(600, 40, times=np.r_[:500, 2000:2100])
    model = dn.CommunityHawkes(1, n_timescales=1).fit(events)
    text = read_report(model, events, tmp_path).get_text()
    assert "silent for 1,501 time units, and 99 time units of data follow" in text
    assert "last 200 time units before the record falls silent" in text
    assert "Events observed200" in text and "Only 100 events since the silence" in text


@pytest.mark.parametrize("days", [[0, 1, 2, 3, 4, 7, 8, 9, 10, 11], range(12)])
def test_the_opening_warns_of_quiet_days(days, tmp_path, no_figures):
    times = np.add.outer(days, np.linspace(0.3, 0.7, 40)).ravel()
    events = chatter(len(times), 12, times=times, time_unit="1D", start=0, end=12)
    model = dn.CommunityHawkes(1, n_timescales=1).fit(events)
    coming = read_report(model, events, tmp_path).select(".lead")[1].text
    assert ("12 days, 2 had almost no events" in coming) == (len(days) == 10)


def test_a_mover_is_listed_with_the_ties_that_changed(tmp_path, no_figures):
    ties = np.zeros((2, 4, 4))
    ties[0, 0, 1] = ties[1, 2, 0] = ties[:, 0, 3] = 1
    panel = dn.Snapshots(ties, directed=True, nodes=list("abcd"))
    model = dn.LatentSpaceVAR(**QUICK).fit(panel)
    model.movers = lambda: pd.DataFrame({"node": ["a"], "start": [0], "end": [1]})
    page = read_report(model, panel, tmp_path)
    assert table_under(page, "nodes that changed") == [["a", "0 to 1", "c", "b"]]
    assert "1 node clearly changed its pattern of ties, namely a." in page.text


def test_a_group_is_described_by_its_members_attributes(tmp_path, no_figures):
    log = chatter(400, 5)
    side = 5 * (np.arange(400) % 2)
    teams = {"team": [*"xxxxx", *"yyyx", None]}
    ends = log.source + side, log.target + side
    events = dn.Events(*ends, log.time, node_covariates=teams)
    model = dn.CommunityHawkes(2, n_timescales=1).fit(events)
    model.stability_ = 0.5
    page = read_report(model, events, tmp_path)
    rows = sorted(table_under(page, "side by side"), key=lambda row: row[-1])
    assert [row[1:4] for row in rows] == [["5", "50%", "itself (over 99%)"]] * 2
    assert [row[-1] for row in rows] == ["x (all)", "y (60%)"]
    assert "The groups are rough" in page.select(".lead")[0].text


def test_where_a_limit_applies_the_report_says_so(tmp_path, no_figures, monkeypatch):
    limits = {"nodes._MOST_NODES": 3, "events._MOST_SIMULATED": 0}
    limits |= {"panels._MOST_DOTS": 6, "panels._MOST_SIMULATED_DYADS": 0}
    for name, limit in limits.items():
        monkeypatch.setattr(f"dynnet.report.{name}", limit)
    monkeypatch.setattr("dynnet.evaluate.windows.Window.is_large", lambda *_: True)
    for fit in event_fit, panel_fit:
        text = read_report(*fit(), tmp_path).text
        assert "only the 3 busiest nodes" in text and "too large for this" in text
        assert "The others are unlikely, and not rated" in text
    assert "The last 2 waves are shown" in text


def test_wild_simulations_and_an_unsettled_fit_raise_doubts(tmp_path, no_figures):
    model, events = event_fit()
    checks = model.predictive_checks(events, n_replicates=39)
    checks = checks.assign(tail_probability=0.5, lower=10, upper=90, window_share=0.25)
    model.predictive_checks, model.converged_ = lambda *_, **__: checks, False
    page = read_report(model, events, tmp_path)
    trust = page.select(".lead:not(.good)")[2].text
    assert "vary too widely" in trust and "before it had settled" in trust
    assert "from 10 to 90 events" in page.text and "first 25.0% of" in page.text


def test_waves_with_a_unit_are_named_by_lengths_of_time(tmp_path, no_figures):
    log = chatter(200, time_unit="1h", start=0, end=120)
    panel = log.to_snapshots("1D")
    page = read_report(dn.LatentSpaceVAR(**QUICK).fit(panel), panel, tmp_path)
    assert "6 nodes, over 4 days," in page.text and "next wave, 1 day on" in page.text
    assert "Wave 3 of 5 (2 days after the first)" in page.select_one("#data").text


def test_two_threads_write_the_same_report_and_leave_matplotlib_alone(tmp_path):
    fit, paths = event_fit(), [tmp_path / "a.html", tmp_path / "b.html"]
    with mpl.rc_context({"font.size": 31}), ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda path: dn.write_report(*fit, path), paths))
        assert mpl.rcParams["font.size"] == 31
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_a_panel_that_the_model_has_not_seen_is_refused(tmp_path):
    panel, _ = dn.latent.simulate_panel(8, 4, rng=0)
    model = dn.LatentSpaceVAR(**QUICK).fit(panel.select([0, 1, 2]))
    with pytest.raises(ValueError, match="fitted to another panel"):
        dn.write_report(model, panel, tmp_path / "report.html")


def test_an_unfitted_model_is_refused_and_the_old_report_kept(tmp_path):
    (path := tmp_path / "report.html").write_text("earlier")
    with pytest.raises(TypeError, match="needs a fitted"):
        dn.write_report(dn.CommunityHawkes(), dn.Events([0], [1], [2]), path)
    assert path.read_text() == "earlier"
