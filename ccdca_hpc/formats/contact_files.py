"""Contact predictions in the formats of plmc, CCMpred and CASP."""

import re
import textwrap
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.frequencies import Frequencies
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats

CASP_LINE, CASP_PAIRS = 50, 50_000


def write_plmc_scores(path: Path, scores: Floats, numbers: NDArray, focus: str) -> None:
    sites = [f"{number} {letter}" for number, letter in zip(numbers.tolist(), focus, strict=True)]
    with path.open("w") as file:
        for i, row in enumerate(scores.tolist()):
            file.writelines(f"{sites[i]} {sites[j]} 0 {row[j]:.6f}\n" for j in range(i + 1, len(row)))


def write_ccmpred_matrix(path: Path, scores: Floats) -> None:
    np.savetxt(path, scores, "%.8e", "\t")


def write_casp_rr(
    path: Path, target: str, sequence: str, pairs: tuple[NDArray, NDArray], confidence: Floats
) -> None:
    """`pairs` are ranked, and count from 0 along `sequence`. `confidence` lies between 0 and 1."""
    first, second = (end[:CASP_PAIRS] for end in pairs)
    lines = ["PFRMAT RR", f"TARGET {re.sub(r'[^A-Za-z0-9_.-]', '_', target)}", "METHOD ccdca-hpc", "MODEL 1"]
    lines += textwrap.wrap(sequence, CASP_LINE)
    rows = zip(first.tolist(), second.tolist(), confidence[first, second].tolist(), strict=True)
    path.write_text("\n".join([*lines, *(f"{i + 1} {j + 1} 0 8 {p:.6f}" for i, j, p in rows), "END\n"]))


def write_plmc_model(
    path: Path,
    model: PottsModel,
    frequencies: Frequencies,
    *,
    alphabet: str,
    weights: Floats,
    focus: str,
    numbers: NDArray,
    identity: float,
    details: dict[str, float],
) -> None:
    """Little-endian and unpadded. Every site has the states of `alphabet`."""
    count, q = len(model.sites), len(alphabet)
    penalties = details.get("field_penalty", 0), details.get("coupling_penalty", 0), 0
    with path.open("wb") as file:
        np.array([count, q, len(weights), 0, details.get("iterations", 0)], "<i4").tofile(file)
        np.array([1 - identity, *penalties, weights.sum()], "<f4").tofile(file)
        file.write(alphabet.encode() + (1 / weights).astype("<f4").tobytes() + focus.encode())
        numbers.astype("<i4").tofile(file)
        np.array([frequencies.single, model.fields], "<f4").tofile(file)
        for matrix in (frequencies.pair, model.couplings):
            for site, rows in enumerate(matrix.reshape(count, q, count, q)):
                file.write(rows[:, site + 1 :].swapaxes(0, 1).astype("<f4").tobytes())
