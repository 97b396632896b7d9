"""Slow, obvious versions of the compiled loops over words and spans."""

from outspace.components.mentions import PEOPLE, Mention, Name


def repeated_names(words, entities, types):
    plain = [word.title() if len(word) > 3 and word.isupper() else word for word in words]
    witnesses = {}
    for span in entities:
        if span.label in types:
            for form in _forms(tuple(plain[span.start : span.end]), span.label):
                witnesses.setdefault(form, {}).setdefault(span.label, []).append(span)
    mentions = {}
    for mention in _mentions(plain, entities, witnesses):
        mentions.setdefault(tuple(plain[mention.start : mention.end]), []).append(mention)
    names = (Name(form, witnesses[form], own) for form, own in mentions.items())
    return [name for name in names if len({span[:2] for span in _all_spans(name)}) > 1]


def is_disputed(name):
    return len({span.label for span in _all_spans(name)}) > 1


def _all_spans(name):
    return [*name.mentions, *(span for spans in name.witnesses.values() for span in spans)]


def _forms(name, kind):
    short = (name[0], name[-1]) if kind in PEOPLE else name[:1]
    return {name, *((word,) for word in short if word[0].isupper() and word != "The")}


def _mentions(words, entities, forms):
    start = 0
    while start < len(words):
        ahead = [span for span in entities if span.start >= start]
        limit = ahead[0].start if ahead else len(words)
        options = [Mention(start, end, None) for end in range(limit, start, -1)]
        options = options or [Mention(*ahead[0])]
        known = [each for each in options if tuple(words[start : each.end]) in forms]
        yield from known[:1]
        start = (known or options[-1:])[0].end


def span_marks(spans, starts, ends):
    """Give each word the chunk tag of the first span that touches it."""
    tags = [None] * len(starts)
    for start, end, kind in reversed(spans):
        touched = [at for at in range(len(starts)) if starts[at] < end and ends[at] > start]
        for at in touched:
            tags[at] = ("B-" if at == touched[0] else "I-") + kind
    return tags
