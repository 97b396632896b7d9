from outspace._core.scoring cimport (
    Dense,
    Extent,
    Input,
    NO_LABEL,
    State,
    Table,
    TextInput,
    TrunkReader,
    WeightTable,
    ZERO_LEVEL,
    account,
    kernels,
    label_t,
    padded,
)
from outspace._core.searching cimport Decoder, Scorer, Space

include "parsing.d/heads.pxd"
include "parsing.d/sentences.pxd"
include "parsing.d/trees.pxd"
include "parsing.d/cost.pxd"
