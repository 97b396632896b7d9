# The lines of CoNLL-U, from a document's columns.
cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport strlen


cdef extern from "Python.h":
    const char* PyUnicode_AsUTF8AndSize(object text, Py_ssize_t* size) except NULL


cdef inline int put_ascii(Bytes* out, const char* text) except -1:
    out.insert(out.end(), text, text + strlen(text))
    return 0


cdef inline int put_number(Bytes* out, uint64_t number) except -1:
    cdef char digits[20]
    cdef char* end = &digits[0] + 20
    cdef char* start = end
    while number or start == end:
        start -= 1
        start[0] = c"0" + number % 10
        number //= 10
    out.insert(out.end(), start, end)
    return 0


cdef inline int put_character(Bytes* out, unsigned int code) except -1:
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


cdef int put_form(Bytes* out, str form, bint may_hold_spaces) except -1:
    """Write a form or lemma with no whitespace but single spaces inside, and _ if that is all."""
    cdef Py_UCS4 character, space = 0
    cdef size_t start = out.size()
    if form is not None:
        for character in form:
            if not u" " < character < 0x80 and character.isspace():
                # A no-break space or its like stays, if it stands alone.
                space = u" " if space or character < 0xA0 or character in u"\u2028\u2029" \
                    else character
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
    # One column: for each word a name, or None.
    cdef const int32_t[:] ids
    cdef list names

    def __cinit__(self, column, Py_ssize_t n_words):
        if column is not None:
            self.ids, self.names = column[0], list(column[1])
            if self.ids.shape[0] != n_words:
                raise ValueError("a column does not have an entry for each word")

    cdef inline str name(self, Py_ssize_t word):
        if self.names is None:
            return None
        if not 0 <= self.ids[word] < len(self.names):
            raise ValueError("a column holds a label that does not exist")
        return self.names[self.ids[word]]

    cdef int put(self, Bytes* out, Py_ssize_t word, const char* otherwise, char after) except -1:
        """Write the word's name or else `otherwise`, and then `after`, unless both are empty."""
        cdef Py_ssize_t size = 0
        cdef const char* text = NULL
        cdef size_t start = out.size()
        name = self.name(word)
        if name is not None:
            text = PyUnicode_AsUTF8AndSize(name, &size)
        if size:
            out.insert(out.end(), text, text + size)
        else:
            put_ascii(out, otherwise)
        if out.size() > start:
            out.push_back(after)
        return 0


@cython.final
cdef class ConlluLines:
    cdef Bytes out
    cdef str text
    cdef list words
    cdef const int64_t[:] starts, ends, firsts
    cdef const int32_t[:] heads
    cdef const uint8_t[:] joined
    cdef Cells lemma, upos, xpos, feats, deprel
    cdef list before, after  # Cells of MISC, on either side of SpaceAfter
    cdef int64_t offset

    def __cinit__(self, str text not None, segments, cells, heads, joined, before, after, offset):
        """Labels must hold no whitespace. With an `offset` of None there is no TokenRange."""
        words, self.starts, self.ends, self.firsts = segments
        self.text, self.words, self.heads, self.joined = text, list(words), heads, joined
        n_words = len(self.words)
        self.lemma, self.upos, self.xpos, self.feats, self.deprel = [
            Cells(cells.get(name), n_words) for name in ("lemma", "upos", "xpos", "feats", "deprel")
        ]
        self.before = [Cells(column, n_words) for column in before]
        self.after = [Cells(column, n_words) for column in after]
        self.offset = -1 if offset is None else offset
        if not (self.starts.shape[0] == self.ends.shape[0] == self.joined.shape[0] == n_words
                and (heads is None or self.heads.shape[0] == n_words)):
            raise ValueError("an array does not have an entry for each word")

    def write(self, bytes id_prefix not None, int64_t number):
        """Return the sentences that have words, numbered from `number` if there is a text."""
        cdef Py_ssize_t sentence, first, stop
        self.out.clear()
        self.out.reserve(128 * len(self.words))
        for sentence in range(self.firsts.shape[0] - 1):
            first, stop = self.firsts[sentence], self.firsts[sentence + 1]
            if not 0 <= first <= stop <= len(self.words):
                raise ValueError("the sentences do not fit the words")
            if first == stop:
                continue
            if self.text:
                put_ascii(&self.out, "# sent_id = ")
                put_ascii(&self.out, id_prefix)
                put_number(&self.out, number)
                self.put_text(first, stop)
            self.put_rows(first, stop)
            number += 1
        return self.out.data()[:self.out.size()] if self.out.size() else b""

    cdef Py_ssize_t token_end(self, Py_ssize_t word, Py_ssize_t stop) except -1:
        """Return the index after the words of the written token that starts with `word`."""
        cdef Py_ssize_t end = word + 1
        while end < stop and self.starts[end] == self.starts[word] and len(self.text):
            end += 1
        return end

    cdef int put_token(self, Py_ssize_t word, Py_ssize_t end) except -1:
        if end == word + 1:
            return put_form(&self.out, self.words[word], True)
        return put_form(&self.out, self.text[self.starts[word]:self.ends[word]], False)

    cdef int put_text(self, Py_ssize_t word, Py_ssize_t stop) except -1:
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

    cdef int put_rows(self, Py_ssize_t first, Py_ssize_t stop) except -1:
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

    cdef int put_word(self, Py_ssize_t word, Py_ssize_t first, Py_ssize_t stop) except -1:
        cdef Bytes* out = &self.out
        put_number(out, word - first + 1)
        out.push_back(c"\t")
        put_form(out, self.words[word], True)
        out.push_back(c"\t")
        put_form(out, self.lemma.name(word), True)
        out.push_back(c"\t")
        self.upos.put(out, word, "_", c"\t")
        self.xpos.put(out, word, "_", c"\t")
        self.feats.put(out, word, "_", c"\t")
        if self.heads is None:
            out.push_back(c"_")
        elif self.heads[word] < 0:
            out.push_back(c"0")
        elif first <= self.heads[word] < stop:
            put_number(out, self.heads[word] - first + 1)
        else:
            raise ValueError("a head lies outside its sentence")
        out.push_back(c"\t")
        self.deprel.put(out, word, "_", c"\t")
        return put_ascii(out, "_\t")

    cdef int put_misc(self, Py_ssize_t word, bint is_word, bint is_token) except -1:
        """End a line. A word has the labels, and a written token the spacing and offsets."""
        cdef Bytes* out = &self.out
        cdef Cells cells
        cdef size_t start = out.size()
        if is_word:
            for cells in self.before:
                cells.put(out, word, "", c"|")
        if is_token and self.joined[word]:
            put_ascii(out, "SpaceAfter=No|")
        if is_word:
            for cells in self.after:
                cells.put(out, word, "", c"|")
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
