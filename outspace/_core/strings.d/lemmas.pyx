# From words and their tags to lemmas. The rules stay in Python, and most words need none.
cimport cython
from libc.stdint cimport uint32_t


@cython.final
cdef class TagLemmas:
    """The lemmas of the words with one tag, from a dict that may fill itself.

    With `keeps_lower`, an ASCII word in lower case is its own lemma and needs no look-up, unless it
    is one of the `exceptions`. `keeps_capital` does the same for one that starts with a capital.
    """

    cdef object lemmas
    cdef WordSet exceptions
    cdef bint keeps_lower, keeps_capital

    def __cinit__(self, lemmas, exceptions, bint keeps_lower, bint keeps_capital):
        if not isinstance(lemmas, dict):
            raise TypeError("the lemmas must be a dict, which may fill itself")
        self.lemmas, self.exceptions = lemmas, WordSet(exceptions)
        self.keeps_lower, self.keeps_capital = keeps_lower, keeps_capital

    cdef inline bint keeps(self, Letters word) noexcept:
        cdef bint is_lower = True
        cdef Py_ssize_t at
        cdef uint32_t letter
        if not (word.length and (self.keeps_lower or self.keeps_capital)):
            return False
        for at in range(word.length):
            letter = letter_at(word, at)
            if not is_ascii_letter(letter):
                return False
            is_lower &= letter >= c"a"
        return self.keeps_lower if is_lower else self.keeps_capital and letter_at(word, 0) < c"a"

    cdef inline lemma_of(self, str word):
        if self.keeps(letters_of(word)) and not self.exceptions.has(word):
            return word
        return looked_up(self.lemmas, word)


def tagged_lemmas(list words not None, ids, list tables not None):
    """Return each word's lemma. `ids` number the `tables`, which are TagLemmas."""
    cdef Integers numbers = Integers(ids)
    cdef Py_ssize_t at, number
    if numbers.size != len(words):
        raise ValueError("the columns must have one length")
    lemmas = []
    for at, word in enumerate(words):
        number = numbers.at(at)
        if not 0 <= number < len(tables):
            raise ValueError("a column holds a label that does not exist")
        lemmas.append((<TagLemmas?>tables[number]).lemma_of(word))
    return lemmas
