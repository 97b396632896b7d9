"""The credit that each bundled model carries."""

ENGLISH = (
    "Shared under CC BY-SA 4.0. Learned from UD English EWT 2.16, by Natalia Silveira, Timothy "
    "Dozat, Sebastian Schuster, Miriam Connor, Marie-Catherine de Marneffe, Nathan Schneider and "
    "others, whose annotations are (c) Stanford University, under CC BY-SA 4.0; from Universal "
    "NER's English EWT (Mayhew and others, CC BY-SA 4.0); and from text that is model-labelled by "
    "spaCy's en_core_web_trf (Explosion, MIT), which was trained on OntoNotes 5. Taught by "
    "DistilRoBERTa (Hugging Face, Apache 2.0), fine-tuned on the same. The text is from Wikipedia, "
    "Stack Exchange and other open sources, several under share-alike terms. The word vectors are "
    "from spaCy's en_core_web_lg (Explosion, CC0). outspace/models/README.md names the makers."
)
CHUNKS = (
    "Learned from the CoNLL-2000 chunking data, by Erik Tjong Kim Sang and Sabine Buchholz. The "
    "data states no licence, and derives from the Penn Treebank's Wall Street Journal text and "
    "trees, which the Linguistic Data Consortium licenses.\n"
    f"It started from the trunk of en, whose credit follows. {ENGLISH}"
)
