import gzip

import numpy as np
import pytest

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats import ace_files
from ccdca_hpc.model.listing import Listing
from tests.potts_models import exact_frequencies, random_model

CLEAN = "0.25\n0.5\t0.125\n0.125\t0.0625\n"


def test_files_round_trip(tmp_path):
    model = random_model([2, 4, 3], 0)
    listing, frequencies = Listing(model.sites), exact_frequencies(model)
    ace_files.write_listing(tmp_path / "a.j", listing, listing.parameters(model))
    ace_files.write_listing(tmp_path / "a.p", listing, listing.take(frequencies.pair))
    assert ace_files.read_parameters(tmp_path / "a.j").couplings == pytest.approx(model.couplings)
    assert ace_files.read_frequencies(tmp_path / "a.p").pair == pytest.approx(frequencies.pair, abs=1e-10)
    lines = (tmp_path / "a.j").read_text().split("\n")
    assert [len(line.split("\t")) for line in lines[:-1]] == [1, 3, 2, 3, 2, 6]
    assert np.array(lines[5].split(), float) == pytest.approx(model.coupling(1, 2)[1:, 1:].ravel())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", " \r\n\r\n"),
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", ";").replace(".", ","),
        "\ufeffFrequencies of two sites\n# a comment\n" + CLEAN.strip(),
    ],
)
def test_frequencies_as_people_save_them(tmp_path, text):
    (tmp_path / "a.P.gz").write_bytes(gzip.compress(text.encode()))
    assert ace_files.holds_frequencies(tmp_path / "a.P.gz")
    assert ace_files.read_frequencies(tmp_path / "a.P.gz").pair[1].tolist() == [
        0,
        0.25,
        0.0625,
        0.125,
        0.0625,
    ]


@pytest.mark.parametrize(
    ("text", "expected"), [(CLEAN, True), ("3.0e-02\n", True), ("0 1\n", False), ("0.0e+00 1\n", False)]
)
def test_frequencies_are_known_by_content(tmp_path, text, expected):
    (tmp_path / "a").write_text(text)
    assert ace_files.holds_frequencies(tmp_path / "a") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "0 lines"),
        ("0.25\n0.5\n", "2 lines"),
        (CLEAN[:-8], "line 3: 1 numbers"),
        (CLEAN.replace("0.5", "nan"), "line 2: not a line of numbers"),
        (CLEAN.replace("0.25", "-2.5"), "line 1: -2.5 is not a frequency"),
        (CLEAN.replace("0.5", "0.95"), "line 2: the frequencies add up"),
        ("0.1\n0.1\n0.1\n0.0\n0.0\n0.2\n", "line 6: these frequencies contradict those of sites 2 and 3"),
    ],
)
def test_faulty_frequencies(tmp_path, text, message):
    (tmp_path / "a.p").write_text(text)
    with pytest.raises(InputError, match=message):
        ace_files.read_frequencies(tmp_path / "a.p")


def test_contacts(tmp_path):
    path = tmp_path / "contacts.csv"
    path.write_text("i;j\n1;5\n\n4;2\n")
    assert ace_files.read_contacts(path, 5).tolist() == [[0, 4], [3, 1]]
    for text, message in (
        ("0 3\n", "from 1 to 5"),
        ("NA 3\n1 2\n", "line 1: not two"),
        ("1 3 17.5\n", "only the pairs in contact"),
        ("i j\n", "no pair"),
    ):
        path.write_text(text)
        with pytest.raises(InputError, match=message):
            ace_files.read_contacts(path, 5)
