"""The plain path from tokens to tags, with decoders that stay warm between calls."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from outspace._core.scoring import TextInput, stop_when
from outspace._core.searching import TextDecoder
from outspace.features.text import TextEncoder
from outspace.prediction.predictor import Predictor
from outspace.search.engine import Engine, frame

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_SITES = 200_000  # A decoder that has grown to fit more is not worth its memory.


class DecoderPool:
    """Lends each call a decoder of its own, so any number of threads may share the pool."""

    def __init__(self, predictor: Predictor, encoder: TextEncoder, names: tuple[Any, ...]) -> None:
        self._predictor, self._encoder, self.names = predictor, encoder, names
        self._idle: list[TextDecoder] = []

    @classmethod
    def of(cls, predictor: Predictor) -> DecoderPool | None:
        """None if the model needs Python between the tokens and their tags."""
        encoder, options, names = predictor.encoder, predictor.options, predictor.coding.spelling
        if not isinstance(encoder, TextEncoder) or encoder.lexicons or names is None:
            return None
        if options.tag_dictionary or options.output_features or options.penalties:
            return None
        return cls(predictor, encoder, names)

    def run(self, method: Callable[..., Result], *arguments: Any) -> Result:
        """Call a method of TextDecoder. One that an exception cut short is not used again."""
        try:
            decoder = self._idle.pop()
        except IndexError:
            decoder = self._new_decoder()
        result = method(decoder, *arguments)
        if decoder.most_sites <= _MOST_SITES:
            self._idle.append(decoder)
        return result

    def _new_decoder(self) -> TextDecoder:
        model = self._predictor.model
        # The part that scores every site. The sums leave out what only a cost may use.
        first = model.parts.get("classifier") or model.parts.get("filter0")
        summed = None if first is None else first.linear.site_weights.packed
        source = TextInput(*frame(model), self._encoder.compiled, model.features, summed)
        return TextDecoder(Engine(model, self._predictor.options, source).decoder(), self.names)


def map_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`, on several threads. It reads only a few items ahead."""
    if threads == 1:
        yield from map(function, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Result]] = deque()
    abandoned = threading.Event()
    executor = ThreadPoolExecutor(threads, initializer=stop_when, initargs=(abandoned,))
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        abandoned.set()
        executor.shutdown(wait=False, cancel_futures=True)
