"""Entities of OntoNotes' 18 types, which no open corpus has, from spaCy's largest model."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from outspace.distillation.teachers.spacy import doc_of
from outspace.distillation.teachers.transformer import quantize_in_place
from outspace.spans import Span
from outspace.support.atomic import replacing

_PART = 500  # sentences
_COARSE = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}
_FINE = {"PER": "PERSON", "ORG": "ORG", "LOC": "GPE"}
_SIGNS = ("$", "€", "£", "¥", "₹", "US$", "A$", "C$", "HK$", "NZ$")
_ROLES = """
    adviser advisor affiliate agent agreement appellant appellee borrower buyer client company
    consultant contractor corporation customer defendant developer distributor employee employer
    executive franchisee franchisor guarantor issuer landlord lender lessee lessor licensee licensor
    manufacturer owner partner party petitioner plaintiff provider purchaser recipient reseller
    respondent seller sponsor supplier tenant trustee vendor veteran
""".split()  # The list is model-written.


def found_in(sentences: list[list[str]], folder: Path) -> list[list[Span]]:
    """Model-labelled spans. Finished parts are kept in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    found = []
    for start in range(0, len(sentences), _PART):
        part = sentences[start : start + _PART]
        path = folder / f"{hashlib.sha256(json.dumps(part).encode()).hexdigest()[:20]}.json"
        if not path.exists():
            contents = json.dumps(_label(part))
            with replacing(path) as file:
                file.write(contents.encode())
        found += [[Span(*span) for span in spans] for spans in json.loads(path.read_text())]
    return found


def corrected(words: list[str], guessed: list[Span], certain: list[Span]) -> list[Span]:
    """Let Universal NER's annotators decide on people, organisations and places.

    The model keeps the other types, the kind of a place, and OntoNotes' wider boundaries.
    """
    kept = []
    for span in certain:
        alike = [
            guess
            for guess in guessed
            if _overlap(guess, span) and _COARSE.get(guess.label) == span.label
        ]
        same = [guess for guess in alike if coarse(words, guess) == coarse(words, span)]
        label = alike[0].label if alike else _FINE[span.label]
        kept.append(same[0] if same else span._replace(label=label))
    apart: list[Span] = []
    for span in kept + [guess for guess in guessed if guess.label not in _COARSE]:
        if not any(_overlap(span, other) for other in apart):
            apart.append(span)
    return sorted(apart)


def conventional(words: Sequence[str], found: list[Span]) -> list[Span]:
    """Mend two habits of spaCy's model that users report as faults.

    It leaves the sign out of most sums of money, and takes a contract's word for a party as a name.
    """
    kept: list[Span] = []
    for span in found:
        start, end, label = span
        if (
            label == "MONEY"
            and start > (kept[-1].end if kept else 0)
            and words[start - 1] in _SIGNS
        ):
            span = span._replace(start=start - 1)
        start, end, _ = coarse(words, span) if label in _COARSE else span
        if end - start > 1 or words[start].lower().removesuffix("s") not in _ROLES:
            kept.append(span)
    return kept


def coarse(words: Sequence[str], span: Span) -> Span:
    """As Universal NER would have it: without a leading "the", a possessive or another type."""
    start, end, label = span
    start += end - start > 1 and words[start].lower() == "the"
    end -= end - start > 1 and words[end - 1].lower() in ("'s", "’s", "'", "’")
    return Span(start, end, _COARSE.get(label, ""))


def _overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end


@cache
def _model() -> Any:
    """In eight bits, which is faster and changes about one entity in thirty."""
    import spacy

    nlp = spacy.load("en_core_web_trf", enable=["transformer", "ner"])
    for layer in nlp.get_pipe("transformer").model.walk():
        for shim in layer.shims:
            quantize_in_place(shim._model)
    return nlp


def _label(sentences: list[list[str]]) -> list[list[Span]]:
    nlp = _model()
    docs = [doc_of(nlp, words) for words in sentences]
    list(nlp.pipe(sorted(docs, key=len), batch_size=24))
    return [[Span(each.start, each.end, each.label_) for each in doc.ents] for doc in docs]
