"""The tagger, as its users meet it."""

import doctest
import importlib
import io
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import outspace

LEXICON = {
    "DT": ["the", "a", "The"],
    "NN": ["Time", "time", "arrow", "fruit", "walk"],
    "NNS": ["flies", "arrows", "walks"],
    "VBZ": ["flies", "walks", "likes"],
    "VBP": ["like", "time", "walk"],
}
PATTERNS = ["NN VBZ", "DT NN VBZ DT NN", "DT NNS VBP DT NN", "DT NN VBZ NNS"]
AWKWARD = [
    "",
    " ",
    "\0",
    "a\0b",
    "\ud800",
    "\udfff\ud800",
    "👩‍👩‍👧",
    "שָׁלוֹם",
    "\u202eabc",
    "a/b",
    "\n",
]
PACKAGE = Path(outspace.__file__).parent


def corpus(seed, count):
    rng = random.Random(seed)
    return [
        [(rng.choice(LEXICON[tag]), tag) for tag in rng.choice(PATTERNS).split()]
        for _ in range(count)
    ]


def word_salad(count):
    """Sentences on which a model hesitates, so that any difference between two paths shows."""
    rng, words = random.Random(0), [word for each in LEXICON.values() for word in each]
    words += [f"new{number}s" for number in range(9)]
    return [rng.choices(words, k=rng.randrange(15)) for _ in range(count)]


def saved(model):
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, check=True, stdout=subprocess.PIPE)


@pytest.fixture(scope="module")
def tagger():
    return outspace.Tagger(gate=float("inf")).train(corpus(0, 80))


@pytest.fixture(scope="module")
def conllu(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "train.conllu"
    with path.open("w", encoding="utf-8") as file:
        for sentence in corpus(0, 40):
            for number, (word, tag) in enumerate(sentence, 1):
                print(number, word, "_", tag, *"______", sep="\t", file=file)
            print(file=file)
    return path


def test_train_evaluate_save_and_load(conllu, tmp_path):
    tagger = outspace.Tagger()
    assert tagger.train(outspace.read(conllu), dev=None) is tagger
    assert tagger.accuracy(corpus(1, 50)) > 0.95
    tagger.save(tmp_path / "pos.bin")
    loaded = outspace.load(str(tmp_path / "pos.bin"))
    assert type(loaded) is outspace.Tagger
    assert loaded.tag(["Time", "flies"]) == [("Time", "NN"), ("flies", "VBZ")]
    assert loaded.tag_sents(word_salad(200)) == tagger.tag_sents(word_salad(200))
    assert saved(loaded) == saved(tagger)


def test_the_bundled_model_tags_english():
    assert outspace.load("en-pos").tag(["She", "likes", "the", "dogs", "."]) == [
        ("She", "PRP"), ("likes", "VBZ"), ("the", "DT"), ("dogs", "NNS"), (".", "."),
    ]  # fmt: skip


def test_development_data_may_be_given_and_is_not_learned():
    dev = [*corpus(1, 10), [("wow", "UH")]]
    tagger = outspace.Tagger().train(iter(corpus(0, 40)), dev=iter(dev))
    assert tagger.accuracy(corpus(2, 50)) > 0.95
    assert sorted(tagger.labels) == sorted(LEXICON)


def test_further_columns_are_read_and_kept():
    data = [[("x", hint, hint.upper()) for hint in hints] for hints in ["ab", "ba", "aa", "bb"] * 5]
    tagger = outspace.Tagger().train(data)
    assert tagger.tag([("x", "b"), ["x", "a"]]) == [("x", "b", "B"), ("x", "a", "A")]
    with pytest.raises(TypeError, match="2 columns"):
        tagger.tag(["x"])


def test_every_path_gives_the_same_tags(tagger):
    text = word_salad(60)
    expected = [tagger.tag(sentence) for sentence in text]
    assert tagger.tag_sents(map(iter, text)) == expected
    assert [tagger.tag(sentence, allowed={}) for sentence in text] == expected
    assert [tagger.nbest(sentence, 2)[0][0] for sentence in text] == expected
    rated = tagger.tag_sents(text, return_conf=True)
    assert [[token[:2] for token in sentence] for sentence in rated] == expected


def test_another_search_leaves_the_tagger_as_it_was(tagger):
    text, contents = word_salad(200), saved(tagger)
    searched, unaided = tagger.tag_sents(text), tagger.with_search(search="none").tag_sents(text)
    assert searched != unaided
    for search in ("greedy", "beam"):
        for budget in ({"time_limit": 0}, {"max_steps": 0}):
            assert tagger.with_search(search=search, **budget).tag_sents(text) == unaided
    wide = tagger.with_search(search="beam", beam_width=100, time_limit=0.01)
    assert wide.accuracy(corpus(1, 20)) > 0.9
    assert (tagger.tag_sents(text), saved(tagger)) == (searched, contents)


def test_allowed_labels_bind_for_one_call_only(tagger):
    assert tagger.tag(["Time", "flies"], allowed={1: {"NNS"}})[1] == ("flies", "NNS")
    assert tagger.tag(["Time", "flies"])[1] == ("flies", "VBZ")


def test_confidences_are_probabilities(tagger):
    rated = tagger.tag(["The", "arrow", "flies"], return_conf=True)
    assert [token[:2] for token in rated] == [("The", "DT"), ("arrow", "NN"), ("flies", "VBZ")]
    assert all(0.5 < probability <= 1 for *_, probability in rated)


def test_nbest_is_distinct_and_cheapest_first(tagger):
    taggings, costs = zip(*tagger.nbest(["Time", "flies"], 5), strict=True)
    assert len(set(map(tuple, taggings))) == 5
    assert list(costs) == sorted(costs)


def test_the_same_data_options_and_seed_give_the_same_file_in_any_process(conllu):
    code = (
        "import sys, outspace\n"
        "outspace.Tagger(seed=7).train(outspace.read(sys.argv[1])).save(sys.stdout.buffer)"
    )
    here, other_seed = (outspace.Tagger(seed=n).train(outspace.read(conllu)) for n in (7, 8))
    assert python(code, conllu, PYTHONHASHSEED="12345").stdout == saved(here)
    assert here.nbest(["Time", "flies"], 5) != other_seed.nbest(["Time", "flies"], 5)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda tagger: tagger.tag("Time flies"),
        lambda tagger: tagger.tag(b"Time flies"),
        lambda tagger: tagger.tag("Time flies", allowed={0: "NN"}),
        lambda tagger: tagger.tag("Time flies", return_conf=True),
        lambda tagger: tagger.nbest("Time flies", 2),
        lambda tagger: tagger.tag_sents("Time flies"),
        lambda tagger: tagger.tag_sents(["Time", "flies"]),
        lambda tagger: tagger.tag_sents(["Time", "flies"], threads=2),
        lambda tagger: tagger.accuracy(["Time flies"]),
        lambda _: outspace.Tagger().train("train.conllu"),
        lambda _: outspace.Tagger().train(["Time/NN flies/VBZ"]),
    ],
)
def test_a_string_where_a_list_belongs_is_refused(tagger, mistake):
    with pytest.raises(TypeError, match="expected a list of"):
        mistake(tagger)


@pytest.mark.parametrize("data", [[["to", "be"]], [("to", "TO"), ("be", "VB")]])
def test_a_two_letter_word_is_not_taken_for_a_word_and_its_label(data):
    with pytest.raises(TypeError, match=r"sentence 0.*token 0"):
        outspace.Tagger().train(data)


@pytest.mark.parametrize("token", [None, 3, b"flies", (), (None,)])
def test_a_token_that_is_no_string_is_named_and_does_no_harm(tagger, token):
    with pytest.raises(TypeError, match="token 1"):
        tagger.tag(["Time", token])
    assert tagger.tag(["Time", "flies"]) == [("Time", "NN"), ("flies", "VBZ")]


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("tag", [["a"]]),
        ("tag", [[]]),
        ("tag_sents", [[]]),
        ("nbest", [["a"], 2]),
        ("accuracy", [corpus(0, 1)]),
        ("with_search", []),
        ("save", [io.BytesIO()]),
    ],
)
def test_an_untrained_tagger_says_so(method, arguments):
    with pytest.raises(outspace.ModelError, match="not trained"):
        getattr(outspace.Tagger(), method)(*arguments)


@pytest.mark.parametrize("data", [[], [[]], [[], []], [[("a", None)]]])
def test_data_without_labels_is_refused_and_the_old_model_stays(data):
    tagger = outspace.Tagger(epochs=1).train(corpus(0, 5))
    before = saved(tagger)
    with pytest.raises(ValueError, match=r"empty|no labels"):
        tagger.train(data)
    assert saved(tagger) == before


@pytest.fixture(params=["search", "hc", "cascade"])
def blank(request):
    return outspace.Tagger(method=request.param)


def test_empty_sentences_are_fine(blank):
    tagger = blank.train([[], *corpus(0, 20), []], dev=[[], *corpus(1, 3)])
    assert tagger.tag([]) == tagger.tag([], return_conf=True) == tagger.tag_sents([]) == []
    assert tagger.tag_sents([[], ["the"], []]) == [[], tagger.tag(["the"]), []]
    assert tagger.nbest([], 3) == [([], 0)]


def test_any_string_is_a_word_or_a_label_and_survives_saving(blank):
    labels = AWKWARD[2:] + AWKWARD[1:3]
    data = [[pair] for pair in zip(AWKWARD, labels, strict=True)]
    tagger = outspace.load(io.BytesIO(saved(blank.train(data * 10))))
    assert tagger.tag_sents([word] for word in AWKWARD) == data


def test_unseen_awkward_and_huge_tokens_come_back_unchanged(tagger):
    words = [*AWKWARD, "x" * 1_000_000, "😀" * 250_000]
    tagged = tagger.tag(words)
    assert [word for word, _ in tagged] == words
    assert {tag for _, tag in tagged} <= LEXICON.keys()
    assert tagger.tag(words, allowed={}) == tagged


def test_a_megabyte_token_can_be_learned():
    huge = "x" * 500_000 + "{}" + "x" * 500_000
    data = [[(huge.format(label), label)] for label in "AB"]
    assert outspace.Tagger().train(data * 4).accuracy(data) == 1


def test_one_label(blank):
    tagger = blank.train([[("a", "X"), ("b", "X")]] * 12)
    assert tagger.tag(["b", "c"], return_conf=True) == [("b", "X", 1), ("c", "X", 1)]
    assert [tagged for tagged, _ in tagger.nbest(["c"], 3)] == [[("c", "X")]]


def test_one_sentence(blank):
    sentence = [("The", "DT"), ("old", "NNS"), ("man", "VBP"), ("the", "DT"), ("boat", "NN")]
    assert blank.train([sentence]).tag(word for word, _ in sentence) == sentence


def test_a_label_first_seen_at_test_time_counts_as_an_error(tagger):
    assert tagger.accuracy([[("Time", "NN"), ("flies", "NEW")]]) == 0.5


@pytest.mark.parametrize(
    "options", [{}, {"search": "beam", "beam_width": 2}, {"method": "cascade"}]
)
def test_eight_threads_give_the_single_threaded_output(options):
    tagger, text = outspace.Tagger(epochs=2, **options).train(corpus(0, 30)), word_salad(5000)
    expected = tagger.tag_sents(text)
    assert tagger.tag_sents(iter(text), threads=8) == expected
    assert tagger.tag_sents(text, threads=8, allowed=[None] * len(text)) == expected
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(tagger.tag, text[:1000])) == expected[:1000]


def test_importing_and_tagging_load_no_heavy_package(tagger, tmp_path):
    tagger.save(tmp_path / "model.bin")
    code = (
        "import sys, outspace\n"
        "tagger, words = outspace.load(sys.argv[1]), ['Time', 'flies']\n"
        "tagger.tag(words), tagger.tag_sents([words], threads=2), tagger.nbest(words, 2)\n"
        "tagger.with_search(search='beam').tag(words, {0: 'NN'}, return_conf=True)\n"
        "print(*sys.modules)"
    )
    loaded = set(python(code, tmp_path / "model.bin").stdout.decode().split())
    assert "outspace.tagger" in loaded
    assert not loaded & {"nltk", "scipy", "sklearn", "spacy", "PIL", "matplotlib", "dask", "pandas"}


@pytest.mark.parametrize(
    "module",
    [
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        for path in sorted(PACKAGE.rglob("*.py"))
        if ">>> " in path.read_text(encoding="utf-8")
    ],
)
def test_the_examples_in_docstrings_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = doctest.testmod(importlib.import_module(module), verbose=False)
    assert results.attempted
    assert not results.failed
