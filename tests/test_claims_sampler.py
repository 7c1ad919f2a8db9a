"""Each claim about the latent posterior and its samplers catches a planted mistake."""

import numpy as np
import pytest

from dynnet.latent import (
    geweke,
    hamiltonian,
    imputation,
    joint,
    likelihood,
    paths,
    posterior,
    reference,
    stretches,
    symmetries,
    terms,
)


def wrong_discount(patch):
    patch.setattr(terms, "DISCOUNT", 0.5)


def after(module, name, change):
    """Plant a mistake by changing what a function returns."""

    def plant(patch):
        right = getattr(module, name)
        patch.setattr(module, name, lambda *given: change(right(*given), *given))

    return plant


def before(module, name, change):
    """Plant a mistake by changing a function's arguments."""

    def plant(patch):
        right = getattr(module, name)
        patch.setattr(module, name, lambda *given: right(*change(*given)))

    return plant


def gaps_as_one_step(links, *_):
    return links._replace(law=np.minimum(links.law, 0))


def no_slope_in_variances(value, layout, normals, state, gradient):
    gradient[layout.variances : layout.intercept] = 0
    return value


def blind_to_later_ties(unknowns, rings, memory, rng):
    return unknowns, rings, 0 * memory, rng


def lopsided_path(value, model, mass, state, momentum, step, n_steps):
    state += step * mass.scale[: len(state)] * np.abs(momentum[: len(state)]) * 30
    return value


def unscaled_turn(value, layout, steps, move, noise, state):
    state[: layout.transition] *= 1.001


def start_term_dropped(patch):
    patch.setattr(reference, "start_term", lambda first, cov: np.zeros(len(first)))
    patch.setattr(reference, "stationary_cov", lambda transition, cov: 4 * cov)


def one_variance_for_all_effects(normals, *_):
    fixed = np.where(normals.variance > 0, 1.5, normals.sd)
    return normals._replace(variance=0 * normals.variance, sd=fixed)


def no_jacobian(normals, *_):
    return normals._replace(variance_shape=normals.variance_shape + 1)


MISTAKES = [
    (terms.check_history, wrong_discount),
    (
        joint.check_conditionals,
        after(joint, "variance_conditional", lambda got, *_: (got[0] + 0.5, got[1])),
    ),
    (
        likelihood.check_likelihood,
        after(likelihood, "ring_likelihood", lambda value, *_: 2 * value),
    ),
    (paths.check_path_density, after(paths, "link_cells", gaps_as_one_step)),
    (
        imputation.check_imputation,
        before(imputation, "impute_ties", blind_to_later_ties),
    ),
    (posterior.check_posterior, after(posterior, "data_density", lambda v, *_: 2 * v)),
    (
        posterior.check_gradient,
        after(posterior, "parameter_density", no_slope_in_variances),
    ),
    (stretches.check_stretches, after(stretches, "stretch", lambda *_: 0.0)),
    (hamiltonian.check_leapfrog, after(hamiltonian, "_leapfrog", lopsided_path)),
    (symmetries.check_symmetries, after(symmetries, "_propose", unscaled_turn)),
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
