# The lines of CoNLL-U, from a document's columns.
cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libcpp.vector cimport vector


cdef inline int put_form(Output out, Letters form, bint may_hold_spaces) except -1 nogil:
    """Write a form or lemma with no whitespace but single spaces inside, and _ if that is all."""
    cdef char* copy
    cdef bint is_visible = form.is_ascii and form.length
    cdef Py_ssize_t at
    if is_visible:
        copy = out.extend(form.length)
        for at in range(form.length):
            copy[at] = form.data[at]
            is_visible &= form.data[at] > c" "
        out.size -= 0 if is_visible else form.length
    return 0 if is_visible else put_spaced_form(out, form, may_hold_spaces)


cdef int put_spaced_form(Output out, Letters form, bint may_hold_spaces) except -1 nogil:
    cdef uint32_t character, space = 0
    cdef size_t start = out.size
    cdef Py_ssize_t at
    for at in range(form.length):
        character = letter_at(form, at)
        if is_space(character):
            # A no-break space or its like stays, if it stands alone.
            space = 32 if space or character < 0xA0 or character in (0x2028, 0x2029) else character
            continue
        if space and may_hold_spaces and out.size > start:
            out.put_character(space)
        space = 0
        out.put_character(character)
    return out.put(c"_") if out.size == start else 0


@cython.final
cdef class Cells:
    # One column, readable without the GIL: for each word a name, which may be empty.
    cdef vector[int32_t] ids
    cdef vector[Letters] names
    cdef tuple owners

    def __cinit__(self, column, Py_ssize_t n_words):
        cdef Py_ssize_t word
        cdef size_t number
        cdef Integers ids = None if column is None else Integers(column[0])
        self.owners = (None,) if column is None else tuple(column[1])
        if ids is not None and ids.size != n_words:
            raise ValueError("a column does not have an entry for each word")
        self.names.reserve(len(self.owners))
        for name in self.owners:
            self.names.push_back(letters_of(name))
        self.ids.resize(n_words)
        for word in range(0 if ids is None else n_words):
            number = ids.at(word)
            if number >= self.names.size():
                raise ValueError("a column holds a label that does not exist")
            self.ids[word] = number

    cdef inline Letters name(self, Py_ssize_t word) noexcept nogil:
        return self.names[self.ids[word]]

    cdef int put(self, Output out, Py_ssize_t word, char otherwise, char after) except -1 nogil:
        """Write the word's name or else `otherwise`, and then `after`, unless both are empty."""
        cdef Letters name = self.name(word)
        if name.length:
            out.put_letters(name)
        elif otherwise:
            out.put(otherwise)
        else:
            return 0
        return out.put(after)


@cython.final
cdef class ConlluLines:
    cdef Output out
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
        self.out, self.has_heads = Output(), heads is not None
        self.words.reserve(n_words)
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
        return self.out.written()

    cdef int put_sentences(self, const char* id_prefix, int64_t number) except -1 nogil:
        cdef Py_ssize_t sentence, first, stop
        self.out.size = 0
        self.out.reserve(128 * self.words.size())
        for sentence in range(self.firsts.shape[0] - 1):
            first, stop = self.firsts[sentence], self.firsts[sentence + 1]
            if not 0 <= first <= stop <= <Py_ssize_t>self.words.size():
                raise ValueError("the sentences do not fit the words")
            if first == stop:
                continue
            if self.text.length:
                self.out.put_ascii("# sent_id = ")
                self.out.put_ascii(id_prefix)
                self.out.put_number(number)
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
            return put_form(self.out, self.words[word], True)
        cdef Letters token = self.text
        if not 0 <= self.starts[word] <= self.ends[word] <= token.length:
            raise ValueError("a token lies outside the text")
        token.data += self.starts[word] * token.kind
        token.length = self.ends[word] - self.starts[word]
        return put_form(self.out, token, False)

    cdef int put_text(self, Py_ssize_t word, Py_ssize_t stop) except -1 nogil:
        cdef Py_ssize_t end
        self.out.put_ascii("\n# text = ")
        while word < stop:
            end = self.token_end(word, stop)
            self.put_token(word, end)
            if end < stop and not self.joined[end - 1]:
                self.out.put(c" ")
            word = end
        self.out.put(c"\n")
        return 0

    cdef int put_rows(self, Py_ssize_t first, Py_ssize_t stop) except -1 nogil:
        cdef Py_ssize_t word, end, start = first
        while start < stop:
            end = self.token_end(start, stop)
            if end > start + 1:
                self.out.put_number(start - first + 1)
                self.out.put(c"-")
                self.out.put_number(end - first)
                self.out.put(c"\t")
                self.put_token(start, end)
                self.out.put_ascii("\t_\t_\t_\t_\t_\t_\t_\t")
                self.put_misc(end - 1, False, True)
            for word in range(start, end):
                self.put_word(word, first, stop)
                self.put_misc(word, True, end == start + 1)
            start = end
        self.out.put(c"\n")
        return 0

    cdef int put_word(self, Py_ssize_t word, Py_ssize_t first, Py_ssize_t stop) except -1 nogil:
        self.out.put_number(word - first + 1)
        self.out.put(c"\t")
        put_form(self.out, self.words[word], True)
        self.out.put(c"\t")
        put_form(self.out, self.lemma.name(word), True)
        self.out.put(c"\t")
        self.upos.put(self.out, word, c"_", c"\t")
        self.xpos.put(self.out, word, c"_", c"\t")
        self.feats.put(self.out, word, c"_", c"\t")
        if not self.has_heads:
            self.out.put(c"_")
        elif self.heads[word] < 0:
            self.out.put(c"0")
        elif first <= self.heads[word] < stop:
            self.out.put_number(self.heads[word] - first + 1)
        else:
            raise ValueError("a head lies outside its sentence")
        self.out.put(c"\t")
        self.deprel.put(self.out, word, c"_", c"\t")
        return self.out.put_ascii("_\t")

    cdef int put_misc(self, Py_ssize_t word, bint is_word, bint is_token) except -1 nogil:
        """End a line. A word has the labels, and a written token the spacing and offsets."""
        cdef void* cells
        cdef size_t start = self.out.size
        if is_word:
            for cells in self.before:
                (<Cells>cells).put(self.out, word, 0, c"|")
        if is_token and self.joined[word]:
            self.out.put_ascii("SpaceAfter=No|")
        if is_word:
            for cells in self.after:
                (<Cells>cells).put(self.out, word, 0, c"|")
        if is_token and self.offset >= 0:
            self.out.put_ascii("TokenRange=")
            self.out.put_number(self.offset + self.starts[word])
            self.out.put(c":")
            self.out.put_number(self.offset + self.ends[word])
        elif self.out.size == start:
            self.out.put(c"_")
        else:
            self.out.size -= 1
        self.out.put(c"\n")
        return 0
