import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("MPLBACKEND", "Agg")
os.environ["GENEPEN_BACKOFF"] = "0"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which the repository does not hold."""
    beside_checkout = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("GENEPEN_TEST_DATA", beside_checkout))
    if not folder.is_dir():
        pytest.skip("public data not found: set GENEPEN_TEST_DATA")
    return folder
