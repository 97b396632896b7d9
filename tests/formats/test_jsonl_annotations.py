"""The compiled lines of `annotate`, against the json module."""

import json

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from outspace.annotation.document import Document, Labels
from outspace.formats.jsonl import write_annotations
from outspace.tokenization.segments import Segments

ODD = '"\\\x00\x08\t\n\x0b\x0c\r\x1f\x7f\x85\u2028\u2029\ud800\udfffé😀a'
WORDS = st.text(st.sampled_from(ODD), min_size=1, max_size=3)


def plainly(document, offset, n_before, file):
    def spelt(row):
        return row._asdict() | {"start": offset + row.start, "end": offset + row.end}

    tokens = [
        spelt(token) | {"head": None if token.head is None else n_before + token.head, "odd": tag}
        for token, tag in zip(document.tokens, document.tags["odd"], strict=True)
    ]
    for sentence, own in zip(document.sentences, document.by_sentence(tokens), strict=True):
        fields = {"file": file} if file else {}
        fields |= spelt(sentence) | {"tokens": own, "first_token": n_before}
        n_before += len(own)
        for name in ("entities", "chunks", "noun_phrases"):
            spans = getattr(document, name)
            fields[name] = [spelt(x) for x in spans if sentence.start <= x.start < sentence.end]
        line = json.dumps(fields, ensure_ascii=False)
        for line_break in "\x85\u2028\u2029":
            line = line.replace(line_break, json.dumps(line_break)[1:-1])
        yield f"{line}\n".encode(errors="backslashreplace")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=4), max_size=3), st.none() | WORDS)
def test_the_bytes_are_those_of_the_json_module(sentences, file):
    text = " ".join(word for words in sentences for word in words)
    document = Document(text, Segments.of(sentences, text))
    numbers = np.arange(len(document), dtype=np.int32)
    document.heads = numbers - 1
    document.columns = {
        "lemma": Labels.of([word[::-1] for word in document.segments.words]),
        "xpos": Labels(numbers % 3, [7, -1, 2**70]),
        "odd": Labels(numbers % 4, [True, 0.5, ("a", "\u2028"), None]),
        "entity": Labels(numbers % 3, ['B-"', 'I-"', "O"]),
        "chunk": Labels(numbers % 2, ["B-NP", "B-VP"]),
    }
    expected = b"".join(plainly(document, 2**40, 9, file))
    assert write_annotations(document, 2**40, 9, file) == expected
