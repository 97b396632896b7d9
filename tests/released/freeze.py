"""Record what a release promises: its interface, and pickles of its objects.

Run this once with each release installed, from tests/: python -m released.freeze
What it has written is never written again.
"""

import importlib
import inspect
import json
import pickle
from importlib.metadata import entry_points
from pathlib import Path

import click
from saved import write as saved

import outspace

FOLDER = Path(__file__).parent
# Each module's public names, where it has no __all__.
MODULES = {
    "outspace": "",
    "outspace.chunker": "Chunker",
    "outspace.errors": "FormatError ModelError",
    "outspace.explanation": "",
    "outspace.formats": "",
    "outspace.formats.corpus": "Corpus read",
    "outspace.formats.tokenizer": "tokenize token_offsets",
    "outspace.grid": "GridLabeler",
    "outspace.integrations.dask": "",
    "outspace.integrations.nltk": "",
    "outspace.integrations.spacy": "",
    "outspace.labeler": "SequenceLabeler",
    "outspace.loading": "load",
    "outspace.pipelines": "Chunk Pipeline pipeline",
    "outspace.review": "",
    "outspace.spans": "Span decode",
    "outspace.tagger": "Tagger",
}
TEXT = "The green dog sees a fish. This café likes NASA!"


def word_features(tokens, i):
    return [f"word={tokens[i]}"]


def parameters(function):
    """Each as [name, kind, its default or None if it is required]."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def callables():
    """The parameters of every public function and method. Other names have None."""
    found = {}
    for path, names in MODULES.items():
        module = importlib.import_module(path)
        for name in names.split() or module.__all__:
            things = {name: (thing := getattr(module, name))}
            if inspect.isclass(thing) and not issubclass(thing, Exception):
                members = [each for each in dir(thing) if not each.startswith("_")]
                things |= {f"{name}.{each}": getattr(thing, each) for each in members}
                things[f"{name}.__init__"] = thing.__init__
            for key, each in things.items():
                found[f"{path}:{key}"] = parameters(each) if inspect.isfunction(each) else None
    return found


def commands(name, command):
    """Each flag's spellings, with the values that it must go on accepting."""
    flags = {
        spelling if isinstance(flag, click.Option) else f"argument {at}": {
            "choices": list(getattr(flag.type, "choices", ())),
            "takes a value": not getattr(flag, "is_flag", False),
            "repeats": flag.multiple or flag.nargs == -1,
            "required": flag.required,
        }
        for at, flag in enumerate(command.params)
        for spelling in flag.opts
    }
    found = {name: flags}
    for word, each in getattr(command, "commands", {}).items():
        found |= commands(f"{name} {word}", each)
    return found


def interface():
    own = [each for each in entry_points(group="console_scripts") if "outspace" in each.name]
    front_ends = ("Tagger", "Chunker", "SequenceLabeler", "GridLabeler")
    return {
        "callables": callables(),
        "options": {name: getattr(outspace, name)().get_params() for name in front_ends},
        "commands": {k: v for each in own for k, v in commands(each.name, each.load()).items()},
    }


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
    return {name: model(name) for name in names} | {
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
    }


def main():
    (folder := FOLDER / outspace.__version__).mkdir()
    for part, entries in interface().items():
        lines = (f"{json.dumps(key)}: {json.dumps(entries[key])}" for key in sorted(entries))
        (folder / f"{part}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    for name, thing in objects().items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing, protocol=4))


if __name__ == "__main__":
    importlib.import_module("released.freeze").main()  # so that pickles do not name __main__
