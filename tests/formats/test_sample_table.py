import numpy as np
import pytest

from ccdca_hpc import InputError
from ccdca_hpc.formats.names import match_names
from ccdca_hpc.formats.numbers import real_numbers, whole_number
from ccdca_hpc.formats.sample_table import read_sample_table

SAMPLES = ["6925_1#49", "Zoë 2", "007", "lost"]
CLEAN = "sample\tdrug\tmic\nstranger\tR\t4\n007\tS\t0.25\n6925_1#49\tR\t1.5\nZoë 2\tR\tNA\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\t", ",").replace("\n", "\r\n").rstrip(),
        CLEAN.replace("\t", ";").replace(".", ","),
        CLEAN.replace("\t", " , "),
        CLEAN.replace("Zoë 2", '"Zoë 2"').replace("\t", "   "),
        "sep=;\n" + CLEAN.replace("\t", ";"),
        "Results, day 2, lab 3\n\n" + CLEAN.replace("\t", ",").replace("\n", "\n,,\n"),
        "Results\t\t\n# note\n" + CLEAN,
        "#" + CLEAN,
        CLEAN.replace("sample\t", ""),
        CLEAN.replace("sample", ""),
        "".join(f"\t{line}\t\t\n" for line in CLEAN.splitlines()),
        "".join("\t".join(line.split("\t")[::-1]) + "\n" for line in CLEAN.splitlines()),
        CLEAN.replace("#", "_").replace("Zoë 2", "zoe\u0308_2").replace("007", "7"),
        CLEAN.replace("\tNA", "") + "007\tS\t0.25\n",
    ],
)
def test_a_table_as_people_save_it(folder, text):
    table = read_sample_table(folder.write(text), SAMPLES)
    assert sorted(table.columns) == ["drug", "mic"]
    assert table.columns["drug"] == ["R", "R", "S", ""]
    np.testing.assert_array_equal(table.numbers("MIC"), [1.5, np.nan, 0.25, np.nan])
    assert (table.absent, table.unknown) == (["lost"], ["stranger"])
    assert [warning.split(": ")[-1] for warning in table.warnings()] == ["lost", "stranger"]


def test_no_header(folder):
    table = read_sample_table(folder.write(CLEAN.partition("\n")[2]), SAMPLES)
    assert (list(table.columns), table.unknown) == (["column 2", "column 3"], ["stranger"])


@pytest.mark.parametrize("text", ["Zoë 2\n", "Isolates\nZoë 2", "# kept\n\n Zoë 2 \n"])
def test_a_list_whose_names_hold_spaces(folder, text):
    table = read_sample_table(folder.write(text), SAMPLES)
    assert ((table.lines > 0).tolist(), table.unknown) == ([False, True, False, False], [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0.5\n0.25\n", "names none of the samples"),
        (CLEAN + "007\tR\t1\n", "line 6: '007' has other values in line 3"),
        ("id,mic\n007,0,25\nlost,1\nZoë 2,2\n", "line 2: 3 cells where the table has 2"),
        ("id drug mic\n007 S 1\nlost 2\n", "line 3: 2 cells"),
        ('id,drug\n007,"S\nlost,R\nZoë 2,R\n', "quotation"),
        (" \n", "empty"),
    ],
)
def test_refusals(folder, text, cause):
    with pytest.raises(InputError, match=cause):
        read_sample_table(folder.write(text), SAMPLES)


def test_loose_names_match_only_one_to_one():
    assert match_names(["a#1", "a.1", "b#1"], ["a_1", "b_1"]).tolist() == [-1, -1, 1]
    assert match_names(["a#1", "a_1"], ["a_1", "a#1"]).tolist() == [1, 0]
    assert match_names(["E1 from Oslo", "bams/E2.sorted.bam", "run 1"], ["E2", "E1", "run 2"]).tolist() == [
        1,
        0,
        -1,
    ]


@pytest.mark.parametrize(
    "cell", ["2200000", "2,200,000", "2.200.000", "2 200 000", "2.2e+06", "2200000.0", "2,2E6"]
)
def test_whole_numbers(cell):
    assert whole_number(cell, grouped=True) == 2_200_000


def test_a_column_settles_its_decimal_mark():
    assert real_numbers(["1,250", "0,5"], [1, 2], "f").tolist() == [1.25, 0.5]
    assert real_numbers(["1,250", "0.5"], [1, 2], "f").tolist() == [1250, 0.5]
    with pytest.raises(InputError, match="line 1: the comma in '1,250'"):
        real_numbers(["1,250", "2"], [1, 2], "f")
    with pytest.raises(InputError, match="line 2: 'inf' is not a number"):
        real_numbers(["1", "inf"], [1, 2], "f")
