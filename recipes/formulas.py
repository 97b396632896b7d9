"""Amounts, dates, ranks and firms as the rest of the world writes them, put in by rule.

The sentences keep only their entities, since the treebank does not show how to parse all these.
The lists of words are model-written.
"""

import calendar
import random
from collections.abc import Callable, Iterator

from sentences import Sentence, Word, entities_of, words_of

_CODES = "USD EUR GBP CHF JPY CNY INR AUD CAD SEK NOK DKK PLN CZK BRL MXN ZAR SGD HKD AED".split()
_CURRENCIES = "euros pounds francs yen yuan rupees kronor pesos rand dollars".split()
_RANKS = (
    "Sgt|S/Sgt|Cpl|L/Cpl|Pte|Pvt|Lt|2nd Lt|Sub Lt|Lt Cdr|Lt Gen|Capt|Gp Capt|Maj|Col|Brig|Brig Gen|"
    "Gen|Cdr|Cmdr|Adm|Rear Adm|Cdre|Air Cdre|Fg Off|Plt Off|Sqn Ldr|Wg Cdr|WO|PC|DC|DCI|Det Sgt|"
    "Det Con|Insp|Ch Insp|Supt|Det Ch Supt|Rev|Rt Rev|Fr|Msgr|Prof|Assoc Prof|Dr|Cllr|Rt Hon|Sen"
).split("|")
_LEGAL_FORMS = (
    ", Inc.|, Inc.|Inc.|, LLC|LLC|, L.P.|L.P.|, L.L.C.|LLP|, Ltd.|Ltd|Ltd.|Limited|plc|Corp.|Co.|"
    "Corporation|Company|Co. , Ltd.|, N.A.|GmbH|AG|S.A.|B.V.|N.V.|AB|S.p.A.|Pty Ltd|Group|Holdings"
).split("|")
_ROLES = (
    "Company Purchaser Vendor Supplier Licensor Licensee Lessor Borrower Agent Customer".split()
)
_BEFORE_DAYS = ("on", "dated", "until", "by", "from", "of", "since", "before", "after")

Phrase = list[tuple[str, bool]]  # some words, each run with whether it is an entity
Writer = Callable[[random.Random], Phrase]


def rewritten(sentences: list[Sentence], n_each: int, rng: random.Random) -> Iterator[Sentence]:
    """Yield `n_each` sentences of each kind, in which one entity is written anew."""
    surnames = [
        w.text for each in sentences for w in each if w.entity == "I-PERSON" and w.text.istitle()
    ]
    trades = [
        w.text for each in sentences for w in each if w.entity == "I-ORG" and w.xpos == "NNPS"
    ]
    places: dict[str, list[tuple[Sentence, int, int]]] = {}
    for sentence in sentences:
        for start, end, label in entities_of(sentence):
            if _is_replaceable(sentence, start, end, label):
                places.setdefault(label, []).append((sentence, start, end))
    for label, write in {
        "MONEY": _money,
        "PERCENT": _percent,
        "DATE": _date,
        "TIME": _time,
    }.items():
        for sentence, start, end in rng.choices(places[label], k=n_each):
            yield _with(sentence, start, end, write(rng), label)
    for sentence, start, end in rng.choices(places["ORG"], k=2 * n_each):
        yield _with(sentence, start, end, _firm(surnames, trades, rng), "ORG")
    for sentence, start, end in rng.choices(places["PERSON"], k=n_each):
        rank = rng.choice(_RANKS)
        rank = " ".join(f"{word}." for word in rank.split()) if rng.random() < 0.2 else rank
        name = " ".join(words_of(sentence[start:end]))
        yield _with(sentence, start, end, [(rank, False), (name, True)], "PERSON")


def _is_replaceable(sentence: Sentence, start: int, end: int, label: str) -> bool:
    before = sentence[start - 1] if start else Word("")
    if label == "DATE":
        return before.text.lower() in _BEFORE_DAYS and end - start > 2
    if label == "TIME":
        return any(word.text[0].isdigit() for word in sentence[start:end])
    stands_alone = before.upos not in ("PROPN", "NOUN", "ADJ", "DET", "SYM", "NUM")
    return (
        stands_alone and sentence[end - 1].xpos != "POS" and (label != "PERSON" or end - start > 1)
    )


def _with(sentence: Sentence, start: int, end: int, phrase: Phrase, label: str) -> Sentence:
    plain = [Word(word.text, entity=word.entity) for word in sentence]
    plain[start:end] = [
        Word(text, entity=f"{'BI'[at > 0]}-{label}" if is_entity else "O")
        for run, is_entity in phrase
        for at, text in enumerate(run.split())
    ]
    if plain[-1].text == "." and plain[-2].text.endswith("."):  # The tokenizer gives one stop.
        del plain[-1]
    return plain


def _number(rng: random.Random) -> str:
    whole = rng.randint(1, 999) * rng.choice([1, 1, 10, 100, 1000])
    written = f"{whole:,}{rng.choice(['', '', '', '.00', '.50'])}"
    scale = rng.choice(["million", "billion", "m", "bn"])
    large = f"{rng.randint(1, 400) / rng.choice([1, 10]):g} {scale}"
    return rng.choice([written, written, written, written.translate({44: ".", 46: ","}), large])


def _run(write: Callable[[], str], rng: random.Random) -> Phrase:
    """Write one value or, as a flattened table has them, several with nothing between."""
    return [(write(), True) for _ in range(rng.choice([1, 1, 1, 1, 1, 2, 3, 4]))]


def _money(rng: random.Random) -> Phrase:
    code, sign = rng.choice(_CODES), rng.choice("$€£¥")
    shapes = [f"{code} #", f"{code} #", f"# {code}", f"{sign} #", f"# {rng.choice(_CURRENCIES)}"]
    shape = rng.choice(shapes)
    return _run(lambda: shape.replace("#", _number(rng)), rng)


def _percent(rng: random.Random) -> Phrase:
    unit = rng.choice(["per cent", "per cent", "%", "%", "percent", "pct"])
    return _run(lambda: f"{rng.randint(1, 99) / rng.choice([1, 1, 10]):g} {unit}", rng)


def _date(rng: random.Random) -> Phrase:
    day, month, year = rng.randint(1, 28), rng.randint(1, 12), rng.randint(1950, 2040)
    mark, name = rng.choice("../-"), calendar.month_name[month]
    shapes = [
        *3 * [f"{day:02}{mark}{month:02}{mark}{year}"],
        f"{day}{mark}{month}{mark}{year}",
        f"{day:02}{mark}{month:02}{mark}{year % 100:02}",
        f"{year}-{month:02}-{day:02}",
        f"{day:02}-{name[:3]}-{year}",
        f"{day} {name} {year}",
        f"{day} {rng.choice('-–')} {day + 2} {name}",
    ]
    return [(rng.choice(shapes), True)]


def _time(rng: random.Random) -> Phrase:
    hours, dash = sorted(rng.sample(range(24), 2)), rng.choice("--–")
    first, last = (
        f"{hour:0{rng.choice('12')}}:{rng.choice(['00', '00', '30', '45'])}" for hour in hours
    )
    halves = f"{rng.randint(6, 11)} am {dash} {rng.randint(1, 9)} pm"
    return [(rng.choice([*3 * [f"{first} {dash} {last}"], first, halves]), True)]


def _firm(surnames: list[str], trades: list[str], rng: random.Random) -> Phrase:
    stem, other = rng.sample(surnames, 2)
    stem = rng.choice([stem, stem[:4] + other[-4:].lower(), f"{stem} {other}", f"{stem} & {other}"])
    name = " ".join(
        [stem, *rng.sample(trades, rng.choice([0, 1, 1, 1, 2])), rng.choice(_LEGAL_FORMS)]
    )
    opening, closing = rng.choice(['""', "“”"])
    role = f"( {rng.choice(['', 'the'])} {opening} {rng.choice(_ROLES)} {closing} )"
    phrase = [(name.upper() if rng.random() < 0.4 else name, True)]
    return [*phrase, (role, False)] if rng.random() < 0.3 else phrase
