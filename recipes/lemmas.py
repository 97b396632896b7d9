"""Learn the English lemmas: python recipes/lemmas.py CORPORA"""

import gzip
import sys
from collections.abc import Iterator
from pathlib import Path

from outspace.components.lemmas import FILE, Lemmatizer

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


if __name__ == "__main__":
    treebank = tokens_of(Path(sys.argv[1], "ud-ewt/en_ewt-ud-train.conllu.gz"))
    Lemmatizer.learn([*treebank, *irregular()]).save(FILE)
