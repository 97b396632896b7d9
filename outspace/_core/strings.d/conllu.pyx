# The lines of CoNLL-U, from a document's columns.
cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport strlen
from libcpp.vector cimport vector

# These only read a string that is kept alive, and constant tables.
cdef extern from "Python.h" nogil:
    unsigned int letter_at "PyUnicode_READ"(int kind, const void* data, Py_ssize_t index)
    bint is_space "Py_UNICODE_ISSPACE"(unsigned int character)

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)

cdef struct Letters:  # of a str that somebody else keeps alive
    const char* data
    Py_ssize_t length
    int kind  # bytes to a character
    bint is_ascii


cdef Letters letters_of(str text) noexcept:
    if text is None:
        return Letters(NULL, 0, 1, True)
    return Letters(<const char*>PyUnicode_DATA(text), len(text), PyUnicode_KIND(text),
                   PyUnicode_IS_ASCII(text))


cdef inline int put_ascii(Bytes* out, const char* text) except -1 nogil:
    out.insert(out.end(), text, text + strlen(text))
    return 0


cdef inline int put_number(Bytes* out, uint64_t number) except -1 nogil:
    cdef char digits[20]
    cdef char* end = &digits[0] + 20
    cdef char* start = end
    while number or start == end:
        start -= 1
        start[0] = c"0" + number % 10
        number //= 10
    out.insert(out.end(), start, end)
    return 0


cdef inline int put_character(Bytes* out, unsigned int code) except -1 nogil:
    if code < 0x80:
        out.push_back(code)
        return 0
    if 0xD800 <= code < 0xE000:  # UTF-8 has no place for half a pair.
        code = 0xFFFD
    cdef int n_more = 1 + (code >= 0x800) + (code >= 0x10000)
    out.push_back(<char>(0xFF80 >> n_more | code >> 6 * n_more))
    while n_more:
        n_more -= 1
        out.push_back(<char>(0x80 | code >> 6 * n_more & 0x3F))
    return 0


cdef int put_form(Bytes* out, Letters form, bint may_hold_spaces) except -1 nogil:
    """Write a form or lemma with no whitespace but single spaces inside, and _ if that is all."""
    cdef unsigned int character, space = 0
    cdef size_t start = out.size()
    cdef Py_ssize_t at
    for at in range(form.length):
        character = letter_at(form.kind, form.data, at)
        if not c" " < character < 0x80 and is_space(character):
            # A no-break space or its like stays, if it stands alone.
            space = 32 if space or character < 0xA0 or character in (0x2028, 0x2029) else character
            continue
        if space and may_hold_spaces and out.size() > start:
            put_character(out, space)
        space = 0
        put_character(out, character)
    if out.size() == start:
        out.push_back(c"_")
    return 0


@cython.final
cdef class Cells:
    # One column, readable without the GIL: for each word a name, which may be empty.
    cdef vector[int32_t] ids
    cdef vector[Letters] names
    cdef tuple owners

    def __cinit__(self, column, Py_ssize_t n_words):
        cdef Py_ssize_t word
        cdef Integers ids = None if column is None else Integers(column[0])
        self.owners = (None,) if column is None else tuple(column[1])
        if ids is not None and ids.size != n_words:
            raise ValueError("a column does not have an entry for each word")
        for name in self.owners:
            self.names.push_back(letters_of(name))
        self.ids.resize(n_words)
        for word in range(0 if ids is None else n_words):
            if not 0 <= ids.at(word) < len(self.owners):
                raise ValueError("a column holds a label that does not exist")
            self.ids[word] = ids.at(word)

    cdef inline Letters name(self, Py_ssize_t word) noexcept nogil:
        return self.names[self.ids[word]]

    cdef int put(self, Bytes* out, Py_ssize_t word, char otherwise, char after) except -1 nogil:
        """Write the word's name or else `otherwise`, and then `after`, unless both are empty."""
        cdef Letters name = self.name(word)
        cdef Py_ssize_t at
        if not name.length:
            if not otherwise:
                return 0
            out.push_back(otherwise)
        elif name.is_ascii:
            out.insert(out.end(), name.data, name.data + name.length)
        else:
            for at in range(name.length):
                put_character(out, letter_at(name.kind, name.data, at))
        out.push_back(after)
        return 0


@cython.final
cdef class ConlluLines:
    cdef Bytes out
    cdef tuple owners
    cdef Letters text
    cdef vector[Letters] words
    cdef const int64_t[:] starts, ends, firsts
    cdef const int32_t[:] heads
    cdef const uint8_t[:] joined
    cdef Cells lemma, upos, xpos, feats, deprel
    cdef vector[void*] before, after  # Cells of MISC, on either side of SpaceAfter
    cdef int64_t offset
    cdef bint has_heads

    def __cinit__(self, str text not None, segments, cells, heads, joined, before, after, offset):
        """Labels must hold no whitespace. With an `offset` of None there is no TokenRange."""
        words, self.starts, self.ends, self.firsts = segments
        words, n_words = tuple(words), len(words)
        self.text, self.heads, self.joined = letters_of(text), heads, joined
        self.has_heads = heads is not None
        for word in words:
            self.words.push_back(letters_of(word))
        self.lemma, self.upos, self.xpos, self.feats, self.deprel = [
            Cells(cells.get(name), n_words) for name in ("lemma", "upos", "xpos", "feats", "deprel")
        ]
        before = [Cells(column, n_words) for column in before]
        after = [Cells(column, n_words) for column in after]
        self.owners = text, words, before, after
        for column in before:
            self.before.push_back(<void*>column)
        for column in after:
            self.after.push_back(<void*>column)
        self.offset = -1 if offset is None else offset
        if not (self.starts.shape[0] == self.ends.shape[0] == self.joined.shape[0] == n_words
                and (heads is None or self.heads.shape[0] == n_words)):
            raise ValueError("an array does not have an entry for each word")

    def write(self, bytes id_prefix not None, int64_t number):
        """Return the sentences that have words, numbered from `number` if there is a text."""
        cdef const char* prefix = id_prefix
        with nogil:
            self.put_sentences(prefix, number)
        return self.out.data()[:self.out.size()] if self.out.size() else b""

    cdef int put_sentences(self, const char* id_prefix, int64_t number) except -1 nogil:
        cdef Py_ssize_t sentence, first, stop
        self.out.clear()
        self.out.reserve(128 * self.words.size())
        for sentence in range(self.firsts.shape[0] - 1):
            first, stop = self.firsts[sentence], self.firsts[sentence + 1]
            if not 0 <= first <= stop <= <Py_ssize_t>self.words.size():
                raise ValueError("the sentences do not fit the words")
            if first == stop:
                continue
            if self.text.length:
                put_ascii(&self.out, "# sent_id = ")
                put_ascii(&self.out, id_prefix)
                put_number(&self.out, number)
                self.put_text(first, stop)
            self.put_rows(first, stop)
            number += 1
        return 0

    cdef Py_ssize_t token_end(self, Py_ssize_t word, Py_ssize_t stop) except -1 nogil:
        """Return the index after the words of the written token that starts with `word`."""
        cdef Py_ssize_t end = word + 1
        while end < stop and self.starts[end] == self.starts[word] and self.text.length:
            end += 1
        return end

    cdef int put_token(self, Py_ssize_t word, Py_ssize_t end) except -1 nogil:
        if end == word + 1:
            return put_form(&self.out, self.words[word], True)
        cdef Letters token = self.text
        if not 0 <= self.starts[word] <= self.ends[word] <= token.length:
            raise ValueError("a token lies outside the text")
        token.data += self.starts[word] * token.kind
        token.length = self.ends[word] - self.starts[word]
        return put_form(&self.out, token, False)

    cdef int put_text(self, Py_ssize_t word, Py_ssize_t stop) except -1 nogil:
        cdef Py_ssize_t end
        put_ascii(&self.out, "\n# text = ")
        while word < stop:
            end = self.token_end(word, stop)
            self.put_token(word, end)
            if end < stop and not self.joined[end - 1]:
                self.out.push_back(c" ")
            word = end
        self.out.push_back(c"\n")
        return 0

    cdef int put_rows(self, Py_ssize_t first, Py_ssize_t stop) except -1 nogil:
        cdef Py_ssize_t word, end, start = first
        while start < stop:
            end = self.token_end(start, stop)
            if end > start + 1:
                put_number(&self.out, start - first + 1)
                self.out.push_back(c"-")
                put_number(&self.out, end - first)
                self.out.push_back(c"\t")
                self.put_token(start, end)
                put_ascii(&self.out, "\t_\t_\t_\t_\t_\t_\t_\t")
                self.put_misc(end - 1, False, True)
            for word in range(start, end):
                self.put_word(word, first, stop)
                self.put_misc(word, True, end == start + 1)
            start = end
        self.out.push_back(c"\n")
        return 0

    cdef int put_word(self, Py_ssize_t word, Py_ssize_t first, Py_ssize_t stop) except -1 nogil:
        cdef Bytes* out = &self.out
        put_number(out, word - first + 1)
        out.push_back(c"\t")
        put_form(out, self.words[word], True)
        out.push_back(c"\t")
        put_form(out, self.lemma.name(word), True)
        out.push_back(c"\t")
        self.upos.put(out, word, c"_", c"\t")
        self.xpos.put(out, word, c"_", c"\t")
        self.feats.put(out, word, c"_", c"\t")
        if not self.has_heads:
            out.push_back(c"_")
        elif self.heads[word] < 0:
            out.push_back(c"0")
        elif first <= self.heads[word] < stop:
            put_number(out, self.heads[word] - first + 1)
        else:
            raise ValueError("a head lies outside its sentence")
        out.push_back(c"\t")
        self.deprel.put(out, word, c"_", c"\t")
        return put_ascii(out, "_\t")

    cdef int put_misc(self, Py_ssize_t word, bint is_word, bint is_token) except -1 nogil:
        """End a line. A word has the labels, and a written token the spacing and offsets."""
        cdef Bytes* out = &self.out
        cdef void* cells
        cdef size_t start = out.size()
        if is_word:
            for cells in self.before:
                (<Cells>cells).put(out, word, 0, c"|")
        if is_token and self.joined[word]:
            put_ascii(out, "SpaceAfter=No|")
        if is_word:
            for cells in self.after:
                (<Cells>cells).put(out, word, 0, c"|")
        if is_token and self.offset >= 0:
            put_ascii(out, "TokenRange=")
            put_number(out, self.offset + self.starts[word])
            out.push_back(c":")
            put_number(out, self.offset + self.ends[word])
        elif out.size() == start:
            out.push_back(c"_")
        else:
            out.pop_back()
        out.push_back(c"\n")
        return 0
