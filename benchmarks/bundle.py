"""Trains the bundled models, and writes them into the package."""

from __future__ import annotations

import argparse
from pathlib import Path

import loaders
from loaders import Sentences

import outspace

Word = tuple[str, str, str]  # with its Penn tag and its universal one

EWT_CREDIT = (
    "Trained on UD English EWT 2.16, by Natalia Silveira, Timothy Dozat, Sebastian Schuster, "
    "Miriam Connor, Marie-Catherine de Marneffe, Nathan Schneider and others. Its annotations are "
    "(c) Stanford University, under CC BY-SA 4.0, and this model is shared under the same licence."
)
CONLL_CREDIT = (
    "Trained on the CoNLL-2000 chunking data, by Erik Tjong Kim Sang and Sabine Buchholz, with the "
    "tags of en-pos. The data states no licence, and derives from the Penn Treebank's Wall Street "
    "Journal text and trees, which the Linguistic Data Consortium licenses."
)


def hyphens_joined(sentence: list[Word]) -> list[Word]:
    """As NLTK would split it. A rule labels each compound, roughly as the Penn Treebank does."""
    joined: list[Word] = []
    for at, (word, xpos, upos) in enumerate(sentence):
        if len(joined) < 2 or joined[-1][:2] != ("-", "HYPH") or not word[0].isalnum():
            joined.append((word, xpos, upos))
            continue
        (first, *_), _ = joined[-2:]
        following = sentence[at + 1][1] if at + 1 < len(sentence) else ""
        if following.startswith(("NN", "JJ")) and not xpos.startswith("NNP"):
            xpos, upos = "JJ", "ADJ"
        elif xpos in ("RP", "IN"):  # follow-up
            xpos, upos = "NN", "NOUN"
        joined[-2:] = [(f"{first}-{word}", xpos, upos)]
    return joined


def in_both_tokenizations(column: int) -> Sentences:
    """EWT splits at hyphens, so each sentence that has one comes a second time without."""
    sentences = [
        [(word, xpos, upos) for (word, xpos), (_, upos) in zip(*pair, strict=True)]
        for pair in zip(loaders.ewt("train"), loaders.ewt("train", "upos"), strict=True)
    ]
    sentences += [joined for each in sentences if (joined := hyphens_joined(each)) != each]
    return [[(word[0], word[column]) for word in sentence] for sentence in sentences]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(outspace.__file__).parent / "models")
    folder = parser.parse_args().out
    pos = outspace.Tagger().train(in_both_tokenizations(1), dev=loaders.ewt("dev"))
    pos.save(folder / "en-pos.bin", credit=EWT_CREDIT)
    upos = outspace.Tagger().train(in_both_tokenizations(2), dev=loaders.ewt("dev", "upos"))
    upos.save(folder / "en-upos.bin", credit=EWT_CREDIT)
    # The corpus's own tags follow other conventions than those that en-pos will give it.
    chunked = loaders.conll2000("train")
    retagged = [
        [(*token, label) for token, label in zip(tagged, labels, strict=True)]
        for tagged, labels in zip(
            pos.tag_sents(loaders.words(chunked)), loaders.labels(chunked), strict=True
        )
    ]
    outspace.Chunker().train(retagged).save(folder / "en-chunk.bin", credit=CONLL_CREDIT)


if __name__ == "__main__":
    main()
