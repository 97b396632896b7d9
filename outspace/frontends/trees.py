"""Convert between NLTK's chunk trees and labelled tokens. NLTK is imported only on use."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from outspace import spans
from outspace._core.scoring import as_tuple

if TYPE_CHECKING:
    from nltk import Tree


def is_tree(item: Any) -> bool:
    return isinstance(item, list) and hasattr(item, "leaves")


def build(tokens: Sequence[Any], chunks: Iterable[spans.Span]) -> Tree:
    from nltk import Tree

    children: list[Any] = []
    done = 0
    for start, end, label in chunks:
        children += [*tokens[done:start], Tree(label, tokens[start:end])]
        done = end
    return Tree("S", [*children, *tokens[done:]])


def flat_tokens(sentence: Iterable[Any]) -> Sequence[Any]:
    """Return a sentence's tokens. Raises ValueError if it is a tree that already has chunks."""
    tokens = as_tuple(sentence)
    if any(map(is_tree, tokens)):
        raise ValueError("the sentence already has chunks; pass tree.leaves() to chunk it anew")
    return tokens


def rows(tree: Tree, scheme: spans.Scheme) -> list[tuple[Any, ...]]:
    """Each leaf as a tuple that ends in its chunk tag. Raises ValueError if chunks nest."""
    leaves: list[Any] = []
    chunks = []
    for child in tree:
        if not is_tree(child):
            leaves.append(child)
        elif any(map(is_tree, child)):
            raise ValueError(f"its {child.label()} holds another chunk, but chunks cannot nest")
        elif child:
            chunks.append((len(leaves), len(leaves) + len(child), child.label()))
            leaves.extend(child)
    return [
        (*leaf, label) if isinstance(leaf, tuple | list) else (leaf, label)
        for leaf, label in zip(leaves, spans.encode(chunks, len(leaves), scheme), strict=True)
    ]


def with_pairs(node: Any) -> Any:
    """Copy a tree with each bare word as (word, ""), since NLTK's scorer expects pairs."""
    from nltk import Tree

    if is_tree(node):
        return Tree(node.label(), list(map(with_pairs, node)))
    return (node, "") if isinstance(node, str) else tuple(node)
