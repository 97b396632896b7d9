"""The bundled English pipeline on the kinds of text that real documents hold."""

import pytest
from document_cases import CASES, faults

import outspace


@pytest.mark.parametrize(
    ("kind", "rate"), [("arcs", 0.8), ("lemmas", 0.9), ("entities", 0.85), ("phrases", 0.8)]
)
def test_most_cases_of_each_kind_are_right(kind, rate):
    found = {case["id"]: faults(case, outspace.annotate) for case in CASES if case["kind"] == kind}
    wrong = {name: each for name, each in found.items() if each}
    assert 1 - len(wrong) / len(found) >= rate, wrong
