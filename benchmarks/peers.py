"""Other taggers behind one interface.

    peer = Nltk().fit(inputs, labels)   # trains, unless the cache has this very model
    tag = peer.load()                   # a freshly loaded model on every call
    tag(peer.prepare(words))            # one label a word

`prepare` is the work that a timing may leave out, such as building CRFsuite's features.
"""

from __future__ import annotations

import hashlib
import json
import os
import random
import time
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

from store import PEERS

os.environ["RAYON_NUM_THREADS"] = "1"  # rustling reads it once, on first use.

Labels = Sequence[Sequence[str]]
Tag = Callable[[Any], list[str]]


class Peer:
    name: str
    package: str
    settings: Mapping[str, Any] = {}
    model: Path
    training_seconds: float  # of the run that trained it, features aside

    @classmethod
    def installed(cls) -> bool:
        return find_spec(cls.package) is not None

    def fit(self, inputs: Sequence[Any], labels: Labels, *, retrain: bool = False) -> Peer:
        """Train on sentences of words, or find the model that the same data gave before."""
        examples = [self._features(item) for item in inputs]
        digest = hashlib.sha256(repr((self._version(), self.settings)).encode())
        for example in zip(examples, labels, strict=True):
            digest.update(repr(example).encode())
        PEERS.mkdir(parents=True, exist_ok=True)
        self.model = PEERS / f"{self.package}-{digest.hexdigest()[:16]}.model"
        # Written last, so that an interrupted run is never taken for a finished one.
        record = self.model.with_suffix(".seconds")
        if retrain or not record.exists():
            record.unlink(missing_ok=True)
            import_module(self.package)  # NLTK takes seconds, which are not training.
            start = time.perf_counter()
            self._train(examples, labels)
            record.write_text(str(time.perf_counter() - start))
        self.training_seconds = float(record.read_text())
        return self

    def prepare(self, item: Any) -> Any:
        return self._features(item)

    def load(self) -> Tag:
        raise NotImplementedError

    def load_bare(self) -> Callable[[Any], Any]:
        """For timing: the peer's own call, whatever it returns."""
        return self.load()

    def predict(self, inputs: Sequence[Any]) -> list[list[str]]:
        tag = self.load()
        return [tag(self.prepare(item)) for item in inputs]

    def _features(self, item: Any) -> Any:
        return item

    def _version(self) -> str:
        return version(self.package)

    def _train(self, examples: list[Any], labels: Labels) -> None:
        raise NotImplementedError


class Nltk(Peer):
    name, package, settings = "NLTK", "nltk", {"nr_iter": 5}

    def _train(self, examples: list[Any], labels: Labels) -> None:
        from nltk.tag import PerceptronTagger

        random.seed(0)  # It shuffles with the global generator.
        tagger = PerceptronTagger(load=False)
        pairs = zip(examples, labels, strict=True)
        tagger.train([list(zip(*pair, strict=True)) for pair in pairs], **self.settings)
        self.model.write_text(json.dumps(tagger.encode_json_obj()))

    def load_bare(self) -> Callable[[Any], Any]:
        from nltk.tag import PerceptronTagger

        return PerceptronTagger.decode_json_obj(json.loads(self.model.read_text())).tag

    def load(self) -> Tag:
        tag = self.load_bare()
        return lambda words: [label for _, label in tag(words)]


class Crfsuite(Peer):
    """`features` turns an input into string lists or dicts; without it, inputs are those."""

    name, package = "CRFsuite", "pycrfsuite"
    settings: ClassVar = {"max_iterations": 100, "c1": 0.05, "c2": 0.05}

    def __init__(
        self, features: Callable[[Any], list[Any]] = list, iterations: int | None = None
    ) -> None:
        self._features = features
        if iterations:
            self.settings = {**self.settings, "max_iterations": iterations}

    def prepare(self, item: Any) -> Any:
        from pycrfsuite import ItemSequence

        return ItemSequence(self._features(item))

    def _version(self) -> str:
        return version("python-crfsuite")

    def _train(self, examples: list[Any], labels: Labels) -> None:
        from pycrfsuite import Trainer

        trainer = Trainer("lbfgs", self.settings, verbose=False)
        for example, gold in zip(examples, labels, strict=True):
            trainer.append(example, gold)
        trainer.train(str(self.model))

    def load(self) -> Tag:
        from pycrfsuite import Tagger

        tagger = Tagger()
        tagger.open(str(self.model))
        return tagger.tag


class Rustling(Peer):
    name, package, settings = "rustling", "rustling", {"n_iter": 5, "random_seed": 0}

    def _train(self, examples: list[Any], labels: Labels) -> None:
        from rustling.perceptron_pos_tagger import AveragedPerceptron

        tagger = AveragedPerceptron(**self.settings)
        tagger.fit(examples, labels)
        tagger.save(self.model)

    def load(self) -> Tag:
        from rustling.perceptron_pos_tagger import AveragedPerceptron

        tagger = AveragedPerceptron()
        tagger.load(self.model)
        return lambda words: tagger.predict([words])[0]


class Spacy(Peer):
    """The tagger of spaCy's small English pipeline, as its makers trained it."""

    name, package = "spaCy small", "en_core_web_sm"

    def fit(self, inputs: Sequence[Any], labels: Labels, *, retrain: bool = False) -> Peer:
        return self

    def load(self) -> Tag:
        import spacy
        from spacy.tokens import Doc

        nlp = spacy.load(self.package, enable=["tok2vec", "tagger"])
        return lambda words: [token.tag_ for token in nlp(Doc(nlp.vocab, words=words))]
