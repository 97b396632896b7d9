"""Build the compiled core. Everything else is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CORE = Path("outspace/_core")
if sys.platform == "win32":
    FLAGS = ["/O2"]
else:
    # Fused multiply-adds round differently, and every CPU must give the same labels.
    FLAGS = ["-std=c++14", "-ffp-contract=off"]
    if "-O" not in os.environ.get("CXXFLAGS", ""):
        FLAGS += ["-O3", "-g0"]


def extension(name: str, suffix: str) -> Extension:
    return Extension(
        f"outspace._core.{name}",
        [(CORE / name).with_suffix(suffix).as_posix()],
        language="c++" if suffix == ".pyx" else None,
        include_dirs=[CORE.as_posix()],
        depends=[header.as_posix() for header in sorted(CORE.glob("*.h"))],
        extra_compile_args=FLAGS,
    )


setup(
    ext_modules=cythonize(
        [extension(source.stem, ".pyx") for source in sorted(CORE.glob("*.pyx"))]
        + [extension("_shared", ".cpp")],
        shared_utility_qualified_name="outspace._core._shared",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "autotestdict": False,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
