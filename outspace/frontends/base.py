"""What every front end does: hold options, train, save, and change its search."""

from __future__ import annotations

import difflib
import io
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import IO, TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from outspace.errors import ModelError
from outspace.features.functions import FunctionEncoder, applied, apply, inner
from outspace.features.numeric import blaming
from outspace.features.sites import Encoder, Sites
from outspace.features.text import TextEncoder
from outspace.options import DEFAULTS, SEARCH_OPTIONS, Options, Path
from outspace.prediction import constraints
from outspace.prediction.predictor import Allowed, Predictor, encoded_gold, presenter
from outspace.search.labels import ChunkCoding, PlainCoding
from outspace.storage import schema

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from outspace.explanation import Explanation

Self = TypeVar("Self", bound="FrontEnd")


class Labelled(NamedTuple):
    """Inputs with their labels."""

    inputs: list[Any]  # as the user's functions take them
    outputs: list[Any]  # likewise
    encodable: list[Any]  # the inputs, perhaps with slow work already done
    gold: list[Sequence[Any]]  # the labels row by row, None where unknown

    def subset(self, indices: Sequence[int]) -> Labelled:
        return Labelled(*([column[index] for index in indices] for column in self))

    def predictable(self, options: Options) -> list[Any]:
        """The cheapest form of the inputs that a Predictor with these options can take."""
        return self.inputs if options.output_features or options.penalties else self.encodable


class FrontEnd:
    """Takes the options of `outspace.options.Options`, by keyword."""

    _kind: ClassVar[str]  # in model files
    _shape: ClassVar[str] = "chain"
    _gate_tolerance: ClassVar[float] = 0.005
    _foreign_options: ClassVar[Collection[str]]  # those that mean nothing to this front end

    def __init__(self, **options: Any) -> None:
        self._params = self._defaults()
        self._adopt(None)
        self.set_params(**options)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options, as scikit-learn asks for them."""
        return dict(self._params)

    def set_params(self: Self, **options: Any) -> Self:
        """Set options for the next training. Those of `with_search` also apply at once."""
        for name in options.keys() - self._params.keys():
            near = difflib.get_close_matches(name, self._params, n=1)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise TypeError(f"{type(self).__name__} has no option {name!r}{hint}")
        Options(**{**self._params, **options})  # for its errors
        search = {name: value for name, value in options.items() if name in SEARCH_OPTIONS}
        if search and self._trained is not None:
            predictor = replace(self._trained, options=replace(self._trained.options, **search))
            predictor.check()
            self._adopt(predictor)
        self._params = {**self._params, **options}
        return self

    def with_search(self: Self, **options: Any) -> Self:
        """A front end that shares these weights and searches differently.

        Takes space, search, beam_width, max_steps, time_limit, top_k, gate, tag_dictionary and
        penalties.
        """
        is_exact = self._predictor.options.method == "cascade"
        for name in sorted(options.keys() & self._params.keys()):
            if name not in SEARCH_OPTIONS:
                raise TypeError(f"changing {name} takes new training, not only another search")
            if is_exact and name != "tag_dictionary":
                raise ValueError(f"a cascade does not search, so it has no use for {name}")
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other.set_params(**options)

    def explain(self, x: Any, allowed: Allowed = None) -> Explanation:
        """The search's steps for one input, and the features that decided. Print it."""
        from outspace.explanation import trace

        return trace(self._predictor, x, allowed)

    def save(self, path: Path | IO[bytes], *, credit: str | None = None) -> None:
        """Write one self-contained file. If that fails, an older file there stays whole.

        `credit` says whose data the model was trained on, and under which terms.
        """
        from outspace.formats.atomic import replacing

        predictor = self._predictor
        if credit is not None:
            predictor = replace(predictor, credit=str(credit))
        contents = schema.dump(self._kind, predictor)
        if isinstance(path, str | os.PathLike):
            with replacing(path) as file:
                file.write(contents)
        else:
            path.write(contents)

    @property
    def labels(self) -> list[Any]:
        """The labels that the model can give."""
        return list(self._predictor.coding.classes)

    def info(self) -> dict[str, Any]:
        """The model's kind, labels, options and size, and what training measured, as plain data."""
        predictor, model = self._predictor, self._predictor.model
        options = schema.plain_options(predictor)
        return {
            "kind": self._kind,
            "labels": self.labels,
            "options": {name: value for name, value in options.items() if name in self._params},
            "features": len(model.features),
            "weights": {
                name: sum(len(rows.values) for rows in part.rows())
                for name, part in model.parts.items()
            },
            "gate": model.gate if predictor.options.gate is None else predictor.options.gate,
            "training": dict(model.report),
            "credit": predictor.credit,
        }

    def __repr__(self) -> str:
        defaults = self._defaults()
        changed = (
            f"{k}={v!r:.40}" for k, v in self._params.items() if repr(v) != repr(defaults[k])
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> dict[str, Any]:
        """The weights travel in the lasting format, so a pickle outlives this release too."""
        state = {name: value for name, value in vars(self).items() if name != "_pool"}
        if self._trained is not None:
            options = vars(self._trained.options)
            state["_trained"] = schema.dump(self._kind, self._trained), options
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _params={**self._defaults(), **state["_params"]})
        self._adopt(state["_trained"] and _unpickled(*state["_trained"]))

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: value for name, value in DEFAULTS.items() if name not in cls._foreign_options}

    @classmethod
    def _around(cls: type[Self], predictor: Predictor) -> Self:
        self = cls(**{name: getattr(predictor.options, name) for name in cls._defaults()})
        self._adopt(predictor)
        return self

    def _adopt(self, predictor: Predictor | None) -> None:
        self._trained = predictor

    @property
    def _predictor(self) -> Predictor:
        if self._trained is None:
            raise ModelError(
                f"this {type(self).__name__} is not trained; train it, or use outspace.load"
            )
        return self._trained

    def _inputs(self, inputs: Iterable[Any]) -> Iterable[Any]:
        """The user's inputs as a Predictor takes them, lazily."""
        check_many(inputs, "inputs")
        return inputs

    def _examples(self, data: Iterable[Any], y: Iterable[Any] | None) -> Labelled:
        """Labelled data in this front end's form: one argument for sentences, else two."""
        if y is None:
            raise TypeError(f"a {type(self).__name__} needs the labels too, as y")
        return self._labelled(data, y)

    def _labelled(self, data: Any, more: Any, /) -> Labelled:
        raise NotImplementedError

    def _train(self, data: Labelled, dev: Labelled | None, resume: bool) -> Predictor:
        from outspace.training import trainer

        options, previous = Options(**self._params), self._predictor if resume else None
        if not any(map(len, data.gold)):
            raise ValueError("the training data is empty")
        if dev is not None and not any(map(len, dev.gold)):
            raise ValueError("the development data is empty")
        coding = self._fit_coding(data.gold, options, previous.coding if previous else None)
        constraints.check_dictionary(options.tag_dictionary, coding)
        if previous is None:
            encoder, items = self._new_encoder(data.encodable, coding, options)
        else:
            for name in ("features", "gazetteers", "clusters", "grid"):
                if getattr(options, name) != getattr(previous.options, name):
                    raise ValueError(f"further training cannot change {name}; leave it out")
            encoder, items = previous.encoder, applied(previous.encoder, data.encodable)
        n_train, plain = len(data.inputs), inner(encoder)
        if dev is not None:
            more = applied(encoder, dev.encodable)
            with blaming("development data"):  # Alone, so that errors count its inputs from 0.
                self._encode_gold(coding, plain.encode(more), dev)
            data, items = Labelled(*(a + b for a, b in zip(data, dev, strict=True))), items + more
        sites = plain.encode(items)
        del items  # A feature function's output can outweigh all else in training.
        gold = self._encode_gold(coding, sites, data)
        present = presenter(self._shape, coding, data.inputs, sites)
        task = trainer.Task(
            self._shape, coding, sites, gold, n_train, data.outputs, present, self._gate_tolerance
        )
        model = trainer.train(task, options, previous.model if previous else None)
        n_templates = len(sites.keys) // len(sites.edges) if isinstance(encoder, TextEncoder) else 1
        trained = Predictor(model.compressed(n_templates), encoder, coding, options)
        if previous is None:
            return trained
        return replace(trained, vocabulary=previous.vocabulary, credit=previous.credit)

    def _encode_gold(self, coding: PlainCoding, sites: Sites, data: Labelled) -> NDArray[np.int32]:
        if self._shape == "grid":  # A feature function may have turned the grid.
            for index, shape in enumerate(map(tuple, sites.shapes.tolist())):
                if shape != data.outputs[index].shape:
                    raise ValueError(
                        f"grid {index}: its features' shape is {shape}, "
                        f"but its labels' is {data.outputs[index].shape}"
                    )
        return encoded_gold(coding, sites, data.gold)

    def _fit_coding(
        self, gold: Sequence[Sequence[Any]], options: Options, previous: PlainCoding | None
    ) -> PlainCoding:
        if isinstance(previous, ChunkCoding):
            return ChunkCoding.fit_chunks(gold, previous.marks_ends, previous)
        if self._kind != "chunker" and options.loss != "f1":
            return PlainCoding.fit(gold, previous.names if previous else ())
        if previous is not None or self._shape != "chain":
            raise ValueError('loss="f1" is for models of chunk tags')
        # Marked ends are more accurate, but one flip cannot move them, and a gap hides them.
        has_gaps = any(0 < labels.count(None) < len(labels) for labels in gold)
        return ChunkCoding.fit_chunks(gold, options.space == "lds" and not has_gaps)

    def _new_encoder(
        self, inputs: list[Any], coding: PlainCoding, options: Options
    ) -> tuple[Encoder, list[Any]]:
        """Also gives the inputs with any feature function applied, so that it runs only once."""
        function = options.features
        if not callable(function):
            return self._fit_encoder(inputs, coding, options), inputs
        if options.gazetteers or options.clusters:
            raise ValueError("gazetteers and clusters go with templates, not a feature function")
        vectors = [apply(function, self._shape, item) for item in inputs]
        return FunctionEncoder(function, self._shape, self._fit_vectors(vectors, options)), vectors

    def _fit_encoder(self, inputs: list[Any], coding: PlainCoding, options: Options) -> Encoder:
        raise NotImplementedError

    def _fit_vectors(self, inputs: list[Any], options: Options) -> Encoder:
        """An encoder for features that the user has computed."""
        from outspace.features.vectors import VectorEncoder

        return VectorEncoder.fit(inputs)


def _unpickled(contents: bytes, options: dict[str, Any]) -> Predictor:
    """The options come back as they were given, which further training compares."""
    given = {name: options[name] for name in schema.FUNCTIONS}
    functions = {n: f for n, f in given.items() if callable(f) or (f and n != "features")}
    _, predictor = schema.parse(io.BytesIO(contents), functions)
    return replace(predictor, options=Options(**options))


def check_many(items: Any, noun: str) -> None:
    """Refuse what can be iterated over but is surely not a collection of inputs."""
    if isinstance(items, str | bytes | os.PathLike | Mapping):
        hint = "; outspace.read reads them from a file" * (noun == "sentences")
        raise TypeError(f"expected a list of {noun}, not a {type(items).__name__}{hint}")
