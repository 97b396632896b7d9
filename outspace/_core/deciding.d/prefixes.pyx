# What a problem's functions answer, checked, and remembered in a trie of prefixes.
cimport cython
from cpython.number cimport PyIndex_Check
from libc.math cimport NAN, isnan

from collections.abc import Iterable, Mapping

from outspace.errors import add_note

cdef enum:
    UNASKED = -1
    END = 0x7FFFFFFF  # the label of each site past an output's last decision

PAST_THE_END = END

cdef struct Run:  # in one of a Trie's vectors
    size_t first
    int n

cdef struct Branch:
    label_t choice
    int prefix  # that it leads to, or UNASKED
    Run features
    double score  # the classifier's

cdef struct Prefix:
    Run branches  # by rising choice; with none, the output is complete
    Run features  # of a complete output; n is UNASKED at first
    double loss  # of a complete output; NaN at first
    uint64_t visit  # in which the branches were scored
    size_t favourite  # the first of the best of them


@cython.final
cdef class Trie:
    """The answers about one input. Prefix 0 is the empty one. `made` lists a prefix's decisions."""
    cdef object problem, x, gold
    cdef str name  # of the input, for messages
    cdef vector[Prefix] prefixes
    cdef vector[Branch] branches
    cdef vector[Feature] features, fresh

    cdef size_t n_bytes(self) noexcept:
        return (self.prefixes.capacity() * sizeof(Prefix)
                + self.branches.capacity() * sizeof(Branch)
                + (self.features.capacity() + self.fresh.capacity()) * sizeof(Feature))

    cdef int add(self, const label_t* made, int n) except -1:
        """Ask for a prefix's choices and their features, and return its number."""
        cdef tuple so_far = as_decisions(made, n)
        cdef Prefix prefix = Prefix(Run(self.branches.size(), 0), Run(0, UNASKED), NAN, 0, 0)
        cdef Run features
        for choice in self.choices(so_far):
            features = self.read("features", (self.x, so_far, choice))
            self.branches.push_back(Branch(choice, UNASKED, features, 0))
            prefix.branches.n += 1
        self.prefixes.push_back(prefix)
        return self.prefixes.size() - 1

    cdef Py_ssize_t branch(self, int prefix, label_t choice) noexcept:
        """The branch of that choice, or ABSENT if it is not legal."""
        cdef Run run = self.prefixes[prefix].branches
        cdef size_t at
        for at in range(run.first, run.first + run.n):
            if self.branches[at].choice == choice:
                return at
        return ABSENT

    cdef int follow(self, size_t branch, const label_t* made, int n) except -1:
        """The prefix that a branch leads to."""
        cdef int prefix = self.branches[branch].prefix
        if prefix == UNASKED:
            prefix = self.add(made, n)
            self.branches[branch].prefix = prefix
        return prefix

    cdef Run output_features(self, int prefix, const label_t* made, int n) except *:
        cdef Run run = self.prefixes[prefix].features
        if run.n == UNASKED:
            run = self.read("output_features", (self.x, as_decisions(made, n)))
            self.prefixes[prefix].features = run
        return run

    cdef double loss(self, int prefix, const label_t* made, int n) except? -1:
        if isnan(self.prefixes[prefix].loss):
            answer = self.ask("loss", (self.x, as_decisions(made, n), self.gold), False)
            self.prefixes[prefix].loss = self.number(answer, "the loss")
        return self.prefixes[prefix].loss

    cdef ask(self, str function, tuple arguments, bint is_many):
        try:
            answer = getattr(self.problem, function)(*arguments)
            if not is_many or type(answer) in (list, tuple, dict):
                return answer
            if isinstance(answer, Mapping):
                return dict(answer)
            if isinstance(answer, Iterable) and not isinstance(answer, (str, bytes)):
                return list(answer)  # A generator runs only now.
        except Exception as error:
            add_note(error, f"in {function}() for {self.name}, with made={arguments[1]!r:.200}")
            raise
        wanted = "ints" if function == "choices" else "strings, or a dict of weights"
        raise TypeError(f"{self.name}: {function}() must return a list of {wanted}, "
                        f"not {answer!r:.60}")

    cdef list choices(self, tuple made):
        cdef set legal = set()
        for choice in self.ask("choices", (self.x, made), True):
            if not PyIndex_Check(choice) or hasattr(choice, "__len__"):
                raise TypeError(f"{self.name}: choices() must return ints, not {choice!r:.60}")
            if not 0 <= choice < END:
                raise ValueError(f"{self.name}: choices() returned {choice}, and a choice must "
                                 f"lie between 0 and {END - 1}")
            legal.add(<long>choice)
        return sorted(legal)

    cdef Run read(self, str function, tuple arguments) except *:
        cdef Feature feature
        answer = self.ask(function, arguments, True)
        self.fresh.clear()
        if type(answer) is dict:
            for name, value in (<dict>answer).items():
                feature.first = self.key(name, function)
                if isinstance(value, (float, int)) and -1e38 < value < 1e38:
                    feature.second = value
                else:
                    feature.second = self.number(value, f"{name!r:.60} from {function}()")
                self.fresh.push_back(feature)
        else:
            for name in answer:
                feature.first, feature.second = self.key(name, function), 1
                self.fresh.push_back(feature)
        merge(&self.fresh)
        self.features.insert(self.features.end(), self.fresh.begin(), self.fresh.end())
        return Run(self.features.size() - self.fresh.size(), self.fresh.size())

    cdef inline uint32_t key(self, name, str function) except? 0:
        if not isinstance(name, str):
            raise TypeError(f"{self.name}: {function}() must name each feature by a string, "
                            f"not {name!r:.60}")
        return key_of(<str>name)

    cdef double number(self, value, str what) except? -1:
        cdef double number
        try:
            number = value
        except TypeError:
            raise TypeError(f"{self.name}: {what} must be a number, not {value!r:.60}") from None
        except OverflowError:
            number = NAN
        if not -1e38 < number < 1e38:
            raise ValueError(f"{self.name}: {what} must be a finite number, of a size under "
                             f"1e38, not {value!r:.60}")
        return number


cdef tuple as_decisions(const label_t* made, int n):
    cdef int site
    return tuple([made[site] for site in range(n)])
