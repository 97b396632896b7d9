from outspace._core.scoring cimport (
    ABSENT,
    Extent,
    Input,
    KeyIndex,
    Layout,
    Mask,
    State,
    account,
    find,
    label_t,
    mix,
    next_random,
    to_key,
)
from outspace._core.searching cimport Learner, Scorer, Space
