"""The tables and files of `ccdca ace`."""

from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

import numpy as np

from ccdca_hpc.ace.errors import frequency_errors
from ccdca_hpc.ace.fit import Fit
from ccdca_hpc.contacts.precision import ranked_pairs
from ccdca_hpc.formats.ace_files import write_listing, write_sweep
from ccdca_hpc.model.alphabet import Alphabet
from ccdca_hpc.model.norms import average_product_correction, frobenius_norms
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Sites
from ccdca_hpc.report.tables import write_table
from ccdca_hpc.store.potts import model_table
from ccdca_hpc.store.results import FILE_NAME, Results, Table, write_results

ERROR_COLUMNS = ("error_single", "error_connected", "error_maximum")
SWEEP_COLUMNS = ("threshold", *ERROR_COLUMNS, "entropy", "largest", "computed", "selected")


def ace_results(provenance: dict[str, Any], fit: Fit, alphabet: Alphabet | None) -> Results:
    problem, line = fit.problem, fit.sweep.best.line
    model = problem.listing.model(fit.parameters, alphabet)
    summary = {
        "sites": len(problem.sites),
        "parameters": len(fit.parameters),
        "samples": problem.samples,
        "penalty": asdict(problem.penalty),
        "threshold": line.threshold,
        "entropy": line.entropy,
        "largest_cluster": line.largest,
        "computed_clusters": line.computed,
        "selected_clusters": line.selected,
        "refinement_steps": len(fit.refinement),
        "errors": astuple(fit.errors.estimate),
        "errors_at_most": astuple(fit.errors.high),
        "converged": fit.converged,
        "error_bars": fit.error_bars_from,
    }
    swept = [(line.threshold, *astuple(line.errors), *astuple(line)[2:]) for line in fit.sweep.lines]
    steps = np.reshape([(*astuple(errors), samples) for errors, samples in fit.refinement], (-1, 4))
    tables = {
        "model": model_table(model, problem.frequencies.single),
        "parameters": _parameter_table(fit, alphabet),
        "pairs": _pair_table(model),
        "clusters": _cluster_table(fit),
        "sweep": dict(zip(SWEEP_COLUMNS, map(np.array, zip(*swept, strict=True)), strict=True)),
        "refinement": dict(zip((*ERROR_COLUMNS, "samples"), steps.T, strict=True)),
    }
    return Results(provenance, summary, tables, fit.warnings)


def write_ace_outputs(folder: Path, results: Results, fit: Fit) -> None:
    write_results(folder / FILE_NAME, results)
    write_listing(folder / "model.j", fit.problem.listing, fit.parameters)
    write_listing(folder / "model.p", fit.problem.listing, fit.problem.listed)
    write_sweep(folder / "model.sce", np.column_stack(list(results["sweep"].values())))
    for name in ("parameters", "pairs"):
        write_table(folder / f"{name}.tsv", results[name])


def _state_names(sites: Sites, alphabet: Alphabet | None) -> list[str]:
    """A state that holds several symbols is named after the commonest, with a plus sign."""
    if alphabet is None:
        return [str(state) for size in sites.sizes for state in range(size)]
    names = []
    for size, state_of, shares in zip(sites.sizes, alphabet.state_of, alphabet.shares, strict=True):
        for state in range(size):
            members = state_of == state
            names.append(alphabet.symbols[np.argmax(shares * members)] + ("+" if members.sum() > 1 else ""))
    return ["gap" + name[1:] if name.rstrip("+") == "-" else name for name in names]


def _parameter_table(fit: Fit, alphabet: Alphabet | None) -> Table:
    """In the order of model.j. A field has i = j."""
    problem = fit.problem
    first, second = problem.listing.cells
    names, site = np.array(_state_names(problem.sites, alphabet)), problem.sites.site_of + 1
    return {
        "i": site[first],
        "j": site[second],
        "a": names[first],
        "b": names[second],
        "value": fit.parameters,
        "error": fit.error_bars,
        "frequency": problem.listed,
        "frequency_error": frequency_errors(problem.listed, problem.samples),
    }


def _pair_table(model: PottsModel) -> Table:
    norms = frobenius_norms(model)
    scores = average_product_correction(norms)
    first, second = pairs = ranked_pairs(scores)
    return {"i": first + 1, "j": second + 1, "score": scores[pairs], "norm": norms[pairs]}


def _cluster_table(fit: Fit) -> Table:
    """The selected clusters. `sites` numbers from 1, and pads with 0."""
    selected = list(zip(fit.table.levels, fit.sweep.best.expansion.selected, strict=False))
    sites = [
        np.pad(level.members[rows] + 1, ((0, 0), (0, len(selected) - size)))
        for size, (level, rows) in enumerate(selected, 1)
    ]
    return {
        "sites": np.vstack(sites),
        "delta_s": np.concatenate([level.entropies[rows] for level, rows in selected]),
    }
