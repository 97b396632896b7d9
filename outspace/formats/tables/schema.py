"""Which column holds what. Every rule for finding columns is in the tables here."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import Enum
from itertools import groupby, pairwise
from typing import NamedTuple

from outspace.errors import FormatError
from outspace.formats.tables.cells import is_number
from outspace.formats.tables.checks import spell_chunks
from outspace.spans import is_chunk_tag

Column = Sequence[str]


class Role(Enum):
    """What a column holds, in the words that a note to the user takes."""

    WORD = "words"
    LABEL = "labels"
    SENTENCE = "sentence ids"
    GROUP = "sentence or document ids"
    COUNTER = "token numbers"
    OFFSET = "offsets"
    NUMBER = "numbers"
    CONSTANT = "one value"
    EMPTY = "nothing"
    OTHER = "other values"


class Layout(NamedTuple):
    taken: tuple[int, ...]  # the word first, the label last
    left_out: dict[int, Role]

    def having(self, *roles: Role) -> list[int]:
        return [at for at, role in self.left_out.items() if role in roles]


def _is_empty(cells: Column) -> bool:
    return not any(cells)


def _is_constant(cells: Column) -> bool:
    return len(cells) > 1 and len(set(cells)) == 1


def _are_numbers(cells: Column) -> bool:
    return all(map(is_number, cells))


def _are_measures(cells: Column) -> bool:
    """Not flags or the bit strings of clusters, which are features."""
    return _are_numbers(cells) and any(cell.strip("01") for cell in cells)


def _are_fractions(cells: Column) -> bool:
    return _are_numbers(cells) and not all(cell.lstrip("-").isdigit() for cell in cells)


def _are_ranges(cells: Column) -> bool:
    return all(re.fullmatch("[0-9]+[-:][0-9]+", cell) for cell in cells)


def _are_whole(cells: Column) -> bool:
    return all(re.fullmatch("[0-9]{1,18}", cell) for cell in cells)


def _counts(cells: Column) -> bool:
    """Up by one, or back to 0 or 1. Here and there a row may be deleted or a number spoilt."""
    numbers = [int(cell) for cell in cells if _are_whole([cell])]
    if len(numbers) < max(2, 0.9 * len(cells)):
        return False
    steps = list(pairwise(numbers))
    n_up = sum(after == before + 1 for before, after in steps)
    n_back = sum(after <= min(before, 1) for before, after in steps)
    n_same = sum(after == before for before, after in steps)
    return n_up > n_same and n_up + n_back > 0.8 * len(steps)


def are_tags(cells: Column) -> bool:
    """Chunk tags, not the letters of a word."""
    return len(cells) > 2 and all(map(is_chunk_tag, cells)) and not all(map(str.islower, cells))


def _are_ids(cells: Column) -> bool:
    """Names with a digit, each repeated over a run of rows or given only on the first."""
    runs = [name for name, _ in groupby(filter(None, cells))]
    are_names = all(re.search("[0-9]", name) for name in runs)
    return bool(cells[0]) and are_names and 1.5 * len(runs) <= len(cells)


# A header's names, with case ignored and any of " _-.:" as a space. The first match counts.
_HEADINGS = (
    (Role.WORD, r"#? ?(words?|tokens?|forms?|word ?form|surface)( text)?"),
    (
        Role.SENTENCE,
        r"(sent|sentence|seq|sequence|utterance)s? ?(id|idx|index|no|nr|num|number|#)?",
    ),
    (Role.GROUP, r"(doc|document|file|text|tweet|paragraph) ?(id|idx|no|name|#)|doc|document|file"),
    (Role.OFFSET, r"(char |token )?(start|begin|end|offsets?)( char| offset)?"),
    (Role.LABEL, r"(\w+ ?)?(tag|label)s?|[ux]?pos|ner?|chunks?|entity|entities|iob2?|bio|class"),
    (Role.WORD, r"#? ?text"),
)
# Columns that come before the word, by their cells. The first match counts.
_BEFORE_WORD: tuple[tuple[Role, Callable[[Column], bool]], ...] = (
    (Role.EMPTY, _is_empty),
    (Role.COUNTER, _counts),
    (Role.GROUP, _are_ids),
)
# The same, but these could be words too, so a column more like words must follow.
_BEFORE_LIKELIER_WORD: tuple[tuple[Role, Callable[[Column], bool]], ...] = (
    (Role.OFFSET, _are_ranges),
    (Role.NUMBER, _are_numbers),
    (Role.GROUP, lambda cells: len(cells) > 4 and 3 * len(list(groupby(cells))) <= len(cells)),
)
# Columns that come after the label.
_AFTER_LABEL: tuple[tuple[Role, Callable[[Column], bool]], ...] = (
    (Role.EMPTY, _is_empty),
    (Role.OFFSET, _are_ranges),
    (Role.NUMBER, _are_fractions),
)
# Columns between word and label that teach a model nothing, and that new text will not have.
_USELESS: tuple[tuple[Role, Callable[[Column], bool]], ...] = (
    (Role.CONSTANT, _is_constant),
    (Role.OFFSET, _are_ranges),
    (Role.NUMBER, _are_measures),
)
_LABEL_STUDIO_FILLERS = [{"-X-"}, {"_"}]
_MOST_UNNAMED = 4  # columns from word to label, in a file that is more than these


def _role(cells: Column, rules: Sequence[tuple[Role, Callable[[Column], bool]]]) -> Role | None:
    return next((role for role, applies in rules if applies(cells)), None)


def why_useless(cells: Column) -> Role | None:
    return _role(cells, _USELESS)


def _heading_rule(name: str) -> int | None:
    name = re.sub(r"[ _.:-]+", " ", name[:40].lower()).strip()
    return next((n for n, (_, names) in enumerate(_HEADINGS) if re.fullmatch(names, name)), None)


def _named_role(name: str) -> Role | None:
    return None if (rule := _heading_rule(name)) is None else _HEADINGS[rule][0]


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row names a word column and a label column, or numbers them as pandas does."""
    if cells[0] == "" and len(cells) > 2 and cells[1:] == list(map(str, range(len(cells) - 1))):
        return True
    roles = list(map(_named_role, cells))
    if any(map(is_chunk_tag, cells)) or Role.LABEL not in roles:
        return False
    # POS is also a tag, so it counts only beside other names.
    is_clear = roles[-1] is Role.LABEL or None not in roles or "POS" not in cells
    return is_clear and (Role.WORD in roles or (roles[0] is Role.SENTENCE and len(cells) > 2))


def find(
    columns: Sequence[Column],
    header: Sequence[str] = (),
    *,
    asked: tuple[int, ...] | None = None,
    unknown: str | None = None,
    is_universal_ner: bool = False,
) -> Layout:
    """Lay out a labelled file by its opening. Raises FormatError where that is ambiguous."""
    named = {at: role for at, name in enumerate(header) if (role := _named_role(name))}
    roles = before_word(columns, named, n_needed=2)
    roles |= {at: role for at, role in named.items() if role not in (Role.WORD, Role.LABEL)}
    if asked is None:
        words = [at for at, role in named.items() if role is Role.WORD]
        words.sort(key=lambda at: _heading_rule(header[at]) or 0)
        free = [at for at in range(len(columns)) if at not in roles]
        if len(free) < 2:
            raise FormatError("there is no label column after the word; see --columns")
        word = (words or free)[0]
        free.remove(word)
        labels = [at for at in free if named.get(at) is Role.LABEL and any(columns[at])]
        if is_universal_ner:
            labels = free[:1]
        if not any(columns[word]):
            raise FormatError(f"column {word} should hold the words, but is empty; see --columns")
        label = labels[-1] if labels else _last_label(columns, free, roles, unknown)
        between = [at for at in free if word < at < label and all(columns[at])]
        if [set(columns[at]) for at in between] == _LABEL_STUDIO_FILLERS:
            roles |= dict.fromkeys(between, Role.CONSTANT)
            between = []
        asked = (word, *between, label)
        if not labels:
            _check_guess(columns, asked)
    others = (at for at in range(len(columns)) if at not in asked)
    return Layout(asked, {at: roles.get(at, named.get(at, Role.OTHER)) for at in others})


def before_word(
    columns: Sequence[Column], named: dict[int, Role], n_needed: int
) -> dict[int, Role]:
    """The roles of the leading columns that only keep count, leaving at least `n_needed`."""
    roles = {}
    for at, cells in enumerate(columns[: max(len(columns) - n_needed, 0)]):
        if named.get(at) in (Role.WORD, Role.LABEL):
            break
        later = columns[at + 1 : len(columns) - n_needed + 1]
        role = named.get(at) or _role(cells, _BEFORE_WORD)
        if role is None and any(_are_likelier_words(other) for other in later):
            role = _role(cells, _BEFORE_LIKELIER_WORD)
        if Role.WORD in named.values():
            role = role or Role.OTHER
        elif role is None or all(map(_is_constant, later)):
            break
        roles[at] = role
    return roles


def _are_likelier_words(cells: Column) -> bool:
    distinct = set(cells)
    is_varied = len(distinct) > max(min(len(cells) / 2, 100), 2)
    return is_varied and 2 * sum(map(str.isalpha, distinct)) > len(distinct)


def _last_label(
    columns: Sequence[Column], free: list[int], roles: dict[int, Role], unknown: str | None
) -> int:
    """The last of the `free` columns that can be a label. Adds those after it to `roles`."""
    while len(free) > 1:
        before, cells = columns[free[-2]], columns[free[-1]]
        if len(free) > 2 and _are_offsets(before, cells):
            roles[free.pop()] = roles[free.pop()] = Role.OFFSET
        elif role := _role(cells, _AFTER_LABEL):
            roles[free.pop()] = role
        elif _trails_chunk_tags(cells, [columns[at] for at in free[:-1]]) and unknown not in cells:
            roles[free.pop()] = why_useless(cells) or Role.OTHER
        else:
            break
    return free[-1]


def _are_offsets(starts: Column, ends: Column) -> bool:
    if len(starts) < 3 or not _are_whole([*starts, *ends]):
        return False
    spans = list(zip(map(int, starts), map(int, ends), strict=True))
    n_following = sum(before[1] <= after[0] for before, after in pairwise(spans))
    return all(start < end for start, end in spans) and 2 * n_following >= len(spans)


def _trails_chunk_tags(cells: Column, earlier: Sequence[Column]) -> bool:
    """Whether this is a constant, a count or a sparse note, with the real labels before it."""
    is_sparse = 2 * sum(cell in ("", "-", "_") for cell in cells) > len(cells)
    is_idle = _is_constant(cells) or _counts(cells) or is_sparse
    has_tags = any(map(is_chunk_tag, set(cells)))
    return is_idle and not has_tags and any(spell_chunks(set(each)) for each in earlier)


def _check_guess(columns: Sequence[Column], taken: tuple[int, ...]) -> None:
    word, label = taken[0], taken[-1]
    words, labels = columns[word], columns[label]
    if are_tags(words) and not is_chunk_tag(labels[0]):
        reason = f"the first column holds labels; name the word's first: --columns {label},{word}"
    elif _counts(words) and _are_likelier_words(labels) and len(words) > 4:
        reason = (
            f"these look like numbered words with no label; insist with --columns {word},{label}"
        )
    elif _counts(words[1:]) and are_tags(labels[1:]) and len(words) > 4:
        reason = (
            f"the words are missing, or are token numbers; insist with --columns {word},{label}"
        )
    elif word > 0 and len(taken) > _MOST_UNNAMED and not spell_chunks(set(labels)):
        reason = f"many columns could be the label; name it, as in --columns {word},{taken[2]}"
    else:
        return
    raise FormatError(reason)
