# Tokens, sentences and multiword tokens, decided in one pass from left to right.
# No decision sees what precedes its sentence, or more than HORIZON letters ahead, so a stream
# can be cut after any sentence.
from cpython.unicode cimport PyUnicode_Substring
from libc.string cimport memset

cdef enum:
    HORIZON = 48
    LONGEST_WORD = 24  # that is looked up in the vocabulary
    LONGEST_TOKEN = 200  # that may hold several words
    MOST_LOOK_UPS = 8

# What starts at a character of the training text.
cdef enum:
    STARTS_TOKEN = 1
    STARTS_SENTENCE = 2

# How a vocabulary's word was seen.
cdef enum:
    AS_TOKEN = 0
    AS_PART = 1
    IN_LOWER_CASE = 2
    CAPITALIZED_INSIDE = 3

cdef struct Span:
    Py_ssize_t start, end  # in the text
    size_t edits_end
    bint has_space, ends_sentence

cdef struct PlacedEdit:
    Py_ssize_t offset  # in the token
    label_t edit

cdef struct History:  # of the sentence so far
    uint64_t words[3]  # the latest token first
    uint64_t shapes[3]
    uint64_t first_word
    Py_ssize_t n_tokens, since_punctuation, n_open, n_quotes


@cython.final
cdef class Cuts:
    """The letters that each edit of a multiword token removes."""

    cdef vector[vector[uint32_t]] codes

    def __cinit__(self, Alphabet alphabet not None, cuts):
        cdef Py_UCS4 character
        for cut in cuts:
            self.codes.push_back([alphabet.entry(character) & 0xFFFFFF for character in <str?>cut])

    cdef inline bint fits(self, label_t edit, const Letter* letters,
                          Py_ssize_t room) noexcept nogil:
        cdef Py_ssize_t at
        for at in range(<Py_ssize_t>self.codes[edit].size()):
            if at == room or letters[at].code != self.codes[edit][at]:
                return False
        return True


@cython.final
cdef class Segmenter:
    """Splits one text."""

    cdef Reader reader
    cdef Letter* letters
    cdef Vocabulary vocabulary
    cdef Cuts cuts
    cdef Chooser token_ends, sentence_ends, edits
    cdef const int32_t[:, ::1] gold  # [characters, 3] what starts there, its edit and its fold
    cdef bint is_training
    cdef int fold
    cdef History history
    cdef vector[Span] spans
    cdef vector[PlacedEdit] placed
    cdef Py_ssize_t n_sentences
    cdef readonly Py_ssize_t n_settled  # the first sentences, which no more text could change

    def __cinit__(self, Alphabet alphabet not None, Vocabulary vocabulary not None,
                  Cuts cuts not None, Chooser token_ends not None, Chooser sentence_ends not None,
                  Chooser edits not None, str text not None, const int32_t[:, ::1] gold=None):
        self.reader, self.vocabulary, self.cuts = Reader(alphabet, text), vocabulary, cuts
        self.token_ends, self.sentence_ends, self.edits = token_ends, sentence_ends, edits
        self.gold, self.is_training = gold, gold is not None
        token_ends.require(2)
        sentence_ends.require(2)
        edits.require(cuts.codes.size())
        if self.is_training and not (
            gold.shape[0] == len(text) and gold.shape[1] == 3
            and np.all(np.asarray(gold[:, 1]).view(np.uint32) < cuts.codes.size())
        ):
            raise ValueError("the gold labels do not fit the text or the edits")

    def run(self, bint sentences=True):
        with nogil:
            while self.reader.read_paragraph():
                self.letters = self.reader.letters.data()
                self.split_paragraph(sentences)
            if not self.spans.empty():
                self.spans.back().ends_sentence = True

    def words(self, expand):
        """Return the words, their starts and ends, and where each sentence starts among them.

        `expand(token, ((offset, edit), ...))` gives the words of a multiword token.
        """
        cdef list words = []
        cdef vector[int64_t] starts, ends, firsts = [0]
        cdef size_t at, done = 0
        cdef Span span
        for span in self.spans:
            token = PyUnicode_Substring(self.reader.text, span.start, span.end)
            if span.has_space:
                words.append(" ".join(token.split()))
            elif span.edits_end == done:
                words.append(token)
            else:
                edits = [(self.placed[at].offset, self.placed[at].edit)
                         for at in range(done, span.edits_end)]
                words.extend(expand(token, tuple(edits)))
                done = span.edits_end
            while starts.size() < <size_t>len(words):
                starts.push_back(span.start)
                ends.push_back(span.end)
            if span.ends_sentence:
                firsts.push_back(starts.size())
        return (
            words,
            copied(starts.data(), starts.size(), np.int64),
            copied(ends.data(), ends.size(), np.int64),
            copied(firsts.data(), firsts.size(), np.int64),
        )

    cdef inline int gold_at(self, Py_ssize_t at, int column) noexcept nogil:
        return self.gold[self.letters[at].start, column] if self.is_training else 0

    cdef int split_paragraph(self, bint sentences) except -1 nogil:
        cdef Py_ssize_t start = MARGIN, at, stop = self.reader.stop
        cdef bint has_space
        self.start_sentence(start)
        while start < stop:
            self.fold = self.gold_at(start, 2)
            at = start + address_length(self.letters + start)
            has_space = False
            if at == start:
                at += 1
                while at < stop and not self.ends_token(start, at):
                    has_space |= self.letters[at].kind == SPACE
                    at += 1 + (self.letters[at].kind == SPACE)
                if self.cuts.codes.size() > 1 and not has_space and at - start <= LONGEST_TOKEN:
                    self.edit_token(start, at)
            self.add_token(start, at, has_space)
            start = at + (self.letters[at].kind == SPACE)
            if sentences and (start == stop or self.ends_sentence(at, start)):
                self.spans.back().ends_sentence = True
                self.n_sentences += 1
                if start + HORIZON < stop:
                    self.n_settled = self.n_sentences
                self.start_sentence(start)
        return 0

    cdef void start_sentence(self, Py_ssize_t start) noexcept nogil:
        cdef Py_ssize_t at
        for at in range(start - MARGIN, start):
            self.letters[at].code, self.letters[at].kind = 0, EDGE
        memset(&self.history, 0, sizeof(History))

    cdef int add_token(self, Py_ssize_t start, Py_ssize_t stop, bint has_space) except -1 nogil:
        cdef History* past = &self.history
        cdef uint32_t kind = self.letters[start].kind
        self.spans.push_back(Span(self.letters[start].start, self.letters[stop].start,
                                  self.placed.size(), has_space, False))
        past.words[2], past.words[1] = past.words[1], past.words[0]
        past.shapes[2], past.shapes[1] = past.shapes[1], past.shapes[0]
        past.words[0] = hash_of(self.letters, start, stop)
        past.shapes[0] = (kind << 5 | self.letters[stop - 1].kind) << 3 | min(stop - start, 4)
        if past.n_tokens == 0:
            past.first_word = past.words[0]
        past.n_tokens += 1
        past.since_punctuation = past.since_punctuation + 1 if is_alphanumeric(kind) else 0
        past.n_open = max(past.n_open + (kind == OPENING) - (kind == CLOSING), 0)
        past.n_quotes += self.letters[start].code == c'"'
        return 0

    cdef inline int ends_token(self, Py_ssize_t start, Py_ssize_t at) except -1 nogil:
        """Whether the token from `start` ends before the letter or space `at`."""
        cdef const Letter* left = self.letters + at - 1
        cdef bint is_apart = left[1].kind == SPACE
        cdef const Letter* right = left + 1 + is_apart
        if left[1].kind == MARK:
            return False
        cdef bint usually = is_apart or not usually_joins(self.letters, at)
        if not self.token_ends.open(
            ((left.kind << 5 | right.kind) << 1 | is_apart) << 1 | usually,
            (<uint64_t>left.code << 21 | right.code) << 21 | right[1].code,
            usually, self.gold_at(at + is_apart, 0) >= STARTS_TOKEN,
        ):
            return self.token_ends.answer
        self.add_windows(self.token_ends, at)
        self.add_runs(self.token_ends, at)
        self.add_known_words(self.token_ends, start, at, self.reader.stop, AS_TOKEN)
        return self.token_ends.choose()

    cdef int edit_token(self, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        """Choose the edits that turn a token into its words."""
        cdef Py_ssize_t at = start, word_start = start
        cdef label_t edit, last = 0
        cdef const Letter* here
        while at < stop:
            here = self.letters + at
            if self.edits.open(
                here.code << 2 | (at == start) << 1 | (at + 1 == stop),
                <uint64_t>(self.letters[at - 1].code * (at > start)) << 21
                | here[1].code * (at + 1 < stop),
                0, self.gold_at(at, 1),
            ):
                self.ask_for_edit(start, word_start, at, stop, last)
            edit = self.edits.answer
            if edit:
                self.placed.push_back(PlacedEdit(here.start - self.letters[start].start, edit))
                word_start, last = min(at + <Py_ssize_t>self.cuts.codes[edit].size(), stop), edit
            at = max(at + 1, word_start)
        return 0

    cdef int ask_for_edit(self, Py_ssize_t start, Py_ssize_t word_start, Py_ssize_t at,
                          Py_ssize_t stop, label_t last) except -1 nogil:
        cdef size_t candidate, n = 1
        for candidate in range(1, self.edits.labels.size()):
            if self.cuts.fits(self.edits.labels[candidate], self.letters + at, stop - at):
                self.edits.labels[n] = self.edits.labels[candidate]
                n += 1
        self.edits.labels.resize(n)
        if n == 1:
            return 0
        cdef uint64_t before = hash_of(self.letters, max(start, at - LONGEST_WORD), at)
        cdef uint64_t rest = hash_of(self.letters, at, min(stop, at + LONGEST_WORD))
        cdef uint64_t token = mix(before, rest)
        cdef Py_ssize_t ahead = stop
        cdef Run next = run_from(self.letters, &ahead, 1)
        self.add_windows(self.edits, at)
        self.add_known_words(self.edits, word_start, at, stop, AS_PART)
        self.edits.add(last, self.letters[at].code)
        self.edits.add(before)
        self.edits.add(rest)
        self.edits.add(token)
        self.edits.add(token, self.history.words[0])
        self.edits.add(token, self.history.shapes[0])
        self.edits.add(token, next.word)
        self.edits.add(token, hash_of(self.letters, max(start - 3, 0), start))
        self.edits.add(token, hash_of(self.letters, max(start - 4, 0), start))
        self.edits.add(min(at - start, 8), min(stop - at, 8))
        self.edits.add(
            self.is_known(hash_of(self.letters, start, min(stop, start + LONGEST_WORD)), AS_PART),
            self.is_known(rest, AS_PART), min(stop - at, 4),
        )
        return self.edits.choose()

    cdef inline int ends_sentence(self, Py_ssize_t end, Py_ssize_t start) except -1 nogil:
        """Whether a sentence ends between the token that has this end and the next one's start."""
        cdef History* past = &self.history
        cdef uint64_t gap = start - end, next_kind = self.letters[start].kind
        cdef uint64_t kind = self.letters[end - 1].kind
        if not self.sentence_ends.open(
            (kind << 1 | gap) << 1 | (next_kind == LOWER), past.words[0],
            False, self.gold_at(start, 0) == STARTS_SENTENCE,
        ):
            return self.sentence_ends.answer
        self.add_sentence_features(self.sentence_ends, end, start)
        return self.sentence_ends.choose()

    cdef int add_sentence_features(self, Chooser chooser, Py_ssize_t end,
                                   Py_ssize_t start) except -1 nogil:
        cdef History* past = &self.history
        cdef Py_ssize_t n, at = start
        cdef Run first = run_from(self.letters, &at, 1), second = run_from(self.letters, &at, 1)
        cdef uint64_t last = self.letters[end - 1].kind, gap = start - end
        # All words are alike here, but each mark is itself.
        cdef uint64_t mark = last if is_alphanumeric(last) else past.words[0]
        cdef bint is_word_next = is_alphanumeric(self.letters[start].kind)
        cdef uint64_t next = first.shape if is_word_next else first.word
        cdef uint64_t case = (self.is_known(first.word, IN_LOWER_CASE) << 1
                              | self.is_known(first.word, CAPITALIZED_INSIDE))
        chooser.add(0)
        chooser.add(last)
        chooser.add(last, gap)
        chooser.add(past.words[0])
        chooser.add(last, first.shape)
        chooser.add(mark, next, gap)
        chooser.add(past.words[0], first.shape)
        chooser.add(past.words[0], first.word)
        chooser.add(past.words[0], past.words[1])
        chooser.add(past.words[0], past.words[1], first.shape)
        chooser.add(past.words[1], last)
        chooser.add(past.words[2], past.words[1], last)
        chooser.add(mark, past.shapes[1], self.is_known(past.words[1], AS_TOKEN))
        chooser.add(mark, past.shapes[1], first.shape)
        chooser.add(mark, past.shapes[1], past.shapes[2])
        chooser.add(past.shapes[0], first.shape)
        chooser.add(first.word)
        chooser.add(first.word, first.shape, is_alphanumeric(last))
        chooser.add(first.word, second.word)
        chooser.add(second.word, first.shape)
        chooser.add(mark, next, second.shape)
        chooser.add(next, second.shape, min(first.length, 3))
        chooser.add(first.shape, case)
        chooser.add(mark, first.shape, case)
        chooser.add(last, bit_length(past.n_tokens))
        chooser.add(mark, min(past.n_tokens, 5), past.shapes[1])
        chooser.add(is_alphanumeric(last), bit_length(past.since_punctuation), first.shape)
        chooser.add(past.first_word, mark)
        chooser.add(past.n_open > 0, last)
        chooser.add(past.n_quotes & 1, mark, next)
        for n in range(2, 6):
            chooser.add(hash_of(self.letters, end - n, end))
        for n in range(1, 4):
            chooser.add(hash_of(self.letters, start, start + n), first.shape)
        return 0

    cdef inline bint is_known(self, uint64_t word, int tag) noexcept nogil:
        return self.vocabulary.has(mix(word, tag), self.fold)

    cdef int add_windows(self, Chooser chooser, Py_ssize_t at) except -1 nogil:
        """Add the short sequences of letters, and of their kinds, around a place."""
        cdef const Letter* here = self.letters + at
        cdef uint32_t before = self.letters[at - 1].code
        cdef Py_ssize_t first, n
        chooser.add(0)
        for n in range(1, 4):
            for first in range(-3, 4 - n):
                chooser.add(hash_of(here, first, first + n))
        for first in range(-4, 1, 2):
            chooser.add(hash_of(here, first, first + 4))
        for n in range(2, 5):
            for first in range(max(-n, -3), min(1, 4 - n)):
                chooser.add(kinds_of(here, first, first + n))
        chooser.add(before, kinds_of(here, 0, 2))
        chooser.add(here.code, kinds_of(here, -2, 0))
        chooser.add(here.code, self.letters[at - 1].kind, kinds_of(here, 1, 3))
        chooser.add(before == here.code, self.letters[at - 2].code == here.code,
                    before == here[1].code)
        return 0

    cdef int add_runs(self, Chooser chooser, Py_ssize_t at) except -1 nogil:
        """Add the two runs of letters on each side of a place."""
        cdef Py_ssize_t left = at - 1, right = at
        cdef Run before = run_from(self.letters, &left, -1)
        cdef Run earlier = run_from(self.letters, &left, -1)
        cdef Run after = run_from(self.letters, &right, 1)
        cdef Run later = run_from(self.letters, &right, 1)
        chooser.add(before.word, after.shape)
        chooser.add(after.word, before.shape)
        chooser.add(before.word, after.word)
        chooser.add(earlier.word, before.word)
        chooser.add(after.word, later.word)
        chooser.add(earlier.word, after.shape)
        chooser.add(later.word, after.shape)
        chooser.add(before.shape << 16 | after.shape, earlier.shape, later.shape)
        chooser.add(before.shape << 16 | after.shape, min(before.length, 5), min(after.length, 5))
        chooser.add(before.shape << 16 | after.shape, self.is_known(before.word, AS_TOKEN),
                    self.is_known(after.word, AS_TOKEN))
        return 0

    cdef int add_known_words(self, Chooser chooser, Py_ssize_t start, Py_ssize_t at,
                             Py_ssize_t stop, int tag) except -1 nogil:
        """Add the word so far, and how far known words reach from its start and from `at`."""
        cdef Py_ssize_t next = at + (self.letters[at].kind == SPACE)
        start = max(start, at - LONGEST_WORD)
        cdef uint64_t so_far = hash_of(self.letters, start, at), word = 0, unused
        cdef uint64_t is_known = self.is_known(so_far, tag), kinds = kinds_of(self.letters, at - 1,
                                                                              at + 1)
        cdef uint64_t longer = self.reach(so_far, at, stop, tag, &unused)
        cdef uint64_t following = self.reach(1, next, stop, tag, &word)
        cdef uint64_t length = 0
        cdef Py_ssize_t each
        for each in range(start + 1, at + 1):
            length += self.may_end_word(each, tag)
        length = min(length, 6)
        chooser.add(so_far)
        chooser.add(so_far, self.letters[next].code)
        chooser.add(so_far, self.history.words[0] if tag == AS_TOKEN else word)
        chooser.add(word)
        chooser.add(word, is_known, longer > 0)
        chooser.add(length, kinds, self.letters[start].kind)
        chooser.add(length, is_known, longer)
        chooser.add(following, kinds)
        chooser.add(length << 1 | is_known, longer, following)
        chooser.add(is_known << 1 | (longer > 0), min(following, 2), kinds)
        chooser.add(self.letters[next].code, is_known << 3 | min(length, 3), following > 1)
        return 0

    cdef inline bint may_end_word(self, Py_ssize_t at, int tag) noexcept nogil:
        cdef uint32_t left = self.letters[at - 1].kind, right = self.letters[at].kind
        if tag == AS_PART:
            return True
        return left != SPACE and right != MARK and not (left in (UPPER, LOWER) and right == LOWER)

    cdef int reach(self, uint64_t state, Py_ssize_t at, Py_ssize_t stop, int tag,
                   uint64_t* longest) noexcept nogil:
        """Extend a word from `at`, and count the possible ends up to the last known word."""
        cdef int n_ends = 0, found = 0
        stop = min(stop, at + LONGEST_WORD)
        while at < stop and n_ends < MOST_LOOK_UPS:
            state = mix(state, self.letters[at].code)
            at += 1
            if self.may_end_word(at, tag):
                n_ends += 1
                if self.is_known(state, tag):
                    found, longest[0] = n_ends, state
        return found


cdef inline bint usually_joins(const Letter* letters, Py_ssize_t at) noexcept nogil:
    """Whether a letter continues a token, unless the treebank says otherwise."""
    cdef Letter left = letters[at - 1], right = letters[at]
    if is_alphanumeric(left.kind) and is_alphanumeric(right.kind):
        return True
    if left.code == right.code:
        return left.kind != EMOJI
    return is_inside_number(letters, at) or is_inside_number(letters, at - 1)


cdef inline bint is_inside_number(const Letter* letters, Py_ssize_t at) noexcept nogil:
    return (letters[at - 1].kind == DIGIT and letters[at + 1].kind == DIGIT
            and letters[at].code in (c".", c",", c":"))


cdef inline int bit_length(Py_ssize_t number) noexcept nogil:
    cdef int n = 0
    while number >> n:
        n += 1
    return n
