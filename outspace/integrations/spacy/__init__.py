"""The factories of the spaCy components "outspace", "outspace_tagger" and "outspace_chunker".

spaCy imports this package for every pipeline that it makes, so the engine waits until it is used.
Annotations are not postponed here: some releases of spaCy check a factory's with pydantic 1,
which cannot resolve them.
"""

from spacy.language import Language

from outspace.integrations.spacy.chunker import ChunkerPipe
from outspace.integrations.spacy.noun_chunks import NounChunks
from outspace.integrations.spacy.pipeline import PipelinePipe
from outspace.integrations.spacy.tagger import TaggerPipe

__all__ = ["make_chunker", "make_pipeline", "make_tagger"]


@Language.factory(
    "outspace",
    assigns=[
        *(f"token.{name}" for name in ("tag", "pos", "morph", "lemma", "head", "dep")),
        *("token.is_sent_start", "doc.sents", "doc.ents", "token.ent_iob", "token.ent_type"),
    ],
    default_config={"model": "en"},
)
def make_pipeline(nlp: Language, name: str, model: str) -> PipelinePipe:
    """Sets sentences, tags, morphology, lemmas, trees, entities and noun chunks from `model`."""
    return PipelinePipe(name, model, nlp.vocab).checked()


@Language.factory(
    "outspace_tagger",
    assigns=["token.tag", "token.pos", "token.lemma"],
    default_config={
        "model": "en-pos",
        "pos_model": "auto",
        "columns": ["text"],
        "overwrite": False,
        "lemmas": None,
    },
)
def make_tagger(
    nlp: Language,
    name: str,
    model: str,
    pos_model: str | None,
    columns: list[str],
    overwrite: bool,
    lemmas: bool | None = None,
) -> TaggerPipe:
    """Sets tag_ from `model`, and pos_ from `pos_model` or else from a `model` of UD tags.

    Penn tags also give lemma_, unless the pipeline has a lemmatizer or `lemmas` is False.
    """
    if lemmas is None:
        saved = nlp._meta.get("components", ())  # While it loads, the later ones are only here.
        lemmas = not any("lemmatizer" in each for each in [*saved, *nlp.pipe_names])
    if pos_model == "auto":
        pos_model = "en-upos" if model == "en-pos" else None
    return TaggerPipe(name, model, pos_model, columns, overwrite, lemmas).checked()


@Language.factory(
    "outspace_chunker",
    assigns=["doc.spans", "doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={
        "model": "en-chunk",
        "tagger": "auto",
        "columns": ["text", "tag_"],
        "spans_key": "chunks",
        "annotate_ents": None,
    },
)
def make_chunker(
    nlp: Language,
    name: str,
    model: str,
    tagger: str | None,
    columns: list[str],
    spans_key: str | None,
    annotate_ents: bool | None,
) -> ChunkerPipe:
    """Fills doc.spans[spans_key], and doc.noun_chunks or else doc.ents.

    If an earlier chunker has that key, this one's name is its key. `tagger` supplies the model's
    second column, if it reads one, for a doc that has no tags.
    """
    if spans_key is None and annotate_ents is False:
        raise ValueError(f"{name} would set nothing; give it a spans_key or annotate_ents")
    others = [pipe for key, pipe in nlp.components if key != name and isinstance(pipe, ChunkerPipe)]
    if spans_key is not None and spans_key in (other._spans_key for other in others):
        spans_key = name
    helper = None if tagger == "auto" else tagger
    # A doc that comes back from another process has only what its vocabulary gives it.
    nlp.vocab.get_noun_chunks = NounChunks.around(nlp.vocab.get_noun_chunks)
    return ChunkerPipe(name, model, helper, columns, spans_key, annotate_ents).checked()


# The pickles of earlier releases name these.
_Tagger, _Chunker, _NounChunks = TaggerPipe, ChunkerPipe, NounChunks
