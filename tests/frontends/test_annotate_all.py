import itertools
import threading
import weakref

import invented_treebank as invented
import parsers
import pytest

import outspace
from outspace import pipelines

TEXTS = [
    "Ada Byron met the mice in Lima",
    "",
    "|",
    "Byron\nAlan Turing\tin New\nYork | Lima",
    " \n",
    "York is a town. The dog's owner left Ada.\n\nIt barked.",
    "New",
    "York",
] * 5
both = pytest.mark.parametrize("threads", [1, 2])


@both
def test_each_document_is_what_annotate_gives(threads):
    assert list(outspace.annotate_all(iter(TEXTS), threads)) == list(map(outspace.annotate, TEXTS))
    pipeline, texts = parsers.pipeline(), [each.text for each in invented.read(parsers.conllu(20))]
    texts += TEXTS
    assert list(pipeline.annotate_all(texts, threads)) == list(map(pipeline.annotate, texts))


@both
@pytest.mark.parametrize("text", ["", "It works. " * 10])
def test_an_endless_source_is_read_only_a_little_ahead(threads, text, monkeypatch):
    monkeypatch.setattr(pipelines, "GROUP_SIZE", 200)  # at most 10 texts
    numbers, before = itertools.count(), set(threading.enumerate())
    docs = outspace.annotate_all((text for _ in numbers), threads)
    assert next(numbers) == 0
    first = weakref.ref(next(docs))
    assert len(list(itertools.islice(docs, 99))) == 99 and first() is None
    assert 100 < next(numbers) <= 101 + 10 * (2 * threads + 1)
    docs.close()
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()


@both
def test_the_first_document_does_not_wait_for_a_full_group(threads):
    numbers = itertools.count()
    next(outspace.annotate_all(("Hi" for _ in numbers), threads))
    assert next(numbers) == {1: 1, 2: 31}[threads]


def test_the_workers_leave_no_model_to_the_reader():
    callers = []

    def features(tokens, at):
        callers.append(threading.current_thread())
        return [tokens[at][0]]

    tagger = outspace.Tagger(features=features).train([[("a", "X"), ("b", "Y")]])
    callers.clear()
    docs = outspace.pipeline(tagger).annotate_all(["a b"] * 9, threads=2)
    assert [doc.tokens[1].xpos for doc in docs] == ["Y"] * 9
    assert callers and threading.current_thread() not in callers


def _failing():
    yield from TEXTS[:12]
    raise OSError("the disk is gone")


@both
@pytest.mark.parametrize(
    ("texts", "error", "message"),
    [
        (lambda: [*TEXTS[:12], None, *TEXTS], TypeError, "^text 12: .* not NoneType"),
        (lambda: [*TEXTS[:7], *TEXTS[:5], 1.5], TypeError, "^text 12: .* not float"),
        (_failing, OSError, "^the disk is gone"),
    ],
)
def test_an_error_comes_after_the_earlier_documents(threads, texts, error, message):
    docs = outspace.annotate_all(texts(), threads)
    assert [doc.text for doc in itertools.islice(docs, 12)] == list(itertools.islice(texts(), 12))
    with pytest.raises(error, match=message):
        next(docs)


def test_what_is_no_collection_of_texts_is_refused_at_the_call():
    for wrong in ("One text.", b"bytes", {"id": "A text."}, 7):
        with pytest.raises(TypeError):
            outspace.annotate_all(wrong)
    with pytest.raises(ValueError, match="threads must be at least 1"):
        outspace.annotate_all([], threads=0)
    frame = pytest.importorskip("pandas").DataFrame({"text": ["A text."]})
    with pytest.raises(TypeError, match="one column"):
        outspace.annotate_all(frame)
    assert [doc.text for doc in outspace.annotate_all(frame["text"])] == ["A text."]
