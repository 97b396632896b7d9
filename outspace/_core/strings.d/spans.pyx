# From chunk tags to spans of words, and from those to spans of a text.
cimport cython
from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

cdef enum:
    NO_KIND = -1

cdef struct Span:
    int64_t start
    int64_t end
    int kind

cdef struct Tag:
    Py_UCS4 prefix  # one of "BIESO"; 0 until it is known
    int kind


@cython.final
cdef class Spans:
    """Spans of words or of characters, in order, with no Python object for each."""

    cdef vector[Span] spans
    cdef list kinds
    cdef dict numbers  # of the kinds
    cdef bint is_open  # while tags are read: whether the last span may go on

    def __cinit__(self, rows=()):
        """Each row is a start, an end and a kind, and perhaps more."""
        self.kinds, self.numbers = [], {}
        for row in rows:
            self.spans.push_back(Span(row[0], row[1], self.number(row[2])))

    def __len__(self):
        return self.spans.size()

    def where(self, wanted):
        """Keep the spans for which `wanted(kind)` holds."""
        cdef vector[bint] is_wanted = [bool(wanted(kind)) for kind in self.kinds]
        cdef Spans kept = self.of_same_kinds()
        cdef Span span
        for span in self.spans:
            if is_wanted[span.kind]:
                kept.spans.push_back(span)
        return kept

    def in_text(self, starts, ends):
        """Turn spans of words into spans of characters, given the words' own offsets."""
        cdef Integers start_of = Integers(starts), end_of = Integers(ends)
        cdef Spans found = self.of_same_kinds()
        cdef Span span
        found.spans.reserve(self.spans.size())
        for span in self.spans:
            found.spans.push_back(Span(start_of.at(span.start), end_of.at(span.end - 1), span.kind))
        return found

    def rows(self, type kind not None, str text=None):
        """Make a named tuple of each. With a `text`, a fourth field has the span's characters."""
        cdef Span span
        cdef list rows = []
        check_row(kind, 3 + (text is not None))
        for span in self.spans:
            row = empty_row(kind, 3 + (text is not None))
            put_field(row, 0, span.start)
            put_field(row, 1, span.end)
            if text is not None:
                put_field(row, 3, text[span.start:span.end])
            if put_field(row, 2, self.kinds[span.kind]):
                PyObject_GC_UnTrack(<void*>row)
            rows.append(row)
        return rows

    def marks(self, starts, ends):
        """Mark the words that these spans of characters touch. In an overlap, the first has them.

        Return a number for each word, and the kinds: 2n + 1 opens the nth, and 2n + 2 continues it.
        """
        cdef Integers start_of = Integers(starts), end_of = Integers(ends)
        cdef Py_ssize_t at, first = 0
        cdef Span span
        marks = zeros(start_of.size, "i4")
        cdef int32_t[::1] out = marks
        for span in self.spans:
            while first < end_of.size and end_of.at(first) <= span.start:
                first += 1
            at = first
            while at < start_of.size and start_of.at(at) < span.end:
                out[at] = out[at] or 2 * span.kind + 1 + (at > first)
                at += 1
        return marks, list(self.kinds)

    cdef int number(self, kind) except -1:
        cdef int number = self.numbers.setdefault(kind, len(self.kinds))
        if number == len(self.kinds):
            self.kinds.append(kind)
        return number

    cdef Spans of_same_kinds(self):
        cdef Spans empty = Spans.__new__(Spans)
        empty.kinds, empty.numbers = self.kinds, self.numbers
        return empty

    cdef Tag tag(self, prefix_and_kind) except *:
        cdef Py_UCS4 prefix
        prefix, kind = prefix_and_kind
        return Tag(prefix, NO_KIND if prefix == "O" else self.number(kind))

    cdef inline int read(self, Py_ssize_t at, Tag tag) except -1:
        """Take tags in order as conlleval does: one that continues nothing opens a chunk."""
        if self.is_open and tag.prefix in "IE" and tag.kind == self.spans.back().kind:
            self.spans.back().end = at + 1
        elif tag.kind != NO_KIND:
            self.spans.push_back(Span(at, at + 1, tag.kind))
        self.is_open = tag.prefix in "BI"
        return 0


def find_chunks(tags):
    """Return the chunks, given each tag's prefix and type."""
    cdef Spans found = Spans()
    cdef Py_ssize_t at
    for at, tag in enumerate(tags):
        found.read(at, found.tag(tag))
    return found


def column_chunks(ids, names, list firsts not None, split):
    """The same for a column, in which no chunk runs on to one of `firsts`, whose last is the end.

    `split` gives a name's prefix and type.
    """
    cdef Spans found = Spans()
    cdef Integers numbers = Integers(ids)
    cdef vector[Tag] tags
    cdef vector[Py_ssize_t] bounds = firsts
    cdef Py_ssize_t at
    cdef size_t run, number
    tags.resize(len(names))
    for run in range(1, bounds.size()):
        found.is_open = False
        for at in range(bounds[run - 1], bounds[run]):
            number = numbers.at(at)
            if number >= tags.size():
                raise ValueError("a column holds a label that does not exist")
            if not tags[number].prefix:
                tags[number] = found.tag(split(names[number]))
            found.read(at, tags[number])
    return found
