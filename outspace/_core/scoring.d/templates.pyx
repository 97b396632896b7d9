# Feature templates, sorted by what can be summed once per word.
cimport cython


@cython.final
cdef class Templates:
    def __cinit__(self, int n_columns, sites, edges, int n_late=0, folded=()):
        """A template is (seed, parts), and a part is (column, offset, transform, size).

        The weights that are summed for every site have none for the last `n_late` of `sites`.
        In the `folded` columns, the digits of a long number are read as zeros.
        """
        cdef Template compiled
        cdef Column* column
        if not 0 < n_columns <= 1000:
            raise ValueError("tokens have an impossible number of columns")
        self.columns.resize(n_columns)
        for number in range(n_columns):
            self.columns[number].folds_digits = number in folded
        for number, (seed, parts) in enumerate(sites):
            compiled = self.compile(seed, parts)
            self.sites.push_back(compiled)
            if number >= len(sites) - n_late:
                continue
            if len({(part[0], part[1]) for part in parts}) > 1:
                self.joint.push_back(compiled)
                continue
            column = &self.columns[parts[0][0] if parts else 0]
            column.local.push_back(compiled)
            column.first_offset = min(column.first_offset, compiled.offset)
            column.last_offset = max(column.last_offset, compiled.offset)
        for seed, parts in edges:
            self.edges.push_back(self.compile(seed, parts))

    cdef Template compile(self, seed, parts) except *:
        cdef Template compiled
        cdef int i, column, offset, n_columns = self.columns.size()
        if len(parts) > MAX_PARTS:
            raise ValueError(f"a template has more than {MAX_PARTS} parts")
        compiled.seed, compiled.n_parts, compiled.offset = seed, len(parts), 0
        for i, (column, offset, transform, size) in enumerate(parts):
            if not (0 <= column < n_columns and -MAX_OFFSET <= offset <= MAX_OFFSET and size >= 0):
                raise ValueError("a template reads outside the tokens")
            compiled.parts[i] = Part(
                offset * n_columns + column,
                self.number_atom(column, Atom(TRANSFORMS.index(transform), size)))
            if i == 0:
                compiled.offset = offset
        return compiled

    cdef int number_atom(self, int column, Atom atom) except -1:
        cdef vector[Atom]* atoms = &self.columns[column].atoms
        cdef int i
        for i in range(<int>atoms.size()):
            if atoms[0][i].transform == atom.transform and atoms[0][i].size == atom.size:
                return i
        atoms.push_back(atom)
        self.most_atoms = max(self.most_atoms, <int>atoms.size())
        return atoms.size() - 1
