import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from outspace._core.scoring import kernel_names, use_kernels

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Tests run side by side, and a BLAS thread that spins while it waits slows them all.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
threadpool_limits(1, "blas")
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def corpora():
    if not os.environ.get("OUTSPACE_CORPORA"):
        pytest.skip("set OUTSPACE_CORPORA to the benchmark corpora; see corpora/README.md")
    return Path(os.environ["OUTSPACE_CORPORA"])


@pytest.fixture(scope="session", autouse=True)
def _cache_of_its_own(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def each_kernel():
    """Calls a function under each SIMD variant, the portable one first, and lists the results."""
    yield lambda function: [use_kernels(name) or function() for name in kernel_names()]
    use_kernels(kernel_names()[-1])
