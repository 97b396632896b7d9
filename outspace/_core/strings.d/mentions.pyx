# Where a document mentions each name that a model has found in it.
cimport cython
from cython.operator cimport dereference
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libcpp.unordered_map cimport unordered_map
from libcpp.unordered_set cimport unordered_set
from libcpp.vector cimport vector

cdef enum:
    LONGEST_NAME = 8  # words

cdef enum:
    NO_NAME, NAME, PERSON


cdef str plain_word(str word):
    """Equate NORTHWELL with Northwell, but not US with Us."""
    if len(word) <= 3 or word[len(word) - 1].islower():
        return word
    return word.title() if word.isupper() else word


cdef uint64_t key_of(str word) except? 0:
    cdef str plain = plain_word(word)
    cdef Letters letters = letters_of(plain)
    cdef uint64_t state = NO_LETTERS
    cdef Py_ssize_t at
    for at in range(letters.length):
        state = with_letter(state, letter_at(letters, at))
    return state


@cython.final
cdef class Mentions:
    """The names among the words of a `scope`. Their `entities` are of `types`, some of `people`.

    A name's forms are itself, its first word and, of a person's, the last. Each entity is a witness
    of its forms. A form is mentioned where it is a whole entity, or no part of any.
    """

    cdef list words, kinds
    cdef Py_ssize_t first  # the spans here count from this word
    cdef vector[uint64_t] keys  # [T] of the plain words
    cdef vector[Span] entities
    cdef vector[int] roles  # of each kind
    cdef unordered_map[uint64_t, int] forms  # their numbers, by key
    cdef unordered_map[uint64_t, uint32_t] lengths  # of the forms that a word opens, a bit for each
    cdef vector[vector[Span]] witnesses, mentions  # of each form
    cdef vector[int] mentioned  # the forms, in the order of their first mentions

    def __cinit__(self, list words not None, scope, Spans entities not None, types, people):
        cdef Py_ssize_t after = scope.stop
        cdef bint has_name = False
        cdef size_t at
        cdef Span span
        self.first, self.kinds = scope.start, entities.kinds
        if not 0 <= self.first <= after <= len(words):
            raise ValueError("the scope lies outside the words")
        for kind in self.kinds:
            self.roles.push_back(NO_NAME if kind not in types else NAME + (kind in people))
        for at in range(count_before(entities.spans, self.first),
                        count_before(entities.spans, after)):
            span = entities.spans[at]
            # Split by a model's own tokenizer, a sentence may run on into the next scope.
            if self.first <= span.start < span.end <= after:
                self.entities.push_back(
                    Span(span.start - self.first, span.end - self.first, span.kind))
                has_name |= self.roles[span.kind] != NO_NAME
        self.words = words[self.first:after] if has_name else []
        self.keys.reserve(len(self.words))
        for word in self.words:
            self.keys.push_back(key_of(<str?>word))

    def repeated(self, bint only_disputed):
        """List the forms that stand more than once, each as its words, witnesses and mentions.

        A mention outside the entities has None for its type. If `only_disputed`, the types differ.
        """
        cdef vector[Span] names
        cdef Span span
        cdef int form
        for span in self.entities:
            if self.roles[span.kind] != NO_NAME:
                names.push_back(span)
        if only_disputed and not names.empty():
            names = self.contested(names)
        if names.empty():
            return []
        self.list_forms(names)
        self.list_mentions()
        return [self.described(form) for form in self.mentioned if self.recurs(form, only_disputed)]

    cdef vector[Span] contested(self, vector[Span]& names) except *:
        """Keep the names with a key word that also stands outside their type.

        Key words are the first that has a capital and, of people, the last. A text seldom has any
        such name, and no other can be part of a dispute.
        """
        cdef unordered_map[uint64_t, int] kind_of
        cdef unordered_set[uint64_t] doubted
        cdef vector[int] kinds = vector[int](self.keys.size(), <int>NO_KIND)
        cdef vector[uint64_t] key_words  # [names, 2]
        cdef vector[Span] kept
        cdef Span span
        cdef size_t at
        for span in self.entities:
            for at in range(<size_t>span.start, <size_t>span.end):
                kinds[at] = span.kind
        for span in names:
            at = span.start
            while at + 1 < <size_t>span.end and (self.words[at] == "The"
                                                 or (<str>self.words[at]).islower()):
                at += 1
            for at in (at, span.end - 1 if self.roles[span.kind] == PERSON else at):
                key_words.push_back(self.keys[at])
                kind_of[self.keys[at]] = span.kind
        for at in range(self.keys.size()):
            found = kind_of.find(self.keys[at])
            if found != kind_of.end() and dereference(found).second != kinds[at]:
                doubted.insert(self.keys[at])
        for at in range(names.size()):
            if doubted.count(key_words[2 * at]) or doubted.count(key_words[2 * at + 1]):
                kept.push_back(names[at])
        return kept

    cdef int list_forms(self, vector[Span]& names) except -1:
        cdef Span span
        self.forms.clear()
        self.lengths.clear()
        self.witnesses.clear()
        for span in names:
            if span.end - span.start > LONGEST_NAME:
                continue
            self.add_form(span, span.start, span.end)
            if self.may_stand_alone(span.start):
                self.add_form(span, span.start, span.start + 1)
            if self.roles[span.kind] == PERSON and self.may_stand_alone(span.end - 1):
                self.add_form(span, span.end - 1, span.end)
        return 0

    cdef bint may_stand_alone(self, Py_ssize_t at) except -1:
        cdef str word = plain_word(self.words[at])
        return len(word) and word[0].isupper() and word != "The"

    cdef int add_form(self, Span witness, int64_t start, int64_t end) except -1:
        cdef int form = self.form_of(start, end)
        if form < 0:
            form = self.forms[self.form_key(start, end)] = self.witnesses.size()
            self.witnesses.resize(form + 1)
            self.lengths[self.keys[start]] |= 1 << (end - start)
        if self.witnesses[form].empty() or not is_same(self.witnesses[form].back(), witness):
            self.witnesses[form].push_back(witness)
        return 0

    cdef uint64_t form_key(self, int64_t start, int64_t end) noexcept:
        cdef uint64_t state = NO_LETTERS
        cdef int64_t at
        for at in range(start, end):
            state = with_letter(state ^ self.keys[at], 0)
        return state

    cdef int form_of(self, int64_t start, int64_t end) noexcept:
        found = self.forms.find(self.form_key(start, end))
        return -1 if found == self.forms.end() else dereference(found).second

    cdef int list_mentions(self) except -1:
        """Outside the entities, the longest form wins."""
        cdef int64_t start, length, room, end = 0, n_words = self.keys.size()
        cdef size_t n_begun = 0
        cdef Span entity
        self.mentions.assign(self.witnesses.size(), vector[Span]())
        self.mentioned.clear()
        for start in range(n_words):
            if not self.lengths.count(self.keys[start]):
                continue
            while n_begun < self.entities.size() and self.entities[n_begun].start <= start:
                entity, n_begun = self.entities[n_begun], n_begun + 1
            if n_begun and entity.end > start:
                if entity.start == start and self.add_mention(entity):
                    end = entity.end
                continue
            room = (self.entities[n_begun].start if n_begun < self.entities.size()
                    else n_words) - start
            for length in range(min(room, <int64_t>LONGEST_NAME) if start >= end else 0, 0, -1):
                if (self.lengths[self.keys[start]] >> length & 1
                        and self.add_mention(Span(start, start + length, NO_KIND))):
                    end = start + length
                    break
        return 0

    cdef bint add_mention(self, Span mention) except -1:
        cdef int form = self.form_of(mention.start, mention.end)
        if form >= 0:
            if self.mentions[form].empty():
                self.mentioned.push_back(form)
            self.mentions[form].push_back(mention)
        return form >= 0

    cdef bint recurs(self, int form, bint with_other_kind) except -1:
        cdef vector[Span] spans = self.witnesses[form]
        cdef bint elsewhere = False, otherwise = not with_other_kind
        cdef Span span
        spans.insert(spans.end(), self.mentions[form].begin(), self.mentions[form].end())
        for span in spans:
            elsewhere |= span.start != spans[0].start or span.end != spans[0].end
            otherwise |= span.kind != spans[0].kind
        return elsewhere and otherwise

    cdef tuple described(self, int form):
        cdef Span first = self.mentions[form][0]
        words = tuple([plain_word(word) for word in self.words[first.start:first.end]])
        return words, self.listed(self.witnesses[form]), self.listed(self.mentions[form])

    cdef list listed(self, vector[Span]& spans):
        cdef Span x
        return [(self.first + x.start, self.first + x.end,
                 None if x.kind == NO_KIND else self.kinds[x.kind]) for x in spans]


cdef inline bint is_same(Span a, Span b) noexcept:
    return a.start == b.start and a.end == b.end and a.kind == b.kind


cdef size_t count_before(vector[Span]& spans, int64_t start) noexcept:
    cdef size_t middle, low = 0, high = spans.size()
    while low < high:
        middle = (low + high) // 2
        if spans[middle].start < start:
            low = middle + 1
        else:
            high = middle
    return low
