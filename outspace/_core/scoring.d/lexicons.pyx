# Word lists. They go by Python's own strings, whose hashes are mostly known already.

PHRASE_NAMES = ""  # in a node of the trie: no word is empty


def clusters_of(dict clusters not None, list words not None):
    """Each word's cluster as written, or else in lower case, or else ""."""
    return [clusters.get(word) or clusters.get(word.lower(), "") for word in words]


def phrase_marks(dict trie not None, list words not None):
    """For each word, the B- and I- marks of the phrases that cover it, sorted and joined by |.

    Under PHRASE_NAMES, a node has the (B- mark, I- mark) of each list whose phrase ends there.
    """
    cdef list lowered = [word.lower() for word in words], marks = [""] * len(words)
    cdef Py_ssize_t start, end, position
    cdef dict node
    for start in range(len(words)):
        node = trie
        for end in range(start, len(words)):
            node = node.get(lowered[end]) if lowered[end] else None
            if node is None:
                break
            for opening, inner in node.get(PHRASE_NAMES, ()):
                for position in range(start, end + 1):
                    marks[position] = with_mark(marks[position],
                                                inner if position > start else opening)
    return [found if type(found) is str else "|".join(sorted(found)) for found in marks]


cdef with_mark(marks, mark):
    """Most words have at most one mark, which needs no set."""
    if type(marks) is set:
        marks.add(mark)
        return marks
    return {marks, mark} if marks else mark
