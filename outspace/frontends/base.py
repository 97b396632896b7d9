"""The base class of the public models of labels: their training, saving and pickling."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import IO, TYPE_CHECKING, Any, ClassVar

import outspace
from outspace.components.chain import Chain
from outspace.errors import ModelError
from outspace.frontends.configurable import Configurable
from outspace.network.layers import Network
from outspace.options import Options, Path
from outspace.prediction.constraints import Allowed
from outspace.prediction.predictor import Predictor
from outspace.prediction.tasks import TaskSpec
from outspace.storage import schema
from outspace.storage.opening import open_predictor, write_model
from outspace.training.data import Labelled

if TYPE_CHECKING:
    from outspace.explanation import Explanation


class FrontEnd(Configurable[Predictor]):
    """A model that gives each site of its input one of a set of labels."""

    _spec: ClassVar[TaskSpec]

    def explain(self, x: Any, allowed: Allowed = None) -> Explanation:
        """The search's steps for one input, and the features that decided. Print it."""
        from outspace.prediction.tracing import trace

        return trace(self._predictor, x, allowed)

    def save(self, path: Path | IO[bytes], *, credit: str | None = None) -> None:
        """Write one self-contained file. If that fails, an older file there stays whole.

        `credit` says whose data the model was trained on, and under which terms.
        """
        predictor = self._predictor
        if credit is not None:
            predictor = replace(predictor, credit=str(credit))
        write_model(path, schema.dump(predictor))

    @property
    def labels(self) -> list[Any]:
        """The labels that the model can give."""
        return list(self._predictor.coding.classes)

    def info(self) -> dict[str, Any]:
        """The model's kind, labels, options and size, and what training measured, as plain data."""
        predictor, model = self._predictor, self._predictor.model
        options = schema.plain_options(predictor)
        weights = {
            name: sum(t.n_weights for t in part.packed) for name, part in model.parts.items()
        }
        if network := getattr(predictor.encoder, "network", None):
            weights["network"] = network.n_weights
        facts = {
            "kind": self._spec.name,
            "labels": self.labels,
            "options": {name: value for name, value in options.items() if name in self._params},
            "features": len(model.features) + (len(network.trunk.keys) if network else 0),
            "weights": weights,
            "gate": model.gate if predictor.options.gate is None else predictor.options.gate,
            "sweep": model.sweep if predictor.options.sweep is None else predictor.options.sweep,
            "training": dict(model.report),
            "credit": predictor.credit,
        }
        if self._spec.is_text:
            reads = [column and column.role for column in predictor.reads]
            reads += [None] * ((predictor.encoder.n_columns or 1) - 1 - len(reads))
            facts |= {"reads": ["word", *reads], "writes": predictor.writes}
        return facts

    def __sklearn_is_fitted__(self) -> bool:
        return self._trained is not None

    def __sklearn_tags__(self) -> Any:
        """Not a classifier, or scikit-learn would try to stratify folds by whole outputs."""
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=not self._spec.is_text),
            input_tags=InputTags(two_d_array=False),
        )

    def __getstate__(self) -> dict[str, Any]:
        """The weights travel in the lasting format, so a pickle outlives this release too."""
        state = dict(vars(self))
        if self._trained is not None:
            options = vars(self._trained.options)
            state["_trained"] = schema.dump(self._trained), options, self._trained.model.is_capped
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _params={**self._spec.defaults(), **state["_params"]})
        self._adopt(state["_trained"] and _unpickled(*state["_trained"]))

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return cls._spec.defaults()

    def _inputs(self, inputs: Iterable[Any]) -> Iterable[Any]:
        """The user's inputs as a Predictor takes them, lazily."""
        check_many(inputs, "inputs")
        return inputs

    def _examples(self, data: Iterable[Any], y: Iterable[Any] | None) -> Labelled:
        """Labelled data in this front end's form: one argument for sentences, else two."""
        raise NotImplementedError

    def _train(self, data: Labelled, dev: Labelled | None, resume: bool) -> None:
        from outspace.training.task import train

        options = Options(**self._params)
        previous, base = (self._predictor, None) if resume else (None, base_network(options))
        self._adopt(train(self._spec, options, data, dev, previous, base))


# For the rest of the package, which works with Predictors. They are no methods, since users
# should not see them.


def spec_of(model: FrontEnd) -> TaskSpec:
    return model._spec


def predictor_of(model: FrontEnd) -> Predictor:
    return model._predictor


def front_end_around(predictor: Predictor) -> Any:
    return getattr(outspace, predictor.spec.front_end)._around(predictor)


def base_network(options: Options) -> Network | None:
    """Load the network of the option `base`, if any. Raises ModelError if it has none."""
    base = options.base
    if base is None:
        return None
    predictor = base._predictor if isinstance(base, FrontEnd) else open_predictor(base, {})
    network: Network | None = getattr(predictor.encoder, "network", None)
    if network is None:
        raise ModelError(
            f"the base {base} has no network; a base is a bundled model, one that outspace.teach "
            "made, or one that has such a base itself"
        )
    return network


def chain_of(models: Iterable[FrontEnd], own_first: bool = False) -> Chain:
    return Chain([model._predictor for model in models], own_first)


def inputs_for(model: FrontEnd, inputs: Iterable[Any]) -> Iterable[Any]:
    return model._inputs(inputs)


def examples_for(model: FrontEnd, data: Iterable[Any], y: Iterable[Any] | None) -> Labelled:
    return model._examples(data, y)


def _unpickled(contents: bytes, options: dict[str, Any], is_capped: bool = False) -> Predictor:
    """Load a pickled model, with its options as they were given, for `resume` to compare."""
    given = {name: options[name] for name in schema.FUNCTIONS}
    functions = {n: f for n, f in given.items() if callable(f) or (f and n != "features")}
    predictor = open_predictor(io.BytesIO(contents), functions)
    model = replace(predictor.model, is_capped=is_capped)
    return replace(predictor, model=model, options=Options(**options))


def check_many(items: Any, noun: str) -> None:
    """Refuse what can be iterated over but is surely not a collection of inputs."""
    if isinstance(items, str | bytes | os.PathLike | Mapping):
        hint = "; outspace.read reads them from a file" * (noun == "sentences")
        raise TypeError(f"expected a list of {noun}, not a {type(items).__name__}{hint}")
