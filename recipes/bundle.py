"""Teach the bundled models. recipes/README.md says what it takes."""

import argparse
import subprocess
import sys
from pathlib import Path

import gold
import teacher
import text
from gold import sometimes

import outspace

TEXT_TOKENS = 5_000_000
TEACHING = (
    "Taught by the first four layers of DistilRoBERTa (Hugging Face, Apache 2.0), fine-tuned on "
    "UD English EWT 2.16 and Universal NER (CC BY-SA 4.0), CoNLL-2000 (derived from the Penn "
    "Treebank, which the LDC licenses) and the entities of spaCy's en_core_web_trf (Explosion, "
    "MIT). The text is from Wikipedia, Stack Exchange and other open sources, several under "
    "share-alike terms. The word vectors are from spaCy's en_core_web_lg (Explosion, CC0). "
    "outspace/models/README.md names the makers."
)
EWT = (
    "Learned from UD English EWT 2.16, by Natalia Silveira, Timothy Dozat, Sebastian Schuster, "
    "Miriam Connor, Marie-Catherine de Marneffe, Nathan Schneider and others. Its annotations are "
    "(c) Stanford University, under CC BY-SA 4.0, and this model is shared under the same licence."
)
CONLL = (
    "Learned from the CoNLL-2000 chunking data, by Erik Tjong Kim Sang and Sabine Buchholz. The "
    "data states no licence, and derives from the Penn Treebank's Wall Street Journal text and "
    "trees, which the Linguistic Data Consortium licenses."
)
UNER = (
    "Learned from Universal NER's English EWT (Mayhew and others, CC BY-SA 4.0), and from text "
    "that is model-labelled by spaCy's en_core_web_trf, which was trained on OntoNotes 5. That "
    "text includes 2,000 Wall Street Journal sentences of CoNLL-2000, which the Linguistic Data "
    "Consortium licenses. Our own part of this model is shared under CC BY-SA 4.0."
)
# Each model's task, credit and flags.
MODELS = {
    "en-pos": ("xpos", EWT, "--words 108000 --order 0 --units 64 --gate 0.5"),
    "en-upos": ("upos", EWT, "--words 108000 --order 0 --units 64"),
    "en-chunk": ("chunk", CONLL, "--words 100000 --gate 0.75"),
    "en-ner": ("entity", UNER, "--words 165000 --units 128"),
}


def write_text(corpora: Path, path: Path) -> None:
    sentences = text.in_both_tokenizations(text.sentences(corpora, TEXT_TOKENS))
    path.write_text("".join(" ".join(words) + "\n" for words in sentences), encoding="utf-8")


def write_gold(corpora: Path, cache: Path, task: str) -> Path:
    """In the spellings that users will bring. Rules label what those add."""
    web = gold.treebank(corpora, cache / "entities")
    news = gold.newswire(corpora, cache / "entities")
    sentences = web + _changed(gold.hyphens_joined, 1, web)
    sentences += news + _changed(gold.hyphens_split, 0.5, news)
    sentences += gold.mixed_text(corpora, cache / "entities")
    sentences += [
        *_changed(gold.quotes_curled, 0.2, sentences),
        *_changed(gold.quotes_straightened, 0.3, sentences),
        *_changed(gold.with_handles, 0.12, sentences),
        *_changed(gold.with_nicknames, 0.3 * task.endswith("pos"), web),
        *_changed(gold.with_emoji, 0.04, sentences),
    ]
    rows = (
        "".join(f"{w}\t{label}\n" for w, label in each) for each in gold.column(sentences, task)
    )
    (path := cache / f"{task}.conll").write_text("\n".join(rows), encoding="utf-8")
    return path


def _changed(
    change: gold.Change, share: float, sentences: list[gold.Sentence]
) -> list[gold.Sentence]:
    pairs = zip(sentences, sometimes(change, share, sentences), strict=True)
    return [new for old, new in pairs if new != old]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("cache", type=Path, help="a folder outside the repository")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--out", type=Path, default=Path(outspace.__file__).parent / "models")
    arguments, more = parser.parse_known_args()  # Any other flag is for `outspace teach`.
    corpora, cache = arguments.corpora, arguments.cache
    folder = teacher.make(corpora, cache)
    if not (plain := cache / "text.txt").exists():
        write_text(corpora, plain)
    for name in arguments.models:
        task, credit, flags = MODELS[name]
        command = [
            *(sys.executable, "-m", "outspace", "teach", plain, "--input", "tokens"),
            *("--teacher", folder, "--label", task, "--quantize", "--cache", cache),
            *("--gold", write_gold(corpora, cache, task), "--vectors", "spacy:en_core_web_lg"),
            *("--model", arguments.out / f"{name}.bin", "--credit", f"{credit}\n{TEACHING}"),
        ]
        subprocess.run([*command, *flags.split(), *more], check=True)


if __name__ == "__main__":
    main()
