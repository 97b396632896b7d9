# A text as the tokenizer reads it: folded letters, with the spaces between them made single.

# In the order of letters.Kind. Model files hold hashes of these numbers.
cdef enum Kind:
    EDGE  # beyond the paragraph, or before the sentence
    SPACE
    UPPER
    LOWER
    UNCASED
    MARK
    DIGIT
    HANGUL
    KATAKANA
    HIRAGANA
    HAN
    STOP
    OPENING
    CLOSING
    QUOTE
    DASH
    PUNCTUATION
    SYMBOL
    EMOJI
    EXTENDER  # invisible or a modifier: it is part of the letter before it

cdef enum:
    MARGIN = 8  # edges on each side of a paragraph, so that no window leaves the array
    LONGEST_RUN = 14
    LONGEST_MAILBOX = 40
    ZERO_WIDTH_JOINER = 0x200D
    PARAGRAPH_SEPARATOR = 0x2029
    FIRST_FLAG_LETTER = 0x1F1E6

cdef struct Letter:
    uint32_t code  # folded
    uint32_t kind
    Py_ssize_t start  # in the text; it ends where the next starts

cdef struct Run:  # letters of one script, or a single other character
    uint64_t word
    uint64_t shape
    int length


@cython.final
cdef class Alphabet:
    """Remembers what `describe(character)` gives: its folded code point and its kind."""

    cdef object describe
    cdef uint32_t[::1] table  # [code points] kind << 24 | code, or 0 if not met yet

    def __cinit__(self, describe):
        self.describe, self.table = describe, np.zeros(0x110000, np.uint32)

    cdef inline uint32_t entry(self, uint32_t character) except 0 nogil:
        if self.table[character] == 0:
            self.meet(character)
        return self.table[character]

    cdef int meet(self, uint32_t character) except -1 with gil:
        code, kind = self.describe(chr(character))
        self.table[character] = kind << 24 | code
        return 0

    def key(self, str word not None, int tag=0):
        """The key under which a vocabulary lists the word."""
        cdef Reader reader = Reader(self, word)
        reader.read_paragraph()
        return to_key(mix(hash_of(reader.letters.data(), MARGIN, reader.stop), tag))


@cython.final
cdef class Reader:
    """Turns a text into letters, a paragraph at a time."""

    cdef Alphabet alphabet
    cdef str text
    cdef Text view
    cdef Py_ssize_t at, length
    cdef vector[Letter] letters  # The paragraph runs from MARGIN to `stop`, between edges.
    cdef Py_ssize_t stop

    def __cinit__(self, Alphabet alphabet not None, str text not None):
        self.alphabet, self.text, self.length = alphabet, text, len(text)
        self.view = text_of(text)

    cdef int read_paragraph(self) except -1 nogil:
        """Read up to a blank line, and say whether there was any letter."""
        cdef Letter letter = Letter(0, EDGE, self.at)
        cdef uint32_t entry, character, previous = 0
        cdef int n_breaks = 0
        cdef Py_ssize_t at = self.at, end = at
        self.letters.assign(MARGIN, letter)
        while at < self.length:
            character = PyUnicode_READ(self.view.kind, self.view.data, at)
            entry = self.alphabet.entry(character)
            if entry >> 24 == SPACE:
                n_breaks += character == c"\r" or (character == c"\n" and previous != c"\r")
                if (n_breaks > 1 or character == PARAGRAPH_SEPARATOR) and letter.kind != EDGE:
                    break
            else:
                if end < at and letter.kind != EDGE:
                    letter = Letter(c" ", SPACE, end)
                    self.letters.push_back(letter)
                if letter.kind <= SPACE or not self.extends(entry >> 24, character, previous, at):
                    letter = Letter(entry & 0xFFFFFF, entry >> 24, at)
                    self.letters.push_back(letter)
                n_breaks, end = 0, at + 1
            previous = character
            at += 1
        self.at, self.stop = at, self.letters.size()
        self.letters.resize(self.stop + MARGIN, Letter(0, EDGE, end))
        return self.stop > MARGIN

    cdef inline bint extends(self, uint32_t kind, uint32_t character, uint32_t previous,
                             Py_ssize_t at) noexcept nogil:
        if kind != EMOJI:
            return kind == EXTENDER
        return previous == ZERO_WIDTH_JOINER or (
            character - FIRST_FLAG_LETTER < 26u and previous - FIRST_FLAG_LETTER < 26u
            and self.letters.back().start == at - 1
        )


cdef inline uint64_t hash_of(const Letter* letters, Py_ssize_t start,
                             Py_ssize_t stop) noexcept nogil:
    cdef uint64_t state = 1
    cdef Py_ssize_t at
    for at in range(start, stop):
        state = mix(state, letters[at].code)
    return state


cdef inline uint64_t kinds_of(const Letter* letters, Py_ssize_t start,
                              Py_ssize_t stop) noexcept nogil:
    cdef uint64_t state = 0
    cdef Py_ssize_t at
    for at in range(start, stop):
        state = state << 5 | letters[at].kind
    return state


cdef inline bint is_alphanumeric(uint32_t kind) noexcept nogil:
    return UPPER <= kind <= HAN


cdef inline bint is_same_script(uint32_t kind, uint32_t other) noexcept nogil:
    return is_alphanumeric(kind) and (
        kind == other or (UPPER <= kind <= MARK and UPPER <= other <= MARK)
    )


cdef inline Run run_from(const Letter* letters, Py_ssize_t* at, int step) noexcept nogil:
    """Read a run rightwards or leftwards, after any space, and move `at` past it."""
    cdef Py_ssize_t start
    cdef bint is_apart = letters[at[0]].kind == SPACE
    at[0] += step * is_apart
    if letters[at[0]].kind == EDGE:
        return Run(0, 0, 0)
    start = at[0]
    at[0] += step
    while (is_same_script(letters[start].kind, letters[at[0]].kind)
           and (at[0] - start) * step < LONGEST_RUN):
        at[0] += step
    cdef Py_ssize_t first = min(start, at[0] + 1), stop = max(start + 1, at[0])
    return Run(hash_of(letters, first, stop),
               (letters[first].kind << 5 | letters[stop - 1].kind) << 1 | is_apart, stop - first)


cdef inline bint starts_with(const Letter* letters, const char* text) noexcept nogil:
    cdef int at = 0
    while text[at] and letters[at].code == <uint32_t>text[at]:
        at += 1
    return text[at] == 0


cdef inline bint is_in_address(Letter letter, bint is_url) noexcept nogil:
    if letter.code >= 127:
        return is_url and UPPER <= letter.kind <= LOWER
    if is_url:
        return letter.code > 32 and letter.code not in (c"<", c">", c'"')
    return is_alphanumeric(letter.kind) or letter.code in (c".", c"-", c"_", c"+")


cdef Py_ssize_t address_length(const Letter* letters) noexcept nogil:
    """The length of the URL or email address that starts here, or 0."""
    cdef Py_ssize_t stop = 0, n_open = 0, n_dropped = 0
    cdef bint is_url = (starts_with(letters, "http://") or starts_with(letters, "https://")
                        or starts_with(letters, "www."))
    if not is_url:
        while stop < LONGEST_MAILBOX and is_in_address(letters[stop], False):
            stop += 1
        if not (letters[stop].code == c"@" and is_alphanumeric(letters[0].kind)
                and is_alphanumeric(letters[stop + 1].kind)):
            return 0
        stop += 1
    while is_in_address(letters[stop], is_url):
        n_open += (letters[stop].code == c"(") - (letters[stop].code == c")")
        stop += 1
    # Punctuation at its end belongs to the sentence.
    while n_dropped < MARGIN and not is_alphanumeric(letters[stop - 1].kind):
        if letters[stop - 1].code == c"/" or (letters[stop - 1].code == c")" and n_open >= 0):
            break
        n_open += letters[stop - 1].code == c")"
        stop -= 1
        n_dropped += 1
    return stop
