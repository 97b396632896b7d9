"""English lemmas, given the right tags."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from outspace.annotation.document import Document, Labels
from outspace.components.lemmas import EnglishLemmas, lemmas_of

FORMS = {
    "NNS": """irises/iris lotuses/lotus niches/niche torches/torch heroes/hero oboes/oboe doses/dose
        quizzes/quiz genies/genie pantries/pantry jackknives/jackknife curves/curve olives/olive
        bookshelves/bookshelf dormice/dormouse stepchildren/stepchild oarsmen/oarsman menus/menu
        prognoses/prognosis e-mails/e-mail collages/collage glorbuses/glorbus 1990's/1990""",
    "NNPS": "McCoys/McCoy Dutchmen/Dutchman FRIARIES/FRIARY",
    "VBZ": "delves/delve buzzes/buzz unties/untie vetoes/veto",
    "VBD": """scared/scare scarred/scar mimicked/mimic nitpicked/nitpick fared/fare egged/egg
        pedalled/pedal spilled/spill soothed/soothe leaned/lean outswam/outswim co-wrote/co-write
        overslept/oversleep split/split dyed/dye glorped/glorp glipped/glip gliped/glipe""",
    "VBG": "moping/mope mopping/mop vying/vie skiing/ski wandering/wander noting/note",
    "JJR": "muddier/muddy ruder/rude dimmer/dim freer/free",
    "JJS": "flattest/flat tamest/tame",
    "JJ": "ruder/rude tender/tender modest/modest Peruvian/Peruvian Tall/tall",
    "CD": "12,500/12500 3,40/3,40",
}


@pytest.mark.parametrize("tag", FORMS)
def test_forms(tag):
    expected = dict(pair.split("/") for pair in FORMS[tag].split())
    lemmas = lemmas_of(list(expected), Labels.of([tag] * len(expected)))
    assert dict(zip(expected, lemmas, strict=True)) == expected


@pytest.mark.parametrize(
    ("tagged", "lemma"),
    [
        ("He/PRP 's/VBZ sold/VBN it/PRP", "have"),
        ("It/PRP ´s/VBZ never/RB been/VBN", "have"),
        ("It/PRP 's/VBZ sold/VBN here/RB", "be"),
        ("It/PRP 's/VBZ", "be"),
        ("I/PRP 'd/MD never/RB go/VB", "would"),
        ("I/PRP 'd/MD gone/VBN", "have"),
        ("I/PRP ’d/VBD better/RB go/VB", "have"),
        ("Bo/NNP 's/POS broken/VBN arm/NN", "'s"),
        ("Bo/NNP 's/POS broken/VBN his/PRP$ arm/NN", "have"),
    ],
)
def test_a_clitic_is_read_from_the_tags_after_it(tagged, lemma):
    words, tags = zip(*(pair.split("/") for pair in tagged.split()), strict=True)
    assert lemmas_of(list(words), Labels.of(tags))[1] == lemma


@pytest.mark.parametrize(("relation", "lemma"), [("aux", "have"), ("aux:pass", "be")])
def test_or_from_the_tree(relation, lemma):
    document = Document.of_tokens([["It", "'s", "closed"]])
    document.columns["xpos"] = Labels.of(["PRP", "VBZ", "VBN"])
    document.columns["deprel"] = Labels.of(["nsubj", relation, "root"])
    document.heads = np.array([2, 2, -1], np.int32)
    EnglishLemmas().apply(document)
    assert document.columns["lemma"].tolist() == ["it", lemma, "close"]


def test_the_recipe_learns_exceptions_and_which_stem_is_meant():
    learn = runpy.run_path(str(Path(__file__).parents[2] / "recipes/lemmas.py"))["learn"]
    words = ["past", "paste", "pasted", "last", "lasted"]
    lemma = learn([("went", "VBD", "go")], words, lambda _, stem: 0.1 if stem == "past" else 0.8)
    forms = ["WENT", "pasted", "lasted", "Hopped", "red"]
    assert [lemma(word, "VBN") for word in forms] == ["go", "paste", "last", "hop", "red"]
