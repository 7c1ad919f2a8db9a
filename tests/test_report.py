"""The report is one offline file, in real units, in which names stay text."""

import base64
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import dynnet as dn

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


@pytest.fixture(scope="module", params=[event_fit, panel_fit])
def report(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    return read_report(*request.param(), folder), folder / "report.html"


def test_names_stay_text_and_nothing_is_fetched(report):
    page = report[0]
    assert all(name in page.get_text() for name in HOSTILE)
    assert not page.select("script, link, [href], [onerror]")
    drawn = ""
    for image in page.select("img"):
        svg = base64.b64decode(image["src"].removeprefix("data:image/svg+xml;base64,"))
        drawn += "".join(ElementTree.fromstring(svg).itertext())
    assert HOSTILE[2] in drawn and "\u674e\u96f7" in drawn


def test_it_speaks_in_real_units_and_gives_a_verdict(report):
    text = report[0].get_text()
    assert "minutes" in text or "7 days" in text
    assert "time unit" not in text and " nan" not in text
    assert report[0].find("h2", string="Does the model fit?").find_next("p")[
        "class"
    ] in (["good"], ["bad"])


@pytest.mark.browser
def test_it_renders_in_a_browser(report, page):
    page.on("dialog", lambda dialog: pytest.fail("A name ran as a script."))
    page.goto(report[1].as_uri())
    widths = page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)")
    assert len(widths) >= 5 and min(widths) > 200
    assert HOSTILE[0] in page.inner_text("body")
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


def test_two_threads_write_the_same_report_and_leave_matplotlib_alone(tmp_path):
    fit, paths = event_fit(), [tmp_path / "a.html", tmp_path / "b.html"]
    with mpl.rc_context({"font.size": 31}), ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda path: dn.write_report(*fit, path), paths))
        assert mpl.rcParams["font.size"] == 31
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_an_unfitted_model_is_refused_and_the_old_report_kept(tmp_path):
    (path := tmp_path / "report.html").write_text("earlier")
    with pytest.raises(TypeError, match="needs a fitted"):
        dn.write_report(dn.CommunityHawkes(), dn.Events([0], [1], [2]), path)
    assert path.read_text() == "earlier"
