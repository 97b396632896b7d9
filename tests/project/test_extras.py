import re
import shlex
import sys
from pathlib import Path

import pytest

from outspace.support.extras import PACKAGES, require

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("extra", PACKAGES)
def test_an_error_names_the_packages_that_its_extra_declares(extra, monkeypatch):
    line = re.search(f"(?m)^{extra} = .*", (ROOT / "pyproject.toml").read_text())[0]
    monkeypatch.setitem(sys.modules, "absent", None)
    with pytest.raises(ImportError, match=f"^this needs outspace's {extra} extra") as error:
        require("absent.part", extra, "this")
    command = str(error.value).partition(": ")[2]
    assert shlex.split(command) == ["pip", "install", *re.findall(r'"(\w[^"]*)>=', line)]


def test_nothing_tells_users_to_install_outspace_from_an_index():
    for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("outspace/**/*.py")):
        assert "outspace[" not in path.read_text(encoding="utf-8"), path
