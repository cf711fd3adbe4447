"""Correlations, CC-DCA and full pseudolikelihood on the SK and power-law models, as in Aurell's 2017 lectures.

python scripts/compare_model_systems.py -o DIR
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ccdca_hpc.contacts.precision import ranked_pairs
from ccdca_hpc.methods.fit import fit_potts
from ccdca_hpc.model.ising import spin_couplings
from ccdca_hpc.model.observations import Observations
from ccdca_hpc.model.sites import Sites
from ccdca_hpc.pipeline.simulating import true_model
from ccdca_hpc.sampling.draw import draw_samples
from ccdca_hpc.settings.methods import Fitting
from ccdca_hpc.settings.simulate import PowerLaw, SherringtonKirkpatrick

DEPTHS = (10, 30, 100)


def pseudolikelihood(states, kept):
    """Couplings among the sites `kept`, each conditioned on the others of them alone."""
    fit = fit_potts(Observations.of(Sites.uniform(len(kept), 2), states[:, kept]), Fitting("plm"))
    couplings = np.zeros((states.shape[1],) * 2)
    couplings[np.ix_(kept, kept)] = spin_couplings(fit.model)
    return couplings


def estimates(states, top_pairs):
    correlations = np.cov(2.0 * states.T)
    ranked = ranked_pairs(np.abs(correlations))
    found = {"correlations": correlations}
    for count in top_pairs:
        kept = np.union1d(ranked[0][:count], ranked[1][:count])
        found[f"CC-DCA, {count} pairs ({len(kept)} sites)"] = pseudolikelihood(states, kept)
    return found | {"full PLM": pseudolikelihood(states, np.arange(states.shape[1]))}


def true_positive_rates(estimate, truth, depth):
    """For each k, the share of the k largest estimates that are among the k largest couplings."""
    true_rank = np.zeros(truth.shape, int)
    pairs = ranked_pairs(np.abs(truth))
    true_rank[pairs] = np.arange(len(pairs[0]))
    ranks = true_rank[ranked_pairs(np.abs(estimate))]
    return np.array([np.mean(ranks[:k] < k) for k in range(1, depth + 1)])


def draw(path, title, truth, found, rates):
    figure = Figure((4 * len(found) + 4, 4), layout="constrained")
    curves, *scatters = figure.subplots(1, len(found) + 1)
    for number, ((name, estimate), axes) in enumerate(zip(found.items(), scatters, strict=True)):
        curves.plot(np.arange(len(rates[name])) + 1, rates[name], color=f"C{number}", label=name)
        fitted = np.triu(estimate, 1) != 0
        axes.plot(truth[fitted], estimate[fitted], ".", color=f"C{number}", markersize=2)
        axes.axline((0, 0), slope=1, color="grey", linewidth=0.5)
        axes.set(title=name, xlabel="true coupling", ylabel="estimate")
    curves.set(title=title, xlabel="top k pairs", ylabel="share among the true top k", ylim=(0, 1.02))
    curves.legend(fontsize=8)
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--sites", type=int, default=256)
    parser.add_argument("--samples", type=int, default=20_000)
    parser.add_argument("--beta", type=float, default=0.5)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)

    print("| Model | Method |", " | ".join(f"Top {depth}" for depth in DEPTHS), "|")
    for title, system in (("SK", SherringtonKirkpatrick), ("power-law", PowerLaw)):
        runs = []
        for seed in range(arguments.seeds):
            model = true_model(system(arguments.samples, arguments.sites, seed, arguments.beta))
            truth, found = (
                spin_couplings(model),
                estimates(draw_samples(model, arguments.samples, seed).states, (30, 100)),
            )
            runs.append([true_positive_rates(estimate, truth, max(DEPTHS)) for estimate in found.values()])
        rates = dict(zip(found, np.mean(runs, axis=0), strict=True))
        draw(arguments.output / f"{title}.png", title, truth, found, rates)
        for name, rate in rates.items():
            print(f"| {title} | {name} |", " | ".join(f"{rate[depth - 1]:.2f}" for depth in DEPTHS), "|")


if __name__ == "__main__":
    main()
