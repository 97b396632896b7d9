# Between Python strings and the core.
cimport cython
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.stdint cimport uint32_t

from collections.abc import Mapping, Set
from itertools import islice

from outspace import limits

cdef size_t MAX_SITES = limits.MAX_SITES


cpdef tuple as_tuple(sentence):
    """A sentence's tokens. Refuses what would silently fall apart into letters or keys."""
    if not isinstance(sentence, (list, tuple)):
        if isinstance(sentence, (str, bytes, Mapping, Set)):
            raise TypeError(f"expected a list of tokens, not a {type(sentence).__name__}; "
                            "outspace.tokenize splits text into tokens")
        sentence = islice(sentence, MAX_SITES + 1)  # It may be endless.
    cdef tuple tokens = tuple(sentence)
    if <size_t>len(tokens) > MAX_SITES:
        raise ValueError(too_long())
    return tokens


cdef str too_long():
    return f"a sentence has more than {MAX_SITES:,} tokens; split it"


cdef inline uint32_t* copy_text(uint32_t* to, Text text) noexcept nogil:
    cdef size_t at
    for at in range(text.length):
        to[at] = PyUnicode_READ(text.kind, text.data, at)
    return to + text.length


@cython.final
cdef class Tokens:
    def __cinit__(self, int n_columns, lexicons=()):
        """A lexicon is a function from a list of words to as many strings."""
        self.n_columns, self.lexicons = n_columns, tuple(lexicons)
        if n_columns <= len(self.lexicons):
            raise ValueError("a token has at least one column")
        self.clear()

    cdef int clear(self) except -1:
        self.texts.clear()
        self.starts.assign(1, 0)
        self.sentences, self.owners = [], []
        return 0

    cdef int add(self, sentence) except -1:
        """Append a sentence. A token is a str, or a tuple whose first columns are."""
        cdef tuple tokens = as_tuple(sentence)
        cdef Py_ssize_t position, column, n_own = self.n_columns - len(self.lexicons)
        self.texts.resize((self.starts.back() + len(tokens)) * self.n_columns)
        cdef Text* texts = self.texts.data() + self.starts.back() * self.n_columns
        for position in range(len(tokens)):
            token = tokens[position]
            if isinstance(token, str) and n_own == 1:
                texts[0] = text_of(<str>token)
            elif isinstance(token, tuple) and len(<tuple>token) >= n_own:
                for column in range(n_own):
                    cell = (<tuple>token)[column]
                    if not isinstance(cell, str):
                        raise TypeError(f"token {position} holds {cell!r:.60}, which is not a str")
                    texts[column] = text_of(<str>cell)
            elif isinstance(token, list):
                # Another thread could empty a list while the core reads its strings.
                return self.add([tuple(t) if isinstance(t, list) else t for t in tokens])
            else:
                wanted = "a str" if n_own == 1 else f"a tuple of {n_own} columns"
                raise TypeError(f"token {position} is {token!r:.60}, but this model needs {wanted}")
            texts += self.n_columns
        if self.lexicons:
            self.mark(tokens)
        self.sentences.append(tokens)
        self.starts.push_back(self.starts.back() + len(tokens))
        return 0

    cdef int mark(self, tuple tokens) except -1:
        cdef list words = [t if isinstance(t, str) else (<tuple>t)[0] for t in tokens]
        cdef size_t cell, first = (self.starts.back() + 1) * self.n_columns - len(self.lexicons)
        for lexicon in self.lexicons:
            marks = lexicon(words)
            self.owners.append(marks)
            cell = first
            for _, mark in zip(words, marks, strict=True):
                self.texts[cell] = text_of(<str?>mark)
                cell += self.n_columns
            first += 1
        return 0

    cdef int split(self, str text) except -1:
        """Make the batch the lines of `text`, with tokens between spaces and tabs."""
        cdef Text whole = text_of(text), token = whole
        cdef size_t at, start = 0
        cdef uint32_t character
        if self.n_columns != 1:
            raise TypeError(f"this model needs tokens of {self.n_columns} columns")
        if text and not text.endswith("\n"):
            raise ValueError("the last line has no end")
        self.clear()
        self.owners.append(text)
        with nogil:
            for at in range(whole.length):
                character = PyUnicode_READ(whole.kind, whole.data, at)
                if character not in (c" ", c"\t", c"\n"):
                    continue
                if at > start:
                    token.data = <const char*>whole.data + start * whole.kind
                    token.length = at - start
                    self.texts.push_back(token)
                start = at + 1
                if character == c"\n":
                    if self.texts.size() - self.starts.back() > MAX_SITES:
                        with gil:
                            raise ValueError(too_long())
                    self.starts.push_back(self.texts.size())
        return 0

    cdef str slashed(self, const label_t* labels, tuple names):
        cdef vector[Text] spelt
        cdef vector[uint32_t] characters
        cdef size_t line, token, size = self.starts.size()
        cdef uint32_t* end
        for name in names:
            spelt.push_back(text_of(name))
        with nogil:
            for token in range(self.starts.back()):
                size += self.texts[token * self.n_columns].length + spelt[labels[token]].length + 2
            characters.resize(size)
            end = characters.data()
            for line in range(self.starts.size() - 1):
                for token in range(self.starts[line], self.starts[line + 1]):
                    end = copy_text(end, self.texts[token * self.n_columns])
                    end[0] = c"/"
                    end = copy_text(end + 1, spelt[labels[token]])
                    end[0] = c" "
                    end += token + 1 < self.starts[line + 1]
                end[0] = c"\n"
                end += 1
        return PyUnicode_FromKindAndData(4, characters.data(), end - characters.data())
