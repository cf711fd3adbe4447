from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from ccdca_hpc.kernels import dispatch
from tests.helpers import ccdca, write_population

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Other people's data and reference outputs, which are kept beside the repository."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture(params=dispatch.available())
def simd(request, monkeypatch):
    """Forces each instruction set that this processor has."""
    monkeypatch.setenv(dispatch.VARIABLE, request.param)
    return request.param


@pytest.fixture(scope="session")
def small_input(tmp_path_factory):
    """The arguments that read a simulated population, large enough for several tasks in each long stage."""
    return write_population(tmp_path_factory.mktemp("population"), 200, 5000)


@pytest.fixture(scope="session")
def undisturbed(small_input, tmp_path_factory):
    """The folder of its default run on one thread."""
    folder = tmp_path_factory.mktemp("undisturbed") / "out"
    ccdca("run", *small_input, "--threads", 1, "-o", folder)
    return folder


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """The tests' small products are quicker so, and their threads would spin against MPI ranks."""
    with threadpool_limits(1):
        yield
