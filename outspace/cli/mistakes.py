"""List each wrong chunk or tag in its sentence, for `outspace eval --errors`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from outspace.annotation.gold import TextSentence, compared
from outspace.cli.base import say, say_table
from outspace.cli.data import Data
from outspace.errors import shown
from outspace.metrics import ChunkError, span_errors
from outspace.spans import Span

_KINDS = {
    "missed": "Missed",
    "spurious": "Spurious",
    "mistyped": "Mistyped",
    "boundary": "Wrongly bounded",
}
_CONTEXT = 40  # words on either side, in a sentence that is longer


def listed(
    data: Data, gold: Sequence[Sequence[Any]], predicted: list[list[Any]], is_chunked: bool
) -> dict[str, Any]:
    """Return the errors and their counts. `data` is as it was read, before any chained model."""
    errors = []
    for number, (sentence, *pair) in enumerate(zip(data.inputs, gold, predicted, strict=True)):
        words = [str(token[0]) for token in sentence]
        source = sentence if is_chunked and isinstance(sentence, TextSentence) else None
        found = span_errors(*compared(sentence, *pair)) if is_chunked else _tag_errors(*pair)
        for kind, *both in found:
            sides = [_described(span, words, source) for span in both]
            start = min(side["start"] for side in sides if side)
            end = max(side["end"] for side in sides if side)
            before, after = words[max(0, start - _CONTEXT) : start], words[end : end + _CONTEXT]
            record = source.source.record if source else None
            errors.append(
                {
                    "file": str(data.origins[number][0]),
                    "line": data.lines[number][start],
                    **({"record": record} if record else {}),
                    "kind": kind,
                    "gold": sides[0],
                    "predicted": sides[1],
                    "sentence": " ".join([*before, f"[{' '.join(words[start:end])}]", *after]),
                }
            )
    kinds = _KINDS if is_chunked else ["mistyped"]
    counts = {kind: sum(error["kind"] == kind for error in errors) for kind in kinds}
    return {"errors": errors, "error_counts": counts}


def show(report: dict[str, Any]) -> None:
    for error in report["errors"]:
        sides = (
            f"{side} {error[side]['label']} {error[side]['text']!r}"
            for side in ("gold", "predicted")
            if error[side]
        )
        kind = _KINDS[error["kind"]].lower()
        record = f" record {error['record']}:" if "record" in error else ""
        say("\n" + shown(f"{error['file']}:{error['line']}:{record} {kind}: {', '.join(sides)}"))
        say(f"  {shown(error['sentence'])}")
    say()
    counts = [(_KINDS[kind], f"{count:,}") for kind, count in report["error_counts"].items()]
    say_table([("Errors", "Count"), *counts], numbers_from=1)


def _tag_errors(gold: Sequence[Any], predicted: Sequence[Any]) -> list[ChunkError]:
    return [
        ChunkError("mistyped", Span(at, at + 1, truth), Span(at, at + 1, guess))
        for at, (truth, guess) in enumerate(zip(gold, predicted, strict=True))
        if truth not in (None, guess)
    ]


def _described(
    span: Span | None, words: list[str], sentence: TextSentence | None
) -> dict[str, Any] | None:
    """Give a span's tokens, label and text. With a `sentence`, the span counts characters."""
    if span is None or sentence is None:
        return span and {**span._asdict(), "text": " ".join(words[span.start : span.end])}
    text = sentence.source[0][span.start : span.end]
    return {**sentence.tokens_of(span)._asdict(), "text": text, "offsets": span[:2]}
