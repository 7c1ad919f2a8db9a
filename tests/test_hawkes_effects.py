"""The default fit invents nothing, and every answer describes its one model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError

import dynnet as dn
from benchmarks import known_truths
from benchmarks.known_truths import fit
from dynnet.checks.hawkes.examples import every_term, poisson_events, sociable_model
from dynnet.checks.hawkes.planted import planted_network
from dynnet.hawkes import group_by_pair, simulate
from dynnet.hawkes.fit import candidates, weights
from dynnet.hawkes.fit.effects import _e_step, _owed_to_popularity
from dynnet.hawkes.fit.recording import resolution, silences
from dynnet.hawkes.model.history import History, Queries
from dynnet.hawkes.model.intensity import partner_probabilities
from dynnet.hawkes.model.terms import Burst, Habit, Term, at_events, terms_of
from dynnet.hawkes.results import shares
from dynnet.hawkes.results.outlook import _doubted, _swing
from dynnet.hawkes.results.prediction import top_pairs


def lively(directed=True, two_mode=False):
    """Thirty nodes with effects, whose traffic falls to a third."""
    truth = sociable_model(directed, 30)
    if two_mode:
        two = np.ones((2, 2, 1))
        sides, popularity = np.arange(30) >= 18, np.ones((30, 2))
        truth = replace(
            truth, labels=sides * 1, sending=popularity, receiving=popularity
        )
        truth = replace(truth, branching=0.2 * two, reciprocal=0 * two, decay=two)
        truth = replace(truth, effects=truth.effects[:3]).on_sides(sides)
    events = simulate(truth, 600.0)
    time = np.interp(events.time, [0, 400, 600], [0, 400, 1000])
    return dn.Events(events.source, events.target, time, directed, start=0, end=1000)


@pytest.fixture(
    scope="module",
    params=[(True, False), (False, False), (True, True)],
    ids=["directed", "undirected", "two-mode"],
)
def fitted(request):
    events = lively(*request.param)
    train, test = events.split(at=950)
    model = dn.CommunityHawkes().fit(train)
    assert {"repeat", "burst"} <= set(model.effects_.index) and model.spillover_ > 0
    return model, events, train, test


def test_the_score_is_quadrature_of_the_intensity(fitted):
    model, events, train, test = fitted
    ends = np.union1d([950, 1000], test.time)
    steps = np.diff(ends)[:, None] * np.append(0, np.geomspace(1e-4, 1, 6))
    points, sizes = np.polynomial.legendre.leggauss(4)
    half = np.diff(steps)[..., None] / 2
    grid = (ends[:-1, None] + steps[:, :-1])[..., None] + half * (1 + points)
    i, j = (events.nodes[x].repeat(grid.size) for x in events.risk_set.pairs())
    rates = model.intensity(events, i, j, np.resize(grid, len(i)))
    spent = rates.reshape(-1, grid.size).sum(axis=0) @ (half * sizes).ravel()
    logs = np.log(model.intensity(events, *test.to_frame().to_numpy(object).T)).sum()
    assert model.score(test, history=train) == pytest.approx(
        (logs - spent) / len(test), 1e-4
    )


def test_the_criteria_and_the_shares_describe_the_fit(fitted):
    model, _, train, _ = fitted
    row = model.criteria_.loc[model.n_communities_]
    assert row["log_likelihood"] == pytest.approx(model.log_likelihood(train))
    table = model.effects_
    assert table["share"].sum() == pytest.approx(1)
    assert table.eval("0 <= lower <= share <= upper <= 1").all()
    assert table["median_delay"].notna().equals(table["triggered"])
    assert not table["triggered"].reindex(["baseline", "habit", "level"]).dropna().any()
    assert model.intervals(train).eval("0 <= lower <= estimate <= upper").all()


def test_forecast_chances_are_the_frequencies_of_simulated_futures(fitted):
    model, events, train, _ = fitted
    chances, seen = (
        model.predict_proba(train, horizon=40).to_numpy(),
        np.zeros((30, 30)),
    )
    for seed in range(400):
        future = model.simulate(40, rng=seed + 1, history=train)
        hit = np.zeros((30, 30), bool)
        hit[future.source, future.target] = True
        seen += (hit if events.directed else hit | hit.T) / 400
    possible = events.risk_set.allows(*np.indices((30, 30)))
    assert not seen[~possible].any() and not chances[~possible].any()
    likely = chances > np.median(chances[possible])
    for part in likely, ~likely:
        assert chances[part].sum() == pytest.approx(seen[part].sum(), rel=0.15)
    top = model.predict_proba(train, horizon=40, top=5)["probability"]
    assert top.tolist() == pytest.approx(
        np.sort(chances, None)[:: -1 - (not events.directed)][:5]
    )


def test_a_list_of_every_pair_is_the_whole_table(fitted):
    model, _, train, _ = fitted
    chances = model.predict_proba(train, horizon=0.1).to_numpy()
    listed = model.predict_proba(train, horizon=0.1, top=30**2)
    assert len(listed.drop_duplicates(["source", "target"])) == train.risk_set.n_pairs
    assert listed["probability"].sum() * (2 - train.directed) == pytest.approx(
        chances.sum()
    )


def test_a_long_list_in_a_large_network_needs_no_scan_of_all_pairs():
    model = sociable_model(True, 20_000)
    events = dn.Events([0], [1], [0.0], True, range(20_000))
    source, target, chance = top_pairs(events, model, 1e-6, 1e-6, 5000)
    assert len(set(zip(source, target, strict=True))) == 5000 and chance.min() > 0


def test_a_short_forecast_is_the_intensity(fitted):
    model, events, train, _ = fitted
    i, j = (events.nodes[x] for x in events.risk_set.pairs())
    chances = model.predict_proba(train, 951, 1e-6, pairs=zip(i, j, strict=True))
    rates = model.intensity(train, i, j, 951)
    np.testing.assert_allclose(chances["probability"], 1e-6 * rates, rtol=1e-3)


def test_counts_follow_the_recent_level_and_add_up(fitted):
    model, _, train, _ = fitted
    total = model.predict_counts(train, 100).iloc[0]
    recent = np.count_nonzero(train.time > 650) / 3
    assert total["lower"] < recent < total["upper"]
    assert abs(total["mean"] - recent) < abs(len(train) / 9.5 - recent) / 2
    for by, rows, times in ("node", 30, 2), (30, 4, 1):
        table = model.predict_counts(train, 100, by=by)
        assert len(table) == rows and table.eval("lower <= mean <= upper").all()
        assert table["mean"].sum() == pytest.approx(times * total["mean"])
    assert len(model.predict_counts(train, 9, "community")) == model.n_communities_


def test_the_total_is_the_same_after_a_forecast_of_the_pairs(fitted, monkeypatch):
    model, events = fitted[:2]
    alone = model.predict_counts(events, 3.5)
    model.predict_proba(events, horizon=3.5, top=3)
    monkeypatch.delattr("dynnet.hawkes.results.outlook.Simulator")
    pd.testing.assert_frame_equal(model.predict_counts(events, 3.5), alone)


def test_a_simulation_from_nothing_is_as_large_as_the_log(fitted):
    model, _, train, _ = fitted
    for seed in range(5):
        drawn = model.simulate(1900, seed).time
        early, late, beyond = np.diff(drawn.searchsorted([0, 400, 950, 1900]))
        assert early == pytest.approx(np.sum(train.time < 400), rel=0.25)
        assert late == pytest.approx(np.sum(train.time > 400), rel=0.35)
        assert beyond / 950 == pytest.approx(late / 550, rel=0.5)


def test_a_long_simulation_does_not_explode(fitted):
    model, _, train, _ = fitted
    sizes = [len(model.simulate(20_000, seed, history=train)) for seed in range(9)]
    assert np.median(sizes) < 20 * len(train) and max(sizes) < 200 * len(train)


def test_a_saved_model_with_effects_comes_back(fitted, tmp_path):
    model, _, train, test = fitted
    model.save(tmp_path / "fit.dynnet")
    loaded = dn.load(tmp_path / "fit.dynnet")
    assert loaded.score(test, history=train) == model.score(test, history=train)
    assert loaded.effects_.equals(model.effects_) and str(loaded) == str(model)
    assert len(loaded.simulate(99)) == len(model.simulate(99))
    assert loaded.predict_counts(train, 9).equals(model.predict_counts(train, 9))


def test_newcomers_on_either_side_are_scored(fitted):
    model, events, train, _ = fitted
    later = dn.Events(
        [0, 77], [88, 29], [951, 952], events.directed, start=950, end=953
    )
    assert np.isfinite(model.score(later, history=train))


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_the_chances_of_a_partner_sum_to_one(seed, directed, two_mode):
    model = every_term(directed, two_mode)
    events = simulate(model, 30.0, seed)
    source, target, time = np.ix_(
        range(0, 6, 2), range(6), [0.0, 3.3, *events.time[:9]]
    )
    chances = partner_probabilities(events, model, source, target, time)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert not (chances * ~model.allows(source, target)).any()


@pytest.mark.parametrize("directed", [False, True])
def test_residuals_pass_only_with_the_effects(directed):
    model = sociable_model(directed)
    events = simulate(model, 2000.0, gaps=[(100, 150)])
    wrong = replace(model, effects=(model.effects[0], *model.effects[2:]))
    residuals = (dn.hawkes.rescaled_residuals(events, x) for x in (model, wrong))
    assert [dn.hawkes.goodness_of_fit(x, 0.999).passed for x in residuals] == [
        True,
        False,
    ]


def test_no_two_candidates_are_the_same_feature():
    events, model = simulate(sociable_model(True, 30), 600.0), sociable_model(True, 30)
    history, decays = History(group_by_pair(events), model), 0.01 * 4.0 ** np.arange(4)
    terms = candidates.effect_terms(events, decays)
    terms += candidates.kernel_terms([np.ones((1, 1))], decays, replies=True)

    def largest_cosine(terms):
        columns = weights.Design(history, terms, 1).columns(np.arange(len(terms)))
        columns = columns.astype(float) / np.linalg.norm(columns, axis=1)[:, None]
        triggered = np.array([term.triggered for term in terms])
        cosines = columns[triggered] @ columns.T
        return np.sort(cosines, axis=1)[:, -2].max()

    planted = Term(Burst("sent", decays[2]), Habit("sent", decays[2]))
    assert largest_cosine(terms) < 0.999 < largest_cosine([*terms, planted])


@pytest.mark.parametrize(
    "kind", [*known_truths.QUIET, "A step down", "A silence"], ids=str.lower
)
def test_no_excitation_is_found_where_there_is_none(kind):
    trial = known_truths.KINDS[kind]
    found = pd.DataFrame(trial(np.random.default_rng(x)) for x in range(3)).mean()
    assert found["no false excitation"] == found.get("silence named", 1) == 1
    assert found.get("log error of the total", 0) < 0.5


def test_rounded_times_give_the_ratio_and_the_delay():
    found = known_truths.rounded(np.random.default_rng(0))
    assert found["error of the branching ratio"] < 0.04
    assert found["median delay over the true one"] == pytest.approx(1, abs=0.15)


def test_shares_are_recovered():
    found = known_truths.KINDS["Effects, directed"](np.random.default_rng(0))
    assert found["largest error of a share"] < 0.06
    assert found["share of false mechanisms"] < 0.01


def test_a_sample_of_the_events_gives_the_same_shares(monkeypatch):
    events = simulate(sociable_model(True), 2000.0)
    whole = dn.CommunityHawkes(1).fit(events).effects_["share"]
    monkeypatch.setattr(weights, "SAMPLE", len(events) // 2)
    half = dn.CommunityHawkes(1).fit(events).effects_["share"]
    assert 0 < whole.sub(half, fill_value=0).abs().max() < 0.06


def test_the_intervals_are_as_wide_as_the_sample_is_small(monkeypatch):
    truth = sociable_model(True)
    pairs = group_by_pair(simulate(truth, 2000.0))
    whole = np.diag(shares.covariance(pairs, truth).matrix)
    monkeypatch.setattr(shares, "SAMPLE", len(pairs.time) / 4)
    quarter = np.diag(shares.covariance(pairs, truth).matrix)
    assert quarter == pytest.approx(4 * whole, rel=0.02)


def test_a_sample_of_the_later_events_leaves_popularity_its_due(monkeypatch):
    truth = sociable_model(True, 20)
    history = History(group_by_pair(simulate(truth, 6000.0)), truth)
    monkeypatch.setattr(weights, "SAMPLE", len(history.events.time) // 40)
    design = weights.Design(history, terms_of(truth), 1)
    counts = design.integral * [term.weight for term in design.terms]
    chances = _e_step(design, counts)
    every = _owed_to_popularity(terms_of(truth), at_events(history))
    assert np.mean(chances > 0) == pytest.approx(1 / 4, abs=0.02)
    assert chances.sum() == pytest.approx(every.sum(), rel=0.04)


@pytest.mark.parametrize("decay", [0.0, 0.003, 0.4, 30.0])
def test_counts_are_their_sums_in_whatever_order_they_are_asked(decay):
    rng = np.random.default_rng(0)
    events = poisson_events(rng, 4, rng.integers(3000, size=1500) / 3)
    history = History(group_by_pair(events), sociable_model(True, 4))
    for begin in 0, 300, 700, 200:  # the last must not go on from a bookmark
        time = np.sort(begin + rng.integers(900, size=600) / 3)
        i, j = rng.integers(4, size=(2, 600, 1))
        age = time[:, None] - events.time
        left = np.exp(-decay * age.clip(0)) * (age > 0)
        own = events.source == i
        whose = {"all": 1, "actor": own, "pair": own & (events.target == j)}
        at = Queries(history, i.ravel(), j.ravel(), time)
        for of, mask in (whose | {"chosen": events.source == j}).items():
            literal = (left * mask).sum(axis=1)
            assert at.count("sent", decay, of) == pytest.approx(literal, 1e-10, 1e-25)


def test_the_opening_days_of_a_short_log_do_not_widen_its_band():
    rng = np.random.default_rng(0)
    times = np.r_[rng.uniform(0, 9, 20), rng.uniform(9, 27, 3600)]
    events = poisson_events(rng, 50, times, end=27)
    model = dn.CommunityHawkes(1).fit(events)
    _, lower, upper = model.predict_counts(events, 7).iloc[0]
    assert 1400 / 2 < lower < 1400 < upper < 1400 * 2


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        # Most changes are doublings, and the median of |normal| is 0.6745.
        ([100, 200, 400, 800, 50_000, 800, 400, 800], np.log(2) / 0.6745),
        ([1000, 3000] * 4, np.log(3)),
    ],
    ids=["one flood", "a fortnightly newsletter"],
)
def test_a_band_is_as_wide_as_the_usual_change(counts, expected):
    rng = np.random.default_rng(0)
    times = np.arange(8).repeat(counts) + rng.random(sum(counts))
    pairs = group_by_pair(poisson_events(rng, 9, times, end=8))
    spread = np.sqrt(_swing(History(pairs, sociable_model(True, 9)), 1.0))
    assert spread == pytest.approx(expected, rel=0.02)


def test_the_unit_of_time_and_the_threads_change_no_effect():
    events = lively()
    moved = dn.Events(events.source, events.target, 5e4 + 7.3 * events.time, True)
    plain = dn.Events(events.source, events.target, events.time, True)
    one, two, other = (
        dn.CommunityHawkes(1, n_jobs=jobs).fit(x).effects_
        for x, jobs in [(plain, 1), (plain, 2), (moved, 1)]
    )
    assert one.equals(two)
    pd.testing.assert_series_equal(
        one["share"], other["share"], atol=0.01, check_like=True
    )


def test_a_silence_is_named_and_nights_and_real_ties_are_left_alone():
    rng = np.random.default_rng(0)
    hours = np.r_[rng.uniform(0, 600, 900), rng.uniform(1000, 1100, 150)]
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(hours, "h")
    plain = poisson_events(rng, 20, hours)
    events = dn.Events(plain.source, plain.target, dates, directed=True)
    with pytest.warns(dn.DataWarning, match="Nothing was recorded for 16"):
        model = dn.CommunityHawkes().fit(events)
    assert (
        model.silences_["start"].dt.day.tolist() == [25] and "gap" in model.describe()
    )
    assert model.intensity(events, 0, 1, "2024-02-01") == 0
    assert model.criteria_.loc[1, "log_likelihood"] == pytest.approx(
        model.log_likelihood(events)
    )
    days = poisson_events(
        rng, 20, 24 * rng.integers(5, size=900) + rng.uniform(0, 8, 900)
    )
    assert not len(silences(group_by_pair(days)))
    mailed = poisson_events(rng, 20, rng.integers(10**6, size=300).repeat(5) * 1.0)
    assert resolution(group_by_pair(mailed)) == 0


def test_named_effects_are_fitted_and_no_others():
    events = lively()
    for options in {}, {"n_timescales": 1}:
        model = dn.CommunityHawkes(1, effects=["burst"], **options).fit(events)
        assert set(model.effects_.index) == {"baseline", "repeat", "reply", "burst"}
    assert model.n_timescales_ == 1
    assert len(dn.CommunityHawkes(1, 1).fit(events).effects_) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"effects": ["gossip"]}, "friend of a friend"),
        ({"effects": "burst"}, "a list of names"),
        ({"effects": ["burst"], "trend": True}, "cannot be combined with trend=True"),
    ],
)
def test_a_failed_fit_names_the_cause_and_forgets_the_earlier_one(options, message):
    events = poisson_events(np.random.default_rng(0), 5, np.arange(30) ** 1.1)
    model = dn.CommunityHawkes(1, 1).fit(events).set_params(**options)
    with pytest.raises(ValueError, match=message):
        model.fit(events)
    with pytest.raises(NotFittedError):
        model.summary()


def test_a_mechanism_is_not_kept_because_its_substitute_would_cost_as_much():
    events = simulate(dn.hawkes.paper_setting("I", rng=2), 1000.0, 2)
    model = dn.CommunityHawkes().fit(events)
    assert model.effects_.index.tolist() == ["baseline", "repeat"]


@pytest.mark.parametrize("seed", range(2))
def test_replies_alone_get_no_row_for_repeats(seed):
    rng = np.random.default_rng(seed)
    source, time = rng.integers(30, size=2500), rng.uniform(0, 60, 2500)
    generations = [(source, (source + rng.integers(1, 30, 2500)) % 30, time)]
    while len(generations[-1][0]):
        source, target, time = generations[-1]
        parents = np.arange(len(time)).repeat(rng.poisson(0.3, len(time)))
        later = time[parents] + rng.exponential(0.02, len(parents))
        generations.append((target[parents], source[parents], later))
    events = dn.Events(*map(np.concatenate, zip(*generations, strict=True)), True)
    model = dn.CommunityHawkes().fit(events)
    assert list(model.effects_.index) == ["baseline", "reply"]
    assert model.effects_.loc["reply", "share"] == pytest.approx(0.3, abs=0.03)
    assert not model.branching_ratio_.any()
    ratio = model.intervals(events).loc["reciprocal_ratio"].iloc[0]
    assert 0.25 < ratio["lower"] < ratio["upper"] < 0.35


def test_an_office_keeps_its_hours_through_daylight_saving(tmp_path):
    found = known_truths.office(np.random.default_rng(0))
    assert found["share out of hours"] < 0.003
    model = fit(events := known_truths.office_events(np.random.default_rng(1)))
    model.save(tmp_path / "fit.dynnet")
    for day in "2024-03-05", "2024-04-09", "2024-11-05":
        hours = [f"{day} {x}" for x in ("08:30", "09:30", "16:30", "17:30")]
        rates = dn.load(tmp_path / "fit.dynnet").intensity(events, 0, 1, hours)
        assert (rates / rates.max()).round().tolist() == [0, 1, 1, 0]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_a_shifted_cycle_is_integrated_and_inverted(seed):
    rng = np.random.default_rng(seed)
    shifts = np.column_stack([[0, *np.sort(rng.uniform(0, 9, 3))], [0.5, 0, 0.5, 0]])
    cycle = dn.hawkes.Cycle(2.0, rng.uniform(0.1, 2, 4), 0.3, shifts)
    grid, window = np.linspace(-1, 10, 110_001), np.array([[-1.0, 10.0]])
    areas = cycle.integral(grid)
    assert abs(areas - areas[0] - cycle.at(grid).cumsum() / 1e4).max() < 0.005
    assert abs(cycle.inverse(areas) - grid).max() < 1e-9
    assert abs(cycle.seen_from(3).at(grid - 3) - cycle.at(grid)).mean() < 1e-3
    spent = np.bincount(cycle.bin_of(grid)) / 1e4
    assert cycle.time_in_bins(window) == pytest.approx(spent, abs=0.005)


@pytest.mark.parametrize("begin", [0, 40])
@pytest.mark.parametrize("effects", ["auto", ["burst", "level"]])
def test_a_silence_at_either_end_is_named(begin, effects):
    rng = np.random.default_rng(0)
    events = poisson_events(rng, 40, begin + rng.uniform(0, 60, 3000), end=100)
    with pytest.warns(dn.DataWarning, match="Nothing was recorded for 40"):
        model = dn.CommunityHawkes(effects=effects).fit(events)
    assert model.predict_counts(events, 7)["mean"].item() == pytest.approx(350, 0.1)
    assert np.isfinite(model.log_likelihood(events))


@pytest.mark.parametrize("options", [{"cycle": 10, "pace": False}, {"trend": True}])
def test_the_pair_model_lists_no_kernel_that_it_does_not_need(options):
    rng = np.random.default_rng(0)
    times = 10 * (rng.integers(10, size=2000) + rng.beta(3, 3, 2000))
    times = times if "cycle" in options else rng.uniform(0, 100, 2000)
    model = dn.CommunityHawkes(**options).fit(poisson_events(rng, 30, times))
    assert model.effects_.index.tolist() == ["baseline"]
    assert model.cycle_ or model.trend_ is not None


def test_intensity_takes_the_pairs_by_either_name(fitted):
    model, events, _, _ = fitted
    rate = model.intensity(events, 0, 29, 5.0)
    assert model.intensity(events, sources=[0], targets=[29], times=[5.0]) == rate
    assert model.intensity(events, source=0, target=29, times=5.0) == rate
    with pytest.raises(TypeError, match="the targets"):
        model.intensity(events, 0, source=29, times=5.0)


@pytest.mark.parametrize(("directed", "share"), [(True, 0.25), (False, 0.05)])
def test_a_steady_busy_pair_keeps_its_rate(directed, share, tmp_path):
    rng = np.random.default_rng(0)
    plain = poisson_events(rng, 60, rng.uniform(0, 130, 3900))
    ends = np.where(rng.random(3900) < share, [[0], [1]], [plain.source, plain.target])
    train, test = dn.Events(*ends, plain.time, directed).split(at=100)
    fit(train).save(tmp_path / "fit.dynnet")
    model = dn.load(tmp_path / "fit.dynnet")
    table = model.surprise(test, history=train, by="pair")
    assert table.loc[(0, 1), "expected"] == pytest.approx(900 * share, rel=0.15)
    assert table["q_value"].min() > 0.05
    drawn = model.simulate(1000)
    assert np.mean(drawn.source + drawn.target == 1) == pytest.approx(share, rel=0.15)
    assert model.partner_proba(train, 0, range(60), 100).sum() == pytest.approx(1)


def test_new_partners_are_chosen_by_community():
    found = known_truths.groups_with_habit(np.random.default_rng(0))
    assert found.pop("four communities")
    assert list(found.values()) == pytest.approx([0.88] * 3, abs=0.05)


def test_the_weights_follow_a_log_that_has_changed_its_ways():
    late = sociable_model(True, 40)
    past = simulate(replace(late, branching=0 * late.branching), 2000.0)
    late = replace(late, branching=2 * late.branching)
    slow = [
        replace(x, weight=x.weight / (1 if x.triggered else 3)) for x in late.effects
    ]
    events = past.extend(simulate(replace(late, effects=slow), 800.0, history=past))
    assert dn.CommunityHawkes(1).fit(events).branching_ratio_ > 0.27


@pytest.mark.parametrize("directed", [False, True])
def test_too_few_communities_are_not_made_up_for_by_effects(directed):
    events, _ = planted_network([25] * 4, 0.1 + 1.5 * np.eye(4), directed=directed)
    model = dn.CommunityHawkes(criterion="bic").fit(events)
    assert model.effects_.index.tolist() == ["baseline"]
    assert model.criteria_["bic"].idxmin() == model.n_communities_


def test_the_likeliest_pairs_of_a_changing_log_get_their_chances():
    events = dn.datasets.collegemsg()
    model = dn.CommunityHawkes(1).fit(events.split(at="2004-05-05")[0])
    expected = hits = 0
    for day in pd.date_range(end="2004-08-20", periods=4, freq="7D"):
        past, later = events.split(at=day)
        week = later.split(at=day + pd.Timedelta("7D"))[0].to_frame()
        top = model.predict_proba(past, horizon="7D", top=100)
        expected += top["probability"].sum()
        hits += len(top.merge(week[["source", "target"]].drop_duplicates()))
    assert expected == pytest.approx(hits, rel=0.2)
    _, lower, upper = model.predict_counts(past, "7D").iloc[0]
    assert lower < len(week) < upper < 4 * len(week)


def uneven_rows(rng, size, liking, spread=0.8):
    """Poisson sources, targets and times over 56 days."""
    popularity = rng.lognormal(0, spread, len(liking))
    rates = liking * np.outer(popularity, popularity) * (1 - np.eye(len(liking)))
    keys = rng.choice(rates.size, size, p=rates.ravel() / rates.sum())
    return np.array([*np.divmod(keys, len(liking)), 56 * rng.random(size)])


def with_children(rng, rows, ratio, delay, order=(0, 1, 2)):
    """Add repeats, or with the order (1, 0, 2) replies."""
    generations = [rows]
    while rows.size:
        rows = rows[list(order)].repeat(rng.poisson(ratio, rows.shape[1]), axis=1)
        rows[2] += rng.exponential(delay, rows.shape[1])
        generations.append(rows)
    return np.hstack(generations)


def eight_weeks(rows, directed=True):
    source, target, time = rows[:, rows[2] < 56]
    return dn.Events(source.astype(int), target.astype(int), time, directed, end=56)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("before", "after"), [(1, 0), (0, 1), (1, 0.25), (0.25, 1)])
def test_nodes_that_come_and_go_trigger_nothing(before, after, directed):
    rng = np.random.default_rng(0)
    rows = uneven_rows(rng, 3000, np.ones((40, 40)))
    stays = rng.random(3000) < np.where(rows[2] < 28, before, after)
    model = fit(eight_weeks(rows[:, stays | (rows[:2].min(axis=0) >= 10)], directed))
    assert known_truths.triggered(model) == 0


def test_a_band_covers_the_next_step_of_a_random_walk():
    rng, model, covered = np.random.default_rng(0), sociable_model(True, 9), []
    for _ in range(600):
        *counts, coming = (300 * np.exp(rng.normal(0, 0.08, 9).cumsum())).astype(int)
        times = np.arange(8).repeat(counts) + rng.random(sum(counts))
        history = History(group_by_pair(poisson_events(rng, 9, times, end=8)), model)
        totals = np.full(200, float(counts[-1]))
        futures = _doubted(totals[:, None], totals, history, 1.0)
        covered.append(
            np.quantile(futures, 0.05) <= coming <= np.quantile(futures, 0.95)
        )
    assert np.mean(covered) == pytest.approx(0.9, abs=3.5 * (0.9 * 0.1 / 600) ** 0.5)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("joining", [False, True])
def test_growth_and_decline_are_called_presence(joining, directed):
    rows = uneven_rows(np.random.default_rng(0), 12_000, np.ones((100, 100)), 0)
    age = rows[2] if joining else 58 - rows[2]
    model = fit(eight_weeks(rows[:, age > 0.56 * rows[:2].max(axis=0)], directed))
    shares = model.effects_["share"]
    assert shares[["baseline", "presence"]].sum() + shares.get("level", 0) > 0.95


@pytest.mark.parametrize("delay", [0.02, 1.0])
def test_replies_are_found_among_nodes_that_leave(delay):
    rng = np.random.default_rng(0)
    rows = uneven_rows(rng, 3000, np.ones((40, 40)))
    rows = rows[:, (rows[2] < 28) | (rows[:2].min(axis=0) >= 10)]
    model = fit(eight_weeks(with_children(rng, rows, 0.3, delay, (1, 0, 2))))
    shares = model.effects_.query("triggered")["share"].to_dict()
    assert shares == pytest.approx({"reply": 0.3}, abs=0.04)


def test_no_delay_is_longer_than_the_window():
    teams = np.arange(100) // 5
    liking = np.where(teams[:, None] == teams, 60, 1)
    rows = uneven_rows(np.random.default_rng(0), 5000, liking, 0.5)
    model = dn.CommunityHawkes(20).fit(eight_weeks(rows, directed=False))
    assert known_truths.triggered(model) == 0 == model.branching_ratio_.max()


def test_newcomers_are_forecast_at_their_rate_since_they_joined():
    rows = uneven_rows(np.random.default_rng(0), 4000, np.ones((60, 60)), 0)
    events = eight_weeks(rows[:, (rows[2] > 42) | (rows[:2].min(axis=0) >= 6)])
    counts = fit(events).predict_counts(events, 7, by="node")["mean"]
    assert counts.loc[range(6)].mean() == pytest.approx(2 * 500 / 60, rel=0.2)


def test_a_share_has_the_error_of_a_branching_ratio():
    rng = np.random.default_rng(0)
    rows = uneven_rows(rng, 1000, np.ones((30, 30)))
    events = eight_weeks(with_children(rng, rows, 0.7, 0.007))
    table = fit(events).effects_
    # Each event has a Poisson number of children, whose mean has the variance m / W.
    width = 2 * 1.645 * np.sqrt(0.7 / len(events))
    assert list(table["upper"] - table["lower"]) == pytest.approx([width] * 2, rel=0.1)
