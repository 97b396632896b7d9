import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    if not os.environ.get("OUTSPACE_CORPORA"):
        pytest.skip("set OUTSPACE_CORPORA to the benchmark corpora; see corpora/README.md")
    return Path(os.environ["OUTSPACE_CORPORA"])
