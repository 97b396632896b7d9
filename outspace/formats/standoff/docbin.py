"""Read spaCy's DocBin (.spacy) through spaCy: its entities, a group of spans, or its tags."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from outspace.errors import FormatError
from outspace.formats import texts
from outspace.formats.lines import open_binary, quote
from outspace.formats.reading import Located, Place, Reading
from outspace.formats.standoff.records import Mark, MarkedText, named_key
from outspace.support.extras import require

_TAGS = {"upos": "pos_", "xpos": "tag_"}
_USUAL_GROUP = "spans.sc"  # spaCy's default


def read(path: Path, reading: Reading) -> Iterator[Located]:
    docs = _load(path)
    layers = [
        *["ents"] * any(doc.ents for doc in docs),
        *sorted({f"spans.{name}" for doc in docs for name, group in doc.spans.items() if group}),
        *(name for name, at in _TAGS.items() if any(getattr(t, at) for d in docs for t in d)),
    ]
    layer = named_key(reading, layers) or (layers or ["ents"])[0]
    if layer not in ("ents", *layers):
        raise FormatError(f"--label names none of its layers, {quote(', '.join(layers))}")
    groups = [name for name in layers if name.startswith("spans.")]
    if layer in groups and layer != reading.label and groups[1:]:
        if _USUAL_GROUP not in groups:
            raise FormatError(f"{quote(' and '.join(groups))} hold spans; choose one with --label")
        layer = _USUAL_GROUP
    if others := [each for each in layers if each != layer]:
        reading.remark(f"took the labels from {layer}, not {' or '.join(others)} (--label)")
    if layer not in _TAGS:
        marked = [_marked(doc, layer, Place(1, number)) for number, doc in enumerate(docs, 1)]
        yield from texts.sentences(marked, reading, are_code_points=True)
        return
    for sentence in (each for doc in docs for each in _sentences(doc)):
        tokens = [(token.text, getattr(token, _TAGS[layer]) or None) for token in sentence]
        yield Located(list(tokens), [1] * len(tokens))


def _load(path: Path) -> list[Any]:
    tokens, vocab = (require(f"spacy.{x}", "spacy", "a .spacy file") for x in ("tokens", "vocab"))
    with open_binary(path) as stream:
        try:
            docs = list(tokens.DocBin().from_bytes(stream.read()).get_docs(vocab.Vocab()))
            for doc in docs:
                doc.to_json()  # spaCy looks strings up late, and finds some damage only then.
            return docs
        except Exception as error:  # spaCy has no error of its own for damage.
            raise FormatError(f"spaCy cannot read this as a DocBin: {quote(str(error))}") from None


def _marked(doc: Any, layer: str, place: Place) -> MarkedText:
    spans = doc.ents if layer == "ents" else doc.spans.get(layer.removeprefix("spans."))
    marks = [Mark(span.start_char, span.end_char, span.label_ or None) for span in spans or ()]
    if layer == "ents":  # A token that is neither in an entity nor outside was never labelled.
        marks += [
            Mark(t.idx, t.idx + len(t), None) for t in doc if not (t.ent_iob or t.text.isspace())
        ]
    offsets = [[(t.idx, t.idx + len(t)) for t in sentence] for sentence in _sentences(doc)]
    text = doc.text
    # To spaCy an empty group says that there is no span, and a missing one says nothing.
    return MarkedText(text, marks, place, spans is not None, texts.segments_at(text, offsets))


def _sentences(doc: Any) -> list[list[Any]]:
    sentences = doc.sents if doc.has_annotation("SENT_START") else [doc]
    return [words for each in sentences if (words := [t for t in each if not t.text.isspace()])]
