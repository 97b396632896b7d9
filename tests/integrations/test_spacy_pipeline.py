"""The component "outspace". Its models are small ones, so it is compared with `annotate`."""

import pickle
import random
from itertools import pairwise

import parsers
import pytest

import outspace
from outspace.pipelines import Pipeline

spacy = pytest.importorskip("spacy")
pytest.importorskip("outspace.integrations.spacy")
from spacy import displacy  # noqa: E402
from spacy.tokens import Doc, DocBin  # noqa: E402

TEXT = "Le bakatus fui le gometir. Le ripotus gebakaten le sarotus?"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A treebank's pipeline, and the same with phrases and entities."""
    folder, words = tmp_path_factory.mktemp("models"), outspace.tokenize(TEXT.partition(" Le")[0])
    phrases, names = (
        outspace.Chunker().train([list(zip(words, labels.split(), strict=True))] * 5)
        for labels in ("O B-NP O B-NP I-NP O", "O B-PER O O O O")
    )
    parsers.pipeline().save(folder / "trees")
    outspace.pipeline(parsers.pipeline(), phrases, names).save(folder / "all")
    Pipeline([names], parsers.pipeline().tokenizer).save(folder / "names")
    return folder


def pipeline(model):
    nlp = spacy.blank("xx")
    nlp.add_pipe("outspace", config={"model": str(model)})
    return nlp


@pytest.fixture(scope="module")
def nlp(files):
    return pipeline(files / "all")


def everything(doc):
    tokens = [(t.text, t.tag_, t.pos_, t.lemma_, str(t.morph), t.head.i, t.dep_) for t in doc]
    spans = (doc.sents, doc.noun_chunks, doc.ents)
    return tokens, *([(x.start_char, x.end_char) for x in each] for each in spans)


def test_the_doc_holds_what_annotate_gives(nlp, files):
    document = outspace.load(files / "all").annotate(TEXT)
    tokens = [
        (x.text, x.xpos, x.upos, x.lemma, x.feats or "")
        + ((at, "ROOT") if x.head is None else (x.head, x.deprel))
        for at, x in enumerate(document)
    ]
    spans = (document.sentences, document.noun_phrases, document.entities)
    assert all(spans) and len(document.sentences) == 2 and any(x.feats for x in document)
    offsets = ([(x.start, x.end) for x in each] for each in spans)
    assert everything(nlp(TEXT)) == (tokens, *offsets)


def test_spacys_own_tools_work(nlp):
    doc = nlp(TEXT)
    assert [chunk.text for chunk in next(doc.sents).noun_chunks] == ["bakatus", "le gometir"]
    subject = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "who", "RIGHT_ATTRS": {"DEP": "nsubj"}}
    matcher = spacy.matcher.DependencyMatcher(nlp.vocab)
    matcher.add("x", [[{"RIGHT_ID": "verb", "RIGHT_ATTRS": {"DEP": "ROOT"}}, subject]])
    assert [doc[ids[1]].text for _, ids in matcher(doc)] == ["bakatus", "ripotus"]
    assert "nsubj" in displacy.render(doc, jupyter=False)
    assert "PER" in displacy.render(doc, "ent", jupyter=False)
    scores = nlp.evaluate([spacy.training.Example(nlp.make_doc(TEXT), doc)])
    assert {scores[x] for x in ("dep_las", "sents_f", "ents_f", "morph_acc", "lemma_acc")} == {1}
    chunks = [chunk.text for chunk in doc.noun_chunks]
    assert [x.text for x in spacy.pipeline.merge_noun_chunks(doc).noun_chunks] == chunks


@pytest.mark.parametrize("model", ["all", "trees"])
def test_saving_and_processes_change_nothing(files, model, tmp_path):
    (copy := tmp_path / "model").write_bytes((files / model).read_bytes())
    nlp = pipeline(copy)
    expected = everything(doc := nlp(TEXT))
    nlp.to_disk(tmp_path / "nlp")
    copy.unlink()
    loaded = spacy.load(tmp_path / "nlp")
    docs = [
        *DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(loaded.vocab),
        *loaded.pipe([TEXT] * 2, n_process=2, batch_size=1),
        pickle.loads(pickle.dumps(nlp))(TEXT),
        doc.copy(),
        nlp(doc.copy()),
    ]
    assert expected[2] and list(map(everything, docs)) == [expected] * 6


def test_whitespace_and_other_tokens_than_the_models_keep_each_sentence_one_tree(nlp):
    text, rng = (
        "\n Du bakatus fui  le gometir.\n\nLe ripotusque fui ad hoc sarotus? \n",
        random.Random(0),
    )
    for n_cuts in range(0, 60, 2):
        cuts = [0, *sorted(rng.sample(range(1, len(text)), n_cuts)), len(text)]
        words = [text[a:b] for a, b in pairwise(cuts)]
        doc = nlp(Doc(nlp.vocab, words, [False] * len(words)))
        assert [token.text for token in doc] == words and len(list(doc.sents)) <= 2
        for sentence in doc.sents:
            assert sorted(token.i for token in sentence.root.subtree) == [x.i for x in sentence]
    doc = nlp(text)
    assert [sentence.text.split()[0] for sentence in doc.sents] == ["Du", "Le"]
    assert {(x.tag_, x.pos_, x.dep_) for x in doc if x.is_space} == {("_SP", "SPACE", "dep")}
    found = {x.text: (x.pos_, x.dep_, x.head.text) for x in doc}
    assert (found["Du"][0], found["hoc"]) == ("ADP", ("X", "goeswith", "ad"))
    assert [len(list(nlp(blank).sents)) for blank in ("", " \n")] == [0, 1]


@pytest.mark.parametrize("model", ["all", "names"])
def test_boundaries_that_are_already_set_stay(files, model):
    nlp = pipeline(files / model)
    doc = nlp.make_doc(TEXT.replace(" le g", " \nle g"))
    assert [sentence.start for sentence in nlp(doc.copy()).sents] == [0, 7]
    doc[3].is_sent_start, doc[7].is_sent_start = True, False
    assert [sentence.start for sentence in nlp(doc).sents] == [0, 3]


def test_entities_that_are_already_set_stay(nlp):
    doc = nlp.make_doc(TEXT)
    doc.set_ents([spacy.tokens.Span(doc, 0, 2, "OWN")], default="unmodified")
    assert (nlp(doc).ents[0].text, doc.ents[0].label_) == ("Le bakatus", "OWN")


def test_a_tree_alone_gives_noun_chunks_without_their_adpositions(files):
    rows = """In ADP 5 case|the DET 2 det|dog NOUN 5 nmod:poss|'s PART 2 case|old ADJ 5 amod
        |house NOUN 8 obl|Ada PROPN 8 nsubj|Byron PROPN 6 flat|saw VERB 8 ROOT|chats NOUN 8 obj
        |très ADV 11 advmod|fiers ADJ 9 amod|de ADP 13 case|nous PRON 11 obl|. PUNCT 8 punct"""
    words, tags, heads, deps = map(list, zip(*map(str.split, rows.split("|")), strict=True))
    vocab = pipeline(files / "trees").vocab
    doc = Doc(vocab, words, pos=tags, heads=list(map(int, heads)), deps=deps)
    phrases = ["the dog 's old house", "Ada Byron", "chats très fiers", "nous"]
    assert [chunk.text for chunk in doc.noun_chunks] == phrases
    assert [chunk.root.text for chunk in doc.noun_chunks] == ["house", "Ada", "chats", "nous"]


def test_a_model_with_no_tree_or_phrases_leaves_spacys_noun_chunks_alone(files):
    assert pipeline(files / "names").vocab.get_noun_chunks is None


def test_a_model_that_reads_no_text_is_refused(tmp_path):
    outspace.SequenceLabeler().fit([[{"a": 1}]], [["x"]]).save(tmp_path / "model")
    with pytest.raises(outspace.ModelError, match="does not read text"):
        pipeline(tmp_path / "model")
