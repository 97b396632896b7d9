"""Judge an annotated document by a case of cases/documents.json. Each check lists its faults."""

import json
import re
from pathlib import Path

CASES = json.loads((Path(__file__).parent / "cases/documents.json").read_text(encoding="utf-8"))


def faults(case, annotate):
    return list(CHECKS[case["kind"]](annotate(case["input"]), case["expect"]))


def lemma_faults(doc, expected):
    found = {token.text: token.lemma for token in doc}
    return (f"{word}: {found.get(word)}" for word in expected if found.get(word) != expected[word])


def entity_faults(doc, expected):
    yield from span_faults(doc.text, doc.entities, expected["found"])
    for entity in doc.entities:
        if any(banned in entity.text for banned in expected.get("never", ())):
            yield f"found {entity.text!r}"


def phrase_faults(doc, expected):
    return span_faults(doc.text, doc.noun_phrases, {text: ["NP"] for text in expected["found"]})


def span_faults(text, spans, wanted):
    """Each text must be a span wherever it stands outside a longer one. A final stop is free."""
    longest_first = "|".join(map(re.escape, sorted(wanted, key=len, reverse=True)))
    for place in re.finditer(rf"(?<![^\W_])(?:{longest_first})(?![^\W_])", text):
        near = [span for span in spans if span.start < place.end() and place.start() < span.end]
        if not any(
            span.text.removesuffix(".") == place[0].removesuffix(".")
            and span.label in wanted[place[0]]
            for span in near
        ):
            yield f"{place[0]!r}: {[(span.text, span.label) for span in near]}"


def arc_faults(doc, expected):
    if sum(token.head is None for token in doc) != 1:
        yield "not one root"
    arcs = {
        token.text: (None if token.head is None else doc.tokens[token.head].text, token.deprel)
        for token in doc
    }
    for word, head, relation in expected:
        found_head, found = arcs.get(word, (None, None))
        if (found_head, str(found).partition(":")[0]) != (head, relation.partition(":")[0]):
            yield f"{word}: {found} of {found_head}"


CHECKS = {
    "lemmas": lemma_faults,
    "entities": entity_faults,
    "phrases": phrase_faults,
    "arcs": arc_faults,
}
