"""Geweke's joint test for each dynamics, family, dimension and added term."""

import pytest

from dynnet.latent.model.terms import Terms
from dynnet.latent.theory.geweke import awkward_panel, geweke_test

CASES = {
    "random walk": ({}, Terms(dynamics="random_walk")),
    "independent": ({}, Terms(dynamics="independent")),
    "one dimension": ({}, Terms(n_dims=1)),
    "three dimensions": ({}, Terms(n_dims=3)),
    "a wider map with a term": ({}, Terms(n_dims=4, sociality=True)),
    "sociality": ({}, Terms(sociality=True)),
    "memory": ({}, Terms(memory=True)),
    "wave effects": ({}, Terms(wave_effects=True)),
    "covariates": ({"covariates": True}, Terms()),
    "directed counts": ({"directed": True}, Terms(family="poisson")),
    "counts with memory": ({}, Terms(family="poisson", memory=True)),
    "reciprocity": ({"directed": True}, Terms(reciprocity=True)),
    "transitivity": ({}, Terms(transitivity=True)),
    "counts with a past": (
        {"directed": True},
        Terms(family="poisson", reciprocity=True, transitivity=True),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_sweep_preserves_the_joint_distribution(case):
    layout, terms = CASES[case]
    scores = geweke_test(awkward_panel(**layout), terms, runs=200, length=12)
    assert len(scores) > 10
    assert (scores.abs() < 4.5).all(), scores.round(1)
