"""The backtest sees only the past, and its numbers are those of the definitions."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score

import dynnet as dn
from dynnet.evaluate.metrics import Forecast, measure
from dynnet.evaluate.rivals import event_rivals, panel_rivals
from dynnet.evaluate.windows import Scored, event_window, panel_window

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
HAWKES = dn.CommunityHawkes(2, n_timescales=1)
LATENT = dn.LatentSpaceVAR(draws=30, warmup=30, chains=1)
PAIRS = ["auc", "average_precision", "log_loss", "expected_pairs"]


@pytest.fixture(scope="module")
def events():
    return dn.hawkes.simulate(dn.hawkes.paper_setting("I", 30, 2), 2000, rng=0)


@pytest.fixture(scope="module")
def panel():
    return dn.latent.simulate_panel(14, 5, intercept=1.5, transition=0.9, rng=0)[0]


def by_hand(active, chance):
    measures = roc_auc_score, average_precision_score, log_loss
    return [*(of(active, chance) for of in measures), chance.sum()]


def test_events_are_scored_as_by_hand(events):
    table = dn.backtest(HAWKES, events, 200, origins=2, by="origin")
    past, future = events.split(1800)
    square = clone(HAWKES).fit(past).predict_proba(past, horizon=200)
    counts = np.zeros((30, 30))
    np.add.at(counts, (future.source, future.target), 1)
    upper = np.triu_indices(30, 1)
    expected = by_hand((counts + counts.T)[upper] > 0, square.to_numpy()[upper])
    np.testing.assert_allclose(table.loc[(1800, "model"), PAIRS], expected)
    assert table.loc[(1800, "model"), "observed_events"] == len(future)
    totals = table.xs("last window", level=1)
    assert totals["expected_events"][1800] == totals["observed_events"][1600]
    assert not hasattr(HAWKES, "labels_")


def test_a_panel_is_scored_on_its_observed_dyads_and_over_its_gap(panel):
    dense = panel.to_dense()
    dense[-1, 0, 1:5] = dense[-1, 1:5, 0] = np.nan
    panel = dn.Snapshots(dense, times=[1, 2, 3, 4, 7])
    fit = clone(LATENT).fit(panel.select(slice(-1)))
    scored = np.triu(~np.isnan(dense[-1]))
    expected = by_hand(dense[-1][scored], fit.forecast(3).to_numpy()[-1][scored])
    table = dn.backtest(LATENT, panel, origins=[4])
    assert list(table.index[1:]) == ["last wave", "mean of waves", "lagged regression"]
    np.testing.assert_allclose(table.loc["model", PAIRS], expected, rtol=1e-5)


def test_values_are_scored_as_by_hand():
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(8, 8)) + rng.normal(size=(4, 8, 8)) / 2
    panel, off = dn.Snapshots(dense, directed=True), ~np.eye(8, dtype=bool)
    table = dn.backtest(LATENT, panel, origins=1)
    ours = clone(LATENT).fit(panel.select(slice(-1))).forecast_values().sel(step=1)
    means = {
        "model": ours["mean"],
        "last wave": dense[2],
        "mean of waves": dense[:3].mean(0),
    }
    for name, mean in means.items():
        error = np.sqrt(np.mean((np.asarray(mean) - dense[3])[off] ** 2))
        assert table.loc[name, "rmse"] == pytest.approx(error, rel=0.01)
    inside = ((ours["lower"] <= dense[3]) & (dense[3] <= ours["upper"])).to_numpy()
    assert table.loc["model", "coverage"] == pytest.approx(inside[off].mean(), abs=0.04)


def test_another_future_changes_no_forecast(events, panel):
    later, target = events.time > 1500, events.target.copy()
    target[later] = (events.source[later] + 1) % 30
    other_events = events.replace(target=target)
    dense = panel.to_dense()
    dense[3:] = 1 - dense[3:]
    for estimator, both, options in [
        (HAWKES, (events, other_events), {"horizon": 200, "origins": [1500]}),
        (LATENT, (panel, dn.Snapshots(dense, times=panel.times)), {"origins": [2]}),
    ]:
        one, two = (
            dn.backtest(estimator, x, **options, by="probability") for x in both
        )
        assert one[["pairs", "expected"]].equals(two[["pairs", "expected"]])
        assert not one["observed"].equals(two["observed"])


class Spy(BaseEstimator):
    """Gives every pair one chance, and notes the last event that it was shown."""

    seen = []

    def fit(self, events):
        self.seen.append(events.time.max())
        return self

    def predict_proba(self, events, at=None, horizon=None, pairs=None, top=None):
        self.fit(events)
        return (events.to_frame()[:top] if top else pairs).assign(probability=1e-6)

    def predict_counts(self, events, horizon):
        self.fit(events)
        return pd.DataFrame({"mean": [10.0]})


def test_a_gap_is_known_in_advance_but_no_event_is(events):
    frame = events.to_frame().query("time % 200 > 100")
    nights = [(x, x + 100) for x in range(0, 2000, 200)]
    gapped = dn.Events.from_frame(frame, start=0, end=2000, gaps=nights)
    Spy.seen.clear()
    table = dn.backtest(Spy(), gapped, 200, origins=1)
    assert max(Spy.seen) <= 1800 and table.loc["model", "expected_events"] == 5
    table = dn.backtest(Spy(), gapped, 100, origins=2, by="origin")
    assert table.index.unique("origin").tolist() == [1700, 1900]


@pytest.mark.parametrize("declared", [None, [(1000.5, 1749.5)]])
def test_windows_keep_clear_of_a_long_silence(declared):
    time = np.r_[:1001, 1750:2001]
    events = dn.Events(time % 3, 3 + time % 2, time, gaps=declared)
    table = dn.backtest(Spy(), events, 100, origins=3, by="origin")
    assert table.index.unique("origin").tolist() == [800, 900, 1900]
    assert (table["observed_events"] == 100).all()
    assert table.loc[(1900, "recency"), "expected_events"] == pytest.approx(100, 0.01)
    for origin in 950, 1400, 1700, 1800:
        with pytest.raises(ValueError, match="a silence of 750"):
            dn.backtest(Spy(), events, 100, origins=[origin])


def test_memory_does_not_grow_with_all_pairs():
    rng, size = np.random.default_rng(0), 200_000
    source = rng.integers(size, size=20_000)
    events = dn.Events(source, source + 1, rng.random(20_000), nodes=range(size + 1))
    tracemalloc.start()
    table = dn.backtest(Spy(), events, 0.1, origins=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e8
    expected = 1e-6 * size * (size + 1) / 2
    assert table.loc["model", "expected_pairs"] == pytest.approx(expected)


@settings(deadline=None, derandomize=True, max_examples=25)
@given(st.integers(0, 10**6))
def test_a_weight_counts_as_copies_of_a_pair(seed):
    rng = np.random.default_rng(seed)
    active, chance = np.r_[True, False, rng.random(10) < 0.4], rng.random(12).round(1)
    copies = rng.integers(1, 4, 12)
    weighted = measure(Scored(0, 0, active, 1.0 * copies), Forecast(chance, chance), 5)
    active, chance = active.repeat(copies), chance.repeat(copies)
    pairs = Scored(0, 0, active, np.ones(len(active)))
    assert measure(pairs, Forecast(chance, chance), 5) == pytest.approx(weighted)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("two_mode", [False, True])
def test_a_sample_gives_the_rivals_their_exact_scores(directed, two_mode):
    rng = np.random.default_rng(0)
    source = rng.integers(150, size=1500)
    target = (source + rng.integers(1, 6, 1500)) % 150
    events = dn.Events(source, target, rng.random(1500), directed, two_mode=two_mode)
    window, found = event_window(events, 0.8, 0.9), []
    for pairs in window.scored(), window.scored(most=2000):
        rivals = event_rivals(window.past, 0.1, pairs.source, pairs.target)
        found.append(pd.DataFrame({k: measure(pairs, x) for k, x in rivals.items()}))
        assert pairs.weight.sum() == pytest.approx(events.risk_set.n_pairs)
    pd.testing.assert_frame_equal(*found)


def test_the_event_rivals_follow_their_definitions():
    past = dn.Events([0, 0, 1, 2], [1, 1, 0, 1], [1, 9, 6, 10], directed=True, start=0)
    rivals = event_rivals(past, 2.0, np.array([0, 1, 0]), np.array([1, 0, 2]))
    own, back = np.exp(-9 / 4) + np.exp(-1 / 4), np.exp(-4 / 4)
    expected = [own + back / 2, back + own / 2, 0]
    np.testing.assert_allclose(rivals["decayed counts"].score, expected)
    assert rivals["recency"].score.argsort().tolist() == [2, 1, 0]
    assert (rivals["last window"].score > 0).tolist() == [True, False, False]


@pytest.mark.parametrize("directed", [False, True])
def test_the_panel_rivals_find_nothing_in_noise_and_skip_the_unknown(directed):
    rng = np.random.default_rng(0)
    dense = np.where(
        rng.random((5, 80, 80)) < 0.1, np.nan, rng.random((5, 80, 80)) < 0.2
    )
    if not directed:
        dense = np.triu(dense) + np.triu(dense).mT
    present = rng.random((5, 80)) < 0.9
    dense[~(present[:, :, None] & present[:, None, :])] = np.nan
    window = panel_window(dn.Snapshots(dense, present=present, directed=directed), 4)
    pairs = window.scored()
    rivals = panel_rivals(window.past, pairs.source, pairs.target)
    mean = np.ma.masked_invalid(dense[:4, pairs.source, pairs.target]).mean(axis=0)
    np.testing.assert_allclose(rivals["mean of waves"].score, mean.filled(0))
    for found in (measure(pairs, forecast) for forecast in rivals.values()):
        assert abs(found["auc"] - 0.5) < 0.05 and found["calibration_error"] < 0.2


def test_the_lagged_regression_is_the_literal_one():
    ties = dn.latent.simulate_panel(20, 4, directed=True, rng=0)[0].to_dense()
    ties, off = np.nan_to_num(ties), ~np.eye(20, dtype=bool)

    def features(waves):
        last, mean = waves[-1], waves.mean(axis=0)
        shared = [(x + x.T) @ (x + x.T) / 4 for x in (last, mean)]
        degrees = np.meshgrid(mean.sum(axis=1), mean.sum(axis=0), indexing="ij")
        columns = [last, mean, last.T, mean.T, *np.log1p([*shared, *degrees])]
        return np.column_stack([x[off] for x in columns])

    rows = np.vstack([features(ties[:wave]) for wave in (1, 2, 3)])
    fit = LogisticRegression(C=10, tol=1e-8, max_iter=999)
    literal = fit.fit(rows, ties[1:, off].ravel()).predict_proba(features(ties))[:, 1]
    rivals = panel_rivals(dn.Snapshots(ties, directed=True), *off.nonzero())
    np.testing.assert_allclose(rivals["lagged regression"].score, literal, atol=0.003)


def test_dated_origins_are_dates(events):
    frame = events.to_frame()
    frame["time"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame["time"], "h")
    dated = dn.Events.from_frame(frame)
    table = dn.backtest(Spy(), dated, "7D", origins=["2024-03-01"], by="origin")
    assert table.index[0] == (pd.Timestamp("2024-03-01"), "model")


def test_what_cannot_be_backtested_is_refused(events, panel):
    for data, options, words in [
        (events, {}, "horizon="),
        (events, {"horizon": 1500}, "Shorten"),
        (events, {"horizon": 0}, "positive"),
        (events, {"horizon": 100, "origins": [1950]}, "move the origins"),
        (events, {"horizon": 100, "origins": 0}, "origins must be"),
        (panel, {"horizon": 1}, "no horizon"),
        (panel, {"origins": [0]}, "one of the waves 1, 2, 3"),
        (panel.select([0, 1]), {}, "three observed waves"),
    ]:
        with pytest.raises(ValueError, match=words):
            dn.backtest(None, data, **options)
