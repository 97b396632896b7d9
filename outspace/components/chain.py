"""Apply components in order, so that each may read the columns of those before it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from outspace.annotation.document import Document
from outspace.components.base import Component
from outspace.components.model import MissingColumn, ModelComponent, Tokens
from outspace.prediction.predictor import Predictor

Part = Predictor | Component


class Chain:
    """Wraps each trained model as a component, and names the column that it writes.

    The name is the model's role (its kind of label), numbered if that is taken: "entity2". The
    parts at the places `hidden` only serve later ones, and their columns start with "_". With
    `own_first`, a model reads the input's own further columns in preference to earlier models'.
    """

    def __init__(
        self, parts: Sequence[Part], own_first: bool = False, hidden: Collection[int] = ()
    ) -> None:
        self.components: list[Component] = []
        self.columns: dict[str, Collection[Any]] = {}  # each with its labels
        for place, part in enumerate(parts):
            if isinstance(part, Predictor):
                name = "_" * (place in hidden) + part.writes
                name += str(place + 1) * (name in self.columns)
                part = ModelComponent(part, name, self.columns, own_first)
            elif taken := sorted(self.columns.keys() & set(part.writes) - set(part.reads)):
                raise ValueError(
                    f"model {place + 1} would replace the {taken[0]} of an earlier one; "
                    "put the pipeline first"
                )
            self.append(part)

    def append(self, component: Component) -> None:
        self.components.append(component)
        self.columns |= {
            name: component.labels(name) for name in component.writes if name != "head"
        }

    def check_words_suffice(self) -> None:
        """Raise MissingColumn now, if the chain cannot work on plain words."""
        written: set[str] = set()
        for number, component in enumerate(self.components, 1):
            for column in sorted(set(component.reads) - written):
                raise MissingColumn(
                    f"model {number} reads {column}, which no model before it writes"
                )
            written.update(component.writes)

    def apply(self, document: Document) -> Document:
        for component in self.components:
            component.apply(document)
        return document

    def apply_all(self, documents: Sequence[Document]) -> None:
        for component in self.components:
            component.apply_all(documents)

    def defer(self, document: Document) -> Document:
        """Do as `apply` does, but let each component wait until one of its columns is read."""
        for component in self.components:
            if component.may_wait:
                document.defer(component)
            else:
                component.apply(document.finish())
        return document

    def up_to_last(self, document: Document) -> ModelComponent:
        """Apply all but the last model, and return that."""
        *earlier, last = self.components
        assert isinstance(last, ModelComponent)
        for component in earlier:
            component.apply(document)
        return last

    def last_inputs(self, document: Document) -> Sequence[Tokens]:
        """Apply all but the last model, and return what that is to read of each sentence."""
        return self.up_to_last(document).inputs(document)
