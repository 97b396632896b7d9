"""Use a function from token lists to label lists as a teacher."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from outspace.distillation.teachers.soft_labels import ONLY_TASK, Sentences, SoftLabels, Teacher
from outspace.search.labels import distinct_labels


@dataclass(frozen=True)
class FunctionTeacher(Teacher):
    """Calls the function and checks its output. As in NLTK, a label may end a tuple."""

    function: Callable[[list[list[str]]], Iterable[Iterable[Any]]]

    @property
    def identity(self) -> str:
        """The function's name and code. Labelling finds any other change by a sample."""
        function: Any = self.function
        name = getattr(function, "__qualname__", type(function).__qualname__)
        code = getattr(function, "__code__", None)
        constants = code and [each for each in code.co_consts if isinstance(each, str | int)]
        return f"function {name} {code and code.co_code.hex()} {constants}"

    def __call__(self, sentences: Sentences) -> dict[str, SoftLabels]:
        answer = self.function([list(sentence) for sentence in sentences])
        if isinstance(answer, str) or not isinstance(answer, Iterable):
            raise TypeError(f"the teacher must return a list of label lists, not {answer!r:.60}")
        outputs = list(answer)
        if len(outputs) != len(sentences):
            raise ValueError(
                f"the teacher returned {len(outputs)} label lists for {len(sentences)} sentences"
            )
        checked = list(map(_labels, outputs, sentences))
        distinct_labels(checked)  # for its errors
        return {ONLY_TASK: SoftLabels.certain(checked)}


def _labels(output: Any, words: Sequence[str]) -> list[Any]:
    if isinstance(output, str) or not isinstance(output, Iterable):
        raise TypeError(
            f"the teacher must return a list of labels for each sentence, not {output!r:.60}"
        )
    labels = [each[-1] if isinstance(each, tuple) else each for each in output]
    if len(labels) != len(words):
        raise ValueError(
            f"the teacher returned {len(labels)} labels for the {len(words)} tokens of "
            f"{' '.join(words)!r:.80}"
        )
    return [label.item() if isinstance(label, np.generic) else label for label in labels]
