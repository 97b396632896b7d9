from outspace._core.scoring cimport (
    ExampleInput,
    Input,
    Linear,
    NO_LABEL,
    NO_SITE,
    Potentials,
    State,
    TextInput,
    account,
    is_restricted,
    unrestricted,
    copy_labels,
    earlier_sites,
    kernels,
    label_t,
    later_sites,
    may_follow,
    mix,
    next_random,
    seconds,
)

include "searching.d/space.pxd"
include "searching.d/labels.pxd"
include "searching.d/scorer.pxd"
include "searching.d/frontier.pxd"
include "searching.d/sweep.pxd"
include "searching.d/search.pxd"
include "searching.d/lattice.pxd"
include "searching.d/cascade.pxd"
include "searching.d/decoder.pxd"
include "searching.d/rivals.pxd"
include "searching.d/answers.pxd"
include "searching.d/learners.pxd"
include "searching.d/ranking.pxd"
