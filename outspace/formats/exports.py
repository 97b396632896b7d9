"""Read labelled JSON and JSON Lines: tokens with tags, or texts with character spans."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from outspace import limits
from outspace.errors import FormatError
from outspace.formats import conllu, texts
from outspace.formats.lines import Block, is_blank, numbered_lines, quote, too_long
from outspace.formats.reading import Located, Reading, without_blank_words
from outspace.spans import CharacterSpan, decode

# The names that tools give to each part, the likeliest first.
_WORDS = ("tokens", "words", "token", "sentence")
_TAGS = (
    "labels", "ner_tags", "tags", "ner", "label", "pos_tags", "chunk_tags", "upos", "xpos", "pos",
)  # fmt: skip
_TEXT = ("text", "data", "content", "sentence")
_SPANS = ("entities", "ents", "spans", "label", "labels", "ner", "annotations")
_START = ("start", "start_offset", "start_char", "begin")
_END = ("end", "end_offset", "end_char")
_TYPE = ("label", "labels", "type", "entity_group", "entity", "tag")
_RECORDS = ("data", "examples", "annotations", "sentences")  # in an object around them all
_SIGNS_OF_REVIEW = ("answer", "annotation_id")  # Such records omit an empty list of spans.

_SURROGATE = re.compile("[\ud800-\udfff]")


def read(blocks: Iterable[Block], reading: Reading) -> Iterator[Located]:
    for line, value in _values(numbered_lines(blocks)):
        records = list(_records(value))
        for number, record in enumerate(records, 1):
            try:
                yield from _sentences(record, line, reading)
            except ValueError as error:
                place = f"record {number}: " * (len(records) > 1)
                raise FormatError(place + getattr(error, "reason", str(error)), line=line) from None


def _values(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
    """Parse each line or, if the first is not JSON by itself, the whole file."""
    for count, (number, line) in enumerate(each for each in lines if not is_blank(each[1])):
        try:
            value = _parse(line, number)
        except FormatError:
            if count:
                raise
            value = _parse("\n".join(chain([line], (rest for _, rest in lines))), number)
        yield number, value


def _parse(text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        reason = f"not JSON at character {error.colno}: {error.msg}; look for a title or a cut line"
        # A line of JSON Lines that was cut short shows only at the start of the next.
        raise FormatError(
            reason, line=line + max(error.lineno - 1 - (error.colno == 1), 0)
        ) from None
    except (RecursionError, ValueError):
        raise FormatError("the JSON is nested too deep or holds a huge number", line=line) from None


def _first(record: dict[str, Any], keys: Sequence[str], kind: Any) -> Any:
    return next((record[key] for key in keys if isinstance(record.get(key), kind)), None)


def _records(value: Any, is_outermost: bool = True) -> Iterator[Any]:
    """Yield the records that a JSON value holds, as one object for each text or sentence."""
    match value:
        case [str(text), dict(notes)]:  # spaCy's training examples
            yield {**notes, "text": text}
        case [[str(), str() | None], *_] if all(isinstance(x, list) and len(x) == 2 for x in value):
            yield {"tokens": [word for word, _ in value], "labels": [tag for _, tag in value]}
        case list() if is_outermost:
            yield from chain.from_iterable(_records(item, False) for item in value)
        case dict() if _first(value, _TEXT, str | dict) is None and not _first(value, _WORDS, list):
            inner = _first(value, _RECORDS, list)
            yield from chain.from_iterable(_records(x, False) for x in inner) if inner else [value]
        case _ if value not in (None, []):
            yield value


def _sentences(record: Any, line: int, reading: Reading) -> Iterable[Located]:
    if not isinstance(record, dict):
        raise FormatError(f"{quote(json.dumps(record))} is not a labelled text or sentence")
    if record.get("answer") in ("reject", "ignore"):
        reading.lose("left out a text that was rejected or ignored", line)
        return ()
    if record.get("rank", 1) != 1 and "cost" in record:
        reading.lose("left out an output ranked below the first", line)
        return ()
    if isinstance(record.get("data"), dict):
        return _label_studio_task(record, line, reading)
    words = _first(record, _WORDS, list)
    if words is not None and (key := _key_of_tags(record, reading)):
        return _listed(record, words, key, line, reading)
    text, spans = _first(record, _TEXT, str), _spans_of(record, reading)
    if text is None or spans is None:
        raise FormatError(
            f"the keys {quote(', '.join(record))} are neither tokens and labels, nor text and "
            "spans; --label names the key that holds the labels"
        )
    return texts.sentences(_checked(text), [_span(x, text) for x in spans], line, reading)


def _named_key(record: dict[str, Any], reading: Reading) -> list[str]:
    """The key that the user named. CoNLL-U's fields are defaults, so they may well be absent."""
    label = reading.label or "upos"
    return [label] if label in record or label not in conllu.FIELDS else []


def _key_of_tags(record: dict[str, Any], reading: Reading) -> str | None:
    def holds_tags(key: str) -> bool:
        tags = record.get(key)
        return isinstance(tags, list) and not any(isinstance(tag, list | dict) for tag in tags)

    present = [key for key in _TAGS if holds_tags(key)]
    # Beside a text, an empty list is more likely one of spans.
    if "text" in record and _first(record, _WORDS, list):
        present = [key for key in present if record[key]]
    key = next(filter(holds_tags, _named_key(record, reading) or present), None)
    if key and (others := [other for other in present if other != key]):
        reading.remark(f"took the labels from {key}, not {' or '.join(others)} (--label)")
    return key


def _listed(
    record: dict[str, Any], words: list[Any], key: str, line: int, reading: Reading
) -> Iterator[Located]:
    tags = record[key]
    if len(words) != len(tags):
        raise FormatError(f"there are {len(words)} tokens but {len(tags)} {key}")
    if len(words) > limits.MAX_SITES:
        raise too_long(line)
    if "" in tags or not all(isinstance(word, str) for word in words):
        raise FormatError("every token must be a string, and no label may be empty")
    if not all(isinstance(tag, str | None) for tag in tags):
        reading.lose(f"{key} holds numbers, which mark no entities; export names like B-PER", line)
    labels = [None if tag is None else _checked(str(tag)) for tag in tags]
    if _disagree(record.get("spans"), labels) and "line" in record:
        reading.lose("spans and labels disagree; took the labels", line)
    tokens = list(zip(map(_checked, words), labels, strict=True))
    return without_blank_words(Located(list(tokens), [line] * len(tokens)), reading)


def _disagree(spans: Any, labels: list[Any]) -> bool:
    """Our own output has chunks twice, and a correction may have reached only one."""
    if not isinstance(spans, list) or not all(isinstance(span, dict) for span in spans):
        return False
    try:
        return decode(labels) != [(x.get("start"), x.get("end"), x.get("label")) for x in spans]
    except ValueError:  # The label is reported by whoever needs chunk tags.
        return False


def _spans_of(record: dict[str, Any], reading: Reading) -> list[Any] | None:
    named = _named_key(record, reading)
    lists = {key: record[key] for key in named or _SPANS if isinstance(record.get(key), list)}
    if not named and isinstance(groups := record.get("spans"), dict):  # spaCy's span groups
        lists |= {f"spans.{name}": each for name, each in groups.items() if isinstance(each, list)}
    filled = [key for key, spans in lists.items() if spans]
    # Bare strings beside spans are classes of the whole text.
    filled.sort(key=lambda key: isinstance(lists[key][0], str))
    if len(filled) > 1:
        reading.remark(f"took the spans from {filled[0]}, not {' or '.join(filled[1:])} (--label)")
    if filled:
        return list(lists[filled[0]])
    return [] if lists or any(key in record for key in _SIGNS_OF_REVIEW) else None


def _label_studio_task(task: dict[str, Any], line: int, reading: Reading) -> Iterable[Located]:
    strings = [value for value in task["data"].values() if isinstance(value, str)]
    text = _first(task["data"], _TEXT, str)
    if text is None and len(strings) != 1:
        raise FormatError("cannot tell which key of data is the text; call it text")
    text = strings[0] if text is None else text
    given = _first(task, ("annotations", "completions"), list) or []
    done = [each for each in given if isinstance(each, dict) and not each.get("was_cancelled")]
    if not done:
        reading.lose("left out a task that has no annotation", line)
        return ()
    if len(done) > 1:
        reading.lose("took one of a task's annotations: the ground truth, or else the first", line)
    chosen = max(done, key=lambda each: bool(each.get("ground_truth")))
    results = _first(chosen, ["result"], list) or []
    values = [_first(each, ["value"], dict) or {} for each in results if isinstance(each, dict)]
    spans = [_span(value, text) for value in values if "labels" in value]
    return texts.sentences(_checked(text), spans, line, reading)


def _span(given: Any, text: str) -> CharacterSpan:
    parts, covered = given, None
    if isinstance(given, dict):
        # Our own output counts `start` and `end` in tokens.
        ends = _first(given, ["offsets"], list) or [_first(given, x, int) for x in (_START, _END)]
        parts, covered = [*ends, _first(given, _TYPE, str | int | list)], given.get("text")
    match parts:
        case [int(start), int(end), (str(label) | int(label) | [str(label)]), *_] if label != "":
            pass
        case _:
            raise FormatError(f"{quote(json.dumps(given))} is not a start, an end and one label")
    if isinstance(covered, str) and not _is_same(text[start:end], covered):
        # Tools that run in a browser count UTF-16 units, of which an emoji has two.
        units = _checked(text).encode("utf-16-le")
        start, end = (len(units[: 2 * at].decode("utf-16-le", "ignore")) for at in (start, end))
        if not _is_same(text[start:end], covered):
            reason = f"the offsets of the span {quote(covered)} point at {quote(text[start:end])}"
            raise FormatError(f"{reason}; they count characters from 0, and exclude the end")
    return start, end, _checked(str(label))


def _is_same(piece: str, covered: str) -> bool:
    return piece.split() in (covered.split(), covered.replace("\\n", "\n").split())


def _checked(text: str) -> str:
    if _SURROGATE.search(text):
        raise FormatError(f"{quote(text)} holds half of a surrogate pair")
    return text
