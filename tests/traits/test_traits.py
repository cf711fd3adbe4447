import numpy as np
import pytest
from scipy.special import expit

from ccdca_hpc import Input, InputError, TraitSettings, model_traits
from ccdca_hpc.formats.sample_table import read_sample_table
from ccdca_hpc.formats.traits import choose_traits
from ccdca_hpc.model.trait import Trait
from ccdca_hpc.plm.dual import DualProblem
from ccdca_hpc.traits.fit import fit_trait
from ccdca_hpc.traits.validation import accuracy, assign_folds
from tests.helpers import ccdca, tables_of, write_fasta

SAMPLES, LOCI, NEW = 300, 120, 40
NAMES = [f"isolate_{n}" for n in range(SAMPLES)]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Locus 8 decides `drug`, and locus 51 `size`; `clan` follows the lineages and nothing else."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("study")
    lineage = rng.integers(30, size=SAMPLES)
    calls = (rng.random((30, LOCI)) < 0.4)[lineage] ^ (rng.random((SAMPLES, LOCI)) < 0.01)
    calls[:, [7, 50]] = rng.random((SAMPLES, 2)) < 0.3
    size, clan = 100 + 5 * calls[:, 50] + rng.normal(size=SAMPLES), rng.permutation(30)[lineage] % 2
    rows = [
        f"{NAMES[n]},{'SR'[int(calls[n, 7])]},{size[n]:.3f},{clan[n]},L{lineage[n]}"
        for n in range(NEW, SAMPLES)
    ]
    rows[0] = rows[0].lower().replace(",l", ",L")
    (folder / "traits.csv").write_text("\r\n".join(["id,drug,size,clan,group", *rows]))
    return (
        write_fasta(folder / "snps.fasta", np.array([b"A", b"C"])[calls.astype(int)]),
        folder / "traits.csv",
        calls,
    )


def rows_of(table, trait):
    return {key: column[table["trait"] == trait] for key, column in table.items()}


def test_traits_are_traced_validated_and_predicted(study, tmp_path):
    fasta, table, calls = study
    results = model_traits(fasta, table, tmp_path, TraitSettings(lineages="GROUP"))
    for trait, locus in (("drug", 8), ("size", 51)):
        loci = rows_of(results["loci"], trait)
        assert loci["pos"][0] == rows_of(results["genes"], trait)["pos"][0] == locus
        assert (loci["minor"][0], loci["effect"][0] > 0) == ("C", True)
    measured = results["accuracy"]
    assert measured["trait"].tolist() == ["drug", "size", "clan"] and measured["converged"].all()
    assert measured["auc"][0] > 0.95 and measured["r2"][1] > 0.6
    clan = rows_of(results["predictions"], "clan")
    known = ~np.isnan(clan["observed"])
    assert np.mean((clan["predicted"] > 0.5)[known] == clan["observed"][known]) > 0.95
    assert measured["auc"][2] < 0.75
    drug = rows_of(results["predictions"], "drug")
    new = np.isnan(drug["observed"])
    truth = calls[[NAMES.index(name) for name in drug["sample"][new]], 7]
    assert new.sum() == NEW and np.mean((drug["call"][new] == "R") == truth) > 0.9
    assert len(list(tmp_path.glob("manhattan_*.svg"))) == 3


@pytest.mark.parametrize("classes", [None, ("0", "1")])
def test_the_fit_is_the_penalised_optimum(classes):
    rng = np.random.default_rng(1)
    coded = np.eye(3)[rng.integers(3, size=(90, 40))].reshape(90, -1)
    values = coded[:, 0] + rng.normal(size=90)
    trait = Trait("t", np.where(np.arange(90) < 10, np.nan, values > 0.5 if classes else values), classes)
    kernel, fold = coded @ coded.T + 50, assign_folds(np.arange(90) // 9, trait.known, 3)
    problem = DualProblem.prepare((coded @ coded.T).astype(np.float32), np.ones(90), 0.001, 0.05)
    fit = fit_trait([problem], trait, fold, 200)
    mean = 0 if classes else np.nanmean(trait.values)
    np.testing.assert_allclose(fit.fitted, mean + kernel @ fit.alpha, atol=1e-3)
    # Two states that share a log-odds each bear half of it, so its penalty is halved.
    residual = 2 * (trait.values - expit(fit.fitted)) if classes else trait.values - fit.fitted
    np.testing.assert_allclose(problem.mu * fit.alpha, np.nan_to_num(residual), atol=0.01)
    hidden = Trait("t", np.where(fold == 0, np.nan, trait.values), classes)
    again = fit_trait([problem], hidden, np.where(fold == 0, -1, fold), 200)
    np.testing.assert_allclose(fit.held_out[fold == 0], again.fitted[fold == 0], atol=0.01)


def test_a_fold_has_no_say_in_its_own_predictions():
    rng = np.random.default_rng(3)
    coded = np.eye(2, dtype=np.float32)[rng.integers(2, size=(80, 10))].reshape(80, -1)
    problems = [DualProblem.prepare(coded @ coded.T, np.ones(80), p / 1000, p) for p in (10, 0.1, 0.001)]
    values, fold = coded[:, 0] + rng.normal(0, 0.1, 80), np.arange(80) % 4
    fit = fit_trait(problems, Trait("t", values), fold, 200)
    spoilt = fit_trait(problems, Trait("t", np.where(fold == 0, rng.normal(0, 30, 80), values)), fold, 200)
    assert fit.chosen == 2 != spoilt.chosen
    np.testing.assert_allclose(fit.held_out[fold == 0], spoilt.held_out[fold == 0], atol=0.01)


def test_no_lineage_is_split_between_folds():
    lineage = np.random.default_rng(2).integers(17, size=200)
    fold = assign_folds(lineage, np.arange(200) > 0, 5)
    assert fold[0] == -1 and len(set(zip(lineage[1:], fold[1:], strict=True))) == 17
    assert np.ptp(np.bincount(fold[1:])) < 15


def test_accuracy_counts_ties_as_half():
    found = accuracy(
        Trait("t", np.array([0, 0, 0, 1, 1, np.nan]), ("S", "R")), np.array([-2, -1, 1, 1, 3, 0.0])
    )
    assert (found["auc"], found["accuracy"], found["baseline_accuracy"]) == (5.5 / 6, 0.8, 0.6)


def test_columns_become_traits_or_say_why_not(tmp_path):
    rows = [f"{NAMES[n]}\t{'SIR'[n % 3]}\t{'<0.03' if n == 4 else n}\t{1 + n % 2}\tx" for n in range(12)]
    (tmp_path / "t.tsv").write_text("\n".join(["name\tcat\tmic\tcase\tsame", *rows]))
    table = read_sample_table(tmp_path / "t.tsv", NAMES[:12])
    (trait,), (warning,) = choose_traits(table, [], None)
    assert trait.classes == ("1", "2") and "mic" in warning
    assert choose_traits(table, ["CAT=i,R"], None)[0][0].values[:3].tolist() == [0, 1, 1]
    for name, message in (
        ("mic", "'<0.03' is not a number"),
        ("cat=Z", "no sample has 'z'"),
        ("no", "no column"),
    ):
        with pytest.raises(InputError, match=message):
            choose_traits(table, [name], None)


def test_two_ranks_give_the_same_tables(study, tmp_path):
    for ranks in (None, 2):
        ccdca(
            "traits",
            *study[:2],
            "--trait",
            "drug",
            "--trait",
            "size",
            "-o",
            tmp_path / str(ranks),
            ranks=ranks,
        )
    assert tables_of(tmp_path / "None") == tables_of(tmp_path / "2")


def test_known_resistance_genes_lead(shared, tmp_path):
    folder = shared / "data/pneumococcus"
    given = Input(
        folder / "snps.fasta.xz", positions=folder / "snps.pos", annotation=folder / "reference.gff.gz"
    )
    settings = TraitSettings(traits=["pen_cat", "sxt_cat"], max_rows=10)
    genes = model_traits(given, folder / "resistance.tsv", tmp_path, settings)["genes"]
    assert {291868, 331533, 1612429} <= set(rows_of(genes, "pen_cat")["start"])
    assert {264838, 1532197} & set(rows_of(genes, "sxt_cat")["start"][:5])
