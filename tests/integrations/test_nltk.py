import subprocess
import sys

import nltk
import pytest
from nltk.corpus.reader import ChunkedCorpusReader, ConllChunkCorpusReader, TaggedCorpusReader
from nltk.tag import brill

import outspace
from outspace.integrations import nltk as drop_in

SLASHED = """\
The/DT old/JJ dog/NN barks/VBZ ./.
A/DT cat/NN sleeps/VBZ ./.
Dogs/NNS chase/VBP the/DT cat/NN ./.
The/DT chase/NN ends/VBZ ./.
"""
BRACKETED = """\
[ The/DT old/JJ dog/NN ] barks/VBZ ./.
[ A/DT cat/NN ] sleeps/VBZ ./.
[ She/PRP ] gave/VBD [ the/DT cat/NN ] [ a/DT fish/NN ] ./.
"""
GOLD = [list(map(nltk.str2tuple, line.split())) for line in SLASHED.splitlines()]
WORDS = [nltk.untag(sentence) for sentence in GOLD]
TREES = [nltk.tagstr2tree(line) for line in BRACKETED.splitlines()]
# Wrong on purpose, so that the scores have errors to count.
SKEWED = [*GOLD, [("The", "DT"), ("cat", "JJ"), ("barks", "NN")]]


@pytest.fixture(scope="module")
def tagger():
    return outspace.Tagger().train(GOLD * 5)


@pytest.fixture(scope="module")
def chunker():
    return outspace.Chunker().train(TREES * 5)


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Writes a file where NLTK's readers may look, and gives their first two arguments."""
    monkeypatch.setattr(nltk.data, "path", [*nltk.data.path, str(tmp_path)])

    def write(text):
        (tmp_path / "corpus.txt").write_text(text)
        return str(tmp_path), ["corpus.txt"]

    return write


class NltksOwn(nltk.TaggerI):
    """Scores another tagger's answers with NLTK's code."""

    def __init__(self, tagger):
        self.tagger = tagger

    def tag(self, tokens):
        return self.tagger.tag(tokens)


def test_tagging_and_chunking_leave_nltk_unloaded():
    script = (
        "import sys, outspace; outspace.pipeline()('It works.');"
        "outspace.SequenceLabeler, outspace.GridLabeler;"
        "print(sorted({'nltk', 'sklearn', 'spacy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize(
    "method", ["accuracy", "precision", "recall", "f_measure", "evaluate_per_tag"]
)
def test_scores_equal_nltks(tagger, method):
    assert getattr(tagger, method)(iter(SKEWED)) == getattr(NltksOwn(tagger), method)(SKEWED)


def test_the_confusion_matrix_equals_nltks_and_follows_retraining():
    tagger = drop_in.Tagger().train(GOLD * 5)
    assert str(tagger.confusion(SKEWED)) == str(NltksOwn(tagger).confusion(SKEWED))
    tagger.train([[(word, "X") for word in words] for words in WORDS])
    assert tagger.confusion(SKEWED)["DT", "X"] == 5


def test_unknown_gold_labels_are_not_scored(tagger):
    assert tagger.recall([[("The", "DT"), ("cat", None)]]) == {"DT": 1}
    with pytest.raises(ValueError, match="no gold labels"):
        tagger.confusion([[("The", None)]])


def test_serves_as_a_backoff(tagger):
    unigram = nltk.UnigramTagger([[("dog", "PET")]], backoff=tagger)
    bigram = nltk.BigramTagger([[("A", "FIRST")]], backoff=unigram)
    changed = {"dog": "PET", "A": "FIRST"}
    assert bigram.tag_sents(WORDS) == [[(w, changed.get(w, t)) for w, t in s] for s in GOLD]
    assert unigram.backoff is tagger


def test_nltk_stores_only_what_its_backoff_gets_wrong(tagger):
    assert nltk.UnigramTagger([*GOLD, [("Rex", "NNP")]], backoff=tagger).size() == 1


def test_a_backoff_notices_changed_tokens_and_new_training():
    tagger = outspace.Tagger().train(GOLD * 5)
    chain, tokens = nltk.RegexpTagger([], backoff=tagger), list(WORDS[1])
    assert chain.tag(tokens) == GOLD[1]
    tokens[:] = WORDS[3]
    assert chain.tag(tokens) == GOLD[3]
    tagger.train([[("The", "X")]])
    assert {tag for _, tag in chain.tag(tokens)} == {"X"}


def test_a_backoff_tags_each_sentence_once():
    seen = []

    def features(tokens, i):
        seen.append(i)
        return [tokens[i]]

    chain = nltk.RegexpTagger([], backoff=outspace.Tagger(features=features).train(GOLD))
    seen.clear()
    chain.tag(WORDS[0])
    assert seen == [0, 1, 2, 3, 4]


def test_starts_a_brill_tagger(tagger):
    gold = [[(word, "PET" if word == "cat" else tag) for word, tag in s] for s in GOLD] * 2
    trainer = nltk.BrillTaggerTrainer(tagger, [brill.Template(brill.Word([0]))])
    assert trainer.train(gold).accuracy(gold) == 1 > tagger.accuracy(gold)


def test_tags_the_words_that_tnt_does_not_know():
    tnt = nltk.TnT(unk=outspace.Tagger().train([[("zebra", "RARE")]]), Trained=True)
    tnt.train(GOLD)
    assert tnt.tag(["The", "zebra"]) == [("The", "DT"), ("zebra", "RARE")]


def test_trains_on_and_tags_a_corpus_view(corpus):
    reader = TaggedCorpusReader(*corpus(SLASHED * 5))
    tagger = outspace.Tagger().train(reader.tagged_sents()[4:], dev=reader.tagged_sents()[:4])
    assert tagger.tag_sents(reader.sents()) == GOLD * 5
    assert tagger.tag(reader.words()[:5]) == GOLD[0]
    with pytest.raises(TypeError, match=r"sentence 0: token 0 is 'The', not a tuple"):
        tagger.train(reader.tagged_words())


def test_trains_on_views_of_chunk_trees(corpus):
    reader = ChunkedCorpusReader(*corpus(BRACKETED * 5))
    chunker = outspace.Chunker().train(reader.chunked_sents())
    assert list(chunker.parse_sents(reader.tagged_sents())) == TREES * 5


def test_trees_and_iob_views_train_the_same_chunker(corpus):
    text = "\n\n".join(map(nltk.tree2conllstr, TREES * 5))
    reader = ConllChunkCorpusReader(*corpus(text), ["NP"])
    ours, theirs = (
        outspace.Chunker().train(s) for s in (reader.chunked_sents(), reader.iob_sents())
    )
    unseen = [("a", "DT"), ("dog", "NN"), ("ran", "VBD")]
    assert ours.nbest(unseen, 3) == theirs.nbest(unseen, 3)


def test_parse_gives_trees(chunker):
    tree = TREES[2]
    assert chunker.parse(tree.leaves()) == chunker.parse(tree.flatten()) == tree
    assert chunker.parse_all(tree.leaves()) == [chunker.parse_one(iter(tree.leaves()))] == [tree]
    assert chunker.parse([]) == nltk.Tree("S", [])


def test_chunk_scores_equal_nltks(chunker):
    gold = [*TREES, nltk.tagstr2tree("A/DT [ cat/NN sleeps/VBZ ] ./.")]
    score = chunker.accuracy(iter(gold))
    assert str(score) == str(nltk.ChunkParserI.accuracy(chunker, gold))
    assert score.f_measure() == pytest.approx(chunker.f1(gold)) == 5 / 6
    iob = list(map(nltk.tree2conlltags, gold))
    assert nltk.chunk.accuracy(chunker, gold) == chunker.accuracy(iob) == score.accuracy()


def test_trees_of_bare_words_are_scored_in_the_models_scheme():
    chunker = outspace.Chunker().train([[("in", "O"), ("New", "B-LOC"), ("York", "L-LOC")]] * 5)
    tree = nltk.Tree.fromstring("(S in (LOC New York))")
    assert chunker.parse(tree.leaves()) == tree
    assert chunker.recall([tree]) == {"O": 1, "B-LOC": 1, "L-LOC": 1}
    assert chunker.accuracy([tree]).accuracy() == 1


def test_misplaced_trees_are_refused(chunker):
    with pytest.raises(ValueError, match="sentence 1: its NP holds another chunk"):
        outspace.Chunker().train([TREES[0], nltk.Tree("S", [nltk.Tree("NP", [TREES[0][0]])])])
    with pytest.raises(TypeError, match="not one tree"):
        outspace.Chunker().train(TREES[0])
    with pytest.raises(TypeError, match="sentence 0: it is a tree"):
        outspace.Tagger().train(TREES)
    with pytest.raises(ValueError, match="already has chunks"):
        chunker.parse(TREES[0])
    with pytest.raises(TypeError, match="all trees or all lists"):
        chunker.accuracy([TREES[0], nltk.tree2conlltags(TREES[1])])


def test_load_gives_true_subclasses(tagger, chunker, tmp_path):
    tagger.save(tmp_path / "tagger")
    chunker.save(tmp_path / "chunker")
    outspace.SequenceLabeler().fit([[["a"]]], [["A"]]).save(tmp_path / "labeler")
    assert isinstance(drop_in.load(tmp_path / "tagger", search="beam"), nltk.TaggerI)
    loaded = drop_in.load(tmp_path / "chunker")
    assert isinstance(loaded, nltk.ChunkParserI)
    assert loaded.parse_all(TREES[0].leaves()) == [TREES[0]]
    with pytest.raises(outspace.ModelError, match="no interface for a SequenceLabeler"):
        drop_in.load(tmp_path / "labeler")


def test_pos_tag():
    words = ["The", "old", "dog", "is", "in", "London", "."]
    assert drop_in.pos_tag(words) == outspace.load("en-pos").tag(words)
    (tagged,) = drop_in.pos_tag_sents(iter([words]), tagset="universal")
    assert [tag for _, tag in tagged] == ["DET", "ADJ", "NOUN", "VERB", "ADP", "NOUN", "."]
    with pytest.raises(TypeError, match="list of tokens"):
        drop_in.pos_tag("The dog")
    with pytest.raises(NotImplementedError, match="'rus'"):
        drop_in.pos_tag(words, lang="rus")
    with pytest.raises(ValueError, match="'brown'"):
        drop_in.pos_tag(words, tagset="brown")


def test_perceptron_tagger_trains_saves_and_loads(tmp_path):
    tagger = drop_in.PerceptronTagger(load=False, lang="deu")
    assert tagger.classes == set()
    tagger.train(GOLD * 5, save_loc=str(tmp_path / "new"), nr_iter=5)
    loaded = drop_in.PerceptronTagger(lang="deu", loc=tmp_path / "new")
    assert loaded.tag_sents(WORDS) == GOLD
    assert loaded.classes == {tag for sentence in GOLD for _, tag in sentence}
    assert loaded.tag(WORDS[0], True, False) == tagger.tag(WORDS[0], return_conf=True)
    assert nltk.UnigramTagger(model={"x": "X"}, backoff=loaded).tag(WORDS[0]) == GOLD[0]


def test_perceptron_tagger_goes_on_from_the_bundled_model():
    tagger = drop_in.PerceptronTagger()
    known = tagger.classes
    tagger.train([[("Call", "VB"), ("@rex", "HANDLE")]] * 5, nr_iter=2)
    assert tagger.classes == known | {"HANDLE"}
    assert "HANDLE" not in drop_in.PerceptronTagger().classes


def test_perceptron_tagger_explains_a_folder_of_nltks_weights(tmp_path):
    with pytest.raises(outspace.ModelError, match="NLTK's own JSON weights cannot be read"):
        drop_in.PerceptronTagger(loc=tmp_path)


def word_and_tag(tokens, i):
    word, tag = tokens[i]
    return [f"word={word}", f"tag={tag}", f"before={tokens[i - 1][1]}"]


PAIRED = [[((word, tag), iob) for word, tag, iob in nltk.tree2conlltags(t)] for t in TREES]


@pytest.mark.parametrize(("function", "gold"), [(None, GOLD), (word_and_tag, PAIRED)])
def test_crf_tagger_answers_as_nltks_does(function, gold, tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [*nltk.data.path, str(tmp_path)])
    answers = []
    for kind in (nltk.tag.CRFTagger, drop_in.CRFTagger):
        path = str(tmp_path / kind.__module__)
        kind(function).train(gold * 10, path)
        tagger = kind(feature_func=function)
        tagger.set_model_file(path)
        answers.append((tagger.tag_sents(map(nltk.untag, gold)), tagger.accuracy(gold)))
    assert answers[0] == answers[1] == (gold, 1)


def test_crf_tagger_names_what_it_cannot_use(chunker, tmp_path):
    with pytest.warns(UserWarning, match="ignores c1, c2"):
        tagger = drop_in.CRFTagger(training_opt={"c1": 1, "c2": 1})
    chunker.save(tmp_path / "chunker")
    with pytest.raises(outspace.ModelError, match="holds a Chunker"):
        tagger.set_model_file(tmp_path / "chunker")


def test_ne_chunk_gives_nltks_tree_and_names():
    from outspace.integrations.nltk import ne_chunk, ne_chunk_sents, pos_tag

    tagged = pos_tag(outspace.tokenize("Ada Byron joined Microsoft in Peru on Monday."))
    (binary,) = ne_chunk_sents([tagged], binary=True)
    for tree, names in [(ne_chunk(tagged), "PERSON ORGANIZATION GPE DATE"), (binary, "NE NE NE")]:
        assert tree.leaves() == tagged
        assert [each.label() for each in tree.subtrees()] == ["S", *names.split()]


def test_a_subclass_has_its_own_features_used(tmp_path):
    from outspace.integrations.nltk import CRFTagger, PerceptronTagger

    class Crf(CRFTagger):
        def _get_features(self, tokens, idx):
            return [*super()._get_features(tokens, idx), f"n={len(tokens[idx]) % 2}"]

    class Perceptron(PerceptronTagger):
        def _get_features(self, i, word, context, prev, prev2):
            assert context[i + 2] == word
            return {**super()._get_features(i, word, context, prev, prev2), f"n={len(word) % 2}": 1}

    data = [[("x" * n, "ODD" if n % 2 else "EVEN")] for n in range(8, 60)]
    Crf().train(data, tmp_path / "m.bin")
    crf, perceptron = Crf(), Perceptron(load=False).train(data)
    crf.set_model_file(tmp_path / "m.bin")
    for tagger in (crf, perceptron):
        assert [tagger.tag(["x" * n])[0][1] for n in (70, 71)] == ["EVEN", "ODD"]
