# From a text to its words. The rules stay in Python, and see only the chunks that need them.
cimport cython
from cpython.dict cimport PyDict_GetItemWithError
from cpython.unicode cimport PyUnicode_Substring
from libc.stdint cimport int64_t, uint32_t
from libcpp.vector cimport vector

cdef enum:
    LONGEST_WITHOUT_VOWEL = 5  # letters that may be taken for an abbreviation
    LEFT_QUOTE = 0x201C
    RIGHT_QUOTE = 0x201D


cdef bint is_whole_word(str word, WordSet abbreviations) except -1:
    """Whether these ASCII letters are sure to be no abbreviation, nor an item's number."""
    cdef Py_UCS4 letter
    cdef bint has_vowel = False, is_numeral = True
    word = word.lower()
    for letter in word:
        has_vowel |= letter in "aeiouy"
        is_numeral &= letter in "ivx"
    return (len(word) > 1 and (has_vowel or len(word) > LONGEST_WITHOUT_VOWEL) and not is_numeral
            and not abbreviations.has(word))


cdef inline bint is_stop(uint32_t code) noexcept:
    return code in (c".", c"?", c"!")


cdef inline bint stand_alone(Letters text, Py_ssize_t start, Py_ssize_t end) noexcept:
    """Whether these are closing marks that make no run such as ?! and no face such as :)"""
    cdef Py_ssize_t at
    cdef uint32_t mark
    for at in range(start, end):
        mark = letter_at(text, at)
        if mark in (c",", c")", c'"', RIGHT_QUOTE) or mark in (c";", c":") and at + 1 == end:
            continue
        if not is_stop(mark) or is_stop(letter_at(text, at - 1)):
            return False
    return True


@cython.final
cdef class Words:
    # Words with their offsets in one text.
    cdef str text
    cdef list words
    cdef vector[int64_t] starts, ends

    def __cinit__(self, str text not None):
        self.text, self.words = text, []

    cdef inline int add(self, str word, Py_ssize_t start) except -1:
        self.words.append(word)
        self.starts.push_back(start)
        self.ends.push_back(start + len(word))
        return 0

    cdef int add_marks(self, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef Py_ssize_t at
        for at in range(start, end):
            self.add(self.text[at], at)
        return 0

    cdef Py_ssize_t find(self, str word, Py_ssize_t start) except -1:
        """Add the word where it next stands, and return its end."""
        cdef Letters text = letters_of(self.text), letters = letters_of(word)
        cdef Py_ssize_t n_equal = 0
        if not letters.length:
            raise ValueError(f"word {len(self.words)} is empty")
        while n_equal < letters.length:
            if start + letters.length > text.length:
                raise ValueError(f"word {len(self.words)} is not in the text")
            if letter_at(letters, n_equal) == letter_at(text, start + n_equal):
                n_equal += 1
            else:
                start, n_equal = start + 1, 0
        self.add(word, start)
        return start + letters.length

    cdef list take_from(self, Py_ssize_t first):
        taken = self.words[first:]
        del self.words[first:]
        self.starts.resize(first)
        self.ends.resize(first)
        return taken


def word_offsets(list words not None, str text not None):
    """The [T] starts and ends of words that follow each other in `text`."""
    cdef Words found = Words(text)
    cdef Py_ssize_t at = 0
    for word in words:
        at = found.find(word, at)
    return as_array(found.starts), as_array(found.ends)


@cython.final
cdef class ChunkSplitter:
    """Cuts a text at whitespace, and each chunk where `splits[chunk]` has spaces.

    Other whitespace in a split marks a doubt, which only the words around it can settle. A plain
    word or number, with plain marks around it, needs no look-up unless it is `irregular` or, before
    a period, may be one of the `abbreviations`.
    """

    cdef object splits
    cdef WordSet irregular, abbreviations

    def __cinit__(self, splits, irregular, abbreviations):
        if not isinstance(splits, dict):
            raise TypeError("the splits must be a dict, which may fill itself")
        self.splits = splits
        self.irregular, self.abbreviations = WordSet(irregular), WordSet(abbreviations)

    def words(self, str text not None):
        """Return the words, and whether one is in doubt."""
        cdef Words found = Words(text)
        has_doubt = self.split(found, 0, len(text))
        return found.words, has_doubt

    def sentences(self, str text not None, bounds, revise, WordSet openers not None,
                  WordSet cues not None):
        """Split the sentence within each two `bounds`, and return the fields of their Segments.

        One that has a doubt, starts with one of the `openers` or goes on to one of the `cues` gives
        way to the sentences that `revise(words, has_doubt)` returns.
        """
        cdef Words found = Words(text)
        cdef vector[int64_t] firsts
        cdef Py_ssize_t start, end, first
        cdef bint has_doubt
        firsts.push_back(0)
        for start, end in bounds:
            if not 0 <= start <= end <= len(text):
                raise ValueError("a sentence lies outside the text")
            first, has_doubt = len(found.words), self.split(found, start, end)
            if first == len(found.words):
                continue
            if not (has_doubt or has_cue(found.words, first, openers, cues)):
                firsts.push_back(len(found.words))
                continue
            for sentence in revise(found.take_from(first), has_doubt):
                for word in sentence:
                    start = found.find(word, start)
                firsts.push_back(len(found.words))
        return found.words, as_array(found.starts), as_array(found.ends), as_array(firsts)

    cdef bint split(self, Words found, Py_ssize_t start, Py_ssize_t stop) except -1:
        cdef Letters text = letters_of(found.text)
        cdef Py_ssize_t first, after, end
        cdef bint has_doubt = False
        while start < stop:
            first = start
            while first < stop and letter_at(text, first) in (c"(", c'"', LEFT_QUOTE):
                first += 1
            after = first
            while after < stop and is_ascii_letter(letter_at(text, after)):
                after += 1
            if after == first:
                while after < stop and is_between(letter_at(text, after), c"0", c"9"):
                    after += 1
            end = after
            while end < stop and not is_space(letter_at(text, end)):
                end += 1
            word = None
            if after > first and stand_alone(text, after, end):
                word = PyUnicode_Substring(found.text, first, after)
            if word is not None and self.is_plain(word, letter_at(text, min(after, end - 1))):
                found.add_marks(start, first)
                found.add(word, first)
                found.add_marks(after, end)
            elif end > start:
                has_doubt |= self.split_by_rules(found, start, end)
            start = end + 1
        return has_doubt

    cdef inline bint is_plain(self, str word, uint32_t mark) except -1:
        if word[0] <= "9":
            return True
        return not self.irregular.has(word) and (
            mark != c"." or is_whole_word(word, self.abbreviations))

    cdef bint split_by_rules(self, Words found, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef str split = looked_up(self.splits, PyUnicode_Substring(found.text, start, end))
        cdef Letters letters = letters_of(split)
        cdef Py_ssize_t at, first = 0
        cdef bint has_doubt = False
        for at in range(letters.length + 1):
            if at < letters.length and letter_at(letters, at) != c" ":
                has_doubt |= is_space(letter_at(letters, at))
            elif at > first:
                found.add(PyUnicode_Substring(split, first, at), start)
                start, first = start + at - first, at + 1
        return has_doubt


cdef bint has_cue(list words, Py_ssize_t first, WordSet openers, WordSet cues) except -1:
    cdef Py_ssize_t at
    for at in range(first + 1, len(words)):
        if cues.has(words[at]):
            return True
    return openers.has(words[first])


cdef inline looked_up(table, key):
    """Subscripting a subclass of dict takes twice as long, so it is left for the misses."""
    found = PyDict_GetItemWithError(table, key)
    return <object>found if found else table[key]
