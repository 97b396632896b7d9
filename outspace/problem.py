"""Problem and StructuredPredictor: any output that can be built one decision at a time."""

from __future__ import annotations

import io
import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from itertools import zip_longest
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from outspace import limits
from outspace._core.deciding import PAST_THE_END
from outspace.errors import ModelError
from outspace.frontends.base import check_many
from outspace.frontends.configurable import Configurable
from outspace.options import DEFAULTS, PROBLEM_OPTIONS, Options, Path
from outspace.prediction.problems import ProblemPredictor
from outspace.search.problems import Decisions
from outspace.storage import archive, problems
from outspace.storage.opening import write_model

if TYPE_CHECKING:
    from outspace.explanation import Explanation

Features = Iterable[str] | Mapping[str, float]


class Problem(ABC):
    """How to build an output for an input `x`, which may be anything, one decision at a time.

    A decision is an int from 0, and `made` is the tuple of those so far. Each method must always
    give the same answer to the same arguments, since its answers are remembered.
    """

    @abstractmethod
    def choices(self, x: Any, made: Decisions) -> Iterable[int]:
        """Return the legal next decisions. With none, the output is complete."""

    @abstractmethod
    def features(self, x: Any, made: Decisions, choice: int) -> Features:
        """Describe one legal choice, by strings or by a dict from strings to numbers.

        Each name has one weight, so a name that all choices share cannot tell them apart.
        """

    def output_features(self, x: Any, made: Decisions) -> Features:
        """Describe a complete output. The cost has these, and the features of each decision."""
        return ()

    def loss(self, x: Any, made: Decisions, gold: Decisions) -> float:
        """Say how bad a complete output is. By default, count the positions that differ."""
        return sum(ours != right for ours, right in zip_longest(made, gold))


class StructuredPredictor(Configurable[ProblemPredictor]):
    """Derives a classifier, a search space and a cost from a Problem, and learns from examples.

    An exception from the problem's methods comes out as it is, with a note that names the input.

    >>> class Pick(Problem):
    ...     def choices(self, x, made):
    ...         return [] if made else range(len(x))
    ...     def features(self, x, made, choice):
    ...         return [x[choice]]
    >>> StructuredPredictor(Pick()).fit(["ab", "ca"], [[0], [1]]).predict(["bca"])
    [(2,)]
    """

    _trained: ProblemPredictor | None

    def __init__(self, problem: Problem, **options: Any) -> None:
        super().__init__(problem=problem, **options)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the problem and the options, as scikit-learn asks for them."""
        return {"problem": self.problem, **self._params}

    def set_params(self, **options: Any) -> StructuredPredictor:
        """Set the problem, or options for the next training. Those of the search apply at once."""
        problem = options.pop("problem") if "problem" in options else self.problem
        if not isinstance(problem, Problem):
            hint = f"; write {problem.__name__}()" if isinstance(problem, type) else ""
            raise TypeError(f"expected an instance of outspace.Problem, not {problem!r:.60}{hint}")
        if options.get("method") == "cascade":
            raise ValueError("a cascade labels only chains; a Problem's method is search or hc")
        super().set_params(**options)
        self.problem: Problem = problem
        return self

    def fit(
        self,
        X: Iterable[Any],
        y: Iterable[Iterable[int]],
        X_dev: Iterable[Any] | None = None,
        y_dev: Iterable[Iterable[int]] | None = None,
    ) -> StructuredPredictor:
        """Learn from inputs and the gold decisions of each. Raises ValueError if one is not legal.

        Training stops and tunes itself on the development data, or else on a held-out part of `X`.
        """
        from outspace.training.problem import train_problem

        if (X_dev is None) != (y_dev is None):
            raise ValueError("give both X_dev and y_dev, or neither")
        inputs, golds = _examples(X, y, "input")
        n_train, options = len(inputs), Options(**self._params)
        if X_dev is not None and y_dev is not None:
            dev_inputs, dev_golds = _examples(X_dev, y_dev, "development input")
            inputs, golds = inputs + dev_inputs, golds + dev_golds
        model = train_problem(self.problem, inputs, golds, n_train, options)
        self._adopt(ProblemPredictor(model, options))
        return self

    def predict(self, X: Iterable[Any]) -> list[Decisions]:
        """Return each input's decisions. Raises ValueError if the classifier's never end."""
        return self._predictor.outputs(self.problem, _listed(X, "inputs"))

    def nbest(self, x: Any, n: int) -> list[tuple[Decisions, float]]:
        """Return up to `n` distinct outputs for one input, with costs; `predict`'s comes first."""
        return self._predictor.nbest(self.problem, x, n)

    def explain(self, x: Any) -> Explanation:
        """Return the search's steps for one input, and the features that decided. Print it."""
        from outspace.prediction.problem_tracing import trace

        return trace(self._predictor, self.problem, x)

    def score(self, X: Iterable[Any], y: Iterable[Iterable[int]]) -> float:
        """Return minus the mean loss of `predict`, so that higher is better."""
        return 0.0 - self._predictor.mean_loss(self.problem, *_examples(X, y, "input"))

    def search_errors(self, X: Iterable[Any], y: Iterable[Iterable[int]]) -> dict[str, float]:
        """Return mean losses: the classifier's, and generation and selection loss.

        Generation loss is that of the best output that the search meets. Selection loss is what
        the cost adds by picking another.
        """
        predictor, data = self._predictor, (self.problem, *_examples(X, y, "input"))
        generation = predictor.mean_loss(*data, is_oracle=True)
        return {
            "recurrent_error": predictor.with_search({"search": "none"}).mean_loss(*data),
            "generation_loss": generation,
            "selection_loss": predictor.mean_loss(*data) - generation,
        }

    def info(self) -> dict[str, Any]:
        """Return its options and size, and what training measured, as plain data."""
        return problems.info(self._predictor)

    def save(self, path: Path | IO[bytes], *, credit: str | None = None) -> None:
        """Write one file. It holds no code, so `outspace.load` must be given the `problem`."""
        credit = self._predictor.credit if credit is None else str(credit)
        write_model(path, problems.dump(replace(self._predictor, credit=credit)))

    def __repr__(self) -> str:
        name, options = super().__repr__().split("(", 1)
        return f"{name}({type(self.problem).__name__}(){', ' * (options != ')')}{options}"

    def __sklearn_is_fitted__(self) -> bool:
        return self._trained is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(None, TargetTags(required=True), input_tags=InputTags(two_d_array=False))

    def __getstate__(self) -> dict[str, Any]:
        """The weights travel in the lasting format, and the problem as pickle has it."""
        if (trained := self._trained) is None:
            return dict(vars(self))
        saved = problems.dump(trained), vars(trained.options), trained.model.is_capped
        return {**vars(self), "_trained": saved}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _params={**self._defaults(), **state["_params"]})
        if state["_trained"] is not None:
            saved, options, is_capped = state["_trained"]
            with archive.blaming_damage():
                predictor = problems.predictor_from(*archive.unpack(io.BytesIO(saved)))
            model = replace(predictor.model, is_capped=is_capped)
            self._adopt(replace(predictor, model=model, options=Options(**options)))

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: DEFAULTS[name] for name in PROBLEM_OPTIONS}


def predictor_around(found: ProblemPredictor, problem: Problem | None) -> StructuredPredictor:
    """Make a StructuredPredictor of the contents of its file."""
    if problem is None:
        raise ModelError(
            "this is a model of your own Problem, and a file holds no code; "
            "open it with outspace.load(path, problem=YourProblem())"
        )
    options = {name: getattr(found.options, name) for name in PROBLEM_OPTIONS}
    model = StructuredPredictor(problem, **options)
    model._adopt(found)
    return model


def _listed(items: Iterable[Any], noun: str) -> list[Any]:
    check_many(items, noun)
    if hasattr(items, "columns"):  # Iterating over a data frame gives its headings.
        raise TypeError(f"expected a list of {noun}, not a table; try its to_numpy()")
    return list(items)


def _examples(X: Iterable[Any], y: Iterable[Any], noun: str) -> tuple[list[Any], list[Decisions]]:
    inputs, outputs = _listed(X, "inputs"), _listed(y, "outputs")
    if len(inputs) != len(outputs):
        raise ValueError(f"there are {len(inputs)} {noun}s, but {len(outputs)} outputs")
    return inputs, [_decisions(gold, f"{noun} {n}") for n, gold in enumerate(outputs)]


def _decisions(gold: Any, name: str) -> Decisions:
    gold = gold.tolist() if isinstance(gold, np.ndarray) else gold
    if isinstance(gold, str | bytes | Mapping | Set) or not isinstance(gold, Iterable):
        raise TypeError(f"{name}: expected a list of gold decisions, in order, not {gold!r:.60}")
    if len(made := tuple(gold)) > limits.MAX_SITES:
        raise ValueError(f"{name}: an output may have at most {limits.MAX_SITES:,} decisions")
    for site, choice in enumerate(made):
        if not isinstance(choice, numbers.Integral):
            raise TypeError(f"{name}: gold decision {site} must be an int, not {choice!r:.60}")
        if not 0 <= int(choice) < PAST_THE_END:
            raise ValueError(
                f"{name}: gold decision {site} is {choice}, which is not legal: a decision lies "
                f"between 0 and {PAST_THE_END - 1}"
            )
    return tuple(map(int, made))
