"""Pickle one of each object that a release's users may have saved.

Run this once with each release installed, from tests/: python -m released.freeze
What it has written is never written again.
"""

import importlib
import pickle
import re
from pathlib import Path

import parsers
import toy_problem
from saved import write as saved

import outspace
from outspace.formats.segments import segment
from outspace.formats.sentences import split_sentences

FOLDER = Path(__file__).parent
TEXT = "The green dog sees a fish. This café likes NASA!"
PROSE = "Ada Byron met the mice in Lima. The dog's owner left."
LISTS = ("tokens", "sentences", "entities", "chunks", "noun_phrases")


def word_features(tokens, i):
    return [f"word={tokens[i]}"]


def objects():
    """What to pickle, from the saved models."""
    from outspace.integrations import nltk
    from outspace.review import Doubt, Suspect

    def model(name):
        return outspace.load(saved.FOLDER / f"{name}.bin")

    tagger, words = model("tagger-search"), outspace.tokenize(TEXT)
    sentences = [tagger.tag(words)]
    chain = outspace.pipeline(tagger, model("chunker-search"))
    perceptron = nltk.PerceptronTagger(load=False, lang="xx")
    names = ("tagger-lexicons", "chunker-iob1", "sequence-hc", "grid-search")
    read = outspace.annotate(PROSE)
    lists = {name: getattr(read, name) for name in LISTS}
    return {name: model(name) for name in names} | {
        "tagger-network": model("tagger-network"),
        "documents": [outspace.annotate(PROSE), read, lists],  # before and after its lists are made
        "records": split_sentences(PROSE),
        "segments": segment(PROSE),
        "untrained": outspace.Chunker(order=1),
        "function": outspace.Tagger(features=word_features).train(sentences),
        "nltk": nltk.load(saved.FOLDER / "chunker-cascade.bin"),
        "perceptron": perceptron.train(sentences),
        "pipeline": chain,
        "chunks": chain(TEXT),
        "explanation": tagger.explain(words),
        "values": [outspace.Span(0, 1, "X"), Doubt(0, ["a"], 0.5), Suspect(0, 1, "A", "B", 0.5)],
        "error": outspace.FormatError("why", "a.conll", 3),
        "corpus": outspace.read("cases/crlf.conll"),
        **with_answers(),
    }


def with_answers():
    """Models that hold their files, each with an input and what it gave."""
    pipeline, parser, problem = parsers.pipeline(), parsers.parser(), toy_problem.trained()
    text = " ".join(re.findall(r"^\d+\t(\S+)", parsers.conllu(8, seed=1), re.MULTILINE))
    doc, strings = pipeline.annotate(text), toy_problem.examples(20, seed=1)[0]
    words = [token.text for token in doc.sentences[0].tokens]
    return {
        "treebank": (pipeline, text, doc, doc.to_dict()),
        "parser": (parser, words, parser.nbest(words, 3)),
        "problem": (problem, strings, problem.predict(strings)),
    }


def main():
    (folder := FOLDER / outspace.__version__).mkdir()
    for name, thing in objects().items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing, protocol=4))


if __name__ == "__main__":
    importlib.import_module("released.freeze").main()  # so that pickles do not name __main__
