"""The latent space model as a NumPyro user would write it, in centred form.

It covers complete panels of binary ties, with the terms and priors of the exact fit.
The features of each pair's past are computed beforehand, and are not charged.
"""

import time
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dynnet.core.compile import Floats
from dynnet.data.snapshots import Snapshots
from dynnet.latent.mcmc.posterior import Posterior
from dynnet.latent.model.priors import LOG_VARIANCE_RANGE, Priors
from dynnet.latent.model.terms import Terms

PRIORS = Priors()


class _Data(NamedTuple):
    ties: Floats  # (direction, wave, pair), for the pairs i < j
    features: Floats  # with a last axis of features


def _data(panel: Snapshots, terms: Terms) -> _Data:
    model, upper = Posterior(panel, terms, PRIORS), np.triu_indices(panel.n_nodes, 1)
    rows = model.rings.features.reshape(-1, model.rings.ties.size)
    features = np.zeros((*panel.present.shape, panel.n_nodes, len(rows)), np.float32)
    wave, source, target = model.dyads.codes
    features[wave, target, source] = rows[:, model.dyads.index].T
    features[wave, source, target] = rows[:, model.dyads.index].T
    ways = [upper, upper[::-1]][: 1 + panel.directed]
    arrays = panel.to_dense(np.float32), features
    data = _Data(*(np.array([x[:, i, j] for i, j in ways]) for x in arrays))
    if np.isnan(data.ties).any():
        raise ValueError(
            "NUTS cannot draw missing ties, so the panel must be complete."
        )
    return data


def _positions(terms: Terms, shape: tuple[int, ...]) -> Any:
    import jax.numpy as jnp
    import numpyro
    from numpyro import distributions as dist

    transition = numpyro.sample(
        "transition",
        dist.Normal(PRIORS.transition_mean * jnp.eye(2), PRIORS.transition_sd),
    )
    variances = numpyro.sample(
        "variances",
        dist.InverseGamma(PRIORS.variance_shape, PRIORS.variance_scale).expand([2]),
    )
    positions = numpyro.sample(
        "positions", dist.ImproperUniform(dist.constraints.real, (), (*shape, 2))
    )
    # Outside the stationary region this is no covariance, and NUTS rejects the NaN.
    start_cov = jnp.linalg.solve(
        jnp.eye(4) - jnp.kron(transition, transition), jnp.diag(variances).ravel()
    ).reshape(2, 2)
    start = dist.MultivariateNormal(jnp.zeros(2), start_cov, validate_args=False)
    moves = dist.Normal(positions[:-1] @ transition.T, jnp.sqrt(variances))
    numpyro.factor("start", start.log_prob(positions[0]).sum())
    numpyro.factor("moves", moves.log_prob(positions[1:]).sum())
    if terms.switched_on:
        excess = transition - jnp.trace(transition) / 2 * jnp.eye(2)
        unlike = (excess**2).sum() + 2 * jnp.log(
            variances
        ).var() / LOG_VARIANCE_RANGE**2
        numpyro.factor("isotropy", -terms.isotropy(PRIORS) * unlike / 2)
        size = (jnp.trace(start_cov) / 2 / PRIORS.map_variance) ** 2
        numpyro.factor("size", terms.map_weight(PRIORS) * (jnp.log(size) - size))
    return positions


def _effects(name: str, size: int) -> Any:
    """Return normal effects of a learnt variance, scaled from standard ones."""
    import numpyro
    from numpyro import distributions as dist

    prior = dist.InverseGamma(PRIORS.variance_shape, PRIORS.variance_scale)
    variance = numpyro.sample(f"{name}_variance", prior)
    return variance**0.5 * numpyro.sample(name, dist.Normal().expand([size]))


def _model(panel: Snapshots, terms: Terms, data: _Data) -> None:
    import jax.numpy as jnp
    import numpyro
    from numpyro import distributions as dist

    positions = _positions(terms, panel.present.shape)
    ends = source, target = np.array(np.triu_indices(panel.n_nodes, 1))
    distance = jnp.linalg.norm(positions[:, source] - positions[:, target], axis=-1)
    prior = dist.Normal(PRIORS.intercept_mean, PRIORS.intercept_sd)
    logits = numpyro.sample("intercept", prior) - distance[None]
    if len(sds := terms.weight_sds(PRIORS, len(panel.covariate_names))):
        logits += data.features @ numpyro.sample("weights", dist.Normal(0, sds))
    if terms.wave_effects:
        logits += _effects("wave", panel.n_waves)[:, None]
    if terms.sociality:
        sender = _effects("sender", panel.n_nodes)
        receiver = _effects("receiver", panel.n_nodes) if panel.directed else sender
        logits += (sender[ends] + receiver[ends[::-1]])[: len(data.ties), None]
    if terms.reciprocity:
        mutual = numpyro.sample("mutual", dist.Normal(0, PRIORS.effect_sd))
        out, back = logits
        states = jnp.stack([0 * out, back, out, out + back + mutual], axis=-1)
        state = (2 * data.ties[0] + data.ties[1]).astype(int)
        numpyro.sample("ties", dist.Categorical(logits=states), obs=state)
    else:
        numpyro.sample("ties", dist.Bernoulli(logits=logits), obs=data.ties)


def sample_nuts(
    panel: Snapshots, terms: Terms, start: Floats, length: int, seed: int
) -> tuple[dict[str, Floats], float]:
    """Run one chain from the given positions; return its draws and its CPU seconds.

    It has `length` iterations of warm-up, and as many draws. The transition kernel is
    compiled before the clock starts.
    """
    import jax
    from numpyro.infer import NUTS, init_to_value

    values = {
        "positions": start.astype(np.float32),
        "transition": 0.8 * np.eye(2, dtype=np.float32),
        "variances": np.full(2, 0.36, np.float32),
        "intercept": np.float32(0),
    }
    model = partial(_model, panel, terms, _data(panel, terms))
    nuts = NUTS(model, init_strategy=init_to_value(values=values))
    state = nuts.init(jax.random.PRNGKey(seed), length, None, (), {})
    step = jax.jit(lambda state: nuts.sample(state, (), {}))
    jax.device_get(step(step(state)))

    began, kept = time.process_time(), []
    for _ in range(2 * length):
        state = step(state)
        kept.append(jax.device_get(state.z))
    seconds = time.process_time() - began
    chain = {name: np.array([z[name] for z in kept[length:]]) for name in kept[0]}
    chain["variances"] = np.exp(chain["variances"])
    return chain, seconds
