# Flat phrases, as CoNLL-2000 marks them, from trees of English Universal Dependencies.
cimport cython
from libc.stdint cimport int32_t, int64_t

import numpy as np

# The work on so few words takes less time than winning back the GIL from another thread does.
cdef Py_ssize_t FEW_WORDS = 5000


cpdef enum class Part:  # of speech
    OTHER, NOUN, PRONOUN, NUMBER, DETERMINER, ADJECTIVE, ADVERB, VERB, PREPOSITION, TO, PARTICLE
    POSSESSIVE, CONJUNCTION, INTERJECTION, HYPHEN, QUOTE, OPENING, CLOSING, AMPERSAND
    NEGATION, FOCUS, CLAUSAL  # adverbs that start no phrase, a noun's, or only their own


cpdef enum class Role:  # of a word towards its head
    OTHER, ARGUMENT, DETERMINER, MODIFIER, COMPOUND, NAME, MEASURE, ADVERB, AUXILIARY, COPULA, CASE
    MARKER, FIXED, COMPLEMENT, CONJUNCT, LINK, PUNCTUATION, SUBJECT, RECIPIENT


cpdef enum class Phrase:
    NONE, NP, VP, PP, ADVP, ADJP, SBAR, PRT, CONJP, INTJ


cdef struct Node:
    Part part
    Role role
    int32_t head  # in its cell; a root has its own place
    int32_t first  # of its subtree
    int32_t start, end  # of the noun phrase that it would head
    int32_t owner  # the head of the noun phrase that it ends, or its own place
    bint is_determined
    Phrase phrase
    bint continues  # the phrase of the word before it


@cython.boundscheck(True)
def phrase_tags(
    list words not None,
    const int32_t[::1] tags not None,
    const int32_t[::1] relations not None,
    const int32_t[::1] heads not None,
    const int64_t[::1] cells not None,
    bytes parts not None,
    bytes roles not None,
    dict spelt not None,
):
    """[T] 0 outside phrases, else twice the Phrase, less 1 at its first word.

    `parts` has each tag's Part, and `roles` each relation's Role. `spelt` has the Part of
    some marks and adverbs. No phrase crosses the start of one of the `cells`, whose last is T.
    """
    cdef Py_ssize_t cell, at, start, end, n = len(words)
    cdef int part
    result, memory = np.zeros(n, np.int32), bytearray((n + 1) * sizeof(Node))
    cdef int32_t[::1] found = result
    cdef Node* nodes = <Node*><char*>memory
    for cell in range(len(cells) - 1):
        start, end = cells[cell], cells[cell + 1]
        if not 0 <= start <= end <= n:
            raise ValueError("the cells do not fit the words")
        for at in range(start, end):
            part = parts[tags[at]]
            if part == <int>Part.ADVERB or len(words[at]) == 1:
                part = spelt.get(words[at], part)
            nodes[at].part = <Part>part
            nodes[at].role = <Role><int>roles[relations[at]]
            nodes[at].head = (heads[at] if start <= heads[at] < end else at) - start
    if n < FEW_WORDS:
        mark_cells(nodes, cells)
    else:
        with nogil:
            mark_cells(nodes, cells)
    for at in range(n):
        if nodes[at].phrase != Phrase.NONE:
            found[at] = 2 * <int>nodes[at].phrase - (not nodes[at].continues)
    return result


cdef void mark_cells(Node* nodes, const int64_t[::1] cells) noexcept nogil:
    cdef Py_ssize_t cell
    for cell in range(cells.shape[0] - 1):
        mark_phrases(nodes + cells[cell], cells[cell + 1] - cells[cell])


cdef void mark_phrases(Node* nodes, int n) noexcept nogil:
    cdef int at, above
    if n == 1 and nodes[0].part == Part.OTHER:  # such as a table's bar, whatever its relation
        return
    if is_bare_phrase(nodes, n):
        mark(nodes, 0, n, Phrase.NP)
        return
    for at in range(n):
        nodes[at].first, nodes[at].start, nodes[at].end, nodes[at].owner = -1, at, at + 1, at
    for at in range(n):
        above = at
        while nodes[above].first < 0:
            nodes[above].first, above = at, nodes[above].head
    for at in range(n):
        widen_head(nodes, at)
    at = n - 1
    while at >= 0:  # From the right, a head comes before the phrases inside its own.
        if nodes[at].owner == at and is_nominal(nodes + at):
            at = mark_noun_phrase(nodes, n, at)
        at -= 1
    for at in range(1, n - 1):
        if nodes[at].part in (Part.CONJUNCTION, Part.AMPERSAND):
            join_conjuncts(nodes, at)
        elif nodes[at].part == Part.QUOTE:
            join_quoted_modifier(nodes, n, at)
    for at in range(1, n):
        if nodes[at].part == nodes[at - 1].part == Part.NOUN and not nodes[at].continues:
            nodes[at].continues = is_stray_noun(nodes + at, nodes + at - 1)
    for at in range(n):
        if nodes[at].phrase == Phrase.NONE:
            mark_word(nodes, n, at)


cdef bint is_bare_phrase(const Node* nodes, int n) noexcept nogil:
    """Whether a few adjectives and nouns stand alone, as in a list. These need no tree."""
    cdef int at
    if not 0 < n <= 3:
        return False
    for at in range(n - 1):
        if nodes[at].part not in (Part.ADJECTIVE, Part.NOUN):
            return False
    return nodes[n - 1].part == Part.NOUN


cdef inline bint is_nominal(const Node* word) noexcept nogil:
    if word.role == Role.FIXED or word.part == Part.OTHER:
        return False
    if word.is_determined or word.part in (Part.NOUN, Part.PRONOUN, Part.NUMBER):
        return True
    if word.part == Part.DETERMINER:
        return word.role != Role.LINK
    return word.part == Part.ADJECTIVE and word.role in (Role.ARGUMENT, Role.SUBJECT)


cdef void widen_head(Node* nodes, int at) noexcept nogil:
    """Take a word into its head's noun phrase, if it belongs there."""
    cdef Node* word = nodes + at
    cdef Node* head = nodes + word.head
    cdef Node* owner = nodes + head.owner
    cdef int taken
    if word.head > at:
        if is_premodifier(word, head, at):
            head.start = min(head.start, word.first)
            head.is_determined |= word.role == Role.DETERMINER and head.part != Part.ADVERB
        elif word.role in (Role.CASE, Role.COPULA, Role.AUXILIARY, Role.MARKER) or (
            word.role in (Role.SUBJECT, Role.ARGUMENT, Role.OTHER) and not head.is_determined
        ):
            head.start, head.is_determined = word.head, False
    elif word.head < at and is_nominal(owner) and is_postmodifier(word, head, owner.end):
        for taken in range(owner.end, at + 1):
            nodes[taken].owner = head.owner
        owner.end = at + 1


cdef inline bint is_premodifier(const Node* word, const Node* head, int at) noexcept nogil:
    if word.role in (Role.DETERMINER, Role.MODIFIER, Role.COMPOUND, Role.NAME):
        return True
    if word.role == Role.ADVERB and word.part == Part.FOCUS:  # only a few
        return word[1].role in (Role.DETERMINER, Role.MODIFIER) or word[1].part == Part.NUMBER
    if head.part != Part.NUMBER:
        return False
    if word.role == Role.ADVERB:  # over 5, more than 5
        return word.part != Part.CLAUSAL and (word.head == at + 1 or word[1].role == Role.FIXED)
    return word.part == Part.NOUN and word.head == at + 1  # May 5


cdef inline bint is_postmodifier(const Node* word, const Node* head, int end) noexcept nogil:
    """Whether a word belongs to a phrase that has come as far as `end`."""
    if word.first > end + 1:
        return False
    if word.role == Role.NAME or word.role == Role.COMPOUND:
        return True
    if word.part == Part.NUMBER and word.role == Role.MEASURE:  # May 5, 2030
        return True
    return word.first <= end and (
        (word.part == Part.NUMBER and word.role == Role.MODIFIER)
        or (head.part == Part.NUMBER and word.role == Role.MEASURE and not word.is_determined)
    )


cdef int mark_noun_phrase(Node* nodes, int n, int head) noexcept nogil:
    """Mark a head's phrase, and return where that starts."""
    cdef int at, start = nodes[head].start, end = head + 1, n_quotes = 0, depth = 0
    while end < nodes[head].end and nodes[end].phrase == Phrase.NONE:
        end += 1
    while start < head and is_mark(nodes + start):
        start += 1
    for at in range(start, end):
        n_quotes += nodes[at].part == Part.QUOTE
        depth += (nodes[at].part == Part.OPENING) - (nodes[at].part == Part.CLOSING)
    # A quotation mark or a bracket comes in if its partner is inside.
    if start > 0 and (
        (n_quotes % 2 and nodes[start - 1].part == Part.QUOTE)
        or (depth < 0 and nodes[start - 1].part == Part.OPENING)
    ):
        start -= 1
    elif end < n and nodes[end].phrase == Phrase.NONE and (
        (n_quotes % 2 and nodes[end].part == Part.QUOTE)
        or (depth > 0 and nodes[end].part == Part.CLOSING)
    ):
        end += 1
    mark(nodes, start, end, Phrase.NP)
    return start


cdef inline bint is_mark(const Node* word) noexcept nogil:
    return word.role == Role.PUNCTUATION or word.part in (Part.QUOTE, Part.OTHER)


cdef void mark(Node* nodes, int start, int end, Phrase phrase) noexcept nogil:
    """A possessive starts a phrase anew."""
    cdef int at
    for at in range(start, end):
        nodes[at].phrase = phrase
        nodes[at].continues = at > start and nodes[at].part != Part.POSSESSIVE


cdef void join_conjuncts(Node* nodes, int link) noexcept nogil:
    """Two nouns are one phrase, unless the second has its own modifier: "the men and women"."""
    cdef Node* before = nodes + link - 1
    cdef Node* after = nodes + link + 1
    cdef Node* second = nodes + nodes[link].head
    if nodes[link].phrase != Phrase.NONE or not before.phrase == after.phrase == Phrase.NP:
        return
    if nodes[link].part == Part.AMPERSAND or (
        before.part == after.part == Part.NOUN
        and second.role == Role.CONJUNCT
        and second.head == link - 1
        and (before.is_determined or second == after)
    ):
        nodes[link].phrase, nodes[link].continues, after.continues = Phrase.NP, True, True


cdef inline bint is_stray_noun(const Node* noun, const Node* before) noexcept nogil:
    """Whether the tree gives a noun no reason to stand apart from the noun before it."""
    if noun.phrase != Phrase.NP or before.phrase != Phrase.NP or before.role == Role.RECIPIENT:
        return False
    return noun.role in (Role.ARGUMENT, Role.CONJUNCT)


cdef void join_quoted_modifier(Node* nodes, int n, int opening) noexcept nogil:
    """Between an article and a noun, a quotation is a modifier, however it was parsed."""
    cdef int closing = opening + 1
    if nodes[opening - 1].part != Part.DETERMINER or nodes[opening - 1].role != Role.DETERMINER:
        return
    while closing < n - 1 and nodes[closing].part != Part.QUOTE:
        closing += 1
    if closing < n - 1 and nodes[closing + 1].part == Part.NOUN:
        mark(nodes, opening, closing + 2, Phrase.NP)
        nodes[opening - 1].phrase, nodes[opening].continues = Phrase.NP, True


cdef void mark_word(Node* nodes, int n, int at) noexcept nogil:
    """Give a word outside noun phrases its own, or add it to the one before."""
    cdef Node* word = nodes + at
    cdef Node* before = word - (at > 0)
    cdef int start = at
    word.phrase = phrase_of(nodes, n, at)
    if at == 0:
        return
    if word.role == Role.FIXED and word.head < at and before.phrase != Phrase.NONE:
        word.phrase, word.continues = before.phrase, True
    elif word.phrase == Phrase.NONE:
        return
    elif at > 1 and before.part == Part.HYPHEN and before.phrase == Phrase.NONE and (
        nodes[at - 2].head == at or word.head == at - 2
    ):
        if nodes[at - 2].head == at and not nodes[at - 2].continues:
            mark(nodes, at - 2, at + 1, word.phrase)
        else:
            continue_phrase(nodes, at - 2, at)
    elif word.phrase == Phrase.VP:
        while start > 0 and (
            nodes[start - 1].phrase == Phrase.ADVP or nodes[start - 1].part == Part.NEGATION
        ):
            start -= 1
        if start > 0 and serves(nodes, start - 1, at):
            continue_phrase(nodes, start - 1, at)
        elif at > 1 and before.part == Part.CONJUNCTION and word.head == at - 2:
            if nodes[at - 2].phrase == Phrase.VP:
                continue_phrase(nodes, at - 2, at)
    elif word.phrase in (Phrase.ADJP, Phrase.ADVP):
        if before.phrase == Phrase.ADVP and before.head == at and before.part != Part.CLAUSAL:
            start -= 1
            while nodes[start].continues and at - start < 8:
                start -= 1
            mark(nodes, start, at + 1, word.phrase)
        elif at > 1 and before.part == Part.CONJUNCTION and word.head == at - 2:
            if nodes[at - 2].phrase == word.phrase:
                continue_phrase(nodes, at - 2, at)


cdef void continue_phrase(Node* nodes, int last, int up_to) noexcept nogil:
    cdef int at
    for at in range(last + 1, up_to + 1):
        nodes[at].phrase, nodes[at].continues = nodes[last].phrase, True


cdef bint serves(const Node* nodes, int earlier, int later) noexcept nogil:
    """Whether two verbs are of one group: "will have gone", "wants to go"."""
    cdef int verb = later
    if nodes[earlier].phrase != Phrase.VP:
        return False
    if nodes[later].role in (Role.AUXILIARY, Role.COPULA, Role.MARKER):
        verb = nodes[later].head
    if nodes[earlier].role in (Role.AUXILIARY, Role.MARKER):
        return nodes[earlier].head == verb
    return nodes[verb].role == Role.COMPLEMENT and nodes[verb].head == earlier


cdef Phrase phrase_of(const Node* nodes, int n, int at) noexcept nogil:
    cdef Part part = nodes[at].part
    cdef Role role = nodes[at].role
    cdef bint is_fixed = at + 1 < n and nodes[at + 1].role == Role.FIXED
    if part == Part.POSSESSIVE:
        return Phrase.NP
    if role == Role.LINK:
        return Phrase.CONJP if is_fixed else Phrase.NONE
    if role == Role.CASE and part != Part.OTHER and part != Part.HYPHEN:
        return Phrase.PP
    if part == Part.VERB or part == Part.TO:
        return Phrase.VP
    if role == Role.MARKER and part != Part.ADVERB:
        # A preposition before a gerund has no subject after it.
        return Phrase.PP if at + 1 < n and nodes[at + 1].part == Part.VERB else Phrase.SBAR
    if part in (Part.ADVERB, Part.FOCUS, Part.CLAUSAL):
        return Phrase.ADVP
    if role == Role.ADVERB and part in (Part.PREPOSITION, Part.ADJECTIVE):
        return Phrase.ADVP
    if part == Part.PREPOSITION:
        return Phrase.PP
    if part == Part.ADJECTIVE:
        return Phrase.ADJP
    if part == Part.PARTICLE:
        return Phrase.PRT
    return Phrase.INTJ if part == Part.INTERJECTION else Phrase.NONE
