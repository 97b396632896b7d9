"""Train a parser, and an entity model on its trunk, on a treebank and a teacher's labels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from outspace._core.scoring import FEWEST_VIEWS, MOST_VIEWS
from outspace.distillation import student
from outspace.distillation.teachers.soft_labels import TOP, SoftLabels
from outspace.distillation.teachers.targets import targets_of
from outspace.formats.treebank import GoldSentence, columns_of
from outspace.network import vocabulary
from outspace.network.head import SureWords
from outspace.network.layers import Network
from outspace.network.parser.batches import Noise, TreeText
from outspace.network.parser.fitting import Fitting
from outspace.network.parser.floats import HIDDEN_UNITS, FloatParser, TreeTargets
from outspace.network.text import Numbers, Targets, Text
from outspace.options import Options
from outspace.prediction.predictor import Predictor
from outspace.prediction.tasks import CHUNKING
from outspace.prediction.trees import TreePredictor
from outspace.search.labels import PlainCoding
from outspace.search.trees import Tree
from outspace.support.progress import Progress
from outspace.training.data import Labelled
from outspace.training.parser import MOST_HELD_OUT, schedule_for, unseen
from outspace.training.tree_cost import with_cost
from outspace.training.trees import TreeCoding

_GOLD_SHARE, _MOST_REPEATS = 0.3, 8  # of gold words, beside a teacher's
_N_THREADS = 2
_TAGS = ("upos", "xpos", "feats")


class Silver(NamedTuple):
    """A text with a teacher's labels for each column of a treebank."""

    text: Text
    columns: Mapping[str, SoftLabels]


class Size(NamedTuple):
    """What the student's network is made of."""

    words: int  # that get a row, at most
    units: int | None = None
    vectors: vocabulary.VectorSource | None = None


def train(
    gold: Sequence[GoldSentence],
    dev: Sequence[GoldSentence],
    silver: Silver,
    size: Size,
    options: Options,
) -> tuple[TreePredictor, Predictor | None]:
    """Train the network on most of the text, and the costs on the rest, where it still errs."""
    coding, n_silver = TreeCoding(gold), len(silver.text.lengths)
    settings = replace(Options(seed=options.seed), **student.DEFAULT_OPTIONS)
    entities = None
    if "entities" in columns_of(gold):
        entities = CHUNKING.fit_coding(settings, [x.entities for x in gold if all(x.entities)])
    data = _joined(silver, gold, coding, entities)
    split = student.split_text(data.text, n_silver, cross_validated=False)
    fitting = _fitted(data, split, coding, entities, size, options)
    sure = None if entities is None else _sure_words(fitting)
    network, of_entities = fitting.network.quantize(fitting.sample(), sure)

    tuning = unseen(network, coding, dev, MOST_HELD_OUT)
    model = tuning.model
    if "heads" in silver.columns:
        learning, held_out = (
            tuning._replace(words=data.text.sentences(numbers), trees=_trees(data.take(numbers)))
            for numbers in (split.cost, split.report)
        )
        model = with_cost(tuning if tuning.words else held_out, [learning], options)
    report = {
        "words": sum(map(len, gold)),
        "taught_words": len(silver.text.tokens),
        "epochs": fitting.n_epochs,
    }
    parser = TreePredictor(replace(model, report=report | dict(model.report)), options)
    if entities is None or of_entities is None:
        return parser, None
    taught = silver.columns["entities"]
    return parser, _entity_model(of_entities, entities, taught, data.text, split, settings)


def _fitted(
    data: TreeText,
    split: student.Split,
    coding: TreeCoding,
    entities: PlainCoding | None,
    size: Size,
    options: Options,
) -> Fitting:
    n_taught, n_gold = (int(data.text.lengths[each].sum()) for each in (split.network, split.gold))
    repeats = int(np.clip(_GOLD_SHARE * n_taught / n_gold, 1, _MOST_REPEATS))
    learned = data.take(np.append(split.network, np.tile(split.gold, repeats)))
    schedule = schedule_for(n_taught + n_gold, options)
    # The teacher's text varies more than grafts and swaps could make the treebank's.
    schedule = schedule._replace(noise=Noise(views=schedule.noise.views), n_threads=_N_THREADS)
    # Vectors tell more of a word than its longer affixes do.
    n_views = MOST_VIEWS if size.vectors is None else FEWEST_VIEWS
    chosen = vocabulary.choose(data.text, size.words, size.vectors or (), n_views)
    rng, n_labels = np.random.default_rng(options.seed), len(entities.names) if entities else 0
    shape = coding.tag_set(), len(coding.labels.relations)
    network = FloatParser.new(chosen, *shape, rng, n_labels, size.units or HIDDEN_UNITS)
    total = schedule.epochs * len(learned.text.tokens)
    with (
        threadpool_limits(1, "blas"),
        Progress(
            desc="parser", total=total, unit=" words", unit_scale=True, leave=False, disable=None
        ) as bar,
    ):
        fitting = Fitting(network, schedule, rng, bar.update)
        fitting.run_steadily(learned)
        fitting.cool_down(learned)
    return fitting


def _sure_words(fitting: Fitting) -> SureWords:
    text, targets = fitting.batcher.data
    return fitting.batcher.types.sure_words(targets.entities, np.arange(len(text.lengths)))


def _joined(
    silver: Silver, gold: Sequence[GoldSentence], coding: TreeCoding, entities: PlainCoding | None
) -> TreeText:
    """Return the teacher's sentences and then the gold ones, with their targets."""
    known = coding.encode(gold, TOP).targets
    if entities is not None:
        labels = entities.encode([each.entities for each in gold])
        known = known._replace(entities=Targets.certain(labels, TOP))
    taught = _targets(silver, coding, entities)
    forms = chain(silver.text.sentences(range(len(silver.text.lengths))), (x.forms for x in gold))
    targets = TreeTargets(*map(Targets.joined, zip(taught, known, strict=True)))
    return TreeText(Text.of(forms), targets)


def _targets(silver: Silver, coding: TreeCoding, entities: PlainCoding | None) -> TreeTargets:
    text, columns = silver
    nothing = Targets.certain(np.full_like(text.tokens, -1), TOP)

    def numbered(column: str, numbers: Mapping[Any, int]) -> Targets:
        if column not in columns:
            return nothing
        names, labels, probabilities = columns[column]
        table = np.array([numbers.get(name, 0) for name in names], np.int16)
        is_known = np.array([name in numbers for name in names])
        return Targets(table[labels], probabilities * is_known[labels])

    tags = (columns[x].best() if x in columns else [None] * len(text.tokens) for x in _TAGS)
    fine = (
        coding.fine.get((u, x, None if f == "_" else f), -1) for u, x, f in zip(*tags, strict=True)
    )
    offsets = {name: name for name in columns["heads"].names} if "heads" in columns else {}
    return TreeTargets(
        numbered("upos", coding.coarse),
        Targets.certain(np.fromiter(fine, np.int32), TOP),
        numbered("heads", offsets),
        numbered("deprels", {coding.labels.relations[0]: 0} | coding.labels.numbers),
        nothing if entities is None else targets_of(columns["entities"], text.lengths, entities),
    )


def _trees(data: TreeText) -> list[Tree]:
    """Return each sentence's likeliest arcs. An unknown relation counts as the first."""
    text, offsets = data.text, data.targets.offsets.labels[:, 0]
    places = np.arange(len(offsets)) - text.starts[:-1].repeat(text.lengths)
    heads = np.where(offsets, places + offsets, -1).tolist()
    relations = np.where(offsets, data.targets.relations.best().clip(min=1), 0).tolist()
    arcs = list(zip(heads, relations, strict=True))
    return [arcs[first:end] for first, end in pairwise(text.starts.tolist())]


def _entity_model(
    network: Network,
    coding: PlainCoding,
    soft_labels: SoftLabels,
    text: Text,
    split: student.Split,
    options: Options,
) -> Predictor:
    def labelled(numbers: Numbers) -> Labelled:
        words, best = text.sentences(numbers), iter(soft_labels.take(text.sites(numbers)).best())
        labels: list[Any] = [list(islice(best, len(each))) for each in words]
        return Labelled(words, labels, words, labels)

    trained = student.around(network, CHUNKING, options, coding, labelled(split.cost))
    report = student.evaluate(trained, labelled(split.report)) | dict(trained.model.report)
    model = replace(trained.model, report=report)
    return replace(trained, model=model, vocabulary=student.known_words(text, split))
