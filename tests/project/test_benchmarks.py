"""The table's command on a little data: it trains once, resumes, and marks shortcuts."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TABLE = Path(__file__).parents[2] / "benchmarks" / "table.py"


@pytest.mark.skipif(not TABLE.exists(), reason="needs the benchmarks folder")
def test_the_table_shares_models_resumes_and_keeps_the_peers(corpora, tmp_path):
    def table(flags):
        command = [sys.executable, TABLE, "--quick", "--columns", "Stress", *flags.split()]
        environment = {**os.environ, "OUTSPACE_BENCH_CACHE": str(tmp_path)}
        done = subprocess.run(command, env=environment, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode()
        page = (tmp_path / "outspace/quick/table.md").read_text(encoding="utf-8")
        cells = re.findall(r"^\| (.+?) \| .*?(\*\*\d.*?) \|", page, re.MULTILINE)
        return dict(cells + re.findall(r"^\| Stress \| (\d.*?) \| (.*) \|$", page, re.MULTILINE))

    def models():
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("outspace/*.bin")}

    first = table("--rows recurrent lds crfsuite --epochs 1")
    assert re.fullmatch(r"\*\*\d+\.\d\d\*\* \(79.12\)", first["LDS, greedy"])
    assert first.pop("1 epoch") == "Recurrent classifier; LDS, greedy"
    assert first["1 iteration"] == "CRFsuite, same features"
    trained = models()
    assert len(trained) == 1

    second = table("--rows lds-beam --epochs 1 --jobs 1")
    assert second.items() > first.items()
    assert models() == trained

    assert not table("--clear --rows --jobs 1")
    assert not models() and list(tmp_path.glob("peers/*.model"))


@pytest.mark.skipif(not TABLE.exists(), reason="needs the benchmarks folder")
def test_one_cell_in_a_fresh_clone_leaves_the_rest_of_the_page(corpora, tmp_path):
    shutil.copytree(TABLE.parent, tmp_path / "benchmarks", ignore=shutil.ignore_patterns("cache"))
    flags = "--rows recurrent --columns Stress --epochs 1 --jobs 1"
    command = [sys.executable, tmp_path / "benchmarks/table.py", *flags.split()]
    environment = {**os.environ, "OUTSPACE_BENCH_CACHE": str(tmp_path / "cache")}
    subprocess.run(command, env=environment, capture_output=True, check=True)
    before, after = (
        (root / "docs/table.md").read_text("utf-8").split("## Partial runs")
        for root in (TABLE.parents[1], tmp_path)
    )
    cells = zip(before[0].split("|"), after[0].split("|"), strict=True)
    (changed,) = (new for old, new in cells if new != old)
    assert (
        changed.endswith("(72.82) ") and "| Stress | 1 epoch | Recurrent classifier |" in after[1]
    )
