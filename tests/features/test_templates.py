import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from noisy_tasks import Toy, examples

import outspace
from outspace.features import presets, templates
from outspace.features.text import TextEncoder
from outspace.options import Options

CRFPP = """# Words
U00:%x[-1,0]
U01:%x[0,0]
U02:%x[0,0]/%x[1,0]

# Transitions, as in Größe
B
"""


def encoder(features, n_columns=1, **options):
    return TextEncoder.build(Options(features=features, **options), "pos", n_columns)


def lines(features, n_columns=1):
    return encoder(features, n_columns).state()[0]["templates"]


@pytest.mark.parametrize(
    ("template", "name"),
    [
        ("word[0]", "word[0]=McCoy-42"),
        ("lower[0]", "lower[0]=mccoy-42"),
        ("norm[0]", "norm[0]=mccoy-00"),
        ("shape[0]", "shape[0]=XxXx-d"),
        ("prefix2[0]", "prefix2[0]=mc"),
        ("suffix4[0]", "suffix4[0]=y-42"),
        ("shape4[0]", "shape4[0]=XxXxx-dd"),
        ("Suffix4 [ +1 ]  # the next ending", "suffix4[1]=alks"),
        ("word[-1] + word[0,1]+word[2]", "word[-1]=<start> + word[0,1]=NNP + word[2]=<end>"),
        ("U07:%x[0,1]/%x[1,0]", "word[0,1]=NNP + word[1]=walks"),
    ],
)
def test_what_a_template_sees(template, name):
    names, _ = encoder([template], 2).names([("McCoy-42", "NNP"), ("walks", "VBZ")])
    assert names[:2] == ["bias", name]


@given(st.lists(st.text("aB1-é", min_size=1, max_size=6), min_size=1, max_size=6))
def test_features_share_a_key_exactly_if_they_share_a_name(words):
    ner = encoder([line for line in presets.PRESETS["ner"] if "2]" not in line])
    names, keys = ner.names(words)[0], ner.encode([words]).keys.tolist()
    assert len(set(names)) == len(set(keys)) == len(set(zip(names, keys, strict=True)))


def test_a_crfpp_file_trains_a_model_that_no_longer_needs_it(tmp_path):
    path = tmp_path / "template"
    path.write_text(CRFPP, encoding="utf-8")
    toy = Toy.new("tagger", features=str(path), epochs=4).fit(*examples("tagger", 200))
    path.unlink()
    assert toy.reloaded().accuracy(*examples("tagger", 50, seed=1)) > 0.8


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
def test_a_file_means_the_same_however_it_is_saved(tmp_path, encoding, line_end):
    path = tmp_path / "template"
    path.write_bytes(CRFPP.replace("\n", line_end).encode(encoding))
    assert lines(path) == lines(CRFPP) == lines(CRFPP.splitlines())


def test_a_file_in_utf16_is_refused(tmp_path):
    (tmp_path / "template").write_text(CRFPP, "utf-16")
    with pytest.raises(ValueError, match="line 1"):
        lines(tmp_path / "template")


def test_crfpp_lines_with_one_name_share_their_weights():
    def shared(*templates):
        keys = encoder(templates).encode([["a", "a"]]).keys.reshape(2, 3)
        return keys[0, 2] == keys[1, 1]

    assert shared("U1:%x[-1,0]", "U1:%x[1,0]")
    assert not shared("U1:%x[-1,0]", "U2:%x[1,0]")


def test_crfpp_lines_may_have_comments_and_any_name():
    found = lines(["U:suffix[1]=%x[0,0]  # it is column 0", "B # plain", "B01:%x[0,0]", "U99"])
    assert found == ["bias", "U:suffix[1]=%x[0,0]", "B01:%x[0,0]"]


@pytest.mark.parametrize("edge", ["edge: word[0]", "B01:%x[0,0]"])
def test_an_edge_feature_learns_whether_the_label_changes(edge):
    data = [
        [(start, start), (word, start if word == "same" else other)]
        for start, other in ("AB", "BA")
        for word in ("same", "other")
    ]
    assert outspace.Tagger(features=["word[0]", edge], epochs=60).train(data).accuracy(data) == 1
    assert outspace.Tagger(features=["word[0]"], epochs=60).train(data).accuracy(data) < 1


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("sufix3[0]", "cannot read 'sufix3"),
        ("suffix[0]", "cannot read"),
        ("word[0] word[1]", "cannot read"),
        ("word[0] +", "cannot read"),
        ("word[9]", "too far"),
        ("word[0,1]", "label is off limits"),
        ("U01:%x[0,1]", "label is off limits"),
        ("U01:%x[0]", "macro is"),
        ("U01:x[0,0]", "macro is"),
        ("U01:[0,0]", "macro is"),
        ("U01:%x[0,0]/%x[1,0", "macro is"),
        (" + ".join(["word[0]"] * 9), "at most 8"),
    ],
)
def test_a_mistake_names_its_file_and_line(tmp_path, mistake, message):
    path = tmp_path / "template"
    path.write_text(f"# first\n\nword[0]\n{mistake}\n")
    with pytest.raises(outspace.FormatError, match=message) as caught:
        outspace.Tagger(features=path).train([[("a", "DT")]])
    assert (caught.value.path, caught.value.line) == (str(path), 4)


@pytest.mark.parametrize(
    ("features", "message"),
    [("missing.txt", "neither a preset"), (["B", "# nothing"], "no template"), ("chunk", "column")],
)
def test_features_that_cannot_work_are_refused(features, message):
    with pytest.raises(ValueError, match=message):
        outspace.Tagger(features=features).train([[("a", "DT")]])


PIECES = ["U", "B", "1", ":", "%x[0,0]", "word[1]", "shape2[0,1]", "edge:", "+", "#", " ", "%", "["]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), max_size=2))
def test_stored_templates_parse_to_themselves(given_lines):
    try:
        parsed = templates.parse(given_lines, 2)
    except outspace.FormatError as error:
        assert 1 <= error.line <= len(given_lines)
    else:
        assert templates.parse([template.text for template in parsed], 2) == parsed


@pytest.mark.parametrize(
    "lexicon",
    [
        {"gazetteers": {"city": ["Oslo", "LIMA", "rome"]}},
        {"clusters": {"oslo": "01", "lima": "01", "Rome": "01", "tea": "10"}},
    ],
    ids=["gazetteers", "clusters"],
)
def test_a_lexicon_reaches_unseen_words_and_is_saved(lexicon):
    words = [["Oslo"], ["Lima"], ["Tea"], ["Rain"], ["Ice"]]
    labels = [["B-LOC"]] * 2 + [["O"]] * 3
    toy = Toy.new("chunker", features="word[0]", **lexicon).fit(words, labels).reloaded()
    assert (toy.predict(["Rome"]), toy.predict(["Snow"])) == (["B-LOC"], ["O"])


def test_a_gazetteer_that_is_used_up_or_a_path_is_refused():
    tagger = outspace.Tagger(gazetteers={"city": iter(["Oslo"])}).train([[("Oslo", "NNP")]])
    with pytest.raises(ValueError, match="'city' is empty"):
        tagger.train([[("Oslo", "NNP")]])
    with pytest.raises(TypeError, match="list of phrases"):
        outspace.Tagger(gazetteers={"city": "cities.txt"}).train([[("Oslo", "NNP")]])


def next_word_task(seed):
    """Each word is labelled by whether the next one is the same, which no single word tells."""
    rng = random.Random(seed)
    sentences = [rng.choices("abc", k=6) for _ in range(200)]
    return [[(a, str(a == b)) for a, b in zip(s, [*s[1:], ""], strict=True)] for s in sentences]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "hc"},
        {"method": "cascade", "tolerance": 0},
        {"method": "cascade", "levels": (1,)},
    ],
    ids=str,
)
def test_only_the_cost_sees_a_cost_template(options):
    tagger = outspace.Tagger(features=["cost: word[0] + word[1]", "word[0]"], **options)
    tagger.train(next_word_task(0), next_word_task(2))
    test = next_word_task(1)
    assert tagger.accuracy(test) > 0.97
    words = [[word for word, _ in sentence] for sentence in test]
    assert tagger.tag_sents(words) == [tagger.tag(each, allowed={}) for each in words]
    if options.get("method") != "cascade":
        assert tagger.with_search(search="none").accuracy(test) < 0.8


@pytest.mark.parametrize("line", ["cost: edge: norm[0]", "edge: U01:%x[0,0]"])
def test_a_line_has_one_scope_at_most(line):
    with pytest.raises(ValueError, match="not both"):
        encoder([line])


@pytest.mark.parametrize("features", [None, ["word[0]"], ["U0:%x[0,0]"]])
@pytest.mark.parametrize("marks", [("``", "''"), ("“", "”"), ("`", "'")])
def test_opening_and_closing_quotes_can_be_told_apart(features, marks):
    data = [[(marks[0], "OPEN")], [(marks[1], "CLOSE")]] * 5
    assert outspace.Tagger(features=features).train(data).accuracy(data) == 1


def test_a_crfpp_macro_is_the_cell_as_written():
    data = [[(word, word)] for word in ("(", "-LRB-", "1/2", "1\\/2", "``", "“")] * 3
    assert outspace.Tagger(features=["U0:%x[0,0]"]).train(data).accuracy(data) == 1


@pytest.mark.parametrize(
    "function", [lambda w, i: {"n": 1}, lambda w, i: ["n"], lambda w, i: [0.5]]
)
def test_a_feature_function_combines_with_word_lists(function, tmp_path):
    lists = {"gazetteers": {"city": ["lima", "oslo"]}, "clusters": {"cat": "0", "dog": "0"}}
    data = [[("Lima", "CITY")], [("cat", "PET")], [("red", "OTHER")]] * 5
    outspace.Tagger(features=function, **lists).train(data).save(tmp_path / "m.bin")
    tagger = outspace.load(tmp_path / "m.bin", features=function)
    assert [tagger.tag([w])[0][1] for w in ("Oslo", "dog", "up")] == ["CITY", "PET", "OTHER"]
    assert tagger.train(data, resume=True).tag(["Oslo"]) == [("Oslo", "CITY")]
