"""Token and sentence F1 on UD English EWT and the WSJ sample, and speed, beside peers.

OUTSPACE_CORPORA=... python benchmarks/tokenizer.py [dev|test]
"""

import argparse
import gzip
import os
import re
import time
from importlib.util import find_spec
from itertools import accumulate, pairwise
from pathlib import Path

from outspace import read
from outspace.formats.lines import open_binary
from outspace.formats.segments import segment
from outspace.formats.sentences import split_sentences
from outspace.formats.streams import read_batches
from outspace.metrics import Score
from outspace.tokenization.english.words import tokenize
from outspace.tokenization.rules import WebTokenizer

TREEBANK_MARKS = {
    "`` ": '"',
    " ''": '"',
    "` ": "'",
    "-LRB- ": "(",
    " -RRB-": ")",
    "-LCB- ": "{",
    " -RCB-": "}",
    "$ ": "$",
}
CHARACTERS_A_FILE = 400_000


def load(path):
    """Return each sentence as (text, words, whether it opens a paragraph)."""
    with open_binary(path) as stream:
        records = [record for batch in read_batches(stream, "conllu") for record in batch.records]
    return [
        (
            next(line[9:] for line in record.source if line.startswith("# text = ")),
            record.words,
            any(line.startswith(("# newpar", "# newdoc")) for line in record.source),
        )
        for record in records
        if record.words
    ]


def load_wsj(corpora):
    """The same of the WSJ sample, whose text has to be rebuilt from its tokens."""
    sentences = [[word for word, _ in each] for each in read(corpora / "wsj-sample/combined")]
    return [(untokenized(words), words, False) for words in sentences]


def untokenized(words):
    text = " ".join(words).replace("\\", "")
    for spelling, mark in TREEBANK_MARKS.items():
        text = text.replace(spelling, mark)
    text = re.sub(r" (n't|'(?:s|re|ve|ll|d|m)|[,;:?!%']|\.(?!\.))", r"\1", text)
    return re.sub(r"(?<!\.)\.\.(?!\.)", ".", text)  # The Treebank repeats the period of "Inc."


def score(gold, predicted):
    """Compare two ways of cutting one text, by offsets that leave whitespace out."""

    def spans(pieces):
        return set(pairwise(accumulate((len("".join(p.split())) for p in pieces), initial=0)))

    if "".join("".join(gold).split()) != "".join("".join(predicted).split()):
        raise ValueError("the two sides spell different texts")
    return Score(len(gold), len(predicted), len(spans(gold) & spans(predicted)))


def sentence_texts(text):
    return [each.text for each in split_sentences(text)]


def web_sentence_texts(text):
    _, starts, ends, firsts = WebTokenizer().segment(text)
    return [text[starts[first] : ends[after - 1]] for first, after in pairwise(firsts)]


def sentence_score(sentences, paragraph_break, split=sentence_texts):
    running = "".join((paragraph_break if opens else " ") + text for text, _, opens in sentences)
    return score([text for text, _, _ in sentences], split(running))


def token_score(sentences, split):
    gold = [word for _, words, _ in sentences for word in words]
    return score(gold, [word for text, _, _ in sentences for word in split(text)])


def systems():
    """By name, how each splits a sentence into tokens, a text into sentences, and both at once."""
    web = WebTokenizer()
    found = {
        "`tokenize`": (tokenize, sentence_texts, segment),
        "`annotate`": (web.tokenize, web_sentence_texts, web.segment),
    }
    if find_spec("spacy"):
        import spacy

        nlp = spacy.blank("en")
        nlp.add_pipe("sentencizer")
        nlp.max_length = 10**8
        found["spaCy's rules"] = (
            lambda text: [token.text for token in nlp.tokenizer(text) if not token.is_space],
            # It would not break at a blank line by itself.
            lambda text: [s.text for doc in nlp.pipe(text.split("\n\n")) for s in doc.sents],
            nlp,
        )
    return found


def mixed_text(corpora):
    starts = []
    for path in sorted((corpora / "english-text").glob("*.txt.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            starts.append(file.read(CHARACTERS_A_FILE))
    return "\n".join(starts).replace("\n", "\n\n")


def speed(function, text):
    start = time.process_time()
    function(text)
    seconds = time.process_time() - start
    return len(text.split()) / seconds / 1e6


def show(name, cells):
    print(f"| {name} | {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", choices=["dev", "test"], default="test")
    split = parser.parse_args().split
    if not os.environ.get("OUTSPACE_CORPORA"):
        parser.error("set OUTSPACE_CORPORA; see corpora/README.md")
    corpora = Path(os.environ["OUTSPACE_CORPORA"])
    found = systems()
    tokenizers, splitters, segmenters = zip(*found.values(), strict=True)
    show("", found)
    show("---", ["---"] * len(found))

    # Speed comes first, while the tokenizers have seen nothing.
    text = mixed_text(corpora)
    show("Million words a second", (f"{speed(each, text):.2f}" for each in segmenters))

    ewt = load(corpora / f"ud-ewt/en_ewt-ud-{split}.conllu")
    show(f"Token F1, EWT {split}", (f"{100 * token_score(ewt, f).f1:.2f}" for f in tokenizers))
    for name, sentences, paragraph_break in [
        (f"EWT {split}, blank lines between paragraphs", ewt, "\n\n"),
        (f"EWT {split}, all on one line", ewt, " "),
        ("WSJ sample, all on one line", load_wsj(corpora), " "),
    ]:
        scores = (sentence_score(sentences, paragraph_break, each) for each in splitters)
        show(f"Sentence F1, {name}", (f"{100 * each.f1:.2f}" for each in scores))

    print()
    for name, format in [("wsj-sample/combined", "ptb"), ("conll2000/test.txt", "conll")]:
        tokenized = [[token[0] for token in sentence] for sentence in read(corpora / name, format)]
        unchanged = sum(tokenize(" ".join(words)) == words for words in tokenized)
        print(f"{name}: {unchanged:,} of {len(tokenized):,} tokenized sentences unchanged")


if __name__ == "__main__":
    main()
