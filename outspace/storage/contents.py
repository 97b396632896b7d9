"""The top level of a model file: one model, or a pipeline's tokenizer, trunks and components."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import IO, Any, NamedTuple

from outspace.components.chain import Part
from outspace.errors import ModelError
from outspace.prediction.predictor import Predictor
from outspace.prediction.problems import ProblemPredictor
from outspace.storage import archive, problems, schema
from outspace.support.arrays import Arrays
from outspace.support.state import State
from outspace.tokenization.base import Tokenizer

# Each class has `state()` and `from_state(state)`. A file can name only these.
TOKENIZERS: dict[str, str] = {
    "english": "tokenization.rules:RuleTokenizer",
    "english-web": "tokenization.rules:WebTokenizer",
    "pattern": "tokenization.rules:PatternTokenizer",
    "learned": "tokenization.learned:LearnedTokenizer",
}
TRUNKS: dict[str, str] = {"words": "network.layers:Trunk"}
COMPONENTS: dict[str, str] = {
    "parser": "components.parser:ParserComponent",
    "english-lemmas": "components.lemmas:EnglishLemmas",
    "english-phrases": "components.phrases:EnglishPhrases",
    "lemmatizer": "components.lemmatizer:LearnedLemmatizer",
    "names": "components.names:KnownNames",
}
_MODEL = "model"  # the kind of a component that is one tagger or chunker


class Contents(NamedTuple):
    tokenizer: Tokenizer | None  # None: each model splits text as it was trained to
    parts: Sequence[Part]
    credit: str = ""
    kind: str = "pipeline"  # or "parser", for one parser that was saved alone


Saved = Predictor | Contents | ProblemPredictor  # what a file may hold


def kind_of(item: Any) -> str:
    """Return the name under which a tokenizer, trunk or component is saved."""
    home = f"{type(item).__module__.removeprefix('outspace.')}:{type(item).__name__}"
    for kind, path in (*TOKENIZERS.items(), *TRUNKS.items(), *COMPONENTS.items()):
        if path == home:
            return kind
    raise ValueError(f"a model file cannot hold a {type(item).__name__}")


def dump(contents: Contents) -> bytes:
    arrays: dict[str, Any] = {}
    trunks: list[Any] = []

    def entry(item: Any, folder: str) -> dict[str, Any]:
        is_model = isinstance(item, Predictor)
        state = State({}, models={"main": item}) if is_model else item.state()
        arrays.update({f"{folder}/{name}": array for name, array in state.arrays.items()})
        models = {}
        for name, model in state.models.items():
            models[name], own = schema.contents(model)
            if models[name]["needs"]:
                raise ValueError(
                    "a pipeline's file cannot hold a model that calls Python functions"
                )
            arrays.update({f"{folder}/models/{name}/{key}": array for key, array in own.items()})
        places = [place for place, trunk in enumerate(trunks) if trunk is state.trunk]
        if state.trunk is not None and not places:
            places = [len(trunks)]
            trunks.append(state.trunk)
        trunk = places[0] if places else None
        return {
            "kind": _MODEL if is_model else kind_of(item),
            "settings": dict(state.settings),
            "models": models,
            "trunk": trunk,
        }

    tokenizer, parts, credit, kind = contents
    document = {
        "kind": kind,
        "credit": credit,
        "tokenizer": tokenizer and entry(tokenizer, "tokenizer"),
        "components": [entry(x, f"components/{n}") for n, x in enumerate(parts)],
        "trunks": [entry(x, f"trunks/{n}") for n, x in enumerate(trunks)],
    }
    return archive.pack(document, arrays)


def parse(file: IO[bytes], functions: Mapping[str, Any], lender: IO[bytes] | None = None) -> Saved:
    """Read what `dump`, `schema.dump` or `problems.dump` wrote. Raises ModelError."""
    with archive.blaming_damage():
        document, arrays = archive.unpack(file, lender)
        if (kind := document["kind"]) in ("pipeline", "parser", "problem") and functions:
            raise ModelError(f"it is a {kind}, which takes no {', '.join(functions)}")
        if kind == "problem":
            return problems.predictor_from(document, arrays)
        if kind in ("pipeline", "parser"):
            return _contents(document, arrays)
    return schema.predictor_from(document, arrays, functions)


def _contents(document: dict[str, Any], arrays: Arrays) -> Contents:
    trunks: dict[int | None, Any] = {None: None}

    def item(entry: dict[str, Any], kinds: Mapping[str, str], folder: str) -> Any:
        models = {
            name: schema.predictor_from(model, _within(arrays, f"{folder}/models/{name}/"), {})
            for name, model in entry["models"].items()
        }
        if entry["kind"] == _MODEL and kinds is COMPONENTS and models["main"].spec.is_text:
            return models["main"]
        if entry["kind"] not in kinds:
            raise ModelError(f"its part {entry['kind']!r:.60} is unknown; upgrade outspace")
        module, name = kinds[entry["kind"]].split(":")
        own = _within(arrays, f"{folder}/")
        state = State(dict(entry["settings"]), own, models, trunks[entry["trunk"]])
        return getattr(import_module(f"outspace.{module}"), name).from_state(state)

    for number, entry in enumerate(document["trunks"]):
        trunks[number] = item(entry, TRUNKS, f"trunks/{number}")
    saved, credit = document["tokenizer"], document["credit"]
    parts = [item(x, COMPONENTS, f"components/{n}") for n, x in enumerate(document["components"])]
    if not isinstance(credit, str) or not (parts or saved):
        raise ValueError("it is empty, or its credit is not text")
    if document["kind"] == "parser" and [x["kind"] for x in document["components"]] != ["parser"]:
        raise ValueError("it should hold one parser")
    tokenizer = None if saved is None else item(saved, TOKENIZERS, "tokenizer")
    return Contents(tokenizer, parts, credit, document["kind"])


def _within(arrays: Arrays, folder: str) -> Arrays:
    return {name[len(folder) :]: each for name, each in arrays.items() if name.startswith(folder)}
