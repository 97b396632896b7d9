"""Ctrl-C ends work that would otherwise run for hours, and the model still works afterwards."""

import os
import signal
import subprocess
import sys

import parsers
import pytest

# A thread reports that the work has begun only once that has used some CPU time.
PROGRAM = """
import itertools, math, random, signal, threading, time
import numpy as np
import outspace

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
rng = random.Random(0)
words = [str(rng.randrange(500)) for _ in range(200)]
{prepare}
before = answer()

def report(start):
    while time.process_time() < start + 0.3:
        time.sleep(0.01)
    print("working", flush=True)

threading.Thread(target=report, args=[time.process_time()], daemon=True).start()
try:
    {work}
except KeyboardInterrupt:
    print("stopped", answer() == before)
"""
TAGGER = """
noise = [[(word, rng.randrange(12)) for word in rng.sample(words, 8)] for _ in range(40)]
tagger = outspace.Tagger(method={method!r}, epochs=1).train(noise)
answer = lambda: tagger.tag(words)

def endless_beam():
    return tagger.with_search(search="beam", beam_width=100_000, max_steps=10**7, gate=math.inf)
"""
PARSER = """
import outspace.training.parser
treebank, parser = {treebank!r}, outspace.load({model!r})
answer = lambda: parser.parse(words[:20])
"""
TRAIN = "tagger.set_params(epochs=10**6).train(noise)"
GRID = "outspace.GridLabeler(epochs=10**6).fit([np.eye(40)[..., None]], [np.eye(40, dtype=int)])"
LONG = "tagger.tag_sents(itertools.repeat(words * 100))"


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.parametrize(
    ("method", "work"),
    [
        ("search", TRAIN),
        ("hc", TRAIN),
        ("cascade", TRAIN),
        ("search", GRID),
        ("search", LONG),
        ("cascade", LONG),
        ("search", "endless_beam().tag(words)"),
        ("hc", "endless_beam().tag(words, return_conf=True)"),
        ("search", "tagger.tag_sents(itertools.repeat(words), threads=2)"),
        ("search", "endless_beam().tag_sents([words], threads=2)"),
    ],
)
def test_ctrl_c_stops_the_work_and_spares_the_model(method, work):
    interrupt(PROGRAM.format(prepare=TAGGER.format(method=method), work=work))


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.parametrize(
    "work",
    [
        "parser.set_params(epochs=10**6).train(treebank)",
        "parser.with_search(search='beam', max_steps=10**7, gate=math.inf).parse(words)",
    ],
)
def test_ctrl_c_stops_a_parser_and_spares_it(work, tmp_path):
    (treebank := tmp_path / "in.conllu").write_bytes(parsers.conllu(20).encode())
    parsers.parser().save(model := tmp_path / "parser.bin")
    prepare = PARSER.format(treebank=str(treebank), model=str(model))
    interrupt(PROGRAM.format(prepare=prepare, work=work))


def interrupt(program):
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "working\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "stopped True\n"
        finally:
            process.kill()
