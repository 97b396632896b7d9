"""Small noisy tasks, and one way to drive every front end on them.

Here an output is always a flat list of labels, and a position an index into it.
"""

import io
import random
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

import outspace
from outspace import spans

KINDS = ("tagger", "chunker", "sequence", "grid")
METHODS = ("search", "hc", "cascade")
SCHEMES = ("IOB1", "IOB2", "IOBES", "BILOU")
EVERY_MODEL = [pair for pair in product(KINDS, METHODS) if pair != ("grid", "cascade")]
SEARCHING_MODELS = list(product(KINDS, ("search", "hc")))
ROWS, COLS = 3, 4

_WORDS = {
    "DT": ["the", "a", "that"],
    "JJ": ["old", "light", "fast", "green"],
    "NN": ["time", "fruit", "light", "flies", "walks", "green", "fish"],
    "VB": ["flies", "walks", "like", "time", "fish"],
    "IN": ["like", "in", "that"],
}
_PHRASES = {"NP": ["NN", "DT NN", "JJ NN", "DT JJ NN", "NN NN"], "VP": ["VB"], None: ["IN"]}
_CLAUSES = [["NP", "VP"], ["NP", "VP", "NP"], ["NP", "VP", "NP", "NP"], ["NP", "VP", None, "NP"]]


def sentence(rng, scheme):
    """Words, their parts of speech and their chunk tags."""
    tags, chunks = [], []
    for kind in rng.choice(_CLAUSES):
        phrase = rng.choice(_PHRASES[kind]).split()
        chunks += [(len(tags), len(tags) + len(phrase), kind)] * bool(kind)
        tags += phrase
    words = [rng.choice(_WORDS[tag]) for tag in tags]
    return words, tags, spans.encode(chunks, len(tags), spans.Scheme(scheme))


def examples(kind, n, seed=0, scheme="IOB2"):
    """Inputs, and their outputs."""
    if kind == "grid":
        rng = np.random.default_rng(seed)
        masks = [(np.indices((ROWS, COLS))[1] + rng.integers(9)) // 3 % 3 for _ in range(n)]
        inputs = [np.eye(3)[mask] + rng.normal(0, 0.55, (ROWS, COLS, 3)) for mask in masks]
        return inputs, [mask.ravel().tolist() for mask in masks]
    rng = random.Random(seed)
    words, tags, chunks = zip(*(sentence(rng, scheme) for _ in range(n)), strict=True)
    if kind == "sequence":
        words = [[{"word": word, "long": len(word) / 4} for word in each] for each in words]
    return list(words), list(chunks if kind == "chunker" else tags)


def hidden(outputs, share=0.5):
    rng = random.Random(0)
    return [[None if rng.random() < share else label for label in each] for each in outputs]


def flat(output):
    if isinstance(output, np.ndarray) or (output and isinstance(output[0], list)):
        return np.ravel(output).tolist()
    return [each[-1] if isinstance(each, tuple) else each for each in output]


@dataclass
class Toy:
    kind: str
    model: object

    @classmethod
    def new(cls, kind, **options):
        names = ("Tagger", "Chunker", "SequenceLabeler", "GridLabeler")
        return cls(kind, getattr(outspace, names[KINDS.index(kind)])(**options))

    @property
    def is_textual(self):
        return self.kind in ("tagger", "chunker")

    def data(self, inputs, outputs):
        """The arguments of `train` or `fit`."""
        if self.is_textual:
            pairs = zip(inputs, outputs, strict=True)
            return ([list(zip(*pair, strict=True)) for pair in pairs],)
        if self.kind == "grid":
            outputs = [np.reshape(labels, (ROWS, COLS)) for labels in outputs]
        return inputs, outputs

    def fit(self, inputs, outputs, **how):
        train = self.model.train if self.is_textual else self.model.fit
        train(*self.data(inputs, outputs), **how)
        return self

    def position(self, site):
        return divmod(site, COLS) if self.kind == "grid" else site

    def allowed(self, by_site):
        return by_site and {self.position(site): labels for site, labels in by_site.items()}

    def predict(self, item, allowed=None):
        if self.is_textual:
            return flat(self.model.tag(item, self.allowed(allowed)))
        return flat(self.model.predict([item], allowed=[self.allowed(allowed)])[0])

    def nbest(self, item, n, allowed=None):
        found = self.model.nbest(item, n, self.allowed(allowed))
        return [(flat(output), cost) for output, cost in found]

    def confidences(self, item, allowed=None):
        """The probability of each label of the answer."""
        if self.is_textual:
            return flat(self.model.tag(item, self.allowed(allowed), return_conf=True))
        (rows,) = self.model.predict_marginals([item], allowed=[self.allowed(allowed)])
        if self.kind == "grid":
            rows = [dict(zip(self.model.labels, r, strict=True)) for line in rows for r in line]
        return [row[label] for row, label in zip(rows, self.predict(item, allowed), strict=True)]

    def accuracy(self, inputs, outputs):
        predicted = (self.model.tag_sents if self.is_textual else self.model.predict)(inputs)
        return np.mean(np.concatenate(list(map(flat, predicted))) == np.concatenate(outputs))

    def with_search(self, **options):
        return Toy(self.kind, self.model.with_search(**options))

    def saved(self):
        file = io.BytesIO()
        self.model.save(file)
        return file.getvalue()

    def reloaded(self, **functions):
        return Toy(self.kind, outspace.load(io.BytesIO(self.saved()), **functions))


def trained(kind, method="search", scheme="IOB2", **options):
    """Shared between tests, so never train it further: use `reloaded`."""
    return _trained(kind, method, scheme, **options)


@cache
def _trained(kind, method, scheme, **options):
    toy = Toy.new(kind, method=method, epochs=6, **options)
    return toy.fit(*examples(kind, 300, scheme=scheme))
