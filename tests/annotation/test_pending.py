"""Columns that wait until they are read."""

import gc
import io
import pickle
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

import outspace
from outspace.annotation.document import Document, Labels
from outspace.components.base import Component
from outspace.components.chain import Chain
from outspace.components.model import MissingColumn
from outspace.pipelines import Pipeline

TEXT = "Ada Byron met the mice in Lima.\nAlan Turing\tNew York"


class Joining(Component):
    """Writes its own name around all that it reads."""

    def __init__(self, name, reads, column, log):
        self.name, self.reads, self.writes, self.log = name, tuple(reads), (column,), log

    def apply(self, document):
        self.log.append(self.name)
        read = "".join(document.columns[each].names[0] for each in self.reads)
        document.columns[self.writes[0]] = Labels.of([f"{self.name}({read})"])


def chain(log):
    """D replaces the column that B reads."""
    steps = [("A", "", "a"), ("B", "a", "b"), ("C", "", "c"), ("D", "ac", "a"), ("E", "a", "e")]
    return Chain([Joining(*each, log) for each in steps])


def word():
    return Document.of_tokens([["word"]])


@pytest.mark.parametrize("order", list(map("".join, permutations("abce"))))
def test_any_order_of_reading_gives_what_running_in_order_does(order):
    expected, document = chain([]).apply(word()), chain(log := []).defer(word())
    assert list(document.columns) == list(expected.columns) and not log
    for name in order:
        assert document.columns[name].names == expected.columns[name].names
    assert sorted(log) == list("ABCDE")


def test_only_what_a_column_needs_runs():
    document = chain(log := []).defer(word())
    assert document.columns["c"].names == ["C()"] and log == ["C"]
    assert document.columns["b"].names == ["B(A())"] and log == ["C", "B", "A"]


def test_entities_need_no_tags_or_lemmas():
    document = outspace.annotate(TEXT)
    assert document.entities and document._columns["xpos"] is document._columns["lemma"] is None


def test_a_step_that_was_interrupted_runs_again(monkeypatch):
    document = (steps := chain([])).defer(word())
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(steps.components[0], "apply", lambda _: 1 / 0)
        document.columns["b"]
    assert document.columns["b"].names == ["B(A())"]


def test_threads_run_each_step_once_and_see_no_half_made_column():
    class Slow(list):
        def append(self, name):
            super().append(name)
            time.sleep(0.002)

    document, barrier = chain(log := Slow()).defer(word()), threading.Barrier(4)

    def read(name):
        barrier.wait()
        return document.columns[name].names[0]

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(read, "aabe"))
    assert found == ["D(A()C())", "D(A()C())", "B(A())", "E(D(A()C()))"] and len(log) == 5


def test_a_pickle_and_the_cells_are_those_of_a_finished_document():
    finished = outspace.annotate(TEXT).finish()
    copy = pickle.loads(pickle.dumps(outspace.annotate(TEXT)))
    assert (copy.tokens, copy.entities) == (finished.tokens, finished.entities)
    assert outspace.annotate(TEXT).cells == finished.cells == copy.cells != {}


def test_a_waiting_document_is_freed_without_the_collector():
    gc.disable()
    try:
        reference = weakref.ref(outspace.annotate(TEXT))
        assert reference() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("resume", [False, True])
def test_training_again_changes_no_earlier_document(resume):
    tagger = outspace.Tagger(epochs=3).train([[("a", "X"), ("b", "Y")]] * 5)
    document = (pipeline := outspace.pipeline(tagger)).annotate("a b")
    tagger.train([[("a", "Y"), ("b", "X")]] * 50, resume=resume)
    assert [token.xpos for token in pipeline.annotate("a b")] == ["Y", "X"]
    assert [token.xpos for token in document] == ["X", "Y"]


def test_a_users_function_runs_at_the_call():
    calls = []
    penalties = {"none": lambda *_: calls.append(1) or 0.0}
    outspace.Tagger(epochs=1).train([[("a", "X"), ("a", "Y")]] * 5).save(file := io.BytesIO())
    tagger = outspace.load(io.BytesIO(file.getvalue())).with_search(penalties=penalties)
    outspace.pipeline(tagger).annotate("a a")
    assert calls


def test_models_that_do_not_fit_are_refused_at_the_call():
    chunker = outspace.Chunker(epochs=1).train([[("a", "X", "B-NP"), ("b", "Y", "O")]] * 3)
    with pytest.raises(MissingColumn):
        Pipeline([chunker]).annotate("a b")
