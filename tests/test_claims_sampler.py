"""Each claim about the latent posterior and its samplers catches a planted mistake."""

import numpy as np
import pytest
from planting import swap

from dynnet.checks.latent import branches as branches_checks
from dynnet.checks.latent import hamiltonian as hamiltonian_checks
from dynnet.checks.latent import imputation as imputation_checks
from dynnet.checks.latent import likelihood as likelihood_checks
from dynnet.checks.latent import paths as paths_checks
from dynnet.checks.latent import posterior as posterior_checks
from dynnet.checks.latent import scale_moves as scale_moves_checks
from dynnet.checks.latent import symmetries as symmetries_checks
from dynnet.checks.latent import terms as terms_checks
from dynnet.latent.mcmc import (
    branches,
    hamiltonian,
    imputation,
    likelihood,
    posterior,
    symmetries,
)
from dynnet.latent.model import paths
from dynnet.latent.mcmc import mass as stretches
from dynnet.latent.model import terms
from dynnet.latent.theory import geweke
from dynnet.latent.theory import plain_sampler as reference


def wrong_discount(patch):
    swap(patch, terms, "DISCOUNT", 0.5)


def after(module, name, change):
    """Plant a mistake by changing what a function returns."""

    def plant(patch):
        right = getattr(module, name)
        swap(patch, module, name, lambda *given: change(right(*given), *given))

    return plant


def before(module, name, change):
    """Plant a mistake by changing a function's arguments."""

    def plant(patch):
        right = getattr(module, name)
        swap(patch, module, name, lambda *given: right(*change(*given)))

    return plant


def gaps_as_one_step(links, *_):
    return links._replace(law=np.minimum(links.law, 0))


def no_slope_in_variances(value, layout, normals, state, gradient):
    gradient[layout.variances : layout.intercept] = 0
    return value


def blind_to_later_ties(unknowns, table, rings, family, parameters, rng):
    return unknowns, table, rings, family, (0 * parameters[0], parameters[1]), rng


def blind_to_triangles(unknowns, table, *rest):
    return unknowns, table._replace(transitivity=False), *rest


def lopsided_path(value, model, density, mass, state, momentum, step, n_steps):
    state += step * mass.scale[: len(state)] * np.abs(momentum[: len(state)]) * 30
    return value


def unscaled_turn(value, layout, steps, move, noise, state):
    state[: layout.transition] *= 1.001


def ends_that_are_no_mean(positions, inside, ends, normal, in_place):
    return positions, inside, ends + 0.1 * inside, normal, in_place


def start_term_dropped(patch):
    swap(patch, reference, "start_term", lambda first, cov: np.zeros(len(first)))
    swap(patch, reference, "stationary_cov", lambda transition, cov: 4 * cov)


def one_variance_for_all_effects(normals, *_):
    fixed = np.where(normals.variance > 0, 1.5, normals.sd)
    return normals._replace(variance=0 * normals.variance, sd=fixed)


def no_jacobian(normals, *_):
    return normals._replace(variance_shape=normals.variance_shape + 1)


MISTAKES = [
    (terms_checks.check_history, wrong_discount),
    (
        likelihood_checks.check_likelihood,
        after(likelihood, "ring_likelihood", lambda value, *_: 2 * value),
    ),
    (paths_checks.check_path_density, after(paths, "link_cells", gaps_as_one_step)),
    (
        imputation_checks.check_imputation,
        before(imputation, "impute_ties", blind_to_later_ties),
    ),
    (
        imputation_checks.check_imputation,
        before(imputation, "impute_ties", blind_to_triangles),
    ),
    (
        posterior_checks.check_posterior,
        after(posterior, "data_density", lambda v, *_: 2 * v),
    ),
    (
        posterior_checks.check_gradient,
        after(posterior, "parameter_density", no_slope_in_variances),
    ),
    (scale_moves_checks.check_stretches, after(stretches, "stretch", lambda *_: 0.0)),
    (hamiltonian_checks.check_leapfrog, after(hamiltonian, "_leapfrog", lopsided_path)),
    (symmetries_checks.check_symmetries, after(symmetries, "_propose", unscaled_turn)),
    (
        branches_checks.check_branches,
        before(branches, "_mirror", ends_that_are_no_mean),
    ),
    (geweke.check_geweke, after(posterior, "_normal_priors", no_jacobian)),
    (
        geweke.check_geweke_terms,
        after(posterior, "_normal_priors", one_variance_for_all_effects),
    ),
    (geweke.check_samplers_agree, start_term_dropped),
]


@pytest.mark.parametrize(
    ("claim", "plant"), MISTAKES, ids=[claim.check.__name__ for claim, _ in MISTAKES]
)
def test_claim_holds_until_a_mistake_is_planted(claim, plant, monkeypatch):
    error, tolerance = claim.measure()  # this also compiles the unplanted kernels
    assert error <= tolerance
    plant(monkeypatch)
    error, tolerance = claim.measure()
    assert error > tolerance
