"""The dependency parser, for words that are already split."""

from __future__ import annotations

import io
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any

from outspace._core.scoring import as_tuple
from outspace.errors import blaming
from outspace.frontends.base import check_many
from outspace.frontends.configurable import Configurable
from outspace.options import DEFAULTS, PARSER_OPTIONS, Options, Path
from outspace.prediction.constraints import Allowed, paired, word_of
from outspace.storage import contents
from outspace.storage.contents import Contents
from outspace.storage.opening import write_model
from outspace.support.threads import map_in_order

if TYPE_CHECKING:  # The rest is imported on use, which spares a tagger's start-up.
    from outspace.components.parser import ParserComponent
    from outspace.explanation import Explanation
    from outspace.formats.treebank import Source
    from outspace.prediction.trees import Arc, TreePredictor

    Treebank = Source | Iterable[Source]

_SENTENCES_AT_ONCE = 100


class Parser(Configurable["TreePredictor"]):
    """Gives each word a head and a relation. The result is always one tree, whose arcs may cross.

    A head is a position in the sentence, or None for the root. Costs and the gate are in nats.
    """

    _trained: TreePredictor | None

    def train(self, treebank: Treebank, dev: Treebank | None = None) -> Parser:
        """Learn from CoNLL-U files or folders. Without `dev`, a part is held out."""
        from outspace.formats.treebank import columns_of, read_treebank
        from outspace.training.parser import train_parser

        gold, options = read_treebank(treebank), Options(**self._params)
        if not {"heads", "deprels"} <= set(columns_of(gold)):
            raise ValueError("the treebank has no trees: its HEAD or its DEPREL column is empty")
        held_out = [] if dev is None else read_treebank(dev)
        self._adopt(train_parser(gold, held_out, options))
        return self

    def parse(
        self, words: Iterable[Any], allowed: Allowed = None, return_conf: bool = False
    ) -> list[tuple[Any, ...]]:
        """Return (word, head, relation) for each word, and then the arc's probability if asked.

        `allowed` gives some positions a (head, relation) pair, or a set of them; a relation of
        None is any. Raises ValueError if no tree has those arcs.
        """
        arcs = self._predictor.parse(tokens := as_tuple(words), allowed, return_conf)
        return [(word_of(token), *arc) for token, arc in zip(tokens, arcs, strict=True)]

    def parse_sents(
        self,
        sentences: Iterable[Iterable[Any]],
        threads: int = 1,
        *,
        allowed: Iterable[Allowed] | None = None,
        return_conf: bool = False,
    ) -> list[list[tuple[Any, ...]]]:
        """Parse each sentence, in order. `allowed` has one entry for each."""
        check_many(sentences, "sentences")
        pairs = enumerate(paired(sentences, allowed))

        def parse(batch: list[tuple[int, tuple[Any, Allowed]]]) -> list[list[tuple[Any, ...]]]:
            parsed = []
            for number, (words, given) in batch:
                with blaming(f"sentence {number}"):
                    parsed.append(self.parse(words, given, return_conf))
            return parsed

        batches = iter(lambda: list(islice(pairs, _SENTENCES_AT_ONCE)), [])
        return list(chain.from_iterable(map_in_order(parse, batches, threads)))

    def nbest(
        self, words: Iterable[Any], n: int, allowed: Allowed = None
    ) -> list[tuple[list[Arc], float]]:
        """Return the answer and up to n - 1 other trees, as (head, relation) pairs, with costs."""
        return self._predictor.nbest(as_tuple(words), n, allowed)

    def explain(self, words: Iterable[Any], allowed: Allowed = None) -> Explanation:
        """Return the search's steps for one sentence, and the features that decided. Print it."""
        from outspace.prediction.tree_tracing import trace

        return trace(self._predictor, as_tuple(words), allowed)

    def search_errors(self, treebank: Treebank) -> dict[str, float]:
        """Return shares of wrong arcs: the classifier's, and generation and selection loss.

        Generation loss is that of the best tree that the search meets. Selection loss is what the
        cost adds by picking another.
        """
        from outspace.formats.treebank import read_treebank
        from outspace.training.parser import search_errors

        return search_errors(self._predictor, read_treebank(treebank))

    @property
    def labels(self) -> list[str]:
        """The relations that it can give, the root's first."""
        return list(self._predictor.model.labels.relations)

    def info(self) -> dict[str, Any]:
        """Return its relations, options and size, and what training measured, as plain data."""
        return {"kind": "parser", **component_of(self).info(), "credit": self._predictor.credit}

    def save(self, path: Path | IO[bytes], *, credit: str | None = None) -> None:
        """Write one self-contained file. `credit` says whose data it was trained on."""
        credit = self._predictor.credit if credit is None else str(credit)
        write_model(path, contents.dump(Contents(None, [component_of(self)], credit, "parser")))

    def __getstate__(self) -> dict[str, Any]:
        """The weights travel in the lasting format, so a pickle outlives this release too."""
        if self._trained is None:
            return dict(vars(self))
        self.save(file := io.BytesIO())
        trained = file.getvalue(), vars(self._trained.options), self._trained.model.is_capped
        return {**vars(self), "_trained": trained}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _params={**self._defaults(), **state["_params"]})
        if state["_trained"] is not None:
            saved, options, is_capped = state["_trained"]
            predictor = parser_around(contents.parse(io.BytesIO(saved), {}))._predictor
            model = replace(predictor.model, is_capped=is_capped)
            self._adopt(replace(predictor, model=model, options=Options(**options)))

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: DEFAULTS[name] for name in PARSER_OPTIONS}


def component_of(parser: Parser) -> ParserComponent:
    from outspace.components.parser import TREE_COLUMNS, ParserComponent

    return ParserComponent(parser._predictor, TREE_COLUMNS)


def parser_around(found: Any) -> Parser:
    """Make a Parser of the contents of its file."""
    return Parser._around(replace(found.parts[0].predictor, credit=found.credit))
