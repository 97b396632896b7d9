"""The compiled loops over words and spans give what the rules alone would."""

import re
from itertools import pairwise
from unittest import mock

import numpy as np
import pytest
import reference_text
from hypothesis import given, settings
from hypothesis import strategies as st

from outspace import Span, spans
from outspace._core.strings import Mentions, Spans, WordSet, column_chunks, tagged_lemmas
from outspace.annotation.document import Chunk
from outspace.components import lemmas
from outspace.components.mentions import repeated_names
from outspace.tokenization.english import breaks, words
from outspace.tokenization.english.run_ons import sentences_in
from outspace.tokenization.english.web_words import in_context, split_fully, web_sentences

quickly = settings(max_examples=300, derandomize=True, deadline=None)

WORDS = "dog Bob The We its Regards I a iv Mrs etc No no in pm bldg xkcd rhythm cannot im 5 1990 é"
CHUNKS = st.tuples(
    st.text('("“', max_size=2) | st.just(""),
    st.sampled_from(WORDS.split()),
    st.text(',;:)?!."”', max_size=3) | st.sampled_from(["", ".", "!"]),
    st.sampled_from([" ", " ", " ", "\n", "\n\n", "  "]),
).map("".join)
TEXTS = st.lists(CHUNKS, max_size=8).map("".join)


@quickly
@given(TEXTS)
def test_plain_words_are_split_as_the_penn_rules_would(text):
    assert words.tokenize(text) == words.spaced(text).split()


@quickly
@given(st.lists(TEXTS, max_size=3))
def test_and_as_the_web_rules_would(texts):
    bounds = pairwise(np.cumsum([0, *map(len, texts)]))
    found = web_sentences(text := "".join(texts), bounds)
    split = [in_context(map(split_fully, each.split())) for each in texts if each]
    expected = [sentence for each in split for sentence in sentences_in(each)]
    assert [found.words[a:b] for a, b in pairwise(found.sentence_starts)] == expected
    assert [text[a:b] for a, b in zip(found.starts, found.ends, strict=True)] == found.words


@quickly
@given(TEXTS)
def test_plain_ends_are_where_the_rules_would_end_a_sentence(text):
    def sentences():
        ends = [0, *breaks.breaks_in(text + "\n"), len(text)]
        return [chunks for a, b in pairwise(ends) if (chunks := text[a:b].split())]

    every_mark = re.compile(f"(?={breaks._FIRST.pattern}){breaks._MARK.pattern}", re.X | re.S)
    found = sentences()
    with mock.patch.object(breaks, "_marks_in", every_mark.finditer):
        assert found == sentences()


@pytest.mark.parametrize("tag", ["NN", "NNS", "NNP", "NNPS", "ADD", "VBZ", "MD", "PRP", "DT", "CD"])
def test_a_word_is_its_own_lemma_only_if_the_rules_agree(tag):
    forms = [
        "dog",
        "dogs",
        "an",
        "me",
        "i",
        "n",
        "s",
        "d",
        "ca",
        "wo",
        "feb",
        "iPod",
        "é",
        "1,000",
        "a-b",
    ]
    forms += lemmas._english().exceptions.get(tag, ())
    forms = ["", *(spell(word) for word in forms for spell in (str, str.title, str.upper))]
    found = tagged_lemmas(forms, np.zeros(len(forms), np.int32), [lemmas._table_for(tag)])
    assert found == list(map(lemmas._LemmaCache(tag).__getitem__, forms))


NAME_WORDS = st.sampled_from(["the", "The", "Marsh", "MARSH", "Ada", "ADA", "works"])
RUNS = st.tuples(
    st.lists(NAME_WORDS, min_size=1, max_size=3), st.sampled_from([None, "PER", "ORG", "DATE"])
)


@quickly
@given(st.lists(RUNS, max_size=6), st.booleans())
def test_repeated_names(runs, only_disputed):
    text, entities, types = [], [], {"PER", "ORG"}
    for own, kind in runs:
        entities += [Span(len(text), len(text) + len(own), kind)] if kind else []
        text += own
    expected = reference_text.repeated_names(text, entities, types)
    found = repeated_names(text, range(len(text)), Spans(entities), types, only_disputed)
    assert found == list(filter(reference_text.is_disputed if only_disputed else None, expected))


def test_a_scope_counts_only_its_own_words_and_entities():
    text, entities = ["Marsh"] * 6, Spans([(0, 1, "ORG"), (2, 3, "PER"), (4, 6, "ORG")])
    (name,) = repeated_names(text, range(2, 5), entities, {"PER", "ORG"}, True)
    assert name.witnesses == {"PER": [(2, 3, "PER")]}
    assert name.mentions == [(2, 3, "PER"), (3, 4, None), (4, 5, None)]


TAGS = ["O", *(f"{prefix}-{kind}" for prefix in "BIES" for kind in "XY")]


@quickly
@given(st.lists(st.lists(st.sampled_from(TAGS), max_size=4), max_size=3))
def test_no_chunk_of_a_column_runs_into_the_next_sentence(sentences):
    ids = np.array([TAGS.index(tag) for tags in sentences for tag in tags], np.int32)
    firsts = np.cumsum([0, *map(len, sentences)]).tolist()
    expected = [
        (first + start, first + end, kind)
        for first, tags in zip(firsts[:-1], sentences, strict=True)
        for start, end, kind in spans.decode(tags)
    ]
    assert column_chunks(ids, TAGS, firsts, spans.split).rows(Span) == expected


@quickly
@given(st.lists(st.tuples(st.integers(0, 14), st.integers(1, 6), st.sampled_from("XY"))))
def test_spans_mark_the_words_that_they_touch(drawn):
    rows, starts = sorted((start, start + n, kind) for start, n, kind in drawn), np.arange(0, 15, 3)
    ids, kinds = Spans(rows).marks(starts, starts + 2)
    names = [None, *(f"{prefix}-{kind}" for kind in kinds for prefix in "BI")]
    assert [names[at] for at in ids] == reference_text.span_marks(rows, starts, starts + 2)


@given(st.lists(st.text("abé😀", max_size=4)), st.lists(st.text("abé😀", max_size=4)))
@settings(derandomize=True)
def test_a_word_set_is_a_set(members, text):
    assert WordSet(members).places_in(text) == [at for at, x in enumerate(text) if x in members]


ONE = np.zeros(1, np.int32)


@pytest.mark.parametrize(
    "call",
    [
        lambda: Spans([(0, 2, "X")]).in_text(ONE, ONE),
        lambda: Spans([(-1, 1, "X")]).in_text(ONE, ONE),
        lambda: Spans([(0, 1, "X")]).rows(Chunk),
        lambda: column_chunks(ONE, [], [0, 1], spans.split),
        lambda: column_chunks(ONE, ["O"], [0, 2], spans.split),
        lambda: tagged_lemmas(["a"], ONE, []),
        lambda: tagged_lemmas(["a"], ONE, [None]),
        lambda: tagged_lemmas([1], ONE, [lemmas._table_for("NN")]),
        lambda: Mentions(["a"], range(2), Spans(), [], []),
        lambda: Mentions([None], range(1), Spans([(0, 1, "X")]), ["X"], []),
        lambda: WordSet(["a"]).places_in([1]),
        lambda: web_sentences("a", [(0, 2)]),
    ],
)
def test_what_does_not_fit_is_refused(call):
    with pytest.raises((ValueError, TypeError)):
        call()
