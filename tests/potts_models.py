"""Small random Potts models, and their exact frequencies."""

import numpy as np

from ccdca_hpc.ace.problem import Penalty, Problem
from ccdca_hpc.model.frequencies import Frequencies
from ccdca_hpc.model.listing import Listing
from ccdca_hpc.model.sites import Sites


def random_model(sizes, seed, scale=0.6):
    listing = Listing(Sites.of(sizes))
    return listing.model(np.random.default_rng(seed).normal(0, scale, len(listing)))


def exact_frequencies(model):
    return Frequencies.of(model.sites, *model.enumerate())


def exact_samples(model, count, seed):
    states, probabilities = model.enumerate()
    return states[np.random.default_rng(seed).choice(len(states), count, p=probabilities)]


def sampled_problem(sizes, seed, samples=300, **penalty):
    """So few samples that some pairs of states are never seen."""
    model = random_model(sizes, seed, scale=1.0)
    frequencies = Frequencies.of(model.sites, exact_samples(model, samples, seed))
    return Problem(frequencies, samples, Penalty(1 / samples, **penalty))
