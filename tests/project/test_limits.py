"""Each limit of docs/limits.md is refused, by a process with little memory and CPU time."""

import gzip
import io
import multiprocessing
import re
import struct
import sys
import warnings
import zipfile
import zlib
from itertools import count, repeat
from pathlib import Path

import numpy as np
import pytest
from saved import write as saved

import outspace
from outspace import FormatError, ModelError, limits
from outspace.formats.streams import read_batches

SPARE_BYTES = 600 << 20
CPU_SECONDS = 60  # ends a runaway; no case comes near it
TOO_MANY = limits.MAX_SITES + 1

linux = pytest.mark.skipif(sys.platform != "linux", reason="measures memory through /proc")


def memory():
    """The bytes mapped and the bytes resident."""
    import resource

    pages = Path("/proc/self/statm").read_text().split()
    return int(pages[0]) * resource.getpagesize(), int(pages[1]) * resource.getpagesize()


def refused(action, error, message):
    """Assert that `action` raises `error`, in a child process under the caps."""

    def child():
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory()[0] + SPARE_BYTES,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS,) * 2)
        with pytest.raises(error, match=message):
            action()

    process = multiprocessing.get_context("fork").Process(target=child)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of forking beside idle threads
        process.start()
    process.join()
    assert process.exitcode == 0


def model(name):
    return outspace.load(saved.FOLDER / f"{name}.bin")


class Endless(io.BufferedIOBase):
    def __init__(self, piece):
        self.piece = piece

    def read1(self, size):
        return self.piece * (size // len(self.piece))


@linux
def test_the_cap_on_memory_holds():
    refused(lambda: bytes(2 * SPARE_BYTES), MemoryError, None)


@linux
@pytest.mark.parametrize(
    ("format", "piece", "message"),
    [
        ("conll", b"word", "line is longer than 16,000,000"),
        ("conll", b"a B\n", "more than 1,000,000 tokens"),
        ("conllu", b"1\ta\t_\tX\t_\t_\t_\t_\t_\t_\n", "more than 1,000,000 tokens"),
        ("crfsuite", b"B\ta\n", "more than 1,000,000 tokens"),
        ("wsj-pos", b"a/B c/D e/F g/H\n", "more than 1,000,000 tokens"),
        ("ptb", b"(S\n", "nested more than 10,000"),
        ("ptb", b"(A b)(C d)\n", "more than 1,000,000 tokens"),
    ],
)
def test_a_corpus_that_unpacks_to_gigabytes_is_refused(format, piece, message, tmp_path):
    path = tmp_path / "corpus.gz"
    opening = gzip.compress(b"(S " * (format == "ptb"))
    path.write_bytes(opening + gzip.compress(piece * ((1 << 20) // len(piece))) * 2000)
    refused(lambda: list(outspace.read(path, format)), FormatError, f"corpus.gz, line .*{message}")


@linux
def test_a_slash_line_of_too_many_tokens_is_refused(tmp_path):
    (path := tmp_path / "corpus.slash").write_text("a/B " * TOO_MANY)
    refused(lambda: list(outspace.read(path)), FormatError, "more than 1,000,000 tokens")


@linux
@pytest.mark.parametrize(
    ("input", "piece", "message"),
    [
        ("lines", b"word ", "line is longer"),
        ("lines", b"a " * TOO_MANY + b"\n", "more than 1,000,000 tokens"),
        ("conll", b"word\n", "more than 1,000,000 tokens"),
    ],
    ids=["line", "tokens", "conll"],
)
def test_an_endless_stream_is_refused(input, piece, message):
    stream = Endless(piece) if len(piece) < 1000 else io.BytesIO(piece)
    refused(lambda: list(read_batches(stream, input)), FormatError, message)


@linux
@pytest.mark.parametrize(
    "action",
    [
        lambda: model("tagger-search").tag(["a"] * TOO_MANY),
        lambda: model("tagger-search").tag(repeat("a", TOO_MANY)),
        lambda: model("tagger-search").tag_sents([repeat("a", TOO_MANY)], return_conf=True),
        lambda: outspace.Tagger().train([repeat(("a", "B"), TOO_MANY)]),
        lambda: model("sequence-dense").predict([np.broadcast_to(0.5, (TOO_MANY, 3))]),
        lambda: model("grid-search").predict([np.broadcast_to(0.5, (1001, 1000, 2))]),
        lambda: outspace.GridLabeler(grid=(1001, 1000)).fit([np.zeros((2, 2))], [np.eye(2)]),
    ],
)
def test_an_input_of_too_many_sites_is_refused(action):
    refused(action, ValueError, "1,000,000")


@linux
@pytest.mark.parametrize("method", ["search", "cascade"])
def test_training_on_the_word_column_says_so(method):
    swapped = [[("NN", f"word{10 * i + j}") for j in range(10)] for i in range(3000)]
    train = outspace.Tagger(method=method).train
    refused(lambda: train(swapped), ValueError, "30,000 different labels.*word column")


@linux
def test_too_many_scores_for_one_input_are_refused():
    tagger = outspace.Tagger(order=0, epochs=1).train([[("a", label)] for label in range(300)])
    refused(lambda: tagger.tag(["a"] * limits.MAX_SITES), ValueError, "too long for a model")


@linux
@pytest.mark.parametrize(
    "options",
    [{"order": 9}, {"classifier_order": 9}, {"levels": (0, 9)}, {"beam_width": 100_001}],
    ids=str,
)
def test_too_large_an_option_is_refused(options):
    refused(lambda: outspace.Tagger(**options), ValueError, "must lie between")


@linux
@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["word[9]"], "the limit is 8"),
        ([" + ".join(["word[0]"] * 9)], "at most 8 parts"),
        ([f"U{number}:%x[0,0]" for number in range(1001)], "more than 1,000 templates"),
    ],
    ids=["offset", "parts", "templates"],
)
def test_too_large_templates_are_refused(lines, message):
    refused(lambda: outspace.Tagger(features=lines).train([[("a", "B")]]), FormatError, message)


@linux
@pytest.mark.parametrize("side", [8001, 60_000])
def test_too_large_an_image_is_refused(side, tmp_path):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    (path := tmp_path / "image.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    for image in (path, np.broadcast_to(np.uint8(0), (side, side, 3))):
        predict = model("grid-images").predict
        refused(lambda p=predict, x=image: p([x]), ValueError, "more than 64,000,000 pixels")


@linux
@pytest.mark.parametrize(
    ("member", "size"), [("word_keys.npy", 2_000_000_001), ("model.json", 200_000_001)]
)
def test_too_large_a_model_is_refused_before_it_is_unpacked(member, size):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in ("model.json", "word_keys.npy"):
            archive.writestr(name, b"")
        archive.getinfo(member).file_size = size
    refused(lambda: outspace.load(file), ModelError, "the limit is 2,000,000,000")


@linux
def test_a_model_that_understates_its_size_is_not_unpacked():
    packer = zlib.compressobj(wbits=-15)
    megabyte = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("model.json", megabyte * 3000)
        member = archive.getinfo("model.json")
        member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, 100
    refused(lambda: outspace.load(file), ModelError, "damaged.*CRC")


def test_the_limits_page_states_every_limit():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.startswith("MAX_"):
            for number in value.values() if isinstance(value, dict) else [value]:
                assert re.search(rf"\| {number:,}\b", page), name


def growth(call, n_calls, n_warming):
    """How many more bytes are resident, and Python objects alive, after the calls."""
    numbers = count()
    for _ in range(n_warming):
        call(next(numbers))
    resident, blocks = memory()[1], sys.getallocatedblocks()
    for _ in range(n_calls):
        call(next(numbers))
    return memory()[1] - resident, sys.getallocatedblocks() - blocks


@linux
def test_a_million_calls_leak_no_memory():
    tagger = model("tagger-search")
    # Every word is new, so the warm-up must fill the cache of words, which then starts again.
    resident, blocks = growth(lambda n: tagger.tag([f"w{n}"]), 1_000_000, 300_000)
    assert resident < 8_000_000  # The smallest leak from malloc would be 32 bytes a call.
    assert blocks < 10_000
