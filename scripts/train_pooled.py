"""Train the weights of `ccdca contacts --method pooled`, and measure it on each family when left out.

python scripts/train_pooled.py FAMILIES --cache DIR [--write]
"""

import argparse
import json
from pathlib import Path

import numpy as np
from families import CUTOFF, SEPARATION, print_precisions, read_known
from scipy.optimize import minimize
from scipy.special import expit

from ccdca_hpc.contacts import pooled
from ccdca_hpc.contacts.precision import ranked_pairs

PENALTY = 1e-4


def examples(known, features):
    pairs = ranked_pairs(features["peak"], SEPARATION, known.family.numbers)
    covered = np.flatnonzero(~np.isnan(known.distances[pairs]))
    pairs = pairs[0][covered], pairs[1][covered]
    inputs = np.column_stack([np.ones(len(covered)), *(value[pairs] for value in features.values())])
    return inputs, known.distances[pairs] < CUTOFF, np.full(len(covered), 1 / len(covered))


def train(families, names):
    """A logistic regression in which every family counts the same."""
    inputs, contact, weights = map(np.concatenate, zip(*families, strict=True))
    weights /= weights.sum()

    def objective(x):
        odds = inputs @ x
        value = weights @ (np.logaddexp(0, odds) - contact * odds) + PENALTY * x[1:] @ x[1:]
        return value, (weights * (expit(odds) - contact)) @ inputs + 2 * PENALTY * np.r_[0, x[1:]]

    found = minimize(objective, np.zeros(inputs.shape[1]), jac=True, method="BFGS")
    return dict(zip(["intercept", *names], found.x.round(3).tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="folder for each method's scores")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()

    known = read_known(arguments.families)
    scores = [{method: one.scores(method, arguments.cache) for method in pooled.METHODS} for one in known]
    features = [
        pooled.pair_features(own, one.family.codes == 0) for one, own in zip(known, scores, strict=True)
    ]
    cases = [examples(*family) for family in zip(known, features, strict=True)]
    rows = {
        method: [one.precision(own[method].score) for one, own in zip(known, scores, strict=True)]
        for method in pooled.METHODS
    }
    rows["pooled, left out of training"] = [
        one.precision(pooled.log_odds(features[n], train(cases[:n] + cases[n + 1 :], features[n])))
        for n, one in enumerate(known)
    ]
    print_precisions(known, rows)
    text = json.dumps(train(cases, features[0]), indent=2) + "\n"
    print(text)
    if arguments.write:
        (Path(pooled.__file__).parent / pooled.WEIGHTS_FILE).write_text(text)


if __name__ == "__main__":
    main()
