"""Read the Penn Treebank's tagged files (.pos): word/TAG, with [ ] around noun groups."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from outspace import limits
from outspace.formats.lines import Block, numbered_lines, split_on_blanks, too_long
from outspace.formats.ptb import COPYRIGHT_BANNER, first_tag
from outspace.formats.reading import Located, Reading
from outspace.formats.slash import split_token


def read(blocks: Iterable[Block], reading: Reading) -> Iterator[Located]:
    sentence: list[tuple[str, ...]] = []
    lines: list[int] = []
    after_gap = after_group = False
    for number, line in numbered_lines(blocks):
        items = split_on_blanks(line)
        if not items or line.startswith(COPYRIGHT_BANNER):
            after_gap = True
            continue
        is_rule = len(items) == 1 and not items[0].strip("=")
        # These files also leave a blank line between adjacent noun groups of one sentence.
        between_groups = after_group and items[0] == "["
        if sentence and (is_rule or (after_gap and (not between_groups or sentence[-1][1] == "."))):
            yield Located(sentence, lines)
            sentence, lines = [], []
        after_gap, after_group = False, items[-1] == "]"
        if not is_rule:
            pairs = (split_token(item, number) for item in items if item not in ("[", "]"))
            sentence.extend((word, first_tag(tags)) for word, tags in pairs)
            lines += [number] * (len(sentence) - len(lines))
            if len(sentence) > limits.MAX_SITES:
                raise too_long(number)
    if sentence:
        yield Located(sentence, lines)
