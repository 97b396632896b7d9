"""Read the words and parts of speech of Penn Treebank trees (.mrg)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from outspace import limits
from outspace.errors import FormatError
from outspace.formats.lines import Block, numbered_lines, quote, too_long
from outspace.formats.reading import Located, Reading

COPYRIGHT_BANNER = "*x*"  # Starts the first lines of the LDC's own files.
_ITEM = re.compile(r"[()]|[^() \t]+")
_UNCLOSED = "a bracket of the tree that starts here is never closed"


def first_tag(tags: str) -> str:
    """Return the first of the alternatives in a tag such as VBG|NN."""
    return tags.partition("|")[0] or tags


def read(blocks: Iterable[Block], reading: Reading) -> Iterator[Located]:
    # Only leaves matter, so a depth counter stands in for the tree.
    depth = tree_line = 0
    sentence: list[tuple[str, ...]] = []
    lines: list[int] = []
    atoms: list[str] | None = None  # what follows the last "(", or None after a ")"
    for number, line in numbered_lines(blocks):
        if depth == 0 and line.startswith(COPYRIGHT_BANNER):
            continue
        for item in _ITEM.findall(line):
            if item == "(":
                if depth == 0:
                    tree_line = number
                elif atoms == [] and depth > 1:  # Only a tree's outer bracket has no label.
                    raise FormatError(_UNCLOSED, line=tree_line)
                elif atoms is not None and len(atoms) > 1:
                    raise _misplaced(atoms[1], number)
                depth += 1
                atoms = []
                if depth > limits.MAX_TREE_DEPTH:
                    reason = f"brackets are nested more than {limits.MAX_TREE_DEPTH:,} deep"
                    raise FormatError(reason, line=number)
            elif item == ")":
                if depth == 0:
                    raise FormatError("a closing bracket closes nothing", line=number)
                if atoms and len(atoms) == 1:
                    raise _misplaced(atoms[0], number)
                if atoms and atoms[0] != "-NONE-":
                    sentence.append((atoms[1], first_tag(atoms[0])))
                    lines.append(number)
                    if len(sentence) > limits.MAX_SITES:
                        raise too_long(tree_line)
                depth -= 1
                atoms = None
                if depth == 0 and sentence:
                    yield Located(sentence, lines)
                    sentence, lines = [], []
            elif atoms is None or len(atoms) == 2:
                raise _misplaced(item, number)
            else:
                atoms.append(item)
    if depth:
        raise FormatError(_UNCLOSED, line=tree_line)


def _misplaced(item: str, line: int) -> FormatError:
    reason = f"{quote(item)} is not in brackets of the form (TAG word); is it a title or comment?"
    return FormatError(reason, line=line)
