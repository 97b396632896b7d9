import io
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

import outspace
from outspace import Chunker, Span, spans

WORDS = ["Ada", "Lovelace", "Byron", "showed", "Paris", "Rome", "."]
CHUNKS = [Span(0, 3, "PER"), Span(4, 5, "LOC"), Span(5, 6, "LOC")]
SPELLINGS = {
    spans.Scheme("IOB1"): "I-PER I-PER I-PER O I-LOC B-LOC O",
    spans.Scheme("IOB2"): "B-PER I-PER I-PER O B-LOC B-LOC O",
    spans.Scheme("IOBES"): "B-PER I-PER E-PER O S-LOC S-LOC O",
    spans.Scheme("BILOU"): "B-PER I-PER L-PER O U-LOC U-LOC O",
    spans.Scheme("IOB2", lowercase=True, outside="o"): "b-PER i-PER i-PER o b-LOC b-LOC o",
}
SENTENCES = st.lists(st.sampled_from([*WORDS, "unseen"]), max_size=9)


def labelled(labels):
    return list(zip(WORDS, labels.split(), strict=True))


GOLD = labelled(SPELLINGS[spans.Scheme()])


def is_well_formed(tagged, scheme):
    labels = [token[-1] for token in tagged]
    return spans.encode(spans.decode(labels), len(labels), scheme) == labels


def reloaded(chunker):
    file = io.BytesIO()
    chunker.save(file)
    return outspace.load(io.BytesIO(file.getvalue()))


@pytest.fixture(scope="module")
def chunker():
    return Chunker().train([GOLD] * 5)


@pytest.mark.parametrize("scheme", SPELLINGS, ids=str)
@pytest.mark.parametrize("loss", ["hamming", "f1"])
def test_answers_in_the_scheme_it_was_taught(scheme, loss):
    gold = labelled(SPELLINGS[scheme])
    chunker = reloaded(Chunker(loss=loss).train([gold] * 5))
    assert chunker.tag(WORDS) == gold
    assert chunker.spans(WORDS) == CHUNKS
    assert chunker.f1([GOLD]) == chunker.accuracy([gold]) == 1


@pytest.mark.parametrize("scheme", list(SPELLINGS)[:4], ids=lambda scheme: scheme.name)
@pytest.mark.parametrize(
    "options",
    [{}, {"space": "flipbit"}, {"search": "none"}, {"method": "hc"}, {"method": "cascade"}],
    ids=str,
)
def test_every_output_is_well_formed(scheme, options):
    chunker = Chunker(epochs=2, **options).train([labelled(SPELLINGS[scheme])] * 3)

    @given(SENTENCES)
    def check(words):
        outputs = [chunker.tag(words), *(tagged for tagged, _ in chunker.nbest(words, 4))]
        assert all(is_well_formed(tagged, scheme) for tagged in outputs)

    check()


def test_ill_formed_training_labels_are_read_as_conlleval_does():
    stray = labelled("B-PER I-PER I-PER O I-LOC B-LOC O")
    assert Chunker().train([GOLD] * 3 + [stray] * 2).tag(WORDS) == GOLD


def test_chunks_need_no_type():
    chunker = Chunker().train([labelled("B I I O B B O")] * 5)
    assert chunker.spans(WORDS) == [span._replace(label="") for span in CHUNKS]


def test_unknown_labels_are_left_to_the_model():
    partial = labelled("B-PER I-PER I-PER O ? ? O")
    partial = [(word, None if label == "?" else label) for word, label in partial]
    assert Chunker().train([GOLD, partial] * 3).tag(WORDS) == GOLD


def test_a_constraint_brings_its_neighbours_into_line(chunker):
    tagged = chunker.tag(WORDS, allowed={3: "I-LOC"})
    assert tagged[3][1] == "I-LOC"
    assert is_well_formed(tagged, spans.Scheme())
    assert all(span.start for span in chunker.spans(WORDS, allowed={0: "O"}))
    with pytest.raises(ValueError, match="no well-formed chunks fit"):
        chunker.spans(WORDS, allowed={0: "O", 1: "I-PER"})


def test_spans_come_with_probabilities(chunker):
    rated = chunker.spans(iter(WORDS), return_conf=True)
    assert [span for span, _ in rated] == CHUNKS
    assert all(0 < probability <= 1 for _, probability in rated)
    assert chunker.spans([]) == chunker.spans([], return_conf=True) == []


def test_f1_counts_whole_chunks(chunker):
    assert chunker.f1([labelled("B-PER I-PER O O B-LOC O O")]) == pytest.approx(2 / 5)


@pytest.mark.parametrize(
    ("columns", "label", "preset"),
    [
        (("Ada", "NNP"), "B-NP", "chunk"),
        (("Ada", "NNP"), "B-PER", "ner"),
        (("Ada",), "B-NP", "ner"),
    ],
)
def test_the_data_picks_the_preset(columns, label, preset):
    gold = [[(*columns, label), (*map(str.lower, columns), "O")]]
    default, named = (Chunker(features=each).train(gold) for each in (None, preset))
    assert default.nbest([columns], 2) == named.nbest([columns], 2)


@pytest.mark.parametrize("option", ["gazetteers", "clusters"])
def test_word_lists_reach_unseen_words_and_are_saved(option):
    words = [a + b + c for a in "bdgk" for b in "aeiou" for c in "lmnr"]
    places = set(words[::3])
    lists = {
        "gazetteers": {"places": sorted(places)},
        "clusters": {word: "0010" if word in places else "1101" for word in words},
    }
    gold = [[("see", "O"), (word, "B-LOC" if word in places else "O")] for word in words]
    chunker = reloaded(Chunker(**{option: lists[option]}).train(gold[:60]))
    assert chunker.f1(gold[60:]) > 0.8 > Chunker().train(gold[:60]).f1(gold[60:])


def test_further_training_adds_a_type_in_the_first_scheme():
    chunker = Chunker().train([labelled(SPELLINGS[spans.Scheme("BILOU")])] * 5)
    chunker.train([[("Acme", "B-ORG"), ("Ltd", "I-ORG")]] * 5, resume=True)
    assert chunker.tag(["Acme", "Ltd"]) == [("Acme", "B-ORG"), ("Ltd", "L-ORG")]


def test_labels_that_are_no_chunk_tags_are_refused(chunker):
    with pytest.raises(ValueError, match="'NNP' is not a chunk tag"):
        Chunker().train([[("Ada", "B-PER", "NNP")]])
    with pytest.raises(ValueError, match="'NNP' is not a chunk tag"):
        chunker.f1([[("Ada", "NNP")]])


def test_learns_phrases_from_real_text(corpora):
    sentences = list(islice(outspace.read(corpora / "conll2000/train.txt", format="conll"), 400))
    assert Chunker().train(sentences[:300]).f1(sentences[300:]) > 0.8
