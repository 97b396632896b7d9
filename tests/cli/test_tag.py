import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from commands import COMMAND, fails, invoke, run

import outspace
from outspace import limits
from outspace.formats import lines

TEXT = "Dr. Lee's café isn't open.\n\n  and/or\t[sic] a\0b 🦔 50%\nTime flies"
CHAIN = ("--model", "en-pos", "--model", "en-chunk")
TWO_COLUMNS = Path(__file__).parents[1] / "saved/chunker-search.bin"
BLANKS = "\t_" * 5


@pytest.fixture(scope="module")
def tagger():
    return outspace.load("en-pos")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def tag(folder):
    def tag(text, *arguments, name="my text.txt", check=run):
        (folder / name).write_bytes(text.encode())
        return check("tag", name, *arguments)

    return tag


def objects(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize(("input", "split"), [("lines", outspace.tokenize), ("tokens", str.split)])
def test_each_line_gets_the_labels_of_the_library(tag, tagger, input, split):
    expected = [tagger.tag(split(line)) for line in TEXT.split("\n")]
    slashed = "".join(" ".join(map("/".join, each)) + "\n" for each in expected)
    assert tag(TEXT, "--input", input) == slashed
    found = objects(tag(TEXT, "--input", input, "--output", "jsonl"))
    assert [list(zip(x["tokens"], x["labels"], strict=True)) for x in found] == expected


@pytest.mark.parametrize("output", ["slash", "conll", "conllu"])
def test_what_is_written_is_read_back(tag, tagger, folder, output):
    (folder / "out").write_bytes(tag(TEXT, "--output", output).encode())
    expected = [tagger.tag(outspace.tokenize(line)) for line in TEXT.split("\n") if line]
    assert list(outspace.read("out", output, label="xpos")) == expected


def test_a_chain_gives_the_chunks_of_the_pipeline(tag, folder):
    text = "The old dog is\nasleep. It dreams."
    chunks = outspace.pipeline()(text)
    found = objects(tag(text, *CHAIN, "--input", "text", "--output", "jsonl"))
    starts = [x["start"] + span["offsets"][0] for x in found for span in x["spans"]]
    assert starts == [chunk.start for chunk in chunks]
    assert tag(text, *CHAIN, "--output", "brackets").startswith("[NP The/DT old/JJ dog/NN ] [VP")
    (folder / "a.conllu").write_text(tag(text, *CHAIN, "--output", "conllu"))
    assert next(iter(outspace.read("a.conllu", label="Chunk")))[0] == ("The", "B-NP")


def test_columns_come_back_with_everything_else_untouched(tag):
    text = "-DOCSTART- -X-\n\nThe  DT\ndog  NN\n"
    expected = "-DOCSTART- -X-\n\nThe  DT B-NP\ndog  NN I-NP\n"
    assert tag(text, "--model", "en-chunk", name="a.conll") == expected
    text = "# text = It's\n1-2\tIt's\t_\t_\t_{0}\n1\tIt\tit\t{1}{0}\n2\tworks\t_\t{2}{0}\n\n".format
    output = tag(text(BLANKS, "_\t_", "X\t_"), "--model=en-upos", "--model=en-pos", name="a.conllu")
    assert output == text(BLANKS, "PRON\tPRP", "VERB\tVBZ")


def test_files_without_a_closing_blank_line_stay_apart(tag):
    assert tag("The\ndog", "a.conll", name="a.conll") == "\n".join(["The\tDT\ndog\tNN\n"] * 2)


def test_known_labels_are_kept_and_the_rest_filled_in(tag):
    options = ("--keep-labels", "--unknown", "?")
    assert tag("The ?\ndog FW\n", *options, name="a.conll") == "The DT\ndog FW\n"
    text = f"1\tThe\t_\t_\t{{}}{BLANKS}\n2\tdog\t_\t_\tFW{BLANKS}\n".format
    assert tag(text("_"), "--keep-labels", name="a.conllu") == text("DT")
    message = tag("a ?\n\nb NOPE\n", *options, name="a.conll", check=fails)
    assert "a.conll, line 3: the model has no label 'NOPE'" in message


def test_a_tag_dictionary_binds_the_first_model(tag, folder):
    (folder / "words").write_bytes(b"\xef\xbb\xbfdog\tFW\r\n\r\ncat UH SYM\r\n")
    assert "dog/FW|" in tag("The dog", *CHAIN, "--tag-dictionary", "words")
    (folder / "words").write_text("Word Tags\ndog FW\n")
    assert "'Tags'" in tag("The dog", "--tag-dictionary", "words", check=fails)


def test_nbest_and_confidence_are_those_of_the_library(tag, tagger):
    found = objects(tag("Time flies", "--nbest", 3, "--search", "beam"))
    expected = tagger.with_search(search="beam").nbest(["Time", "flies"], 3)
    assert [(x["rank"], x["cost"]) for x in found] == [(n + 1, expected[n][1]) for n in range(3)]
    (found,) = objects(tag("Time flies", "--confidence"))
    expected = [token[-1] for token in tagger.tag(["Time", "flies"], return_conf=True)]
    assert found["confidences"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("output", ["slash", "conll"])
def test_threads_change_nothing(tag, monkeypatch, output):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 100)
    text = "".join(f"Line {n} is {'very ' * (n % 9)}long.\n" for n in range(300))
    assert tag(text, "--threads", 3, "--output", output) == tag(text, "--output", output)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.txt"], "does not exist"),
        (["--model", "en-poss"], "bundled models are"),
        (["--model", "my text.txt"], "not an outspace model"),
        (["--model", TWO_COLUMNS], "chain it after a tagger"),
        (["--model", TWO_COLUMNS, "--input", "conll"], "line 1: model 1 reads 2 columns"),
        (["--output", "brackets"], "needs a chunker"),
        (["--output", "slash", "--nbest", "2"], "jsonl"),
        (["--field", "a\tb"], "plain name"),
        (["--keep-labels"], "input in columns"),
        (["--input", "crfsuite"], "attribute files"),
        (["--beam-width", "0"], "must lie between"),
        (["--encoding", "ascii", "--threads", "2"], "line 1: the text is not ascii"),
        (["--encoding", "klingon"], "unknown text encoding"),
        (["--scheduler", "127.0.0.1:1"], "needs --out-dir"),
    ],
)
def test_a_mistake_gets_a_message(tag, arguments, cause):
    assert cause in tag("café", *arguments, check=fails)


def test_too_long_a_line_is_named(tag):
    text = "a\n" + "a " * (limits.MAX_SITES + 1)
    assert "line 2: the sentence has more" in tag(text, "--input", "tokens", check=fails)


def test_a_rerun_redoes_only_what_changed(tag, folder):
    def rewritten(text, *arguments):
        os.utime(output, (0, 0))
        tag(text, "--out-dir", "out", *arguments)
        return output.stat().st_mtime != 0

    output = folder / "out" / "my text.txt.slash"
    assert tag(TEXT, "--out-dir", "out") == ""
    assert output.read_bytes().decode() == tag(TEXT)
    assert not rewritten(TEXT, "--threads", 2)
    assert rewritten("Other text")
    assert rewritten("Other text", "--search", "none")
    assert rewritten("Other text", "--search", "none", "--model", "en-upos")


def test_an_edited_output_is_kept_until_asked(tag, folder):
    output = folder / "out" / "my text.txt.slash"
    tag("Hi", "--out-dir", "out")
    output.write_text("edited")
    result = tag("Hi", "--out-dir", "out", check=invoke)
    assert result.exit_code == 0 and "it was changed" in result.stderr
    assert "--overwrite" in tag("Other text", "--out-dir", "out", check=fails)
    assert output.read_text() == "edited"
    tag("Hi", "--out-dir", "out", "--overwrite")
    assert output.read_text() == tag("Hi")


def test_a_foreign_file_is_kept(tag, folder):
    (folder / "a.slash").write_text("Mine")
    assert "did not write it" in tag("Hi", "--out-dir", ".", name="a", check=fails)
    assert (folder / "a.slash").read_text() == "Mine"


def test_standard_input_is_not_fed_its_own_output(folder):
    (path := folder / "a").write_text("Hi\n")
    with path.open("rb") as source, path.open("ab") as out:
        streams = {"stdin": source, "stdout": out, "stderr": subprocess.PIPE}
        done = subprocess.run([*COMMAND, "tag"], timeout=30, **streams)
    assert b"standard input is both" in done.stderr
    assert path.read_text() == "Hi\n"


def test_sentence_ids_are_unique_across_files(tag):
    output = tag("Hi\n\nOh\n", "a", "--output", "conllu", name="a")
    ids = [line.split()[-1] for line in output.splitlines() if line.startswith("# sent_id")]
    assert ids == ["1-1", "1-2", "2-1", "2-2"]


def test_a_bad_file_leaves_no_output_and_stops_no_other(folder):
    (folder / "bad").write_bytes(b"Fine\n" * 30_000 + b"\xff")
    (folder / "good").write_text("Hi")
    assert "bad, line 30001" in fails("tag", "bad", "good", "--out-dir", "out")
    assert {path.name for path in (folder / "out").iterdir()} == {".outspace", "good.slash"}


def test_outputs_overwrite_neither_inputs_nor_each_other(tag, folder):
    (folder / "a.slash").write_text("Mine")
    assert "is an input too" in tag("Hi", "a.slash", "--out-dir", ".", name="a", check=fails)
    assert "both be written" in tag("Hi", "a", "--out-dir", "out", name="a", check=fails)
    with (folder / "a.slash").open("ab") as out:
        done = subprocess.run([*COMMAND, "tag", "a.slash"], stdout=out, stderr=subprocess.PIPE)
    assert b"both an input and the output" in done.stderr
    assert (folder / "a.slash").read_text() == "Mine"


@contextmanager
def coprocess(*arguments):
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONUNBUFFERED": ""}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [*COMMAND, "tag", *arguments]
    with subprocess.Popen(command, env=environment, **pipes) as child, ThreadPoolExecutor() as pool:

        def ask(line):
            child.stdin.write(line.encode())
            child.stdin.flush()
            return pool.submit(child.stdout.readline).result(timeout=60).decode()

        try:
            yield child, ask
        finally:
            child.kill()


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_coprocess_answers_each_line_and_ends_quietly_on_a_closed_pipe(threads):
    with coprocess("--threads", threads) as (child, ask):
        assert ask("The café\n").startswith("The/DT café/")
        assert ask("\n") == "\n"
        child.stdout.close()
        child.stdin.write(b"More\n")
        child.stdin.flush()
        child.wait(60)
        assert child.stderr.read() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_an_interrupt_ends_it_quietly():
    with coprocess("--threads", "2") as (child, ask):
        ask("Hi\n")
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == -signal.SIGINT
        assert child.stderr.read() == b""


def test_tagging_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "tag"]
    done = subprocess.run(command, input="Hi", capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"nltk", "scipy", "tqdm", "PIL", "matplotlib", "dask"}
