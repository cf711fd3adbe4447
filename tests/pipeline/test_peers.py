"""Against the outputs of CC-PLM and SpydrPick."""

import lzma

import numpy as np
import pytest

from ccdca_hpc import Input, ScreenSettings, Settings, run, screen_loci


def by_pair(table, column):
    return dict(
        zip(
            zip(table["pos1"].tolist(), table["pos2"].tolist(), strict=True),
            table[column].tolist(),
            strict=True,
        )
    )


def names_in(fasta):
    with lzma.open(fasta, "rt") as file:
        return np.array([line[1:].strip() for line in file if line.startswith(">")])


def test_the_preset_is_ccplm(shared, tmp_path):
    fasta, folder = shared / "reference/slice.fasta.xz", shared / "reference/ccplm"
    results = run(fasta, tmp_path, Settings(preset="ccplm", top_pairs=3000, max_rows=200_000))
    loci = results["loci"]
    assert np.array_equal(loci["pos"], np.loadtxt(folder / "loci.txt"))
    assert np.array_equal(loci["pos"][loci["fitted"]], np.loadtxt(folder / "compressed_loci.txt"))
    assert set(results["samples"]["name"]) == set(
        names_in(fasta)[np.loadtxt(folder / "samples.txt", int) - 1]
    )
    expected = {(int(i), int(j)): mi for i, j, mi in np.loadtxt(folder / "mi_top3000.tsv")}
    assert by_pair(results["correlations"], "mi") == pytest.approx(expected, abs=1e-9)
    scores = by_pair(results["links"], "score")
    assert len(scores) == 150_975
    assert (
        max(
            abs(scores[int(i), int(j)] - score)
            for i, j, score in np.loadtxt(folder / "scores_top20000.tsv.xz")
        )
        < 1e-3
    )


@pytest.mark.parametrize("min_distance", [0, 10_000])
def test_the_screen_is_spydrpicks(shared, tmp_path, min_distance):
    fasta, folder = shared / "reference/slice.fasta.xz", shared / "reference/spydrpick"
    everything = np.loadtxt(folder / "plain.couplings.xz")
    expected = everything[everything[:, 2] > min_distance]
    given = Input(fasta, positions=shared / "reference/slice.pos", genome_length=2_221_315)
    results = screen_loci(given, tmp_path, ScreenSettings(top_pairs=len(expected), min_distance=min_distance))

    weights = dict(zip(names_in(fasta), np.loadtxt(folder / "plain.weights"), strict=True))
    assert results["samples"]["weight"] == pytest.approx(
        [weights[name] for name in results["samples"]["name"]]
    )
    assert len(results["loci"]["pos"]) == len(np.loadtxt(folder / "loci.txt"))
    table = results["correlations"]
    mi, direct, distance = (by_pair(table, column) for column in ("mi", "direct", "distance"))
    pairs = [(int(i), int(j)) for i, j in expected[:, :2]]
    assert set(mi) == set(pairs)
    assert np.abs([mi[pair] for pair in pairs] - expected[:, 4]).max() < 1e-5
    assert np.array_equal([distance[pair] for pair in pairs], expected[:, 2])

    positions, ends = np.unique(everything[:, :2], return_inverse=True)
    matrix = np.zeros((len(positions),) * 2)
    matrix[ends[:, 0], ends[:, 1]] = matrix[ends[:, 1], ends[:, 0]] = everything[:, 4]
    for pair, flag in zip(pairs, expected[:, 3], strict=True):
        if direct[pair] != flag:  # only where its best rival ties with it
            i, j = np.searchsorted(positions, pair)
            assert np.minimum(matrix[i], matrix[j]).max() == matrix[i, j]
