"""Learn the English lemmas: python recipes/lemmas.py CORPORA"""

import gzip
import json
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from outspace.components.inflection import ENDINGS, Lemmatizer, stems_of
from outspace.components.lemmas import FILE

Similarity = Callable[[str, str], float]

N_WORDS = 80_000  # of the vocabulary, which the file keeps
# What a stem loses beside its cosine with the form: for each unit of its log rank, and for each
# place that the spelling rules put it down. Chosen on the treebank's forms.
RARITY, ORDER = 0.08, 0.1
_COMMON = 3000  # A better rank than this counts no more.
_PAST = {"VBD": "VBN", "VBN": "VBD"}
_NATIONALITY = re.compile(r"[A-Z][a-z]{2,}(?:an|ese|ish|ic|i|ist|esque)")
# Irregular forms that a treebank of this size may lack. The list is model-labelled.
_VERBS = """
    arise/arose/arisen awake/awoke/awoken bear/bore/borne beat/beat/beaten bend/bent bind/bound
    bite/bit/bitten bleed/bled blow/blew/blown breed/bred burn/burnt cling/clung creep/crept
    deal/dealt dig/dug draw/drew/drawn dream/dreamt drink/drank/drunk dwell/dwelt feed/fed
    fight/fought flee/fled fling/flung fly/flew/flown forbid/forbade/forbidden
    bid/bade/bidden cleave/cleft gild/gilt sew/sewed/sewn shear/sheared/shorn shoe/shod
    slink/slunk smell/smelt smite/smote/smitten spell/spelt spill/spilt spoil/spoilt
    hew/hewed/hewn mow/mowed/mown saw/sawed/sawn strew/strewed/strewn beseech/besought
    foresee/foresaw/foreseen
    forgive/forgave/forgiven forsake/forsook/forsaken freeze/froze/frozen grind/ground hang/hung
    hide/hid/hidden kneel/knelt lay/laid lean/leant leap/leapt lend/lent lie/lay/lain light/lit
    mislead/misled mistake/mistook/mistaken overcome/overcame/overcome overhear/overheard
    oversee/oversaw/overseen overtake/overtook/overtaken overthrow/overthrew/overthrown
    rebuild/rebuilt repay/repaid rewrite/rewrote/rewritten ride/rode/ridden ring/rang/rung
    shake/shook/shaken shine/shone shrink/shrank/shrunk sing/sang/sung sink/sank/sunk
    slay/slew/slain sleep/slept slide/slid sling/slung sow/sowed/sown speed/sped spin/spun
    spit/spat spring/sprang/sprung steal/stole/stolen sting/stung stink/stank/stunk
    stride/strode/stridden strike/struck string/strung strive/strove/striven swear/swore/sworn
    sweep/swept swell/swelled/swollen swim/swam/swum swing/swung tear/tore/torn
    tread/trod/trodden undergo/underwent/undergone undertake/undertook/undertaken undo/undid/undone
    uphold/upheld wake/woke/woken weave/wove/woven weep/wept wind/wound
    withdraw/withdrew/withdrawn withhold/withheld withstand/withstood wring/wrung
"""
_NOUNS = """
    alga/algae alumnus/alumni analysis/analyses antenna/antennae appendix/appendices axis/axes
    bacterium/bacteria cactus/cacti calf/calves corpus/corpora crisis/crises criterion/criteria
    curriculum/curricula diagnosis/diagnoses elf/elves formula/formulae fungus/fungi genus/genera
    goose/geese half/halves hoof/hooves hypothesis/hypotheses index/indices knife/knives
    larva/larvae leaf/leaves loaf/loaves louse/lice matrix/matrices millennium/millennia
    mouse/mice nucleus/nuclei ox/oxen phenomenon/phenomena radius/radii scarf/scarves
    shelf/shelves stimulus/stimuli thesis/theses thief/thieves tooth/teeth vertebra/vertebrae
    vertex/vertices wife/wives wolf/wolves child/children foot/feet life/lives self/selves
    cherub/cherubim stigma/stigmata schema/schemata ellipsis/ellipses oasis/oases shoe/shoes
"""


def tokens_of(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each word of a CoNLL-U file with its Penn tag and its lemma.

    Slips are left out unless they recur, or "wandering" would have the lemma "wonder".
    """
    slips: Counter[str] = Counter()
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        for number, word, lemma, _, tag, feats, *_ in (x.split("\t") for x in lines if "\t" in x):
            slips[word] += (is_slip := "Typo=Yes" in feats)
            if number.isdigit() and lemma != "_" and not (is_slip and slips[word] < 3):
                yield word.replace("’", "'"), tag, lemma


def vocabulary() -> tuple[list[str], Similarity]:
    """Return the words of spaCy's large vectors, the most frequent first, and their cosine."""
    import spacy

    vocab = spacy.load("en_core_web_lg", config={"nlp": {"pipeline": []}}).vocab
    rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}

    def similarity(one: str, other: str) -> float:
        a, b = vocab.vectors.data[[rows[one], rows[other]]]
        return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))

    return [word for word in rows if word.isascii() and word.isalpha()], similarity


def irregular_forms(usual: dict[tuple[str, str], str]) -> dict[str, dict[str, str]]:
    """Return the listed forms, and the treebank's past forms that take no ending."""
    verbs = {
        word: lemma
        for (tag, word), lemma in usual.items()
        if tag in _PAST and word.isalpha() and word.islower() and (("VB", lemma) in usual)
        if not word.endswith("ed") and ("VB", word) not in usual and word[0] == lemma[0]
    }
    for lemma, *forms in (verb.split("/") for verb in _VERBS.split()):
        verbs |= {form: lemma for form in forms if form != f"{lemma}ed"}
    nouns = {plural: lemma for lemma, plural in (noun.split("/") for noun in _NOUNS.split())}
    return {"ed": verbs, "s": nouns}


def regular_forms(ranks: dict[str, int], similarity: Similarity) -> Iterator[tuple[str, str, str]]:
    """Yield each word that looks inflected, with a tag and the stem that is most like it."""

    def rarity(stem: str, tag: str) -> float:
        """A verb has a form in "s" too, which a misspelling or another kind of word lacks."""
        third = stem + ("es" if stem.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")
        forms = [stem, third] if tag[0] == "V" and stem[-1] != "y" else [stem]
        return fmean(math.log(max(ranks.get(form, len(ranks)), _COMMON)) for form in forms)

    for word in filter(str.islower, ranks):
        for tag in ("NNS", "VBD", "VBG", "JJR", "JJS"):
            if tag != "NNS" and not word.endswith(ENDINGS[tag]):
                continue
            scores = {
                # A word is trivially like itself, so it gets what a true stem would at least.
                stem: (0.35 if stem == word else similarity(word, stem))
                - RARITY * rarity(stem, tag)
                - ORDER * place
                for place, stem in enumerate(stems_of(word, tag))
                if stem in ranks
            }
            if scores:
                yield word, tag, max(scores, key=scores.__getitem__)


def learn(
    tokens: Iterable[tuple[str, str, str]], words: Sequence[str], similarity: Similarity
) -> Lemmatizer:
    """Learn from each token's word, tag and lemma, and from words in order of frequency."""
    seen: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for word, tag, lemma in tokens:
        seen[tag, word][lemma] += 1
    usual = {key: lemmas.most_common(1)[0][0] for key, lemmas in seen.items()}
    # A past form that was met in one use mostly serves in the other too.
    usual = {(_PAST[t], word): x for (t, word), x in usual.items() if t in _PAST} | usual

    ranks = {word: rank for rank, word in enumerate(words, 1)}
    forms = list(regular_forms(ranks, similarity))
    inflected = {
        word
        for word, tag, stem in forms
        if tag in ("NNS", "VBD", "VBG") and ranks[stem] < 4 * ranks[word]
        if stem != word and similarity(word, stem) > 0.4
    }
    known = set([word for word in words if word.islower()][:N_WORDS]) - inflected
    learned = Lemmatizer({}, irregular_forms(usual), known, {})
    for word, tag, stem in forms:
        if learned(word, tag) != stem and similarity(word, stem) > 0.3:
            learned.choices[word] = stem

    for word in filter(_NATIONALITY.fullmatch, words[:N_WORDS]):
        if ranks.get(word.lower(), math.inf) > ranks[word]:
            usual.setdefault(("JJ", word), word)
    for word, tag, stem in forms:  # A tagger often takes a rare degree for a plain adjective.
        if tag == "JJR" and all(x in ranks for x in (word[:-1] + "st", _noun_of(stem))):
            for degree in (word, word[:-1] + "st"):
                if similarity(degree, stem) > 0.3:
                    usual.setdefault(("JJ", degree), stem)
    # Lower case comes first, so that a capital needs an entry only if it changes the lemma.
    for tag, word in sorted(usual, key=lambda key: (not key[1].islower(), key)):
        if learned(word, tag) != usual[tag, word]:
            learned.exceptions.setdefault(tag, {})[word] = usual[tag, word]
    return learned


def _noun_of(adjective: str) -> str:
    return re.sub("(?<=..[^aeiou])y$", "i", adjective) + "ness"


def save(learned: Lemmatizer) -> None:
    text = json.dumps({**vars(learned), "words": " ".join(sorted(learned.words))}, sort_keys=True)
    FILE.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    treebank = tokens_of(Path(sys.argv[1], "ud-ewt/en_ewt-ud-train.conllu.gz"))
    save(learn(treebank, *vocabulary()))
