from outspace._core.scoring cimport (
    Dense,
    Extent,
    Input,
    Matrix,
    NO_LABEL,
    PIECE_WORDS,
    State,
    Table,
    TextInput,
    Trunk,
    Units,
    WeightTable,
    ZERO_LEVEL,
    account,
    kernels,
    label_t,
    padded,
    piece_size,
)
from outspace._core.searching cimport Decoder, Scorer, Space

include "parsing.d/heads.pxd"
include "parsing.d/sentences.pxd"
include "parsing.d/trees.pxd"
include "parsing.d/cost.pxd"
