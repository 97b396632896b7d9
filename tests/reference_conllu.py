"""A slow, obvious CoNLL-U writer, and a made-up pipeline with trees and multiword tokens."""

import re
import unicodedata
from itertools import groupby, pairwise

import numpy as np

from outspace.annotation.document import Labels
from outspace.components.base import Component
from outspace.pipelines import Pipeline
from outspace.storage import contents
from outspace.support.state import State
from outspace.tokenization.base import Tokenizer
from outspace.tokenization.rules import ENGLISH
from outspace.tokenization.segments import Segments

PARTS = {"du": ["de", "le"], "dámelo": ["da", "me", "lo"]}


class Saved:
    def state(self):
        return State({})

    @classmethod
    def from_state(cls, state):
        return cls()


class Expander(Saved, Tokenizer):
    """The English rules, and some multiword tokens."""

    def split(self, text, sentences=True):
        return self._expanded(ENGLISH.split(text, sentences))

    def split_lines(self, text):
        return self._expanded(ENGLISH.split_lines(text))

    def _expanded(self, segments):
        parts = [PARTS.get(word, [word]) for word in segments.words]
        sizes = np.array(list(map(len, parts)), np.int64)
        firsts = np.append(0, sizes.cumsum())[segments.sentence_starts]
        words = [word for each in parts for word in each]
        return Segments(words, segments.starts.repeat(sizes), segments.ends.repeat(sizes), firsts)


class Chains(Saved, Component):
    """Hangs each word from the one before it."""

    writes = ("upos", "feats", "lemma", "head", "deprel")

    def apply(self, document):
        words = document.segments.words
        document.heads = np.arange(len(words), dtype=np.int32) - 1
        document.heads[document.segments.sentence_starts[:-1]] = -1
        is_root = (document.heads < 0).astype(np.int32)
        document.columns = {
            **document.columns,
            "upos": Labels(is_root, ("NOUN", "VERB")),
            "feats": Labels(is_root, ("NumType=Card|Number=Sing", None)),
            "lemma": Labels.of([word.lower() for word in words]),
            "deprel": Labels(is_root, ("dep", "root")),
        }


def toy_pipeline(monkeypatch):
    """Return a pipeline of both, which model files can hold for the length of a test."""
    for table, kind in ((contents.TOKENIZERS, Expander), (contents.COMPONENTS, Chains)):
        monkeypatch.setattr(contents, kind.__name__, kind, raising=False)
        monkeypatch.setattr(kind, "__module__", contents.__name__)
        monkeypatch.setitem(table, kind.__name__.lower(), f"storage.contents:{kind.__name__}")
    return Pipeline([Chains()], Expander(), "made up")


def write(doc):
    """Spell a document of words with no whitespace, and with no spans, as `annotate` does."""
    lines, done = [], 0
    starts = sorted({token.start for token in doc.tokens})
    following = dict(pairwise([*starts, None]))
    for number, sentence in enumerate(doc.sentences, 1):
        rows, text, at = [], "", 0
        for (start, end), group in groupby(sentence.tokens, lambda token: token[1:3]):
            words, is_joined = list(group), following[start] == end
            misc = "SpaceAfter=No|" * is_joined + f"TokenRange={start}:{end}"
            text += doc.text[start:end] + " " * (not is_joined)
            if len(words) > 1:
                rows.append([f"{at + 1}-{at + len(words)}", doc.text[start:end], *"_" * 7, misc])
            for word in words:
                at += 1
                head = 0 if word.head is None else word.head - done + 1
                feats = "|".join(sorted((word.feats or "_").split("|"), key=str.lower))
                cells = [at, word.text, word.lemma, word.upos, word.xpos, feats, head, word.deprel]
                rows.append([*cells, None, misc if len(words) == 1 else None])
        done += at
        lines += [f"# sent_id = {number}", f"# text = {text.strip()}"]
        lines += ["\t".join("_" if cell is None else str(cell) for cell in row) for row in rows]
        lines.append("")
    whole = re.sub("[\ud800-\udfff]", "\ufffd", "".join(f"{line}\n" for line in lines))
    return unicodedata.normalize("NFC", whole)
