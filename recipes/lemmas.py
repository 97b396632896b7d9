"""Learn the English lemmas: python recipes/lemmas.py CORPORA"""

import gzip
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from outspace.components.lemmas import FILE, LONGEST_ENDING, Lemmatizer, stem_key

_PAST = {"VBD": "VBN", "VBN": "VBD"}
_INFLECTED = ("NNS", "NNPS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS")
# Irregular forms that a treebank of this size may lack. The list is model-labelled.
_VERBS = """
    arise/arose/arisen awake/awoke/awoken bear/bore/borne beat/beat/beaten bend/bent bind/bound
    bite/bit/bitten bleed/bled blow/blew/blown breed/bred burn/burnt cling/clung creep/crept
    deal/dealt dig/dug draw/drew/drawn dream/dreamt drink/drank/drunk dwell/dwelt feed/fed
    fight/fought flee/fled fling/flung fly/flew/flown forbid/forbade/forbidden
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
    vertex/vertices wife/wives wolf/wolves
"""


def tokens_of(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each word of a CoNLL-U file with its Penn tag and its lemma."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        for number, word, lemma, _, tag, *_ in (x.split("\t") for x in lines if "\t" in x):
            if number.isdigit() and lemma != "_":
                yield word.replace("’", "'"), tag, lemma


def irregular() -> Iterator[tuple[str, str, str]]:
    for lemma, past, *rest in (verb.split("/") for verb in _VERBS.split()):
        yield from ((past, "VBD", lemma), ([past, *rest][-1], "VBN", lemma))
    for lemma, plural in (noun.split("/") for noun in _NOUNS.split()):
        yield plural, "NNS", lemma


def learn(tokens: Iterable[tuple[str, str, str]]) -> Lemmatizer:
    """Learn rules and exceptions from each token's word, tag and lemma."""
    seen: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for word, tag, lemma in tokens:
        seen[tag, word][lemma] += 1
    usual = {key: lemmas.most_common(1)[0][0] for key, lemmas in seen.items()}
    # A past form that was met in one use mostly serves in the other too.
    usual = {(_PAST[t], word): x for (t, word), x in usual.items() if t in _PAST} | usual
    edits: defaultdict[tuple[str, str], Counter[tuple[int, str]]] = defaultdict(Counter)
    for tag, word, lemma in sorted({(t, w.lower(), x.lower()) for (t, w), x in usual.items()}):
        kept = max(n for n in range(len(lemma) + 1) if word.startswith(lemma[:n]))
        is_doubled = 0 < kept < len(word) and word[kept - 1] == word[kept]  # as in "stopped"
        for size in range(len(word) - kept + is_doubled, LONGEST_ENDING + 1):
            if tag in _INFLECTED and size < len(word):
                edits[tag, word[len(word) - size :]][len(word) - kept, lemma[kept:]] += 1
    rules: dict[str, dict[str, list[tuple[int, str]]]] = {tag: {} for tag in _INFLECTED}
    for (tag, ending), counts in edits.items():
        if counts.total() > 1:
            rules[tag][ending] = [edit for edit, n in counts.most_common(3) if n > 1]
    learned = Lemmatizer(
        {}, rules, {stem_key(x, tag) for (tag, _), x in usual.items() if x.isalpha()}
    )
    # Lower case comes first, so that a capital needs an entry only if it changes the lemma.
    for tag, word in sorted(usual, key=lambda key: (not key[1].islower(), key)):
        if learned(word, tag) != usual[tag, word]:
            learned.exceptions.setdefault(tag, {})[word] = usual[tag, word]
    return learned


if __name__ == "__main__":
    treebank = tokens_of(Path(sys.argv[1], "ud-ewt/en_ewt-ud-train.conllu.gz"))
    learned = learn([*treebank, *irregular()])
    text = json.dumps({**vars(learned), "stems": sorted(learned.stems)}, sort_keys=True)
    FILE.write_bytes(gzip.compress(text.encode(), mtime=0))
