import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outspace.tokenization.patterns import LinearPattern
from outspace.tokenization.rules import rule_tokenizer

ATOMS = st.sampled_from(["a", "b", "A", ".", r"\w", r"\S", "[^a]", "é", "(?i:a)", "(?s:.)"])
PLACES = st.sampled_from(["", "", r"\b", "^", "(?m:$)", "(?<=a)", "(?<![ab]b)"])
REPEATS = ["*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{0,2}?"]
GROUPS = ["(?={})", "(?!{})", "({})"] + ["(?>{})"] * (sys.version_info >= (3, 11))
# Each takes at least one character, since versions of `re` differ on repeats of nothing.
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("{}{}{}".format, inner, PLACES, inner),
        st.builds("(?:{}|{})".format, inner, inner),
        st.builds("(?:{}){}{}".format, inner, st.sampled_from(REPEATS), inner),
        st.builds("{}(?:{}){}".format, inner, inner, st.sampled_from(REPEATS)),
        st.builds(lambda group, a, b: group.format(a) + b, st.sampled_from(GROUPS), inner, inner),
    ),
    max_leaves=7,
)


def expected(pattern, text):
    return [match.span() for match in re.finditer(pattern, text) if match[0]]


@settings(max_examples=300)
@given(PATTERNS, st.lists(st.text("aabA é\n", max_size=12), min_size=3, max_size=3))
def test_the_matches_are_those_of_re(pattern, texts):
    linear = LinearPattern(pattern)
    assert [linear.spans(text) for text in texts] == [expected(pattern, text) for text in texts]


@pytest.mark.parametrize(
    "pattern", ["a*", "a*?", "(a*)*b?", "(|a)+", "(a|)*b", "(?i)A+|", "(?!)|a"]
)
def test_so_are_they_where_a_match_may_be_empty(pattern):
    assert LinearPattern(pattern).spans("aab ba") == expected(pattern, "aab ba")


@pytest.mark.parametrize(
    "pattern", [r"(\w+)+!", "(a|a)*!", r"\w*\w*\w*\w*!", r"(?=(a+)+!)a", r"\w+!"]
)
def test_no_pattern_hangs(pattern):
    assert len(rule_tokenizer(pattern + r"|\S").tokenize("a" * 200_000)) == 200_000


@pytest.mark.parametrize(
    ("pattern", "message"),
    [(r"(a+)\1", "refers back"), ("((a{99}){99}){99}", "too long"), (r"(?=\w*)\w", "too far")],
)
def test_what_cannot_be_linear_is_refused(pattern, message):
    with pytest.raises(ValueError, match=message):
        LinearPattern(pattern).spans("a" * 10_000)
