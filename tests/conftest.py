from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Other people's data and reference outputs, which are kept beside the repository."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED
