# Match a regular expression by backtracking that never makes one choice twice at one place.
cimport cython
from libc.stdint cimport int64_t
from libcpp cimport bool
from libcpp.vector cimport vector

cdef enum:
    CHARACTER, ANCHOR, CHOOSE, REPEAT, JUMP, LOOK, ATOMIC, MATCH

cdef enum:
    STEPS_A_CHARACTER = 5000  # Only lookarounds that scan far can need more.


@cython.final
cdef class Matcher:
    # One search of one text.
    cdef vector[Instruction] program
    cdef str text
    cdef list rows  # for each character, a byte for each class: whether it belongs
    cdef list anchors
    cdef Py_ssize_t n_choices
    cdef vector[bool] tried  # [len(text) + 1, n_choices]
    cdef vector[size_t] trail  # the entries of `tried` that inner searches have set
    cdef int64_t steps_left

    def __cinit__(self, program, Py_ssize_t n_choices, classes, list anchors, str text not None):
        """The program must come from `tokenization.patterns`, as its jumps are not checked."""
        for code, first, second, third in program:
            self.program.push_back(Instruction(code, first, second, third))
        self.text, self.rows = text, [classes[character] for character in text]
        self.anchors, self.n_choices = anchors, n_choices
        self.tried.resize((len(text) + 1) * n_choices)
        self.steps_left = STEPS_A_CHARACTER * (<int64_t>len(text) + 1000)

    def spans(self):
        """Return the (start, end) of the matches that `re.finditer` gives, but for empty ones."""
        cdef Py_ssize_t choice, end, start = 0
        spans = []
        while start < len(self.text):
            end = self.run(0, start, start + 1)
            if end < 0:
                start += 1
                continue
            spans.append((start, end))
            start = end
            for choice in range(self.n_choices):  # These did not fail; those beyond did.
                self.tried[end * self.n_choices + choice] = False
        return spans

    cdef Py_ssize_t run(self, int counter, Py_ssize_t at, Py_ssize_t least_end) except -2:
        """Return where the first match from `at` ends, or -1."""
        cdef vector[Choice] others
        cdef Instruction step
        cdef size_t entry
        cdef bint goes_on, is_inner = counter > 0
        while True:
            self.steps_left -= 1
            if self.steps_left < 0:
                raise ValueError("the tokenizer's pattern looks ahead too far on this text")
            step, goes_on = self.program[counter], True
            counter += 1
            if step.code == CHARACTER:
                goes_on = at < len(self.rows) and (<char*><bytes>self.rows[at])[step.first]
                at += 1
            elif step.code == CHOOSE:
                entry = at * self.n_choices + step.third
                goes_on = not self.tried[entry]
                if goes_on:
                    self.tried[entry] = True
                    if is_inner:
                        self.trail.push_back(entry)
                    others.push_back(Choice(step.second, at))
                    counter = step.first
            elif step.code == REPEAT:
                # A round that took nothing leaves the loop, as in `re`.
                if not self.tried[at * self.n_choices + self.program[step.first].third]:
                    counter = step.first
            elif step.code == JUMP:
                counter = step.first
            elif step.code == ANCHOR:
                goes_on = self.anchors[step.first](self.text, at) is not None
            elif step.code == LOOK:
                goes_on = at >= step.second and self.inner(counter, at - step.second) >= 0
                goes_on, counter = goes_on != step.third, step.first
            elif step.code == ATOMIC:
                at = self.inner(counter, at)
                goes_on, counter = at >= 0, step.first
            elif at >= least_end:
                return at
            else:
                goes_on = False
            if not goes_on:
                if others.empty():
                    return -1
                counter, at = others.back().counter, others.back().at
                others.pop_back()

    cdef Py_ssize_t inner(self, int counter, Py_ssize_t at) except -2:
        """Run a lookaround or an atomic group. Only a failure is remembered."""
        cdef size_t entry, start = self.trail.size()
        cdef Py_ssize_t end = self.run(counter, at, 0)
        for entry in range(start, self.trail.size() if end >= 0 else 0):
            self.tried[self.trail[entry]] = False
        self.trail.resize(start)
        return end
