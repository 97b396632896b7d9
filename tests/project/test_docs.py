"""Runs the examples of the README and the docs, a page at a time in one namespace."""

import doctest
import json
import re
import textwrap
from pathlib import Path

import pytest

from outspace.options import DEFAULTS

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^( *)```(python|pycon) *\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def run(page):
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    for block in BLOCK.finditer(text):
        code, line = textwrap.dedent(block[3]), text.count("\n", 0, block.start(3))
        if block[2] == "python":
            exec(compile("\n" * line + code, page, "exec"), namespace)
            continue
        session = doctest.DocTestParser().get_doctest(code, {}, page.name, str(page), line)
        session.globs, report = namespace, []  # A DocTest would work on a copy.
        failed, attempted = runner.run(session, out=report.append, clear_globs=False)
        assert attempted, f"{page.name}, line {line}: a pycon block has no >>> prompt"
        assert not failed, "".join(report)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))],
    ids=lambda page: page.name,
)
def test_the_examples_run_as_written(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(page)


def test_blocks_share_their_names_and_a_wrong_output_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\nx = 1\n```\n\n- A list\n  ```pycon\n  >>> x + 1\n  3\n  ```\n")
    with pytest.raises(AssertionError, match=r"(?s)line 7.*Expected:\s+3\s+Got:\s+2"):
        run(page)


def test_the_api_page_lists_every_option_with_its_default():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `(\w+)`(?: †)? \| (`.*?`|) \|", page, re.MULTILINE))
    for name, default in DEFAULTS.items():
        assert rows[name] == ("" if default is None else f"`{json.dumps(default)}`")
