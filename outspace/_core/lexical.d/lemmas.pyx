# From a form and its tags to its lemma: a change of case, then an edit at each end.
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData

from unicodedata import normalize

# In an edit's patterns. No cell of CoNLL-U can hold these characters.
cdef enum:
    KEEP = 9
    DROP = 10

cdef enum:
    LOWER_CASE, SAME_CASE, TITLE_CASE, N_CASES

cdef enum:
    N_TAGS = 3  # UPOS, features and XPOS
    N_LEVELS = 3  # A table's key has no tag, the UPOS, or every tag.
    MOST_CACHED = 200_000
    LONGEST_FORM = 200  # A longer one is its own lemma, and is not cached.

ctypedef vector[uint32_t] Codes


cdef int read_codes(str text, Codes& out) except -1:
    cdef Py_UCS4 character
    out.clear()
    for character in text:
        out.push_back(character)
    return 0


cdef extern from "Python.h":
    uint32_t Py_UNICODE_TOLOWER(uint32_t code)

cdef Codes LOWERED = [Py_UNICODE_TOLOWER(code) for code in range(0x1000)]


cdef inline uint32_t lowered(uint32_t code) noexcept:
    return LOWERED[code] if code < LOWERED.size() else Py_UNICODE_TOLOWER(code)


cdef inline uint64_t hash_codes(const Codes& codes, Py_ssize_t start, Py_ssize_t stop) noexcept:
    """Hash a slice, which may overhang either end, in lower case."""
    cdef uint64_t state = 1
    cdef Py_ssize_t at
    for at in range(max(start, 0), min(stop, <Py_ssize_t>codes.size())):
        state = mix(state, lowered(codes[at]))
    return state


cdef inline uint64_t hash_end(const Codes& codes, Py_ssize_t n, bint at_start) noexcept:
    cdef Py_ssize_t size = codes.size()
    return hash_codes(codes, 0, n) if at_start else hash_codes(codes, size - n, size)


cdef uint64_t hash_text(str text) noexcept:
    cdef uint64_t state = 1
    cdef Py_UCS4 character
    for character in text or "":
        state = mix(state, character)
    return state


cdef inline uint32_t table_key(uint64_t form, const uint64_t* tags, int level) noexcept:
    cdef int tag
    for tag in range(N_TAGS if level == 2 else level):
        form = mix(form, tags[tag])
    return to_key(mix(form, level))


def lemma_key(str lemma not None, str upos):
    """The key under which a vocabulary lists a decomposed lemma, with a UPOS or with None."""
    cdef Codes codes
    read_codes(lemma, codes)
    return to_key(mix(hash_codes(codes, 0, codes.size()), hash_text(upos)))


def pair_key(str letters not None):
    """The key under which a vocabulary lists two letters that follow each other in a lemma."""
    cdef Codes codes
    read_codes(letters, codes)
    return to_key(hash_codes(codes, 0, 2))


def table_keys(str form not None, str upos, str feats, str xpos):
    """The keys of a decomposed form in the table, the most general first."""
    cdef uint64_t[N_TAGS] tags = [hash_text(upos), hash_text(feats), hash_text(xpos)]
    return [table_key(hash_text(form), tags, level) for level in range(N_LEVELS)]


@cython.final
cdef class Edits:
    """The edits at one end of a word, each an old pattern and a new one."""

    cdef vector[Codes] old, new
    cdef bint at_start

    def __cinit__(self, edits, bint at_start):
        self.at_start = at_start
        for old, new in edits:
            if (<str?>old).count(chr(KEEP)) != (<str?>new).count(chr(KEEP)):
                raise ValueError("an edit keeps letters that it does not have")
            self.old.push_back([ord(letter) for letter in old])
            self.new.push_back([ord(letter) for letter in new])
        if self.old.empty() or self.old[0].size() or self.new[0].size():
            raise ValueError("the first edit must change nothing")

    cdef bint apply(self, label_t edit, const Codes& word, Codes& out) except -1:
        """Write the edited word to `out`, or return False if the edit does not fit."""
        cdef const Codes* old = &self.old[edit]
        cdef size_t at, n = old.size(), kept = 0
        cdef uint32_t code
        if n > word.size() or word.size() - n + self.new[edit].size() == 0:
            return False
        cdef size_t first = 0 if self.at_start else word.size() - n
        for at in range(n):
            if old[0][at] not in (KEEP, DROP) and old[0][at] != lowered(word[first + at]):
                return False
        out.clear()
        for at in range(first):
            out.push_back(word[at])
        for code in self.new[edit]:
            if code == KEEP:
                while old[0][kept] != KEEP:
                    kept += 1
                code = word[first + kept]
                kept += 1
            out.push_back(code)
        for at in range(first + n, word.size()):
            out.push_back(word[at])
        return True


@cython.final
cdef class LemmaFinder:
    """Looks a word's rule up in a table, or else chooses one. For one thread at a time."""

    cdef Edits prefixes, suffixes
    cdef Chooser case_chooser, prefix_chooser, suffix_chooser
    cdef Vocabulary vocabulary
    cdef KeyIndex table
    cdef const int32_t[:, ::1] rules  # [table, 3] the case, prefix edit and suffix edit
    cdef KeyIndex cache
    cdef vector[uint64_t] cached_words  # [cache] 64 bits tell words apart, where 32 would not
    cdef list cached_lemmas
    cdef Codes word, edited
    cdef uint64_t[N_TAGS] tags
    cdef str feats
    cdef int fold

    def __cinit__(self, prefixes, suffixes, Chooser case_chooser not None,
                  Chooser prefix_chooser not None, Chooser suffix_chooser not None,
                  Vocabulary vocabulary not None, const uint32_t[::1] keys not None,
                  const int32_t[:, ::1] rules not None):
        self.prefixes, self.suffixes = Edits(prefixes, True), Edits(suffixes, False)
        self.case_chooser = case_chooser
        self.prefix_chooser, self.suffix_chooser = prefix_chooser, suffix_chooser
        self.vocabulary, self.table, self.rules = vocabulary, KeyIndex(keys), rules
        self.cache, self.cached_lemmas = KeyIndex(), []
        case_chooser.require(N_CASES)
        prefix_chooser.require(len(prefixes))
        suffix_chooser.require(len(suffixes))
        if rules.shape[0] != keys.shape[0] or rules.shape[1] != 3:
            raise ValueError("the table needs a rule for each key")
        self.check_rules(np.asarray(rules))

    cdef check_rules(self, rules):
        sizes = N_CASES, self.prefixes.old.size(), self.suffixes.old.size()
        if np.any(rules < 0) or np.any(rules >= np.array(sizes, np.int64)):
            raise ValueError("a rule has an edit that does not exist")

    def lemmas(self, list forms not None, list upos not None, list feats not None,
               list xpos not None):
        cdef list lemmas = []
        cdef Py_ssize_t at
        cdef uint64_t word
        cdef int id
        if not len(forms) == len(upos) == len(feats) == len(xpos):
            raise ValueError("each word needs its tags")
        for at in range(len(forms)):
            word = mix(mix(mix(mix(1, hash(forms[at])), hash(upos[at])), hash(feats[at])),
                       hash(xpos[at]))
            id = find(self.cache, to_key(word))
            if id != ABSENT and self.cached_words[id] == word:
                lemmas.append(self.cached_lemmas[id])
                continue
            lemma = self.lemma(forms[at], upos[at], feats[at], xpos[at])
            lemmas.append(lemma)
            if id == ABSENT and len(forms[at]) <= LONGEST_FORM:
                self.remember(word, lemma)
        return lemmas

    cdef int remember(self, uint64_t word, str lemma) except -1:
        if len(self.cached_lemmas) == MOST_CACHED:
            self.cache, self.cached_lemmas = KeyIndex(), []
            self.cached_words.clear()
        self.cached_words.push_back(word)
        self.cached_lemmas.append(lemma)
        return self.cache.add(to_key(word))

    def follow(self, list words not None, const int32_t[:, ::1] rules not None, list folds):
        """Let the choosers log each decomposed (form, UPOS, features, XPOS) with its gold rule."""
        if not len(words) == rules.shape[0] == len(folds) or rules.shape[1] != 3:
            raise ValueError("each word needs a rule and a fold")
        self.check_rules(np.asarray(rules))
        for at, (form, upos, feats, xpos) in enumerate(words):
            self.fold = folds[at]
            self.tags = [hash_text(upos), hash_text(feats), hash_text(xpos)]
            self.choose(form, feats, &rules[at, 0])

    cdef str lemma(self, str form, str upos, str feats, str xpos):
        cdef int32_t[3] no_rule = [0, 0, 0]
        if not 0 < len(form) <= LONGEST_FORM:
            return form
        cdef str decomposed = normalize("NFD", form)
        if feats == "_":
            feats = None
        self.tags = [hash_text(upos), hash_text(feats), hash_text(xpos)]
        if not self.look_up(decomposed):
            self.choose(decomposed, feats, no_rule)
        lemma = PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, self.word.data(), self.word.size())
        return normalize("NFC", lemma).strip() or form

    cdef bint look_up(self, str form) except -1:
        """Apply the table's most specific rule for the form, if it has one."""
        cdef uint64_t hashed = hash_text(form)
        cdef int id, level
        for level in reversed(range(N_LEVELS)):
            id = find(self.table, table_key(hashed, self.tags, level))
            if id != ABSENT:
                read_codes(in_case(form, self.rules[id, 0]), self.word)
                return (self.prefixes.apply(self.rules[id, 1], self.word, self.edited)
                        and self.suffixes.apply(self.rules[id, 2], self.edited, self.word))
        return False

    cdef int choose(self, str form, str feats, const int32_t* gold) except -1:
        cdef Chooser chooser = self.case_chooser
        cdef uint64_t shape = form.islower() | form.isupper() << 1 | form.istitle() << 2
        shape |= (form != form.lower()) << 3
        self.feats = feats or ""
        read_codes(form, self.word)
        if chooser.open(shape + 1, self.tags[0], LOWER_CASE, gold[0]):
            self.add_features(chooser, shape, False)
            chooser.choose()
        cased = in_case(form, chooser.answer)
        if cased != form and self.look_up(cased):
            return 0
        read_codes(cased, self.word)
        self.edit(self.prefixes, self.prefix_chooser, shape, gold[1])
        self.edit(self.suffixes, self.suffix_chooser, shape, gold[2])
        return 0

    cdef int edit(self, Edits edits, Chooser chooser, uint64_t shape, label_t gold) except -1:
        cdef size_t candidate, n = 0
        cdef label_t edit
        if chooser.open(hash_end(self.word, 1, edits.at_start),
                        hash_end(self.word, 2, edits.at_start), 0, gold):
            for candidate in range(chooser.labels.size()):
                edit = chooser.labels[candidate]
                if edits.apply(edit, self.word, self.edited):
                    chooser.labels[n] = edit
                    n += 1
                    self.add_result_features(chooser, edit, edits)
            chooser.labels.resize(n)
            if n > 1:
                self.add_features(chooser, shape, edits.at_start)
                chooser.choose()
        if edits.apply(chooser.answer, self.word, self.edited):
            self.word.swap(self.edited)
        return 0

    cdef int add_features(self, Chooser chooser, uint64_t shape, bint at_start) except -1:
        cdef uint64_t upos = self.tags[0], feature = 1
        cdef Py_UCS4 character
        cdef int n
        chooser.add(0)
        chooser.add(upos, shape)
        chooser.add(upos, self.tags[1])
        chooser.add(self.tags[2])
        chooser.add(upos, min(self.word.size(), <size_t>8))
        chooser.add(upos, hash_end(self.word, 2, not at_start))
        chooser.add(self.tags[2], self.tags[1], hash_end(self.word, 2, at_start))
        for n in range(1, 7):
            chooser.add(hash_end(self.word, n, at_start))
        for n in range(1, 5):
            chooser.add(upos, hash_end(self.word, n, at_start))
        for character in self.feats:  # Each feature also counts by itself.
            if character == "|":
                chooser.features.push_back(feature)
            feature = 1 if character == "|" else mix(feature, character)
        chooser.features.push_back(feature)
        return 0

    cdef int add_result_features(self, Chooser chooser, label_t edit, Edits edits) except -1:
        cdef uint64_t upos = self.tags[0], lemma = hash_codes(self.edited, 0, self.edited.size())
        cdef uint64_t known = (self.vocabulary.has(mix(lemma, upos), self.fold) << 1
                               | self.vocabulary.has(mix(lemma, hash_text(None)), self.fold))
        cdef Py_ssize_t n, n_odd = 0, size = self.edited.size()
        cdef Py_ssize_t first = 0 if edits.at_start else size - edits.new[edit].size() - 1
        for n in range(max(first, 0), min(first + <Py_ssize_t>edits.new[edit].size(), size - 1)):
            n_odd += not self.vocabulary.has(hash_codes(self.edited, n, n + 2), self.fold)
        chooser.own_features.push_back(min(n_odd, 2))
        chooser.own_features.push_back(known)
        chooser.own_features.push_back(mix(upos, known << 1 | (edit == 0)))
        chooser.own_features.push_back(mix(min(self.edited.size(), <size_t>8), known << 8))
        for n in range(1, 6):
            chooser.own_features.push_back(mix(upos, hash_end(self.edited, n, edits.at_start)))
        return 0


cdef str in_case(str form, int case):
    return form if case == SAME_CASE else form.lower() if case == LOWER_CASE else form.capitalize()
