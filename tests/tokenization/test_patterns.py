import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outspace.tokenization import patterns
from outspace.tokenization.patterns import TimedPattern
from outspace.tokenization.rules import rule_tokenizer

ATOMS = st.sampled_from(["a", "b", "A", ".", r"\w", r"\S", "[^a]", "é", "(?i:a)", "(?s:.)"])
PLACES = st.sampled_from(["", "", r"\b", "^", "(?m:$)", "(?<=a)", "(?<![ab]b)", r"\B", "$"])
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
    timed = TimedPattern(pattern)
    assert [timed.spans(text) for text in texts] == [expected(pattern, text) for text in texts]


@pytest.mark.parametrize(
    "pattern", ["a*", "a*?", "(a*)*b?", "(|a)+", "(a|)*b", "(?i)A+|", "(?!)|a"]
)
def test_so_are_they_where_a_match_may_be_empty(pattern):
    assert TimedPattern(pattern).spans("aab ba") == expected(pattern, "aab ba")


@pytest.mark.parametrize(
    "pattern",
    [
        r"\w+|\S",
        r"\b\S+?\b|\s",
        r"[^\W\d_]+|\d+",
        r"(?a)\w+|(?u:\w)",
        "(?i)[a-z]+|ß",
        "(?i)[^ks]+",
        r"""(?P<mark>["'])\w*(?P=mark)|(?i:(\w)\2+)|(<)?\w(?(3)>)""",
        r"(?x) a{e} | [\]\[:&|~^-]+ | \d{1,3000}  # In `regex`, {e} would allow errors.",
    ],
)
def test_and_where_regex_reads_a_pattern_otherwise(pattern):
    text = "हिन्दी e\u0301 x² ılık İ I \u212a\u017f ẞ ss\x1c'it' \"aA' <b> a{e} [:&|~^-] 12\n"
    assert TimedPattern(pattern).spans(text) == expected(pattern, text)


@pytest.mark.parametrize("pattern", [r"(\w+)+!", r"\w*\w*\w*\w*!", r"(?=(a+)+!)a", r"(a+)+\1!"])
def test_nested_repeats_give_their_matches_or_an_error(monkeypatch, pattern):
    tokenizer = rule_tokenizer(pattern + r"|\S")
    assert len(tokenizer.tokenize("a" * 12)) == 12
    monkeypatch.setattr(patterns, "_GRACE", 0.01)
    with pytest.raises(ValueError, match="takes too long"):
        tokenizer.tokenize("a" * 3_000)
    monkeypatch.undo()
    assert tokenizer.tokenize("b c") == ["b", "c"]


def test_many_slow_texts_add_up(monkeypatch):
    monkeypatch.setattr(patterns, "_GRACE", 0.05)
    with pytest.raises(ValueError, match="takes too long"):
        list(map(TimedPattern(r"(\w+)+!|\S").spans, ["a" * 60] * 5_000))


def test_a_pattern_that_would_take_ages_to_compile_is_refused():
    with pytest.raises(ValueError, match="too long"):
        TimedPattern("((a{99}){99}){99}")
