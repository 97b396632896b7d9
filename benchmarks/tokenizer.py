"""Token and sentence F1 on UD English EWT, and the tokenizer's speed.

OUTSPACE_CORPORA=... python benchmarks/tokenizer.py [dev|test]
"""

import argparse
import os
import time
from itertools import accumulate, pairwise
from pathlib import Path

from outspace.formats import read
from outspace.formats.lines import open_binary
from outspace.formats.sentences import split_sentences
from outspace.formats.streams import read_batches
from outspace.formats.tokenizer import tokenize
from outspace.metrics import Score


def load(path):
    """Return each sentence as (text, words, whether it opens a paragraph)."""
    with open_binary(path) as stream:
        records = [record for batch in read_batches(stream, "conllu") for record in batch]
    return [
        (
            next(line[9:] for line in record.source if line.startswith("# text = ")),
            record.words,
            any(line.startswith(("# newpar", "# newdoc")) for line in record.source),
        )
        for record in records
        if record.words
    ]


def score(gold, predicted):
    """Compare two ways of cutting one text, by offsets that leave whitespace out."""

    def spans(pieces):
        return set(pairwise(accumulate((len("".join(p.split())) for p in pieces), initial=0)))

    if "".join("".join(gold).split()) != "".join("".join(predicted).split()):
        raise ValueError("the two sides spell different texts")
    return Score(len(gold), len(predicted), len(spans(gold) & spans(predicted)))


def show(name, result):
    print(f"{name:42} P {result.precision:.2%}  R {result.recall:.2%}  F1 {result.f1:.2%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", choices=["dev", "test"], default="test")
    split = parser.parse_args().split
    if not os.environ.get("OUTSPACE_CORPORA"):
        parser.error("set OUTSPACE_CORPORA; see corpora/README.md")
    corpora = Path(os.environ["OUTSPACE_CORPORA"])

    # Speed comes first, while the tokenizer has seen nothing.
    lines = [text for text, _, _ in load(corpora / "ud-ewt/en_ewt-ud-train.conllu.gz")]
    for name in ("first pass", "second pass"):
        start = time.process_time()
        n_tokens = sum(len(tokenize(line)) for line in lines)
        print(f"EWT train, {name}: {n_tokens / (time.process_time() - start) / 1e6:.1f} M tokens/s")

    sentences = load(corpora / f"ud-ewt/en_ewt-ud-{split}.conllu")
    texts = [text for text, _, _ in sentences]
    words = [word for _, words, _ in sentences for word in words]
    show(f"EWT {split} tokens", score(words, [word for text in texts for word in tokenize(text)]))
    for name, paragraph_break in [("blank lines between paragraphs", "\n\n"), ("one line", " ")]:
        running = "".join((paragraph_break if opens else " ") + t for t, _, opens in sentences)
        show(f"Sentences, {name}", score(texts, [each.text for each in split_sentences(running)]))

    for name, format in [("wsj-sample/combined", "ptb"), ("conll2000/test.txt", "conll")]:
        tokenized = [[token[0] for token in sentence] for sentence in read(corpora / name, format)]
        unchanged = sum(tokenize(" ".join(words)) == words for words in tokenized)
        print(f"{name}: {unchanged:,} of {len(tokenized):,} tokenized sentences unchanged")


if __name__ == "__main__":
    main()
