"""Each claim about using a Hawkes model fails when a likely mistake is planted."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.optimize
from planting import swap

from dynnet.checks.hawkes import comparison as comparison_checks
from dynnet.checks.hawkes import horizon as horizon_checks
from dynnet.checks.hawkes import information as information_checks
from dynnet.checks.hawkes import intensity as intensity_checks
from dynnet.checks.hawkes import prediction as prediction_checks
from dynnet.checks.hawkes import predictive_checks as predictive_checks_checks
from dynnet.checks.hawkes import residuals as residuals_checks
from dynnet.checks.hawkes import uncertainty as uncertainty_checks
from dynnet.checks.hawkes import choices, mechanisms
from dynnet.checks.hawkes import futures as futures_checks
from dynnet.hawkes.fit import weights
from dynnet.hawkes.model import futures, history, terms
from dynnet.hawkes.results import information, prediction, residuals, uncertainty
from dynnet.hawkes.model import horizon
from dynnet.hawkes.results import predictive_checks as checks


def ties_excite(original):
    def faded_counts(entries, queries, *rest):
        return original(entries, (queries[0], queries[1] + 1e-12), *rest)

    return faded_counts


def failed_draws_are_lost(original):
    return lambda *given: original(*given) * [[1], [0]]


def newton_stops_short(original):
    return lambda *given: original(*given) / 400


def habit_never_forgets(original):
    def rules_of(*given):
        rules, tables = original(*given)
        return rules._replace(memory=rules.memory * [0, 1]), tables

    return rules_of


def memory_of_the_pair_is_ignored(original):
    def count(self, ledger, decay, of="actor", **rest):
        return original(self, ledger, 0.0 if of == "pair" else decay, of, **rest)

    return count


def follow_ups_of_the_wrong_block(original):
    def hit_chances(model, *rest):
        return original(replace(model, branching=model.branching.swapaxes(0, 1)), *rest)

    return hit_chances


def ordered_pairs_counted_once(original):
    return lambda model: original(model) / 2


def without_follow_ups(original):
    def hit_chances(model, *rest):
        return original(replace(model, branching=0 * model.branching), *rest)

    return hit_chances


def no_spillover_in_the_horizon(original):
    return lambda history, begin, cells: (cells.exposure, None)


def only_the_first_tile(original):
    return lambda hazards: list(original(hazards))[:1]


def silent_pairs_skipped(original):
    def shares(*given):
        own = original(*given)[0]
        return np.array([own, own.cumsum() - own])

    return shares


def waits_across_pairs(original):
    def statistics(events):
        waits = np.diff(np.sort(events.time))
        burstiness = (waits.std() - waits.mean()) / (waits.std() + waits.mean())
        return original(events) | {"burstiness": burstiness}

    return statistics


def groups_paired_by_name(original):
    return lambda counts, maximize: (np.arange(4), np.arange(4))


def baseline_taken_as_known(original):
    return lambda slopes, baseline: slopes


def centred_on_the_estimate(original):
    return lambda index, estimate, _, *rest: original(index, estimate, estimate, *rest)


def shared_parameters_taken_as_known(original):
    def step_and_covariance(information, score, n_ratios, n_shared):
        pinned = np.arange(score.shape[2])[::-1] < n_shared
        return original(information + np.diag(1e12 * pinned), score, n_ratios, n_shared)

    return step_and_covariance


def reverse_block_ignored(original):
    def with_reverse(information, *rest):
        upper = np.tri(len(information)).T[..., None, None]
        return original(information * (upper + 1e-9), *rest)

    return with_reverse


MISTAKES = [
    (intensity_checks.check_intensity, history, "faded_counts", ties_excite),
    (choices.check_term, history.Queries, "count", memory_of_the_pair_is_ignored),
    (choices.check_terms_likelihood, terms, "_two_steps", failed_draws_are_lost),
    (mechanisms.check_weights, weights, "_step_length", newton_stops_short),
    (futures_checks.check_futures, futures, "_rules_of", habit_never_forgets),
    (
        horizon_checks.check_hit_chances,
        horizon,
        "hit_chances",
        follow_ups_of_the_wrong_block,
    ),
    (
        horizon_checks.check_expected_path,
        horizon,
        "_block_baselines",
        ordered_pairs_counted_once,
    ),
    (
        prediction_checks.check_probabilities,
        prediction,
        "hit_chances",
        without_follow_ups,
    ),
    (
        prediction_checks.check_probabilities,
        prediction,
        "path_after",
        no_spillover_in_the_horizon,
    ),
    (prediction_checks.check_top_pairs, prediction, "_tiles", only_the_first_tile),
    (residuals_checks.check_residuals, residuals, "_shares", silent_pairs_skipped),
    (
        predictive_checks_checks.check_statistics,
        checks,
        "network_statistics",
        waits_across_pairs,
    ),
    (
        comparison_checks.check_comparison,
        scipy.optimize,
        "linear_sum_assignment",
        groups_paired_by_name,
    ),
    (
        information_checks.check_information,
        information,
        "_regress_out",
        baseline_taken_as_known,
    ),
    (
        uncertainty_checks.check_intervals,
        information,
        "_regress_out",
        baseline_taken_as_known,
    ),
    (
        uncertainty_checks.check_intervals,
        uncertainty,
        "_table",
        centred_on_the_estimate,
    ),
    (
        uncertainty_checks.check_variances,
        uncertainty,
        "_step_and_covariance",
        shared_parameters_taken_as_known,
    ),
    (
        uncertainty_checks.check_variances,
        uncertainty,
        "_with_reverse",
        reverse_block_ignored,
    ),
]


@pytest.mark.parametrize(
    ("check", "module", "name", "mistake"),
    MISTAKES,
    ids=[x[3].__name__ for x in MISTAKES],
)
def test_a_planted_mistake_is_caught(monkeypatch, check, module, name, mistake):
    check.show()
    swap(monkeypatch, module, name, mistake(getattr(module, name)))
    error, tolerance = check.measure()
    assert error > tolerance
