"""An analyst at work: names for ids, dates for times, and people who join later."""

import numpy as np
import pandas as pd
import pytest

import dynnet as dn

START = pd.Timestamp("2024-03-01", tz="Europe/Berlin")
CUT = START + pd.Timedelta("45D")  # after the change to summer time
TRUTH = dn.hawkes.paper_setting("I", n_nodes=60)


@pytest.fixture(scope="module")
def rows():
    frame = dn.hawkes.simulate(TRUTH, 1500).to_frame()
    names = {x: "p" + frame[x].astype(str) for x in ("source", "target")}
    return frame.assign(
        **names, time=(START + pd.to_timedelta(frame.time, "h")).dt.round("s")
    )


@pytest.fixture(scope="module")
def fitted(rows):
    events = dn.Events.from_frame(rows)
    train, test = events.split(CUT)
    return dn.CommunityHawkes(3).fit(train), events, train, test


def test_the_score_ignores_the_test_sets_zone_and_unit(rows, fitted):
    model, _, train, test = fitted
    late = rows[rows.time > CUT].assign(time=lambda x: x.time.dt.tz_convert("UTC"))
    again = dn.Events.from_frame(late, start=CUT, time_unit="1D")
    assert model.score(again, history=train) == pytest.approx(
        model.score(test, history=train)
    )


@pytest.mark.parametrize("week", [168, pd.Timedelta(weeks=1), np.timedelta64(7, "D")])
def test_every_way_to_write_a_week_gives_one_forecast(fitted, week):
    model, events, *_ = fitted
    expected = model.predict_proba(events, CUT, "7D")
    pd.testing.assert_frame_equal(
        model.predict_proba(events, CUT.tz_convert("UTC"), week), expected
    )


def test_long_tables_agree_with_the_square_one(fitted):
    model, events, *_ = fitted
    square = model.predict_proba(events, CUT, "2D").stack()
    top = model.predict_proba(events, CUT, "2D", top=20)
    np.testing.assert_allclose(top.probability, square.nlargest(40).iloc[::2])
    ids = list(zip(top.target, top.source, strict=True))
    for pairs in ids, np.array(ids), pd.MultiIndex.from_tuples(ids), top:
        listed = model.predict_proba(events, CUT, "2D", pairs=pairs)
        np.testing.assert_allclose(listed.probability, square[ids])


def test_the_hazard_of_a_day_is_the_integral_of_the_intensity(fitted):
    model, _, train, _ = fitted
    source, target, chance = model.predict_proba(train, CUT, "1D", top=1).iloc[0]
    minutes = pd.date_range(CUT + pd.Timedelta("30s"), periods=1440, freq="min")
    hazard = 24 * model.intensity(train, source, target, minutes).mean()
    assert chance == pytest.approx(1 - np.exp(-hazard), 1e-6)


def test_forecasts_expect_about_as_many_active_pairs_as_there_were(fitted):
    model, _, train, test = fitted
    expected = (
        model.predict_proba(train, CUT, test.end - test.start).to_numpy().sum() / 2
    )
    assert abs(len(dn.hawkes.group_by_pair(test).first) - expected) < 4 * np.sqrt(
        expected
    )


def test_a_simulated_future_has_dates_and_can_be_scored(fitted):
    model, _, train, test = fitted
    future = model.simulate("14D", history=train)
    times = future.to_frame().time
    assert str(times.dt.tz) == "Europe/Berlin"
    assert times.between(CUT, CUT + pd.Timedelta("14D")).all()
    assert model.score(future, train) == pytest.approx(
        model.score(test, train), abs=0.4
    )


@pytest.mark.parametrize(
    "options", [{}, {"method": "published"}, {"baseline": "block"}]
)
def test_a_newcomer_is_scored_and_forecast(rows, fitted, options):
    _, events, _, test = fitted
    early = rows[(rows.time <= CUT) & (rows.source != "p7") & (rows.target != "p7")]
    train = dn.Events.from_frame(early, end=CUT)
    model = dn.CommunityHawkes(3, **options).fit(train)
    assert np.isfinite(model.score(test, history=train))
    chances = model.predict_proba(events, CUT, "7D")["p7"].drop("p7")
    assert len(chances) == 59 and chances.between(0, 1, "neither").all()
    assert "p7" not in model.labels_


def test_the_communities_are_the_true_groups_and_the_fit_passes(fitted):
    model, _, train, _ = fitted
    assert model.compare({f"p{i}": x for i, x in enumerate(TRUTH.labels)}).ari > 0.9
    assert dn.hawkes.goodness_of_fit(model.residuals(train), 0.999).passed
    assert model.predictive_checks(train, 39).tail_probability["burstiness"] > 0.05


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m, e: m.score(e.split(CUT)[1], history=e), "history ends"),
        (lambda m, e: m.intensity(e, "p1", "nobody", [CUT]), "'nobody'"),
        (lambda m, e: m.intensity(e, "p1", "p2", [pd.NaT]), "missing"),
        (lambda m, e: m.predict_proba(e, CUT), "horizon"),
        (lambda m, e: m.predict_proba(e, CUT, "-1D"), "negative"),
        (lambda m, e: m.predict_proba(e, CUT, "1M"), "not a length of time"),
        (lambda m, e: m.predict_proba(e, [CUT, CUT], "1D"), "one finite time"),
        (lambda m, e: m.predict_proba(e, CUT, "1D", pairs=("p1", "p2")), "rows"),
        (lambda m, e: m.simulate(1e12), "Too many events"),
        (lambda m, e: m.log_likelihood(dn.Events(["p1"], ["p2"], [1.0])), "dates"),
    ],
)
def test_mistakes_get_an_error_that_names_them(fitted, call, message):
    with pytest.raises(ValueError, match=message):
        call(*fitted[:2])
