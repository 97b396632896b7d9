"""Build the compiled core. Everything else is in pyproject.toml.

Cython adds some 10,000 lines of C++ to every module, so the core's many files are included into
a few, which also lets the compiler inline calls between them.
"""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CORE = Path("outspace/_core")
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "autotestdict": False,
    "auto_pickle": False,
}


def extension(source: str, *optimization: str) -> Extension:
    flags = ["/O2"]
    if sys.platform != "win32":
        # Fused multiply-adds round differently, and every CPU must give the same labels.
        flags = ["-std=c++14", "-ffp-contract=off", "-fvisibility=hidden"]
        if "-O" not in os.environ.get("CXXFLAGS", ""):
            flags += [*optimization, "-g0"]
    return Extension(
        f"outspace._core.{Path(source).stem}",
        [(CORE / source).as_posix()],
        language="c++" if source.endswith(".pyx") else None,
        include_dirs=[CORE.as_posix()],
        depends=[header.as_posix() for header in sorted(CORE.glob("*.h"))],
        extra_compile_args=flags,
    )


if __name__ == "__main__":  # Cython's worker processes may import this file.
    setup(
        ext_modules=cythonize(
            [
                extension("scoring.pyx", "-O2", "-ftree-vectorize"),
                extension("searching.pyx", "-O2", "-ftree-vectorize"),
                extension("strings.pyx", "-O2"),
                extension("lexical.pyx", "-O2"),
                extension("parsing.pyx", "-O2", "-ftree-vectorize"),
                extension("deciding.pyx", "-O2"),
                extension("_shared.cpp", "-O0"),  # Cython's support for array arguments
            ],
            shared_utility_qualified_name="outspace._core._shared",
            compiler_directives=DIRECTIVES,
            nthreads=2,
        ),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
