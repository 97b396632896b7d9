"""The options of a public model, as keywords and attributes, and `with_search`."""

from __future__ import annotations

import difflib
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from outspace.errors import ModelError
from outspace.options import DEFAULTS, SEARCH_OPTIONS, Options

if TYPE_CHECKING:
    from outspace.prediction.predictor import Predictor
    from outspace.prediction.problems import ProblemPredictor
    from outspace.prediction.trees import TreePredictor

Self = TypeVar("Self", bound="Configurable[Any]")
Trained = TypeVar("Trained", "Predictor", "TreePredictor", "ProblemPredictor")


class Configurable(Generic[Trained]):
    """Takes the options of `outspace.options.Options`, by keyword. They are attributes too."""

    _trained: Trained | None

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
            predictor = self._trained.with_search(search)
            predictor.check()
            self._adopt(predictor)
        self._params = {**self._params, **options}
        return self

    def with_search(self: Self, **options: Any) -> Self:
        """A front end that shares these weights and searches differently.

        Takes space, search, beam_width, max_steps, time_limit, top_k, gate, sweep,
        tag_dictionary, penalties and a Chunker's eagerness and agreement.
        """
        is_exact = self._predictor.options.method == "cascade"
        for name in sorted(options.keys() & self._params.keys()):
            if name not in SEARCH_OPTIONS:
                raise TypeError(f"changing {name} takes new training, not only another search")
            if is_exact and name not in ("tag_dictionary", "eagerness", "agreement"):
                raise ValueError(f"a cascade does not search, so it has no use for {name}")
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other.set_params(**options)

    def __repr__(self) -> str:
        defaults = self._defaults()
        changed = (
            f"{k}={v!r:.40}" for k, v in self._params.items() if repr(v) != repr(defaults[k])
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def _around(cls: type[Self], predictor: Any) -> Self:
        self = cls(**{name: getattr(predictor.options, name) for name in cls._defaults()})
        self._adopt(predictor)
        return self

    def _adopt(self, predictor: Trained | None) -> None:
        self._trained = predictor

    @property
    def _predictor(self) -> Trained:
        if self._trained is None:
            raise ModelError(
                f"this {type(self).__name__} is not trained; train it, or use outspace.load"
            )
        return self._trained


class _Option:
    """An option as an attribute. Where a front end has no such option, the name is free."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, model: Configurable[Any] | None, owner: type) -> Any:
        if model is None:
            return self
        for place in (vars(model), vars(model).get("_params", ())):
            if self._name in place:
                return place[self._name]
        raise AttributeError(f"{owner.__name__!r} object has no attribute {self._name!r}")

    def __set__(self, model: Configurable[Any], value: Any) -> None:
        if self._name in vars(model).get("_params", ()) and self._name not in vars(model):
            model.set_params(**{self._name: value})
        else:
            vars(model)[self._name] = value


for _name in DEFAULTS:
    setattr(Configurable, _name, _Option(_name))
