from collections import Counter

import fuzz
import pytest


@pytest.mark.parametrize(
    ("target", "n_cases", "expected"),
    [
        ("lexical", 100, {"refused", "loaded"}),
        ("models", 120, {"refused", "trained"}),
        ("parser", 50, {"refused", "loaded"}),
        ("readers", 1500, {"refused", "read"}),
        ("tables", 200, {"refused", "read"}),
        ("spans", 300, {"refused", "read"}),
        ("vectors", 300, {"refused", "read"}),
        ("templates", 150, {"refused", "trained"}),
        ("tokenizer", 600, {"split"}),
    ],
)
def test_a_short_run_ends_in_results_and_our_own_errors(target, n_cases, expected, tmp_path):
    if fuzz.TARGETS[target][0] == "fuzz_files":
        for library in ("openpyxl", "pyarrow", "spacy"):
            pytest.importorskip(library)
    outcomes = Counter()
    for number in range(n_cases):
        try:
            outcomes[fuzz.run_case(target, 0, number, tmp_path)] += 1
        except Exception as error:
            command = f"python tests/fuzz.py {target} --first {number} --cases 1"
            raise AssertionError(f"to repeat this: {command}") from error
    assert all(outcomes[outcome] > n_cases / 10 for outcome in expected), outcomes
