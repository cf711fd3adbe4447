"""Imports point one way."""

import ast
import sys

import pytest

from tests.helpers import ROOT, execute

LAYERS = """
__main__ cli pipeline report annotate contacts traits methods scoring simulate ace sampling meanfield screen plm pairs
runtime formats store model kernels tasks settings atomic errors version __init__
""".split()  # noqa: SIM905
SCIENCE = LAYERS[LAYERS.index("annotate") : LAYERS.index("runtime")]
SOLE_IMPORTERS = {"mpi4py": "runtime", "h5py": "store", "click": "cli", "rich": "cli"}
PACKAGE = ROOT / "ccdca_hpc"


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize(
    "part", sorted({path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")})
)
def test_imports_point_down(part):
    layer = part.removesuffix(".py")
    allowed = set(LAYERS[LAYERS.index(layer) :]) - (
        {"runtime", "formats", "store"} if layer in SCIENCE else set()
    )
    for path in [PACKAGE / part] if part.endswith(".py") else (PACKAGE / part).rglob("*.py"):
        for top, *rest in imports_of(path):
            assert top != "ccdca_hpc" or rest[0] in allowed, f"{path} imports {rest[0]}"
            assert SOLE_IMPORTERS.get(top, layer) == layer, f"{path} imports {top}"


def test_help_loads_no_numpy():
    done = execute([sys.executable, "-X", "importtime", "-m", "ccdca_hpc", "--help"])
    assert "click" in done.stderr
    assert "numpy" not in done.stderr


def test_a_default_run_loads_no_scipy(small_input, tmp_path):
    """Every rank would spend longer on that than on the rest of its start."""
    line = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "ccdca_hpc",
        "run",
        *map(str, small_input),
        "-o",
        tmp_path,
    ]
    imports = execute(line).stderr
    assert "numpy" in imports
    assert "scipy" not in imports
