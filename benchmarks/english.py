"""The accuracy and speed of the bundled English models, beside spaCy's and other taggers."""

from __future__ import annotations

import filecmp
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from itertools import repeat
from operator import attrgetter
from pathlib import Path
from typing import Any

import baselines
import loaders
import report
import timing
from loaders import Sentences
from peers import Nltk, Rustling, Spacy
from report import MEGABYTES, RATE, TIMES, Figure
from runs import Run
from speed import calls, peer_pass, time_to_start
from tasks import Split

import outspace
from outspace import metrics, spans
from outspace._core.scoring import kernel_names, use_kernels
from outspace.annotation.document import Document, Labels
from outspace.cli.evaluate_pipeline import from_gold_words, from_raw_text
from outspace.components.lemmas import lemmas_of
from outspace.formats.treebank import read_treebank
from outspace.pipelines import annotator_of

_SPACY = {"spaCy small": "en_core_web_sm", "spaCy large": "en_core_web_lg"}
_WHOLE_SPACY = ("tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer", "ner")
_EVERYTHING = ("tokens", "sentences", "entities", "noun_phrases")
_ROUNDS = 3
_EWT = "ud-ewt/en_ewt-ud-{}.conllu"
_OTHER_TREEBANKS = ("en_lines", "en_partut", "en_gentle")
# Each corpus's names for people, organisations and places.
_TYPES = {
    "PER": "PER PERSON person politician scientist writer researcher musicalartist",
    "ORG": "ORG corporation group organisation university politicalparty band",
    "LOC": "LOC GPE FAC location country",
}
_COARSE = {fine: coarse for coarse, names in _TYPES.items() for fine in names.split()}
_CROSSNER = ("ai", "literature", "music", "politics", "science")


def _part(split: Split) -> Any:
    return "test" if split == "test" else "dev"


@cache
def _spacy(package: str, *components: str) -> Any:
    import spacy

    return spacy.load(package, enable=components)


def _docs(package: str, components: str, sentences: list[list[str]]) -> list[Any]:
    from spacy.tokens import Doc

    nlp = _spacy(package, *components.split())
    return list(nlp.pipe(Doc(nlp.vocab, words) for words in sentences))


def _installed() -> dict[str, str]:
    return {name: package for name, package in _SPACY.items() if find_spec(package)}


def _recased(sentences: Sentences, case: Callable[[str], str]) -> Sentences:
    return [[(case(token[0]), token[-1]) for token in sentence] for sentence in sentences]


def _alone(model: Any, data: Sentences) -> str:
    return f"without search {100 * model.with_search(search='none').score(data):.2f}"


def tags(split: Split) -> list[Figure]:
    def figure(title: str, name: str, data: Sentences) -> Figure:
        peers, attribute = {}, "tag_" if name == "en-pos" else "pos_"
        for peer, package in _installed().items():
            docs = _docs(package, "tok2vec tagger attribute_ruler", loaders.words(data))
            found = [[getattr(token, attribute) for token in doc] for doc in docs]
            peers[peer] = 100 * metrics.token_scores(loaders.labels(data), found).accuracy
        model = outspace.load(name)
        accuracy = 100 * model.score(data)
        return Figure(f"`{name}`, {title}", accuracy, note=_alone(model, data), peers=peers)

    xpos, chunker = loaders.ewt(_part(split)), outspace.load("en-chunk")
    chunks = _recased(loaders.conll2000("test" if split == "test" else "train"), str)
    return [
        figure("EWT", "en-pos", xpos),
        figure("EWT in lower case", "en-pos", _recased(xpos, str.lower)),
        figure("EWT in capitals", "en-pos", _recased(xpos, str.upper)),
        figure("WSJ sample, files 160-199", "en-pos", loaders.wsj("test")),
        figure("EWT", "en-upos", loaders.ewt(_part(split), "upos")),
        Figure("`en-chunk`, CoNLL-2000 F1", 100 * chunker.f1(chunks), note=_alone(chunker, chunks)),
        Figure("The phrases of `en`, CoNLL-2000 F1", _phrases_f1(chunks)),
    ]


def _phrases_f1(data: Sentences) -> float:
    doc = annotator_of(outspace.load("en")).apply(Document.of_tokens(loaders.words(data)))
    found = doc.by_sentence(doc.columns["chunk"].tolist())
    return 100 * metrics.chunk_scores(loaders.labels(data), found).overall.f1


def trees(split: Split) -> list[Figure]:
    """The CoNLL 2018 scores of `en`. It has learned from none of the treebanks but EWT."""
    en, ewt = outspace.load("en"), read_treebank(loaders.corpus(_EWT.format(_part(split))))
    raw, given = from_raw_text(en, ewt), from_gold_words(en, ewt)
    alone = from_gold_words(en.with_search(search="none"), ewt)
    figures = [
        Figure(
            f"EWT, {name}",
            100 * raw[name].f1,
            peers={"Gold words": 100 * given[name].f1, "Without search": 100 * alone[name].f1},
        )
        for name in ("Words", "Sentences", "UPOS", "XPOS", "UFeats", "Lemmas", "UAS", "LAS")
    ]
    for name in _OTHER_TREEBANKS if split == "test" else _OTHER_TREEBANKS[:2]:
        gold = read_treebank(loaders.corpus(f"ud/{name}/{name}-ud-{_part(split)}.conllu.gz"))
        raw, given = from_raw_text(en, gold), from_gold_words(en, gold)
        peers = {"Gold words": 100 * given["LAS"].f1}
        figures.append(Figure(f"{name}, LAS", 100 * raw["LAS"].f1, peers=peers))
    return figures


def lemmas(split: Split) -> list[Figure]:
    lines = loaders.corpus(f"ud-ewt/en_ewt-ud-{_part(split)}.conllu").read_text("utf-8").split("\n")
    gold = [row[2] for row in (line.split("\t") for line in lines) if row[0].isdigit()]
    sentences = loaders.words(loaders.ewt(_part(split)))

    def accuracy(found: list[str]) -> float:
        return 100 * metrics.token_scores([gold], [found]).accuracy

    tagged = (pair for each in outspace.load("en-pos").tag_sents(sentences) for pair in each)
    components = "tok2vec tagger attribute_ruler lemmatizer"
    peers = {
        name: accuracy([t.lemma_ for doc in _docs(package, components, sentences) for t in doc])
        for name, package in _installed().items()
    }
    words, tags = zip(*tagged, strict=True)
    return [Figure("Lemmas, EWT", accuracy(lemmas_of(list(words), Labels.of(tags))), peers=peers)]


def coarse_name(words: list[str], start: int, end: int, label: str) -> tuple[int, int, str] | None:
    """A person, organisation or place, without a leading "the" or a final possessive."""
    start += end - start > 1 and words[start].lower() == "the"
    end -= end - start > 1 and words[end - 1].lower() in ("'s", "’s", "'", "’")
    return (start, end, _COARSE[label]) if label in _COARSE else None


def _names_f1(data: Sentences, found: list[list[Any]]) -> float:
    words = loaders.words(data)
    gold, guessed = (
        {
            (n, x)
            for n, each in enumerate(side)
            for span in each
            if (x := coarse_name(words[n], *span))
        }
        for side in (map(spans.decode, loaders.labels(data)), found)
    )
    return 200 * len(gold & guessed) / (len(gold) + len(guessed))


def entities(split: Split) -> list[Figure]:
    part, model, is_test = _part(split), outspace.load("en-ner"), split == "test"
    uner = loaders.entities(f"uner-ewt/en_ewt-ud-{part}.iob2")
    corpora = {
        "UNER EWT": uner,
        "UNER EWT in lower case": _recased(uner, str.lower),
        "CrossNER": loaders.entities(*(f"crossner/{each}/{part}.txt" for each in _CROSSNER)),
        "WNUT-17": loaders.entities(
            f"wnut17/emerging.{'test.annotated' if is_test else 'dev.conll'}"
        ),
        "SEC filings": loaders.entities(f"sec-filings/FIN{3 if is_test else 5}.txt"),
    }
    figures = []
    for title, data in corpora.items():
        words = loaders.words(data)
        peers = {
            name: _names_f1(data, [[(e.start, e.end, e.label_) for e in doc.ents] for doc in docs])
            for name, package in _installed().items()
            for docs in [_docs(package, "ner", words)]
        }
        ours, alone = (
            _names_f1(data, list(map(each.spans, words)))
            for each in (model, model.with_search(search="none"))
        )
        figures.append(Figure(title, ours, "{:.1f}", f"without search {alone:.1f}", peers))
    return figures


def _scaled(n: int, split: Split) -> int:
    return n // 100 if split == "quick" else n


def _bundled(name: str, sentences: list[list[str]], **search: Any) -> timing.Pass:
    return calls(lambda: outspace.load(name, **search).tag, sentences, sum(map(len, sentences)))


def _compared(title: str, ours: float, peers: dict[str, float]) -> list[Figure]:
    """From seconds a word."""
    rates = {name: 1 / seconds for name, seconds in peers.items()}
    ratios = {name: seconds / ours for name, seconds in peers.items()}
    return [
        Figure(f"{title}: words a second", 1 / ours, RATE, peers=rates),
        Figure(f"{title}: outspace is faster by", 1, TIMES, peers=ratios),
    ]


def tagging_speed(split: Split) -> list[Figure]:
    """The slow peers keep no cache, so their rate on the first words stands for all."""
    sentences = loaders.plain_sentences(_scaled(2_000_000, split))
    n_words = {Nltk: 50_000, Rustling: 200_000, Spacy: 10_000}
    passes = {
        kind.name: peer_pass(
            baselines.trained(kind, Run("EWT", split)), loaders.first(sentences, _scaled(n, split))
        )
        for kind, n in n_words.items()
        if kind.installed()
    }
    passes["ours"] = _bundled("en-pos", sentences)
    passes["alone"] = _bundled("en-pos", sentences, search="none")
    passes["floor"] = calls(lambda: _paired, sentences, sum(map(len, sentences)))
    times = timing.interleaved(passes, _ROUNDS)
    ours, alone, floor = map(times.pop, ("ours", "alone", "floor"))
    return [
        *_compared("`en-pos`", ours, times),
        Figure("Time with search, against none", ours / alone, TIMES),
        Figure("Time against a call that only builds the tuples", ours / floor, TIMES),
    ]


def _paired(words: list[str]) -> list[tuple[str, str]]:
    return list(zip(words, repeat("NN")))


def _piped(work: Callable[[], Any], n_words: int) -> timing.Pass:
    return lambda: timing.seconds(lambda: deque(work(), 0)) / n_words


def entity_speed(split: Split) -> list[Figure]:
    """spaCy gets batches, which are its fastest way; outspace gets a sentence a call."""
    sentences = loaders.plain_sentences(_scaled(2_000_000, split))
    few = loaders.first(sentences, _scaled(20_000, split))
    passes = {
        "ours": _bundled("en-ner", sentences),
        "spaCy small": _piped(partial(_docs, "en_core_web_sm", "ner", few), sum(map(len, few))),
    }
    times = timing.interleaved(passes, _ROUNDS)
    return _compared("`en-ner`", times.pop("ours"), times)


def _spacy_pass(paragraphs: list[str], *components: str) -> timing.Pass:
    """spaCy's small pipeline in batches, which are its fastest way."""
    work = partial(_spacy("en_core_web_sm", *components).pipe, paragraphs)
    return _piped(work, len(" ".join(paragraphs).split()))


def _annotating(paragraphs: list[str], *fields: str) -> timing.Pass:
    """A paragraph a call, with these lists made."""

    def load() -> Callable[[str], Any]:
        annotate, read = outspace.load("en").annotate, attrgetter(*fields)
        return lambda text: read(annotate(text))

    return calls(load, paragraphs, len(" ".join(paragraphs).split()))


def annotation_speed(split: Split) -> list[Figure]:
    """spaCy gets the first paragraphs, and only the components that give the same."""
    paragraphs, figures = loaders.paragraphs(_scaled(500_000, split)), []
    for title, fields, components in (
        ("`annotate`, entities", ["entities"], ["ner"]),
        ("`annotate`, everything", _EVERYTHING, _WHOLE_SPACY),
    ):
        passes = {
            "ours": _annotating(paragraphs, *fields),
            "spaCy small": _spacy_pass(paragraphs[: len(paragraphs) // 40], *components),
        }
        times = timing.interleaved(passes, _ROUNDS)
        figures += _compared(title, times.pop("ours"), times)
    return figures


def kernels(split: Split) -> list[Figure]:
    """What this processor's instructions gain over AVX2, or over plain loops."""
    paragraphs, names = loaders.paragraphs(_scaled(100_000, split)), kernel_names()[1:]
    timed = _annotating(paragraphs, *_EVERYTHING)
    passes = {name: lambda name=name: use_kernels(name) or timed() for name in names}
    times = timing.interleaved(passes, _ROUNDS)  # which ends with the default
    return [Figure(f"`annotate` with {x}: words a second", 1 / times[x], RATE) for x in names]


def command_speed(split: Split) -> list[Figure]:
    """The whole process, from a file to CoNLL-U, beside spaCy's time in memory alone."""
    paragraphs, peaks = loaders.paragraphs(_scaled(5_000_000, split)), dict[int, float]()
    text, command = "\n\n".join(paragraphs), [sys.executable, "-m", "outspace", "annotate"]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "text.txt")).write_text(text, encoding="utf-8")

        def whole(threads: int) -> float:
            flags = ["--output", "conllu", "--threads", threads, path]
            seconds, peaks[threads] = timing.process([*command, *flags], f"{path}.{threads}")
            return seconds / len(text.split())

        passes = {threads: partial(whole, threads) for threads in (1, 2)}
        peer = _spacy_pass(paragraphs[: len(paragraphs) // 200], *_WHOLE_SPACY)
        one, two, theirs = timing.interleaved({**passes, 0: peer}, rounds=1).values()
        if not filecmp.cmp(f"{path}.1", f"{path}.2", shallow=False):
            raise AssertionError("a second thread changes the output")
    return [
        *_compared("`outspace annotate`", one, {"spaCy small": theirs}),
        Figure("Speed with two threads, against one", one / two, TIMES),
        *(Figure(f"Peak memory with --threads {n}", peaks[n], MEGABYTES) for n in peaks),
        time_to_start("`outspace annotate`", [*command, "--output", "conllu"], split),
    ]


def annotation_threads(split: Split) -> list[Figure]:
    """A paragraph a text. The documents are dropped as they come, or first read whole."""
    paragraphs = loaders.paragraphs(_scaled(500_000, split))
    few = paragraphs[:1000]
    if list(outspace.annotate_all(few, threads=2)) != list(map(outspace.annotate, few)):
        raise AssertionError("annotate_all differs from annotate")

    def gain(title: str, use: Callable[[Any], Any]) -> Figure:
        def work(threads: int) -> Any:
            return map(use, outspace.annotate_all(paragraphs, threads))

        passes = {threads: _piped(partial(work, threads), 1) for threads in (1, 2)}
        one, two = timing.interleaved(passes, _ROUNDS).values()
        return Figure(f"{title}: two threads against one", one / two, TIMES)

    making = gain("The same, making every token and span", attrgetter(*_EVERYTHING))
    return [gain("`annotate_all`", len), making]


if __name__ == "__main__":
    items = [trees, tags, lemmas, entities, tagging_speed, entity_speed, annotation_speed]
    report.main(__doc__, [*items, annotation_threads, kernels, command_speed], jobs=1)
