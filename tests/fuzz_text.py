"""The readers, the template parser and the tokenizer as fuzz targets."""

import gzip
import io
from functools import cache
from pathlib import Path

from fuzz_mutations import edited, overwritten
from saved import write as saved

import outspace
from outspace.features import presets, templates
from outspace.formats import streams, writers
from outspace.formats.corpus import FORMATS, format_of
from outspace.formats.sentences import split_sentences
from outspace.formats.tokenizer import token_offsets
from outspace.frontends.base import chain_of
from outspace.tokenization.english.characters import plain_spaces

ODD = [
    *"\0\t\n\r\x0b\x1c\x85\xa0\xad\u0301\u200d\u2028\u202e\ufeff\ufffd\U0010ffff",
    *" ()[]{}/\\|:;,.?!#%_-+=*'\"`$@&019²٣İßǅ’“…。中א😀", "\r\n", "\n\n", "\ud800", "\U0001f3fd",
    "\U0001f1e9", "9" * 5000,
]  # fmt: skip
IN_FILES = [
    *ODD, "-DOCSTART-", "-NONE-", "*x*", "=" * 38, "1-2", "1.1", "\t_", "B-NP", "\\/", "\\:",
    ":nan", ":1e999", "# text = ", "SpaceAfter=No", "(S ", "[ ", " ]",
]  # fmt: skip
IN_PROSE = [
    *ODD, "Dr.", "U.S.", "can't", "Lee's", "gonna", "http://", "www.", "a@b.c", "3.5", "1,000",
    ":-)", "-LRB-", "No.", "The", "...", "''", " ", ". ", " .", "word", "Word",
]  # fmt: skip
IN_TEMPLATES = [
    *ODD, "edge:", "bias", "U", "B", "%x[", "%x[0,1]", " + ", "word[", "shape99[8]", "suffix0",
    "prefix99[-8,1]", "-9", "99999999999",
]  # fmt: skip
PROSE = "Dr. Lee's well-known cat (age 3.5) can't swim.  \"Why?\" she asked.\n\nSee www.a.org!\n"
VIEWS = ["word", "lower", "norm", "shape", "shape9", "prefix1", "suffix99"]
SAMPLES = {
    "conll": "He PRP B-NP\nran VBD B-VP\n\nGo VB B-VP\n",
    "csv": "id,tokens,tags\n1,\"['He', 'ran']\",\"['B-NP' 'O']\"\n2,\"['Go']\",['O']\n",
    "slash": "He/PRP ran/VBD 1\\/2/CD\nGo/VB\n",
    "crfsuite": "B-NP\tw=He\tlen:2\tx\\:y:0.5\nB-VP\tw=ran\n\n:\tw=\\\\\n",
}
ENCODINGS = ["utf-8"] * 12 + ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "shift_jis"]
TEXT_FORMATS = [each for each in FORMATS if each not in ("xlsx", "parquet", "brat", "docbin")]


@cache
def samples(format):
    cases = sorted((Path(__file__).parent / "cases").rglob("*.*"))
    found = [path.read_bytes()[:2000] for path in cases if format_of(path) == format]
    texts = [data.decode("utf-8", "replace") for data in found]
    return [*texts, SAMPLES[format]] if format in SAMPLES else texts or [PROSE]


@cache
def tagger():
    return outspace.load(saved.FOLDER / "tagger-search.bin")


@cache
def chunker():
    return outspace.load(saved.FOLDER / "chunker-iob1.bin", search="none")


def check_tagging(model, tokens):
    """The path straight through the core must agree with the one through arrays."""
    tokens = tokens[:100]  # Search is slow on a long run of one token; see docs/limits.md.
    tagged = model.tag(tokens)
    assert [row[0] for row in tagged] == [t if isinstance(t, str) else t[0] for t in tokens]
    assert model.tag(tokens, allowed={}) == tagged


def reader(rng, folder):
    is_corpus = rng.random() < 0.6
    format = rng.choice(TEXT_FORMATS if is_corpus else streams.INPUTS)
    text = rng.choice(samples(format if rng.random() < 0.9 else rng.choice(TEXT_FORMATS)))
    encoding = rng.choice(ENCODINGS)
    data = edited(rng, text, IN_FILES).encode(encoding, "replace")
    path = folder / "corpus"
    if is_corpus and rng.random() < 0.1:
        data, path = gzip.compress(data, mtime=0), folder / "corpus.gz"
    if data and rng.random() < 0.15:
        data = overwritten(rng, data)
    if rng.random() < 0.05:
        encoding = rng.choice(ENCODINGS)
    try:
        if is_corpus:
            path.write_bytes(data)
            read_corpus(outspace.read(path, format, encoding, label=rng.choice(["upos", "xpos"])))
        else:
            tag_stream(data, format, rng.choice(writers.OUTPUTS), encoding)
    except outspace.FormatError as error:
        assert not is_corpus or error.path == str(path)
        assert len(str(error)) < 2000
        return "refused"
    return "read"


def read_corpus(corpus):
    sentences = list(corpus)
    widths = {len(token) for sentence in sentences for token in sentence}
    assert all(sentences) and len(widths) <= 1 and 1 not in widths
    for sentence in sentences[:3]:
        if isinstance(sentence[0][0], str):
            check_tagging(tagger(), [token[0] for token in sentence])


def tag_stream(data, input, output, encoding):
    writer = writers.Writer(output, input)
    for batch in streams.read_batches(io.BytesIO(data), input, encoding):
        chain_of([chunker()]).apply(batch.document)
        assert isinstance(writer.write(batch), str)


def template_file(rng, folder):
    known = saved.TEMPLATES + presets.preset(rng.choice(sorted(presets.PRESETS)), 2)
    lines = rng.choices(known, k=rng.randint(1, 6))
    for _ in range(rng.randrange(3)):
        views = rng.choices(VIEWS, k=9)
        parts = [f"{view}[{rng.randint(-8, 8)},{rng.randrange(2)}]" for view in views]
        lines.append(rng.choice(["", "edge:"]) + "+".join(parts[: rng.randint(1, 9)]))
    at = rng.randrange(len(lines))
    if rng.random() < 0.8:
        lines[at] = edited(rng, lines[at], IN_TEMPLATES)
    path = folder / "templates"
    path.write_bytes("\n".join(lines).encode("utf-8", "surrogatepass"))
    words = rng.choices(IN_PROSE, k=rng.randint(1, 6))
    sentence = [(word, rng.choice(IN_PROSE), rng.choice("ABC")) for word in words]
    model = outspace.Tagger(features=rng.choice([lines, path]), epochs=1)
    try:
        parsed = templates.parse(lines, 2)
        assert templates.parse([template.text for template in parsed], 2) == parsed
        model.train([sentence])
    except outspace.FormatError as error:
        assert len(str(error)) < 2000
        return "refused"
    tokens = [token[:2] for token in sentence]
    check_tagging(model, tokens)
    model.save(file := io.BytesIO())
    assert outspace.load(file).nbest(tokens, 1) == model.nbest(tokens, 1)
    return "trained"


def tokenizer(rng, folder):
    if rng.random() < 0.5:
        text = edited(rng, PROSE, IN_PROSE)
    else:
        pieces = IN_PROSE + [chr(rng.randrange(rng.choice([0x3000, 0x110000]))) for _ in range(9)]
        text = "".join(rng.choices(pieces, k=rng.randrange(20)))
    tokens = outspace.tokenize(text)
    assert "".join(tokens) == "".join(plain_spaces(text).split()) and all(tokens)
    assert [text[start:end] for start, end in token_offsets(text)] == tokens
    records = split_sentences(text)
    assert "".join(word for record in records for word in record.words) == "".join(tokens)
    assert all(text.startswith(record.text, record.start) for record in records)
    check_tagging(tagger(), tokens)
    return "split"
