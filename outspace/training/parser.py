"""Train a parser: its network first, and then the cost of whole trees."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from outspace._core.scoring import MOST_VIEWS
from outspace.formats.treebank import GoldSentence
from outspace.network import vocabulary
from outspace.network.parser.batches import Noise
from outspace.network.parser.fitting import Fitting, Schedule
from outspace.network.parser.floats import FloatParser
from outspace.network.parser.layers import ParserNetwork
from outspace.network.text import Text
from outspace.options import Options
from outspace.prediction.trees import TreePredictor
from outspace.search.trees import N_WEIGHTS, TreeModel
from outspace.support.progress import Progress
from outspace.training import holdout
from outspace.training.tree_cost import Unseen, with_cost
from outspace.training.trees import TreeCoding, numbered_tree
from outspace.training.upos import train_upos

Sentences = Sequence[GoldSentence]

_FOLD_BLOCKS = 20  # Neighbouring sentences share their rare words, so folds are made of blocks.
_FOLD_EPOCHS = 0.5  # as a share of the main network's
MOST_HELD_OUT, MOST_FOR_COST = 25_000, 100_000  # words
_MOST_FORMS = 40_000


def train_parser(gold: Sentences, dev: Sentences, options: Options) -> TreePredictor:
    """Train a network, a cost and a linear tagger of UPOS.

    A network makes few mistakes on what it has learned, so the cost must learn from others: the
    held-out sentences, and each half of the gold as a network of the other half scores it. Those
    two networks are trained on a second thread.
    """
    coding = TreeCoding(gold)
    learned, held_out = (
        (gold, dev) if _with_trees(dev) or (dev and not _with_trees(gold)) else _split(gold)
    )
    early, everything = coding.encode(learned), coding.encode(gold)
    schedule = schedule_for(_n_words(gold), options)
    trainer = _Trainer(coding, options.seed)
    halves = _halves(learned) if _with_trees(gold) and len(learned) > 1 else []
    total = schedule.epochs * _n_words(gold)
    with (
        threadpool_limits(1 if halves else None, "blas"),
        Progress(
            desc="parser", total=total, unit=" words", unit_scale=True, leave=False, disable=None
        ) as bar,
        ThreadPoolExecutor(1) as second_thread,
    ):
        try:
            pairs = zip(halves, reversed(halves), strict=True)
            folds = [second_thread.submit(trainer.fold, *pair, schedule) for pair in pairs]
            network = trainer.new(everything.text, schedule, bar.update)
            network.run_steadily(early, coding.encode(_sample(held_out, MOST_HELD_OUT)))
            # A part that was held out is learned in the end, so the cost meets it before that.
            earlier = _finished(network) if learned is not gold and schedule.epochs > 1 else None
            network.cool_down(everything)
            others = [future.result() for future in folds]
        finally:
            trainer.is_abandoned = True
    finished = _finished(network)
    tuning = unseen(earlier or finished, coding, held_out, MOST_HELD_OUT)
    model = with_cost(tuning, others, options) if tuning.words else tuning.model
    report = {"words": _n_words(gold), "epochs": network.n_epochs, **model.report}
    tagger = train_upos(gold, coding.labels, options.seed)
    return TreePredictor(replace(model, network=finished, report=report), options, tagger)


@dataclass
class _Trainer:
    """Makes networks for one set of labels."""

    coding: TreeCoding
    seed: int
    is_abandoned: bool = False  # Set it to stop a fold on another thread.

    def new(self, text: Text, schedule: Schedule, report: Callable[[int], object]) -> Fitting:
        rng, n_relations = np.random.default_rng(self.seed), len(self.coding.labels.relations)
        chosen = vocabulary.choose(text, _MOST_FORMS, n_views=MOST_VIEWS)
        network = FloatParser.new(chosen, self.coding.tag_set(), n_relations, rng)
        return Fitting(network, schedule, rng, report)

    def fold(self, own: Sentences, other: Sentences, schedule: Schedule) -> Unseen:
        """Train on one half of the sentences, to score the other."""
        data, epochs = self.coding.encode(own), max(1, int(_FOLD_EPOCHS * schedule.epochs))
        network = self.new(data.text, schedule._replace(epochs=epochs), self._check_abandoned)
        network.run_steadily(data)
        network.cool_down(data)
        return unseen(_finished(network), self.coding, other, MOST_FOR_COST // 2)

    def _check_abandoned(self, n_words: int) -> None:
        if self.is_abandoned:
            raise CancelledError


def _finished(fitting: Fitting) -> ParserNetwork:
    return fitting.network.quantize(fitting.sample())[0]


def unseen(
    network: ParserNetwork, coding: TreeCoding, sentences: Sentences, most_words: int
) -> Unseen:
    """Pair a network, which has no cost yet, with a sample of the sentences that have trees."""
    model = TreeModel(network, coding.labels, np.zeros(N_WEIGHTS, np.float32))
    trees = _with_trees(sentences)
    whole = [each for each in trees if all(each.deprels)]
    return _unseen(model, _sample(whole or trees, most_words))


def search_errors(predictor: TreePredictor, sentences: Sentences) -> dict[str, float]:
    """Compute the figures of `Parser.search_errors`."""
    if not (sentences := _with_trees(sentences)):
        raise ValueError("there are no trees to compare with")
    data = _unseen(predictor.model, sentences)._replace(linear=predictor.linear_tags())
    options = predictor.options
    generation, n_words = data.n_wrong(options, is_judged_by_loss=True), _n_words(sentences)
    return {
        "recurrent_error": data.n_wrong(replace(options, search="none")) / n_words,
        "generation_loss": generation / n_words,
        "selection_loss": (data.n_wrong(options) - generation) / n_words,
    }


def schedule_for(n_words: int, options: Options) -> Schedule:
    """A small treebank is passed over more often, in smaller batches, and with more noise."""
    need = float(np.clip((20_000 / n_words) ** 0.4, 0, 1.2))  # of noise
    return Schedule(
        epochs=options.epochs or int(np.clip(40 * (20_000 / n_words) ** 0.4, 6, 100)),
        batch_sites=int(np.clip(5.5 * n_words**0.5, 32, 2400)),
        dropout=0.2 * need if options.dropout is None else options.dropout,
        noise=Noise(grafts=0.7 * need, swaps=0.55 * need, views=0.25 * need),
    )


def _unseen(model: TreeModel, sentences: Sentences) -> Unseen:
    trees = [numbered_tree(each, model.labels, model.labels.joining_relation) for each in sentences]
    return Unseen(model, [each.forms for each in sentences], trees)


def _split(sentences: Sentences) -> tuple[Sentences, Sentences]:
    """Return the sentences to learn from, and those to hold out. A very few serve as both."""
    parts = holdout.split(np.array([len(each) for each in sentences]), len(sentences))
    return [sentences[at] for at in parts.fitting], [sentences[at] for at in parts.held_out]


def _halves(sentences: Sentences) -> list[Sentences]:
    blocks = np.arange(len(sentences)) * min(_FOLD_BLOCKS, len(sentences)) // len(sentences)
    return [
        [sentences[at] for at in np.flatnonzero(blocks % 2 == half).tolist()] for half in (0, 1)
    ]


def _sample(sentences: Sentences, most_words: int) -> Sentences:
    return sentences[:: max(1, -(-_n_words(sentences) // most_words))]


def _with_trees(sentences: Sentences) -> Sentences:
    return [each for each in sentences if each.heads is not None]


def _n_words(sentences: Sentences) -> int:
    return sum(map(len, sentences))
