"""The two policies for spans that miss the edges of tokens."""

from outspace.tokenization.alignment import align
from outspace.tokenization.rules import segment

TEXT = "Ryeside won. Go home."
SPANS = [(0, 3, "A"), (8, 15, "B")]


def test_cutting_tokens_keeps_every_span():
    aligned = align(TEXT, segment(TEXT), SPANS, "cut tokens")
    (sentence,) = aligned.sentences
    assert sentence[:5] == [
        ("Rye", "B-A"),
        ("side", "O"),
        ("won", "B-B"),
        (".", "I-B"),
        ("Go", "I-B"),
    ]
    assert aligned.inexact == aligned.divided == []


def test_widening_spans_keeps_every_token_and_sentence():
    aligned = align(TEXT, segment(TEXT), SPANS, "widen spans")
    assert aligned.sentences == [
        [("Ryeside", "B-A"), ("won", "B-B"), (".", "I-B")],
        [("Go", "B-B"), ("home", "O"), (".", "O")],
    ]
    assert (aligned.inexact, aligned.divided) == (SPANS[:1], SPANS[1:])


def test_a_cut_does_not_move_the_start_of_a_later_sentence():
    aligned = align(TEXT, segment(TEXT), [(1, 3, "A")], "cut tokens")
    assert [len(sentence) for sentence in aligned.sentences] == [5, 3]
